//! The record of what `setup` found and made, which lets `setup --remove` leave the home as it was.
//!
//! Without it, as after 0.3 or once the data folder is deleted, our entries still come out, and the rest is guessed.
//! A file with nothing left in it goes if only the user can read it, as `setup` makes them; on Windows it stays. An
//! empty folder goes unless it is a client's own, and an empty `hooks` or `mcpServers` unless the file is named for
//! it. Our rule in `permissions.allow` goes if it is the last one, in a file that has our hooks.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::draft::{Draft, Original};
use super::invocation::DATA_FLAG;
use crate::store::Store;
use crate::{fs, paths};

const FILE: &str = "setup.json";

pub struct Journal {
    store: Store,
    record: SavedJournal,
}

#[derive(Default, Serialize, Deserialize)]
struct SavedJournal {
    files: BTreeMap<String, Original>,
    /// The folders and symbolic links that `setup` made.
    made: BTreeSet<String>,
}

impl Journal {
    pub fn load(store: &Store) -> Result<Self> {
        let mut record: SavedJournal = store.state(FILE)?;
        // Once the earlier version's entries are out of a file, all that comes into it is known.
        for (file, original) in record.files.iter_mut().filter(|(_, original)| original.is_guessed) {
            original.is_guessed =
                fs::read_text(Path::new(file)).ok().flatten().is_some_and(|text| has_entries(&text));
        }
        Ok(Self { store: store.clone(), record })
    }

    /// Begins an edit of `text`, which is what the file holds now.
    pub(super) fn draft(&self, file: &Path, text: &str) -> Draft {
        let mut draft = Draft::of(text);
        if !file.exists() {
            draft.original.is_new = true;
        } else if let Some(original) = self.record.files.get(&key(file)) {
            draft.original = original.clone();
        } else if has_entries(text) {
            draft.original.is_guessed = true;
            draft.original.is_new = is_private(file);
            // A client may refuse a file that lacks the list which it is named for.
            for (name, list) in [("mcp", "mcpServers"), ("mcp", "servers"), ("hooks", "hooks")] {
                if !draft.original.is_new && paths::name(file).contains(name) {
                    draft.note(&[list], Some("{}".to_owned()));
                }
            }
        }
        draft
    }

    pub(super) fn keep(&mut self, file: &Path, original: Original) {
        self.record.files.insert(key(file), original);
    }

    pub(super) fn forget(&mut self, file: &Path) {
        self.record.files.remove(&key(file));
    }

    /// Notes a folder or link that is about to be made, with each missing folder above it.
    pub(super) fn will_make(&mut self, path: &Path) {
        let missing = path.ancestors().take_while(|path| path.symlink_metadata().is_err());
        self.record.made.extend(missing.map(|path| path.to_string_lossy().into_owned()));
    }

    pub(super) fn has_made(&self, path: &Path) -> bool {
        self.record.made.contains(path.to_string_lossy().as_ref())
    }

    /// After a file or link was deleted, deletes the folders that were made for it and are now empty.
    /// `is_guessed_ours` speaks for those of which there is no record.
    pub(super) fn delete_folders_of(&mut self, deleted: &Path, is_guessed_ours: impl Fn(&Path) -> bool) {
        self.record.made.remove(deleted.to_string_lossy().as_ref());
        for folder in deleted.ancestors().skip(1) {
            if !(self.has_made(folder) || is_guessed_ours(folder)) || std::fs::remove_dir(folder).is_err() {
                break;
            }
            self.record.made.remove(folder.to_string_lossy().as_ref());
        }
    }

    /// Saves the record, and makes the data folder for it.
    pub(super) fn save(&self) -> Result<()> {
        self.store.create()?;
        fs::replace(&self.store.state_file(FILE), &serde_json::to_vec(&self.record)?)
    }

    /// Saves the record unless that would bring back a data folder that the user has deleted.
    pub(super) fn save_if_kept(&self) -> Result<()> {
        if self.store.state_file("").exists() { self.save() } else { Ok(()) }
    }
}

fn has_entries(text: &str) -> bool {
    text.contains(DATA_FLAG) && text.contains("office-")
}

fn key(file: &Path) -> String {
    paths::resolve(file).to_string_lossy().into_owned()
}

/// Every version of `setup` has made its files private, and people seldom do that to a file with nothing in it.
#[cfg(unix)]
fn is_private(file: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    file.symlink_metadata().is_ok_and(|it| it.mode() & 0o777 == 0o600 && it.nlink() == 1)
}

#[cfg(not(unix))]
fn is_private(_: &Path) -> bool {
    false
}
