//! One worktree: its status, and what its reflog has gained. Git runs only for a worktree that has changed.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use foldhash::HashSet;
use jiff::Timestamp;

use super::hints::{MAX_TOUCHED, Stamps};
use super::memory::{CheckoutMemory, key_of_entry};
use crate::event::{Event, Kind};
use crate::git::reflog::{self, ReflogEntry};
use crate::git::status::TreeStatus;
use crate::git::{Checkout, Git, GitSettings, Refs};
use crate::sources::Skip;
use crate::text::hash;

const DEADLINE: Duration = Duration::from_secs(60);

pub(super) struct FollowedWorktree {
    pub checkout: Checkout,
    pub branch: Option<String>,
    pub head: Option<String>,
    stamps: Stamps,
    /// `None` when it must be read afresh.
    status: Option<TreeStatus>,
    /// A hash of its head and its upstream, which a command in another worktree can move.
    tips: u64,
    /// The paths that changed since the status was read, from the worktree's root.
    touched: HashSet<String>,
}

/// A move of a worktree's head: a new entry in its reflog.
pub(super) struct HeadMove {
    pub entry: ReflogEntry,
    pub root: PathBuf,
    /// The branch that it left checked out.
    pub branch: Option<String>,
    /// Whether it was there before the worktree was first seen.
    pub is_old: bool,
}

impl FollowedWorktree {
    pub fn new(checkout: Checkout) -> Self {
        Self {
            checkout,
            branch: None,
            head: None,
            stamps: Stamps::default(),
            status: None,
            tips: 0,
            touched: HashSet::default(),
        }
    }

    pub fn has_changed(&self) -> bool {
        self.stamps.have_changed()
    }

    pub fn needs_status(&self) -> bool {
        self.status.is_none() || !self.touched.is_empty()
    }

    pub fn note_touched(&mut self, path: &Path) {
        if self.checkout.root.starts_with(path) || self.touched.len() > MAX_TOUCHED {
            self.status = None;
            self.touched.clear();
        } else if let Ok(inside) = path.strip_prefix(&self.checkout.root) {
            self.touched.insert(inside.to_string_lossy().replace(MAIN_SEPARATOR, "/"));
        }
    }

    /// The entries that its reflog has gained, oldest first. `read_at` is when the repository was last read.
    pub fn read_head_moves(
        &mut self,
        memory: &mut CheckoutMemory,
        read_at: Option<Timestamp>,
    ) -> Result<Vec<HeadMove>> {
        self.stamps = Stamps::of_worktree(&self.checkout);
        self.status = None;
        self.branch = self.checkout.branch();
        let entries = Git::new(&self.checkout, DEADLINE).reflogs(&[reflog::HEAD])?;

        let known = entries.iter().position(|entry| Some(key_of_entry(entry)) == memory.last_entry);
        memory.last_entry = entries.last().map(key_of_entry);
        let mut branch = self.branch.clone();
        let mut head_moves = Vec::new();
        for entry in entries.into_iter().skip(known.map_or(0, |at| at + 1)).rev() {
            let branch_before = branch_left_by(&entry).unwrap_or_else(|| branch.clone());
            // The last entry read is gone if the reflog has been pruned, and unknown if the worktree is new.
            let is_old =
                known.is_none() && read_at.is_none_or(|time| entry.time.as_second() < time.as_second());
            head_moves.push(HeadMove { entry, root: self.checkout.root.clone(), branch, is_old });
            branch = branch_before;
        }
        head_moves.reverse();
        Ok(head_moves)
    }

    /// Takes in the branches' tips. A commit in one worktree leaves the status of the others as it is.
    pub fn take_refs(&mut self, refs: &Refs, settings: &GitSettings, stashes: usize) {
        let branch = self.branch.as_deref().unwrap_or_default();
        self.head = match refs.local.get(branch) {
            Some(tip) if self.checkout.open_operation().is_none() => Some(tip.clone()),
            // A detached head cannot have moved while the status is still valid.
            _ if self.status.is_some() && self.branch.is_none() => self.head.take(),
            _ => Git::new(&self.checkout, DEADLINE).head(),
        };
        let upstream = settings.upstream(branch).unwrap_or_default();
        let tips = hash(&format!("{:?} {upstream} {:?}", self.head, refs.remote.get(&upstream)));
        if std::mem::replace(&mut self.tips, tips) != tips {
            self.status = None;
        }
        if let Some(status) = &mut self.status {
            status.stashes = stashes;
        }
    }

    /// A `git_state` event, if the state differs from the one that was last recorded. Without `with_edits`,
    /// edited files alone are no reason to run Git.
    pub fn new_state(
        &mut self,
        memory: &mut CheckoutMemory,
        skip: &dyn Skip,
        with_edits: bool,
    ) -> Result<Option<Event>> {
        let root = &self.checkout.root;
        let keep = |path: &str| !skip.uncommitted_file(&root.join(path));
        let mut touched = Vec::new();
        if with_edits || self.status.is_none() {
            touched.extend(self.touched.drain());
        }
        let known = match self.status.take() {
            Some(status) if !touched.is_empty() => status.after(&self.checkout, DEADLINE, &touched, keep)?,
            unchanged => unchanged,
        };
        let status = match known {
            Some(status) => self.status.insert(status),
            None => self.status.insert(TreeStatus::read(&self.checkout, DEADLINE, keep)?),
        };
        // The head has moved since the history was read. The next scan gives the commit, and then the state after it.
        if status.head != self.head && self.stamps.have_changed() {
            return Ok(None);
        }
        let state = hash(&serde_json::to_string(status)?);
        if std::mem::replace(&mut memory.state, state) == state {
            return Ok(None);
        }
        let event = Event::new(Kind::GitState).with_path(root).with_details(status);
        Ok(Some(Event { branch: status.branch.clone(), ..event }))
    }
}

/// For a checkout, the branch that it left, which is `None` for a detached head.
fn branch_left_by(entry: &ReflogEntry) -> Option<Option<String>> {
    let (from, _) = entry.message.strip_prefix("checkout: moving from ")?.split_once(" to ")?;
    Some((entry.from.as_deref() != Some(from)).then(|| from.to_owned()))
}
