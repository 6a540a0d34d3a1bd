//! Periods, bounds and logged ranges under fixed clocks.

use super::*;

fn clock(now: &str) -> Clock {
    let now: ZonedDateTime = now.parse().unwrap();
    Clock { now: now.timestamp(), zone: now.time_zone().clone() }
}

fn shown(clock: &Clock, range: Range) -> String {
    [range.start, range.end].map(|time| clock.local(time).strftime("%F %T").to_string()).join(" ")
}

#[test]
fn periods_are_whole_local_days() {
    let monday = clock("2026-09-14T09:00+10:00[Australia/Sydney]");
    for (period, first, last) in [
        ("today", "2026-09-14", "2026-09-14"),
        (" Last  Workday", "2026-09-11", "2026-09-11"),
        ("this week", "2026-09-14", "2026-09-20"),
        ("last_week", "2026-09-07", "2026-09-13"),
        ("last month", "2026-08-01", "2026-08-31"),
        ("monday", "2026-09-14", "2026-09-14"),
        ("last Monday", "2026-09-07", "2026-09-07"),
        ("fri", "2026-09-11", "2026-09-11"),
        ("last friday", "2026-09-11", "2026-09-11"),
        ("this friday", "2026-09-18", "2026-09-18"),
        ("monday..friday", "2026-09-14", "2026-09-18"),
        ("last 7 days", "2026-09-08", "2026-09-14"),
        ("past 2 weeks", "2026-09-01", "2026-09-14"),
        ("September", "2026-09-01", "2026-09-30"),
        ("last september", "2025-09-01", "2025-09-30"),
        ("oct", "2025-10-01", "2025-10-31"),
        ("november..february", "2025-11-01", "2026-02-28"),
        ("august..october", "2026-08-01", "2026-10-31"),
        ("february 2024", "2024-02-01", "2024-02-29"),
        ("8 september", "2026-09-08", "2026-09-08"),
        ("Sep 15th", "2025-09-15", "2025-09-15"),
        ("March 3, 2024", "2024-03-03", "2024-03-03"),
        ("2026/9/8", "2026-09-08", "2026-09-08"),
        ("2024-02", "2024-02-01", "2024-02-29"),
        ("2026-W37", "2026-09-07", "2026-09-13"),
        ("2026w1..2026-w53", "2025-12-29", "2027-01-03"),
        ("2026", "2026-01-01", "2026-12-31"),
        ("2026-09-01..2026-09-15", "2026-09-01", "2026-09-15"),
    ] {
        assert_eq!(
            shown(&monday, monday.period(period).unwrap()),
            format!("{first} 00:00:00 {last} 23:59:59"),
            "{period}"
        );
    }
}

#[test]
fn a_bare_date_is_its_midnight_unless_it_is_both_bounds() {
    let clock = clock("2026-09-14T09:00+02:00[Europe/Berlin]");
    let range = |since, until| shown(&clock, clock.range(Some(since), Some(until), None).unwrap());
    assert_eq!(range("2026-09-08", "2026-09-09"), "2026-09-08 00:00:00 2026-09-09 00:00:00");
    assert_eq!(range("2026-09-08", "2026-09-08"), "2026-09-08 00:00:00 2026-09-08 23:59:59");
    assert_eq!(range("2026-09-08 14:30", "2026-09-08T14:30Z"), "2026-09-08 14:30:00 2026-09-08 16:30:00");
    assert_eq!(range("yesterday 2:30 pm", "8:15"), "2026-09-13 14:30:00 2026-09-14 08:15:00");
    assert_eq!(range("friday 12am", "friday 24:00"), "2026-09-11 00:00:00 2026-09-12 00:00:00");
    assert_eq!(range("1w", "2h"), "2026-09-07 09:00:00 2026-09-14 07:00:00");
}

#[test]
fn a_day_whose_midnight_is_skipped_starts_at_one() {
    let clock = clock("2026-09-06T12:00-03:00[America/Santiago]");
    assert_eq!(shown(&clock, clock.period("today").unwrap()), "2026-09-06 01:00:00 2026-09-06 23:59:59");
}

