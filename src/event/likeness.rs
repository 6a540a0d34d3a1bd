//! How two records of one thing are recognised when their ids differ, as a hook's and an import's do.

use super::details::{GitCommit, Turn};
use super::{Event, Kind};
use crate::text::{hash, one_line};

/// Texts that begin alike for this long are taken to be the same, since a long one may be cut differently.
pub const COMPARED_BYTES: usize = 200;
const TURN_TOLERANCE_MS: i64 = 60_000;
const COMMAND_TOLERANCE_MS: i64 = 2000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Likeness {
    /// A hash of what the two records share.
    pub key: u64,
    /// How far apart they may be dated.
    pub tolerance_ms: i64,
}

impl Event {
    /// `None` for an event that is known by its id alone.
    pub fn likeness(&self) -> Option<Likeness> {
        let text = || Some(one_line(self.text.as_deref()?, COMPARED_BYTES)).filter(|text| !text.is_empty());
        let (shared, tolerance_ms) = match self.kind() {
            // One request may be put to two agents at once.
            Kind::AgentTurn => {
                (text()? + &self.details::<Turn>().agent.unwrap_or_default(), TURN_TOLERANCE_MS)
            }
            Kind::Command => (text()?, COMMAND_TOLERANCE_MS),
            // Its id follows from its masked text, which other rules would change. Its moment stays.
            Kind::AgentCommand => (self.agent()?.to_owned(), 0),
            Kind::GitCommit => (self.details::<GitCommit>().head?, 0),
            _ => return None,
        };
        Some(Likeness { key: hash(&shared), tolerance_ms })
    }
}
