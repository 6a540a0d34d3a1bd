//! Picks the note to write to: by a vault's settings, else by the dates in names, else by age.

mod calendar;
mod dates;
mod format;
mod listing;
mod names;
mod vault;

use std::path::{Path, PathBuf};

use anyhow::Result;
use fancy_regex::Regex;
use itertools::Itertools;
use jiff::civil::Date;
use jiff::{SignedDuration, ZonedDateTime};

use self::format::DateFields;
use self::listing::{NoteFinder, PossibleNote, newest_first};
use self::vault::Vault;

const WEEK: SignedDuration = SignedDuration::from_hours(7 * 24);

pub struct Chosen {
    pub path: PathBuf,
    pub name: String,
    /// The day that its name gives.
    pub date: Option<Date>,
    /// Whether it is a journal of Logseq, where every line is a bullet and tasks are marked with words.
    pub is_logseq: bool,
    /// What a message should end with: nothing, or why this may not be the note that the user expects.
    pub caveat: String,
}

impl Chosen {
    fn new(file: &PossibleNote, date: Option<Date>, caveat: String) -> Self {
        // A synced copy of a graph often lacks its settings, but still has Logseq's default names.
        let is_logseq = file.path.parent().is_some_and(|folder| folder.ends_with(vault::LOGSEQ_FOLDER))
            && date.is_some_and(|date| file.stem() == date.strftime("%Y_%m_%d").to_string());
        Self { path: file.path.clone(), name: file.name.clone(), date, is_logseq, caveat }
    }

    /// The name for a message, with any line break in it escaped.
    pub fn quoted(&self) -> String {
        serde_json::Value::from(self.name.as_str()).to_string()
    }
}

/// The note for the day of `now`, or else the latest before it.
pub fn note(root: &Path, pattern: Option<&Regex>, now: &ZonedDateTime) -> Result<Option<Chosen>> {
    let finder = NoteFinder { root, pattern };
    let vaults = Vault::around(root)?;
    let mut daily_notes = Vec::new();
    for vault in vaults.iter().filter(|vault| finder.contains(&vault.folder)) {
        if let Some(note) = daily_note(&finder, vault, now)? {
            daily_notes.push(Chosen { is_logseq: vault.is_logseq, ..note });
        }
    }
    if let Some(note) = daily_notes.into_iter().rev().max_by_key(|note| note.date) {
        return Ok(Some(note));
    }
    let mut files = finder.of(root)?;
    // A vault's other pages are no daily notes, unless the user's pattern asks for one.
    if !vaults.is_empty() && pattern.is_none() {
        let is_configured = vaults.iter().any(|vault| vault.is_configured);
        files.retain(|file| if is_configured { is_named_by_date(file) } else { file.dates.is_some() });
    }
    Ok(pick_text(files, now))
}

fn daily_note(finder: &NoteFinder, vault: &Vault, now: &ZonedDateTime) -> Result<Option<Chosen>> {
    let files = finder.formatted(&vault.folder, &vault.format.0, DateFields::default())?;
    let by_format = pick_text(files.clone(), now);
    if by_format.as_ref().is_some_and(|note| note.date == Some(now.date())) {
        return Ok(by_format);
    }
    // Plugins move notes into folders, and notes keep their names when the format is changed.
    let is_daily = |file: &PossibleNote| match finder.pattern {
        Some(_) => file.dates.is_some(),
        None => is_named_by_date(file),
    };
    let others = finder.of(&vault.folder)?.into_iter().filter(is_daily);
    let files = files.into_iter().chain(others).unique_by(|file| file.path.clone()).collect();
    Ok(pick_text(files, now))
}

fn is_named_by_date(file: &PossibleNote) -> bool {
    file.dates.is_some() && dates::is_only_a_date(file.stem())
}

/// Looks inside a file only once it has won, and picks again if it is binary.
fn pick_text(mut files: Vec<PossibleNote>, now: &ZonedDateTime) -> Option<Chosen> {
    loop {
        let (file, chosen) = pick(&files, now)?;
        if file.is_text() {
            return Some(chosen);
        }
        files.retain(|other| other.path != chosen.path);
    }
}

