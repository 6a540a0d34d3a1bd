//! Erasing events for good. Every day file is read, since an index that was wrong would leave text behind.

mod day;
mod traces;
mod turns;

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use jiff::Timestamp;
use jiff::civil::Date;
use rayon::prelude::*;

use self::day::Cut;
use self::traces::Traces;
use self::turns::ErasedTurn;
use super::{Progress, Recorder, pause};
use crate::event::Event;
use crate::store::forgotten::{ErasedEvents, Forgotten};
use crate::store::machines::LocalProjects;
use crate::store::{self, Store, times_of};
use crate::text::fold;

const SAMPLE: usize = 20;

/// What is to be forgotten.
#[derive(Clone)]
pub struct Target<'a> {
    /// In milliseconds.
    pub times: RangeInclusive<i64>,
    /// Every name that the chosen project's events may carry; none if no project was chosen.
    pub projects: Vec<String>,
    /// The folded words that each chosen event holds; none if the times and the project alone choose.
    pub words: Vec<String>,
    /// Whether one event is taken back, so that what it overrode counts again.
    pub is_undo: bool,
    /// Decides whether an event goes. The fields above only narrow the search for it.
    pub matches: &'a (dyn Fn(&Event) -> bool + Sync),
}

impl<'a> Target<'a> {
    /// The event with this id and time, which `matches` recognises.
    pub fn event(id: &str, millis: i64, matches: &'a (dyn Fn(&Event) -> bool + Sync)) -> Self {
        Self { times: millis..=millis, projects: Vec::new(), words: vec![fold(id)], is_undo: true, matches }
    }

    /// Whether times and a project alone choose.
    fn is_range(&self) -> bool {
        self.words.is_empty()
    }

    /// Whether words were given, and a text holds them all.
    fn is_named_in(&self, text: &str) -> bool {
        let text = fold(text);
        !self.words.is_empty() && self.words.iter().all(|word| text.contains(word))
    }
}

/// What was erased, or would be.
#[derive(Default)]
pub struct Erased {
    pub events: usize,
    pub damaged_lines: usize,
    /// The newest of the events that lists show, newest first.
    pub sample: Vec<Event>,
    /// Other machines' folders, which are read-only here, and how many events match in each.
    pub out_of_reach: Vec<(PathBuf, usize)>,
    traces: Traces,
    turns: Vec<ErasedTurn>,
}

impl Erased {
    fn of(cut: Cut, target: &Target) -> Self {
        let events = cut.events.len();
        let traces = Traces::of(&cut, target);
        let turns = cut.events.iter().filter_map(ErasedTurn::of).collect();
        let listed = cut.events.into_iter().rev().filter(|event| event.kind().is_listed());
        let sample = listed.take(SAMPLE).collect();
        Self { events, damaged_lines: cut.damaged_lines, sample, out_of_reach: Vec::new(), traces, turns }
    }

    fn with_older(mut self, older: Self) -> Self {
        self.events += older.events;
        self.damaged_lines += older.damaged_lines;
        self.sample.extend(older.sample);
        self.sample.truncate(SAMPLE);
        self.traces.add(older.traces);
        self.turns.extend(older.turns);
        self
    }
}

/// What [`Recorder::forget`] would erase. It changes nothing.
pub fn preview(store: &Store, local: &LocalProjects, target: &Target, progress: Progress) -> Result<Erased> {
    let own = |day| Ok(Cut::of(&store::read_day(store.events_dir(), day)?, day, target).map(|(_, cut)| cut));
    cut_all_days(store, local, target, &own, &|_, _| Ok(()), progress)
}

impl Recorder {
    /// Erases one day at a time, so that writers can go on. Killed half-way, it can simply be run again.
    pub fn forget(&mut self, target: &Target, progress: Progress) -> Result<Erased> {
        let store = self.store.clone();
        let is_range = target.is_range();
        let reaches_now = is_range && target.times.contains(&Timestamp::now().as_millisecond());
        {
            let locked = store.lock(self.patience)?;
            self.write_waiting(&locked)?;
            if is_range {
                Forgotten::add_range(target.times.clone(), &target.projects, &locked)?;
            }
        }
        let range_ended = pause::next_second()?;
        // Under the lock of each rewrite, what goes is barred first, or a catch-up could restore it at once.
        let patience = self.patience;
        let erase = |day| {
            store.rewrite(
                day,
                patience,
                |content| Cut::of(content, day, target),
                |cut, locked| cut.marks().save(day, locked),
            )
        };
        let mark = |cut: &Cut, day| cut.marks().save(day, &store.lock(patience)?);
        let mut erased =
            cut_all_days(&store, &self.projects.local_projects(), target, &erase, &mark, progress)?;
        self.trim_turns(target, &mut erased.turns)?;
        erased.traces.remove(&store, target, patience)?;
        self.write(&mut Vec::new())?;
        if reaches_now {
            // A commit made right after this must not be dated in the erased range.
            pause::wait_for(range_ended);
        }
        Ok(erased)
    }

