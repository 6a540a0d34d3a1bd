//! The roots: follows those that vanish and return, reads them again when notices were lost, and says how the
//! watching is going.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::changes::PendingChanges;
use super::tree::Walk;
use super::watcher::Loss;
use crate::git::Checkout;
use crate::paths;
use crate::sources::Health;
use crate::sources::git::Hints;
use crate::sources::scope::Scope;
use crate::sources::worker::Backoff;
use crate::text::count;

/// Tells a folder from another that has taken its place.
type Identity = (Option<SystemTime>, u64);

pub struct WatchedRoots {
    /// With the folder that stood there when it was last walked. Outer roots sort first, as they must:
    /// walking one drops the ignored folders below it, which an inner root may be.
    roots: BTreeMap<PathBuf, Option<Identity>>,
    /// The worst loss of notices since the roots were last read.
    pub loss: Option<Loss>,
    /// Reading every root is costly, and a long build can overflow the queue again and again.
    readings: Backoff,
}

impl WatchedRoots {
    pub fn new(configured: &[PathBuf], scope: &Scope) -> Self {
        let is_hidden = |root: &Path| {
            scope.hides(root)
                || Checkout::containing(root)
                    .is_some_and(|checkout| checkout.is_linked() && scope.hides(&checkout.project_root()))
        };
        let roots = configured.iter().filter(|root| !is_hidden(root)).map(|root| (root.clone(), None));
        let readings = Backoff::between(Duration::from_secs(1), Duration::from_secs(60));
        Self { roots: roots.collect(), loss: None, readings }
    }

    /// After notices were lost, what we know of each folder may be wrong.
    fn recover(&mut self, loss: Loss, changes: &mut PendingChanges, hints: &Hints) {
        for (root, known) in self.roots.iter_mut().filter(|(_, known)| known.is_some()) {
            if loss == Loss::Watch && changes.tree.watches.add_root(root).is_err() {
                // The next check tries again, and reports it.
                *known = None;
            }
            changes.tree.walk(root, Walk::Existing);
            hints.touched(root);
        }
        hints.repositories_changed();
    }

    pub fn check(&mut self, changes: &mut PendingChanges, hints: &Hints) -> Health {
        if let Some(loss) = self.loss.take_if(|_| self.readings.take_turn()) {
            self.recover(loss, changes, hints);
        }
        let mut problem = None;
        for (root, known) in &mut self.roots {
            let now = identity(root);
            // A walk of an outer root may have dropped this one.
            if now != *known || now.is_some() && !changes.tree.has_folder(root) {
                if known.take().is_some() {
                    changes.remove_root(root);
                }
                match now.map(|_| changes.tree.add_root(root)) {
                    Some(Err(error)) => {
                        problem = Some(format!("cannot watch {}: {error}", paths::display(root)))
                    }
                    _ => *known = now,
                }
                changes.tree.scope.forget_ignores();
                hints.repositories_changed();
            }
            if now.is_none() {
                problem =
                    Some(format!("{} is missing; it will be watched when it returns", paths::display(root)));
            }
        }
        match self.loss.map(|loss| loss.describe().to_owned()).or(problem) {
            Some(problem) => Health::failing(problem),
            None if self.roots.is_empty() => Health::off("no roots: run `office-recorder start FOLDER`"),
            None => Health::ok(format!("watching {}", count(changes.tree.folder_count(), "folder"))),
        }
    }
}

#[cfg(unix)]
fn identity(root: &Path) -> Option<Identity> {
    let metadata = root.metadata().ok().filter(|metadata| metadata.is_dir())?;
    Some((metadata.created().ok(), std::os::unix::fs::MetadataExt::ino(&metadata)))
}

/// By file id. The creation time will not do: under Wine it moves with each new entry.
#[cfg(windows)]
fn identity(root: &Path) -> Option<Identity> {
    if !root.is_dir() {
        return None;
    }
    let id = same_file::Handle::from_path(root).ok()?;
    Some((None, std::hash::BuildHasher::hash_one(&foldhash::fast::FixedState::default(), id)))
}
