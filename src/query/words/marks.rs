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
        let folded = Folded::of(text);
        let mut marks = Vec::new();
        for (place, word) in self.words.iter().enumerate() {
            for at in memchr::memmem::find_iter(folded.text.as_bytes(), &word.text) {
                let bytes = folded.origin(at).start..folded.origin(at + word.text.len() - 1).end;
                marks.push(Mark { bytes, word: place as u64, weight: 1.0 });
            }
        }
        marks
    }
}

/// A text folded and with single spaces, which still knows where each of its bytes came from.
struct Folded {
    text: String,
    /// In order.
    pieces: Vec<Piece>,
}

struct Piece {
    /// Where it starts in the folded text.
    start: usize,
    origin: Range<usize>,
    /// Whether it is plain ASCII, which folds byte for byte. Otherwise it is one letter with its accents, or one gap.
    is_plain: bool,
}

impl Folded {
    fn of(text: &str) -> Self {
        let mut folded = Self { text: String::with_capacity(text.len()), pieces: Vec::new() };
        let mut from = 0;
        while from < text.len() {
            let rest = &text[from..];
            let plain = plain_length(rest);
            let gap = rest.len() - rest.trim_start().len();
            let length =
                [plain, gap].into_iter().find(|&length| length > 0).unwrap_or_else(|| letter_length(rest));
            folded.pieces.push(Piece {
                start: folded.text.len(),
                origin: from..from + length,
                is_plain: plain > 0,
            });
            fold_into(&mut folded.text, if plain == 0 && gap > 0 { " " } else { &rest[..length] });
            from += length;
        }
        folded
    }

    /// The bytes of the letter that a byte of the folded text came from.
    fn origin(&self, at: usize) -> Range<usize> {
        let piece = &self.pieces[self.pieces.partition_point(|piece| piece.start <= at) - 1];
        let start = piece.origin.start + at - piece.start;
        if piece.is_plain { start..start + 1 } else { piece.origin.clone() }
    }
}

/// How much of a text's start is printable ASCII with single spaces, and bears on nothing that follows it.
fn plain_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let is_last =
        |pair: &[u8]| !matches!(pair[0], b' '..=b'~') || !matches!(pair[1], b' '..=b'~') || pair == b"  ";
    // The last byte is left out: an accent may follow a letter, and more space a space.
    bytes.windows(2).position(is_last).unwrap_or(bytes.len() - 1)
}

fn letter_length(text: &str) -> usize {
    let next_letter = text.char_indices().skip(1).find(|&(_, character)| !is_combining_mark(character));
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
            let folded = Folded::of(&text);
            prop_assert_eq!(&folded.text, &fold(&single_spaced(&text)));
            for (at, character) in folded.text.char_indices().filter(|(_, character)| *character != ' ') {
                prop_assert!(fold(&text[folded.origin(at)]).contains(character));
            }
        }
    }
}
