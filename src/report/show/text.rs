//! An opened event or session as text.

use super::fields::{fields, write_field, write_value};
use super::turn::todo_lines;
use super::{INDENT, Opened, OpenedEvent, OpenedSession, WholeTurn};
use crate::event::Kind;
use crate::event::details::Ending;
use crate::report::describe::{LABEL_BYTES, describe, moment_and_id};
use crate::report::page::{NOTABLE, Page, QUIET};
use crate::report::{Voice, when};
use crate::text::count;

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
    let warning = voice.data_notice();
    format!("{what}, {moment}, {}.{warning}", when::zone(voice.clock))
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
