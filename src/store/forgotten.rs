//! What `forget` erased, kept as ranges and hashes, so that no import or catch-up brings it back.
//!
//! Only the past can be forgotten. So a file that is damaged or unreadable puts in doubt what happened before it was last
//! written, and nothing later.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use jiff::Timestamp;
use jiff::civil::Date;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

use super::remasking::with_one_mask;
use super::{Locked, StateError, Store, day_of};
use crate::event::{COMPARED_BYTES, Event, Kind};
use crate::paths;
use crate::text::{fold, one_line};

const RANGES: &str = "forgotten.json";
const MARKS_PREFIX: &str = "forgotten-";
/// A range that ends further ahead than this was erased under a fast clock, and must not bar today's work.
const CLOCK_SLACK_MS: i64 = 60_000;

pub struct Forgotten {
    store: Store,
    ranges: PartlyKnown<Vec<ErasedRange>>,
    /// Read as they are needed, so that a hook pays for one day.
    marks: Mutex<BTreeMap<Date, PartlyKnown<ErasedEvents>>>,
}

/// Whether an event was forgotten.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum WasForgotten {
    No,
    /// A file that could tell is damaged or unreadable.
    Perhaps,
    Yes,
}

struct PartlyKnown<T> {
    known: T,
    /// What was forgotten of the time up to this is not known.
    lost_until: Option<Timestamp>,
}

impl<T: DeserializeOwned + Default> PartlyKnown<T> {
    fn from(store: &Store, file: &str) -> Self {
        let (known, errors) = store.state_and_errors(file);
        Self { known, lost_until: errors.iter().map(StateError::written).max() }
    }

    fn judge(&self, event: &Event, covers: impl Fn(&T) -> bool) -> WasForgotten {
        if covers(&self.known) {
            WasForgotten::Yes
        } else if self.lost_until.is_some_and(|until| event.time() <= until) {
            WasForgotten::Perhaps
        } else {
            WasForgotten::No
        }
    }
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
pub struct ErasedEvents {
    ids: BTreeSet<u64>,
    /// A likeness, and the first and last time at which another record of that thing can be dated.
    lookalikes: BTreeSet<(u64, i64, i64)>,
}

impl ErasedRange {
    /// `text_marks` are asked for only by a query of version 0.2.
    fn covers<'a>(
        &self,
        event: &Event,
        labels: &[u64],
        now: i64,
        text_marks: impl Fn() -> &'a [u64],
    ) -> bool {
        if self.marks.contains(&hash(&event.id)) {
            return true;
        }
        if self.end > now + CLOCK_SLACK_MS || !(self.start..=self.end).contains(&event.millis()) {
            return false;
        }
        if self.project.is_some_and(|project| !labels.contains(&project)) {
            return false;
        }
        !self.by_query || text_marks().iter().any(|mark| self.marks.contains(mark))
    }
}

/// The marks that version 0.2 may have given to an event's text.
fn text_marks(event: &Event) -> Vec<u64> {
    let mut texts = Vec::from_iter(event.text.clone().or_else(|| event.path.clone()));
    match (event.kind(), &event.text) {
        // A commit is known by its id: many repositories have an "Initial commit".
        (Kind::GitCommit, _) => texts.clear(),
        (kind, Some(text)) if kind.comes_by_hook() => texts.extend(with_one_mask(text)),
        _ => {}
    }
    texts.iter().map(|text| hash(&one_line(text, COMPARED_BYTES))).collect()
}

