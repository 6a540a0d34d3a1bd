//! One word or phrase of a search, and how a query is split into them.

use crate::store::Needle;
use crate::store::searchable::may_be_prefix;
use crate::text::single_spaced;

/// The fields that every event may have. The digest does not hold their names.
const FIELD_NAMES: [&str; 11] = [
    "id",
    "timestamp",
    "machine",
    "type",
    "source",
    "project",
    "branch",
    "worktree",
    "path",
    "text",
    "metadata",
];
/// Up to one of these, a string is written the same in JSON as in the value.
const JSON_PUNCTUATION: [char; 7] = ['\\', '{', '}', '[', ']', ',', ':'];

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Word {
    /// Folded. The words of a phrase are set apart by one space.
    pub text: String,
    pub form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Form {
    Plain,
    /// Several words in double quotes.
    Phrase,
    /// `"key":value`, which may match the event's compact JSON.
    Json,
    /// The start of an event's id.
    Id,
}

pub(super) fn split(folded: &str) -> Vec<Word> {
    let mut words = Vec::new();
    let mut rest = folded.trim_start();
    while !rest.is_empty() {
        let (word, length) = quoted(rest).unwrap_or_else(|| unquoted(rest));
        words.push(word);
        rest = rest[length..].trim_start();
    }
    words
}

/// The words in quotes that `text` begins with, and their length with the quotes.
fn quoted(text: &str) -> Option<(Word, usize)> {
    let (inside, after) = text.strip_prefix('"')?.split_once('"')?;
    let words: Vec<_> = inside.split_whitespace().collect();
    if words.is_empty() || after.starts_with(|next: char| !next.is_whitespace()) {
        return None;
    }
    let form = if words.len() == 1 { Form::Plain } else { Form::Phrase };
    Some((Word { text: words.join(" "), form }, text.len() - after.len()))
}

fn unquoted(text: &str) -> (Word, usize) {
    let mut length = text.find(char::is_whitespace).unwrap_or(text.len());
    let has_key = text[..length].split('"').skip(2).any(|after_name| after_name.starts_with(':'));
    if !has_key {
        return (Word { text: text[..length].to_owned(), form: Form::Plain }, length);
    }
    // The value of `"text":"two words"` goes on to its closing quote.
    let is_open = text[..length].matches('"').count() % 2 == 1;
    let closing =
        text[length..].split_once('"').filter(|(_, after)| !after.starts_with(char::is_alphanumeric));
    if is_open && let Some((rest_of_value, _)) = closing {
        length += rest_of_value.len() + '"'.len_utf8();
    }
    (Word { text: text[..length].to_owned(), form: Form::Json }, length)
}

impl Word {
    /// In a phrase, a space stands for any run of spaces and line breaks.
    pub fn is_in(&self, folded: &str) -> bool {
        folded.contains(&self.text) || self.form == Form::Phrase && single_spaced(folded).contains(&self.text)
    }

    /// What a row of the digest must hold for its event to match.
    pub fn needles(&self) -> Vec<Needle> {
        match self.form {
            Form::Plain => vec![Needle::word(&self.text)],
            Form::Phrase => vec![Needle::phrase(&self.text)],
            Form::Json => self.json_needles(),
            Form::Id => vec![Needle::id(&self.text)],
        }
    }

    fn json_needles(&self) -> Vec<Needle> {
        let ends_piece = |character: char| character.is_whitespace() || JSON_PUNCTUATION.contains(&character);
        let pieces: Vec<_> = self.text.split('"').collect();
        let mut needles = Vec::new();
        for index in 1..pieces.len() {
            let piece = pieces[index];
            let is_key = pieces.get(index + 1).is_some_and(|next| next.starts_with(':'));
            if is_key && !piece.is_empty() && !piece.contains(ends_piece) && !FIELD_NAMES.contains(&piece) {
                needles.push(Needle::key(piece));
            } else if !is_key && pieces[index - 1] == ":" {
                let start = piece.split(ends_piece).next().unwrap_or_default();
                // The digest finds an id or a timestamp only by a start that is long enough.
                let key = if index >= 2 { pieces[index - 2] } else { "" };
                let may_be_stamp = "id".ends_with(key) || "timestamp".ends_with(key);
                if !start.is_empty() && (!may_be_stamp || may_be_prefix(start)) {
                    needles.push(Needle::word(start));
                }
            } else if let Some(value) = piece.strip_prefix(':') {
                // A number, `true` or `false`. The digest holds no `null`.
                let start = value.split(ends_piece).next().unwrap_or_default();
                if !is_key && !"null".starts_with(start) {
                    needles.push(Needle::phrase(start));
                }
            }
        }
        needles
    }
}

#[cfg(test)]
mod tests {
    use super::Form::{Json, Phrase, Plain};
    use super::*;

    #[test]
    fn quotes_make_a_phrase_unless_they_name_a_key() {
        let cases: [(&str, &[(&str, Form)]); 6] = [
            (r#" usb  "log   file" x"#, &[("usb", Plain), ("log file", Phrase), ("x", Plain)]),
            (r#""one""#, &[("one", Plain)]),
            (r#""never closed"#, &[(r#""never"#, Plain), ("closed", Plain)]),
            (r#"say("hi") """#, &[(r#"say("hi")"#, Plain), (r#""""#, Plain)]),
            (r#""exit":1 "text":"a b""#, &[(r#""exit":1"#, Json), (r#""text":"a b""#, Json)]),
            (r#""text":"a "b c""#, &[(r#""text":"a"#, Json), ("b c", Phrase)]),
        ];
        for (query, expected) in cases {
            let words = split(query);
            assert_eq!(Vec::from_iter(words.iter().map(|word| (word.text.as_str(), word.form))), expected);
        }
    }
}
