//! The daily note: finds today's and adds a ticked line to its checklist.
//!
//! No result or error made here holds the directory or the note's own text, since they reach a model.

mod choose;
mod description;
mod encoding;
mod markdown;

use std::env;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, bail};
use clap::builder::{OsStringValueParser, TypedValueParser};
use fancy_regex::Regex;
use jiff::ZonedDateTime;
use serde::Serialize;

use self::choose::Chosen;
use self::encoding::Decoded;
use self::markdown::{Layout, NoteChange};
use crate::fs::edit::{EditedFile, FolderLock, PATIENCE, Saved};
use crate::text::count;

/// A directory of notes, and the settings that pick a note and a list in it.
#[derive(Debug, Clone)]
pub struct Notes {
    dir: Option<PathBuf>,
    pattern: Option<Regex>,
    heading: Option<String>,
    /// How the user of this program sets the directory.
    remedy: &'static str,
}

impl Notes {
    /// A flag beats its variable, which beats the settings file. Nothing on disk is read yet.
    pub fn new(flags: &Options, settings_file: &Options, remedy: &'static str) -> Result<Self> {
        let Options { dir, pattern, heading } = Options::resolve(flags, settings_file);
        let pattern = pattern.as_deref().map(Regex::new).transpose();
        Ok(Self {
            dir,
            pattern: pattern.context("the note pattern is not a valid regular expression")?,
            heading,
            remedy,
        })
    }

    /// The configured directory, which may not exist.
    pub fn dir(&self) -> Option<&Path> {
        self.dir.as_deref()
    }

    pub fn append(&self, description: &str, dry_run: bool) -> Result<Appended> {
        let description = description::clean(description)?;
        let nothing = |status, message: &str| {
            let (message, description) = (message.to_owned(), description.clone());
            Ok(Appended { status, file: None, line: None, message, description })
        };
        if description.is_empty() {
            return nothing(AppendStatus::Empty, "the description is blank, so nothing was written");
        }
        let Some(dir) = self.existing_dir() else { return nothing(AppendStatus::NoDir, &self.no_dir()) };
        let _lock = FolderLock::acquire(dir)?;
        let Some(note) = choose::note(dir, self.pattern.as_ref(), &ZonedDateTime::now())? else {
            return nothing(AppendStatus::NoFile, self.no_file());
        };
        let (action, line) = self
            .edit(&note, &description, dry_run)
            .with_context(|| format!("cannot add to {}", note.quoted()))?;
        let (status, message) = describe(action, dry_run, &note.quoted());
        let message = message + &note.caveat;
        Ok(Appended { status, file: Some(note.name), line: Some(line), message, description })
    }

    pub fn check(&self) -> Result<Checked> {
        let nothing = |status, message: &str| {
            Ok(Checked { status, file: None, items: None, message: message.to_owned() })
        };
        let Some(dir) = self.existing_dir() else { return nothing(CheckStatus::NoDir, &self.no_dir()) };
        let _lock = FolderLock::acquire(dir)?;
        let Some(note) = choose::note(dir, self.pattern.as_ref(), &ZonedDateTime::now())? else {
            return nothing(CheckStatus::NoFile, self.no_file());
        };
        let items = read_text(&note).and_then(|text| markdown::count_items(&text, self.layout(&note)));
        let items = items.with_context(|| format!("cannot use {}", note.quoted()))?;
        let place = if self.heading.is_some() { " under the configured heading" } else { "" };
        let (status, found) = match items {
            Some(items) => (CheckStatus::Ok, format!("a checklist of {}{place}", count(items, "item"))),
            None => (CheckStatus::NoChecklist, format!("no checklist{place}; adding an item starts one")),
        };
        let message = format!("{} has {found}{}", note.quoted(), note.caveat);
        Ok(Checked { status, file: Some(note.name), items, message })
    }

    /// Empty, unless no heading is set and the note's first checklist looks like one of habits. Then these are the
    /// headings that would serve better, best first. They are the note's own text, and so not for a model.
    pub fn headings_to_offer(&self) -> Result<Vec<String>> {
        if self.heading.is_some() {
            return Ok(Vec::new());
        }
        let Some(dir) = self.existing_dir() else { return Ok(Vec::new()) };
        let now = ZonedDateTime::now();
        let Some(note) = choose::note(dir, self.pattern.as_ref(), &now)? else { return Ok(Vec::new()) };
        let mut earlier = None;
        if let Some(date) = note.date {
            let day_before = date.yesterday()?.to_zoned_datetime(now.time_zone().clone())?;
            earlier =
                choose::note(dir, self.pattern.as_ref(), &day_before)?.filter(|note| note.date.is_some());
        }
        let earlier_text = earlier.and_then(|note| read_text(&note).ok());
        Ok(markdown::habits::better_headings(&read_text(&note)?, earlier_text.as_deref()))
    }

