//! The project that an editor or a terminal keeps while its title names none. Pure.

use crate::event::Kind;

/// How long the last project is kept.
const INFER_MS: i64 = 5 * 60_000;

/// Follows one machine in time order. `P` is what is known of a project, and gives its name.
pub struct Trail<P> {
    /// The project of the window in front, and whether it is only inferred.
    front: Option<(P, bool)>,
    /// The last project that something named outright, and when.
    recent: Option<(P, i64)>,
}

impl<P> Default for Trail<P> {
    fn default() -> Self {
        Self { front: None, recent: None }
    }
}

impl<P: AsRef<str> + Clone> Trail<P> {
    pub fn front(&self) -> Option<&(P, bool)> {
        self.front.as_ref()
    }

    /// A window comes to the front, with the project that it names.
    pub fn focus(&mut self, named: Option<P>, is_workbench: bool, time: i64) {
        self.front = match named {
            Some(named) => Some((named, false)),
            None => self.recent_at(time).filter(|_| is_workbench).map(|recent| (recent.clone(), true)),
        };
        self.stay(time);
    }

    /// The window in front is one that must leave no trace.
    pub fn hide(&mut self) {
        self.front = None;
    }

    /// The window in front is still in use.
    pub fn stay(&mut self, time: i64) {
        if let Some((named, false)) = &self.front {
            self.recent = Some((named.clone(), time));
        }
    }

    /// Something other than a window happens in a project.
    pub fn work(&mut self, kind: Kind, project: P, time: i64) {
        // An agent or a build at work elsewhere does not take over from what the user is looking at.
        let looking_elsewhere =
            self.recent_at(time).is_some_and(|recent| recent.as_ref() != project.as_ref());
        if kind == Kind::Command || kind == Kind::FileChange && !looking_elsewhere {
            self.recent = Some((project, time));
        }
    }

    fn recent_at(&self, time: i64) -> Option<&P> {
        self.recent.as_ref().filter(|(_, seen)| (time - seen).abs() <= INFER_MS).map(|(recent, _)| recent)
    }
}
