//! Applies today's project rules to the automatic events that are stored.
//!
//! The events pass through the classifier that records them, and this module only decides which may move. A window's
//! project depends on what went before it, so they pass in time order. To use every core, the days are cut into runs,
//! and each run first replays the day before it to learn what was in front.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::{Context, Result};
use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use jiff::civil::Date;
use memchr::memmem::Finder;
use rayon::prelude::*;

use super::{OnDaysDone, Recorder, rewriting_threads};
use crate::event::details::Switch;
use crate::event::{Event, Kind, Outline, Presence};
use crate::lock::hold;
use crate::project::{Foreground, PathCache, Projects, folder_of, is_inferred, is_workbench, set_inferred};
use crate::store::{self, Locked, Store, lines_of};

/// How many events move, by their project before and after.
pub type Moves = BTreeMap<(Option<String>, Option<String>), usize>;

impl Recorder {
    /// Counts what would change, and with `apply` changes it. Manual events keep the project that they were given.
    pub fn reclassify(&mut self, apply: bool, progress: OnDaysDone) -> Result<Moves> {
        let (store, patience) = (&self.store, self.patience);
        let days = store.own_days()?;
        let projects = Mutex::new(self.projects.clone());
        let days_done = AtomicUsize::new(0);
        let threads = rewriting_threads()?;
        let run_length = days.len().div_ceil(threads.current_num_threads()).max(1);

        let replay_run = |(run, run_days): (usize, &[Date])| -> Result<Moves> {
            let mut replay = Replay::new(&projects);
            if let Some(before) = (run * run_length).checked_sub(1) {
                replay.day(&store::read_day(store.events_dir(), days[before])?);
                replay.moves.clear();
            }
            for &day in run_days {
                let content = store::read_day(store.events_dir(), day)?;
                let moved = replay.day(&content);
                if apply && !moved.is_empty() {
                    replay.write(store, day, &content, &moved, patience)?;
                }
                progress(days_done.fetch_add(1, Ordering::Relaxed) + 1, days.len());
            }
            Ok(replay.moves)
        };
        let runs: Result<Vec<_>> =
            threads.install(|| days.par_chunks(run_length).enumerate().map(replay_run).collect());

        let mut moves = Moves::new();
        for (projects, events) in runs?.into_iter().flatten() {
            *moves.entry(projects).or_default() += events;
        }
        if apply && !moves.is_empty() {
            store.lock(patience)?.remove_drafts()?;
        }
        Ok(moves)
    }
}

/// One run through successive days.
struct Replay<'a> {
    moves: Moves,
    /// All runs share these, which get the projects that are new.
    shared: &'a Mutex<Projects>,
    /// A copy of them for reading titles, which would otherwise wait for the other runs.
    projects: Projects,
    paths: PathCache<'a>,
    /// By machine.
    screens: HashMap<String, Screen>,
}

/// What is known of one machine's screen.
#[derive(Default)]
struct Screen {
    foreground: Foreground,
    window: Option<ReplayedWindow>,
    /// The project of the last window that had one, and of the last such window before it in another.
    last_project: Option<String>,
    project_before: Option<String>,
}

struct ReplayedWindow {
    time: Timestamp,
    stored: Option<String>,
    today: Option<String>,
    is_inferred: bool,
}

impl<'a> Replay<'a> {
    fn new(shared: &'a Mutex<Projects>) -> Self {
        let projects = hold(shared).clone();
        Self {
            moves: Moves::new(),
            shared,
            projects,
            paths: PathCache::new(shared),
            screens: HashMap::default(),
        }
    }

