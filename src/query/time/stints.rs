//! Active time as a timeline.

use anyhow::Result;
use itertools::Itertools;

use super::day::{CountedDay, each_day};
use super::keys::Spellings;
use super::lengths::seconds;
use super::spans::Basis;
use crate::query::Filter;
use crate::store::History;

/// An unbroken stretch of active time on one project. In milliseconds, with the end left out.
#[derive(Clone, Debug, PartialEq)]
pub struct Stint {
    pub start: i64,
    pub end: i64,
    pub project: String,
    pub basis: Basis,
    /// An entry's text.
    pub text: Option<String>,
}

impl Stint {
    pub fn millis(&self) -> u64 {
        self.end.abs_diff(self.start)
    }

    pub fn seconds(&self) -> u64 {
        seconds(self.millis())
    }
}

/// The active time in the filter's range and project, in time order.
pub fn stints(history: &History, filter: &Filter) -> Result<Vec<Stint>> {
    let of_day = |day: CountedDay| {
        Ok(joined(day.spans.iter().map(|span| {
            let project = filter.project_name(day.labels[span.named_by as usize].project).to_owned();
            let text = day.entry_of(span).and_then(|entry| entry.text.clone());
            Stint { start: span.start, end: span.end, project, basis: span.basis, text }
        })))
    };
    let mut spellings = Spellings::default();
    let all = each_day(history, filter, of_day)?.into_iter().flatten();
    Ok(joined(all.update(|stint| spellings.unify(&mut stint.project))))
}

fn joined(stints: impl Iterator<Item = Stint>) -> Vec<Stint> {
    let mut joined: Vec<Stint> = Vec::new();
    for next in stints {
        if let Some(last) = joined.last_mut()
            && (last.end, &last.project, last.basis, &last.text)
                == (next.start, &next.project, next.basis, &next.text)
        {
            last.end = next.end;
        } else {
            joined.push(next);
        }
    }
    joined
}
