//! Sums by path or by title across days, reading only the strings that come out on top.

use std::cmp::Reverse;
use std::sync::Arc;

use anyhow::Result;
use foldhash::{HashMap, HashMapExt, HashSet};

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
        let mut sums = Vec::new();
        let mut places_in_sums = vec![None; strings.keys.len()];
        for (row, amount) in rows {
            let string = strings.places[row.number as usize] as usize;
            // The first string stands for none.
            if string == 0 {
                continue;
            }
            let place = *places_in_sums[string].get_or_insert_with(|| {
                sums.push((strings.keys[string], Sum::default()));
                sums.len() as u32 - 1
            });
            let (_, sum) = &mut sums[place as usize];
            *sum = Sum { amount: sum.amount + u64::from(amount), last: row.time, row: row.number, part: 0 };
        }
        sums.retain(|(_, sum)| sum.amount > 0);
        Ok(Self { segment: reader.segment.clone(), sums })
    }
}

pub(super) fn top(parts: &[Tally], order: Order, limit: usize) -> Result<Top> {
    let (contenders, distinct) = contenders(parts, order, limit);
    let mut sums = HashMap::<u64, Sum>::default();
    for (place, part) in parts.iter().enumerate() {
        for &(key, later) in part.sums.iter().filter(|(key, _)| contenders.contains(key)) {
            let sum = sums.entry(key).or_insert(Sum { amount: 0, part: place, ..later });
            if later.last >= sum.last {
                *sum = Sum { amount: sum.amount, part: place, ..later };
            }
            sum.amount += later.amount;
        }
    }
    let total = parts.iter().flat_map(|part| &part.sums).map(|(_, sum)| sum.amount).sum();
    let rank = |&(key, sum): &(u64, Sum)| match order {
        Order::Latest => Reverse((0, sum.last, key)),
        Order::Most => Reverse((sum.amount, sum.last, key)),
    };
    let mut leaders = Vec::from_iter(sums);
    leaders.sort_unstable_by_key(rank);
    leaders.truncate(limit);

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

/// The keys that may be among the first `limit`, and how many there are in all. A year has a hundred thousand
/// titles, so only one number is kept for each.
fn contenders(parts: &[Tally], order: Order, limit: usize) -> (HashSet<u64>, usize) {
    let mut scores = HashMap::<u64, i64>::with_capacity(parts.iter().map(|part| part.sums.len()).sum());
    for (key, sum) in parts.iter().flat_map(|part| &part.sums) {
        let score = scores.entry(*key).or_default();
        *score = match order {
            Order::Latest => sum.last.max(*score),
            Order::Most => *score + sum.amount as i64,
        };
    }
    let mut ranked = Vec::from_iter(scores.values().copied().map(Reverse));
    let least = if limit < ranked.len() { ranked.select_nth_unstable(limit).1.0 } else { i64::MIN };
    (scores.iter().filter(|(_, score)| **score >= least).map(|(key, _)| *key).collect(), scores.len())
}
