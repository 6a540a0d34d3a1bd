//! The event: one line of a day file. Its [`Kind`] says what it means, and [`details`] what its metadata holds.

mod change;
pub mod details;
mod effort;
mod gap;
mod kind;
mod likeness;
pub mod line_hashes;
mod outline;
mod steps;
mod steps_line;
mod subject;
mod ticket;
mod time;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use uuid::Uuid;

pub use self::change::{Change, Revision, SeenCommand, Sighting};
pub use self::effort::{Effort, SessionMeter};
pub use self::gap::{MAX_SILENCE_MS, MAX_UNSEEN_MS};
pub use self::kind::{Kind, Manual, Origin, Presence, Wording};
pub use self::likeness::{COMPARED_BYTES, Likeness};
pub use self::outline::{Outline, Text};
pub use self::steps::{Act, ModelCall, Step, VisitedFolder};
pub use self::steps_line::{Line, StepsLine, turns_with_steps};
pub use self::subject::Subject;
pub use self::ticket::{TicketKey, TicketPattern};
pub use self::time::{MINUTE_MS, Time};

/// The most bytes of `text`, and of `metadata` as JSON.
pub const MAX_FIELD_BYTES: usize = 64 * 1024;
/// The deepest nesting of `metadata`.
pub const MAX_NESTING: usize = 32;
/// A longer line in a day file counts as damaged.
pub const MAX_LINE_BYTES: usize = 1024 * 1024;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub id: String,
    pub timestamp: Time,
    #[serde(default)]
    pub machine: String,
    /// As it was written, for showing. Decide by [`Self::kind`].
    #[serde(rename = "type")]
    pub type_name: String,
    #[serde(default)]
    pub source: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    /// The fingerprint by which other machines know the project. Other writers' values are kept as they are.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub repository: Value,
    /// The address of the folder's origin, where a transcript has it. It helps to find the project, and is never stored.
    #[serde(skip)]
    pub origin: Option<String>,
    /// The repository's main checkout, which tells the project if the worktree at `path` has just been removed. It is
    /// never stored.
    #[serde(skip)]
    pub main_checkout: Option<String>,
    /// What was said and done in a turn, in time order. Steps have lines of their own.
    #[serde(skip)]
    pub steps: Vec<Step>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub worktree: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// An object in all that we write; other writers' values are kept as they are. Read it by [`Self::details`].
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub metadata: Value,
    #[serde(flatten)]
    pub unknown: Map<String, Value>,
}

impl Event {
    /// An event of this moment, with a random id. The recorder adds machine, project and branch.
    pub fn new(kind: Kind) -> Self {
        Self { id: Uuid::new_v4().to_string(), ..Self::without_id(kind, Timestamp::now()) }
    }

    /// An event that somebody writes on purpose, under any type that they like.
    pub fn manual(origin: Origin, type_name: &str) -> Self {
        let (source, type_name) = (origin.name().to_owned(), type_name.to_owned());
        Self { source, type_name, ..Self::new(Kind::Manual(Manual::Other)) }
    }

    /// An event whose id follows from `identity`, so that seeing the same thing again adds nothing.
    pub fn identified(kind: Kind, time: Timestamp, identity: &[&str]) -> Self {
        let event = Self::without_id(kind, time);
        let parts = [&[event.type_name.as_str()], identity].concat();
        let hash = twox_hash::XxHash3_128::oneshot(parts.join("\0").as_bytes());
        let id = uuid::Builder::from_custom_bytes(hash.to_be_bytes()).into_uuid();
        Self { id: id.to_string(), ..event }
    }

    fn without_id(kind: Kind, time: Timestamp) -> Self {
        Self {
            timestamp: time.into(),
            type_name: kind.type_name(),
            source: kind.source().into(),
            ..Self::default()
        }
    }

    #[must_use]
    pub fn at(mut self, time: Timestamp) -> Self {
        self.timestamp = time.into();
        self
    }

    #[must_use]
    pub fn with_text(mut self, text: impl Into<String>) -> Self {
        self.text = Some(text.into());
        self
    }

    #[must_use]
    pub fn with_path(mut self, path: impl AsRef<std::path::Path>) -> Self {
        self.path = Some(path.as_ref().to_string_lossy().into_owned());
        self
    }

    /// Its text, which is empty if it has none.
    pub fn text(&self) -> &str {
        self.text.as_deref().unwrap_or_default()
    }

    pub fn kind(&self) -> Kind {
        Kind::of(&self.source, &self.type_name)
    }

    pub fn is_manual(&self) -> bool {
        self.kind().is_manual()
    }

    /// Whether its id follows from its content, so that reading its origin again would give the same event.
    pub fn has_derived_id(&self) -> bool {
        Uuid::try_parse(&self.id).is_ok_and(|id| id.get_version() == Some(uuid::Version::Custom))
    }

    pub fn time(&self) -> Timestamp {
        self.timestamp.instant()
    }

    pub fn millis(&self) -> i64 {
        self.timestamp.millis()
    }

    /// Reads one line of a day file. `None` means that it is damaged.
    pub fn parse(line: &[u8]) -> Option<Self> {
        serde_json::from_str(text_of(line)?).ok()
    }

    /// The compact JSON of the event, without a line ending.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("an event has only string keys")
    }
}

/// The name that this machine's events carry.
pub fn machine_name() -> String {
    gethostname::gethostname().to_string_lossy().into_owned()
}

fn text_of(line: &[u8]) -> Option<&str> {
    if line.len() > MAX_LINE_BYTES + "\r\n".len() {
        return None;
    }
    Some(std::str::from_utf8(line).ok()?.trim_start_matches('\u{feff}'))
}
