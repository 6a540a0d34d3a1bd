//! Folders that are projects without being repositories.

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::identity::repository_at;
use crate::config::Config;
use crate::paths;
use crate::text::is_among;

/// Bounds the search for a repository in a folder of very many folders, for which a hook may be waiting.
const MAX_FOLDERS_SEARCHED: usize = 2000;

/// Folders that hold projects, whatever else is in them.
const COLLECTIONS: &str = "clients customers projects repos";
/// Folders that are parts of one project, and never projects beside each other.
const PARTS: &str = "app assets backend bin build chapters code data doc docs drafts figures frontend images lib \
    notebooks notes scripts src test tests";

/// What a folder keeps when it is renamed. An inode alone is reused at once, and a time alone is too coarse.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FolderId {
    created: Option<Timestamp>,
    inode: u64,
}

impl FolderId {
    pub fn of(folder: &Path) -> Option<Self> {
        let metadata = fs::metadata(folder).ok()?;
        let inode = crate::fs::inode(folder).unwrap_or(0);
        Some(Self { created: metadata.created().ok().and_then(|time| time.try_into().ok()), inode })
    }

    /// Version 0.3 kept no inode on Windows. Such an id gets it from the folder, if that is still the same.
    pub fn completed(self, folder: &Path) -> Self {
        let now = if self.inode == 0 { Self::of(folder) } else { None };
        now.filter(|now| now.created == self.created).unwrap_or(self)
    }

    /// Whether no other folder can have this id, so that it can be followed to another path.
    pub fn is_unique(&self) -> bool {
        self.created.is_some() && self.inode != 0
    }
}

/// The watched folders, and how they are searched.
#[derive(Clone)]
pub struct Roots {
    pub folders: Vec<PathBuf>,
    ignored_names: Vec<String>,
    max_depth: usize,
}

impl Roots {
    pub fn new(config: &Config) -> Self {
        Self {
            folders: config.settings.watch_roots.clone(),
            ignored_names: config.settings.ignore_path_parts.clone(),
            max_depth: config.settings.max_git_depth,
        }
    }

    /// The folder directly under the innermost root that is, or holds, `path`.
    pub fn child_holding<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        let top = path.ancestors().take_while(|folder| !self.is_root(folder)).last()?;
        let is_under_root = top.parent().is_some_and(|parent| self.is_root(parent));
        (is_under_root && !self.skips(top)).then_some(top)
    }

    /// The folder that would be the project of `path` without Git: a root's child, or what a collection there holds.
    pub fn plain_folder_of<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        let mut folder = self.child_holding(path)?;
        while let Some(inner) = path.ancestors().find(|inner| inner.parent() == Some(folder))
            && self.is_collection(folder)
            && inner.is_dir()
            && !self.skips(inner)
        {
            folder = inner;
        }
        Some(folder)
    }

    /// Whether a folder only groups others, as `clients` does `acme` and `globex`. Its name says so, or it has several
    /// folders and no file of its own.
    fn is_collection(&self, folder: &Path) -> bool {
        if is_among(COLLECTIONS, &paths::name(folder)) {
            return true;
        }
        let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let entries = Vec::from_iter(entries.filter(|entry| !self.skips(entry)).take(MAX_FOLDERS_SEARCHED));
        entries.len() > 1
            && entries.iter().all(|entry| entry.is_dir() && !is_among(PARTS, &paths::name(entry)))
    }

    pub fn is_root(&self, folder: &Path) -> bool {
        self.folders.iter().any(|root| paths::same(root, folder))
    }

    /// Whether `folder` exists, is no repository and holds none.
    pub fn is_plain(&self, folder: &Path) -> bool {
        if !folder.is_dir() {
            return false;
        }
        let mut queue = VecDeque::from([(folder.to_owned(), 1)]);
        for _ in 0..MAX_FOLDERS_SEARCHED {
            let Some((next, depth)) = queue.pop_front() else { break };
            if repository_at(&next).is_some() {
                return false;
            }
            if depth >= self.max_depth.max(2) {
                continue;
            }
            for entry in fs::read_dir(&next).into_iter().flatten().flatten() {
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) && !self.skips(&entry.path()) {
                    queue.push_back((entry.path(), depth + 1));
                }
            }
        }
        true
    }

    fn skips(&self, folder: &Path) -> bool {
        let name = paths::name(folder);
        name.starts_with('.') || self.ignored_names.iter().any(|ignored| *ignored == name)
    }
}
