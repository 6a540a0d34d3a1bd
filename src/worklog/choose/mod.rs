//! Picks the note to write to: by a vault's settings, else by the dates in names, else by age.

mod calendar;
mod dates;
mod format;
mod listing;
mod names;
mod vault;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use fancy_regex::Regex;
use jiff::civil::Date;
use jiff::{SignedDuration, ZonedDateTime};

use self::dates::{DateOrder, ORDERS};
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
        let path = file.path();
        let name = file.name().into_owned();
        // A synced copy of a graph often lacks its settings, but still has Logseq's default names.
        let is_logseq = path.parent().is_some_and(|folder| folder.ends_with(vault::LOGSEQ_FOLDER))
            && date.is_some_and(|date| names::split(&name).0 == date.strftime("%Y_%m_%d").to_string());
        Self { path, name, date, is_logseq, caveat }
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
    let mut files = finder.formatted(&vault.folder, &vault.format.0, DateFields::default())?;
    let by_format = pick_text(files.clone(), now);
    if by_format.as_ref().is_some_and(|note| note.date == Some(now.date())) {
        return Ok(by_format);
    }
    // Plugins move notes into folders, and notes keep their names when the format is changed.
    let formatted: HashSet<_> = files.iter().map(PossibleNote::path).collect();
    let is_daily = |file: &PossibleNote| match finder.pattern {
        Some(_) => file.dates.is_some(),
        None => is_named_by_date(file),
    };
    let others = finder.of(&vault.folder)?;
    files.extend(others.into_iter().filter(|file| is_daily(file) && !formatted.contains(&file.path())));
    Ok(pick_text(files, now))
}

fn is_named_by_date(file: &PossibleNote) -> bool {
    file.dates.is_some() && dates::is_only_a_date(names::split(&file.name()).0)
}

/// Looks inside a file only once it has won, and picks again if it is binary.
fn pick_text(mut files: Vec<PossibleNote>, now: &ZonedDateTime) -> Option<Chosen> {
    loop {
        let (file, chosen) = pick(&files, now)?;
        if file.is_text() {
            return Some(chosen);
        }
        files.swap_remove(files.iter().position(|other| std::ptr::eq(other, file))?);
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
    files.iter().any(|other| names::is_copy_of(&file.name(), &other.name()))
}

/// The latest note when every name is read in one order.
#[derive(Clone, Copy)]
struct LatestNote<'a> {
    pub file: &'a PossibleNote,
    pub date: Date,
    /// Days from the first note to the last. Daily notes lie close together, and a wrong order scatters them.
    spread: i64,
}

/// The latest note that is not in the future, and whether another order of day and month fits as well.
fn latest_dated<'a>(files: &[&'a PossibleNote], today: Date) -> Option<(LatestNote<'a>, bool)> {
    let readable = |order: DateOrder| {
        files.iter().filter(|file| file.dates.is_some_and(|dates| dates[order as usize].is_some())).count()
    };
    let most = ORDERS.into_iter().map(readable).max()?;
    let mut orders: Vec<_> = ORDERS.into_iter().filter(|&order| readable(order) == most).collect();
    if files.iter().filter_map(|file| file.dates).all(|dates| dates == [dates[0]; 3]) {
        orders.truncate(1);
    }
    let mut fits: Vec<_> = orders.into_iter().filter_map(|order| latest_in(files, order, today)).collect();
    let misfit = |latest: &LatestNote| (latest.date != today, latest.spread);
    let best = fits.iter().map(misfit).min()?;
    fits.retain(|latest| misfit(latest) == best);
    if fits.iter().all(|latest| std::ptr::eq(latest.file, fits[0].file)) {
        return Some((fits[0], false));
    }
    fits.into_iter().max_by_key(|latest| latest.file.made()).map(|latest| (latest, true))
}

fn latest_in<'a>(files: &[&'a PossibleNote], order: DateOrder, today: Date) -> Option<LatestNote<'a>> {
    // A name that does not fit the order is read the way that it can be.
    let date_of = |file: &PossibleNote| {
        file.dates.and_then(|dates| dates[order as usize].or_else(|| dates.into_iter().flatten().next()))
    };
    let dates = || files.iter().filter_map(|file| date_of(file));
    let date = dates().filter(|&date| date <= today).max()?;
    let spread = dates().max()?.duration_since(dates().min()?).as_hours() / 24;

    // `2026-09-15.md` beats `2026-09-15 2.md` and `Meeting 2026-09-15.md`, however new they are.
    let mut same_day: Vec<_> = files.iter().copied().filter(|file| date_of(file) == Some(date)).collect();
    let stem = |file: &PossibleNote| names::split(&file.name()).0.to_owned();
    let stems: Vec<_> = same_day.iter().map(|file| stem(file)).collect();
    same_day.retain(|file| {
        let own = stem(file);
        !stems.iter().any(|other| other.len() < own.len() && own.contains(other))
    });
    Some(LatestNote { file: newest_first(same_day).next()?, date, spread })
}
