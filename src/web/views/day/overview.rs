//! The side panel while nothing is selected: time that needs a project, the user's entries, and the shares.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use maud::{Markup, html};

use super::{DayView, correction};
use crate::event::MINUTE_MS;
use crate::query::time::{self, Basis, By, EnteredRange, Stint};
use crate::query::{NO_PROJECT, Range};
use crate::report::describe::TEXT_BYTES;
use crate::report::when;
use crate::web::corrections::{EntryChange, MadeCorrection, RESTORE, UNDO};
use crate::web::interval::Interval;
use crate::web::link::Link;
use crate::web::visit::Visit;
use crate::web::{parts, wording};

const SHORTEST_RUN_MS: i64 = 5 * MINUTE_MS;
/// A run goes on past a glance elsewhere, but one click must not replace much of another project's time.
const LONGEST_GLANCE_MS: i64 = MINUTE_MS;
const SMALLEST_OWN_PART: f64 = 0.9;
/// The work this near to a run tells what it may have been for.
const NEIGHBOURHOOD_MS: i64 = 45 * MINUTE_MS;
const SUGGESTIONS: usize = 2;

pub fn panel(day: &DayView, made: Option<&MadeCorrection>) -> Result<Markup> {
    let runs = unassigned_runs(&day.stints);
    let banner = made.and_then(|made| banner(day, made));
    Ok(html! {
        aside #detail.card.result[banner.is_some()] tabindex="0" aria-label="The day in short" {
            @if let Some(banner) = banner { (banner) }
            @if !runs.is_empty() {
                section { h2 { "Needs a project" } ul.offers { @for run in &runs { (offer(day, run)?) } } }
            }
            (entries(day, day.interval()))
            section { h2 { "Time by project" } (parts::shares::list(day.visit, &day.hours)) }
        }
    })
}

/// Names the correction, and offers to take it back. The focus goes to the words, so that one more Enter does nothing.
fn banner(day: &DayView, made: &MadeCorrection) -> Option<Markup> {
    let entry = &made.entry;
    let (verb, button) = match made.change {
        EntryChange::Erased => ("Undone. Erased", correction::button(day, RESTORE, entry)),
        // It has been forgotten since, on the command line.
        _ if !day.entries.contains(entry) => return None,
        EntryChange::Saved => ("Saved", correction::button(day, UNDO, entry)),
        EntryChange::Restored => ("Restored", correction::button(day, UNDO, entry)),
    };
    Some(html! {
        div.message.good role="status" tabindex="-1" autofocus {
            p { (verb) " " (wording::span(day.visit.clock(), entry.into())) ": " (entry_words(day.visit, entry)) }
            (button)
            @for notice in &made.notices { p.notes { (day.visit.show(notice, usize::MAX)) } }
        }
    })
}

fn offer(day: &DayView, run: &UnassignedRun) -> Result<Markup> {
    let link = Link::selection(day.visit, run.interval);
    let other = html! { a.button.small href=(link.clone().with("correct", 1)) { "Other…" } };
    Ok(html! {
        li {
            div.about {
                a.time href=(link) { (wording::span(day.visit.clock(), run.interval)) }
                @if run.is_call { span.tag.call { "Call" } }
                @if let Some(title) = main_title(day, run.interval)? {
                    span.text { (day.visit.show(&title, TEXT_BYTES)) }
                }
                span.amount { (when::length(run.interval.seconds())) }
            }
            (correction::one_click(day, run.interval, &run.likely_projects(&day.stints), other))
        }
    })
}

/// The window in which most of the interval's time with no project went.
fn main_title(day: &DayView, interval: Interval) -> Result<Option<String>> {
    let visit = day.visit;
    let filter = day.filter.within(Range { start: interval.start, end: interval.end - 1 });
    let query = time::Breakdown::by(&[By::Project]);
    let report = time::report(visit.history(), &filter, &query, visit.clock(), &visit.config().settings)?;
    Ok(report.unassigned_titles.into_iter().next().map(|(title, _)| title))
}

