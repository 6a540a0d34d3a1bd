//! The files in `state/`: the one way to read and save them.
//!
//! | A file that is | Reads as | A save |
//! |---|---|---|
//! | missing | the default | makes it |
//! | damaged: its bytes are not what we write | an error | first moves it to `state/damaged/` |
//! | unreadable: the system refuses, perhaps only for now | an error | fails, and leaves it alone |
//!
//! So no error is ever saved as "empty". A file that was moved counts as damaged until the user deletes it.

use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use anyhow::{Context, Result};
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::lock::{Durability, Locked, NextContent};
use super::{Store, private};
use crate::fs::{Stamp, children, if_present, modified};
use crate::paths;

const DAMAGED: &str = "damaged";
/// What is younger than this counts as happening now, where a file does not tell when it was written.
const PRESENT: SignedDuration = SignedDuration::from_mins(1);

#[derive(Debug)]
pub enum StateError {
    Damaged(PathBuf),
    Unreadable(PathBuf, io::Error),
}

impl StateError {
    pub fn file(&self) -> &Path {
        let (Self::Damaged(file) | Self::Unreadable(file, _)) = self;
        file
    }

    pub fn is_damage(&self) -> bool {
        matches!(self, Self::Damaged(_))
    }

    pub fn remedy(&self) -> &'static str {
        if self.is_damage() {
            "restore it from a backup, or delete it"
        } else {
            "make it readable, or delete it"
        }
    }

    /// When the file was last written. Whatever it knew, it knew nothing of what has happened since.
    pub fn written(&self) -> Timestamp {
        let now = Timestamp::now();
        modified(self.file()).filter(|&time| time <= now).unwrap_or(now - PRESENT)
    }
}

impl fmt::Display for StateError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Damaged(file) => write!(f, "{} is damaged", paths::display(file)),
            Self::Unreadable(file, error) => write!(f, "{} cannot be read: {error}", paths::display(file)),
        }
    }
}

impl std::error::Error for StateError {}

/// A state file's next content.
pub struct StateDraft {
    file: PathBuf,
    /// That of the file from which it was made.
    stamp: Option<Stamp>,
    next: NextContent,
}

impl StateDraft {
    pub fn is_current(&self, _: &Locked) -> bool {
        Stamp::of(&self.file) == self.stamp && !self.next.was_removed()
    }

    /// Returns once it is the file on the disk.
    pub fn publish(self, locked: &Locked) -> Result<()> {
        self.next.publish(locked)?;
        Durability::Synced.sync_folder_of(&self.file)
    }
}

impl Store {
    pub fn state_file(&self, name: &str) -> PathBuf {
        self.dir.join("state").join(name)
    }

    /// A state file's content; the default if there is none.
    pub fn state<T: DeserializeOwned + Default>(&self, name: &str) -> Result<T, StateError> {
        Ok(read(&self.state_file(name))?.unwrap_or_default())
    }

    /// The same as far as it can be had, and what is wrong with the file or its earlier copies.
    pub fn state_and_errors<T: DeserializeOwned + Default>(&self, name: &str) -> (T, Vec<StateError>) {
        // In this order, a file that is being moved is seen in one place or the other.
        let state = self.state(name);
        let copies = self.damaged_copies(name);
        match state {
            Ok(state) => (state, copies),
            Err(error) => (T::default(), copies.into_iter().chain([error]).collect()),
        }
    }

    /// What is wrong with the state files whose names begin with `prefix`, each of which should hold a `T`.
    pub fn state_errors<T: DeserializeOwned>(&self, prefix: &str) -> Vec<StateError> {
        let mut files = children(&self.state_file(""));
        files.retain(|file| paths::name(file).starts_with(prefix) && paths::name(file).ends_with(".json"));
        files.sort();
        let in_place = files.iter().filter_map(|file| read::<T>(file).err());
        self.damaged_copies(prefix).into_iter().chain(in_place).collect()
    }

