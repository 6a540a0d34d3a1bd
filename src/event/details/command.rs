//! Commands, whether the user or an agent ran them, and the one meaning of "failed".

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::AgentRun;
use crate::event::{Event, Kind};

/// The statuses of a command that was stopped before it could pass or fail.
const INTERRUPTED: [i64; 10] = [
    130,            // Ctrl-C. A shell adds 128 to the signal's number, and our PowerShell hook follows that.
    -2,             // Ctrl-C, as Python and Nushell report it.
    258,            // Ctrl-C in ksh, which adds 256.
    3_221_225_786,  // Ctrl-C on Windows: STATUS_CONTROL_C_EXIT.
    -1_073_741_510, // The same, read as a signed number.
    131,            // Ctrl-\.
    141,            // The pipe's reader, such as `head`, had enough.
    -13,            // The same, as Python and Nushell report it.
    146,            // Ctrl-Z on macOS.
    148,            // Ctrl-Z on Linux.
];
/// A person ends their own command with `kill`. An agent's command gets this status when it runs out of time.
const TERMINATED: i64 = 143;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CommandRun {
    #[serde(deserialize_with = "exit_status")]
    pub exit: Option<i64>,
    pub duration_ms: Option<u64>,
}

/// Another writer may spell it `1.0` or `"1"`.
fn exit_status<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<i64>, D::Error> {
    let written = Value::deserialize(deserializer)?;
    let number = written.as_f64().or_else(|| written.as_str()?.trim().parse().ok());
    Ok(number.map(|exit| exit as i64))
}

/// How a command ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exit {
    Passed,
    Failed(i64),
    Interrupted,
}

impl Event {
    /// `None` for a command whose status is not known, and for any other event.
    pub fn exit(&self) -> Option<Exit> {
        match self.details::<CommandRun>().exit {
            Some(status) if INTERRUPTED.contains(&status) => Some(Exit::Interrupted),
            Some(TERMINATED) if self.kind() == Kind::Command => Some(Exit::Interrupted),
            Some(status) if status != 0 => Some(Exit::Failed(status)),
            // A pipe can hide the status, and then only the output shows the failure.
            _ if self.details::<AgentRun>().cause.is_some() => Some(Exit::Failed(1)),
            Some(_) => Some(Exit::Passed),
            None => None,
        }
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.exit(), Some(Exit::Failed(_)))
    }
}
