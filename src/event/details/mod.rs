//! What each kind of event holds in `metadata`. A field that is `None` is not written.

mod agent;
mod command;
mod git;
mod presence;

use jiff::{SignedDuration, Timestamp};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

pub use self::agent::*;
pub use self::command::*;
pub use self::git::*;
pub use self::presence::*;
use super::{Event, Kind, Manual, Time};

/// The metadata of some kinds of event. Other kinds may use the same keys for other things.
pub trait Details: Serialize + DeserializeOwned + Default {
    fn belongs_to(kind: Kind) -> bool;
}

macro_rules! details_of_kinds {
    ($($details:ty => $kinds:pat,)*) => {
        $(impl Details for $details {
            fn belongs_to(kind: Kind) -> bool {
                matches!(kind, $kinds)
            }
        })*
    };
}

details_of_kinds! {
    Window => Kind::WindowFocus | Kind::Heartbeat | Kind::Back,
    Switch => Kind::ProjectSwitch,
    Away => Kind::Away | Kind::Gap,
    Gap => Kind::Gap,
    FileChange => Kind::FileChange,
    FileBurst => Kind::FileBurst,
    GitCommit => Kind::GitCommit,
    GitAction => Kind::GitAction,
    CommandRun => Kind::Command | Kind::AgentCommand,
    AgentRun => Kind::AgentCommand,
    Turn => Kind::AgentTurn,
    DaemonStart => Kind::DaemonStart,
    Paused => Kind::Paused,
    Fault => Kind::Error,
    TimeEntry => Kind::Manual(Manual::TimeEntry),
    Checkpoint => Kind::Manual(_) | Kind::Unknown,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FileChange {
    pub change: Option<Edit>,
    /// The path before a rename.
    pub from: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Edit {
    Created,
    Modified,
    Removed,
    Renamed,
}

impl Edit {
    pub fn name(self) -> &'static str {
        match self {
            Self::Created => "created",
            Self::Modified => "modified",
            Self::Removed => "removed",
            Self::Renamed => "renamed",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FileBurst {
    pub count: usize,
    pub sample: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Checkpoint {
    pub next_step: Option<String>,
}

/// The event is dated at the start of the range.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TimeEntry {
    pub end: Option<Time>,
    /// Set where the range was not work.
    pub off: Option<bool>,
    /// Of two entries that overlap, the one written later wins.
    pub written: Option<Time>,
}

impl TimeEntry {
    /// An entry is at most this long, so that a day's hours depend only on that day's file and the one before.
    pub const LONGEST: SignedDuration = SignedDuration::from_hours(24);
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DaemonStart {
    pub pid: u32,
    pub version: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Paused {
    pub until: Option<Time>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Fault {
    /// How often the error has occurred.
    pub count: u64,
}

impl Event {
    /// The metadata as a struct, which is empty for an event of another kind. Anybody may have written the
    /// metadata, so an entry of the wrong type counts as absent.
    pub fn details<T: Details>(&self) -> T {
        if !T::belongs_to(self.kind()) {
            return T::default();
        }
        let Value::Object(entries) = &self.metadata else { return T::default() };
        if let Ok(details) = T::deserialize(&self.metadata) {
            return details;
        }
        let mut fitting = entries.clone();
        fitting.retain(|key, value| T::deserialize(json!({ key: value })).is_ok());
        T::deserialize(fitting).unwrap_or_default()
    }

    #[must_use]
    pub fn with_details(mut self, details: &impl Details) -> Self {
        self.set_details(details);
        self
    }

    /// Writes the struct's fields, and removes those that are `None`. Other entries stay.
    pub fn set_details<T: Details>(&mut self, details: &T) {
        debug_assert!(T::belongs_to(self.kind()), "{} has no {}", self.type_name, std::any::type_name::<T>());
        self.patch_metadata(details);
    }

    /// Writes the entries of any object over those of the metadata. A null removes its key.
    pub fn patch_metadata(&mut self, patch: &impl Serialize) {
        for (key, value) in entries_of(patch) {
            match (value, &mut self.metadata) {
                (Value::Null, Value::Object(entries)) => drop(entries.shift_remove(&key)),
                (Value::Null, _) => {}
                (value, Value::Object(entries)) => drop(entries.insert(key, value)),
                (value, other) => *other = json!({ key: value }),
            }
        }
    }

    pub fn drop_null_details(&mut self) {
        if let Value::Object(entries) = &mut self.metadata {
            entries.retain(|_, value| !value.is_null());
        }
    }

    pub fn edit_details<T: Details>(&mut self, edit: impl FnOnce(&mut T)) {
        let mut details = self.details();
        edit(&mut details);
        self.set_details(&details);
    }

    /// [`Window::process`] without a copy, since indexing asks every event for it.
    pub fn process(&self) -> Option<&str> {
        self.metadata.get("process")?.as_str()
    }

    /// The session of an agent's turn or command, without copying its long texts.
    pub fn session(&self) -> Option<&str> {
        self.metadata.get("session")?.as_str()
    }

    /// The agent of a turn or a command.
    pub fn agent(&self) -> Option<&str> {
        self.metadata.get("agent")?.as_str()
    }

    /// The end of the stretch of time that the event speaks of, if it speaks of more than a moment.
    pub fn lasts_until(&self) -> Option<Timestamp> {
        let end = match self.counts_as() {
            Kind::Away => self.details::<Away>().noticed,
            Kind::AgentTurn => Time::deserialize(&self.metadata["until"]).ok(),
            Kind::Manual(Manual::TimeEntry) => self.details::<TimeEntry>().end,
            _ => None,
        };
        end.map(|end| end.instant())
    }
}

pub(super) fn entries_of(details: &impl Serialize) -> Map<String, Value> {
    match serde_json::to_value(details) {
        Ok(Value::Object(entries)) => entries,
        _ => Map::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_of_the_wrong_type_costs_only_itself() {
        let mut event = Event::new(Kind::WindowFocus);
        event.metadata = json!({"process": "vim", "pid": "seven", "own": 1});
        assert_eq!(event.details::<Window>().process.as_deref(), Some("vim"));
        event.edit_details(|window: &mut Window| window.process = None);
        assert_eq!(event.metadata, json!({"own": 1}));
    }

    #[test]
    fn the_keys_of_one_kind_mean_nothing_in_another() {
        let with_keys = |kind| Event { metadata: json!({"dropped": true, "exit": 1}), ..Event::new(kind) };
        let meanings = |event: Event| (event.is_dropped(), event.has_failed());
        assert_eq!(meanings(with_keys(Kind::GitCommit)), (true, false));
        assert_eq!(meanings(with_keys(Kind::Command)), (false, true));
        assert_eq!(meanings(with_keys(Kind::Manual(Manual::Note))), (false, false));
    }
}
