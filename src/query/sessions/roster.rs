//! Which sessions there are and when, from the digests' labels; and reading only as much of one as is needed.

use std::cmp::Reverse;
use std::sync::Arc;

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use jiff::civil::Date;

use crate::event::Kind;
use crate::query::scan::{segments_in, select};
use crate::query::turns::{self, Exchange, Session};
use crate::query::{Filter, Range};
use crate::store::{History, Row, Segment, SegmentReader};
use crate::text::hash;

/// A glimpse looks through this many turns for one that was not rewound.
const MOST_REWOUND: usize = 50;
/// A session's first turns set its terms, so they are read however long it is.
const FIRST_TURNS: usize = 4;
/// Of so many turns before its last ones, the requests, plans and dialogs are read.
const MIDDLE_TURNS: usize = 400;
/// Reading a turn takes about as long as reading this many steps, besides its own.
const STEPS_PER_TURN: usize = 8;

pub(super) struct Roster<'a> {
    history: &'a History,
    scope: Filter<'a>,
    here: Filter<'a>,
    /// The hash of a session's id, with a day on which it has turns. They are in order.
    days: Vec<(u64, Date)>,
    /// When the last turn of any session began.
    pub last_turn: Option<i64>,
    /// The sessions that have turns in `here`, each with the time of the last, the latest first.
    pub local: Vec<(String, i64)>,
    /// The id of a turn that is passed over.
    pub ignored: Option<String>,
}

impl<'a> Roster<'a> {
    /// Only the turns in `scope` count. A session may have them in several projects.
    pub fn new(history: &'a History, scope: &Filter<'a>, here: &Filter<'a>) -> Result<Self> {
        let scope = scope.visible_in(history);
        let segments = segments_in(history, scope.range)?;
        let mut days = Vec::new();
        let mut local = HashMap::<&str, i64>::default();
        let mut last_turn = None;
        for segment in &segments {
            for (index, labels) in segment.labels_of_kind(Kind::AgentTurn) {
                if !scope.accepts(&labels) {
                    continue;
                }
                days.push((hash(labels.session), segment.day()));
                let (start, end) = (*segment.times().start(), segment.last_with(index).min(here.range.end));
                last_turn = last_turn.max(Some(end));
                if here.range.overlaps(start, end) && here.accepts(&labels) {
                    let last = local.entry(labels.session).or_insert(end);
                    *last = end.max(*last);
                }
            }
        }
        let mut local = Vec::from_iter(local.into_iter().map(|(id, last)| (id.to_owned(), last)));
        local.sort_by(|(id, last), (other_id, other_last)| (other_last, id).cmp(&(last, other_id)));
        days.sort_unstable();
        days.dedup();
        Ok(Self { history, scope, here: here.clone(), days, last_turn, local, ignored: None })
    }

    /// Its first turn, and its last ones back to one that stands. They tell its state, and whom it carries on.
    pub fn glimpse(&self, id: &str) -> Result<Option<Session>> {
        let mut rewound = 0;
        self.ends(id, Range::ALL, 1, |turn| {
            rewound += 1;
            turn.is_rewound() && rewound < MOST_REWOUND
        })
    }

    /// Its first turn, and its last ones back to a request that can be understood by itself. Its task is among them.
    pub fn back_to_task(&self, id: &str) -> Result<Option<Session>> {
        self.ends(id, Range::ALL, 1, |turn| !turn.is_whole_task())
    }

    /// Its first turns in `range`, and as many of its last as `steps` allows. What is read is taken off `steps`.
    pub fn abridged(&self, id: &str, range: Range, steps: &mut usize) -> Result<Option<Session>> {
        self.ends(id, range, FIRST_TURNS, |turn| {
            *steps = steps.saturating_sub(STEPS_PER_TURN + turn.event.steps.len());
            *steps > 0 || turn.is_rewound()
        })
    }

    /// Adds to an abridged session the terms that were agreed in the turns that it lacks.
    pub fn add_middle(&self, session: &mut Session, range: Range) -> Result<()> {
        if !session.is_abridged {
            return Ok(());
        }
        let read = HashSet::from_iter(session.exchanges.iter().map(|exchange| exchange.event.millis()));
        let last = session.exchanges[0].event.millis();
        let mut unread = self.rows(session.id(), range)?;
        unread.retain(|(_, row)| row.time < last && !read.contains(&row.time));
        let middle = &unread[unread.len().saturating_sub(MIDDLE_TURNS)..];
        for rows in middle.chunk_by(|a, b| Arc::ptr_eq(&a.0, &b.0)) {
            let mut reader = rows[0].0.reader();
            for (_, row) in rows {
                session.exchanges.push(Exchange::new(reader.turn_with_terms(row.number)?));
            }
        }
        session.exchanges.sort_by_key(|exchange| Reverse(exchange.event.millis()));
        session.is_abridged = unread.len() > middle.len();
        Ok(())
    }

    /// Reads back from the last turn for as long as `goes_on` says so, and then the `first` ones.
    pub fn ends(
        &self,
        id: &str,
        range: Range,
        first: usize,
        mut goes_on: impl FnMut(&Exchange) -> bool,
    ) -> Result<Option<Session>> {
        let mut reader = None::<SegmentReader>;
        let mut read = |(segment, row): &(Arc<Segment>, Row)| {
            reader.take_if(|open| !Arc::ptr_eq(&open.segment, segment));
            let turn = reader.get_or_insert_with(|| segment.reader()).event(row.number)?;
            anyhow::Ok((Some(&turn.id) != self.ignored.as_ref()).then(|| Exchange::new(turn)))
        };
        let mut unread = self.rows(id, range)?;
        let mut exchanges = Vec::new();
        while let Some(row) = unread.pop() {
            let Some(exchange) = read(&row)? else { continue };
            let is_last = !goes_on(&exchange);
            exchanges.push(exchange);
            if is_last {
                break;
            }
        }
        for row in unread.iter().take(first) {
            exchanges.extend(read(row)?);
        }
        exchanges.sort_by(|a, b| (b.event.millis(), &b.event.id).cmp(&(a.event.millis(), &a.event.id)));
        let session = turns::sessions(exchanges).into_iter().next();
        Ok(session.map(|session| Session { is_abridged: unread.len() > first, ..session }))
    }

    /// Where a session's turns are, oldest first.
    fn rows(&self, id: &str, range: Range) -> Result<Vec<(Arc<Segment>, Row)>> {
        // Turns that name no session have only their place in common.
        let place = if id.is_empty() { &self.here } else { &self.scope };
        let own = place.only(|labels| labels.kind == Kind::AgentTurn && labels.session == id).within(range);
        let mut rows = Vec::new();
        let key = hash(id);
        let days = &self.days[self.days.partition_point(|&(other, _)| other < key)..];
        for &(_, day) in days.iter().take_while(|&&(other, _)| other == key) {
            for selection in select(self.history, day, &own)? {
                rows.extend(selection.rows.iter().map(|&row| (selection.reader.segment.clone(), row)));
            }
        }
        rows.sort_by_key(|(_, row)| row.time);
        Ok(rows)
    }
}
