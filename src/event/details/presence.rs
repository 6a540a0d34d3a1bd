//! Windows, and whether the user is there.

use serde::{Deserialize, Serialize};

use crate::event::{Event, Kind, Presence, Time};

/// A command that takes longer may be an editor, or keep its user waiting.
const BRIEF_MS: f64 = 20_000.0;

/// The details of a window, and of a heartbeat or `back` in it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Window {
    pub process: Option<String>,
    pub pid: Option<u32>,
    pub exe: Option<String>,
    /// Set where the project is only the one that the user was in just before.
    pub inferred: Option<bool>,
    /// Set while the user is in a call.
    pub call: Option<bool>,
    /// Set where the browser's own history has the title, so that the window was not a private one.
    pub confirmed: Option<bool>,
    /// Set on an imported window of which it is not known whether anybody was there.
    pub uncounted: Option<bool>,
}

impl Window {
    /// What says how its time counts, and nothing that says which window it was.
    pub fn only_counting(&self) -> Self {
        Self { call: self.call, uncounted: self.uncounted, ..Self::default() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Switch {
    pub from: Option<String>,
    pub to: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Away {
    pub reason: Option<String>,
    /// The event is dated at the last input; this is when the silence was noticed.
    pub noticed: Option<Time>,
}

/// What is left of a forgotten or excluded event that bore on time. Without `was`, it only ends the time before it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Gap {
    pub was: Option<Erased>,
    /// Set where only the words were forgotten, so that the time still counts.
    pub counted: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Erased {
    Terminal,
    Editor,
    /// A window of any other program.
    Window,
    Heartbeat,
    Command,
    Prompt,
    /// A change to a file.
    Save,
    Away,
    /// `paused` or `daemon_stop`.
    Stop,
}

impl Erased {
    pub fn kind(self) -> Kind {
        match self {
            Self::Terminal | Self::Editor | Self::Window => Kind::WindowFocus,
            Self::Heartbeat => Kind::Heartbeat,
            Self::Command => Kind::Command,
            Self::Prompt => Kind::AgentTurn,
            Self::Save => Kind::FileChange,
            Self::Away => Kind::Away,
            Self::Stop => Kind::DaemonStop,
        }
    }
}

/// The few details that filters and the counting of time go by. The index keeps them, so neither reads events.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Counting {
    pub is_inferred: bool,
    pub is_call: bool,
    /// Nothing says that the user was behind it.
    pub is_uncounted: bool,
    /// A command that was over in a moment.
    pub is_brief: bool,
    /// A command or a prompt that came over SSH.
    pub is_remote: bool,
    /// A heartbeat, `back` or `away` that no desktop told, but only the input of terminals.
    pub is_from_terminals: bool,
    pub was: Option<Erased>,
    /// It is a gap whose time counts for nobody.
    pub is_erased: bool,
    pub is_dropped: bool,
}

impl Counting {
    /// Indexing asks every event for this, so the flags are looked up without building the details.
    pub fn of(event: &Event, kind: Kind) -> Self {
        let is_set = |flag: &str| event.metadata.get(flag).is_some_and(|value| value == true);
        match kind {
            Kind::Gap => {
                let was = event.details::<Gap>().was;
                let original = was.map(|was| Self::of(event, was.kind())).unwrap_or_default();
                Self { was, is_erased: !is_set("counted"), ..original }
            }
            // A turn with no request is the agent going on by itself.
            Kind::AgentTurn => Self {
                is_uncounted: is_set("scripted") || event.text.as_deref() == Some(""),
                is_remote: is_set("remote"),
                ..Self::default()
            },
            Kind::Command => Self {
                is_uncounted: is_set("scripted") || is_set("uncounted"),
                is_remote: is_set("remote"),
                is_brief: event.metadata["duration_ms"].as_f64().is_some_and(|millis| millis < BRIEF_MS),
                ..Self::default()
            },
            Kind::GitCommit => Self { is_dropped: event.is_dropped(), ..Self::default() },
            _ if kind.presence() == Presence::Nothing => Self::default(),
            _ => Self {
                is_inferred: is_set("inferred"),
                is_call: is_set("call"),
                is_uncounted: is_set("uncounted"),
                is_from_terminals: is_set("terminal"),
                ..Self::default()
            },
        }
    }
}
