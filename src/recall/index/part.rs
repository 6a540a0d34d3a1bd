//! One part of the index: a [cache](crate::store::cache) whose head lists the documents, and whose sections are
//! buckets of entries by term. A question reads the head, and one bucket for each of its terms.

use std::collections::BTreeSet;
use std::num::NonZeroU32;

use anyhow::Result;
use foldhash::HashMap;
use itertools::Itertools;
use jiff::civil::Date;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::event::{Act, Kind, Step};
use crate::query::Filter;
use crate::query::scan::{read_all, select_past_wall};
use crate::recall::document::{self, FIELD_COUNT, Texts};
use crate::recall::terms::{Lexicon, Term, is_spellable, plain};
use crate::store::cache::Sections;
use crate::store::{History, SavedLabels};
use crate::text::hash;

/// About one page of the disk.
const BUCKET_BYTES: usize = 4096;

/// The bits of a posting that count a term in a passage. More occurrences than they hold would add little.
const COUNT_BITS: u32 = 2;
const MAX_COUNT: u8 = (1 << COUNT_BITS) - 1;

/// That a passage has a term. Postings are ordered as their fields are.
#[derive(Clone, Copy)]
pub struct Posting {
    pub document: u32,
    pub passage: u16,
    /// It is 0 for a term that only the document's [tags](document::tags) have.
    pub count: u8,
}

pub struct IndexPart {
    pub head: PartHead,
    pub(super) buckets: Sections,
}

#[derive(Default, Serialize, Deserialize)]
pub struct PartHead {
    /// The hash of the day files' stamps.
    pub sources: u64,
    pub days: Vec<Date>,
    pub labels: Vec<SavedLabels>,
    /// By day file, then by time.
    pub documents: Vec<Document>,
}

/// An event that can be recalled.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Document {
    #[serde(with = "postcard::fixint::le")]
    pub time: i64,
    /// Tells it from other events of that time.
    #[serde(with = "postcard::fixint::le")]
    pub id_hash: u32,
    pub session_hash: Option<NonZeroU32>,
    /// Whether it was typed while the turn before it was at work, so that what followed serves both requests.
    pub interjects: bool,
    /// Places in the head's lists.
    pub day: u8,
    pub labels: u32,
    /// How many words each field has.
    pub lengths: [u16; FIELD_COUNT],
    /// Its passages are numbered through all fields. This is the first of each field after the opening.
    pub field_starts: [u16; FIELD_COUNT - 1],
}

impl Document {
    pub fn field_of(&self, passage: usize) -> usize {
        self.field_starts.iter().filter(|&&start| usize::from(start) <= passage).count()
    }

    pub fn hash_of(text: &str) -> u32 {
        hash(text) as u32
    }
}

impl IndexPart {
    pub fn new(head: PartHead, mut entries: Vec<(Term, Vec<u8>)>) -> Result<Self> {
        entries.sort_unstable();
        let total: usize = entries.iter().map(|(_, entry)| size_of::<Term>() + entry.len()).sum();
        let count = total / BUCKET_BYTES + 1;
        let mut buckets = vec![Vec::new(); count];
        for entry in entries {
            buckets[bucket_of(entry.0, count)].push(entry);
        }
        let buckets: Vec<_> = buckets.iter().map(postcard::to_stdvec).try_collect()?;
        Ok(Self { head, buckets: Sections::new(buckets) })
    }

    /// Calls `visit` with each posting of these terms, and the place of its term among them.
    pub fn postings(&self, terms: &[Term], mut visit: impl FnMut(usize, Posting)) -> Result<()> {
        self.entries(terms, |place, mut entry| {
            let mut document = 0;
            while let Ok(((step, packed), rest)) = postcard::take_from_bytes::<(u32, u32)>(entry) {
                (document, entry) = (document + step, rest);
                let (passage, count) = ((packed >> COUNT_BITS) as u16, packed as u8 & MAX_COUNT);
                visit(place, Posting { document, passage, count });
            }
        })
    }

    /// Calls `visit` with each word, as it is spelt, that begins with a letter.
    pub fn words(&self, initial: char, mut visit: impl FnMut(&str)) -> Result<()> {
        self.entries(&[words_key(initial)], |_, entry| {
            std::str::from_utf8(entry).unwrap_or_default().split_ascii_whitespace().for_each(&mut visit);
        })
    }

    fn entries(&self, terms: &[Term], mut visit: impl FnMut(usize, &[u8])) -> Result<()> {
        let mut opened = None;
        for (place, &term) in terms.iter().enumerate() {
            let bucket = self.buckets.read(bucket_of(term, self.buckets.count()), &mut opened)?;
            let entries: Vec<(Term, &[u8])> = postcard::from_bytes(&bucket)?;
            if let Some((_, entry)) = entries.into_iter().find(|(known, _)| *known == term) {
                visit(place, entry);
            }
        }
        Ok(())
    }
}

/// A term's postings as they are saved: each has the step from the document before it, so most take two bytes.
#[derive(Default)]
struct PackedPostings {
    bytes: Vec<u8>,
    last_document: u32,
    /// The latest posting, which is packed once its passage has been counted.
    open: Option<Posting>,
}

impl PackedPostings {
    fn add(&mut self, posting: Posting) {
        match &mut self.open {
            Some(open)
                if open.count > 0 && (open.document, open.passage) == (posting.document, posting.passage) =>
            {
                open.count = MAX_COUNT.min(open.count + 1)
            }
            _ => {
                self.close();
                self.open = Some(posting);
            }
        }
    }

