//! Commits, and what else was done in Git. A `git_state` event holds a `git::status::Status`.

use serde::{Deserialize, Serialize};

use crate::event::Event;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct GitCommit {
    pub head: Option<String>,
    pub files: Vec<String>,
    /// It was reworded, squashed by a rebase or reset away, and no longer stands.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub dropped: bool,
}

impl Event {
    /// Whether this is a commit that no longer stands. A filter leaves those out unless it asks for them.
    pub fn is_dropped(&self) -> bool {
        self.details::<GitCommit>().dropped
    }
}

/// What a rewrite changes in a stored [`GitCommit`].
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct CommitRevision {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub head: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub files: Option<Vec<String>>,
    /// `None` takes the mark away.
    pub dropped: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct GitAction {
    pub action: Option<String>,
    pub head: Option<String>,
}
