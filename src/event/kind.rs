//! The vocabulary: what kinds of event there are, and what follows from each.
//!
//! `Kind::meaning` has no catch-all arm, so a new kind does not compile until it has a row there.

use serde::de::DeserializeOwned;
use serde::de::value::{Error, StrDeserializer};
use serde::{Deserialize, Serialize};

/// What an event means. An automatic kind's name in snake case is its `type`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    WindowFocus,
    ProjectSwitch,
    FileChange,
    FileBurst,
    GitState,
    GitCommit,
    GitAction,
    /// Typed by the user.
    Command,
    AgentTurn,
    /// Steps of a turn, which the store gives to that turn.
    AgentSteps,
    AgentCommand,
    Heartbeat,
    Back,
    Away,
    /// Stands for a forgotten or excluded event that bore on time. See [`Event::counts_as`](super::Event::counts_as).
    Gap,
    DaemonStart,
    DaemonStop,
    Paused,
    Unpaused,
    Error,
    /// Written on purpose by a person or an assistant. It never acts as an automatic event, whatever its type.
    #[serde(skip)]
    Manual(Manual),
    /// Another program's, or a later version's.
    #[default]
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Manual {
    Note,
    Decision,
    Checkpoint,
    Summary,
    Done,
    TimeEntry,
    #[serde(other)]
    Other,
}

/// The way by which a manual event came in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    Cli,
    Mcp,
}

/// What an event says about the user being there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Presence {
    /// Builds and agents make these all night.
    Nothing,
    Window,
    /// The window before it is still in use.
    Beat,
    Command,
    End,
}

/// What an event's text is, which decides the privacy rules beyond masking that apply to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wording {
    /// A window's title. It may show a command, or name a folder by its last part alone.
    Title,
    /// A command line, whoever ran it.
    Command,
    /// Free text that came without being asked for, and may name an excluded path.
    Prose,
    /// Written on purpose, and stored as it is.
    Deliberate,
    /// Our own bookkeeping, which must be written during a pause too.
    Bookkeeping,
}

/// All that follows from a kind. The methods of [`Kind`] say what each field means.
struct Meaning {
    source: &'static str,
    presence: Presence,
    wording: Wording,
    is_work: bool,
    is_highlight: bool,
    is_listed: bool,
    comes_by_hook: bool,
}

impl Meaning {
    /// Something that was done.
    fn work(source: &'static str) -> Self {
        Self {
            source,
            presence: Presence::Nothing,
            wording: Wording::Prose,
            is_work: true,
            is_highlight: false,
            is_listed: true,
            comes_by_hook: false,
        }
    }

    /// Something that was only noticed.
    fn circumstance(source: &'static str) -> Self {
        Self { is_work: false, ..Self::work(source) }
    }

    /// What we note about the recording itself.
    fn bookkeeping(source: &'static str) -> Self {
        Self { wording: Wording::Bookkeeping, ..Self::circumstance(source) }
    }
}

impl Origin {
    pub fn name(self) -> &'static str {
        match self {
            Self::Cli => "cli",
            Self::Mcp => "mcp",
        }
    }
}

impl Kind {
    pub fn of(source: &str, type_name: &str) -> Self {
        if source == Origin::Cli.name() || source == Origin::Mcp.name() {
            return Self::Manual(named(&type_name.to_ascii_lowercase()));
        }
        let kind: Self = named(type_name);
        // Another source's windows and commands may be a robot's, and must not become the user's hours.
        let claims_time = matches!(kind.presence(), Presence::Window | Presence::Command);
        if claims_time && source != kind.source() { Self::Unknown } else { kind }
    }

    pub fn type_name(self) -> String {
        let name = match self {
            Self::Manual(manual) => serde_json::to_value(manual),
            automatic => serde_json::to_value(automatic),
        };
        name.and_then(String::deserialize).expect("a variant without fields is written as its name")
    }

