//! Search words. The digest finds the rows that may match; each hit is then checked against its event.

mod marks;
mod word;

use std::ops::RangeInclusive;

use anyhow::{Result, ensure};

pub use self::marks::{Mark, Marker};
use self::word::{Form, Word};
use crate::event::Event;
use crate::store::searchable::{self, may_be_prefix};
use crate::store::{Needle, Needles, Row, SegmentReader};
use crate::text::{LooseWord, fold, single_spaced};

const MAX_QUERY_CHARS: usize = 1000;

#[derive(Clone, Default)]
pub struct Words {
    words: Vec<Word>,
    needles: Needles,
}

impl Words {
    pub fn parse(query: &str) -> Result<Self> {
        ensure!(
            query.chars().nth(MAX_QUERY_CHARS).is_none(),
            "the query is longer than 1,000 characters; search for a few words"
        );
        let words = word::split(&fold(query));
        ensure!(!words.is_empty(), "the query is empty; give one or more words, such as \"usb driver\"");
        Ok(Self::of(words))
    }

    /// Matches the events whose id starts with `start`.
    pub(super) fn id(start: &str) -> Self {
        Self::of(vec![Word { text: fold(start), form: Form::Id }])
    }

    /// Matches the events that have `text` in one value. Unlike a word, it is not looked for among the ids.
    pub fn value(text: &str) -> Self {
        Self::of(vec![Word { text: fold(&single_spaced(text.trim())), form: Form::Phrase }])
    }

    fn of(words: Vec<Word>) -> Self {
        let needles: Vec<Needle> = words.iter().flat_map(Word::needles).collect();
        Self { words, needles: Needles::new(needles) }
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// How many words and phrases there are.
    pub fn len(&self) -> usize {
        self.words.len()
    }

    /// Each word and phrase, for finding it in any spelling.
    pub fn loose(&self) -> Vec<LooseWord> {
        self.words.iter().map(|word| LooseWord::new(&word.text)).collect()
    }

    pub fn match_event(&self, event: &Event) -> bool {
        if self.is_empty() {
            return true;
        }
        let text = searchable::text_of(event);
        let starts_stamp = |word: &str| {
            may_be_prefix(word)
                && [&event.id, &event.timestamp.to_string()].iter().any(|stamp| fold(stamp).starts_with(word))
        };
        let is_in_one_value =
            |word: &Word| searchable::values(event).iter().any(|value| word.is_in(&fold(value)));
        self.words.iter().all(|word| match word.form {
            Form::Plain => text.contains(&word.text) || starts_stamp(&word.text),
            Form::Phrase => is_in_one_value(word),
            Form::Json => is_in_one_value(word) || fold(&event.to_json()).contains(&word.text),
            Form::Id => fold(&event.id).starts_with(&word.text),
        })
    }

    /// Whether any text holds every word.
    pub fn match_text(&self, text: &str) -> bool {
        let text = fold(text);
        self.words.iter().all(|word| word.is_in(&text))
    }

    /// The words that a text lacks. They serve for marking, not for a search.
    #[must_use]
    pub fn absent_from(&self, text: &str) -> Self {
        let text = fold(text);
        let words = self.words.iter().filter(|word| !word.is_in(&text)).cloned().collect();
        Self { words, needles: Needles::default() }
    }

    /// Those rows of these times and labels that may hold the words. `wanted` has an entry for each set of labels.
    pub(super) fn rows(
        &self,
        reader: &mut SegmentReader,
        times: RangeInclusive<i64>,
        wanted: &[bool],
    ) -> Result<Vec<Row>> {
        if !self.needles.may_be_in(reader, wanted)? {
            return Ok(Vec::new());
        }
        let candidates = self.needles.candidates(reader)?;
        if candidates.is_empty() {
            return Ok(Vec::new());
        }
        Ok(reader.rows()?.select_among(candidates.into_iter(), times, wanted))
    }

    /// How many of these rows hold the words. Their events are read only where the digest alone cannot tell.
    pub(super) fn count_among(&self, reader: &mut SegmentReader, rows: &[Row]) -> Result<usize> {
        if self.words.iter().all(|word| word.form == Form::Plain) && self.needles.are_exact_in(reader)? {
            return Ok(rows.len());
        }
        rows.iter().map(|row| Ok(usize::from(self.match_event(&reader.event(row.number)?)))).sum()
    }
}
