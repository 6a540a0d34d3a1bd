//! One event in a few words.

use std::path::Path;

use anstyle::Style;
use itertools::Itertools;
use serde_json::Value;

use super::page::{BAD, GOOD, NOTABLE, QUIET};
use super::{Voice, when};
use crate::event::details::{
    AgentRun, Away, Checkpoint, Edit, Exit, FileBurst, FileChange, GitCommit, Paused, Switch, TimeEntry, Turn,
};
use crate::event::{Event, Kind, Manual};
use crate::git::status::TreeStatus;
use crate::paths;
use crate::project::Naming;
use crate::query::event::shortened_id;
use crate::text::count;

/// The most bytes shown of an event's type, or of another single word.
pub const LABEL_BYTES: usize = 40;
/// The most bytes shown of a project's name.
pub const NAME_BYTES: usize = 80;
/// The most bytes shown of the words of a search.
pub const QUERY_BYTES: usize = 100;
pub const TEXT_BYTES: usize = 200;
const BRANCH_BYTES: usize = 100;
const NOTE_BYTES: usize = 500;
const HASH_DIGITS: usize = 7;

/// What kind of thing happened, in one word, and what it was. Both are safe to show.
pub struct Description {
    pub label: String,
    pub tone: Tone,
    pub text: String,
}

/// How much an event should stand out, and why.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tone {
    Routine,
    /// Somebody's own words: a note, or a request to an agent.
    Notable,
    Achievement,
    Failure,
}

impl Tone {
    /// How a terminal shows it.
    pub fn style(self) -> Style {
        match self {
            Self::Routine => QUIET,
            Self::Notable => NOTABLE,
            Self::Achievement => GOOD,
            Self::Failure => BAD,
        }
    }
}

pub fn describe(voice: &Voice, event: &Event) -> Description {
    Description { label: voice.show(label(event), LABEL_BYTES), tone: tone(event), text: text(voice, event) }
}

fn tone(event: &Event) -> Tone {
    match event.kind() {
        Kind::Manual(_) | Kind::AgentTurn => Tone::Notable,
        Kind::GitCommit if !event.is_dropped() => Tone::Achievement,
        Kind::Error => Tone::Failure,
        _ if event.has_failed() => Tone::Failure,
        _ => Tone::Routine,
    }
}

fn label(event: &Event) -> &str {
    match event.kind() {
        Kind::FileChange => event.details::<FileChange>().change.map_or("changed", Edit::name),
        Kind::FileBurst => "changed",
        Kind::WindowFocus => "window",
        Kind::ProjectSwitch => "switch",
        Kind::GitCommit if event.is_dropped() => "dropped commit",
        Kind::GitCommit => "commit",
        Kind::GitAction | Kind::GitState => "git",
        Kind::AgentTurn => "agent",
        Kind::AgentCommand => "agent ran",
        Kind::Manual(Manual::TimeEntry) => "entered",
        _ => &event.type_name,
    }
}

fn text(voice: &Voice, event: &Event) -> String {
    let show = |text: Option<&str>| voice.show_of(event.kind(), text.unwrap_or_default(), TEXT_BYTES);
    let file = |path: Option<&str>| show(path.map(|path| short_path(voice, event, path)).as_deref());
    let text = event.text.as_deref();
    match event.kind() {
        Kind::FileChange => {
            joined(" → ", [file(event.details::<FileChange>().from.as_deref()), file(event.path.as_deref())])
        }
        Kind::FileBurst => format!("{} at once", count(event.details::<FileBurst>().count, "file")),
        Kind::WindowFocus => show(text.filter(|title| !title.trim().is_empty()).or(event.process())),
        Kind::ProjectSwitch => {
            let Switch { from, to, .. } = event.details();
            joined(" → ", [show(from.as_deref()), show(to.as_deref().or(text))])
        }
        Kind::Command | Kind::AgentCommand => {
            let exit = match event.exit() {
                Some(Exit::Failed(status)) => format!("(exit {status})"),
                Some(Exit::Interrupted) => "(interrupted)".to_owned(),
                Some(Exit::Passed) | None => String::new(),
            };
            let run = joined(" ", [show(text), exit]);
            joined(" → ", [run, show(event.details::<AgentRun>().cause.as_deref())])
        }
        Kind::GitCommit => joined(" ", [commit_hash(voice, event), show(text)]),
        Kind::GitAction => show(text),
        Kind::GitState => git_state(voice, &status_of(event)),
        Kind::AgentTurn => {
            let Turn { outcome, last_words, .. } = event.details();
            joined(" → ", [show(text), show(outcome.or(last_words).as_deref())])
        }
        Kind::Away => show(event.details::<Away>().reason.as_deref()),
        Kind::Paused => {
            let until = event.details::<Paused>().until.map(|until| until.millis());
            until.map(|until| format!("until {}", when::moment(voice.clock, until))).unwrap_or_default()
        }
        Kind::Back | Kind::DaemonStart | Kind::DaemonStop => String::new(),
        Kind::Manual(Manual::TimeEntry) => time_entry(voice, event),
        Kind::Manual(_) => in_full(voice, event, NOTE_BYTES),
        _ => in_full(voice, event, TEXT_BYTES),
    }
}

