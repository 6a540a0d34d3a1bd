//! One part of the index, and its file: a head that lists the documents, then buckets of entries by term.
//!
//! The head and each bucket have a checksum. A question reads the head, and one bucket for each of its terms.

use std::fs::File;
use std::io::Read;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

use super::posting::Posting;
use crate::event::{Event, Kind};
use crate::fs::read_at;
use crate::recall::document::FIELD_COUNT;
use crate::recall::terms::Term;
use crate::store::Labels;

/// About one page of the disk.
const BUCKET_BYTES: usize = 4096;
/// The head's length and its checksum.
const PREFIX_BYTES: usize = 2 * size_of::<u64>();

pub struct Part {
    pub head: Head,
    buckets: Buckets,
    is_damaged: AtomicBool,
}

enum Buckets {
    Held(Vec<u8>),
    Saved { file: PathBuf, start: u64 },
}

#[derive(Default, Serialize, Deserialize)]
pub struct Head {
    /// The hash of the day files' stamps.
    pub sources: u64,
    pub days: Vec<Date>,
    pub labels: Vec<SavedLabels>,
    /// By day file, then by time.
    pub documents: Vec<Document>,
    extents: Vec<Extent>,
}

/// An event that can be recalled.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Document {
    #[serde(with = "postcard::fixint::le")]
    pub time: i64,
    /// Tells it from other events of that time.
    #[serde(with = "postcard::fixint::le")]
    pub id_hash: u32,
    pub session_hash: Option<NonZeroU32>,
    /// Places in the head's lists.
    pub day: u8,
    pub labels: u32,
    /// How many words each field has.
    pub lengths: [u16; FIELD_COUNT],
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SavedLabels {
    machine: String,
    source: String,
    type_name: String,
    project: String,
    branch: String,
    worktree: String,
}

#[derive(Serialize, Deserialize)]
struct Extent {
    start: usize,
    length: usize,
    #[serde(with = "postcard::fixint::le")]
    checksum: u32,
}

/// A part's file no longer holds what its head says. The part is marked, and is built again at the next try.
#[derive(Debug)]
pub struct Damaged;

impl std::fmt::Display for Damaged {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("the index keeps changing; try again")
    }
}

impl std::error::Error for Damaged {}

impl Document {
    pub fn hash_of(text: &str) -> u32 {
        XxHash3_64::oneshot(text.as_bytes()) as u32
    }
}

impl SavedLabels {
    pub fn of(labels: &Labels) -> Self {
        Self {
            machine: labels.machine.to_owned(),
            source: labels.source.to_owned(),
            type_name: labels.type_name.to_owned(),
            project: labels.project.to_owned(),
            branch: labels.branch.to_owned(),
            worktree: labels.worktree.to_owned(),
        }
    }

    /// `blank` gives the labels that only windows have.
    pub fn labels<'a>(&'a self, blank: &'a Event) -> Labels<'a> {
        Labels {
            kind: Kind::of(&self.source, &self.type_name),
            machine: &self.machine,
            source: &self.source,
            type_name: &self.type_name,
            project: &self.project,
            branch: &self.branch,
            worktree: &self.worktree,
            ..Labels::of(blank)
        }
    }
}

impl Part {
    pub fn new(mut head: Head, mut entries: Vec<(Term, Vec<u8>)>) -> Result<Self> {
        entries.sort_unstable();
        let total: usize = entries.iter().map(|(_, entry)| size_of::<Term>() + entry.len()).sum();
        let count = total / BUCKET_BYTES + 1;
        let mut bytes = Vec::with_capacity(total + 2 * entries.len());
        let mut rest = &entries[..];
        for bucket in 0..count {
            let own;
            (own, rest) = rest.split_at(rest.partition_point(|(term, _)| bucket_of(*term, count) == bucket));
            let start = bytes.len();
            bytes = postcard::to_extend(own, bytes)?;
            let checksum = XxHash3_64::oneshot(&bytes[start..]) as u32;
            head.extents.push(Extent { start, length: bytes.len() - start, checksum });
        }
        Ok(Self { head, buckets: Buckets::Held(bytes), is_damaged: AtomicBool::new(false) })
    }

