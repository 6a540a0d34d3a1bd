//! Erasing events for good.
//!
//! A `survey` finds the days that must change. For each, `choice` says what is asked for, `turns` what goes with that,
//! `gaps` what stays in its place, and `day` makes the new file. Then the `traces` outside the day files go.

mod choice;
mod day;
mod gaps;
mod glance;
mod stashes;
mod survey;
mod traces;
mod turns;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use jiff::civil::Date;
use rayon::prelude::*;

pub use self::choice::ForgetTarget;
use self::day::Cut;
use self::survey::{DayToChange, Survey};
use self::traces::Traces;
use super::{OnDaysDone, Recorder, pause, rewriting_threads};
use crate::event::{Event, Kind, TicketPattern};
use crate::store::forgotten::{Forgotten, WasForgotten, project_hash};
use crate::store::{self, Locked, StateDraft, Store};

const SAMPLE: usize = 20;

/// What was erased, or would be.
#[derive(Default)]
pub struct Erasure {
    pub events: usize,
    pub damaged_lines: usize,
    /// The turns that stay, and lose steps, to-dos or summaries.
    pub trimmed_turns: usize,
    /// The names of stashes, which stay in Git and are no longer told.
    pub stash_names: usize,
    /// Whether a project or a period is forgotten, and not only words.
    pub takes_hours: bool,
    /// The newest of the events that lists show, newest first.
    pub sample: Vec<Event>,
    /// Other machines' folders, which are read-only here, and how many events match in each.
    pub out_of_reach: Vec<(PathBuf, usize)>,
    traces: Traces,
}

impl Erasure {
    fn of(cut: Cut, target: &ForgetTarget) -> Self {
        Self {
            events: cut.events.iter().filter(|event| event.kind() != Kind::Gap).count(),
            damaged_lines: cut.damaged_lines,
            trimmed_turns: cut.trimmed_turns,
            takes_hours: cut
                .events
                .iter()
                .any(|it| target.takes_hours_of(it.project.as_deref().unwrap_or_default())),
            traces: Traces::of(&cut, target),
            sample: cut
                .events
                .into_iter()
                .rev()
                .filter(|event| event.kind().is_listed())
                .take(SAMPLE)
                .collect(),
            ..Self::default()
        }
    }

    fn and(mut self, other: Self) -> Self {
        self.events += other.events;
        self.damaged_lines += other.damaged_lines;
        self.trimmed_turns += other.trimmed_turns;
        self.takes_hours |= other.takes_hours;
        self.sample.extend(other.sample);
        self.sample.sort_by_key(|event| std::cmp::Reverse(event.time()));
        self.sample.truncate(SAMPLE);
        self.traces.add(other.traces);
        self
    }
}

impl Recorder {
    /// What [`Self::forget`] would erase. It changes nothing.
    pub fn preview_forgetting(&self, target: &ForgetTarget, progress: OnDaysDone) -> Result<Erasure> {
        let (folder, target) = (self.store.events_dir(), &target.among(&self.projects));
        let mut erasure = cut_days(folder, target, progress, |day| read_cut(folder, day, target))?;
        erasure.out_of_reach = self.matches_elsewhere(target, |_, _| Ok(()))?;
        self.stashes_to_bar(target, &mut erasure);
        Ok(erasure)
    }

    /// Erases one day at a time, so that writers can go on. Killed half-way, it can simply be run again.
    pub fn forget(&mut self, target: &ForgetTarget, progress: OnDaysDone) -> Result<Erasure> {
        let reaches_now = target.is_range() && target.times.contains(&Timestamp::now().as_millisecond());
        if target.is_range() {
            Forgotten::add_range(target.times.clone(), &target.labels, &self.store.lock(self.patience)?)?;
        } else if !target.is_by_id {
            Forgotten::add_query(target.times.clone(), &self.store.lock(self.patience)?)?;
        }
        let range_ended = pause::next_second()?;
        let erasure = self.erase(target, progress)?;
        if reaches_now {
            // A commit made right after this must not be dated in the erased range.
            pause::wait_for(range_ended);
        }
        Ok(erasure)
    }

    /// Erases again each project that an earlier version forgot. That left its name, and other projects' edits in it.
    pub fn finish_earlier_forgetting(&mut self) -> Result<()> {
        let earlier = Forgotten::load(&self.store).earlier_projects();
        if earlier.is_empty() {
            return Ok(());
        }
        for (label, times) in earlier {
            let mut names = Vec::from_iter(self.projects.repositories().into_iter().map(|(_, name)| name));
            names.retain(|name| project_hash(name) == label);
            let mut target = ForgetTarget::new(times, names, Vec::new(), &|_| false);
            target.labels = vec![label];
            self.erase(&target, &|_, _| {})?;
        }
        Forgotten::take_over_projects(&self.store.lock(self.patience)?)
    }

