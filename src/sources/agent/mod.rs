//! What coding agents did: their turns, and the commands that they ran.
//!
//! Transcripts are the source, and hooks say when to read them. A client reduces its transcript to facts, and a
//! [`Conversation`] folds the facts into events. A hook goes on from where its [`Session`] stopped; an import reads
//! from the start.

mod bookmark;
mod conversation;
mod draft;
mod injected;
mod plan;
mod reading;
mod session;
mod wording;

pub use self::bookmark::Bookmark;
pub use self::conversation::{Conversation, Rules};
pub(super) use self::reading::Reading;
pub use self::session::Session;
