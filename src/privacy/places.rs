//! The files and folders that are hidden: `exclude.paths`, and the daily-note folder.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet};

use crate::git::Checkout;
use crate::paths;

pub(super) struct HiddenPaths {
    /// As written and with symlinks resolved.
    pub folders: Vec<PathBuf>,
    /// The folders in which a wildcard hides some or all of the entries.
    wildcard_folders: Vec<PathBuf>,
    wildcards: GlobSet,
}

impl HiddenPaths {
    pub fn new<'a>(written: impl Iterator<Item = &'a PathBuf>) -> Self {
        let mut all: Vec<_> = written.flat_map(|path| [path.clone(), resolved(path)]).collect();
        all.dedup();
        let (patterns, folders): (Vec<_>, Vec<_>) = all.into_iter().partition(|path| has_wildcard(path));
        let mut wildcards = GlobSet::builder();
        for glob in patterns.iter().flat_map(|pattern| globs_of(pattern)) {
            let built = GlobBuilder::new(&glob)
                .literal_separator(true)
                .case_insensitive(true)
                .backslash_escape(false)
                .build();
            wildcards.add(built.expect("all but the stars is escaped"));
        }
        let literal_start =
            |pattern: &PathBuf| pattern.ancestors().find(|above| !has_wildcard(above)).map(Path::to_owned);
        Self {
            folders,
            wildcard_folders: patterns
                .iter()
                .filter_map(literal_start)
                .filter(|folder| folder.is_absolute())
                .collect(),
            wildcards: wildcards.build().expect("each glob was built"),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.folders.is_empty() && self.wildcards.is_empty()
    }

    /// By its spelling alone, which costs no look at the disk.
    pub fn contain(&self, path: &Path) -> bool {
        self.folders.iter().any(|folder| paths::is_within(path, folder))
            || !self.wildcards.is_empty() && self.wildcards.is_match(&*paths::key(path))
    }

    /// Also where the path is a symlink into a hidden place, or lies in a linked worktree of one.
    pub fn contain_target_of(&self, path: &Path) -> bool {
        if self.contain(path) {
            return true;
        }
        if self.is_empty() || !path.is_absolute() {
            return false;
        }
        let real = paths::resolve(path);
        self.contain(&real)
            || Checkout::containing(&real).is_some_and(|checkout| self.contain(&checkout.in_main(&real)))
    }

    /// Whether an editor that shows only this folder name may have a hidden folder open: a hidden one itself,
    /// one of its linked worktrees, or a repository in it.
    pub fn have_folder_named(&self, name: &str) -> bool {
        let is_named = |folder: &Path| crate::text::same_name(&paths::name(folder), name);
        let by_folder = |folder: &PathBuf| {
            let worktrees = Checkout::at(folder).map(|checkout| checkout.worktrees()).unwrap_or_default();
            let holds_repository =
                folder.join(name).join(".git").exists() && folder.join(name).starts_with(folder);
            is_named(folder) || worktrees.iter().any(|worktree| is_named(&worktree.root)) || holds_repository
        };
        let by_wildcard = |folder: &PathBuf| self.contain(&folder.join(name)) && folder.join(name).is_dir();
        self.folders.iter().any(by_folder) || self.wildcard_folders.iter().any(by_wildcard)
    }

    /// Whether a hidden folder has a file of this name at its top.
    pub fn have_file_named(&self, name: &str) -> bool {
        !name.contains(['/', '\\']) && self.folders.iter().any(|folder| folder.join(name).is_file())
    }
}

fn resolved(path: &Path) -> PathBuf {
    if path.is_absolute() { paths::resolve(path) } else { path.to_owned() }
}

fn has_wildcard(path: &Path) -> bool {
    path.to_string_lossy().contains('*')
}

/// A pattern that is not absolute applies in any folder, and what lies below a match is matched too.
fn globs_of(pattern: &Path) -> [String; 2] {
    let key = paths::key(pattern);
    let literals: Vec<_> = key.trim_end_matches('/').split('*').map(globset::escape).collect();
    let anywhere = if pattern.is_absolute() { "" } else { "**/" };
    let glob = format!("{anywhere}{}", literals.join("*"));
    [format!("{glob}/**"), glob]
}
