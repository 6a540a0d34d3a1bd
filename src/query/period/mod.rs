//! Ranges of time, as people and models write them.

mod days;
mod logged;
#[cfg(test)]
mod tests;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, ZonedDateTime};

use self::days::DateRange;
use crate::text::quoted;

const PERIOD_EXAMPLES: &str = "today, yesterday, friday, last workday, this week, last week, last 7 days, last month, september, 2026-09-08, 2026-09, 2026 or 2026-09-01..2026-09-15";
const TIME_EXAMPLES: &str =
    "10:00, 2026-09-08, 2026-09-08T14:30, 2026-09-08T12:30:00Z, 2h, 3d, 1w or yesterday";

/// In milliseconds, both ends included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    pub start: i64,
    pub end: i64,
}

impl Default for Range {
    fn default() -> Self {
        Self::ALL
    }
}

impl Range {
    /// Beyond any date, yet with room for arithmetic.
    pub const ALL: Self = Self { start: i64::MIN / 2, end: i64::MAX / 2 };

    pub fn contains(&self, time: i64) -> bool {
        self.start <= time && time <= self.end
    }

    pub fn overlaps(&self, first: i64, last: i64) -> bool {
        self.start <= last && first <= self.end
    }

    #[must_use]
    pub fn within(self, other: Self) -> Self {
        Self { start: self.start.max(other.start), end: self.end.min(other.end) }
    }

    pub fn since(start: i64) -> Self {
        Self { start, ..Self::ALL }
    }

    pub fn until(end: i64) -> Self {
        Self { end, ..Self::ALL }
    }
}

/// The moment and the time zone of a question.
#[derive(Clone, Debug)]
pub struct Clock {
    pub now: Timestamp,
    pub zone: TimeZone,
}

/// The system's zone, where it is set in the usual way. Jiff would first list all zones, which is a tenth of a short command.
fn zone_from_its_file() -> Option<TimeZone> {
    if !cfg!(unix) || std::env::var_os("TZDIR").is_some() {
        return None;
    }
    let file = match std::env::var_os("TZ") {
        Some(name) => Path::new("/usr/share/zoneinfo").join(name),
        None => std::fs::read_link("/etc/localtime").ok()?,
    };
    let (_, name) = file.to_str()?.rsplit_once("/zoneinfo/")?;
    TimeZone::tzif(name, &std::fs::read(Path::new("/etc").join(&file)).ok()?).ok()
}

impl Clock {
    pub fn system() -> Self {
        Self { now: Timestamp::now(), zone: zone_from_its_file().unwrap_or_else(TimeZone::system) }
    }

    pub fn local(&self, millis: i64) -> ZonedDateTime {
        let beyond = if millis < 0 { Timestamp::MIN } else { Timestamp::MAX };
        Timestamp::from_millisecond(millis).unwrap_or(beyond).to_zoned_datetime(self.zone.clone())
    }

    pub fn date_of(&self, millis: i64) -> Date {
        self.local(millis).date()
    }

    pub fn today(&self) -> Date {
        self.date_of(self.now.as_millisecond())
    }

    /// When a local day begins, which is not midnight where a clock change skips that.
    pub fn start_of(&self, day: Date) -> i64 {
        let beyond = if day.year() < 0 { Range::ALL.start } else { Range::ALL.end };
        self.zone.to_timestamp(day.into()).map_or(beyond, Timestamp::as_millisecond)
    }

    /// Whole local days, from `first` through `last`.
    pub fn days(&self, first: Date, last: Date) -> Range {
        Range {
            start: self.start_of(first),
            end: last.tomorrow().map_or(Range::ALL.end, |next| self.start_of(next) - 1),
        }
    }

    /// The range that a tool's arguments select.
    pub fn range(&self, since: Option<&str>, until: Option<&str>, period: Option<&str>) -> Result<Range> {
        if let Some(period) = period {
            if since.is_some() || until.is_some() {
                bail!("give a period or its bounds, not both; for example period \"last week\"");
            }
            return self.period(period);
        }
        let days_of = |bound: Option<&str>| DateRange::named(bound?, self.today());
        if let Some(days) = days_of(since)
            && days_of(until) == Some(days)
        {
            return Ok(self.days(days.first, days.last));
        }
        let start = since.map_or(Ok(Range::ALL.start), |since| self.bound(since))?;
        let end = until.map_or(Ok(Range::ALL.end), |until| self.bound(until))?;
        ensure!(start <= end, "the start is after the end; for example, from 2026-09-01 to 2026-09-15");
        Ok(Range { start, end })
    }

    pub fn period(&self, text: &str) -> Result<Range> {
        let (from, to) = text.split_once("..").unwrap_or((text, text));
        let days = DateRange::between(from, to, self.today())
            .with_context(|| format!("{} is not a period; write {PERIOD_EXAMPLES}", quoted(text)))?;
        ensure!(
            days.first <= days.last,
            "the period's start is after its end; for example 2026-09-01..2026-09-15"
        );
        Ok(self.days(days.first, days.last))
    }

    fn bound(&self, text: &str) -> Result<i64> {
        let instant = match TypedTime::parse(text, self.today(), self) {
            Some(TypedTime::Exact(instant)) => Some(instant),
            Some(TypedTime::Local(local)) => self.zone.to_timestamp(local).ok(),
            Some(TypedTime::StartOf(day)) => return Ok(self.start_of(day)),
            None => None,
        };
        instant
            .map(Timestamp::as_millisecond)
            .with_context(|| format!("{} is not a date or time; write {TIME_EXAMPLES}", quoted(text)))
    }
}

/// A length of time such as `45m`, `2h`, `1h30m`, `3d` or `1w`.
pub fn parse_duration(text: &str) -> Option<SignedDuration> {
    let span = jiff::fmt::friendly::SpanParser::new().parse_span(text.trim().to_lowercase()).ok()?;
    let duration = span.to_duration(jiff::SpanRelativeTo::days_are_24_hours()).ok()?;
    (!duration.is_negative()).then_some(duration)
}

/// A moment as people write it: `10:00`, `yesterday 2pm`, `2h`, `2026-09-08T14:30`, `now`.
enum TypedTime {
    Exact(Timestamp),
    /// A reading of the local clock, which a clock change may skip or repeat.
    Local(DateTime),
    /// A date or a period's name.
    StartOf(Date),
}

impl TypedTime {
    /// A time with no day of its own is on `usual_day`.
    fn parse(text: &str, usual_day: Date, clock: &Clock) -> Option<Self> {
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
fn is_twelve_hour(text: &str) -> bool {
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

/// A bare number is no time: `9` could be morning or evening. Nor is `17:3`, which could be 17:30 or 17:03.
fn time_on(day: Date, time: &str) -> Option<DateTime> {
    if time == "24:00" {
        return day.tomorrow().ok().map(DateTime::from);
    }
    if time.trim_end_matches(['a', 'p', 'm']).split(':').skip(1).any(|part| part.len() != 2) {
        return None;
    }
    let formats = ["%H:%M", "%H:%M:%S", "%I:%M%p", "%I%p"];
    let time = formats.iter().find_map(|format| Time::strptime(format, time).ok())?;
    Some(day.to_datetime(time))
}
