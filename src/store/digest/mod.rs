//! The digest: an index of one day file, laid out in columns so that a query reads only what it needs.
//!
//! It is a [cache](super::cache) with a [`Head`] and [`DigestSection`]s. A row is an event, in time order; it names its
//! [`Labels`], and its path, text and details among the day's distinct strings.

mod build;
mod grams;
pub mod searchable;

use std::path::Path;

use serde::{Deserialize, Serialize};

pub use build::{PlacedLine, build};
pub use grams::{Among, Grams};

use super::cache::Sections;
use super::labels::{FIELD_COUNT, Labels};
use crate::event::details::Counting;
use crate::event::{Effort, Kind, VisitedFolder};
use crate::fs::Stamp;

/// Change it with the layout, and old digests are rebuilt like damaged ones.
pub const LAYOUT: u64 = 46;

#[derive(Clone, Copy, PartialEq)]
pub enum DigestSection {
    /// By row: milliseconds after [`Head::first`].
    Times,
    /// By row: an index into the label sets.
    Labels,
    /// By row, these four: an index into the strings, where 0 means none.
    Paths,
    Texts,
    Details,
    Keys,
    /// By row: the string that holds the words of a turn's steps.
    Steps,
    /// By line of steps, in the order of rows: its turn's row, and where it starts in the day file.
    StepRows,
    StepOffsets,
    /// The turns' [`Efforts`].
    Efforts,
    /// By row: where its line starts in the day file.
    Offsets,
    /// By row: [`searchable::id_key`].
    IdKeys,
    /// By string: where it ends in `Folded`.
    Ends,
    /// By string: [`searchable::string_key`], which is the same on every day.
    StringKeys,
    /// The strings, folded and with single spaces, each followed by a line break.
    Folded,
    /// The rest of them, which are the words of steps, packed with LZ4. They are half of the text of a day with agents.
    FoldedSteps,
    Grams,
}

pub const SECTIONS: usize = DigestSection::Grams as usize + 1;

#[derive(Default, Serialize, Deserialize)]
pub struct Head {
    /// If the day file still has this stamp, it need not be read to know that the digest is current.
    pub stamp: Option<Stamp>,
    /// The bytes of the day file that are covered, and their hash.
    pub covered: std::ops::Range<u64>,
    pub content_hash: u64,
    /// False if the last line has no ending, and so may still grow.
    pub ends_cleanly: bool,
    pub damaged_lines: usize,
    pub rows: usize,
    /// The times of the first and last row, in milliseconds.
    pub first: i64,
    pub last: i64,
    pub lasting: Vec<Lasting>,
    /// The time of the earliest turn of which any line is covered.
    pub first_turn: Option<i64>,
    /// The time of the latest of the [`Efforts`], which may be on a later day.
    pub last_effort: Option<i64>,
    /// The distinct texts of the label sets, end to end, and where each of them lies.
    pub labels: String,
    pub label_ranges: Vec<std::ops::Range<u32>>,
    pub label_sets: Vec<LabelSet>,
    /// Each other project that turns visited, with the place of their label set.
    pub visits: std::collections::BTreeSet<(u32, VisitedFolder)>,
}

/// A row whose event speaks of more than a moment. It is in the head, since it bears on later days too.
#[derive(Serialize, Deserialize)]
pub struct Lasting {
    pub number: u32,
    pub labels: u32,
    /// In milliseconds after [`Head::first`].
    pub from: u32,
    /// In milliseconds. It stops at seven weeks, which is further than any reader looks.
    pub length: u32,
}

/// What agents spent on a day's turns.
#[derive(Default, Serialize, Deserialize)]
pub struct Efforts {
    /// Those of the agents and the models.
    pub names: Vec<String>,
    pub slots: Vec<EffortSlot>,
}

/// One part of [`crate::event::SessionMeter::of_turn`].
#[derive(Serialize, Deserialize)]
pub struct EffortSlot {
    pub row: u32,
    pub time: i64,
    /// Places in [`Efforts::names`].
    pub agent: u32,
    pub model: u32,
    pub effort: Effort,
}

impl Efforts {
    fn place_of(&mut self, name: &str) -> u32 {
        let place = self.names.iter().position(|known| known == name).unwrap_or(self.names.len());
        if place == self.names.len() {
            self.names.push(name.to_owned());
        }
        place as u32
    }
}

/// [`Labels`] as they are stored.
#[derive(Serialize, Deserialize)]
pub struct LabelSet {
    /// Indexes into the head's labels.
    fields: [u32; FIELD_COUNT],
    /// Derived again when the head is read, so that a new kind needs no new layout.
    #[serde(skip)]
    pub kind: Kind,
    pub counting: Counting,
    /// The string that holds the searchable ones.
    pub string: u32,
    /// The time of its latest row, after [`Head::first`].
    pub last: u32,
    /// The text with which the key of every path begins that its turns edited, as an index into the head's labels.
    pub edits: Option<u32>,
}

impl Head {
    pub fn labels(&self, place: usize) -> Labels<'_> {
        let set = &self.label_sets[place];
        Labels::from_fields(set.fields.map(|index| self.label(index)), set.kind, set.counting)
    }

    pub fn label(&self, index: u32) -> &str {
        let range = &self.label_ranges[index as usize];
        &self.labels[range.start as usize..range.end as usize]
    }

    fn add_label(&mut self, label: &str) -> u32 {
        let start = self.labels.len();
        self.labels.push_str(label);
        self.label_ranges.push(start as u32..self.labels.len() as u32);
        self.label_ranges.len() as u32 - 1
    }

    /// A saved digest, which may be out of date.
    pub fn open(file: &Path) -> Option<(Self, Sections)> {
        let (mut head, sections) = Sections::open::<Self>(file, LAYOUT)?;
        for place in 0..head.label_sets.len() {
            let [_, source, type_name, ..] = head.label_sets[place].fields;
            head.label_sets[place].kind = Kind::of(head.label(source), head.label(type_name));
        }
        Some((head, sections))
    }
}

/// A column of numbers: its width in bytes, then each number in that width.
pub fn pack(numbers: impl Iterator<Item = u32> + Clone) -> Vec<u8> {
    let width = match numbers.clone().max() {
        None | Some(..0x100) => 1,
        Some(..0x1_0000) => 2,
        Some(_) => 4,
    };
    let mut bytes = vec![width as u8];
    numbers.for_each(|number| bytes.extend_from_slice(&number.to_le_bytes()[..width]));
    bytes
}

pub fn unpack(column: &[u8]) -> Vec<u32> {
    match column {
        [1, bytes @ ..] => bytes.iter().map(|&byte| byte.into()).collect(),
        [2, bytes @ ..] => bytes.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair).into()).collect(),
        [_, bytes @ ..] => bytes.as_chunks().0.iter().map(|&four| u32::from_le_bytes(four)).collect(),
        [] => Vec::new(),
    }
}
