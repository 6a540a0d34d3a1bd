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
    let mut search = RepositorySearch {
        scope: Scope::new(config, skip),
        max_depth: config.settings.max_git_depth,
        checkouts: Vec::new(),
        unfinished: false,
    };
    for root in &config.settings.watch_roots {
        search.below(root);
    }
    search.add_submodules();

    let RepositorySearch { scope, mut checkouts, unfinished, .. } = search;
    checkouts.retain(|checkout| !scope.hides(&checkout.root) && !scope.hides(&checkout.project_root()));
    checkouts.sort_by_cached_key(|checkout| (checkout.root.components().count(), checkout.root.clone()));
    let mut seen = BTreeSet::new();
    checkouts.retain(|checkout| seen.insert(checkout.common_dir.clone()));
    Discovery { repositories: checkouts.into_iter().map(Repository::new).collect(), unfinished }
}

struct RepositorySearch {
    scope: Scope,
    max_depth: usize,
    checkouts: Vec<Checkout>,
    unfinished: bool,
}

impl RepositorySearch {
    fn below(&mut self, root: &Path) {
        // A root may be a folder inside a repository. One that holds the whole home only keeps dotfiles.
        let holds_home =
            |checkout: &Checkout| paths::home().is_some_and(|home| home.starts_with(&checkout.root));
        self.checkouts.extend(Checkout::containing(root).filter(|checkout| !holds_home(checkout)));

        let mut stack = vec![(root.to_owned(), self.scope.ignores_around(root), 0)];
        while let Some((folder, around, depth)) = stack.pop() {
            let listing = self.scope.list(&folder, &around);
            if listing.has_git {
                match Checkout::at(&folder) {
                    Some(checkout) => self.checkouts.push(checkout),
                    None => {
                        self.unfinished |=
                            Stamp::of(&folder.join(".git")).is_some_and(|stamp| !stamp.is_reliable())
                    }
                }
            }
            if depth < self.max_depth {
                for inner in listing.folders {
                    stack.push((inner, listing.ignores.clone(), depth + 1));
                }
            }
        }
    }

    /// A submodule belongs to its parent however deep it lies.
    fn add_submodules(&mut self) {
        let mut next = 0;
        while let Some(parent) = self.checkouts.get(next).cloned() {
            for path in parent.submodule_paths() {
                let folder = paths::resolve(&parent.root.join(path));
                if folder.starts_with(&parent.root) && folder != parent.root {
                    self.checkouts.extend(Checkout::at(&folder));
                }
            }
            next += 1;
        }
    }
}
