//! Gives windows their project, and remembers the foreground for the heartbeats that follow.
//!
//! This is only what titles say. Commands and prompts come from other processes, so `query::time` weighs those
//! against the titles when the hours are read.

use std::path::PathBuf;

use super::Projects;
use super::open_folders::{OpenFolder, OpenFolders};
use super::pages::Pages;
use super::titles::{is_workbench, shows_folder};
use crate::event::details::{Counting, Switch, Window};
use crate::event::{Event, Kind, MINUTE_MS};
use crate::git::Checkout;

/// How long an editor or a terminal keeps the last project while its title names none.
const INFER_MS: i64 = 5 * MINUTE_MS;

/// Follows one machine's events in time order.
#[derive(Default)]
pub struct Foreground {
    folders: OpenFolders,
    pages: Pages,
    /// The project of the window in front, and whether it is only inferred.
    front: Option<(Claim, bool)>,
    /// The time of the window that is in front, unless that one is hidden.
    front_since: Option<i64>,
    /// The last project that something named outright, and when.
    recent: Option<(Claim, i64)>,
    last_project: Option<String>,
}

/// What a window belongs to.
#[derive(Clone, Default)]
struct Claim {
    project: String,
    folder: Option<PathBuf>,
    /// The branch of a ticket in the title. Otherwise the folder's current one is taken.
    branch: Option<String>,
}

impl Foreground {
    /// Makes the next title be read against the rules and worktrees as they are then.
    pub fn forget_folders(&mut self) {
        self.folders.expire();
        self.pages = Pages::default();
    }

    /// Classifies a window, or a sign that it is still in use, and learns from a person's commands.
    /// Returns the `project_switch` that a window of this moment brings about.
    pub fn classify(&mut self, projects: &mut Projects, event: &mut Event, is_now: bool) -> Option<Event> {
        match event.kind() {
            Kind::WindowFocus => return self.focus(projects, event, is_now),
            Kind::Heartbeat | Kind::Back if event.project.is_none() => self.stay(event, is_now),
            _ => self.learn(event, is_now),
        }
        None
    }

    /// The foreground is a window that must leave no trace.
    pub fn clear(&mut self) {
        self.front = None;
        self.front_since = None;
    }

    fn focus(&mut self, projects: &mut Projects, event: &mut Event, is_now: bool) -> Option<Event> {
        let process = event.process().unwrap_or_default();
        let title = event.text();
        let mut fitting = Vec::new();
        let named = match &event.project {
            Some(project) => Some(Claim::bare(project)),
            None => {
                fitting = self.folders_in(projects, title, process);
                self.claim_of(projects, title, &fitting)
            }
        };
        // A title that fits two projects goes by the other evidence, or to none.
        let fits =
            |recent: &&Claim| fitting.is_empty() || fitting.iter().any(|it| it.project == recent.project);
        // A browser's title is confirmed seconds after its focus, when another window may be in front.
        let was_left = self.front_since.is_some_and(|since| event.millis() < since);
        if is_now && was_left && event.details::<Window>().confirmed == Some(true) {
            named?.file(event, false, is_now);
            return None;
        }
        self.front = match (named, self.recent_at(event.millis()).filter(fits)) {
            (Some(named), _) => Some((named, false)),
            (None, Some(recent)) if is_workbench(process) => Some((recent.clone(), true)),
            (None, _) => None,
        };
        self.front_since = Some(event.millis());
        self.stay(event, is_now);

        let to = self.front.as_ref()?.0.project.clone();
        let from = self.last_project.replace(to.clone()).filter(|from| is_now && *from != to)?;
        let mut switch = Event::new(Kind::ProjectSwitch).at(event.time());
        switch.set_details(&Switch { from: Some(from), to: Some(to.clone()) });
        switch.project = Some(to);
        switch.machine.clone_from(&event.machine);
        Some(switch)
    }

