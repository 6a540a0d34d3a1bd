//! What was said and done in an agent's turn, step by step.
//!
//! A turn's own line has its request and a summary. Each step is appended once, in a line that has the turn's time
//! and names its id. Readers never meet those lines: the store gives their steps to the turn, as [`Event::steps`].

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::line_hashes::LinePart;
use super::{Event, Time};

/// Texts of one moment that begin alike are one step, since another `messageLimit` cuts them elsewhere.
const COMPARED_BYTES: usize = 32;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step<At = Time> {
    pub at: At,
    /// The subagent that did it, if it was not the session's own agent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
    /// A hook told of it, and not the transcript.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub hook: bool,
    #[serde(flatten)]
    pub act: Act,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Act {
    /// A hook or the transcript told of the request. `id` is what it calls the turn, if that is not the turn's own
    /// id, and `exchange` is a hash of the client's id for the request and its reply.
    Request {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        id: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        exchange: Option<String>,
    },
    /// The agent's words. They are its reply, unless more work follows.
    Said {
        /// A line leaves it out where it is the turn's `outcome`.
        #[serde(default, skip_serializing_if = "String::is_empty")]
        text: String,
    },
    /// The agent went on working, so what it said last was not its reply.
    Working,
    Edited {
        path: String,
        /// The lines that the edit added. The recorder keeps only their hashes, in `lines`.
        #[serde(skip)]
        added: String,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        lines: String,
    },
    /// A command such as `sed` put one text in the place of another. Of the `texts`, the recorder keeps only the
    /// `parts`: the old one, then the new.
    Replaced {
        /// `None` if the command does not spell out its files.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        path: Option<String>,
        #[serde(skip)]
        texts: [String; 2],
        #[serde(skip)]
        command: String,
        parts: [LinePart; 2],
    },
    /// The agent was shown files. The recorder keeps this only if one is excluded, and then without its fields.
    Read {
        #[serde(skip)]
        paths: Vec<String>,
        /// The command that printed something, if it was one.
        #[serde(skip)]
        command: String,
    },
    /// The agent read, edited or spoke of a file of another project's.
    Visited(VisitedFolder),
    /// The whole to-do list, which replaces the one before.
    Todos {
        items: Vec<Todo>,
    },
    /// One numbered to-do is new or has changed. An empty text or status stays as it was.
    Todo {
        item: Todo,
    },
    Plan {
        text: String,
    },
    /// The user's verdict on the latest plan.
    Approved,
    Rejected,
    /// The agent's question in a dialog, with the options that it offered, and the user's answer.
    Question {
        text: String,
    },
    Answer {
        text: String,
    },
    /// What the user typed when refusing a tool or a plan.
    Objection {
        text: String,
    },
    /// What stood in for the conversation after a compaction.
    Summary {
        text: String,
    },
    /// What a subagent or a team member was asked, and what it reported. `name` is the job's or the member's.
    Delegated {
        name: String,
        text: String,
    },
    Report {
        name: String,
        text: String,
    },
    Call(ModelCall),
    Ended {
        how: Ending,
    },
    /// The user went back to before this turn, so it is no longer the state of the work.
    Rewound,
    /// Some of the session up to here was not recorded, or was forgotten.
    Gap,
    /// A damaged step or a later version's. It is kept as it was written, and its texts can be found and forgotten.
    #[serde(skip_deserializing)]
    Unknown {
        written: Value,
    },
}

/// Another project's folder, as short hashes, so that nothing of its name is left when that project is forgotten.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct VisitedFolder {
    /// That of its whole path.
    pub folder: u32,
    /// That of its own name, by which a customer lists a project of which nothing is recorded.
    pub name: u32,
    /// The folder lies in the turn's own repository, or may never have existed, so it may be no project at all.
    #[serde(default)]
    pub doubtful: bool,
}

/// One call of a model, and its tokens.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ModelCall {
    /// The same for each record of one call, of which the last counts.
    pub id: String,
    pub model: String,
    /// Without those that were read from a cache or written to one.
    pub input: u64,
    /// With the reasoning.
    pub output: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    /// The part of `cache_write` that is kept for an hour, which costs more.
    pub cache_write_1h: u64,
}

