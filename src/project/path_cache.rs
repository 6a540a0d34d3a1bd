//! The projects of very many paths, without asking the disk about each.
//!
//! Below a folder that is missing, nothing needs to be looked at. A missing folder has its parent's project, unless a
//! rule or the registry names it.

use std::path::Path;
use std::sync::Mutex;

use foldhash::{HashMap, HashSet};

use super::Projects;
use crate::lock::hold;
use crate::paths;
use crate::text::fold;

/// Each thread has its own, and they share the projects, so that a new one gets the same label in all.
pub struct PathCache<'a> {
    projects: &'a Mutex<Projects>,
    /// The last parts, folded, of the paths that rules and the registry name. A rule also holds in a linked worktree,
    /// where the rest of the path differs.
    named: HashSet<String>,
    /// Each path's project, and whether the path exists.
    known: HashMap<Box<std::ffi::OsStr>, (Option<String>, bool)>,
}

impl<'a> PathCache<'a> {
    pub fn new(projects: &'a Mutex<Projects>) -> Self {
        let known = hold(projects);
        let in_rules = known.rules.iter().flat_map(|rule| &rule.paths);
        let in_registry = known.registry.list.iter().flat_map(|folder| folder.checkouts());
        let named = in_rules.chain(in_registry).map(|path| fold(&paths::name(path))).collect();
        Self { projects, named, known: HashMap::default() }
    }

    /// As [`Projects::place`] has it.
    pub fn project_of(&mut self, path: &Path) -> Option<String> {
        self.look_up(path).0
    }

    fn look_up(&mut self, path: &Path) -> (Option<String>, bool) {
        if let Some(known) = self.known.get(path.as_os_str()) {
            return known.clone();
        }
        let parent = path.parent().map(|parent| self.look_up(parent));
        let exists = parent.as_ref().is_none_or(|(_, exists)| *exists) && path.symlink_metadata().is_ok();
        let project = match parent {
            Some((project, _)) if !exists && !self.named.contains(&fold(&paths::name(path))) => project,
            _ => hold(self.projects).place(path).project,
        };
        self.known.insert(path.as_os_str().into(), (project.clone(), exists));
        (project, exists)
    }
}
