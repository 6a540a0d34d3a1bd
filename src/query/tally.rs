//! Sums by path or by title across days, reading only the strings that come out on top.

use std::cmp::Reverse;
use std::sync::Arc;

use anyhow::Result;
use foldhash::HashMap;

use super::scan::{Selection, map_all};
use crate::event::Event;
use crate::store::{Field, Reader, Row, Segment};

/// Years hold too many strings for one table to stay in the cache, so they are summed in shares of about this many.
const SHARE: usize = 2048;
const MAX_SHARES: usize = 64;

#[derive(Clone, Copy)]
pub enum Order {
    Latest,
    Most,
}

/// One segment's sums. A string is known by its key until an event is read for it.
pub(super) struct Part {
    segment: Arc<Segment>,
    /// In the order of their keys, as a digest's strings are.
    entries: Vec<Entry>,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    key: u64,
    amount: u32,
    /// The row of the latest event.
    row: u32,
    last: i64,
}

#[derive(Clone, Copy)]
struct Sum {
    amount: u64,
    part: usize,
    latest: Entry,
}

pub(super) struct Top {
    /// Each string's amount and latest event, in the order asked for.
    pub strings: Vec<(u64, Event)>,
    /// These two cover every string.
    pub distinct: usize,
    pub total: u64,
}

impl Part {
    /// Sums the amounts of `rows`, which are in time order, by their string in a field.
    pub fn of(reader: &mut Reader, field: Field, rows: impl Iterator<Item = (Row, u32)>) -> Result<Self> {
        let strings = reader.strings(field)?;
        // By string: the place of its entry. Most of a day's strings get none, and so keep that of the blank one.
        let mut slots = vec![0_u32; strings.keys.len()];
        let mut found = vec![Entry::default()];
        for (row, amount) in rows {
            let string = strings.places[row.number as usize] as usize;
            if slots[string] == 0 {
                slots[string] = found.len() as u32;
                found.push(Entry { key: strings.keys[string], ..Entry::default() });
            }
            let entry = &mut found[slots[string] as usize];
            entry.amount += amount;
            entry.row = row.number;
            entry.last = row.time;
        }
        // The first string stands for none.
        let used = slots[1..].iter().filter(|&&slot| slot != 0);
        let mut entries = Vec::with_capacity(found.len());
        entries.extend(used.map(|&slot| found[slot as usize]).filter(|entry| entry.amount > 0));
        Ok(Self { segment: reader.segment.clone(), entries })
    }
}

/// Events are read through the readers of `open` where those serve.
pub(super) fn top(parts: &[Part], order: Order, limit: usize, open: &mut [Selection]) -> Result<Top> {
    let rank = |sum: &Sum| match order {
        Order::Latest => Reverse((sum.latest.last, 0, sum.latest.key)),
        Order::Most => Reverse((sum.amount.cast_signed(), sum.latest.last, sum.latest.key)),
    };
    let best = |mut sums: Vec<Sum>| {
        if limit < sums.len() {
            sums.select_nth_unstable_by_key(limit, rank);
        }
        sums[..limit.min(sums.len())].to_vec()
    };
    let entries: usize = parts.iter().map(|part| part.entries.len()).sum();
    let shares = entries.div_ceil(SHARE).min(MAX_SHARES) as u64;
    let of_share = |&share: &u64| {
        let sums = sum_share(parts, share, shares, entries);
        Ok((sums.len(), best(sums)))
    };
    let (distinct, leaders): (Vec<_>, Vec<_>) =
        map_all(&Vec::from_iter(0..shares), of_share)?.into_iter().unzip();

    // Segment by segment, so that few files are open at once.
    let mut leaders = best(leaders.concat());
    leaders.sort_unstable_by_key(|sum| sum.part);
    let mut strings = Vec::new();
    for neighbours in leaders.chunk_by(|a, b| a.part == b.part) {
        let segment = &parts[neighbours[0].part].segment;
        let mut own = segment.reader();
        let reader = open
            .iter_mut()
            .map(|open| &mut open.reader)
            .find(|open| Arc::ptr_eq(&open.segment, segment))
            .unwrap_or(&mut own);
        for sum in neighbours {
            strings.push((sum, reader.event(sum.latest.row)?));
        }
    }
    strings.sort_by_key(|(sum, _)| rank(sum));
    Ok(Top {
        strings: strings.into_iter().map(|(sum, event)| (sum.amount, event)).collect(),
        distinct: distinct.iter().sum(),
        total: parts.iter().flat_map(|part| &part.entries).map(|entry| u64::from(entry.amount)).sum(),
    })
}

/// The sums of the keys that fall in one of `shares` equal ranges.
fn sum_share(parts: &[Part], share: u64, shares: u64, entries: usize) -> Vec<Sum> {
    let share_of = |entry: &Entry| ((entry.key >> 32) * shares) >> 32;
    let mut sums = Vec::<Sum>::with_capacity(entries / shares as usize);
    let mut places = HashMap::with_capacity_and_hasher(sums.capacity(), Default::default());
    for (part, Part { entries, .. }) in parts.iter().enumerate() {
        let from = entries.partition_point(|entry| share_of(entry) < share);
        for &latest in entries[from..].iter().take_while(|entry| share_of(entry) == share) {
            let place = *places.entry(latest.key).or_insert(sums.len());
            match sums.get_mut(place) {
                None => sums.push(Sum { amount: latest.amount.into(), part, latest }),
                Some(sum) if latest.last < sum.latest.last => sum.amount += u64::from(latest.amount),
                Some(sum) => *sum = Sum { amount: sum.amount + u64::from(latest.amount), part, latest },
            }
        }
    }
    sums
}
