//! What a hook could not write because the lock was taken. It waits in `state/waiting/` for the next writer.

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::lock::{Locked, open_in_folder, remove};
use super::state::{self, StateError};
use super::{Store, private_file};
use crate::fs::{Stamp, children};

const FOLDER: &str = "waiting";
const COMPLETE: &str = "json";
const BEING_WRITTEN: &str = "draft";
const LONGEST_WRITE: Duration = Duration::from_secs(2);

impl Store {
    /// Needs no lock: each batch gets a file of its own, which appears whole.
    pub fn leave_waiting(&self, batch: &impl Serialize) -> Result<()> {
        let name = format!("{:020}-{}", Timestamp::now().as_microsecond(), std::process::id());
        let draft = self.state_file(FOLDER).join(name).with_extension(BEING_WRITTEN);
        let write = || {
            open_in_folder(&private_file(), &draft)?.write_all(&serde_json::to_vec(batch)?)?;
            crate::fs::rename(&draft, &draft.with_extension(COMPLETE))
        };
        write().with_context(|| format!("cannot write {}", draft.display()))
    }

    pub fn has_waiting(&self) -> bool {
        !self.waiting_files(COMPLETE).is_empty()
    }

    /// All that waits, oldest first. It stays there.
    pub fn waiting<T: DeserializeOwned>(&self) -> Vec<T> {
        let files = self.waiting_files(COMPLETE);
        files.iter().filter_map(|file| state::read::<Vec<T>>(file).ok()?).flatten().collect()
    }

    /// What is wrong with the batches that no writer can take, each of which should be a list of `T`.
    pub fn waiting_errors<T: DeserializeOwned>(&self) -> Vec<StateError> {
        self.waiting_files(COMPLETE).iter().filter_map(|file| state::read::<Vec<T>>(file).err()).collect()
    }

    /// Oldest first.
    fn waiting_files(&self, extension: &str) -> Vec<PathBuf> {
        let mut files = children(&self.state_file(FOLDER));
        files.retain(|file| file.extension().is_some_and(|found| found == extension));
        files.sort();
        files
    }
}

impl Locked<'_> {
    /// Passes everything that waits to `write`, and deletes it once that has succeeded.
    pub fn take_waiting<T: DeserializeOwned>(&self, write: impl FnOnce(Vec<T>) -> Result<()>) -> Result<()> {
        let mut taken = Vec::new();
        let mut items = Vec::new();
        for file in self.store.waiting_files(COMPLETE) {
            // A batch that cannot be read stays where it is, and holds up no other.
            if let Ok(Some(batch)) = state::read::<Vec<T>>(&file) {
                items.extend(batch);
                taken.push(file);
            }
        }
        if !taken.is_empty() {
            write(items)?;
        }
        taken.iter().try_for_each(|file| remove(file))
    }

    /// Removes what hooks left that were killed while they wrote.
    pub(super) fn remove_abandoned_batches(&self) -> Result<()> {
        let mut drafts = self.store.waiting_files(BEING_WRITTEN);
        drafts.retain(|draft| Stamp::of(draft).is_some_and(|stamp| stamp.age() > LONGEST_WRITE));
        drafts.iter().try_for_each(|draft| remove(draft))
    }
}
