//! What people and assistants wrote down: checkpoints, decisions, notes and commits.

use std::cmp::Reverse;

use super::{BriefLine, Rank, Room, Section, Topic};
use crate::event::details::Checkpoint;
use crate::event::{Event, Kind, Manual};
use crate::paths;
use crate::report::brief::Brief;
use crate::report::describe::{NAME_BYTES, TEXT_BYTES, commit_hash, describe};
use crate::report::{Voice, when};

const STATE_BYTES: Room = 200..=600;
const STEP_BYTES: Room = 250..=400;
const SUBJECT_BYTES: Room = 80..=120;

pub fn checkpoint(voice: &Voice, brief: &Brief) -> Option<Section> {
    let event = brief.checkpoint.as_ref()?;
    let mut lines = Vec::new();
    if event.text.is_some() {
        lines.push(BriefLine::telling(Rank::Essential, "state", event).sized(STATE_BYTES));
    }
    if let Some(step) = event.details::<Checkpoint>().next_step {
        let has_moved_on = !brief.commits.is_empty()
            || !brief.turns.is_empty()
            || brief.notes.iter().any(|note| note.kind() == Kind::Manual(Manual::Done));
        let label =
            if has_moved_on { "next step (work has gone on since, so it may be done)" } else { "next step" };
        lines.push(BriefLine::new(Rank::Essential, label, step).of(event).sized(STEP_BYTES));
    }
    let mut written = when::moment(voice.clock, event.millis());
    let now_on = brief.git.as_ref().and_then(|git| git.status.branch.as_ref());
    if let Some(branch) = event.branch.as_ref().filter(|&branch| Some(branch) != now_on) {
        written += &format!(", on {}", voice.show(branch, NAME_BYTES));
    }
    let heading = format!("Checkpoint, {} ({written})", when::ago(voice.clock, event.millis()));
    Some(Section::new(Topic::Checkpoint, heading, lines))
}

pub fn decisions(voice: &Voice, brief: &Brief) -> Section {
    let line = |(index, event): (usize, &Event)| {
        BriefLine::telling(Rank::of_first(1, index), when::ago(voice.clock, event.millis()), event)
    };
    Section::new(Topic::Decisions, "Decisions", brief.decisions.iter().enumerate().map(line).collect())
}

/// Commits and notes, the newest first. A cut keeps the latest of each.
pub fn progress(voice: &Voice, brief: &Brief) -> Section {
    let mut events: Vec<_> = brief.commits.iter().enumerate().chain(brief.notes.iter().enumerate()).collect();
    events.sort_by_key(|(_, event)| Reverse(event.millis()));
    let line = |(index, event): (usize, &Event)| {
        let rank = Rank::of_first(1, index);
        let ago = when::ago(voice.clock, event.millis());
        if event.kind() == Kind::GitCommit {
            let label = format!("{ago}, commit {}", commit_hash(voice, event));
            return BriefLine::telling(rank, label.trim_end(), event).sized(SUBJECT_BYTES);
        }
        let said = describe(voice, event);
        BriefLine::new(rank, format!("{ago}, {}", said.label), said.text).of(event)
    };
    let heading =
        if brief.checkpoint.is_some() { "Since that checkpoint" } else { "Lately (there is no checkpoint)" };
    Section::new(Topic::Progress, heading, events.into_iter().map(line).collect())
}

pub fn elsewhere(voice: &Voice, brief: &Brief) -> Section {
    let mut lines = Vec::new();
    for other in &brief.elsewhere {
        let folder = voice.show(&paths::display(other.worktree.as_ref()), TEXT_BYTES);
        let label = format!("{}, in {folder}", when::ago(voice.clock, other.checkpoint.millis()));
        let line = BriefLine::new(Rank::Useful, label, describe(voice, &other.checkpoint).text);
        lines.push(line.of(&other.checkpoint).sized(STATE_BYTES));
    }
    Section::new(Topic::Elsewhere, "Checkpoints of the project's other checkouts", lines)
}
