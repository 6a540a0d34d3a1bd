//! Agents' turns as sessions.

mod life;
mod stopped;
mod substance;

use std::cmp::Reverse;

use anyhow::Result;
use foldhash::HashMap;

pub use self::life::{Life, is_marked_done};
pub use self::stopped::{Request, Stopped};
pub use self::substance::{has_substance, is_self_contained};
use super::{Events, Filter};
use crate::event::details::{Ending, Todo, Turn};
use crate::event::{Event, Kind};
use crate::store::{DAY_MS, History};

/// How many of the latest turns are looked through.
const DEPTH: usize = 200;
/// A person's session comes before a program's that ended up to this much later.
const PERSONS_LEAD_MS: i64 = 7 * DAY_MS;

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

    pub fn is_rewound(&self) -> bool {
        self.turn.rewound == Some(true)
    }

    /// Whether a program made the request.
    pub fn is_scripted(&self) -> bool {
        self.turn.scripted == Some(true)
    }

    fn is_teammates(&self) -> bool {
        self.turn.teammate.is_some()
    }

    fn session_key(&self) -> [&Option<String>; 2] {
        [&self.turn.agent, &self.turn.session]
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
    /// The client's own id for it.
    pub fn id(&self) -> &str {
        self.exchanges[0].turn.session.as_deref().unwrap_or_default()
    }

    pub fn has(&self, exchange: &Exchange) -> bool {
        self.exchanges[0].session_key() == exchange.session_key()
    }

    pub fn start(&self) -> i64 {
        self.exchanges[self.exchanges.len() - 1].event.millis()
    }

    /// The time of its last activity.
    pub fn end(&self) -> i64 {
        self.exchanges[0].end()
    }

    /// The turns that were not rewound, the latest first.
    pub fn standing(&self) -> impl DoubleEndedIterator<Item = &Exchange> {
        self.exchanges.iter().filter(|exchange| !exchange.is_rewound())
    }

    /// The last turn that stands, if any does.
    pub fn latest(&self) -> &Exchange {
        self.standing().next().unwrap_or(&self.exchanges[0])
    }

    /// The request that tells best what the session was for.
    pub fn opening(&self) -> Option<&Exchange> {
        self.tasks().next_back()
    }

    /// The latest request that can be understood by itself, or else the opening one.
    pub fn task(&self) -> Option<&Exchange> {
        self.tasks().find(|exchange| is_self_contained(exchange.request())).or_else(|| self.opening())
    }

    /// Within a session, each turn has the to-dos that were still open.
    pub fn todos(&self) -> Option<&Vec<Todo>> {
        self.latest().turn.todos.as_ref()
    }

    /// Of two sessions in one place, the one with the greater value is where the work stopped.
    pub fn precedence(&self) -> (bool, i64) {
        let is_programs = self.opening().is_some_and(Exchange::is_scripted);
        let is_teammates = self.exchanges.iter().any(Exchange::is_teammates);
        (!is_teammates, self.end() - if is_programs { PERSONS_LEAD_MS } else { 0 })
    }

    /// The turns whose requests have substance, the latest first: a person's, or without any a program's.
    fn tasks(&self) -> impl DoubleEndedIterator<Item = &Exchange> {
        let substantial = || self.standing().filter(|exchange| has_substance(exchange.request()));
        let has_persons = substantial().any(|exchange| !exchange.is_scripted());
        substantial().filter(move |exchange| !(has_persons && exchange.is_scripted()))
    }
}

/// The latest sessions of the turns that `filter` wants, without what was rewound. The one at which the work
/// stopped comes first.
pub fn latest(history: &History, filter: &Filter, count: usize) -> Result<Vec<Session>> {
    let mut counted = Vec::new();
    let mut exchanges = Vec::new();
    for event in Events::new(history, filter.of_kind(Kind::AgentTurn)).take(DEPTH) {
        let exchange = Exchange::new(event?);
        if exchange.is_rewound() {
            continue;
        }
        // Programs and teams start many sessions, which must not crowd out the person's.
        if !exchange.is_scripted() && !exchange.is_teammates() && !counted.contains(&exchange.turn.session) {
            if counted.len() == count {
                break;
            }
            counted.push(exchange.turn.session.clone());
        }
        exchanges.push(exchange);
    }
    let mut sessions = sessions(exchanges);
    sessions.sort_by_cached_key(|session| Reverse(session.precedence()));
    sessions.truncate(count);
    Ok(sessions)
}

/// Groups turns, which are given latest first. The session that was active last comes first.
pub fn sessions(exchanges: Vec<Exchange>) -> Vec<Session> {
    let mut places = HashMap::default();
    let mut sessions: Vec<Session> = Vec::new();
    for exchange in exchanges {
        let key = (exchange.turn.agent.clone(), exchange.turn.session.clone());
        let place = *places.entry(key).or_insert(sessions.len());
        match sessions.get_mut(place) {
            Some(session) => session.exchanges.push(exchange),
            None => sessions.push(Session { exchanges: vec![exchange] }),
        }
    }
    sessions.sort_by_key(|session| Reverse(session.end()));
    sessions
}
