//! Finds the rows of a segment that may hold given words. The caller checks each against its event.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;
use memchr::memmem::Finder;

use super::digest::searchable::{self, may_be_prefix};
use super::digest::{Among, Grams, Head, Section};
use super::{Labels, Reader, Segment};

/// Reading an event from its day file costs about as much as scanning this many bytes of a digest's strings.
const BYTES_WORTH_ONE_EVENT: usize = 10 * 1024;

/// Folded text that a matching row must hold.
#[derive(Clone)]
pub struct Needle {
    text: String,
    role: Role,
    /// One for each way in which a digest's strings may hold it.
    finders: Vec<Finder<'static>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Word,
    Phrase,
    /// A run of plain characters from a word that may match the event's JSON.
    Piece,
    /// The start of an id, however short.
    Id,
}

/// The longest first, since long words are rare.
#[derive(Clone, Default)]
pub struct Needles(Vec<Needle>);

/// A digest's distinct strings, folded.
struct Strings {
    bytes: Vec<u8>,
    ends: Arc<Vec<u32>>,
}

impl Needle {
    fn new(folded: &str, role: Role, spellings: &[&str]) -> Self {
        let finders = spellings.iter().map(|spelling| Finder::new(spelling).into_owned()).collect();
        Self { text: folded.to_owned(), role, finders }
    }

    pub fn word(folded: &str) -> Self {
        Self::new(folded, Role::Word, &[folded])
    }

    /// Its words are set apart by one space.
    pub fn phrase(folded: &str) -> Self {
        Self::new(folded, Role::Phrase, &[folded])
    }

    pub fn piece_of_json(folded: &str) -> Self {
        Self::new(folded, Role::Piece, &[folded])
    }

    /// A metadata key, or the same letters in a value that quotes some JSON.
    pub fn key(folded: &str) -> Self {
        Self::new(folded, Role::Piece, &[folded, &String::from_iter(searchable::key_code(folded))])
    }

    pub fn id(folded: &str) -> Self {
        Self::new(folded, Role::Id, &[])
    }

    /// Whether it could match a timestamp, or as JSON an id or a field's name. The digest then cannot narrow by it.
    fn may_be_outside_strings(&self, head: &Head) -> bool {
        let word = self.text.as_str();
        let (least, greatest) = &head.spellings;
        let is_possible = match self.role {
            Role::Word => {
                may_be_prefix(word)
                    && (least.as_str() <= word || least.starts_with(word))
                    && word <= greatest.as_str()
            }
            Role::Piece => true,
            Role::Phrase | Role::Id => false,
        };
        is_possible && head.alphabet.can_spell(word.as_bytes())
    }

    fn may_start_id(&self, head: &Head) -> bool {
        let is_possible = self.role == Role::Id || self.role == Role::Word && may_be_prefix(&self.text);
        is_possible && head.alphabet.can_spell(self.text.as_bytes())
    }

    fn may_be_in(&self, grams: &Grams, among: Among) -> bool {
        // The text of notes and commits is without the names of their fields.
        let among = if self.role == Role::Piece { Among::All } else { among };
        let has_words =
            |spelling: &[u8]| spelling.split(|&byte| byte == b' ').all(|word| grams.may_contain(word, among));
        self.finders.iter().any(|finder| has_words(finder.needle()))
    }

    /// The rows whose id may start with the word.
    fn rows_by_id(&self, reader: &mut Reader) -> Result<Vec<u32>> {
        if !self.may_start_id(&reader.segment.head) {
            return Ok(Vec::new());
        }
        let wanted = searchable::id_key(&self.text);
        let keys = reader.column(Section::IdKeys)?;
        // Most days have none, which this tells many keys at a time.
        if !keys.contains(&wanted) {
            return Ok(Vec::new());
        }
        Ok((0..).zip(keys.iter()).filter(|&(_, &key)| key == wanted).map(|(row, _)| row).collect())
    }

    fn is_in(&self, bytes: &[u8]) -> bool {
        self.finders.iter().any(|finder| finder.find(bytes).is_some())
    }
}

impl Needles {
    pub fn new(mut needles: Vec<Needle>) -> Self {
        needles.sort_by_key(|needle| std::cmp::Reverse(needle.text.len()));
        Self(needles)
    }

    /// Whether each of a segment's candidates is sure to hold every needle in its values.
    pub fn are_exact_in(&self, segment: &Segment) -> bool {
        self.0.iter().all(|needle| needle.role == Role::Word && !needle.may_start_id(&segment.head))
    }

    /// False if no row of the segment can have them all. That is known without reading it.
    pub fn may_be_in(&self, reader: &mut Reader) -> Result<bool> {
        self.may_be_among(reader, Among::All)
    }

