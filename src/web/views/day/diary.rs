//! The day's stretches of work, as the diary tells them.

use maud::{Markup, html};

use super::DayView;
use crate::query::days::Stretch;
use crate::report::describe::describe;
use crate::report::diary::estimated_part;
use crate::report::when;
use crate::text::count;
use crate::web::interval::Interval;
use crate::web::link::Link;
use crate::web::parts::events;
use crate::web::{parts, wording};

const BRANCHES: usize = 3;
const NAME_BYTES: usize = 160;

pub fn card(day: &DayView) -> Markup {
    let is_main =
        |stretch: &&Stretch| !stretch.highlights.is_empty() || !day.lanes.is_folded(&stretch.project);
    let (main, small): (Vec<_>, Vec<_>) = day.stretches.iter().partition(is_main);
    let list =
        |stretches: &[&Stretch]| html! { ol.stretches { @for one in stretches { (stretch(day, one)) } } };
    let body = html! {
        (list(&main))
        @if !small.is_empty() {
            details { summary { (count(small.len(), "stretch")) " in other projects" } (list(&small)) }
        }
    };
    parts::card("The day’s work", html! {}, body)
}

fn stretch(day: &DayView, stretch: &Stretch) -> Markup {
    let visit = day.visit;
    // The diary ends a day at its last millisecond, and we at midnight.
    let end = if stretch.end == day.filter.range.end { day.interval().end } else { stretch.end };
    let interval = Interval { start: stretch.start, end }.within(day.interval());
    let link = Link::selection(visit, interval).with_text(visit, "project", Some(&stretch.project));
    let untold = stretch.untold.len();
    let files: Vec<_> =
        stretch.main_files.iter().map(|change| describe(&visit.voice(), change).text).collect();
    html! {
        li.(visit.colour(&stretch.project)) {
            div.about {
                a.time href=(link) { (wording::span(visit.clock(), interval)) }
                (parts::project(visit, &stretch.project))
                @for branch in stretch.branches.iter().take(BRANCHES) {
                    code { (visit.show(branch, NAME_BYTES)) }
                }
                @if stretch.active_seconds > 0 {
                    span.amount {
                        (when::length(stretch.active_seconds))
                        (estimated_part(stretch.active_seconds, stretch.estimated_seconds))
                    }
                }
            }
            ul {
                @for event in &stretch.highlights { li { (events::cells(visit, event)) } }
                @if untold > 0 {
                    li { span {} a.quiet href=(link.clone().with("only", "marks")) { "and " (untold) " more" } }
                }
                @if !files.is_empty() {
                    li {
                        span.kind { "files" }
                        span.text.quiet {
                            (files.join(", "))
                            @if stretch.file_count > files.len() {
                                " and " (stretch.file_count - files.len()) " more"
                            }
                        }
                    }
                }
                @for title in &stretch.main_windows {
                    li { span.kind { "window" } span.text.quiet { (visit.show(title, NAME_BYTES)) } }
                }
            }
        }
    }
}
