//! A digested part of a day file: what is known of it without reading rows, and keeping its digest sound.

use std::fs::File;
use std::hash::{Hash, Hasher};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use jiff::civil::Date;
use twox_hash::XxHash3_64;

use super::cache::{Sections, Stale};
use super::day::day_file;
use super::digest::{self, Grams, Head, PlacedLine};
use super::labels::Labels;
use super::machines::LocalProjects;
use super::{BUFFER_BYTES, Store};
use crate::event::{Kind, VisitedFolder};
use crate::fs::Stamp;
use crate::paths;

/// A reader never waits long for the lock: it can answer without saving.
pub(super) const SAVE_PATIENCE: Duration = Duration::from_millis(5);

/// An event, as far as the digest knows it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Row {
    /// In milliseconds.
    pub time: i64,
    /// Its place in its segment.
    pub number: u32,
    /// The place of its labels in [`Segment::labels`].
    pub labels: u32,
}

/// One day file, as it was when a query looked.
#[derive(Clone)]
pub(super) struct DayFile {
    pub store: Arc<Store>,
    pub folder: usize,
    pub day: Date,
    pub stamp: Stamp,
    /// Only for another machine's file.
    pub local_projects: Option<Arc<LocalProjects>>,
}

impl DayFile {
    pub fn path(&self) -> PathBuf {
        day_file(&self.store.folders()[self.folder], self.day)
    }

    pub fn digest_path(&self) -> PathBuf {
        self.store.digest_file(self.folder, self.day)
    }

    /// Saves a digest, unless the day file has changed since it was read: `forget` may have done that.
    fn save_digest(&self, head: &Head, sections: &Sections) -> Option<Sections> {
        let locked = self.store.lock(SAVE_PATIENCE).ok()?;
        if Stamp::of(&self.path()) != Some(self.stamp) {
            return None;
        }
        self.store.remove_made_from(self.day).ok()?;
        sections.save(&locked, &self.digest_path(), digest::LAYOUT, head).ok()
    }
}

pub struct Segment {
    pub(super) head: Head,
    pub(super) file: DayFile,
    pub(super) sections: Sections,
    /// For another machine's file, by the place of the labels: the project that they are read under, if it is known.
    pub(super) local_labels: Vec<Option<String>>,
    /// The numbers of the rows that a later segment of the same file holds a newer version of, in order.
    pub(super) revised: Vec<u32>,
    pub(super) grams: OnceLock<Arc<Grams>>,
}

impl Segment {
    /// Whether this is one of our own day files, and not another machine's.
    pub fn is_own(&self) -> bool {
        self.file.folder == 0
    }

    /// What messages call its file. Another machine's has its folder too.
    pub fn file_name(&self) -> String {
        let path = self.file.path();
        if self.is_own() { paths::name(&path).into() } else { paths::display(&path) }
    }

    /// The day that its file is named for.
    pub fn day(&self) -> Date {
        self.file.day
    }

    /// Tells its rows from all others, for the caches that point at them. The release is part of it, since that decides
    /// what is made of a row.
    pub(super) fn identity(&self) -> impl Hash {
        (env!("CARGO_PKG_VERSION"), digest::LAYOUT, self.day(), self.head.content_hash, &self.revised)
    }

    pub fn row_count(&self) -> usize {
        self.head.rows
    }

    pub fn has_dropped_commits(&self) -> bool {
        self.head.label_sets.iter().any(|set| set.counting.is_dropped)
    }

    pub fn damaged_lines(&self) -> usize {
        self.head.damaged_lines
    }

    /// The times of the first and the last row, in milliseconds.
    pub fn times(&self) -> RangeInclusive<i64> {
        self.head.first..=self.head.last
    }

    /// Whether an agent worked on one of its turns at this time or later.
    pub fn has_efforts_since(&self, time: i64) -> bool {
        self.head.last_effort >= Some(time)
    }

