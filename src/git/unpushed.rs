//! The branches that were left behind: no worktree has them checked out, and no remote has the user's work on them.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use jiff::Timestamp;

use super::Git;
use super::log::{Commit, CommitRange, since_option};

/// So many of the latest branches are looked at, and so many later commits that may hold their work.
const MOST_BRANCHES: usize = 20;
const MOST_LATER_COMMITS: &str = "--max-count=2000";
const LOG_OF_CHANGES: [&str; 6] = ["log", "--stdin", "--raw", "--no-abbrev", "--no-renames", "--no-notes"];

impl Git<'_> {
    /// Each branch with the user's own commits since then, the latest first. A commit counts for one branch only.
    pub fn unpushed_branches(
        &self,
        extra_emails: &[String],
        since: Timestamp,
    ) -> Result<Vec<(String, Vec<Commit>)>> {
        let refs = self.refs()?;
        let worktrees = self.checkout.worktrees();
        let heads = worktrees.iter().filter_map(|worktree| Git::new(worktree, self.time_left()).head());
        let elsewhere: HashSet<_> = heads.chain(refs.remote.values().cloned()).collect();
        // A branch whose upstream is gone was pushed, and then merged or given up.
        let settings = self.checkout.settings();
        let is_gone = |branch: &str| {
            settings
                .upstream(branch)
                .is_some_and(|it| !it.starts_with("./") && !refs.remote.contains_key(&it))
        };
        let is_left = |(name, tip): &(&String, &String)| !elsewhere.contains(*tip) && !is_gone(name);
        let names: BTreeMap<_, _> =
            refs.local.iter().filter(is_left).map(|(name, tip)| (tip, name)).collect();
        if names.is_empty() || !self.checkout.has_remote() {
            return Ok(Vec::new());
        }
        let Some(authors) = self.authors(extra_emails)? else { return Ok(Vec::new()) };
        let range = CommitRange::from(names.keys().copied()).without(&elsewhere);
        let commits = self.log_by(&authors, &range, Some(since))?;
        let Some(oldest) = commits.iter().map(|commit| commit.time).min() else { return Ok(Vec::new()) };
        let mut branches: Vec<(String, Vec<Commit>)> = Vec::new();
        for commit in commits {
            let Some(&name) = names.get(&commit.reached_by) else { continue };
            match branches.iter_mut().find(|(known, _)| known == name) {
                Some((_, commits)) => commits.push(commit),
                None => branches.push((name.clone(), vec![commit])),
            }
        }
        branches.truncate(MOST_BRANCHES);
        let later = self.changes(&["--format=%B", &since_option(oldest), MOST_LATER_COMMITS], &elsewhere);
        branches.retain(|(_, commits)| !self.is_copied(commits, &later));
        Ok(branches)
    }

    /// A squash, a rebase or a cherry-pick makes new commits, which repeat the subjects or the files' contents.
    fn is_copied(&self, commits: &[Commit], later: &str) -> bool {
        let is_subject = |line: &str, subject: &str| {
            let rest = line.trim_start_matches(['*', ' ']).strip_prefix(subject);
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(" (#"))
        };
        if commits.iter().all(|commit| later.lines().any(|line| is_subject(line, &commit.subject))) {
            return true;
        }
        let own =
            self.changes(&["--format=", "--no-walk=unsorted"], commits.iter().map(|commit| &commit.hash));
        let later: HashSet<_> = contents(later).collect();
        let mut paths = HashSet::new();
        contents(&own).filter(|(path, _)| paths.insert(*path)).all(|file| later.contains(&file))
            && !paths.is_empty()
    }

    /// Nothing if Git cannot tell, as in a partial clone.
    fn changes<'a>(&self, options: &[&str], tips: impl IntoIterator<Item = &'a String>) -> String {
        self.run(&[&LOG_OF_CHANGES, options, &["--"]].concat(), &CommitRange::from(tips).0)
            .unwrap_or_default()
    }
}

/// The path and the new blob in each line such as `:100644 100644 OLD NEW M<tab>PATH`.
fn contents(log: &str) -> impl Iterator<Item = (&str, &str)> {
    log.lines().filter_map(|line| {
        let (fields, path) = line.strip_prefix(':')?.split_once('\t')?;
        Some((path, fields.split(' ').nth(3)?))
    })
}
