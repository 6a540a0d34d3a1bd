//! The projects that one reader of the history may not see.
//!
//! It stands in the [`super::History`], below every query, so that a new report is behind it without knowing.

use std::sync::atomic::{AtomicBool, Ordering};

use foldhash::HashSet;

use crate::text::fold;

/// The default hides nothing.
#[derive(Default)]
pub struct Wall {
    /// Folded labels.
    hidden: HashSet<String>,
    /// The customers for whom the reader works.
    own: Vec<String>,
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

    /// Ask this last, of what an answer would otherwise have: a refusal makes the reply say that it was narrowed.
    pub fn shows(&self, project: &str) -> bool {
        let is_hidden = self.is_up() && self.hidden.contains(&fold(project));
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
