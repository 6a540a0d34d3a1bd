//! Where in a text a search matched.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

use super::Words;
use crate::text::fold_into;

pub struct Mark {
    pub bytes: Range<usize>,
    /// The same for every match of one word.
    pub word: u64,
    /// How much it matters that a reader sees it.
    pub weight: f32,
}

/// The words of a search, or of a question.
pub trait Marker {
    /// The marks may overlap, and come in any order.
    fn marks(&self, text: &str) -> Vec<Mark>;
}

impl Marker for Words {
    fn marks(&self, text: &str) -> Vec<Mark> {
        if self.is_empty() {
            return Vec::new();
        }
        let (folded, origins) = fold_with_origins(text);
        let mut marks = Vec::new();
        for (place, word) in self.words.iter().enumerate() {
            for at in memchr::memmem::find_iter(folded.as_bytes(), &word.text) {
                let bytes = origins[at].start..origins[at + word.text.len() - 1].end;
                marks.push(Mark { bytes, word: place as u64, weight: 1.0 });
            }
        }
        marks
    }
}

/// A text folded and with single spaces; and for each byte of that, the letter or the gap that it came from.
fn fold_with_origins(text: &str) -> (String, Vec<Range<usize>>) {
    let (mut folded, mut origins) = (String::new(), Vec::new());
    let mut from = 0;
    while from < text.len() {
        let rest = &text[from..];
        let gap = rest.len() - rest.trim_start().len();
        let length = if gap > 0 { gap } else { letter_length(rest) };
        fold_into(&mut folded, if gap > 0 { " " } else { &rest[..length] });
        origins.resize(folded.len(), from..from + length);
        from += length;
    }
    (folded, origins)
}

/// That of the first letter with its accents.
fn letter_length(text: &str) -> usize {
    let next_letter = text.char_indices().skip(1).find(|&(_, c)| c.is_ascii() || !is_combining_mark(c));
    next_letter.map_or(text.len(), |(start, _)| start)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::text::{fold, single_spaced};

    #[test]
    fn marks_lie_on_the_text_as_it_was_written() {
        let text = "Die GRÖSSE im Cafe\u{301}: log\n  file";
        let marks = Words::parse("größe café \"log file\"").unwrap().marks(text);
        let marked: Vec<_> = marks.into_iter().map(|mark| &text[mark.bytes]).collect();
        assert_eq!(marked, ["GRÖSSE", "Cafe\u{301}", "log\n  file"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn folding_in_pieces_agrees_with_folding_whole(text in "x([aZß设é\t\n\u{a0} ]|e\u{301}|  ){0,40}x") {
            let (folded, origins) = fold_with_origins(&text);
            prop_assert_eq!(&folded, &fold(&single_spaced(&text)));
            for (at, character) in folded.char_indices().filter(|(_, character)| *character != ' ') {
                prop_assert!(fold(&text[origins[at].clone()]).contains(character));
            }
        }
    }
}
