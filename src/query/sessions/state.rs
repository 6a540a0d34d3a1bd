//! A session's state: from its client's process, from what it left behind, and from what happened after it.

use std::cmp::Reverse;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use foldhash::HashMap;
use serde::Serialize;

use super::LATELY_MS;
use crate::event::details::{AgentRun, Ending};
use crate::event::{Event, Kind, Manual};
use crate::paths;
use crate::query::turns::{Life, Session, handed_to, has_substance, is_marked_done};
use crate::query::{Events, Filter, Range, failures};
use crate::store::{DAY_MS, History};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SessionState {
    Working,
    Waiting,
    Unfinished,
    Done,
}

impl SessionState {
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

/// Whether its last turn was in the place of `turn`, or edited files there.
fn worked_at(session: &Session, turn: &Event) -> bool {
    let last = session.latest();
    let mut edited = last.turn.edited.iter().flatten();
    match (&turn.worktree, &turn.project) {
        (Some(root), _) if edited.any(|path| paths::is_within(Path::new(path), Path::new(root))) => {
            // A worktree may lie inside the checkout.
            last.event
                .worktree
                .as_ref()
                .is_none_or(|own| own == root || !paths::is_within(own.as_ref(), root.as_ref()))
        }
        (None, None) => last.event.path == turn.path,
        _ => place_of(&last.event) == place_of(turn),
    }
}

/// Whether it was cut off or left to-dos.
fn stopped_short(session: &Session) -> bool {
    session.latest().ending() != Some(Ending::Answered)
        || session.todos().is_some_and(|todos| !todos.is_empty())
}

pub(super) struct Judge<'a> {
    history: &'a History,
    /// The sessions to be judged and all later ones, the latest first. Each may lack turns in its middle.
    seen: &'a [Session],
    /// By a session's place in `seen`: the one that it carries on.
    predecessors: Vec<Option<&'a Session>>,
    /// For each place that was asked about, the sessions whose checks still fail there.
    failing: Mutex<HashMap<Place, Vec<String>>>,
}

impl<'a> Judge<'a> {
    pub fn new(history: &'a History, seen: &'a [Session]) -> Result<Self> {
        let mut judge =
            Self { history, seen, predecessors: vec![None; seen.len()], failing: Mutex::default() };
        // Whom a session carries on depends on whom the earlier ones did.
        let mut by_start = Vec::from_iter(0..seen.len());
        by_start.sort_by_key(|&place| seen[place].start());
        for place in by_start {
            judge.predecessors[place] = judge.predecessor(&seen[place])?;
        }
        Ok(judge)
    }

    pub fn state(&self, session: &Session) -> Result<(SessionState, Life)> {
        let last = session.latest();
        let life = Life::of(self.history, &session.exchanges[0]);
        let was_stopped = matches!(last.ending(), Some(Ending::Limit | Ending::Error));
        let state = match life {
            Life::Working => return Ok((SessionState::Working, life)),
            Life::Asking => SessionState::Waiting,
            Life::Idle if !was_stopped => SessionState::Waiting,
            _ if self.left_work(session)? => SessionState::Unfinished,
            _ => SessionState::Done,
        };
        let is_done = state == SessionState::Done || is_marked_done(self.history, &session.exchanges[0])?;
        Ok((if is_done { SessionState::Done } else { state }, life))
    }

    /// Failing checks are looked for last, since that takes reading commands.
    fn left_work(&self, session: &Session) -> Result<bool> {
        Ok(!session.latest().is_rewound()
            && !self.was_carried_on(session)
            && !self.is_covered(session, Range::ALL)?
            && (stopped_short(session) || self.left_failing_check(session)?))
    }

    fn left_failing_check(&self, session: &Session) -> Result<bool> {
        let place = place_of(&session.latest().event);
        let failing = || self.failing.lock().unwrap_or_else(PoisonError::into_inner);
        // The lock is not held while reading, since a thread that waits for other cores takes on other sessions.
        if !failing().contains_key(&place) {
            let since = self.start_of_uncovered(&place, session.start())? - DAY_MS;
            let commands = events_at(&place).within(Range::since(since));
            let open = failures::open(self.history, &commands, usize::MAX)?;
            let checks = open.iter().filter(|failure| failure.is_check());
            let sessions = checks.filter_map(|failure| failure.run.details::<AgentRun>().session).collect();
            failing().insert(place.clone(), sessions);
        }
        Ok(failing()[&place].iter().any(|id| id == session.id()))
    }

