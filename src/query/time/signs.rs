//! What each kind of event means for counting time.

use crate::event::details::Erased;
use crate::event::{Kind, Presence};
use crate::project::Program;
use crate::store::Labels;

/// A day's first labels are empty, for time that nothing names.
pub const NO_LABELS: u32 = 0;
/// The row of time that no window was seen in.
pub const NO_ROW: u32 = u32::MAX;

/// An event that bears on time. `labels` and `row` number the labels and rows of all the segments at hand.
#[derive(Clone, Copy, Debug)]
pub struct TimedEvent<'a> {
    pub time: i64,
    /// When an agent's turn ended, or an `away` was noticed. Otherwise `time`.
    pub until: i64,
    pub sign: &'a Sign<'a>,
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
    /// The same with no desktop. Some terminal got input, which a program may have typed.
    Typing,
    /// A person's command.
    Command,
    /// A person's request to an agent.
    Prompt,
    /// A turn that no person asked for. It only explains the files that change meanwhile.
    ScriptedTurn,
    /// A change to a file, by anybody.
    Save,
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
    pub is_call: bool,
    /// A command that was over in a moment.
    pub is_brief: bool,
    /// It came over SSH, so that this machine's desktop knows nothing of it.
    pub is_remote: bool,
    /// An `away` that a desktop told.
    pub is_absence: bool,
    /// It stands for an event whose project was forgotten or is excluded, and the time that it names counts for nothing.
    pub is_erased: bool,
}

impl SignRole {
    pub fn of(labels: &Labels) -> Self {
        let counting = labels.counting;
        match labels.counts_as() {
            Kind::AgentTurn if counting.is_uncounted => Self::ScriptedTurn,
            _ if counting.is_uncounted => Self::Nothing,
            Kind::AgentTurn => Self::Prompt,
            Kind::FileChange => Self::Save,
            Kind::Gap => Self::Blank,
            kind => match kind.presence() {
                Presence::Nothing => Self::Nothing,
                Presence::Window => Self::Window,
                Presence::Beat if counting.is_from_terminals => Self::Typing,
                Presence::Beat => Self::Beat,
                Presence::Command => Self::Command,
                Presence::End => Self::End,
            },
        }
    }

    /// Whether a person did something in a folder.
    pub fn is_instruction(self) -> bool {
        matches!(self, Self::Command | Self::Prompt)
    }

    /// Whether a desktop saw the user.
    pub fn is_seen(self) -> bool {
        matches!(self, Self::Window | Self::Beat)
    }

    pub fn is_end(self) -> bool {
        matches!(self, Self::End | Self::Blank)
    }
}

impl<'a> Sign<'a> {
    pub fn of_all(all: &[Labels<'a>]) -> Vec<Self> {
        // A day has many labels and few programs, and telling a program by its name is slow.
        let mut programs = foldhash::HashMap::default();
        let sign_of = |labels: &Labels<'a>| {
            let counting = labels.counting;
            let program = match counting.was {
                Some(Erased::Terminal) => Program::Terminal,
                Some(Erased::Window) => Program::Other,
                _ => *programs.entry(labels.process).or_insert_with(|| Program::of(labels.process)),
            };
            Self {
                role: SignRole::of(labels),
                program,
                project: labels.project,
                process: labels.process,
                names_project: !counting.is_inferred && (counting.is_erased || !labels.project.is_empty()),
                is_call: counting.is_call,
                is_brief: counting.is_brief,
                is_remote: counting.is_remote,
                is_absence: labels.counts_as() == Kind::Away && !counting.is_from_terminals,
                is_erased: counting.is_erased,
            }
        };
        all.iter().map(sign_of).collect()
    }

    /// All that is excluded or forgotten counts as one project.
    pub fn agrees_with(&self, other: &Self) -> bool {
        self.is_erased == other.is_erased && self.project == other.project
    }
}

/// Work that was excluded may be imported once it no longer is. It then has the very moment of its stand-in.
pub fn drop_replaced_stand_ins(events: &mut Vec<TimedEvent>) {
    events.dedup_by(|later, earlier| {
        let replaces = later.time == earlier.time
            && later.sign.role == earlier.sign.role
            && earlier.sign.is_erased
            && !later.sign.is_erased;
        if replaces {
            *earlier = *later;
        }
        replaces
    });
}
