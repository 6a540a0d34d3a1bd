//! The system's file watcher: the watches that it holds for us, and how its notices get to our thread.

use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
use foldhash::HashSet;
use foldhash::quality::FixedState;
use jiff::Timestamp;
use notify::{ErrorKind, EventKindMask, PathOp, RecommendedWatcher, RecursiveMode, Watcher};

use crate::lock::hold;
use crate::sources::worker::Control;

/// Notices past this many are dropped, and the roots read again.
const MAX_QUEUED: usize = 50_000;
/// Linux has no recursive watch, which lets us leave ignored folders out. Elsewhere one watch serves a root,
/// and changes in folders that we do not know are dropped.
const WATCH_EACH_FOLDER: bool = cfg!(target_os = "linux");

/// Why notices were lost. The later is the worse.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Loss {
    Overflow,
    /// On Windows the library drops a watch after an error, and says nothing more about that root.
    Watch,
}

impl Loss {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Overflow => "changes came faster than they could be read, and some were missed",
            Self::Watch => "the system stopped reporting changes, and some may have been missed",
        }
    }
}

/// The notices that have come and not been taken.
#[derive(Clone, Default)]
pub struct Inbox(Arc<Mutex<Unread>>);

#[derive(Default)]
struct Unread {
    notices: Vec<(notify::Event, Timestamp)>,
    loss: Option<Loss>,
}

impl Inbox {
    pub fn is_empty(&self) -> bool {
        hold(&self.0).notices.is_empty()
    }

    /// The oldest notices with their times, and any loss since the last call.
    pub fn take(&self, most: usize) -> (Vec<(notify::Event, Timestamp)>, Option<Loss>) {
        let mut unread = hold(&self.0);
        let count = unread.notices.len().min(most);
        let later = unread.notices.split_off(count);
        (std::mem::replace(&mut unread.notices, later), unread.loss.take())
    }

    /// This must never wait long: meanwhile Windows would collect changes in a buffer of 64 KiB, and then drop them.
    fn put(&self, notice: notify::Result<notify::Event>, control: &Control) {
        let mut unread = hold(&self.0);
        if unread.notices.is_empty() {
            control.wake();
        }
        match notice {
            Ok(notice) if !notice.need_rescan() && unread.notices.len() < MAX_QUEUED => {
                unread.notices.push((notice, Timestamp::now()));
            }
            Ok(_) => unread.loss = unread.loss.max(Some(Loss::Overflow)),
            Err(_) => unread.loss = Some(Loss::Watch),
        }
    }
}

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
    /// Notices go to `inbox`, and the first after a quiet time wakes `control`.
    pub fn new(inbox: Inbox, control: Control) -> Result<Self> {
        // Reading a file, or changing its mode, is not work on it.
        let kinds = EventKindMask::CREATE
            | EventKindMask::REMOVE
            | EventKindMask::MODIFY_DATA
            | EventKindMask::MODIFY_NAME;
        let options = notify::Config::default().with_follow_symlinks(false).with_event_kinds(kinds);
        let watcher = RecommendedWatcher::new(move |notice| inbox.put(notice, &control), options)
            .context("cannot watch files; on Linux, raise fs.inotify.max_user_instances")?;
        Ok(Self { watcher, held: HashSet::default(), share: usize::MAX, was_refused: false })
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

#[cfg(test)]
mod tests {
    use notify::event::Flag;
    use notify::{Error, Event, EventKind};

    use super::*;

    #[test]
    fn an_error_is_a_worse_loss_than_an_overflow() {
        let loss_after = |notices: Vec<notify::Result<Event>>| {
            let inbox = Inbox::default();
            notices.into_iter().for_each(|notice| inbox.put(notice, &Control::default()));
            inbox.take(1).1
        };
        let overflow = || Ok(Event::new(EventKind::Other).set_flag(Flag::Rescan));
        assert!(loss_after(vec![Ok(Event::new(EventKind::Any))]).is_none());
        assert!(loss_after(vec![overflow()]) == Some(Loss::Overflow));
        assert!(loss_after(vec![Err(Error::generic("the share is gone")), overflow()]) == Some(Loss::Watch));
    }
}
