//! A year as a heat map: a column for each week, a row for each weekday.

use jiff::ToSpan;
use jiff::civil::Date;
use maud::{Markup, html};

use super::columns::tooltip;
use crate::web::hours::Hours;
use crate::web::link::Link;
use crate::web::visit::Visit;
use crate::web::wording::long_date;

const CELL: usize = 20;
const GUTTER: usize = 3;
const LEFT: usize = 34;
const TOP: usize = 20;
const LEVELS: [&str; 5] = ["l0", "l1", "l2", "l3", "l4"];

/// `colour` is a class of the palette.
pub fn draw(visit: &Visit, hours: &Hours, first: Date, last: Date, colour: &str) -> Markup {
    let skipped = first.weekday().to_monday_zero_offset() as usize;
    let dates = first.series(1.day()).take_while(|date| *date <= last);
    // Each day has its place in the map, which is counted from the first Monday.
    let days = Vec::from_iter(dates.zip(skipped..));
    let weeks = (skipped + days.len()).div_ceil(7);
    let longest = hours.totals().max().unwrap_or(0).max(1);
    html! {
        div.heat.(colour) {
            div.scroll data-chart {
                svg viewBox={ "0 0 " (left(weeks)) " " (top(7)) } role="group" aria-label="Active time by day" {
                    g aria-hidden="true" {
                        @for (date, place) in days.iter().filter(|(date, place)| date.day() == 1 && place / 7 + 1 < weeks) {
                            text x=(left(place / 7)) y="11" { (date.strftime("%b")) }
                        }
                        @for (weekday, name) in [(0, "Mon"), (2, "Wed"), (4, "Fri")] {
                            text y=(top(weekday) + 12) { (name) }
                        }
                    }
                    @for weekday in 0..7 {
                        g data-row {
                            @for &(date, place) in days.iter().filter(|(_, place)| place % 7 == weekday) {
                                (square(visit, hours, date, place, longest))
                            }
                        }
                    }
                }
            }
            p.legend aria-hidden="true" { "Less" @for level in LEVELS { i.(level) {} } "More" }
        }
    }
}

fn square(visit: &Visit, hours: &Hours, date: Date, place: usize, longest: u64) -> Markup {
    let shares = hours.between(date, date);
    let level = (shares.total.millis * (LEVELS.len() as u64 - 1)).div_ceil(longest);
    let square = html! {
        rect.(LEVELS[level as usize]) x=(left(place / 7)) y=(top(place % 7)) width=(CELL - GUTTER)
            height=(CELL - GUTTER) rx="4" {}
    };
    html! {
        @if date > visit.clock().today() {
            g.future { (square) }
        } @else {
            a href=(Link::day(date)) aria-label=(tooltip(visit, &long_date(date), &shares)) {
                (square)
            }
        }
    }
}

fn left(week: usize) -> usize {
    LEFT + week * CELL
}

fn top(weekday: usize) -> usize {
    TOP + weekday * CELL
}
