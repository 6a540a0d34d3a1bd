//! Events as the rows of a list. A row's text opens the event whole, and its time leads to the timeline.

use maud::{Markup, html};

use crate::event::{Event, Kind, MINUTE_MS};
use crate::query::Words;
use crate::query::words::Marker;
use crate::report::describe::{TEXT_BYTES, Tone, commit_hash, describe};
use crate::report::events::fold;
use crate::report::excerpt::pieces;
use crate::report::when;
use crate::web::charts::MarkShape;
use crate::web::interval::Interval;
use crate::web::link::Link;
use crate::web::visit::Visit;
use crate::web::wording::long_date;

/// How much around an event its link to the timeline selects.
const CONTEXT_MS: i64 = 10 * MINUTE_MS;

/// Events, which are newest first, under their days. Each row shows where it has the `words` of a search.
pub fn by_day(visit: &Visit, events: &[Event], words: &Words) -> Markup {
    let date = |event: &Event| visit.clock().date_of(event.millis());
    html! {
        @for day in events.chunk_by(|a, b| date(a) == date(b)) {
            h3.date { a href=(Link::day(date(&day[0]))) { (long_date(date(&day[0]))) } }
            (of_one_day(visit, day, words, true))
        }
    }
}

/// Repeats are folded.
pub fn of_one_day(visit: &Visit, events: &[Event], words: &Words, names_projects: bool) -> Markup {
    let (lines, _) = fold(&visit.voice(), events, words, usize::MAX);
    html! {
        ol.events {
            @for line in lines {
                @let hour = when::hour(visit.clock(), line.latest.millis());
                @let text = if words.is_empty() {
                    text(visit, line.latest)
                } else {
                    marked(&line.description.text, words)
                };
                li id=(anchor(line.latest)) tabindex="-1" {
                    (row(visit, line.latest, &hour, text, line.times))
                    @if names_projects { (project(visit, line.latest)) }
                }
            }
        }
    }
}

/// Events in the order given, each with its date. The rows have no ids, since a commit may stand under several turns.
pub fn dated(visit: &Visit, events: &[Event]) -> Markup {
    html! { ol.events { @for event in events { li { (dated_row(visit, event, text(visit, event), 1)) } } } }
}

/// `times` counts the event and those that read the same.
pub fn dated_row(visit: &Visit, event: &Event, text: Markup, times: usize) -> Markup {
    row(visit, event, &when::moment(visit.clock(), event.millis()), text, times)
}

fn row(visit: &Visit, event: &Event, time: &str, text: Markup, times: usize) -> Markup {
    let link = Link::event(visit, event).keeping(visit, &["q"]);
    html! {
        a.time href=(in_timeline(visit, event)) { (time) }
        (label(visit, event))
        a.text href=(link) { (text) @if times > 1 { " " small { "×" (times) } } }
    }
}

/// What ends the row in a list of several projects.
pub fn project(visit: &Visit, event: &Event) -> Markup {
    html! { @if event.project.is_some() { (super::project(visit, visit.project_of(event))) } }
}

/// The label and the text of an event, for a list with columns of its own.
pub fn cells(visit: &Visit, event: &Event) -> Markup {
    html! { (label(visit, event)) a.text href=(Link::event(visit, event)) { (text(visit, event)) } }
}

/// The event's day, with the event in focus among those around it.
pub fn in_timeline(visit: &Visit, event: &Event) -> Link {
    let date = visit.clock().date_of(event.millis());
    let around = Interval { start: event.millis(), end: event.millis() }.widened(CONTEXT_MS);
    let link = Link::selection(visit, around.within(visit.clock().days(date, date).into()));
    link.with_text(visit, "project", Some(visit.project_of(event))).at(anchor(event))
}

/// Another writer's id may hold anything, so it is hashed.
fn anchor(event: &Event) -> String {
    let hash = twox_hash::XxHash3_64::oneshot_with_seed(event.millis().unsigned_abs(), event.id.as_bytes());
    format!("event-{hash:x}")
}

fn label(visit: &Visit, event: &Event) -> Markup {
    let description = describe(&visit.voice(), event);
    let class = MarkShape::of(event).map_or("plain", MarkShape::class);
    html! { span.kind.(class).failed[description.tone == Tone::Failure] { (description.label) } }
}

fn text(visit: &Visit, event: &Event) -> Markup {
    if event.kind() == Kind::GitCommit {
        let subject = visit.show(event.text(), TEXT_BYTES);
        return html! { (subject) " " span.hash { (commit_hash(&visit.voice(), event)) } };
    }
    let text = describe(&visit.voice(), event).text;
    // A link needs something to click.
    html! { @if text.is_empty() { span.quiet { "Details" } } @else { (text) } }
}

/// A text that is safe to show, with its matches marked.
pub fn marked(text: &str, marker: &dyn Marker) -> Markup {
    html! { @for (piece, is_match) in pieces(text, marker) { @if is_match { mark { (piece) } } @else { (piece) } } }
}
