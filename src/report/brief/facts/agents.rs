//! What agents did in a place: the story that its reader needs, and the other sessions.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use crate::clients::{Beginning, Client};
use crate::event::{Act, Event, Kind};
use crate::query::failures::{self, Failure};
use crate::query::scan::segments_in;
use crate::query::sessions::{Neighbourhood, SessionState, Standing, Whose};
use crate::query::turns::{Exchange, Life, Stopped};
use crate::query::{Filter, Range};
use crate::report::Records;
use crate::store::Labels;

/// A turn that has been silent for longer than this is not the one that is asking.
const LIVE_TURN_MS: i64 = 30 * 60_000;
const MOST_OTHER_PLACES: usize = 6;

/// Who asks for the brief, which decides whose story it tells.
#[derive(Clone, Default)]
pub enum Asker {
    #[default]
    Anybody,
    /// Somebody who has named a session. This is its whole id.
    Choosing(String),
    /// An MCP client, by the name that it gave for itself.
    Mcp(String),
    /// The start hook of a session. Some clients call it only after the first request is on record.
    Starting { session: String, beginning: Beginning, may_be_late: bool },
}

#[derive(Default, Serialize)]
pub struct Agents {
    pub stopped: Option<Stopped>,
    /// Whether the story is that of the agent which asks.
    #[serde(skip)]
    pub is_own: bool,
    #[serde(skip)]
    pub is_unfinished: bool,
    /// Whether the story's last turn was filed under another place.
    #[serde(skip)]
    pub is_visitor: bool,
    #[serde(skip)]
    pub others: Vec<Standing>,
    /// How many more sessions are alive or unfinished.
    #[serde(skip)]
    pub more_open: usize,
    /// The id of the turn from which the brief is being asked for.
    #[serde(skip)]
    pub callers_turn: Option<String>,
}

impl Agents {
    /// A checkpoint that was `written` after a session's end tells more than it, unless the session was asked for.
    pub fn gather(
        records: &Records,
        own: &Filter,
        mut near: Neighbourhood,
        asker: &Asker,
        written: Option<i64>,
    ) -> Result<Self> {
        let asking = match asker {
            Asker::Mcp(client) => callers_turn(records, own, &near, client)?,
            Asker::Starting { session, may_be_late: true, .. } => {
                // The client waits for the hook, so the agent has done nothing about that request yet.
                let is_waiting = |turn: &&Exchange| {
                    turn.ending().is_none() && !turn.event.steps.iter().any(|step| step.act.is_activity())
                };
                let latest = near.seen.iter().find(|seen| seen.id() == session).map(|seen| seen.latest());
                latest.filter(is_waiting).cloned()
            }
            _ => None,
        };
        // A caller that has been compacted no longer knows even the turn that it is in.
        let is_compacted =
            |turn: &Exchange| turn.event.steps.iter().any(|step| matches!(step.act, Act::Summary { .. }));
        let ignored = asking.as_ref().filter(|turn| !is_compacted(turn));
        if let Some(turn) = ignored {
            near.ignore(turn)?;
        }
        let (own_id, beginning) = match asker {
            Asker::Starting { session, beginning, .. } => (Some(session.as_str()), *beginning),
            Asker::Mcp(client) if Client::greeting_as(client).is_some() => {
                (asking.as_ref().and_then(|turn| turn.event.session()), Beginning::New)
            }
            _ => (None, Beginning::New),
        };
        let own_session =
            own_id.filter(|id| !id.is_empty()).map(|id| near.outline(id)).transpose()?.flatten();
        // One that has only been greeted so far is still new to the work.
        let own_session = own_session.filter(|own| own.opening().is_some() || asking.is_none());
        let whose = match (asker, &own_session, beginning) {
            (Asker::Choosing(id), ..) => Whose::Session(id.clone()),
            (_, _, Beginning::Cleared) | (_, None, Beginning::Resumed) => Whose::Nobodys,
            (_, Some(own), _) => Whose::Session(own.id().to_owned()),
            (_, None, Beginning::New) => Whose::Latest,
        };
        let mut handover = near.hand_over(&whose)?;
        handover.others.retain(|other| Some(other.session.id()) != own_id);
        let is_unfinished = handover.state == Some(SessionState::Unfinished);
        let is_news =
            |stopped: &Stopped| whose != Whose::Latest || is_unfinished || written <= Some(stopped.end);
        let stopped = Stopped::of_story(records.history(), &handover.story).filter(is_news);
        if stopped.is_none()
            && let Some(session) = handover.story.into_iter().next()
        {
            let task = session.task().map(|task| task.request().to_owned());
            let place = handover.others.partition_point(|other| other.state != SessionState::Done);
            let done = Standing { session, state: SessionState::Done, life: Life::Gone, task };
            handover.others.insert(place, done);
        }
        Ok(Self {
            is_own: own_session.is_some(),
            is_visitor: stopped.as_ref().is_some_and(|stopped| !own.accepts(&Labels::of(&stopped.turn))),
            others: handover.others,
            more_open: handover.more_open,
            callers_turn: ignored.map(|turn| turn.event.id.clone()),
            is_unfinished,
            stopped,
        })
    }

