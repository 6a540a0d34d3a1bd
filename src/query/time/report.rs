//! Sums active time into rows.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use jiff::SignedDuration;

use super::amounts::{Amount, amounts, seconds};
use super::day::each_day;
use super::keys::{By, Keys, PieceOfWork, Spellings};
use super::spans::Basis;
use super::sums::{DaySums, RowPart};
use crate::config::Settings;
use crate::event::{Kind, Manual};
use crate::query::tally::{self, Order, Tally};
use crate::query::{Clock, Events, Filter};
use crate::store::History;
use crate::text::fold;

const TOP_TITLES: usize = 5;

#[derive(Clone, Debug, Default)]
pub struct Breakdown {
    pub by: Vec<By>,
    pub customer: Option<String>,
    /// Each row is rounded to the nearest multiple of this.
    pub round: Option<SignedDuration>,
    pub describe: bool,
}

pub struct TimeTable {
    pub by: Vec<By>,
    /// The customer that was asked for, as the settings spell it.
    pub customer: Option<String>,
    pub total: Amount,
    /// Days in order, and otherwise the largest first. They add up to the total.
    pub rows: Vec<TimeRow>,
    /// The recorded time that has no project, and its largest titles or programs with their seconds.
    pub unassigned_seconds: u64,
    pub unassigned_titles: Vec<(String, u64)>,
}

pub struct TimeRow {
    /// One for each of `by`.
    pub keys: Vec<String>,
    pub amount: Amount,
    /// Calls, entries and estimates are parts of the time, before any rounding to a step.
    pub call_seconds: u64,
    pub entered_seconds: u64,
    pub estimated_seconds: u64,
    /// Entries, then done items and commits, each once and oldest first. Empty unless it was asked for.
    pub description: Vec<String>,
}

impl Breakdown {
    pub fn by(by: &[By]) -> Self {
        Self { by: by.to_vec(), ..Self::default() }
    }
}

/// One row's milliseconds.
#[derive(Default)]
struct RowSum {
    all: u64,
    call: u64,
    entered: u64,
    estimated: u64,
    entry_texts: Vec<String>,
}

pub fn report(
    history: &History,
    filter: &Filter,
    query: &Breakdown,
    clock: &Clock,
    settings: &Settings,
) -> Result<TimeTable> {
    let keys = Keys::new(history, &query.by, filter, settings)?;
    let customer = query.customer.as_deref().map(|name| keys.customer_named(name)).transpose()?;
    let filter = filter.only(|labels| customer.is_none_or(|name| keys.customer_of(labels.project) == name));
    let filter = filter.visible_in(history);

    let mut sums = BTreeMap::<Vec<String>, RowSum>::new();
    let mut unassigned = 0;
    let mut titles = Vec::new();
    let mut programs = BTreeMap::<String, u64>::new();
    let mut spellings = Spellings::default();
    let project = query.by.iter().position(|&by| by == By::Project);
    let add = |day: DaySums| {
        for RowPart { mut keys, basis, millis, text } in day.shares {
            if let Some(project) = project {
                spellings.unify(&mut keys[project]);
            }
            let description = if query.describe { text } else { None };
            sums.entry(keys).or_default().add(basis, millis, description);
        }
        for (program, millis) in day.untitled_programs {
            *programs.entry(program).or_default() += millis;
        }
        titles.extend(day.titles);
        unassigned += day.unassigned;
    };
    each_day(history, filter.range, |day| DaySums::of(day, &filter, &keys, clock), add)?;

    let (mut rows, total) = rows_of(sums, query);
    if query.describe {
        describe(&mut rows, history, &filter, &keys, clock)?;
    }
    Ok(TimeTable {
        by: query.by.clone(),
        customer: customer.map(String::from),
        total,
        rows,
        unassigned_seconds: seconds(unassigned),
        unassigned_titles: top_titles(&titles, programs)?,
    })
}

