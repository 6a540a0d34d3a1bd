//! Questions to the history, answered from the digests. Nothing here formats for a reader.

pub mod authorship;
pub mod branch;
pub mod checkouts;
pub mod customers;
pub mod days;
pub mod event;
mod events;
pub mod failures;
pub mod files;
mod filter;
pub mod overview;
mod period;
pub mod scan;
pub mod sessions;
mod tally;
pub mod tickets;
pub mod time;
pub mod turns;
pub mod words;

pub use events::{Cursor, Events};
pub use filter::{Filter, NO_PROJECT, is_highlight, is_work, or_none};
pub use period::{Clock, Range, parse_duration};
pub use words::Words;
