//! Commits that are read from Git to be shown. They have not passed the recorder, so the privacy rules are applied here.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use super::Records;
use crate::event::details::GitCommit;
use crate::event::{Event, Kind};
use crate::git::log::Commit;
use crate::git::{Checkout, Git};
use crate::privacy::Gate;
use crate::query::event::may_be_hash;
use crate::query::{Filter, Words};
use crate::store::forgotten::git_label;

const GIT_TIME: Duration = Duration::from_secs(5);

/// The commits with these hashes, in their order.
pub fn read_commits<'a>(git: &Git, hashes: impl IntoIterator<Item = &'a str>) -> Result<Vec<Commit>> {
    const SELECTION: [&str; 2] = ["--no-walk=unsorted", "--stdin"];
    let hashes: String = hashes.into_iter().flat_map(|hash| [hash, "\n"]).collect();
    // A partial clone may lack the trees that tell a commit's files.
    git.log(&SELECTION, &hashes).or_else(|_| git.log_without_files(&SELECTION, &hashes))
}

/// A commit as it would be stored, but with its hash for an id. `None` if it is forgotten, excluded or of a pause.
pub fn commit_event(gate: &Gate, git: &Git, project: &str, commit: &Commit) -> Option<Event> {
    let root = &git.checkout.root;
    let files = gate.visible_files(root, commit)?.into_iter().take(GitCommit::MOST_FILES);
    let details = GitCommit {
        head: Some(commit.hash.clone()),
        body: commit.body.as_ref().map(|body| gate.mask(body).into_owned()),
        files: files.map(String::from).collect(),
        dropped: false,
    };
    // A rebase changes the hash of a forgotten commit, but not its id. Finding that takes a walk to the first commit.
    let may_be_forgotten = gate.has_forgotten_since(commit.time);
    let first_commit = if may_be_forgotten { git.first_commit(&commit.hash).ok()? } else { String::new() };
    let event = commit.bare_event(&first_commit, 0).with_details(&details);
    let mut event = event.with_text(gate.mask(&commit.subject)).with_path(root);
    event.project = Some(project.to_owned());
    // The id changes with the first commit, as in a shallow clone. The subject and the time do not.
    let label = git_label(commit.time, &gate.mask(&commit.subject));
    if !gate.admits(&event) || !gate.admits(&label) || gate.was_made_in_pause(commit) {
        return None;
    }
    gate.privacy.exclusions.blank_hidden_details(&mut event);
    Some(Event { id: commit.hash.clone(), ..event })
}

/// A commit that an answer may have named although it has no event, such as somebody else's. It is looked for in
/// the repository whose state last had that hash, or else in the current one.
pub fn find_commit(records: &Records, hash: &str) -> Option<Event> {
    if !may_be_hash(hash) {
        return None;
    }
    let naming_it = Filter::default()
        .only(|labels| matches!(labels.kind, Kind::GitState | Kind::GitAction))
        .with_words(Words::value(hash));
    let named_in = records.events(naming_it).first().ok()?.and_then(|event| event.path);
    commit_in(records, named_in.as_deref().map_or(&*records.folder, Path::new), hash)
}

/// The commit whose hash begins so, in the repository that holds a folder.
pub fn commit_in(records: &Records, folder: &Path, hash: &str) -> Option<Event> {
    let (checkout, project) = (Checkout::containing(folder)?, records.target_at(folder)?.project);
    if !records.history().wall.shows(&project) {
        return None;
    }
    let git = Git::new(&checkout, GIT_TIME);
    let commit = read_commits(&git, [hash]).ok()?.pop()?;
    // Git also takes a branch whose name looks like a hash.
    if !commit.hash.starts_with(&hash.to_ascii_lowercase()) {
        return None;
    }
    commit_event(&Gate::load(records.config()), &git, &project, &commit)
}
