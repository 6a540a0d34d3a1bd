//! What a repository is known by, wherever it lies and whatever it is called.
//!
//! No single mark is enough. A move keeps the files' times, but a new clone does not. A clone has its origin,
//! but many repositories have none. Shared commits alone would join every project begun from one template.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

use super::remotes::{self, Address};
use crate::git::{Checkout, Git};
use crate::paths;

/// Git is run only at the first sight of a repository, and a hook may be waiting.
const GIT_PATIENCE: Duration = Duration::from_millis(500);
const MAX_REFLOG_LINE_BYTES: u64 = 4096;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Marks {
    /// When `git init` or `git clone` made this copy.
    pub born: Option<Timestamp>,
    pub origin: Option<Origin>,
    /// The first commit that this copy had checked out. Any other clone of the repository has it too.
    pub commit: Option<String>,
    is_clone: bool,
    /// Whether its first commit was made in this very copy, which therefore continues no other.
    pub is_original: bool,
}

/// Hashes of the main remote's address, which may hold a login or a name that is to be forgotten.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub address: u64,
    /// Stays the same when the repository goes to another host, or the host is reached by an alias.
    pub owner_and_name: u64,
    pub is_local: bool,
}

/// Whether a newcomer is the same repository as a known one.
#[derive(Debug, PartialEq)]
pub enum Kinship {
    Same,
    /// Only if the newcomer has this commit, which takes a run of Git to find out.
    SameIfItHas(String),
    Unrelated,
}

impl Marks {
    /// Reads a few small files, and runs nothing.
    pub fn read(folder: &Path, git_dir: &Path) -> Self {
        let born = birth_of(git_dir);
        let origin = Origin::read(folder, git_dir);
        let first = ReflogEntry::first_in(git_dir);
        let is_own_first_commit = |entry: &ReflogEntry| {
            entry.message.starts_with("commit (initial)")
                && born.is_some_and(|born| born.as_second() <= entry.second)
        };
        Self {
            born,
            origin,
            is_clone: first.as_ref().map_or(origin.is_some(), |entry| entry.message.starts_with("clone:")),
            is_original: first.as_ref().is_some_and(is_own_first_commit),
            commit: first.map(|entry| entry.commit),
        }
    }

    /// The same, but Git is asked for a commit if there is no reflog to read, as in a bare or reftable repository.
    pub fn examine(folder: &Path, checkout: &Checkout) -> Self {
        let mut marks = Self::read(folder, &checkout.common_dir);
        if marks.commit.is_none() {
            marks.commit =
                Git::new(checkout, GIT_PATIENCE).line(&["rev-parse", "--verify", "-q", "HEAD"]).ok();
        }
        marks
    }

    /// Whether the repository in `folder` still has these marks. Every event pays for this check.
    pub fn are_current(&self, folder: &Path, git_dir: &Path) -> bool {
        self.born == birth_of(git_dir)
            && self.origin == Origin::read(folder, git_dir)
            && (self.commit.is_some() || ReflogEntry::first_in(git_dir).is_none())
    }

    /// Whether the copy that had these marks has left `folder`.
    pub fn have_left(&self, folder: &Path) -> bool {
        git_dir_of(folder).is_none_or(|git_dir| birth_of(&git_dir) != self.born)
    }

    /// Whether `newcomer` is this very copy, had it been moved, or copied by a tool that resets the files' times.
    pub fn match_copy(&self, newcomer: &Self) -> bool {
        let began_alike = self.commit.is_some() && self.commit == newcomer.commit;
        // Archives and some file systems keep only whole seconds, which two repositories can share.
        let is_telling = |born: Timestamp| born.subsec_nanosecond() != 0 || began_alike;
        let was_moved = self.born == newcomer.born && self.born.is_some_and(is_telling);
        let was_copied = began_alike && self.origin == newcomer.origin && !newcomer.is_original;
        was_moved || was_copied
    }

