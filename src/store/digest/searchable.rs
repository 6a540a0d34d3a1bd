//! What of an event a search word can match. The digest and the check of each hit both take it from here.

use std::borrow::Cow;

use serde_json::Value;
use twox_hash::XxHash3_64;

use crate::event::{Event, Step};
use crate::text::{fold_into, hash};

/// A word must be this long to match an id or a timestamp, or `add` and `404` would hit random ids.
const MIN_PREFIX: usize = 7;

pub fn may_be_prefix(word: &str) -> bool {
    word.chars().nth(MIN_PREFIX - 1).is_some()
}

/// Every value of an event but its id and timestamp, with what people wrote first.
pub fn values(event: &Event) -> Vec<Cow<'_, str>> {
    let written = [&event.text, &event.path].into_iter().flatten().map(Cow::from);
    let steps = event.steps.iter().flat_map(Step::words).map(Cow::from);
    written.chain(Metadata::of(event).values).chain(steps).chain(labels(event).map(Cow::from)).collect()
}

/// The same folded into one text.
pub fn text_of(event: &Event) -> String {
    folded(values(event))
}

pub(super) fn labels_of(event: &Event) -> String {
    folded(labels(event))
}

/// The folded values of the metadata, and its folded keys. Only a word of the form `"key":value` matches a key.
pub(super) fn values_and_keys_of(event: &Event) -> [String; 2] {
    let metadata = Metadata::of(event);
    [folded(metadata.values), folded(metadata.keys)]
}

fn labels(event: &Event) -> impl Iterator<Item = &String> {
    let optional = [&event.project, &event.branch, &event.worktree].into_iter().flatten();
    [&event.machine, &event.type_name, &event.source].into_iter().chain(optional)
}

/// The keys and values, at any depth, of an event's metadata and of the fields that we do not know.
#[derive(Default)]
struct Metadata<'a> {
    keys: Vec<&'a str>,
    values: Vec<Cow<'a, str>>,
}

impl<'a> Metadata<'a> {
    fn of(event: &'a Event) -> Self {
        let mut metadata = Self::default();
        metadata.add(&event.metadata);
        for (key, value) in &event.unknown {
            metadata.keys.push(key);
            metadata.add(value);
        }
        metadata
    }

    fn add(&mut self, value: &'a Value) {
        match value {
            Value::Null => {}
            Value::String(text) => self.values.push(text.into()),
            Value::Array(items) => items.iter().for_each(|item| self.add(item)),
            Value::Object(entries) => {
                self.keys.extend(entries.keys().map(String::as_str));
                // The hashes of what a command showed passing would match any short number.
                let searched = entries.iter().filter(|(key, value)| !(*key == "passed" && value.is_array()));
                searched.for_each(|(_, value)| self.add(value));
            }
            number_or_flag => self.values.push(number_or_flag.to_string().into()),
        }
    }
}

/// Values are set apart by spaces, which no word holds.
fn folded(values: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut text = String::new();
    for value in values {
        fold_into(&mut text, value.as_ref());
        text.push(' ');
    }
    text
}

/// A short hash of how a folded id, or a word that may start one, begins.
pub fn id_key(folded: &str) -> u32 {
    (XxHash3_64::oneshot(&folded.as_bytes()[..folded.len().min(MIN_PREFIX)]) >> 48) as u32
}

/// Identifies a path or a text, as written, across days.
pub fn string_key(text: &str) -> u64 {
    hash(text)
}

/// What a gap has for a title with this [key](string_key), so that counting knows it for the same terminal.
pub fn title_tag(key: u64) -> String {
    format!("{:08x}", key as u32)
}
