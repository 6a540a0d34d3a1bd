//! What of an event a search word can match. The digest and the check of each hit both take it from here.

use std::borrow::Cow;

use serde_json::Value;
use twox_hash::XxHash3_64;

use crate::event::Event;
use crate::text::fold_into;

/// A word must be this long to match an id or a timestamp, or `add` and `404` would hit random ids.
const MIN_PREFIX: usize = 7;

pub fn may_be_prefix(word: &str) -> bool {
    word.chars().nth(MIN_PREFIX - 1).is_some()
}

/// Every value of an event but its id and timestamp, with what people wrote first.
pub fn values(event: &Event) -> Vec<Cow<'_, str>> {
    let mut values: Vec<_> = [&event.text, &event.path].into_iter().flatten().map(Cow::from).collect();
    each_detail(event, &mut |detail| {
        if let Detail::Value(value) = detail {
            values.push(value);
        }
    });
    values.extend(labels(event).map(Cow::from));
    values
}

/// The same folded into one text. Values are set apart by spaces, which no word holds.
pub fn text_of(event: &Event) -> String {
    let mut text = String::new();
    for value in values(event) {
        push(&mut text, &value);
    }
    text
}

pub(super) fn push_labels(out: &mut String, event: &Event) {
    labels(event).for_each(|label| push(out, label));
}

pub(super) fn push_details(out: &mut String, event: &Event) {
    each_detail(event, &mut |detail| {
        if let Detail::Value(value) = detail {
            push(out, &value);
        }
    });
}

/// The names of the fields that not every event has. Only a word of the form `"key":value` matches them.
pub(super) fn push_keys(out: &mut String, event: &Event) {
    event.unknown.keys().for_each(|key| push(out, key));
    each_detail(event, &mut |detail| {
        if let Detail::Key(key) = detail {
            push(out, key);
        }
    });
}

fn labels(event: &Event) -> impl Iterator<Item = &String> {
    let optional = [&event.project, &event.branch, &event.worktree].into_iter().flatten();
    [&event.machine, &event.type_name, &event.source].into_iter().chain(optional)
}

enum Detail<'a> {
    Key(&'a str),
    Value(Cow<'a, str>),
}

fn each_detail<'a>(event: &'a Event, visit: &mut impl FnMut(Detail<'a>)) {
    walk(&event.metadata, visit);
    event.unknown.values().for_each(|value| walk(value, visit));
}

fn walk<'a>(value: &'a Value, visit: &mut impl FnMut(Detail<'a>)) {
    match value {
        Value::Null => {}
        Value::String(text) => visit(Detail::Value(text.into())),
        Value::Array(items) => items.iter().for_each(|item| walk(item, visit)),
        Value::Object(entries) => {
            for (key, value) in entries {
                visit(Detail::Key(key));
                walk(value, visit);
            }
        }
        number_or_flag => visit(Detail::Value(number_or_flag.to_string().into())),
    }
}

fn push(out: &mut String, value: &str) {
    fold_into(out, value);
    out.push(' ');
}

/// A short hash of how a folded id, or a word that may start one, begins.
pub fn id_key(folded: &str) -> u32 {
    (XxHash3_64::oneshot(&folded.as_bytes()[..folded.len().min(MIN_PREFIX)]) >> 48) as u32
}

/// Identifies a path or a text, as written, across days.
pub fn string_key(text: &str) -> u64 {
    XxHash3_64::oneshot(text.as_bytes())
}
