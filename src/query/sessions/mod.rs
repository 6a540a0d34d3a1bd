//! Agents' sessions: finding one by its id, and listing them with their states.

mod handover;
mod roster;
mod state;

use anyhow::{Result, bail};
use foldhash::HashSet;

pub use self::handover::{Neighbourhood, Whose, visitors};
use self::state::Judge;
pub use self::state::SessionState;
use super::scan::map_all;
use super::turns::{self, Exchange, Life, Session};
use super::{Events, Filter, Range, Words};
use crate::event::Kind;
use crate::store::{DAY_MS, History};
use crate::text::{fold, one_line};

/// How long after a range the sessions are looked for that carried on those in it.
const SEQUEL_MS: i64 = 14 * DAY_MS;
/// A session is offered as unfinished for this long. It counts back from the last work, so a holiday loses none.
const LATELY_MS: i64 = 14 * DAY_MS;
const MOST_NAMED: usize = 5;
const ID_BYTES: usize = 80;

/// A whole session, and how it stands.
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
    let folded_id = |exchange: &Exchange| fold(exchange.turn.session.as_deref().unwrap_or_default());
    let mut found = turns::sessions(turns_holding(history, id, |turn| folded_id(turn).starts_with(&start))?);
    if found.iter().any(|session| folded_id(session.latest()) == start) {
        found.retain(|session| folded_id(session.latest()) == start);
    }
    if found.len() > 1 {
        let named = found.iter().take(MOST_NAMED).map(|session| one_line(session.id(), ID_BYTES));
        let named = Vec::from_iter(named).join(", ");
        bail!("several sessions begin with \"{}\"; give more of one: {named}", one_line(id, ID_BYTES));
    }
    Ok(found.pop().map(|session| session.exchanges.into_iter().rev().collect()))
}

/// The latest `limit` sessions that were active in the filter's range, the latest first.
pub fn list(history: &History, filter: &Filter, limit: usize) -> Result<Vec<Standing>> {
    let seen = glimpses(history, filter, limit)?;
    let judge = Judge::new(history, &seen)?;
    let wanted: Vec<_> =
        seen.iter().filter(|session| was_active(session, filter.range)).take(limit).collect();
    map_all(&wanted, |glimpse| judge.standing(whole(history, glimpse)?))
}

/// Those of the filter's sessions that are unfinished or wait for the user, the latest first.
pub fn loose(history: &History, filter: &Filter) -> Result<Vec<Standing>> {
    let seen = glimpses(history, filter, usize::MAX)?;
    let judge = Judge::new(history, &seen)?;
    // A session's last turns tell its state, so only the few loose ones are read whole.
    let standings = map_all(&seen, |glimpse| {
        let is_loose = was_active(glimpse, filter.range)
            && matches!(judge.state(glimpse)?.0, SessionState::Unfinished | SessionState::Waiting);
        is_loose.then(|| judge.standing(whole(history, glimpse)?)).transpose()
    })?;
    Ok(standings.into_iter().flatten().collect())
}

/// The sessions in and after the filter's range, each with only its turns of that time, the latest first.
fn glimpses(history: &History, filter: &Filter, limit: usize) -> Result<Vec<Session>> {
    let mut around = filter.of_kind(Kind::AgentTurn);
    // A turn is dated by its request, and may have gone on into the range.
    let Range { start, end } = filter.range;
    around.range =
        Range::ALL.within(Range { start: start.saturating_sub(DAY_MS), end: end.saturating_add(SEQUEL_MS) });
    let mut active = HashSet::default();
    let mut exchanges = Vec::new();
    for event in Events::new(history, around) {
        let exchange = Exchange::new(event?);
        if exchange.turn.session.as_ref().is_none_or(String::is_empty) {
            continue;
        }
        if filter.range.overlaps(exchange.event.millis(), exchange.end()) {
            active.insert((exchange.turn.agent.clone(), exchange.turn.session.clone()));
        }
        exchanges.push(exchange);
        if active.len() > limit {
            break;
        }
    }
    Ok(turns::sessions(exchanges))
}

fn was_active(session: &Session, range: Range) -> bool {
    session.exchanges.iter().any(|exchange| range.overlaps(exchange.event.millis(), exchange.end()))
}

/// With its turns of every day and project.
fn whole(history: &History, glimpse: &Session) -> Result<Session> {
    let exchanges = turns_holding(history, glimpse.id(), |exchange| glimpse.has(exchange))?;
    Ok(Session::new(if exchanges.is_empty() { glimpse.exchanges.clone() } else { exchanges }))
}

/// The turns that hold `text` and are wanted, the latest first. The digests find them without reading the others.
fn turns_holding(
    history: &History,
    text: &str,
    is_wanted: impl Fn(&Exchange) -> bool,
) -> Result<Vec<Exchange>> {
    let mut filter = Filter::default().of_kind(Kind::AgentTurn);
    filter.words = Words::value(text);
    let exchanges = Events::new(history, filter).map(|event| event.map(Exchange::new));
    exchanges.filter(|exchange| exchange.as_ref().map_or(true, &is_wanted)).collect()
}
