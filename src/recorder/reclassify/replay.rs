//! Decides, for the events of successive days, which project each has by today's rules.

use std::sync::{Mutex, MutexGuard, PoisonError};

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use super::Moves;
use super::line::{Also, Filing, Line, Reader};
use super::titles::{Reading, Titles};
use crate::event::details::Switch;
use crate::event::{Kind, Outline, Presence};
use crate::project::{PathCache, Projects, Trail};
use crate::store::lines_of;

pub struct Replay<'a, 'p> {
    pub moves: Moves,
    pub rules: Rules<'a, 'p>,
    /// By machine.
    desktops: Vec<(String, Desktop)>,
}

/// Today's rules, with the answers that they have given.
pub struct Rules<'a, 'p> {
    titles: Titles,
    paths: &'a Mutex<PathCache<'p>>,
    /// Whether an event of the first project may be filed under the second.
    may_refile: HashMap<(String, String), bool>,
}

/// What is known of one machine's screen.
#[derive(Default)]
struct Desktop {
    trail: Trail<String>,
    window: Option<Shown>,
    /// The project of the last window that had one, and of the last such window before it in another.
    last_project: Option<String>,
    project_before: Option<String>,
}

/// The window in front.
struct Shown {
    time: Timestamp,
    stored: Option<String>,
    today: Option<String>,
    is_inferred: bool,
}

impl<'a, 'p> Replay<'a, 'p> {
    pub fn new(projects: Projects, paths: &'a Mutex<PathCache<'p>>) -> Self {
        let rules = Rules { titles: Titles::new(projects), paths, may_refile: HashMap::default() };
        Self { moves: Moves::new(), rules, desktops: Vec::new() }
    }

    /// Counts a day's moves. With `writes`, returns its file's new content, unless nothing moves.
    pub fn day(&mut self, content: &[u8], writes: bool) -> Option<Vec<u8>> {
        let lines = Vec::from_iter(lines_of(content));
        let mut reader = Reader::for_lines(lines.len());
        let lines: Vec<_> = lines.into_iter().map(|bytes| reader.read(bytes).ok_or(bytes)).collect();
        // The file's lines need not be in time order. A switch has its window's time, and comes after it.
        let mut order: Vec<_> =
            lines.iter().enumerate().filter_map(|(at, line)| Some((at, line.as_ref().ok()?))).collect();
        order.sort_by_key(|(_, line)| (line.time, line.kind == Kind::ProjectSwitch));

        let mut filings = HashMap::default();
        // A revised event has several lines.
        let mut counted = HashSet::default();
        for (at, line) in order {
            let Some(filing) = self.refile(line) else { continue };
            if !line.kind.comes_by_hook() || counted.insert(Outline::parse(line.bytes).map(|event| event.id))
            {
                *self
                    .moves
                    .entry((line.project().map(str::to_owned), filing.project.clone()))
                    .or_default() += 1;
            }
            filings.insert(at, filing);
        }
        if !writes || filings.is_empty() {
            return None;
        }
        let mut refiled = Vec::with_capacity(content.len());
        for (at, line) in lines.iter().enumerate() {
            match (line, filings.get(&at)) {
                (Ok(line), Some(filing)) => line.write_refiled(filing, &mut refiled),
                (Ok(Line { bytes, .. }) | Err(bytes), _) => refiled.extend_from_slice(bytes),
            }
        }
        Some(refiled)
    }

    /// Where the event is to be filed, if that is not where it is.
    fn refile(&mut self, line: &Line) -> Option<Filing> {
        if line.kind.is_manual() {
            return None;
        }
        let known = self.desktops.iter().position(|(machine, _)| machine == line.machine());
        let place = known.unwrap_or_else(|| {
            self.desktops.push((line.machine().to_owned(), Desktop::default()));
            self.desktops.len() - 1
        });
        let desktop = &mut self.desktops[place].1;
        let filing = match (line.kind, line.kind.presence()) {
            (Kind::ProjectSwitch, _) => desktop.refile_switch(line),
            (_, Presence::Window) => desktop.refile_window(line, &mut self.rules),
            (_, Presence::Beat) => desktop.refile_beat(line, &self.rules),
            _ => desktop.refile_by_path(line, &mut self.rules),
        };
        filing.filter(|filing| filing.project.as_deref() != line.project())
    }
}

