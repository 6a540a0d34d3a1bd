//! Git as it is now, read within a deadline. None of it has passed the recorder, so the privacy rules are applied here.

use std::time::Duration;

use jiff::Timestamp;
use serde::Serialize;

use crate::event::details::GitCommit;
use crate::event::{Event, Kind};
use crate::git::log::Commit;
use crate::git::status::Status;
use crate::git::{Checkout, Git, Stash};
use crate::privacy::Gate;
use crate::report::Records;
use crate::report::describe::status_of;

const UNPUSHED: [&str; 3] = ["HEAD", "--not", "--remotes"];
const NAMED_STASHES: usize = 5;

#[derive(Default, Serialize)]
pub struct GitNow {
    #[serde(flatten)]
    pub status: Status,
    pub head_subject: Option<String>,
    /// How many commits are on no remote, and the latest of them.
    pub unpushed: usize,
    pub unpushed_subjects: Vec<String>,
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
            let mut status = Status::read(checkout, deadline, is_shown).ok()?;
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
        let commits = self.git.log(&selection, "").unwrap_or_default();
        let subjects: Vec<_> = commits.iter().map(|commit| self.subject(commit)).collect();
        GitNow {
            head_subject: subjects.first().cloned().flatten(),
            unpushed,
            unpushed_subjects: subjects.into_iter().flatten().take(unpushed).collect(),
            ..GitNow::default()
        }
    }

    fn unpushed_count(&self) -> Option<usize> {
        let config = crate::fs::read_text(&self.git.checkout.common_dir.join("config")).ok()??;
        // With no remote there is nowhere to push to.
        if !config.contains("[remote ") {
            return None;
        }
        self.git.line(&[&["rev-list", "--count"], &UNPUSHED[..], &["--"]].concat()).ok()?.parse().ok()
    }

    fn subject(&self, commit: &Commit) -> Option<String> {
        self.gate.privacy.exclusions.visible_files(&self.git.checkout.root, commit)?;
        let details = GitCommit { head: Some(commit.hash.clone()), ..GitCommit::default() };
        self.admitted(Event::new(Kind::GitCommit).at(commit.time).with_details(&details), &commit.subject)
    }

    fn stashes(&self) -> Vec<StashName> {
        let stashes = self.git.stashes().unwrap_or_default();
        let name = |(number, stash): (usize, &Stash)| {
            let shown = |text: &Option<String>| {
                self.admitted(Event::new(Kind::GitAction).at(stash.time), text.as_ref()?)
            };
            StashName { number, name: shown(&stash.name), branch: shown(&stash.branch), time: stash.time }
        };
        stashes.iter().enumerate().take(NAMED_STASHES).map(name).collect()
    }

    /// The text as the recorder would store it, if it would.
    fn admitted(&self, event: Event, text: &str) -> Option<String> {
        let mut event = event.with_text(self.gate.mask(text)).with_path(&self.git.checkout.root);
        event.project = Some(self.project.to_owned());
        self.gate.admits(&event).then_some(event.text)?
    }
}
