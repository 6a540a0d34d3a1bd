//! Whether a session's client still runs, and whether the user has said that the session is done.

use anyhow::Result;
use jiff::Timestamp;

use super::Exchange;
use crate::event::{Act, Event, MINUTE_MS};
use crate::process::Process;
use crate::query::{Events, Filter, Range};
use crate::recorder::SESSION_DONE;
use crate::store::History;
use crate::store::hosts::{Host, HostFile, PermissionPrompt};

/// Where a process does not tell whether a session is open, it is taken to be for this long after its last activity.
const PRESUMED_OPEN_MS: i64 = 60 * MINUTE_MS;

/// What has become of a session's last turn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Life {
    Working,
    /// In the middle of the turn it waits for an answer, a permission or a verdict on its plan.
    Asking,
    /// The client has the session open, and the turn is over or was cut off earlier.
    Idle,
    Gone,
    /// It was imported, is another machine's, or is old.
    Unknown,
}

impl Life {
    pub fn of(history: &History, last: &Exchange) -> Self {
        let Some(host) = host_of(history, last) else { return Self::Unknown };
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
        } else if is_asking(last) || host.prompt.is_some_and(|prompt| is_unanswered(&prompt, &process, last))
        {
            Self::Asking
        } else {
            Self::Working
        }
    }
}

fn host_of(history: &History, turn: &Exchange) -> Option<Host> {
    let [agent, session] = turn.session_key().map(|name| name.as_deref().unwrap_or_default());
    HostFile::of(agent, session).read(history.store())
}

/// The id of the unfinished session whose story this turn's session was handed at its start.
pub fn handed_to(history: &History, turn: &Exchange) -> Option<String> {
    host_of(history, turn)?.handed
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

/// No hook tells of the answer. It shows in the turn's next step, or before that in the command that was allowed.
fn is_unanswered(prompt: &PermissionPrompt, client: &Process, turn: &Exchange) -> bool {
    let has_gone_on = turn.event.steps.last().is_some_and(|step| step.millis() > prompt.shown);
    !has_gone_on && !client.has_child_younger_than(&prompt.hook)
}

/// Whether `sessions --done` has named the session since its last activity.
pub fn is_marked_done(history: &History, last: &Exchange) -> Result<bool> {
    Ok(done_mark(history, last)?.is_some())
}

/// The latest event that says so.
pub fn done_mark(history: &History, last: &Exchange) -> Result<Option<Event>> {
    let marks = Filter::default().only(|labels| labels.kind.is_manual() && labels.type_name == SESSION_DONE);
    for mark in Events::new(history, marks.within(Range::since(last.end()))) {
        let mark = mark?;
        if ["agent", "session"].iter().all(|key| mark.metadata[key] == last.event.metadata[key]) {
            return Ok(Some(mark));
        }
    }
    Ok(None)
}
