//! Scores documents from the index alone: by their best passages, with the whole and its neighbours as support.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::corpus::{Corpus, Occurrences};
use super::document::{FIELD_COUNT, PASSAGE_WEIGHTS};
use super::terms::Term;
use crate::event::{Kind, Manual};
use crate::query::Range;
use crate::store::DAY_MS;

/// BM25's `k1`: how soon further occurrences of a term stop adding to a score.
const SATURATION: f32 = 2.0;
const SATURATION_IN_PASSAGE: f32 = 0.6;

/// How much the whole document's score counts, where its best passage's counts 1.
const SHARE_OF_WHOLE: f32 = 0.5;
/// The longer a text, the likelier it is that some passage has the words by chance.
const PENALTY_OF_CHANCES: f32 = 0.07;
const WORDS_OF_TWO_PASSAGES: f32 = 80.0;

/// A turn is also about what its neighbours say. These are the shares that it takes of their terms.
const SHARE_OF_PREVIOUS: f32 = 0.15;
const SHARE_OF_NEXT: f32 = 0.05;
/// A request such as "yes" or "do the second" means what the turn before it proposed.
const BRIEF_REQUEST_WORDS: u16 = 2;
const SHARE_OF_PREVIOUS_IF_BRIEF: f32 = 0.5;
/// However often a neighbour has a term, it counts as this many times at most.
const MOST_FROM_NEIGHBOUR: f32 = 1.5;

/// Somebody wrote these so that they would be found.
const DECISION_LIFT: f32 = 1.25;
const NOTE_LIFT: f32 = 1.1;
/// People misremember dates, so the days that a question names lift events and exclude none.
const NAMED_DAYS_LIFT: f32 = 1.8;
const NEARBY_DAYS_LIFT: f32 = 1.25;
const NEARBY_MS: i64 = 7 * DAY_MS;

/// A term of the question: where it occurs, and what it is worth.
pub struct Weighed {
    pub occurrences: Occurrences,
    pub weight: f32,
    /// The term itself, or for a synonym the one that was asked.
    pub meaning: Term,
}

/// A document before its event is read.
#[derive(Clone, Copy)]
pub struct Scored {
    pub number: usize,
    /// It includes the lift.
    pub score: f32,
    pub lift: f32,
    /// The first of the two passages that match best.
    pub passage: usize,
}

pub fn lift(kind: Kind, time: i64, named_days: &[Range]) -> f32 {
    let for_kind = match kind {
        Kind::Manual(Manual::Decision) => DECISION_LIFT,
        Kind::Manual(_) => NOTE_LIFT,
        _ => 1.0,
    };
    let for_date = if named_days.iter().any(|days| days.contains(time)) {
        NAMED_DAYS_LIFT
    } else if named_days.iter().any(|days| days.overlaps(time - NEARBY_MS, time + NEARBY_MS)) {
        NEARBY_DAYS_LIFT
    } else {
        1.0
    };
    for_kind * for_date
}

/// The `count` best of the documents that have one of the terms, the best first. Terms of one meaning are adjacent.
pub fn best(corpus: &Corpus, terms: &[Weighed], count: usize) -> Vec<Scored> {
    let shortlist = shortlist(corpus, terms, count).into_iter();
    top(shortlist.map(|number| score(corpus, terms, number)), count).collect()
}

pub fn score(corpus: &Corpus, terms: &[Weighed], number: usize) -> Scored {
    let (passage, score) = best_passage(corpus, terms, number);
    let support = SHARE_OF_WHOLE * score_with_neighbours(corpus, terms, number);
    let lift = corpus.lifts[number];
    Scored { number, score: lift * (score + support), lift, passage }
}

/// The documents that are worth a closer look, and the turns that follow those.
///
/// A term counts for being there at all, as well as for how often, since one passage of a long turn may have them all.
fn shortlist(corpus: &Corpus, terms: &[Weighed], count: usize) -> BTreeSet<usize> {
    let mut scores = vec![0.0; corpus.lifts.len()];
    for term in terms {
        for &(number, frequency) in &term.occurrences.documents {
            scores[number as usize] += term.weight * (1.0 + saturated(frequency, SATURATION));
        }
    }
    let scored = |number: usize| {
        let lift = corpus.lifts[number];
        Scored { number, score: scores[number] * lift, lift, passage: 0 }
    };
    let matching = (0..scores.len()).map(scored).filter(|document| document.score > 0.0);
    let best = Vec::from_iter(top(matching, count).map(|document| document.number));
    let following =
        best.iter().filter_map(|&turn| corpus.next(turn)).filter(|&turn| scored(turn).score > 0.0);
    following.chain(best.iter().copied()).collect()
}

/// The first of the two adjacent passages that have most of the question, and their score.
fn best_passage(corpus: &Corpus, terms: &[Weighed], number: usize) -> (usize, f32) {
    let postings = terms.iter().flat_map(|term| term.occurrences.passages_of(number));
    let passages = postings.map(|posting| usize::from(posting.passage) + 1).max().unwrap_or(0);
    let mut scores = vec![0.0; passages];
    for synonyms in terms.chunk_by(|a, b| a.meaning == b.meaning) {
        let mut worth = vec![0.0_f32; passages];
        for term in synonyms {
            let mut counts = vec![0; passages + 1];
            term.occurrences
                .passages_of(number)
                .for_each(|posting| counts[usize::from(posting.passage)] = posting.count);
            for (worth, pair) in worth.iter_mut().zip(counts.windows(2)) {
                let count = f32::from(pair[0] + pair[1]);
                *worth = worth.max(term.weight * saturated(count, SATURATION_IN_PASSAGE));
            }
        }
        scores.iter_mut().zip(worth).for_each(|(score, worth)| *score += worth);
    }
    let document = corpus.document(number).0;
    let weights: [f32; FIELD_COUNT] = std::array::from_fn(|field| {
        let chances = 1.0 + f32::from(document.lengths[field]) / WORDS_OF_TWO_PASSAGES;
        PASSAGE_WEIGHTS[field] / (1.0 + PENALTY_OF_CHANCES * chances.ln())
    });
    let weighed = |(passage, score): (usize, f32)| (passage, score * weights[document.field_of(passage)]);
    scores.into_iter().enumerate().map(weighed).rev().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
}

fn score_with_neighbours(corpus: &Corpus, terms: &[Weighed], number: usize) -> f32 {
    let [request_words, ..] = corpus.document(number).0.lengths;
    let share_of_previous =
        if request_words <= BRIEF_REQUEST_WORDS { SHARE_OF_PREVIOUS_IF_BRIEF } else { SHARE_OF_PREVIOUS };
    let previous = corpus.previous(number);
    let next = corpus.next(number);
    let mut score = 0.0;
    for Weighed { occurrences, weight, .. } in terms {
        let lent_by = |turn: Option<usize>| {
            turn.map_or(0.0, |turn| occurrences.frequency_in(turn).min(MOST_FROM_NEIGHBOUR))
        };
        let lent = share_of_previous * lent_by(previous) + SHARE_OF_NEXT * lent_by(next);
        score += weight * saturated(occurrences.frequency_in(number) + lent, SATURATION);
    }
    score
}

fn saturated(frequency: f32, saturation: f32) -> f32 {
    frequency * (saturation + 1.0) / (frequency + saturation)
}

/// The best first, and of equal ones the latest.
fn top(scored: impl Iterator<Item = Scored>, count: usize) -> impl Iterator<Item = Scored> {
    scored.k_largest_relaxed_by(count, |a, b| a.score.total_cmp(&b.score).then(a.number.cmp(&b.number)))
}
