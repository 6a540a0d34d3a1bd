//! Agents' sessions: finding one by its id, and listing them with their states.

mod handover;
mod roster;
mod state;

use std::cmp::Reverse;

use anyhow::{Result, bail};
use itertools::Itertools;

pub use self::handover::{Neighbourhood, Whose, story_up_to, turns_naming, visitors};
use self::roster::Roster;
use self::state::Judge;
pub use self::state::SessionState;
use super::scan::map_all;
use super::turns::{Exchange, Life, Session, Stopped, has_substance, is_marked_done};
use super::{Events, Filter, Range};
use crate::clients;
use crate::event::Kind;
use crate::store::hosts::HostFile;
use crate::store::{DAY_MS, History};
use crate::text::{fold, one_line, quoted};

/// How long after a range the sessions are looked for that carried on those in it.
const SEQUEL_MS: i64 = 14 * DAY_MS;
/// A session is offered as unfinished for this long. It counts back from the last work, so a holiday loses none.
const LATELY_MS: i64 = 14 * DAY_MS;
/// How many of a place's latest turns are looked through for where the work stopped.
const DEPTH: usize = 200;
const MOST_NAMED: usize = 5;
const ID_BYTES: usize = 80;

/// A session, with at least its first turn and its last ones, and how it stands.
pub struct Standing {
    pub session: Session,
    pub state: SessionState,
    pub life: Life,
    /// Its own, or that of the session that it was told to continue.
    pub task: Option<String>,
}

/// The turns of the session that has this id, or else of the only one whose id begins so. The oldest comes first,
/// and rewound ones are among them.
pub fn find(history: &History, id: &str) -> Result<Option<Vec<Exchange>>> {
    let start = fold(id.trim());
    if start.is_empty() {
        return Ok(None);
    }
    let all = Filter::default();
    let roster = Roster::new(history, &all, &all)?;
    let ids = roster.local.iter().map(|(id, _)| id);
    let mut found = Vec::from_iter(ids.filter(|id| fold(id).starts_with(&start)));
    if found.iter().any(|id| fold(id) == start) {
        found.retain(|id| fold(id) == start);
    }
    if found.len() > 1 {
        let named = found.iter().take(MOST_NAMED).map(|id| one_line(id, ID_BYTES)).join(", ");
        bail!("several sessions begin with {}; give more of one: {named}", quoted(id));
    }
    let Some(id) = found.pop() else { return Ok(None) };
    let session = roster.ends(id, Range::ALL, 0, |_| true)?;
    Ok(session.map(|session| session.exchanges.into_iter().rev().collect()))
}

/// The latest `limit` sessions that were active in the filter's range, the latest first.
pub fn list(history: &History, filter: &Filter, limit: usize) -> Result<Vec<Standing>> {
    standings(history, filter, limit, |_, _| true)
}

/// Those of the filter's sessions that are unfinished or wait for the user, the latest first.
pub fn loose(history: &History, filter: &Filter) -> Result<Vec<Standing>> {
    standings(history, filter, usize::MAX, |_, state| {
        matches!(state, SessionState::Unfinished | SessionState::Waiting)
    })
}

/// Those of the two weeks up to the last work that are not done, or whose ids are to be kept. The latest comes first.
pub fn open(
    history: &History,
    filter: &Filter,
    last_work: i64,
    is_kept: impl Fn(&str) -> bool + Sync,
) -> Result<Vec<Standing>> {
    let lately = filter.within(Range::since(last_work - LATELY_MS));
    standings(history, &lately, usize::MAX, |id, state| state != SessionState::Done || is_kept(id))
}

/// Those that work or wait in one of these hosts, however long ago their last turn was.
pub fn running_in(history: &History, filter: &Filter, hosts: &[HostFile]) -> Result<Vec<Standing>> {
    if hosts.is_empty() {
        return Ok(Vec::new());
    }
    // A host's file has only a hash of the id, so every session is tried.
    let is_hosted =
        |id: &String| clients::ALL.iter().any(|client| hosts.contains(&HostFile::of(client.name, id)));
    let all = Roster::new(history, &Filter::default(), filter)?.local;
    let ids = Vec::from_iter(all.into_iter().map(|(id, _)| id).filter(is_hosted));
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    let theirs = filter.only(|labels| ids.iter().any(|id| id == labels.session));
    standings(history, &theirs, usize::MAX, |_, state| {
        matches!(state, SessionState::Working | SessionState::Waiting)
    })
}

