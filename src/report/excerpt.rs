//! The stretch of a long text in which a search or a question matched.

use std::ops::Range;

use itertools::Itertools;

use crate::query::words::{Mark, Marker};

const ELLIPSIS: &str = "…";
/// A cut moves this far at most to fall between words. Some scripts have no spaces.
const MOST_BYTES_TO_SPACE: usize = 24;

/// A text in pieces, each with whether it matches.
pub fn pieces<'a>(text: &'a str, marker: &dyn Marker) -> Vec<(&'a str, bool)> {
    let marked = sorted_marks(text, marker).into_iter().map(|mark| mark.bytes);
    let apart =
        marked.coalesce(|a, b| if b.start <= a.end { Ok(a.start..a.end.max(b.end)) } else { Err((a, b)) });
    let mut pieces = Vec::new();
    let mut done = 0;
    for Range { start, end } in apart {
        pieces.extend([(&text[done..start], false), (&text[start..end], true)]);
        done = end;
    }
    pieces.push((&text[done..], false));
    pieces
}

/// At most `max_bytes` of a line that is safe to show, from where it matches best, or else from its start.
pub(super) fn cut(line: &str, max_bytes: usize, marker: &dyn Marker) -> String {
    if line.len() <= max_bytes {
        return line.to_owned();
    }
    let room = max_bytes.saturating_sub(2 * ELLIPSIS.len());
    let matched = densest(&sorted_marks(line, marker), room);
    // What follows a match usually says more than what leads up to it.
    let lead = room.saturating_sub(matched.len()) / 3;
    let start = line.ceil_char_boundary(matched.start.saturating_sub(lead).min(line.len() - room));
    let start = tidy_start(line, start, matched.start.max(start));
    let end = tidy_end(line, line.floor_char_boundary(start + room), matched.end.max(start));
    let before = if start > 0 { ELLIPSIS } else { "" };
    let after = if end < line.len() { ELLIPSIS } else { "" };
    [before, line[start..end].trim(), after].concat()
}

fn sorted_marks(text: &str, marker: &dyn Marker) -> Vec<Mark> {
    let mut marks = marker.marks(text);
    marks.sort_by_key(|mark| mark.bytes.start);
    marks
}

/// The first stretch of at most `room` bytes whose different words weigh most.
fn densest(marks: &[Mark], room: usize) -> Range<usize> {
    let mut best = 0..0;
    let mut best_weight = 0.0;
    for (index, first) in marks.iter().enumerate() {
        let mut stretch = first.bytes.clone();
        let mut words = vec![first.word];
        let mut weight = first.weight;
        for mark in marks[index + 1..].iter().take_while(|mark| mark.bytes.end <= first.bytes.start + room) {
            if !words.contains(&mark.word) {
                words.push(mark.word);
                weight += mark.weight;
                stretch.end = stretch.end.max(mark.bytes.end);
            }
        }
        if weight > best_weight {
            best = stretch;
            best_weight = weight;
        }
    }
    best
}

/// Moves a start forward to a word's, but not past `latest`.
fn tidy_start(line: &str, start: usize, latest: usize) -> usize {
    if start == 0 || line[..start].ends_with(' ') {
        return start;
    }
    let space = line[start..latest].find(' ').filter(|&space| space <= MOST_BYTES_TO_SPACE);
    space.map_or(start, |space| start + space + 1)
}

/// Moves an end back to a word's, but not before `earliest`.
fn tidy_end(line: &str, end: usize, earliest: usize) -> usize {
    if end == line.len() || line[end..].starts_with(' ') {
        return end;
    }
    let space =
        line[..end].rfind(' ').filter(|&space| space >= earliest && end - space <= MOST_BYTES_TO_SPACE);
    space.unwrap_or(end)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::query::Words;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn an_excerpt_fits_and_holds_the_match(before in "[a-cя设 ]{0,300}", after in "[a-cя设 ]{0,300}", max_bytes in 20..200_usize) {
            let excerpt = cut(&format!("{before}Needle{after}"), max_bytes, &Words::parse("needle").unwrap());
            prop_assert!(excerpt.len() <= max_bytes);
            prop_assert!(excerpt.contains("Needle"), "{excerpt}");
        }
    }
}
