//! Asks Git which of the user's commits are new, and which no longer stand.
//!
//! That no branch leads to a commit is not enough: a branch that was squash-merged and deleted was real work.
//! A commit is left behind only when a head or a branch that held it was moved to somewhere that does not.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use super::memory::CommitMemory;
use super::worktree::{FollowedWorktree, HeadMove};
use crate::event::Event;
use crate::event::details::is_trunk;
use crate::git::authors::Authors;
use crate::git::log::{Commit, CommitRange};
use crate::git::reflog::ReflogEntry;
use crate::git::{Git, LOCAL, Refs};
use crate::sources::Skip;
use crate::text::hash;

const REFLOG_DEADLINE: Duration = Duration::from_secs(300);

/// What a scan has read of a repository's files, before it asks Git for commits.
pub(super) struct RefsAndReflogs<'a> {
    pub git: Git<'a>,
    pub refs: Refs,
    pub worktrees: &'a [FollowedWorktree],
    pub head_moves: Vec<HeadMove>,
    pub pushes: Vec<ReflogEntry>,
    pub stashes: Vec<ReflogEntry>,
    /// The hashes of the commits that a worktree took with it, and its branch if we had seen that worktree.
    pub orphans: Vec<String>,
    pub orphans_branch: Option<String>,
}

impl RefsAndReflogs<'_> {
    /// An event as one that happened in the worktree at `root`, on `branch`.
    pub fn placed(&self, event: Event, root: &Path, branch: Option<&str>) -> Event {
        let main_checkout = self.git.checkout.root.to_str().map(String::from);
        Event { branch: branch.map(String::from), main_checkout, ..event.with_path(root) }
    }

    /// The hashes of the commits that were made in excluded worktrees, whose branches are the whole repository's. Ask
    /// after the commits are found, since more may be made while a scan runs.
    pub fn skipped_commits(&self, skip: &dyn Skip) -> Result<HashSet<String>> {
        let mut commits = HashSet::default();
        for checkout in self.git.checkout.worktrees().iter().filter(|it| skip.checkout(&it.root)) {
            commits.extend(Git::new(checkout, REFLOG_DEADLINE).commits_made_here()?);
        }
        Ok(commits)
    }

    /// The root of the worktree that has `branch` checked out, else of the first.
    pub fn root_on(&self, branch: Option<&str>) -> &Path {
        let worktree = self.worktrees.iter().find(|worktree| worktree.branch.as_deref() == branch);
        &worktree.or(self.worktrees.first()).map_or(self.git.checkout, |worktree| &worktree.checkout).root
    }
}

#[derive(Default)]
pub(super) struct FoundCommits {
    /// The repository's, which is a part of each commit's id.
    pub first_commit: String,
    /// The commits not seen before, with their files, newest first.
    pub new: Vec<Commit>,
    /// Commits seen before that a new one may replace, or share its second and subject with. They have no files.
    pub earlier: Vec<Commit>,
    /// The hashes of those among both that were left behind.
    pub left: HashSet<String>,
    /// Whether a commit that was dropped at an earlier scan may be among the new ones.
    pub may_have_returned: bool,
    /// By hash, the branch on which each new commit was made.
    pub branch_of: HashMap<String, String>,
}

