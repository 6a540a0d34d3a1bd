//! A local day as stretches of work, which the diary and the page tell.

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use jiff::civil::Date;

use super::scan::{Selection, map_selections};
use super::tally::{self, Order, Tally};
use super::time::{self, Basis, Stint};
use super::turns::has_substance;
use super::{Clock, Events, Filter, NO_PROJECT, Range, is_work};
use crate::command_line::runs_us;
use crate::event::details::Turn;
use crate::event::{Event, Kind, MINUTE_MS, Manual, Presence};
use crate::store::{DAY_MS, Field, History, Labels, Row, SegmentReader};
use crate::text::same_name;

/// Work on a project that resumes within this time is the same stretch, whatever came between.
const MAX_BREAK_MS: i64 = 30 * MINUTE_MS;
/// A call that drops for less than this is one call.
const MAX_CALL_BREAK_MS: i64 = 2 * MINUTE_MS;
/// With nothing else to show, a stretch shorter than this was only a glance at a window.
const GLANCE_SECONDS: u64 = 120;
const GLANCE_SECONDS_WITHOUT_PROJECT: u64 = 600;

const MAIN_FILES: usize = 4;
const MAIN_WINDOWS: usize = 3;
/// So many titles are read, since several may turn out to be one.
const CANDIDATE_WINDOWS: usize = 12;
/// More commands than this are real work, whatever they are.
const FEW_COMMANDS: usize = 10;

pub struct Day {
    pub date: Date,
    pub active_seconds: u64,
    /// The part of that which is only estimated.
    pub estimated_seconds: u64,
    /// The latest first.
    pub stretches: Vec<Stretch>,
}

#[derive(Default)]
pub struct Stretch {
    pub project: String,
    pub start: i64,
    pub end: i64,
    pub active_seconds: u64,
    pub estimated_seconds: u64,
    pub branches: Vec<String>,
    /// Notes, the commits that still stand and the requests with substance, in time order.
    /// A request has the reply that its last nudge got.
    pub highlights: Vec<Event>,
    /// The kinds of the highlights that a report has left out.
    pub untold: Vec<Kind>,
    /// Its calls and entered time, in time order.
    pub marks: Vec<Stint>,
    /// The latest change of each of the most changed files.
    pub main_files: Vec<Event>,
    pub file_count: usize,
    pub command_count: usize,
    /// With the nudges.
    pub turn_count: usize,
    /// Only where nothing else tells what the work was.
    pub main_windows: Vec<String>,
}

/// The calls and entries among `stints`, which are in time order, each in one piece.
pub fn marks<'a>(stints: impl Iterator<Item = &'a Stint>) -> Vec<Stint> {
    let mut marks: Vec<Stint> = Vec::new();
    for stint in stints.filter(|stint| matches!(stint.basis, Basis::Call | Basis::Entered)) {
        let goes_on = |mark: &&mut Stint| {
            (mark.basis, &mark.project, &mark.text) == (stint.basis, &stint.project, &stint.text)
                && stint.start - mark.end <= MAX_CALL_BREAK_MS
        };
        match marks.iter_mut().rfind(goes_on) {
            Some(mark) => mark.end = stint.end,
            None => marks.push(stint.clone()),
        }
    }
    marks
}

/// The days with work that the filter wants, the latest first.
///
/// `finish` gets each stretch as soon as it is made. What that drops is never held for all the days at once.
pub fn days<'a>(
    history: &'a History,
    filter: &Filter<'a>,
    clock: &'a Clock,
    finish: fn(&mut Stretch),
) -> impl Iterator<Item = Result<Day>> + use<'a> {
    let mut filter = filter.only(is_work);
    filter.with_heartbeats = true;
    let mut next_day = move || {
        let Some(latest) = latest_work(history, &filter)? else { return Ok(None) };
        let date = clock.date_of(latest);
        let mut range = clock.days(date, date);
        range.start = range.start.min(latest);
        let of_day = filter.within(range);
        filter.range = Range { end: range.start - 1, ..filter.range };
        day(history, &of_day, date, finish).map(Some)
    };
    std::iter::from_fn(move || next_day().transpose())
}

