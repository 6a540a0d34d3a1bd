//! Where the time went: active time in total, by group, and as a timeline.
//!
//! `day` reads a day's events as `signs`. `attention` says which project each names, `spans` how long it counts,
//! and `entries` overrule both. `report` and `stints` sum the result.

mod amounts;
mod attention;
mod day;
mod entries;
mod keys;
mod replay;
mod report;
mod signs;
mod spans;
mod stints;
mod sums;

pub use self::amounts::{Amount, amounts, parse_step, seconds};
pub use self::entries::{EnteredRange, entries};
pub use self::keys::By;
pub use self::report::{Breakdown, TimeRow, TimeTable, report};
pub use self::spans::Basis;
pub use self::stints::{Stint, stints};
