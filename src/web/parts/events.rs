//! Events as the rows of a list. A row's text opens the event whole, and its time leads to the timeline.

use maud::{Markup, html};

use crate::event::{Event, Kind, MINUTE_MS};
use crate::query::Words;
use crate::report::describe::{TEXT_BYTES, Tone, commit_hash, describe};
use crate::report::events::fold_matches;
use crate::report::excerpt::Excerpt;
use crate::report::when;
use crate::web::charts::MarkShape;
use crate::web::interval::Interval;
use crate::web::link::Link;
use crate::web::palette::Palette;
use crate::web::visit::Visit;
use crate::web::wording::long_date;

/// How much around an event its link to the timeline selects.
const CONTEXT_MS: i64 = 10 * MINUTE_MS;

pub struct EventList<'a> {
    visit: &'a Visit<'a>,
    palette: &'a Palette,
    pub names_projects: bool,
    /// The words of a search. Each row shows where it has them.
    pub words: Words,
}

impl<'a> EventList<'a> {
    pub fn new(visit: &'a Visit<'a>, palette: &'a Palette) -> Self {
        Self { visit, palette, names_projects: true, words: Words::default() }
    }

    /// Events, which are newest first, under their days and with repeats folded.
    pub fn by_day(&self, events: &[Event]) -> Markup {
        let date = |event: &Event| self.visit.clock().date_of(event.millis());
        html! {
            @for day in events.chunk_by(|a, b| date(a) == date(b)) {
                h3.date { a href=(Link::day(date(&day[0]))) { (long_date(date(&day[0]))) } }
                (self.of_one_day(day))
            }
        }
    }

    pub fn of_one_day(&self, events: &[Event]) -> Markup {
        let (lines, _) = fold_matches(&self.visit.voice(), events, &self.words, usize::MAX);
        html! {
            ol.events {
                @for line in lines {
                    @let hour = when::hour(self.visit.clock(), line.latest.millis());
                    @let text = if self.words.is_empty() {
                        text(self.visit, line.latest)
                    } else {
                        marked(&Excerpt::marked(line.description.text, &self.words))
                    };
                    li id=(anchor(line.latest)) tabindex="-1" { (self.row(line.latest, &hour, text, line.times)) }
                }
            }
        }
    }

    /// Events in the order given, each with its date.
    pub fn dated(&self, events: &[Event]) -> Markup {
        html! { ol.events { @for event in events { (self.dated_row(event, text(self.visit, event), 1)) } } }
    }

    /// `times` counts the event and those that read the same. The row has no id, since a commit may stand under several turns.
    pub fn dated_row(&self, event: &Event, text: Markup, times: usize) -> Markup {
        html! { li { (self.row(event, &when::moment(self.visit.clock(), event.millis()), text, times)) } }
    }

    fn row(&self, event: &Event, time: &str, text: Markup, times: usize) -> Markup {
        let visit = self.visit;
        let link = Link::event(visit, event).keeping(visit, &["q"]);
        html! {
            a.time href=(in_timeline(visit, event)) { (time) }
            (label(visit, event))
            a.text href=(link) { (text) @if times > 1 { " " small { "×" (times) } } }
            @if self.names_projects && event.project.is_some() {
                (self.palette.label(visit, visit.project_of(event)))
            }
        }
    }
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
    format!(
        "event-{:x}",
        twox_hash::XxHash3_64::oneshot_with_seed(event.millis().unsigned_abs(), event.id.as_bytes())
    )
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

pub fn marked(Excerpt { text, marks }: &Excerpt) -> Markup {
    let ends = [0].into_iter().chain(marks.iter().map(|mark| mark.end));
    html! {
        @for (done, mark) in ends.zip(marks) { (text[done..mark.start]) mark { (text[mark.clone()]) } }
        (text[marks.last().map_or(0, |mark| mark.end)..])
    }
}
