//! Clients' JSON, which changes often: a field that is missing or of another type reads as empty.
//!
//! It is read with `sonic_rs`, which is over twice as fast on transcripts as `serde_json`. That stays for all that we
//! write, since it keeps the order of an object's fields.

use itertools::Itertools;
use jiff::Timestamp;
use serde_json::value::RawValue;
use sonic_rs::{Deserializer, JsonContainerTrait, JsonValueTrait, Object, Value};

use super::Fact;
use crate::event::Act;
use crate::event::details::Todo;

/// Also takes what JavaScript writes and JSON forbids: half a surrogate pair, from text that was cut short. Of two
/// fields with one name, the first counts.
pub fn parse(bytes: &[u8]) -> Option<Value> {
    // This checks UTF-8 several times as fast as the standard library does.
    let decoded = encoding_rs::UTF_8.decode_without_bom_handling(bytes).0;
    let mut input = Deserializer::from_str(decoded.trim_start_matches('\u{feff}')).utf8_lossy();
    let Ok(value) = input.deserialize() else { return parse(&without_depths(bytes)?) };
    input.end().ok().map(|()| value)
}

/// `sonic_rs` refuses all of a value that is nested over 255 deep, as a tool's result may be. This empties what lies
/// deeper than any reader looks. `None` if there is no such thing.
fn without_depths(json: &[u8]) -> Option<Vec<u8>> {
    const DEEPEST: usize = 32;
    let (mut kept, mut depth, mut at) = (Vec::new(), 0_usize, 0);
    while let Some(&byte) = json.get(at) {
        let last = if byte == b'"' { end_of_text(json, at + 1)? } else { at };
        depth = depth.checked_sub(usize::from(matches!(byte, b']' | b'}')))?;
        if depth <= DEEPEST {
            kept.extend(&json[at..=last]);
        }
        depth += usize::from(matches!(byte, b'[' | b'{'));
        at = last + 1;
    }
    (kept.len() < json.len()).then_some(kept)
}

/// The place of the quote that closes the text whose content begins at `start`.
pub fn end_of_text(json: &[u8], start: usize) -> Option<usize> {
    const BLOCK: usize = 64;
    let is_closing = |&at: &usize| {
        json[at] == b'"' && json[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0
    };
    // Code is full of escaped quotes. With no branch in it, this rules out a block in a few vector instructions.
    let may_close = |&from: &usize| {
        let block = from.checked_sub(2).and_then(|before| json[before..].first_chunk::<{ 2 + BLOCK }>());
        let Some(bytes) = block else { return true };
        let mut found = false;
        for at in 0..BLOCK {
            found |= (bytes[at + 2] == b'"') & ((bytes[at + 1] != b'\\') | (bytes[at] == b'\\'));
        }
        found
    };
    let mut blocks = (start..json.len()).step_by(BLOCK).filter(may_close);
    blocks.find_map(|from| (from..json.len().min(from + BLOCK)).find(is_closing))
}

/// The value with which a text begins. Its end is found first, since `sonic_rs` copies all that it is given.
pub fn parse_start(text: &str) -> Option<Value> {
    let value: &RawValue = serde_json::Deserializer::from_str(text).into_iter().next()?.ok()?;
    parse(value.get().as_bytes())
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The first of these fields that holds text. Clients rename fields between versions.
pub fn first_text<'a>(object: &'a Value, keys: &[&str]) -> &'a str {
    keys.iter().map(|key| text(&object[key])).find(|text| !text.is_empty()).unwrap_or_default()
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], |items| items.as_slice())
}

pub fn fields(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    value.as_object().into_iter().flatten()
}

/// Of two fields with one name, the later counts.
pub fn object(fields: impl Iterator<Item = (impl AsRef<str>, Value)>) -> Value {
    let mut object = Object::new();
    fields.for_each(|(name, value)| drop(object.insert(&name, value)));
    object.into()
}

