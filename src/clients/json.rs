//! Clients' JSON, which changes often: a field that is missing or of another type reads as empty.

mod without;

use jiff::Timestamp;
use serde::de::DeserializeSeed;
use serde_json::Value;

use self::without::Without;
use super::Fact;
use crate::event::Act;
use crate::event::details::Todo;

/// Also takes what JavaScript writes and JSON forbids: half a surrogate pair, from text that was cut short.
pub fn parse(bytes: &[u8]) -> Option<Value> {
    parse_without(&[], bytes)
}

/// The same without the fields of these names, at any depth. Passing over a field is much quicker than building it.
pub fn parse_without(unread: &[&str], bytes: &[u8]) -> Option<Value> {
    let parse = |json: &str| {
        let mut input = serde_json::Deserializer::from_str(json);
        let value = Without(unread).deserialize(&mut input)?;
        input.end().map(|()| value)
    };
    // This checks UTF-8 several times as fast as the standard library does.
    let decoded = encoding_rs::UTF_8.decode_without_bom_handling(bytes).0;
    let json = decoded.trim_start_matches('\u{feff}');
    parse(json).or_else(|_| parse(&without_half_pairs(json))).ok()
}

fn without_half_pairs(json: &str) -> String {
    const ESCAPE_BYTES: usize = r"\ud83d".len();
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix(r"\u")?.get(..4)?, 16).ok();
    let mut mended = String::with_capacity(json.len());
    let mut rest = json;
    while let Some(backslash) = rest.find('\\') {
        mended.push_str(&rest[..backslash]);
        rest = &rest[backslash..];
        let length = match (unit(rest), rest.get(ESCAPE_BYTES..).and_then(unit)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => 2 * ESCAPE_BYTES,
            (Some(0xd800..0xe000), _) => {
                mended.push(char::REPLACEMENT_CHARACTER);
                rest = &rest[ESCAPE_BYTES..];
                continue;
            }
            _ if rest.starts_with(r"\\") => 2,
            _ => 1,
        };
        mended.push_str(&rest[..length]);
        rest = &rest[length..];
    }
    mended + rest
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The first of these fields that holds text. Clients rename fields between versions.
pub fn first_text<'a>(object: &'a Value, keys: &[&str]) -> &'a str {
    keys.iter().map(|key| text(&object[key])).find(|text| !text.is_empty()).unwrap_or_default()
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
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
pub fn todos(list: &Value, key: &str) -> Vec<Todo> {
    items(list).iter().map(|item| todo(item, key)).collect()
}

pub fn todo(item: &Value, key: &str) -> Todo {
    Todo {
        number: String::new(),
        text: text(&item[key]).to_owned(),
        status: text(&item["status"]).to_owned(),
    }
}

/// An edit that is given as old and new text, or as a list of such `edits`.
pub fn edit(path: &str, given: &Value) -> Fact {
    const OLD: [&str; 2] = ["old_string", "oldText"];
    const NEW: [&str; 4] = ["new_string", "newText", "content", "new_source"];
    let changes = given["edits"].as_array().map_or(std::slice::from_ref(given), Vec::as_slice);
    let side =
        |keys: &[&str]| changes.iter().map(|change| first_text(change, keys)).collect::<Vec<_>>().join("\n");
    Fact::edited(path, &side(&OLD), &side(&NEW))
}

/// A dialog's questions, each with its options.
pub fn questions(asked: &Value) -> Act {
    let option = |option: &Value| match text(&option["description"]) {
        "" => format!("\n- {}", text(&option["label"])),
        description => format!("\n- {}: {description}", text(&option["label"])),
    };
    let question = |question: &Value| {
        text(&question["question"]).to_owned()
            + &items(&question["options"]).iter().map(option).collect::<String>()
    };
    Act::Question { text: items(asked).iter().map(question).collect::<Vec<_>>().join("\n\n") }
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
    fn unread_fields_go_at_any_depth_and_must_still_be_json() {
        let line = r#"{"a":[{"bulk":{"x":"\ud83d"},"b":-1.5},null,true,-2,3,"bulk"],"bulk":1}"#;
        let rest = serde_json::json!({"a": [{"b": -1.5}, null, true, -2, 3, "bulk"]});
        assert_eq!(parse_without(&["bulk"], line.as_bytes()), Some(rest));
        assert_eq!(parse_without(&["bulk"], br#"{"bulk":[1,}"#), None);
        assert_eq!(parse_without(&["bulk"], b"{} {}"), None);
    }

    #[test]
    fn half_a_pair_costs_only_itself() {
        let parsed = parse(br#""\ud83d\ude42 \\ud83d \ud83d\n\ude42""#).unwrap();
        assert_eq!(parsed, "🙂 \\ud83d \u{fffd}\n\u{fffd}");
    }
}
