//! Sums by path or by title across days, reading only the strings that come out on top.

use std::cmp::Reverse;
use std::sync::Arc;

use anyhow::Result;
use foldhash::HashMap;

use crate::event::Event;
use crate::store::{Field, Row, Segment, SegmentReader};

#[derive(Clone, Copy)]
pub enum Order {
    Latest,
    Most,
}

/// One segment's sums. A string is known by its key until an event is read for it.
pub(super) struct Tally {
    segment: Arc<Segment>,
    sums: Vec<(u64, Sum)>,
}

#[derive(Clone, Copy, Default)]
struct Sum {
    amount: u64,
    /// The latest event: its time, its row, and the place of its part.
    last: i64,
    row: u32,
    part: usize,
}

pub(super) struct Top {
    /// Each string's amount and latest event, in the order asked for.
    pub strings: Vec<(u64, Event)>,
    /// These two cover every string.
    pub distinct: usize,
    pub total: u64,
}

impl Tally {
    /// Sums the amounts of `rows`, which are in time order, by their string in a field.
    pub fn of(
        reader: &mut SegmentReader,
        field: Field,
        rows: impl Iterator<Item = (Row, u32)>,
    ) -> Result<Self> {
        let strings = reader.keys_of(field)?;
        let mut sums = vec![Sum::default(); strings.keys.len()];
        for (row, amount) in rows {
            let sum = &mut sums[strings.places[row.number as usize] as usize];
            *sum = Sum { amount: sum.amount + u64::from(amount), last: row.time, row: row.number, part: 0 };
        }
        // The first string stands for none.
        let by_key = strings.keys.iter().copied().zip(sums).skip(1);
        let sums = by_key.filter(|(_, sum)| sum.amount > 0).collect();
        Ok(Self { segment: reader.segment.clone(), sums })
    }
}

pub(super) fn top(parts: &[Tally], order: Order, limit: usize) -> Result<Top> {
    let mut sums = HashMap::<u64, Sum>::default();
    for (place, part) in parts.iter().enumerate() {
        for &(key, later) in &part.sums {
            let sum = sums.entry(key).or_insert(Sum { amount: 0, part: place, ..later });
            if later.last >= sum.last {
                *sum = Sum { amount: sum.amount, part: place, ..later };
            }
            sum.amount += later.amount;
        }
    }
    let distinct = sums.len();
    let total = sums.values().map(|sum| sum.amount).sum();
    let rank = |&(key, sum): &(u64, Sum)| match order {
        Order::Latest => Reverse((0, sum.last, key)),
        Order::Most => Reverse((sum.amount, sum.last, key)),
    };
    let mut leaders = Vec::from_iter(sums);
    if limit < leaders.len() {
        leaders.select_nth_unstable_by_key(limit, rank);
        leaders.truncate(limit);
    }

    // Segment by segment, so that few files are open at once.
    leaders.sort_unstable_by_key(|(_, sum)| sum.part);
    let mut strings = Vec::new();
    for neighbours in leaders.chunk_by(|(_, a), (_, b)| a.part == b.part) {
        let mut reader = parts[neighbours[0].1.part].segment.reader();
        for leader in neighbours {
            strings.push((leader, reader.event(leader.1.row)?));
        }
    }
    strings.sort_by_key(|(leader, _)| rank(leader));
    let strings = strings.into_iter().map(|((_, sum), event)| (sum.amount, event)).collect();
    Ok(Top { strings, distinct, total })
}
