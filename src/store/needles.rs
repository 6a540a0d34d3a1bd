//! Finds the rows of a segment that may hold given words. The caller checks each against its event.

use std::sync::Arc;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp, ToSpan};
use memchr::memmem::Finder;

use super::day::day_of;
use super::digest::searchable::{self, may_be_prefix};
use super::digest::{Among, DigestSection};
use super::labels::Labels;
use super::reader::SegmentReader;
use super::segment::Segment;

/// The furthest from UTC that a timestamp can be written.
const LARGEST_OFFSET: SignedDuration = SignedDuration::from_hours(26);

/// Folded text that a matching row must hold.
#[derive(Clone)]
pub struct Needle {
    text: String,
    scope: NeedleField,
    finder: Finder<'static>,
}

/// Where in an event a needle may be.
#[derive(Clone, Copy, PartialEq)]
enum NeedleField {
    /// In a value or, if it is long enough, at the start of the id or the timestamp.
    Anywhere,
    Value,
    KeyOrValue,
    /// At the start of the id, however short it is.
    Id,
}

/// The longest first, since long words are rare.
#[derive(Clone, Default)]
pub struct Needles(Vec<Needle>);

/// A digest's distinct strings, folded.
struct FoldedStrings {
    bytes: Vec<u8>,
    ends: Arc<Vec<u32>>,
}

impl Needle {
    fn new(folded: &str, scope: NeedleField) -> Self {
        Self { text: folded.to_owned(), scope, finder: Finder::new(folded).into_owned() }
    }

    pub fn word(folded: &str) -> Self {
        Self::new(folded, if may_be_prefix(folded) { NeedleField::Anywhere } else { NeedleField::Value })
    }

    /// Its words are set apart by one space.
    pub fn phrase(folded: &str) -> Self {
        Self::new(folded, NeedleField::Value)
    }

    /// A metadata key, or the same letters in a value that quotes some JSON.
    pub fn key(folded: &str) -> Self {
        Self::new(folded, NeedleField::KeyOrValue)
    }

    pub fn id(folded: &str) -> Self {
        Self::new(folded, NeedleField::Id)
    }

    /// Whether it begins like a date of the segment. A digest has no timestamps as text, and so cannot narrow by it.
    fn may_start_timestamp(&self, segment: &Segment) -> bool {
        if self.scope != NeedleField::Anywhere || !self.text.starts_with(|first: char| first.is_ascii_digit())
        {
            return false;
        }
        let date_of = |millis, offset| {
            let time = Timestamp::from_millisecond(millis).unwrap_or_default();
            day_of(time.checked_add(offset).unwrap_or(time))
        };
        let first = date_of(segment.head.first, -LARGEST_OFFSET);
        let last = date_of(segment.head.last, LARGEST_OFFSET);
        let wanted = self.text.replace('-', "");
        first.series(1.day()).take_while(|&date| date <= last).any(|date| {
            let digits = date.strftime("%Y%m%d").to_string();
            digits.starts_with(&wanted) || wanted.starts_with(&digits)
        })
    }

    /// False only if the strings of those events do not hold it.
    fn may_be_in_strings(&self, reader: &mut SegmentReader, among: Among) -> Result<bool> {
        let among = match self.scope {
            NeedleField::Id => return Ok(false),
            // The text of notes and commits is without the names of their fields.
            NeedleField::KeyOrValue => Among::All,
            NeedleField::Anywhere | NeedleField::Value => among,
        };
        let grams = reader.grams()?;
        Ok(self.text.split(' ').all(|word| grams.may_contain(word.as_bytes(), among)))
    }

    /// The rows whose id may start with it.
    fn rows_by_id(&self, reader: &mut SegmentReader) -> Result<Vec<u32>> {
        let wanted = searchable::id_key(&self.text);
        if !matches!(self.scope, NeedleField::Anywhere | NeedleField::Id)
            || !reader.grams()?.may_have_id(wanted)
        {
            return Ok(Vec::new());
        }
        let keys = reader.column(DigestSection::IdKeys)?;
        Ok((0..).zip(keys.iter()).filter(|&(_, &key)| key == wanted).map(|(row, _)| row).collect())
    }

