//! What each kind of event holds in `metadata`. A field that is `None` is not written.

mod agent;
mod entry;
mod files;
mod git;
mod note;
mod presence;
mod recorder;
mod shell;

use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

pub use self::agent::*;
pub use self::entry::*;
pub use self::files::*;
pub use self::git::*;
pub use self::note::*;
pub use self::presence::*;
pub use self::recorder::*;
pub use self::shell::*;
use super::{Event, Kind, Manual};

impl Event {
    /// The metadata as a struct. Anybody may have written it, so an entry of the wrong type counts as absent.
    pub fn details<T: DeserializeOwned + Default>(&self) -> T {
        let Value::Object(entries) = &self.metadata else { return T::default() };
        if let Ok(details) = T::deserialize(&self.metadata) {
            return details;
        }
        let mut fitting = entries.clone();
        fitting.retain(|key, value| T::deserialize(json!({ key: value })).is_ok());
        T::deserialize(fitting).unwrap_or_default()
    }

    #[must_use]
    pub fn with_details(mut self, details: &impl Serialize) -> Self {
        self.set_details(details);
        self
    }

    /// Writes the struct's fields, and removes those that are `None`. Other entries stay.
    pub fn set_details(&mut self, details: &impl Serialize) {
        for (key, value) in entries_of(details) {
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

    pub fn edit_details<T: Serialize + DeserializeOwned + Default>(&mut self, edit: impl FnOnce(&mut T)) {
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

    /// The end of the stretch of time that the event speaks of, if it speaks of more than a moment.
    pub fn lasts_until(&self) -> Option<Timestamp> {
        let end = match self.kind() {
            Kind::Away => self.details::<Away>().noticed,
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
}
