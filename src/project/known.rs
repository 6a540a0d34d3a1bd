//! A folder where a project is or was, when two such folders are one project, and the saved list of them.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::folders::FolderId;
use super::identity::{Remote, RepositoryIdentity, repository_at};
use super::reserved::{self, Holder, Reserved};
use crate::fs::{Stamp, if_present, modified};
use crate::git::Checkout;
use crate::paths;
use crate::store::machines::Fingerprint;
use crate::store::{Locked, StateError, Store};

const FILE: &str = "repositories.json";
/// Version 0.2 kept only a name for each path.
const OLD_FILE: &str = "projects.json";

/// A project that was moved, or cloned twice, has several.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct KnownFolder {
    /// The name that the project's events are filed under. Unrelated projects never share one.
    pub label: String,
    pub folder: PathBuf,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub folder_id: Option<FolderId>,
    /// A folder without Git has none.
    #[serde(default, alias = "marks", skip_serializing_if = "Option::is_none")]
    pub identity: Option<RepositoryIdentity>,
    /// The origins that it had before, by which older events and transcripts still name it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub earlier_origins: Vec<Remote>,
    /// The hashes of the labels under which the project was forgotten. What is barred under them is barred here.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub earlier_labels: Vec<u64>,
    /// Linked worktrees that lie outside the folder, the latest last.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub worktrees: Vec<PathBuf>,
    /// The names of the rules that have held the folder. Its events of those times are filed under them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<String>,
    /// For a folder that is known only from an import: how much the entry stands for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub imported: Option<FolderDepth>,
    /// For a repository of version 0.2's list that was gone before it could be read: when that list was written.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    lost_since: Option<Timestamp>,
    #[serde(skip)]
    pub is_unsaved: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum FolderDepth {
    FolderAlone,
    WholeTree,
}

impl KnownFolder {
    /// A folder on the disk, which has no label yet.
    pub fn new(folder: &Path, identity: Option<RepositoryIdentity>) -> Self {
        let folder_id = FolderId::of(folder);
        Self { folder: storable(folder), folder_id, identity, is_unsaved: true, ..Self::default() }
    }

    /// A folder that an import names, and that is gone or holds another project by now.
    pub fn imported(folder: &Path, depth: FolderDepth, origin: Option<Remote>) -> Self {
        let identity = origin.map(RepositoryIdentity::of_origin);
        Self { folder_id: None, imported: Some(depth), ..Self::new(folder, identity) }
    }

    pub fn is_imported(&self) -> bool {
        self.imported.is_some()
    }

    pub fn is_plain(&self) -> bool {
        self.identity.is_none() && self.lost_since.is_none() && !self.is_imported()
    }

    /// Whether the project is no longer in this folder.
    pub fn is_left(&self) -> bool {
        match &self.identity {
            Some(identity) => identity.has_left(&self.folder),
            None => !self.is_plain() || !self.folder.is_dir(),
        }
    }

    pub fn is_current(&self, checkout: &Checkout) -> bool {
        self.identity.as_ref().is_some_and(|identity| identity.is_current(checkout))
    }

    pub fn born(&self) -> Option<Timestamp> {
        self.identity.as_ref()?.born
    }

    pub fn origin(&self) -> Option<Remote> {
        self.identity.as_ref()?.origin
    }

    /// Makes its origin an earlier one, by which no new clone joins it.
    pub fn leave_origin(&mut self) {
        self.earlier_origins.extend(self.identity.as_mut().and_then(|identity| identity.origin.take()));
    }

    /// Whether it has or had an origin that a transcript names. Clients spell the host in their own ways, or omit it.
    pub fn has_origin(&self, origin: Remote) -> bool {
        self.origin().iter().chain(&self.earlier_origins).any(|own| own.is_namesake(origin))
    }

