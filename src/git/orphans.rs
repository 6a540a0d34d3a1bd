//! Commits that nothing leads to any more. Git deletes a worktree's reflog with it, and a branch's too, so when both
//! go before we have read them, all that is left of their commits is the objects.

use std::path::Path;

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use super::Git;
use super::log::{Commit, CommitRange};
use crate::fs::{children, modified};
use crate::paths;

/// Git reads the whole of each object that it is asked about, and no commit is this large.
const MAX_COMMIT_BYTES: u64 = 64 << 10;
/// The subjects of the commits that `git stash` makes beside the stash itself.
const STASH_PARTS: [&str; 2] = ["index on ", "untracked files on "];

impl Git<'_> {
    /// The hashes of the commits that were made at `since` or later, and to which no ref or reflog leads, nor any of
    /// the `known` commits. What Git and scripts write for their own ends is left out, and so is what may have been
    /// amended or reset away.
    pub fn orphans(&self, since: Timestamp, known: &[String]) -> Result<Vec<String>> {
        let written = loose_objects(&self.checkout.common_dir.join("objects"), since);
        if written.is_empty() {
            return Ok(Vec::new());
        }
        let mut fresh =
            self.log_without_files(&["--no-walk", "--stdin"], &CommitRange::from(written.keys()).0)?;
        let is_stash_part = |commit: &&Commit| STASH_PARTS.iter().any(|it| commit.subject.starts_with(it));
        let stash_parts = HashSet::from_iter(fresh.iter().filter(is_stash_part).map(|it| it.hash.clone()));
        // What was committed in this checkout, which is still there, replaced nothing in another.
        let made_here = self.commits_made_here()?;
        fresh.retain(|commit| {
            let is_stash = commit.parents.iter().chain([&commit.hash]).any(|hash| stash_parts.contains(hash));
            // A fetch writes old commits too.
            written.contains_key(&commit.hash)
                && since.as_second() <= commit.committed.as_second()
                && !is_stash
                && !made_here.contains(&commit.hash)
        });
        if fresh.is_empty() {
            return Ok(Vec::new());
        }
        fresh.sort_by_key(|commit| written[&commit.hash]);

        let range = CommitRange::from(fresh.iter().map(|commit| &commit.hash)).without(known);
        let mut commits = self.log_without_files(&["--stdin", "--not", "--all", "--reflog"], &range.0)?;
        let standing = standing(&fresh, commits.iter().map(|commit| commit.hash.clone()).collect());
        // A rebase's halfway commits are committed later than they were written.
        commits.retain(|commit| standing.contains(&commit.hash) && commit.time == commit.committed);
        self.without_copies(commits, known, &written)
    }

    /// Drops the commits that only put the files of an earlier, known one on another parent. A script that deletes
    /// merged worktrees makes such a one to ask Git whether the branch was squashed.
    fn without_copies(
        &self,
        commits: Vec<Commit>,
        known: &[String],
        written: &HashMap<String, Timestamp>,
    ) -> Result<Vec<String>> {
        if commits.is_empty() {
            return Ok(Vec::new());
        }
        let hashes = commits.iter().flat_map(|commit| commit.parents.iter().chain([&commit.hash]));
        let input = String::from_iter(hashes.chain(known).map(|hash| format!("{hash}^{{tree}} {hash}\n")));
        let listing = self.run(&["cat-file", "--batch-check=%(rest) %(objectname)"], &input)?;
        let trees = HashMap::from_iter(listing.lines().filter_map(|line| line.split_once(' ')));
        let tree_of = |hash: &String| trees.get(hash.as_str());
        let is_copy = |commit: &Commit| {
            let tree = tree_of(&commit.hash);
            let mut earlier = known.iter().filter(|&hash| written.get(hash) <= written.get(&commit.hash));
            tree != commit.parents.first().and_then(tree_of) && earlier.any(|hash| tree_of(hash) == tree)
        };
        Ok(commits.into_iter().filter(|commit| !is_copy(commit)).map(|commit| commit.hash).collect())
    }
}

/// The `orphans` among the `fresh` commits, which are in the order of their making, that cannot have been amended or
/// reset away. Either would show as a later commit on the same parent, and would take the commits on top with it.
fn standing(fresh: &[Commit], orphans: HashSet<String>) -> HashSet<&String> {
    let last_child = HashMap::from_iter(fresh.iter().map(|commit| (commit.parents.first(), &commit.hash)));
    let (mut standing, mut replaced) = (HashSet::default(), HashSet::default());
    for commit in fresh.iter().filter(|commit| orphans.contains(&commit.hash)) {
        let parent = commit.parents.first();
        if last_child[&parent] != &commit.hash || parent.is_some_and(|parent| replaced.contains(parent)) {
            replaced.insert(&commit.hash);
        } else {
            standing.insert(&commit.hash);
        }
    }
    standing
}

/// By hash, when each small object was written, if at `since` or later. The object `abcd…` is the file `ab/cd…`.
fn loose_objects(objects: &Path, since: Timestamp) -> HashMap<String, Timestamp> {
    let is_small = |file: &Path| file.metadata().is_ok_and(|it| it.len() <= MAX_COMMIT_BYTES);
    let mut written = HashMap::default();
    for folder in children(objects).into_iter().filter(|folder| modified(folder) >= Some(since)) {
        for file in children(&folder) {
            let Some(time) = modified(&file).filter(|&time| time >= since && is_small(&file)) else {
                continue;
            };
            written.insert(format!("{}{}", paths::name(&folder), paths::name(&file)), time);
        }
    }
    written.retain(|hash, _| super::files::is_hash(hash));
    written
}
