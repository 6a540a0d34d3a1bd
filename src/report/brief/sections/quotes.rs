//! Lines that quote what was said in a story, and the room that they get.

use std::ops::RangeInclusive;

use super::{Line, Rank};
use crate::query::turns::Quote;

/// The bytes that a text gets at first, and those that it may grow to.
pub type Room = RangeInclusive<usize>;

pub const MESSAGE_BYTES: Room = 300..=1500;
pub const CONTEXT_BYTES: Room = 160..=700;
pub const ASIDE_BYTES: Room = 120..=260;

pub fn quote(rank: Rank, label: &str, quote: &Quote, room: Room) -> Line {
    Line { event: Some(quote.turn.clone()), ..Line::new(rank, label, &quote.text).sized(room) }
}

/// A reply often opens with its summary, but its conclusion or question is at its end.
pub fn reply(rank: Rank, label: &str, words: &Quote, room: Room) -> Line {
    Line { start_percent: 35, ..quote(rank, label, words, room) }
}
