//! One file for each client, which reduces its transcript and its hooks' JSON to [`Fact`]s.
//! The formats are private and change often, so whatever is not recognised is passed over.

pub mod claude_code;
pub mod codex;
pub mod copilot;
pub mod cursor;
pub mod gemini;
pub mod opencode;

use std::time::Duration;

use serde_json::Value;

use super::fact::{Fact, Scene};

/// How long to wait for a client that is writing to its database. An agent may be waiting for us.
const DATABASE_PATIENCE: Duration = Duration::from_millis(200);

/// A transcript of JSON lines, read in order from any line at which it was not waiting.
pub trait Format {
    /// `None` for a line that this client does not write, as far as we know.
    fn read(&mut self, line: &Value, scene: &mut Scene) -> Option<Vec<Fact>>;

    /// Whether a later line will make sense only with an earlier one, as a tool's result needs its call.
    fn is_waiting(&self) -> bool {
        false
    }
}
