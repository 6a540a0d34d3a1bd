//! Recording what agents have done: when a hook calls, and before any answer.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::Recorder;
use crate::clients::{Call, Client, Occasion};
use crate::config::Config;
use crate::event::details::Turn;
use crate::event::{Change, Event, Kind};
use crate::sources::agent::{Bookmark, LockedSession};
use crate::sources::import::Destination;
use crate::store::Store;
use crate::text::shorten;

const MAX_SESSION_BYTES: usize = 128;
/// How long transcripts are read by a hook, and before an answer. What is left is read the next time.
const HOOK_TIME: Duration = Duration::from_millis(1100);
const CATCH_UP_TIME: Duration = Duration::from_millis(500);

/// Records what a hook's call tells, and what is new in its session's transcript.
pub fn hear(config: &Config, client: &Client, call: &Call) -> Result<()> {
    let mut recorder = Recorder::hurried(config);
    recorder.note_host(client, call);
    if call.occasion == Occasion::Permission || call.occasion == Occasion::Start && call.transcript.is_none()
    {
        return Ok(());
    }
    let id = recorder.gate.mask(&call.session);
    let is_heard = recorder.gate.admits_work_in(call.folders());
    if !is_heard && let Occasion::Prompt(text) = &call.occasion {
        recorder.note_unheard_prompt(call, text)?;
    }
    let Some(mut session) =
        LockedSession::calling(&recorder.store, client, &shorten(&id, MAX_SESSION_BYTES), call, is_heard)?
    else {
        return Ok(());
    };
    if is_heard {
        session.locate(call);
    }
    if call.occasion == Occasion::Start {
        // The brief's own catching up reads it.
        return session.save();
    }
    recorder.read_session(&mut session, Some(call), Instant::now() + HOOK_TIME, Recorder::submit)
}

/// Records what every known session has done since its last hook, since a killed agent calls none.
/// It cannot fail: a read-only disk or a bad transcript must not keep anybody from an answer.
pub(super) fn catch_up(config: &Config) {
    let behind = Bookmark::behind(&Store::new(config));
    if behind.is_empty() {
        return;
    }
    let mut recorder = Recorder::hurried(config);
    let deadline = Instant::now() + CATCH_UP_TIME;
    for file in behind.iter().take_while(|_| Instant::now() < deadline) {
        if let Some(mut session) = LockedSession::at(file) {
            let _ = recorder.read_session(&mut session, None, deadline, Recorder::submit_without_retention);
        }
    }
}

/// Catches up, and returns where the agent now works whose MCP server was started in `folder`.
pub fn working_folder(config: &Config, folder: &Path) -> PathBuf {
    catch_up(config);
    Bookmark::worktree_entered_from(&Store::new(config), folder).unwrap_or_else(|| folder.to_owned())
}

/// The session and the present folder of each agent that was started in `folder`, and is at work now.
pub fn at_work_from(store: &Store, folder: &Path) -> Vec<(String, PathBuf)> {
    Bookmark::at_work_from(store, folder).into_iter().map(|it| (it.session, it.folder)).collect()
}

impl Recorder {
    /// An excluded session is not read at all, but its user's time must not go to another project.
    fn note_unheard_prompt(&mut self, call: &Call, text: &str) -> Result<()> {
        let mut prompt = Event::new(Kind::AgentTurn).with_text(text);
        prompt.edit_details(|turn: &mut Turn| turn.scripted = call.is_scripted.then_some(true));
        self.record(Vec::from_iter(self.stand_in_for(prompt)))
    }

    fn read_session(
        &mut self,
        session: &mut LockedSession,
        call: Option<&Call>,
        deadline: Instant,
        submit: fn(&mut Self, Vec<Change>) -> Result<usize>,
    ) -> Result<()> {
        let lone = self.lone_subagents();
        loop {
            let is_heard = call.is_none_or(|call| self.gate.admits_work_in(call.folders()));
            let mut portion = session.read(&lone, call, is_heard, deadline);
            if let Some(folder) =
                portion.folder.filter(|it| self.gate.admits_work_in([it.as_path()].into_iter()))
            {
                session.move_to(folder);
            }
            // Its request may be about another root of the workspace than the folder that it is placed in.
            if !is_heard && call.is_some_and(|call| call.workspace.len() > 1) {
                portion.changes.clear();
            }
            submit(self, portion.changes)?;
            session.save()?;
            if portion.is_last {
                return Ok(());
            }
        }
    }

    /// For a command that only reads, and so must delete nothing.
    fn submit_without_retention(&mut self, changes: Vec<Change>) -> Result<usize> {
        let mut prepared = self.prepare(changes);
        self.write(&mut prepared.entries)
    }
}