impl FoundCommits {
    /// Looks at what was written at `since` or later, and moves `memory` on.
    pub fn read(
        read: &RefsAndReflogs,
        authors: &Authors,
        since: Timestamp,
        memory: &mut CommitMemory,
    ) -> Result<Self> {
        let RefsAndReflogs { git, refs, worktrees, .. } = read;
        let author = hash(&Vec::from_iter(authors.0.iter().map(String::as_str)).join("\n"));
        // With other addresses, all that was seen must be searched again.
        if std::mem::replace(&mut memory.author, author) != author {
            memory.branches.clear();
            memory.heads.clear();
        }
        let heads: Vec<_> = worktrees.iter().filter_map(|worktree| worktree.head.clone()).collect();
        let tips: BTreeSet<_> = refs.local.values().chain(&heads).collect();
        let seen: BTreeSet<_> = memory.branches.values().chain(&memory.heads).collect();
        let moves = moves(read, memory)?;
        // The reflogs lead to commits that were made and then lost their branch between two scans.
        let visited: BTreeSet<_> = tips.iter().copied().chain(moves.iter().map(|moved| &moved.to)).collect();

        let mut found = Self { may_have_returned: !seen.is_empty() && !moves.is_empty(), ..Self::default() };
        if !visited.is_subset(&seen) {
            let unseen = CommitRange::from(visited.difference(&seen).copied()).without(seen.iter().copied());
            found.new = git.commits(authors, &unseen, since)?;
        }
        let standing = tips.iter().copied().chain(refs.only_remote()).collect();
        let mut left = left_behind(git, &moves, &standing)?;
        left.retain(|commit| commit.time >= since);

        // Commits with one second and subject are numbered along their chain, which may have begun before this scan.
        let same_second = found.new.iter().filter(|commit| Some(commit.time) == memory.newest);
        if let Some(oldest) =
            left.iter().chain(same_second).map(|commit| commit.time.min(commit.committed)).min()
        {
            let everything =
                CommitRange::from(standing.into_iter().chain(left.iter().map(|commit| &commit.hash)));
            let new: HashSet<_> = found.new.iter().map(|commit| &commit.hash).collect();
            found.earlier = git.log_by(authors, &everything, Some(oldest))?;
            found.earlier.retain(|commit| !new.contains(&commit.hash));
        }
        found.left = left.into_iter().map(|commit| commit.hash).collect();

        if let Some(commit) = found.new.first().or(found.earlier.first()) {
            let tip = heads.first().or(tips.first().copied()).unwrap_or(&commit.hash);
            found.first_commit = memory.first_commit.clone().map_or_else(|| git.first_commit(tip), Ok)?;
            memory.first_commit = Some(found.first_commit.clone());
        }
        found.branch_of = branches_of(&found.new, read, &moves, &seen)?;

        let now = Timestamp::now();
        let times = found.new.iter().map(|commit| commit.time).chain(memory.newest);
        memory.newest = times.filter(|&time| time <= now).max();
        memory.branches = refs.local.iter().map(|(branch, tip)| (hash(branch), tip.clone())).collect();
        memory.heads = heads;
        Ok(found)
    }
}

/// The branches of `commits`, which are newer than those `seen`. The reflogs know best, while they last.
fn branches_of(
    commits: &[Commit],
    read: &RefsAndReflogs,
    moves: &[RefMove],
    seen: &BTreeSet<&String>,
) -> Result<HashMap<String, String>> {
    let made_on = moves.iter().filter(|moved| moved.is_commit);
    let made_on: HashMap<_, _> =
        made_on.filter_map(|moved| Some((moved.to.clone(), moved.branch.clone()?))).collect();
    let unknown = commits.iter().filter(|commit| !made_on.contains_key(&commit.hash));
    let Some(oldest) = unknown.map(|commit| commit.committed).min() else { return Ok(made_on) };

    let logged = moves.iter().filter_map(|moved| Some((&moved.to, moved.branch.as_deref()?)));
    let local = read.refs.local.iter().map(|(name, tip)| (tip, name.as_str()));
    let remote = read.refs.remote.iter().filter_map(|(name, tip)| Some((tip, name.split_once('/')?.1)));
    let mut trunks: Vec<_> = local.clone().chain(remote.clone()).filter(|(_, name)| is_trunk(name)).collect();
    // What `main` and `develop` share is `main`'s.
    trunks.sort_by_key(|&(_, name)| name == "develop");
    if trunks.is_empty() {
        trunks.extend(read.worktrees.first().and_then(|main| main.head.as_ref().zip(main.branch.as_deref())));
    }
    let own = logged.clone().chain(local.clone()).chain(trunks.iter().copied()).map(|(tip, _)| tip);
    let graph = read.git.graph(&CommitRange::from(own).without(seen.iter().copied()), oldest)?;
    let tips = remote.chain(logged).chain(local).map(|(tip, name)| (tip.as_str(), name)).collect();
    let trunks = Vec::from_iter(trunks.into_iter().map(|(tip, name)| (tip.as_str(), name)));
    let mut branches = graph.branches(&trunks, &tips);
    branches.extend(made_on);
    Ok(branches)
}

/// One move of a branch or of a worktree's head. A checkout is none, since it changes no history.
struct RefMove {
    from: Option<String>,
    to: String,
    branch: Option<String>,
    /// Whether it is known to keep all that it held, as a plain commit does.
    only_adds: bool,
    /// Whether it made the commit that it moved to.
    is_commit: bool,
}

