//! A question as the history sees it: how much each of its terms says, and where they occur.

use std::collections::hash_map::Entry;
use std::sync::Mutex;

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::corpus::{Corpus, Occurrences};
use super::question::{Clue, Question};
use super::scores::Weighed;
use super::spelling;
use super::terms::{Lexicon, Term, Token, is_unspaced};
use crate::lock::hold;
use crate::query::words::{Mark, Marker};

/// Each guess reads a list of words, so a page of gibberish is not corrected to its end.
const MOST_GUESSED_WORDS: usize = 8;
/// From this many documents on, a word that none has is as telling as a word that one has. A small history
/// lacks most words, so there the lack says less.
const DOCUMENTS_OF_FULL_VOCABULARY: f32 = 200.0;
const LEAST_WEIGHT_OF_LACK: f32 = 0.5;
/// A word that every document has cannot rank them, but it is still a part of the question that they have.
const LEAST_WEIGHT_OF_WORD: f32 = 0.25;
/// How much a synonym counts, where the word as it was asked would count 1.
const SYNONYM_WEIGHT: f32 = 0.75;

/// An event with this share of the question matches well.
const GOOD_SHARE: f32 = 0.4;
/// With less than these it is no match at all.
const LEAST_SHARE: f32 = 0.25;
const LEAST_SHARE_IN_ONE_WORD: f32 = 0.33;
/// Words that say this share of a question are its subject.
const SHARE_OF_SUBJECT: f32 = 0.3;

#[derive(Default)]
pub struct Evidence {
    /// The clues that some document has, each with its weight times its rarity.
    clues: HashMap<Term, (Clue, f32)>,
    /// How much each word of the question says about its subject.
    word_weights: Vec<f32>,
    /// The words that no document has, in any form or by a synonym.
    pub unknown_words: Vec<String>,
    /// How much those of them say for which no other spelling was found either.
    missing_weight: f32,
    /// For marking, which goes over the same texts several times.
    lexicon: Mutex<Lexicon>,
}

/// How much of a question a text has.
#[derive(Clone, Copy)]
pub struct Overlap {
    /// From 0 to 1, with rare words counting more.
    pub share: f32,
    words: usize,
}

impl Overlap {
    pub fn is_good(self) -> bool {
        self.share >= GOOD_SHARE
    }
}

impl Evidence {
    /// Looks the question up in the corpus. Returns the evidence, and where each clue occurs.
    pub(super) fn gather(question: &Question, corpus: &Corpus) -> Result<(Self, Vec<Weighed>)> {
        let terms: Vec<_> = question.clues.iter().map(|clue| clue.term).collect();
        let clue_of = |term| question.clues.iter().find(|clue| clue.term == term).cloned();
        let found = corpus.look_up(&terms)?.into_iter();
        let asked =
            Vec::from_iter(found.filter_map(|(term, occurrences)| Some((clue_of(term)?, occurrences))));
        let weighed = |(clue, occurrences): (Clue, Occurrences)| {
            let weight = clue.weight * corpus.weight(occurrences.count());
            let meaning = clue.term;
            (clue, Weighed { occurrences, weight, meaning })
        };

        let mut evidence = Self::default();
        let mut stand_ins = Vec::new();
        let nowhere = Occurrences::default();
        for (place, word) in question.words.iter().enumerate() {
            let own = asked.iter().find(|(clue, _)| clue.term == word.term).map_or(&nowhere, |(_, own)| own);
            evidence.word_weights.push(weight_of_word(corpus, own.count()));
            let synonyms = synonym_clues(corpus, question, place, own)?;
            let is_known = word.plain.starts_with(is_unspaced)
                || !synonyms.is_empty()
                || asked.iter().any(|(clue, _)| clue.words.contains(&place));
            stand_ins.extend(synonyms);
            if !is_known && evidence.unknown_words.len() < MOST_GUESSED_WORDS {
                evidence.unknown_words.push(word.plain.clone());
                let guesses = spelling::guesses(corpus, &word.plain, place)?;
                if guesses.is_empty() {
                    evidence.missing_weight += evidence.word_weights[place];
                }
                stand_ins.extend(guesses.into_iter().map(weighed));
            }
        }

        let mut terms = Vec::new();
        for (clue, term) in asked.into_iter().map(weighed).chain(stand_ins) {
            if let Entry::Vacant(entry) = evidence.clues.entry(clue.term) {
                entry.insert((clue, term.weight));
                terms.push(term);
            }
        }
        terms.sort_by_key(|term| term.meaning);
        Ok((evidence, terms))
    }