/// What two records of one step have in common.
#[derive(PartialEq, Eq, Hash)]
struct StepKey<'a> {
    kind: std::mem::Discriminant<Act>,
    hook: bool,
    at: Option<Timestamp>,
    subject: [&'a str; 2],
    parts: Option<[LinePart; 2]>,
    visit: Option<VisitedFolder>,
    unknown: Option<&'a Value>,
}

impl Step {
    pub fn new(at: Timestamp, act: Act) -> Self {
        Self { at: at.into(), by: None, hook: false, act }
    }

    pub fn time(&self) -> Timestamp {
        self.at.instant()
    }

    pub fn millis(&self) -> i64 {
        self.at.millis()
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a step has only string keys")
    }

    /// Every text that a person or an agent wrote, and the path of an edit.
    pub fn words(&self) -> Vec<&str> {
        match &self.act {
            Act::Todos { items } => items.iter().map(|item| item.text.as_str()).collect(),
            Act::Todo { item } => vec![&item.text],
            Act::Delegated { name, text } | Act::Report { name, text } => vec![name, text],
            Act::Unknown { written } => strings_in(written),
            act => Vec::from_iter(act.message().or(act.edited())),
        }
    }

    fn key(&self) -> StepKey<'_> {
        let at = Some(self.time());
        let (at, subject) = match &self.act {
            Act::Call(call) => (None, [call.id.as_str(), ""]),
            // The parent's transcript and the subagent's both tell of these, each at its own time.
            Act::Delegated { text, .. } | Act::Report { text, .. } => (None, [text.as_str(), ""]),
            Act::Rewound | Act::Gap | Act::Visited(_) => (None, ["", ""]),
            Act::Request { id, .. } => (at, [id.as_deref().unwrap_or_default(), ""]),
            Act::Edited { path, lines, .. } => (at, [path.as_str(), lines]),
            Act::Replaced { path: Some(path), .. } => (at, [path.as_str(), ""]),
            Act::Todo { item } => (at, [item.number.as_str(), &item.status]),
            Act::Ended { how } => (at, [how.name(), ""]),
            act => {
                let text = act.message().unwrap_or_default();
                (at, [&text[..text.floor_char_boundary(COMPARED_BYTES)], ""])
            }
        };
        let parts = if let Act::Replaced { parts, .. } = self.act { Some(parts) } else { None };
        StepKey {
            kind: std::mem::discriminant(&self.act),
            hook: self.hook,
            at,
            subject,
            parts,
            visit: self.act.visit(),
            unknown: self.act.unknown(),
        }
    }
}

impl Act {
    /// A read as it is stored.
    pub const READ: Self = Self::Read { paths: Vec::new(), command: String::new() };

    pub fn read(path: &str) -> Self {
        Self::Read { paths: vec![path.to_owned()], command: String::new() }
    }

    /// Whether it shows the agent at work in its turn. The others may come between turns too.
    pub fn is_activity(&self) -> bool {
        !matches!(
            self,
            Self::Request { .. }
                | Self::Todos { .. }
                | Self::Approved
                | Self::Rejected
                | Self::Summary { .. }
                | Self::Call(_)
                | Self::Replaced { .. }
                | Self::Read { .. }
                | Self::Visited(_)
                | Self::Rewound
                | Self::Gap
                | Self::Unknown { .. }
        )
    }

    pub fn visit(&self) -> Option<VisitedFolder> {
        if let Self::Visited(visit) = self { Some(*visit) } else { None }
    }

    pub fn unknown(&self) -> Option<&Value> {
        if let Self::Unknown { written } = self { Some(written) } else { None }
    }

    /// The file that it changed.
    pub fn edited(&self) -> Option<&str> {
        match self {
            Self::Edited { path, .. } | Self::Replaced { path: Some(path), .. } => Some(path),
            _ => None,
        }
    }

    /// The text of a step that is a message. [`Self::message_mut`] must list the same kinds.
    pub fn message(&self) -> Option<&str> {
        match self {
            Self::Said { text }
            | Self::Plan { text }
            | Self::Question { text }
            | Self::Answer { text }
            | Self::Objection { text }
            | Self::Summary { text }
            | Self::Delegated { text, .. }
            | Self::Report { text, .. } => Some(text),
            _ => None,
        }
    }

