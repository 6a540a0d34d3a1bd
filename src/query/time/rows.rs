//! What a time report is asked for, and the table that answers it.

use super::bookings::Booking;
use super::keys::By;
use super::lengths::{Length, Rounding};
use super::pricing::{AgentTotals, Fees};

#[derive(Clone, Debug, Default)]
pub struct Breakdown {
    pub by: Vec<By>,
    pub round: Option<Rounding>,
    pub describe: bool,
    /// Whether rows have the agents' time and tokens.
    pub agents: bool,
    /// Whether rows have their bookings.
    pub books: bool,
}

impl Breakdown {
    pub fn by(by: &[By]) -> Self {
        Self { by: by.to_vec(), ..Self::default() }
    }
}

#[derive(Default)]
pub struct TimeTable {
    pub by: Vec<By>,
    /// Days in order, and otherwise the largest first. They add up to `total`, `fees` and `agents`.
    pub rows: Vec<TimeRow>,
    pub total: Length,
    pub fees: Fees,
    pub agents: AgentTotals,
    /// The time of the rows that were rounded to nothing.
    pub rounded_away_seconds: u64,
    /// The recorded time that has no project, and its largest titles or programs with their seconds.
    pub unassigned_seconds: u64,
    pub unassigned_titles: Vec<(String, u64)>,
}

pub struct TimeRow {
    /// One for each of `by`.
    pub keys: Vec<String>,
    pub length: Length,
    /// Calls, entries and estimates are parts of the time, before any rounding to a step.
    pub call_seconds: u64,
    pub entered_seconds: u64,
    pub estimated_seconds: u64,
    pub fees: Fees,
    pub agents: AgentTotals,
    /// Entries, then done items and commits, each once and oldest first. Empty unless it was asked for.
    pub description: Vec<String>,
    pub bookings: Vec<Booking>,
}
