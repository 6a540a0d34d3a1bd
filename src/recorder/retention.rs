//! Deletes automatic events that are older than `retentionDays`. Only writers do, and only by a clock they believe.

use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;
use jiff::civil::Date;

use super::Recorder;
use crate::event::Outline;
use crate::store::{DAY_MS, StateError, Store, day_of, lines_of, times_of};

/// Holds the time before which nothing is left to sweep.
const FILE: &str = "retention.json";
const SWEEP_EVERY_MS: i64 = 3_600_000;
/// A hook sweeps for this long, and leaves the rest to the next one.
const HURRIED_SWEEP: Duration = Duration::from_millis(5);
/// A clock that has jumped further than this is not believed until it has been recorded by for that many days.
const LONGEST_BREAK_MS: i64 = 10 * DAY_MS;
const WITNESS_DAYS: usize = 5;

pub(super) fn state_errors(store: &Store) -> Vec<StateError> {
    store.state_errors::<Option<i64>>(FILE)
}

impl Recorder {
    /// The time before which automatic events are not kept, in milliseconds.
    pub(super) fn retention_cutoff(&self) -> Option<i64> {
        let days = self.config.settings.retention_days?;
        Some(self.believed_now() - i64::from(days) * DAY_MS)
    }

    /// The clock, unless it is far ahead of when the latest days were written; then that time. A long holiday
    /// looks the same as a wrong clock, and only delays deleting by a few days of work.
    fn believed_now(&self) -> i64 {
        let now = Timestamp::now();
        let days = self.store.own_days().unwrap_or_default();
        let latest = days.iter().rev().filter(|&&day| day <= day_of(now)).take(WITNESS_DAYS);
        match latest.filter_map(|&day| self.store.day_written(day)).min() {
            Some(written) if now.as_millisecond() - written.as_millisecond() > LONGEST_BREAK_MS => {
                written.as_millisecond()
            }
            _ => now.as_millisecond(),
        }
    }

    /// Sweeps the days that have expired since the last sweep. Every writer calls it, so no daemon is needed.
    pub(super) fn expire_when_due(&self) -> Result<()> {
        let Some(cutoff) = self.retention_cutoff() else { return Ok(()) };
        let swept = match self.store.state::<Option<i64>>(FILE) {
            Ok(swept) => swept,
            Err(error) if error.is_damage() => None,
            // The sweep could not be noted, so every write would repeat it. The daemon's own sweep goes on.
            Err(error) => return Err(error.into()),
        };
        match swept {
            Some(swept) if (swept - cutoff).abs() < SWEEP_EVERY_MS => Ok(()),
            Some(swept) if swept < cutoff => self.sweep(swept, cutoff),
            _ => self.sweep(i64::MIN, cutoff),
        }
    }

    /// Sweeps every day, also those that were copied in after their sweep.
    pub fn expire_all(&self) -> Result<()> {
        self.retention_cutoff().map_or(Ok(()), |cutoff| self.sweep(i64::MIN, cutoff))
    }

    fn sweep(&self, swept: i64, cutoff: i64) -> Result<()> {
        let began = Instant::now();
        let mut reached = cutoff;
        for day in self.store.own_days()? {
            let times = times_of(day);
            if times.end <= swept || times.start >= cutoff {
                continue;
            }
            self.expire_day(day, cutoff)?;
            if self.is_hurried && began.elapsed() > HURRIED_SWEEP && times.end < cutoff {
                reached = times.end;
                break;
            }
        }
        let locked = self.store.lock(self.patience)?;
        locked.remove_drafts()?;
        locked.save_state(FILE, &Some(reached))
    }

    fn expire_day(&self, day: Date, cutoff: i64) -> Result<()> {
        // A damaged line stays, as it may be what is left of a note.
        let has_expired = |line: &[u8]| {
            Outline::parse(line).is_some_and(|event| !event.kind().is_manual() && event.millis() < cutoff)
        };
        let unexpired = |content: &[u8]| {
            let kept: Vec<_> = lines_of(content).filter(|line| !has_expired(line)).collect();
            (kept.len() < lines_of(content).count()).then(|| (kept.concat(), ()))
        };
        self.store.rewrite(day, self.patience, unexpired, |(), _| Ok(())).map(drop)
    }
}