    fn erase(&mut self, target: &ForgetTarget, progress: OnDaysDone) -> Result<Erasure> {
        let (store, patience) = (self.store.clone(), self.patience);
        let tickets = TicketPattern::new(self.config.settings.ticket_pattern.as_deref())?;
        let projects = self.projects.clone();
        let target = &target.keeping(&tickets).among(&projects);
        self.write_waiting(&store.lock(patience)?)?;
        let mut erasure =
            cut_days(store.events_dir(), target, progress, |day| write_cut(&store, day, target, patience))?;
        erasure.out_of_reach =
            self.matches_elsewhere(target, |cut, day| cut.marks(target).save(day, &store.lock(patience)?))?;
        let stashes = self.stashes_to_bar(target, &mut erasure);
        erasure.traces.remove(&store, target, stashes, patience)?;
        self.write(&mut Vec::new())?;
        Ok(erasure)
    }

    /// Erases the event with this id and time. Returns whether there was one.
    pub fn forget_event(&mut self, id: &str, millis: i64) -> Result<bool> {
        let matches = |event: &Event| event.id == id;
        let target = ForgetTarget::event(id, millis, &matches);
        Ok(self.forget(&target, &|_, _| {})?.events > 0)
    }

    /// A range bars its stashes by their time, and those that are barred already are not counted again.
    fn stashes_to_bar(&self, target: &ForgetTarget, erasure: &mut Erasure) -> Vec<Event> {
        let mut labels = Vec::new();
        if !target.is_range() {
            labels = stashes::chosen(&self.projects, target, &erasure.traces.stashes);
            labels.retain(|label| self.gate.was_forgotten(label, &[]) != WasForgotten::Yes);
        }
        erasure.stash_names = labels.len().saturating_sub(erasure.traces.stashes.len());
        labels
    }

    /// How many events match in each other machine's folder. `visit` is given what would be cut from each day.
    fn matches_elsewhere(
        &self,
        target: &ForgetTarget,
        visit: impl Fn(&Cut, Date) -> Result<()> + Sync,
    ) -> Result<Vec<(PathBuf, usize)>> {
        let local = self.projects.local_projects();
        let matches_as_read_here = |event: &Event| {
            let mut event = event.clone();
            local.relabel(&mut event);
            (target.matches)(&event)
        };
        let mut theirs = target.clone();
        theirs.matches = &matches_as_read_here;
        let mut counts = Vec::new();
        for folder in &self.store.folders()[1..] {
            let found = cut_days(folder, &theirs, &|_, _| {}, |to_change| {
                let cut = read_cut(folder, to_change, &theirs)?;
                cut.iter().try_for_each(|cut| visit(cut, to_change.day))?;
                Ok(cut)
            })?;
            let matches = found.events + found.trimmed_turns;
            counts.extend((matches > 0).then(|| (folder.clone(), matches)));
        }
        Ok(counts)
    }
}

fn read_cut(folder: &Path, to_change: &DayToChange, target: &ForgetTarget) -> Result<Option<Cut>> {
    Ok(to_change.cut(&store::read_day(folder, to_change.day)?, target).map(|(_, cut)| cut))
}

fn write_cut(
    store: &Store,
    to_change: &DayToChange,
    target: &ForgetTarget,
    patience: Duration,
) -> Result<Option<Cut>> {
    let day = to_change.day;
    let edit = |content: &[u8]| {
        let (new, cut) = to_change.cut(content, target)?;
        let marks = cut.marks(target).draft(day, store);
        Some((new, (cut, marks)))
    };
    // What goes is barred first, under the same lock, or a catch-up could restore it at once.
    let bar = |(cut, marks): &mut (Cut, Option<StateDraft>), locked: &Locked| match marks.take() {
        Some(draft) if draft.is_current(locked) => draft.publish(locked),
        _ => cut.marks(target).save(day, locked),
    };
    Ok(store.rewrite(day, patience, edit, bar)?.map(|(cut, _)| cut))
}

/// Passes each day that may change to `cut`, and sums up what that cuts.
fn cut_days(
    folder: &Path,
    target: &ForgetTarget,
    progress: OnDaysDone,
    cut: impl Fn(&DayToChange) -> Result<Option<Cut>> + Sync,
) -> Result<Erasure> {
    let survey = Survey::of(folder, target)?;
    let days = survey.days_to_change();
    let days_done = AtomicUsize::new(0);
    let erase = |day: &DayToChange| {
        let erasure = cut(day)?.map(|cut| Erasure::of(cut, target));
        progress(days_done.fetch_add(1, Ordering::Relaxed) + 1, days.len());
        anyhow::Ok(erasure.unwrap_or_default())
    };
    // What came from a turn goes before the turn does. Otherwise a run after a crash could no longer find it.
    let (alone, dependent): (Vec<_>, Vec<_>) = days.iter().partition(|day| day.turns.is_empty());
    let first =
        dependent.into_iter().try_fold(Erasure::default(), |sum, day| anyhow::Ok(sum.and(erase(day)?)))?;
    let rest = rewriting_threads()?
        .install(|| alone.into_par_iter().map(erase).try_reduce(Erasure::default, |a, b| Ok(a.and(b))))?;
    Ok(first.and(rest))
}
