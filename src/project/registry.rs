//! The labels of this machine's projects. A folder gets that of the project which it turns out to be, else a new one.
//!
//! Any process may be the first to see a project, and sees it before it takes the lock. So if another process has
//! saved in the meantime, the entries that are new are entered again into what that one saved.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::Result;
use itertools::Itertools;

use super::identity::{Remote, RepositoryIdentity};
use super::known::{self, FolderDepth, KnownFolder, folder_name, storable};
use super::reserved::{Holder, Reserved};
use crate::fs::Stamp;
use crate::git::Checkout;
use crate::paths;
use crate::store::forgotten::{Forgotten, project_hash};
use crate::store::{Locked, Store};
use crate::text::same_name;

/// Agents make a worktree for each task, and the list is read by every hook.
const MAX_WORKTREES: usize = 50;

#[derive(Clone)]
pub struct Registry {
    /// The oldest first, and the imported ones before all. Of two in one folder, the later one holds it.
    pub list: Vec<KnownFolder>,
    /// It is read only when a new or a missing folder needs a label.
    reserved: OnceLock<Reserved>,
    roots: Vec<PathBuf>,
    store: Store,
    stamp: Option<Stamp>,
    is_changed: bool,
}

impl Registry {
    pub fn load(store: &Store, roots: &[PathBuf]) -> Self {
        let mut registry = Self::read(store, roots);
        // Version 0.2's repositories can be read only while they are still where its list has them, so even a reader
        // saves them. If the lock is busy or the disk is read-only, the next process does.
        if registry.is_changed
            && let Ok(locked) = store.lock(Duration::ZERO)
        {
            let _ = registry.save(&locked, &[]);
        }
        registry
    }

    /// Recording matters more than the names, so it goes on without a list that cannot be read.
    fn read(store: &Store, roots: &[PathBuf]) -> Self {
        let stamp = known::stamp(store);
        // Without its stamp, it is read again before anything is saved in its place.
        let (mut list, stamp) = known::load(store).map_or((Vec::new(), None), |list| (list, stamp));
        let mut is_changed = stamp.is_none() && !list.is_empty();
        for known in &mut list {
            let id = known.folder_id.map(|id| id.completed(&known.folder));
            is_changed |= id != known.folder_id;
            known.folder_id = id;
        }
        let (roots, store) = (roots.to_vec(), store.clone());
        Self { list, reserved: OnceLock::new(), roots, store, stamp, is_changed }
    }

    /// Takes in what other processes have saved.
    pub fn refresh(&mut self) {
        if known::stamp(&self.store) == self.stamp {
            return;
        }
        let outdated = std::mem::replace(self, Self::read(&self.store, &self.roots));
        let (imported, seen): (Vec<_>, Vec<_>) =
            outdated.list.into_iter().filter(|known| known.is_unsaved).partition(KnownFolder::is_imported);
        for new in seen.into_iter().chain(imported.into_iter().rev()) {
            self.enter(new);
        }
    }

    /// `stored` are the projects under which events are about to be stored.
    pub fn save(&mut self, locked: &Locked, stored: &[&str]) -> Result<()> {
        if !self.is_changed && !self.list.iter().any(|known| known.is_unsaved && known.may_be_saved(stored)) {
            return Ok(());
        }
        self.refresh();
        let list = self.list.iter().filter(|known| known.may_be_saved(stored));
        known::save(locked, list.cloned().collect())?;
        for known in &mut self.list {
            known.is_unsaved = !known.may_be_saved(stored);
        }
        self.stamp = known::stamp(locked.store);
        self.is_changed = false;
        Reserved::drop_sealed_names(locked)
    }

    pub fn remember_rule(&mut self, index: usize, rule: &str) {
        if !self.list[index].rules.iter().any(|known| known == rule) {
            self.list[index].rules.push(rule.to_owned());
            self.is_changed = true;
        }
    }

    /// Makes an entry that stood for an imported folder alone stand for all below it. Returns whether it was one.
    pub fn widen(&mut self, index: usize) -> bool {
        let known = &mut self.list[index];
        let was_alone = known.imported == Some(FolderDepth::FolderAlone);
        if was_alone {
            known.imported = Some(FolderDepth::WholeTree);
            self.is_changed = true;
        }
        was_alone
    }

