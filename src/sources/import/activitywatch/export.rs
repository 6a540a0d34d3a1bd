//! Reads `{"buckets": {ID: {"type", "hostname", "events": […]}}}`, keeping only a span of each event.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::io::Read;

use anyhow::{Result, ensure};
use foldhash::HashMap;
use foldhash::quality::FixedState;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use crate::sources::import::json::{LossyText, Walker};
use crate::sources::import::{Counts, machine_of};
use crate::sources::is_plausible;

/// No window or stretch of input lasts longer. A damaged duration would otherwise make years of heartbeats.
const MAX_SECONDS: f64 = 31.0 * 86_400.0;

#[derive(Default)]
pub struct Export {
    pub hosts: BTreeMap<String, ExportedHost>,
    pub browsers: Vec<BrowserBucket>,
    pub windows: DistinctWindows,
}

#[derive(Default)]
pub struct ExportedHost {
    pub windows: Vec<ExportedSpan>,
    /// The `not-afk` spans.
    pub present: Vec<ExportedSpan>,
    /// Whether anything says when somebody was there.
    pub has_presence: bool,
}

/// A bucket of the browser extension.
pub struct BrowserBucket {
    /// Older versions of the extension give `unknown`.
    pub host: String,
    pub is_firefox: bool,
    /// When the tab in front was playing sound.
    pub audible: Vec<ExportedSpan>,
}

/// In milliseconds, with the end left out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ExportedSpan {
    pub start: i64,
    pub end: i64,
    /// Its number in [`DistinctWindows`], if it is a window's.
    pub window: usize,
}

#[derive(Clone, Copy)]
pub struct ExportedWindow<'a> {
    pub app: &'a str,
    pub title: &'a str,
}

/// The distinct windows of an export. Years of titles are kept end to end,
/// since a string for each would double the memory.
#[derive(Default)]
pub struct DistinctWindows {
    text: String,
    /// For each window, where its app ends and where its title ends.
    ends: Vec<(usize, usize)>,
    /// By the hash of app and title.
    numbers: HashMap<u64, usize>,
}

impl DistinctWindows {
    /// Returns the window's number.
    pub fn add(&mut self, app: &str, title: &str) -> usize {
        let hash = FixedState::default().hash_one((app, title));
        *self.numbers.entry(hash).or_insert_with(|| {
            self.text.extend([app, title]);
            self.ends.push((self.text.len() - title.len(), self.text.len()));
            self.ends.len() - 1
        })
    }

    pub fn get(&self, number: usize) -> ExportedWindow<'_> {
        let start = number.checked_sub(1).map_or(0, |before| self.ends[before].1);
        let (app_end, title_end) = self.ends[number];
        ExportedWindow { app: &self.text[start..app_end], title: &self.text[app_end..title_end] }
    }
}

/// What a bucket's events gave, before its type is known.
#[derive(Default)]
struct BucketSpans {
    host: ExportedHost,
    audible: Vec<ExportedSpan>,
}

#[derive(Deserialize)]
struct ExportedEvent {
    timestamp: Timestamp,
    #[serde(default)]
    duration: f64,
    data: Data,
}

/// There is no `url` here: none is ever read.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Data {
    app: Option<LossyText>,
    title: LossyText,
    status: LossyText,
    incognito: Value,
    audible: Value,
}

impl Export {
    pub fn read(&mut self, input: impl Read, counts: &mut Counts) -> Result<()> {
        let mut has_buckets = false;
        Walker::new(input).object(|walker, key| {
            has_buckets |= key == "buckets";
            match (key, walker.peek()?) {
                ("buckets", b'[') => walker.array(|walker| self.read_bucket(walker, "", counts)),
                ("buckets", _) => walker.object(|walker, id| self.read_bucket(walker, id, counts)),
                _ => walker.skip(),
            }
        })?;
        ensure!(has_buckets, "it has no \"buckets\"");
        Ok(())
    }

    /// The bucket's type and host may come after its events.
    fn read_bucket(&mut self, walker: &mut Walker<impl Read>, key: &str, counts: &mut Counts) -> Result<()> {
        let mut id = None::<LossyText>;
        let mut bucket_type = None::<LossyText>;
        let mut hostname = None::<LossyText>;
        let mut found = BucketSpans::default();
        walker.object(|walker, field| match field {
            "id" => walker.value().map(|value| id = value),
            "type" => walker.value().map(|value| bucket_type = value),
            "hostname" => walker.value().map(|value| hostname = value),
            "events" if walker.peek()? == b'[' => walker.array(|walker| {
                match walker.value()?.filter(is_sound) {
                    Some(record) => counts.skipped += usize::from(!self.add(&record, &mut found)),
                    None => counts.unreadable += 1,
                }
                Ok(())
            }),
            _ => walker.skip(),
        })?;
        let host = machine_of(&hostname.unwrap_or_default());
        match bucket_type.as_deref() {
            Some("currentwindow") => self.hosts.entry(host).or_default().windows.extend(found.host.windows),
            Some("afkstatus") => {
                let host = self.hosts.entry(host).or_default();
                host.present.extend(found.host.present);
                host.has_presence |= found.host.has_presence;
            }
            Some("web.tab.current") => {
                let is_firefox = id.as_deref().unwrap_or(key).contains("firefox");
                self.browsers.push(BrowserBucket { host, is_firefox, audible: found.audible });
            }
            _ => {}
        }
        Ok(())
    }

    /// Returns whether the event was of any use.
    fn add(&mut self, record: &ExportedEvent, found: &mut BucketSpans) -> bool {
        let data = &record.data;
        let start = record.timestamp.as_millisecond();
        let span = ExportedSpan { start, end: start + (record.duration * 1000.0).round() as i64, window: 0 };
        if span.end <= start {
            return false;
        }
        let is_set = |flag: &Value| *flag == true || *flag == "true";
        match (&data.app, &*data.status) {
            (Some(app), _) => {
                let title = if is_set(&data.incognito) { "" } else { &data.title };
                found.host.windows.push(ExportedSpan { window: self.windows.add(app, title), ..span });
            }
            (None, status @ ("not-afk" | "afk")) => {
                found.host.has_presence = true;
                found.host.present.extend((status == "not-afk").then_some(span));
            }
            _ if is_set(&data.audible) => found.audible.push(span),
            _ => return false,
        }
        true
    }
}

fn is_sound(record: &ExportedEvent) -> bool {
    is_plausible(record.timestamp) && record.duration.abs() <= MAX_SECONDS
}
