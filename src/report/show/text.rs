//! An opened event or session as text.

use itertools::Itertools;
use serde_json::Value;

use super::turn::todo_lines;
use super::{INDENT, Opened, OpenedEvent, OpenedSession, WholeTurn};
use crate::event::details::Ending;
use crate::event::{Event, Kind};
use crate::report::describe::{LABEL_BYTES, NAME_BYTES, TEXT_BYTES, describe, moment_and_id, plain_value};
use crate::report::page::{NOTABLE, Page, QUIET};
use crate::report::{Voice, when};
use crate::text::{count, one_line};

/// The fields of a turn that its story tells.
const TOLD: [&str; 9] =
    ["text", "outcome", "last_words", "ended", "edited", "todos", "until", "rewound", "scripted"];

/// The title has all that changes with the time, so that the body stays the same from one page to the next.
pub fn title(voice: &Voice, opened: &Opened) -> String {
    let (what, first) = match opened {
        Opened::Event(opened) => {
            (voice.show(&opened.whole.event.type_name, LABEL_BYTES) + &marks(&opened.whole), &opened.whole)
        }
        Opened::Session(session) => {
            (format!("Session of {}", count(session.turns.len(), "turn")), &session.turns[0])
        }
    };
    let moment = when::moment_and_age(voice.clock, first.event.millis());
    format!("{what}, {moment}, {}.{}", when::zone(voice.clock), voice.data_notice())
}

pub fn body(voice: &Voice, opened: &Opened) -> String {
    let mut page = Page::new(voice);
    match opened {
        Opened::Event(opened) => write_event(voice, &mut page, opened),
        Opened::Session(session) => write_session(voice, &mut page, session),
    }
    page.finish()
}

fn write_event(voice: &Voice, page: &mut Page, opened: &OpenedEvent) {
    let event = &opened.whole.event;
    let is_turn = event.kind() == Kind::AgentTurn;
    for (name, value) in fields(event) {
        if !is_turn || !TOLD.contains(&&*name) {
            write_field(voice, page, &name, &value);
        }
    }
    if is_turn {
        page.gap();
        write_story(voice, page, &opened.whole);
    }
    for (heading, events) in [
        ("Turns before:", &opened.before),
        ("Turns after:", &opened.after),
        ("Commits with its edits:", &opened.commits),
    ] {
        if !events.is_empty() {
            page.heading(heading);
        }
        for event in events {
            let stamp = page.paint(QUIET, &moment_and_id(voice, event));
            page.line(format!("{INDENT}{stamp} {}", describe(voice, event).text));
        }
    }
}

fn write_session(voice: &Voice, page: &mut Page, session: &OpenedSession) {
    write_field(voice, page, "session", &session.session);
    if let Some(earlier) = &session.continues {
        write_field(voice, page, "continues", earlier);
    }
    let mut known = [None; 4];
    for (index, turn) in session.turns.iter().enumerate() {
        let event = &turn.event;
        page.heading(format!("Turn {}{}, {}", index + 1, marks(turn), moment_and_id(voice, event)));
        let place = [
            ("agent", event.agent()),
            ("project", event.project.as_deref()),
            ("branch", event.branch.as_deref()),
            ("worktree", event.worktree.as_deref()),
        ];
        // Where the work went on is said once, and again when it changes.
        for ((name, value), known) in place.into_iter().zip(&mut known) {
            if let Some(value) = value.filter(|value| known.replace(*value) != Some(value)) {
                write_field(voice, page, name, value);
            }
        }
        write_story(voice, page, turn);
    }
}

/// The request, and all that came of it.
fn write_story(voice: &Voice, page: &mut Page, turn: &WholeTurn) {
    if let Some(request) = turn.event.text.as_ref().filter(|text| !text.is_empty()) {
        let hour = page.paint(QUIET, &when::hour(voice.clock, turn.event.millis()));
        let name = format!("{hour} {}", page.paint(NOTABLE, "request:"));
        write_value(voice, page, &name, request);
    }
    for entry in turn.entries(voice) {
        let label = if entry.text.is_empty() { entry.label.clone() } else { format!("{}:", entry.label) };
        let time = page.paint(QUIET, &turn.time_of(voice, &entry));
        let name = format!("{time} {}", page.paint(entry.tone.style(), &label));
        write_value(voice, page, &name, &entry.text);
    }
    let untold = turn.untold();
    let ended = untold.ended.filter(|&how| how != Ending::Answered);
    for (name, value) in [
        ("edited", untold.edited.map(|paths| paths.join("\n"))),
        ("todos", untold.todos.as_deref().map(todo_lines)),
        ("last_words", untold.last_words),
        ("outcome", untold.outcome),
        ("ended", ended.map(|how| how.name().to_owned())),
    ] {
        if let Some(value) = value.filter(|value| !value.is_empty()) {
            write_field(voice, page, name, &value);
        }
    }
}

/// ` (rewound)`, or nothing.
fn marks(turn: &WholeTurn) -> String {
    turn.marks().iter().flat_map(|mark| [" (", mark, ")"]).collect()
}

/// Everything in an event but its type and time, under the names that its JSON has. Long texts come last.
fn fields(event: &Event) -> Vec<(String, String)> {
    let own = [
        ("id", Some(&event.id)),
        ("machine", Some(&event.machine)),
        ("source", Some(&event.source)),
        ("project", event.project.as_ref()),
        ("branch", event.branch.as_ref()),
        ("worktree", event.worktree.as_ref()),
        ("path", event.path.as_ref()),
        ("text", event.text.as_ref()),
    ];
    let mut fields: Vec<_> =
        own.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?.clone()))).collect();
    match &event.metadata {
        Value::Null => {}
        Value::Object(entries) => {
            fields.extend(entries.iter().map(|(name, value)| (name.clone(), lines_of(value))))
        }
        other => fields.push(("metadata".to_owned(), lines_of(other))),
    }
    fields.extend(event.unknown.iter().map(|(name, value)| (name.clone(), lines_of(value))));
    fields.retain(|(_, value)| !value.is_empty());
    fields.sort_by_key(|(_, value)| is_long(value));
    fields
}

fn lines_of(value: &Value) -> String {
    match value {
        Value::Array(items) => items.iter().map(plain_value).join("\n"),
        other => plain_value(other),
    }
}

fn is_long(value: &str) -> bool {
    value.len() > TEXT_BYTES || value.contains('\n')
}

fn write_field(voice: &Voice, page: &mut Page, name: &str, value: &str) {
    let name = page.paint(QUIET, &format!("{}:", voice.show(name, NAME_BYTES)));
    write_value(voice, page, &name, value);
}

/// `name` is safe to show. The lines of a long value are indented, so that none can pass for one of ours.
fn write_value(voice: &Voice, page: &mut Page, name: &str, value: &str) {
    if !is_long(value) {
        page.line(format!("{name} {}", spaced_as_written(&voice.veil(value))));
        return;
    }
    page.line(name);
    for line in voice.veil(value).lines() {
        page.line(format!("{INDENT}{}", spaced_as_written(line)));
    }
}

/// A line that is safe to show and keeps its spaces and tabs, by which code and tables are aligned.
pub fn spaced_as_written(line: &str) -> String {
    const BLANKS: [char; 2] = [' ', '\t'];
    let safe = |piece: &str| {
        let word = piece.trim_end_matches(BLANKS);
        one_line(word, usize::MAX) + &piece[word.len()..]
    };
    line.trim_end().split_inclusive(BLANKS).map(safe).collect()
}
