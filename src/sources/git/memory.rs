//! How far a repository has been read. It holds hashes and times only, so `forget` need not look in it.

use std::collections::BTreeMap;
use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::git::reflog::ReflogEntry;
use crate::paths;
use crate::store::{StateError, Store};
use crate::text::hash;

const FILE_PREFIX: &str = "git-";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Memory {
    pub commits: CommitMemory,
    /// By [`key_of_path`].
    pub checkouts: BTreeMap<u64, CheckoutMemory>,
    /// When the reflogs were last read. `None` at first sight.
    pub read_at: Option<Timestamp>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct CommitMemory {
    /// Commits from before this are not looked for.
    pub since: Option<Timestamp>,
    /// The repository's first commit, which is a part of each commit's id.
    #[serde(rename = "origin")]
    pub first_commit: Option<String>,
    /// A hash of the addresses that were looked for.
    pub author: u64,
    /// By the hash of each local branch's name, its tip. All that these and the heads lead to has been seen.
    pub branches: BTreeMap<u64, String>,
    pub heads: Vec<String>,
    /// The author time of the latest commit.
    pub newest: Option<Timestamp>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct CheckoutMemory {
    /// A hash of the last recorded state.
    pub state: u64,
    /// [`key_of_entry`] of the last entry read in its reflog. A time would not do, as a clock may be wrong.
    pub last_entry: Option<u64>,
}

/// The name of the state file for the repository with this Git folder.
pub(super) fn file_name(common_dir: &Path) -> String {
    format!("{FILE_PREFIX}{:016x}.json", key_of_path(common_dir))
}

pub fn state_errors(store: &Store) -> Vec<StateError> {
    store.state_errors::<Memory>(FILE_PREFIX)
}

pub(super) fn key_of_path(path: &Path) -> u64 {
    hash(&paths::key(path))
}

pub(super) fn key_of_entry(entry: &ReflogEntry) -> u64 {
    hash(&format!("{} {} {}", entry.to, entry.time, entry.message))
}
