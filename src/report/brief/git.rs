//! Git as it is now, read within a deadline. None of it has passed the recorder, so the privacy rules are applied here.

use std::time::Duration;

use jiff::Timestamp;
use serde::Serialize;

use crate::event::details::GitCommit;
use crate::event::{Event, Kind};
use crate::git::log::Commit;
use crate::git::status::TreeStatus;
use crate::git::{Checkout, Git, Stash};
use crate::privacy::Gate;
use crate::report::describe::{NAME_BYTES, status_of};
use crate::report::{Records, Voice};
use crate::store::DAY_MS;
use crate::store::forgotten::git_label;
use crate::text::count;

const UNPUSHED: [&str; 3] = ["HEAD", "--not", "--remotes"];
const NAMED_STASHES: usize = 5;
const NAMED_BRANCHES: usize = 3;
/// A branch is stale this long after its last commit. It counts back from the last work, so that a holiday loses none.
const BRANCH_LIFE_MS: i64 = 30 * DAY_MS;

#[derive(Default, Serialize)]
pub struct GitNow {
    #[serde(flatten)]
    pub status: TreeStatus,
    pub head_subject: Option<String>,
    /// How many commits are on no remote, and the latest of them.
    pub unpushed: usize,
    pub unpushed_subjects: Vec<String>,
    /// Those that no worktree has checked out. The start hook has no time to look for them.
    pub unpushed_branches: Vec<UnpushedBranch>,
    /// The latest stashes.
    pub stash_names: Vec<StashName>,
    /// The time of the `git_state` event that stands in when Git did not answer.
    pub as_of: Option<Timestamp>,
}

#[derive(Serialize)]
pub struct StashName {
    /// As in `stash@{0}`.
    pub number: usize,
    pub name: Option<String>,
    pub branch: Option<String>,
    pub time: Timestamp,
}

#[derive(Serialize)]
pub struct UnpushedBranch {
    /// `None` if the privacy rules hide it.
    pub branch: Option<String>,
    pub commits: usize,
}

impl UnpushedBranch {
    /// The latest first. There are none if Git does not answer in time.
    pub fn all(
        records: &Records,
        project: &str,
        checkout: &Checkout,
        last_work: Option<i64>,
        deadline: Duration,
    ) -> Vec<Self> {
        let live =
            LiveGit { gate: &Gate::load(records.config()), project, git: Git::new(checkout, deadline) };
        let since = last_work.unwrap_or(records.clock.now.as_millisecond()) - BRANCH_LIFE_MS;
        let since = Timestamp::from_millisecond(since).unwrap_or_default();
        let branches = live.git.unpushed_branches(&records.config().settings.git_emails, since);
        let told = |(name, commits): (String, Vec<Commit>)| Self {
            branch: live.admitted(Event::new(Kind::GitAction).at(commits[0].time), &name),
            commits: commits.len(),
        };
        branches.unwrap_or_default().into_iter().map(told).collect()
    }

    /// `3 unpushed commits on raw, hashes`, or nothing if there are none.
    pub fn words(branches: &[Self], voice: &Voice) -> Option<String> {
        let commits = branches.iter().map(|branch| branch.commits).reduce(usize::saturating_add)?;
        let named = branches.iter().filter_map(|it| it.branch.as_deref()).take(NAMED_BRANCHES);
        let mut names: Vec<_> = named.map(|name| voice.show(name, NAME_BYTES)).collect();
        if branches.len() > names.len() {
            names.push(count(branches.len() - names.len(), "other branch"));
        }
        Some(format!("{} on {}", count(commits, "unpushed commit"), names.join(", ")))
    }
}

impl GitNow {
    pub fn as_recorded(state: &Event) -> Self {
        let status = status_of(state);
        Self { unpushed: status.ahead, status, as_of: Some(state.time()), ..Self::default() }
    }

    /// `None` if Git does not answer in time.
    pub fn read(records: &Records, project: &str, checkout: &Checkout, deadline: Duration) -> Option<Self> {
        let gate = &Gate::load(records.config());
        let live = LiveGit { gate, project, git: Git::new(checkout, deadline) };
        std::thread::scope(|threads| {
            let commits = threads.spawn(|| live.commits());
            let is_shown = |path: &str| !gate.privacy.exclusions.hides_path(&checkout.root.join(path));
            let mut status = TreeStatus::read(checkout, deadline, is_shown).ok()?;
            for text in status.changed.iter_mut().chain(&mut status.branch).chain(&mut status.upstream) {
                *text = gate.mask(text).into_owned();
            }
            let stash_names = if status.stashes > 0 { live.stashes() } else { Vec::new() };
            Some(Self { status, stash_names, ..commits.join().ok()? })
        })
    }
}

struct LiveGit<'a> {
    gate: &'a Gate,
    project: &'a str,
    git: Git<'a>,
}

impl LiveGit<'_> {
    fn commits(&self) -> GitNow {
        let unpushed = self.unpushed_count().unwrap_or(0);
        let selection = if unpushed > 0 { [&["-3"], &UNPUSHED[..]].concat() } else { vec!["-1", "HEAD"] };
        // Listing a large commit's files is slow, and they only tell whether it is hidden.
        let log =
            if self.gate.privacy.exclusions.hides_any_path() { Git::log } else { Git::log_without_files };
        let commits = log(&self.git, &selection, "").unwrap_or_default();
        let subjects: Vec<_> = commits.iter().map(|commit| self.subject(commit)).collect();
        GitNow {
            head_subject: subjects.first().cloned().flatten(),
            unpushed,
            unpushed_subjects: subjects.into_iter().flatten().take(unpushed).collect(),
            ..GitNow::default()
        }
    }

    fn unpushed_count(&self) -> Option<usize> {
        // With no remote there is nowhere to push to.
        if !self.git.checkout.has_remote() {
            return None;
        }
        self.git.line(&[&["rev-list", "--count"], &UNPUSHED[..], &["--"]].concat()).ok()?.parse().ok()
    }

    fn subject(&self, commit: &Commit) -> Option<String> {
        self.gate.privacy.exclusions.visible_files(&self.git.checkout.root, commit)?;
        if self.gate.was_made_in_pause(commit) {
            return None;
        }
        self.admitted(git_label(commit.time, &self.gate.mask(&commit.subject)), &commit.subject)?;
        let details = GitCommit { head: Some(commit.hash.clone()), ..GitCommit::default() };
        self.admitted(Event::new(Kind::GitCommit).at(commit.time).with_details(&details), &commit.subject)
    }

    fn stashes(&self) -> Vec<StashName> {
        let stashes = self.git.stashes().unwrap_or_default();
        let name = |(number, stash): (usize, &Stash)| {
            let shown = |text: &Option<String>| {
                let text = text.as_ref()?;
                self.admitted(git_label(stash.time, text), text)
            };
            StashName { number, name: shown(&stash.name), branch: shown(&stash.branch), time: stash.time }
        };
        stashes.iter().enumerate().take(NAMED_STASHES).map(name).collect()
    }

    /// The text as the recorder would store it, if it would.
    fn admitted(&self, event: Event, text: &str) -> Option<String> {
        let mut event = event.with_text(text).with_path(&self.git.checkout.root);
        event.project = Some(self.project.to_owned());
        self.gate.admits(&event).then(|| self.gate.mask(text).into_owned())
    }
}
