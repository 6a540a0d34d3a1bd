//! Tells the files that Git writes, in a checkout, a pull or a clone, from those that somebody edits.
//!
//! Git changes a working tree only while it holds `index.lock`, which it then renames to `index`. Notices come in
//! order, so those between the two are Git's. A new checkout is written before we can watch its lock, and there
//! the files' times tell.

use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use notify::EventKind;
use notify::event::ModifyKind;

use crate::git::{Checkout, Git, reflog};

/// A lock that is held for longer was probably left by a Git that crashed.
pub const LONGEST_LOCK: Duration = Duration::from_secs(60);
/// How long after a new checkout's first index we may still come across its files.
const ARRIVAL_LAG: Duration = Duration::from_secs(2);
const DEADLINE: Duration = Duration::from_secs(1);

/// What a notice in a Git folder says about its index lock.
#[derive(PartialEq)]
pub enum LockSign {
    Taken,
    /// `git commit` holds the lock while the user writes the message, and changes no files itself.
    HeldByCommit,
    IndexWritten,
    Abandoned,
}

impl LockSign {
    pub fn of(file: &Path, kind: EventKind) -> Option<Self> {
        match (file.file_name()?.to_str()?, kind) {
            ("index.lock", EventKind::Create(_)) => Some(Self::Taken),
            ("index.lock", EventKind::Modify(ModifyKind::Name(_))) => Some(Self::IndexWritten),
            ("index.lock", EventKind::Remove(_)) => Some(Self::Abandoned),
            ("COMMIT_EDITMSG", _) => Some(Self::HeldByCommit),
            _ => None,
        }
    }
}

/// A checkout that appeared while we watched.
#[derive(Default)]
pub struct Arrival {
    /// The time of its first index, and when we learned that.
    first_index: Option<(SystemTime, Instant)>,
    /// Found out only when it matters.
    is_filled_by_git: Option<bool>,
}

impl Arrival {
    pub fn note_index(&mut self, checkout: &Checkout) {
        self.first_index = self.first_index.or_else(|| Some((checkout.index_time()?, Instant::now())));
    }

    /// Whether something dated `time`, which we first saw at `seen`, came with the checkout.
    pub fn brought(&mut self, checkout: &Checkout, time: SystemTime, seen: Instant) -> bool {
        self.note_index(checkout);
        let is_early = match self.first_index {
            Some((index, learned)) => time <= index && seen <= learned + ARRIVAL_LAG,
            None => checkout.git_dir.join("index.lock").exists(),
        };
        is_early && *self.is_filled_by_git.get_or_insert_with(|| is_filled_by_git(checkout))
    }
}

/// Whether a file is newer than all that Git has written. If we lag, Git may be in the middle of a later command.
pub fn was_written_after_git(file: &Path, checkout: &Checkout) -> bool {
    // In this order, a write of Git's is either still under its lock or no newer than the index.
    let modified = file.symlink_metadata().and_then(|metadata| metadata.modified()).ok();
    !checkout.git_dir.join("index.lock").exists() && modified > checkout.index_time()
}

/// Whether Git filled the checkout. After `git init`, the files are the user's own.
fn is_filled_by_git(checkout: &Checkout) -> bool {
    let entries = || Git::new(checkout, DEADLINE).reflogs(&[reflog::HEAD]).unwrap_or_default();
    checkout.is_linked() || entries().first().is_some_and(|first| first.message.starts_with("clone"))
}
