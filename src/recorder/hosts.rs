//! What is recorded of a session beside its turns: the process that has it open, and that it is done.

use anyhow::Result;
use jiff::Timestamp;
use serde_json::json;

use super::Recorder;
use crate::clients::{Call, Client, Occasion};
use crate::event::details::Turn;
use crate::event::{Event, Origin};
use crate::process::Process;
use crate::store::hosts::{self, Host, HostFile, PermissionPrompt};

/// The type of the manual event that says that a session needs no more attention.
pub const SESSION_DONE: &str = "session_done";

impl Recorder {
    /// Notes which process has called a hook. A failure must not cost the call's turn, so it is not reported.
    pub(super) fn note_host(&self, client: &Client, call: &Call) {
        let now = Timestamp::now();
        if call.session.is_empty() || !self.gate.admits_work_in(call.folders()) {
            return;
        }
        let ends_turn = call.stays_open && matches!(call.occasion, Occasion::Close(_));
        if ends_turn || matches!(call.occasion, Occasion::Prompt(_) | Occasion::Progress(_)) {
            let _ = hosts::note_call(&self.store, client.name);
        }
        let file = HostFile::of(client.name, &call.session);
        let known = file.read(&self.store);
        let process = host_process(call, known.as_ref().and_then(|known| known.process.as_ref()));
        let is_start = call.occasion == Occasion::Start;
        if is_start {
            HostFile::remove_old(&self.store);
        }
        let hook = if call.occasion == Occasion::Permission { Process::current() } else { None };
        let prompt = hook.map(|hook| PermissionPrompt { shown: now.as_millisecond(), hook });
        let handed = known.as_ref().and_then(|known| known.handed.clone());
        let host = match &known {
            // A session also starts again after a compaction, in the middle of a turn.
            Some(known) if is_start && known.process == process => return,
            _ => Host { process, idle_since: is_start.then_some(now.as_millisecond()), prompt, handed },
        };
        if known.as_ref() != Some(&host) {
            let _ = file.save(&self.store, &host);
        }
    }

    /// Records that the session of this turn is done. The event repeats none of its words, which may be forgotten.
    pub fn record_session_done(&mut self, origin: Origin, turn: &Event) -> Result<Event> {
        let Turn { agent, session, .. } = turn.details();
        let names = [agent.as_deref(), Some("session"), session.as_deref()];
        self.record_manual(Event {
            text: Some(format!("{} is done", Vec::from_iter(names.into_iter().flatten()).join(" "))),
            project: turn.project.clone(),
            worktree: turn.worktree.clone(),
            branch: turn.branch.clone(),
            metadata: json!({"agent": agent, "session": session}),
            ..Event::manual(origin, SESSION_DONE)
        })
    }
}

/// The process with which the session lives and dies. A shared server outlives the terminal that uses it, so that
/// terminal's process is taken, which can be found only when the user has just typed there.
fn host_process(call: &Call, known: Option<&Process>) -> Option<Process> {
    if matches!(call.occasion, Occasion::Close(_)) && !call.stays_open {
        return None;
    }
    let caller = Process::caller(call.server)?;
    if !caller.is_shared_server(call.server) {
        return Some(caller);
    }
    let is_typed = matches!(call.occasion, Occasion::Start | Occasion::Prompt(_));
    match known.filter(|known| !known.is_server) {
        Some(terminal) if !is_typed || terminal.is_alive() == Some(true) => Some(terminal.clone()),
        _ if is_typed => caller.terminal_in_use(call.server).or(Some(caller)),
        _ => Some(caller),
    }
}
