//! What `forget` erased, kept as ranges and hashes, so that no import or catch-up brings it back.
//!
//! Only the past can be forgotten. So a file that is damaged or unreadable puts in doubt what happened before it was last
//! written, and nothing later.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::Result;
use jiff::Timestamp;
use jiff::civil::Date;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{DAY_MS, Locked, StateDraft, StateError, Store, day_of, start_of};
use crate::event::{Act, COMPARED_BYTES, Event, Kind, Likeness, Step};
use crate::fs::children;
use crate::lock::hold;
use crate::paths;
use crate::text::{MASK, fold, hash, one_line};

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
    /// Those of them that are known to have gone with a period or a project, and not for their words.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    of_ranges: BTreeSet<(u64, i64, i64)>,
    /// Whether it once had ids and no lookalike, as when version 0.3 forgot an agent's command.
    #[serde(default)]
    was_undated: bool,
}

/// What is left of something that may have been forgotten for its words.
pub struct WordMark {
    pub day: Date,
    /// When it may have happened, in milliseconds.
    pub times: Option<RangeInclusive<i64>>,
    /// Hashes that may be the [`text_key`] of what it said.
    pub keys: BTreeSet<u64>,
}

pub fn text_key(text: &str) -> u64 {
    hash(&one_line(text, COMPARED_BYTES))
}

impl ErasedRange {
    fn covers(&self, event: &Event, labels: &[u64], now: i64) -> bool {
        self.marks.contains(&hash(&event.id))
            || self.holds(event, labels, now)
                && (!self.by_query || text_mark(event).is_some_and(|mark| self.marks.contains(&mark)))
    }

    fn holds(&self, event: &Event, labels: &[u64], now: i64) -> bool {
        self.end <= now + CLOCK_SLACK_MS
            && (self.start..=self.end).contains(&event.millis())
            && self.project.is_none_or(|project| labels.contains(&project))
    }
}

/// The mark that version 0.2 gave to an event's text. It knew a commit by its id: many have the subject "Initial commit".
fn text_mark(event: &Event) -> Option<u64> {
    let text = event.text.as_ref().or(event.path.as_ref())?;
    (event.kind() != Kind::GitCommit).then(|| text_key(text))
}

/// A key that holds nothing of an event's text, and so is the same whatever is masked in that.
fn place_key(event: &Event) -> u64 {
    hash(
        &[&event.type_name, event.agent().unwrap_or_default(), event.path.as_deref().unwrap_or_default()]
            .join("\0"),
    )
}

/// What stays the same of a commit when its repository's first commit is rewritten, which changes its id.
pub fn commit_key(event: &Event) -> Option<u64> {
    let parts = [event.project.as_deref()?, event.text.as_deref()?];
    (event.kind() == Kind::GitCommit).then(|| hash(&format!("{}\0{}", parts.join("\0"), event.time())))
}

impl ErasedEvents {
    pub fn of(events: &[Event]) -> Self {
        let mut marks = Self::default();
        events.iter().for_each(|event| marks.add(event));
        marks
    }

    pub fn of_range(events: &[Event]) -> Self {
        let marks = Self::of(events);
        Self { of_ranges: marks.lookalikes.clone(), ..marks }
    }

    fn add(&mut self, event: &Event) {
        let likeness = event.likeness();
        if let Some(Likeness { key, tolerance_ms }) = likeness {
            self.add_lookalike(key, event.millis(), tolerance_ms);
            // Other rules may mask the text otherwise, so it is known by its folder and its moment too.
            if event.text.as_ref().is_some_and(|text| text.contains(MASK)) {
                // A transcript dates a request in the same way at each reading, and other requests may come soon after.
                let tolerance_ms = if event.kind() == Kind::AgentTurn { 0 } else { tolerance_ms };
                let requests = event.steps.iter().filter(|step| matches!(step.act, Act::Request { .. }));
                for time in requests.map(Step::time).chain([event.time()]) {
                    self.add_lookalike(place_key(event), time.as_millisecond(), tolerance_ms);
                }
            }
        }
        if likeness.is_some() || event.has_derived_id() {
            self.ids.extend(event.ids().map(hash));
        }
        // A brief reads subjects from Git, where a commit that was amended or rebased has another hash.
        if let (Kind::GitCommit, Some(subject)) = (event.kind(), &event.text) {
            self.ids.insert(hash(&git_label(event.time(), subject).id));
        }
        self.ids.extend(commit_key(event));
        if event.kind() == Kind::AgentTurn {
            self.ids.extend(event.session().map(hash));
        }
    }

    fn add_lookalike(&mut self, key: u64, time: i64, tolerance_ms: i64) {
        // The same thing done again after this moment is new work.
        let now = Timestamp::now().as_millisecond().max(time);
        self.lookalikes.insert((key, time - tolerance_ms, now.min(time + tolerance_ms)));
    }

    /// Adds these to the marks of `day`.
    pub fn save(self, day: Date, locked: &Locked) -> Result<()> {
        if self.ids.is_empty() {
            return Ok(());
        }
        locked.update_state(&Self::file(day), |saved| self.add_to(saved))
    }

    /// The marks of `day` with these. `None` if there is nothing to add, or if it takes [`Self::save`] to try.
    pub fn draft(self, day: Date, store: &Store) -> Option<StateDraft> {
        if self.ids.is_empty() {
            return None;
        }
        store.draft_state(&Self::file(day), |saved| self.add_to(saved)).ok()
    }