    fn close(&mut self) {
        let Some(posting) = self.open.take() else { return };
        let step = posting.document - std::mem::replace(&mut self.last_document, posting.document);
        let packed = u32::from(posting.passage) << COUNT_BITS | u32::from(posting.count);
        postcard::to_io(&(step, packed), &mut self.bytes).expect("a list takes any bytes");
    }
}

/// The key of the entry that lists the words with this first letter. No term is made from text with a space.
fn words_key(initial: char) -> Term {
    Term(hash(&format!(" {initial}")))
}

/// Terms are hashes, so equal ranges of them fill the buckets evenly.
fn bucket_of(term: Term, count: usize) -> usize {
    ((u128::from(term.0) * count as u128) >> u64::BITS) as usize
}

#[derive(Default)]
struct PartBuilder {
    head: PartHead,
    lexicon: Lexicon,
    places_of_labels: HashMap<SavedLabels, u32>,
    entries: HashMap<Term, PackedPostings>,
}

/// What is indexed of an event.
struct Source {
    /// Still without what is counted in its texts, and the place of its labels.
    document: Document,
    labels: SavedLabels,
    tags: String,
    texts: Texts,
}

/// Builds a part from its days' events. While one core indexes a few days, the others digest and read the next few.
pub(super) fn build(history: &History, days: &[Date], sources: u64) -> Result<IndexPart> {
    let head = PartHead { sources, days: days.to_vec(), ..PartHead::default() };
    let mut builder = PartBuilder { head, ..PartBuilder::default() };
    let numbered = Vec::from_iter(days.iter().copied().zip(0..));
    let mut ready: Vec<Vec<Source>> = Vec::new();
    for next in numbered.chunks(2 * rayon::current_num_threads()).chain([&[][..]]) {
        let index = || ready.iter().flatten().for_each(|source| builder.add(source));
        let read =
            || next.par_iter().map(|&(day, place)| sources_of(history, day, place)).collect::<Result<_>>();
        ready = rayon::join(index, read).1?;
    }
    builder.add_words();
    builder.entries.values_mut().for_each(PackedPostings::close);
    let entries = builder.entries.into_iter().map(|(term, entry)| (term, entry.bytes));
    IndexPart::new(builder.head, entries.collect())
}

fn sources_of(history: &History, day: Date, place: u8) -> Result<Vec<Source>> {
    let recalled = Filter::default().only(|labels| document::may_be_recalled(labels.kind));
    let events = read_all(select_past_wall(history, day, &recalled)?)?;
    let turns = events.iter().filter(|event| event.kind() == Kind::AgentTurn);
    let mut commands: HashMap<_, _> =
        turns.map(|turn| ((turn.id.as_str(), &turn.project), Vec::new())).collect();
    let mut documents = Vec::new();
    for event in &events {
        match document::turn_of(event).and_then(|turn| commands.get_mut(&turn)) {
            Some(of_turn) => of_turn.push(event),
            None if document::is_recalled(event) => documents.push(event),
            None => {}
        }
    }
    let mut session_ends = HashMap::default();
    let mut sources = Vec::new();
    for event in documents {
        let end = event.steps.iter().rfind(|step| matches!(step.act, Act::Ended { .. })).map(Step::time);
        let end_before = document::session(event).and_then(|session| session_ends.insert(session, end)?);
        let interjects = end_before.is_some_and(|end| end > event.time());
        let commands = commands.remove(&(event.id.as_str(), &event.project)).unwrap_or_default();
        let document = Document {
            time: event.millis(),
            id_hash: Document::hash_of(&event.id),
            session_hash: document::session(event).and_then(|id| NonZeroU32::new(Document::hash_of(id))),
            interjects,
            day: place,
            ..Document::default()
        };
        let (labels, tags) = (SavedLabels::of(event), document::tags(event));
        sources.push(Source { document, labels, tags, texts: Texts::of(event, &commands) });
    }
    Ok(sources)
}

impl PartBuilder {
    fn add(&mut self, source: &Source) {
        let document = self.head.documents.len() as u32;
        for (_, term) in self.lexicon.terms_of(&source.tags) {
            self.entries.entry(term).or_default().add(Posting { document, passage: 0, count: 0 });
        }
        let (mut lengths, mut field_ends) = ([0_u16; FIELD_COUNT], [0; FIELD_COUNT]);
        let mut passage = 0_u16;
        for (field, text) in source.texts.fields().into_iter().enumerate() {
            for text in document::passages(text) {
                for (token, term) in self.lexicon.terms_of(text) {
                    self.entries.entry(term).or_default().add(Posting { document, passage, count: 1 });
                    lengths[field] = lengths[field].saturating_add(u16::from(!token.form.is_compound()));
                }
                passage = passage.saturating_add(1);
            }
            field_ends[field] = passage;
        }
        let labels = *self.places_of_labels.entry(source.labels.clone()).or_insert_with_key(|labels| {
            self.head.labels.push(labels.clone());
            self.head.labels.len() as u32 - 1
        });
        let field_starts = std::array::from_fn(|field| field_ends[field]);
        self.head.documents.push(Document { labels, lengths, field_starts, ..source.document });
    }

    /// Lists the words as they are spelt, by their first letters. A typo is near to a word, but not to its stem.
    fn add_words(&mut self) {
        let words: BTreeSet<_> = self.lexicon.tokens().map(plain).filter(|word| is_spellable(word)).collect();
        for word in words {
            if let Some(initial) = word.chars().next() {
                let entry = self.entries.entry(words_key(initial)).or_default();
                entry.bytes.extend(word.bytes().chain([b' ']));
            }
        }
    }
}
