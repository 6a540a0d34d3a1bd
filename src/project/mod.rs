//! Which project a path or a window belongs to.
//!
//! A project is a repository, or a plain folder under a root. It gets a *label* at first sight, which it keeps wherever
//! it goes and which its events are filed under. A rule in the settings files a folder's events under its own name.

mod customers;
mod folders;
mod foreground;
mod identity;
mod known;
mod naming;
mod open_folders;
mod pages;
mod past;
mod path_cache;
mod registry;
mod reserved;
mod sites;
mod titles;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::Result;
use itertools::Itertools;
use jiff::Timestamp;

pub use self::customers::Customers;
use self::folders::{FolderId, Roots};
pub use self::foreground::{Foreground, is_inferred, set_inferred};
pub use self::known::state_errors;
use self::known::{KnownFolder, folder_name};
pub use self::naming::Naming;
use self::naming::rule_holding;
pub use self::path_cache::PathCache;
use self::registry::Registry;
pub use self::registry::forget;
pub use self::sites::{Sites, visit_to};
pub use self::titles::{
    Program, is_terminal, is_workbench, parts as title_parts, shows_folder, stand_in, without_words,
};
use crate::config::{Config, ProjectRule};
use crate::event::{Event, Kind};
use crate::git::Checkout;
use crate::paths;
use crate::store::machines::{LocalProject, LocalProjects};
use crate::store::{Locked, Store};
use crate::text::same_name;

#[derive(Clone)]
pub struct Projects {
    rules: Vec<ProjectRule>,
    roots: Roots,
    ticket_pattern: Option<String>,
    registry: Registry,
    /// The folder that was last classified in this batch, since most events of a history have that of the one before.
    last_placed: Option<PlacedFolder>,
}

#[derive(Clone)]
struct PlacedFolder {
    folder: PathBuf,
    resolved: OnceLock<PathBuf>,
    /// How many projects were known then.
    count: usize,
    place: Placement,
}

/// Where a path lies.
#[derive(Clone, Debug, Default)]
pub struct Placement {
    pub project: Option<String>,
    pub checkout: Option<Checkout>,
}

impl Projects {
    pub fn load(config: &Config, store: &Store) -> Self {
        Self {
            rules: config.settings.project_rules.clone(),
            roots: Roots::new(config),
            ticket_pattern: config.settings.ticket_pattern.clone(),
            registry: Registry::load(store, &config.settings.watch_roots),
            last_placed: None,
        }
    }

    /// The project and checkout of a path. A project not seen before is labelled, but only [`Self::save`] makes that last.
    pub fn place(&mut self, path: &Path) -> Placement {
        if !path.is_absolute() {
            return Placement::default();
        }
        let real = paths::resolve(path);
        // Dotfiles kept in Git would make everything below the home one project.
        let checkout = Checkout::containing(&real)
            .filter(|found| !paths::is_home(&found.root) || self.roots.is_root(&found.root));
        let entry = match &checkout {
            Some(checkout) => Some(self.registry.see_checkout(checkout)),
            None => self.entry_without_git(&real),
        };
        if let Some(index) = entry
            && let Some(rule) = rule_holding(&self.rules, &[&self.registry.list[index].folder])
        {
            self.registry.remember_rule(index, rule);
        }
        let in_main = checkout.as_ref().map(|checkout| checkout.in_main(&real));
        let rule = rule_holding(&self.rules, &[&real, in_main.as_ref().unwrap_or(&real)]);
        let label = entry.map(|index| &*self.registry.list[index].label);
        Placement { project: rule.or(label).map(str::to_owned), checkout }
    }

    /// The registry's entry for a path that is in no checkout: a project that is gone, a bare repository, or a plain folder.
    fn entry_without_git(&mut self, path: &Path) -> Option<usize> {
        let child = self.roots.plain_folder_of(path);
        if let Some((index, folder)) = self.registry.covering(path) {
            let known = &self.registry.list[index];
            let still_holds = if !folder.exists() {
                true
            } else if known.is_plain() {
                let is_outer = child.is_some_and(|child| !paths::is_within(folder, child));
                !is_outer && !self.holds_a_repository(folder)
            } else if folder == known.folder {
                known.folder_id == FolderId::of(folder) || !known.is_left()
            } else {
                // A linked worktree leads nowhere from when its repository is moved until `git worktree repair`.
                folder.join(".git").is_file()
            };
            if still_holds {
                return Some(index);
            }
        }
        let folder = child.filter(|folder| self.roots.is_plain(folder))?;
        Some(self.registry.enter(KnownFolder::new(folder, None)))
    }

