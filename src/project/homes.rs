//! The saved list of the folders where projects have been seen, and its older format.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::folders::FolderId;
use super::marks::{Marks, git_dir_of};
use crate::fs::{Stamp, if_present};
use crate::paths;
use crate::store::{Locked, StateError, Store};

const FILE: &str = "repositories.json";
/// Version 0.2.0 kept a name for each path. Its programs may still be running, and would overwrite a file that they
/// cannot read, so the new format has a file of its own.
const OLD_FILE: &str = "projects.json";

/// A folder where a project was seen. A project that was moved, or cloned twice, has several.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Home {
    /// The name that the project's events are filed under. Unrelated projects never share one.
    pub label: String,
    pub folder: PathBuf,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub folder_id: Option<FolderId>,
    /// Absent for a folder without Git.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub marks: Option<Marks>,
    /// Linked worktrees that lie outside the folder, the latest last.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub worktrees: Vec<PathBuf>,
    /// Labels that the folder had before it turned out to be this project, as while a clone was being made.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub interim_labels: Vec<String>,
    /// The names of the rules that have held the folder. Its events of those times are filed under them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<String>,
    /// For a repository of the old format that was gone before its marks could be read: when that list was written.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lost_since: Option<Timestamp>,
}

impl Home {
    pub fn new(label: String, folder: &Path, marks: Option<Marks>) -> Self {
        Self {
            label,
            folder: storable(folder),
            folder_id: FolderId::of(folder),
            marks,
            worktrees: Vec::new(),
            interim_labels: Vec::new(),
            rules: Vec::new(),
            lost_since: None,
        }
    }

    /// Takes over what was known of the same folder before.
    pub fn inherit(&mut self, before: Self) {
        self.worktrees.extend(before.worktrees);
        self.interim_labels.extend(before.interim_labels);
        self.rules.extend(before.rules);
    }

    /// Whether the project is no longer in this folder.
    pub fn is_left(&self) -> bool {
        match &self.marks {
            Some(marks) => marks.have_left(&self.folder),
            None => self.lost_since.is_some() || !self.folder.is_dir(),
        }
    }

    pub fn is_plain(&self) -> bool {
        self.marks.is_none() && self.lost_since.is_none()
    }

    pub fn born(&self) -> Option<Timestamp> {
        self.marks.as_ref()?.born
    }

    /// The folder and its linked worktrees.
    pub fn checkouts(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.folder].into_iter().chain(&self.worktrees)
    }
}

/// JSON holds only Unicode, and a folder's name may be any bytes.
pub fn storable(folder: &Path) -> PathBuf {
    PathBuf::from(&*folder.to_string_lossy())
}

/// The name that a folder suggests for its project.
pub fn folder_name(folder: &Path) -> String {
    paths::name(folder).trim_end_matches(".git").to_owned()
}

pub fn state_errors(store: &Store) -> Vec<StateError> {
    let mut errors = store.state_errors::<Vec<Home>>(FILE);
    errors.extend(store.state_errors::<BTreeMap<PathBuf, String>>(OLD_FILE));
    errors
}

pub fn stamp(store: &Store) -> Option<Stamp> {
    Stamp::of(&store.state_file(FILE))
}

/// The homes in the order in which they were seen. A damaged file is started afresh, since recording matters more.
pub fn load(store: &Store) -> Vec<Home> {
    store.state(FILE).unwrap_or_default()
}

pub fn save(locked: &Locked, homes: &[Home]) -> Result<()> {
    locked.save_state(FILE, &homes.to_vec())?;
    if_present(fs::remove_file(locked.store.state_file(OLD_FILE)))?;
    Ok(())
}

/// The homes in the old format's file, with the marks that their folders have now. Every name stays as it was.
pub fn load_old(store: &Store) -> Vec<Home> {
    let Ok(file) = fs::metadata(store.state_file(OLD_FILE)) else { return Vec::new() };
    let written = file.modified().ok().and_then(|time| Timestamp::try_from(time).ok());
    let names: BTreeMap<PathBuf, String> = store.state(OLD_FILE).unwrap_or_default();
    let mut homes = Vec::new();
    for (folder, label) in names {
        let marks = git_dir_of(&folder).map(|git_dir| Marks::read(&folder, &git_dir));
        let lost_since = written.filter(|_| marks.is_none());
        homes.push(Home { lost_since, ..Home::new(label, &folder, marks) });
    }
    // A repository that was moved is listed in both places, and the present one must count as the later.
    homes.sort_by_key(|home| home.marks.is_some());
    homes
}
