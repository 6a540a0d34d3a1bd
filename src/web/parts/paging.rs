//! A long list of events, a page at a time.
//!
//! The address holds the cursors of all pages so far. They give the way back, and
//! unlike a page number they still mean the same events after more have been recorded.

use anyhow::Result;
use maud::{Markup, html};

use crate::event::Event;
use crate::query::scan::{self, days_in};
use crate::query::{Cursor, Filter, Range};
use crate::store::times_of;
use crate::text::count;
use crate::web::link::Link;
use crate::web::visit::Visit;

/// A page has so many events, before repeats are folded.
const PAGE_EVENTS: usize = 200;
/// To count among more events than this would hold up the first results.
const QUICK_COUNT_ROWS: usize = 250_000;

pub struct PagedEvents {
    /// The latest first.
    pub events: Vec<Event>,
    /// The last one leads to this page.
    trail: Vec<Cursor>,
    has_earlier: bool,
    /// How many events come before this page. Some may have been added or forgotten since the first was shown.
    before: usize,
    total: usize,
    /// Otherwise `total` is a lower bound, and the field `count` asks for the rest.
    pub is_counted: bool,
}

impl PagedEvents {
    pub fn of(visit: &Visit, filter: &Filter) -> Result<Self> {
        let cursors = visit.field("cursor").into_iter().flat_map(|trail| trail.split(','));
        let mut trail: Vec<Cursor> = cursors.map(str::parse).collect::<Result<_>>()?;
        let page = |trail: &[Cursor]| {
            visit.events(filter.clone()).after(trail.last().cloned()).up_to(PAGE_EVENTS + 1)
        };
        let mut events = page(&trail)?;
        // The last pages are gone if their events were forgotten.
        while events.is_empty() && trail.pop().is_some() {
            events = page(&trail)?;
        }
        let before = if trail.is_empty() { 0 } else { count_before(visit, filter, &events[0])? };
        if before == 0 {
            trail.clear();
        }
        let has_earlier = events.len() > PAGE_EVENTS;
        events.truncate(PAGE_EVENTS);
        let mut total = before + events.len();
        let mut is_counted = true;
        if has_earlier || !trail.is_empty() {
            let start = if visit.has("count") { None } else { quick_count_start(visit, filter)? };
            let counted = filter.within(start.map_or(Range::ALL, Range::since));
            let found = scan::count(visit.history(), &counted)?;
            is_counted = start.is_none();
            total = if is_counted { found } else { found.max(total) };
        }
        Ok(Self { events, trail, has_earlier, before, total, is_counted })
    }

    /// `12 events`, `201–400 of 950 events`, or `1–200 of at least 80000 events`.
    pub fn summary(&self) -> String {
        let total = count(self.total, "event");
        if self.events.is_empty() || (self.trail.is_empty() && !self.has_earlier) {
            return total;
        }
        let bound = if self.is_counted { "" } else { "at least " };
        format!("{}–{} of {bound}{total}", self.before + 1, self.before + self.events.len())
    }

    /// The ways to the neighbouring pages. `first` leads to the first one.
    pub fn buttons(&self, first: &Link) -> Markup {
        let page = |trail: &[Cursor]| match trail {
            [] => first.clone(),
            _ => first.clone().with("cursor", Vec::from_iter(trail.iter().map(Cursor::to_string)).join(",")),
        };
        let earlier = if self.has_earlier { self.events.last().map(Cursor::after) } else { None };
        html! {
            @if earlier.is_some() || !self.trail.is_empty() {
                nav.buttons aria-label="Pages" {
                    @if self.trail.len() > 1 { a.button href=(first) { "Latest" } }
                    @if let Some((_, later)) = self.trail.split_last() {
                        a.button href=(page(later)) { "Later events" }
                    }
                    @if let Some(cursor) = earlier {
                        a.button href=(page(&[&self.trail[..], &[cursor]].concat())) { "Earlier events" }
                    }
                }
            }
        }
    }
}

/// How many of the filter's events are listed before this one.
fn count_before(visit: &Visit, filter: &Filter, event: &Event) -> Result<usize> {
    let time = event.millis();
    let at_once = visit.events(filter.within(Range { start: time, end: time }));
    let ahead = at_once.take_while(|other| other.as_ref().is_ok_and(|other| other.id != event.id)).count();
    Ok(ahead + scan::count(visit.history(), &filter.within(Range::since(time + 1)))?)
}

/// Where the latest part of the filter's range begins that can be counted at once; `None` if all of it can.
fn quick_count_start(visit: &Visit, filter: &Filter) -> Result<Option<i64>> {
    let mut rows = 0;
    for &day in days_in(&visit.history().days()?, filter.range).iter().rev() {
        if rows > QUICK_COUNT_ROWS {
            return Ok(Some(times_of(day).end));
        }
        rows += visit.history().segments(day).iter().map(|segment| segment.row_count()).sum::<usize>();
    }
    Ok(None)
}
