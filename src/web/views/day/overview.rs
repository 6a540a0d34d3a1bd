//! The side panel while nothing is selected: time that needs a project, the user's entries, and the shares.

use anyhow::Result;
use maud::{Markup, html};

use super::unassigned::{self, Unassigned};
use super::{DayView, correction};
use crate::query::time::{self, By, EnteredRange};
use crate::query::{Filter, NO_PROJECT, Range, overview};
use crate::report::when;
use crate::text::same_name;
use crate::web::interval::Interval;
use crate::web::link::Link;
use crate::web::visit::Visit;
use crate::web::{parts, wording};

const TEXT_BYTES: usize = 200;

pub fn panel(day: &DayView) -> Result<Markup> {
    let runs = unassigned::runs(&day.stints);
    let saved = day.entries.iter().find(|entry| day.visit.field("saved") == Some(&entry.id));
    Ok(html! {
        aside #detail.card tabindex="0" aria-label="The day in short" {
            @if let Some(entry) = saved {
                div.message.good {
                    p #saved {
                        "Saved " (wording::span(day.visit.clock(), entry.into())) ": "
                        (entry_words(day.visit, entry))
                    }
                    (correction::undo(day, entry, true))
                    @if let Some(doubt) = mistyped(day.visit, entry)? { p { (doubt) } }
                }
            } @else if day.visit.fields.has("undone") {
                div.message.good tabindex="-1" autofocus {
                    p { "Undone. The time is as it was before that entry." }
                }
            }
            @if !runs.is_empty() {
                section { h2 { "Needs a project" } ul.offers { @for run in &runs { (offer(day, run)?) } } }
            }
            (entries(day, day.interval()))
            section { h2 { "Time by project" } (parts::shares::list(day.visit, &day.palette, &day.hours)) }
        }
    })
}

/// A warning if the entry's project is known from nothing but this entry, since its name may be mistyped.
fn mistyped(visit: &Visit, entry: &EnteredRange) -> Result<Option<String>> {
    let Some(project) = &entry.project else { return Ok(None) };
    let events = visit.events(Filter::in_project(&visit.everything().naming, project)).up_to(2)?;
    if events.len() != 1 {
        return Ok(None);
    }
    let others = visit.project_names().iter().map(String::as_str).filter(|name| !same_name(name, project));
    let closest = overview::closest(others, project).into_iter().next();
    Ok(closest
        .map(|name| format!("That project is new. The closest known one is {}.", visit.project_name(&name))))
}

fn offer(day: &DayView, run: &Unassigned) -> Result<Markup> {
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
                            (correction::undo(day, entry, false))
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
