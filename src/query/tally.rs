//! Sums by path or by title across days, reading only the strings that come out on top.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use foldhash::{HashMap, HashMapExt};
use itertools::Itertools;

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
    part: u32,
}

pub(super) struct Top {
    /// Each string's amount and latest event, in the order asked for.
    pub strings: Vec<(u64, Event)>,
    /// These two cover every string.
    pub distinct: usize,
    pub total: u64,
}

impl Tally {
    /// Counts `rows`, which are in time order, by their string in a field.
    pub fn count(reader: &mut SegmentReader, field: Field, rows: &[Row]) -> Result<Self> {
        Self::of(reader, field, rows.iter().map(|&row| (row, 1)))
    }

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
        let sums = strings.keys.iter().copied().zip(sums).skip(1).filter(|(_, sum)| sum.amount > 0);
        Ok(Self { segment: reader.segment.clone(), sums: sums.collect() })
    }
}

pub(super) fn top(parts: &[Tally], order: Order, limit: usize) -> Result<Top> {
    let mut sums = HashMap::with_capacity(parts.iter().map(|part| part.sums.len()).sum());
    for (tally, part) in parts.iter().zip(0..) {
        for &(key, more) in &tally.sums {
            let sum = sums.entry(key).or_insert(Sum { amount: 0, part, ..more });
            let latest = if more.last >= sum.last { Sum { part, ..more } } else { *sum };
            *sum = Sum { amount: sum.amount + more.amount, ..latest };
        }
    }
    let rank = |&(&key, sum): &(&u64, &Sum)| match order {
        Order::Latest => (0, sum.last, key),
        Order::Most => (sum.amount, sum.last, key),
    };
    let leaders = sums.iter().k_largest_by_key(limit.min(sums.len()), rank).map(|(_, sum)| sum);

    // Segment by segment, so that few files are open at once.
    let mut strings = BTreeMap::new();
    for (part, leaders) in leaders.enumerate().into_group_map_by(|(_, sum)| sum.part) {
        let mut reader = parts[part as usize].segment.reader();
        for (place, sum) in leaders {
            strings.insert(place, (sum.amount, reader.event(sum.row)?));
        }
    }
    let total = sums.values().map(|sum| sum.amount).sum();
    Ok(Top { strings: strings.into_values().collect(), distinct: sums.len(), total })
}
