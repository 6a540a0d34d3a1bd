//! What is kept between a session's hooks, in `state/sessions/`: where its transcript is, and how far it has
//! been read. It holds nothing that was said or done.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Subagents, Thread};
use crate::clients::{Client, Transcripts};
use crate::fs::{Stamp, children};
use crate::git::is_other_worktree;
use crate::paths;
use crate::store::Store;
use crate::text::hash;

/// Every answer looks at every bookmark, so they are kept few. A session that is resumed later is read anew.
const LIFETIME: Duration = Duration::from_secs(7 * 24 * 3600);
/// An agent that is calling one of our tools has written to its transcript within this time.
const AT_WORK: Duration = Duration::from_secs(120);

/// A transcript that has moved is looked for only for this many of the latest sessions.
const SEARCHED: usize = 20;
pub(super) const FOLDER: &str = "sessions";
/// Where bookmarks with no transcript are set aside, so that no answer looks at them.
const RESTING: &str = "resting";

/// Of a bookmark of version 0.3 only the places are read, so its transcript is read again from the start.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Bookmark {
    pub agent: String,
    pub session: String,
    /// Where the agent was started, and where it works now.
    pub(super) began_in: PathBuf,
    pub folder: PathBuf,
    pub transcript: Option<PathBuf>,
    /// Where reading goes on and in which turn, and the transcript's version when it was last read to its end.
    pub(super) position: u64,
    pub(super) turn: Option<String>,
    pub(super) version: u64,
    /// The version whose end was read ahead of the rest.
    pub(super) previewed: u64,
    /// A turn has ended, and nothing that its transcript gained could be understood.
    pub is_unrecognised: bool,
    pub(super) turns: Thread,
    pub(super) subagents: Subagents,
}

impl Bookmark {
    pub(super) fn new(client: &Client, session: &str, folder: &Path) -> Self {
        let (agent, session) = (client.name.to_owned(), session.to_owned());
        Self { agent, session, began_in: folder.to_owned(), folder: folder.to_owned(), ..Self::default() }
    }

    /// Its file, which is brought back if it was set aside.
    pub(super) fn file(store: &Store, client: &Client, session: &str) -> PathBuf {
        let name = format!("{}-{:016x}.json", client.name, hash(session));
        let folder = store.state_file(FOLDER);
        if !folder.join(&name).exists() {
            let _ = std::fs::rename(folder.join(RESTING).join(&name), folder.join(&name));
        }
        folder.join(name)
    }

    /// `None` for an empty or damaged file, which only means that the transcript is read from its start.
    pub(super) fn read(file: &File) -> Option<Self> {
        serde_json::from_str(&std::io::read_to_string(file).ok()?).ok()
    }

    /// The bookmarks that are not set aside, each with its file, the latest first.
    pub fn all(store: &Store) -> Vec<(PathBuf, Self)> {
        let mut files: Vec<_> = files_in(&store.state_file(FOLDER)).collect();
        files.sort_by_cached_key(|file| Stamp::of(file).map(|stamp| stamp.age()));
        files.into_iter().filter_map(|file| Self::at(&file).map(|bookmark| (file, bookmark))).collect()
    }

    fn at(file: &Path) -> Option<Self> {
        Self::read(&File::open(file).ok()?)
    }

    /// The files of the sessions that may have done something since they were last read, the latest first.
    pub fn behind(store: &Store) -> Vec<PathBuf> {
        let resting = store.state_file(FOLDER).join(RESTING);
        let mut behind = Vec::new();
        for (rank, (file, bookmark)) in Self::all(store).into_iter().enumerate() {
            if rank >= SEARCHED && !bookmark.transcript.as_ref().is_some_and(|transcript| transcript.exists())
            {
                let _ = std::fs::create_dir(&resting);
                let _ = std::fs::rename(&file, resting.join(file.file_name().unwrap_or_default()));
            } else if bookmark.is_behind() {
                behind.push(file);
            }
        }
        behind
    }

    /// Keeps those that still have something to be read, as after a long holiday.
    pub fn delete_old(store: &Store) {
        for file in files(store).filter(|file| Stamp::of(file).is_some_and(|stamp| stamp.age() > LIFETIME)) {
            let is_unread = |bookmark: Self| {
                bookmark.transcript.as_ref().is_some_and(|it| it.exists()) && bookmark.is_behind()
            };
            if !Self::at(&file).is_some_and(is_unread) {
                let _ = std::fs::remove_file(file);
            }
        }
    }

    /// Those of the agents that were started in `folder` and are at work now, the latest to have written first.
    /// An MCP server stays where its agent was started, and is not told which session calls it.
    pub fn at_work_from(store: &Store, folder: &Path) -> Vec<Self> {
        let with_idle_time = |(_, bookmark): (PathBuf, Self)| {
            if !bookmark.turns.is_open() || !paths::same(&paths::resolve(&bookmark.began_in), folder) {
                return None;
            }
            let age = Stamp::of(bookmark.transcript.as_ref()?)?.age();
            (age < AT_WORK).then_some((age, bookmark))
        };
        let mut at_work = Vec::from_iter(Self::all(store).into_iter().filter_map(with_idle_time));
        at_work.sort_by_key(|(age, _)| *age);
        at_work.into_iter().map(|(_, bookmark)| bookmark).collect()
    }

    /// The worktree into which the agent that was started in `folder`, and is at work now, has gone.
    pub fn worktree_entered_from(store: &Store, folder: &Path) -> Option<PathBuf> {
        let folder = paths::resolve(folder);
        let entered = Self::at_work_from(store, &folder).into_iter().next()?.folder;
        is_other_worktree(&folder, &entered).then_some(entered)
    }

    /// The transcript and its version.
    pub(super) fn find_transcript(&self) -> Option<(PathBuf, u64)> {
        let named = self.transcript.as_ref()?;
        let transcripts = self.transcripts()?;
        let may_have_moved = self.turns.is_open() && !named.exists();
        let file = if may_have_moved { (transcripts.moved)(named)? } else { named.clone() };
        transcripts.version_of(&file).map(|version| (file, version))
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
        for file in files(store) {
            let Some(bookmark) = Self::at(&file) else { continue };
            let paths = [&bookmark.began_in, &bookmark.folder].into_iter().chain(&bookmark.transcript);
            let mut paths = paths.map(PathBuf::as_path).chain(bookmark.subagents.folders());
            if is_forgotten(&bookmark.session) || paths.any(|path| is_forgotten(&path.to_string_lossy())) {
                std::fs::remove_file(file)?;
            }
        }
        Ok(())
    }

    pub fn has_been_read(&self) -> bool {
        self.is_unrecognised || !self.turns.read.is_empty()
    }

    pub fn has_ended_a_turn(&self) -> bool {
        self.turns.announced.iter().any(|turn| turn.phase.has_ended())
    }

    fn is_behind(&self) -> bool {
        let is_over = self.shares_transcript() && !self.turns.is_open();
        let has_changed = |(_, version)| {
            version != self.version || self.transcripts().is_some_and(|it| self.subagents.are_behind(it))
        };
        !is_over && self.find_transcript().is_some_and(has_changed)
    }

    /// Starts again, in a transcript that is not the one that was read. The turns stay, since it may rewind them.
    pub(super) fn start_over(&mut self) {
        (self.position, self.turn, self.version, self.previewed) = (0, None, 0, 0);
    }
}

fn files(store: &Store) -> impl Iterator<Item = PathBuf> {
    let folder = store.state_file(FOLDER);
    files_in(&folder).chain(files_in(&folder.join(RESTING)))
}

fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    children(folder).into_iter().filter(|child| !child.ends_with(RESTING))
}