fn pick<'a>(files: &'a [PossibleNote], now: &ZonedDateTime) -> Option<(&'a PossibleNote, Chosen)> {
    let (dated, undated): (Vec<_>, Vec<_>) = files.iter().partition(|file| file.dates.is_some());
    let by_date = latest_dated(&dated, now.date());
    let is_today = by_date.is_some_and(|(latest, _)| latest.date == now.date());
    let in_use =
        || dated.iter().any(|file| file.modified().is_some_and(|time| time > now.timestamp() - WEEK));
    let dates_decide = by_date.is_some() && (is_today || dated.len() >= undated.len() || in_use());
    if !dates_decide
        && let Some(file) = newest_first(undated).find(|file| !is_copy(file, files))
        && by_date.is_none_or(|(latest, _)| file.made() > latest.file.made())
    {
        let is_stale =
            file.modified().zip(now.start_of_day().ok()).is_some_and(|(time, day)| time < day.timestamp());
        let caveat = if is_stale {
            "; it is probably not today's note, as it was last changed before today"
        } else {
            ""
        };
        return Some((file, Chosen::new(file, None, caveat.to_owned())));
    }
    let (latest, unclear) = by_date?;
    let caveat = match (is_today, unclear) {
        (true, _) => String::new(),
        (false, false) => format!("; it is not today's note, as there is none for {}", now.date()),
        (false, true) => "; it is not today's note, and the names do not show whether day or month comes \
            first, so the newer file was taken"
            .to_owned(),
    };
    Some((latest.file, Chosen::new(latest.file, Some(latest.date), caveat)))
}

fn is_copy(file: &PossibleNote, files: &[PossibleNote]) -> bool {
    files.iter().any(|other| names::is_copy_of(&file.name, &other.name))
}

/// The latest note when every name is read in one order.
#[derive(Clone, Copy)]
struct LatestNote<'a> {
    file: &'a PossibleNote,
    date: Date,
    /// Days from the first note to the last. Daily notes lie close together, and a wrong order scatters them.
    spread: i64,
}

/// The latest note that is not in the future, and whether another order of day and month fits as well.
fn latest_dated<'a>(files: &[&'a PossibleNote], today: Date) -> Option<(LatestNote<'a>, bool)> {
    let readings = || files.iter().filter_map(|file| file.dates);
    let mut orders =
        (0..3).max_set_by_key(|&order| readings().filter(|dates| dates[order].is_some()).count());
    if readings().all(|dates| dates == [dates[0]; 3]) {
        orders.truncate(1);
    }
    let fits = orders.into_iter().filter_map(|order| latest_in(files, order, today));
    let fits = fits.min_set_by_key(|latest| (latest.date != today, latest.spread));
    if fits.iter().map(|latest| &latest.file.path).all_equal() {
        return Some((*fits.first()?, false));
    }
    fits.into_iter().max_by_key(|latest| latest.file.made()).map(|latest| (latest, true))
}

fn latest_in<'a>(files: &[&'a PossibleNote], order: usize, today: Date) -> Option<LatestNote<'a>> {
    // A name that does not fit the order is read the way that it can be.
    let date_of = |file: &PossibleNote| file.dates?[order].or(file.dates?.into_iter().flatten().next());
    let dates = || files.iter().filter_map(|file| date_of(file));
    let date = dates().filter(|&date| date <= today).max()?;
    let spread = dates().max()?.duration_since(dates().min()?).as_hours() / 24;

    // `2026-09-15.md` beats `2026-09-15 2.md` and `Meeting 2026-09-15.md`, however new they are.
    let same_day = || files.iter().copied().filter(|file| date_of(file) == Some(date));
    let adds_to = |own: &str, other: &str| other.len() < own.len() && own.contains(other);
    let plainest = same_day().filter(|file| !same_day().any(|other| adds_to(file.stem(), other.stem())));
    Some(LatestNote { file: newest_first(plainest.collect()).next()?, date, spread })
}
