//! What `forget` erased, kept as ranges and hashes, so that no import or catch-up brings it back.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

use super::{Locked, Store, day_of};
use crate::event::{COMPARED_BYTES, Event, Kind};
use crate::paths;
use crate::text::{fold, one_line};

const RANGES: &str = "forgotten.json";
/// A range that ends further ahead than this was erased under a fast clock, and must not bar today's work.
const CLOCK_SLACK_MS: i64 = 60_000;

pub struct Forgotten {
    store: Store,
    ranges: Vec<ErasedRange>,
    /// Read as they are needed, so that a hook pays for one day.
    marks: Mutex<BTreeMap<Date, Marks>>,
}

/// A stretch of time that was erased whole, or for one project.
#[derive(Serialize, Deserialize)]
struct ErasedRange {
    /// In milliseconds, inclusive. It ends no later than the run, so that new work is recorded.
    start: i64,
    end: i64,
    project: Option<u64>,
    /// Version 0.2 kept a query's erasures here too, as hashes of ids and of texts.
    by_query: bool,
    marks: BTreeSet<u64>,
}

/// The erased events of one day.
#[derive(Default, Serialize, Deserialize)]
pub struct Marks {
    ids: BTreeSet<u64>,
    /// A likeness, and the first and last time at which another record of that thing can be dated.
    lookalikes: BTreeSet<(u64, i64, i64)>,
}

impl ErasedRange {
    fn covers(&self, event: &Event, now: i64) -> bool {
        if self.marks.contains(&hash(&event.id)) {
            return true;
        }
        if self.end > now + CLOCK_SLACK_MS || !(self.start..=self.end).contains(&event.millis()) {
            return false;
        }
        if self.project.is_some() && self.project != event.project.as_deref().map(project_hash) {
            return false;
        }
        // A commit is known by its id: many repositories have an "Initial commit".
        let text =
            event.text.as_deref().or(event.path.as_deref()).filter(|_| event.kind() != Kind::GitCommit);
        !self.by_query || text.is_some_and(|text| self.marks.contains(&hash(&one_line(text, COMPARED_BYTES))))
    }
}

impl Marks {
    pub fn of(events: &[Event]) -> Self {
        let mut marks = Self::default();
        events.iter().for_each(|event| marks.add(event));
        marks
    }

    fn add(&mut self, event: &Event) {
        let likeness = event.likeness();
        if let Some(likeness) = likeness {
            // The same thing done again after this moment is new work.
            let now = Timestamp::now().as_millisecond().max(event.millis());
            let first = event.millis() - likeness.tolerance_ms;
            let last = now.min(event.millis() + likeness.tolerance_ms);
            self.lookalikes.insert((likeness.key, first, last));
        }
        if likeness.is_some() || event.has_derived_id() {
            self.ids.insert(hash(&event.id));
        }
    }

    /// Adds these to the marks of `day`.
    pub fn save(mut self, day: Date, locked: &Locked) -> Result<()> {
        if self.ids.is_empty() {
            return Ok(());
        }
        // A damaged file has lost what it knew, and must not also keep new things from being forgotten.
        let earlier: Self = locked.store.state(&Self::file(day)).unwrap_or_default();
        self.ids.extend(earlier.ids);
        self.lookalikes.extend(earlier.lookalikes);
        locked.save_state(&Self::file(day), &self)
    }

    fn file(day: Date) -> String {
        format!("forgotten-{day}.json")
    }

    fn cover(&self, event: &Event) -> bool {
        if self.ids.is_empty() {
            return false;
        }
        let is_lookalike = |key: u64| {
            let mut alike = self.lookalikes.range((key, i64::MIN, i64::MIN)..=(key, i64::MAX, i64::MAX));
            alike.any(|&(_, first, last)| (first..=last).contains(&event.millis()))
        };
        self.ids.contains(&hash(&event.id))
            || event.likeness().is_some_and(|likeness| is_lookalike(likeness.key))
    }
}

impl Forgotten {
    pub fn load(store: &Store) -> Result<Self> {
        Ok(Self { store: store.clone(), ranges: store.state(RANGES)?, marks: Mutex::default() })
    }

    /// Bars what happened in `times`, in the given projects or, if there are none, anywhere.
    pub fn add_range(times: RangeInclusive<i64>, projects: &[String], locked: &Locked) -> Result<()> {
        let mut ranges: Vec<ErasedRange> = locked.store.state(RANGES).unwrap_or_default();
        let start = *times.start();
        let end = Timestamp::now().as_millisecond().min(*times.end());
        let range = |project| ErasedRange { start, end, project, by_query: false, marks: BTreeSet::new() };
        ranges.extend(projects.iter().map(|name| range(Some(project_hash(name)))));
        if projects.is_empty() {
            ranges.push(range(None));
        }
        locked.save_state(RANGES, &ranges)
    }

    /// An error means that a state file is damaged, and so that we cannot tell.
    pub fn covers(&self, event: &Event) -> Result<bool> {
        let now = Timestamp::now().as_millisecond();
        if self.ranges.iter().any(|range| range.covers(event, now)) {
            return Ok(true);
        }
        let mut marks = self.marks.lock().unwrap_or_else(PoisonError::into_inner);
        for day in days_near(event) {
            if let std::collections::btree_map::Entry::Vacant(unread) = marks.entry(day) {
                unread.insert(self.store.state(&Marks::file(day))?);
            }
            if marks[&day].cover(event) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// A file as it now is, as an event that can be barred. Git would go on listing an uncommitted file whose
/// name was erased; once the file is changed again, it is new work.
pub fn last_change_of(file: &Path) -> Option<Event> {
    let modified = Timestamp::try_from(file.symlink_metadata().ok()?.modified().ok()?).ok()?;
    Some(Event::identified(Kind::FileChange, modified, &[&paths::key(file), &modified.to_string()]))
}

/// The days whose files may hold another record of `event`: its own, and near midnight the one beside it.
pub fn days_near(event: &Event) -> Vec<Date> {
    const NEAR: jiff::SignedDuration = jiff::SignedDuration::from_mins(1);
    let time = event.time();
    let mut days =
        vec![day_of(time.checked_sub(NEAR).unwrap_or(time)), day_of(time.checked_add(NEAR).unwrap_or(time))];
    days.dedup();
    days
}

fn project_hash(name: &str) -> u64 {
    hash(&fold(name))
}

fn hash(text: &str) -> u64 {
    XxHash3_64::oneshot(text.as_bytes())
}