#[test]
fn bad_input_shows_a_valid_example() {
    let clock = clock("2026-09-14T09:00Z[UTC]");
    for (since, until) in [
        ("2026-02-30", "now"),
        ("08/09/2026", "now"),
        ("2026-09-09", "2026-09-08"),
        ("-2h", "now"),
        ("", "now"),
        ("25:00", "now"),
        ("last week 10:00", "now"),
    ] {
        assert!(
            clock.range(Some(since), Some(until), None).unwrap_err().to_string().contains("2026-09-"),
            "{since}"
        );
    }
    for period in ["soon", "ma", "last 0 days", "last 99999999999 days", "february 30", "2025-W53"] {
        assert!(clock.period(period).unwrap_err().to_string().contains("last week"), "{period}");
    }
}

#[test]
fn a_logged_range_is_two_times_of_a_day_or_a_length_up_to_now() {
    let clock = clock("2026-09-14T16:00+02:00[Europe/Berlin]");
    let logged = |range, start, end| {
        let (start, end) = clock.logged(range, start, end).unwrap();
        shown(&clock, Range { start: start.as_millisecond(), end: end.as_millisecond() })
    };
    for (range, expected) in [
        ("14:00-15:30", "2026-09-14 14:00:00 2026-09-14 15:30:00"),
        ("yesterday 9:00 – 10:00", "2026-09-13 09:00:00 2026-09-13 10:00:00"),
        ("2026-09-08 11am to 1pm", "2026-09-08 11:00:00 2026-09-08 13:00:00"),
        ("last friday 23:00-24:00", "2026-09-11 23:00:00 2026-09-12 00:00:00"),
        ("22:00-01:00", "2026-09-13 22:00:00 2026-09-14 01:00:00"),
        ("friday 10pm-1am", "2026-09-11 22:00:00 2026-09-12 01:00:00"),
        ("22:00-0:00", "2026-09-13 22:00:00 2026-09-14 00:00:00"),
        ("45m", "2026-09-14 15:15:00 2026-09-14 16:00:00"),
    ] {
        assert_eq!(logged(Some(range), None, None), expected);
    }
    assert_eq!(
        logged(None, Some("2026-09-08T14:00"), Some("15:30")),
        "2026-09-08 14:00:00 2026-09-08 15:30:00"
    );
    assert_eq!(
        logged(None, Some("yesterday 23:00"), Some("today 1:00")),
        "2026-09-13 23:00:00 2026-09-14 01:00:00"
    );
}

#[test]
fn a_logged_night_is_tonight_once_it_has_begun() {
    let clock = clock("2026-09-14T23:29+02:00[Europe/Berlin]");
    for (range, expected) in [
        ("22:00-00:00", "2026-09-14 22:00:00 2026-09-15 00:00:00"),
        ("23:45-01:00", "2026-09-13 23:45:00 2026-09-14 01:00:00"),
    ] {
        let (start, end) = clock.logged(Some(range), None, None).unwrap();
        assert_eq!(
            shown(&clock, Range { start: start.as_millisecond(), end: end.as_millisecond() }),
            expected
        );
    }
}

#[test]
fn a_logged_night_that_began_in_a_repeated_hour_is_refused_and_the_night_before_is_not() {
    let logged_at = |now| clock(now).logged(Some("23:15-01:00"), None, None);
    let error = logged_at("2026-04-04T23:35-04:00[America/Santiago]").unwrap_err().to_string();
    assert!(error.contains("2026-04-04T23:15 is ambiguous"), "{error}");
    let (start, _) = logged_at("2026-04-04T10:00-03:00[America/Santiago]").unwrap();
    assert_eq!(start.to_string(), "2026-04-04T02:15:00Z");
}

#[test]
fn a_logged_range_that_could_mean_two_things_is_refused() {
    let clock = clock("2026-10-26T16:00+01:00[Europe/Berlin]");
    for (range, cause) in [
        ("yesterday 2:30-4:00", "2026-10-25T02:30+02:00 or 2026-10-25T02:30+01:00"),
        ("2026-03-29 1:00-2:30", "skipped"),
        ("2:00-3:00pm", "both"),
        ("9-5", "14:00-15:30"),
        ("yesterday", "14:00-15:30"),
        ("2026-09-08", "14:00-15:30"),
    ] {
        let error = clock.logged(Some(range), None, None).unwrap_err().to_string();
        assert!(error.contains(cause), "{range}: {error}");
    }
    let (start, end) = clock.logged(Some("yesterday 1:00-4:00"), None, None).unwrap();
    assert_eq!(end.duration_since(start).as_hours(), 4);
}