    /// Whether so much of the question occurs nowhere that no event is likely to answer it.
    pub fn lacks_subject(&self) -> bool {
        self.missing_weight >= SHARE_OF_SUBJECT * self.word_weights.iter().sum::<f32>()
    }

    /// `None` for a term that is no clue.
    pub fn weight_of(&self, term: Term) -> Option<f32> {
        self.clues.get(&term).map(|(_, weight)| *weight)
    }

    /// The words that `tags` stand for count neither way: "what did we decide about X" is a question about X.
    pub fn overlap(&self, terms: &HashSet<Term>, tags: &HashSet<Term>) -> Overlap {
        let in_text = self.certainties(terms);
        let in_tags = self.certainties(tags);
        let mut asked = 0.0;
        let mut had = 0.0;
        let mut words = 0;
        for (place, weight) in self.word_weights.iter().enumerate() {
            if in_tags[place] < 1.0 {
                asked += weight;
                had += weight * in_text[place];
                words += usize::from(in_text[place] > 0.0);
            }
        }
        Overlap { share: if asked > 0.0 { had / asked } else { 1.0 }, words }
    }

    /// Whether an event has enough of the question to be worth showing.
    pub fn is_match(&self, overlap: Overlap) -> bool {
        // "How did we fix the Bluetooth crash on Android" has no answer where only "fix" and "crash" ever occur.
        let is_subject_unknown = self.unknown_words.len() >= overlap.words.max(2);
        let least_share = if overlap.words > 1 { LEAST_SHARE } else { LEAST_SHARE_IN_ONE_WORD };
        overlap.is_good() || !is_subject_unknown && overlap.share >= least_share
    }

    /// For each word of the question, how surely one of `terms` stands for it.
    fn certainties(&self, terms: &HashSet<Term>) -> Vec<f32> {
        let mut certainties = vec![0.0_f32; self.word_weights.len()];
        for (clue, _) in self.clues.values().filter(|(clue, _)| terms.contains(&clue.term)) {
            for &word in &clue.words {
                certainties[word] = certainties[word].max(clue.certainty);
            }
        }
        certainties
    }
}

/// Clues for the synonyms of the word at `place`, which occurs in `own`. Each document counts for one at most.
fn synonym_clues(
    corpus: &Corpus,
    question: &Question,
    place: usize,
    own: &Occurrences,
) -> Result<Vec<(Clue, Weighed)>> {
    let mut terms = Vec::from_iter(question.words[place].term.synonyms());
    terms.retain(|&term| question.clues.iter().all(|asked| asked.term != term));
    let mut found = corpus.look_up(&terms)?;
    found.sort_by_key(|(_, occurrences)| occurrences.count());

    let mut is_counted = vec![false; corpus.lifts.len()];
    for &(number, _) in &own.documents {
        is_counted[number as usize] = true;
    }
    let mut clues = Vec::new();
    for (term, mut occurrences) in found {
        // A rare synonym of a common word says no more than that word does.
        let weight = SYNONYM_WEIGHT * corpus.weight(occurrences.count().max(own.count()));
        occurrences
            .documents
            .retain(|&(number, _)| !std::mem::replace(&mut is_counted[number as usize], true));
        let meaning = question.words[place].term;
        clues
            .push((Clue::in_place_of(place, term, SYNONYM_WEIGHT), Weighed { occurrences, weight, meaning }));
    }
    Ok(clues)
}

/// How much a word that this many documents have says about a question's subject.
fn weight_of_word(corpus: &Corpus, documents: usize) -> f32 {
    let rarest = corpus.rarity(1);
    if documents > 0 {
        return corpus.rarity(documents).max(rarest * LEAST_WEIGHT_OF_WORD);
    }
    let fullness = (corpus.size as f32).ln() / DOCUMENTS_OF_FULL_VOCABULARY.ln();
    rarest * fullness.clamp(LEAST_WEIGHT_OF_LACK, 1.0)
}

impl Marker for Evidence {
    fn marks(&self, text: &str) -> Vec<Mark> {
        let mark = |(token, term): (Token, Term)| {
            Some(Mark { bytes: token.bytes, word: term.0, weight: self.weight_of(term)? })
        };
        hold(&self.lexicon).terms_of(text).into_iter().filter_map(mark).collect()
    }
}
