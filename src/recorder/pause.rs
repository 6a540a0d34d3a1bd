//! Silencing the recorder: a pause for every automatic source, and a stop for the hooks.

use anyhow::Result;
use jiff::{RoundMode, Timestamp, TimestampRound, Unit};

use super::Recorder;
use crate::event::details::Paused;
use crate::event::{Event, Kind, Time};
use crate::store::pauses::{Pauses, Silence};

impl Recorder {
    /// Pauses until a time, or until [`Self::unpause`].
    pub fn pause(&mut self, until: Option<Timestamp>) -> Result<()> {
        self.silence(Silence::Pause, until)?;
        self.record(vec![Event::new(Kind::Paused).with_details(&Paused { until: until.map(Time::from) })])?;
        wait_for(next_second()?);
        Ok(())
    }

    /// Returns whether there was a pause to end.
    pub fn unpause(&mut self) -> Result<bool> {
        if !self.refreshed_gate().is_paused() {
            return Ok(false);
        }
        let end = next_second()?;
        self.silence(Silence::Pause, Some(end))?;
        wait_for(end);
        self.record(vec![Event::new(Kind::Unpaused)])?;
        Ok(true)
    }

    /// Silences the hooks until [`Self::resume`].
    pub fn stop(&mut self) -> Result<()> {
        self.silence(Silence::Stop, None)
    }

    pub fn resume(&mut self) -> Result<()> {
        if !self.refreshed_gate().is_stopped() {
            return Ok(());
        }
        self.silence(Silence::Stop, Some(Timestamp::now()))
    }

    fn silence(&mut self, silence: Silence, until: Option<Timestamp>) -> Result<()> {
        Pauses::end_at(silence, until, &self.store.lock(self.patience)?)
    }
}

/// Git dates a commit to the second. Since `pause` and `unpause` return only when a new second has begun, a
/// commit's date tells on which side of them it was made, even in `git commit && office-recorder pause`.
pub(super) fn next_second() -> Result<Timestamp> {
    Ok(Timestamp::now().round(TimestampRound::new().smallest(Unit::Second).mode(RoundMode::Ceil))?)
}

pub(super) fn wait_for(time: Timestamp) {
    // Git reads a coarse clock, which lags by up to a tick.
    const TICK: std::time::Duration = std::time::Duration::from_millis(16);
    std::thread::sleep(
        time.duration_since(Timestamp::now()).try_into().unwrap_or(std::time::Duration::ZERO) + TICK,
    );
}
