//! Git activity in the repositories below the roots. Git runs only where something has changed.

mod actions;
mod commits;
mod discover;
mod hints;
mod history;
mod memory;
mod repository;
mod vanished;
mod worktree;

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::Result;

pub use self::discover::discover;
pub use self::hints::Hints;
pub use self::memory::state_errors;
pub use self::repository::{Pass, Repository};
use super::worker::Control;
use super::{Health, Sink, SkipList, SourceState, Update};
use crate::config::Config;
use crate::text::count;

pub const NAME: &str = "git";

const LONGEST_WAIT_FOR_WATCHER: Duration = Duration::from_secs(5);
/// After a hint, the time that Git gets to finish.
const SHORTEST_REST: Duration = Duration::from_millis(200);
/// A rebase in a large repository gives hints all the time. We rest for as long as we worked, up to this.
const LONGEST_REST: Duration = Duration::from_millis(700);
/// The daemon reads a day file for each delivery, so the findings of many repositories go together.
const DELIVER_EVERY: Duration = Duration::from_millis(300);
/// Well below what the daemon holds while it cannot write.
const MAX_DELIVERY: usize = 2000;

/// Scans until told to stop. What is to be skipped changes meanwhile, so each scan takes a new list.
pub fn run(
    config: &Config,
    skip_list: &dyn Fn() -> SkipList,
    hints: &Hints,
    sink: &Sink,
    control: &Control,
) -> Result<()> {
    hints.listen(control);
    // Once the roots are watched, one search for repositories does for the start, and none can be missed.
    let deadline = Instant::now() + LONGEST_WAIT_FOR_WATCHER;
    while !hints.has_watching_begun() && !control.is_stopping() && Instant::now() < deadline {
        control.wait(deadline.saturating_duration_since(Instant::now()));
    }
    let interval = config.settings.git_scan_interval;
    let mut repositories = Repositories {
        config,
        skip_list,
        sink,
        all: Vec::new(),
        problems: BTreeMap::new(),
        needs_search: true,
    };
    let mut next_regular = Instant::now();
    let mut reported = None;
    while !control.is_stopping() {
        let started = Instant::now();
        let is_regular = started >= next_regular;
        let due = repositories.due(hints, is_regular);
        if !due.is_empty() {
            repositories.scan(&due, is_regular, control);
        }
        let health = repositories.health();
        // A failure is reported at each regular scan, so that its repeats are counted.
        if reported.as_ref() != Some(&health) || is_regular && health.state == SourceState::Failing {
            sink(Update::Health(NAME, reported.insert(health).clone()));
        }
        let rest = started.elapsed().clamp(SHORTEST_REST, LONGEST_REST);
        if is_regular {
            next_regular = Instant::now() + interval;
        }
        let until_regular = || next_regular.saturating_duration_since(Instant::now());
        control.wait(until_regular());
        if !control.is_stopping() {
            std::thread::sleep(rest.min(until_regular()));
        }
    }
    Ok(())
}

struct Repositories<'a> {
    config: &'a Config,
    skip_list: &'a dyn Fn() -> SkipList,
    sink: &'a Sink,
    all: Vec<Repository>,
    /// By Git folder, what went wrong in the last scan.
    problems: BTreeMap<PathBuf, String>,
    needs_search: bool,
}

impl Repositories<'_> {
    /// The indexes of the repositories to scan. Between regular scans, those are the new ones and those where Git wrote.
    fn due(&mut self, hints: &Hints, is_regular: bool) -> Vec<usize> {
        let seen = hints.take();
        let has_searched = self.needs_search || seen.repositories_changed;
        if has_searched {
            self.search();
        }
        let mut due = Vec::new();
        for (index, repository) in self.all.iter_mut().enumerate() {
            let is_hinted = repository.note(&seen) || has_searched;
            if is_regular && repository.needs_scan() || is_hinted && repository.git_has_written() {
                due.push(index);
            }
        }
        due
    }

    fn search(&mut self) {
        let found = discover(self.config, (self.skip_list)());
        // A clone that has only just begun is not a repository yet.
        self.needs_search = found.unfinished;
        let mut known: HashMap<_, _> =
            self.all.drain(..).map(|old| (old.checkout.common_dir.clone(), old)).collect();
        for new in found.repositories {
            let old =
                known.remove(&new.checkout.common_dir).filter(|old| old.checkout.root == new.checkout.root);
            self.all.push(old.unwrap_or(new));
        }
        self.problems.retain(|git_dir, _| !known.contains_key(git_dir));
    }

    fn scan(&mut self, due: &[usize], with_edits: bool, control: &Control) {
        let mut pass = Pass::new(self.config, (self.skip_list)());
        let mut scanned = Vec::new();
        let mut delivered = Instant::now();
        for &index in due.iter().take_while(|_| !control.is_stopping()) {
            let repository = &mut self.all[index];
            match repository.scan(&mut pass, with_edits) {
                Ok(()) => self.problems.remove(&repository.checkout.common_dir),
                Err(error) => {
                    self.problems.insert(repository.checkout.common_dir.clone(), format!("{error:#}"))
                }
            };
            scanned.push(index);
            if delivered.elapsed() >= DELIVER_EVERY {
                self.deliver(&mut pass, std::mem::take(&mut scanned));
                delivered = Instant::now();
            }
        }
        self.deliver(&mut pass, scanned);
    }

    /// A commit is remembered as recorded only once the daemon says that it is. Otherwise the next scan finds it again.
    fn deliver(&mut self, pass: &mut Pass, scanned: Vec<usize>) {
        let mut changes = std::mem::take(&mut pass.commits);
        changes.append(&mut pass.others);
        let is_stored = changes.chunks(MAX_DELIVERY).all(|part| {
            let (receipt, stored) = mpsc::channel();
            (self.sink)(Update::Changes(part.to_vec(), receipt));
            stored.recv().is_ok()
        });
        if !is_stored || pass.remember().is_err() {
            pass.unsaved.clear();
            for index in scanned {
                self.all[index].start_over();
            }
        }
    }

    fn health(&self) -> Health {
        match self.problems.values().next() {
            Some(problem) => Health::failing(problem),
            None if self.all.is_empty() => Health::off("no repositories below the roots"),
            None => Health::ok(format!("following {}", count(self.all.len(), "repository"))),
        }
    }
}
