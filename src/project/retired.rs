//! The names of projects that are not in the registry: forgotten ones, and folders known only from an import.
//!
//! Such a name must be given again to the same thing, or an import would bring a forgotten project back under
//! another, and must be given to nothing else. Yet neither the name nor the folder may be readable. So the file holds
//! hashes, and each name sealed with the thing that had it: only who has that thing can read the name.

use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

use super::marks::Marks;
use crate::paths;
use crate::store::{Locked, Store};
use crate::text::fold;

const FILE: &str = "retired-names.json";

/// What had a name.
pub enum Owner<'a> {
    /// This folder alone.
    Folder(&'a Path),
    /// This folder and everything below it.
    Tree(&'a Path),
    RepositoryBorn(Timestamp),
    /// Every clone from the address of this hash.
    Origin(u64),
}

impl Owner<'_> {
    /// The ways to know a repository again without its commits.
    pub fn of_repository(marks: &Marks) -> impl Iterator<Item = Self> {
        let origin = marks.origin.map(|origin| Self::Origin(origin.address));
        marks.born.map(Self::RepositoryBorn).into_iter().chain(origin)
    }

    fn key(&self) -> String {
        match self {
            Self::Folder(folder) => format!("folder {}", paths::key(folder)),
            Self::Tree(folder) => format!("tree {}", paths::key(folder)),
            Self::RepositoryBorn(time) => format!("born {}", time.as_nanosecond()),
            Self::Origin(address) => format!("origin {address}"),
        }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Retired(Vec<Entry>);

#[derive(Clone, Serialize, Deserialize)]
struct Entry {
    owner: u64,
    name: u64,
    sealed_name: Vec<u8>,
}

impl Retired {
    pub fn load(store: &Store) -> Self {
        store.state(FILE).unwrap_or_default()
    }

    pub fn save(&self, locked: &Locked) -> Result<()> {
        locked.save_state(FILE, self)
    }

    pub fn add(&mut self, owner: &Owner, name: &str) {
        let key = owner.key();
        self.0.push(Entry {
            owner: XxHash3_64::oneshot(key.as_bytes()),
            name: XxHash3_64::oneshot(fold(name).as_bytes()),
            sealed_name: toggle_seal(name.as_bytes(), &key),
        });
    }

    pub fn name_of(&self, owner: &Owner) -> Option<String> {
        let key = owner.key();
        let hash = XxHash3_64::oneshot(key.as_bytes());
        let entry = self.0.iter().rfind(|entry| entry.owner == hash)?;
        String::from_utf8(toggle_seal(&entry.sealed_name, &key)).ok()
    }

    pub fn has_name(&self, name: &str) -> bool {
        let hash = XxHash3_64::oneshot(fold(name).as_bytes());
        self.0.iter().any(|entry| entry.name == hash)
    }
}

/// Seals plain bytes, and opens sealed ones. Like the hashes beside it, this does not hold against a right guess.
fn toggle_seal(bytes: &[u8], key: &str) -> Vec<u8> {
    let pad = (1..).flat_map(|seed| XxHash3_64::oneshot_with_seed(seed, key.as_bytes()).to_le_bytes());
    bytes.iter().zip(pad).map(|(byte, pad)| byte ^ pad).collect()
}
