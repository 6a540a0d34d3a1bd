//! Reading a transcript and those of its subagents into a conversation, a portion at a time.

use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::conversation::Delegate;
use super::thread::TurnRef;
use super::{Conversation, LoneSubagents};
use crate::clients::{Reader, Record, Scene, Subagent, Transcripts};

/// How much is held in memory before it is recorded.
const MAX_BYTES: usize = 2 << 20;

#[derive(Debug, Default)]
pub struct Reading {
    /// Where the next reading must begin, and the id of the turn that is at work there.
    pub resume_at: u64,
    pub resume_in: Option<String>,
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
            if conversation.tentative.is_none()
                && let Some(position) = reader.position()
            {
                self.resume_at = position;
                self.resume_in = conversation.current.map(|place| conversation.thread.read[place].id.clone());
                if must_stop(conversation, deadline) {
                    return Ok(());
                }
            }
        }
        self.is_complete = true;
        Ok(())
    }
}

fn must_stop(conversation: &Conversation, deadline: Option<Instant>) -> bool {
    conversation.sightings.bytes >= MAX_BYTES || deadline.is_some_and(|deadline| Instant::now() > deadline)
}

/// How far the transcripts of a session's subagents have been read.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Subagents(Vec<SubagentPlace>);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct SubagentPlace {
    subagent: Subagent,
    position: u64,
    /// The transcript's version when it was last read to its end.
    version: Option<u64>,
    turn: Option<TurnRef>,
    folder: String,
}

impl Subagents {
    /// Takes in those that are new. They begin in `folder`, unless their transcripts say otherwise.
    pub fn add(&mut self, found: Vec<Subagent>, folder: &str) {
        for subagent in found {
            let is_it = |known: &SubagentPlace| {
                known.subagent.session == subagent.session
                    && known.subagent.file.file_name() == subagent.file.file_name()
            };
            match self.0.iter_mut().find(|known| is_it(known)) {
                Some(known) => known.subagent = subagent,
                None => self.0.push(SubagentPlace { subagent, folder: folder.into(), ..Default::default() }),
            }
        }
    }

    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().map(|place| Path::new(&place.folder))
    }

    pub fn are_behind(&self, transcripts: &Transcripts) -> bool {
        self.0.iter().any(|place| place.new_version(transcripts).is_some())
    }

    /// Returns whether all have been read. A transcript that cannot be read costs only its facts.
    pub fn read(
        &mut self,
        transcripts: &Transcripts,
        lone: &LoneSubagents,
        conversation: &mut Conversation,
        deadline: Option<Instant>,
    ) -> bool {
        // The list grows while it is read, since a subagent may have subagents.
        let mut next = 0;
        while let Some(place) = self.0.get_mut(next) {
            next += 1;
            let Some(version) = place.new_version(transcripts) else { continue };
            let read = place.read(transcripts, lone, conversation, deadline);
            let Some(nested) = read.unwrap_or(Some(Vec::new())) else { return false };
            place.version = Some(version);
            let folder = place.folder.clone();
            self.add(nested, &folder);
        }
        true
    }
}

impl SubagentPlace {
    fn new_version(&self, transcripts: &Transcripts) -> Option<u64> {
        transcripts.version_of(&self.subagent.file).filter(|&version| Some(version) != self.version)
    }

    /// At the transcript's end it returns the subagent's own subagents, and `None` if it had to stop before.
    fn read(
        &mut self,
        transcripts: &Transcripts,
        lone: &LoneSubagents,
        conversation: &mut Conversation,
        deadline: Option<Instant>,
    ) -> Result<Option<Vec<Subagent>>> {
        let Subagent { name, file, session } = &self.subagent;
        let mut reader = (transcripts.open)(file, session, self.position)?;
        let mut scene = Scene { session: session.clone(), folder: self.folder.clone(), ..Scene::default() };
        let mut delegate = Delegate { turn: self.turn.clone(), said: None };
        let mut may_be_lone = self.position == 0 && !["", &conversation.scene.session].contains(&&**session);
        while let Some(record) = reader.next(&mut scene)? {
            if may_be_lone && let Some(began) = scene.time {
                if lone.include(session, began) {
                    self.position = 0;
                    return Ok(Some(Vec::new()));
                }
                may_be_lone = false;
            }
            // A reader may know the job's name, which must not stand in the bookmark.
            if scene.subagent.is_empty() {
                scene.subagent.clone_from(name);
            }
            if let Record::Known(facts) = record {
                facts.into_iter().for_each(|fact| conversation.read_delegated(&mut delegate, &scene, fact));
            }
            if delegate.said.is_none()
                && let Some(position) = reader.position()
            {
                self.position = position;
                self.turn.clone_from(&delegate.turn);
                self.folder.clone_from(&scene.folder);
                if must_stop(conversation, deadline) {
                    return Ok(None);
                }
            }
        }
        Ok(Some(reader.subagents()))
    }
}