impl ErasedEvents {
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
            self.ids.extend(event.ids().map(hash));
        }
    }

    /// Adds these to the marks of `day`.
    pub fn save(self, day: Date, locked: &Locked) -> Result<()> {
        if self.ids.is_empty() {
            return Ok(());
        }
        locked.update_state(&Self::file(day), |saved: &mut Self| {
            saved.ids.extend(self.ids);
            saved.lookalikes.extend(self.lookalikes);
        })
    }

    fn file(day: Date) -> String {
        format!("{MARKS_PREFIX}{day}.json")
    }

    fn cover(&self, event: &Event) -> bool {
        if self.ids.is_empty() {
            return false;
        }
        let is_lookalike = |key: u64| {
            let mut alike = self.lookalikes.range((key, i64::MIN, i64::MIN)..=(key, i64::MAX, i64::MAX));
            alike.any(|&(_, first, last)| (first..=last).contains(&event.millis()))
        };
        let looks_erased =
            |event: &Event| event.likeness().is_some_and(|likeness| is_lookalike(likeness.key));
        if self.ids.contains(&hash(&event.id)) || looks_erased(event) {
            return true;
        }
        let is_near =
            self.lookalikes.iter().any(|&(_, first, last)| (first..=last).contains(&event.millis()));
        let mut remasked = event.clone();
        is_near
            && with_one_mask(event.text.as_deref().unwrap_or_default()).any(|text| {
                remasked.text = Some(text);
                looks_erased(&remasked)
            })
    }
}

impl Forgotten {
    pub fn load(store: &Store) -> Self {
        Self { store: store.clone(), ranges: PartlyKnown::from(store, RANGES), marks: Mutex::default() }
    }

    /// What is wrong with any of its files.
    pub fn errors(store: &Store) -> Vec<StateError> {
        let mut errors = store.state_errors::<Vec<ErasedRange>>(RANGES);
        errors.extend(store.state_errors::<ErasedEvents>(MARKS_PREFIX));
        errors
    }

    /// Bars what happened in `times`, in the given projects or, if there are none, anywhere.
    pub fn add_range(times: RangeInclusive<i64>, projects: &[String], locked: &Locked) -> Result<()> {
        let start = *times.start();
        let end = Timestamp::now().as_millisecond().min(*times.end());
        let range = |project| ErasedRange { start, end, project, by_query: false, marks: BTreeSet::new() };
        locked.update_state(RANGES, |ranges: &mut Vec<ErasedRange>| {
            ranges.extend(projects.iter().map(|name| range(Some(project_hash(name)))));
            if projects.is_empty() {
                ranges.push(range(None));
            }
        })
    }

    pub fn has_any(&self) -> bool {
        let files = self.store.state_file("").read_dir().into_iter().flatten().flatten();
        !self.ranges.known.is_empty()
            || files.into_iter().any(|file| file.file_name().to_string_lossy().starts_with(MARKS_PREFIX))
    }

    pub fn has_any_near(&self, event: &Event) -> bool {
        let has_marks = |day| self.store.state_file(&ErasedEvents::file(day)).exists();
        !self.ranges.known.is_empty() || days_near(event).into_iter().any(has_marks)
    }

    /// `earlier_labels` are the hashes of other labels that the event's project has had.
    pub fn judge(&self, event: &Event, earlier_labels: &[u64]) -> WasForgotten {
        let mut labels = earlier_labels.to_vec();
        labels.extend(event.project.as_deref().map(project_hash));
        let now = Timestamp::now().as_millisecond();
        let texts = LazyCell::new(|| text_marks(event));
        let mut verdict = self
            .ranges
            .judge(event, |ranges| ranges.iter().any(|range| range.covers(event, &labels, now, || &texts)));
        let mut marks = self.marks.lock().unwrap_or_else(PoisonError::into_inner);
        for day in days_near(event) {
            let of_day =
                marks.entry(day).or_insert_with(|| PartlyKnown::from(&self.store, &ErasedEvents::file(day)));
            verdict = verdict.max(of_day.judge(event, |marks| marks.cover(event)));
        }
        verdict
    }
}

/// A file as it now is, as an event that can be barred. Git would go on listing an uncommitted file whose
/// name was erased; once the file is changed again, it is new work.
pub fn last_change_of(file: &Path) -> Option<Event> {
    let modified = Timestamp::try_from(file.symlink_metadata().ok()?.modified().ok()?).ok()?;
    Some(Event::identified(Kind::FileChange, modified, &[&paths::key(file), &modified.to_string()]))
}

/// A stash's name or branch, as an event that can be barred.
pub fn stash_label(time: Timestamp, text: &str) -> Event {
    Event::identified(Kind::GitAction, time, &["stash", &time.to_string(), text])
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

pub fn project_hash(name: &str) -> u64 {
    hash(&fold(name))
}

fn hash(text: &str) -> u64 {
    XxHash3_64::oneshot(text.as_bytes())
}
