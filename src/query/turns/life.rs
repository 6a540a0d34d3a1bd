//! Whether a session's client still runs, and whether the user has said that the session is done.

use anyhow::Result;
use jiff::Timestamp;

use super::Exchange;
use crate::event::Act;
use crate::query::{Events, Filter, Range};
use crate::recorder::SESSION_DONE;
use crate::store::History;
use crate::store::hosts::HostFile;

/// Where a process does not tell whether a session is open, it is taken to be for this long after its last activity.
const PRESUMED_OPEN_MS: i64 = 60 * 60_000;

/// What has become of a session's last turn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Life {
    Working,
    /// In the middle of the turn it waits for an answer, or for a verdict on its plan.
    Asking,
    /// The client has the session open, and the turn is over or was cut off earlier.
    Idle,
    Gone,
    /// It was imported, is another machine's, or is old.
    Unknown,
}

impl Life {
    pub fn of(history: &History, last: &Exchange) -> Self {
        let name = |name: &Option<String>| name.clone().unwrap_or_default();
        let file = HostFile::of(&name(&last.turn.agent), &name(&last.turn.session));
        let Some(host) = file.read(history.store()) else { return Self::Unknown };
        let Some(process) = host.process else { return Self::Gone };
        let is_alive = process.is_alive();
        let last_sign = last.end().max(host.idle_since.unwrap_or(i64::MIN));
        let is_stale = Timestamp::now().as_millisecond() - last_sign > PRESUMED_OPEN_MS;
        if is_alive == Some(false) {
            Self::Gone
        } else if is_stale && (is_alive.is_none() || process.is_server) {
            Self::Unknown
        } else if last.ending().is_some() || last.is_rewound() || host.idle_since > Some(last.end()) {
            Self::Idle
        } else if is_asking(last) {
            Self::Asking
        } else {
            Self::Working
        }
    }

    pub fn is_in_turn(self) -> bool {
        matches!(self, Self::Working | Self::Asking)
    }
}

fn is_asking(turn: &Exchange) -> bool {
    let own = turn.event.steps.iter().filter(|step| step.by.is_none());
    let asks = |act: &Act| match act {
        Act::Question { .. } | Act::Plan { .. } => Some(true),
        Act::Answer { .. } | Act::Approved | Act::Rejected | Act::Objection { .. } => Some(false),
        Act::Said { .. } | Act::Edited { .. } | Act::Delegated { .. } => Some(false),
        _ => None,
    };
    own.rev().find_map(|step| asks(&step.act)).unwrap_or(false)
}

/// Whether `sessions --done` has named the session since its last activity.
pub fn is_marked_done(history: &History, last: &Exchange) -> Result<bool> {
    let marks = Filter::default().only(|labels| labels.kind.is_manual() && labels.type_name == SESSION_DONE);
    for mark in Events::new(history, marks.within(Range::since(last.end()))) {
        let named = mark?.metadata;
        if ["agent", "session"].iter().all(|key| named[key] == last.event.metadata[key]) {
            return Ok(true);
        }
    }
    Ok(false)
}
