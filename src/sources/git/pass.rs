//! One pass over some repositories: what their scans share, and what they have found.

use anyhow::Result;

use super::memory::Memory;
use crate::config::Config;
use crate::event::Change;
use crate::git::authors::Finder;
use crate::privacy::Gate;
use crate::store::Store;

pub struct Pass {
    /// The commits found so far, and their revisions. The caller takes these and records them.
    pub commits: Vec<Change>,
    /// The same for actions and states.
    pub others: Vec<Change>,
    /// By the name of its state file, how far each repository has been read.
    pub(super) unsaved: Vec<(String, Memory)>,
    pub(super) store: Store,
    pub(super) gate: Gate,
    pub(super) authors: Finder,
}

impl Pass {
    pub fn new(config: &Config) -> Self {
        Self {
            commits: Vec::new(),
            others: Vec::new(),
            unsaved: Vec::new(),
            store: Store::new(config),
            gate: Gate::load(config),
            authors: Finder::new(&config.settings.git_emails),
        }
    }

    /// What both have found, as if one had scanned the repositories of both.
    #[must_use]
    pub fn followed_by(mut self, later: Self) -> Self {
        self.commits.extend(later.commits);
        self.others.extend(later.others);
        self.unsaved.extend(later.unsaved);
        self
    }

    /// Call this once the changes are stored. Until then, another scan finds them again.
    pub fn remember(&mut self) -> Result<()> {
        let unsaved = std::mem::take(&mut self.unsaved);
        // A pause keeps the changes out, and they must be found again after it.
        self.gate.refresh();
        anyhow::ensure!(!self.gate.is_paused(), "recording is paused");
        for (file, memory) in unsaved {
            self.store.lock(Store::PATIENCE)?.save_state_buffered(&file, &memory)?;
        }
        Ok(())
    }
}
