//! The commits that hold a turn's edits.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::path_in_checkout;
use crate::event::details::{GitCommit, Turn};
use crate::event::{Act, Event, Kind, line_hashes};
use crate::git::{Checkout, Git};
use crate::query::{Events, Filter, Range};
use crate::store::{DAY_MS, History};

/// How long an edit may wait for its commit.
const WITHIN_MS: i64 = 14 * DAY_MS;
const MOST_COMPARED: usize = 30;
/// Windows takes 32,000 characters in a command line.
const MOST_FILES: usize = 100;
const GIT_TIME: Duration = Duration::from_secs(2);

/// Oldest first. `project` takes the events of the turn's project.
///
/// An edit is in the commit that added most of its lines. Where the lines are not known, or the repository is gone,
/// it is in the next commit of its file on the turn's branch.
pub fn commits_holding(history: &History, project: &Filter, turn: &Event) -> Result<Vec<Event>> {
    let edited = turn.details::<Turn>().edited.unwrap_or_default();
    if edited.is_empty() {
        return Ok(Vec::new());
    }
    // Git keeps whole seconds.
    let period = Range { start: turn.millis() - 999, end: turn.millis() + WITHIN_MS };
    let commits = Events::new(history, project.of_kind(Kind::GitCommit).within(period)).oldest_first()?;
    let mut candidates = Vec::new();
    for event in commits {
        let GitCommit { head, mut files, .. } = event.details();
        files.retain(|file| edited.iter().any(|path| is_file(turn, path, file)));
        if !files.is_empty() && candidates.len() < MOST_COMPARED {
            candidates.push(LaterCommit { event, hash: head.unwrap_or_default(), files });
        }
    }
    let added = added_hashes(&candidates).unwrap_or_default();

    let mut holding = BTreeSet::new();
    for path in &edited {
        let holds_file =
            |(_, commit): &(usize, &LaterCommit)| commit.files.iter().any(|file| is_file(turn, path, file));
        let of_file = || candidates.iter().enumerate().filter(holds_file);
        let edits = hashes_of_edits(turn, path);
        if edits.is_empty() || !of_file().any(|(_, commit)| added.contains_key(&commit.hash)) {
            let is_on_branch =
                |commit: &Event| commit.branch.as_ref().zip(turn.branch.as_ref()).is_none_or(|(a, b)| a == b);
            holding.extend(of_file().find(|(_, commit)| is_on_branch(&commit.event)).map(|(place, _)| place));
        }
        for edit in edits {
            let shared = |(place, commit): (usize, &LaterCommit)| {
                let added = added.get(&commit.hash)?;
                let count = edit.iter().filter(|hash| added.contains(hash)).count();
                // Any two changes of a file may have a few common lines.
                (count * 3 >= edit.len()).then_some((Reverse(count), place))
            };
            holding.extend(of_file().filter_map(shared).min().map(|(_, place)| place));
        }
    }
    Ok(holding.into_iter().map(|place| candidates[place].event.clone()).collect())
}

struct LaterCommit {
    event: Event,
    hash: String,
    /// Those that the turn edited.
    files: Vec<String>,
}

/// Whether an edited path is the file that a commit names.
fn is_file(turn: &Event, path: &str, file: &str) -> bool {
    path.replace('\\', "/").ends_with(file)
        && path_in_checkout(turn, path).is_none_or(|inside| inside == file)
}

/// The lines of each edit of a file that added any.
fn hashes_of_edits(turn: &Event, file: &str) -> Vec<Vec<u32>> {
    let hashes = turn.steps.iter().filter_map(|step| match &step.act {
        Act::Edited { path, lines, .. } if path == file && !lines.is_empty() => {
            Some(line_hashes::decode(lines))
        }
        _ => None,
    });
    hashes.collect()
}

/// By a commit's hash: the lines that it added. `None` if Git cannot tell.
fn added_hashes(commits: &[LaterCommit]) -> Option<HashMap<String, HashSet<u32>>> {
    let checkout = commits.iter().find_map(|commit| Checkout::at(Path::new(commit.event.path.as_ref()?)))?;
    let is_hash = |hash: &&str| !hash.is_empty() && hash.bytes().all(|digit| digit.is_ascii_hexdigit());
    let hashes = Vec::from_iter(commits.iter().map(|commit| &*commit.hash).filter(is_hash));
    let files = commits.iter().flat_map(|commit| &commit.files).map(String::as_str);
    let files = Vec::from_iter(files.sorted().dedup().take(MOST_FILES));
    let added = Git::new(&checkout, GIT_TIME).added_lines(&hashes, &files).ok()?;
    let hashed =
        |lines: Vec<String>| lines.iter().map(|line| line_hashes::hash(&line_hashes::bare(line))).collect();
    Some(added.into_iter().map(|(hash, lines)| (hash, hashed(lines))).collect())
}
