//! Commands that a person types: the script that each shell loads, and the report that it sends back.

mod report;

use jiff::Timestamp;

pub use self::report::ShellReport;
use crate::event::details::CommandRun;
use crate::event::{Event, Kind};
use crate::{clients, process};

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Shell {
    Bash,
    Zsh,
    Fish,
    #[value(alias = "pwsh")]
    Powershell,
}

impl Shell {
    /// `hook` is the command that takes the reports, in this shell's syntax.
    pub fn script(self, hook: &str) -> String {
        match self {
            Self::Bash => include_str!("assets/hook.bash"),
            Self::Zsh => include_str!("assets/hook.zsh"),
            Self::Fish => include_str!("assets/hook.fish"),
            Self::Powershell => include_str!("assets/hook.ps1"),
        }
        .replace("__HOOK__", hook)
    }
}

/// A command that has been typed.
#[derive(Debug, PartialEq)]
pub struct TypedCommand {
    pub line: String,
    pub folder: String,
    pub start: Timestamp,
    pub exit: Option<i64>,
    pub duration_ms: Option<u64>,
}

impl TypedCommand {
    /// `None` for a line that is empty, only a comment, or hidden by a leading space. `identity` is the
    /// same for each sighting of one command.
    pub fn into_event(self, identity: Option<&str>) -> Option<Event> {
        let is_code = |line: &str| !line.trim().is_empty() && !line.trim_start().starts_with('#');
        if self.line.starts_with([' ', '\t']) || !self.line.lines().any(is_code) {
            return None;
        }
        let mut event = match identity {
            Some(identity) => Event::identified(Kind::Command, self.start, &[identity]),
            None => Event::new(Kind::Command).at(self.start),
        };
        event.path = Some(self.folder).filter(|folder| !folder.is_empty());
        Some(
            event
                .with_text(self.line.trim())
                .with_details(&CommandRun { exit: self.exit, duration_ms: self.duration_ms }),
        )
    }
}

/// Whether an agent types into this process's terminal. Its commands are no sign that anybody is there.
fn is_agents() -> bool {
    // Several agents have agreed on this variable.
    process::is_set("AI_AGENT") || clients::ALL.iter().any(|client| (client.is_typing_here)())
}
