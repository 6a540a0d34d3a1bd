//! Stacked columns: one for each day or month, in the projects' colours.

use maud::{Markup, html};

use super::percent;
use crate::web::hours::Shares;
use crate::web::interval::HOUR_MS;
use crate::web::link::Link;
use crate::web::visit::Visit;

const TOP: f64 = 22.0;
const HEIGHT: f64 = 200.0;
/// With more columns there is no room for their totals.
const FEW: usize = 13;
/// The part of its slot that a column fills.
const FILLED: f64 = 0.66;
const HOURS_BETWEEN_RULES: [u64; 7] = [1, 2, 5, 10, 20, 50, 100];
const MOST_RULES: u64 = 5;
const TOOLTIP_PROJECTS: usize = 6;

pub struct Column {
    /// Below the column. A narrow window shows only its first word.
    pub label: String,
    pub title: String,
    pub link: Link,
    pub shares: Shares,
    pub is_weekend: bool,
}

/// The top of the chart, in hours.
#[derive(Clone, Copy)]
struct Ceiling(u64);

impl Ceiling {
    fn y(self, millis: u64) -> f64 {
        let hours = millis as f64 / HOUR_MS as f64;
        (TOP + HEIGHT * (1.0 - hours / self.0 as f64)).round()
    }
}

/// The whole period's shares give each stack its `order` from the ground up.
pub fn draw(visit: &Visit, columns: &[Column], order: &Shares) -> Markup {
    let tallest = columns.iter().map(|column| column.shares.total.millis).max().unwrap_or(0);
    let hours = tallest.div_ceil(HOUR_MS as u64).max(1);
    let step = HOURS_BETWEEN_RULES.into_iter().find(|step| hours <= step * MOST_RULES).unwrap_or(200);
    let ceiling = Ceiling(hours.next_multiple_of(step));
    html! {
        div.bars data-chart {
            svg height=(TOP + HEIGHT + 30.0) role="group" aria-label="Active time" data-row {
                g aria-hidden="true" {
                    @for hours in (0..=ceiling.0).step_by(step as usize) {
                        @let y = ceiling.y(hours * HOUR_MS as u64);
                        line.rule x2="100%" y1=(y) y2=(y) {}
                        text.scale x="-8" y=(y + 4.0) { (hours) "h" }
                    }
                }
                @for index in 0..columns.len() { (column(visit, columns, index, order, ceiling)) }
            }
        }
    }
}

fn column(visit: &Visit, columns: &[Column], index: usize, order: &Shares, ceiling: Ceiling) -> Markup {
    let column = &columns[index];
    let slot = 1.0 / columns.len() as f64;
    let x = |part: f64| percent((index as f64 + part) * slot);
    let total = column.shares.total.millis;
    let (label, detail) = column.label.split_at(column.label.find(' ').unwrap_or(column.label.len()));
    let labelled_when_narrow = match columns.len() {
        ..=7 => 1,
        8..=FEW => 2,
        _ => 5,
    };
    html! {
        a href=(column.link) aria-label=(tooltip(visit, &column.title, &column.shares)) {
            rect.slot x=(x(0.0)) width=(percent(slot)) height="100%" rx="6" {}
            @for (project, top, height) in stack(&column.shares, order, ceiling) {
                rect.part.(visit.colour(project)) x=(x((1.0 - FILLED) / 2.0)) y=(top) width=(percent(slot * FILLED))
                    height=(height) rx="2" {}
            }
        }
        g aria-hidden="true" {
            @if columns.len() <= FEW && total > 0 {
                text.total x=(x(0.5)) y=(ceiling.y(total) - 7.0) { (column.shares.length()) }
            }
            text.label.weekend[column.is_weekend].minor[!index.is_multiple_of(labelled_when_narrow)]
                x=(x(0.5)) y=(TOP + HEIGHT + 20.0) { (label) tspan.roomy { (detail) } }
        }
    }
}

/// The project, top and height of each part.
fn stack<'a>(shares: &Shares, order: &'a Shares, ceiling: Ceiling) -> Vec<(&'a str, f64, f64)> {
    let mut parts = Vec::new();
    let mut below = 0;
    for project in order.names() {
        let millis = shares.millis_of(project);
        let top = ceiling.y(below + millis);
        let height = ceiling.y(below) - top;
        if height > 0.0 {
            // A pixel's gap keeps the parts apart.
            parts.push((project, top, (height - 1.0).max(1.0)));
        }
        below += millis;
    }
    parts
}

/// The total, then a line for each of the largest projects.
pub fn tooltip(visit: &Visit, title: &str, shares: &Shares) -> String {
    if shares.projects.is_empty() {
        return format!("{title}: no active time");
    }
    let mut text = format!("{title}: {}", shares.length());
    for share in shares.projects.iter().take(TOOLTIP_PROJECTS) {
        text += &format!("\n{}: {}", visit.project_name(&share.project), shares.length_of([share]));
    }
    text
}