    fn meaning(self) -> Meaning {
        match self {
            Self::WindowFocus => {
                Meaning { presence: Presence::Window, wording: Wording::Title, ..Meaning::work("window") }
            }
            Self::ProjectSwitch => Meaning::circumstance("classifier"),
            Self::FileChange | Self::FileBurst => Meaning::work("files"),
            Self::GitState => Meaning::circumstance("git"),
            Self::GitCommit => Meaning { is_highlight: true, ..Meaning::work("git") },
            Self::GitAction => Meaning::work("git"),
            Self::Command => Meaning {
                presence: Presence::Command,
                wording: Wording::Command,
                comes_by_hook: true,
                ..Meaning::work("shell")
            },
            Self::AgentTurn => Meaning { is_highlight: true, comes_by_hook: true, ..Meaning::work("agent") },
            Self::AgentSteps => {
                Meaning { is_listed: false, comes_by_hook: true, ..Meaning::circumstance("agent") }
            }
            Self::AgentCommand => {
                Meaning { wording: Wording::Command, comes_by_hook: true, ..Meaning::work("agent") }
            }
            Self::Heartbeat => {
                Meaning { presence: Presence::Beat, is_listed: false, ..Meaning::work("presence") }
            }
            Self::Back => Meaning { presence: Presence::Beat, ..Meaning::work("presence") },
            Self::Away => Meaning { presence: Presence::End, ..Meaning::circumstance("presence") },
            Self::Gap => {
                Meaning { presence: Presence::End, is_listed: false, ..Meaning::bookkeeping("presence") }
            }
            Self::DaemonStart | Self::Unpaused => Meaning::bookkeeping("recorder"),
            Self::DaemonStop | Self::Paused => {
                Meaning { presence: Presence::End, ..Meaning::bookkeeping("recorder") }
            }
            Self::Error => Meaning::circumstance("recorder"),
            Self::Manual(_) => Meaning {
                wording: Wording::Deliberate,
                is_highlight: true,
                ..Meaning::work(Origin::Cli.name())
            },
            Self::Unknown => Meaning::work(""),
        }
    }

    pub fn source(self) -> &'static str {
        self.meaning().source
    }

    /// Pause and retention leave manual events alone.
    pub fn is_manual(self) -> bool {
        matches!(self, Self::Manual(_))
    }

    /// Whether it is a command, the user's or an agent's.
    pub fn is_command(self) -> bool {
        self.wording() == Wording::Command
    }

    pub fn presence(self) -> Presence {
        self.meaning().presence
    }

    /// Whether it shows that work went on. A repository's state is also noted when nobody touches it.
    pub fn is_work(self) -> bool {
        self.meaning().is_work
    }

    /// Whether it says what the work was about.
    pub fn is_highlight(self) -> bool {
        self.meaning().is_highlight
    }

    /// Whether lists and searches show it. The others exist only for counting time.
    pub fn is_listed(self) -> bool {
        self.meaning().is_listed
    }

    /// Whether a shell or an agent tells of it, with or without the daemon. These are what `stop` must keep out.
    pub fn comes_by_hook(self) -> bool {
        self.meaning().comes_by_hook
    }

    pub fn wording(self) -> Wording {
        self.meaning().wording
    }
}

fn named<T: DeserializeOwned>(name: &str) -> T {
    T::deserialize(StrDeserializer::<Error>::new(name)).expect("both enums have a variant for any other name")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kind_follows_from_source_and_type() {
        for (source, type_name, kind) in [
            ("git", "git_commit", Kind::GitCommit),
            ("", "git_commit", Kind::GitCommit),
            ("shell", "command", Kind::Command),
            ("agent", "command", Kind::Unknown),
            ("calendar", "meeting", Kind::Unknown),
            ("cli", "Checkpoint", Kind::Manual(Manual::Checkpoint)),
            ("mcp", "paused", Kind::Manual(Manual::Other)),
        ] {
            assert_eq!(Kind::of(source, type_name), kind);
        }
        assert_eq!(Kind::Manual(Manual::TimeEntry).type_name(), "time_entry");
    }
}
