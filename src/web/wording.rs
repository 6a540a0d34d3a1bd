//! Dates and times of day, as the page writes them.

use jiff::civil::Date;
use jiff::{RoundMode, Timestamp, TimestampRound, Unit};

use super::interval::Interval;
use crate::query::Clock;
use crate::report::when;

const END_OF_DAY: &str = "24:00";

/// `Tuesday, 8 September 2026`.
pub fn long_date(date: Date) -> String {
    date.strftime("%A, %-d %B %Y").to_string()
}

/// `Tue 8 Sep`.
pub fn short_date(date: Date) -> String {
    date.strftime("%a %-d %b").to_string()
}

/// `09:12–10:40`, `00:00–24:00`, or across a change of the clocks `01:30 EDT–01:30 EST`.
pub fn span(clock: &Clock, Interval { start, end }: Interval) -> String {
    let offset = |millis| clock.local(millis).offset();
    let needs_zone = offset(start) != offset(end) || is_repeated(clock, start) || is_repeated(clock, end);
    let zone =
        |millis| if needs_zone { clock.local(millis).strftime(" %Z").to_string() } else { String::new() };
    let from = when::hour(clock, start) + &zone(start);
    let to = match (clock.date_of(start), clock.date_of(end)) {
        (first, last) if first == last => when::hour(clock, end),
        (first, _) if end == clock.days(first, first).end + 1 => END_OF_DAY.to_owned(),
        (_, last) => format!("{} {}", short_date(last), when::hour(clock, end)),
    } + &zone(end);
    if from == to { from } else { format!("{from}–{to}") }
}

/// Whether the clocks go back, and show this time twice.
fn is_repeated(clock: &Clock, millis: i64) -> bool {
    clock.zone.to_ambiguous_timestamp(clock.local(millis).datetime()).is_ambiguous()
}

/// A time of `date` as `log` reads it, to the nearest second: `14:00`, `14:00:25`, `24:00`, or
/// `2026-11-01T01:30-05:00` if it is repeated.
pub fn time_field(clock: &Clock, date: Date, millis: i64) -> String {
    let to_seconds = TimestampRound::new().smallest(Unit::Second).mode(RoundMode::HalfExpand);
    let rounded = Timestamp::from_millisecond(millis).and_then(|time| time.round(to_seconds));
    let millis = rounded.map_or(millis, Timestamp::as_millisecond);
    let local = clock.local(millis);
    if local.date() > date {
        return END_OF_DAY.to_owned();
    }
    let time = local.strftime(if local.second() == 0 { "%H:%M" } else { "%H:%M:%S" });
    if is_repeated(clock, millis) {
        format!("{date}T{time}{}", local.strftime("%:z"))
    } else {
        time.to_string()
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;
    use jiff::tz::TimeZone;

    use super::*;
    use crate::event::MINUTE_MS;

    fn new_york() -> Clock {
        Clock { now: Timestamp::UNIX_EPOCH, zone: TimeZone::posix("EST5EDT,M3.2.0,M11.1.0").unwrap() }
    }

    fn millis(time: &str) -> i64 {
        time.parse::<Timestamp>().unwrap().as_millisecond()
    }

    #[test]
    fn a_span_shows_a_whole_day_and_a_change_of_the_clocks() {
        for (start, end, shown) in [
            ("2026-09-08T13:12Z", "2026-09-08T14:40Z", "09:12–10:40"),
            ("2026-09-08T13:12:01Z", "2026-09-08T13:12:30Z", "09:12"),
            ("2026-09-08T04:00Z", "2026-09-09T04:00Z", "00:00–24:00"),
            ("2026-09-09T03:00Z", "2026-09-09T05:00Z", "23:00–Wed 9 Sep 01:00"),
            ("2026-11-01T05:30Z", "2026-11-01T06:30Z", "01:30 EDT–01:30 EST"),
            ("2026-11-01T06:10Z", "2026-11-01T06:30Z", "01:10 EST–01:30 EST"),
        ] {
            assert_eq!(span(&new_york(), Interval { start: millis(start), end: millis(end) }), shown);
        }
    }

    #[test]
    fn every_time_of_a_day_survives_the_form() {
        let clock = new_york();
        for day in [date(2026, 3, 8), date(2026, 9, 8), date(2026, 11, 1)] {
            let Interval { start, end } = clock.days(day, day).into();
            for time in (start..end).step_by(7 * MINUTE_MS as usize + 1000).chain([end]) {
                let field = time_field(&clock, day, time);
                assert_eq!(clock.logged_time(&field, day).unwrap().as_millisecond(), time, "{field}");
            }
        }
    }
}