/// The time of the latest event, or of the latest hours: an entry through midnight leaves no event on its second day.
fn latest_work(history: &History, filter: &Filter) -> Result<Option<i64>> {
    let latest = Events::new(history, filter.clone()).first()?.map(|event| event.millis());
    // Time counts for a day at most after the event that it comes from, which may be before the range.
    let Some(from) = latest.or((filter.range.start > Range::ALL.start).then_some(filter.range.start)) else {
        return Ok(None);
    };
    let range = Range { start: from, end: from + DAY_MS }.within(filter.range);
    if range.start > range.end || time::entries(history, range)?.is_empty() {
        return Ok(latest);
    }
    Ok(time::stints(history, &filter.within(range))?.last().map(|stint| stint.end - 1).max(latest))
}

/// A row, after the place of its selection among the day's.
type DayRow = (usize, Row);

/// One project's day.
#[derive(Default)]
struct Activity<'a> {
    rows: Vec<DayRow>,
    stints: Vec<&'a Stint>,
}

fn day(history: &History, filter: &Filter, date: Date, finish: fn(&mut Stretch)) -> Result<Day> {
    let mut selections = map_selections(history, filter, Ok)?;
    let stints = time::stints(history, filter)?;
    let mut stretches = Vec::new();
    for (project, Activity { mut rows, stints }) in by_project(filter, &selections, &stints) {
        rows.sort_by_key(|(_, row)| row.time);
        for time in unbroken_times(&rows, &stints) {
            let own_rows = Vec::from_iter(rows.iter().copied().filter(|(_, row)| time.contains(row.time)));
            let own_stints = || stints.iter().copied().filter(|stint| time.contains(stint.start));
            let mut stretch = Stretch {
                project: project.clone(),
                start: time.start,
                end: time.end.min(filter.range.end),
                active_seconds: seconds_in(own_stints()),
                estimated_seconds: estimated_seconds(own_stints()),
                marks: marks(own_stints()),
                ..Stretch::default()
            };
            fill(&mut stretch, filter, &own_rows, &mut selections)?;
            finish(&mut stretch);
            stretches.push(stretch);
        }
    }
    if !stretches.iter().all(is_glance) {
        stretches.retain(|stretch| !is_glance(stretch));
    }
    stretches.sort_by(|a, b| (b.end, b.start, &b.project).cmp(&(a.end, a.start, &a.project)));
    Ok(Day {
        date,
        active_seconds: seconds_in(stints.iter()),
        estimated_seconds: estimated_seconds(stints.iter()),
        stretches,
    })
}

/// The runs of rows and stints without a long break.
fn unbroken_times(rows: &[DayRow], stints: &[&Stint]) -> impl Iterator<Item = Range> {
    let moments = rows.iter().map(|(_, row)| Range { start: row.time, end: row.time });
    let lengths = stints.iter().map(|stint| Range { start: stint.start, end: stint.end });
    moments.merge_by(lengths, |a, b| a.start <= b.start).coalesce(|run, next| {
        let goes_on = next.start - run.end <= MAX_BREAK_MS;
        if goes_on { Ok(Range { end: run.end.max(next.end), ..run }) } else { Err((run, next)) }
    })
}

fn is_glance(stretch: &Stretch) -> bool {
    let long_enough =
        if stretch.project == NO_PROJECT { GLANCE_SECONDS_WITHOUT_PROJECT } else { GLANCE_SECONDS };
    stretch.highlights.is_empty()
        && stretch.marks.is_empty()
        && stretch.file_count + stretch.command_count + stretch.turn_count == 0
        && stretch.active_seconds < long_enough
}

pub fn seconds_in<'a>(stints: impl Iterator<Item = &'a Stint>) -> u64 {
    time::seconds(stints.map(Stint::millis).sum())
}

pub fn estimated_seconds<'a>(stints: impl Iterator<Item = &'a Stint>) -> u64 {
    seconds_in(stints.filter(|stint| stint.basis == Basis::Estimated))
}

