//! Active time as a timeline.

use anyhow::Result;

use super::day::{CountedDay, each_day};
use super::keys::Spellings;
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
}

/// The active time in the filter's range and project, in time order.
pub fn stints(history: &History, filter: &Filter) -> Result<Vec<Stint>> {
    let filter = &filter.in_visible_projects(history);
    let mut all: Vec<Stint> = Vec::new();
    let mut spellings = Spellings::default();
    let join = |of_day: Vec<Stint>| {
        for mut stint in of_day {
            spellings.unify(&mut stint.project);
            append(&mut all, stint);
        }
    };
    each_day(history, filter, |day| Ok(stints_of(&day, filter)), join)?;
    Ok(all)
}

fn stints_of(day: &CountedDay, filter: &Filter) -> Vec<Stint> {
    let projects: Vec<&str> = day.labels.iter().map(|labels| filter.project_name(labels.project)).collect();
    let mut stints = Vec::new();
    for span in &day.spans {
        let project = projects[span.named_by as usize].to_owned();
        let text = day.entry_of(span).and_then(|entry| entry.text.clone());
        append(&mut stints, Stint { start: span.start, end: span.end, project, basis: span.basis, text });
    }
    stints
}

/// Lengthens the last stint if `next` goes on with it.
fn append(stints: &mut Vec<Stint>, next: Stint) {
    if let Some(last) = stints.last_mut()
        && (last.end, &last.project, last.basis, &last.text)
            == (next.start, &next.project, next.basis, &next.text)
    {
        last.end = next.end;
    } else {
        stints.push(next);
    }
}