impl Desktop {
    /// Where nothing says otherwise today, as for a repository that is long gone, the stored project stands.
    fn refile_by_path(&mut self, line: &Line, rules: &mut Rules) -> Option<Filing> {
        let today = rules.project_at(line).filter(|today| rules.allows(line.project(), Some(today)));
        if let Some(project) = today.or(line.project()) {
            self.trail.work(line.kind, project.to_owned(), line.time.as_millisecond());
        }
        let moved_to = today.filter(|&today| Some(today) != line.project())?;
        Some(Filing { project: Some(moved_to.to_owned()), also: Also::Nothing })
    }

    fn refile_window(&mut self, line: &Line, rules: &mut Rules) -> Option<Filing> {
        let stored = line.window();
        let process = stored.process.as_deref();
        let Reading { project: named, is_workbench } = match rules.project_at(line) {
            Some(project) => Reading { project: Some(project.to_owned()), is_workbench: false },
            None => rules.titles.read(line.text().unwrap_or_default(), process.unwrap_or_default()),
        };
        self.trail.focus(named, is_workbench, line.time.as_millisecond());
        let today = self.trail.front().map(|(project, _)| project.as_str());
        let is_inferred = self.trail.front().is_some_and(|(_, is_inferred)| *is_inferred);

        let was_inferred = stored.inferred == Some(true);
        let is_guess = is_inferred && !was_inferred && line.project().is_some();
        // Only a title pattern gives another program's window a rule's name, so with the pattern gone it has none.
        let was_by_pattern = line.path().is_none() && process.is_some() && !is_workbench;
        let moves = (today.is_some() || was_by_pattern) && !is_guess && rules.allows(line.project(), today);

        let shown = Shown {
            time: line.time,
            stored: line.project().map(str::to_owned),
            today: if moves { today } else { line.project() }.map(str::to_owned),
            is_inferred: if moves { is_inferred } else { was_inferred },
        };
        if shown.today.is_some() && shown.today != self.last_project {
            self.project_before = std::mem::replace(&mut self.last_project, shown.today.clone());
        }
        self.window.insert(shown).filing_of(line, rules)
    }

    /// A heartbeat follows its window.
    fn refile_beat(&mut self, line: &Line, rules: &Rules) -> Option<Filing> {
        // One with no program and no project stands for a window that was excluded.
        if line.window().process.is_none() && line.project().is_none() {
            self.window = None;
            self.trail.hide();
        }
        self.trail.stay(line.time.as_millisecond());
        self.window.as_ref().filter(|shown| shown.stored.as_deref() == line.project())?.filing_of(line, rules)
    }

    /// A switch follows the window that brought it about.
    fn refile_switch(&self, line: &Line) -> Option<Filing> {
        let shown = self.window.as_ref().filter(|shown| shown.time == line.time)?;
        let switch = Switch { from: self.project_before.clone(), to: shown.today.clone() };
        Some(Filing { project: shown.today.clone(), also: Also::Switch(switch) })
    }
}

impl Shown {
    /// Of its own line, or that of a heartbeat in it.
    fn filing_of(&self, line: &Line, rules: &Rules) -> Option<Filing> {
        if self.today == self.stored {
            return None;
        }
        // A window's branch came with its project, and does not follow it to another.
        let loses_checkout = line.path().is_none()
            && line.worktree().is_some_and(|root| rules.paths().project_of(root, false) != self.today);
        let was_inferred = line.window().inferred == Some(true);
        let also = if loses_checkout || self.is_inferred != was_inferred {
            Also::Window { is_inferred: self.is_inferred, loses_checkout }
        } else {
            Also::Nothing
        };
        Some(Filing { project: self.today.clone(), also })
    }
}

impl<'a, 'p> Rules<'a, 'p> {
    pub fn paths(&self) -> MutexGuard<'a, PathCache<'p>> {
        self.paths.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn project_at<'l>(&self, line: &'l Line) -> Option<&'l str> {
        line.project_at_path(|path| self.paths().project_of(path, line.kind == Kind::FileChange))
    }

    fn allows(&mut self, stored: Option<&str>, today: Option<&str>) -> bool {
        let Some(stored) = stored.filter(|&stored| Some(stored) != today) else { return true };
        let today = today.unwrap_or_default();
        let answer = self.may_refile.entry((stored.to_owned(), today.to_owned()));
        *answer.or_insert_with(|| self.titles.projects().may_refile(stored, today))
    }
}
