//! A week or a month as stacked columns, and a year as a heat map.

use anyhow::Result;
use jiff::civil::Date;
use jiff::{Span, ToSpan};
use maud::{Markup, html};

use crate::query::{NO_PROJECT, Words, is_work, time};
use crate::report::when;
use crate::web::charts::columns::{self, Column};
use crate::web::charts::{MarkShape, heat};
use crate::web::hours::Hours;
use crate::web::layout::HtmlPage;
use crate::web::link::Link;
use crate::web::parts::{self, events};
use crate::web::visit::Visit;
use crate::web::wording;

const HIGHLIGHTS: usize = 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Week,
    Month,
    Year,
}

impl Unit {
    fn view(self) -> &'static str {
        match self {
            Self::Week => "week",
            Self::Month => "month",
            Self::Year => "year",
        }
    }

    fn step(self) -> Span {
        match self {
            Self::Week => 1.week(),
            Self::Month => 1.month(),
            Self::Year => 1.year(),
        }
    }

    fn link(self, date: Date) -> Link {
        Link::to(self.view()).with("date", date)
    }
}

struct CalendarPeriod {
    unit: Unit,
    title: String,
    /// The day that was asked for.
    date: Date,
    first: Date,
    last: Date,
}

pub fn show(visit: &Visit, unit: Unit) -> Result<HtmlPage> {
    let clock = visit.clock();
    let date = visit.date_or_today()?;
    let (title, first, last) = match unit {
        Unit::Week => {
            let monday = monday_of(date);
            (date.strftime("Week %-V, %G").to_string(), monday, monday.saturating_add(6.days()))
        }
        Unit::Month => (month_name(date), date.first_of_month(), date.last_of_month()),
        Unit::Year if visit.has("date") => {
            (date.year().to_string(), date.first_of_year(), date.last_of_year())
        }
        // With no date it is not the calendar's year, or January would be bare.
        Unit::Year => {
            let range = clock.period("last 12 months")?;
            ("The last 12 months".to_owned(), clock.date_of(range.start), clock.date_of(range.end))
        }
    };
    CalendarPeriod { unit, title, date, first, last }.page(visit)
}

fn monday_of(date: Date) -> Date {
    date.saturating_sub(date.weekday().to_monday_zero_offset().days())
}

fn month_name(date: Date) -> String {
    date.strftime("%B %Y").to_string()
}

impl CalendarPeriod {
    fn page(self, visit: &Visit) -> Result<HtmlPage> {
        let today = visit.clock().today();
        let earlier = self.unit.link(self.date.saturating_sub(self.unit.step()));
        let later = (self.last < today)
            .then(|| self.unit.link(self.date.saturating_add(self.unit.step()).min(today)));
        let controls = html! {
            @if self.unit == Unit::Year && visit.has("date") { a.button href="year" { "Last 12 months" } }
            a.button href=(Link::to("timesheet").with("period", self.text())) { "Timesheet" }
            (parts::pager(earlier, (&format!("This {}", self.unit.view()), self.unit.link(today)), later))
        };
        let dates = [self.first, self.last].map(|date| date.strftime("%-d %B %Y").to_string()).join(" to ");
        let body = html! { (parts::heading(&self.title, &dates, controls)) (self.content(visit)?) };
        Ok(HtmlPage::new(self.title, body).around(self.date))
    }

    fn text(&self) -> String {
        format!("{}..{}", self.first, self.last)
    }

