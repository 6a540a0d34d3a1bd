//! What each kind of event means for counting time.

use crate::event::details::Erased;
use crate::event::{Kind, Presence};
use crate::project::Program;
use crate::store::Labels;

/// A day's first labels are empty, for time that nothing names.
pub const NO_LABELS: u32 = 0;

/// An event that bears on time. `labels` and `row` number the labels and rows of all the segments at hand.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TimedEvent {
    pub time: i64,
    pub labels: u32,
    pub row: u32,
    /// A terminal window's title, as a hash.
    pub title: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SignRole {
    Nothing,
    Window,
    /// A heartbeat or `back`: the window before it is still in use.
    Beat,
    Command,
    /// A request to an agent. It moves time that exists, and makes none.
    Prompt,
    /// `away`, `paused` or `daemon_stop`.
    End,
    /// A whole period was forgotten from here on.
    Blank,
}

/// All that the rules of counting need to know of the events with one set of labels.
#[derive(Clone, Copy, Debug)]
pub struct Sign<'a> {
    pub role: SignRole,
    pub program: Program,
    pub project: &'a str,
    pub process: &'a str,
    /// Whether its own title named its project.
    pub names_project: bool,
    /// Whether it is an editor's or a terminal's title that names nothing, as `vim` or an agent's summary of its task.
    pub is_silent: bool,
    pub is_inferred: bool,
    pub is_call: bool,
    /// It stands for an event whose project was forgotten or is excluded, and the time that it names counts for nothing.
    pub is_erased: bool,
}

impl SignRole {
    pub fn of(labels: &Labels) -> Self {
        match labels.counts_as() {
            _ if labels.counting.is_uncounted => Self::Nothing,
            Kind::AgentTurn => Self::Prompt,
            Kind::Gap => Self::Blank,
            kind => match kind.presence() {
                Presence::Nothing => Self::Nothing,
                Presence::Window => Self::Window,
                Presence::Beat => Self::Beat,
                Presence::Command => Self::Command,
                Presence::End => Self::End,
            },
        }
    }

    /// Whether the user did something in a folder, which names the project.
    pub fn is_instruction(self) -> bool {
        matches!(self, Self::Command | Self::Prompt)
    }
}

impl<'a> Sign<'a> {
    pub fn of_all(all: &[Labels<'a>]) -> Vec<Self> {
        // A day has many labels and few programs, and telling a program by its name is slow.
        let mut programs = foldhash::HashMap::default();
        let sign_of = |labels: &Labels<'a>| {
            let program = match labels.counting.was {
                Some(Erased::Terminal) => Program::Terminal,
                Some(Erased::Window) => Program::Other,
                _ => *programs.entry(labels.process).or_insert_with(|| Program::of(labels.process)),
            };
            let is_erased = labels.counting.is_erased;
            let names_project = !labels.counting.is_inferred && (is_erased || !labels.project.is_empty());
            let is_empty_desktop = labels.process.is_empty() && !is_erased;
            Self {
                names_project,
                is_silent: !names_project && program != Program::Other && !is_empty_desktop,
                role: SignRole::of(labels),
                program,
                project: labels.project,
                process: labels.process,
                is_inferred: labels.counting.is_inferred,
                is_call: labels.counting.is_call,
                is_erased,
            }
        };
        all.iter().map(sign_of).collect()
    }
}
