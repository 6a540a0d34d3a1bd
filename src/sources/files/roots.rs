//! The roots: follows those that vanish and return, and says how the watching is going.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::changes::Changes;
use super::recovery::Remedy;
use super::tree::Unknown;
use crate::git::Checkout;
use crate::paths;
use crate::sources::Health;
use crate::sources::git::Hints;
use crate::sources::scope::Scope;
use crate::text::count;

/// Tells a folder from another that has taken its place.
type Identity = (Option<SystemTime>, u64);

pub struct Roots {
    /// With the folder that stood there when it was last walked. Outer roots sort first, as they must:
    /// walking one drops the ignored folders below it, which an inner root may be.
    roots: BTreeMap<PathBuf, Option<Identity>>,
}

impl Roots {
    pub fn new(configured: &[PathBuf], scope: &Scope) -> Self {
        let is_hidden = |root: &Path| {
            scope.hides(root)
                || Checkout::containing(root)
                    .is_some_and(|checkout| checkout.is_linked() && scope.hides(&checkout.project_root()))
        };
        let roots = configured.iter().filter(|root| !is_hidden(root)).map(|root| (root.clone(), None));
        Self { roots: roots.collect() }
    }

    /// After notices were lost, what we know of each folder may be wrong.
    pub fn recover(&mut self, remedy: Remedy, changes: &mut Changes, hints: &Hints) {
        for (root, known) in self.roots.iter_mut().filter(|(_, known)| known.is_some()) {
            if remedy == Remedy::WatchAgain && changes.tree.watches.add_root(root).is_err() {
                // The next check tries again, and reports it.
                *known = None;
            }
            changes.tree.walk(root, Unknown::WasThere);
            hints.touched(root);
        }
        hints.repositories_changed();
    }

    pub fn check(&mut self, changes: &mut Changes, hints: &Hints) -> Health {
        let mut problem = None;
        for (root, known) in &mut self.roots {
            let now = identity(root);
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
        match problem {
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
    let id = same_file::Handle::from_path(root).ok().filter(|_| root.is_dir())?;
    Some((None, std::hash::BuildHasher::hash_one(&foldhash::fast::FixedState::default(), id)))
}
