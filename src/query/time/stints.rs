//! Active time as a timeline.

use anyhow::Result;

use super::day::{CountedDay, each_day};
use super::keys::{Spellings, project_key};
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
    fn goes_on_with(&self, start: i64, project: &str, basis: Basis, text: Option<&str>) -> bool {
        self.end == start && self.basis == basis && self.project == project && self.text.as_deref() == text
    }
}

/// The active time in the filter's range and project, in time order.
pub fn stints(history: &History, filter: &Filter) -> Result<Vec<Stint>> {
    let mut all: Vec<Stint> = Vec::new();
    let mut spellings = Spellings::default();
    let join = |of_day: Vec<Stint>| {
        for mut stint in of_day {
            spellings.unify(&mut stint.project);
            match all.last_mut() {
                Some(last)
                    if last.goes_on_with(stint.start, &stint.project, stint.basis, stint.text.as_deref()) =>
                {
                    last.end = stint.end;
                }
                _ => all.push(stint),
            }
        }
    };
    each_day(history, filter.range, |day| Ok(stints_of(&day, filter)), join)?;
    Ok(all)
}

fn stints_of(day: &CountedDay, filter: &Filter) -> Vec<Stint> {
    let wanted = day.wanted(filter);
    let projects: Vec<&str> = day.labels.iter().map(|labels| project_key(labels.project, filter)).collect();
    let mut stints: Vec<Stint> = Vec::new();
    for span in day.spans.iter().filter(|span| wanted[span.named_by as usize]) {
        let project = projects[span.named_by as usize];
        let text = day.entry_of(span).and_then(|entry| entry.text.as_deref());
        match stints.last_mut() {
            Some(last) if last.goes_on_with(span.start, project, span.basis, text) => last.end = span.end,
            _ => stints.push(Stint {
                start: span.start,
                end: span.end,
                project: project.to_owned(),
                basis: span.basis,
                text: text.map(String::from),
            }),
        }
    }
    stints
}
