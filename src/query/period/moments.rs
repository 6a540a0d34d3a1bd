//! Moments as people write them: `10:00`, `yesterday 2pm`, `2h`, `2026-09-08T14:30`, `now`.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};

use super::days::DateRange;
use super::{Clock, parse_duration};

pub enum Moment {
    Exact(Timestamp),
    /// A reading of the local clock, which a clock change may skip or repeat.
    Local(DateTime),
    /// A date or a period's name.
    StartOf(Date),
}

impl Moment {
    /// A time with no day of its own is on `usual_day`.
    pub fn parse(text: &str, usual_day: Date, clock: &Clock) -> Option<Self> {
        let text = text.trim();
        if text.eq_ignore_ascii_case("now") {
            return Some(Self::Exact(clock.now));
        }
        if let Some(days) = DateRange::named(text, clock.today()) {
            return Some(Self::StartOf(days.first));
        }
        if let Some(local) = day_and_time(text, usual_day, clock.today()) {
            return Some(Self::Local(local));
        }
        if let Some(length) = parse_duration(text.trim_end_matches(" ago")) {
            return clock.now.checked_sub(length).ok().map(Self::Exact);
        }
        text.parse().map(Self::Exact).or_else(|_| text.parse().map(Self::Local)).ok()
    }
}

/// Whether a time ends in `am` or `pm`.
pub fn is_twelve_hour(text: &str) -> bool {
    let text = text.trim().to_lowercase();
    text.ends_with("am") || text.ends_with("pm")
}

/// `14:00`, `friday 9:30`, `2026-09-08 2 pm`.
fn day_and_time(text: &str, usual_day: Date, today: Date) -> Option<DateTime> {
    let text = text.to_lowercase().replace(" am", "am").replace(" pm", "pm");
    let Some((day, time)) = text.rsplit_once(' ') else { return time_on(usual_day, &text) };
    let days = DateRange::named(day.trim_end_matches(" at"), today).filter(|days| days.first == days.last)?;
    time_on(days.first, time)
}

/// A bare number is no time: `9` could be morning or evening.
fn time_on(day: Date, time: &str) -> Option<DateTime> {
    if time == "24:00" {
        return day.tomorrow().ok().map(DateTime::from);
    }
    let formats = ["%H:%M", "%H:%M:%S", "%I:%M%p", "%I%p"];
    let time = formats.iter().find_map(|format| Time::strptime(format, time).ok())?;
    Some(day.to_datetime(time))
}
