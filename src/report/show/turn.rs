//! A turn with all that happened in it, in order and in words that the terminal and the web page share.

use std::iter::chain;

use itertools::Itertools;
use serde::Serialize;

use crate::event::details::{AgentRun, Ending, Exit, Todo, Turn};
use crate::event::{Act, Event, Step};
use crate::report::describe::{NAME_BYTES, Tone, short_path};
use crate::report::{Voice, when};

/// An event that is no turn has neither steps nor commands.
#[derive(Serialize)]
pub struct WholeTurn {
    pub event: Event,
    pub steps: Vec<Step>,
    /// What the agent ran during it.
    pub commands: Vec<Event>,
}

/// A step or a command.
pub struct TurnItem {
    pub millis: i64,
    /// Safe to show.
    pub label: String,
    pub tone: Tone,
    pub role: ItemRole,
    /// As it was recorded.
    pub text: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ItemRole {
    AgentWords,
    /// A plan or a question, which waits for the user.
    Proposal,
    UserWords,
    /// What passed between agents: a subagent's task or report, or a summary at a compaction.
    Aside,
    Edit,
    Command,
    Todo,
    /// How the turn was cut off, or why some of it is missing.
    Notice,
}

impl WholeTurn {
    pub(super) fn new(event: Event) -> Self {
        Self { steps: event.conversation().into_iter().cloned().collect(), event, commands: Vec::new() }
    }

    /// Gives each command to the turn that it names, or else to the last before it. Both lists are oldest first.
    pub(super) fn all(turns: Vec<Event>, commands: Vec<Event>) -> Vec<Self> {
        let mut places = foldhash::HashMap::default();
        for (place, turn) in turns.iter().enumerate() {
            places.extend(turn.ids().map(|id| (id.to_owned(), place)));
        }
        let mut turns = Vec::from_iter(turns.into_iter().map(Self::new));
        for run in commands {
            let named = run.details::<AgentRun>().turn.and_then(|id| places.get(&id).copied());
            let running = || turns.partition_point(|turn| turn.event.time() <= run.time()).checked_sub(1);
            if let Some(place) = named.or_else(running) {
                turns[place].commands.push(run);
            }
        }
        turns
    }

    pub fn summary(&self) -> Turn {
        self.event.details()
    }

    /// What a reader must know before taking the turn for the user's own standing request.
    pub fn marks(&self) -> Vec<&'static str> {
        let Turn { rewound, scripted, .. } = self.summary();
        let marks = [(rewound, "rewound"), (scripted, "scripted")];
        marks.into_iter().filter_map(|(is_set, mark)| is_set?.then_some(mark)).collect()
    }

    /// The part of the summary that no step tells: all of it, for a turn that was stored without steps.
    pub fn untold(&self) -> Turn {
        let turn = self.summary();
        let tells = |test: &dyn Fn(&Act) -> bool| self.steps.iter().any(|step| test(&step.act));
        let is_unsaid = |words: &String| !tells(&|act| act.message() == Some(words));
        let mut edited = turn.edited.unwrap_or_default();
        edited.retain(|file| !tells(&|act| matches!(act, Act::Edited { path, .. } if path == file)));
        Turn {
            outcome: turn.outcome.filter(is_unsaid),
            last_words: turn.last_words.filter(is_unsaid),
            ended: turn.ended.filter(|&how| !tells(&|act| *act == Act::Ended { how })),
            edited: Some(edited),
            todos: if self.event.open_todos().is_none() { turn.todos } else { None },
            ..Turn::default()
        }
    }

    /// The steps and the commands, in time order.
    pub fn entries(&self, voice: &Voice) -> Vec<TurnItem> {
        let steps = self.steps.iter().filter_map(|step| self.step_entry(voice, step));
        steps.chain(self.commands.iter().map(command_entry)).sorted_by_key(|entry| entry.millis).collect()
    }

    /// An entry's time, with its date if that is not the turn's.
    pub fn time_of(&self, voice: &Voice, entry: &TurnItem) -> String {
        let is_same_day = voice.clock.date_of(entry.millis) == voice.clock.date_of(self.event.millis());
        let words = if is_same_day { when::hour } else { when::moment };
        words(voice.clock, entry.millis)
    }

    /// A change of status gives only the to-do's number, so its text comes from the step that listed it.
    fn with_its_text(&self, change: &Todo) -> Todo {
        let told = self.steps.iter().flat_map(|step| match &step.act {
            Act::Todos { items } => items.as_slice(),
            Act::Todo { item } => std::slice::from_ref(item),
            _ => &[],
        });
        let named = chain([change], told).find(|todo| todo.number == change.number && !todo.text.is_empty());
        Todo { text: named.map(|todo| todo.text.clone()).unwrap_or_default(), ..change.clone() }
    }

