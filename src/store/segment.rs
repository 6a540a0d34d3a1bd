//! A digested part of a day file: what is known of it without reading rows, and keeping its digest sound.

use std::fs::File;
use std::hash::Hasher;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::Result;
use jiff::civil::Date;
use twox_hash::XxHash3_64;

use super::day::{BUFFER_BYTES, day_file};
use super::digest::{self, Grams, Head};
use super::{Durability, Labels, Reader, Row, Store};
use crate::fs::Stamp;

/// A reader never waits long for the lock: it can answer without publishing.
const PUBLISH_PATIENCE: Duration = Duration::from_millis(5);

/// The day file was rewritten while a query read it. [`super::History::consistent`] starts the query again.
#[derive(Debug)]
pub(super) struct Stale;

impl std::fmt::Display for Stale {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a day file keeps being rewritten; try again")
    }
}

impl std::error::Error for Stale {}

/// One day file, as it was when a query looked.
#[derive(Clone)]
pub(super) struct DayFile {
    pub store: Arc<Store>,
    pub folder: usize,
    pub day: Date,
    pub stamp: Stamp,
}

impl DayFile {
    pub fn path(&self) -> PathBuf {
        day_file(&self.store.folders()[self.folder], self.day)
    }

    pub fn digest_path(&self) -> PathBuf {
        self.store.digest_file(self.folder, self.day)
    }

    /// Saves a digest and returns where its sections start, unless the day file has changed since it was read:
    /// `forget` may have done that.
    fn publish(&self, head: &Head, sections: &[u8]) -> Option<u64> {
        let locked = self.store.lock(PUBLISH_PATIENCE).ok()?;
        if Stamp::of(&self.path()) != Some(self.stamp) {
            return None;
        }
        let head = head.encode();
        locked.replace(&self.digest_path(), &[&head, sections].concat(), Durability::Buffered).ok()?;
        Some(head.len() as u64)
    }
}

pub(super) enum Sections {
    /// In the digest file, from this offset.
    Published(u64),
    Held(Vec<u8>),
}

pub struct Segment {
    pub(super) head: Head,
    pub(super) file: DayFile,
    pub(super) sections: Sections,
    /// The numbers of the rows that a later segment of the same file holds a newer version of, in order.
    pub(super) revised: Vec<u32>,
    pub(super) grams: OnceLock<Arc<Grams>>,
    spoiled: AtomicBool,
}

impl Segment {
    pub fn reader(self: &Arc<Self>) -> Reader {
        Reader::new(self.clone())
    }

    /// Whether this is one of our own day files, and not another machine's.
    pub fn is_own(&self) -> bool {
        self.file.folder == 0
    }

    pub fn row_count(&self) -> usize {
        self.head.rows
    }

    pub fn damaged_lines(&self) -> usize {
        self.head.damaged_lines
    }

    /// The times of the first and the last row, in milliseconds.
    pub fn times(&self) -> RangeInclusive<i64> {
        self.head.first..=self.head.last
    }

