//! One day: its timeline and diary, and beside them either an overview or whatever is selected.

mod bands;
mod correction;
mod diary;
mod overview;
mod selection;
mod timeline;

use anyhow::Result;
use axum::http::StatusCode;
use jiff::ToSpan;
use jiff::civil::Date;
use maud::{Markup, html};

use self::timeline::{Lanes, marks};
use super::welcome;
use crate::event::Event;
use crate::query::days::{self, Stretch};
use crate::query::time::{self, EnteredRange, Stint};
use crate::query::{Filter, Range, is_work};
use crate::report::diary::abridge;
use crate::text::count;
use crate::web::charts::MarkShape;
use crate::web::corrections::{MadeCorrection, RefusedForm};
use crate::web::hours::Hours;
use crate::web::interval::Interval;
use crate::web::layout::HtmlPage;
use crate::web::link::Link;
use crate::web::visit::Visit;
use crate::web::{parts, wording};

/// All that the parts of this view draw.
struct DayView<'a> {
    visit: &'a Visit<'a>,
    date: Date,
    filter: Filter<'a>,
    hours: Hours,
    stints: Vec<Stint>,
    entries: Vec<EnteredRange>,
    /// The marks and the stretches are in time order.
    marks: Vec<Event>,
    stretches: Vec<Stretch>,
    lanes: Lanes,
}

/// The first page. An empty today would tell less than the last day of work.
pub fn latest(visit: &Visit, made: Option<&MadeCorrection>) -> Result<HtmlPage> {
    let so_far = visit.everything().only(is_work).within(Range::until(visit.clock().now.as_millisecond()));
    let last_worked = visit.events(so_far).first()?.map(|event| visit.clock().date_of(event.millis()));
    let date = visit.date()?.or(last_worked).unwrap_or(visit.clock().today());
    DayView::gather(visit, date)?.page(made, None)
}

pub fn show(visit: &Visit, made: Option<&MadeCorrection>) -> Result<HtmlPage> {
    DayView::gather(visit, visit.date_or_today()?)?.page(made, None)
}

/// The day again, with the form as it was posted and what is wrong with it.
pub fn refused(visit: &Visit, refusal: &RefusedForm) -> Result<HtmlPage> {
    let page = DayView::gather(visit, visit.date_or_today()?)?.page(None, Some(refusal))?;
    Ok(page.with_status(StatusCode::BAD_REQUEST))
}

impl<'a> DayView<'a> {
    fn gather(visit: &'a Visit<'a>, date: Date) -> Result<Self> {
        let filter = visit.everything().within(visit.clock().days(date, date));
        let hours = Hours::of(visit, &filter)?;
        let stints = time::stints(visit.history(), &filter)?;
        let entries = time::entries(visit.history(), filter.range)?;
        let has_mark = filter.only(|labels| MarkShape::of_kind(labels.kind).is_some());
        let marks = visit.events(has_mark).oldest_first()?;
        let told = days::days(visit.history(), &filter, visit.clock(), abridge).next().transpose()?;
        let mut stretches = told.map(|day| day.stretches).unwrap_or_default();
        stretches.sort_by_key(|stretch| stretch.start);
        let marked: Vec<_> = marks.iter().map(|mark| visit.project_of(mark)).collect();
        let lanes = Lanes::new(&hours.whole.projects, &marked, !visit.has("lanes"));
        Ok(Self { visit, date, filter, hours, stints, entries, marks, stretches, lanes })
    }

    fn interval(&self) -> Interval {
        self.filter.range.into()
    }

    /// This day with nothing selected.
    fn link(&self) -> Link {
        Link::day(self.date).keeping(self.visit, &["lanes"])
    }

    fn page(&self, made: Option<&MadeCorrection>, complaint: Option<&RefusedForm>) -> Result<HtmlPage> {
        let title = wording::long_date(self.date);
        let selected = selection::asked(self)?;
        let panel = match (selected, complaint) {
            (Some(interval), _) => selection::panel(self, interval, complaint)?,
            (None, None) if !self.visit.has("correct") => overview::panel(self, made)?,
            (None, _) => selection::blank_panel(self, complaint),
        };
        let body = html! {
            (parts::heading(&title, &self.age()?, self.controls()))
            div.columns.paired {
                div.stack { (self.board(selected)?) }
                (panel)
                div.stack {
                    @if !self.stretches.is_empty() { (diary::card(self)) }
                    @if let Some(steps) = welcome::remaining_steps(self.visit)? { (steps) }
                }
            }
        };
        Ok(HtmlPage::new(title, body).around(self.date))
    }

    fn age(&self) -> Result<String> {
        Ok(match self.date.until(self.visit.clock().today())?.get_days() {
            0 => "Today".to_owned(),
            1 => "Yesterday".to_owned(),
            days @ 2.. => format!("{} ago", count(days as usize, "day")),
            _ => "Still to come".to_owned(),
        })
    }

    fn controls(&self) -> Markup {
        let step = |days: i32| Link::day(self.date.saturating_add(days.days()));
        let later = (self.date < self.visit.clock().today()).then(|| step(1));
        html! {
            (parts::back_button())
            a.button href=(self.link().with("correct", 1).at("detail")) data-key="a" { "Add time" }
            (parts::pager(step(-1), ("Today", Link::to("day")), later))
        }
    }

    fn board(&self, selected: Option<Interval>) -> Result<Markup> {
        let bands = bands::of(self)?;
        let has_lanes = !self.lanes.own.is_empty() || !self.lanes.folded.is_empty();
        if !has_lanes && bands.iter().all(|band| band.pieces.is_empty()) {
            if self.stretches.is_empty() {
                return parts::nothing_in(self.visit, self.filter.range, "day");
            }
            return Ok(self.figures());
        }
        let key = html! {
            @if self.visit.has("lanes") && self.lanes.is_crowded() {
                span.actions { a href=(Link::day(self.date)) { "Fold the small projects" } }
            } @else {
                span.quiet { "Click for events; drag to correct the time" }
            }
            (marks::legend())
        };
        Ok(html! { (self.figures()) (parts::card("Timeline", key, self.timeline(&bands, selected))) })
    }

    fn figures(&self) -> Markup {
        let marked =
            |kind| self.marks.iter().filter(|mark| MarkShape::of(mark) == Some(kind)).count().to_string();
        let present = match self.stints.first().zip(self.stints.last()) {
            Some((first, last)) => {
                wording::span(self.visit.clock(), Interval { start: first.start, end: last.end })
            }
            None => "–".to_owned(),
        };
        parts::figures(&[
            ("Active time", self.hours.whole.length()),
            ("First to last", present),
            ("Commits", marked(MarkShape::Commit)),
            ("Agent turns", marked(MarkShape::Turn)),
            ("Notes", marked(MarkShape::Note)),
        ])
    }
}