    /// The folder and its linked worktrees.
    pub fn checkouts(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.folder].into_iter().chain(&self.worktrees)
    }

    pub fn checkout_holding(&self, path: &Path) -> Option<&Path> {
        let holds =
            if self.imported == Some(FolderDepth::FolderAlone) { paths::same } else { paths::is_within };
        self.checkouts().map(PathBuf::as_path).find(|checkout| holds(path, checkout))
    }

    /// Whether `now`, in the same folder, is this very thing in its present state.
    pub fn has_become(&self, now: &Self) -> bool {
        if self.is_imported() || now.is_imported() {
            // The first origin that is named for an imported folder is taken for that of its earlier turns too.
            let is_same_origin = self.identity.is_none() || now.origin().is_none_or(|it| self.has_origin(it));
            return self.imported == now.imported && is_same_origin;
        }
        match (&self.identity, &now.identity) {
            (Some(before), Some(after)) => before.born == after.born,
            // A plain folder has little to be known by but its path, so one that is made again is the same.
            (None, None) if self.is_plain() => true,
            // `git init` was run in it, or its `.git` was deleted.
            _ => self.folder_id.is_some() && self.folder_id == now.folder_id,
        }
    }

    /// Whether it tells more of the repository than `other`, of the same project, does. That one may be known only by its
    /// folder, or, as a shallow clone is, only by its origin.
    pub fn is_better_known_than(&self, other: &Self) -> bool {
        match (&self.identity, &other.identity) {
            (None, _) => false,
            (Some(_), None) => true,
            (Some(ours), Some(theirs)) => {
                let has_its_origin = ours.origin.zip(theirs.origin).is_some_and(|(a, b)| a.is_namesake(b));
                has_its_origin && ours.first_commit().is_some() && theirs.first_commit().is_none()
            }
        }
    }

    /// Whether `new`, which is not listed yet, belongs to this one's project.
    pub fn is_same_project(&self, new: &Self) -> bool {
        let is_same_folder = paths::same(&self.folder, &new.folder);
        match (&self.identity, &new.identity) {
            _ if new.is_imported() => new.origin().is_some_and(|origin| self.has_origin(origin)),
            (Some(ours), Some(theirs)) => ours.is_same_repository(&self.folder, theirs, &new.folder),
            (None, Some(theirs)) => {
                let is_back = is_same_folder && !self.is_plain() && !theirs.is_original();
                let was_moved = self.lost_since.zip(theirs.born).is_some_and(|(lost, born)| born < lost);
                is_back || was_moved && folder_name(&self.folder) == folder_name(&new.folder)
            }
            (_, None) => {
                let was_moved =
                    self.folder_id == new.folder_id && new.folder_id.is_some_and(|id| id.is_unique());
                was_moved || is_same_folder && self.is_imported()
            }
        }
    }

    /// Everything by which it is to be known again once it is forgotten.
    pub fn holders(&self) -> Vec<Holder<'_>> {
        let holder =
            if self.imported == Some(FolderDepth::FolderAlone) { Holder::Folder } else { Holder::Tree };
        self.checkouts().map(|folder| holder(folder)).chain(self.repository_holders()).collect()
    }

    /// Those under which it may have been forgotten. A repository in a forgotten one's folder may be unrelated.
    pub fn holders_to_look_up(&self) -> Vec<Holder<'_>> {
        let mut holders = Vec::from_iter(self.repository_holders());
        if self.is_imported() || self.identity.is_none() {
            holders.push(Holder::Tree(&self.folder));
        }
        if !self.identity.as_ref().is_some_and(RepositoryIdentity::is_original) {
            holders.push(Holder::Folder(&self.folder));
        }
        holders
    }

    fn repository_holders(&self) -> impl Iterator<Item = Holder<'_>> {
        let origins = self.origin().into_iter().flat_map(|origin| [origin.address, origin.owner_and_name]);
        origins.map(Holder::Origin).chain(self.born().map(Holder::RepositoryBorn))
    }

    /// A folder that may have been forgotten stays off the disk until an event is stored under one of its names.
    pub fn may_be_saved(&self, stored: &[&str]) -> bool {
        let is_withheld = self.is_unsaved && (self.is_imported() || !self.earlier_labels.is_empty());
        !is_withheld || self.rules.iter().chain([&self.label]).any(|name| stored.contains(&name.as_str()))
    }

    /// What other machines know it by while it has this origin.
    pub fn fingerprint(&self, origin: Option<Remote>) -> Fingerprint {
        // A clone that has lost its origin was made from a template, so its first commit is not its own.
        let identity = self.identity.as_ref().filter(|identity| origin.is_some() || !identity.is_clone);
        let commit = identity.and_then(RepositoryIdentity::first_commit);
        Fingerprint::new(origin.map(Remote::fingerprint), commit, &self.folder)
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
    let mut errors = store.state_errors::<Vec<KnownFolder>>(FILE);
    errors.extend(store.state_errors::<BTreeMap<PathBuf, String>>(OLD_FILE));
    errors.extend(store.state_errors::<Reserved>(reserved::FILE));
    errors
}

pub fn stamp(store: &Store) -> Option<Stamp> {
    Stamp::of(&store.state_file(FILE))
}

pub fn load(store: &Store) -> Result<Vec<KnownFolder>, StateError> {
    if stamp(store).is_some() {
        return store.state(FILE);
    }
    let written = modified(&store.state_file(OLD_FILE));
    let mut list = Vec::new();
    for (folder, label) in store.state::<BTreeMap<PathBuf, String>>(OLD_FILE)? {
        let identity = repository_at(&folder).map(|checkout| RepositoryIdentity::read(&checkout));
        let lost_since = if identity.is_none() { written } else { None };
        let known = KnownFolder::new(&folder, identity);
        list.push(KnownFolder { label, lost_since, is_unsaved: false, ..known });
    }
    // A repository that was moved is listed in both places, and the present one must count as the later.
    list.sort_by_key(|known| known.identity.is_some());
    Ok(list)
}

pub fn save(locked: &Locked, list: Vec<KnownFolder>) -> Result<()> {
    locked.save_state(FILE, &list)?;
    if_present(fs::remove_file(locked.store.state_file(OLD_FILE)))?;
    Ok(())
}