    /// The entries that were seen on the disk and whose folders no other has taken since, the oldest first.
    pub fn latest(&self) -> Vec<&KnownFolder> {
        let seen = self.list.iter().rev().filter(|known| !known.is_imported());
        let mut latest = Vec::from_iter(seen.unique_by(|known| paths::key(&known.folder)));
        latest.reverse();
        latest
    }

    /// The index of the latest entry for exactly this folder.
    fn latest_at(&self, folder: &Path) -> Option<usize> {
        let folder = storable(folder);
        self.list.iter().rposition(|known| paths::same(&known.folder, &folder))
    }

    /// The index of the latest entry with the innermost folder or worktree that holds `path`, and that folder.
    pub fn covering(&self, path: &Path) -> Option<(usize, &Path)> {
        let entries = self.list.iter().enumerate();
        let holding = entries.filter_map(|(index, known)| Some((index, known.checkout_holding(path)?)));
        holding.max_by_key(|(_, folder)| folder.components().count())
    }

    /// The index of the entry for a checkout's repository.
    pub fn see_checkout(&mut self, checkout: &Checkout) -> usize {
        let folder = checkout.project_root();
        let main = if folder == checkout.root { None } else { Checkout::at(&folder) };
        let main = main.as_ref().unwrap_or(checkout);
        let index = match self.latest_at(&folder).filter(|&index| self.list[index].is_current(main)) {
            Some(index) => index,
            None => {
                let new = KnownFolder::new(&folder, Some(RepositoryIdentity::examine(main)));
                self.update_earlier_clones(&new);
                self.enter(new)
            }
        };
        let known = &mut self.list[index];
        let root = storable(&checkout.root);
        if known.checkout_holding(&root).is_none() {
            known.worktrees.push(root);
            known.worktrees.drain(..known.worktrees.len().saturating_sub(MAX_WORKTREES));
            self.is_changed = true;
        }
        index
    }

    /// The clones that `new` is about to be compared with may have been pointed elsewhere since they were last seen. One
    /// that was shallow, or for which Git was too slow, may tell its first commit by now.
    fn update_earlier_clones(&mut self, new: &KnownFolder) {
        let listed = self.latest_at(&new.folder).filter(|&index| self.list[index].has_become(new));
        let Some(own) = listed.map(|index| &self.list[index]).or_else(|| self.same_project(new)) else {
            return;
        };
        let earlier = &self.list[..listed.unwrap_or(self.list.len())];
        let mut outdated = Vec::new();
        for known in earlier.iter().filter(|known| known.label == own.label && !known.is_left()) {
            let may_tell_more =
                |checkout: &Checkout| new.is_better_known_than(known) || !known.is_current(checkout);
            outdated.extend(Checkout::at(&known.folder).filter(may_tell_more));
        }
        for checkout in outdated.iter().filter(|checkout| !paths::same(&checkout.root, &new.folder)) {
            self.enter(KnownFolder::new(&checkout.root, Some(RepositoryIdentity::examine(checkout))));
        }
    }

    /// Gives a folder its label, and lists it unless it is listed. Returns its entry's index.
    pub fn enter(&mut self, new: KnownFolder) -> usize {
        let is_listed =
            |known: &KnownFolder| paths::same(&known.folder, &new.folder) && known.has_become(&new);
        // On the disk a folder holds one thing, but imports may name several that had it.
        let listed = if new.is_imported() {
            self.list.iter().rposition(is_listed)
        } else {
            self.latest_at(&new.folder).filter(|&index| is_listed(&self.list[index]))
        };
        let Some(index) = listed else { return self.add(new) };
        let known = &self.list[index];
        let Some(identity) = &new.identity else { return index };
        match known.identity.as_ref().filter(|before| !before.is_empty) {
            Some(_) if new.is_imported() => return index,
            // A later clone that is pointed elsewhere becomes a project of its own: that is how a template is used.
            Some(before) if before.is_repointed(identity) && self.is_later_clone(index) => {
                self.list[index].leave_origin();
                return self.add(new);
            }
            Some(_) => {}
            // Until it had an origin or a first commit, nothing showed which project it would be.
            None => {
                if let Some(same) = self.same_project(&new) {
                    self.list[index].label = same.label.clone();
                }
                let earlier_labels = self.reserved().labels_of(new.holders_to_look_up());
                self.list[index].earlier_labels.extend(earlier_labels);
            }
        }
        let known = &mut self.list[index];
        if known.origin().map(|origin| origin.address) != identity.origin.map(|origin| origin.address) {
            known.leave_origin();
        }
        known.identity = new.identity;
        self.is_changed = true;
        index
    }

