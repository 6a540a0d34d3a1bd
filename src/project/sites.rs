//! The project's folder for each of the very many paths that agents name, most of which lead nowhere.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use foldhash::HashMap;

use super::Projects;
use crate::git::Checkout;
use crate::paths;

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

impl Projects {
    /// The innermost folder that makes a path some project's. Unlike [`Self::place`], it runs no Git and labels nothing.
    pub fn project_folder_of(&self, path: &Path, sites: &mut Sites) -> Option<PathBuf> {
        /// A word with more slashes is no path, and each one would cost a level of recursion.
        const DEEPEST: usize = 64;
        if !path.is_absolute() || path.components().nth(DEEPEST).is_some() {
            return None;
        }
        let site = sites.of(path);
        let rest = path.strip_prefix(&site.path).ok()?;
        let real = PathBuf::from_iter(site.real.join(rest).components());
        let (own, in_main) = match &site.in_checkout {
            Some((root, in_main)) => (Some(root.as_path()), in_main.join(rest)),
            None => {
                let known = self.registry.covering(&real).map(|(_, folder)| folder);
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
