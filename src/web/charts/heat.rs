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

struct Square {
    date: Date,
    week: usize,
    weekday: usize,
}

/// `colour` is a class of the palette.
pub fn draw(visit: &Visit, hours: &Hours, first: Date, last: Date, colour: &str) -> Markup {
    let skipped = first.weekday().to_monday_zero_offset() as usize;
    let dates = first.series(1.day()).take_while(|date| *date <= last);
    let cells: Vec<_> = dates
        .zip(skipped..)
        .map(|(date, place)| Square { date, week: place / 7, weekday: place % 7 })
        .collect();
    let weeks = (skipped + cells.len()).div_ceil(7);
    let longest = hours.totals().map(|(_, millis)| millis).max().unwrap_or(0).max(1);
    html! {
        div.heat.(colour) {
            div.scroll data-chart {
                svg viewBox={ "0 0 " (left(weeks)) " " (top(7)) } role="group" aria-label="Active time by day" {
                    g aria-hidden="true" {
                        @for cell in cells.iter().filter(|cell| cell.date.day() == 1 && cell.week + 1 < weeks) {
                            text x=(left(cell.week)) y="11" { (cell.date.strftime("%b")) }
                        }
                        @for (weekday, name) in [(0, "Mon"), (2, "Wed"), (4, "Fri")] {
                            text y=(top(weekday) + 12) { (name) }
                        }
                    }
                    @for weekday in 0..7 {
                        g data-row {
                            @for cell in cells.iter().filter(|cell| cell.weekday == weekday) {
                                (square(visit, hours, cell, longest))
                            }
                        }
                    }
                }
            }
            p.legend aria-hidden="true" { "Less" @for level in LEVELS { i.(level) {} } "More" }
        }
    }
}

fn square(visit: &Visit, hours: &Hours, cell: &Square, longest: u64) -> Markup {
    let shares = hours.between(cell.date, cell.date);
    let level = (shares.total.millis * (LEVELS.len() as u64 - 1)).div_ceil(longest);
    let square = html! {
        rect.(LEVELS[level as usize]) x=(left(cell.week)) y=(top(cell.weekday)) width=(CELL - GUTTER)
            height=(CELL - GUTTER) rx="4" {}
    };
    html! {
        @if cell.date > visit.clock().today() {
            g.future { (square) }
        } @else {
            a href=(Link::day(cell.date)) aria-label=(tooltip(visit, &long_date(cell.date), &shares)) {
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
