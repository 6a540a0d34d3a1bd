//! How other rules than today's may have masked a text. What an earlier version stored or forgot is known only by
//! its text as that version masked it.

use std::iter::once;

use super::{ByteRange, MASK, mask, secrets_in, with_masks};
use crate::event::COMPARED_BYTES;

/// So many of a text's first secrets are each tried both masked and not.
const VARIED_SECRETS: usize = 5;
/// How many words and signs a mask may have covered, unless it went on to the end of the line.
const LONGEST_MASK: usize = 12;
/// Only a text's opening is compared, but long secrets in it may have become short masks.
const LONGEST_TEXT: usize = 5 * COMPARED_BYTES;

/// The text's opening as other rules may have left it: with fewer masks, with one more, or with one of another length.
pub fn other_maskings(text: &str) -> Vec<String> {
    let mut secrets = secrets_in(text);
    let mut maskings = vec![mask(text).into_owned()];
    let end = secrets.iter().take(VARIED_SECRETS).map(|secret| secret.end).max().unwrap_or(0);
    let text = &text[..text.floor_char_boundary(end + LONGEST_TEXT)];
    secrets.retain(|secret| secret.end <= text.len());
    for choice in 0..1 << secrets.len().min(VARIED_SECRETS) {
        let first = secrets.iter().take(VARIED_SECRETS).enumerate();
        let chosen = first.filter(|(place, _)| choice >> place & 1 == 1).map(|(_, secret)| secret.clone());
        maskings.push(with_masks(text, chosen.collect()));
    }
    let masked = with_masks(text, secrets);
    for base in once(text).chain((masked != text).then_some(&*masked)) {
        maskings.extend(possible_secrets(base).into_iter().map(|span| with_masks(base, vec![span])));
    }
    maskings
}

/// Whether two texts may be one that was masked by different rules, since they agree up to a mask.
pub fn may_be_one_text(a: &str, b: &str) -> bool {
    let agrees =
        |masked: &str, other: &str| masked.find(MASK).is_some_and(|at| other.starts_with(&masked[..at]));
    a == b || agrees(a, b) || agrees(b, a)
}

/// Each word of the opening, and each value of a name or a flag, part of an address or mask, with what follows it.
fn possible_secrets(text: &str) -> Vec<ByteRange> {
    let words = text.split(|sign: char| sign.is_whitespace() || "\"'`=:,;()".contains(sign));
    let words = words.map(|word| word.trim_end_matches('.')).filter(|word| word.len() > 2);
    let span_of = |word: &str| {
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        start..start + word.len()
    };
    let mut spans = Vec::from_iter(words.map(span_of).take_while(|word| word.start < COMPARED_BYTES));

    let is_edge = |at: &usize| {
        !(text[..*at].ends_with(char::is_alphanumeric) && text[*at..].starts_with(char::is_alphanumeric))
    };
    let edges = Vec::from_iter(text.char_indices().map(|(at, _)| at).filter(is_edge).chain([text.len()]));
    for (place, &start) in edges.iter().enumerate().take_while(|&(_, &start)| start < COMPARED_BYTES) {
        let (before, rest) = text.split_at(start);
        let is_name = |word: &str| word.starts_with('-') || word.ends_with([':', '=']);
        let follows_name = before.ends_with(' ') && before.split_whitespace().rev().take(2).any(is_name);
        let may_begin = follows_name || before.ends_with(['=', ':', '"', '/']) || rest.starts_with(MASK);
        if may_begin && !rest.starts_with(' ') {
            let line_end = start + rest.find('\n').unwrap_or(rest.len());
            let ends = edges[place + 1..].iter().copied().take(LONGEST_MASK).chain([line_end]);
            spans.extend(ends.map(|end| start..end));
        }
    }
    spans
}
