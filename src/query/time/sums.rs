//! What each day adds to a report: the person's time, and the agents' time and tokens, which are no part of that.

use anyhow::Result;
use foldhash::HashMap;
use itertools::Itertools;
use jiff::ToSpan;
use jiff::civil::Date;

use super::bookings::Booking;
use super::day::CountedDay;
use super::keys::{By, Keys, PieceOfWork};
use super::lengths::Length;
use super::signs::NO_LABELS;
use super::spans::{Basis, Span};
use crate::event::{Effort, Kind};
use crate::query::scan::{map_days, select};
use crate::query::tally::Tally;
use crate::query::{Clock, Range};
use crate::store::Labels;

/// A part of one row's time.
pub(super) struct RowPart<'a> {
    pub keys: Vec<String>,
    pub customer: &'a str,
    pub basis: Basis,
    pub millis: u64,
    /// An entry's text.
    pub text: Option<String>,
    /// Its spans, if the report books them.
    pub pieces: Vec<Booking>,
}

/// The time that has no project: in all, by title, and by program where it has no title.
pub(super) struct Unassigned {
    pub millis: u64,
    pub titles: Vec<Tally>,
    pub programs: Vec<(String, u64)>,
}

/// Their order counts: the first spelling of a project's name is the one shown, and entries are described in time order.
pub(super) fn row_parts<'a>(day: &CountedDay, keys: &Keys<'a>) -> Result<Vec<RowPart<'a>>> {
    let is_by_app = keys.query.by.contains(&By::App);
    // A year has 300,000 spans, and finding keys for each makes its report five times as slow. So they are first
    // summed under their labels, and the first labels of a project and branch stand for all others.
    let mut first_labels = HashMap::default();
    let mut stand_ins = vec![None; day.labels.len()];
    let mut by_labels: Vec<Vec<(_, u64, Vec<Span>)>> = vec![Vec::new(); day.labels.len()];
    for (date, within) in dates_of(&day.spans, keys.clock) {
        for span in day.spans.iter().filter(|span| within.overlaps(span.start, span.end - 1)) {
            let named_by = *stand_ins[span.named_by as usize].get_or_insert_with(|| {
                let Labels { project, branch, .. } = day.labels[span.named_by as usize];
                *first_labels.entry((project, branch)).or_insert(span.named_by)
            });
            let entry = day.entry_of(span).map(|entry| (span.start, entry.text.as_deref()));
            let program = if is_by_app { span.program } else { NO_LABELS };
            let (sums, key) =
                (&mut by_labels[named_by as usize], (date, entry, named_by, program, span.basis));
            let place = sums.iter().position(|sum| sum.0 == key).unwrap_or_else(|| {
                sums.push((key, 0, Vec::new()));
                sums.len() - 1
            });
            let cut =
                Span { start: span.start.max(within.start), end: span.end.min(within.end + 1), ..*span };
            let (_, millis, spans) = &mut sums[place];
            *millis += cut.millis();
            spans.extend(keys.query.books.then_some(cut));
        }
    }
    let mut parts = Vec::new();
    for ((date, entry, named_by, program, basis), millis, spans) in
        by_labels.into_iter().flatten().sorted_by_key(|sum| sum.0)
    {
        let Labels { project, branch, .. } = day.labels[named_by as usize];
        let (app, text) = (app_of(&day.labels[program as usize]), entry.and_then(|(_, text)| text));
        let work =
            PieceOfWork { date, project, branch, app, text: text.unwrap_or_default(), ..Default::default() };
        let (customer, text) = (keys.customer_of(project), text.map(String::from));
        let mut pieces = Vec::new();
        if keys.query.books {
            let (project, ticket) = (keys.key(By::Project, &work)?, keys.key(By::Ticket, &work)?);
            pieces.extend(spans.iter().map(|span| Booking {
                start: span.start,
                end: span.end,
                length: Length { millis: span.millis(), ..Length::default() },
                date,
                project: project.clone(),
                customer: customer.to_owned(),
                ticket: ticket.clone(),
                is_estimated: basis == Basis::Estimated,
                description: Vec::from_iter(text.clone()),
            }));
        }
        parts.push(RowPart { keys: keys.of(&work)?, customer, basis, millis, text, pieces });
    }
    Ok(parts)
}

/// The local dates that spans fall on, with their ranges.
fn dates_of(spans: &[Span], clock: &Clock) -> Vec<(Date, Range)> {
    let Some((first, last)) = spans.first().zip(spans.last()) else { return Vec::new() };
    let dates = clock.date_of(first.start).series(1.day()).map(|date| (date, clock.days(date, date)));
    dates.take_while(|(_, range)| range.start < last.end).collect()
}

/// The program that these labels stand for, if any is known.
fn app_of<'a>(labels: &Labels<'a>) -> &'a str {
    match labels.counts_as() {
        Kind::Command if labels.process.is_empty() => "shell",
        Kind::Manual(_) => "(entered)",
        _ => labels.process,
    }
}

pub(super) fn unassigned(mut day: CountedDay) -> Result<Unassigned> {
    let mut spans = std::mem::take(&mut day.spans);
    spans.retain(|span| day.labels[span.named_by as usize].project.is_empty());
    let millis = spans.iter().map(Span::millis).sum();
    spans.retain(|span| span.basis != Basis::Entered);
    let (titles, untitled) = day.titles(&spans)?;
    let programs = untitled.iter().map(|span| (day.labels[span.program as usize].process, span.millis()));
    let programs = programs.filter(|(program, _)| !program.is_empty()).into_grouping_map().sum();
    Ok(Unassigned {
        millis,
        titles,
        programs: programs.into_iter().map(|(name, millis)| (name.into(), millis)).collect(),
    })
}

/// What each model adds to each row: the row's keys, the model and its effort.
pub(super) fn efforts(keys: &Keys) -> Result<Vec<(Vec<String>, String, Effort)>> {
    let Keys { history, filter, clock, .. } = keys;
    // A turn is stored on the day of its request, and may work on into the range for days.
    let turns = filter.of_kind(Kind::AgentTurn).with_range(Range::until(filter.range.end));
    map_days(history, turns.range, |day| {
        let mut parts = Vec::new();
        if !history.segments(day).iter().any(|segment| segment.has_efforts_since(filter.range.start)) {
            return Ok(parts);
        }
        for mut selection in select(history, day, &turns)? {
            let efforts = selection.reader.efforts()?;
            let labels = Vec::from_iter(selection.reader.segment.labels());
            let mut alike = HashMap::<_, Effort>::default();
            let (mut date, mut day_range) = (day, clock.days(day, day));
            for slot in efforts.slots.iter().filter(|slot| filter.range.contains(slot.time)) {
                if let Ok(place) = selection.rows.binary_search_by_key(&slot.row, |row| row.number) {
                    let labels = &labels[selection.rows[place].labels as usize];
                    if !day_range.contains(slot.time) {
                        date = clock.date_of(slot.time);
                        day_range = clock.days(date, date);
                    }
                    *alike
                        .entry((date, labels.project, labels.branch, slot.agent, slot.model))
                        .or_default() += slot.effort;
                }
            }
            for ((date, project, branch, agent, model), effort) in alike {
                let [agent, model] = [agent, model].map(|name| efforts.names[name as usize].as_str());
                let piece = PieceOfWork { date, project, branch, agent, model, ..PieceOfWork::default() };
                parts.push((keys.of(&piece)?, model.to_owned(), effort));
            }
        }
        Ok(parts)
    })
}
