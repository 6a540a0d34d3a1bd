//! The time report by day and project, in the shape that the charts read.
//!
//! Milliseconds are added up first and rounded once, so any part equals what `time` says of that period.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use jiff::civil::Date;
use maud::{Markup, html};

use super::visit::Visit;
use crate::query::Filter;
use crate::query::time::{self, By, Length};
use crate::report;

pub struct Hours {
    /// Each day's projects, with their milliseconds.
    days: BTreeMap<Date, Vec<(String, u64)>>,
    pub whole: Shares,
    /// The windows in which most of the time with no project went, with their seconds.
    pub unassigned_titles: Vec<(String, u64)>,
    estimated_seconds: u64,
}

/// How some time was shared among projects.
#[derive(Default)]
pub struct Shares {
    /// The largest first.
    pub projects: Vec<Share>,
    pub total: Length,
}

#[derive(Clone, Default)]
pub struct Share {
    pub project: String,
    pub length: Length,
}

impl Hours {
    pub fn of(visit: &Visit, filter: &Filter) -> Result<Self> {
        let query = time::Breakdown::by(&[By::Day, By::Project]);
        let report = time::report(visit.history(), filter, &query, visit.clock(), &visit.config().settings)?;
        let mut days = BTreeMap::<Date, Vec<_>>::new();
        let estimated_seconds = report.rows.iter().map(|row| row.estimated_seconds).sum();
        for row in report.rows {
            if let [date, project] = &row.keys[..] {
                days.entry(date.parse()?).or_default().push((project.clone(), row.length.millis));
            }
        }
        let whole = Shares::of(days.values().flatten());
        Ok(Self { days, whole, estimated_seconds, unassigned_titles: report.unassigned_titles })
    }

    /// Each day's shares, rounded as by `time --by day`, so that the days add up to the whole.
    pub fn by_day(&self) -> BTreeMap<Date, Shares> {
        let (lengths, _) = time::lengths(&Vec::from_iter(self.totals()), None);
        let day = |((date, projects), total): ((&Date, &Vec<_>), Length)| {
            let mut shares = Shares::of(projects.iter());
            // The minute by which that rounding may differ from the day's own goes to its largest project.
            let largest = &mut shares.projects[0].length;
            largest.minutes = (largest.minutes + total.minutes).saturating_sub(shares.total.minutes);
            (*date, Shares { total, ..shares })
        };
        self.days.iter().zip(lengths).map(day).collect()
    }

    pub fn between(&self, first: Date, last: Date) -> Shares {
        Shares::of(self.days.range(first..=last).flat_map(|(_, projects)| projects))
    }

    /// The milliseconds of each day with any active time.
    pub fn totals(&self) -> impl Iterator<Item = u64> {
        self.days.values().map(|projects| projects.iter().map(|(_, millis)| millis).sum())
    }

    /// Says how much of the time is estimated, if any is.
    pub fn estimate_note(&self) -> Markup {
        let seconds = self.estimated_seconds;
        html! {
            @if seconds > 0 {
                p.quiet { (report::when::length(seconds)) " of these hours are estimated from prompts and commands." }
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.days.is_empty()
    }
}

impl Shares {
    fn of<'a>(parts: impl Iterator<Item = &'a (String, u64)>) -> Self {
        let mut sums = BTreeMap::<&str, u64>::new();
        for (project, millis) in parts {
            *sums.entry(project).or_default() += millis;
        }
        let (lengths, total) = time::lengths(&Vec::from_iter(sums.values().copied()), None);
        let share = |(project, length): (&str, Length)| Share { project: project.to_owned(), length };
        let mut projects: Vec<_> = sums.into_keys().zip(lengths).map(share).collect();
        projects.sort_by_key(|share| Reverse(share.length.millis));
        Self { projects, total }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.projects.iter().map(|share| share.project.as_str())
    }

    pub fn millis_of(&self, project: &str) -> u64 {
        self.projects.iter().find(|share| share.project == project).map_or(0, |share| share.length.millis)
    }

    /// The total, in words.
    pub fn length(&self) -> String {
        self.length_of(&self.projects)
    }

    /// Some of the shares together, in words. Those of all parts add up to the total as it is shown.
    pub fn length_of<'a>(&self, shares: impl IntoIterator<Item = &'a Share>) -> String {
        report::time::length(&shares.into_iter().map(|share| share.length).sum(), &self.total)
    }
}
