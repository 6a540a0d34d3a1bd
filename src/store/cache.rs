//! The files in `index/`, which are digests, counted time, mentions and recall's terms: their names, their container,
//! and removing them.
//!
//! A file is a short prefix, a head, and sections. The head and each section have a checksum and are read on their own,
//! so a question reads only what it needs, and a file that is cut short cannot crash a reader. A file that is damaged, or
//! that another version wrote, is as good as none: its owner builds it again from the day files.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use jiff::ToSpan;
use jiff::civil::Date;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

use super::Store;
use super::lock::{Durability, Locked, remove};
use crate::fs::{if_present, read_at};

const DIGEST: &str = "digest";
const COUNTED: &str = "time";
const TERMS: &str = "terms";
/// The head's checksum and its length.
const PREFIX_BYTES: usize = 2 * size_of::<u64>();
/// Each attempt mends at least one damaged file.
const ATTEMPTS: usize = 1000;

/// A cache no longer fits its day files, or its own head. The question must be asked again.
#[derive(Debug)]
pub struct Stale;

impl std::fmt::Display for Stale {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("the history keeps being rewritten; try again")
    }
}

impl std::error::Error for Stale {}

/// Runs `query` again for as long as it finds a cache [`Stale`].
pub fn retry_if_stale<T>(mut query: impl FnMut() -> Result<T>) -> Result<T> {
    for _ in 1..ATTEMPTS {
        match query() {
            Err(error) if error.is::<Stale>() => {}
            answer => return answer,
        }
    }
    query()
}

/// The sections of one cache, in memory or in its file.
pub struct Sections {
    extents: Vec<Extent>,
    bytes: Bytes,
    is_spoiled: AtomicBool,
}

enum Bytes {
    InMemory(Vec<u8>),
    InFile { file: PathBuf, start: u64 },
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Extent {
    offset: usize,
    length: usize,
    #[serde(with = "postcard::fixint::le")]
    checksum: u64,
}

impl Sections {
    pub fn new(sections: impl IntoIterator<Item = Vec<u8>>) -> Self {
        let mut extents = Vec::new();
        let mut bytes = Vec::new();
        for section in sections {
            let checksum = XxHash3_64::oneshot(&section);
            extents.push(Extent { offset: bytes.len(), length: section.len(), checksum });
            bytes.extend(section);
        }
        Self { extents, bytes: Bytes::InMemory(bytes), is_spoiled: AtomicBool::new(false) }
    }

    /// A file's head and sections. `None` if it is missing or damaged, or was saved with another `layout`.
    pub fn open<Head: DeserializeOwned>(path: &Path, layout: u64) -> Option<(Head, Self)> {
        let mut file = File::open(path).ok()?;
        let mut prefix = [0; PREFIX_BYTES];
        file.read_exact(&mut prefix).ok()?;
        let checksum = u64::from_le_bytes(*prefix.first_chunk()?);
        let length = u64::from_le_bytes(*prefix.last_chunk()?).min(file.metadata().ok()?.len());
        let head = read_at(&file, PREFIX_BYTES as u64, length as usize).ok()?;
        if XxHash3_64::oneshot_with_seed(layout, &head) != checksum {
            return None;
        }
        let (head, extents) = postcard::from_bytes(&head).ok()?;
        Some((head, Self::in_file(path, length, extents)))
    }

    /// Writes sections that are in memory to a file, and returns them as they are read from there.
    pub fn save(&self, locked: &Locked, path: &Path, layout: u64, head: &impl Serialize) -> Result<Self> {
        let Bytes::InMemory(sections) = &self.bytes else { anyhow::bail!("the cache is saved already") };
        let head = postcard::to_stdvec(&(head, &self.extents))?;
        let checksum = XxHash3_64::oneshot_with_seed(layout, &head);
        let length = head.len() as u64;
        let content = [&checksum.to_le_bytes()[..], &length.to_le_bytes(), &head, sections].concat();
        locked.replace(path, &content, Durability::Buffered)?;
        Ok(Self::in_file(path, length, self.extents.clone()))
    }

    fn in_file(path: &Path, head_length: u64, extents: Vec<Extent>) -> Self {
        let bytes = Bytes::InFile { file: path.to_owned(), start: PREFIX_BYTES as u64 + head_length };
        Self { extents, bytes, is_spoiled: AtomicBool::new(false) }
    }

    /// Reads one section. The caller keeps `opened` for one question only, so that no server holds on to a file that
    /// `forget` has deleted.
    pub fn read(&self, section: usize, opened: &mut Option<File>) -> Result<Vec<u8>, Stale> {
        let Extent { offset, length, checksum } = self.extents[section];
        let (path, start) = match &self.bytes {
            Bytes::InMemory(bytes) => return Ok(bytes[offset..][..length].to_vec()),
            Bytes::InFile { file, start } => (file, start),
        };
        let mut read = || -> io::Result<Vec<u8>> {
            let file = match opened {
                Some(file) => file,
                None => opened.insert(File::open(path)?),
            };
            read_at(file, start + offset as u64, length)
        };
        match read() {
            Ok(bytes) if XxHash3_64::oneshot(&bytes) == checksum => Ok(bytes),
            _ => {
                // Windows may refuse to replace a file that is open.
                *opened = None;
                Err(self.spoil())
            }
        }
    }