/// The entries that overlap the interval, each with its undo.
pub fn entries(day: &DayView, interval: Interval) -> Markup {
    let mut entries: Vec<_> =
        day.entries.iter().filter(|entry| interval.within((*entry).into()).millis() > 0).collect();
    entries.sort_by_key(|entry| entry.start);
    html! {
        @if !entries.is_empty() {
            section {
                h2 { "Entered by you" }
                ul.offers {
                    @for entry in entries {
                        li.entry {
                            p {
                                span.time { (wording::span(day.visit.clock(), entry.into())) } " "
                                (entry_words(day.visit, entry))
                            }
                            (correction::button(day, UNDO, entry))
                        }
                    }
                }
            }
        }
    }
}

/// `billing-api, Sprint planning`, or `Not work`.
pub fn entry_words(visit: &Visit, entry: &EnteredRange) -> String {
    let mut words = if entry.off {
        "Not work".to_owned()
    } else {
        visit.project_name(entry.project.as_deref().unwrap_or(NO_PROJECT))
    };
    if let Some(text) = &entry.text {
        words += &format!(", {}", visit.show(text, TEXT_BYTES));
    }
    words
}

/// A run of time with no project that is worth a question.
#[derive(Debug, PartialEq)]
struct UnassignedRun {
    interval: Interval,
    is_call: bool,
    unassigned_ms: i64,
}

/// `stints` are a day's, in time order.
fn unassigned_runs(stints: &[Stint]) -> Vec<UnassignedRun> {
    let mut runs = Vec::<UnassignedRun>::new();
    for stint in stints.iter().filter(|stint| stint.project == NO_PROJECT && stint.basis != Basis::Entered) {
        let interval = Interval::from(stint);
        let next =
            UnassignedRun { interval, is_call: stint.basis == Basis::Call, unassigned_ms: interval.millis() };
        match runs.last_mut() {
            Some(run) if run.goes_on_with(&next) => {
                run.interval.end = next.interval.end;
                run.unassigned_ms += next.unassigned_ms;
            }
            _ => runs.push(next),
        }
    }
    runs.retain(|run| run.unassigned_ms >= SHORTEST_RUN_MS);
    runs
}

impl UnassignedRun {
    fn goes_on_with(&self, next: &Self) -> bool {
        let own_part = (self.unassigned_ms + next.unassigned_ms) as f64
            / (next.interval.end - self.interval.start) as f64;
        self.is_call == next.is_call
            && next.interval.start - self.interval.end <= LONGEST_GLANCE_MS
            && own_part >= SMALLEST_OWN_PART
    }

    /// The projects with the most time just before and after it.
    fn likely_projects<'a>(&self, stints: &'a [Stint]) -> Vec<&'a str> {
        let near = self.interval.widened(NEIGHBOURHOOD_MS);
        let mut sums = BTreeMap::<&str, (i64, i64)>::new();
        for stint in stints.iter().filter(|stint| stint.project != NO_PROJECT) {
            let (nearby, all_day) = sums.entry(&stint.project).or_default();
            let interval = Interval::from(stint);
            *nearby += interval.within(near).millis();
            *all_day += interval.millis();
        }
        let mut ranked = Vec::from_iter(sums);
        // A few glances nearby say less than hours elsewhere in the day.
        ranked.sort_by_key(|(_, (nearby, all_day))| Reverse((nearby / SHORTEST_RUN_MS, *all_day)));
        ranked.into_iter().take(SUGGESTIONS).map(|(project, _)| project).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// From each stint's project and seconds, end to end.
    fn stints(plan: &[(&str, i64)]) -> Vec<Stint> {
        let mut end = 0;
        let stint = |&(project, seconds): &(&str, i64)| {
            let start = end;
            end += seconds * 1000;
            Stint { start, end, project: project.to_owned(), basis: Basis::Recorded, text: None }
        };
        plan.iter().map(stint).collect()
    }

    #[test]
    fn a_run_outlasts_a_glance_but_not_real_work() {
        let day =
            stints(&[(NO_PROJECT, 300), ("api", 10), (NO_PROJECT, 300), ("site", 900), (NO_PROJECT, 60)]);
        let runs = unassigned_runs(&day);
        assert_eq!(
            Vec::from_iter(runs.iter().map(|run| run.interval)),
            [Interval { start: 0, end: 610_000 }]
        );
        assert_eq!(runs[0].likely_projects(&day), ["site", "api"]);
    }

    #[test]
    fn switching_to_and_fro_is_no_run() {
        assert_eq!(unassigned_runs(&stints(&[(NO_PROJECT, 20), ("api", 40)].repeat(60))), []);
    }
}
