//! Sums active time into rows.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use itertools::{Itertools, izip};

use super::bookings::{self, Booking};
use super::day::{CountedDay, each_day};
use super::keys::{Breakdown, By, Keys, PieceOfWork, Spellings};
use super::lengths::{Length, apportion, lengths, seconds};
use super::pricing::{self, AgentTotals, Fees};
use super::spans::Basis;
use super::sums::{self, RowPart, Unassigned};
use crate::config::Settings;
use crate::event::{Effort, Event, Kind, Manual, Subject};
use crate::project::Customers;
use crate::query::tally::{self, Order};
use crate::query::tickets::Tickets;
use crate::query::{Clock, Events, Filter};
use crate::store::History;
use crate::text::{fold, same_name};

const TOP_TITLES: usize = 5;

#[derive(Default)]
pub struct TimeTable {
    pub by: Vec<By>,
    /// Days in order, and otherwise the largest first. They add up to `total`, `fees` and `agents`.
    pub rows: Vec<TimeRow>,
    pub total: Length,
    pub fees: Fees,
    pub agents: AgentTotals,
    /// The time of the rows that were rounded to nothing.
    pub rounded_away_seconds: u64,
    /// The recorded time that has no project, and its largest titles or programs with their seconds.
    pub unassigned_seconds: u64,
    pub unassigned_titles: Vec<(String, u64)>,
}

pub struct TimeRow {
    /// One for each of `by`.
    pub keys: Vec<String>,
    pub length: Length,
    /// Calls, entries and estimates are parts of the time, before any rounding to a step.
    pub call_seconds: u64,
    pub entered_seconds: u64,
    pub estimated_seconds: u64,
    pub fees: Fees,
    pub agents: AgentTotals,
    /// Entries, then done items and commits, each once and oldest first. Empty unless it was asked for.
    pub description: Vec<String>,
    pub bookings: Vec<Booking>,
}

/// One row's milliseconds.
#[derive(Default)]
struct RowSum<'a> {
    all: u64,
    call: u64,
    entered: u64,
    estimated: u64,
    by_customer: BTreeMap<&'a str, u64>,
    entry_texts: Vec<String>,
    pieces: Vec<Booking>,
    by_model: BTreeMap<String, Effort>,
}

pub fn report(
    history: &History,
    filter: &Filter,
    query: &Breakdown,
    clock: &Clock,
    settings: &Settings,
) -> Result<TimeTable> {
    let tickets = (query.books || query.by.contains(&By::Ticket)).then(|| Tickets::new(history, settings));
    let customers = Customers { list: &settings.customers, naming: &filter.naming };
    let keys = Keys { history, filter, clock, query, customers, tickets: tickets.transpose()? };

    let of_day = |day: CountedDay| Ok((sums::row_parts(&day, &keys)?, sums::unassigned(day)?));
    let (parts, unassigned): (Vec<_>, Vec<_>) = each_day(history, filter, of_day)?.into_iter().unzip();
    let efforts = if query.agents { sums::efforts(&keys)? } else { Vec::new() };

    let mut sums = BTreeMap::<Vec<String>, RowSum>::new();
    let mut spellings = Spellings::default();
    let project = query.by.iter().position(|&by| by == By::Project);
    for mut part in parts.into_iter().flatten() {
        if let Some(project) = project {
            spellings.unify(&mut part.keys[project]);
        }
        part.pieces.iter_mut().for_each(|piece| spellings.unify(&mut piece.project));
        sums.entry(std::mem::take(&mut part.keys)).or_default().add(part, query.describe);
    }
    for (mut keys, model, effort) in efforts {
        if let Some(project) = project {
            spellings.unify(&mut keys[project]);
        }
        *sums.entry(keys).or_default().by_model.entry(model).or_default() += effort;
    }

    let mut table = table_of(sums, query, settings);
    if query.describe {
        describe(&mut table.rows, &keys)?;
    }
    table.unassigned_seconds = seconds(unassigned.iter().map(|day| day.millis).sum());
    table.unassigned_titles = top_titles(unassigned)?;
    Ok(table)
}

impl<'a> RowSum<'a> {
    fn add(&mut self, mut part: RowPart<'a>, is_described: bool) {
        self.all += part.millis;
        match part.basis {
            Basis::Recorded => {}
            Basis::Call => self.call += part.millis,
            Basis::Entered => self.entered += part.millis,
            Basis::Estimated => self.estimated += part.millis,
        }
        *self.by_customer.entry(part.customer).or_default() += part.millis;
        if is_described {
            self.entry_texts.extend(part.text.filter(|text| !self.entry_texts.contains(text)));
        } else {
            part.pieces.iter_mut().for_each(|piece| piece.description.clear());
        }
        self.pieces.extend(part.pieces);
    }

    /// Each customer's share of the row's time after rounding, in milliseconds.
    fn shares(&self, rounded_millis: u64) -> BTreeMap<&'a str, u64> {
        let exact = self.by_customer.values().map(|&millis| u128::from(rounded_millis) * u128::from(millis));
        let shares = apportion(exact, self.all.max(1).into());
        self.by_customer.keys().zip(shares).map(|(&customer, share)| (customer, share as u64)).collect()
    }
}

