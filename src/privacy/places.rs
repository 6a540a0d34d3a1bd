//! The files and folders that are hidden: `exclude.paths`, and the daily-note folder.
//!
//! An absolute rule names one place. Any other applies in every folder, as a line of `.gitignore` does.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet};

use super::clones::HiddenRepositories;
use super::wildcards::{self, has_wildcard};
use crate::git::Checkout;
use crate::paths;

pub(super) struct HiddenPaths {
    /// As written and with symlinks resolved.
    pub folders: Vec<PathBuf>,
    /// The folders in which a wildcard hides some or all of the entries.
    wildcard_folders: Vec<PathBuf>,
    /// The absolute rules that have a wildcard, and those that begin with one.
    wildcards: GlobSet,
    /// The other rules, such as `.env` and `config/secrets.yml`, and the same as written.
    names: GlobSet,
    written_names: Vec<PathBuf>,
    /// Folders whose own names are not the user's choice, so that `data/` does not hide all of `/data/home/me`.
    neutral_folders: Vec<PathBuf>,
    roots: Vec<PathBuf>,
    repositories: HiddenRepositories,
}

impl HiddenPaths {
    /// `roots` are the watched folders.
    pub fn new<'a>(rules: impl Iterator<Item = &'a PathBuf>, roots: &[PathBuf]) -> Self {
        let (absolute, relative): (Vec<_>, Vec<_>) = rules.partition(|rule| rule.is_absolute());
        let mut absolute: Vec<_> =
            absolute.into_iter().flat_map(|rule| [rule.clone(), paths::resolve(rule)]).collect();
        absolute.dedup();
        let (starred, names): (Vec<_>, Vec<_>) = relative
            .into_iter()
            .map(|rule| rule.strip_prefix("**").unwrap_or(rule).to_owned())
            .partition(|rule| rule.to_string_lossy().starts_with('*'));
        let in_roots = roots.iter().flat_map(|root| names.iter().map(|name| root.join(name)));
        let repositories = HiddenRepositories::at(absolute.iter().cloned().chain(in_roots).collect());
        let patterns: Vec<_> = absolute.iter().filter(|rule| has_wildcard(rule)).cloned().collect();
        let literal_start =
            |pattern: &PathBuf| pattern.ancestors().find(|above| !has_wildcard(above)).map(Path::to_owned);
        let homes = paths::home().into_iter().flat_map(|home| [paths::resolve(&home), home]);
        Self {
            wildcard_folders: patterns.iter().filter_map(literal_start).collect(),
            wildcards: glob_set(patterns.iter().chain(&starred)),
            names: glob_set(names.iter()),
            written_names: names,
            // macOS keeps `/tmp` and `/var` in `/private`.
            neutral_folders: homes.chain(cfg!(target_os = "macos").then(|| "/private".into())).collect(),
            // A folder may really be called `[id]`, so only a star rules out the literal reading.
            folders: absolute.into_iter().filter(|rule| !rule.to_string_lossy().contains('*')).collect(),
            roots: roots.to_vec(),
            repositories,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.folders.is_empty() && self.wildcards.is_empty() && self.names.is_empty()
    }

    /// By its spelling alone, which costs no look at the disk.
    pub fn contain(&self, path: &Path) -> bool {
        self.contain_by_place(path) || self.contain_by_name(path)
    }

    fn contain_by_place(&self, path: &Path) -> bool {
        self.folders.iter().any(|folder| paths::is_within(path, folder))
            || !self.wildcards.is_empty() && self.wildcards.is_match(&*paths::key(path))
    }

    fn contain_by_name(&self, path: &Path) -> bool {
        if self.names.is_empty() {
            return false;
        }
        let own_part = self.neutral_folders.iter().find_map(|folder| paths::below(path, folder));
        self.names.is_match(&*paths::key(own_part.as_deref().unwrap_or(path)))
    }

    /// Also where the path is a symlink into a hidden place, or lies in a linked worktree or a clone of one.
    pub fn contain_target_of(&self, path: &Path) -> bool {
        if self.contain(path) {
            return true;
        }
        if self.is_empty() || !path.is_absolute() {
            return false;
        }
        let real = paths::resolve(path);
        // A link that leads nowhere just now still says where it led.
        let broken_link =
            real.read_link().map(|target| paths::expand(&target, real.parent().unwrap_or(&real)));
        if self.contain(&real) || broken_link.is_ok_and(|target| self.contain(&target)) {
            return true;
        }
        let Some(root) = real.ancestors().find(|folder| folder.join(".git").exists()) else { return false };
        // So does a worktree whose repository cannot be read.
        if Checkout::at(root).is_none() && Checkout::named_git_dir(root).is_some_and(|it| self.contain(&it)) {
            return true;
        }
        let Some(checkout) = Checkout::containing(root) else { return false };
        self.contain(&checkout.in_main(&real))
            || self.repositories.counterparts(&checkout, &real).iter().any(|other| self.contain(other))
    }

    /// Whether a hidden folder is a repository with this origin.
    pub fn have_origin(&self, url: &str) -> bool {
        self.repositories.with_origin(url).iter().any(|root| self.contain(root))
    }

    /// Whether a path is hidden only by a rule that applies everywhere, such as `private/`.
    pub fn contain_only_by_name(&self, path: &Path) -> bool {
        self.contain_by_name(path) && !self.contain_by_place(path)
    }

    /// Whether a hidden path's spelling tells no more than the settings do. `.env` and `private/` tell nothing,
    /// nor does a dotfile such as `.env.local`. `private/payroll.csv` and `acme.pem` do.
    pub fn is_common_name(&self, path: &Path) -> bool {
        let is_spelt_in_rule = self.written_names.iter().any(|name| path.ends_with(name));
        (is_spelt_in_rule || paths::name(path).starts_with('.'))
            && !self.folders.iter().any(|folder| paths::is_within(path, folder))
            && !path.parent().is_some_and(|parent| self.contain_target_of(parent))
    }

    /// What a shell may make of a word with wildcards. A hidden folder counts even once it has been deleted.
    pub fn expand(&self, pattern: &Path) -> Vec<PathBuf> {
        wildcards::expand(pattern, &self.folders)
    }

    /// Whether an editor that shows only this folder name may have a hidden folder open: a hidden one itself,
    /// one of its linked worktrees or clones, or a repository in it.
    pub fn have_folder_named(&self, name: &str) -> bool {
        let is_named = |folder: &Path| crate::text::same_name(&paths::name(folder), name);
        let by_folder = |folder: &PathBuf| {
            let worktrees = Checkout::at(folder).map(|checkout| checkout.worktrees()).unwrap_or_default();
            let holds_repository =
                folder.join(name).join(".git").exists() && folder.join(name).starts_with(folder);
            is_named(folder) || worktrees.iter().any(|worktree| is_named(&worktree.root)) || holds_repository
        };
        let lies_in =
            |folder: &PathBuf| folder.join(name).is_dir() && self.contain_target_of(&folder.join(name));
        self.names.is_match(name)
            || self.folders.iter().any(by_folder)
            || self.wildcard_folders.iter().chain(&self.roots).any(lies_in)
    }

    /// Whether a hidden folder has a file of this name at its top.
    pub fn have_file_named(&self, name: &str) -> bool {
        !name.contains(['/', '\\']) && self.folders.iter().any(|folder| folder.join(name).is_file())
    }
}

/// A pattern that is not absolute applies in any folder, and what lies below a match is matched too. Each is also
/// read with the stars as its only wildcards, for names that have brackets in them.
fn glob_set<'a>(patterns: impl Iterator<Item = &'a PathBuf>) -> GlobSet {
    let mut set = GlobSet::builder();
    for pattern in patterns {
        let key = paths::key(pattern);
        let key = key.trim_end_matches('/');
        let anywhere = if pattern.is_absolute() { "" } else { "**/" };
        let mut readings =
            vec![key.to_owned(), Vec::from_iter(key.split('*').map(globset::escape)).join("*")];
        readings.dedup();
        for glob in readings.iter().flat_map(|it| [format!("{anywhere}{it}"), format!("{anywhere}{it}/**")]) {
            let mut builder = GlobBuilder::new(&glob);
            if let Ok(glob) =
                builder.literal_separator(true).case_insensitive(true).backslash_escape(false).build()
            {
                set.add(glob);
            }
        }
    }
    set.build().expect("each glob was built")
}
