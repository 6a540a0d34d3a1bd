//! Finds the checkout that holds a path, and its repository, without running Git.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::files;
use super::settings::{self, GitSettings};
use crate::paths;

#[derive(Clone, Debug, PartialEq)]
pub struct Checkout {
    /// The top of the working tree.
    pub root: PathBuf,
    /// This checkout's own Git folder: its HEAD and index.
    pub git_dir: PathBuf,
    /// The Git folder that linked worktrees share: objects and refs.
    pub common_dir: PathBuf,
}

impl Checkout {
    /// The checkout whose top is exactly `root`.
    pub fn at(root: &Path) -> Option<Self> {
        let root = files::with_real_names(root);
        let dot_git = root.join(".git");
        let git_dir =
            if fs::metadata(&dot_git).ok()?.is_dir() { dot_git } else { Self::named_git_dir(&root)? };
        let common_dir = match files::path(&git_dir.join("commondir"), "") {
            Some(relative) => paths::resolve(&git_dir.join(relative)),
            None => git_dir.clone(),
        };
        git_dir.join("HEAD").is_file().then_some(Self { root, git_dir, common_dir })
    }

    /// The Git folder that a `.git` file in `root` names, whether or not that is there.
    pub fn named_git_dir(root: &Path) -> Option<PathBuf> {
        Some(paths::resolve(&root.join(files::path(&root.join(".git"), "gitdir:")?)))
    }

    /// Whether `git worktree add` made it.
    pub fn is_linked(&self) -> bool {
        self.git_dir != self.common_dir
    }

    /// The entries of the settings file that all its worktrees share.
    pub fn settings(&self) -> GitSettings {
        settings::read(&self.common_dir.join("config"))
    }

    /// Whether this is a repository with no working tree of its own, as at the top of a `.bare` layout.
    pub fn is_bare(&self) -> bool {
        let says_bare = |file| settings::read(&self.git_dir.join(file)).get("core.bare") == Some("true");
        !self.is_linked() && (says_bare("config") || says_bare("config.worktree"))
    }

    /// When Git last wrote its index.
    pub fn index_time(&self) -> Option<SystemTime> {
        self.git_dir.join("index").metadata().ok()?.modified().ok()
    }

    /// The innermost checkout that holds `path`. A path of another system is relative here, and lies in none.
    pub fn containing(path: &Path) -> Option<Self> {
        path.ancestors().filter(|folder| folder.has_root()).find_map(Self::at)
    }

    /// The folder that names the project: a linked worktree's main repository, or a submodule's parent.
    pub fn project_root(&self) -> PathBuf {
        if let Some(parent) = self.superproject() {
            return parent.project_root();
        }
        let main = self.main_root();
        Self::at(&main).and_then(|main| main.superproject()).map_or(main, |parent| parent.project_root())
    }

    /// Where `path` would be in the main checkout, which is what path rules name.
    pub fn in_main(&self, path: &Path) -> PathBuf {
        match self.superproject() {
            Some(parent) => parent.in_main(path),
            None => self.main_root().join(path.strip_prefix(&self.root).unwrap_or(Path::new(""))),
        }
    }

    fn main_root(&self) -> PathBuf {
        let hidden = paths::name(&self.common_dir).starts_with('.');
        match self.common_dir.parent() {
            _ if !self.is_linked() => self.root.clone(),
            // `.git`, or the `.bare` that some keep beside their worktrees.
            Some(parent) if hidden => parent.to_owned(),
            _ => self.common_dir.clone(),
        }
    }

    fn superproject(&self) -> Option<Self> {
        let parent = Self::containing(self.root.parent()?)?;
        let relative = self.root.strip_prefix(&parent.root).ok()?;
        parent.submodule_paths().iter().any(|path| path == relative).then_some(parent)
    }

    /// The paths in `.gitmodules`, relative to the root.
    pub fn submodule_paths(&self) -> Vec<PathBuf> {
        let settings = settings::read(&self.root.join(".gitmodules"));
        settings
            .section("submodule")
            .filter(|&(_, key, _)| key == "path")
            .map(|(.., path)| path.into())
            .collect()
    }

    /// Every checkout of this repository that has a working tree, the main one first.
    pub fn worktrees(&self) -> Vec<Self> {
        let root_of = |git_dir: PathBuf| {
            let dot_git = git_dir.join(files::path(&git_dir.join("gitdir"), "")?);
            Some(paths::resolve(&dot_git).parent()?.to_owned())
        };
        let git_dirs = crate::fs::children(&self.common_dir.join("worktrees"));
        let mut roots: Vec<_> = git_dirs.into_iter().filter_map(root_of).collect();
        roots.sort();
        // A worktree must point back, or a stranger's repository could name any other as its own.
        let checkouts = [self.main_root()].into_iter().chain(roots).filter_map(|root| Self::at(&root));
        checkouts.filter(|checkout| checkout.common_dir == self.common_dir && !checkout.is_bare()).collect()
    }
}

/// Whether two folders are in different worktrees of one repository.
pub fn is_other_worktree(from: &Path, to: &Path) -> bool {
    let checkout = |folder: &Path| Checkout::containing(&paths::resolve(folder));
    let Some((from, to)) = checkout(from).zip(checkout(to)) else { return false };
    from.root != to.root && paths::same(&from.common_dir, &to.common_dir)
}
