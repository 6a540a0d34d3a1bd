//! Day files: their names, their lines, appending to them and rewriting them.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;
use memchr::memmem::Finder;

use super::lock::{Durability, Locked, NextContent, open_in_folder, remove};
use super::{BUFFER_BYTES, Store, private_file};
use crate::event::{Event, Line, MAX_LINE_BYTES};
use crate::fs::{children, if_present, modified};
use crate::lines;

/// The day file that an event of this time belongs in.
pub fn day_of(time: Timestamp) -> Date {
    Offset::UTC.to_datetime(time).date()
}

const DATE_BYTES: usize = "2026-09-08".len();
pub const DAY_MS: i64 = 86_400_000;

/// When a UTC day begins, in milliseconds.
pub fn start_of(day: Date) -> i64 {
    day.duration_since(jiff::civil::date(1970, 1, 1)).as_secs() * 1000
}

/// The times that readers look for in a day's file. A day's slack on either side finds the events of a writer
/// that filed them by local date; a line further off counts as damaged.
pub fn times_of(day: Date) -> std::ops::Range<i64> {
    start_of(day) - DAY_MS..start_of(day) + 2 * DAY_MS
}

pub fn day_file(folder: &Path, day: Date) -> PathBuf {
    folder.join(format!("{day}.jsonl"))
}

/// The days in a folder, oldest first. Conflict copies and other strays have other names.
pub fn list_days(folder: &Path) -> Result<Vec<Date>> {
    let entries =
        if_present(fs::read_dir(folder)).with_context(|| format!("cannot list {}", folder.display()))?;
    let day = |entry: fs::DirEntry| {
        let name = entry.file_name();
        name.to_str()?.strip_suffix(".jsonl").filter(|date| date.len() == DATE_BYTES)?.parse().ok()
    };
    let mut days: Vec<Date> = entries.into_iter().flatten().flatten().filter_map(day).collect();
    days.sort_unstable();
    Ok(days)
}

/// Calls `visit` with the offset and bytes of each line, ending included, and returns the bytes read.
/// A line past the limit arrives cut short, but still too long to be parsed.
pub(super) fn each_line(source: impl Read, mut visit: impl FnMut(u64, &[u8])) -> io::Result<u64> {
    let mut input = BufReader::with_capacity(BUFFER_BYTES, source);
    let mut offset = 0;
    let mut line = Vec::new();
    while let Some(found) = lines::read(&mut input, MAX_LINE_BYTES + "\r\n".len() + 1, &mut line)? {
        visit(offset, &line);
        offset += found.length;
    }
    Ok(offset)
}

/// The content of a day file; empty if there is none.
pub fn read_day(folder: &Path, day: Date) -> Result<Vec<u8>> {
    let path = day_file(folder, day);
    let content = if_present(fs::read(&path)).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(content.unwrap_or_default())
}

/// The lines of a day file that are not blank, each with its ending.
pub fn lines_of(content: &[u8]) -> impl Iterator<Item = &[u8]> {
    all_lines_of(content).filter(|line| !line.trim_ascii().is_empty())
}

/// The same with the blank ones.
pub fn all_lines_of(content: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    let ends = memchr::memchr_iter(b'\n', content).map(|newline| newline + 1).chain([content.len()]);
    ends.map(move |end| &content[std::mem::replace(&mut start, end)..end])
}

/// Calls `visit` with each event of a day whose line holds one of `needles`, in the order of the lines.
pub fn events_holding(
    folder: &Path,
    day: Date,
    needles: &[&str],
    mut visit: impl FnMut(Event),
) -> Result<()> {
    lines_holding(folder, day, needles, |line| Event::parse(line).into_iter().for_each(&mut visit))
}

/// The same with the lines, unparsed.
pub fn lines_holding(folder: &Path, day: Date, needles: &[&str], mut visit: impl FnMut(&[u8])) -> Result<()> {
    let path = day_file(folder, day);
    let finders: Vec<_> = needles.iter().map(Finder::new).collect();
    let mut read = || {
        let Some(file) = if_present(File::open(&path))? else { return Ok(0) };
        each_line(file, |_, line| {
            if finders.iter().any(|finder| finder.find(line).is_some()) {
                visit(line);
            }
        })
    };
    read().map(drop).with_context(|| format!("cannot read {}", path.display()))
}

impl Store {
    /// The days of this machine's own files, oldest first.
    pub fn own_days(&self) -> Result<Vec<Date>> {
        list_days(self.events_dir())
    }

