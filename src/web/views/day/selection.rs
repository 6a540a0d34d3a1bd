//! The side panel for a selected range: its events, and the form that corrects its time.

use anyhow::Result;
use maud::{Markup, html};

use super::{DayView, correction, overview};
use crate::query::{Range, or_none};
use crate::web::charts::MarkShape;
use crate::web::corrections::RefusedForm;
use crate::web::interval::Interval;
use crate::web::link::Link;
use crate::web::parts::paging::PagedEvents;
use crate::web::parts::{self, events};
use crate::web::wording;

/// The fields that narrow a selection to one lane.
const LANE: [&str; 2] = ["project", "folded"];

/// The part of the day that the address selects.
pub fn asked(day: &DayView) -> Result<Option<Interval>> {
    let range = day.visit.clock().range(day.visit.field("since"), day.visit.field("until"), None)?;
    let interval = Interval { start: range.start, end: range.end }.within(day.interval());
    Ok((range != Range::ALL && interval.start <= interval.end).then_some(interval))
}

pub fn panel(day: &DayView, interval: Interval, complaint: Option<&RefusedForm>) -> Result<Markup> {
    let visit = day.visit;
    // A stretch's last event is at its very end, so the end is listed too.
    let mut filter = day.filter.within(Range { start: interval.start, end: interval.end });
    let mut title = wording::span(visit.clock(), interval);
    // In a refused form, `project` is the one that was typed there.
    if complaint.is_none()
        && let Some(project) = visit.field("project")
    {
        filter.project = Some(project.to_owned());
        title += &format!(" in {}", visit.project_name(project));
    } else if visit.has("folded") {
        let naming = filter.naming.clone();
        filter = filter.only(move |labels| day.lanes.is_folded(or_none(naming.shown(labels.project))));
        title += " in other projects";
    }
    if visit.has("only") {
        filter = filter.only(|labels| MarkShape::of_kind(labels.kind).is_some());
    }
    let listing = PagedEvents::of(visit, &filter)?;
    let this = Link::selection(visit, interval).keeping(visit, &LANE).keeping(visit, &["only"]);
    let content = html! {
        (correction::form(day, Some(interval), complaint))
        (overview::entries(day, interval))
        @if complaint.is_none() { (chips(day, interval)) }
        @if listing.events.is_empty() {
            p.quiet { "No such event falls in this time. The same window may have stayed in front." }
        } @else {
            h3 { (listing.summary()) }
            (events::of_one_day(visit, &listing.events, &filter.words, filter.project.is_none()))
            (listing.buttons(&this))
        }
    };
    Ok(frame(day, &title, content))
}

fn chips(day: &DayView, interval: Interval) -> Markup {
    let visit = day.visit;
    let all_projects = Link::selection(visit, interval);
    let in_lane = all_projects.clone().keeping(visit, &LANE);
    let only_marks = visit.has("only");
    let mut chips = vec![
        ("All events", in_lane.clone(), !only_marks),
        ("Highlights", in_lane.with("only", "marks"), only_marks),
    ];
    if LANE.iter().any(|field| visit.has(field)) {
        chips.push(("All projects", all_projects.keeping(visit, &["only"]), false));
    }
    parts::chips("Events to list", chips)
}

/// For time that is entered with nothing selected.
pub fn blank_panel(day: &DayView, complaint: Option<&RefusedForm>) -> Markup {
    frame(day, "Add time", correction::form(day, None, complaint))
}

fn frame(day: &DayView, title: &str, content: Markup) -> Markup {
    html! {
        aside #detail.card.chosen tabindex="0" aria-labelledby="chosen" {
            header {
                h2 #chosen { (title) }
                span.actions { a href=(day.link()) data-key="Escape" { "Close" } }
            }
            (content)
        }
    }
}
