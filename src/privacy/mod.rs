//! What must not be kept or shown: excluded things, secrets, private windows and the daily-note folder.

mod clones;
mod exclusions;
pub mod fingerprints;
mod gate;
mod mentions;
mod places;
mod readings;
pub mod secrets;
mod wildcards;
pub mod windows;
pub mod words;

use std::borrow::Cow;

use serde_json::Value;

pub use self::exclusions::{Exclusions, Verdict};
pub use self::gate::Gate;
use self::mentions::Mentions;
use crate::config::Config;
use crate::event::details::Window;
use crate::event::{Event, Wording};

pub struct Privacy {
    pub exclusions: Exclusions,
    notes: Mentions,
    keep_titles_of: Vec<String>,
}

impl Privacy {
    pub fn new(config: &Config) -> Self {
        Self {
            exclusions: Exclusions::new(config),
            notes: Mentions::of(&config.notes_dirs),
            keep_titles_of: config.settings.keep_titles_of.clone(),
        }
    }

    /// Leaves a private window nothing but its process.
    pub fn strip_private_window(&self, event: &mut Event) {
        if event.kind().wording() != Wording::Title {
            return;
        }
        let process = event.process().unwrap_or_default();
        if !windows::title_is_private(process, event.text()) {
            return;
        }
        let window: Window = event.details();
        if window.confirmed != Some(true) && !exclusions::is_one_of(process, &self.keep_titles_of) {
            event.text = None;
            event.path = None;
            event.project = None;
            event.set_details(&Window { process: window.process.clone(), ..window.only_counting() });
        }
    }

    /// Masks secrets and the daily-note folder in every field, before an event is stored.
    pub fn scrub(&self, event: &mut Event) {
        let optional =
            [&mut event.project, &mut event.branch, &mut event.worktree, &mut event.path, &mut event.text];
        for text in optional.into_iter().flatten().chain([&mut event.type_name]) {
            *text = self.mask(text).into_owned();
        }
        self.mask_value(&mut event.metadata);
        event.unknown.values_mut().for_each(|value| self.mask_value(value));
    }

    fn mask_value(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.mask(text).into_owned(),
            Value::Array(items) => items.iter_mut().for_each(|item| self.mask_value(item)),
            Value::Object(entries) => {
                for (key, mut value) in std::mem::take(entries) {
                    // A value under a key such as `password` is a secret whatever it looks like.
                    if !value.is_null() && !value.is_boolean() && secrets::is_secret_key(&key) {
                        value = secrets::MASK.into();
                    }
                    self.mask_value(&mut value);
                    entries.insert(self.mask(&key).into_owned(), value);
                }
            }
            _ => {}
        }
    }

    /// The same for any text that is written to the data folder.
    pub fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        match secrets::mask(text) {
            Cow::Borrowed(_) => self.veil(text),
            Cow::Owned(masked) => self.veil(&masked).into_owned().into(),
        }
    }

    /// Masks the daily-note folder in text that is about to be shown.
    pub fn veil<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.notes.replace(text, "[notes]")
    }
}
