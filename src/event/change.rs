//! What a source asks of the recorder.

use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Map, Value};

use super::details::{AgentRun, GitCommit, entries_of, is_trunk};
use super::{Event, Kind, Step};

#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    /// Something that is happening now. Sent again with its id and time, it replaces its earlier version.
    New(Event),
    /// The start of something that may have ended since. It is dropped if its id is stored.
    Begun(Event),
    /// Something read from a history. If it is stored already, it only fills in what the stored event lacks.
    Seen(Event),
    /// More about a stored event. It is dropped if there is none, as after `forget`.
    Revise(Revision),
    Turn(Box<Sighting>),
}

/// What a hook or a stretch of a transcript tells of one turn, in one folder. Its texts are whole and unmasked.
#[derive(Clone, Debug, PartialEq)]
pub struct Sighting {
    /// The turn under the id and time that the teller has for it. It has a `text` only where the request is told;
    /// the rest goes to a turn that is known by that id, or nowhere. An empty id stands for no turn.
    pub turn: Event,
    /// The request with what the client put around it.
    pub prompt: String,
    /// The id of the session's turn before it, where the request is told.
    pub previous: Option<String>,
    /// Whether the request was typed while the agent was at work on that one.
    pub interjects: bool,
    /// Other times at which this turn or the previous one may be stored.
    pub near: Vec<Timestamp>,
    /// Whether the steps are a subagent's.
    pub is_delegated: bool,
    pub steps: Vec<Step>,
    /// The time of a whole to-do list among the steps, and each text that it has from the list before it.
    pub repeated_todos: Vec<(Timestamp, String)>,
    pub commands: Vec<SeenCommand>,
}

/// A command that an agent ran. Its event has the whole line as its text, and no cause yet.
#[derive(Clone, Debug, PartialEq)]
pub struct SeenCommand {
    pub event: Event,
    pub started: Option<Timestamp>,
    /// What it printed, if it failed.
    pub output: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Revision {
    /// The id and the time of the stored event.
    pub id: String,
    pub time: Timestamp,
    /// The metadata to write over the stored one. A null removes its key.
    pub details: Map<String, Value>,
}

impl Change {
    /// How many events it could add.
    pub fn event_count(&self) -> usize {
        match self {
            Self::Turn(sighting) => usize::from(sighting.turn.text.is_some()) + sighting.commands.len(),
            _ => 1,
        }
    }
}

impl Revision {
    pub fn new(id: &str, time: Timestamp, details: &impl Serialize) -> Self {
        Self { id: id.to_owned(), time, details: entries_of(details) }
    }
}

impl Event {
    /// Takes over what a second sighting of the same thing adds.
    pub fn absorb(&mut self, seen: Self) {
        match self.kind() {
            // Earlier versions stored a command without its turn.
            Kind::AgentCommand => self.edit_details(|run: &mut AgentRun| {
                run.turn = run.turn.take().or(seen.details::<AgentRun>().turn)
            }),
            Kind::GitCommit => self.absorb_commit(seen),
            // Its title was private by the settings of that time.
            Kind::WindowFocus if self.text.is_none() && seen.text.is_some() => {
                *self = Self { id: self.id.clone(), timestamp: self.timestamp.clone(), ..seen };
            }
            // The window before it has got its title since, and with that a project.
            Kind::Heartbeat | Kind::Back if self.project.is_none() => self.move_to(seen),
            _ => {}
        }
    }

    /// Earlier versions kept no bodies, and gave a merged branch's commits to the trunk.
    fn absorb_commit(&mut self, seen: Self) {
        let (stored, again) = (self.details::<GitCommit>(), seen.details::<GitCommit>());
        if stored.body.is_none() && again.body.is_some() {
            self.set_details(&GitCommit { body: again.body, ..stored.clone() });
        }
        let is_on_trunk = |commit: &Self| commit.branch.as_deref().is_none_or(is_trunk);
        if stored.head == again.head && is_on_trunk(self) && !is_on_trunk(&seen) {
            self.branch = seen.branch;
        }
    }

    /// Gives it the folder, project, branch and worktree of `other`.
    pub fn move_to(&mut self, other: Self) {
        self.path = other.path;
        self.project = other.project;
        self.repository = other.repository;
        self.branch = other.branch;
        self.worktree = other.worktree;
    }
}
