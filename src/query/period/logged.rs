//! The range of a time entry. It goes on an invoice, so what could mean two things is refused and not guessed.

use anyhow::{Context, Result, bail, ensure};
use jiff::civil::{Date, DateTime};
use jiff::tz::AmbiguousOffset;
use jiff::{SignedDuration, Timestamp};

use super::{Clock, DateRange, TypedTime, is_twelve_hour, parse_duration};
use crate::text::quoted;

const EXAMPLES: &str = "14:00-15:30, \"yesterday 9:00-10:00\", \"2026-09-08 2pm-3pm\" or 45m";
/// What may stand between two times. The hyphen is tried last, since dates hold it too.
const SEPARATORS: [&str; 5] = ["..", " to ", "–", "—", "-"];
const LONGEST_NIGHT: SignedDuration = SignedDuration::from_hours(12);

impl Clock {
    /// The start and end that the arguments of `log` give: a range, or its two bounds.
    pub fn logged(
        &self,
        range: Option<&str>,
        start: Option<&str>,
        end: Option<&str>,
    ) -> Result<(Timestamp, Timestamp)> {
        match (range, start, end) {
            (Some(range), None, None) => self.logged_range(range),
            (None, Some(start), Some(end)) => self.logged_bounds(start, end),
            _ => bail!("give either a range, such as {EXAMPLES}, or both a start and an end"),
        }
    }

    /// The one instant at which the local clock read `local`.
    pub fn only_instant(&self, local: DateTime) -> Result<Timestamp> {
        let spelt = local.strftime("%FT%H:%M");
        match self.zone.to_ambiguous_timestamp(local).offset() {
            AmbiguousOffset::Unambiguous { offset } => Ok(offset.to_timestamp(local)?),
            AmbiguousOffset::Gap { .. } => bail!("there was no {spelt}: the clocks skipped it"),
            AmbiguousOffset::Fold { before, after } => {
                let [first, second] = [before, after].map(|offset| {
                    let instant = offset.to_timestamp(local).unwrap_or_default();
                    self.local(instant.as_millisecond()).strftime("%FT%H:%M%:z").to_string()
                });
                bail!(
                    "{spelt} is ambiguous: the clocks went back, and it came twice; give the start and end \
                     with their offsets, as in {first} or {second}"
                )
            }
        }
    }

    fn logged_range(&self, range: &str) -> Result<(Timestamp, Timestamp)> {
        // `9:00:00` would also pass for a length of nine hours.
        if !range.contains(':')
            && let Some(length) = parse_duration(range)
        {
            return Ok((self.now.checked_sub(length).context("that range is too long")?, self.now));
        }
        let is_time = |text: &str| {
            matches!(
                TypedTime::parse(text, self.today(), self),
                Some(TypedTime::Local(_) | TypedTime::Exact(_))
            )
        };
        let mut splits = SEPARATORS.iter().filter_map(|separator| range.rsplit_once(separator));
        let (start, end) = splits
            .find(|(start, end)| is_time(start) && is_time(end))
            .with_context(|| format!("{} is not a range of time; write {EXAMPLES}", quoted(range)))?;
        ensure!(
            is_twelve_hour(start) == is_twelve_hour(end),
            "write am or pm after both times or after neither, as in 2pm-3pm or 14:00-15:00"
        );
        self.logged_bounds(start, end)
    }

    fn logged_bounds(&self, start: &str, end: &str) -> Result<(Timestamp, Timestamp)> {
        // The night that is meant is the latest that has begun.
        let is_to_come = |tonight| self.zone.to_timestamp(tonight).is_ok_and(|time| time > self.now);
        let is_last_night = self.start_of_night(start, end).is_some_and(is_to_come);
        let day = if is_last_night { self.today().yesterday()? } else { self.today() };
        Ok((self.logged_time(start, day)?, self.logged_end(start, end, day)?))
    }

    /// A time with no day of its own is on `usual_day`.
    pub fn logged_time(&self, text: &str, usual_day: Date) -> Result<Timestamp> {
        // Whoever types `1430` means a time, and it would pass for a year.
        let is_period =
            DateRange::named(text.trim(), self.today()).is_some_and(|days| days.first != days.last);
        ensure!(
            !is_period,
            "{} is not a day or a time; write 14:30, 2pm or \"2026-09-08 14:30\"",
            quoted(text)
        );
        match TypedTime::parse(text, usual_day, self) {
            Some(TypedTime::Exact(instant)) => Ok(instant),
            Some(TypedTime::Local(local)) => self.only_instant(local),
            Some(TypedTime::StartOf(day)) => Ok(Timestamp::from_millisecond(self.start_of(day))?),
            None => bail!("{} is not a date or time; write 14:30, 2pm or \"2026-09-08 14:30\"", quoted(text)),
        }
    }

    /// An end with no day of its own is on the start's day, or in the night after it.
    pub fn logged_end(&self, start: &str, end: &str, usual_day: Date) -> Result<Timestamp> {
        let first = self.logged_time(start, usual_day)?;
        let day = self.date_of(first.as_millisecond());
        let is_night = self.start_of_night(start, end).is_some();
        let last = self.logged_time(end, if is_night { day.tomorrow()? } else { day })?;
        // `1:30` to `3pm` may have begun at night or after lunch.
        let is_ambiguous =
            !is_twelve_hour(start) && is_twelve_hour(end) && last.duration_since(first).as_hours() >= 12;
        ensure!(!is_ambiguous, "write am or pm after both times or after neither, as in 2pm and 3pm");
        Ok(last)
    }

    /// The start of a range through midnight. `22:00-01:00` is a night's work, while `15:30-14:00` is more likely a slip.
    fn start_of_night(&self, start: &str, end: &str) -> Option<DateTime> {
        let TypedTime::Local(start) = TypedTime::parse(start, self.today(), self)? else { return None };
        let TypedTime::Local(end) = TypedTime::parse(end, start.date().tomorrow().ok()?, self)? else {
            return None;
        };
        (end.date() > start.date() && end.duration_since(start) <= LONGEST_NIGHT).then_some(start)
    }
}
