//! Gives windows their project, and remembers the foreground for the heartbeats that follow.
//!
//! This is only what titles say. Commands and prompts come from other processes, so `query::time` weighs those
//! against the titles when the hours are read.

mod claims;
mod program;
mod targets;
mod trail;

use std::path::PathBuf;

use self::claims::Claim;
pub use self::claims::Claims;
pub use self::program::{Program, stand_in};
pub(super) use self::targets::Target;
pub use self::trail::Trail;
use super::{Projects, is_workbench};
use crate::event::details::{Counting, Switch, Window};
use crate::event::{Event, Kind};
use crate::git::Checkout;

/// Follows one machine's events in time order.
#[derive(Default)]
pub struct Foreground {
    claims: Claims,
    trail: Trail<Claim>,
    /// The time of the window that is in front, unless that one is hidden.
    front_since: Option<i64>,
    last_project: Option<String>,
}

impl Foreground {
    /// Makes the next title be read against the rules and worktrees as they are then.
    pub fn forget_targets(&mut self) {
        self.claims.expire();
    }

    /// Classifies a window, or a sign that it is still in use, and learns from commands and changed files.
    /// Returns the `project_switch` that a window brings about.
    pub fn classify(&mut self, projects: &mut Projects, event: &mut Event, is_now: bool) -> Option<Event> {
        match event.kind() {
            Kind::WindowFocus => return self.focus(projects, event, is_now),
            Kind::Heartbeat | Kind::Back if event.project.is_none() => {
                self.trail.stay(event.millis());
                self.file_under_front(event, is_now);
            }
            _ => self.learn(event),
        }
        None
    }

    /// The foreground is a window that must leave no trace.
    pub fn clear(&mut self) {
        self.trail.hide();
        self.front_since = None;
    }

    fn focus(&mut self, projects: &mut Projects, event: &mut Event, is_now: bool) -> Option<Event> {
        let process = event.process().unwrap_or_default();
        let title = event.text.as_deref().unwrap_or_default();
        let named = match &event.project {
            Some(project) => Some(Claim::bare(project)),
            None => self.claims.of_title(projects, title, process),
        };
        let may_infer = named.is_none() && is_workbench(process);
        // A browser's title is confirmed seconds after its focus, when another window may be in front.
        let was_left = self.front_since.is_some_and(|since| event.millis() < since);
        if is_now && was_left && event.details::<Window>().confirmed == Some(true) {
            file_under(&named?, false, event, is_now);
            return None;
        }
        self.trail.focus(named, may_infer, event.millis());
        self.front_since = Some(event.millis());
        self.file_under_front(event, is_now);

        let to = self.trail.front()?.0.project.clone();
        let from = self.last_project.replace(to.clone()).filter(|from| *from != to)?;
        let mut switch = Event::new(Kind::ProjectSwitch).at(event.time());
        switch.set_details(&Switch { from: Some(from), to: Some(to.clone()) });
        switch.project = Some(to);
        switch.machine.clone_from(&event.machine);
        Some(switch)
    }

    fn file_under_front(&self, event: &mut Event, is_now: bool) {
        if let Some((claim, is_inferred)) = self.trail.front() {
            file_under(claim, *is_inferred, event, is_now);
        }
    }

    fn learn(&mut self, event: &Event) {
        let Some(project) = &event.project else { return };
        let folder = event.worktree.as_ref().map(PathBuf::from);
        let targets = &mut self.claims.targets;
        let is_known = |folder: &PathBuf| targets.all().iter().any(|target| target.folder == *folder);
        if !folder.as_ref().is_none_or(is_known) {
            targets.expire();
        }
        self.trail.work(event.kind(), Claim { folder, ..Claim::bare(project) }, event.millis());
    }
}

/// Only an event of this moment gets the branch that is checked out.
fn file_under(claim: &Claim, is_inferred: bool, event: &mut Event, is_now: bool) {
    event.project = Some(claim.project.clone());
    if is_inferred != Counting::of(event, event.kind()).is_inferred {
        event.edit_details(|window: &mut Window| window.inferred = is_inferred.then_some(true));
    }
    if let Some(checkout) = claim.folder.as_deref().filter(|_| is_now).and_then(Checkout::containing) {
        event.branch = checkout.branch();
        event.worktree = Some(checkout.root.to_string_lossy().into_owned());
    }
    if claim.branch.is_some() {
        event.branch.clone_from(&claim.branch);
    }
}
