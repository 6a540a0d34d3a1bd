//! Which sessions there are and when, from the digests' labels; and reading only the two ends of a long one.

use std::cmp::Reverse;

use anyhow::Result;
use foldhash::HashMap;

use crate::event::Kind;
use crate::query::scan::{days_in, segments_in, select};
use crate::query::turns::{self, Exchange, Session};
use crate::query::{Events, Filter, Range};
use crate::store::History;

/// A glimpse looks through this many turns for one that was not rewound.
const MOST_REWOUND: usize = 50;
/// A session's first turns set its terms, so they are read however long it is.
const FIRST_TURNS: usize = 4;
/// Reading a turn takes about as long as reading this many steps, besides its own.
const STEPS_PER_TURN: usize = 8;

pub(super) struct Roster<'a> {
    history: &'a History,
    here: Filter<'a>,
    /// Each session's turns lie within its range.
    spans: HashMap<String, Range>,
    /// The sessions that have turns in `here`, each with the time of the last, the latest first.
    pub local: Vec<(String, i64)>,
    /// The id of a turn that is passed over.
    pub ignored: Option<String>,
}

impl<'a> Roster<'a> {
    /// Of all projects, until the end of the range of `here`.
    pub fn new(history: &'a History, here: &Filter<'a>) -> Result<Self> {
        let all = Filter::default().visible_in(history);
        let segments = segments_in(history, Range::until(here.range.end))?;
        let mut spans = HashMap::<&str, Range>::default();
        let mut local = HashMap::<&str, i64>::default();
        for segment in &segments {
            for (index, labels) in segment.labels().enumerate() {
                if labels.kind != Kind::AgentTurn || !all.accepts(&labels) {
                    continue;
                }
                let (start, end) = (*segment.times().start(), segment.last_with(index).min(here.range.end));
                let span = spans.entry(labels.session).or_insert(Range { start, end });
                *span = Range { start: span.start.min(start), end: span.end.max(end) };
                if here.range.overlaps(start, end) && here.accepts(&labels) {
                    let last = local.entry(labels.session).or_insert(end);
                    *last = end.max(*last);
                }
            }
        }
        let mut local = Vec::from_iter(local.into_iter().map(|(id, last)| (id.to_owned(), last)));
        local.sort_by_key(|(_, last)| Reverse(*last));
        let spans = spans.into_iter().map(|(id, span)| (id.to_owned(), span)).collect();
        Ok(Self { history, here: here.clone(), spans, local, ignored: None })
    }

    /// When the last turn of any session began.
    pub fn last_turn(&self) -> Option<i64> {
        self.spans.values().map(|span| span.end).max()
    }

    /// Its first turn, and its last ones back to one that stands. They tell its state, and whom it carries on.
    pub fn glimpse(&self, id: &str) -> Result<Option<Session>> {
        let mut rewound = 0;
        self.ends(id, Range::ALL, 1, |turn| {
            rewound += 1;
            turn.is_rewound() && rewound < MOST_REWOUND
        })
    }

    /// Its first turns in `range`, and as many of its last as `steps` allows. What is read is taken off `steps`.
    pub fn abridged(&self, id: &str, range: Range, steps: &mut usize) -> Result<Option<Session>> {
        self.ends(id, range, FIRST_TURNS, |turn| {
            *steps = steps.saturating_sub(STEPS_PER_TURN + turn.event.steps.len());
            *steps > 0 || turn.is_rewound()
        })
    }

    /// Reads back from the last turn for as long as `goes_on` says so, and then the `first` ones.
    fn ends(
        &self,
        id: &str,
        range: Range,
        first: usize,
        mut goes_on: impl FnMut(&Exchange) -> bool,
    ) -> Result<Option<Session>> {
        let Some(&span) = self.spans.get(id) else { return Ok(None) };
        // Turns that name no session have only their place in common.
        let place = if id.is_empty() { self.here.clone() } else { Filter::default() };
        let own = place.only(|labels| labels.kind == Kind::AgentTurn && labels.session == id);
        let own = own.within(span).within(range);
        let read = |filter| {
            let events = Events::new(self.history, filter);
            events.filter(|event| !event.as_ref().is_ok_and(|turn| Some(&turn.id) == self.ignored.as_ref()))
        };
        let mut exchanges = Vec::new();
        let mut unread = Vec::new();
        for event in read(own.clone()) {
            let exchange = Exchange::new(event?);
            let (time, is_last) = (exchange.event.millis(), !goes_on(&exchange));
            exchanges.push(exchange);
            if is_last {
                unread = self.first_times(&own.within(Range::until(time - 1)), first + 1)?;
                break;
            }
        }
        if let Some(&time) = unread.iter().take(first).next_back() {
            for event in read(own.within(Range::until(time))) {
                exchanges.push(Exchange::new(event?));
            }
        }
        let session = turns::sessions(exchanges).into_iter().next();
        Ok(session.map(|session| Session {
            has_its_start: true,
            is_abridged: unread.len() > first,
            ..session
        }))
    }

    /// The times of the filter's first events, oldest first: at least `count`, if it has as many.
    fn first_times(&self, filter: &Filter, count: usize) -> Result<Vec<i64>> {
        let mut times = Vec::new();
        for &day in days_in(&self.history.days()?, filter.range) {
            for selection in select(self.history, day, filter)? {
                times.extend(selection.rows.iter().map(|row| row.time));
            }
            if times.len() >= count {
                break;
            }
        }
        times.sort_unstable();
        Ok(times)
    }
}