fn table_of(sums: BTreeMap<Vec<String>, RowSum>, query: &Breakdown, settings: &Settings) -> TimeTable {
    let (lengths, total) = lengths(&Vec::from_iter(sums.values().map(|sum| sum.all)), query.round);
    let billed =
        Vec::from_iter(sums.values().zip(&lengths).map(|(sum, length)| sum.shares(length.seconds * 1000)));
    let fees = pricing::fees(&billed, &settings.customers);
    let (agents, all_agents) =
        AgentTotals::of_rows(&Vec::from_iter(sums.values().map(|sum| &sum.by_model)), &settings.prices);
    let mut table = TimeTable { by: query.by.clone(), total, agents: all_agents, ..TimeTable::default() };
    for ((keys, sum), length, fees, agents) in izip!(sums, lengths, fees, agents) {
        if query.round.is_some() && length.seconds == 0 {
            table.rounded_away_seconds += seconds(length.millis);
        }
        if length.seconds + length.minutes + length.hundredths == 0 && sum.by_model.is_empty() {
            continue;
        }
        for (currency, &money) in &fees {
            *table.fees.entry(currency.clone()).or_default() += money;
        }
        let booked = sum.shares(query.round.map_or(sum.all, |round| round.apply(sum.all)));
        table.rows.push(TimeRow {
            keys,
            length,
            call_seconds: seconds(sum.call),
            entered_seconds: seconds(sum.entered),
            estimated_seconds: seconds(sum.estimated),
            fees,
            agents,
            description: sum.entry_texts,
            bookings: bookings::of_row(sum.pieces, &booked),
        });
    }
    table.rows.sort_by_key(|row| Reverse((row.length.seconds, row.length.millis, row.agents.seconds)));
    if let Some(day) = query.by.iter().position(|&by| by == By::Day) {
        table.rows.sort_by(|a, b| a.keys[day].cmp(&b.keys[day]));
    }
    bookings::round(table.rows.iter_mut().flat_map(|row| &mut row.bookings).collect());
    table
}

fn top_titles(days: Vec<Unassigned>) -> Result<Vec<(String, u64)>> {
    let programs = days.iter().flat_map(|day| day.programs.clone()).into_grouping_map().sum();
    let titles = Vec::from_iter(days.into_iter().flat_map(|day| day.titles));
    let titles = tally::top(&titles, Order::Most, TOP_TITLES)?.strings;
    let titles = titles.into_iter().map(|(millis, event)| (event.text.unwrap_or_default(), millis));
    let top = titles.chain(programs.into_iter().sorted()).sorted_by_key(|(_, millis)| Reverse(*millis));
    let top = top.take(TOP_TITLES).map(|(title, millis)| (title, seconds(millis)));
    Ok(top.filter(|(_, seconds)| *seconds > 0).collect())
}

/// Says what each row's time was spent on, by its done items and commits. What belongs to no row is left out.
fn describe(rows: &mut [TimeRow], keys: &Keys) -> Result<()> {
    let Keys { history, filter, clock, query, .. } = keys;
    // An event was made in no particular program, so it goes to the largest of the rows that differ only in that.
    let without_app = |row: &[String]| -> Vec<String> {
        row.iter().zip(&query.by).filter(|(_, by)| **by != By::App).map(|(key, _)| fold(key)).collect()
    };
    let mut places = HashMap::default();
    let mut told = HashSet::default();
    for (place, row) in rows.iter().enumerate() {
        places.entry(without_app(&row.keys)).or_insert(place);
        told.extend(row.description.iter().map(|text| (place, text.clone())));
    }

    let telling = filter.only(|labels| matches!(labels.kind, Kind::GitCommit | Kind::Manual(Manual::Done)));
    for event in &Events::new(history, telling).oldest_first()? {
        let Some(text) = words_for_a_customer(event) else { continue };
        let project = event.project.as_deref().unwrap_or_default();
        let branch = event.branch.as_deref().unwrap_or_default();
        let date = clock.date_of(event.millis());
        // Work on a ticket that has no time of its own is in its branch's row, or in the row with no ticket.
        for (branch, naming_text) in [(branch, text.as_str()), (branch, ""), ("", "")] {
            let piece = PieceOfWork { date, project, branch, text: naming_text, ..PieceOfWork::default() };
            let Some(&place) = places.get(&without_app(&keys.of(&piece)?)) else { continue };
            if told.insert((place, text.clone())) {
                let TimeRow { description, bookings, .. } = &mut rows[place];
                description.push(text.clone());
                let project = keys.key(By::Project, &piece)?;
                let own = bookings.iter_mut().filter(|booking| same_name(&booking.project, &project));
                let time = event.millis();
                if let Some(nearest) =
                    own.min_by_key(|booking| time.abs_diff(time.clamp(booking.start, booking.end)))
                {
                    nearest.description.push(text.clone());
                }
            }
            break;
        }
    }
    Ok(())
}

fn words_for_a_customer(event: &Event) -> Option<String> {
    let text = event.text.as_deref()?;
    match (event.kind(), Subject::of(text)) {
        (Kind::GitCommit, Subject::Empty | Subject::Unfinished) => None,
        (Kind::GitCommit, Subject::PullRequest(number)) => Some(format!("Merged {number}")),
        _ => Some(text.to_owned()),
    }
}