    /// When the first session began of those that ended in a place after its last checkpoint, or `latest` if that is
    /// earlier. Only their checks matter.
    fn start_of_uncovered(&self, place: &Place, latest: i64) -> Result<i64> {
        let there = || self.seen.iter().filter(|session| place_of(&session.latest().event) == *place);
        let first_end = there().map(Session::end).fold(latest, i64::min);
        let written = self.last_checkpoint(place, Range::since(first_end))?;
        Ok(there()
            .filter(|session| Some(session.end()) >= written)
            .map(Session::start)
            .fold(latest, i64::min))
    }

    /// An agent that saves a checkpoint still replies after it, so one from within an answered turn counts too.
    fn is_covered(&self, session: &Session, range: Range) -> Result<bool> {
        let last = session.latest();
        let since = if last.ending() == Some(Ending::Answered) { last.event.millis() } else { last.end() };
        Ok(self.last_checkpoint(&place_of(&last.event), range.within(Range::since(since)))?.is_some())
    }

    fn last_checkpoint(&self, place: &Place, range: Range) -> Result<Option<i64>> {
        let checkpoints = events_at(place).of_kind(Kind::Manual(Manual::Checkpoint)).within(range);
        Ok(Events::new(self.history, checkpoints).first()?.map(|checkpoint| checkpoint.millis()))
    }

    fn was_carried_on(&self, session: &Session) -> bool {
        self.seen.iter().zip(&self.predecessors).any(|(later, earlier)| {
            later.end() > session.end() && earlier.is_some_and(|earlier| earlier.has(session.latest()))
        })
    }

    /// The session that this one was forked or resumed from, the one whose plan it was handed, or the one that it
    /// was told to continue.
    pub fn predecessor(&self, session: &Session) -> Result<Option<&'a Session>> {
        let mut others = self.seen.iter().filter(|other| !other.has(session.latest()));
        if let Some(origin) = session.origin() {
            return Ok(others.find(|other| other.id() == origin));
        }
        let first = &session.exchanges[session.exchanges.len() - 1];
        let mut earlier =
            others.filter(|other| other.end() <= session.start() && worked_at(other, &first.event));
        if let Some(plan) = first.handed_plan() {
            let title = plan.trim().lines().next();
            return Ok(
                earlier.find(|other| other.latest().plans().any(|its| its.trim().lines().next() == title))
            );
        }
        if first.request().is_empty() || has_substance(first.request()) {
            return Ok(None);
        }
        match handed_to(self.history, first) {
            Some(handed) => Ok(self.seen.iter().find(|other| other.id() == handed)),
            None => self.continued_at(session.start(), earlier.collect()),
        }
    }

    /// Which of the `earlier` sessions "continue" meant at a time, where no start hook has noted that: the one whose
    /// story the brief would have told then.
    fn continued_at(&self, time: i64, mut earlier: Vec<&'a Session>) -> Result<Option<&'a Session>> {
        earlier.sort_by_cached_key(|other| Reverse(other.precedence()));
        let was_taken = |other: &Session| {
            let mut links = self.seen.iter().zip(&self.predecessors);
            links.any(|(later, its)| later.start() < time && its.is_some_and(|its| its.has(other.latest())))
        };
        let is_free = |other: &Session| match Life::of(self.history, &other.exchanges[0]) {
            Life::Working | Life::Asking => false,
            Life::Idle => other.latest().ending().is_some_and(Ending::is_failure),
            Life::Gone | Life::Unknown => true,
        };
        for &other in earlier.iter().filter(|other| other.end() >= time - LATELY_MS && !other.is_teammates())
        {
            if stopped_short(other)
                && !was_taken(other)
                && is_free(other)
                && !self.is_covered(other, Range::until(time))?
                && !is_marked_done(self.history, &other.exchanges[0])?
            {
                return Ok(Some(other));
            }
        }
        Ok(earlier.into_iter().find(|other| is_free(other)))
    }

    /// `read` gives more of a session than its glimpse has.
    pub fn task(
        &self,
        session: &Session,
        read: impl Fn(&Session) -> Result<Option<Session>>,
    ) -> Result<Option<String>> {
        let task_of = |session: &Session| session.task().map(|exchange| exchange.request().to_owned());
        let mut task = task_of(session);
        let mut earlier = self.predecessor(session)?;
        // Damaged records could make two sessions continue each other.
        for _ in self.seen {
            let Some(glimpse) = earlier.filter(|_| task.is_none()) else { break };
            let Some(session) = read(glimpse)? else { break };
            (task, earlier) = (task_of(&session), self.predecessor(&session)?);
        }
        let any_request =
            || session.standing().map(|turn| turn.request()).find(|request| !request.is_empty());
        Ok(task.or_else(|| any_request().map(String::from)))
    }
}