    fn layout(&self, note: &Chosen) -> Layout<'_> {
        let bullet = if note.name.ends_with(".org") { '*' } else { '-' };
        Layout { heading: self.heading.as_deref(), block_bullet: note.is_logseq.then_some(bullet) }
    }

    fn existing_dir(&self) -> Option<&Path> {
        self.dir().filter(|dir| dir.is_dir())
    }

    fn no_dir(&self) -> String {
        format!("the notes directory is not set or does not exist; set it with {}", self.remedy)
    }

    fn no_file(&self) -> &'static str {
        match self.pattern {
            Some(_) => "no note for today or an earlier day matches the pattern, and notes are never created",
            None => {
                "the notes directory has no note for today or an earlier day, and notes are never created"
            }
        }
    }

    /// Plans the edit and saves it, starting over whenever someone else saved first.
    fn edit(&self, note: &Chosen, description: &str, dry_run: bool) -> Result<(NoteChange, String)> {
        let started = Instant::now();
        while started.elapsed() < PATIENCE {
            let file = EditedFile::open(&note.path, !dry_run)?;
            let decoded = Decoded::new(&file.bytes)?;
            let edit = markdown::plan(&decoded.text, self.layout(note), description)?;
            if !dry_run && edit.action != NoteChange::Duplicate {
                let (range, bytes) = decoded.encode(edit.range, &edit.text);
                if file.splice(range, &bytes)? == Saved::ChangedMeanwhile {
                    continue;
                }
            }
            return Ok((edit.action, edit.line));
        }
        bail!("another program keeps changing it")
    }
}

fn read_text(note: &Chosen) -> Result<String> {
    let bytes = std::fs::read(&note.path)?;
    Ok(Decoded::new(&bytes)?.text.to_string())
}

#[derive(Debug, Clone, Serialize)]
pub struct Appended {
    pub status: AppendStatus,
    /// The note's name, never its path.
    pub file: Option<String>,
    pub line: Option<String>,
    pub message: String,
    /// The description as one line, without a bullet, a box or Markdown escapes of ours.
    #[serde(skip)]
    pub description: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum AppendStatus {
    Written,
    /// Written, as the first item of a new checklist.
    Created,
    Duplicate,
    DryRun,
    Empty,
    NoDir,
    NoFile,
}

impl AppendStatus {
    /// Whether the note changed.
    pub fn wrote(self) -> bool {
        matches!(self, Self::Written | Self::Created)
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct Checked {
    pub status: CheckStatus,
    /// The note's name, never its path.
    pub file: Option<String>,
    pub items: Option<usize>,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CheckStatus {
    Ok,
    NoChecklist,
    NoDir,
    NoFile,
}

impl CheckStatus {
    /// The exit code of `worklog-mcp check`. An unreadable note, which is an error, has 1.
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Ok => 0,
            Self::NoDir => 2,
            Self::NoFile => 3,
            Self::NoChecklist => 4,
        }
    }
}

fn describe(action: NoteChange, dry_run: bool, file: &str) -> (AppendStatus, String) {
    let (status, verb, object) = match action {
        NoteChange::Duplicate => {
            return (
                AppendStatus::Duplicate,
                format!("{file} already has this item ticked, so it is unchanged"),
            );
        }
        NoteChange::Tick => (AppendStatus::Written, "tick", "the matching open item in"),
        NoteChange::Add => (AppendStatus::Written, "add", "the item to the checklist in"),
        NoteChange::StartList => (AppendStatus::Created, "start", "a checklist with this item in"),
        NoteChange::StartSection => {
            (AppendStatus::Created, "add", "the missing heading and this item at the end of")
        }
    };
    if dry_run {
        (AppendStatus::DryRun, format!("would {verb} {object} {file}"))
    } else {
        (status, format!("{verb}ed {object} {file}"))
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, clap::Args)]
#[group(id = "worklog")]
#[command(about = None, long_about = None)]
pub struct Options {
    /// Directory of the daily notes (variable: WORKLOG_DIR)
    // clap's own path parser refuses a blank value, which here means unset.
    #[arg(long, value_name = "PATH", value_parser = OsStringValueParser::new().map(PathBuf::from))]
    pub dir: Option<PathBuf>,
    /// Regular expression that a note's file name must contain (variable: WORKLOG_FILE_PATTERN)
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    pub pattern: Option<String>,
    /// Use the checklist under this heading, not the note's first (variable: WORKLOG_HEADING)
    #[arg(long, value_name = "TEXT")]
    pub heading: Option<String>,
}

impl Options {
    fn resolve(flags: &Self, settings_file: &Self) -> Self {
        let variables = Self {
            dir: env::var_os("WORKLOG_DIR").map(PathBuf::from),
            pattern: env::var("WORKLOG_FILE_PATTERN").ok(),
            heading: env::var("WORKLOG_HEADING").ok(),
        };
        let sources = [flags, &variables, settings_file];
        let filled = |text: &str| !text.trim().is_empty();
        let dir =
            sources.iter().find_map(|source| source.dir.clone().filter(|dir| filled(&dir.to_string_lossy())));
        Self {
            // An MCP client starts the server without a shell, so `~` arrives as typed.
            dir: dir.map(|dir| crate::paths::absolute(&dir)),
            pattern: sources.iter().find_map(|source| source.pattern.clone().filter(|text| filled(text))),
            heading: sources.iter().find_map(|source| source.heading.clone().filter(|text| filled(text))),
        }
    }
}
