//! The documents that one question is asked of, across the parts of the index, and how often they have a term.

use std::sync::Arc;

use anyhow::Result;
use jiff::civil::Date;

use super::document::FIELD_COUNT;
use super::index::{Document, IndexPart, unpack_posting};
use super::terms::Term;
use crate::event::Kind;
use crate::query::Filter;

/// BM25's `b`: how much a text's length counts against it. A long reply is seldom padding, so this is low.
const LENGTH_PENALTY: f32 = 0.45;
/// People ask in everyday words, which are rare in a technical history by accident. So rarity is damped.
const RARITY_POWER: f32 = 0.7;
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

/// The documents that have a term, by ascending number, each with how often, allowing for its length.
pub type Occurrences = Vec<(u32, f32)>;

impl Corpus {
    /// `lift` is given each document's kind and time.
    pub fn new(parts: Vec<Arc<IndexPart>>, filter: &Filter, lift: impl Fn(Kind, i64) -> f32) -> Self {
        let mut starts = Vec::new();
        let mut lifts = Vec::with_capacity(parts.iter().map(|part| part.head.documents.len()).sum());
        let mut size = 0;
        let mut opening = Mean::default();
        let mut follow_up = Mean::default();
        for part in &parts {
            starts.push(lifts.len());
            let labels = part.head.labels.iter().map(|saved| saved.labels());
            let kinds: Vec<_> = labels.map(|labels| filter.accepts(&labels).then_some(labels.kind)).collect();
            for document in &part.head.documents {
                match kinds[document.labels as usize] {
                    Some(kind) if filter.range.contains(document.time) => {
                        lifts.push(lift(kind, document.time));
                        size += 1;
                        opening.add(document.lengths[0]);
                        follow_up.add(document.lengths[1]);
                    }
                    _ => lifts.push(0.0),
                }
            }
        }
        let word_penalties = [opening, follow_up].map(|mean| LENGTH_PENALTY / mean.value());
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

    pub fn next(&self, number: usize) -> Option<usize> {
        self.neighbour(number, number + 1..self.lifts.len())
    }

    fn neighbour(&self, number: usize, others: impl Iterator<Item = usize>) -> Option<usize> {
        let session = self.document(number).0.session_hash?;
        others.take(NEIGHBOUR_REACH).find(|&other| self.document(other).0.session_hash == Some(session))
    }

    pub fn occurrences(&self, terms: &[Term]) -> Result<Vec<Occurrences>> {
        let mut occurrences = vec![Vec::new(); terms.len()];
        for (part, &start) in self.parts.iter().zip(&self.starts) {
            part.postings(terms, |place, postings| {
                occurrences[place].reserve(postings.len());
                for posting in postings {
                    let (document, counts) = unpack_posting(posting);
                    if self.lifts[start + document] > 0.0 {
                        let frequency = self.frequency(counts, part.head.documents[document].lengths);
                        occurrences[place].push(((start + document) as u32, frequency));
                    }
                }
            })?;
        }
        Ok(occurrences)
    }

    /// An occurrence counts less in a long field.
    fn frequency(&self, counts: [u8; FIELD_COUNT], lengths: [u16; FIELD_COUNT]) -> f32 {
        let in_field = |field: usize| {
            f32::from(counts[field])
                / (1.0 - LENGTH_PENALTY + self.word_penalties[field] * f32::from(lengths[field]))
        };
        in_field(0) + in_field(1)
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

/// The mean length of a field, among the documents that have it at all.
#[derive(Clone, Copy, Default)]
struct Mean {
    total: u64,
    count: u64,
}

impl Mean {
    fn add(&mut self, length: u16) {
        self.total += u64::from(length);
        self.count += u64::from(length > 0);
    }

    fn value(self) -> f32 {
        if self.count == 0 { 1.0 } else { self.total as f32 / self.count as f32 }
    }
}
