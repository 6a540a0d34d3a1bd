//! A session's state: from its client's process, from what it left behind, and from what happened after it.

use std::cmp::Reverse;
use std::hash::Hash;
use std::path::Path;
use std::sync::Mutex;

use anyhow::Result;
use foldhash::HashMap;
use serde::Serialize;

use super::LATELY_MS;
use crate::event::details::Ending;
use crate::event::{Event, Kind, Manual};
use crate::lock::hold;
use crate::paths;
use crate::query::turns::{Life, Session, handed_to, has_substance, is_marked_done};
use crate::query::{Events, Filter, Range, failures};
use crate::store::History;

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
type WorkPlace<'a> = (&'a str, &'a str);

pub(super) fn place_of(event: &Event) -> WorkPlace<'_> {
    match &event.worktree {
        Some(worktree) => (worktree, ""),
        None => ("", event.project.as_deref().unwrap_or_default()),
    }
}

pub(super) fn events_at((worktree, project): WorkPlace<'_>) -> Filter<'_> {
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
            let own = last.event.worktree.as_ref();
            own.is_none_or(|own| own == root || !paths::is_within(own.as_ref(), root.as_ref()))
        }
        (None, None) => last.event.path == turn.path,
        _ => place_of(&last.event) == place_of(turn),
    }
}

/// A checkpoint from this time on covers a session. An agent that saves one still replies after it, so one from
/// within an answered turn counts too.
fn covered_from(session: &Session) -> i64 {
    let last = session.latest();
    if last.ending() == Some(Ending::Answered) { last.event.millis() } else { last.end() }
}

/// What was looked up, by a place's two parts and what was asked there.
type Findings<Asked, Found> = Mutex<HashMap<(String, String, Asked), Found>>;

fn remembered<Asked: Hash + Eq, Found: Clone>(
    findings: &Findings<Asked, Found>,
    place: WorkPlace,
    asked: Asked,
    find: impl FnOnce() -> Result<Found>,
) -> Result<Found> {
    let key = (place.0.to_owned(), place.1.to_owned(), asked);
    let known = || hold(findings);
    if let Some(found) = known().get(&key) {
        return Ok(found.clone());
    }
    // The lock is not held while reading, since a thread that waits for other cores takes on other sessions.
    let found = find()?;
    known().insert(key, found.clone());
    Ok(found)
}

pub(super) struct Judge<'a> {
    history: &'a History,
    /// The sessions to be judged and all later ones, the latest first. Each may lack turns in its middle.
    seen: &'a [Session],
    /// By a session's place in `seen`: the one that it carries on.
    predecessors: Vec<Option<&'a Session>>,
    /// The time of the last checkpoint since a time.
    checkpoints: Findings<i64, Option<i64>>,
    /// Which of some sessions have checks that still fail.
    failing: Findings<Vec<String>, Vec<String>>,
}

impl<'a> Judge<'a> {
    pub fn new(history: &'a History, seen: &'a [Session]) -> Result<Self> {
        let mut judge = Self {
            history,
            seen,
            predecessors: vec![None; seen.len()],
            checkpoints: Mutex::default(),
            failing: Mutex::default(),
        };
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
        if session.latest().is_rewound() || self.was_carried_on(session) {
            return Ok(false);
        }
        // The sessions of a place share what is looked up there, so it is looked up for them all.
        let place = place_of(&session.latest().event);
        let there = self.seen.iter().filter(|other| place_of(&other.latest().event) == place);
        let mut there = Vec::from_iter(there);
        if there.iter().all(|other| other.id() != session.id()) {
            there.push(session);
        }
        let since = there.iter().copied().map(covered_from).min().unwrap_or_default();
        let written =
            remembered(&self.checkpoints, place, since, || self.last_checkpoint(place, Range::since(since)))?;
        let is_uncovered = |session: &Session| written < Some(covered_from(session));
        if !is_uncovered(session) || session.stopped_short() {
            return Ok(is_uncovered(session));
        }
        there.retain(|other| is_uncovered(other) && !other.stopped_short());
        let ids = Vec::from_iter(there.iter().map(|other| other.id().to_owned()));
        let failing = remembered(&self.failing, place, ids.clone(), || {
            let since = there.iter().map(|other| other.start()).fold(session.start(), i64::min);
            failures::failing_sessions(self.history, &events_at(place).within(Range::since(since)), &ids)
        })?;
        Ok(failing.iter().any(|id| id == session.id()))
    }

    fn last_checkpoint(&self, place: WorkPlace, range: Range) -> Result<Option<i64>> {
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
            let has_title = |its: &String| its.trim().lines().next() == title;
            return Ok(earlier.find(|other| other.latest().plans().any(has_title)));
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
            let (place, range) =
                (place_of(&other.latest().event), Range { start: covered_from(other), end: time });
            if other.stopped_short()
                && !was_taken(other)
                && is_free(other)
                && self.last_checkpoint(place, range)?.is_none()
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
            let (None, Some(glimpse)) = (&task, earlier) else { break };
            let Some(session) = read(glimpse)? else { break };
            (task, earlier) = (task_of(&session), self.predecessor(&session)?);
        }
        let any_request =
            || session.standing().map(|turn| turn.request()).find(|request| !request.is_empty());
        Ok(task.or_else(|| any_request().map(String::from)))
    }
}
