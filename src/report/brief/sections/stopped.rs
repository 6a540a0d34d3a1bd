//! Where the work stopped: the last agent, its task, what fails, what is left, and what it said last.

use std::ops::RangeInclusive;

use super::{Line, Rank, Section, Topic, name_list};
use crate::event::Kind;
use crate::event::details::Ending;
use crate::query::failures::Failure;
use crate::query::turns::{Life, Request, Stopped, is_self_contained};
use crate::report::brief::Brief;
use crate::report::describe::{LABEL_BYTES, NAME_BYTES, Tone, short_path};
use crate::report::{Voice, when};
use crate::text::count;

const TASK_BYTES: RangeInclusive<usize> = 240..=1000;
const CONTEXT_BYTES: RangeInclusive<usize> = 160..=400;
const LAST_WORDS_BYTES: RangeInclusive<usize> = 300..=700;
const COMMAND_BYTES: RangeInclusive<usize> = 200..=300;
const CAUSE_BYTES: RangeInclusive<usize> = 400..=520;
const TODO_BYTES: RangeInclusive<usize> = 80..=200;
const ASIDE_BYTES: RangeInclusive<usize> = 160..=160;
const EDITED_BYTES: usize = 240;
const ESSENTIAL_TODOS: usize = 5;
const MOST_TODOS: usize = 15;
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

pub fn section(voice: &Voice, brief: &Brief, stopped: &Stopped, failures: Vec<Line>) -> Section {
    let mut lines = vec![ending(voice, brief, stopped)];
    lines.extend(requests(stopped));
    lines.extend(failures);
    for (index, todo) in stopped.todos.iter().enumerate().take(MOST_TODOS) {
        let is_started = todo.status == "in_progress";
        let rank = if is_started { Rank::Essential } else { Rank::of_first(ESSENTIAL_TODOS, index) };
        lines.push(
            Line::new(rank, if is_started { "to-do, in progress" } else { "to-do" }, &todo.text)
                .sized(TODO_BYTES),
        );
    }
    if let Some(more) = stopped.todos.len().checked_sub(MOST_TODOS).filter(|&more| more > 0) {
        lines.push(Line::new(Rank::Useful, format!("and {}", count(more, "more to-do")), ""));
    }
    if !stopped.edited.is_empty() {
        let names: Vec<_> =
            stopped.edited.iter().map(|path| short_path(voice, &stopped.turn, path)).collect();
        let list = name_list(&names, 0, EDITED_BYTES);
        lines.push(Line::new(Rank::Essential, "edited last", list).sized(EDITED_BYTES..=2 * EDITED_BYTES));
    }
    if let Some(words) = &stopped.last_words {
        let label = if stopped.was_cut_off() { "its last words" } else { "its reply" };
        lines.push(
            Line::new(Rank::Essential, label, words).of(&stopped.turn).sized(LAST_WORDS_BYTES).cut_as_reply(),
        );
    }
    Section::new(Topic::Stopped, "Where the work stopped", lines)
}

fn ending(voice: &Voice, brief: &Brief, stopped: &Stopped) -> Line {
    let mut words = format!(
        "{} {}, {} ({})",
        agent_name(voice, stopped.agent.as_deref()),
        ending_words(stopped.ended, stopped.life),
        when::ago(voice.clock, stopped.end),
        when::moment(voice.clock, stopped.end)
    );
    if brief.commits.iter().chain(&brief.notes).any(|event| event.millis() > stopped.end) {
        words += "; work has gone on since";
    }
    let mut line = Line::new(Rank::Essential, words, "").of(&stopped.turn);
    line.tone = (stopped.was_cut_off() && !stopped.life.is_in_turn()).then_some(Tone::Failure);
    line
}

/// The task, and as much of the conversation around it as it takes to understand it.
fn requests(stopped: &Stopped) -> Vec<Line> {
    let said_before = |rank, label, request: &Request| {
        request.after.as_ref().map(|words| Line::new(rank, label, words).sized(CONTEXT_BYTES).cut_as_reply())
    };
    let mut lines = Vec::new();
    if let Some(task) = &stopped.task {
        lines.push(Line::new(Rank::Essential, "task", &task.text).sized(TASK_BYTES).cut_as_request());
        let mut needs_context = !is_self_contained(&task.text);
        let rank = if needs_context { Rank::Essential } else { Rank::Useful };
        if stopped.nudge.is_none() {
            lines.extend(said_before(rank, "just before that, the agent had said", task));
        }
        for request in &stopped.earlier {
            let is_context = needs_context && is_self_contained(&request.text);
            needs_context &= !is_context;
            let line = Line::new(
                if is_context { Rank::Essential } else { Rank::Useful },
                "earlier request",
                &request.text,
            );
            lines.push(line.sized(if is_context { CONTEXT_BYTES } else { ASIDE_BYTES }));
        }
    }
    if let Some(nudge) = &stopped.nudge {
        lines.push(Line::new(Rank::Essential, "the user's last message", &nudge.text));
        lines.extend(said_before(Rank::Essential, "which answered", nudge));
    }
    lines
}

pub fn failures(voice: &Voice, brief: &Brief) -> Vec<Line> {
    let mut lines = Vec::new();
    for (index, failure) in brief.failures.iter().enumerate() {
        let rank = Rank::of_first(ESSENTIAL_FAILURES, index);
        let label = failure_label(voice, failure, brief.stopped.is_some());
        let mut line = Line::telling(rank, label, &failure.run).sized(COMMAND_BYTES);
        line.text = from_root(failure, &failure.command());
        line.tone = Some(Tone::Failure);
        lines.push(line);
        if let Some(cause) = &failure.cause {
            let cause = from_root(failure, cause).replace('\n', " | ");
            lines.push(Line::new(Rank::of_first(1, index), "cause", cause).sized(CAUSE_BYTES));
        }
    }
    lines
}

fn failure_label(voice: &Voice, failure: &Failure, is_among_other_lines: bool) -> String {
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
    if let (Some(folder), Some(root)) = (&run.path, &run.worktree)
        && folder != root
    {
        label += &format!(", in {}", voice.show(&short_path(voice, run, folder), NAME_BYTES));
    }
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

pub fn earlier_sessions(voice: &Voice, brief: &Brief) -> Section {
    let mut lines = Vec::new();
    for (session, life) in &brief.earlier_sessions {
        let Some(opening) = session.opening() else { continue };
        let latest = session.latest();
        let label = format!(
            "{}, {} {}",
            when::ago(voice.clock, latest.end()),
            agent_name(voice, latest.turn.agent.as_deref()),
            ending_words(latest.ending(), *life)
        );
        lines.push(Line::telling(Rank::Useful, label, &opening.event).sized(ASIDE_BYTES));
    }
    Section::new(Topic::Sessions, "Earlier sessions", lines)
}
