//! Lists the files that could be the note. Only names are read until a file is about to win.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use fancy_regex::Regex;
use jiff::Timestamp;
use unicode_normalization::UnicodeNormalization;

use super::dates::{self, FolderDate, Readings};
use super::format::{DateFields, NameFormat};
use super::names::{self, FileKind};
use crate::fs::if_present;
use crate::paths;

const UNLISTED: &str = "cannot list the notes directory";
/// Enough for a year, a quarter, a month, a week and a day.
const MAX_DEPTH: u8 = 5;

#[derive(Clone)]
pub struct PossibleNote {
    pub path: PathBuf,
    pub name: String,
    pub kind: FileKind,
    pub dates: Option<Readings>,
}

impl PossibleNote {
    pub fn stem(&self) -> &str {
        names::split(&self.name).0
    }

    pub fn modified(&self) -> Option<Timestamp> {
        crate::fs::modified(&self.path)
    }

    /// On Linux a save by rename, ours included, resets the creation time, and nothing can set it back.
    pub fn made(&self) -> Option<SystemTime> {
        let file = fs::metadata(&self.path).ok()?;
        let created = if cfg!(any(windows, target_os = "macos")) { file.created().ok() } else { None };
        created.or_else(|| file.modified().ok())
    }

    /// A file that cannot be opened counts as text: that is an error to report, not a reason to use an older note.
    pub fn is_text(&self) -> bool {
        if self.kind == FileKind::Note {
            return true;
        }
        let mut start = Vec::new();
        let unreadable =
            File::open(&self.path).and_then(|file| file.take(4096).read_to_end(&mut start)).is_err();
        let is_binary = |byte: &u8| matches!(byte, 0..=6 | 0x0e..=0x1a);
        unreadable || encoding_rs::Encoding::for_bom(&start).is_some() || !start.iter().any(is_binary)
    }
}

pub struct NoteFinder<'a> {
    pub root: &'a Path,
    pub pattern: Option<&'a Regex>,
}

impl NoteFinder<'_> {
    /// The candidates in `folder` and the folders of years, months, weeks and the like below it.
    pub fn of(&self, folder: &Path) -> Result<Vec<PossibleNote>> {
        let mut found = self.walk(folder, FolderDate::default(), 0)?;
        let mut others: Vec<_> = found.extract_if(.., |file| file.kind > FileKind::Bare).collect();
        let could_be_text = |file: &PossibleNote| file.dates.is_some() || file.is_text();
        found.retain(could_be_text);
        if found.iter().all(|file| file.dates.is_none()) {
            others.retain(|file| match file.kind {
                FileKind::Other => found.is_empty() || file.dates.is_some(),
                _ => found.is_empty() && self.pattern.is_some(),
            });
            found.extend(others.into_iter().filter(could_be_text));
        }
        Ok(found)
    }

    /// Whether `folder`, with links and `..` resolved, is a folder within the root.
    pub fn contains(&self, folder: &Path) -> bool {
        let (Ok(root), Ok(folder)) = (self.root.canonicalize(), folder.canonicalize()) else { return false };
        folder.starts_with(root) && folder.is_dir()
    }

    /// The notes below `folder` that are named as a vault's settings say.
    pub fn formatted(
        &self,
        folder: &Path,
        format: &[NameFormat],
        fields: DateFields,
    ) -> Result<Vec<PossibleNote>> {
        let Some((form, inner_format)) = format.split_first() else { return Ok(Vec::new()) };
        // macOS can store an accent as a separate character.
        let read = |name: &str| form.read(&name.nfc().collect::<String>(), fields);
        let (folders, mut files) = self.entries(folder)?;
        files.retain_mut(|file| {
            file.dates = dates::certain(read(file.stem()).and_then(DateFields::date));
            inner_format.is_empty() && file.kind == FileKind::Note && file.dates.is_some()
        });
        for inner in folders {
            if let Some(fields) = read(&paths::name(&inner)) {
                files.extend(self.formatted(&inner, inner_format, fields)?);
            }
        }
        Ok(files)
    }

    fn walk(&self, folder: &Path, period: FolderDate, depth: u8) -> Result<Vec<PossibleNote>> {
        let (folders, mut files) = self.entries(folder)?;
        files.retain_mut(|file| {
            file.dates = period.read(file.stem());
            file.dates.is_some() || !period.needs_dates
        });
        for inner in folders {
            if depth < MAX_DEPTH
                && let Some(period) = period.enter(&paths::name(&inner))
            {
                files.extend(self.walk(&inner, period, depth + 1)?);
            }
        }
        Ok(files)
    }

    /// The folders that may be entered and the files that may be notes, as yet without dates.
    fn entries(&self, folder: &Path) -> Result<(Vec<PathBuf>, Vec<PossibleNote>)> {
        let (mut folders, mut files) = (Vec::new(), Vec::new());
        for entry in fs::read_dir(folder).context(UNLISTED)? {
            let entry = entry.context(UNLISTED)?;
            let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
            let Some(kind) = names::kind(&name) else { continue };
            let Some(own_type) = if_present(entry.file_type()).context(UNLISTED)? else { continue };
            // A broken link has no target's type. It stays a candidate, to be reported if it is today's.
            let target = own_type.is_symlink().then(|| fs::metadata(&path).ok()).flatten();
            let file_type = target.map_or(own_type, |target| target.file_type());
            if file_type.is_dir() && (!own_type.is_symlink() || self.contains(&path)) {
                folders.push(path);
            } else if (file_type.is_file() || file_type.is_symlink()) && self.matches(&name)? {
                files.push(PossibleNote { path, name, kind, dates: None });
            }
        }
        Ok((folders, files))
    }

    fn matches(&self, name: &str) -> Result<bool> {
        self.pattern
            .map_or(Ok(true), |pattern| pattern.is_match(name).context("the note pattern is too complex"))
    }
}

pub fn newest_first(mut files: Vec<&PossibleNote>) -> impl Iterator<Item = &PossibleNote> {
    files.sort_by_cached_key(|file| (file.made(), file.path.clone()));
    files.into_iter().rev()
}
