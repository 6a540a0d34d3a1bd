//! A live session: taking in a hook's call, and whatever is new in its transcript.

use std::fs::File;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use jiff::Timestamp;

use super::{Bookmark, Conversation, LoneSubagents, Reading, Thread};
use crate::clients::{Call, Client, Occasion, Scene};
use crate::event::Change;
use crate::fs::Stamp;
use crate::store::{self, Store};

/// Where more than this is unread, the transcript's end is read first, since the latest work is what is asked for.
const BACKLOG_BYTES: u64 = 16 << 20;
const PREVIEW_BYTES: [u64; 3] = [2 << 20, 8 << 20, 64 << 20];
/// A subagent's transcript appears this soon after the call that began it.
const SETTLED: Duration = Duration::from_secs(5);
/// How long to wait for another hook of the same session. Past that it is taken to be suspended.
const PATIENCE: Duration = Duration::from_millis(400);

/// A session's bookmark, locked. Save it only once its changes are recorded, so that a failure loses nothing.
pub struct LockedSession {
    file: File,
    bookmark: Bookmark,
}

/// A long transcript is recorded in several portions, so that neither memory nor a deadline limits it.
pub struct SessionPortion {
    pub changes: Vec<Change>,
    pub is_last: bool,
    /// Where the agent works after it.
    pub folder: Option<PathBuf>,
}

impl LockedSession {
    /// `None` where a session that is not known yet makes a call that is not heard, as during a pause or from an
    /// excluded folder: even its bookmark would tell too much.
    pub fn calling(
        store: &Store,
        client: &Client,
        id: &str,
        call: &Call,
        is_heard: bool,
    ) -> Result<Option<Self>> {
        let path = Bookmark::file(store, client, id);
        if !path.exists() {
            if !is_heard {
                return Ok(None);
            }
            store.create()?;
            std::fs::create_dir_all(store.state_file(super::bookmark::FOLDER))?;
        }
        let file = store::private_file().read(true).open(&path);
        let file = file.with_context(|| format!("cannot write {}", path.display()))?;
        let _ = crate::lock::wait_for(&file, PATIENCE);
        let first_seen = || is_heard.then(|| Bookmark::new(client, id, &call.folder));
        Ok(Bookmark::read(&file).or_else(first_seen).map(|bookmark| Self { file, bookmark }))
    }

    /// `None` if one of its own hooks is reading it just now.
    pub fn at(path: &Path) -> Option<Self> {
        let file = File::options().read(true).write(true).open(path).ok()?;
        file.try_lock().ok()?;
        Bookmark::read(&file).map(|bookmark| Self { file, bookmark })
    }

    /// Notes where the call says that the transcript is.
    pub fn locate(&mut self, call: &Call) {
        let Some(named) = &call.transcript else { return };
        // A transcript keeps its name when it is moved.
        if self.bookmark.transcript.as_ref().is_some_and(|known| known.file_name() != named.file_name()) {
            self.bookmark.start_over();
        }
        self.bookmark.transcript = Some(named.clone());
    }

    /// Reads on, and then takes in what the call itself tells, which is the latest news. Without a call it finds
    /// the work of an agent that was killed, or is still running.
    pub fn read(
        &mut self,
        lone: &LoneSubagents,
        call: Option<&Call>,
        is_heard: bool,
        deadline: Instant,
    ) -> SessionPortion {
        let found = if is_heard { self.bookmark.find_transcript() } else { None };
        if let Some((file, version)) = &found {
            let bookmark = &mut self.bookmark;
            if !bookmark.shares_transcript() && *version < bookmark.position.max(bookmark.version) {
                bookmark.start_over();
                bookmark.turns.read.clear();
            }
            if !bookmark.shares_transcript()
                && version.saturating_sub(bookmark.position) > BACKLOG_BYTES
                && bookmark.previewed != *version
            {
                bookmark.previewed = *version;
                let changes = self.preview(file, *version);
                return SessionPortion { changes, is_last: false, folder: None };
            }
        }
        let mut conversation = self.conversation(self.bookmark.turns.clone());
        if let Some(turn) = &self.bookmark.turn {
            conversation.current =
                conversation.thread.read.iter().rposition(|mark| mark.id == *turn).or(conversation.current);
        }
        // A transcript that cannot be read costs only its facts.
        let reading = found
            .and_then(|(file, version)| self.read_on(file, version, lone, &mut conversation, deadline).ok());
        let is_last = reading.as_ref().is_none_or(|reading| reading.is_complete) || Instant::now() > deadline;
        // A request that is not recorded is still marked, so that its reply goes to no other turn.
        if let Some(call) =
            call.filter(|call| is_last && (is_heard || matches!(call.occasion, Occasion::Prompt(_))))
        {
            let thread = &conversation.thread;
            let last_two = thread.read.last().zip(thread.latest());
            let is_latest_read = last_two.is_some_and(|(read, latest)| read.request == latest.request);
            let said_nothing = reading.is_some_and(|reading| reading.facts == 0) && self.bookmark.version > 0;
            self.bookmark.is_unrecognised |=
                matches!(call.occasion, Occasion::Progress(_)) && said_nothing && !is_latest_read;
            conversation.hear(call, Timestamp::now());
        }
        let folder = Some(PathBuf::from(&conversation.scene.folder));
        let changes = conversation.sightings.take();
        self.bookmark.turns = conversation.into_thread();
        SessionPortion { changes, is_last, folder }
    }