    /// The same for the rows whose labels are `wanted`.
    pub fn may_be_in_wanted(&self, reader: &mut Reader, wanted: &[bool]) -> Result<bool> {
        let is_other =
            |(labels, &is_wanted): (Labels, &bool)| is_wanted && Among::of(labels.kind) == Among::All;
        let wants_others = reader.segment.labels().zip(wanted).any(is_other);
        Ok(wants_others || self.may_be_among(reader, Among::NotesAndCommits)?)
    }

    fn may_be_among(&self, reader: &mut Reader, among: Among) -> Result<bool> {
        let grams = reader.grams()?;
        let head = &reader.segment.head;
        Ok(self.narrowing(head).all(|needle| needle.may_be_in(&grams, among) || needle.may_start_id(head)))
    }

    /// Up to this many events of a segment are read sooner than [`Self::candidates`] can rule them out.
    pub fn break_even(segment: &Segment) -> usize {
        segment.head.sections[Section::Folded as usize].len / BYTES_WORTH_ONE_EVENT
    }

    /// The numbers of the rows that may hold them all, in order.
    pub fn candidates(&self, reader: &mut Reader) -> Result<Vec<u32>> {
        let segment = reader.segment.clone();
        let grams = reader.grams()?;
        let mut needles = Vec::new();
        for needle in self.narrowing(&segment.head) {
            let by_id = needle.rows_by_id(reader)?;
            if !needle.may_be_in(&grams, Among::All) && by_id.is_empty() {
                return Ok(Vec::new());
            }
            needles.push((needle, by_id));
        }
        let Some(((rarest, rarest_by_id), others)) = needles.split_first() else {
            return Ok((0..segment.head.rows as u32).collect());
        };

        let strings = Strings { bytes: reader.bytes(Section::Folded)?, ends: reader.column(Section::Ends)? };
        let holding = strings.holding(rarest);
        if rarest_by_id.is_empty() && !holding.contains(&true) {
            return Ok(Vec::new());
        }
        if others.is_empty()
            && rarest_by_id.is_empty()
            && let Some(rows) = only_rows(reader, &holding)?
        {
            return Ok(rows);
        }
        let labels = reader.column(Section::Labels)?;
        let paths = reader.column(Section::Paths)?;
        let texts = reader.column(Section::Texts)?;
        let details = reader.column(Section::Details)?;
        let strings_of = |row: u32| {
            let row = row as usize;
            let of_labels = segment.head.label_sets[labels[row] as usize].string;
            [of_labels as usize, paths[row] as usize, texts[row] as usize, details[row] as usize]
        };

        let in_labels =
            Vec::from_iter(segment.head.label_sets.iter().map(|set| holding[set.string as usize]));
        let mut rows = rarest_by_id.clone();
        if in_labels.contains(&true) {
            rows.extend(rows_with(&in_labels, &labels));
        }
        for column in [&paths, &texts, &details] {
            rows.extend(rows_with(&holding, column));
        }
        rows.sort_unstable();
        rows.dedup();
        // The other needles are looked for only in the strings of the rows that are left.
        for (needle, by_id) in others {
            let mut known = vec![None; holding.len()];
            let mut holds =
                |string: usize| *known[string].get_or_insert_with(|| needle.is_in(strings.get(string)));
            rows.retain(|row| {
                by_id.binary_search(row).is_ok() || strings_of(*row).into_iter().any(&mut holds)
            });
        }
        Ok(rows)
    }

    fn narrowing(&self, head: &Head) -> impl Iterator<Item = &Needle> {
        self.0.iter().filter(|needle| !needle.may_be_outside_strings(head))
    }
}

/// The rows of the strings that are `wanted`, if each has only one, as a request or a reply does. That spares a rare word
/// the four columns of every row.
fn only_rows(reader: &mut Reader, wanted: &[bool]) -> Result<Option<Vec<u32>>> {
    let only = reader.column(Section::OnlyRows)?;
    let rows =
        only.iter().zip(wanted).filter(|(_, is_wanted)| **is_wanted).map(|(row, _)| row.checked_sub(1));
    Ok(rows.collect::<Option<BTreeSet<_>>>().map(Vec::from_iter))
}

/// The numbers of the rows whose entry in `column` is a place that is `wanted`.
fn rows_with(wanted: &[bool], column: &[u32]) -> impl Iterator<Item = u32> {
    (0..).zip(column).filter(|&(_, &place)| wanted[place as usize]).map(|(row, _)| row)
}

impl Strings {
    fn get(&self, place: usize) -> &[u8] {
        let start = place.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.bytes[start as usize..self.ends[place] as usize]
    }

    /// For each string, whether it may hold the needle. One pass over all is faster than a search in each.
    fn holding(&self, needle: &Needle) -> Vec<bool> {
        let mut holding = vec![false; self.ends.len()];
        for finder in &needle.finders {
            let mut from = 0;
            while let Some(further) = finder.find(&self.bytes[from..]) {
                let string = self.ends.partition_point(|&end| end as usize <= from + further);
                holding[string] = true;
                from = self.ends[string] as usize;
            }
        }
        holding
    }
}
