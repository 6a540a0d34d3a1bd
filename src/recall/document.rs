//! Which events can be recalled, and by which of their texts.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::event::details::{AgentRun, GitCommit, Turn};
use crate::event::{Act, Event, Kind, Manual, Step};

/// An event's texts are weighed apart, so that a long reply does not drown a short request.
pub const FIELD_COUNT: usize = 2;

pub struct Texts {
    /// The request, note, commit subject or command.
    pub opening: String,
    /// What came of it: the reply, the next step and other details of a note, or the cause of a failure.
    pub follow_up: String,
}

/// Whether some events of this kind can be recalled. The rest is for `search`.
pub fn may_be_recalled(kind: Kind) -> bool {
    kind.is_highlight() || kind.is_command()
}

/// Of the commands, only those that failed are worth recalling.
pub fn is_recalled(event: &Event) -> bool {
    event.kind().is_highlight() || event.has_failed()
}

impl Texts {
    pub fn of(event: &Event) -> Self {
        let mut follow_up = Vec::new();
        match event.kind() {
            Kind::AgentTurn => {
                let Turn { outcome, last_words, .. } = event.details();
                let reply = outcome.or(last_words);
                let said = event.conversation().into_iter().filter_map(|step| step.act.message());
                let others: Vec<_> =
                    said.filter(|&text| Some(text) != reply.as_deref()).map(String::from).collect();
                follow_up.extend(reply.into_iter().chain(others));
                follow_up.extend(todo_texts(event).into_iter().map(String::from));
            }
            Kind::GitCommit => follow_up.push(event.details::<GitCommit>().explanation()),
            Kind::AgentCommand => follow_up.extend(event.details::<AgentRun>().cause),
            Kind::Manual(manual) if manual != Manual::TimeEntry => {
                push_strings(&mut follow_up, &event.metadata);
                follow_up.extend(event.path.clone());
            }
            _ => {}
        }
        Self { opening: event.text.clone().unwrap_or_default(), follow_up: follow_up.join("\n") }
    }

    pub fn fields(&self) -> [&str; FIELD_COUNT] {
        [&self.opening, &self.follow_up]
    }
}

/// Each to-do once, though every version of the list repeats it.
fn todo_texts(turn: &Event) -> BTreeSet<&str> {
    let lists = turn.steps.iter().filter(|step| matches!(step.act, Act::Todos { .. } | Act::Todo { .. }));
    lists.flat_map(Step::words).collect()
}

/// A note's metadata is whatever its writer chose.
fn push_strings(strings: &mut Vec<String>, value: &Value) {
    match value {
        Value::String(text) => strings.push(text.clone()),
        Value::Array(items) => items.iter().for_each(|item| push_strings(strings, item)),
        Value::Object(entries) => entries.values().for_each(|entry| push_strings(strings, entry)),
        _ => {}
    }
}

/// Words by which a question may point at an event, though its texts lack them: its project and what it is.
pub fn tags(event: &Event) -> String {
    let kind = match event.kind() {
        Kind::Manual(Manual::Decision) => "decision decide",
        Kind::Manual(_) => &event.type_name,
        Kind::GitCommit => "commit",
        Kind::Command | Kind::AgentCommand => "failure fail",
        _ => "",
    };
    format!("{kind} {}", event.project.as_deref().unwrap_or_default())
}

/// The conversation that a turn belongs to.
pub fn session(event: &Event) -> Option<String> {
    (event.kind() == Kind::AgentTurn).then(|| event.session()).flatten().map(String::from)
}
