//! A live session: taking in a hook's call, and whatever is new in its transcript.

use std::fs::File;
use std::io::{Seek, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use jiff::Timestamp;

use super::{Bookmark, Conversation, Reading, Rules};
use crate::clients::{Call, Client, Occasion, Scene};
use crate::event::Change;
use crate::privacy::Gate;
use crate::store::{self, Store};
use crate::text::shorten;

const MAX_SESSION_BYTES: usize = 128;
/// How many turns are remembered for a transcript that has not shown them yet, and where there is none.
const MARKS_WITH_TRANSCRIPT: usize = 6;
const MARKS_WITHOUT: usize = 2;
/// How long to wait for another hook of the same session. Past that it is taken to be suspended.
const PATIENCE: Duration = Duration::from_millis(400);

/// A session's bookmark, locked. Save it only once its changes are recorded, so that a failure loses nothing.
pub struct Session {
    file: File,
    bookmark: Bookmark,
}

/// A long transcript is recorded in several portions, so that neither memory nor a deadline limits it.
pub struct Portion {
    pub changes: Vec<Change>,
    pub is_last: bool,
}

impl Session {
    /// `None` where a session that is not known yet calls during a pause or from an excluded folder:
    /// even its bookmark would tell too much.
    pub fn calling(store: &Store, gate: &Gate, client: &Client, call: &Call) -> Result<Option<Self>> {
        let id = gate.mask(&call.session);
        let id = shorten(&id, MAX_SESSION_BYTES);
        let path = Bookmark::file(store, client, &id);
        if !path.exists() {
            if !is_heard(call, gate) {
                return Ok(None);
            }
            store.create()?;
            std::fs::create_dir_all(store.state_file("sessions"))?;
        }
        let file = store::private_file().read(true).open(&path);
        let file = file.with_context(|| format!("cannot write {}", path.display()))?;
        let _ = crate::lock::wait_for(&file, PATIENCE);
        let first_seen = || is_heard(call, gate).then(|| Bookmark::new(client, &id, &call.folder));
        Ok(Bookmark::read(&file).or_else(first_seen).map(|bookmark| Self { file, bookmark }))
    }

    /// `None` if one of its own hooks is reading it just now.
    pub fn at(path: &Path) -> Option<Self> {
        let file = File::options().read(true).write(true).open(path).ok()?;
        file.try_lock().ok()?;
        Bookmark::read(&file).map(|bookmark| Self { file, bookmark })
    }

    /// Notes where the call says that the transcript is.
    pub fn locate(&mut self, call: &Call, gate: &Gate) {
        let Some(named) = call.transcript.as_ref().filter(|_| is_heard(call, gate)) else { return };
        // A transcript keeps its name when it is moved.
        if self.bookmark.transcript.as_ref().is_some_and(|known| known.file_name() != named.file_name()) {
            self.bookmark.rewind();
        }
        self.bookmark.transcript = Some(named.clone());
    }

    /// Reads on, and then takes in what the call itself tells, which is the latest news. Without a call it finds
    /// the work of an agent that was killed, or is still running.
    pub fn read(&mut self, call: Option<&Call>, store: &Store, rules: Rules, deadline: Instant) -> Portion {
        let now = Timestamp::now();
        let is_heard = call.is_none_or(|call| is_heard(call, rules.gate));
        let (mut conversation, reading) = self.resume(store, rules, is_heard.then_some(deadline));
        let is_last = reading.as_ref().is_none_or(|reading| reading.is_complete) || Instant::now() > deadline;
        if let Some(call) = call.filter(|_| is_last) {
            conversation.scene.folder = call.folder.to_string_lossy().into_owned();
            match &call.occasion {
                // A request that is not recorded is still marked, so that its reply goes to no other turn.
                Occasion::Prompt(prompt) => conversation.announce(prompt, &call.exchange, now),
                Occasion::Progress(progress) if is_heard => {
                    conversation.report(progress, &call.exchange, now);
                    let said_nothing =
                        reading.is_some_and(|reading| reading.facts == 0) && self.bookmark.length > 0;
                    self.bookmark.is_puzzling |= said_nothing && !conversation.has_read_latest_turn();
                }
                Occasion::Close(failure) if is_heard => conversation.close(*failure),
                _ => {}
            }
        }
        Portion { changes: self.finish(conversation, rules.gate), is_last }
    }

    /// It is written in place, since the lock belongs to this file. A torn one is as good as none.
    pub fn save(&mut self) -> Result<()> {
        let json = serde_json::to_vec(&self.bookmark)?;
        self.file.rewind()?;
        self.file.write_all(&json)?;
        Ok(self.file.set_len(json.len() as u64)?)
    }

    /// Reads on until `deadline`, or not at all without one. A transcript that cannot be read costs only its facts.
    fn resume<'a>(
        &mut self,
        store: &Store,
        rules: Rules<'a>,
        deadline: Option<Instant>,
    ) -> (Conversation<'a>, Option<Reading>) {
        let bookmark = &mut self.bookmark;
        let found = bookmark.find_transcript().zip(deadline);
        let has_shrunk =
            found.as_ref().is_some_and(|((_, length), _)| *length < bookmark.offset.max(bookmark.length));
        if has_shrunk && !bookmark.shares_transcript() {
            bookmark.rewind();
        }
        let scene = Scene {
            session: bookmark.session.clone(),
            folder: bookmark.folder.to_string_lossy().into_owned(),
            ..Scene::default()
        };
        let mut conversation = Conversation::new(&bookmark.agent, rules, scene);
        conversation.resume(bookmark.thread.clone(), |mark| store.find(&mark.id, mark.time).ok()?);
        let Some(((file, length), deadline)) = found else { return (conversation, None) };
        let Ok(reading) = read_on(bookmark, &file, &mut conversation, deadline) else {
            return (conversation, None);
        };
        // A resumed session's lines may name the session that it was resumed from.
        conversation.scene.session.clone_from(&bookmark.session);
        bookmark.transcript = Some(file);
        bookmark.offset = reading.resume_at;
        bookmark.length = if reading.is_complete { length } else { reading.resume_at };
        bookmark.is_puzzling &= reading.facts == 0;
        (conversation, Some(reading))
    }

    fn finish(&mut self, mut conversation: Conversation, gate: &Gate) -> Vec<Change> {
        let folder = Path::new(&conversation.scene.folder);
        if gate.was_recording(Timestamp::now()) && !gate.hides_path(folder) {
            self.bookmark.folder = folder.to_owned();
        }
        let capacity = if self.bookmark.transcript.is_some() { MARKS_WITH_TRANSCRIPT } else { MARKS_WITHOUT };
        self.bookmark.thread = conversation.thread(capacity);
        conversation.take_finished(true).0
    }
}

fn is_heard(call: &Call, gate: &Gate) -> bool {
    gate.was_recording(Timestamp::now()) && !gate.hides_path(&call.folder)
}

fn read_on(
    bookmark: &Bookmark,
    file: &Path,
    conversation: &mut Conversation,
    deadline: Instant,
) -> Result<Reading> {
    let transcripts = bookmark.transcripts().context("this client keeps no transcripts")?;
    let mut reader = (transcripts.open)(file, &bookmark.session, bookmark.offset)?;
    let mut reading = Reading { resume_at: bookmark.offset, ..Reading::default() };
    reading.go_on(&mut *reader, conversation, Some(deadline))?;
    Ok(reading)
}
