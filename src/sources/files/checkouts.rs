//! The checkouts among the watched folders: their Git folders, and the ignored files that they track all the same.

use std::path::{Path, PathBuf};
use std::time::Duration;

use foldhash::{HashMap, HashSet};

use super::git_writes::Arrival;
use super::watcher::Watches;
use crate::git::{Checkout, Git};

const DEADLINE: Duration = Duration::from_secs(10);

/// What makes a folder a repository to Git.
pub const BARE_PARTS: [&str; 3] = ["HEAD", "objects", "refs"];

#[derive(Default)]
pub struct Checkouts {
    by_root: HashMap<PathBuf, WatchedCheckout>,
    /// Where Git writes when a commit is made or a head moves.
    git_folders: HashSet<PathBuf>,
}

pub struct WatchedCheckout {
    pub checkout: Checkout,
    /// Set if it appeared while we watched.
    pub arrival: Option<Arrival>,
    /// The tracked files that an ignore rule matches, sorted. Git is asked only once something is ignored.
    tracked_ignored: Option<Vec<PathBuf>>,
}

impl Checkouts {
    pub fn add(&mut self, checkout: Checkout, is_new: bool, watches: &mut Watches) {
        if !checkout.is_linked() || !self.is_git_folder(&checkout.common_dir) {
            self.watch_git_folder(&checkout.common_dir, watches);
        }
        if checkout.is_linked() {
            self.watch_git_folder(&checkout.git_dir, watches);
        }
        if self.by_root.get(&checkout.root).is_none_or(|known| known.checkout != checkout) {
            let mut arrival = is_new.then(Arrival::default);
            arrival.iter_mut().for_each(|arrival| arrival.note_index(&checkout));
            let root = checkout.root.clone();
            self.by_root.insert(root, WatchedCheckout { checkout, arrival, tracked_ignored: None });
        }
    }

    pub fn remove(&mut self, root: &Path, watches: &mut Watches) {
        let Some(WatchedCheckout { checkout, .. }) = self.by_root.remove(root) else { return };
        if checkout.is_linked() && checkout.git_dir.exists() {
            // It was moved, and its Git folder stayed.
            return;
        }
        for folder in self.git_folders.extract_if(|folder| folder.starts_with(&checkout.git_dir)) {
            watches.remove(&folder);
        }
    }

    pub fn is_git_folder(&self, folder: &Path) -> bool {
        self.git_folders.contains(folder)
    }

    /// Watches a Git folder, and in it those of its linked worktrees, wherever the worktrees themselves are.
    pub fn watch_git_folder(&mut self, folder: &Path, watches: &mut Watches) {
        watches.add(&[folder.to_owned()]);
        self.git_folders.insert(folder.to_owned());
        for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) && needs_watch(&entry.path()) {
                self.watch_git_folder(&entry.path(), watches);
            }
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &Checkout> {
        self.by_root.values().map(|watched| &watched.checkout)
    }

    pub fn git_folders(&self) -> impl Iterator<Item = &Path> {
        self.git_folders.iter().map(PathBuf::as_path)
    }

    /// The root of the innermost checkout that holds `path`.
    pub fn root_of<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        path.ancestors().find(|folder| self.by_root.contains_key(*folder))
    }

    pub fn containing(&mut self, path: &Path) -> Option<&mut WatchedCheckout> {
        self.by_root.get_mut(self.root_of(path)?)
    }

    pub fn with_git_dir(&mut self, git_dir: &Path) -> Option<&mut WatchedCheckout> {
        self.by_root.values_mut().find(|watched| watched.checkout.git_dir == git_dir)
    }

    /// Whether `path` is, or is a folder above, a file that is tracked although an ignore rule matches it.
    pub fn tracks_ignored(&mut self, path: &Path) -> bool {
        let Some(WatchedCheckout { checkout, tracked_ignored, .. }) = self.containing(path) else {
            return false;
        };
        let tracked_ignored = tracked_ignored.get_or_insert_with(|| list_tracked_ignored(checkout));
        let next = tracked_ignored.partition_point(|file| file.as_path() < path);
        tracked_ignored.get(next).is_some_and(|file| file.starts_with(path))
    }

    /// Asks Git again if it was asked before, and returns whether the answer differs.
    pub fn refresh_tracked_ignored(&mut self, root: &Path) -> bool {
        let Some(watched) = self.containing(root) else { return false };
        let Some(known) = watched.tracked_ignored.take() else { return false };
        *watched.tracked_ignored.insert(list_tracked_ignored(&watched.checkout)) != known
    }

    pub fn forget_tracked_ignored(&mut self, path: &Path) {
        if let Some(watched) = self.containing(path) {
            watched.tracked_ignored = None;
        }
    }
}

pub fn is_bare_repository(folder: &Path) -> bool {
    BARE_PARTS.iter().all(|name| folder.join(name).exists())
}

/// Whether a folder inside a watched Git folder needs a watch too.
pub fn needs_watch(folder: &Path) -> bool {
    folder.ends_with("reftable")
        || folder.ends_with("worktrees")
        || folder.parent().is_some_and(|parent| parent.ends_with("worktrees"))
}

/// Where Git fails, as on a broken index, the Git source reports it.
fn list_tracked_ignored(checkout: &Checkout) -> Vec<PathBuf> {
    let args = ["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"];
    let listing = Git::new(checkout, DEADLINE).run(&args, "").unwrap_or_default();
    let mut files: Vec<_> = listing.split_terminator('\0').map(|file| checkout.root.join(file)).collect();
    files.sort();
    files
}
