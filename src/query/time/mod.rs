//! Where the time went: active time in total, by group, and as a timeline.
//!
//! `day` reads a day's events as `signs`. `attention` says which project each names, `spans` how long it counts,
//! and `entries` overrule both. `report` and `stints` sum the result.

mod agents;
mod amounts;
mod attention;
mod bookings;
mod day;
mod descriptions;
mod entries;
mod keys;
mod pricing;
mod replay;
mod report;
mod rows;
mod signs;
mod spans;
mod stints;
mod sums;

pub use self::amounts::{Amount, Rounding, amounts, seconds};
pub use self::bookings::Booking;
pub use self::entries::{EnteredRange, entries};
pub use self::keys::By;
pub use self::pricing::{AgentTotals, Fees};
pub use self::report::report;
pub use self::rows::{Breakdown, TimeRow, TimeTable};
pub use self::spans::Basis;
pub use self::stints::{Stint, stints};