    pub fn message_mut(&mut self) -> Option<&mut String> {
        match self {
            Self::Said { text }
            | Self::Plan { text }
            | Self::Question { text }
            | Self::Answer { text }
            | Self::Objection { text }
            | Self::Summary { text }
            | Self::Delegated { text, .. }
            | Self::Report { text, .. } => Some(text),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Answered,
    Interrupted,
    Limit,
    Error,
}

impl Ending {
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Limit | Self::Error)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Answered => "answered",
            Self::Interrupted => "interrupted",
            Self::Limit => "limit",
            Self::Error => "error",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Todo {
    /// What later changes call it. Empty in clients that only ever replace the whole list, and in a summary.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub number: String,
    pub text: String,
    pub status: String,
}

impl Todo {
    pub(super) fn change(&mut self, change: &Self) {
        for (field, changed) in [(&mut self.text, &change.text), (&mut self.status, &change.status)] {
            if !changed.is_empty() {
                field.clone_from(changed);
            }
        }
    }
}

impl Event {
    /// Its id, and those by which a hook or a transcript calls the same turn.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        let others = self.steps.iter().filter_map(|step| match &step.act {
            Act::Request { id, .. } => id.as_deref(),
            _ => None,
        });
        others.chain([self.id.as_str()])
    }

    /// Gives a turn more steps, and brings its summary up to date. A step that it has already is replaced in its
    /// place, so that reading a transcript again changes nothing.
    pub fn add_steps(&mut self, more: Vec<Step>) {
        if more.is_empty() {
            return;
        }
        let mut steps = std::mem::take(&mut self.steps);
        steps.extend(more);
        self.restore_replies(&mut steps);
        steps.retain(|step| step.act.message() != Some(""));
        self.steps = latest_versions(steps);
        self.steps.sort_by_key(Step::time);
        self.sum_up_steps();
    }

    /// Gives back the text that [`Self::stored_steps`] left out. A reply that has since ceased to be the outcome was
    /// written again with its text, so its first record stays empty.
    fn restore_replies(&self, steps: &mut [Step]) {
        let mut written_again = foldhash::HashSet::default();
        for step in steps.iter_mut().rev() {
            let moment = (step.time(), step.hook);
            let Act::Said { text } = &mut step.act else { continue };
            if !text.is_empty() {
                written_again.insert(moment);
            } else if !written_again.contains(&moment) {
                self.outcome().unwrap_or_default().clone_into(text);
            }
        }
    }

    /// The steps as their lines hold them. The reply is in the turn's own line, and is not written twice.
    pub fn stored_steps(&self) -> Vec<Step> {
        let mut steps = self.steps.clone();
        for step in &mut steps {
            if let Act::Said { text } = &mut step.act
                && self.outcome() == Some(text)
            {
                text.clear();
            }
        }
        steps
    }

    fn outcome(&self) -> Option<&str> {
        self.metadata.get("outcome")?.as_str()
    }
}

fn strings_in(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(items) => items.iter().flat_map(strings_in).collect(),
        Value::Object(fields) => fields.values().flat_map(strings_in).collect(),
        other => Vec::from_iter(other.as_str()),
    }
}

/// Each step once: the last record of it, in the place of the first.
fn latest_versions(steps: Vec<Step>) -> Vec<Step> {
    let mut places = foldhash::HashMap::with_capacity_and_hasher(steps.len(), Default::default());
    let mut place_of = |step| {
        let next = places.len();
        *places.entry(Step::key(step)).or_insert(next)
    };
    let places: Vec<_> = steps.iter().map(&mut place_of).collect();
    let mut kept: Vec<Step> = Vec::with_capacity(steps.len());
    for (step, place) in steps.into_iter().zip(places) {
        match kept.get_mut(place) {
            // The first record of a job has the name that its parent gave it.
            Some(first) if matches!(first.act, Act::Delegated { .. } | Act::Report { .. }) => {}
            Some(first) => first.act = step.act,
            None => kept.push(step),
        }
    }
    kept
}