    /// `None` if the file is missing, or its head is damaged.
    pub fn open(path: &Path) -> Option<Self> {
        let mut file = File::open(path).ok()?;
        let mut prefix = [0; PREFIX_BYTES];
        file.read_exact(&mut prefix).ok()?;
        let (numbers, _) = prefix.as_chunks();
        let length = u64::from_le_bytes(numbers[0]);
        let mut head = vec![0; length.min(file.metadata().ok()?.len()) as usize];
        file.read_exact(&mut head).ok()?;
        if XxHash3_64::oneshot(&head) != u64::from_le_bytes(numbers[1]) {
            return None;
        }
        let buckets = Buckets::Saved { file: path.to_owned(), start: PREFIX_BYTES as u64 + length };
        Some(Self { head: postcard::from_bytes(&head).ok()?, buckets, is_damaged: AtomicBool::new(false) })
    }

    /// Has `write` put the part into `file`, and reads its buckets from there from then on.
    pub fn save(&mut self, file: &Path, write: impl FnOnce(&[u8]) -> Result<()>) -> Result<()> {
        let Buckets::Held(buckets) = &self.buckets else { return Ok(()) };
        let head = postcard::to_stdvec(&self.head)?;
        let length = (head.len() as u64).to_le_bytes();
        write(&[&length[..], &XxHash3_64::oneshot(&head).to_le_bytes(), &head, buckets].concat())?;
        self.buckets = Buckets::Saved { file: file.to_owned(), start: (PREFIX_BYTES + head.len()) as u64 };
        Ok(())
    }

    pub fn is_damaged(&self) -> bool {
        self.is_damaged.load(Ordering::Relaxed)
    }

    /// Calls `visit` with the place in `terms`, and the postings, of each term that the part has.
    pub fn postings(&self, terms: &[Term], mut visit: impl FnMut(usize, &[Posting])) -> Result<()> {
        self.entries(terms, |place, entry| visit(place, entry.as_chunks().0))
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
            let extent = &self.head.extents[bucket_of(term, self.head.extents.len())];
            let bucket = self.bucket(extent, &mut opened).unwrap_or_default();
            let is_sound = XxHash3_64::oneshot(&bucket) as u32 == extent.checksum;
            let Some(entries) = is_sound.then(|| postcard::from_bytes::<Vec<(Term, &[u8])>>(&bucket)) else {
                self.is_damaged.store(true, Ordering::Relaxed);
                return Err(Damaged.into());
            };
            if let Some((_, entry)) = entries?.into_iter().find(|(known, _)| *known == term) {
                visit(place, entry);
            }
        }
        Ok(())
    }

    /// The file is open for one call only, so that no server keeps alive what `forget` has deleted.
    fn bucket(&self, extent: &Extent, opened: &mut Option<File>) -> std::io::Result<Vec<u8>> {
        let (path, start) = match &self.buckets {
            Buckets::Held(bytes) => return Ok(bytes[extent.start..][..extent.length].to_vec()),
            Buckets::Saved { file, start } => (file, start),
        };
        let file = match opened {
            Some(file) => file,
            closed => closed.insert(File::open(path)?),
        };
        read_at(file, start + extent.start as u64, extent.length)
    }
}

/// The key of the entry that lists the words with this first letter. No term is made from text with a space.
pub(super) fn words_key(initial: char) -> Term {
    Term(XxHash3_64::oneshot(format!(" {initial}").as_bytes()))
}

/// Terms are hashes, so equal ranges of them fill the buckets evenly.
fn bucket_of(term: Term, count: usize) -> usize {
    ((u128::from(term.0) * count as u128) >> u64::BITS) as usize
}