    fn holds_a_repository(&self, folder: &Path) -> bool {
        let is_inside =
            |known: &KnownFolder| known.identity.is_some() && paths::is_within(&known.folder, folder);
        self.registry.list.iter().any(|known| is_inside(known) && !known.is_left())
    }

    /// Makes a root that holds no repository a project itself. Only a note written there shows that it is meant as one.
    pub fn adopt_root(&mut self, folder: &Path) {
        if self.roots.is_root(folder) && !paths::is_home(folder) && self.roots.is_plain(folder) {
            self.registry.enter(KnownFolder::new(folder, None));
        }
    }

    /// Gives an event that has a path its project and worktree, unless its source did. Only an event of this
    /// moment gets the branch that is checked out.
    pub fn classify(&mut self, event: &mut Event, is_now: bool) {
        let Some(folder) = folder_of(event) else { return };
        let last = self.last_placed.take().filter(|last| last.folder == folder && last.count == self.count());
        let last = last.unwrap_or_else(|| {
            let place = self.place(folder);
            PlacedFolder { folder: folder.to_owned(), resolved: OnceLock::new(), count: self.count(), place }
        });
        let last = self.last_placed.insert(last);
        let mut place = last.place.clone();
        if !is_now && event.kind().comes_by_hook() && folder.is_absolute() {
            let folder = last.resolved.get_or_init(|| paths::resolve(folder)).clone();
            if rule_holding(&self.rules, &[&folder]).is_none()
                && let Some(label) = self.label_at(&folder, event, &place)
            {
                place = Placement { project: Some(label), checkout: None };
            }
        }
        if let (None, Some(main)) = (&place.checkout, &event.main_checkout) {
            place.project = self.place(main.as_ref()).project;
        }
        event.project = event.project.take().or(place.project);
        if let Some(checkout) = place.checkout {
            event.worktree.get_or_insert_with(|| checkout.root.to_string_lossy().into_owned());
            if is_now && event.branch.is_none() {
                event.branch = checkout.branch();
            }
        }
    }

    /// Makes an event name the repository of its project, for other machines. A rule's name means the same everywhere.
    pub fn name_repository(&self, event: &mut Event) {
        let label = event.project.as_deref().filter(|name| !self.is_rule(name));
        let known = self.registry.list.iter().rfind(|known| Some(&*known.label) == label);
        event.repository = known.map(|known| known.fingerprint(known.origin()).to_string()).into();
    }

    /// What other machines' events are read against.
    pub fn local_projects(&self) -> LocalProjects {
        let local = |known: &KnownFolder| LocalProject {
            label: known.label.clone(),
            fingerprint: known.fingerprint(known.origin()),
            earlier: known.earlier_origins.iter().map(|&origin| known.fingerprint(Some(origin))).collect(),
        };
        LocalProjects(self.registry.list.iter().map(local).collect())
    }

    /// The hashes of the labels under which an event's project was forgotten. It may have another by now.
    pub fn earlier_labels(&self, event: &Event) -> Vec<u64> {
        let own = self.registry.list.iter().filter(|known| Some(&known.label) == event.project.as_ref());
        own.flat_map(|known| known.earlier_labels.iter().copied()).collect()
    }

    /// The label that a name stands for, if it is a project's, a rule's, or that of a folder that a project was in.
    pub fn find(&mut self, name: &str) -> Option<String> {
        if let Some(label) = self.naming().label(name) {
            return Some(label.to_owned());
        }
        // A folder may have been renamed with nothing recorded there since. It is likely to be near where it was.
        let known = self.naming();
        let left = self.registry.latest().into_iter().filter(|known| known.is_left());
        let roots = self.roots.folders.iter().map(PathBuf::as_path);
        let parents = left.filter_map(|known| known.folder.parent()).chain(roots);
        for folder in parents.map(|parent| parent.join(name)).filter(|folder| folder.is_dir()).collect_vec() {
            self.place(&folder);
        }
        self.naming().label(name).filter(|label| known.label(label).is_some()).map(str::to_owned)
    }

    pub fn naming(&self) -> Naming {
        Naming::new(&self.registry, &self.rules)
    }

    /// The main folder of every repository and plain project seen so far, and its project. Some may be gone.
    pub fn repositories(&self) -> Vec<(PathBuf, String)> {
        let with_project = |known: &KnownFolder| {
            (
                known.folder.clone(),
                rule_holding(&self.rules, &[&known.folder]).unwrap_or(&known.label).to_owned(),
            )
        };
        self.registry.latest().into_iter().map(with_project).sorted().collect()
    }