    /// The columns that name the strings in which it may be. The labels' string is named by the head.
    fn columns(&self, reader: &mut SegmentReader) -> Result<Vec<Arc<Vec<u32>>>> {
        let mut sections =
            vec![DigestSection::Paths, DigestSection::Texts, DigestSection::Details, DigestSection::Steps];
        if self.scope == NeedleField::KeyOrValue {
            sections.push(DigestSection::Keys);
        }
        sections.into_iter().map(|section| reader.column(section)).collect()
    }
}

impl Needles {
    pub fn new(mut needles: Vec<Needle>) -> Self {
        needles.sort_by_key(|needle| std::cmp::Reverse(needle.text.len()));
        Self(needles)
    }

    /// Whether each of a segment's candidates is sure to hold every needle in its strings.
    pub fn are_exact_in(&self, reader: &mut SegmentReader) -> Result<bool> {
        for needle in &self.0 {
            if needle.may_start_timestamp(&reader.segment) || !needle.rows_by_id(reader)?.is_empty() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// False if no row whose labels are `wanted` can have them all. That is known without reading the strings.
    pub fn may_be_in(&self, reader: &mut SegmentReader, wanted: &[bool]) -> Result<bool> {
        let is_other =
            |(labels, &is_wanted): (Labels, &bool)| is_wanted && Among::of(labels.kind) == Among::All;
        let wants_others = reader.segment.labels().zip(wanted).any(is_other);
        let among = if wants_others { Among::All } else { Among::NotesAndCommits };
        for needle in self.narrowing(&reader.segment) {
            if !needle.may_be_in_strings(reader, among)? && needle.rows_by_id(reader)?.is_empty() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The numbers of the rows that may hold them all, in order.
    pub fn candidates(&self, reader: &mut SegmentReader) -> Result<Vec<u32>> {
        let segment = reader.segment.clone();
        let mut rows = Vec::from_iter(0..segment.head.rows as u32);
        let mut strings = None;
        for needle in self.narrowing(&segment) {
            let by_id = needle.rows_by_id(reader)?;
            let mut holding = Vec::new();
            if needle.may_be_in_strings(reader, Among::All)? {
                let strings = match &mut strings {
                    Some(strings) => strings,
                    unread => unread.insert(FoldedStrings::read(reader)?),
                };
                holding = strings.holding(needle);
            }
            if holding.contains(&true) {
                let labels = reader.column(DigestSection::Labels)?;
                let columns = needle.columns(reader)?;
                rows.retain(|&row| {
                    let of_labels = segment.head.label_sets[labels[row as usize] as usize].string;
                    holding[of_labels as usize]
                        || columns.iter().any(|column| holding[column[row as usize] as usize])
                        || by_id.binary_search(&row).is_ok()
                });
            } else {
                rows.retain(|row| by_id.binary_search(row).is_ok());
            }
            if rows.is_empty() {
                break;
            }
        }
        Ok(rows)
    }

    fn narrowing(&self, segment: &Segment) -> Vec<&Needle> {
        self.0.iter().filter(|needle| !needle.may_start_timestamp(segment)).collect()
    }
}

impl FoldedStrings {
    fn read(reader: &mut SegmentReader) -> Result<Self> {
        let ends = reader.column(DigestSection::Ends)?;
        let mut bytes = reader.bytes(DigestSection::Folded)?;
        let steps_start = bytes.len();
        bytes.resize(ends.last().map_or(0, |&end| end as usize), 0);
        let packed = reader.bytes(DigestSection::FoldedSteps)?;
        lz4_flex::block::decompress_into(&packed, &mut bytes[steps_start..])?;
        Ok(Self { bytes, ends })
    }

    /// For each string, whether it holds the needle.
    fn holding(&self, needle: &Needle) -> Vec<bool> {
        let mut holding = vec![false; self.ends.len()];
        let mut from = 0;
        while let Some(further) = needle.finder.find(&self.bytes[from..]) {
            let string = self.ends.partition_point(|&end| end as usize <= from + further);
            holding[string] = true;
            from = self.ends[string] as usize;
        }
        holding
    }
}
