//! A session's state: from its client's process, from what it left behind, and from what happened after it.

use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use foldhash::HashMap;
use serde::Serialize;

use super::{Standing, whole};
use crate::event::details::{AgentRun, Ending};
use crate::event::{Event, Kind, Manual};
use crate::query::turns::{Life, Session, has_substance, is_marked_done};
use crate::query::{Events, Filter, Range, failures};
use crate::store::{DAY_MS, History};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Working,
    Waiting,
    Unfinished,
    Done,
}

impl State {
    pub fn name(self) -> &'static str {
        match self {
            Self::Working => "working",
            Self::Waiting => "waiting",
            Self::Unfinished => "unfinished",
            Self::Done => "done",
        }
    }
}

/// A worktree, or for work outside any checkout its project.
type Place = (String, String);

fn place_of(event: &Event) -> Place {
    match event.worktree.clone() {
        Some(worktree) => (worktree, String::new()),
        None => (String::new(), event.project.clone().unwrap_or_default()),
    }
}

fn events_at((worktree, project): &Place) -> Filter<'_> {
    Filter::default().only(move |labels| {
        labels.worktree == worktree && (!worktree.is_empty() || labels.project == project)
    })
}

pub(super) struct Judge<'a> {
    history: &'a History,
    /// The sessions to be judged and all later ones, the latest first. Each may lack its first turns.
    seen: &'a [Session],
    /// For each place that was asked about, the sessions whose checks still fail there.
    failing: Mutex<HashMap<Place, Vec<String>>>,
}

impl<'a> Judge<'a> {
    pub fn new(history: &'a History, seen: &'a [Session]) -> Self {
        Self { history, seen, failing: Mutex::default() }
    }

    pub fn standing(&self, session: Session) -> Result<Standing> {
        let (state, life) = self.state(&session)?;
        Ok(Standing { task: self.task(&session)?, session, state, life })
    }

    pub fn state(&self, session: &Session) -> Result<(State, Life)> {
        let last = session.latest();
        let life = Life::of(self.history, &session.exchanges[0]);
        let was_stopped = matches!(last.ending(), Some(Ending::Limit | Ending::Error));
        let state = match life {
            Life::Working => return Ok((State::Working, life)),
            Life::Asking => State::Waiting,
            Life::Idle if !was_stopped => State::Waiting,
            _ if self.left_work(session)?
                && !self.is_covered(session)?
                && !self.was_carried_on(session)? =>
            {
                State::Unfinished
            }
            _ => State::Done,
        };
        let is_done = state == State::Done || is_marked_done(self.history, &session.exchanges[0])?;
        Ok((if is_done { State::Done } else { state }, life))
    }

    fn left_work(&self, session: &Session) -> Result<bool> {
        let last = session.latest();
        if last.is_rewound() {
            return Ok(false);
        }
        let has_todos = session.todos().is_some_and(|todos| !todos.is_empty());
        Ok(last.ending() != Some(Ending::Answered) || has_todos || self.left_failing_check(session)?)
    }

    fn left_failing_check(&self, session: &Session) -> Result<bool> {
        let place = place_of(&session.latest().event);
        let failing = || self.failing.lock().unwrap_or_else(PoisonError::into_inner);
        // The lock is not held while reading, since a thread that waits for other cores takes on other sessions.
        if !failing().contains_key(&place) {
            let since = self.seen.iter().map(Session::start).min().unwrap_or(i64::MIN);
            let commands = events_at(&place).within(Range::since(since.saturating_sub(DAY_MS)));
            let open = failures::open(self.history, &commands, usize::MAX)?;
            let checks = open.iter().filter(|failure| failure.is_check());
            let sessions = checks.filter_map(|failure| failure.run.details::<AgentRun>().session).collect();
            failing().insert(place.clone(), sessions);
        }
        Ok(failing()[&place].iter().any(|id| id == session.id()))
    }

    /// An agent that saves a checkpoint still replies after it, so one from within an answered turn counts too.
    fn is_covered(&self, session: &Session) -> Result<bool> {
        let last = session.latest();
        let since = if last.ending() == Some(Ending::Answered) { last.event.millis() } else { last.end() };
        let place = place_of(&last.event);
        let checkpoints = events_at(&place).of_kind(Kind::Manual(Manual::Checkpoint));
        Ok(Events::new(self.history, checkpoints.within(Range::since(since))).first()?.is_some())
    }

    fn was_carried_on(&self, session: &Session) -> Result<bool> {
        let follows =
            |later: &Session| self.predecessor(later).is_some_and(|earlier| earlier.has(session.latest()));
        for later in self.seen.iter().take_while(|later| later.end() > session.end()) {
            // What looks like its first request may not be.
            if follows(later) && follows(&whole(self.history, later)?) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The session that this one was forked or resumed from, or the one before it if it was only told to continue.
    fn predecessor(&self, session: &Session) -> Option<&'a Session> {
        let mut others = self.seen.iter().filter(|other| !other.has(session.latest()));
        if let Some(origin) = session.exchanges.iter().find_map(|exchange| exchange.turn.continues.as_ref()) {
            return others.find(|other| other.id() == origin);
        }
        let first = session.exchanges.last()?;
        if first.request().is_empty() || has_substance(first.request()) {
            return None;
        }
        let place = place_of(&first.event);
        let earlier =
            others.filter(|other| other.end() <= session.start() && place_of(&other.latest().event) == place);
        earlier.max_by_key(|other| other.precedence())
    }

    fn task(&self, session: &Session) -> Result<Option<String>> {
        let task_of = |session: &Session| session.task().map(|exchange| exchange.request().to_owned());
        let mut task = task_of(session);
        let mut earlier = self.predecessor(session);
        // Damaged records could make two sessions continue each other.
        for _ in self.seen {
            let Some(glimpse) = earlier.filter(|_| task.is_none()) else { break };
            let session = whole(self.history, glimpse)?;
            (task, earlier) = (task_of(&session), self.predecessor(&session));
        }
        let any_request =
            || session.standing().map(|turn| turn.request()).find(|request| !request.is_empty());
        Ok(task.or_else(|| any_request().map(String::from)))
    }
}
