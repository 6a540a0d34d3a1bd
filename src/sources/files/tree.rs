//! The folders being watched and the files known in each, which is how a save by rename is told from a new file.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{MAIN_SEPARATOR_STR, Path, PathBuf};

use foldhash::HashSet;

use super::checkouts::{self, Checkouts};
use super::watcher::Watches;
use crate::fs::version::FileVersion;
use crate::git::Checkout;
use crate::sources::scope::{FolderListing, Scope};

/// Each call to the watcher waits for its thread, so folders are watched in batches.
const WATCH_BATCH: usize = 64;

/// By folder, the sorted hashes of its files' names, with their versions. The names themselves would take ten times
/// the memory.
type Folders = BTreeMap<OsString, Vec<(u32, FileVersion)>>;

pub struct Tree {
    pub scope: Scope,
    pub checkouts: Checkouts,
    pub watches: Watches,
    folders: Folders,
    /// The folders that are watched only for the tracked files in them.
    ignored: HashSet<PathBuf>,
}

/// How a walk takes the files and checkouts that it did not know.
#[derive(Clone, Copy, PartialEq)]
pub enum Walk {
    /// They were there all along.
    Existing,
    /// A checkout is new, but its files have been noticed one by one.
    NewCheckout,
    /// All is new. The files are returned, and become known when their changes are reported.
    NewFolder,
}

/// What a walk came across.
#[derive(Default)]
pub struct Walked {
    /// The files of a new folder.
    pub files: Vec<PathBuf>,
    /// Each `.git`, also one that Git has not finished making.
    pub dot_gits: Vec<PathBuf>,
}

impl Tree {
    pub fn new(scope: Scope, watches: Watches) -> Self {
        Self {
            scope,
            watches,
            checkouts: Checkouts::default(),
            folders: Folders::new(),
            ignored: HashSet::default(),
        }
    }

    pub fn folder_count(&self) -> usize {
        self.folders.len()
    }

    /// The folders that need a watch, whether or not they have one.
    pub fn folders_to_watch(&self) -> impl Iterator<Item = &Path> {
        let git_folders = self.checkouts.git_folders().filter(|folder| !self.has_folder(folder));
        self.folders.keys().map(Path::new).chain(git_folders)
    }

    pub fn has_folder(&self, path: &Path) -> bool {
        self.folders.contains_key(path.as_os_str())
    }

    pub fn has_parent_of(&self, path: &Path) -> bool {
        path.parent().is_some_and(|folder| self.has_folder(folder))
    }

    pub fn has_file(&self, path: &Path) -> bool {
        self.version_of(path).is_some()
    }

    /// As of the last walk or the last change that was settled.
    pub fn version_of(&self, path: &Path) -> Option<FileVersion> {
        let files = self.folders.get(path.parent()?.as_os_str())?;
        let place = files.binary_search_by_key(&hash(path.file_name()?), |&(name, _)| name).ok()?;
        Some(files[place].1)
    }

    pub fn set_file(&mut self, path: &Path, exists: bool) {
        let files = path.parent().and_then(|parent| self.folders.get_mut(parent.as_os_str()));
        let Some((files, name)) = files.zip(path.file_name().map(hash)) else { return };
        let file = (name, FileVersion::of(|| path.symlink_metadata()));
        match (files.binary_search_by_key(&name, |&(name, _)| name), exists) {
            (Err(place), true) => files.insert(place, file),
            (Ok(place), true) => files[place] = file,
            (Ok(place), false) => drop(files.remove(place)),
            (Err(_), false) => {}
        }
    }

    /// Whether an entry of a watched folder is ours to look at. As in Git, no ignore rule holds for a tracked file.
    pub fn keeps(&mut self, path: &Path, is_folder: bool) -> bool {
        !self.is_left_out(path, is_folder)
            || self.checkouts.tracks_ignored(path) && self.scope.allows(path, is_folder)
    }

    fn is_left_out(&mut self, path: &Path, is_folder: bool) -> bool {
        path.parent().is_some_and(|folder| self.ignored.contains(folder))
            || !self.scope.keeps(path, is_folder)
    }

    pub fn add_root(&mut self, root: &Path) -> notify::Result<()> {
        self.watches.add_root(root)?;
        if let Some(checkout) = Checkout::containing(root) {
            self.add_checkout(checkout, false);
        }
        self.folders.entry(root.into()).or_default();
        self.walk(root, Walk::Existing);
        Ok(())
    }

    /// Returns false for a linked worktree of an excluded repository.
    pub fn add_checkout(&mut self, checkout: Checkout, is_new: bool) -> bool {
        let is_hidden = self.scope.hides_repository_of(&checkout);
        if !is_hidden {
            self.checkouts.add(checkout, is_new, &mut self.watches);
        }
        !is_hidden
    }

