//! Reading a transcript into a conversation, a portion at a time.

use std::time::Instant;

use anyhow::Result;

use super::Conversation;
use crate::clients::{Reader, Record};

#[derive(Debug, Default)]
pub struct Reading {
    /// Where the next reading must begin.
    pub resume_at: u64,
    pub is_complete: bool,
    /// The records that are this client's, and those that are not even JSON.
    pub known: usize,
    pub unreadable: usize,
    pub facts: usize,
}

impl Reading {
    /// Reads until the transcript ends, the deadline passes, or the conversation is full.
    pub fn go_on(
        &mut self,
        reader: &mut dyn Reader,
        conversation: &mut Conversation,
        deadline: Option<Instant>,
    ) -> Result<()> {
        while let Some(record) = reader.next(&mut conversation.scene)? {
            match record {
                Record::Known(facts) => {
                    self.known += 1;
                    self.facts += facts.len();
                    facts.into_iter().for_each(|fact| conversation.read(fact));
                }
                Record::Foreign => {}
                Record::Unreadable => self.unreadable += 1,
            }
            // Reading stops only where it can go on, so that it always gets somewhere.
            if let Some(position) = reader.position().filter(|_| !conversation.is_undecided()) {
                self.resume_at = position;
                if conversation.is_full() || deadline.is_some_and(|deadline| Instant::now() > deadline) {
                    return Ok(());
                }
            }
        }
        self.is_complete = true;
        Ok(())
    }
}
