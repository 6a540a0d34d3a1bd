//! What agents did in the worktree: where the last one stopped, and the sessions before it.

use anyhow::Result;

use crate::clients::Client;
use crate::event::{Event, Kind};
use crate::query::turns::{self, Exchange, Session, Stopped};
use crate::query::{Filter, Range};
use crate::report::Records;

const MOST_SESSIONS: usize = 6;
/// A turn that has been silent for longer than this is not the one that is asking.
const LIVE_TURN_MS: i64 = 30 * 60_000;

#[derive(Default)]
pub struct Agents {
    pub stopped: Option<Stopped>,
    pub earlier_sessions: Vec<Session>,
    /// The id of the turn from which the brief is being asked for.
    pub callers_turn: Option<String>,
}

pub fn gather(
    records: &Records,
    own: &Filter,
    caller: Option<&str>,
    checkpoint: Option<&Event>,
) -> Result<Agents> {
    let mut exchanges = turns::latest(records.history(), own, MOST_SESSIONS)?;
    let mut callers_turn = None;
    if let (Some(caller), Some(newest)) = (caller, exchanges.first())
        && is_callers(records, own, newest, caller)?
    {
        callers_turn = Some(exchanges.remove(0).event.id);
    }
    let mut sessions = turns::sessions(exchanges);
    let is_news = |stopped: &Stopped| checkpoint.is_none_or(|checkpoint| checkpoint.millis() <= stopped.end);
    let stopped = Stopped::of(&sessions).filter(is_news);
    sessions.drain(..stopped.as_ref().map_or(0, |stopped| stopped.session_count));
    Ok(Agents { stopped, earlier_sessions: sessions, callers_turn })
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
