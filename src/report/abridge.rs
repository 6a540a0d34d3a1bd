//! Fits into a reply the JSON of an answer that has no next page. Its events open whole by their ids.

use serde::Serialize;
use serde_json::{Value, json};

use crate::text::shorten;

/// Ever harder cuts: the bytes that a text keeps, and the entries that a list of texts keeps.
const CUTS: [(usize, usize); 3] = [(1000, 20), (400, 5), (160, 2)];

/// An answer that is over the budget gets `"abridged": true`. First the texts in its entries are cut, and then
/// the last entries of its lists go. Each list keeps its first.
pub fn abridged(answer: impl Serialize, budget: usize) -> Value {
    let mut answer = json!(answer);
    let fits = |answer: &Value| answer.to_string().len() <= budget;
    if fits(&answer) {
        return answer;
    }
    answer["abridged"] = json!(true);
    for limits in CUTS {
        for field in fields(&mut answer) {
            let entries = match field {
                Value::Array(entries) => entries,
                entry => std::slice::from_mut(entry),
            };
            entries.iter_mut().flat_map(fields).for_each(|value| cut(value, limits));
        }
        if fits(&answer) {
            return answer;
        }
    }
    let longest = fields(&mut answer).filter_map(|field| field.as_array().map(Vec::len)).max();
    for length in (1..longest.unwrap_or_default()).rev() {
        fields(&mut answer).filter_map(Value::as_array_mut).for_each(|entries| entries.truncate(length));
        if fits(&answer) {
            break;
        }
    }
    answer
}

fn fields(value: &mut Value) -> impl Iterator<Item = &mut Value> {
    value.as_object_mut().into_iter().flat_map(|fields| fields.values_mut())
}

fn cut(value: &mut Value, limits @ (bytes, entries): (usize, usize)) {
    match value {
        Value::String(text) => *text = shorten(text, bytes).into_owned(),
        Value::Array(list) => {
            if list.iter().all(Value::is_string) {
                list.truncate(entries);
            }
            list.iter_mut().for_each(|entry| cut(entry, limits));
        }
        other => fields(other).for_each(|field| cut(field, limits)),
    }
}
