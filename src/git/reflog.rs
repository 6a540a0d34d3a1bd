//! The reflogs, which tell what the user did, and the stashes, which are one of them.

use std::path::PathBuf;

use anyhow::Result;
use foldhash::HashSet;
use jiff::Timestamp;

use super::files::{self, is_hash};
use super::log::seconds;
use super::{Checkout, Git};

pub const HEAD: &str = "HEAD";
pub const STASH: &str = "refs/stash";

/// How much of the end of one reflog is read: some five thousand entries.
const MAX_BYTES: u64 = 1 << 20;
const LAST_ENTRY_BYTES: u64 = 4096;

#[derive(Clone, Debug, PartialEq)]
pub struct ReflogEntry {
    /// The ref's full name.
    pub name: String,
    /// Where it stood before, unless it is new.
    pub from: Option<String>,
    pub to: String,
    pub time: Timestamp,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Stash {
    pub branch: Option<String>,
    /// What the user called it. Git's own description quotes a commit's subject, which may not be ours to keep.
    pub name: Option<String>,
    pub time: Timestamp,
}

impl Checkout {
    /// The file of a reflog, in the usual format.
    pub fn reflog_file(&self, name: &str) -> PathBuf {
        let git_dir = if name == HEAD { &self.git_dir } else { &self.common_dir };
        git_dir.join("logs").join(name)
    }

    /// When its head last moved, as by a commit or a checkout. `None` without a reflog in the usual format.
    pub fn last_move(&self) -> Option<Timestamp> {
        let end = files::lossy_text(&self.reflog_file(HEAD), LAST_ENTRY_BYTES);
        Some(parse_line(HEAD, end.lines().next_back()?)?.time)
    }
}

impl ReflogEntry {
    /// Whether its command made the commit that it leads to, and did not only move there.
    pub fn makes_commit(&self) -> bool {
        let verb = self.message.split([' ', ':']).next();
        matches!(verb, Some("commit" | "cherry-pick" | "revert" | "am"))
            && self.message != "cherry-pick: fast-forward"
            || self.message.contains(": Merge made by ")
    }
}

impl Git<'_> {
    /// The entries of these refs, each ref's oldest first. A ref that does not exist has none.
    pub fn reflogs(&self, names: &[impl AsRef<str>]) -> Result<Vec<ReflogEntry>> {
        if self.checkout.has_reftable() && !names.is_empty() {
            return self.walk_reflogs(names);
        }
        let mut entries = Vec::new();
        for name in names.iter().map(AsRef::as_ref) {
            let text = files::lossy_text(&self.checkout.reflog_file(name), MAX_BYTES);
            entries.extend(text.lines().filter_map(|line| parse_line(name, line)));
        }
        Ok(entries)
    }

    /// The hashes of the commits that were made in this checkout, as far as its reflog goes.
    pub fn commits_made_here(&self) -> Result<HashSet<String>> {
        let entries = self.reflogs(&[HEAD])?.into_iter();
        Ok(entries.filter(ReflogEntry::makes_commit).map(|entry| entry.to).collect())
    }

    /// Git does not print where a ref stood before, so that is taken from the entry before.
    fn walk_reflogs(&self, names: &[impl AsRef<str>]) -> Result<Vec<ReflogEntry>> {
        let args = [
            "log",
            "--walk-reflogs",
            "--date=unix",
            "--format=%H %gD %gs",
            "--max-count=5000",
            "--ignore-missing",
            "--stdin",
            "--",
        ];
        let input: String = names.iter().map(|name| format!("{}\n", name.as_ref())).collect();
        let mut entries: Vec<_> = self.run(&args, &input)?.lines().rev().filter_map(parse_walked).collect();
        entries.sort_by(|a, b| a.name.cmp(&b.name));
        for at in 1..entries.len() {
            if entries[at - 1].name == entries[at].name {
                entries[at].from = Some(entries[at - 1].to.clone());
            }
        }
        Ok(entries)
    }

    /// Newest first.
    pub fn stashes(&self) -> Result<Vec<Stash>> {
        Ok(self.reflogs(&[STASH])?.iter().rev().map(Stash::of).collect())
    }
}

impl Stash {
    /// Git writes `On BRANCH: NAME`, or `WIP on BRANCH: HASH SUBJECT`. Other programs write only a name.
    pub fn of(entry: &ReflogEntry) -> Self {
        let (place, words) = entry.message.split_once(": ").unwrap_or_default();
        let (branch, name) = match (place.strip_prefix("WIP on "), place.strip_prefix("On ")) {
            (Some(branch), _) => (Some(branch), None),
            (_, Some(branch)) => (Some(branch), Some(words)),
            _ => (None, Some(entry.message.as_str())),
        };
        Self {
            branch: branch.filter(|&branch| branch != "(no branch)").map(String::from),
            name: name.map(String::from),
            time: entry.time,
        }
    }
}

/// From a line of a reflog's file: `FROM TO NAME <EMAIL> SECONDS ZONE`, a tab and the message.
pub fn parse_line(name: &str, line: &str) -> Option<ReflogEntry> {
    let (fields, message) = line.split_once('\t').unwrap_or((line, ""));
    let mut fields = fields.split(' ');
    let from = fields.next().filter(|hash| is_hash(hash))?;
    let to = fields.next().filter(|hash| is_hash(hash))?;
    let existing = |hash: &str| hash.bytes().any(|digit| digit != b'0').then(|| hash.to_owned());
    Some(ReflogEntry {
        name: name.to_owned(),
        from: existing(from),
        to: existing(to)?,
        time: seconds(fields.nth_back(1)?)?,
        message: message.trim().to_owned(),
    })
}

/// From `HASH NAME@{SECONDS} MESSAGE`.
fn parse_walked(line: &str) -> Option<ReflogEntry> {
    let (hash, rest) = line.split_once(' ')?;
    let (name, rest) = rest.split_once("@{")?;
    let (time, message) = rest.split_once('}')?;
    Some(ReflogEntry {
        name: name.to_owned(),
        from: None,
        to: hash.to_owned(),
        time: seconds(time)?,
        message: message.trim().to_owned(),
    })
}
