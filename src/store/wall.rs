//! The projects and the sessions that one reader of the history may not see.
//!
//! It stands in the [`super::History`], below every query, so that a new report is behind it without knowing.

use std::sync::atomic::{AtomicBool, Ordering};

use foldhash::{HashMap, HashSet};

use super::Labels;
use crate::event::Kind;
use crate::text::fold;

/// The default hides nothing.
#[derive(Default)]
pub struct Wall {
    /// Folded labels.
    hidden: HashSet<String>,
    /// The customers for whom the reader works.
    own: Vec<String>,
    /// Sessions that worked on hidden projects too, each with the labels under which that work may be filed.
    sessions: HashMap<String, HashSet<String>>,
    /// Whether some of what is hidden was work on the reader's own project.
    pub hides_own_work: bool,
    has_withheld: AtomicBool,
}

impl Wall {
    pub fn hiding(labels: impl IntoIterator<Item = String>, own: &[&str]) -> Self {
        let hidden = labels.into_iter().map(|label| fold(&label)).collect();
        Self { hidden, own: own.iter().map(|name| fold(name)).collect(), ..Self::default() }
    }

    pub fn is_up(&self) -> bool {
        !self.hidden.is_empty()
    }

    /// Hides each session's turns and commands that have the label beside it.
    pub fn hide_sessions(&mut self, parts: impl Iterator<Item = (String, String)>) {
        for (session, label) in parts {
            self.sessions.entry(session).or_default().insert(label);
        }
    }

    pub fn hides_project(&self, project: &str) -> bool {
        self.is_up() && self.hidden.contains(&fold(project))
    }

    pub fn hides(&self, labels: &Labels) -> bool {
        self.hides_project(labels.project)
            || matches!(labels.kind, Kind::AgentTurn | Kind::AgentCommand)
                && self.sessions.get(labels.session).is_some_and(|hidden| hidden.contains(labels.project))
    }

    /// Ask this last, of what an answer would otherwise have: a refusal makes the reply say that it was narrowed.
    pub fn shows(&self, project: &str) -> bool {
        self.lets_through(self.hides_project(project))
    }

    /// The same for an event.
    pub fn shows_event(&self, labels: &Labels) -> bool {
        self.lets_through(self.hides(labels))
    }

    fn lets_through(&self, is_hidden: bool) -> bool {
        if is_hidden {
            self.has_withheld.store(true, Ordering::Relaxed);
        }
        !is_hidden
    }

    /// Whether a customer's name and rate may be told. In a project that two share, neither's may.
    pub fn shows_customer(&self, name: &str) -> bool {
        let is_shown = self.own.iter().all(|own| *own == fold(name));
        self.has_withheld.fetch_or(!is_shown, Ordering::Relaxed);
        is_shown
    }

    pub fn has_withheld(&self) -> bool {
        self.has_withheld.load(Ordering::Relaxed)
    }
}
