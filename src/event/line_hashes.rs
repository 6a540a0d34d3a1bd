//! The short hashes by which a line of a file is known again. An edit keeps them in place of the text that it added.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

const DIGITS: usize = 8;

/// A line without what formatters change: spaces, commas, semicolons and the kind of quotes. The bare form of a line
/// that was split is that of its parts, end to end.
pub fn bare(line: &str) -> String {
    let kept = line.chars().filter(|&c| !c.is_whitespace() && !matches!(c, ',' | ';' | '\u{feff}'));
    let mut bare = String::with_capacity(line.len());
    bare.extend(kept.map(|c| if c == '\'' { '"' } else { c }));
    bare
}

/// A line of mere punctuation could be anybody's, and is given no hash.
pub fn has_words(line: &str) -> bool {
    line.contains(char::is_alphanumeric)
}

pub fn hash(bare_line: &str) -> u32 {
    crate::text::hash(bare_line) as u32
}

/// A part of a line, by the length and the hash of its bare form.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LinePart(usize, u32);

impl LinePart {
    pub fn of(text: &str) -> Self {
        let text = bare(text);
        Self(text.len(), hash(&text))
    }

    /// Its text, if this line has it.
    pub fn find_in(self, bare_line: &str) -> Option<&str> {
        let Self(length, wanted) = self;
        let mut parts = bare_line.char_indices().filter_map(|(start, _)| bare_line[start..].get(..length));
        parts.find(|part| length > 0 && hash(part) == wanted)
    }
}

/// The hashes of these lines as an edit stores them.
pub fn encode<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let hashes = lines.filter(|line| has_words(line)).map(|line| hash(&bare(line.trim_start())));
    hashes.format_with("", |hash, write| write(&format_args!("{hash:0DIGITS$x}"))).to_string()
}

pub fn decode(stored: &str) -> Vec<u32> {
    let number = |digits| u32::from_str_radix(str::from_utf8(digits).ok()?, 16).ok();
    stored.as_bytes().chunks_exact(DIGITS).filter_map(number).collect()
}