    /// Whether `newcomer`, which lies in `folder`, is another clone of this repository.
    pub fn kinship(&self, newcomer: &Self, folder: &Path, has_left: impl Fn() -> bool) -> Kinship {
        let may_be_clone = match (self.origin, newcomer.origin) {
            (Some(known), Some(new)) if known == new && !known.is_local => {
                let is_fresh_start = newcomer.is_original && has_left();
                return if is_fresh_start { Kinship::Unrelated } else { Kinship::Same };
            }
            (Some(known), Some(new)) => known.owner_and_name == new.owner_and_name,
            // This one may have been pushed somewhere since it was last seen.
            (None, Some(new)) => !self.is_clone && newcomer.is_clone && (new.is_local || has_left()),
            (Some(known), None) => known == Origin::of(&Address::Local(folder.to_owned())),
            (None, None) => false,
        };
        match &self.commit {
            Some(commit) if may_be_clone => Kinship::SameIfItHas(commit.clone()),
            _ => Kinship::Unrelated,
        }
    }
}

impl Origin {
    fn read(folder: &Path, git_dir: &Path) -> Option<Self> {
        let main_remote = |folder: &Path, git_dir: &Path| remotes::read(folder, git_dir).into_iter().next();
        let address = main_remote(folder, git_dir)?;
        // A clone of a checkout on this disk comes from wherever that one came from.
        let further = match &address {
            Address::Local(source) => {
                Checkout::at(source).and_then(|checkout| main_remote(source, &checkout.common_dir))
            }
            Address::Network { .. } => None,
        };
        Some(Self::of(&further.unwrap_or(address)))
    }

    fn of(address: &Address) -> Self {
        let whole = match address {
            Address::Network { host, path } => format!("{host}/{path}"),
            Address::Local(path) => paths::key(path).into_owned(),
        };
        Self {
            address: XxHash3_64::oneshot(whole.as_bytes()),
            owner_and_name: XxHash3_64::oneshot(address.owner_and_name().as_bytes()),
            is_local: matches!(address, Address::Local(_)),
        }
    }
}

/// Those of `commits` that a repository has.
pub fn commits_in(checkout: &Checkout, commits: &[&str]) -> Vec<String> {
    let arguments = ["cat-file", "--buffer", "--batch-check=%(objectname)"];
    let answers = Git::new(checkout, GIT_PATIENCE).run(&arguments, &(commits.join("\n") + "\n"));
    // The line of a commit that is not there ends in " missing".
    answers.unwrap_or_default().lines().filter(|line| !line.contains(' ')).map(str::to_owned).collect()
}

/// The shared Git folder of the repository whose main folder is `folder`, which may be a bare one.
pub fn git_dir_of(folder: &Path) -> Option<PathBuf> {
    let bare =
        || [folder.join(".bare"), folder.to_owned()].into_iter().find(|dir| dir.join("HEAD").is_file());
    Checkout::at(folder).map(|checkout| checkout.common_dir).or_else(bare)
}

/// Git writes `description` once. Its time survives a move to another disk, which an inode does not.
fn birth_of(git_dir: &Path) -> Option<Timestamp> {
    let described = fs::metadata(git_dir.join("description")).and_then(|file| file.modified());
    let time = described.or_else(|_| fs::metadata(git_dir)?.created());
    time.ok()?.try_into().ok()
}

struct ReflogEntry {
    commit: String,
    second: i64,
    message: String,
}

impl ReflogEntry {
    /// A line reads `OLD NEW Name <address> SECONDS ZONE`, then a tab and the message.
    fn first_in(git_dir: &Path) -> Option<Self> {
        let path = git_dir.join("logs").join("HEAD");
        let file = path.is_file().then(|| File::open(&path))?.ok()?;
        let mut line = Vec::new();
        BufReader::new(file.take(MAX_REFLOG_LINE_BYTES)).read_until(b'\n', &mut line).ok()?;
        let line = String::from_utf8_lossy(&line);
        let (fields, message) = line.split_once('\t').unwrap_or((line.trim_end(), ""));
        Some(Self {
            commit: fields.split(' ').nth(1)?.to_owned(),
            second: fields.rsplit(' ').nth(1)?.parse().ok()?,
            message: message.to_owned(),
        })
    }
}
