//! A user's text while it is being edited, with what it takes to undo our edits later, and the edits that JSON and
//! TOML have in common. A *place* is the keys that lead to a value.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The place of a note that the text did not end in a line break.
const LAST_LINE: &str = "last line";

/// What a file was before `setup`, as far as taking our entries out cannot tell. It is no copy of the file, which
/// may hold keys.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Original {
    /// `setup` made the file.
    pub is_new: bool,
    /// The file had entries of a `setup` that left no record, so that the rest of this is a guess.
    pub is_guessed: bool,
    /// The text that stood at each place that we wrote over, such as `{}`. `None` where nothing stood.
    replaced: BTreeMap<String, Option<String>>,
}

#[derive(Clone, Default)]
pub struct Draft {
    pub text: String,
    pub original: Original,
}

impl Draft {
    pub fn of(text: &str) -> Self {
        Self { text: text.to_owned(), ..Self::default() }
    }

    /// Notes what stands at a place that is about to change. The first note of a place is the one that counts.
    pub fn note(&mut self, place: &[&str], text: Option<String>) {
        self.original.replaced.entry(key(place)).or_insert(text);
    }

    /// Returns the note of a place, if there is one, and drops it.
    pub fn take_note(&mut self, place: &[&str]) -> Option<Option<String>> {
        self.original.replaced.remove(&key(place))
    }

    /// Drops the notes of a place and of all that is inside it.
    pub fn drop_notes(&mut self, place: &[&str]) {
        let start = key(place);
        self.original.replaced.retain(|noted, _| !noted.starts_with(&start));
    }

    /// Adds whole lines at the end.
    pub fn append_lines(&mut self, lines: &str) {
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.note(&[LAST_LINE], None);
            self.text.push('\n');
        }
        self.text.push_str(lines);
    }

    /// Deletes whole lines, and the line break that [`Self::append_lines`] put before them if they are still the last.
    pub fn delete_lines(&mut self, lines: Range<usize>) {
        let were_last = lines.end == self.text.len();
        self.text.replace_range(lines, "");
        if self.take_note(&[LAST_LINE]).is_some() && were_last {
            self.text.pop();
        }
    }

    /// The whole lines that a range lies in, with the last one's line break.
    pub fn lines_around(&self, range: Range<usize>) -> Range<usize> {
        let start = self.text[..range.start].rfind('\n').map_or(0, |at| at + 1);
        let end = self.text[range.end..].find('\n').map_or(self.text.len(), |at| range.end + at + 1);
        start..end
    }
}

/// A position in a list is left out, since it changes when the user adds to that list.
fn key(place: &[&str]) -> String {
    place.iter().filter(|name| name.parse::<usize>().is_err()).map(|name| format!("{name}/")).collect()
}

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