    /// A copy may keep the time at which its original was made. Unlike a move, it leaves the original in its place.
    fn is_later_clone(&self, index: usize) -> bool {
        let this = &self.list[index];
        let mut earlier = self.list[..index].iter().filter(|other| other.label == this.label);
        earlier.any(|other| {
            other.born().is_some()
                && (other.born() != this.born() || other.folder != this.folder && !other.is_left())
        })
    }

    fn add(&mut self, mut new: KnownFolder) -> usize {
        if let Some(same) = self.same_project(&new) {
            new.label = same.label.clone();
            new.earlier_labels = same.earlier_labels.clone();
        } else {
            new.earlier_labels = self.reserved().labels_of(new.holders_to_look_up());
            new.label = self.label_for(&new);
            // Version 0.2 reserved no label, so a project that it forgot gets its own again.
            let label = project_hash(&new.label);
            if !new.earlier_labels.contains(&label)
                && Forgotten::load(&self.store).projects().contains(&label)
            {
                new.earlier_labels.push(label);
            }
        }
        let index = if new.is_imported() { 0 } else { self.list.len() };
        self.list.insert(index, new);
        index
    }

    fn same_project(&self, new: &KnownFolder) -> Option<&KnownFolder> {
        // An entry of which little is known stands for its repository only until another tells more.
        let is_superseded = |known: &KnownFolder| {
            self.list.iter().any(|other| other.label == known.label && other.is_better_known_than(known))
        };
        self.list.iter().rfind(|known| known.is_same_project(new) && !is_superseded(known))
    }

    /// The first label that its folder suggests, and that no other project has or had.
    fn label_for(&self, new: &KnownFolder) -> String {
        let is_called = |known: &KnownFolder, label: &str| {
            same_name(&folder_name(&known.folder), label) && known.folder != new.folder && !known.is_left()
        };
        let is_free = |label: &String| {
            if self.list.iter().any(|known| same_name(&known.label, label)) {
                return false;
            }
            if self.reserved().has_label(label) {
                return new.earlier_labels.contains(&project_hash(label));
            }
            // A repository that has not been seen yet has a better claim to its name than a folder that is gone.
            let is_awaited = new.is_imported() && self.roots.iter().any(|root| root.join(label).is_dir());
            !is_awaited && !self.list.iter().any(|known| is_called(known, label))
        };
        labels_suggested_by(&new.folder).find(is_free).expect("the numbered labels do not end")
    }

    /// Whether the project of this label has or had this origin.
    pub fn has_origin(&self, label: &str, origin: Remote) -> bool {
        self.list.iter().any(|known| known.label == label && known.has_origin(origin))
    }

    pub fn reserved(&self) -> &Reserved {
        self.reserved.get_or_init(|| Reserved::load(&self.store))
    }
}

/// The folder's name, then that with more and more parents, then with a number.
fn labels_suggested_by(folder: &Path) -> impl Iterator<Item = String> {
    let mut parents = folder.ancestors().skip(1).filter_map(Path::file_name);
    let with_parent = move |label: &String| Some(format!("{}/{label}", parents.next()?.to_string_lossy()));
    let numbered = (2..).map(move |number| format!("{}-{number}", folder_name(folder)));
    std::iter::successors(Some(folder_name(folder)), with_parent).chain(numbered)
}

/// Drops from the list every folder that `is_forgotten` picks by its path and its project's label. Only hashes stay,
/// by which it is barred if it is seen or imported again.
pub fn forget(locked: &Locked, is_forgotten: impl Fn(&Path, &str) -> bool) -> Result<()> {
    let mut kept = Vec::new();
    let mut reserved = Reserved::default();
    for mut known in known::load(locked.store).unwrap_or_default() {
        let labels = [&known.earlier_labels[..], &[project_hash(&known.label)]].concat();
        if is_forgotten(&known.folder, &known.label) {
            known.holders().into_iter().for_each(|holder| reserved.add(holder, &labels));
            continue;
        }
        known.rules.retain(|rule| !is_forgotten(&known.folder, rule));
        for worktree in known.worktrees.extract_if(.., |root| is_forgotten(root, &known.label)) {
            reserved.add(Holder::Tree(&worktree), &labels);
        }
        kept.push(known);
    }
    reserved.append(locked)?;
    // The list is saved last and always, since its stamp is what tells other processes to read both files again.
    known::save(locked, kept)
}
