//! Telling a write from a change of attributes on Windows, which gives one kind of notice for both.

use std::fs::Metadata;
use std::io;

/// A hash of a file's size and modification time. Other systems need none, so there it takes no room and no call.
#[derive(Clone, Copy, PartialEq)]
pub struct FileVersion(#[cfg(windows)] u32);

impl FileVersion {
    #[cfg(windows)]
    pub fn of(metadata: impl FnOnce() -> io::Result<Metadata>) -> Self {
        use std::hash::BuildHasher;
        let state = metadata().ok().map(|metadata| (metadata.len(), metadata.modified().ok()));
        Self(foldhash::quality::FixedState::default().hash_one(state) as u32)
    }

    #[cfg(not(windows))]
    pub fn of(_metadata: impl FnOnce() -> io::Result<Metadata>) -> Self {
        Self()
    }
}
