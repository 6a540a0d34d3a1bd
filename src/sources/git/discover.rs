//! Finds the repositories below the roots.

use std::collections::BTreeSet;
use std::path::Path;

use super::repository::Repository;
use crate::config::Config;
use crate::fs::Stamp;
use crate::git::Checkout;
use crate::paths;
use crate::sources::SkipList;
use crate::sources::scope::Scope;

pub struct Discovery {
    /// The shallowest first, since of two with one name the first keeps the plain one.
    pub repositories: Vec<Repository>,
    /// Whether a `.git` was seen that is still being made.
    pub unfinished: bool,
}

pub fn discover(config: &Config, skip: SkipList) -> Discovery {
    let mut scope = Scope::new(config, skip);
    let mut checkouts = Vec::new();
    let mut unfinished = false;
    for root in &config.settings.watch_roots {
        // A root may be a folder inside a repository. One that holds the whole home only keeps dotfiles.
        let holds_home = |folder: &Path| paths::home().is_some_and(|home| home.starts_with(folder));
        checkouts.extend(Checkout::containing(root).filter(|checkout| !holds_home(&checkout.root)));

        let mut stack = vec![(root.to_owned(), scope.ignores_around(root), 0)];
        while let Some((folder, around, depth)) = stack.pop() {
            let listing = scope.list(&folder, &around);
            if listing.has_git {
                match Checkout::at(&folder) {
                    Some(checkout) => checkouts.push(checkout),
                    None => unfinished |= Stamp::of(&folder.join(".git")).is_some_and(|it| !it.is_reliable()),
                }
            }
            if depth < config.settings.max_git_depth {
                stack.extend(
                    listing.folders.into_iter().map(|inner| (inner, listing.ignores.clone(), depth + 1)),
                );
            }
        }
    }
    add_submodules(&mut checkouts);
    checkouts.retain(|checkout| !scope.hides(&checkout.root) && !scope.hides(&checkout.project_root()));
    checkouts.sort_by_cached_key(|checkout| (checkout.root.components().count(), checkout.root.clone()));
    let mut seen = BTreeSet::new();
    checkouts.retain(|checkout| seen.insert(checkout.common_dir.clone()));
    Discovery { repositories: checkouts.into_iter().map(Repository::new).collect(), unfinished }
}

/// A submodule belongs to its parent however deep it lies.
fn add_submodules(checkouts: &mut Vec<Checkout>) {
    let mut next = 0;
    while let Some(parent) = checkouts.get(next).cloned() {
        for path in parent.submodule_paths() {
            let folder = paths::resolve(&parent.root.join(path));
            if paths::is_below(&folder, &parent.root) {
                checkouts.extend(Checkout::at(&folder));
            }
        }
        next += 1;
    }
}
