//! Selects the rows of a day that a filter wants, reading as little as that takes.

use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;
use jiff::civil::Date;
use rayon::prelude::*;

use super::{Filter, Range};
use crate::event::Event;
use crate::store::{History, Labels, Row, Segment, SegmentReader, times_of};

/// Fewer items than this do not repay starting the other cores.
const MIN_PARALLEL: usize = 8;

/// The selected rows of one segment, in time order.
pub struct Selection {
    pub reader: SegmentReader,
    pub rows: Vec<Row>,
}

impl Selection {
    pub fn labels_of(&self, row: Row) -> Labels<'_> {
        self.reader.segment.labels_of(row)
    }
}

/// Those of `days` whose files may hold events of `range`.
pub fn days_in(days: &[Date], range: Range) -> &[Date] {
    let days = &days[days.partition_point(|&day| times_of(day).end <= range.start)..];
    &days[..days.partition_point(|&day| times_of(day).start <= range.end)]
}

/// Maps in order, on all cores when there is enough to do.
pub fn map_all<T: Sync, R: Send>(items: &[T], map: impl Fn(&T) -> Result<R> + Send + Sync) -> Result<Vec<R>> {
    if items.len() < MIN_PARALLEL {
        items.iter().map(map).collect()
    } else {
        items.par_iter().map(map).collect()
    }
}

/// The segments of every day that may hold events of `range`, oldest day first.
pub fn segments_in(history: &History, range: Range) -> Result<Vec<Arc<Segment>>> {
    // The newest are opened first, since a hook may run out of time to index the rest.
    let newest_first = Vec::from_iter(days_in(&history.days()?, range).iter().rev().copied());
    Ok(map_all(&newest_first, |&day| Ok(history.segments(day)))?.into_iter().rev().flatten().collect())
}

/// Joins what `map` makes of each day whose files may hold events of `range`, the oldest first.
pub fn map_days<R: Send>(
    history: &History,
    range: Range,
    map: impl Fn(Date) -> Result<Vec<R>> + Send + Sync,
) -> Result<Vec<R>> {
    Ok(map_all(days_in(&history.days()?, range), |&day| map(day))?.into_iter().flatten().collect())
}

/// Maps each selection of the filter's range, the oldest day's first.
pub fn map_selections<R: Send>(
    history: &History,
    filter: &Filter,
    map: impl Fn(Selection) -> Result<R> + Send + Sync,
) -> Result<Vec<R>> {
    map_days(history, filter.range, |day| select(history, day, filter)?.into_iter().map(&map).collect())
}

/// The events of these selections, oldest first.
pub fn read_all(selections: Vec<Selection>) -> Result<Vec<Event>> {
    let mut events = Vec::new();
    for Selection { mut reader, rows } in selections {
        for row in rows {
            events.push(reader.event(row.number)?);
        }
    }
    events.sort_by(|a, b| (a.millis(), &a.id).cmp(&(b.millis(), &b.id)));
    Ok(events)
}

/// How many events a filter matches.
pub fn count(history: &History, filter: &Filter) -> Result<usize> {
    let count = |Selection { mut reader, rows }| filter.words.count_among(&mut reader, &rows);
    Ok(map_selections(history, filter, count)?.into_iter().sum())
}

/// When the events of a filter without words happened, in order.
pub fn times(history: &History, filter: &Filter) -> Result<Vec<i64>> {
    let rows = map_selections(history, filter, |selection| Ok(selection.rows))?;
    Ok(rows.iter().flatten().map(|row| row.time).sorted().collect())
}

/// The rows of a day that `filter` wants, each event once. With search words, some may yet not match.
pub fn select(history: &History, day: Date, filter: &Filter) -> Result<Vec<Selection>> {
    if history.wall.is_up() {
        return select_past_wall(history, day, &filter.visible_in(history));
    }
    select_past_wall(history, day, filter)
}

/// The same, whatever the wall hides. It is for an index, which other readers share.
pub fn select_past_wall(history: &History, day: Date, filter: &Filter) -> Result<Vec<Selection>> {
    let mut selections: Vec<Selection> = Vec::new();
    for segment in history.segments(day) {
        let Some(mut later) = select_in(&segment, filter)? else { continue };
        // Two machines may have seen the same commit.
        for earlier in &mut selections {
            let shared = earlier.reader.shared(&earlier.rows, &mut later.reader, &later.rows)?;
            earlier.rows.retain(|row| shared.binary_search(&row.number).is_err());
        }
        selections.push(later);
    }
    // Dropped commits go only after that, or another machine's older copy would stand in for one.
    for Selection { reader, rows } in &mut selections {
        if reader.segment.has_dropped_commits() {
            rows.retain(|&row| !filter.refuses_as_dropped(&reader.segment.labels_of(row)));
        }
    }
    Ok(selections)
}

/// The rows of one segment that `filter` matches, whatever the wall hides.
pub fn matching_rows(segment: &Arc<Segment>, filter: &Filter) -> Result<Vec<Row>> {
    let Some(Selection { mut reader, rows }) = select_in(segment, filter)? else { return Ok(Vec::new()) };
    let mut matching = Vec::new();
    for row in rows {
        if filter.words.match_event(&reader.event(row.number)?) {
            matching.push(row);
        }
    }
    Ok(matching)
}

fn select_in(segment: &Arc<Segment>, filter: &Filter) -> Result<Option<Selection>> {
    let (first, last) = segment.times().into_inner();
    if !filter.range.overlaps(first, last) {
        return Ok(None);
    }
    let wanted = Vec::from_iter(segment.labels().map(|labels| filter.accepts_dropped_or_not(&labels)));
    if !wanted.contains(&true) {
        return Ok(None);
    }
    let mut reader = segment.reader();
    let times = filter.range.start..=filter.range.end;
    let rows = if filter.words.is_empty() {
        reader.rows()?.select(times, &wanted)
    } else {
        filter.words.rows(&mut reader, times, &wanted)?
    };
    Ok((!rows.is_empty()).then_some(Selection { reader, rows }))
}
