//! What is kept between a session's hooks, in `state/sessions/`: where its transcript is, and how far it has
//! been read. It holds nothing that was said or done.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

use super::conversation::Thread;
use super::draft::is_other_worktree;
use crate::clients::{Client, Transcripts};
use crate::fs::Stamp;
use crate::paths;
use crate::store::Store;

/// Every answer looks at every bookmark, so they are kept few. A session that is resumed later is read anew.
const LIFETIME: Duration = Duration::from_secs(7 * 24 * 3600);
/// An agent that is calling one of our tools has written to its transcript within this time.
const AT_WORK: Duration = Duration::from_secs(120);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bookmark {
    pub agent: String,
    pub(super) session: String,
    /// Where the agent was started, and where it works now.
    pub(super) began_in: PathBuf,
    pub(super) folder: PathBuf,
    pub transcript: Option<PathBuf>,
    /// Where reading goes on, and how long the transcript was when it was last read to its end.
    /// A database has a version in place of a length.
    pub(super) offset: u64,
    pub(super) length: u64,
    /// A turn has ended, and nothing that its transcript gained made sense.
    pub is_puzzling: bool,
    pub(super) thread: Thread,
}

impl Bookmark {
    pub(super) fn new(client: &Client, session: &str, folder: &Path) -> Self {
        Self {
            agent: client.name.to_owned(),
            session: session.to_owned(),
            began_in: folder.to_owned(),
            folder: folder.to_owned(),
            transcript: None,
            offset: 0,
            length: 0,
            is_puzzling: false,
            thread: Thread::default(),
        }
    }

    pub(super) fn file(store: &Store, client: &Client, session: &str) -> PathBuf {
        let name = format!("{}-{:016x}.json", client.name, XxHash3_64::oneshot(session.as_bytes()));
        store.state_file("sessions").join(name)
    }

    /// Whether the session's first prompt is on record, and nothing else of it.
    pub fn was_prompted_before_start(store: &Store, client: &Client, session: &str) -> bool {
        let is_first_turn = |bookmark: Self| {
            bookmark.thread.is_open && bookmark.thread.marks.len() == 1 && !bookmark.has_been_read()
        };
        let file = File::open(Self::file(store, client, session)).ok();
        file.and_then(|file| Self::read(&file)).is_some_and(is_first_turn)
    }

    /// `None` for an empty or damaged file, which only means that the transcript is read from its start.
    pub(super) fn read(file: &File) -> Option<Self> {
        serde_json::from_str(&std::io::read_to_string(file).ok()?).ok()
    }

    /// Every session's bookmark and its file, in no order.
    pub fn all(store: &Store) -> Vec<(PathBuf, Self)> {
        let read = |path: PathBuf| Self::read(&File::open(&path).ok()?).map(|bookmark| (path, bookmark));
        files(store).filter_map(read).collect()
    }

    /// Keeps those that still have something to be read, as after a long holiday.
    pub fn delete_old(store: &Store) {
        for file in files(store).filter(|file| Stamp::of(file).is_some_and(|stamp| stamp.age() > LIFETIME)) {
            let bookmark = File::open(&file).ok().and_then(|opened| Self::read(&opened));
            if !bookmark.is_some_and(|bookmark| bookmark.is_behind()) {
                let _ = std::fs::remove_file(file);
            }
        }
    }

    /// The worktree into which the agent that was started in `folder`, and is at work now, has gone.
    /// Its MCP server has stayed behind.
    pub fn worktree_entered_from(store: &Store, folder: &Path) -> Option<PathBuf> {
        let folder = paths::resolve(folder);
        let idle_time = |(_, bookmark): (PathBuf, Self)| {
            let is_candidate =
                bookmark.thread.is_open && paths::same(&paths::resolve(&bookmark.began_in), &folder);
            let age = Stamp::of(bookmark.transcript.as_ref().filter(|_| is_candidate)?)?.age();
            (age < AT_WORK).then_some((age, bookmark.folder))
        };
        let (_, entered) = Self::all(store).into_iter().filter_map(idle_time).min()?;
        is_other_worktree(&folder, &entered).then_some(entered)
    }

    /// The transcript and its length, if it is a regular file: opening a named pipe would wait forever.
    pub(super) fn find_transcript(&self) -> Option<(PathBuf, u64)> {
        let named = self.transcript.as_ref()?;
        let transcripts = self.transcripts()?;
        let may_have_moved = self.thread.is_open && !named.exists();
        let file = if may_have_moved { (transcripts.moved)(named)? } else { named.clone() };
        let length = file.metadata().ok().filter(std::fs::Metadata::is_file)?.len();
        let length = transcripts.version.map_or(length, |version| version(&file));
        Some((file, length))
    }

    pub(super) fn transcripts(&self) -> Option<&'static Transcripts> {
        Client::named(&self.agent)?.transcripts.as_ref()
    }

    /// Whether one database holds all of the client's sessions, so that its changes say little about this one.
    pub(super) fn shares_transcript(&self) -> bool {
        self.transcripts().is_some_and(|transcripts| transcripts.version.is_some())
    }

    /// Deletes the bookmarks whose session, folders or transcript hold a text that is to be forgotten.
    pub fn forget(store: &Store, is_forgotten: impl Fn(&str) -> bool) -> std::io::Result<()> {
        for (file, bookmark) in Self::all(store) {
            let mut paths = [&bookmark.began_in, &bookmark.folder].into_iter().chain(&bookmark.transcript);
            if is_forgotten(&bookmark.session) || paths.any(|path| is_forgotten(&path.to_string_lossy())) {
                std::fs::remove_file(file)?;
            }
        }
        Ok(())
    }

    pub fn has_been_read(&self) -> bool {
        self.is_puzzling || self.thread.marks.iter().any(|mark| mark.in_transcript)
    }

    /// Whether the session may have done something since it was last read.
    pub fn is_behind(&self) -> bool {
        let is_over = self.shares_transcript() && !self.thread.is_open;
        !is_over && self.find_transcript().is_some_and(|(_, length)| length != self.length)
    }

    /// Starts again, in a transcript that is not the one that was read.
    pub(super) fn rewind(&mut self) {
        self.offset = 0;
        self.length = 0;
        self.thread.marks.retain(|mark| !mark.in_transcript);
    }
}

fn files(store: &Store) -> impl Iterator<Item = PathBuf> {
    let entries = store.state_file("sessions").read_dir().into_iter().flatten().flatten();
    entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file())).map(|entry| entry.path())
}
