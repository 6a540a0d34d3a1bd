//! The past, from other programs' histories. Ids follow from what is read, so importing twice adds nothing.

pub mod activitywatch;
pub mod atuin;
pub mod git;
mod json;
pub mod transcripts;

use std::path::{Path, PathBuf};

use anyhow::Result;
use indicatif::ProgressBar;
use jiff::civil::Date;

pub use self::transcripts::transcript_files;
use super::SkipList;
use super::agent::LoneSubagents;
use crate::event::{Change, Event, machine_name};
use crate::store::day_of;

/// Bounds the memory, and how long hooks and the daemon wait for the lock.
const MAX_BATCH: usize = 10_000;

#[derive(Default)]
pub struct Counts {
    pub new: usize,
    /// Those of the new events that are agents' commands.
    pub new_commands: usize,
    /// See [`Destination::left_unfilled`].
    pub left_unfilled: bool,
    /// Stored already, or not to be stored.
    pub skipped: usize,
    pub unreadable: usize,
    /// What the user should know about, such as a file that could not be opened.
    pub problems: Vec<String>,
}

/// Where an importer's changes go.
pub trait Destination {
    /// A change that may have been through a [`Self::screener`]. A source cannot look into it.
    type Screened: From<Change> + Send;

    /// Does for one thread that part of the work on changes which needs no order. That is most of it.
    fn screener(&self) -> impl FnMut(Vec<Change>) -> Vec<Self::Screened> + Send + 'static;

    /// Returns how many events were new.
    fn take(&mut self, changes: Vec<Self::Screened>) -> Result<usize>;

    /// How many of the events that were new so far are agents' commands.
    fn new_commands(&self) -> usize;

    /// Whether a stored turn or commit has not been given what it lacks, since that may hold forgotten words.
    fn left_unfilled(&self) -> bool;

    /// Fails where an import would skip everything without a word, as during a pause.
    fn ensure_open(&self) -> Result<()>;

    fn skip_list(&self) -> SkipList;

    /// Whether work may be kept whose folder is not known, and so might be an excluded one.
    fn takes_unplaced(&self) -> bool;

    /// Whether a pause, a stop, `forget` or `exclude` may have kept anything out.
    fn may_have_left_out(&self) -> bool;

    fn lone_subagents(&self) -> LoneSubagents;

    /// False for the title of a window that may be private.
    fn keeps_title(&self, window: &Event) -> bool;

    /// The folders in which the user may have worked.
    fn folders(&self) -> Vec<PathBuf>;

    /// Makes a repository known, so that titles can name it.
    fn introduce(&mut self, repository: &Path);
}

/// Hands an importer's changes on in batches, and keeps count.
pub struct Intake<D: Destination> {
    destination: D,
    progress: ProgressBar,
    counts: Counts,
    batch: Vec<D::Screened>,
    /// How many events the batch would add if all were new.
    offered: usize,
    /// The day of the last event in the batch.
    day: Option<Date>,
}

impl<D: Destination> Intake<D> {
    pub fn new(destination: D, progress: ProgressBar) -> Result<Self> {
        destination.ensure_open()?;
        Ok(Self {
            destination,
            progress,
            counts: Counts::default(),
            batch: Vec::new(),
            offered: 0,
            day: None,
        })
    }

    pub fn finish(mut self) -> Result<Counts> {
        self.flush().map(|()| self.counts)
    }

    /// Starts the progress bar afresh.
    fn stage(&self, name: &'static str, steps: u64) {
        self.progress.reset();
        self.progress.set_length(steps);
        self.progress.set_message(name);
    }

    /// Events come in time order. A batch ends with its day, so that each day file is compared with it once.
    fn push(&mut self, event: Event) -> Result<()> {
        self.push_change(Change::Seen(event))
    }

    fn push_change(&mut self, change: Change) -> Result<()> {
        let day = day_of(match &change {
            Change::New(event) | Change::Begun(event) | Change::Seen(event) => event.time(),
            Change::Revise(revision) => revision.time,
            Change::Turn(sighting) => sighting.turn.time(),
        });
        let ends_day = self.day.replace(day) != Some(day);
        if self.batch.len() >= MAX_BATCH || ends_day && self.batch.len() >= MAX_BATCH / 10 {
            self.flush()?;
        }
        self.offered += change.event_count();
        self.batch.push(change.into());
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        let new = self.destination.take(std::mem::take(&mut self.batch))?;
        self.counts.new += new;
        self.counts.new_commands = self.destination.new_commands();
        self.counts.left_unfilled = self.destination.left_unfilled();
        self.counts.skipped += std::mem::take(&mut self.offered) - new;
        self.destination.ensure_open()
    }
}

/// The `machine` for another program's host name. Programs disagree on this one's case and domain.
fn machine_of(host: &str) -> String {
    static OWN: std::sync::LazyLock<String> = std::sync::LazyLock::new(machine_name);
    let short = |name: &str| name.split('.').next().unwrap_or_default().to_lowercase();
    if short(host) == short(&OWN) { OWN.clone() } else { host.to_owned() }
}

/// The files with these extensions below a folder, or the file itself.
fn files_in(path: &Path, extensions: &[&str], max_depth: Option<usize>) -> Vec<PathBuf> {
    let mut walk = ignore::WalkBuilder::new(path);
    let entries = walk.standard_filters(false).max_depth(max_depth).sort_by_file_name(Ord::cmp).build();
    let is_wanted = |file: &PathBuf| {
        file.is_file()
            && (file == path
                || file
                    .extension()
                    .is_some_and(|found| extensions.iter().any(|it| found.eq_ignore_ascii_case(it))))
    };
    entries.flatten().map(ignore::DirEntry::into_path).filter(is_wanted).collect()
}