    fn content(&self, visit: &Visit) -> Result<Markup> {
        let filter = visit.everything().within(visit.clock().days(self.first, self.last));
        let mut hours = Hours::of(visit, &filter)?;
        if self.unit == Unit::Year {
            hours.unassigned_titles.clear();
        }
        if hours.is_empty() && visit.events(filter.only(is_work)).first()?.is_none() {
            return parts::nothing_in(visit, filter.range, self.unit.view());
        }
        let wanted = filter.only(|labels| {
            matches!(MarkShape::of_kind(labels.kind), Some(MarkShape::Commit | MarkShape::Note))
        });
        let highlights = visit.events(wanted).up_to(HIGHLIGHTS)?;
        let all_events = html! {
            span.actions { a href=(Link::to("search").with("period", self.text())) { "All events" } }
        };
        let latest = html! {
            (events::by_day(visit, &highlights, &Words::default()))
            @if highlights.is_empty() { p.quiet { "There are none in this period." } }
        };
        let latest = parts::card("Latest commits and notes", all_events, latest);
        let shares = parts::card("Time by project", html! {}, parts::shares::list(visit, &hours));
        Ok(html! {
            @if hours.is_empty() {
                div.columns { div.stack { (latest) (self.neighbours()) } (shares) }
            } @else {
                (figures(&hours))
                (hours.estimate_note())
                @if self.unit == Unit::Year {
                    @let map = heat::draw(visit, &hours, self.first, self.last, "c-accent");
                    (parts::card("Active time by day", html! {}, map))
                }
                div.columns.paired { (self.chart(visit, &hours)) (shares) (latest) }
            }
        })
    }

    fn chart(&self, visit: &Visit, hours: &Hours) -> Markup {
        let (title, columns) = match self.unit {
            Unit::Year => ("Active time by month", self.months(hours)),
            Unit::Week | Unit::Month => ("Active time by day", self.days(hours)),
        };
        let chart = columns::draw(visit, &columns, &hours.whole);
        parts::card(title, html! {}, html! { (chart) (self.neighbours()) })
    }

    /// From a month to each of its weeks, and from a week to its month.
    fn neighbours(&self) -> Markup {
        match self.unit {
            Unit::Week => {
                parts::chips("Month", [(month_name(self.date), Unit::Month.link(self.date), false)])
            }
            Unit::Month => {
                let mondays =
                    monday_of(self.first).series(1.week()).take_while(|monday| *monday <= self.last);
                let week = |monday: Date| {
                    let label = monday.strftime("Week %-V, from %-d %b").to_string();
                    (label, Unit::Week.link(monday.max(self.first)), false)
                };
                parts::chips("Weeks", mondays.map(week))
            }
            Unit::Year => html! {},
        }
    }

    fn days(&self, hours: &Hours) -> Vec<Column> {
        let mut days = hours.by_day();
        let column = |date: Date| Column {
            label: date.strftime(if self.unit == Unit::Week { "%a %-d" } else { "%-d" }).to_string(),
            title: wording::short_date(date),
            link: Link::day(date),
            shares: days.remove(&date).unwrap_or_default(),
            is_weekend: date.weekday().to_monday_zero_offset() >= 5,
        };
        self.first.series(1.day()).take_while(|date| *date <= self.last).map(column).collect()
    }

    fn months(&self, hours: &Hours) -> Vec<Column> {
        let column = |date: Date| Column {
            label: date.strftime("%b").to_string(),
            title: if date < self.first {
                self.first.strftime("From %-d %B %Y").to_string()
            } else {
                month_name(date)
            },
            link: Unit::Month.link(date),
            shares: hours.between(date, date.last_of_month()),
            is_weekend: false,
        };
        let firsts = self.first.first_of_month().series(1.month());
        firsts.take_while(|date| *date <= self.last).map(column).collect()
    }
}

fn figures(hours: &Hours) -> Markup {
    let active_days = hours.totals().count();
    let longest = hours.totals().max().unwrap_or(0);
    let length = |millis| when::length(time::seconds(millis));
    parts::figures(&[
        ("Active time", hours.whole.length()),
        ("Per active day", length(hours.whole.total.millis / active_days.max(1) as u64)),
        ("Longest day", length(longest)),
        ("Active days", active_days.to_string()),
        ("Projects", hours.whole.names().filter(|name| *name != NO_PROJECT).count().to_string()),
    ])
}
