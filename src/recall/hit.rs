//! A well-scored event, and what only the text of its best passage can tell: nearness of words, and likeness to another.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashSet;

use super::document::{self, Texts};
use super::evidence::{Evidence, Overlap};
use super::scores::Scored;
use super::terms::{Lexicon, Term};
use crate::event::Event;

/// Two words of the question count as near up to this many words apart, stop words aside.
const NEAR_WORDS: usize = 6;
/// What two adjacent words add, as a share of the weight of the more common one.
const NEARNESS_WEIGHT: f32 = 0.6;
/// Turns of one conversation are near copies when they share this much of their terms.
const NEAR_COPY_SHARE: f32 = 0.7;

pub struct Hit {
    pub event: Event,
    /// Its document's.
    pub(super) number: usize,
    /// What matched best of its opening and of the rest.
    pub matched: [String; 2],
    pub(super) score: f32,
    pub(super) overlap: Overlap,
    /// How many near copies were left out in its favour.
    pub copies: usize,
    terms: HashSet<Term>,
}

impl Hit {
    pub(super) fn new(event: Event, commands: &[&Event], scored: &Scored, evidence: &Evidence) -> Self {
        let texts = Texts::of(&event, commands);
        let passages = Vec::from_iter(texts.fields().into_iter().flat_map(document::passages));
        let opening = document::passages(&texts.opening).count();
        let best = scored.passage..scored.passage + 2;
        // Where the opening or the rest has no part of the match, its start tells what the match is about.
        let part = |field: Range<usize>| {
            let matched = best.start.max(field.start)..best.end.min(field.end);
            let shown =
                if matched.is_empty() { field.start..field.end.min(field.start + 1) } else { matched };
            passages[shown].join(" ")
        };
        let matched = [part(0..opening), part(opening..passages.len())];

        let mut lexicon = Lexicon::default();
        let mut terms = HashSet::default();
        let mut nearest_pairs = BTreeMap::new();
        for text in &matched {
            let tokens = lexicon.terms_of(text);
            terms.extend(tokens.iter().map(|(_, term)| *term));
            let words = tokens.iter().filter(|(token, _)| !token.form.is_compound());
            note_near_pairs(&mut nearest_pairs, words.map(|(_, term)| *term), evidence);
        }
        let tags = lexicon.terms_of(&document::tags(&event)).into_iter().map(|(_, term)| term).collect();
        Self {
            score: scored.score + scored.lift * NEARNESS_WEIGHT * nearest_pairs.values().sum::<f32>(),
            overlap: evidence.overlap(&terms, &tags),
            number: scored.number,
            copies: 0,
            terms,
            matched,
            event,
        }
    }

    /// Whether `other` says nothing more. Outside one conversation a single word may be what matters, as in two
    /// decisions on a port number, so there only the same words make a copy.
    pub(super) fn stands_for(&self, other: &Self) -> bool {
        if self.event.project != other.event.project || self.event.kind() != other.event.kind() {
            return false;
        }
        let session = document::session(&self.event);
        if session.is_none() || session != document::session(&other.event) {
            return self.event.text == other.event.text && self.terms == other.terms;
        }
        let shared = self.terms.intersection(&other.terms).count();
        let all = self.terms.len() + other.terms.len() - shared;
        shared as f32 >= NEAR_COPY_SHARE * all as f32 && self.overlap.share >= other.overlap.share
    }
}

/// Keeps for each pair of clues the most that it is worth anywhere: more for rare words, less with distance.
fn note_near_pairs(
    pairs: &mut BTreeMap<(Term, Term), f32>,
    words: impl Iterator<Item = Term>,
    evidence: &Evidence,
) {
    let clues: Vec<_> = words
        .enumerate()
        .filter_map(|(position, term)| Some((position, term, evidence.weight_of(term)?)))
        .collect();
    for (index, &(position, term, weight)) in clues.iter().enumerate() {
        let near = clues[index + 1..].iter().take_while(|(later, ..)| later - position <= NEAR_WORDS);
        for &(later, other, other_weight) in near.filter(|(_, other, _)| *other != term) {
            let worth = pairs.entry((term.min(other), term.max(other))).or_default();
            *worth = worth.max(weight.min(other_weight) / ((later - position) as f32).sqrt());
        }
    }
}
