//! Reads many sessions on several threads, and hands on what they hold in order.
//!
//! The sessions are cut into shares, which the threads take in turn. Shares and portions depend only on the
//! transcripts, so the same is stored on any number of cores, and whichever thread finishes first.

use std::path::{Path, PathBuf};
use std::sync::mpsc::sync_channel;

use anyhow::Result;
use foldhash::HashMap;

use crate::clients::{Scene, Transcripts};
use crate::event::Change;
use crate::sources::agent::{Conversation, LoneSubagents, Reading, Subagents, Thread};

/// One thread records what they read, and it cannot keep up with more.
const MAX_THREADS: usize = 4;
/// So much of real transcripts makes about one portion.
const SHARE_BYTES: u64 = 6 << 20;
const PORTION_BYTES: usize = 1 << 20;
/// How many may wait in all. That bounds the memory, and is enough to keep a core busy while a batch is recorded.
const WAITING_PORTIONS: usize = 16;

pub struct FoundSession {
    pub file: PathBuf,
    pub scene: Scene,
    /// Its part of the file's size.
    pub bytes: u64,
}

#[derive(Default)]
pub struct Portion {
    /// How many events its changes tell of.
    pub events: usize,
    /// Roughly how much memory the changes took before they were screened.
    pub bytes_held: usize,
    /// The size of the sessions that end in it.
    pub bytes_read: u64,
    /// Whether anything that was read is this client's.
    pub is_recognised: bool,
    pub unreadable: usize,
    pub problems: Vec<String>,
    ends_share: bool,
}

pub fn threads() -> usize {
    rayon::current_num_threads().min(MAX_THREADS)
}

/// Each of the `screeners` gets a thread, and the changes that this reads. Fails only if `take` does.
pub fn read<T: Send>(
    agent: &str,
    transcripts: &Transcripts,
    sessions: Vec<FoundSession>,
    lone_subagents: &LoneSubagents,
    screeners: Vec<impl FnMut(Vec<Change>) -> T + Send>,
    mut take: impl FnMut(Portion, T) -> Result<()>,
) -> Result<()> {
    let shares = shares(sessions);
    let threads = screeners.len();
    // These threads wait, so they are not Rayon's, which `take` needs.
    std::thread::scope(|scope| {
        let mut receivers = Vec::new();
        for (first, mut screen) in screeners.into_iter().enumerate() {
            let (sender, receiver) = sync_channel(WAITING_PORTIONS / threads);
            let mut own = shares.iter().skip(first).step_by(threads);
            scope.spawn(move || {
                let send = &mut |portion, changes| sender.send((portion, screen(changes))).ok();
                let (portion, changes) = Default::default();
                let mut reader = ShareReader { agent, transcripts, lone_subagents, portion, changes, send };
                own.try_for_each(|share| reader.read_share(share))
            });
            receivers.push(receiver);
        }
        for receiver in receivers.iter().cycle().take(shares.len()) {
            for (portion, screened) in receiver {
                let ends_share = portion.ends_share;
                take(portion, screened)?;
                if ends_share {
                    break;
                }
            }
        }
        Ok(())
    })
}

pub fn cannot_read(file: &Path, error: &anyhow::Error) -> String {
    format!("cannot read {}: {error:#}", file.display())
}

/// A session may go on in another file, which begins by discarding some of its turns. So its files are in one share.
fn shares(sessions: Vec<FoundSession>) -> Vec<Vec<FoundSession>> {
    let mut shares = vec![Vec::new()];
    let mut share_of = HashMap::<String, usize>::default();
    let mut bytes_of_last = 0;
    for session in sessions {
        if let Some(&share) = share_of.get(&session.scene.session) {
            shares[share].push(session);
            continue;
        }
        if bytes_of_last >= SHARE_BYTES {
            shares.push(Vec::new());
            bytes_of_last = 0;
        }
        let last = shares.len() - 1;
        if !session.scene.session.is_empty() {
            share_of.insert(session.scene.session.clone(), last);
        }
        bytes_of_last += session.bytes;
        shares[last].push(session);
    }
    shares
}

/// `None` once nobody takes the portions any more.
type Sent = Option<()>;

struct ShareReader<'a> {
    agent: &'a str,
    transcripts: &'a Transcripts,
    lone_subagents: &'a LoneSubagents,
    portion: Portion,
    changes: Vec<Change>,
    send: &'a mut dyn FnMut(Portion, Vec<Change>) -> Sent,
}

impl ShareReader<'_> {
    fn read_share(&mut self, share: &[FoundSession]) -> Sent {
        let mut threads = HashMap::<&str, Thread>::default();
        for FoundSession { file, scene, bytes } in share {
            let thread = threads.remove(&*scene.session).unwrap_or_default();
            let mut conversation = Conversation::new(self.agent, scene.clone(), thread);
            self.read_session(file, &mut conversation)?;
            self.portion.bytes_read += bytes;
            if !scene.session.is_empty() {
                threads.insert(&scene.session, conversation.into_thread());
            }
        }
        self.portion.ends_share = true;
        self.hand_on()
    }

    fn read_session(&mut self, file: &Path, conversation: &mut Conversation) -> Sent {
        let opened = (self.transcripts.open)(file, &conversation.scene.session, 0);
        let Some(mut reader) = self.unless_unreadable(file, opened) else { return Some(()) };
        let mut reading = Reading::default();
        while !reading.is_complete
            && self.unless_unreadable(file, reading.go_on(&mut *reader, conversation, None)).is_some()
        {
            self.gather(conversation)?;
        }
        self.portion.is_recognised |= reading.known > 0;
        self.portion.unreadable += reading.unreadable + conversation.undated;
        let mut subagents = Subagents::default();
        subagents.add(reader.subagents(), &conversation.scene.folder);
        while !subagents.read(self.transcripts, self.lone_subagents, conversation, None) {
            self.gather(conversation)?;
        }
        self.gather(conversation)
    }

    fn unless_unreadable<T>(&mut self, file: &Path, read: Result<T>) -> Option<T> {
        read.inspect_err(|error| {
            self.portion.unreadable += 1;
            self.portion.problems.push(cannot_read(file, error));
        })
        .ok()
    }

    fn gather(&mut self, conversation: &mut Conversation) -> Sent {
        self.portion.bytes_held += conversation.sightings.bytes;
        self.changes.extend(conversation.sightings.take());
        if self.portion.bytes_held < PORTION_BYTES { Some(()) } else { self.hand_on() }
    }

    fn hand_on(&mut self) -> Sent {
        self.portion.events = self.changes.iter().map(Change::event_count).sum();
        (self.send)(std::mem::take(&mut self.portion), std::mem::take(&mut self.changes))
    }
}
