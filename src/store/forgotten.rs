//! What `forget` erased, kept as ranges and hashes, so that no import or catch-up brings it back.
//!
//! Only the past can be forgotten. So a file that is damaged or unreadable puts in doubt what happened before it was last
//! written, and nothing later.
//!
//! Versions 0.2 and 0.3 kept only a part of a turn and no body of a commit. So `forget` may have spared a record whose
//! other parts hold its words, and an import would bring those. No word is kept, not even as a hash, since trying
//! would reveal it. So what those versions had stored when any words were forgotten is never filled in.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::Result;
use jiff::Timestamp;
use jiff::civil::Date;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{DAY_MS, Locked, StateDraft, StateError, Store, day_of, start_of};
use crate::event::{Act, COMPARED_BYTES, Event, Kind, Likeness, Step};
use crate::fs::{children, modified};
use crate::lock::hold;
use crate::paths;
use crate::text::{MASK, fold, hash, one_line};

const RANGES: &str = "forgotten.json";
const MARKS_PREFIX: &str = "forgotten-";
/// A range that ends further ahead than this was erased under a fast clock, and must not bar today's work.
const CLOCK_SLACK_MS: i64 = 60_000;
/// How far version 0.3 let two records of a request, and of a typed command, be dated apart.
const TOLERANCES_MS: [i64; 2] = [60_000, 2000];

