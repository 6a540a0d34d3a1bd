//! A piece of a day, as the timeline draws it.

use crate::event::MINUTE_MS;
use crate::query::Range;
use crate::query::time::{self, EnteredRange, Stint};

pub const HOUR_MS: i64 = 60 * MINUTE_MS;

/// In milliseconds. Unlike a query's [`Range`] it excludes its end, so that neighbours share a bound.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub start: i64,
    pub end: i64,
}

impl Interval {
    pub fn millis(self) -> i64 {
        (self.end - self.start).max(0)
    }

    pub fn seconds(self) -> u64 {
        time::seconds(self.millis().unsigned_abs())
    }

    /// The part that is also in `other`, which may be empty.
    #[must_use]
    pub fn within(self, other: Self) -> Self {
        Self { start: self.start.max(other.start), end: self.end.min(other.end) }
    }

    #[must_use]
    pub fn widened(self, margin: i64) -> Self {
        Self { start: self.start - margin, end: self.end + margin }
    }
}

impl From<Range> for Interval {
    fn from(range: Range) -> Self {
        Self { start: range.start, end: range.end + 1 }
    }
}

impl From<&Stint> for Interval {
    fn from(stint: &Stint) -> Self {
        Self { start: stint.start, end: stint.end }
    }
}

impl From<&EnteredRange> for Interval {
    fn from(entry: &EnteredRange) -> Self {
        Self { start: entry.start, end: entry.end }
    }
}

/// From the start of the first to the end of the last. There must be one.
pub fn extent(intervals: &[Interval]) -> Interval {
    Interval { start: intervals[0].start, end: intervals[intervals.len() - 1].end }
}

pub fn total_seconds(intervals: impl IntoIterator<Item = Interval>) -> u64 {
    time::seconds(intervals.into_iter().map(|interval| interval.millis().unsigned_abs()).sum())
}

/// What is left of `intervals` when the `holes` are cut out of them.
pub fn without(intervals: impl IntoIterator<Item = Interval>, holes: &[Interval]) -> Vec<Interval> {
    let mut holes = holes.to_vec();
    holes.sort_by_key(|hole| hole.start);
    let mut left = Vec::new();
    for Interval { mut start, end } in intervals {
        for hole in holes.iter().take_while(|hole| hole.start < end) {
            left.push(Interval { start, end: hole.start });
            start = start.max(hole.end);
        }
        left.push(Interval { start, end });
    }
    left.retain(|interval| interval.millis() > 0);
    left
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn holes_may_overlap_and_come_in_any_order() {
        let intervals = |bounds: &[(i64, i64)]| {
            Vec::from_iter(bounds.iter().map(|&(start, end)| Interval { start, end }))
        };
        let holes = intervals(&[(8, 22), (2, 5), (3, 4), (-9, -1), (40, 50)]);
        assert_eq!(without(intervals(&[(0, 10), (20, 30)]), &holes), intervals(&[(0, 2), (5, 8), (22, 30)]));
    }
}
