//! A long text, or the JSON of turns, in pages that each fit a model's reply.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Result};
use serde_json::Value;

use super::INDENT;
use crate::report::Voice;
use crate::report::page::{HEADING, Page};

/// How much of a text has been read, and a hash of that part, which tells whether it has changed since.
#[derive(Clone, Copy, PartialEq)]
pub struct PageStart {
    bytes: usize,
    hash: u32,
}

impl PageStart {
    fn after(read: &str) -> Self {
        Self { bytes: read.len(), hash: crate::text::hash(read) as u32 }
    }

    /// A place in JSON, which is counted in entries. Its hash tells it from a place in a text.
    fn after_entries(count: usize) -> Self {
        Self { bytes: count, ..Self::after(&count.to_string()) }
    }

    fn is_in(self, text: &str) -> bool {
        text.get(..self.bytes).is_some_and(|read| Self::after(read) == self)
    }
}

impl fmt::Display for PageStart {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}-{:08x}", self.bytes, self.hash)
    }
}

impl FromStr for PageStart {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let parse = || {
            let (bytes, hash) = text.trim().split_once('-')?;
            Some(Self { bytes: bytes.parse().ok()?, hash: u32::from_str_radix(hash, 16).ok()? })
        };
        parse().context(
            "that is not a cursor; pass the one from the previous page unchanged, such as 7012-0b5c2f6e",
        )
    }
}

/// The title, and as much of the body from the cursor on as the voice's budget holds.
pub fn page(voice: &Voice, title: &str, body: &str, cursor: Option<PageStart>) -> String {
    let mut page = Page::new(voice);
    page.styled(HEADING, title);
    let start = match cursor {
        Some(cursor) if cursor.is_in(body) => cursor.bytes,
        Some(_) => {
            page.line("It has changed since that cursor was given, so this is its first page again.");
            0
        }
        None => 0,
    };
    let (read, rest) = body.split_at(start);
    let shown = &rest[..fitting(rest, page.room())];
    // The rest of a recorded line must not pass for one of ours.
    let indent = if read.is_empty() || read.ends_with('\n') { "" } else { INDENT };
    page.line(format!("{indent}{shown}"));
    if shown.len() < rest.len() {
        let next = PageStart::after(&body[..start + shown.len()]);
        let percent = next.bytes * 100 / body.len();
        page.line(format!("There is more ({percent}% read): continue with the same id and cursor={next}"));
    }
    page.finish()
}

/// The JSON of a turn or a session, with the turns, steps and commands from the cursor on until the voice's budget is
/// spent. No entry is cut, and a turn that goes on from the page before has its `event` again.
pub fn json_page(voice: &Voice, mut opened: Value, cursor: Option<PageStart>) -> Value {
    let start =
        cursor.filter(|&cursor| cursor == PageStart::after_entries(cursor.bytes)).map_or(0, |it| it.bytes);
    let (mut passed, mut spent, mut next) = (0, 0, None);
    let mut is_on_page = |entry: &Value| {
        if spent >= voice.budget {
            next.get_or_insert(passed);
            return false;
        }
        passed += 1;
        if passed > start {
            spent += entry.to_string().len();
        }
        passed > start
    };
    let mut trim = |turn: &mut Value| {
        let mut is_shown = is_on_page(&turn["event"]);
        for list in ["steps", "commands"] {
            if let Some(entries) = turn[list].as_array_mut() {
                entries.retain(&mut is_on_page);
                is_shown |= !entries.is_empty();
            }
        }
        is_shown
    };
    match opened.get_mut("turns").and_then(Value::as_array_mut) {
        Some(turns) => turns.retain_mut(trim),
        None => drop(trim(&mut opened)),
    }
    if let Some(next) = next {
        opened["next_cursor"] = PageStart::after_entries(next).to_string().into();
    }
    opened
}

/// How many bytes of a text go on a page. It ends with a line, or else a word, unless that leaves it half empty.
fn fitting(text: &str, room: usize) -> usize {
    if text.len() <= room {
        return text.len();
    }
    let most = &text[..text.floor_char_boundary(room)];
    let after_last = |mark| most.rfind(mark).filter(|&at| at > room / 2).map(|at| at + 1);
    after_last('\n').or_else(|| after_last(' ')).unwrap_or(most.len())
}
