//! Checkouts, merges, rebases, resets, stashes, pulls and pushes, as the reflogs tell them.

use std::path::Path;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::history::RefsAndReflogs;
use super::worktree::HeadMove;
use crate::event::details::GitAction;
use crate::event::{Event, Kind};
use crate::fs::Stamp;
use crate::git::reflog::ReflogEntry;
use crate::git::{Git, REMOTE, Refs, Stash};

/// Git dates an entry before it writes it, and file times are coarse. What is read twice is stored once.
const OVERLAP: SignedDuration = SignedDuration::from_secs(2);
/// How far back to look when the last reading seems to lie in the future.
const AFTER_WRONG_CLOCK: SignedDuration = SignedDuration::from_hours(24);

/// What was done in the worktrees, and the stashes and pushes from `since` on. Moves from before a worktree was first
/// seen are not worth importing, nor is anything shared at first sight, when `since` is `None`.
pub(super) fn events(read: &RefsAndReflogs, since: Option<Timestamp>) -> Vec<Event> {
    let RefsAndReflogs { head_moves, stashes, pushes, .. } = read;
    let mut events = Vec::new();
    for HeadMove { entry, root, branch, .. } in head_moves.iter().filter(|moved| !moved.is_old) {
        // A stash resets the working tree as its last step.
        let ends_stash = entry.message == "reset: moving to HEAD"
            && stashes.iter().any(|stash| entry.time.duration_since(stash.time).as_secs().abs() <= 1);
        if !ends_stash && let Some(action) = action_of(&entry.message) {
            events.push(event(read, action, &entry.message, entry, root, branch.as_deref()));
        }
    }
    let Some(since) = since else { return events };
    for entry in stashes.iter().filter(|entry| entry.time >= since) {
        let Stash { branch, name, .. } = Stash::of(entry);
        let text = match name {
            Some(_) => format!("stash: {}", entry.message),
            None => format!("stash: WIP on {}", branch.as_deref().unwrap_or("a detached head")),
        };
        events.push(event(read, "stash", &text, entry, read.root_on(branch.as_deref()), branch.as_deref()));
    }
    for entry in pushes {
        let target = entry.name.trim_start_matches(REMOTE);
        let branch = Refs::branch_of_remote(&entry.name);
        events.push(event(read, "push", &format!("push: {target}"), entry, read.root_on(branch), branch));
    }
    events
}

/// From when the shared reflogs are new, if they were last read at `read_at`.
pub(super) fn unread_since(read_at: Timestamp) -> Timestamp {
    let now = Timestamp::now();
    if read_at > now { now - AFTER_WRONG_CLOCK } else { read_at - OVERLAP }
}

/// The entries that this clone's pushes have left in the reflogs of remote branches.
pub(super) fn pushes(git: &Git, refs: &Refs, since: Timestamp) -> Result<Vec<ReflogEntry>> {
    let is_written = |name: &String| {
        let longest = Timestamp::now().duration_since(since).unsigned_abs();
        git.checkout.has_reftable()
            || Stamp::of(&git.checkout.reflog_file(name)).is_some_and(|stamp| stamp.age() <= longest)
    };
    let names: Vec<_> =
        refs.remote.keys().map(|branch| format!("{REMOTE}{branch}")).filter(is_written).collect();
    let mut entries = git.reflogs(&names)?;
    entries.retain(|entry| entry.time >= since && entry.message == "update by push");
    Ok(entries)
}

/// The action that a message in a worktree's reflog completes. The steps inside a rebase, and plain commits, are none.
fn action_of(message: &str) -> Option<&'static str> {
    let (command, _) = message.split_once(": ")?;
    let step = command.strip_suffix(')').and_then(|rest| rest.rsplit_once(" (")).map(|(_, step)| step);
    match (command.split(' ').next()?, step) {
        ("commit", Some("merge")) => Some("merge"),
        (name, None | Some("finish" | "abort")) => {
            ["checkout", "merge", "rebase", "reset", "pull"].into_iter().find(|action| *action == name)
        }
        _ => None,
    }
}

fn event(
    read: &RefsAndReflogs,
    action: &str,
    text: &str,
    entry: &ReflogEntry,
    root: &Path,
    branch: Option<&str>,
) -> Event {
    let folder = root.to_string_lossy();
    let event =
        Event::identified(Kind::GitAction, entry.time, &[&folder, &entry.time.to_string(), &entry.to, text])
            .with_text(text)
            .with_details(&GitAction { action: Some(action.to_owned()), head: Some(entry.to.clone()) });
    read.placed(event, root, branch)
}
