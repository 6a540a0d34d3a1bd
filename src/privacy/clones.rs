//! Finds the repositories that the rules point at, so that what is hidden in one is hidden in its clones too.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::wildcards;
use crate::git::{Address, Checkout};
use crate::lock::hold;
use crate::{fs, paths};

/// The daemon looks again after this long, since an excluded folder may be cloned after the rule was written.
const LIST_LASTS: Duration = Duration::from_secs(2);
/// How far a clone of a clone is followed.
const MOST_SOURCES: usize = 4;

/// The root of each repository, with its origin.
type Origins = Arc<[(PathBuf, Address)]>;

pub(super) struct HiddenRepositories {
    rules: Vec<PathBuf>,
    listed: Mutex<Option<(Instant, Origins)>>,
}

impl HiddenRepositories {
    /// The repositories that hold these absolute rules' places, or lie directly in them.
    pub fn at(rules: Vec<PathBuf>) -> Self {
        Self { rules, listed: Mutex::default() }
    }

    /// Where `path` would be in the checkouts that this one was cloned from, and in those that share its origin.
    pub fn counterparts(&self, checkout: &Checkout, path: &Path) -> Vec<PathBuf> {
        let mut roots = Vec::new();
        let mut remotes = checkout.remotes();
        for _ in 0..MOST_SOURCES {
            let mut further = Vec::new();
            for (_, address) in remotes {
                roots.extend(self.with_address(&address));
                if let Address::Local(source) = address {
                    further.extend(Checkout::at(&source).iter().flat_map(Checkout::remotes));
                    roots.push(paths::resolve(&source));
                }
            }
            remotes = further;
        }
        let inside = path.strip_prefix(&checkout.root).unwrap_or(Path::new(""));
        roots.into_iter().map(|root| root.join(inside)).collect()
    }

    pub fn with_origin(&self, url: &str) -> Vec<PathBuf> {
        self.with_address(&Address::parse(url, Path::new("")))
    }

    /// The host is not compared, since it may be reached by an alias or have a mirror.
    fn with_address(&self, address: &Address) -> Vec<PathBuf> {
        let (origins, wanted) = (self.origins(), address.owner_and_name());
        origins.iter().filter(|(_, it)| it.owner_and_name() == wanted).map(|(root, _)| root.clone()).collect()
    }

    fn origins(&self) -> Origins {
        let mut listed = hold(&self.listed);
        listed.take_if(|(when, _)| when.elapsed() > LIST_LASTS);
        listed.get_or_insert_with(|| (Instant::now(), self.list())).1.clone()
    }

    fn list(&self) -> Origins {
        let mut checkouts = Vec::new();
        for place in self.rules.iter().flat_map(|rule| wildcards::expand(rule, &[])) {
            checkouts.extend(Checkout::containing(&place));
            checkouts.extend(fs::children(&place).iter().filter_map(|child| Checkout::at(child)));
        }
        checkouts.dedup();
        // Whoever excludes one linked worktree means only that one.
        checkouts.retain(|checkout| !checkout.is_linked());
        let with_origin = |it: Checkout| Some((it.root.clone(), it.remotes().into_iter().next()?.1));
        checkouts.into_iter().filter_map(with_origin).collect()
    }
}
