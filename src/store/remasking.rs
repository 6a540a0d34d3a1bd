//! An earlier version marked a forgotten text as it had masked it, and its rules were not today's.

use crate::event::COMPARED_BYTES;

const MASK: &str = "[masked]";
/// How many words and signs a mask may have covered, unless it went on to the end of the line.
const LONGEST_MASK: usize = 12;
const LONGEST_TEXT: usize = 10 * COMPARED_BYTES;

/// The text with a mask in each place where a secret could have been seen: as the value of a name or a flag, in
/// an address, or where it has a mask now.
pub(super) fn with_one_mask(text: &str) -> impl Iterator<Item = String> {
    let text = &text[..text.floor_char_boundary(LONGEST_TEXT)];
    let is_edge = |at: &usize| {
        !(text[..*at].ends_with(char::is_alphanumeric) && text[*at..].starts_with(char::is_alphanumeric))
    };
    let edges = Vec::from_iter(text.char_indices().map(|(at, _)| at).filter(is_edge).chain([text.len()]));
    let may_begin_secret = move |start: usize| {
        let (before, rest) = text.split_at(start);
        let is_name = |word: &str| word.starts_with('-') || word.ends_with([':', '=']);
        let follows_name = before.ends_with(' ') && before.split_whitespace().rev().take(2).any(is_name);
        !rest.starts_with(' ')
            && (follows_name || before.ends_with(['=', ':', '"', '/']) || rest.starts_with(MASK))
    };
    let places = 0..edges.partition_point(|&start| start < COMPARED_BYTES.min(text.len()));
    places.flat_map(move |place| {
        let start = edges[place];
        let line_end = text[start..].find('\n').map_or(text.len(), |length| start + length);
        let mut ends = Vec::new();
        if may_begin_secret(start) {
            ends.extend(edges[place + 1..].iter().copied().take(LONGEST_MASK).chain([line_end]));
        }
        ends.into_iter().map(move |end| [&text[..start], MASK, &text[end..]].concat())
    })
}
