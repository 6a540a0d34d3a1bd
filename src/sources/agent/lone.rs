//! The subagents that were imported without their parents, and so count as sessions of their own.
//!
//! Only hashes are kept, and `forget` leaves them. So a parent that turns up later neither doubles a subagent nor
//! brings a forgotten one back.

use std::collections::BTreeSet;

use anyhow::Result;
use jiff::Timestamp;

use crate::store::{StateError, Store};
use crate::text::hash;

const FILE: &str = "lone-subagents.json";

pub struct LoneSubagents {
    sessions: BTreeSet<u64>,
    /// If the file is damaged or unreadable, any subagent from up to this time may have been in it.
    lost_until: Option<Timestamp>,
}

impl LoneSubagents {
    pub fn load(store: &Store) -> Self {
        let (sessions, errors) = store.state_and_errors(FILE);
        Self { sessions, lost_until: errors.iter().map(StateError::written).max() }
    }

    pub fn add(store: &Store, sessions: &[&str]) -> Result<()> {
        if sessions.is_empty() {
            return Ok(());
        }
        let add = |known: &mut BTreeSet<u64>| known.extend(sessions.iter().map(|session| hash(session)));
        store.lock(Store::PATIENCE)?.update_state(FILE, add)
    }

    pub fn errors(store: &Store) -> Vec<StateError> {
        store.state_errors::<BTreeSet<u64>>(FILE)
    }

    /// Whether a subagent that was at work at `time` may be one of them.
    pub(super) fn may_include(&self, session: &str, time: Option<Timestamp>) -> bool {
        self.sessions.contains(&hash(session))
            || time.zip(self.lost_until).is_some_and(|(time, lost_until)| time <= lost_until)
    }
}
