//! The hours that a timeline shows, and where a time falls among them.

use maud::{Markup, html};

use crate::web::charts::percent;
use crate::web::interval::{HOUR_MS, Interval};

const FEWEST_HOURS: i64 = 6;
/// What a day with nothing on it shows.
const OFFICE_HOURS: (i64, i64) = (9, 16);
/// So many bars fit side by side, a few pixels each, also on a phone.
const FINEST_BARS: i64 = 128;

#[derive(Clone, Copy)]
pub struct Axis(pub Interval);

impl Axis {
    /// Whole hours of `day` around all of `times`.
    pub fn around(day: Interval, times: impl Iterator<Item = i64> + Clone) -> Self {
        let hours = times.map(|time| (time.clamp(day.start, day.end - 1) - day.start) / HOUR_MS);
        let (first, last) = hours.clone().min().zip(hours.max()).unwrap_or(OFFICE_HOURS);
        let end = (day.start + (last + 1).max(first + FEWEST_HOURS) * HOUR_MS).min(day.end);
        let first = first.min((end - day.start) / HOUR_MS - FEWEST_HOURS).max(0);
        Self(Interval { start: day.start + first * HOUR_MS, end })
    }

    pub fn hours(self) -> Vec<Interval> {
        let starts = (self.0.start..self.0.end).step_by(HOUR_MS as usize);
        starts.map(|start| Interval { start, end: start + HOUR_MS }.within(self.0)).collect()
    }

    /// The shortest time that can still be seen and clicked.
    pub fn grain(self) -> i64 {
        (self.0.millis() / FINEST_BARS).max(1)
    }

    /// The interval as it is drawn: at least one grain long, and inside the axis.
    pub fn visible(self, interval: Interval) -> Interval {
        let start = interval.start.min(self.0.end - self.grain());
        Interval { start, end: interval.end.max(start + self.grain()) }.within(self.0)
    }

    pub fn at(self, time: i64) -> String {
        self.width(time - self.0.start)
    }

    fn width(self, millis: i64) -> String {
        percent(millis as f64 / self.0.millis().max(1) as f64)
    }

    pub fn rect(self, class: &str, interval: Interval, top: i64, height: i64) -> Markup {
        html! {
            rect.(class) x=(self.at(interval.start)) y=(top) width=(self.width(interval.millis()))
                height=(height) {}
        }
    }

    /// A rectangle from top to bottom.
    pub fn shade(self, class: &str, interval: Interval) -> Markup {
        html! {
            rect.(class) x=(self.at(interval.start)) width=(self.width(interval.millis())) height="100%" {}
        }
    }

    pub fn line(self, class: &str, time: i64) -> Markup {
        html! { line.(class) x1=(self.at(time)) x2=(self.at(time)) y2="100%" {} }
    }
}
