//! Finding secrets in text, and replacing only their values.
//!
//! This is a hand-written scanner rather than a set of regular expressions: it runs in every hook process, which has
//! no time to compile one. It walks the text's words once. A secret is known by its own shape (`shapes`), by its place
//! in an address or a command line (`urls`, `commands`), or by a secret-like name near it (`named`). Each rule reads a
//! bounded distance ahead unless it consumes what it read, which keeps the scan linear.

mod bytes;
mod commands;
mod headers;
mod lists;
mod looks;
mod mixtures;
mod named;
mod names;
mod nearby;
mod notation;
mod plain_words;
mod references;
mod remasking;
mod shapes;
mod tables;
#[cfg(test)]
mod tests;
mod urls;
mod values;

use std::borrow::Cow;
use std::ops::Range;

use bytes::{is_word_byte, run};
use names::Secrecy;
pub use remasking::{may_be_one_text, other_maskings};

pub use crate::text::MASK;

/// Taking out one secret can change how its neighbours read, so a text is scanned until it stays the same.
const MAX_PASSES: usize = 8;
/// In UTF-8, this byte and those above it start a character beyond ASCII.
const FIRST_LEADING_BYTE: u8 = 0xC0;

/// Byte offsets into the text.
type ByteRange = Range<usize>;

/// The text with each secret value replaced by [`MASK`]. Masking twice changes nothing more.
pub fn mask(text: &str) -> Cow<'_, str> {
    let mut masked = Cow::Borrowed(text);
    for _ in 0..MAX_PASSES {
        let secrets = secrets_in(&masked);
        if secrets.is_empty() {
            break;
        }
        masked = Cow::Owned(with_masks(&masked, secrets));
    }
    masked
}

/// Whether the whole value of a metadata key of this name is a secret.
pub fn is_secret_key(name: &str) -> bool {
    matches!(
        names::secrecy(name.as_bytes()),
        Some(Secrecy::Password | Secrecy::Token | Secrecy::Authorization | Secrecy::Cookie)
    )
}

fn secrets_in(text: &str) -> Vec<ByteRange> {
    let mut secrets = find(text.as_bytes());
    secrets.retain(|secret| text.get(secret.clone()).is_some_and(|value| !value.is_empty() && value != MASK));
    secrets.sort_by_key(|secret| secret.start);
    secrets
}

fn with_masks(text: &str, mut secrets: Vec<ByteRange>) -> String {
    secrets.sort_by_key(|secret| secret.start);
    let mut masked = String::with_capacity(text.len());
    let mut copied = 0;
    for secret in secrets {
        // Secrets that overlap or touch share one mask.
        if secret.start > copied || masked.is_empty() {
            masked.push_str(&text[copied..secret.start]);
            masked.push_str(MASK);
        }
        copied = copied.max(secret.end);
    }
    masked.push_str(&text[copied..]);
    masked
}

fn find(text: &[u8]) -> Vec<ByteRange> {
    let mut secrets = Vec::new();
    let mut commands = commands::CommandScanner::default();
    let mut at = 0;
    let mut next_of_note = 0;
    while at < text.len() {
        if at >= next_of_note {
            // A secret that was found ahead may go on where it ends.
            let is_ahead = secrets.last().is_some_and(|last: &ByteRange| last.end > at);
            next_of_note = if is_ahead { at } else { plain_words::skip(text, at) };
        }
        // A debug build asks the rules about every word, so that each test of masking also tests what is passed over.
        if !cfg!(debug_assertions) {
            at = next_of_note;
        }
        let found_before = secrets.len();
        let word = at..at + run(&text[at..], is_word_byte);
        let consumed = if !word.is_empty() {
            commands.read(text, word.clone(), &mut secrets);
            shapes::find(text, word.clone())
                .or_else(|| urls::find(text, word.clone()))
                .or_else(|| named::find(text, (word.clone(), named::secrecy(text, &word)?), &mut secrets))
        } else if text.get(at) >= Some(&FIRST_LEADING_BYTE) {
            names::beyond_ascii(text, at).and_then(|name| named::find(text, name, &mut secrets))
        } else {
            None
        };
        debug_assert!(at == next_of_note || consumed.is_none() && secrets.len() == found_before);
        at = consumed.as_ref().map_or(word.end, |secret| secret.end).max(at + 1);
        secrets.extend(consumed);
        while let Some(last) = secrets.last()
            && last.end == at
            && let Some(more) = values::continuation(text, last)
        {
            at = more.end;
            secrets.push(more);
        }
    }
    secrets
}