    /// Looks at the days on which a turn may reach into the range, or an erased turn's session may have gone on.
    fn trim_turns(&self, target: &Target, erased: &mut Vec<ErasedTurn>) -> Result<()> {
        let range_start = target.is_range().then(|| *target.times.start());
        let Some(start) = erased.iter().map(ErasedTurn::start).chain(range_start).min() else {
            return Ok(());
        };
        let mut days = self.store.own_days()?;
        days.retain(|&day| start < times_of(day).end);
        let (store, patience) = (&self.store, self.patience);
        for &day in
            days.iter().filter(|&&day| target.is_range() && times_of(day).start <= *target.times.end())
        {
            erased.extend(ErasedTurn::parts_in(&store::read_day(store.events_dir(), day)?, target));
        }
        if !erased.is_empty() {
            let mut forks = Vec::new();
            for &day in &days {
                store::events_holding(store.events_dir(), day, &[r#""continues":"#], |turn| {
                    forks.push(turn)
                })?;
            }
            forks.sort_by_key(Event::time);
            erased.iter_mut().for_each(|turn| forks.iter().for_each(|fork| turn.follow_fork(fork)));
        }
        days.into_par_iter().try_for_each(|day| {
            let bar =
                |commands: &Vec<Event>, locked: &store::Locked| ErasedEvents::of(commands).save(day, locked);
            store.rewrite(day, patience, |content| turns::trim(content, day, target, erased), bar).map(drop)
        })
    }

    /// Erases the event with this id and time. Returns whether there was one.
    pub fn forget_event(&mut self, id: &str, millis: i64) -> Result<bool> {
        let matches = |event: &Event| event.id == id;
        let target = Target::event(id, millis, &matches);
        Ok(self.forget(&target, &|_, _| {})?.events > 0)
    }
}

/// Passes our days to `own`, newest first and on all cores, and sums what it cuts. `other` is given what would be cut
/// from other machines' days.
fn cut_all_days(
    store: &Store,
    local: &LocalProjects,
    target: &Target,
    own: &(dyn Fn(Date) -> Result<Option<Cut>> + Sync),
    other: &(dyn Fn(&Cut, Date) -> Result<()> + Sync),
    progress: Progress,
) -> Result<Erased> {
    let days_in = |folder| -> Result<Vec<Date>> {
        let mut days = store::list_days(folder)?;
        days.retain(|&day| {
            times_of(day).start <= *target.times.end() && *target.times.start() < times_of(day).end
        });
        days.reverse();
        Ok(days)
    };
    let days = days_in(store.events_dir())?;
    let days_done = AtomicUsize::new(0);
    let erase = |&day: &Date| {
        let erased = own(day)?.map(|cut| Erased::of(cut, target));
        progress(days_done.fetch_add(1, Ordering::Relaxed) + 1, days.len());
        anyhow::Ok(erased.unwrap_or_default())
    };
    let mut erased =
        days.par_iter().map(erase).try_reduce(Erased::default, |newer, older| Ok(newer.with_older(older)))?;
    let matches_as_read_here = |event: &Event| {
        let mut event = event.clone();
        local.relabel(&mut event);
        (target.matches)(&event)
    };
    let theirs = Target { matches: &matches_as_read_here, ..target.clone() };
    for folder in &store.folders()[1..] {
        let count = |&day: &Date| {
            let Some((_, cut)) = Cut::of(&store::read_day(folder, day)?, day, &theirs) else { return Ok(0) };
            other(&cut, day)?;
            Ok(cut.events.len())
        };
        let matches = days_in(folder)?.par_iter().map(count).sum::<Result<usize>>()?;
        if matches > 0 {
            erased.out_of_reach.push((folder.clone(), matches));
        }
    }
    Ok(erased)
}
