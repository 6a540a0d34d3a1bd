//! What people and assistants write on purpose: a next step, and time that was entered.

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};

use crate::event::Time;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Checkpoint {
    pub next_step: Option<String>,
}

/// The event is dated at the start of the range.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TimeEntry {
    pub end: Option<Time>,
    /// Set where the range was not work.
    pub off: Option<bool>,
    /// Of two entries that overlap, the one written later wins.
    pub written: Option<Time>,
}

impl TimeEntry {
    /// An entry is at most this long, so that a day's hours depend only on that day's file and the one before.
    pub const LONGEST: SignedDuration = SignedDuration::from_hours(24);
}