    /// The copies of our day files that a sync tool or an editor left beside them, each with its day.
    pub fn stray_copies(&self) -> Vec<(PathBuf, Date)> {
        let stray = |path: PathBuf| {
            let day = path.file_name()?.to_str()?.get(..DATE_BYTES)?.parse().ok()?;
            (path != day_file(self.events_dir(), day) && path.is_file()).then_some((path, day))
        };
        children(self.events_dir()).into_iter().filter_map(stray).collect()
    }

    /// What the clock said when one of our day files was last written.
    pub fn day_written(&self, day: Date) -> Option<Timestamp> {
        modified(&day_file(self.events_dir(), day))
    }

    /// Gives one of our days the content that `edit` makes of it, unless that is `None`. The edit is made without
    /// the lock, and again with it if the file has changed meanwhile. `before_writing` runs under the lock.
    pub fn rewrite<T>(
        &self,
        day: Date,
        patience: Duration,
        edit: impl Fn(&[u8]) -> Option<(Vec<u8>, T)>,
        before_writing: impl FnOnce(&mut T, &Locked) -> Result<()>,
    ) -> Result<Option<T>> {
        let path = day_file(self.events_dir(), day);
        let draft_from = |content: &[u8]| {
            let Some((new, outcome)) = edit(content) else { return Ok(None) };
            anyhow::Ok(Some((NextContent::unlocked(self, &path, &new)?, new.is_empty(), outcome)))
        };
        let content = read_day(self.events_dir(), day)?;
        let Some(edited) = draft_from(&content)? else { return Ok(None) };
        let locked = self.lock(patience)?;
        let edited = if holds_only(&path, &content).unwrap_or(false) && !edited.0.was_removed() {
            Some(edited)
        } else {
            // The disk may not have room for two drafts.
            drop(edited);
            draft_from(&read_day(self.events_dir(), day)?)?
        };
        let Some((draft, is_empty, mut outcome)) = edited else { return Ok(None) };
        before_writing(&mut outcome, &locked)?;
        // The caches go first: if we were killed after the rewrite, they would keep the deleted text.
        locked.remove_caches_of(day)?;
        // The system frees the old file when it is closed, and nobody should wait for the lock meanwhile.
        let old_file = cfg!(unix).then(|| File::open(&path));
        if is_empty {
            remove(&path)?
        } else {
            draft.publish(&locked)?
        }
        drop((locked, old_file));
        Durability::Synced.sync_folder_of(&path)?;
        Ok(Some(outcome))
    }
}

/// Whether a file has exactly this content.
fn holds_only(path: &Path, mut content: &[u8]) -> io::Result<bool> {
    let mut file = BufReader::with_capacity(BUFFER_BYTES, File::open(path)?);
    while let part @ [_, ..] = file.fill_buf()? {
        let Some(rest) = content.strip_prefix(part) else { return Ok(false) };
        let length = part.len();
        content = rest;
        file.consume(length);
    }
    Ok(content.is_empty())
}

impl Locked<'_> {
    /// Appends events to their day files. After an error, none of the failed day's events is there.
    pub fn append(&self, lines: Vec<Line>, durability: Durability) -> Result<()> {
        let mut days = BTreeMap::<Date, Vec<u8>>::new();
        for line in lines {
            let content = days.entry(day_of(line.time())).or_insert_with(|| b"\n".to_vec());
            line.write(content);
        }
        days.iter().try_for_each(|(&day, lines)| {
            let path = day_file(self.store.events_dir(), day);
            append_lines(&path, lines, durability).with_context(|| format!("cannot write {}", path.display()))
        })
    }
}

/// `lines` starts with a line break, which is written only if the file's last line lacks its own.
fn append_lines(path: &Path, lines: &[u8], durability: Durability) -> Result<()> {
    let mut file = open_in_folder(private_file().read(true).append(true), path)?;
    let length = file.metadata()?.len();
    let mut last = [b'\n'];
    if length > 0 {
        file.seek(SeekFrom::End(-1))?;
        file.read_exact(&mut last)?;
    }
    let written =
        file.write_all(&lines[usize::from(last == [b'\n'])..]).and_then(|()| durability.sync(&file));
    if written.is_err() {
        // A full disk takes part of a write. Left there, it would be doubled by the retry.
        let _ = File::options().write(true).open(path).and_then(|file| file.set_len(length));
    }
    written?;
    if length == 0 { durability.sync_folder_of(path) } else { Ok(()) }
}
