//! What coding agents did: their turns, and the commands that they ran.
//!
//! Transcripts are the source, and hooks say when to read them. A client reduces its transcript to facts, and a
//! conversation splits the facts into turns. A hook goes on from where its [`LockedSession`] stopped; an import reads
//! from the start. What is kept of them, and what is stored already, only the recorder decides.

mod bookmark;
mod calls;
mod conversation;
mod lone;
mod reading;
mod session;
mod sightings;
mod thread;

pub use self::bookmark::Bookmark;
pub(super) use self::conversation::Conversation;
pub use self::lone::LoneSubagents;
pub(super) use self::reading::{Reading, Subagents};
pub use self::session::LockedSession;
pub(super) use self::thread::Thread;
