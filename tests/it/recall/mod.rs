//! `recall` and `show`, and what `search` has of them.

mod index;
mod questions;
mod reading;
mod showing;

use serde_json::{Value, json};

use crate::support::event;

/// A minute of one morning.
fn at(minute: usize) -> String {
    format!("2026-09-08T{:02}:{:02}:00.000Z", 9 + minute / 60, minute % 60)
}

fn note(time: impl ToString, text: &str) -> Value {
    event(time, "cli", "note", json!({"project": "parser", "text": text}))
}

fn turn(time: impl ToString, session: &str, request: &str, reply: &str) -> Value {
    let metadata = json!({"agent": "codex", "session": session, "outcome": reply});
    event(time, "agent", "agent_turn", json!({"project": "parser", "text": request, "metadata": metadata}))
}
