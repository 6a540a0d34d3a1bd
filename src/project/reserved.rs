//! The labels of forgotten projects, and what had them, as hashes alone.
//!
//! `forget` bars a project by the hash of its label. So nothing unrelated may get that label, and the same project must
//! be connected with it again, although neither the label nor the folder may be readable.

use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::paths;
use crate::store::forgotten::project_hash;
use crate::store::{Locked, Store};

pub const FILE: &str = "retired-names.json";

/// What had a label.
#[derive(Clone, Copy)]
pub enum Holder<'a> {
    /// This folder alone.
    Folder(&'a Path),
    /// This folder and everything below it.
    Tree(&'a Path),
    RepositoryBorn(Timestamp),
    /// Every clone from the address, or the `owner/name`, of this hash.
    Origin(u64),
}

impl Holder<'_> {
    pub fn hash(self) -> u64 {
        let key = match self {
            Self::Folder(folder) => format!("folder {}", paths::key(folder)),
            Self::Tree(folder) => format!("tree {}", paths::key(folder)),
            Self::RepositoryBorn(time) => format!("born {}", time.as_nanosecond()),
            Self::Origin(address) => format!("origin {address}"),
        };
        crate::text::hash(&key)
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Reserved(Vec<Reservation>);

#[derive(Clone, Serialize, Deserialize)]
struct Reservation {
    #[serde(rename = "owner")]
    holder: u64,
    #[serde(rename = "name")]
    label: u64,
}

impl Reserved {
    pub fn load(store: &Store) -> Self {
        store.state(FILE).unwrap_or_default()
    }

    /// Takes the hashes of labels.
    pub fn add(&mut self, holder: Holder, labels: &[u64]) {
        self.0.extend(labels.iter().map(|&label| Reservation { holder: holder.hash(), label }));
    }

    /// Adds these to the saved ones.
    pub fn append(self, locked: &Locked) -> Result<()> {
        if self.0.is_empty() && !locked.store.state_file(FILE).exists() {
            return Ok(());
        }
        locked.update_state(FILE, |saved: &mut Self| saved.0.extend(self.0))
    }

    /// Version 0.3 kept each label here in a sealed form too, which goes when the file is written again.
    pub fn drop_sealed_names(locked: &Locked) -> Result<()> {
        Self::default().append(locked)
    }

    /// The hashes of the labels that any of these has had.
    pub fn labels_of<'a>(&self, holders: impl IntoIterator<Item = Holder<'a>>) -> Vec<u64> {
        let holders: Vec<_> = holders.into_iter().map(Holder::hash).collect();
        self.0.iter().filter(|known| holders.contains(&known.holder)).map(|known| known.label).collect()
    }

    pub fn has_label(&self, label: &str) -> bool {
        let hash = project_hash(label);
        self.0.iter().any(|known| known.label == hash)
    }
}
