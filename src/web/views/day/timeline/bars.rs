//! From a lane's stints, of which a busy day has thousands, to a few bars that can be seen and clicked.
//!
//! ```text
//! stints  ======= ==== == = =   =                  =
//! bars    ████████████▆▆▄▄▂▂▂▂▂▂▂                  ▂▂
//! ```

use super::axis::Axis;
use crate::web::interval::{self, Interval};

/// A column is filled to one of so many heights.
pub const LEVELS: i64 = 4;

#[derive(Debug)]
pub struct Bar {
    /// From its first stint to its last.
    pub extent: Interval,
    /// Where it is drawn, which is wider than that for a glance.
    pub drawn: Interval,
    pub active_seconds: u64,
    pub columns: Vec<Slice>,
}

/// A part of a bar, and how much of it was spent in this lane.
#[derive(Debug, PartialEq)]
pub struct Slice {
    pub interval: Interval,
    pub level: i64,
}

/// `stints` are in time order. A gap too short to see does not end a bar.
pub fn of(stints: &[Interval], axis: Axis) -> Vec<Bar> {
    let mut bars = Vec::new();
    for stints in stints.chunk_by(|earlier, later| later.start - earlier.end < axis.grain()) {
        let extent = interval::extent(stints);
        let drawn = axis.visible(extent);
        let active_seconds = interval::total_seconds(stints.iter().copied());
        bars.push(Bar { extent, drawn, active_seconds, columns: columns(stints, drawn, axis.grain()) });
    }
    bars
}

fn columns(stints: &[Interval], drawn: Interval, grain: i64) -> Vec<Slice> {
    let count = (drawn.millis() / grain).max(1);
    let bound = |index: i64| drawn.start + drawn.millis() * index / count;
    let mut columns = Vec::<Slice>::new();
    for index in 0..count {
        let interval = Interval { start: bound(index), end: bound(index + 1) };
        let active: i64 = stints.iter().map(|stint| stint.within(interval).millis()).sum();
        let nearest = (active as f64 / interval.millis() as f64 * LEVELS as f64).round() as i64;
        let level = nearest.max(active.signum());
        match columns.last_mut() {
            Some(last) if last.level == level => last.interval.end = interval.end,
            _ => columns.push(Slice { interval, level }),
        }
    }
    columns.retain(|column| column.level > 0);
    columns
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::web::interval::HOUR_MS;

    const AXIS: Axis = Axis(Interval { start: 0, end: 10 * HOUR_MS });

    #[test]
    fn unbroken_work_is_one_full_column() {
        let work = Interval { start: 1234, end: HOUR_MS };
        assert_eq!(of(&[work], AXIS)[0].columns, [Slice { interval: work, level: LEVELS }]);
    }

    proptest! {
        #![proptest_config(Config { cases: 64, rng_seed: RngSeed::Fixed(2027), ..Config::default() })]

        #[test]
        fn every_bar_can_be_seen_and_no_time_is_lost(mut seconds in prop::collection::vec(0..36_000i64, 0..400)) {
            seconds.sort_unstable();
            seconds.dedup();
            let stint = |pair: &[i64]| Interval { start: pair[0] * 1000, end: pair[1] * 1000 };
            let stints: Vec<_> = seconds.chunks_exact(2).map(stint).collect();
            let bars = of(&stints, AXIS);
            let shown: u64 = bars.iter().map(|bar| bar.active_seconds).sum();
            prop_assert_eq!(shown, interval::total_seconds(stints));
            for bar in &bars {
                prop_assert_eq!(bar.drawn.within(AXIS.0), bar.drawn);
                prop_assert!(!bar.columns.is_empty());
                prop_assert!(bar.columns.iter().all(|column| column.interval.millis() >= AXIS.grain()));
            }
        }
    }
}
