//! Matching events, newest first, read from the day files only as they are asked for.

use std::collections::BinaryHeap;
use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Result};
use jiff::civil::Date;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::scan::{Selection, days_in, map_all, select};
use super::{Filter, Range};
use crate::event::Event;
use crate::store::{History, SegmentReader, times_of};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-');
const FEW_HITS: usize = 100;
const MAX_BATCH_DAYS: usize = 128;

/// A place in the order of events. It holds no state, so paging survives appends, rewrites and restarts.
#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub struct Cursor {
    time: i64,
    id: String,
}

impl Cursor {
    pub fn after(event: &Event) -> Self {
        Self { time: event.millis(), id: event.id.clone() }
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        // Another writer's id may hold anything, and a cursor goes through terminals and command lines.
        let id = utf8_percent_encode(&self.id, ESCAPED).to_string();
        write!(f, "{}_{}", self.time, id.replace('%', "."))
    }
}

impl FromStr for Cursor {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let parse = || {
            let (time, escaped) = text.trim().split_once('_')?;
            let time = time.parse().ok().filter(|&time| Range::ALL.contains(time))?;
            Some(Self { time, id: percent_decode_str(&escaped.replace('.', "%")).decode_utf8().ok()?.into() })
        };
        parse().context("that is not a cursor; pass the one from the previous reply unchanged, such as 1788876187120_0b5c2f6e")
    }
}

pub struct Events<'a> {
    history: &'a History,
    filter: Filter<'a>,
    after: Option<Cursor>,
    /// The days not yet looked at, oldest first.
    days: Option<Vec<Date>>,
    /// No event of those days is later than this.
    latest_unseen: i64,
    batch: usize,
    /// The unread hits of each segment.
    hits: Vec<Selection>,
    /// Each segment's newest unread hit.
    newest: BinaryHeap<(i64, usize)>,
    /// The events of one millisecond, in the order of their ids.
    ready: Vec<Event>,
}

impl<'a> Events<'a> {
    pub fn new(history: &'a History, filter: Filter<'a>) -> Self {
        Self {
            history,
            filter,
            after: None,
            days: None,
            latest_unseen: i64::MAX,
            batch: 1,
            hits: Vec::new(),
            newest: BinaryHeap::new(),
            ready: Vec::new(),
        }
    }

    #[must_use]
    pub fn after(mut self, cursor: Option<Cursor>) -> Self {
        if let Some(cursor) = &cursor {
            self.filter.range.end = self.filter.range.end.min(cursor.time);
        }
        Self { after: cursor, ..self }
    }

    pub fn first(mut self) -> Result<Option<Event>> {
        self.next().transpose()
    }

    pub fn up_to(self, limit: usize) -> Result<Vec<Event>> {
        self.take(limit).collect()
    }

    pub fn oldest_first(self) -> Result<Vec<Event>> {
        let mut events = self.collect::<Result<Vec<_>>>()?;
        events.reverse();
        Ok(events)
    }

    /// The rows of all the hits that are still to be read.
    pub(super) fn selections(&mut self) -> Result<&[Selection]> {
        self.batch = MAX_BATCH_DAYS;
        self.look_further(true)?;
        Ok(&self.hits)
    }

    fn refill(&mut self) -> Result<()> {
        while self.ready.is_empty() {
            self.look_further(false)?;
            let Some(&(time, _)) = self.newest.peek() else { return Ok(()) };
            while let Some(&(_, index)) = self.newest.peek().filter(|next| next.0 == time) {
                self.newest.pop();
                let Selection { reader, rows } = &mut self.hits[index];
                let Some(row) = rows.pop() else { continue };
                let event = self.filter.read(reader, row)?;
                match rows.last() {
                    Some(next) => self.newest.push((next.time, index)),
                    None => close(reader),
                }
                let is_past_cursor =
                    self.after.as_ref().is_none_or(|cursor| (time, &event.id) < (cursor.time, &cursor.id));
                if is_past_cursor && self.filter.words.match_event(&event) {
                    self.ready.push(event);
                }
            }
            self.ready.sort_by(|a, b| a.id.cmp(&b.id));
            self.ready.dedup_by(|a, b| a.id == b.id);
        }
        Ok(())
    }

    /// Looks at older days until none can hold a newer event than the newest hit, or else at `all`.
    fn look_further(&mut self, all: bool) -> Result<()> {
        let days = match &mut self.days {
            Some(days) => days,
            unlisted => unlisted.insert(days_in(&self.history.days()?, self.filter.range).to_vec()),
        };
        while !days.is_empty()
            && (all || self.newest.peek().is_none_or(|&(time, _)| time <= self.latest_unseen))
        {
            let batch = days.split_off(days.len().saturating_sub(self.batch));
            let hits_of = |&day: &Date| {
                let mut selections = select(self.history, day, &self.filter)?;
                selections.iter_mut().for_each(|selection| close(&mut selection.reader));
                Ok(selections)
            };
            let found = Vec::from_iter(map_all(&batch, hits_of)?.into_iter().flatten());
            // Batches grow while they find little, so a common word reads one day and a rare one uses every core.
            let is_sparse = found.iter().map(|hits| hits.rows.len()).sum::<usize>() < FEW_HITS;
            self.batch = if is_sparse { (self.batch * 2).min(MAX_BATCH_DAYS) } else { self.batch };
            for hits in found {
                self.newest.extend(hits.rows.last().map(|row| (row.time, self.hits.len())));
                self.hits.push(hits);
            }
            // A file may hold events of the day after it, but its digest tells whether it does.
            let segments = days.iter().rev().take(2).flat_map(|&day| self.history.segments(day));
            let beyond = days.iter().rev().nth(2).map(|&day| times_of(day).end);
            self.latest_unseen =
                segments.map(|segment| *segment.times().end()).chain(beyond).fold(i64::MIN, i64::max);
        }
        Ok(())
    }
}

/// A search may hold hits of thousands of days, so their files are open only while they are being read.
fn close(reader: &mut SegmentReader) {
    *reader = reader.segment.reader();
}

impl Iterator for Events<'_> {
    type Item = Result<Event>;

    fn next(&mut self) -> Option<Self::Item> {
        self.refill().map(|()| self.ready.pop()).transpose()
    }
}
