//! Matching events, newest first, read from the day files only as they are asked for.

use std::collections::BinaryHeap;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use anyhow::{Context, Result};
use jiff::civil::Date;

use super::scan::{Selection, days_in, map_all, select};
use super::{Filter, Range};
use crate::event::Event;
use crate::store::{History, Row, Segment, SegmentReader, times_of};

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
        write!(f, "{}_", self.time)?;
        self.id.bytes().try_for_each(|byte| match byte {
            b'-' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => write!(f, "{}", char::from(byte)),
            other => write!(f, ".{other:02x}"),
        })
    }
}

impl FromStr for Cursor {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let parse = || {
            let (time, escaped) = text.trim().split_once('_')?;
            let mut parts = escaped.split('.');
            let mut id = parts.next()?.as_bytes().to_vec();
            for part in parts {
                id.push(u8::from_str_radix(part.get(..2)?, 16).ok()?);
                id.extend(&part.as_bytes()[2..]);
            }
            Some(Self {
                time: time.parse().ok().filter(|&time| Range::ALL.contains(time))?,
                id: String::from_utf8(id).ok()?,
            })
        };
        parse().context("that is not a cursor; pass the one from the previous reply unchanged, such as 1788876187120_0b5c2f6e")
    }
}

/// The unread hits of one segment, oldest first.
struct Hits {
    segment: Arc<Segment>,
    reader: Option<SegmentReader>,
    rows: Vec<Row>,
}

impl Hits {
    /// The selection's files are closed, since a search may hold hits of thousands of days.
    fn of(Selection { reader, rows }: Selection) -> Self {
        Self { segment: reader.segment, reader: None, rows }
    }

    fn take_newest(&mut self, filter: &Filter) -> Result<Option<Event>> {
        let Some(row) = self.rows.pop() else { return Ok(None) };
        let event = filter.read(self.reader.get_or_insert_with(|| self.segment.reader()), row)?;
        if self.rows.is_empty() {
            self.reader = None;
            self.rows = Vec::new();
        }
        Ok(Some(event))
    }
}

pub struct Events<'a> {
    history: &'a History,
    filter: Filter<'a>,
    after: Option<Cursor>,
    /// The days not yet looked at, oldest first.
    days: Option<Vec<Date>>,
    /// No event of those days is later than this.
    latest_unseen: Option<i64>,
    batch: usize,
    hits: Vec<Hits>,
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
            latest_unseen: None,
            batch: 1,
            hits: Vec::new(),
            newest: BinaryHeap::new(),
            ready: Vec::new(),
        }
    }

    #[must_use]
    pub fn after(mut self, cursor: Option<Cursor>) -> Self {
        self.filter.range = cursor
            .as_ref()
            .map_or(self.filter.range, |cursor| self.filter.range.within(Range::until(cursor.time)));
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

    fn refill(&mut self) -> Result<()> {
        while self.ready.is_empty() {
            self.look_further()?;
            let Some(&(time, _)) = self.newest.peek() else { return Ok(()) };
            while let Some(&(_, index)) = self.newest.peek().filter(|next| next.0 == time) {
                self.newest.pop();
                let hits = &mut self.hits[index];
                let Some(event) = hits.take_newest(&self.filter)? else { continue };
                self.newest.extend(hits.rows.last().map(|next| (next.time, index)));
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

    /// Looks at older days until none can hold a newer event than the newest hit.
    fn look_further(&mut self) -> Result<()> {
        let days = match &mut self.days {
            Some(days) => days,
            unlisted => unlisted.insert(days_in(&self.history.days()?, self.filter.range).to_vec()),
        };
        while !days.is_empty() {
            // A file may hold events of the day after it, but its digest tells whether it does.
            let latest_unseen = *self.latest_unseen.get_or_insert_with(|| {
                let segments = days.iter().rev().take(2).flat_map(|&day| self.history.segments(day));
                let beyond = days.iter().rev().nth(2).map(|&day| times_of(day).end);
                segments.map(|segment| *segment.times().end()).chain(beyond).max().unwrap_or(i64::MIN)
            });
            if self.newest.peek().is_some_and(|&(time, _)| time > latest_unseen) {
                break;
            }
            self.latest_unseen = None;
            let batch = days.split_off(days.len().saturating_sub(self.batch));
            let found: Vec<Hits> = map_all(&batch, |&day| hits_of(self.history, day, &self.filter))?
                .into_iter()
                .flatten()
                .collect();
            // Batches grow while they find little, so a common word reads one day and a rare one uses every core.
            let is_sparse = found.iter().map(|hits| hits.rows.len()).sum::<usize>() < FEW_HITS;
            self.batch = if is_sparse { (self.batch * 2).min(MAX_BATCH_DAYS) } else { self.batch };
            for hits in found {
                self.newest.extend(hits.rows.last().map(|row| (row.time, self.hits.len())));
                self.hits.push(hits);
            }
        }
        Ok(())
    }
}

fn hits_of(history: &History, day: Date, filter: &Filter) -> Result<Vec<Hits>> {
    Ok(select(history, day, filter)?.into_iter().map(Hits::of).collect())
}

impl Iterator for Events<'_> {
    type Item = Result<Event>;

    fn next(&mut self) -> Option<Self::Item> {
        self.refill().map(|()| self.ready.pop()).transpose()
    }
}