    /// Watches `top` and all in scope below it, and stops watching what no longer is.
    pub fn walk(&mut self, top: &Path, walk: Walk) -> Walked {
        let is_below_a_root = self.has_parent_of(top);
        let is_ignored = self.ignored.contains(top)
            || !self.has_folder(top) && is_below_a_root && self.is_left_out(top, true);
        let mut before = self.take_below(top);
        if is_ignored {
            self.ignored.insert(top.to_owned());
        }
        let mut found = Walked::default();
        // Depth first, so that only one repository's ignore files are in memory at a time.
        let mut stack = vec![(vec![top.to_owned()], self.scope.ignores_around(top))];
        while let Some((siblings, around)) = stack.last_mut() {
            let batch = siblings.split_off(siblings.len().saturating_sub(WATCH_BATCH));
            let around = around.clone();
            stack.pop_if(|(siblings, _)| siblings.is_empty());
            // The watch comes before the listing, or a file made in between would be missed.
            self.watches.add(&batch);
            for folder in batch {
                let mut listing = self.scope.list(&folder, &around);
                if !self.enter(&folder, &listing, walk) && (is_below_a_root || folder != top) {
                    before.entry(folder.into_os_string()).or_default();
                    continue;
                }
                found.dot_gits.extend(listing.has_git.then(|| folder.join(".git")));
                let mut names = before.remove(folder.as_os_str()).unwrap_or_default();
                if walk == Walk::NewFolder {
                    found.files.extend(listing.files.iter().map(|(name, _)| folder.join(name)));
                } else {
                    names = listing.files.iter().map(|(name, version)| (hash(name), *version)).collect();
                    names.sort_unstable_by_key(|&(name, _)| name);
                }
                let inner = self.inner_folders(&folder, &mut listing);
                self.folders.insert(folder.into_os_string(), names);
                if !inner.is_empty() {
                    stack.push((inner, listing.ignores));
                }
            }
        }
        self.unwatch(before);
        found
    }

    /// Notes the checkout that a folder may be. Returns false for one that holds no work of ours:
    /// a bare repository, or a linked worktree of an excluded one.
    fn enter(&mut self, folder: &Path, listing: &FolderListing, walk: Walk) -> bool {
        if let Some(checkout) = listing.has_git.then(|| Checkout::at(folder)).flatten()
            && !self.add_checkout(checkout, walk != Walk::Existing)
        {
            return false;
        }
        !(listing.files.iter().any(|(name, _)| name == "HEAD") && checkouts::is_bare_repository(folder))
    }

    /// The folders to enter next: those in scope, and ignored ones that lead to a tracked file.
    fn inner_folders(&mut self, folder: &Path, listing: &mut FolderListing) -> Vec<PathBuf> {
        let mut inner = std::mem::take(&mut listing.folders);
        let mut ignored = std::mem::take(&mut listing.ignored_folders);
        if self.ignored.contains(folder) {
            ignored.append(&mut inner);
        }
        ignored.retain(|folder| self.checkouts.tracks_ignored(folder));
        self.ignored.extend(ignored.iter().cloned());
        inner.append(&mut ignored);
        inner
    }

    /// Forgets a folder and all below it. Returns whether any file was still known there.
    pub fn remove(&mut self, top: &Path) -> bool {
        let removed = self.take_below(top);
        let had_files = removed.values().any(|names| !names.is_empty());
        self.unwatch(removed);
        had_files
    }

    fn take_below(&mut self, top: &Path) -> Folders {
        self.ignored.retain(|folder| !folder.starts_with(top));
        let mut start = top.as_os_str().to_owned();
        start.push(if top.parent().is_some() { MAIN_SEPARATOR_STR } else { "" });
        let is_below = |folder: &&OsString| folder.as_encoded_bytes().starts_with(start.as_encoded_bytes());
        let later = self.folders.range(start.clone()..).map(|(folder, _)| folder);
        let keys: Vec<_> = later.take_while(is_below).cloned().chain([top.into()]).collect();
        keys.iter().filter_map(|folder| self.folders.remove_entry(folder)).collect()
    }

    fn unwatch(&mut self, folders: Folders) {
        for folder in folders.keys().map(Path::new) {
            self.checkouts.remove(folder, &mut self.watches);
            if !self.checkouts.is_git_folder(folder) {
                self.watches.remove(folder);
            }
        }
    }
}

fn hash(name: &OsStr) -> u32 {
    twox_hash::XxHash3_64::oneshot(name.as_encoded_bytes()) as u32
}
