//! What a stretch was for: its requests, notes and commits, and failing those its files, commands or windows.

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::{DayRow, Stretch};
use crate::event::details::Turn;
use crate::event::{Event, Kind, Manual};
use crate::query::NO_PROJECT;
use crate::query::scan::Selection;
use crate::query::tally::{self, Order, Tally};
use crate::query::turns::has_substance;
use crate::store::{Field, Labels, Row};

const MAIN_FILES: usize = 4;
const MAIN_WINDOWS: usize = 3;
/// So many titles are read, since several may turn out to be one.
const CANDIDATE_WINDOWS: usize = 12;
/// More commands than this are real work, whatever they are.
const FEW_COMMANDS: usize = 10;

/// The rows of one selection, by what they tell.
#[derive(Default)]
struct RowsByKind {
    highlights: Vec<Row>,
    changes: Vec<Row>,
    commands: Vec<Row>,
    titles: Vec<Row>,
}

pub fn fill(stretch: &mut Stretch, rows: &[DayRow], selections: &mut [Selection]) -> Result<()> {
    let mut highlights = Vec::new();
    let mut files = Vec::new();
    let mut titles = Vec::new();
    for (index, selection) in selections.iter_mut().enumerate() {
        let own = rows.iter().filter(|row| row.selection == index).map(|row| row.row);
        let sorted = sort(selection, own, &mut stretch.branches);
        for row in &sorted.highlights {
            highlights.push(selection.reader.event(row.number)?);
        }
        if !sorted.changes.is_empty() {
            files.push(sum(selection, Field::Path, &sorted.changes)?);
        }
        stretch.command_count += count_commands(selection, &sorted.commands)?;
        titles.push(sorted.titles);
    }
    highlights.sort_by_key(Event::millis);
    stretch.turn_count = highlights.iter().filter(|event| event.kind() == Kind::AgentTurn).count();
    stretch.highlights = without_nudges(highlights);

    let files = tally::top(&files, Order::Most, MAIN_FILES)?;
    stretch.file_count = files.distinct;
    stretch.main_files = files.strings.into_iter().map(|(_, event)| event).collect();
    if stretch.file_count == 0 && (stretch.highlights.is_empty() || stretch.project == NO_PROJECT) {
        stretch.main_windows = main_windows(selections, &titles)?;
    }
    Ok(())
}

fn sort(selection: &Selection, rows: impl Iterator<Item = Row>, branches: &mut Vec<String>) -> RowsByKind {
    let mut sorted = RowsByKind::default();
    for row in rows {
        let Labels { kind, branch, .. } = selection.labels_of(row);
        if !branch.is_empty() && !branches.iter().any(|known| known == branch) {
            branches.push(branch.to_owned());
        }
        match kind {
            Kind::FileChange | Kind::FileBurst => sorted.changes.push(row),
            Kind::Command => sorted.commands.push(row),
            Kind::WindowFocus => sorted.titles.push(row),
            // An entry is told by its time, as far as no later one has replaced it.
            Kind::Manual(Manual::TimeEntry) => {}
            _ if kind.is_highlight() => sorted.highlights.push(row),
            _ => {}
        }
    }
    sorted
}

fn sum(selection: &mut Selection, field: Field, rows: &[Row]) -> Result<Tally> {
    Tally::of(&mut selection.reader, field, rows.iter().map(|&row| (row, 1)))
}

/// Asking us a question is no work. Earlier versions recorded such commands.
fn count_commands(selection: &mut Selection, commands: &[Row]) -> Result<usize> {
    if commands.len() > FEW_COMMANDS {
        return Ok(commands.len());
    }
    let mut count = 0;
    for row in commands {
        let line = selection.reader.event(row.number)?.text.unwrap_or_default();
        count += usize::from(!crate::command_line::runs_us(&line));
    }
    Ok(count)
}

/// Leaves out nudges and repeated requests.
/// A request gets the reply to its last nudge.
fn without_nudges(events: Vec<Event>) -> Vec<Event> {
    let mut kept: Vec<Event> = Vec::new();
    let mut requests = HashSet::default();
    // Where each session's latest request is kept.
    let mut places = HashMap::default();
    for event in events {
        if event.kind() != Kind::AgentTurn {
            kept.push(event);
            continue;
        }
        let request = event.text.as_deref().unwrap_or_default();
        let session = event.session().map(String::from);
        if has_substance(request) && requests.insert(request.to_owned()) {
            places.insert(session, kept.len());
            kept.push(event);
        } else if let Some(&place) = places.get(&session)
            && let Some(reply) = event.details::<Turn>().outcome
        {
            kept[place].edit_details(|turn: &mut Turn| turn.outcome = Some(reply));
        }
    }
    kept
}

fn main_windows(selections: &mut [Selection], titles: &[Vec<Row>]) -> Result<Vec<String>> {
    let mut parts = Vec::new();
    for (selection, rows) in selections.iter_mut().zip(titles).filter(|(_, rows)| !rows.is_empty()) {
        parts.push(sum(selection, Field::Text, rows)?);
    }
    // `(3) Inbox` and `(4) Inbox` are one window, and so are a title with a spinner and one without.
    let letters = |title: &str| String::from_iter(title.chars().filter(|c| c.is_alphabetic()));
    let mut windows: Vec<String> = Vec::new();
    for (_, event) in tally::top(&parts, Order::Most, CANDIDATE_WINDOWS)?.strings {
        let title = event.text.filter(|title| !windows.iter().any(|known| letters(known) == letters(title)));
        windows.extend(title);
    }
    windows.truncate(MAIN_WINDOWS);
    Ok(windows)
}