    /// The distinct labels of its rows.
    pub fn labels(&self) -> impl ExactSizeIterator<Item = Labels<'_>> {
        (0..self.head.label_sets.len()).map(|place| self.labels_at(place))
    }

    /// Those of one kind, each with its place in [`Self::labels`].
    pub fn labels_of_kind(&self, kind: Kind) -> impl Iterator<Item = (usize, Labels<'_>)> {
        let sets = self.head.label_sets.iter().enumerate().filter(move |(_, set)| set.kind == kind);
        sets.map(|(place, _)| (place, self.labels_at(place)))
    }

    pub fn labels_of(&self, row: Row) -> Labels<'_> {
        self.labels_at(row.labels as usize)
    }

    pub fn kind_of(&self, row: Row) -> Kind {
        self.head.label_sets[row.labels as usize].kind
    }

    pub(super) fn labels_at(&self, place: usize) -> Labels<'_> {
        let mut labels = self.head.labels(place);
        if let Some(Some(project)) = self.local_labels.get(place) {
            labels.project = project;
        }
        labels
    }

    /// The time of the latest row with the labels at this place of [`Self::labels`].
    pub fn last_with(&self, labels: usize) -> i64 {
        self.head.first + i64::from(self.head.label_sets[labels].last)
    }

    /// The sessions that may have edited files of the checkout at `root`. No other has.
    pub fn sessions_editing_in(&self, root: &Path) -> impl Iterator<Item = &str> {
        let folder = paths::key(root).to_string();
        self.head.label_sets.iter().enumerate().filter_map(move |(place, set)| {
            let edits = self.head.label(set.edits?);
            if !edits.starts_with(&folder) && !folder.starts_with(edits) {
                return None;
            }
            let Labels { session, worktree, .. } = self.labels_at(place);
            let own = Path::new(worktree);
            let stays_in_nested_checkout = paths::is_below(own, root)
                && edits.strip_prefix(&*paths::key(own)).is_some_and(|rest| rest.starts_with('/'));
            (!stays_in_nested_checkout).then_some(session)
        })
    }

    /// Each other project that its turns visited, with their labels.
    pub fn visits(&self) -> impl Iterator<Item = (VisitedFolder, Labels<'_>)> {
        self.head.visits.iter().map(|&(place, visit)| (visit, self.labels_at(place as usize)))
    }

    /// The rows whose events speak of more than a moment, each with the time until which it lasts.
    pub fn lasting(&self) -> impl Iterator<Item = (Row, i64)> {
        let current = self.head.lasting.iter().filter(|lasting| !self.revised.contains(&lasting.number));
        current.map(|lasting| {
            let time = self.head.first + i64::from(lasting.from);
            (Row { time, number: lasting.number, labels: lasting.labels }, time + i64::from(lasting.length))
        })
    }

    fn new(file: &DayFile, head: Head, sections: Sections) -> Self {
        let mut local_labels = Vec::new();
        if let Some(local) = &file.local_projects {
            local_labels.extend((0..head.label_sets.len()).map(|place| local.label_for(&head.labels(place))));
        }
        Self { head, file: file.clone(), sections, local_labels, revised: Vec::new(), grams: OnceLock::new() }
    }

    /// The saved digest of a day file, which may be out of date.
    pub(super) fn saved(file: &DayFile) -> Option<Self> {
        let (head, sections) = Head::open(&file.digest_path())?;
        Some(Self::new(file, head, sections))
    }

    /// Digests the file from `offset` on, with some `earlier` lines. A digest of the whole file is saved for other readers.
    pub(super) fn digest(
        file: &DayFile,
        mut opened: &File,
        offset: u64,
        earlier: &[PlacedLine],
    ) -> io::Result<Self> {
        let is_reliable = file.stamp.is_reliable();
        opened.seek(SeekFrom::Start(offset))?;
        let (mut head, sections) =
            digest::build(earlier, opened.take(file.stamp.len - offset), offset, file.day)?;
        head.stamp = is_reliable.then_some(file.stamp);
        let saved = if offset == 0 { file.save_digest(&head, &sections) } else { None };
        Ok(Self::new(file, head, saved.unwrap_or(sections)))
    }

    /// Saves it again with the stamp of the file that it describes, so that later readers need not hash that.
    pub(super) fn stamped(mut self, file: &DayFile) -> Self {
        self.head.stamp = Some(file.stamp);
        let read = self.sections.read_all();
        let saved = read.ok().and_then(|sections| file.save_digest(&self.head, &Sections::new(sections)));
        Self { sections: saved.unwrap_or(self.sections), ..self }
    }

    /// Stands for a day file that cannot be read: no events, and one damaged line so that `status` tells.
    pub(super) fn unreadable(file: &DayFile) -> Self {
        let head = Head { damaged_lines: 1, ..Head::default() };
        let segment = Self::new(file, head, Sections::new([]));
        // The next question tries again.
        segment.sections.spoil();
        segment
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
    pub(super) fn rebuild(&self) -> Result<Sections, Stale> {
        let build = |opened: File| digest::build(&[], opened.take(self.head.covered.end), 0, self.file.day);
        match File::open(self.file.path()).and_then(build) {
            Ok((_, sections)) if sections.equal(&self.sections) => {
                self.file.save_digest(&self.head, &sections);
                Ok(sections)
            }
            _ => {
                let _ = self.file.store.remove_made_from(self.file.day);
                let _ = std::fs::remove_file(self.file.digest_path());
                Err(Stale)
            }
        }
    }
}
