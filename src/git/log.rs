//! Commits, as `git log` lists them.

use anyhow::Result;
use foldhash::HashMap;
use jiff::Timestamp;

use super::authors::Authors;
use super::{Git, files};
use crate::event::{Event, Kind};

const MAX_FILES: usize = 1000;

const LOG: [&str; 10] = [
    "log",
    "--format=%x00%x00%H%x00%P%x00%ae%x00%at%x00%ct%x00%S%x00%s%x00%b%x00",
    "-z",
    "--root",
    "--no-renames",
    "--no-ext-diff",
    "--no-textconv",
    "--no-notes",
    "--no-use-mailmap",
    "--ignore-missing",
];

#[derive(Clone, Debug, PartialEq)]
pub struct Commit {
    pub hash: String,
    pub parents: Vec<String>,
    /// The author's address and time, which a rebase keeps.
    pub email: String,
    pub time: Timestamp,
    /// When this version of it was made.
    pub committed: Timestamp,
    /// The revision through which the commit was reached.
    pub reached_by: String,
    pub subject: String,
    /// The rest of the message.
    pub body: Option<String>,
    /// The first thousand: one commit may bring in a whole tree.
    pub files: Vec<String>,
}

impl Commit {
    /// An event with only its time and its id, which a rebase, a pull or a second machine does not change.
    /// `number` counts the commits just before it that have the same second and subject.
    pub fn bare_event(&self, first_commit: &str, number: usize) -> Event {
        let (time, number) = (self.time.to_string(), number.to_string());
        let identity = [first_commit, &self.email, &time, &self.subject, &number];
        Event::identified(Kind::GitCommit, self.time, &identity)
    }
}

/// The commits that some hashes lead to and others do not.
#[derive(Default)]
pub struct CommitRange(pub(super) String);

impl CommitRange {
    pub fn from<'a>(tips: impl IntoIterator<Item = &'a String>) -> Self {
        Self(tips.into_iter().map(|hash| format!("{hash}\n")).collect())
    }

    #[must_use]
    pub fn without<'a>(mut self, tips: impl IntoIterator<Item = &'a String>) -> Self {
        self.0.extend(tips.into_iter().map(|hash| format!("^{hash}\n")));
        self
    }
}

impl Git<'_> {
    /// The commits that `git log` selects with these arguments and this input, with their files.
    pub fn log(&self, selection: &[&str], input: &str) -> Result<Vec<Commit>> {
        let mut commits = self.log_without_files(&[&["--name-only"], selection].concat(), input)?;
        // To Git, the oldest commit of a shallow clone adds every file.
        let shallow = files::text(&self.checkout.common_dir.join("shallow")).unwrap_or_default();
        for commit in commits.iter_mut().filter(|commit| shallow.contains(&commit.hash)) {
            commit.files.clear();
        }
        Ok(commits)
    }

    pub fn log_without_files(&self, selection: &[&str], input: &str) -> Result<Vec<Commit>> {
        Ok(parse_commits(&self.run(&[&LOG, selection, &["--"]].concat(), input)?))
    }

    /// The commits that these authors wrote at `since` or later, newest first, with their files.
    ///
    /// Git's own `--since` will not do: it stops at the first old committer date, and misses all behind it.
    pub fn commits(&self, authors: &Authors, range: &CommitRange, since: Timestamp) -> Result<Vec<Commit>> {
        let mut commits = self.log_by(authors, range, None)?;
        commits.retain(|commit| commit.time >= since);
        if commits.is_empty() {
            return Ok(commits);
        }
        let list = |commits: &[Commit]| {
            let hashes = CommitRange::from(commits.iter().map(|commit| &commit.hash));
            self.log(&["--no-walk=unsorted", "--stdin"], &hashes.0)
        };
        let listed = match list(&commits) {
            // A partial clone may lack the trees of some commits, and we fetch nothing.
            Err(_) if self.checkout.settings().is_partial_clone() && self.has_time_left() => {
                commits.chunks(1).flat_map(|commit| list(commit).unwrap_or_default()).collect()
            }
            listed => listed?,
        };
        let mut files: HashMap<_, _> = listed.into_iter().map(|commit| (commit.hash, commit.files)).collect();
        for commit in &mut commits {
            commit.files = files.remove(&commit.hash).unwrap_or_default();
        }
        Ok(commits)
    }

    /// The same without files. With `back_to`, only as far back as committer dates reach that, which keeps it quick.
    pub fn log_by(
        &self,
        authors: &Authors,
        range: &CommitRange,
        back_to: Option<Timestamp>,
    ) -> Result<Vec<Commit>> {
        let mut options: Vec<_> = authors.0.iter().map(|author| format!("--author={author}")).collect();
        options.extend(back_to.map(since_option));
        let mut selection = vec!["--stdin", "--fixed-strings", "--regexp-ignore-case"];
        selection.extend(options.iter().map(String::as_str));
        self.log_without_files(&selection, &range.0)
    }

    /// Everybody's commits, without files.
    pub fn all_commits(&self, range: &CommitRange) -> Result<Vec<Commit>> {
        self.log_without_files(&["--stdin"], &range.0)
    }

    /// The commit at the end of the chain of first parents from `tip`, which all whole clones share.
    pub fn first_commit(&self, tip: &str) -> Result<String> {
        self.line(&["rev-list", "--first-parent", "--max-parents=0", tip, "--"])
    }
}

/// Only NUL sets fields apart, since a subject or a file name can hold any other character.
pub fn parse_commits(output: &str) -> Vec<Commit> {
    let mut commits = Vec::new();
    let mut fields = output.split('\0').peekable();
    while let Some(hash) = fields.find(|field| !field.trim().is_empty()) {
        let header: Vec<_> = fields.by_ref().take(8).collect();
        // The last is the format's own terminator.
        let [parents, email, time, committed, reached_by, subject, body, ..] = header[..] else { break };
        let mut files = Vec::new();
        while let Some(file) = fields.next_if(|file| !file.is_empty()) {
            // A line break comes before the first file.
            let file = if files.is_empty() { file.strip_prefix('\n').unwrap_or(file) } else { file };
            if files.len() < MAX_FILES {
                files.push(file.to_owned());
            }
        }
        let Some(time) = seconds(time) else { continue };
        commits.push(Commit {
            hash: hash.to_owned(),
            parents: parents.split_whitespace().map(String::from).collect(),
            email: email.to_lowercase(),
            time,
            committed: seconds(committed).unwrap_or(time),
            reached_by: reached_by.to_owned(),
            subject: subject.to_owned(),
            body: Some(body.trim().replace("\r\n", "\n")).filter(|body| !body.is_empty()),
            files,
        });
    }
    commits
}

pub(super) fn since_option(time: Timestamp) -> String {
    format!("--since={}", time.strftime("%F %T +0000"))
}

pub(super) fn seconds(text: &str) -> Option<Timestamp> {
    Timestamp::from_second(text.parse().ok()?).ok()
}