/// Those of the latest `limit` active sessions that are wanted, by their ids and states.
fn standings(
    history: &History,
    filter: &Filter,
    limit: usize,
    is_wanted: impl Fn(&str, SessionState) -> bool + Sync,
) -> Result<Vec<Standing>> {
    let mut around = filter.of_kind(Kind::AgentTurn).only(|labels| !labels.session.is_empty());
    // A turn is dated by its request, and may have gone on into the range.
    let Range { start, end } = filter.range;
    around.range =
        Range::ALL.within(Range { start: start.saturating_sub(DAY_MS), end: end.saturating_add(SEQUEL_MS) });
    let roster = Roster::new(history, &Filter::default(), &around)?;
    let was_active = |id: &str| {
        let own = around.only(|labels| labels.session == id).within(Range::until(end));
        anyhow::Ok(Events::new(history, own).first()?.is_some_and(|turn| Exchange::new(turn).end() >= start))
    };
    let mut ids = Vec::new();
    let mut active = Vec::new();
    for (id, last) in &roster.local {
        ids.push(id.as_str());
        if filter.range.contains(*last) || was_active(id)? {
            active.push(id.as_str());
        }
        if active.len() > limit {
            break;
        }
    }

    let mut seen = Vec::from_iter(map_all(&ids, |id| roster.glimpse(id))?.into_iter().flatten());
    seen.sort_by_key(|session| Reverse(session.end()));
    let judge = Judge::new(history, &seen)?;
    let listed = Vec::from_iter(seen.iter().filter(|session| active.contains(&session.id())).take(limit));
    let standings = map_all(&listed, |glimpse| {
        let (state, life) = judge.state(glimpse)?;
        if !is_wanted(glimpse.id(), state) {
            return Ok(None);
        }
        let longer =
            if glimpse.latest().is_whole_task() { None } else { roster.back_to_task(glimpse.id())? };
        let session = longer.unwrap_or_else(|| (*glimpse).clone());
        let task = judge.task(&session, |earlier| roster.back_to_task(earlier.id()))?;
        Ok(Some(Standing { session, state, life, task }))
    })?;
    Ok(standings.into_iter().flatten().collect())
}

/// Where the work stopped, by the turns that `here` wants and no others. It is `None` if the last turn there is not
/// wanted, or the user has said that its session is done.
pub fn stopped(
    history: &History,
    here: &Filter,
    is_wanted: fn(&Exchange) -> bool,
) -> Result<Option<Stopped>> {
    let roster = Roster::new(history, here, here)?;
    let mut seen = Vec::new();
    let mut persons = 0;
    let mut read = 0;
    for (id, _) in &roster.local {
        // One request of substance tells that a session is a person's.
        let session = roster.ends(id, Range::ALL, 0, |turn| {
            read += 1;
            read < DEPTH && (turn.is_rewound() || turn.is_scripted() || !has_substance(turn.request()))
        })?;
        if let Some(session) = session.filter(|session| !session.latest().is_rewound()) {
            // Programs and teams start many sessions, which must not crowd out the person's.
            persons += usize::from(!session.is_teammates() && !session.standing().all(Exchange::is_scripted));
            seen.push(session);
        }
        if persons == 2 || read >= DEPTH {
            break;
        }
    }
    seen.sort_by_cached_key(|session| Reverse(session.precedence()));
    let Some(last) = seen.first().map(Session::latest) else { return Ok(None) };
    if !is_wanted(last) || is_marked_done(history, last)? {
        return Ok(None);
    }
    let mut story = Vec::from_iter(roster.back_to_task(seen[0].id())?);
    // An agent that was only told to continue has the task of the session before it.
    if let Some(earlier) = seen.get(1)
        && story.iter().all(|session| session.opening().is_none())
    {
        story.extend(roster.back_to_task(earlier.id())?.filter(|session| session.opening().is_some()));
    }
    Ok(Stopped::of_story(history, &story))
}
