//! Finds the commits of a worktree that was removed, with its branch, before its reflog could be read.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::worktree::HeadMove;
use crate::git::Git;
use crate::sources::Skip;

/// How long before a scan such a commit may have been made. The scan of another repository may hold this one up.
const LONGEST_DELAY: SignedDuration = SignedDuration::from_mins(1);
/// More than the heads of one repository visit in that time.
const REMEMBERED_HEADS: usize = 500;

pub(super) struct VanishedWorktrees {
    /// Whether the watcher has seen a worktree come or go since the last search.
    pub is_suspected: bool,
    followed_since: Timestamp,
    /// Where the worktrees' heads have been, the latest last. The reflogs told whether those commits stand.
    heads: Vec<String>,
}

impl VanishedWorktrees {
    pub fn new() -> Self {
        Self { is_suspected: false, followed_since: Timestamp::now(), heads: Vec::new() }
    }

    /// The hashes of the commits that only such a worktree can have held. `head_moves` are those of this scan.
    pub fn commits(&mut self, git: &Git, head_moves: &[HeadMove], skip: &dyn Skip) -> Result<Vec<String>> {
        self.heads.extend(head_moves.iter().map(|head_move| head_move.entry.to.clone()));
        self.heads.drain(..self.heads.len().saturating_sub(REMEMBERED_HEADS));
        // Nothing tells where such a worktree was.
        if !std::mem::take(&mut self.is_suspected) || skip.unknown_checkout() {
            return Ok(Vec::new());
        }
        git.orphans(self.followed_since.max(Timestamp::now() - LONGEST_DELAY), &self.heads)
    }
}