    /// The distinct labels of its rows.
    pub fn labels(&self) -> impl ExactSizeIterator<Item = Labels<'_>> {
        (0..self.head.label_sets.len()).map(|place| self.head.labels(place))
    }

    pub fn labels_of(&self, row: Row) -> Labels<'_> {
        self.head.labels(row.labels as usize)
    }

    /// The time of the latest row with the labels at this place of [`Self::labels`].
    pub fn last_with(&self, labels: usize) -> i64 {
        self.head.first + i64::from(self.head.label_sets[labels].last)
    }

    /// The rows whose events speak of more than a moment, each with the time until which it lasts.
    pub fn lasting(&self) -> impl Iterator<Item = (Row, i64)> {
        let standing = self.head.lasting.iter().filter(|lasting| !self.revised.contains(&lasting.number));
        standing.map(|lasting| {
            (Row { time: lasting.from, number: lasting.number, labels: lasting.labels }, lasting.until)
        })
    }

    fn new(file: &DayFile, head: Head, sections: Sections) -> Self {
        Self {
            head,
            file: file.clone(),
            sections,
            revised: Vec::new(),
            grams: OnceLock::new(),
            spoiled: AtomicBool::new(false),
        }
    }

    /// The saved digest of a day file, which may be out of date.
    pub(super) fn published(file: &DayFile) -> Option<Self> {
        let (head, start) = Head::decode(File::open(file.digest_path()).ok()?)?;
        Some(Self::new(file, head, Sections::Published(start)))
    }

    /// Digests the file from `offset` on. A digest of the whole file is saved for other readers.
    pub(super) fn digest(file: &DayFile, mut opened: &File, offset: u64) -> io::Result<Self> {
        let is_settled = file.stamp.is_settled();
        opened.seek(SeekFrom::Start(offset))?;
        let (mut head, sections) = digest::build(opened.take(file.stamp.len - offset), offset, file.day)?;
        head.stamp = is_settled.then_some(file.stamp);
        let published = if offset == 0 { file.publish(&head, &sections) } else { None };
        Ok(Self::new(file, head, published.map_or(Sections::Held(sections), Sections::Published)))
    }

    /// Stands for a day file that cannot be read: no events, and one damaged line so that `status` tells.
    pub(super) fn unreadable(file: &DayFile) -> Self {
        let head = Head { damaged_lines: 1, ..Head::default() };
        let segment = Self::new(file, head, Sections::Held(Vec::new()));
        segment.spoil();
        segment
    }

    /// This segment without the rows that `tail`, the lines after it, revises.
    pub(super) fn revised_by(self, tail: &Arc<Self>) -> Result<Self> {
        if tail.head.rows == 0 || tail.head.first > self.head.last {
            return Ok(self);
        }
        let earlier = Arc::new(self);
        let revised = {
            let overlap = tail.head.first..=earlier.head.last;
            let mut ours = earlier.reader();
            let mut theirs = tail.reader();
            let rows = ours.rows()?.select(overlap.clone(), &vec![true; earlier.labels().len()]);
            let later = theirs.rows()?.select(overlap, &vec![true; tail.labels().len()]);
            ours.shared(&rows, &mut theirs, &later)?
        };
        let earlier = Arc::into_inner(earlier).expect("its reader is gone");
        Ok(Self { revised, ..earlier })
    }

    /// Whether `opened` still holds the bytes that were digested.
    pub(super) fn describes(&self, mut opened: &File) -> io::Result<bool> {
        let covered = &self.head.covered;
        opened.seek(SeekFrom::Start(covered.start))?;
        let mut reader = BufReader::with_capacity(BUFFER_BYTES, opened.take(covered.end - covered.start));
        let mut hash = XxHash3_64::new();
        while let bytes @ [_, ..] = reader.fill_buf()? {
            hash.write(bytes);
            let length = bytes.len();
            reader.consume(length);
        }
        Ok(hash.finish() == self.head.content_hash)
    }

    /// Makes the sections again, when the digest file is damaged, gone or replaced.
    pub(super) fn rebuild(&self) -> Result<Vec<u8>> {
        let stale = self.spoil();
        let opened = File::open(self.file.path());
        match opened.and_then(|opened| digest::build(opened.take(self.head.covered.end), 0, self.file.day)) {
            Ok((fresh, sections)) if fresh.sections == self.head.sections => {
                self.file.publish(&self.head, &sections);
                Ok(sections)
            }
            _ => {
                let _ = std::fs::remove_file(self.file.digest_path());
                Err(stale.into())
            }
        }
    }

    pub(super) fn is_held(&self) -> bool {
        matches!(self.sections, Sections::Held(_))
    }

    pub(super) fn is_spoiled(&self) -> bool {
        self.spoiled.load(Ordering::Relaxed)
    }

    pub(super) fn spoil(&self) -> Stale {
        self.spoiled.store(true, Ordering::Relaxed);
        Stale
    }
}
