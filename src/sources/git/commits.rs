//! Turns commits into changes. A commit's id is one that a rebase, a pull or a second machine does not change.

use std::path::Path;

use anyhow::Result;
use foldhash::HashMap;

use super::history::{FoundCommits, RefsAndReflogs};
use super::worktree::HeadMove;
use crate::event::details::{CommitRevision, GitCommit};
use crate::event::{Change, Event, Revision};
use crate::git::log::Commit;
use crate::sources::Skip;

/// One hash of a commit. A rebase, or an amend that keeps the subject, makes another version with the same id.
struct Version<'a> {
    commit: &'a Commit,
    is_new: bool,
    stands: bool,
    is_skipped: bool,
    /// The command that made it, such as `git commit`, if this scan saw that.
    head_move: Option<&'a HeadMove>,
}

pub(super) fn changes(read: &RefsAndReflogs, found: &FoundCommits, skip: &dyn Skip) -> Result<Vec<Change>> {
    let skipped = read.skipped_commits(skip)?;
    let mut changes = Vec::new();
    for (event, versions) in versions_by_commit(read, found, skip) {
        if versions.iter().any(|version| skipped.contains(&version.commit.hash)) {
            continue;
        }
        let stands = versions.iter().any(|version| version.stands);
        let was_rewritten = versions.iter().any(|version| !version.stands);
        let recordable = versions.iter().filter(|version| !version.is_skipped);
        let Some(best) = recordable.max_by_key(|version| (version.stands, version.commit.committed)) else {
            continue;
        };

        let head_move = versions.iter().find_map(|version| version.head_move);
        let (root, branch) = place(best.commit, head_move, read, found);
        let Some(files) = skip.files_left(root, best.commit) else { continue };
        let files: Vec<_> = files.into_iter().take(GitCommit::MOST_FILES).map(String::from).collect();
        let mut revision = CommitRevision { dropped: (!stands).then_some(true), ..CommitRevision::default() };
        if was_rewritten && best.stands {
            revision.head = Some(best.commit.hash.clone());
            revision.body = Some(best.commit.body.clone());
            revision.files = best.is_new.then(|| files.clone());
        }
        let revision = Change::Revise(Revision::new(&event.id, event.time(), &revision));

        // A dropped commit is recorded only if we saw the user make it. The others are a rebase's halfway commits,
        // or were dropped before first sight.
        if best.is_new && (stands || head_move.is_some_and(|head_move| !head_move.is_old)) {
            let (head, body) = (Some(best.commit.hash.clone()), best.commit.body.clone());
            let details = GitCommit { head, body, files, dropped: !stands };
            let event = event.with_text(&best.commit.subject).with_details(&details);
            changes.push(Change::Seen(read.placed(event, root, branch)));
        }
        if was_rewritten || best.is_new && found.may_have_returned {
            changes.push(revision);
        }
    }
    Ok(changes)
}

/// For each commit, oldest first, an event with only its id, and its versions.
fn versions_by_commit<'a>(
    read: &'a RefsAndReflogs,
    found: &'a FoundCommits,
    skip: &dyn Skip,
) -> Vec<(Event, Vec<Version<'a>>)> {
    let committing = read.head_moves.iter().filter(|head_move| head_move.entry.makes_commit());
    let head_moves: HashMap<_, _> = committing.map(|head_move| (&head_move.entry.to, head_move)).collect();
    let by_hash: HashMap<_, _> =
        found.new.iter().chain(&found.earlier).map(|commit| (&commit.hash, commit)).collect();
    let is_jujutsu = read.git.checkout.root.join(".jj").is_dir();

    let mut commits: Vec<(Event, Vec<Version>)> = Vec::new();
    let mut places = HashMap::default();
    let earlier = found.earlier.iter().rev().map(|commit| (commit, false));
    for (commit, is_new) in earlier.chain(found.new.iter().rev().map(|commit| (commit, true))) {
        // Jujutsu keeps the working copy as a commit with no subject, and rewrites it at every command.
        if commit.subject.is_empty() && (is_jujutsu || is_new && commit.files.is_empty()) {
            continue;
        }
        // A script may make several commits with one subject in one second, and each needs an id of its own.
        let alike =
            before_in_its_second(commit, &by_hash).filter(|earlier| earlier.subject == commit.subject);
        let event = commit.bare_event(&found.first_commit, alike.count());
        let place = *places.entry(event.id.clone()).or_insert(commits.len());
        if place == commits.len() {
            commits.push((event, Vec::new()));
        }
        commits[place].1.push(Version {
            commit,
            is_new,
            stands: !found.left.contains(&commit.hash),
            is_skipped: skip.version(commit),
            head_move: head_moves.get(&commit.hash).copied(),
        });
    }
    // Git lists the commits of one second in any order, when several of them are tips.
    commits.sort_by_cached_key(|(event, versions)| {
        (event.time(), before_in_its_second(versions[0].commit, &by_hash).count())
    });
    commits
}

/// The commits before it in its chain that have the same second, the nearest first.
fn before_in_its_second<'a>(
    commit: &'a Commit,
    by_hash: &'a HashMap<&String, &'a Commit>,
) -> impl Iterator<Item = &'a Commit> {
    let parent_of = |child: &Commit| by_hash.get(child.parents.first()?).copied();
    let ancestors = std::iter::successors(parent_of(commit), move |child| parent_of(child));
    ancestors.take_while(|ancestor| ancestor.time == commit.time)
}

/// The worktree and the branch where a commit was made, or else those that lead to it.
fn place<'a>(
    commit: &Commit,
    head_move: Option<&'a HeadMove>,
    read: &'a RefsAndReflogs,
    found: &'a FoundCommits,
) -> (&'a Path, Option<&'a str>) {
    if let Some(head_move) = head_move {
        return (&head_move.root, head_move.branch.as_deref());
    }
    if let Some(branch) = found.branch_of.get(&commit.hash) {
        return (read.root_on(Some(branch)), Some(branch));
    }
    let tip = Some(&commit.reached_by);
    match read.worktrees.iter().find(|worktree| worktree.head.as_ref() == tip) {
        Some(worktree) => (&worktree.checkout.root, worktree.branch.as_deref()),
        None => (read.root_on(None), None),
    }
}