pub fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or_default()
}

pub fn time(value: &Value) -> Option<Timestamp> {
    match value.as_i64() {
        Some(millis) => Timestamp::from_millisecond(millis).ok(),
        None => text(value).parse().ok(),
    }
}

/// Sets `field` if the value is text.
pub fn update(field: &mut String, value: &Value) {
    if let Some(text) = value.as_str() {
        text.clone_into(field);
    }
}

/// The words of a message's content, which is plain text or a list of blocks.
pub fn words(content: &Value) -> String {
    let blocks = items(content).iter().filter(|block| block["thought"] != true);
    let texts: Vec<&str> =
        blocks.filter_map(|block| block["text"].as_str()).chain(content.as_str()).collect();
    texts.join("\n")
}

/// A list of objects that have a `status`, and their wording under `key`.
pub fn todos(list: &Value, key: &str) -> Fact {
    Fact::Step(Act::Todos { items: items(list).iter().map(|item| todo(item, key)).collect() })
}

pub fn todo(item: &Value, key: &str) -> Todo {
    Todo { text: text(&item[key]).to_owned(), status: text(&item["status"]).to_owned(), ..Todo::default() }
}

/// An edit that is given as old and new text, or as a list of such `edits`.
pub fn edit(path: &str, given: &Value) -> Fact {
    const OLD: [&str; 4] = ["old_string", "oldText", "oldString", "old_str"];
    const NEW: [&str; 8] =
        ["new_string", "newText", "newString", "new_str", "content", "new_source", "file_text", "code"];
    let changes =
        if given["edits"].is_array() { items(&given["edits"]) } else { std::slice::from_ref(given) };
    let side = |keys: &[&str]| changes.iter().map(|change| first_text(change, keys)).join("\n");
    Fact::edited(path, &side(&OLD), &side(&NEW))
}

/// A dialog's questions, each with its options.
pub fn questions(asked: &Value) -> Fact {
    let option = |option: &Value| match text(&option["description"]) {
        "" => format!("\n- {}", text(&option["label"])),
        description => format!("\n- {}: {description}", text(&option["label"])),
    };
    let question = |question: &Value| {
        text(&question["question"]).to_owned()
            + &items(&question["options"]).iter().map(option).collect::<String>()
    };
    Fact::Step(Act::Question { text: items(asked).iter().map(question).join("\n\n") })
}

/// The number that follows `label` at the start of `text`.
pub fn number_after(label: &str, text: &str) -> Option<i64> {
    let rest = text.strip_prefix(label)?;
    rest.split(|c: char| !c.is_ascii_digit() && c != '-').next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_one_whole_value_of_bounded_depth() {
        assert!(parse(b"\xef\xbb\xbf{\"a\": [1]}\r\n").is_some());
        for line in ["{} {}", r#"{"a":[1,}"#, r#"{"a":"b"#, "", &"[".repeat(1 << 20)] {
            assert_eq!(parse(line.as_bytes()), None);
        }
    }

    #[test]
    fn a_deep_result_costs_only_its_depths() {
        let line = format!(r#"{{"result":{}"]\\"{},"after":"[\"["}}"#, "[".repeat(300), "]".repeat(300));
        assert_eq!(parse(line.as_bytes()).unwrap()["after"], r#"["["#);
    }

    #[test]
    fn a_value_is_read_from_the_start_of_other_words() {
        assert_eq!(parse_start(r#"{"output":"}\ud83d"} and {"#).unwrap()["output"], "}\u{fffd}");
        assert_eq!(parse_start(r#"{"output":"cut"#), None);
    }

    #[test]
    fn half_a_pair_costs_only_itself() {
        let parsed = parse(br#""\ud83d\ude42 \\ud83d \ud83d\n\ude42""#).unwrap();
        assert_eq!(parsed, "🙂 \\ud83d \u{fffd}\n\u{fffd}");
    }
}
