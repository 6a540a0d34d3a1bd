//! What agents did in the worktree: where the last one stopped, and the sessions before it.

use anyhow::Result;

use crate::clients::Client;
use crate::event::{Event, Kind};
use crate::query::turns::{self, Exchange, Life, Session, Stopped};
use crate::query::{Filter, Range};
use crate::report::Records;

const MOST_SESSIONS: usize = 6;
/// A turn that has been silent for longer than this is not the one that is asking.
const LIVE_TURN_MS: i64 = 30 * 60_000;

#[derive(Default)]
pub struct Agents {
    pub stopped: Option<Stopped>,
    pub earlier_sessions: Vec<(Session, Life)>,
    /// The id of the turn from which the brief is being asked for.
    pub callers_turn: Option<String>,
}

pub fn gather(
    records: &Records,
    own: &Filter,
    caller: Option<&str>,
    checkpoint: Option<&Event>,
) -> Result<Agents> {
    let mut sessions = turns::latest(records.history(), own, MOST_SESSIONS)?;
    let mut callers_turn = None;
    let newest = sessions.iter_mut().max_by_key(|session| session.latest().event.millis());
    if let (Some(caller), Some(newest)) = (caller, newest)
        && is_callers(records, own, newest.latest(), caller)?
    {
        callers_turn = Some(newest.exchanges.remove(0).event.id);
        sessions.retain(|session| !session.exchanges.is_empty());
        sessions.sort_by_cached_key(|session| std::cmp::Reverse(session.precedence()));
    }
    let is_news = |stopped: &Stopped| checkpoint.is_none_or(|checkpoint| checkpoint.millis() <= stopped.end);
    let stopped = Stopped::of(records.history(), &sessions)?.filter(is_news);
    sessions.drain(..stopped.as_ref().map_or(0, |stopped| stopped.session_count));
    let with_life = |session: Session| {
        let life = Life::of(records.history(), session.latest());
        (session, life)
    };
    Ok(Agents { stopped, earlier_sessions: sessions.into_iter().map(with_life).collect(), callers_turn })
}

/// MCP does not say which session a call comes from, so it is told by the client's name and the turn's state.
fn is_callers(records: &Records, own: &Filter, newest: &Exchange, caller: &str) -> Result<bool> {
    let is_live = records.clock.now.as_millisecond() - newest.end() < LIVE_TURN_MS;
    if newest.ending().is_some() || !is_live {
        return Ok(false);
    }
    if let Some(client) = Client::greeting_as(caller) {
        return Ok(newest.turn.agent.as_deref() == Some(client.name));
    }
    // An unknown client may be another agent, which must hear of any work that was done.
    let commands = own.of_kind(Kind::AgentCommand).within(Range::since(newest.event.millis()));
    let has_edited = newest.turn.edited.as_ref().is_some_and(|edited| !edited.is_empty());
    Ok(!has_edited && records.events(commands).first()?.is_none())
}