fn by_project<'a>(
    filter: &Filter,
    selections: &[Selection],
    stints: &'a [Stint],
) -> Vec<(String, Activity<'a>)> {
    let mut projects = HashMap::<&str, Activity>::default();
    for (index, selection) in selections.iter().enumerate() {
        for &row in &selection.rows {
            let labels = selection.labels_of(row);
            let name = filter.project_name(labels.project);
            // A title may be stale, so a window tells of its project only while the time is not another's.
            if matches!(labels.kind.presence(), Presence::Window | Presence::Beat) {
                let stint = stints.get(stints.partition_point(|stint| stint.end <= row.time));
                let is_own = match stint.filter(|stint| stint.start <= row.time) {
                    Some(stint) => same_name(&stint.project, name),
                    None => labels.kind == Kind::WindowFocus && filter.project.is_none(),
                };
                if !is_own {
                    continue;
                }
            }
            projects.entry(name).or_default().rows.push((index, row));
        }
    }
    for stint in stints {
        projects.entry(&stint.project).or_default().stints.push(stint);
    }
    projects.into_iter().map(|(project, activity)| (project.to_owned(), activity)).collect()
}

/// Adds what a stretch was for: its requests, notes and commits, and failing those its files, commands or windows.
fn fill(stretch: &mut Stretch, filter: &Filter, rows: &[DayRow], selections: &mut [Selection]) -> Result<()> {
    let (mut highlights, mut files, mut titles) = (Vec::new(), Vec::new(), Vec::new());
    for (index, Selection { reader, .. }) in selections.iter_mut().enumerate() {
        let (mut changes, mut commands, mut windows) = (Vec::new(), Vec::new(), Vec::new());
        for &(_, row) in rows.iter().filter(|(selection, _)| *selection == index) {
            let Labels { kind, branch, .. } = reader.segment.labels_of(row);
            if !branch.is_empty() && !stretch.branches.iter().any(|known| known == branch) {
                stretch.branches.push(branch.to_owned());
            }
            match kind {
                Kind::FileChange | Kind::FileBurst => changes.push(row),
                Kind::Command => commands.push(row),
                Kind::WindowFocus => windows.push(row),
                // An entry is told by its time, as far as no later one has replaced it.
                Kind::Manual(Manual::TimeEntry) => {}
                _ if kind.is_highlight() => highlights.push(filter.read(reader, row)?),
                _ => {}
            }
        }
        files.push(Tally::count(reader, Field::Path, &changes)?);
        titles.push(Tally::count(reader, Field::Text, &windows)?);
        stretch.command_count += count_commands(reader, &commands)?;
    }
    highlights.sort_by_key(Event::millis);
    stretch.turn_count = highlights.iter().filter(|event| event.kind() == Kind::AgentTurn).count();
    stretch.highlights = without_nudges(highlights);

    let files = tally::top(&files, Order::Most, MAIN_FILES)?;
    stretch.file_count = files.distinct;
    stretch.main_files = files.strings.into_iter().map(|(_, event)| event).collect();
    if stretch.file_count == 0 && (stretch.highlights.is_empty() || stretch.project == NO_PROJECT) {
        stretch.main_windows = main_windows(&titles)?;
    }
    Ok(())
}

/// Asking us a question is no work. Earlier versions recorded such commands.
fn count_commands(reader: &mut SegmentReader, commands: &[Row]) -> Result<usize> {
    if commands.len() > FEW_COMMANDS {
        return Ok(commands.len());
    }
    let is_work = |row: &Row| Ok(usize::from(!runs_us(reader.event(row.number)?.text())));
    commands.iter().map(is_work).sum()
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
        let request = event.text();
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

fn main_windows(titles: &[Tally]) -> Result<Vec<String>> {
    let titles = tally::top(titles, Order::Most, CANDIDATE_WINDOWS)?.strings.into_iter();
    // `(3) Inbox` and `(4) Inbox` are one window, and so are a title with a spinner and one without.
    let letters = |title: &String| String::from_iter(title.chars().filter(|c| c.is_alphabetic()));
    Ok(titles.filter_map(|(_, event)| event.text).unique_by(letters).take(MAIN_WINDOWS).collect())
}