    pub fn move_to(&mut self, folder: PathBuf) {
        self.bookmark.folder = folder;
    }

    /// It is written in place, since the lock belongs to this file. A torn one is as good as none.
    pub fn save(&mut self) -> Result<()> {
        let json = serde_json::to_vec(&self.bookmark)?;
        self.file.rewind()?;
        self.file.write_all(&json)?;
        Ok(self.file.set_len(json.len() as u64)?)
    }

    fn conversation(&self, thread: Thread) -> Conversation {
        let folder = self.bookmark.folder.to_string_lossy().into_owned();
        let scene = Scene { session: self.bookmark.session.clone(), folder, ..Scene::default() };
        Conversation::new(&self.bookmark.agent, scene, thread)
    }

    fn read_on(
        &mut self,
        file: PathBuf,
        version: u64,
        lone: &LoneSubagents,
        conversation: &mut Conversation,
        deadline: Instant,
    ) -> Result<Reading> {
        let bookmark = &mut self.bookmark;
        let transcripts = bookmark.transcripts().context("this client keeps no transcripts")?;
        let mut reader = (transcripts.open)(&file, &bookmark.session, bookmark.position)?;
        let mut reading =
            Reading { resume_at: bookmark.position, resume_in: bookmark.turn.clone(), ..Reading::default() };
        reading.go_on(&mut *reader, conversation, Some(deadline))?;
        // A resumed session's lines may name the session that it was resumed from.
        conversation.scene.session.clone_from(&bookmark.session);
        conversation.scene.subagent.clear();
        bookmark.subagents.add(reader.subagents(), &conversation.scene.folder);
        reading.is_complete =
            reading.is_complete && bookmark.subagents.read(transcripts, lone, conversation, Some(deadline));
        let is_settled =
            reader.position().is_some() || Stamp::of(&file).is_some_and(|stamp| stamp.age() > SETTLED);
        bookmark.version = if reading.is_complete && is_settled { version } else { 0 };
        bookmark.position = reading.resume_at;
        bookmark.turn.clone_from(&reading.resume_in);
        bookmark.transcript = Some(file);
        bookmark.is_unrecognised &= reading.facts == 0;
        Ok(reading)
    }

    /// The last turns of a long transcript. They are read again in their place, which adds nothing.
    fn preview(&mut self, file: &Path, length: u64) -> Vec<Change> {
        let Some(transcripts) = self.bookmark.transcripts() else { return Vec::new() };
        for bytes in PREVIEW_BYTES {
            let mut conversation = self.conversation(Thread::default());
            conversation.is_from_middle = true;
            let start = length.saturating_sub(bytes);
            let Ok(mut reader) = (transcripts.open)(file, &self.bookmark.session, start) else { break };
            let mut reading = Reading::default();
            let mut changes = Vec::new();
            while !reading.is_complete && reading.go_on(&mut *reader, &mut conversation, None).is_ok() {
                changes.extend(conversation.sightings.take());
            }
            if let Some(last) = conversation.thread.read.pop() {
                // A hook's reply is to find this turn, while the reading is still far behind.
                let announced = &mut self.bookmark.turns.announced;
                announced.retain(|mark| mark.id != last.id);
                announced.insert(announced.partition_point(|mark| mark.time <= last.time), last);
                return changes;
            }
        }
        Vec::new()
    }
}
