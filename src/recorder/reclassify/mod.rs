//! Applies today's project rules to the automatic events that are stored.
//!
//! A window's project depends on what went before it, so the events are replayed in time order. To use every core,
//! the days are cut into runs, and each run first replays the day before it to learn what was in front.

mod line;
mod replay;
mod titles;

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, ensure};
use jiff::civil::Date;
use rayon::prelude::*;

use self::replay::Replay;
use super::{Progress, Recorder};
use crate::project::PathCache;
use crate::store::{self, Store};

const DAYS_IN_A_RUN: usize = 32;

/// How many events move, by their project before and after.
pub type Moves = BTreeMap<(Option<String>, Option<String>), usize>;

impl Recorder {
    /// Counts what would change, and with `apply` changes it. Manual events keep the project that they were given.
    pub fn reclassify(&mut self, apply: bool, progress: Progress) -> Result<Moves> {
        let store = &self.store;
        let patience = self.patience;
        let days = store::list_days(store.events_dir())?;
        let for_titles = self.projects.clone();
        let for_paths = Mutex::new(PathCache::new(&mut self.projects));
        let days_done = AtomicUsize::new(0);

        let replay_run = |(run, run_days): (usize, &[Date])| -> Result<Moves> {
            let mut replay = Replay::new(for_titles.clone(), &for_paths);
            if let Some(before) = (run * DAYS_IN_A_RUN).checked_sub(1) {
                replay.day(&store::read_day(store.events_dir(), days[before])?, false);
                replay.moves.clear();
            }
            for &day in run_days {
                let content = store::read_day(store.events_dir(), day)?;
                if let Some(refiled) = replay.day(&content, apply) {
                    let save_labels = |locked: &store::Locked| replay.rules.paths().projects().save(locked);
                    replace(store, day, patience, &content, &refiled, save_labels)?;
                }
                progress(days_done.fetch_add(1, Ordering::Relaxed) + 1, days.len());
            }
            Ok(replay.moves)
        };
        let runs: Vec<_> =
            days.par_chunks(DAYS_IN_A_RUN).enumerate().map(replay_run).collect::<Result<_>>()?;

        let mut moves = Moves::new();
        for (projects, events) in runs.into_iter().flatten() {
            *moves.entry(projects).or_default() += events;
        }
        Ok(moves)
    }
}

/// Puts `refiled` in the place of a day's `content`. Lines that were appended meanwhile are kept.
fn replace(
    store: &Store,
    day: Date,
    patience: std::time::Duration,
    content: &[u8],
    refiled: &[u8],
    before_writing: impl FnOnce(&store::Locked) -> Result<()>,
) -> Result<()> {
    let edit = |current: &[u8]| Some(([refiled, current.strip_prefix(content)?].concat(), ()));
    let written = store.rewrite(day, patience, edit, |(), locked| before_writing(locked))?;
    ensure!(written.is_some(), "another process rewrote the events of {day}; run `reclassify` again");
    Ok(())
}
