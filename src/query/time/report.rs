//! Sums active time into rows.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;

use super::agents::{self, AgentPart};
use super::bookings::{self, Booking};
use super::day::each_day;
use super::descriptions::describe;
use super::keys::{By, Keys, Spellings};
use super::lengths::{apportion, lengths, seconds};
use super::pricing::{self, AgentTotals};
use super::rows::{Breakdown, TimeRow, TimeTable};
use super::spans::Basis;
use super::sums::{DaySums, RowPart};
use crate::config::Settings;
use crate::event::Effort;
use crate::query::tally::{self, Order, Tally};
use crate::query::{Clock, Filter};
use crate::store::History;

const TOP_TITLES: usize = 5;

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
    let keys = Keys::new(history, &query.by, query.books, filter, settings)?;
    let filter = filter.in_visible_projects(history);

    let mut sums = BTreeMap::<Vec<String>, RowSum>::new();
    let mut unassigned = 0;
    let mut titles = Vec::new();
    let mut programs = BTreeMap::<String, u64>::new();
    let mut spellings = Spellings::default();
    let project = query.by.iter().position(|&by| by == By::Project);
    let add = |day| {
        let day: DaySums = day;
        for mut part in day.shares {
            if let Some(project) = project {
                spellings.unify(&mut part.keys[project]);
            }
            for piece in &mut part.pieces {
                spellings.unify(&mut piece.project);
            }
            sums.entry(std::mem::take(&mut part.keys)).or_default().add(part, query.describe);
        }
        for (program, millis) in day.untitled_programs {
            *programs.entry(program).or_default() += millis;
        }
        titles.extend(day.titles);
        unassigned += day.unassigned;
    };
    each_day(history, &filter, |day| DaySums::of(day, &keys, clock), add)?;
    if query.agents {
        for AgentPart { mut keys, model, effort } in agents::parts(history, &filter, &keys, clock)? {
            if let Some(project) = project {
                spellings.unify(&mut keys[project]);
            }
            *sums.entry(keys).or_default().by_model.entry(model).or_default() += effort;
        }
    }

    let mut table = table_of(sums, query, settings);
    if query.describe {
        describe(&mut table.rows, history, &filter, &keys, clock)?;
    }
    Ok(TimeTable {
        unassigned_seconds: seconds(unassigned),
        unassigned_titles: top_titles(&titles, programs)?,
        ..table
    })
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
    for ((((keys, sum), length), fees), agents) in sums.into_iter().zip(lengths).zip(fees).zip(agents) {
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

fn top_titles(titles: &[Tally], programs: BTreeMap<String, u64>) -> Result<Vec<(String, u64)>> {
    let titles = tally::top(titles, Order::Most, TOP_TITLES)?.strings;
    let titles = titles.into_iter().map(|(millis, event)| (event.text.unwrap_or_default(), millis));
    let mut top: Vec<_> = titles.chain(programs).collect();
    top.sort_by_key(|(_, millis)| Reverse(*millis));
    top.retain(|(_, millis)| seconds(*millis) > 0);
    Ok(top.into_iter().take(TOP_TITLES).map(|(title, millis)| (title, seconds(millis))).collect())
}
