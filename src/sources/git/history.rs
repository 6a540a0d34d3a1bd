//! Asks Git which of the user's commits are new, and which no longer stand.

use std::collections::BTreeSet;

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use super::memory::{CommitMemory, key_of};
use super::rewrites;
use super::worktree::{Step, Worktree};
use crate::git::authors::Authors;
use crate::git::log::{Commit, Range};
use crate::git::{Git, Refs};

/// What a scan has read of a repository's refs and reflogs.
pub(super) struct Reading<'a> {
    pub git: &'a Git<'a>,
    pub refs: &'a Refs,
    pub worktrees: &'a [Worktree],
    pub steps: &'a [Step],
}

#[derive(Default)]
pub(super) struct History {
    /// The repository's first commit.
    pub origin: String,
    /// The commits not seen before, with their files, newest first.
    pub new: Vec<Commit>,
    /// Commits seen before that a new one may replace or be the twin of, without their files.
    pub earlier: Vec<Commit>,
    /// The hashes of those among both that were left behind.
    pub left: HashSet<String>,
    /// Whether a commit that was dropped at an earlier scan may be among the new ones.
    pub may_return: bool,
    /// For each hash that the search began at, the branch that is or was there.
    pub branch_at: HashMap<String, String>,
}

impl History {
    /// Looks at what was written at `since` or later, and moves `memory` on.
    pub fn read(
        reading: &Reading,
        authors: &Authors,
        since: Timestamp,
        memory: &mut CommitMemory,
    ) -> Result<Self> {
        let Reading { git, refs, worktrees, steps } = reading;
        let author = key_of(&Vec::from_iter(authors.0.iter().map(String::as_str)).join("\n"));
        if std::mem::replace(&mut memory.author, author) != author {
            memory.branches.clear();
            memory.heads.clear();
        }
        let heads: Vec<_> = worktrees.iter().filter_map(|worktree| worktree.head.clone()).collect();
        let tips: BTreeSet<_> = refs.local.values().chain(&heads).collect();
        let seen: BTreeSet<_> = memory.branches.values().chain(&memory.heads).collect();
        let moves = rewrites::moves(git, refs, steps, memory)?;
        // The reflogs lead to commits that were made and then lost their branch between two scans.
        let visited: BTreeSet<_> = tips.iter().copied().chain(moves.iter().map(|moved| &moved.to)).collect();

        let mut history = Self { may_return: !seen.is_empty() && !moves.is_empty(), ..Self::default() };
        if !visited.is_subset(&seen) {
            let unseen = Range::from(visited.difference(&seen).copied()).without(seen.iter().copied());
            history.new = git.commits(authors, &unseen, since)?;
        }
        let standing = tips.iter().copied().chain(refs.only_remote()).collect();
        let mut left = rewrites::left_behind(git, &moves, &standing)?;
        left.retain(|commit| commit.time >= since);

        // Twins are numbered along their chain, which may have begun before the last scan.
        let twins = history.new.iter().filter(|commit| Some(commit.time) == memory.newest);
        if let Some(oldest) = left.iter().chain(twins).map(|commit| commit.time.min(commit.committed)).min() {
            let everything = Range::from(standing.into_iter().chain(left.iter().map(|commit| &commit.hash)));
            let new: HashSet<_> = history.new.iter().map(|commit| &commit.hash).collect();
            history.earlier = git.commits_back_to(authors, &everything, oldest)?;
            history.earlier.retain(|commit| !new.contains(&commit.hash));
        }
        history.left = left.into_iter().map(|commit| commit.hash).collect();

        if let Some(commit) = history.new.first().or(history.earlier.first()) {
            let tip = heads.first().or(tips.first().copied()).unwrap_or(&commit.hash);
            let known = memory.origin.clone().or_else(|| first_among(&history.new, tip));
            history.origin = known.map_or_else(|| git.first_commit(tip), Ok)?;
            memory.origin = Some(history.origin.clone());
        }
        history.branch_at.extend(moves.into_iter().filter_map(|moved| Some((moved.to, moved.branch?))));
        history.branch_at.extend(refs.local.iter().map(|(branch, tip)| (tip.clone(), branch.clone())));

        let now = Timestamp::now();
        let times = history.new.iter().map(|commit| commit.time).chain(memory.newest);
        memory.newest = times.filter(|&time| time <= now).max();
        memory.branches = refs.local.iter().map(|(branch, tip)| (key_of(branch), tip.clone())).collect();
        memory.heads = heads;
        Ok(history)
    }
}

/// [`Git::first_commit`] without a run of Git, where `commits` have the whole chain: in a young project of one's own.
fn first_among(commits: &[Commit], tip: &str) -> Option<String> {
    let by_hash: HashMap<_, _> = commits.iter().map(|commit| (commit.hash.as_str(), commit)).collect();
    let mut commit = by_hash.get(tip)?;
    while let Some(parent) = commit.parents.first() {
        commit = by_hash.get(parent.as_str())?;
    }
    Some(commit.hash.clone())
}
