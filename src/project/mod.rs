//! Which project a path or a window belongs to.
//!
//! A project is a repository, or a plain folder under a root. It gets a *label* at first sight, which it keeps wherever
//! it goes and which its events are filed under. A rule in the settings files a folder's events under its own name.

mod folders;
mod homes;
mod marks;
mod naming;
mod pages;
mod past;
mod path_cache;
mod recognise;
mod registry;
mod remotes;
mod retired;
mod titles;
mod windows;

use std::path::{Path, PathBuf};

use anyhow::Result;

use self::folders::{FolderId, Roots};
use self::homes::Home;
pub use self::homes::state_errors;
pub use self::naming::Naming;
pub use self::path_cache::PathCache;
use self::registry::Registry;
pub use self::registry::forget;
pub use self::titles::{is_terminal, is_workbench, parts as title_parts, shows_folder};
pub use self::windows::{Claims, Foreground, Program, Trail, stand_in};
use crate::config::{Config, ProjectRule};
use crate::event::{Event, Kind};
use crate::git::Checkout;
use crate::paths;
use crate::store::{Locked, Store};

#[derive(Clone)]
pub struct Projects {
    rules: Vec<ProjectRule>,
    roots: Roots,
    ticket_pattern: Option<String>,
    registry: Registry,
}

/// Where a path lies.
#[derive(Clone, Debug, Default)]
pub struct Place {
    pub project: Option<String>,
    pub checkout: Option<Checkout>,
}

impl Projects {
    pub fn load(config: &Config, store: &Store) -> Self {
        Self {
            rules: config.settings.project_rules.clone(),
            roots: Roots::new(config),
            ticket_pattern: config.settings.ticket_pattern.clone(),
            registry: Registry::load(store),
        }
    }

    /// The project and checkout of a path. A project not seen before is labelled, but only [`Self::save`] makes that last.
    pub fn place(&mut self, path: &Path) -> Place {
        if !path.is_absolute() {
            return Place::default();
        }
        let real = paths::resolve(path);
        // Dotfiles kept in Git would make everything below the home one project.
        let checkout = Checkout::containing(&real)
            .filter(|found| !is_home_folder(&found.root) || self.roots.is_root(&found.root));
        let home = match &checkout {
            Some(checkout) => Some(self.registry.home_of_checkout(checkout)),
            None => self.home_without_git(&real),
        };
        if let Some(index) = home
            && let Some(rule) = rule_holding(&self.rules, &[&self.registry.homes[index].folder])
        {
            self.registry.remember_rule(index, rule);
        }
        let in_main = checkout.as_ref().map(|checkout| checkout.in_main(&real));
        let rule = rule_holding(&self.rules, &[&real, in_main.as_ref().unwrap_or(&real)]);
        let label = home.map(|index| &*self.registry.homes[index].label);
        Place { project: rule.or(label).map(str::to_owned), checkout }
    }

    /// The home of a path that is in no checkout: a project that is gone, a bare repository, or a plain folder.
    fn home_without_git(&mut self, path: &Path) -> Option<usize> {
        let child = self.roots.child_holding(path);
        if let Some((index, folder)) = self.registry.covering(path) {
            let home = &self.registry.homes[index];
            let still_holds = if !folder.exists() {
                true
            } else if home.is_plain() {
                let is_outer = child.is_some_and(|child| !paths::is_within(folder, child));
                !is_outer && !self.holds_a_repository(folder)
            } else {
                folder == home.folder && (home.folder_id == FolderId::of(folder) || !home.is_left())
            };
            if still_holds {
                return Some(index);
            }
        }
        let folder = child.filter(|folder| self.roots.is_plain(folder))?;
        Some(self.registry.home_of_plain_folder(folder))
    }

    fn holds_a_repository(&self, folder: &Path) -> bool {
        let is_inside = |home: &Home| home.marks.is_some() && paths::is_within(&home.folder, folder);
        self.registry.homes.iter().any(|home| is_inside(home) && !home.is_left())
    }

