//! How much of the day before a day must replay, to know what the user was on when it began.
//!
//! Replaying it all would double a report's work. So the labels alone, which need no rows to be read, are asked
//! whether its last command or prompt can still overrule a title.

use std::sync::Arc;

use super::signs::{Sign, SignRole};
use crate::event::MAX_SILENCE_MS;
use crate::project::Program;
use crate::query::Range;
use crate::store::{DAY_MS, Segment};

/// This much is replayed in any case, for those who work through midnight UTC.
const LEAST_MS: i64 = 3 * 3_600_000;

/// The time from which the day that begins at `midnight` must be worked out.
pub fn start(segments: &[Arc<Segment>], midnight: i64) -> i64 {
    let usual = midnight - LEAST_MS;
    let earliest = midnight - DAY_MS - MAX_SILENCE_MS;
    let day_before = Range { start: earliest, end: midnight - 1 };
    // Each sign, with the time of its last event.
    let mut signs: Vec<(i64, Sign)> = Vec::new();
    for segment in segments
        .iter()
        .filter(|segment| day_before.overlaps(*segment.times().start(), *segment.times().end()))
    {
        let own = Sign::of_all(&Vec::from_iter(segment.labels()));
        signs.extend(own.into_iter().enumerate().map(|(place, sign)| (segment.last_with(place), sign)));
    }
    signs.retain(|(time, _)| day_before.contains(*time));
    signs.sort_by_key(|(time, _)| *time);

    let Some(place) = signs.iter().rposition(|(_, sign)| sign.role.is_instruction()) else { return usual };
    let instruction = &signs[place].1;
    let is_window = |(_, sign): &&(i64, Sign)| sign.role == SignRole::Window;
    let is_last_word = !signs[place..].iter().any(|later| is_window(&later));
    let last_terminal = signs.iter().filter(is_window).rfind(|(_, sign)| sign.program == Program::Terminal);
    let is_title_stale =
        last_terminal.is_some_and(|(_, title)| title.project != instruction.project || instruction.is_erased);
    if !is_last_word && !is_title_stale {
        return usual;
    }
    // The instruction was typed in this window, or in a later one whose labels came again afterwards.
    let window_before = signs[..place].iter().rfind(is_window);
    window_before.map_or(earliest, |(time, _)| *time).min(usual)
}
