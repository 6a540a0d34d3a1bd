//! What can be done to a settings file, whether it is JSON or TOML. A *place* is the keys that lead to a value.

use std::ops::Range;

use anyhow::Result;
use serde_json::Value;

use super::draft::Draft;

pub trait Language {
    fn get(&self, text: &str, place: &[&str]) -> Result<Option<Value>>;

    /// Where the value at a place is written.
    fn range_of(&self, text: &str, place: &[&str]) -> Result<Option<Range<usize>>>;

    /// Adds a value at a place that has none, with whatever must hold it.
    fn add(&self, draft: &mut Draft, place: &[&str], value: &Value) -> Result<()>;

    /// The reverse of [`Self::add`].
    fn remove(&self, draft: &mut Draft, place: &[&str]) -> Result<()>;

    /// Sets these fields of an entry, and removes those that are `null`. Its other fields stay.
    /// If the entry is the user's own, what they were is noted for [`Self::restore_fields`].
    fn set_fields(&self, draft: &mut Draft, entry: &[&str], fields: &Value, is_users: bool) -> Result<()> {
        for (name, value) in fields.as_object().into_iter().flatten() {
            let place = [entry, &[name]].concat();
            if self.get(&draft.text, &place)?.unwrap_or_default() == *value {
                continue;
            }
            let range = self.range_of(&draft.text, &place)?;
            let old = range.clone().map(|range| draft.text[range].to_owned());
            match range {
                _ if value.is_null() => self.remove(draft, &place)?,
                // Strings, lists of them and booleans are written alike in both languages.
                Some(range) => draft.text.replace_range(range, &value.to_string()),
                None => self.add(draft, &place, value)?,
            }
            if is_users {
                draft.note(&place, old);
            }
        }
        Ok(())
    }

    /// Makes these fields what the user had there. Returns whether any was noted.
    fn restore_fields(&self, draft: &mut Draft, entry: &[&str], fields: &Value) -> Result<bool> {
        let mut was_noted = false;
        for name in fields.as_object().into_iter().flat_map(|fields| fields.keys().rev()) {
            let place = [entry, &[name]].concat();
            let Some(old) = draft.take_note(&place) else { continue };
            was_noted = true;
            match (old, self.range_of(&draft.text, &place)?) {
                (Some(old), Some(range)) => draft.text.replace_range(range, &old),
                (Some(old), None) => self.add(draft, &place, &serde_json::from_str(&old)?)?,
                (None, _) => self.remove(draft, &place)?,
            }
        }
        Ok(was_noted)
    }
}