    /// Makes a root that holds no repository a project itself. Only a note written there shows that it is meant as one.
    pub fn adopt_root(&mut self, folder: &Path) {
        if self.roots.is_root(folder) && !is_home_folder(folder) && self.roots.is_plain(folder) {
            self.registry.home_of_plain_folder(folder);
        }
    }

    /// Gives an event that has a path its project and worktree, unless its source did. Only an event of this
    /// moment gets the branch that is checked out.
    pub fn classify(&mut self, event: &mut Event, is_now: bool) {
        let Some(path) = event.path.as_deref().or(event.worktree.as_deref()).map(Path::new) else { return };
        let place = match event.kind() {
            // A changed file belongs where it lies, even if it is a symlink to somewhere else.
            Kind::FileChange => self.place(path.parent().unwrap_or(path)),
            Kind::Command | Kind::AgentTurn | Kind::AgentCommand if !is_now => {
                self.place_at(path, event.time())
            }
            _ => self.place(path),
        };
        event.project = event.project.take().or(place.project);
        if let Some(checkout) = place.checkout {
            event.worktree.get_or_insert_with(|| checkout.root.to_string_lossy().into_owned());
            if is_now && event.branch.is_none() {
                event.branch = checkout.branch();
            }
        }
    }

    /// The label that a name stands for, if it is a project's, a rule's, or that of a folder that a project was in.
    pub fn find(&mut self, name: &str) -> Option<String> {
        if let Some(label) = self.naming().label(name) {
            return Some(label.to_owned());
        }
        // A folder may have been renamed with nothing recorded there since. It is likely to be near where it was.
        let known = self.naming();
        let left = self.registry.holders().into_iter().filter(|home| home.is_left());
        let parents =
            left.filter_map(|home| home.folder.parent()).chain(self.roots.folders.iter().map(|root| &**root));
        let folders: Vec<_> =
            parents.map(|parent| parent.join(name)).filter(|folder| folder.is_dir()).collect();
        for folder in &folders {
            self.place(folder);
        }
        self.naming().label(name).filter(|label| known.label(label).is_some()).map(str::to_owned)
    }

    pub fn naming(&self) -> Naming {
        Naming::new(&self.registry, &self.rules)
    }

    /// The main folder of every repository and plain project seen so far, and its project. Some may be gone.
    pub fn repositories(&self) -> Vec<(PathBuf, String)> {
        let mut repositories = Vec::new();
        for home in self.registry.holders() {
            let project = rule_holding(&self.rules, &[&home.folder]).unwrap_or(&home.label);
            repositories.push((home.folder.clone(), project.to_owned()));
        }
        repositories.sort();
        repositories
    }

    /// Grows when a project is seen in a new folder.
    pub fn count(&self) -> usize {
        self.registry.homes.len()
    }

    pub fn rules(&self) -> &[ProjectRule] {
        &self.rules
    }

    pub fn roots(&self) -> &[PathBuf] {
        &self.roots.folders
    }

    /// Takes in the labels that other processes have given since.
    pub fn refresh(&mut self, store: &Store) {
        self.registry.refresh(store);
    }

    pub fn save(&mut self, locked: &Locked) -> Result<()> {
        self.registry.save(locked)
    }
}

/// The name in the rule with the longest path that holds one of `candidates`. Of equals, the first rule wins.
fn rule_holding<'a>(rules: &'a [ProjectRule], candidates: &[&PathBuf]) -> Option<&'a str> {
    let all = rules.iter().rev().flat_map(|rule| rule.paths.iter().map(move |folder| (folder, &*rule.name)));
    let holding = all.filter(|(folder, _)| candidates.iter().any(|path| paths::is_within(path, folder)));
    holding.max_by_key(|(folder, _)| folder.components().count()).map(|(_, name)| name)
}

fn is_home_folder(folder: &Path) -> bool {
    paths::home().is_some_and(|home| paths::same(folder, &paths::resolve(&home)))
}

/// Whether a `project` argument is a path, such as `.` or `~/code/parser`, and not a name.
pub fn is_path(project: &str) -> bool {
    let path = Path::new(project);
    path.is_absolute() || ["~", ".", ".."].iter().any(|start| path.starts_with(start))
}