impl RefMove {
    fn of(entry: &ReflogEntry, branch: Option<&String>) -> Self {
        let mut moved = Self::between(entry.from.as_ref(), &entry.to, branch.map(String::as_str));
        moved.only_adds |= entry.message.starts_with("commit:") || entry.message.ends_with("Fast-forward");
        moved.is_commit = entry.message.starts_with("commit");
        moved
    }

    /// A move of which only the ends are known.
    fn between(from: Option<&String>, to: &str, branch: Option<&str>) -> Self {
        let branch = branch.map(String::from);
        Self { from: from.cloned(), to: to.to_owned(), branch, only_adds: from.is_none(), is_commit: false }
    }
}

/// The moves since the last scan, oldest first.
fn moves(read: &RefsAndReflogs, memory: &CommitMemory) -> Result<Vec<RefMove>> {
    let RefsAndReflogs { git, refs, head_moves, pushes, .. } = read;
    let known_tip = |branch: &str| memory.branches.get(&hash(branch));
    let moved: Vec<_> = refs.local.iter().filter(|&(branch, tip)| known_tip(branch) != Some(tip)).collect();
    let names: Vec<_> = moved.iter().map(|(branch, _)| format!("{LOCAL}{branch}")).collect();
    let logged = git.reflogs(&names)?;
    let logs: HashMap<_, _> =
        logged.chunk_by(|a, b| a.name == b.name).map(|log| (&log[0].name, log)).collect();

    let mut entries: Vec<_> =
        head_moves.iter().map(|head_move| (&head_move.entry, head_move.branch.as_ref())).collect();
    entries.retain(|(entry, _)| !entry.message.starts_with("checkout:"));
    let mut unlogged = Vec::new();
    for ((branch, tip), name) in moved.into_iter().zip(&names) {
        let log = logs.get(name).copied().unwrap_or_default();
        let known = log.iter().rposition(|entry| Some(&entry.to) == known_tip(branch));
        let new = &log[known.map_or(0, |at| at + 1)..];
        entries.extend(new.iter().map(|entry| (entry, Some(branch))));
        // Reflogs can be switched off, and some programs write none.
        if new.is_empty() {
            unlogged.push(RefMove::between(known_tip(branch), tip, Some(branch)));
        }
    }
    // A local branch's reflog goes with it, and so does a worktree's. Then only the push tells of their commits.
    let only_remote: HashSet<_> = refs.only_remote().collect();
    for push in pushes.iter().filter(|push| only_remote.contains(&push.to)) {
        unlogged.push(RefMove::between(None, &push.to, Refs::branch_of_remote(&push.name)));
    }
    unlogged
        .extend(read.orphans.iter().map(|hash| RefMove::between(None, hash, read.orphans_branch.as_deref())));
    entries.sort_by_key(|(entry, _)| entry.time);
    Ok(entries.into_iter().map(|(entry, branch)| RefMove::of(entry, branch)).chain(unlogged).collect())
}

/// The commits, by anybody, that these moves have left behind and that none of `standing` leads to.
fn left_behind(git: &Git, moves: &[RefMove], standing: &BTreeSet<&String>) -> Result<Vec<Commit>> {
    if moves.iter().all(|moved| moved.only_adds) {
        return Ok(Vec::new());
    }
    let ends = moves.iter().flat_map(|moved| moved.from.iter().chain([&moved.to]));
    let mut loose = git.all_commits(&CommitRange::from(ends).without(standing.iter().copied()))?;
    let left = replay(moves, &loose);
    loose.retain(|commit| left.contains(&commit.hash));
    Ok(loose)
}

/// Plays the moves over the `loose` commits, to which no branch leads. A later move can take one up again.
fn replay(moves: &[RefMove], loose: &[Commit]) -> HashSet<String> {
    let by_hash: HashMap<_, _> = loose.iter().map(|commit| (&commit.hash, commit)).collect();
    let ancestry = |tip: Option<&String>| {
        let mut found = HashSet::default();
        let mut next = Vec::from_iter(tip.and_then(|tip| by_hash.get(tip)));
        while let Some(commit) = next.pop() {
            if found.insert(&commit.hash) {
                next.extend(commit.parents.iter().filter_map(|parent| by_hash.get(parent)));
            }
        }
        found
    };
    let mut left = HashSet::default();
    for moved in moves {
        left.extend(ancestry(moved.from.as_ref()));
        for held in ancestry(Some(&moved.to)) {
            left.remove(held);
        }
    }
    left.into_iter().cloned().collect()
}