/// The parts that are not empty.
pub(super) fn joined(joint: &str, parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).join(joint)
}

fn time_entry(voice: &Voice, entry: &Event) -> String {
    let start = when::hour(voice.clock, entry.millis());
    let end = entry.lasts_until().map(|end| when::hour(voice.clock, end.as_millisecond()));
    let range = joined("–", [start, end.unwrap_or_default()]);
    let off = if entry.details::<TimeEntry>().off == Some(true) { "(not work)" } else { "" };
    joined(" ", [range, off.to_owned(), voice.show(entry.text(), NOTE_BYTES)])
}

/// The text, next step, path and metadata of an event whose meaning we do not know.
fn in_full(voice: &Voice, event: &Event, text_bytes: usize) -> String {
    let text = voice.show(event.text(), text_bytes);
    let next_step = event.details::<Checkpoint>().next_step;
    let next_step = next_step.map(|step| format!("next: {}", voice.show(&step, NOTE_BYTES)));

    let mut rest = Vec::from_iter(event.path.as_deref().map(|path| short_path(voice, event, path)));
    for (key, value) in other_metadata(event) {
        rest.push(format!("{key}={}", plain_value(value)));
    }
    joined(" | ", [text, next_step.unwrap_or_default(), voice.show(&rest.join(" "), TEXT_BYTES)])
}

/// The entries of an event's metadata, but for a next step, which is shown on its own.
pub fn other_metadata(event: &Event) -> impl Iterator<Item = (&String, &Value)> {
    event.metadata.as_object().into_iter().flatten().filter(|(key, _)| *key != "next_step")
}

/// Text without its quotes, and anything else as JSON.
pub fn plain_value(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

/// `[parser]`, or nothing for an event without a project.
pub fn project_tag(voice: &Voice, naming: &Naming, event: &Event, max_bytes: usize) -> String {
    match &event.project {
        Some(label) => format!("[{}]", voice.show(naming.shown(label), max_bytes)),
        None => String::new(),
    }
}

/// `(id 0b5c2f6e)`, by which `show` opens the event.
pub fn id_tag(voice: &Voice, id: &str) -> String {
    format!("(id {})", voice.show(shortened_id(id), NAME_BYTES))
}

/// `2026-09-08 14:03 (id 0b5c2f6e)`.
pub fn moment_and_id(voice: &Voice, event: &Event) -> String {
    format!("{} {}", when::moment(voice.clock, event.millis()), id_tag(voice, &event.id))
}

/// A path from its checkout's root, or from the folder that its project is named after.
pub fn short_path(voice: &Voice, event: &Event, path: &str) -> String {
    let path = voice.veil(path);
    let in_worktree =
        || Some(paths::below(Path::new(&*path), Path::new(event.worktree.as_ref()?))?.display().to_string());
    let in_project = || Some(path.split_once(&format!("/{}/", event.project.as_ref()?))?.1.to_owned());
    in_worktree().or_else(in_project).filter(|short| !short.is_empty()).unwrap_or_else(|| path.to_string())
}

pub fn short_hash(hash: &str) -> &str {
    hash.get(..HASH_DIGITS).unwrap_or(hash)
}

/// A commit's short hash, safe to show; empty if it has none.
pub fn commit_hash(voice: &Voice, commit: &Event) -> String {
    let head = commit.details::<GitCommit>().head.unwrap_or_default();
    short_hash(&voice.show(&head, LABEL_BYTES)).to_owned()
}

/// The state that a `git_state` event holds.
pub fn status_of(event: &Event) -> TreeStatus {
    let status: TreeStatus = event.details();
    TreeStatus {
        branch: status.branch.or_else(|| event.branch.clone()),
        changed_count: status.changed_count.max(status.changed.len()),
        ..status
    }
}

/// `on main at 1a2b3c4`.
pub fn position(voice: &Voice, status: &TreeStatus) -> String {
    let place = match &status.branch {
        Some(branch) => format!("on {}", voice.show(branch, BRANCH_BYTES)),
        None => "detached".to_owned(),
    };
    match &status.head {
        Some(head) => format!("{place} at {}", short_hash(&voice.show(head, LABEL_BYTES))),
        None => format!("{place}, no commits yet"),
    }
}

fn git_state(voice: &Voice, status: &TreeStatus) -> String {
    let changes = match status.changed_count {
        0 => "clean".to_owned(),
        changed => format!("{changed} uncommitted"),
    };
    let operation = status.operation.as_ref().map(|name| format!("{} open", voice.show(name, LABEL_BYTES)));
    joined(", ", [position(voice, status), changes, operation.unwrap_or_default()])
}
