//! The documents that one question is asked of, across the parts of the index, and how often they have a term.

use std::sync::Arc;

use anyhow::Result;
use jiff::civil::Date;

use super::document::{FIELD_COUNT, FIELD_WEIGHTS};
use super::index::{Document, IndexPart, Posting};
use super::terms::Term;
use crate::event::Kind;
use crate::query::Filter;
use crate::store::SavedLabels;

/// BM25's `b`: how much a text's length counts against it.
const LENGTH_PENALTY: f32 = 0.6;
/// People ask in everyday words, which are rare in a technical history by accident. So rarity is damped.
const RARITY_POWER: f32 = 0.45;
/// A turn's neighbour is looked for among this many documents. One that is further off was another sitting.
const NEIGHBOUR_REACH: usize = 200;

/// Documents are numbered through all the parts, oldest first, including those that the filter leaves out.
pub struct Corpus {
    pub parts: Vec<Arc<IndexPart>>,
    /// The number of each part's first document.
    starts: Vec<usize>,
    /// By number: the factor that a document's kind and date earn it, or 0 if the filter leaves it out.
    pub lifts: Vec<f32>,
    /// How many documents the filter accepts.
    pub size: usize,
    /// For each field, what each of its words adds to the penalty of its length.
    word_penalties: [f32; FIELD_COUNT],
}

/// Where a term occurs, by ascending numbers.
#[derive(Clone, Default)]
pub struct Occurrences {
    /// Each document with how often it has the term, allowing for its length.
    pub documents: Vec<(u32, f32)>,
    pub passages: Vec<Posting>,
}

impl Occurrences {
    /// How many documents have the term.
    pub fn count(&self) -> usize {
        self.documents.len()
    }

    pub fn frequency_in(&self, number: usize) -> f32 {
        let place = self.documents.binary_search_by_key(&(number as u32), |&(number, _)| number);
        place.map_or(0.0, |place| self.documents[place].1)
    }

    pub fn passages_of(&self, number: usize) -> impl Iterator<Item = &Posting> {
        let first = self.passages.partition_point(|posting| (posting.document as usize) < number);
        self.passages[first..].iter().take_while(move |posting| posting.document as usize == number)
    }
}

impl Corpus {
    /// `lift` is given each document's kind and time.
    pub fn new(parts: Vec<Arc<IndexPart>>, filter: &Filter, lift: impl Fn(Kind, i64) -> f32) -> Self {
        let mut starts = Vec::new();
        let mut lifts = Vec::with_capacity(parts.iter().map(|part| part.head.documents.len()).sum());
        let mut size = 0;
        // For each field: its words, and the documents that have it at all.
        let mut totals = [(0_u64, 0_u64); FIELD_COUNT];
        for part in &parts {
            starts.push(lifts.len());
            let labels = part.head.labels.iter().map(SavedLabels::labels);
            let kinds: Vec<_> = labels.map(|labels| filter.accepts(&labels).then_some(labels.kind)).collect();
            for document in &part.head.documents {
                match kinds[document.labels as usize] {
                    Some(kind) if filter.range.contains(document.time) => {
                        lifts.push(lift(kind, document.time));
                        size += 1;
                        for ((words, documents), length) in totals.iter_mut().zip(document.lengths) {
                            *words += u64::from(length);
                            *documents += u64::from(length > 0);
                        }
                    }
                    _ => lifts.push(0.0),
                }
            }
        }
        let mean_lengths = totals.map(|(words, documents)| words.max(1) as f32 / documents.max(1) as f32);
        let word_penalties = mean_lengths.map(|mean| LENGTH_PENALTY / mean);
        Self { parts, starts, lifts, size, word_penalties }
    }

    /// A document, and the day whose file has it.
    pub fn document(&self, number: usize) -> (&Document, Date) {
        let place = self.starts.partition_point(|&start| start <= number) - 1;
        let head = &self.parts[place].head;
        let document = &head.documents[number - self.starts[place]];
        (document, head.days[usize::from(document.day)])
    }

    /// The turn before this one in its conversation.
    pub fn previous(&self, number: usize) -> Option<usize> {
        self.neighbour(number, (0..number).rev())
    }

    /// The turn that was at work when this one was typed, if the filter accepts it.
    pub fn interrupted_by(&self, number: usize) -> Option<usize> {
        let running = if self.document(number).0.interjects { self.previous(number) } else { None };
        running.filter(|&running| self.lifts[running] > 0.0)
    }

    pub fn next(&self, number: usize) -> Option<usize> {
        self.neighbour(number, number + 1..self.lifts.len())
    }

    fn neighbour(&self, number: usize, others: impl Iterator<Item = usize>) -> Option<usize> {
        let session = self.document(number).0.session_hash?;
        others.take(NEIGHBOUR_REACH).find(|&other| self.document(other).0.session_hash == Some(session))
    }

    /// Those of the terms that some document has, and where.
    pub fn look_up(&self, terms: &[Term]) -> Result<Vec<(Term, Occurrences)>> {
        let mut occurrences = vec![Occurrences::default(); terms.len()];
        for (part, &start) in self.parts.iter().zip(&self.starts) {
            part.postings(terms, |place, posting| {
                let number = start as u32 + posting.document;
                if self.lifts[number as usize] > 0.0 {
                    let Occurrences { documents, passages } = &mut occurrences[place];
                    let frequency = self.frequency(posting, &part.head.documents[posting.document as usize]);
                    match documents.last_mut() {
                        Some((last, sum)) if *last == number => *sum += frequency,
                        _ => documents.push((number, frequency)),
                    }
                    passages.push(Posting { document: number, ..posting });
                }
            })?;
        }
        Ok(terms.iter().copied().zip(occurrences).filter(|(_, found)| found.count() > 0).collect())
    }

    /// An occurrence counts less in a long field. A tag counts as one.
    fn frequency(&self, posting: Posting, document: &Document) -> f32 {
        let field = document.field_of(usize::from(posting.passage));
        FIELD_WEIGHTS[field] * f32::from(posting.count.max(1))
            / (1.0 - LENGTH_PENALTY + self.word_penalties[field] * f32::from(document.lengths[field]))
    }

    /// BM25's inverse document frequency: how much it says that a text has a term which `documents` have.
    pub fn rarity(&self, documents: usize) -> f32 {
        ((self.size as f32 + 1.0) / (documents as f32 + 0.5)).ln()
    }

    /// What a term which `documents` have is worth in a score.
    pub fn weight(&self, documents: usize) -> f32 {
        self.rarity(documents).powf(RARITY_POWER)
    }
}
