//! What a source is told to pass over. Whoever runs the source hands it this, and the source knows no rule or reason.
//!
//! The recorder judges every event afterwards all the same. This is for what would be too late by then: a folder must
//! not be walked or watched at all, and a list that has been cut, counted or hashed cannot be cleaned.

use std::path::Path;
use std::sync::Arc;

use crate::git::log::Commit;

pub type SkipList = Arc<dyn Skip>;

pub trait Skip: Send + Sync {
    /// An entry that a walk has met. It is asked of every one, and so costs no look at the disk.
    fn entry(&self, path: &Path) -> bool;

    fn checkout(&self, root: &Path) -> bool;

    /// Whether a checkout whose place is not known may have been one to pass over.
    fn unknown_checkout(&self) -> bool;

    fn uncommitted_file(&self, file: &Path) -> bool;

    /// Another version of the same commit may still be told of.
    fn version(&self, commit: &Commit) -> bool;

    /// The files of a commit that are left to list. `None` if the whole commit is to be passed over.
    fn files_left<'a>(&self, root: &Path, commit: &'a Commit) -> Option<Vec<&'a str>>;
}