    fn step_entry(&self, voice: &Voice, step: &Step) -> Option<TurnItem> {
        let quoted = |name: &str| format!("\"{}\"", voice.show(name, NAME_BYTES));
        let (label, role) = match &step.act {
            Act::Said { .. } => ("agent".to_owned(), ItemRole::AgentWords),
            Act::Plan { .. } => ("plan".to_owned(), ItemRole::Proposal),
            Act::Approved => ("user approved the plan".to_owned(), ItemRole::UserWords),
            Act::Rejected => ("user rejected the plan".to_owned(), ItemRole::UserWords),
            Act::Question { .. } => ("agent asked".to_owned(), ItemRole::Proposal),
            Act::Answer { .. } => ("user answered".to_owned(), ItemRole::UserWords),
            Act::Objection { .. } => ("user objected".to_owned(), ItemRole::UserWords),
            Act::Summary { .. } => ("summary at a compaction".to_owned(), ItemRole::Aside),
            Act::Delegated { name, .. } => (format!("asked of subagent {}", quoted(name)), ItemRole::Aside),
            Act::Report { name, .. } => (format!("report of subagent {}", quoted(name)), ItemRole::Aside),
            Act::Edited { .. } => ("edited".to_owned(), ItemRole::Edit),
            Act::Todos { .. } => ("to-dos".to_owned(), ItemRole::Todo),
            Act::Todo { .. } => ("to-do".to_owned(), ItemRole::Todo),
            Act::Read { .. } => {
                ("read something excluded, so its later words are left out".to_owned(), ItemRole::Notice)
            }
            Act::Ended { how } => (cut_off(*how)?.to_lowercase(), ItemRole::Notice),
            Act::Rewound
            | Act::Request { .. }
            | Act::Working
            | Act::Replaced { .. }
            | Act::Visited { .. }
            | Act::Call(_)
            | Act::Gap
            | Act::Unknown { .. } => {
                return None;
            }
        };
        let text = match &step.act {
            Act::Edited { path, .. } => short_path(voice, &self.event, path),
            Act::Todos { items } => todo_lines(items),
            Act::Todo { item } => todo_line(&self.with_its_text(item)),
            act => act.message().unwrap_or_default().to_owned(),
        };
        let label = match &step.by {
            Some(name) if !matches!(step.act, Act::Delegated { .. } | Act::Report { .. }) => {
                format!("{label} (subagent {})", quoted(name))
            }
            _ => label,
        };
        let tone = match role {
            ItemRole::AgentWords | ItemRole::Proposal => Tone::Achievement,
            ItemRole::UserWords => Tone::Notable,
            _ if matches!(step.act, Act::Ended { .. }) => Tone::Failure,
            _ => Tone::Routine,
        };
        Some(TurnItem { millis: step.time().as_millisecond(), label, tone, role, text })
    }
}

fn command_entry(run: &Event) -> TurnItem {
    let (label, tone) = match run.exit() {
        Some(Exit::Failed(status)) => (format!("failed (exit {status})"), Tone::Failure),
        Some(Exit::Interrupted) => ("ran (interrupted)".to_owned(), Tone::Routine),
        Some(Exit::Passed) | None => ("ran".to_owned(), Tone::Routine),
    };
    let cause = run.details::<AgentRun>().cause.map(|cause| format!("→ {cause}"));
    let text = chain(&run.text, &cause).join("\n");
    TurnItem { millis: run.millis(), label, tone, role: ItemRole::Command, text }
}

/// How a turn ended, unless that was with an answer.
pub fn cut_off(ending: Ending) -> Option<&'static str> {
    match ending {
        Ending::Answered => None,
        Ending::Interrupted => Some("Interrupted"),
        Ending::Limit => Some("Stopped by a usage limit"),
        Ending::Error => Some("Stopped by an error"),
    }
}

pub(super) fn todo_lines(todos: &[Todo]) -> String {
    todos.iter().map(todo_line).join("\n")
}

/// `#2 Write the tests (pending)`.
fn todo_line(Todo { number, text, status }: &Todo) -> String {
    let parts = [(number, format!("#{number}")), (text, text.clone()), (status, format!("({status})"))];
    Vec::from_iter(parts.into_iter().filter(|(part, _)| !part.is_empty()).map(|(_, words)| words)).join(" ")
}
