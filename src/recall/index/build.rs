//! Builds a part of the index from its days' events.

use std::collections::BTreeSet;
use std::num::NonZeroU32;

use anyhow::{Result, ensure};
use foldhash::HashMap;
use jiff::civil::Date;

use super::part::{Document, MAX_DOCUMENTS, Part, PartHead, SavedLabels, pack_posting, words_key};
use crate::event::Event;
use crate::query::Filter;
use crate::query::scan::select;
use crate::recall::document::{self, FIELD_COUNT, Texts};
use crate::recall::terms::{Lexicon, Term, is_spellable, plain};
use crate::store::{History, Labels};

#[derive(Default)]
struct PartBuilder {
    head: PartHead,
    lexicon: Lexicon,
    places_of_labels: HashMap<SavedLabels, u32>,
    /// The encoded postings of each term.
    entries: HashMap<Term, Vec<u8>>,
}

pub(super) fn part(history: &History, days: &[Date], sources: u64) -> Result<Part> {
    let mut builder = PartBuilder::default();
    builder.head.sources = sources;
    builder.head.days = days.to_vec();
    for (place, &day) in days.iter().enumerate() {
        for event in events_of(history, day)? {
            builder.add(&event, place as u8)?;
        }
    }
    builder.add_words();
    Part::new(builder.head, builder.entries.into_iter().collect())
}

/// The events of a day's files, on every machine, that can be recalled.
fn events_of(history: &History, day: Date) -> Result<Vec<Event>> {
    let filter = Filter::default().only(|labels| document::may_be_recalled(labels.kind));
    let mut events = Vec::new();
    for mut selection in select(history, day, &filter)? {
        for row in &selection.rows {
            let event = selection.reader.event(row.number)?;
            if document::is_recalled(&event) {
                events.push(event);
            }
        }
    }
    events.sort_by(|a, b| (a.millis(), &a.id).cmp(&(b.millis(), &b.id)));
    Ok(events)
}

impl PartBuilder {
    fn add(&mut self, event: &Event, day: u8) -> Result<()> {
        let mut counts = HashMap::<Term, [u8; FIELD_COUNT]>::default();
        let mut lengths = [0_u16; FIELD_COUNT];
        for (field, text) in Texts::of(event).fields().into_iter().enumerate() {
            for (token, term) in self.lexicon.terms_of(text) {
                let count = &mut counts.entry(term).or_default()[field];
                *count = count.saturating_add(1);
                lengths[field] = lengths[field].saturating_add(u16::from(!token.form.is_compound()));
            }
        }
        for (_, term) in self.lexicon.terms_of(&document::tags(event)) {
            counts.entry(term).or_insert([1, 0]);
        }

        let document = self.head.documents.len();
        ensure!(document < MAX_DOCUMENTS, "one month has too many events for recall");
        for (term, counts) in counts {
            self.entries.entry(term).or_default().extend_from_slice(&pack_posting(document, counts));
        }
        let labels = self.place_of(SavedLabels::of(&Labels::of(event)));
        self.head.documents.push(Document {
            time: event.millis(),
            id_hash: Document::hash_of(&event.id),
            session_hash: document::session(event).and_then(|id| NonZeroU32::new(Document::hash_of(&id))),
            day,
            labels,
            lengths,
        });
        Ok(())
    }

    fn place_of(&mut self, labels: SavedLabels) -> u32 {
        *self.places_of_labels.entry(labels).or_insert_with_key(|labels| {
            self.head.labels.push(labels.clone());
            self.head.labels.len() as u32 - 1
        })
    }

    /// Lists the words as they are spelt, by their first letters. A typo is near to a word, but not to its stem.
    fn add_words(&mut self) {
        let words: BTreeSet<_> = self.lexicon.tokens().map(plain).filter(|word| is_spellable(word)).collect();
        for word in words {
            if let Some(initial) = word.chars().next() {
                let entry = self.entries.entry(words_key(initial)).or_default();
                entry.extend(word.bytes().chain([b' ']));
            }
        }
    }
}