    /// Refiles a day's events and counts their moves. Returns the new JSON of those that moved, by their line's number.
    fn day(&mut self, content: &[u8]) -> BTreeMap<usize, String> {
        // Only outlines are read to find the order. Holding a whole day's events takes longer than reading lines twice.
        let mut order = Vec::new();
        // Lines of steps have no project, and are the slowest to parse.
        let steps = Finder::new(r#""type":"agent_steps""#);
        for (at, line) in lines_of(content).enumerate().filter(|(_, line)| steps.find(line).is_none()) {
            order.extend(Outline::parse(line).map(|outline| (outline.timestamp, outline.kind(), at, line)));
        }
        order.retain(|(_, kind, ..)| !kind.is_manual());
        // The file's lines need not be in time order. A switch has its window's time, and comes after it.
        order.sort_by_key(|&(time, kind, ..)| (time, kind == Kind::ProjectSwitch));

        let mut moved = BTreeMap::new();
        // A revised event has several lines.
        let mut counted = HashSet::default();
        for (_, kind, at, line) in order {
            let Some(mut event) = Event::parse(line) else { continue };
            let stored = event.project.take();
            self.refile(&mut event, kind, &stored);
            if event.project != stored {
                hold(self.shared).name_repository(&mut event);
                moved.insert(at, event.to_json());
                if counted.insert(event.id) {
                    *self.moves.entry((stored, event.project)).or_default() += 1;
                }
            }
        }
        moved
    }

    /// Stores a day that was refiled. Lines that did not move, or were appended meanwhile, keep their bytes.
    fn write(
        &self,
        store: &Store,
        day: Date,
        content: &[u8],
        moved: &BTreeMap<usize, String>,
        patience: Duration,
    ) -> Result<()> {
        let refiled = |current: &[u8]| {
            let appended = current.strip_prefix(content)?;
            let mut new = Vec::with_capacity(current.len());
            for (at, line) in lines_of(content).enumerate() {
                match moved.get(&at) {
                    Some(json) => new.extend([json.as_bytes(), b"\n"].concat()),
                    None => new.extend(line),
                }
            }
            new.extend(appended);
            Some((new, ()))
        };
        let stored: Vec<_> = self.moves.keys().filter_map(|(_, to)| to.as_deref()).collect();
        let save_projects = |(): &mut (), locked: &Locked| hold(self.shared).save(locked, &stored);
        store
            .rewrite(day, patience, refiled, save_projects)?
            .with_context(|| format!("another process rewrote the events of {day}; run `reclassify` again"))
    }

    /// Gives an event, whose `stored` project was taken from it, that of today. Where today's rules say nothing, as
    /// for a repository that is long gone, it gets the stored one back.
    fn refile(&mut self, event: &mut Event, kind: Kind, stored: &Option<String>) {
        let Self { shared, projects, paths, screens, .. } = self;
        let screen = screens.entry(event.machine.clone()).or_default();
        // A gap has only its checkout to go by. A rule may have named it by the path or the title that it has lost.
        let goes_by_checkout = kind == Kind::Gap && !stored.as_ref().is_some_and(|it| projects.is_rule(it));
        let folder = if event.path.is_some() || goes_by_checkout { folder_of(event) } else { None };
        let by_path = folder.and_then(|folder| paths.project_of(folder));
        let may_move = |projects: &Projects, today: &Option<String>| {
            let Some(label) = stored else { return true };
            let allows = |known: &Projects| known.may_refile(label, today.as_deref().unwrap_or_default());
            // This run's copy lacks the projects that were first met in the replay.
            today == stored || allows(projects) || allows(&hold(shared))
        };
        let by_path_or_stored = |projects: &Projects| {
            if by_path.is_some() && may_move(projects, &by_path) { by_path.clone() } else { stored.clone() }
        };
        let branch = event.branch.clone();
        match event.counts_as().presence() {
            Presence::Window if kind == Kind::Gap => {
                let (today, is_inferred) = (by_path_or_stored(projects), is_inferred(event));
                screen.window =
                    Some(ReplayedWindow { time: event.time(), stored: stored.clone(), today, is_inferred });
            }
            Presence::Window => {
                let was_inferred = is_inferred(event);
                event.project = by_path;
                screen.foreground.classify(projects, event, false);
                let is_guess = is_inferred(event) && !was_inferred && stored.is_some();
                // Only a title pattern gives another program's window a rule's name. With the pattern gone it has none.
                let was_by_pattern =
                    || event.path.is_none() && event.process().is_some_and(|it| !is_workbench(it));
                let moves = !is_guess
                    && may_move(projects, &event.project)
                    && (event.project.is_some() || stored.is_none() || was_by_pattern());
                let today = if moves { event.project.take() } else { stored.clone() };
                if today.is_some() && today != screen.last_project {
                    screen.project_before = std::mem::replace(&mut screen.last_project, today.clone());
                }
                let is_inferred = today.is_some() && is_inferred(event);
                screen.window =
                    Some(ReplayedWindow { time: event.time(), stored: stored.clone(), today, is_inferred });
            }
            Presence::Beat => {
                // One with no program and no project stands for a window that was excluded.
                if event.process().is_none() && stored.is_none() {
                    screen.window = None;
                    screen.foreground.clear();
                }
                screen.foreground.classify(projects, event, false);
            }
            _ if kind == Kind::ProjectSwitch => {
                let window = screen.window.as_ref().filter(|window| window.time == event.time());
                event.project = window.map_or(stored, |window| &window.today).clone();
                event.set_details(&Switch { from: screen.project_before.clone(), to: event.project.clone() });
                return;
            }
            _ => {
                event.project = by_path_or_stored(projects);
                screen.foreground.classify(projects, event, false);
                return;
            }
        }

        // A heartbeat follows its window.
        let window =
            screen.window.as_ref().filter(|window| window.stored == *stored && window.today != *stored);
        event.project = window.map_or(stored, |window| &window.today).clone();
        let Some(window) = window else { return };
        set_inferred(event, window.is_inferred);
        event.branch = branch;
        // A window's branch came with its project, and does not follow it to another.
        if event.path.is_none() && folder_of(event).is_some_and(|root| paths.project_of(root) != window.today)
        {
            event.branch = None;
            event.worktree = None;
        }
    }
}
