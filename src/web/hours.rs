//! The time report by day and project, in the shape that the charts read.
//!
//! Milliseconds are added up first and rounded once, so any part equals what `time` says of that period.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use jiff::civil::Date;
use maud::{Markup, html};

use super::visit::Visit;
use crate::query::time::{self, By, Length};
use crate::report;
use crate::text::same_name;

/// Each day's projects, with their milliseconds.
pub type Days = BTreeMap<Date, Vec<(String, u64)>>;

pub struct Hours {
    pub days: Days,
    pub whole: Shares,
    /// The windows in which most of the time with no project went, with their seconds.
    pub unassigned_titles: Vec<(String, u64)>,
    /// The seconds that are only estimated, by project, once for each day.
    estimated: Vec<(String, u64)>,
}

/// How some time was shared among projects.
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
    pub fn of(visit: &Visit, first: Date, last: Date) -> Result<Self> {
        let filter = visit.everything().within(visit.clock().days(first, last));
        let query = time::Breakdown::by(&[By::Day, By::Project]);
        let report = time::report(visit.history(), &filter, &query, visit.clock(), &visit.config().settings)?;
        let mut days = Days::new();
        let mut estimated = Vec::new();
        for row in report.rows {
            if let [date, project] = &row.keys[..] {
                days.entry(date.parse()?).or_default().push((project.clone(), row.length.millis));
                estimated.push((project.clone(), row.estimated_seconds));
            }
        }
        let whole = Shares::of(days.values().flatten());
        Ok(Self { days, whole, estimated, unassigned_titles: report.unassigned_titles })
    }

    /// Only one project's part of them.
    pub fn of_project(mut self, project: &str) -> Self {
        self.days.retain(|_, projects| {
            projects.retain(|(name, _)| same_name(project, name));
            !projects.is_empty()
        });
        self.estimated.retain(|(name, _)| same_name(project, name));
        Self { whole: Shares::of(self.days.values().flatten()), ..self }
    }

    pub fn between(&self, first: Date, last: Date) -> Shares {
        Shares::of(self.days.range(first..=last).flat_map(|(_, projects)| projects))
    }

    /// The days with any active time, and their milliseconds.
    pub fn totals(&self) -> impl Iterator<Item = (Date, u64)> {
        self.days.iter().map(|(date, projects)| (*date, projects.iter().map(|(_, millis)| millis).sum()))
    }

    /// Says how much of the time is estimated, if any is.
    pub fn estimate_note(&self) -> Markup {
        let seconds: u64 = self.estimated.iter().map(|(_, seconds)| seconds).sum();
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
