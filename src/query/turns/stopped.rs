//! Where the latest session stopped.

use anyhow::Result;
use serde::Serialize;

use super::{Exchange, Life, Session, has_substance, is_marked_done, is_self_contained};
use crate::event::Event;
use crate::event::details::{Ending, Todo};
use crate::store::History;

const EARLIER_REQUESTS: usize = 3;
const EDITED_FILES: usize = 8;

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
    #[serde(skip)]
    pub life: Life,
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
    /// Of the first of `sessions`, unless the user has said that it is done. An agent that was only told to continue
    /// has the task of the session before it.
    pub fn of(history: &History, sessions: &[Session]) -> Result<Option<Self>> {
        let Some(latest) = sessions.first().map(Session::latest) else { return Ok(None) };
        if is_marked_done(history, latest)? {
            return Ok(None);
        }
        let session_count = sessions.iter().position(|session| session.opening().is_some()).unwrap_or(0) + 1;
        let work: Vec<_> = sessions[..session_count].iter().flat_map(Session::standing).collect();
        let request = |place: usize| Request {
            text: work[place].request().to_owned(),
            time: work[place].event.millis(),
            after: work.get(place + 1).and_then(|before| before.last_words()).map(String::from),
        };
        let has_persons =
            work.iter().any(|exchange| !exchange.is_scripted() && has_substance(exchange.request()));
        let messages = (0..work.len())
            .filter(|&place| !work[place].request().is_empty())
            .filter(|&place| !(has_persons && work[place].is_scripted()));
        let substantial: Vec<_> =
            messages.clone().filter(|&place| has_substance(work[place].request())).collect();
        let last_message = messages.min();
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
        let todos = sessions[..session_count].iter().find_map(|session| session.todos().cloned());
        let mut since_last_message = work[..=last_message.unwrap_or(0)].iter();
        Ok(Some(Self {
            agent: latest.turn.agent.clone(),
            turn: latest.event.clone(),
            end: latest.end(),
            ended: latest.ending(),
            life: Life::of(history, latest),
            task: task.map(request),
            nudge: last_message.filter(|_| last_message != task).map(request),
            earlier: earlier.into_iter().map(request).collect(),
            todos: todos.unwrap_or_default(),
            edited: edited_last(&work),
            last_words: since_last_message.find_map(|exchange| exchange.last_words()).map(String::from),
            session_count,
        }))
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