    fn folders_in(&mut self, projects: &mut Projects, title: &str, process: &str) -> Vec<Claim> {
        self.folders.refresh(projects);
        if !shows_folder(title, process) {
            return Vec::new();
        }
        self.folders.shown_in(title, process, projects.roots()).into_iter().map(Claim::of).collect()
    }

    /// The project that a title names outright: by a rule's pattern, a folder, a remote or a ticket, in that order.
    fn claim_of(&mut self, projects: &Projects, title: &str, fitting: &[Claim]) -> Option<Claim> {
        let folders = &self.folders.all;
        let mut rules = projects.rules().iter();
        let by_rule = rules.find(|rule| rule.title_patterns.iter().any(|pattern| pattern.matches(title)));
        let by_rule = by_rule.map(|rule| match folders.iter().find(|open| open.project == rule.name) {
            Some(open) => Claim::of(open),
            None => Claim::bare(&rule.name),
        });
        if let [by_folder] = fitting {
            return by_rule.or(Some(by_folder.clone()));
        }

        // A repository's page says nothing of the branch that happens to be checked out, so it gets no folder.
        let by_remote = |open: &OpenFolder| Claim::bare(&open.project);
        let named = by_rule.or_else(|| self.pages.by_remote(title, folders).map(by_remote));
        let with_ticket = self.pages.by_ticket(title, projects.ticket_pattern.as_deref(), folders);
        let by_ticket = with_ticket
            .into_iter()
            .find(|(open, _)| named.as_ref().is_none_or(|named| named.project == open.project))
            .map(|(open, branch)| Claim { branch: Some(branch), ..Claim::of(open) });
        by_ticket.or(named)
    }

    /// The window in front is in use at the time of `event`, which gets its project.
    fn stay(&mut self, event: &mut Event, is_now: bool) {
        let Some((claim, is_inferred)) = &self.front else { return };
        claim.file(event, *is_inferred, is_now);
        if !is_inferred {
            self.recent = Some((claim.clone(), event.millis()));
        }
    }

    /// Something other than a window happens in a project.
    fn learn(&mut self, event: &Event, is_now: bool) {
        let Some(project) = &event.project else { return };
        let folder = event.worktree.as_ref().map(PathBuf::from);
        let is_known = |folder: &PathBuf| self.folders.all.iter().any(|open| open.folder == *folder);
        if is_now && !folder.as_ref().is_none_or(is_known) {
            self.folders.expire();
        }
        if event.kind() == Kind::Command && !Counting::of(event, Kind::Command).is_uncounted {
            self.recent = Some((Claim { folder, ..Claim::bare(project) }, event.millis()));
        }
    }

    fn recent_at(&self, time: i64) -> Option<&Claim> {
        self.recent.as_ref().filter(|(_, seen)| (time - seen).abs() <= INFER_MS).map(|(recent, _)| recent)
    }
}

impl Claim {
    fn bare(project: &str) -> Self {
        Self { project: project.to_owned(), ..Self::default() }
    }

    fn of(open: &OpenFolder) -> Self {
        Self { folder: Some(open.folder.clone()), ..Self::bare(&open.project) }
    }

    /// Only an event of this moment gets the branch that is checked out.
    fn file(&self, event: &mut Event, is_inferred: bool, is_now: bool) {
        event.project = Some(self.project.clone());
        set_inferred(event, is_inferred);
        if is_now && let Some(checkout) = self.folder.as_deref().and_then(Checkout::containing) {
            event.branch = checkout.branch();
            event.worktree = Some(checkout.root.to_string_lossy().into_owned());
        }
        if self.branch.is_some() {
            event.branch.clone_from(&self.branch);
        }
    }
}

/// Whether a window's project, or a heartbeat's, is only the one that the user was in just before.
pub fn is_inferred(event: &Event) -> bool {
    Counting::of(event, event.kind()).is_inferred
}

pub fn set_inferred(event: &mut Event, inferred: bool) {
    if inferred != is_inferred(event) {
        event.edit_details(|window: &mut Window| window.inferred = inferred.then_some(true));
    }
}
