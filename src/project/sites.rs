//! The projects behind the very many paths that agents name, most of which lead nowhere.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use foldhash::HashMap;

use super::Projects;
use super::known::folder_name;
use super::naming::rule_holding;
use super::reserved::Holder;
use crate::event::VisitedFolder;
use crate::git::Checkout;
use crate::paths;
use crate::store::forgotten::project_hash;
use crate::text::same_name;

/// How deep a project is looked for in a folder that is gone, as in `work/acme/api`.
const MISSING_LEVELS: usize = 3;

/// What the disk has said of paths so far. It is meant for one batch of changes.
#[derive(Default)]
pub struct Sites(HashMap<Box<std::ffi::OsStr>, Rc<Site>>);

/// The nearest folder or link that exists, at or above a path.
struct Site {
    path: PathBuf,
    real: PathBuf,
    /// If it is in a checkout: the project's root, and where the site would be in the main checkout.
    in_checkout: Option<(PathBuf, PathBuf)>,
}

impl Sites {
    fn of(&mut self, path: &Path) -> Rc<Site> {
        if let Some(known) = self.0.get(path.as_os_str()) {
            return known.clone();
        }
        let site = match path.parent().map(|parent| (parent, self.of(parent))) {
            // Below what is missing, nothing needs to be looked at.
            Some((parent, site))
                if site.path != parent || !path.symlink_metadata().is_ok_and(|it| !it.is_file()) =>
            {
                site
            }
            _ => {
                let real = paths::resolve(path);
                let checkout = Checkout::containing(&real).filter(|found| !paths::is_home(&found.root));
                let in_checkout = checkout.map(|it| (it.project_root(), it.in_main(&real)));
                Rc::new(Site { path: path.to_owned(), real, in_checkout })
            }
        };
        self.0.insert(path.as_os_str().into(), site.clone());
        site
    }
}

pub fn visit_to(folder: &Path) -> VisitedFolder {
    let name = project_hash(&paths::name(folder)) as u32;
    VisitedFolder { folder: Holder::Tree(folder).hash() as u32, name, doubtful: false }
}

impl Projects {
    /// The folders that may be the project of `path`, other than that of `here`.
    ///
    /// It runs no Git and labels nothing. Nor does it ask what imports have labelled, or a second import would find more.
    pub fn other_folders_of(&self, path: &Path, here: &Path, sites: &mut Sites) -> Vec<PathBuf> {
        /// A word with more slashes is no path, and each one would cost a level of recursion.
        const DEEPEST: usize = 64;
        let is_too_deep =
            |path: &Path| path.as_os_str().len() >= 2 * DEEPEST && path.components().nth(DEEPEST).is_some();
        if !path.is_absolute() || is_too_deep(path) || is_too_deep(here) {
            return Vec::new();
        }
        match self.project_folder_of(path, sites) {
            Some(folder) if self.project_folder_of(here, sites).as_ref() == Some(&folder) => Vec::new(),
            Some(folder) => vec![folder],
            None if paths::is_within(path, here) => Vec::new(),
            None => missing_folders(path, &sites.of(path).path, here),
        }
    }

    /// The hashes of the labels that the project of a file has, or had when it was forgotten.
    pub fn labels_of_file(&self, file: &Path) -> Vec<u64> {
        // Most files are spelt as their project's folder is, and `forget` asks about every edit.
        let file =
            if self.registry.covering(file).is_some() { file.to_owned() } else { paths::resolve(file) };
        let covering = self.registry.covering(&file);
        let is_inner = |top: &&Path| covering.is_none_or(|(_, listed)| paths::is_within(top, listed));
        let trees = file.ancestors().take_while(is_inner).map(Holder::Tree);
        let mut labels = self.registry.reserved().labels_of(trees);
        labels.extend(rule_holding(&self.rules, &[&file]).map(project_hash));
        if let Some(known) = covering.map(|(index, _)| &self.registry.list[index]) {
            labels.push(project_hash(&known.label));
            labels.extend(&known.earlier_labels);
        } else {
            // Version 0.2 kept nothing of a forgotten project's folder, and had named the project after it.
            let is_unclaimed = |name: &String| {
                !self.registry.reserved().has_label(name)
                    && !self.registry.list.iter().any(|known| same_name(&known.label, name))
            };
            let names = file.ancestors().skip(1).map(folder_name).filter(is_unclaimed);
            labels.extend(names.map(|name| project_hash(&name)));
        }
        labels
    }

    /// The innermost folder that makes a path some project's.
    pub fn project_folder_of(&self, path: &Path, sites: &mut Sites) -> Option<PathBuf> {
        let site = sites.of(path);
        let rest = path.strip_prefix(&site.path).ok()?;
        let real = PathBuf::from_iter(site.real.join(rest).components());
        let (own, in_main) = match &site.in_checkout {
            Some((root, in_main)) => (Some(root.as_path()), in_main.join(rest)),
            None => {
                let seen = self.registry.list.iter().filter(|known| !known.is_imported());
                let holding = seen.filter_map(|known| known.checkout_holding(&real));
                let known = holding.max_by_key(|folder| folder.components().count());
                // Any word with a slash would otherwise be a project in a root.
                let plain = || self.roots.plain_folder_of(&real).filter(|folder| folder.is_dir());
                (known.or_else(plain), real.clone())
            }
        };
        let ruled = self.rules.iter().flat_map(|rule| &rule.paths).map(PathBuf::as_path);
        let ruled =
            ruled.filter(|folder| paths::is_within(&real, folder) || paths::is_within(&in_main, folder));
        ruled.chain(own).max_by_key(|folder| folder.components().count()).map(Path::to_owned)
    }
}

/// Nothing tells which of the folders that are gone was a project, so each of the outer ones may have been.
/// `existing` is the nearest folder above `path` that is still there.
fn missing_folders(path: &Path, existing: &Path, here: &Path) -> Vec<PathBuf> {
    let is_missing = |folder: &&Path| *folder != existing && !paths::is_within(here, folder);
    let mut missing = Vec::from_iter(path.ancestors().take_while(is_missing).map(Path::to_owned));
    // An address such as `/api/users` has nothing in common with any real place.
    if missing.last().is_none_or(|outermost| outermost.ancestors().nth(2).is_none()) {
        return Vec::new();
    }
    missing.retain(|folder| folder != path || path.extension().is_none() && !path.is_file());
    // A hidden folder holds a program's own files.
    let visible = missing.into_iter().rev().take_while(|folder| !paths::name(folder).starts_with('.'));
    visible.take(MISSING_LEVELS).collect()
}