    /// As [`Locked::update_state`], but before the lock is taken, so that nobody waits while the disk takes it.
    pub fn draft_state<T>(&self, name: &str, change: impl FnOnce(&mut T)) -> Result<StateDraft>
    where
        T: Serialize + DeserializeOwned + Default,
    {
        let file = self.state_file(name);
        let stamp = Stamp::of(&file);
        let mut state = self.state(name)?;
        change(&mut state);
        let next = NextContent::unlocked(self, &file, &serde_json::to_vec(&state)?)?;
        Ok(StateDraft { file, stamp, next })
    }

    fn damaged_copies(&self, prefix: &str) -> Vec<StateError> {
        let mut copies = children(&self.state_file(DAMAGED));
        copies.retain(|copy| paths::name(copy).starts_with(prefix));
        copies.sort();
        copies.into_iter().map(StateError::Damaged).collect()
    }
}

impl Locked<'_> {
    /// Changes a state file, and returns once that is on the disk.
    pub fn update_state<T>(&self, name: &str, change: impl FnOnce(&mut T)) -> Result<()>
    where
        T: Serialize + DeserializeOwned + Default,
    {
        let mut state = self.take_over(name)?.unwrap_or_default();
        change(&mut state);
        self.replace(&self.store.state_file(name), &serde_json::to_vec(&state)?, Durability::Synced)
    }

    /// Replaces a state file, and returns once that is on the disk.
    pub fn save_state<T: Serialize + DeserializeOwned>(&self, name: &str, state: &T) -> Result<()> {
        self.take_over::<T>(name)?;
        self.replace(&self.store.state_file(name), &serde_json::to_vec(state)?, Durability::Synced)
    }

    /// The same without waiting for the disk, for a state that is found out again if a power cut takes it.
    pub fn save_state_buffered<T: Serialize + DeserializeOwned>(&self, name: &str, state: &T) -> Result<()> {
        self.take_over::<T>(name)?;
        self.replace(&self.store.state_file(name), &serde_json::to_vec(state)?, Durability::Buffered)
    }

    /// Reads a file that is about to be replaced. A damaged one is moved out of the way.
    fn take_over<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        match read(&self.store.state_file(name)) {
            Err(StateError::Damaged(file)) => {
                let folder = self.store.state_file(DAMAGED);
                let copy =
                    folder.join(format!("{}.{}", paths::name(&file), Timestamp::now().as_millisecond()));
                private::create_folder(&folder)
                    .and_then(|()| crate::fs::rename(&file, &copy))
                    .with_context(|| format!("cannot move the damaged {}", file.display()))?;
                Ok(None)
            }
            other => Ok(other?),
        }
    }
}

/// `None` if there is no such file.
pub(super) fn read<T: DeserializeOwned>(file: &Path) -> Result<Option<T>, StateError> {
    let bytes = if_present(fs::metadata(file).and_then(|metadata| {
        // Opening a named pipe would wait forever.
        if metadata.is_file() { fs::read(file) } else { Err(io::Error::other("it is not a regular file")) }
    }));
    let bytes = match bytes {
        Ok(None) => crate::fs::ensure_no_broken_link(file).map(|()| None),
        other => other,
    };
    let Some(bytes) = bytes.map_err(|error| StateError::Unreadable(file.to_owned(), error))? else {
        return Ok(None);
    };
    // Somebody may have repaired it in an editor that writes a byte order mark.
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    match serde_json::from_str(&text) {
        Ok(state) if !is_malformed => Ok(Some(state)),
        _ => Err(StateError::Damaged(file.to_owned())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_draft_is_out_of_date_once_its_file_has_changed_or_it_was_cleared_away() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store { dir: folder.path().to_owned(), folders: Vec::new() };
        let draft = |number| store.draft_state("list.json", |list: &mut Vec<u8>| list.push(number)).unwrap();
        let locked = store.lock(Store::PATIENCE).unwrap();
        for number in [1, 2] {
            let (first, rival) = (draft(number), draft(9));
            assert!(first.is_current(&locked));
            first.publish(&locked).unwrap();
            assert!(!rival.is_current(&locked));
        }
        assert_eq!(store.state::<Vec<u8>>("list.json").unwrap(), [1, 2]);

        let cleared = draft(3);
        locked.remove_drafts().unwrap();
        assert!(!cleared.is_current(&locked));
    }
}