pub struct Forgotten {
    store: Store,
    ranges: PartlyKnown<Vec<ErasedRange>>,
    /// Read as they are needed, so that a hook pays for one day.
    marks: Mutex<BTreeMap<Date, Arc<PartlyKnown<ErasedEvents>>>>,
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

/// A stretch of time that was erased whole, for one project, or for some words.
#[derive(Serialize, Deserialize)]
struct ErasedRange {
    /// In milliseconds, inclusive. It ends no later than the run, so that new work is recorded.
    start: i64,
    end: i64,
    project: Option<u64>,
    /// Whether only what had certain words went. Version 0.3 kept no range for that.
    by_query: bool,
    /// Version 0.2's hashes of the erased ids and texts.
    marks: BTreeSet<u64>,
    /// False if an earlier version erased it, and this one has not done so again.
    #[serde(default)]
    is_current: bool,
}

/// The erased events of one day.
#[derive(Default, Serialize, Deserialize)]
pub struct ErasedEvents {
    ids: BTreeSet<u64>,
    /// A likeness, whole or as its [`short_key`], and the first and last time at which another record of that thing can be dated.
    lookalikes: BTreeSet<(u64, i64, i64)>,
    /// The last time, in milliseconds, at which version 0.3 may have erased any of them for their words, or this one a
    /// turn of which only a part was known. It is missing while the file is as that version left it.
    #[serde(default)]
    unknown_words_until: Option<i64>,
}

impl ErasedRange {
    fn new(times: &RangeInclusive<i64>) -> Self {
        let (start, end) = (*times.start(), Timestamp::now().as_millisecond().min(*times.end()));
        Self { start, end, project: None, by_query: false, marks: BTreeSet::new(), is_current: true }
    }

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
    (event.kind() != Kind::GitCommit).then(|| hash(&one_line(text, COMPARED_BYTES)))
}

/// A key that holds nothing of an event's text, and so is the same whatever is masked in that.
fn place_key(event: &Event) -> u64 {
    hash(
        &[&event.type_name, event.agent().unwrap_or_default(), event.path.as_deref().unwrap_or_default()]
            .join("\0"),
    )
}

/// Enough of a likeness to tell it from the few others of its minute. All of it would let a password that was typed at
/// the wrong prompt be found by trying.
fn short_key(key: u64) -> u64 {
    key & 0xffff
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

    /// The same for events that were chosen one by one. Nothing else bars the rest of a turn that was not filled in.
    pub fn of_chosen(events: &[Event]) -> Self {
        let is_partly_known = events.iter().any(Event::is_turn_of_earlier_version);
        Self {
            unknown_words_until: is_partly_known.then(|| Timestamp::now().as_millisecond()),
            ..Self::of(events)
        }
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
        self.lookalikes.insert((short_key(key), time - tolerance_ms, now.min(time + tolerance_ms)));
    }

    /// Adds these to the marks of `day`.
    pub fn save(self, day: Date, locked: &Locked) -> Result<()> {
        if self.ids.is_empty() {
            return Ok(());
        }
        locked.update_state(&Self::file(day), |saved| self.add_to(saved, day, locked.store))
    }

    /// The marks of `day` with these. `None` if there is nothing to add, or if it takes [`Self::save`] to try.
    pub fn draft(self, day: Date, store: &Store) -> Option<StateDraft> {
        if self.ids.is_empty() {
            return None;
        }
        store.draft_state(&Self::file(day), |saved| self.add_to(saved, day, store)).ok()
    }

    fn add_to(self, saved: &mut Self, day: Date, store: &Store) {
        saved.unknown_words_until.get_or_insert_with(|| Forgotten::load(store).unknown_words_on(day));
        saved.unknown_words_until = saved.unknown_words_until.max(self.unknown_words_until);
        saved.ids.extend(self.ids);
        saved.lookalikes.extend(self.lookalikes);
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
            || event.likeness().is_some_and(|it| {
                [it.key, place_key(event)]
                    .into_iter()
                    .any(|key| is_lookalike(key) || is_lookalike(short_key(key)))
            })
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

    /// Bars what happened in `times`, in the projects with these hashes or, if there are none, anywhere.
    pub fn add_range(times: RangeInclusive<i64>, projects: &[u64], locked: &Locked) -> Result<()> {
        let range = |project| ErasedRange { project, ..ErasedRange::new(&times) };
        locked.update_state(RANGES, |ranges: &mut Vec<ErasedRange>| {
            ranges.extend(projects.iter().map(|&project| range(Some(project))));
            if projects.is_empty() {
                ranges.push(range(None));
            }
        })
    }

    /// Notes that some words were forgotten in `times`, for [`Self::unknown_words_until`].
    pub fn add_query(times: RangeInclusive<i64>, locked: &Locked) -> Result<()> {
        let query = ErasedRange { by_query: true, ..ErasedRange::new(&times) };
        locked.update_state(RANGES, |ranges: &mut Vec<ErasedRange>| {
            ranges
                .retain(|earlier| !earlier.by_query || !earlier.marks.is_empty() || earlier.end > query.end);
            ranges.push(query);
        })
    }

    /// The hashes of the projects that were forgotten.
    pub fn projects(&self) -> impl Iterator<Item = u64> {
        self.ranges.known.iter().filter(|range| !range.by_query).filter_map(|range| range.project)
    }

    /// Those that only an earlier version has erased, each with its times.
    pub fn earlier_projects(&self) -> Vec<(u64, RangeInclusive<i64>)> {
        let earlier = self.ranges.known.iter().filter(|range| !range.by_query && !range.is_current);
        earlier.filter_map(|range| Some((range.project?, range.start..=range.end))).collect()
    }

    /// Notes that this version has erased the [`Self::earlier_projects`] again.
    pub fn take_over_projects(locked: &Locked) -> Result<()> {
        locked.update_state(RANGES, |ranges: &mut Vec<ErasedRange>| {
            ranges.iter_mut().for_each(|range| range.is_current |= range.project.is_some());
        })
    }

    /// Whether `forget` has run at or after `time`, as far as it left marks.
    pub fn has_run_since(store: &Store, time: Timestamp) -> bool {
        let mut files = children(&store.state_file(""));
        files.retain(|file| paths::name(file) == RANGES || paths::name(file).starts_with(MARKS_PREFIX));
        // A file whose time cannot be read may have been written at any time.
        files.iter().any(|file| modified(file).is_none_or(|written| written >= time))
    }

    /// Whether a turn that an agent's session began on this day was erased. A damaged file may have said so.
    pub fn may_have_turn_of(store: &Store, session: &str, day: Date) -> bool {
        let marks = PartlyKnown::<ErasedEvents>::from(store, &ErasedEvents::file(day));
        marks.lost_until.is_some() || marks.known.ids.contains(&hash(session))
    }

    /// When words may last have been forgotten. What an earlier version had stored by then is never filled in.
    pub fn unknown_words_until(&self) -> Option<Timestamp> {
        let day_of_file =
            |file: PathBuf| file.file_stem()?.to_str()?.strip_prefix(MARKS_PREFIX)?.parse().ok();
        let days = children(&self.store.state_file("")).into_iter().filter_map(day_of_file);
        let queries = self.ranges.known.iter().filter(|range| range.by_query);
        let times = days.map(|day| self.unknown_words_on(day)).chain(queries.map(|range| range.end));
        Timestamp::from_millisecond(times.max()?).ok()
    }

    /// Whether a turn that an earlier version had stored, and that was at work at `time`, may have been erased since.
    pub fn may_have_earlier_turn_at(&self, time: Timestamp) -> bool {
        let is_of_0_2 = |range: &&ErasedRange| range.by_query && !range.marks.is_empty();
        let by_days = [day_of(time), day_of(time).yesterday().unwrap_or_default()]
            .map(|day| self.unknown_words_on(day));
        let erasures = self.ranges.known.iter().filter(is_of_0_2).map(|range| range.end).chain(by_days);
        erasures.max() >= Some(time.as_millisecond())
    }

    /// When words may last have been forgotten, in milliseconds, by one day's marks, or else the least number. Version
    /// 0.3's marks tell neither why nor in which project something went, so only a forgotten period accounts for one.
    fn unknown_words_on(&self, day: Date) -> i64 {
        let PartlyKnown { known: marks, lost_until } = &*self.marks_of(day);
        let is_in_period = |first: i64, last: i64| {
            let is_period =
                |range: &&ErasedRange| !range.is_current && !range.by_query && range.project.is_none();
            self.ranges.known.iter().filter(is_period).any(|range| range.start <= last && first <= range.end)
        };
        let went_with_period = |&(_, first, last): &(u64, i64, i64)| {
            // A mark begins its tolerance before its event, and ends between that event and its tolerance after.
            let time = first + TOLERANCES_MS.into_iter().find(|&it| it <= last - first).unwrap_or(0);
            is_in_period(time, time)
        };
        // Marks of some kinds have no time, so any period of their day may account for them.
        let is_accounted_for = marks.ids.is_empty()
            || is_in_period(start_of(day), start_of(day) + DAY_MS - 1)
                && marks.lookalikes.iter().all(went_with_period);
        match (lost_until, marks.unknown_words_until) {
            (Some(written), _) => written.as_millisecond(),
            (None, Some(until)) => until,
            (None, None) if is_accounted_for => i64::MIN,
            (None, None) => modified(&self.store.state_file(&ErasedEvents::file(day)))
                .unwrap_or_else(Timestamp::now)
                .as_millisecond(),
        }
    }

    /// False if no text, however it is masked, would make this event a forgotten one.
    pub fn may_know_text_of(&self, event: &Event) -> bool {
        let has_marks = |range: &ErasedRange| !range.marks.is_empty() && event.millis() <= range.end;
        // Version 0.2 did not keep agents' commands.
        event.kind() != Kind::AgentCommand && self.ranges.known.iter().any(has_marks)
            || self.judge_by_day(event, |marks| marks.may_cover(event)) == WasForgotten::Yes
    }

    /// Whether this very event was erased, whatever the ranges say of its time.
    pub fn has_mark_of(&self, event: &Event) -> bool {
        self.judge_by_day(event, |marks| marks.cover(event)) == WasForgotten::Yes
    }

    /// `earlier_labels` are the hashes of other labels that the event's project has had.
    pub fn judge(&self, event: &Event, earlier_labels: &[u64]) -> WasForgotten {
        // An import asks this of every step, and most histories have no range.
        let labels = LazyCell::new(|| {
            [earlier_labels, event.project.as_deref().map(project_hash).as_slice()].concat()
        });
        let now = LazyCell::new(|| Timestamp::now().as_millisecond());
        let by_range =
            self.ranges.judge(event, |ranges| ranges.iter().any(|it| it.covers(event, &labels, *now)));
        by_range.max(self.judge_by_day(event, |marks| marks.cover(event)))
    }

    fn judge_by_day(&self, event: &Event, covers: impl Fn(&ErasedEvents) -> bool) -> WasForgotten {
        let verdicts = days_near(event).into_iter().map(|day| self.marks_of(day).judge(event, &covers));
        verdicts.max().unwrap_or(WasForgotten::No)
    }

    fn marks_of(&self, day: Date) -> Arc<PartlyKnown<ErasedEvents>> {
        let read = || Arc::new(PartlyKnown::from(&self.store, &ErasedEvents::file(day)));
        hold(&self.marks).entry(day).or_insert_with(read).clone()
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
