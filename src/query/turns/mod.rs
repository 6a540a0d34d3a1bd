//! Agents' turns as sessions.

mod life;
mod stopped;
mod substance;

use std::cmp::Reverse;

use foldhash::HashMap;

pub use self::life::{Life, done_mark, handed_to, is_marked_done};
pub use self::stopped::{Job, Plan, Quote, RemarkKind, Stopped, UserRequest, edited_last};
pub use self::substance::{has_substance, is_self_contained, sets_rule};
use crate::event::details::{Ending, Todo, Turn};
use crate::event::{Act, Event};
use crate::store::DAY_MS;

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
        self.event.text()
    }

    pub fn is_rewound(&self) -> bool {
        self.turn.rewound == Some(true)
    }

    /// Whether a program made the request.
    pub fn is_scripted(&self) -> bool {
        self.turn.scripted == Some(true)
    }

    /// Whether it stands, and is a person's request that can be understood by itself. No earlier one is the task then.
    pub fn is_whole_task(&self) -> bool {
        let request = self.request();
        !self.is_rewound() && !self.is_scripted() && has_substance(request) && is_self_contained(request)
    }

    fn session_key(&self) -> [&Option<String>; 2] {
        [&self.turn.agent, &self.turn.session]
    }

    /// The plan that its request hands over, as when a plan is approved for a fresh context.
    pub fn handed_plan(&self) -> Option<&String> {
        self.plans().next().filter(|plan| self.repeats(plan))
    }

    /// Whether its request holds a text. Only the start is compared, since `messageLimit` cuts the two differently.
    fn repeats(&self, text: &str) -> bool {
        const COMPARED_BYTES: usize = 200;
        let text = text.trim();
        self.request().contains(&text[..text.floor_char_boundary(COMPARED_BYTES)])
    }

    pub fn plans(&self) -> impl Iterator<Item = &String> {
        self.event.steps.iter().filter_map(|step| match &step.act {
            Act::Plan { text } => Some(text),
            _ => None,
        })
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
        let until = self.turn.until.as_ref().map(|until| until.millis());
        until.unwrap_or(i64::MIN).max(self.event.millis())
    }
}

/// One agent's conversation.
#[derive(Clone)]
pub struct Session {
    /// The latest first, and never empty.
    pub exchanges: Vec<Exchange>,
    /// Whether turns in its middle are known to be missing.
    pub is_abridged: bool,
}

impl Session {
    pub fn new(exchanges: Vec<Exchange>) -> Self {
        Self { exchanges, is_abridged: false }
    }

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

    /// Whether it was cut off or left to-dos.
    pub fn stopped_short(&self) -> bool {
        self.latest().ending() != Some(Ending::Answered)
            || self.todos().is_some_and(|todos| !todos.is_empty())
    }

    /// Its latest request of substance, if it stopped short. Otherwise the latest that can be understood by itself, or
    /// else the one that says most.
    pub fn task(&self) -> Option<&Exchange> {
        if self.stopped_short() {
            return self.tasks().next();
        }
        let longest = || self.tasks().max_by_key(|exchange| exchange.request().chars().count());
        self.tasks().find(|exchange| is_self_contained(exchange.request())).or_else(longest)
    }

    /// Within a session, each turn has the to-dos that were still open.
    pub fn todos(&self) -> Option<&Vec<Todo>> {
        self.latest().turn.todos.as_ref()
    }

    /// The id of the session that it was forked or resumed from.
    pub fn origin(&self) -> Option<&str> {
        self.exchanges.iter().find_map(|exchange| exchange.turn.continues.as_deref())
    }

    pub fn is_teammates(&self) -> bool {
        self.exchanges.iter().any(|exchange| exchange.turn.teammate.is_some())
    }

    /// Of two sessions in one place, the one with the greater value is where the work stopped.
    pub fn precedence(&self) -> (bool, i64) {
        let is_programs = self.opening().is_some_and(Exchange::is_scripted);
        (!self.is_teammates(), self.end() - if is_programs { PERSONS_LEAD_MS } else { 0 })
    }

    /// The turns whose requests have substance, the latest first: a person's, or without any a program's.
    fn tasks(&self) -> impl DoubleEndedIterator<Item = &Exchange> {
        let substantial = || self.standing().filter(|exchange| has_substance(exchange.request()));
        let has_persons = substantial().any(|exchange| !exchange.is_scripted());
        substantial().filter(move |exchange| !(has_persons && exchange.is_scripted()))
    }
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
            None => sessions.push(Session::new(vec![exchange])),
        }
    }
    sessions.sort_by_key(|session| Reverse(session.end()));
    sessions
}
