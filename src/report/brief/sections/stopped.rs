//! How agents stopped, what fails, and a line for each session whose story is not told.

use super::{BriefLine, Rank, Room, Section, Topic};
use crate::event::Kind;
use crate::event::details::Ending;
use crate::paths;
use crate::query::failures::Failure;
use crate::query::sessions::{SessionState, Standing};
use crate::query::turns::{Life, edited_last};
use crate::report::brief::{Brief, FOLDER_BYTES};
use crate::report::describe::{LABEL_BYTES, NAME_BYTES, Tone, short_path};
use crate::report::{Voice, when};
use crate::text::name_list;

const COMMAND_BYTES: Room = 200..=300;
const CAUSE_BYTES: Room = 400..=520;
const TASK_BYTES: usize = 160;
const EDITED_BYTES: usize = 160;
const ESSENTIAL_FAILURES: usize = 2;

pub fn agent_name(voice: &Voice, agent: Option<&str>) -> String {
    agent.map_or("an agent".to_owned(), |agent| voice.show(agent, LABEL_BYTES))
}

pub fn ending_words(ending: Option<Ending>, life: Life) -> &'static str {
    match ending {
        Some(Ending::Answered) => "answered",
        Some(Ending::Interrupted) => "was interrupted by the user",
        Some(Ending::Limit) => "was cut off by a rate limit",
        Some(Ending::Error) => "was cut off by an error",
        None => match life {
            Life::Working => "is still at work",
            Life::Asking => "waits for the user's answer",
            Life::Idle | Life::Gone => "was cut off with no final reply",
            Life::Unknown => "was cut off with no final reply (interrupted, killed, or still running)",
        },
    }
}

/// The failures that belong to the story, and the others.
pub fn failures(voice: &Voice, brief: &Brief) -> (Vec<BriefLine>, Vec<BriefLine>) {
    let (mut of_story, mut others) = (Vec::new(), Vec::new());
    for (index, failure) in brief.failures.iter().enumerate() {
        let rank = Rank::of_first(ESSENTIAL_FAILURES, index);
        let is_of_story = brief.agents.stopped.as_ref().is_some_and(|stopped| {
            failure.run.session().is_none_or(|session| stopped.sessions.iter().any(|id| id == session))
        });
        let lines = if is_of_story { &mut of_story } else { &mut others };
        let label = failure_label(voice, brief, failure, is_of_story);
        let mut line = BriefLine::telling(rank, label, &failure.run).sized(COMMAND_BYTES);
        // On one line, only a semicolon still parts a script's commands.
        line.text = from_root(failure, failure.command().trim()).replace("\\\n", " ").replace('\n', "; ");
        line.tone = Some(Tone::Failure);
        lines.push(line);
        if let Some(cause) = &failure.cause {
            let cause = from_root(failure, cause).replace('\n', " | ");
            lines.push(BriefLine::new(Rank::of_first(1, index), "cause", cause).sized(CAUSE_BYTES));
        }
    }
    (of_story, others)
}

fn failure_label(voice: &Voice, brief: &Brief, failure: &Failure, is_among_other_lines: bool) -> String {
    let run = &failure.run;
    let opening = if is_among_other_lines { "failing, " } else { "" };
    let mut label = format!("{opening}exit {}, {}", failure.exit, when::ago(voice.clock, run.millis()));
    if is_among_other_lines && run.kind() == Kind::Command {
        label += ", run by the user";
    }
    if failure.never_ran {
        label += ", before any check ran";
    } else if failure.edited_since {
        label += ", files edited since";
    }
    let folder = match (&run.path, &run.worktree) {
        (Some(folder), _) if brief.is_elsewhere(failure) => Some(paths::display(folder.as_ref())),
        (Some(folder), Some(root)) if folder != root => Some(short_path(voice, run, folder)),
        _ => None,
    };
    label.extend(folder.map(|folder| format!(", in {}", voice.show(&folder, FOLDER_BYTES))));
    label
}

/// Paths in the checkout are shorter from its root, and stay true if it has moved.
fn from_root(failure: &Failure, text: &str) -> String {
    match &failure.run.worktree {
        Some(root) if failure.run.path.as_ref().is_none_or(|folder| folder == root) => {
            text.replace(&format!("{root}/"), "")
        }
        _ => text.to_owned(),
    }
}

pub fn other_sessions(voice: &Voice, brief: &Brief) -> Section {
    let mut lines = Vec::from_iter(brief.agents.others.iter().map(|other| session_line(voice, brief, other)));
    if brief.agents.more_open > 0 {
        let listing = voice.either("list_sessions", "`office-recorder sessions`");
        let verb = if brief.agents.more_open == 1 { "is" } else { "are" };
        let words = format!("{} more {verb} alive or unfinished; {listing} has them", brief.agents.more_open);
        lines.push(BriefLine::new(Rank::Essential, words, ""));
    }
    Section::new(Topic::Sessions, "Other sessions, whose work is their own (show ID opens one)", lines)
}

fn session_line(voice: &Voice, brief: &Brief, other: &Standing) -> BriefLine {
    let Standing { session, state, life, task } = other;
    let latest = session.latest();
    let news = match (state, latest.ending()) {
        (SessionState::Waiting, _) => "waits for the user",
        (SessionState::Done, _) => "is done",
        (_, Some(Ending::Answered)) => "left to-dos or a failing check",
        (_, ending) => ending_words(ending, *life),
    };
    let label = format!(
        "{} {news}, {}, session {}",
        agent_name(voice, latest.turn.agent.as_deref()),
        when::ago(voice.clock, session.end()),
        voice.show(session.id(), NAME_BYTES)
    );
    let mut text = voice.show(task.as_deref().unwrap_or_default(), TASK_BYTES);
    let edited = edited_last(&Vec::from_iter(session.standing()));
    if matches!(state, SessionState::Working | SessionState::Waiting) && !edited.is_empty() {
        let names = Vec::from_iter(edited.iter().map(|path| brief.edited_path(voice, &latest.event, path)));
        text += &format!(" | editing {}", name_list(&names, names.len(), EDITED_BYTES));
    }
    let rank = if *state == SessionState::Done { Rank::Useful } else { Rank::Essential };
    let room = TASK_BYTES + 2 * EDITED_BYTES;
    BriefLine::new(rank, label, text).of(&latest.event).sized(room..=room)
}