impl RowSum {
    fn add(&mut self, basis: Basis, millis: u64, text: Option<String>) {
        self.all += millis;
        match basis {
            Basis::Recorded => {}
            Basis::Call => self.call += millis,
            Basis::Entered => self.entered += millis,
            Basis::Estimated => self.estimated += millis,
        }
        self.entry_texts.extend(text.filter(|text| !self.entry_texts.contains(text)));
    }
}

fn rows_of(sums: BTreeMap<Vec<String>, RowSum>, query: &Breakdown) -> (Vec<TimeRow>, Amount) {
    let millis: Vec<u64> = sums.values().map(|sum| sum.all).collect();
    let (amounts, total) = amounts(&millis, query.round);
    let mut rows = Vec::new();
    for ((keys, sum), amount) in sums.into_iter().zip(amounts) {
        let is_rounded_away = query.round.is_some() && seconds(amount.millis) > 0;
        if amount.seconds + amount.minutes + amount.hundredths > 0 || is_rounded_away {
            rows.push(TimeRow {
                keys,
                amount,
                call_seconds: seconds(sum.call),
                entered_seconds: seconds(sum.entered),
                estimated_seconds: seconds(sum.estimated),
                description: sum.entry_texts,
            });
        }
    }
    rows.sort_by_key(|row| Reverse((row.amount.seconds, row.amount.millis)));
    if let Some(day) = query.by.iter().position(|&by| by == By::Day) {
        rows.sort_by(|a, b| a.keys[day].cmp(&b.keys[day]));
    }
    (rows, total)
}

fn top_titles(titles: &[Tally], programs: BTreeMap<String, u64>) -> Result<Vec<(String, u64)>> {
    let titles = tally::top(titles, Order::Most, TOP_TITLES)?.strings;
    let titles = titles.into_iter().map(|(millis, event)| (event.text.unwrap_or_default(), millis));
    let mut top: Vec<_> = titles.chain(programs).collect();
    top.sort_by_key(|(_, millis)| Reverse(*millis));
    top.retain(|(_, millis)| seconds(*millis) > 0);
    Ok(top.into_iter().take(TOP_TITLES).map(|(title, millis)| (title, seconds(millis))).collect())
}

/// Says what each row's time was spent on, by its done items and commits.
/// One that belongs to no row is left out.
fn describe(
    rows: &mut [TimeRow],
    history: &History,
    filter: &Filter,
    keys: &Keys,
    clock: &Clock,
) -> Result<()> {
    // An event was made in no particular program, so it goes to the largest of the rows that differ only in that.
    let without_app = |row: &[String]| -> Vec<String> {
        row.iter().zip(keys.by).filter(|(_, by)| **by != By::App).map(|(key, _)| fold(key)).collect()
    };
    let mut places = HashMap::default();
    let mut told = HashSet::default();
    for (place, row) in rows.iter().enumerate() {
        places.entry(without_app(&row.keys)).or_insert(place);
        told.extend(row.description.iter().map(|text| (place, text.clone())));
    }

    let telling = filter.only(|labels| matches!(labels.kind, Kind::GitCommit | Kind::Manual(Manual::Done)));
    let newest_first = Events::new(history, telling).collect::<Result<Vec<_>>>()?;
    for event in newest_first.iter().rev() {
        let Some(text) = event.text.as_deref() else { continue };
        let project = event.project.as_deref().unwrap_or_default();
        let branch = event.branch.as_deref().unwrap_or_default();
        let date = clock.date_of(event.millis());
        // Work on a ticket that has no time of its own is in its branch's row, or in the row with no ticket.
        for (branch, naming_text) in [(branch, text), (branch, ""), ("", "")] {
            let piece = PieceOfWork { date, project, branch, app: "", text: naming_text };
            if let Some(&place) = places.get(&without_app(&keys.of(&piece)?)) {
                if told.insert((place, text.to_owned())) {
                    rows[place].description.push(text.to_owned());
                }
                break;
            }
        }
    }
    Ok(())
}
