//! Which events can be recalled, by which of their texts, and how those are cut into passages.

use serde_json::Value;

use crate::event::details::{AgentRun, GitCommit, Turn};
use crate::event::{Act, Event, Kind, Manual};

/// An event's texts are weighed apart, so that a long report does not drown a short reply, nor that the request.
pub const FIELD_COUNT: usize = 5;
/// How much each field says of what the event as a whole is about. People remember best what they asked.
pub const FIELD_WEIGHTS: [f32; FIELD_COUNT] = [1.5, 1.0, 0.5, 0.25, 0.5];
/// How much a passage of each field counts. Asides mostly retell what other turns said first.
pub const PASSAGE_WEIGHTS: [f32; FIELD_COUNT] = [1.0, 1.0, 1.0, 0.75, 1.0];
/// A match is looked for in two passages at a time, so that no cut can part its words.
const PASSAGE_BYTES: usize = 400;

pub struct Texts {
    /// The request, note, commit subject or command.
    pub opening: String,
    /// What came of it: a turn's reply, the details of a note, a commit's body, or the cause of a failure.
    pub follow_up: String,
    /// What else was said in a turn, such as plans and words between tools, and the files that it edited.
    pub steps: String,
    /// What agents wrote for each other: subagents' jobs and reports, and summaries at a compaction.
    pub asides: String,
    /// A turn's commands, with the causes of their failures.
    pub commands: String,
}

/// Whether some events of this kind can be recalled. The rest is for `search`.
pub fn may_be_recalled(kind: Kind) -> bool {
    kind.is_highlight() || kind.is_command()
}

/// Of the commands that are no part of a turn, only those that failed are worth recalling.
pub fn is_recalled(event: &Event) -> bool {
    event.kind().is_highlight() || event.has_failed()
}

/// The id of the turn that a command ran in, with its project. In another project it is no part of that turn, since
/// whoever may see the one may not be allowed the other.
pub fn turn_of(command: &Event) -> Option<(&str, &Option<String>)> {
    let turn = command.metadata.get("turn")?.as_str()?;
    (command.kind() == Kind::AgentCommand).then_some((turn, &command.project))
}

impl Texts {
    pub fn of(event: &Event, commands: &[&Event]) -> Self {
        let (mut follow_up, mut steps, mut asides) = (Vec::<String>::new(), Vec::new(), Vec::new());
        match event.kind() {
            Kind::AgentTurn => {
                let Turn { outcome, last_words, .. } = event.details();
                follow_up.extend(outcome.or(last_words));
                for step in event.conversation() {
                    let is_aside =
                        matches!(step.act, Act::Summary { .. } | Act::Delegated { .. } | Act::Report { .. });
                    let texts = if is_aside { &mut asides } else { &mut steps };
                    texts.extend(
                        step.words().into_iter().filter(|&text| follow_up.iter().all(|it| it != text)),
                    );
                }
            }
            Kind::GitCommit => follow_up.push(event.details::<GitCommit>().explanation()),
            Kind::AgentCommand => follow_up.extend(event.details::<AgentRun>().cause),
            Kind::Manual(manual) if manual != Manual::TimeEntry => {
                push_strings(&mut follow_up, &event.metadata);
                follow_up.extend(event.path.clone());
            }
            _ => {}
        }
        let commands = commands.iter().map(|command| Self::of(command, &[]).fields().join(" "));
        Self {
            opening: event.text.clone().unwrap_or_default(),
            follow_up: each_once(&follow_up),
            steps: each_once(&steps),
            asides: each_once(&asides),
            commands: each_once(&Vec::from_iter(commands)),
        }
    }

    pub fn fields(&self) -> [&str; FIELD_COUNT] {
        [&self.opening, &self.follow_up, &self.steps, &self.asides, &self.commands]
    }
}

/// A turn repeats its to-dos, its files and its commands, and is no more about them for that.
fn each_once(texts: &[impl AsRef<str>]) -> String {
    let mut seen = foldhash::HashSet::default();
    Vec::from_iter(texts.iter().map(|text| text.as_ref().trim()).filter(|&text| seen.insert(text))).join("\n")
}

/// Cuts a text at the ends of lines, or else of sentences or words.
pub fn passages(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let most = &text[..text.floor_char_boundary(PASSAGE_BYTES)];
        let after_last = |mark: &str| Some(most.rfind(mark)? + mark.len()).filter(|&at| at > most.len() / 2);
        let end = if most.len() == text.len() {
            None
        } else {
            ["\n", ". ", "。", " ", "/"].into_iter().find_map(after_last)
        };
        let passage;
        (passage, text) = text.split_at(end.unwrap_or(most.len()));
        (!passage.is_empty()).then_some(passage)
    })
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
pub fn session(event: &Event) -> Option<&str> {
    if event.kind() == Kind::AgentTurn { event.session() } else { None }
}
