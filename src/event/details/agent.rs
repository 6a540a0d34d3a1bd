//! An agent's turns and commands, and how a turn's steps come to its summary.

use itertools::Itertools;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use crate::event::steps::{Ending, Todo};
use crate::event::{Act, Event, Kind, Step, Time};

const MAX_OPEN_TODOS: usize = 30;
const CLOSED: [&str; 5] = ["completed", "done", "cancelled", "canceled", "deleted"];
/// The summary's list of paths keeps its latest, up to this size. The steps have them all.
const MAX_EDITED_BYTES: usize = 64 << 10;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Turn {
    pub agent: Option<String>,
    pub session: Option<String>,
    /// The final reply.
    pub outcome: Option<String>,
    /// `None` while it is not known.
    pub ended: Option<Ending>,
    /// The paths that the agent changed, the latest last.
    pub edited: Option<Vec<String>>,
    /// The to-dos that were open at the end of the turn. Empty once a list has been worked through.
    pub todos: Option<Vec<Todo>>,
    /// What the agent said last, where there was no final reply.
    pub last_words: Option<String>,
    /// When the agent last said or did anything in the turn.
    pub until: Option<Time>,
    /// A program made the request.
    pub scripted: Option<bool>,
    /// The user went back to before this turn.
    pub rewound: Option<bool>,
    /// The session that this one was forked from, on its first turn of its own.
    pub continues: Option<String>,
    /// The team member whose session it is, which works for a lead in another session.
    pub teammate: Option<String>,
}

impl Turn {
    /// Whether it has had neither a reply nor another end.
    pub fn is_open(&self) -> bool {
        self.ended.is_none() && self.outcome.is_none()
    }

    /// Takes in a step of the session's own agent.
    fn follow(&mut self, act: &Act) {
        match act {
            Act::Said { text } => {
                self.outcome = Some(text.clone());
                self.last_words = None;
                self.ended.take_if(|ended| *ended != Ending::Answered);
            }
            Act::Working => self.go_on(),
            // The first end stands, but for an interruption, which may be only the client closing after an error.
            Act::Ended { how }
                if self.ended.is_none() || self.ended == Some(Ending::Interrupted) && how.is_failure() =>
            {
                if *how != Ending::Answered {
                    self.go_on();
                }
                self.ended = Some(*how);
            }
            _ => {}
        }
    }

    fn go_on(&mut self) {
        self.last_words = self.outcome.take().or(self.last_words.take());
        self.ended = None;
    }
}

impl Event {
    /// A turn under the id that version 0.3 gave it in a transcript, and by which it marked it as forgotten.
    pub fn transcribed_turn(agent: &str, time: Timestamp, folder: &str, request: &str) -> Self {
        Self::identified(Kind::AgentTurn, time, &[agent, &time.to_string(), folder, request])
    }

    /// This version stores a step for every request.
    pub fn is_turn_of_earlier_version(&self) -> bool {
        self.kind() == Kind::AgentTurn
            && !self.steps.iter().any(|step| matches!(step.act, Act::Request { .. }))
    }

    /// The steps of a turn that a reader wants: no bookkeeping, and a reply once though a hook told of it too.
    pub fn conversation(&self) -> Vec<&Step> {
        let is_shown = |step: &&Step| {
            !matches!(
                step.act,
                Act::Request { .. }
                    | Act::Working
                    | Act::Replaced { .. }
                    | Act::Visited { .. }
                    | Act::Call(_)
                    | Act::Gap
                    | Act::Unknown { .. }
            )
        };
        let mut shown: Vec<_> = self.counted_steps().filter(is_shown).collect();
        shown.dedup_by(|later, earlier| later.act == earlier.act && later.by == earlier.by);
        shown
    }

    /// The reply that a hook told of counts only while the transcript has not come as far.
    fn counted_steps(&self) -> impl Iterator<Item = &Step> {
        let is_read = |step: &&Step| !step.hook && step.by.is_none() && step.act.is_activity();
        let last_read = self.steps.iter().rfind(is_read);
        self.steps.iter().filter(move |step| match (&step.act, last_read) {
            (Act::Said { text: told }, Some(last)) if step.hook => match &last.act {
                Act::Ended { how } if !how.is_failure() => false,
                // Gemini CLI gives its hooks all that was said in the turn.
                Act::Said { text } if told.ends_with(text) => false,
                _ => last.time() < step.time(),
            },
            _ => true,
        })
    }

    /// The open to-dos with their numbers. `None` if no step tells of a list.
    pub fn open_todos(&self) -> Option<Vec<Todo>> {
        let mut list = None::<Vec<Todo>>;
        for step in &self.steps {
            match &step.act {
                Act::Todos { items } => list = Some(items.clone()),
                Act::Todo { item } => {
                    match list.iter_mut().flatten().find(|known| known.number == item.number) {
                        Some(known) => known.change(item),
                        None if item.text.is_empty() => {}
                        None => list.get_or_insert_default().push(item.clone()),
                    }
                }
                _ => {}
            }
        }
        let is_open = |todo: &Todo| !todo.text.is_empty() && !CLOSED.contains(&&*todo.status);
        Some(list?.into_iter().filter(is_open).take(MAX_OPEN_TODOS).collect())
    }

    /// Brings the summary up to date with the steps. What an earlier version stored without steps stays, unless
    /// they tell more.
    pub(in crate::event) fn sum_up_steps(&mut self) {
        let stored: Turn = self.details();
        let mut turn = Turn { outcome: None, ended: None, last_words: None, ..stored.clone() };
        let mut edited = turn.edited.take().unwrap_or_default();
        let mut latest = None;
        let mut has_ended = false;
        for step in self.counted_steps() {
            match &step.act {
                Act::Edited { path, .. } | Act::Replaced { path: Some(path), .. } => {
                    edited.push(path.clone())
                }
                Act::Rewound => turn.rewound = Some(true),
                // A queued request was ended with the exchange that it was typed into, and now begins its own.
                Act::Request { .. } if !step.hook && turn.outcome.is_none() => turn.ended = None,
                act if step.by.is_none() => turn.follow(act),
                _ => {}
            }
            has_ended |= turn.ended.is_some();
            if step.act.is_activity() {
                latest = Some(step.time());
            }
        }
        let stored_until = stored.until.as_ref().map(Time::instant);
        if latest.is_none() || !has_ended && stored.ended.is_some() && stored_until >= latest {
            (turn.outcome, turn.ended, turn.last_words) = (stored.outcome, stored.ended, stored.last_words);
        }
        turn.until = latest.max(stored_until).map(Time::from);
        turn.edited = Some(latest_once(edited)).filter(|edited| !edited.is_empty());
        if let Some(open) = self.open_todos() {
            turn.todos = Some(open.into_iter().map(|todo| Todo { number: String::new(), ..todo }).collect());
        }
        self.set_details(&turn);
    }
}

/// Each path once, where it came last.
fn latest_once(paths: Vec<String>) -> Vec<String> {
    let mut bytes = 0;
    let fits = |path: &String| {
        bytes += path.len();
        bytes <= MAX_EDITED_BYTES
    };
    let mut kept = Vec::from_iter(paths.into_iter().rev().unique().take_while(fits));
    kept.reverse();
    kept
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AgentRun {
    pub exit: Option<i64>,
    pub agent: Option<String>,
    pub session: Option<String>,
    /// The id of the turn in which it ran.
    pub turn: Option<String>,
    /// A few lines of a failure's output.
    pub cause: Option<String>,
    /// Short hashes of the tests, files and packages that its output showed passing.
    pub passed: Option<Vec<u32>>,
}
