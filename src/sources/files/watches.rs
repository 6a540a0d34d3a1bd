//! The watches that the system holds for us.

use std::hash::BuildHasher;
use std::path::{Path, PathBuf};

use foldhash::HashSet;
use foldhash::quality::FixedState;
use notify::{ErrorKind, PathOp, RecommendedWatcher, RecursiveMode, Watcher};

/// Linux has no recursive watch, which lets us leave ignored folders out. Elsewhere one watch serves a root,
/// and changes in folders that we do not know are dropped.
const WATCH_EACH_FOLDER: bool = cfg!(target_os = "linux");

pub struct Watches {
    watcher: RecommendedWatcher,
    /// The hashes of the folders that have a watch of their own.
    held: HashSet<u64>,
    /// The most that we may hold. Further folders get none.
    pub share: usize,
    /// Whether the system has had none left.
    pub was_refused: bool,
}

impl Watches {
    pub fn new(watcher: RecommendedWatcher) -> Self {
        Self { watcher, held: HashSet::default(), share: usize::MAX, was_refused: false }
    }

    pub fn count(&self) -> usize {
        self.held.len()
    }

    pub fn has(&self, folder: &Path) -> bool {
        self.held.contains(&hash(folder))
    }

    pub fn is_running_low(&self) -> bool {
        self.count() >= self.share / 2
    }

    /// Replaces the watch if there is one.
    pub fn add_root(&mut self, root: &Path) -> notify::Result<()> {
        self.remove_root(root);
        if WATCH_EACH_FOLDER { Ok(()) } else { self.watcher.watch(root, RecursiveMode::Recursive) }
    }

    pub fn remove_root(&mut self, root: &Path) {
        if !WATCH_EACH_FOLDER {
            let _ = self.watcher.unwatch(root);
        }
    }

    pub fn add(&mut self, folders: &[PathBuf]) {
        if !WATCH_EACH_FOLDER {
            return;
        }
        let mut operations = Vec::new();
        for folder in folders {
            // One that has a watch is watched again, since another folder may have taken its place.
            if self.has(folder) || self.count() < self.share {
                self.held.insert(hash(folder));
                operations.push(PathOp::watch_non_recursive(folder));
            }
        }
        while !operations.is_empty()
            && let Err(error) = self.watcher.update_paths(std::mem::take(&mut operations))
        {
            // Any other failure is a folder that has just gone, or that is not ours to read.
            if matches!(error.source.kind, ErrorKind::MaxFilesWatch) {
                self.was_refused = true;
                for operation in error.origin.into_iter().chain(error.remaining) {
                    self.remove(&operation.into_path());
                }
            } else {
                operations = error.remaining;
            }
        }
    }

    pub fn remove(&mut self, folder: &Path) {
        if self.held.remove(&hash(folder)) {
            // The system drops the watch of a deleted folder by itself.
            let _ = self.watcher.unwatch(folder);
        }
    }
}

fn hash(folder: &Path) -> u64 {
    FixedState::default().hash_one(folder)
}
