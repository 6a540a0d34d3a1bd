//! What may have been meant by a word that the history does not have.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;

use super::corpus::{Corpus, Occurrences};
use super::index::IndexPart;
use super::question::Clue;
use super::terms::{Term, is_spellable};
use crate::query::scan::map_all;

const LEAST_LETTERS_FOR_ONE_SLIP: usize = 5;
const LEAST_LETTERS_FOR_TWO_SLIPS: usize = 9;
const LEAST_LETTERS_OF_ABBREVIATION: usize = 4;
const LEAST_LETTERS_OF_SHORTER_FORM: usize = 6;
const MOST_LOOKED_UP: usize = 12;
const MOST_TAKEN: usize = 2;
/// How much a guess counts, where the word as it was asked would count 1.
const GUESS_WEIGHT: f32 = 0.6;

/// How a known word resembles the one that was asked, the likeliest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Resemblance {
    OneSlip,
    /// `auth` and `authentication`, whichever was asked.
    SameStart,
    TwoSlips,
}

/// Clues that can stand for the unknown word at `place` in the question.
pub(super) fn guesses(corpus: &Corpus, word: &str, place: usize) -> Result<Vec<(Clue, Occurrences)>> {
    if !is_spellable(word) {
        return Ok(Vec::new());
    }
    let letters: Vec<char> = word.chars().collect();
    // Only the words with the same first letter are listed, so slips in that letter are undone here.
    let without_first: String = letters[1..].iter().collect();
    let swapped: String = [letters[1], letters[0]].iter().chain(&letters[2..]).collect();
    let compared = |known: &str| Some((resemblance(word, &letters, known)?, known.len(), known.to_owned()));
    let mut alike = BTreeSet::from_iter([without_first, swapped].iter().filter_map(|known| compared(known)));
    let near_in = |part: &Arc<IndexPart>| {
        let (mut near, mut starts) = (Vec::new(), Vec::new());
        part.words(letters[0], |known| {
            near.extend(compared(known));
            starts.extend(word.starts_with(known).then_some(known.len()));
        })?;
        Ok((near, starts))
    };
    let mut first_halves = BTreeSet::new();
    for (near, starts) in map_all(&corpus.parts, near_in)? {
        alike.extend(near);
        first_halves.extend(starts);
    }
    let alike = alike.into_iter().take(MOST_LOOKED_UP).map(|(resemblance, _, known)| (resemblance, known));
    let mut found = likeliest(corpus, &Vec::from_iter(alike))?;
    if found.is_empty() {
        found = halves(corpus, word, &first_halves)?;
    }
    let clue = |term| Clue::in_place_of(place, term, GUESS_WEIGHT);
    Ok(found.into_iter().map(|(term, occurrences)| (clue(term), occurrences)).collect())
}

/// Of the words that are most alike, those that most documents have.
fn likeliest(corpus: &Corpus, alike: &[(Resemblance, String)]) -> Result<Vec<(Term, Occurrences)>> {
    for equally_alike in alike.chunk_by(|a, b| a.0 == b.0) {
        let terms: BTreeSet<_> = equally_alike.iter().filter_map(|(_, known)| Term::of(known)).collect();
        let mut found = corpus.look_up(&Vec::from_iter(terms))?;
        if !found.is_empty() {
            found.sort_by_key(|(_, occurrences)| std::cmp::Reverse(occurrences.count()));
            found.truncate(MOST_TAKEN);
            return Ok(found);
        }
    }
    Ok(Vec::new())
}

/// `worktree` as `work` and `tree`, or `notelemetry` as `telemetry`. `known_lengths` are those of its known starts.
fn halves(corpus: &Corpus, word: &str, known_lengths: &BTreeSet<usize>) -> Result<Vec<(Term, Occurrences)>> {
    for (at, _) in word.char_indices().skip(2) {
        let (first, second) = word.split_at(at);
        let first_term = Term::of(first);
        let is_first_a_word = first_term.is_none() || known_lengths.contains(&at);
        if !is_first_a_word || !is_spellable(second) {
            continue;
        }
        let Some(second_term) = Term::of(second) else { continue };
        let terms: Vec<_> = first_term.into_iter().chain([second_term]).collect();
        let found = corpus.look_up(&terms)?;
        if found.len() == terms.len() {
            return Ok(found);
        }
    }
    Ok(Vec::new())
}

/// `letters` are those of `word`.
fn resemblance(word: &str, letters: &[char], known: &str) -> Option<Resemblance> {
    let known_letters = if known.is_ascii() { known.len() } else { known.chars().count() };
    let allowed_slips = match letters.len() {
        LEAST_LETTERS_FOR_TWO_SLIPS.. => 2,
        LEAST_LETTERS_FOR_ONE_SLIP.. => 1,
        // In a short word only swapped letters are a slip: `tset` is `test`, but `helm` is not `help`.
        _ => usize::from(
            known_letters == letters.len() && known.chars().all(|letter| letters.contains(&letter)),
        ),
    };
    // Each letter that one has and the other lacks takes a slip, which rules most words out cheaply.
    let may_be_near = allowed_slips > 0
        && known_letters.abs_diff(letters.len()) <= allowed_slips
        && known.chars().filter(|letter| !letters.contains(letter)).nth(allowed_slips).is_none()
        && letters.iter().filter(|&&letter| !known.contains(letter)).nth(allowed_slips).is_none();
    let slips =
        may_be_near.then(|| strsim::osa_distance(word, known)).filter(|&slips| slips <= allowed_slips);
    let has_same_start = letters.len() >= LEAST_LETTERS_OF_ABBREVIATION && known.starts_with(word)
        || known_letters >= LEAST_LETTERS_OF_SHORTER_FORM && word.starts_with(known);
    match slips {
        Some(0 | 1) => Some(Resemblance::OneSlip),
        _ if has_same_start => Some(Resemblance::SameStart),
        Some(_) => Some(Resemblance::TwoSlips),
        None => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_longer_word_may_have_more_slips() {
        for (word, known, expected) in [
            ("tset", "test", Some(Resemblance::OneSlip)),
            ("helm", "help", None),
            ("fromat", "format", Some(Resemblance::OneSlip)),
            ("ашибка", "ошибка", Some(Resemblance::OneSlip)),
            ("fromta", "format", None),
            ("confgiuraton", "configuration", Some(Resemblance::TwoSlips)),
            ("auth", "authentication", Some(Resemblance::SameStart)),
            ("configuration", "config", Some(Resemblance::SameStart)),
            ("postgres", "post", None),
        ] {
            assert_eq!(resemblance(word, &Vec::from_iter(word.chars()), known), expected, "{word}");
        }
    }
}
