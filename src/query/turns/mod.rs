//! Agents' turns as sessions, and where the latest session stopped.

mod substance;

use anyhow::Result;
use serde::Serialize;

pub use self::substance::{has_substance, is_self_contained};
use super::{Events, Filter};
use crate::event::details::{Ending, Todo, Turn};
use crate::event::{Event, Kind};
use crate::store::History;

/// How many of the latest turns are looked through.
const DEPTH: usize = 200;
const EARLIER_REQUESTS: usize = 3;
const EDITED_FILES: usize = 8;

/// A turn, with its details read.
#[derive(Clone)]
pub struct Exchange {
    pub event: Event,
    pub turn: Turn,
}

impl Exchange {
    pub fn new(event: Event) -> Self {
        Self { turn: event.details(), event }
    }

    /// Empty where the agent went on by itself.
    pub fn request(&self) -> &str {
        self.event.text.as_deref().unwrap_or_default()
    }

    pub fn last_words(&self) -> Option<&str> {
        let said = [&self.turn.outcome, &self.turn.last_words];
        said.into_iter().flatten().map(String::as_str).find(|words| !words.is_empty())
    }

    /// `None` if the agent was killed, or is still at work.
    pub fn ending(&self) -> Option<Ending> {
        self.turn.ended.or(self.turn.outcome.as_ref().map(|_| Ending::Answered))
    }

    /// The time of its last activity.
    pub fn end(&self) -> i64 {
        let until = self.turn.until.as_ref().map(|until| until.instant().as_millisecond());
        until.unwrap_or(i64::MIN).max(self.event.millis())
    }
}

/// One agent's conversation.
pub struct Session {
    /// The latest first, and never empty.
    pub exchanges: Vec<Exchange>,
}

impl Session {
    pub fn latest(&self) -> &Exchange {
        &self.exchanges[0]
    }

    /// The request that tells best what the session was for.
    pub fn opening(&self) -> Option<&Exchange> {
        let in_order = || self.exchanges.iter().rev();
        in_order().find(|exchange| has_substance(exchange.request()))
    }
}

/// The turns that `filter` wants, the latest first, as far back as the latest `sessions` sessions.
pub fn latest(history: &History, filter: &Filter, sessions: usize) -> Result<Vec<Exchange>> {
    let mut seen = Vec::new();
    let mut exchanges = Vec::new();
    for event in Events::new(history, filter.of_kind(Kind::AgentTurn)).take(DEPTH) {
        let exchange = Exchange::new(event?);
        if !seen.contains(&exchange.turn.session) {
            if seen.len() == sessions {
                break;
            }
            seen.push(exchange.turn.session.clone());
        }
        exchanges.push(exchange);
    }
    Ok(exchanges)
}

/// Groups turns, which are given latest first. The session that was active last comes first.
pub fn sessions(exchanges: Vec<Exchange>) -> Vec<Session> {
    let mut sessions: Vec<Session> = Vec::new();
    for exchange in exchanges {
        let is_its_own = |session: &&mut Session| {
            let known = &session.latest().turn;
            known.session == exchange.turn.session && known.agent == exchange.turn.agent
        };
        match sessions.iter_mut().find(is_its_own) {
            Some(session) => session.exchanges.push(exchange),
            None => sessions.push(Session { exchanges: vec![exchange] }),
        }
    }
    sessions.sort_by_key(|session| std::cmp::Reverse(session.latest().end()));
    sessions
}

/// What the next agent needs to know of the last one.
#[derive(Serialize)]
pub struct Stopped {
    pub agent: Option<String>,
    /// The last turn.
    #[serde(skip)]
    pub turn: Event,
    #[serde(skip)]
    pub end: i64,
    pub ended: Option<Ending>,
    /// The latest request with substance.
    pub task: Option<Request>,
    /// The last message, if it is a nudge.
    pub nudge: Option<Request>,
    /// Some requests before the task, the latest first.
    pub earlier: Vec<Request>,
    pub todos: Vec<Todo>,
    /// The latest first.
    pub edited: Vec<String>,
    pub last_words: Option<String>,
    /// How many sessions this was drawn from.
    #[serde(skip)]
    pub session_count: usize,
}

#[derive(Serialize)]
pub struct Request {
    pub text: String,
    #[serde(skip)]
    pub time: i64,
    /// What the agent had said just before: the question that a short request answers.
    pub after: Option<String>,
}

impl Stopped {
    /// Of the first of `sessions`. An agent that was only told to continue has the task of the session before it.
    pub fn of(sessions: &[Session]) -> Option<Self> {
        let latest = sessions.first()?.latest();
        let session_count = sessions.iter().position(|session| session.opening().is_some()).unwrap_or(0) + 1;
        let work: Vec<_> = sessions[..session_count].iter().flat_map(|session| &session.exchanges).collect();
        let request = |place: usize| Request {
            text: work[place].request().to_owned(),
            time: work[place].event.millis(),
            after: work.get(place + 1).and_then(|before| before.last_words()).map(String::from),
        };
        let substantial: Vec<_> =
            (0..work.len()).filter(|&place| has_substance(work[place].request())).collect();
        let last_message = work.iter().position(|exchange| !exchange.request().is_empty());
        let task = substantial.first().copied();
        let full = substantial.iter().find(|&&place| is_self_contained(work[place].request()));
        let mut earlier: Vec<_> = substantial
            .iter()
            .take(1 + EARLIER_REQUESTS)
            .chain(full)
            .chain(substantial.last())
            .copied()
            .collect();
        earlier.retain(|&place| Some(place) != task);
        earlier.sort_unstable();
        earlier.dedup_by_key(|place| work[*place].request());
        // Within a session, each turn has the to-dos that were still open.
        let todos = sessions[..session_count].iter().find_map(|session| session.latest().turn.todos.clone());
        let mut since_last_message = work[..=last_message.unwrap_or(0)].iter();
        Some(Self {
            agent: latest.turn.agent.clone(),
            turn: latest.event.clone(),
            end: latest.end(),
            ended: latest.ending(),
            task: task.map(request),
            nudge: last_message.filter(|_| last_message != task).map(request),
            earlier: earlier.into_iter().map(request).collect(),
            todos: todos.unwrap_or_default(),
            edited: edited_last(&work),
            last_words: since_last_message.find_map(|exchange| exchange.last_words()).map(String::from),
            session_count,
        })
    }

    pub fn was_cut_off(&self) -> bool {
        self.ended != Some(Ending::Answered)
    }
}

fn edited_last(work: &[&Exchange]) -> Vec<String> {
    let mut edited = Vec::new();
    for path in work.iter().flat_map(|exchange| exchange.turn.edited.iter().flatten().rev()) {
        if edited.len() < EDITED_FILES && !edited.contains(path) {
            edited.push(path.clone());
        }
    }
    edited
}
