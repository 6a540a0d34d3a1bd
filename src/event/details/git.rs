//! Commits, and what else was done in Git. A `git_state` event holds a `git::status::TreeStatus`.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::event::Event;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct GitCommit {
    pub head: Option<String>,
    /// The message after its subject.
    pub body: Option<String>,
    pub files: Vec<String>,
    /// It was reworded, squashed by a rebase or reset away, and no longer stands.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub dropped: bool,
}

impl GitCommit {
    /// How many of a commit's files are named.
    pub const MOST_FILES: usize = 50;

    /// The body without the lines that tools add to it, such as `Signed-off-by: …` and `Change-Id: …`.
    pub fn explanation(&self) -> String {
        let mut lines = self.body.iter().flat_map(|body| body.lines()).filter(|line| !is_trailer(line));
        lines.join("\n").trim().to_owned()
    }
}

/// A trailer's value is a person or a single token, which tells it from a sentence that begins with "Trade-off:".
fn is_trailer(line: &str) -> bool {
    let is_key = |key: &str| key.contains('-') && key.chars().all(|c| c.is_ascii_alphabetic() || c == '-');
    let is_value = |value: &str| value.ends_with('>') || !value.contains(' ');
    line.trim().split_once(": ").is_some_and(|(key, value)| is_key(key) && is_value(value))
        || line.trim_start_matches(|c: char| !c.is_alphabetic()).starts_with("Generated with [")
}

/// Whether a branch has one of the names that are usual for those into which others are merged.
pub fn is_trunk(branch: &str) -> bool {
    matches!(branch, "main" | "master" | "trunk" | "develop")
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
    /// `Some(None)` takes the body away.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub body: Option<Option<String>>,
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