    fn add_to(self, saved: &mut Self) {
        saved.was_undated = saved.is_undated();
        saved.ids.extend(self.ids);
        saved.lookalikes.extend(self.lookalikes);
        saved.of_ranges.extend(self.of_ranges);
    }

    fn is_undated(&self) -> bool {
        self.was_undated || self.lookalikes.is_empty() && !self.ids.is_empty()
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
        self.ids.contains(&hash(&event.id))
            || commit_key(event).is_some_and(|key| self.ids.contains(&key))
            || event.likeness().is_some_and(|it| is_lookalike(it.key) || is_lookalike(place_key(event)))
    }

    /// Version 0.3 kept no time for an agent's command, but only its id.
    fn may_cover(&self, event: &Event) -> bool {
        event.kind() == Kind::AgentCommand && !self.ids.is_empty()
            || self.lookalikes.iter().any(|&(_, first, last)| (first..=last).contains(&event.millis()))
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

    /// Whether `forget` has run at or after `time`, as far as it left marks.
    pub fn has_run_since(store: &Store, time: Timestamp) -> bool {
        Self::last_run(store).is_some_and(|last| last >= time)
    }

    /// When `forget` last left marks. A file whose time cannot be read may have been written at any time.
    pub fn last_run(store: &Store) -> Option<Timestamp> {
        let written =
            |file: &std::fs::DirEntry| Timestamp::try_from(file.metadata().ok()?.modified().ok()?).ok();
        let files = store.state_file("").read_dir().into_iter().flatten().flatten().filter(|file| {
            let name = file.file_name();
            name == RANGES || name.to_string_lossy().starts_with(MARKS_PREFIX)
        });
        files.map(|file| written(&file).unwrap_or(Timestamp::MAX)).max()
    }

    /// Whether a turn that an agent's session began on this day was erased. A damaged file may have said so.
    pub fn may_have_turn_of(store: &Store, session: &str, day: Date) -> bool {
        let marks = PartlyKnown::<ErasedEvents>::from(store, &ErasedEvents::file(day));
        marks.lost_until.is_some() || marks.known.ids.contains(&hash(session))
    }

    /// The marks of all that may have gone for its words. A mark of version 0.3 does not tell its project, so those of a
    /// project that it forgot are among them.
    pub fn word_marks(&self) -> Vec<WordMark> {
        let (queries, ranges): (Vec<_>, Vec<_>) = self.ranges.known.iter().partition(|it| it.by_query);
        let marks_of = |day: Date| {
            let marks = PartlyKnown::<ErasedEvents>::from(&self.store, &ErasedEvents::file(day)).known;
            let mark =
                move |(key, first, last)| WordMark { day, times: Some(first..=last), keys: [key].into() };
            // A file that cannot be read gives no ids.
            let undated = (marks.is_undated() || marks.ids.is_empty()).then(|| WordMark {
                day,
                times: None,
                keys: [].into(),
            });
            (&marks.lookalikes - &marks.of_ranges).into_iter().map(mark).chain(undated)
        };
        let is_in_period = |mark: &WordMark| {
            let times = mark.times.clone().unwrap_or(start_of(mark.day)..=start_of(mark.day) + DAY_MS - 1);
            ranges
                .iter()
                .any(|it| it.project.is_none() && it.start <= *times.end() && *times.start() <= it.end)
        };
        let day_of_file =
            |file: PathBuf| file.file_stem()?.to_str()?.strip_prefix(MARKS_PREFIX)?.parse().ok();
        let days = children(&self.store.state_file("")).into_iter().filter_map(day_of_file);
        // Version 0.2 kept only when it ran.
        let runs = queries.iter().filter_map(|query| {
            let day = day_of(Timestamp::from_millisecond(query.end).ok()?);
            Some(WordMark { day, times: None, keys: query.marks.clone() })
        });
        days.flat_map(marks_of).filter(|mark| !is_in_period(mark)).chain(runs).collect()
    }

    pub fn has_a_project(&self) -> bool {
        self.ranges.known.iter().any(|range| range.project.is_some())
    }

    /// False if no text, however it is masked, would make this event a forgotten one.
    pub fn may_know_text_of(&self, event: &Event) -> bool {
        let has_marks = |range: &ErasedRange| !range.marks.is_empty() && event.millis() <= range.end;
        // Version 0.2 did not keep agents' commands.
        event.kind() != Kind::AgentCommand && self.ranges.known.iter().any(has_marks)
            || self.judge_by_day(event, |marks| marks.may_cover(event)) == WasForgotten::Yes
    }

    /// `earlier_labels` are the hashes of other labels that the event's project has had.
    pub fn judge(&self, event: &Event, earlier_labels: &[u64]) -> WasForgotten {
        let mut labels = earlier_labels.to_vec();
        labels.extend(event.project.as_deref().map(project_hash));
        let now = Timestamp::now().as_millisecond();
        let by_range =
            self.ranges.judge(event, |ranges| ranges.iter().any(|it| it.covers(event, &labels, now)));
        by_range.max(self.judge_by_day(event, |marks| marks.cover(event)))
    }

    fn judge_by_day(&self, event: &Event, covers: impl Fn(&ErasedEvents) -> bool) -> WasForgotten {
        let mut marks = hold(&self.marks);
        let mut verdict = WasForgotten::No;
        for day in days_near(event) {
            let of_day =
                marks.entry(day).or_insert_with(|| PartlyKnown::from(&self.store, &ErasedEvents::file(day)));
            verdict = verdict.max(of_day.judge(event, &covers));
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

/// A stash's name or branch, or a commit's subject, as an event that can be barred.
pub fn git_label(time: Timestamp, text: &str) -> Event {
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
