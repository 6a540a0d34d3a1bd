//! Where the time went: active time in total, by group, and as a timeline.
//!
//! `day` reads a day's events as `signs`. `presence` says when the user was there, `attention` in which window, and
//! `evidence` on which project. That gives `spans`, which `entries` overrule. `report` and `stints` sum the result.

mod attention;
mod bookings;
mod day;
mod entries;
mod evidence;
mod keys;
mod lengths;
mod presence;
mod pricing;
mod report;
mod signs;
mod spans;
mod stints;
mod sums;

pub use self::bookings::{Booking, starts_without_overlap};
pub use self::entries::{EnteredRange, entries};
pub use self::keys::{Breakdown, By};
pub use self::lengths::{Length, Rounding, lengths, seconds};
pub use self::pricing::{AgentTotals, Fees};
pub use self::report::{TimeRow, TimeTable, report};
pub use self::spans::Basis;
pub use self::stints::{Stint, stints};