    /// The folders that a checkout's repository has left: it was moved or renamed, or an earlier clone was deleted.
    pub fn earlier_folders(&mut self, checkout: &Checkout) -> Vec<PathBuf> {
        let index = self.registry.see_checkout(checkout);
        let present = &self.registry.list[index];
        let is_earlier = |known: &&KnownFolder| {
            known.label == present.label && known.folder != present.folder && known.is_left()
        };
        self.registry.list.iter().filter(is_earlier).map(|known| known.folder.clone()).collect()
    }

    /// When a checkout's repository was made, if an unrelated one had its folder before. Under a rule that names the
    /// folder, only the time tells their events apart.
    pub fn took_over_at(&mut self, checkout: &Checkout) -> Option<Timestamp> {
        let index = self.registry.see_checkout(checkout);
        let present = &self.registry.list[index];
        let was_there =
            |known: &KnownFolder| known.label != present.label && paths::same(&known.folder, &present.folder);
        if self.registry.list.iter().any(was_there) { present.born() } else { None }
    }

    /// Whether `name`, said in `folder`, means the project there although it is another's label. So it does if the
    /// project's folder is called that and the other has left every folder of the name, as after an unrelated `api`
    /// replaced the first.
    pub fn is_called_here(&mut self, name: &str, folder: &Path) -> bool {
        self.place(folder);
        let has_the_name = |known: &KnownFolder| same_name(&folder_name(&known.folder), name);
        let is_still_there =
            |known: &KnownFolder| same_name(&known.label, name) && has_the_name(known) && !known.is_left();
        let here = self.registry.covering(&paths::resolve(folder));
        here.is_some_and(|(index, _)| has_the_name(&self.registry.list[index]))
            && !self.registry.list.iter().any(is_still_there)
    }

    /// Whether a stored event may be filed under `project` in place of `label`.
    ///
    /// A project's own label was given with the project in sight. The event's path or title may by now lead to an
    /// unrelated one, so only a rule overrides it, and not once another project has taken its folder. But a plain
    /// folder gives up its events to a project inside it.
    pub fn may_refile(&self, label: &str, project: &str) -> bool {
        let has_label = |known: &&KnownFolder| same_name(&known.label, label);
        match self.registry.list.iter().rfind(has_label) {
            None => return self.is_rule(project) || !self.registry.reserved().has_label(label),
            Some(known) if known.is_imported() => return self.is_rule(project),
            Some(_) => {}
        }
        let holds_project = |outer: &KnownFolder| {
            let mut inner = self.registry.list.iter().filter(|inner| inner.label == project);
            outer.is_plain()
                && inner.any(|inner| inner.is_plain() && paths::is_within(&inner.folder, &outer.folder))
        };
        let mut labelled = self.registry.latest().into_iter().filter(has_label);
        labelled.any(|known| self.is_rule(project) || holds_project(known))
    }

    pub fn is_rule(&self, name: &str) -> bool {
        self.rules.iter().any(|rule| same_name(&rule.name, name))
    }

    /// Grows when a project is seen in a new folder.
    pub fn count(&self) -> usize {
        self.registry.list.len()
    }

    pub fn rules(&self) -> &[ProjectRule] {
        &self.rules
    }

    pub fn roots(&self) -> &[PathBuf] {
        &self.roots.folders
    }

    /// Begins a batch, and takes in the labels that other processes have given since the last.
    pub fn refresh(&mut self) {
        self.last_placed = None;
        self.registry.refresh();
    }

    /// `stored` are the projects under which events are about to be stored.
    pub fn save(&mut self, locked: &Locked, stored: &[&str]) -> Result<()> {
        self.last_placed = None;
        self.registry.save(locked, stored)
    }
}

/// The folder whose project is an event's. A changed file belongs where it lies, even if it is a link to somewhere else.
pub fn folder_of(event: &Event) -> Option<&Path> {
    let path = Path::new(event.path.as_deref().or(event.worktree.as_deref())?);
    Some(if event.kind() == Kind::FileChange { path.parent().unwrap_or(path) } else { path })
}

/// Whether a `project` argument is a path, such as `.` or `~/code/parser`, and not a name.
pub fn is_path(project: &str) -> bool {
    let path = Path::new(project);
    path.is_absolute() || ["~", ".", ".."].iter().any(|start| path.starts_with(start))
}
