//! Decides what the sources that walk folders and read Git pass over.

use std::path::Path;
use std::sync::Arc;

use crate::config::Config;
use crate::git::log::Commit;
use crate::privacy::Gate;
use crate::sources::{Skip, SkipList};

/// By the rules, the pauses and what is forgotten as of now.
pub fn skip_list(config: &Config) -> SkipList {
    Arc::new(Gate::load(config))
}

impl Skip for Gate {
    fn entry(&self, path: &Path) -> bool {
        self.privacy.exclusions.hides_path(path)
    }

    fn checkout(&self, root: &Path) -> bool {
        self.hides_path(root)
    }

    fn unknown_checkout(&self) -> bool {
        self.privacy.exclusions.has_path_rules()
    }

    fn uncommitted_file(&self, file: &Path) -> bool {
        !self.admits_file(file)
    }

    fn version(&self, commit: &Commit) -> bool {
        self.was_made_in_pause(commit)
    }

    fn files_left<'a>(&self, root: &Path, commit: &'a Commit) -> Option<Vec<&'a str>> {
        self.visible_files(root, commit)
    }
}
