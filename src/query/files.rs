//! The files that were worked on, with how often and how lately. A file is one however many worktrees hold it.

use std::cmp::Reverse;
use std::path::Path;

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::scan::{Selection, map_selections, segments_in};
pub use super::tally::Order;
use super::tally::{self, Tally, Top};
use super::{Events, Filter};
use crate::clients;
use crate::event::details::{GitCommit, Turn};
use crate::event::{Event, Kind, Time};
use crate::paths;
use crate::store::{Field, History, Labels};

/// How many of the latest commits and turns are read for the files that they changed.
const MOST_CHANGE_LISTS: usize = 5000;
/// So many more paths than wanted are read, since a few may turn out to be folders.
const SPARE_PATHS: usize = 8;

#[derive(Serialize)]
pub struct File {
    /// Where it was touched last.
    pub path: String,
    pub events: usize,
    pub last: Time,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
}

#[derive(Serialize)]
pub struct Files {
    pub files: Vec<File>,
    /// This and `total_files` cover the whole range, whatever the limit.
    pub matched_events: usize,
    pub total_files: usize,
    /// The time of the latest commit or turn that was not read, if there were too many.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unread_until: Option<Time>,
}

/// The filter's words must occur in the path.
pub fn touched(history: &History, filter: &Filter, order: Order, limit: usize) -> Result<Files> {
    // The digests sum by path. Only where that is not the whole answer are all the paths read and merged.
    let has_words = !filter.words.is_empty();
    let scattered = if has_words { HashSet::default() } else { scattered_projects(history, filter)? };
    let named = filter.only(|labels| names_a_file(labels.kind));
    let is_plain = |labels: &Labels| !has_words && !scattered.contains(labels.project);
    let plain = sums(history, &named.only(is_plain), order, limit.saturating_add(SPARE_PATHS))?;

    let mut merged = MergedFiles::default();
    if has_words || !scattered.is_empty() {
        let others = sums(history, &named.only(|labels| !is_plain(labels)), order, usize::MAX)?;
        for (events, event) in others.strings {
            merged.add(&event, event.path.as_deref().unwrap_or_default(), events as usize);
        }
    }
    let mut unread_until = None;
    // These reach back before the watcher did, and are too many to read for every plain listing.
    if has_words || plain.total == 0 && merged.files.is_empty() {
        let changes = filter.only(|labels| matches!(labels.kind, Kind::GitCommit | Kind::AgentTurn));
        let mut events = Events::new(history, changes);
        for event in events.by_ref().take(MOST_CHANGE_LISTS) {
            let event = event?;
            changed_by(&event).iter().for_each(|path| merged.add(&event, path, 1));
        }
        unread_until = events.next().transpose()?.map(|event| event.timestamp);
    }
    let unread_files = plain.distinct - plain.strings.len();
    let mut unread_events = plain.total as usize;
    for (events, event) in plain.strings {
        unread_events -= events as usize;
        merged.add(&event, event.path.as_deref().unwrap_or_default(), events as usize);
    }

    let mut files: Vec<_> = merged.files.into_values().collect();
    files.retain(|file| filter.words.match_text(&file.path) && !Path::new(&file.path).is_dir());
    files.sort_by_cached_key(|file| {
        let weight = if matches!(order, Order::Most) { file.events } else { 0 };
        (Reverse((weight, file.last.instant())), file.path.clone())
    });
    let matched_events = unread_events + files.iter().map(|file| file.events).sum::<usize>();
    let total_files = unread_files + files.len();
    files.truncate(limit);
    Ok(Files { files, matched_events, total_files, unread_until })
}

/// The other kinds have no path, or that of a folder: where a command ran, or a repository.
fn names_a_file(kind: Kind) -> bool {
    matches!(kind, Kind::FileChange | Kind::Manual(_) | Kind::Unknown)
}

/// The projects whose files were touched in more than one worktree.
fn scattered_projects(history: &History, filter: &Filter) -> Result<HashSet<String>> {
    let segments = segments_in(history, filter.range)?;
    let mut first_worktree = HashMap::default();
    let mut scattered = HashSet::default();
    for labels in segments.iter().flat_map(|segment| segment.labels()) {
        if labels.kind == Kind::FileChange
            && !labels.worktree.is_empty()
            && *first_worktree.entry(labels.project).or_insert(labels.worktree) != labels.worktree
            && !scattered.contains(labels.project)
        {
            scattered.insert(labels.project.to_owned());
        }
    }
    Ok(scattered)
}

fn sums(history: &History, filter: &Filter, order: Order, limit: usize) -> Result<Top> {
    let by_path = |Selection { mut reader, rows }| Tally::count(&mut reader, Field::Path, &rows);
    tally::top(&map_selections(history, filter, by_path)?, order, limit)
}

/// The files that a commit or an agent's turn changed.
fn changed_by(event: &Event) -> Vec<String> {
    if event.kind() == Kind::AgentTurn {
        return event.details::<Turn>().edited.unwrap_or_default();
    }
    let root = Path::new(event.worktree.as_deref().or(event.path.as_deref()).unwrap_or_default());
    event.details::<GitCommit>().files.iter().map(|file| root.join(file).display().to_string()).collect()
}

/// Files by their project and their path within a worktree.
#[derive(Default)]
struct MergedFiles {
    files: HashMap<(Option<String>, String), File>,
}

impl MergedFiles {
    fn add(&mut self, event: &Event, path: &str, events: usize) {
        let inside = event.worktree.as_ref().and_then(|root| paths::below(Path::new(path), Path::new(root)));
        let key = match inside {
            Some(inside) if inside.as_os_str().is_empty() => return,
            Some(inside) => (event.project.clone(), outside_nested_worktree(&inside).display().to_string()),
            None => (None, path.to_owned()),
        };
        let (last, project) = (event.timestamp.clone(), event.project.clone());
        let file = File { path: path.to_owned(), events, last, project };
        let merged = match self.files.remove(&key) {
            Some(known) if known.last.instant() > event.time() => {
                File { events: known.events + events, ..known }
            }
            Some(known) => File { events: known.events + events, ..file },
            None => file,
        };
        self.files.insert(key, merged);
    }
}

/// A worktree that was kept inside the main checkout, as in `.worktrees/NAME`, and is gone by the time that its
/// transcripts are imported, can only be known by its path.
pub(super) fn outside_nested_worktree(path: &Path) -> &Path {
    let homes = || clients::ALL.iter().filter_map(|client| client.worktrees).chain([".worktrees"]);
    let is_nested =
        |folder: &&Path| folder.parent().is_some_and(|parent| homes().any(|home| parent.ends_with(home)));
    path.ancestors().find(is_nested).and_then(|worktree| path.strip_prefix(worktree).ok()).unwrap_or(path)
}
