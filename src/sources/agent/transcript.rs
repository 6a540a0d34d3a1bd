//! Reading a transcript into a conversation, from its start or from where an earlier reading stopped.

use std::io::{BufRead, Read};
use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use jiff::Timestamp;
use serde_json::Value;

use super::clients::{Format, claude_code, codex, copilot, gemini, opencode};
use super::{Agent, Conversation, json};
use crate::lines::{self, LineRead};

/// A line holds a whole tool result or pasted image. It is in memory three times while it is parsed.
const MAX_LINE_BYTES: u64 = 16 << 20;

#[derive(Debug, Default)]
pub struct Reading {
    /// Where the next reading must begin: before a call that has no result yet, or a half-written line.
    pub resume_at: u64,
    pub is_complete: bool,
    /// The lines that are this client's, and those that are not even JSON.
    pub known: usize,
    pub unreadable: usize,
    pub facts: usize,
}

pub struct Reader {
    pub reading: Reading,
    format: Box<dyn Format>,
    offset: u64,
}

impl Reader {
    /// For the lines of `file` from the offset `start` on. `None` for a client that keeps no file of lines.
    pub fn new(agent: Agent, file: &Path, start: u64) -> Option<Self> {
        let format: Box<dyn Format> = match agent {
            Agent::ClaudeCode => Box::<claude_code::Transcript>::default(),
            Agent::Codex => Box::<codex::Rollout>::default(),
            Agent::Gemini => Box::<gemini::Transcript>::default(),
            Agent::Copilot => Box::new(copilot::Transcript::of(file)),
            Agent::Opencode | Agent::Cursor => return None,
        };
        Some(Self { reading: Reading { resume_at: start, ..Reading::default() }, format, offset: start })
    }

    /// Reads until the input ends, the deadline passes, or the conversation is full.
    pub fn lines(
        &mut self,
        mut input: impl BufRead,
        conversation: &mut Conversation,
        deadline: Option<Instant>,
    ) -> Result<()> {
        let mut line = Vec::new();
        loop {
            let Some(LineRead { length, is_too_long }) =
                lines::read(&mut input, MAX_LINE_BYTES as usize, &mut line)?
            else {
                self.reading.is_complete = true;
                return Ok(());
            };
            self.offset += length;
            let parsed = if is_too_long { None } else { json::parse(&line) };
            match &parsed {
                Some(parsed) => self.add(parsed, conversation),
                None => self.reading.unreadable += usize::from(!line.trim_ascii().is_empty()),
            }
            let is_whole = parsed.is_some() || is_too_long || line.ends_with(b"\n");
            // Reading stops only where it can go on, so that it always gets somewhere.
            if is_whole && !self.format.is_waiting() && !conversation.is_undecided() {
                self.reading.resume_at = self.offset;
                if conversation.is_full() || deadline.is_some_and(|deadline| Instant::now() > deadline) {
                    return Ok(());
                }
            }
        }
    }

    /// Reads a session as older versions of Gemini CLI keep it: one object, with its lines in `messages`.
    pub fn document(&mut self, input: impl Read, conversation: &mut Conversation) -> Result<()> {
        let mut bytes = Vec::new();
        input.take(MAX_LINE_BYTES).read_to_end(&mut bytes)?;
        match json::parse(&bytes) {
            Some(session) => {
                self.add(&session, conversation);
                json::items(&session["messages"]).iter().for_each(|message| self.add(message, conversation));
            }
            None => self.reading.unreadable += 1,
        }
        self.reading.is_complete = true;
        Ok(())
    }

    fn add(&mut self, line: &Value, conversation: &mut Conversation) {
        let Some(facts) = self.format.read(line, &mut conversation.scene) else { return };
        self.reading.known += 1;
        self.reading.facts += facts.len();
        facts.into_iter().for_each(|fact| conversation.read(fact));
    }
}

/// Reads one of opencode's sessions. Here a place is a message's time, in milliseconds.
pub fn read_database(
    database: &opencode::Database,
    start: u64,
    conversation: &mut Conversation,
) -> Result<Reading> {
    let mut reading = Reading { resume_at: start, is_complete: true, ..Reading::default() };
    // A message that is still being written will be read again, and so would any prompt that is queued behind
    // it. Those wait for the agent's next message, which shows that the unfinished one was cut off for good.
    let mut queued = Vec::new();
    let mut is_waiting = false;
    database.messages(&conversation.scene.session.clone(), start, |message| {
        let is_queued = is_waiting && !message.is_agents;
        queued.push(message);
        if is_queued {
            return;
        }
        for message in queued.drain(..) {
            is_waiting = !message.is_complete;
            reading.known += 1;
            reading.facts += message.facts.len();
            conversation.scene.time = Timestamp::from_millisecond(message.created.cast_signed()).ok();
            message.facts.into_iter().for_each(|fact| conversation.read(fact));
            if !conversation.is_undecided() {
                reading.resume_at = message.created + u64::from(message.is_complete);
            }
        }
    })?;
    Ok(reading)
}