    /// The file is closed afterwards, since Windows may refuse to replace one that is open.
    pub fn read_all(&self) -> Result<Vec<Vec<u8>>, Stale> {
        let mut opened = None;
        (0..self.count()).map(|section| self.read(section, &mut opened)).collect()
    }

    pub fn count(&self) -> usize {
        self.extents.len()
    }

    pub fn equal(&self, other: &Self) -> bool {
        self.extents == other.extents
    }

    pub fn are_in_memory(&self) -> bool {
        matches!(self.bytes, Bytes::InMemory(_))
    }

    /// Marks them as not to be used for another question.
    pub fn spoil(&self) -> Stale {
        self.is_spoiled.store(true, Ordering::Relaxed);
        Stale
    }

    pub fn are_spoiled(&self) -> bool {
        self.is_spoiled.load(Ordering::Relaxed)
    }
}

impl Store {
    pub fn index_dir(&self) -> PathBuf {
        self.dir.join("index")
    }

    fn recall_dir(&self) -> PathBuf {
        self.index_dir().join("recall")
    }

    /// The digest of a day in one of [`Self::folders`].
    pub(super) fn digest_file(&self, folder: usize, day: Date) -> PathBuf {
        self.index_dir().join(match folder {
            0 => format!("{day}.{DIGEST}"),
            other => format!("{day}.other{other}.{DIGEST}"),
        })
    }

    pub(super) fn counted_file(&self, day: Date) -> PathBuf {
        self.index_dir().join(format!("{day}.{COUNTED}"))
    }

    /// Removes the caches that are made from a day's digests. They go first whenever one is replaced or removed,
    /// since only the digest shows that they are out of date.
    pub(super) fn remove_made_from(&self, day: Date) -> Result<()> {
        // A day's file holds events of the days beside it, and each event bears on the time of the days beside its own.
        let counted = (-2..=2).map(|apart| self.counted_file(day.saturating_add(apart.days())));
        let mut files = counted.chain([self.terms_file_of_day(day), self.terms_file_of_month(day)]);
        files.try_for_each(|file| remove(&file))
    }

    pub(super) fn mentions_file(&self) -> PathBuf {
        self.index_dir().join("mentions")
    }

    pub fn terms_file_of_day(&self, day: Date) -> PathBuf {
        self.recall_dir().join(format!("{day}.{TERMS}"))
    }

    pub fn terms_file_of_month(&self, day: Date) -> PathBuf {
        self.recall_dir().join(format!("{}.{TERMS}", day.strftime("%Y-%m")))
    }

    /// Removing needs no lock, since readers expect any cache to vanish.
    pub(super) fn keep_only_digests(&self, wanted: &HashSet<PathBuf>) -> Result<()> {
        for file in unwanted(&self.index_dir(), DIGEST, wanted)? {
            if let Some(day) = file.file_prefix().and_then(|name| name.to_str()?.parse().ok()) {
                self.remove_made_from(day)?;
            }
            remove(&file)?;
        }
        Ok(())
    }

    pub(super) fn digested_days_of_other(&self, folder: usize) -> Vec<Date> {
        let suffix = format!(".other{folder}.{DIGEST}");
        let files = fs::read_dir(self.index_dir()).into_iter().flatten().flatten();
        files.filter_map(|file| file.file_name().to_str()?.strip_suffix(&suffix)?.parse().ok()).collect()
    }

    pub fn keep_only_terms(&self, wanted: &HashSet<PathBuf>) -> Result<()> {
        unwanted(&self.recall_dir(), TERMS, wanted)?.iter().try_for_each(|file| remove(file))
    }
}

impl Locked<'_> {
    /// Removes every cache that holds anything of one of our days.
    pub(super) fn remove_caches_of(&self, day: Date) -> Result<()> {
        let store = self.store;
        store.remove_made_from(day)?;
        remove(&store.mentions_file())?;
        remove(&store.digest_file(0, day))
    }

    pub fn remove_all_terms(&self) -> Result<()> {
        let folder = self.store.recall_dir();
        let removed = if_present(fs::remove_dir_all(&folder));
        removed.map(drop).with_context(|| format!("cannot delete {}", folder.display()))
    }
}

fn unwanted(folder: &Path, extension: &str, wanted: &HashSet<PathBuf>) -> Result<Vec<PathBuf>> {
    let entries =
        if_present(fs::read_dir(folder)).with_context(|| format!("cannot list {}", folder.display()))?;
    let files = entries.into_iter().flatten().map(|entry| Ok(entry?.path()));
    let mut files = files.collect::<Result<Vec<_>>>()?;
    files.retain(|file| file.extension().is_some_and(|found| found == extension) && !wanted.contains(file));
    Ok(files)
}
