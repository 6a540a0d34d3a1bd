//! The folders that an editor's or a terminal's title can name, and finding the one that it does.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::{Projects, titles};
use crate::git::Checkout;
use crate::paths::{self, foreign};
use crate::text::same_name;

/// A folder that an editor or a terminal can have open.
pub struct OpenFolder {
    pub folder: PathBuf,
    pub project: String,
    name: String,
}

#[derive(Default)]
pub struct OpenFolders {
    /// The most recently used first, which decides between a project's folders of one name.
    pub all: Vec<OpenFolder>,
    /// How many projects were known when they were listed. `None` means that they must be listed again.
    listed_for: Option<usize>,
}

impl OpenFolders {
    pub fn expire(&mut self) {
        self.listed_for = None;
    }

    /// Lists the rules' folders and every checkout, unless nothing has changed.
    pub fn refresh(&mut self, projects: &mut Projects) {
        if self.listed_for == Some(projects.count()) {
            return;
        }
        let mut folders: Vec<_> = projects.rules().iter().flat_map(|rule| rule.paths.clone()).collect();
        for (root, _) in projects.repositories() {
            let checkouts = Checkout::at(&root).map(|main| main.worktrees()).unwrap_or_default();
            folders.extend(checkouts.into_iter().map(|checkout| checkout.root));
            folders.push(root);
        }
        // Folders that are gone come last, so that a repository that was moved is found where it is now.
        folders.sort_by_cached_key(|folder| (!folder.exists(), folder.clone()));
        folders.dedup();
        self.all.clear();
        for folder in folders {
            if let Some(project) = projects.place(&folder).project {
                self.all.push(OpenFolder { project, name: paths::name(&folder).into_owned(), folder });
            }
        }
        self.listed_for = Some(projects.count());
    }

    /// The folders that a title may show, one for each project. A single one becomes the most recently used.
    pub fn shown_in(&mut self, title: &str, process: &str, roots: &[PathBuf]) -> Vec<&OpenFolder> {
        let mut places = self.places_in(title, process, roots);
        // A folder that is gone is no rival to one that is there.
        if places.len() > 1 && places.iter().any(|&place| self.all[place].folder.exists()) {
            places.retain(|&place| self.all[place].folder.exists());
        }
        places = places.into_iter().unique_by(|&place| &self.all[place].project).collect();
        if let [place] = &mut places[..] {
            self.all[..=*place].rotate_right(1);
            *place = 0;
        }
        places.into_iter().map(|place| &self.all[place]).collect()
    }

    /// By a whole path, else by a part of the title that is a folder's name, else by a folder in some other path.
    fn places_in(&self, title: &str, process: &str, roots: &[PathBuf]) -> Vec<usize> {
        let parts = titles::parts(title, process);
        let mut elsewhere = Vec::new();
        for &part in &parts {
            if let Some(written) = titles::path_in(part) {
                let path = paths::expand(Path::new(written), Path::new("/"));
                if let Some(index) = self.holding(&path) {
                    return vec![index];
                }
                // `~/code` is the root here, not a repository called `code`.
                if roots.iter().any(|root| paths::is_within(&path, root) || paths::is_within(root, &path)) {
                    continue;
                }
            }
            elsewhere.push(part);
        }
        let folders_elsewhere = elsewhere.iter().flat_map(|part| part.rsplit(foreign::SEPARATORS));
        let names = parts.iter().copied().chain(folders_elsewhere);
        let called = |name| Vec::from_iter(self.all.iter().positions(|open| same_name(&open.name, name)));
        names.map(called).find(|places| !places.is_empty()).unwrap_or_default()
    }

    /// The innermost folder that holds a path.
    fn holding(&self, path: &Path) -> Option<usize> {
        let holders = self.all.iter().enumerate().filter(|(_, open)| paths::is_within(path, &open.folder));
        holders.max_by_key(|(_, open)| open.folder.components().count()).map(|(index, _)| index)
    }
}
