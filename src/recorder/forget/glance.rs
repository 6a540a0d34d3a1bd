//! Whose a line of a day file is, told without parsing it. Parsing every line of each day with a match would make
//! `forget` take three times as long, so these pick the lines that are then parsed and judged.

use std::borrow::Cow;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use memchr::{memchr, memrchr};
use serde::Deserialize;

use crate::event::{Outline, Text};

/// The key of an agent's session. Its first quote is left out, which makes it quicker to find.
const SESSION: &str = r#"session""#;

/// The id of a line's event. Our own lines begin with it, and other writers' are parsed.
pub(super) fn id(line: &[u8]) -> Option<Cow<'_, str>> {
    line.strip_prefix(br#"{"id""#).and_then(string_after_key).or_else(|| Some(Outline::parse(line)?.id))
}

/// The id of the turn that a line of steps or a command names, or else the line's own.
pub(super) fn turn(line: &[u8]) -> Option<Cow<'_, str>> {
    static KEY: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#""turn""#));
    value_of(&KEY, line).or_else(|| id(line))
}

pub(super) fn session(line: &[u8]) -> Option<Cow<'_, str>> {
    static KEY: LazyLock<Finder> = LazyLock::new(|| Finder::new(SESSION));
    value_of(&KEY, line)
}

/// The lines of agents' turns, steps and commands, among a few others.
pub(super) fn agents_lines(content: &[u8]) -> Vec<&[u8]> {
    lines_with(content, "agent_").collect()
}

/// The lines that name a session, among a few others.
pub(super) fn sessions_lines(content: &[u8]) -> impl Iterator<Item = &[u8]> {
    lines_with(content, SESSION)
}

/// Whether a turn's line may name a session that it continues, or have no request, as one that opens with a summary.
pub(super) fn may_be_fork(line: &[u8]) -> bool {
    static SIGNS: LazyLock<[Finder; 2]> = LazyLock::new(|| [r#"continues""#, r#""""#].map(Finder::new));
    SIGNS.iter().any(|sign| sign.find(line).is_some())
}

fn lines_with<'a>(mut content: &'a [u8], text: &'a str) -> impl Iterator<Item = &'a [u8]> {
    let finder = Finder::new(text);
    std::iter::from_fn(move || {
        let found = finder.find(content)?;
        let start = memrchr(b'\n', &content[..found]).map_or(0, |at| at + 1);
        let end = memchr(b'\n', &content[found..]).map_or(content.len(), |at| found + at + 1);
        Some(&content.split_off(..end)?[start..])
    })
}

fn value_of<'a>(key: &Finder, line: &'a [u8]) -> Option<Cow<'a, str>> {
    key.find_iter(line).find_map(|at| string_after_key(&line[at + key.needle().len()..]))
}

/// The value of the key that ends where `json` begins, if that is a key and its value is a string.
fn string_after_key(json: &[u8]) -> Option<Cow<'_, str>> {
    let value = json.trim_ascii_start().strip_prefix(b":")?;
    let Text(text) = Text::deserialize(&mut serde_json::Deserializer::from_slice(value)).ok()?;
    Some(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_known_however_its_writer_orders_and_spaces_it() {
        let rest = r#""timestamp":"2026-09-08T10:00:00Z","type":"agent_steps""#;
        for (line, own_id, of_turn) in [
            (format!(r#"{{"id":"a",{rest}}}"#), "a", "a"),
            (format!(r#"{{"id": "\u0061",{rest},"metadata":{{"turn": "t"}}}}"#), "a", "t"),
            (
                format!(r#"{{ "id" : "a" , "text" : "turn" , {rest} , "metadata" : {{ "turn" : "t" }} }}"#),
                "a",
                "t",
            ),
            (format!(r#"{{"metadata":{{"id":"b","text":"\"turn\":\"u\""}},{rest},"id":"a"}}"#), "a", "a"),
        ] {
            assert_eq!(id(line.as_bytes()).as_deref(), Some(own_id), "{line}");
            assert_eq!(turn(line.as_bytes()).as_deref(), Some(of_turn), "{line}");
        }
    }
}