    /// What the story's sessions left failing in the places that are not `own`.
    pub fn failures_elsewhere(
        &self,
        records: &Records,
        own: Option<&Filter>,
        most: usize,
    ) -> Result<Vec<Failure>> {
        let Some(stopped) = &self.stopped else { return Ok(Vec::new()) };
        let is_told = |session: &str| !session.is_empty() && stopped.sessions.iter().any(|id| id == session);
        let since = Filter::default().within(Range::since(stopped.start));
        let mut places = Vec::new();
        let segments = segments_in(records.history(), since.range)?;
        for labels in segments.iter().rev().flat_map(|segment| segment.labels()) {
            let place = (labels.worktree, labels.project);
            if labels.kind == Kind::AgentCommand
                && is_told(labels.session)
                && !own.is_some_and(|own| own.accepts(&labels))
                && !places.contains(&place)
            {
                places.push(place);
            }
        }
        let mut failures = Vec::new();
        for place in places.into_iter().take(MOST_OTHER_PLACES) {
            // The story's turns tell what was edited since, wherever they were filed.
            let there = since.only(|labels| {
                (labels.worktree, labels.project) == place
                    || labels.kind == Kind::AgentTurn && is_told(labels.session)
            });
            failures.extend(failures::open(records.history(), &there, most)?);
        }
        // A folder that is gone, as a helper's worktree, took its failures with it unless the work stopped there.
        let stands = |run: &Event| {
            run.millis() >= stopped.turn.millis()
                || run.path.as_ref().is_some_and(|path| Path::new(path).exists())
        };
        failures.retain(|failure| failure.run.session().is_some_and(is_told) && stands(&failure.run));
        Ok(failures)
    }
}

/// MCP does not say which session a call comes from, so it is told by the client's name and the turn's state. Where
/// several sessions fit, none is taken for the caller's.
fn callers_turn(
    records: &Records,
    own: &Filter,
    near: &Neighbourhood,
    client: &str,
) -> Result<Option<Exchange>> {
    let agent = Client::greeting_as(client).map(|client| client.name);
    let may_be_asking = |turn: &&Exchange| {
        turn.ending().is_none()
            && records.clock.now.as_millisecond() - turn.end() < LIVE_TURN_MS
            && agent.is_none_or(|agent| turn.turn.agent.as_deref() == Some(agent))
            && !matches!(Life::of(records.history(), turn), Life::Gone | Life::Idle)
    };
    let open = Vec::from_iter(near.seen.iter().map(|session| session.latest()).filter(may_be_asking));
    let [turn] = open[..] else { return Ok(None) };
    // An unknown client may be another agent, which must hear of any work that was done.
    let commands = own.of_kind(Kind::AgentCommand).within(Range::since(turn.event.millis()));
    let has_worked = turn.turn.edited.is_some() || records.events(commands).first()?.is_some();
    Ok((agent.is_some() || !has_worked).then(|| turn.clone()))
}
