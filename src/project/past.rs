//! Which project a folder had earlier: the folder may be gone since, or hold another repository.

use std::path::Path;

use super::identity::Remote;
use super::known::{FolderDepth, KnownFolder};
use super::reserved::Holder;
use super::{Placement, Projects};
use crate::event::{Event, Kind};
use crate::git::Address;
use crate::paths;
use crate::text::{is_among, same_name};

/// The folders that hold the homes, on any system.
const HOMES: &str = "home Users";

impl Projects {
    /// The label that an event's folder had at the event's time, if that may not be `today`'s.
    ///
    /// Some clients note the folder's `origin`. Nothing else tells apart two containers that had `/workspaces/app`.
    pub(super) fn label_at(&mut self, folder: &Path, event: &Event, today: &Placement) -> Option<String> {
        let address = event.origin.as_ref().map(|url| Address::parse(url, folder));
        let origin = address.as_ref().map(Remote::at);
        let is_missing = folder.try_exists().is_ok_and(|exists| !exists);
        let covering = if today.project.is_some() { self.registry.covering(folder) } else { None };
        if is_missing && let Some((top, depth)) = self.forgotten_around(folder, covering.map(|(_, top)| top))
        {
            return Some(self.import(top, depth, origin));
        }
        // A command has its session's branch wherever it runs, and a home that is kept in Git holds other projects.
        let was_in_repository = event.kind() == Kind::AgentTurn
            && (event.branch.is_some() || origin.is_some())
            && !is_home(folder);
        let Some((index, top)) = covering else {
            if !is_missing || today.project.is_some() {
                return None;
            }
            let top = self.above_hidden_folder(folder).or_else(|| clone_holding(folder, address.as_ref()?));
            let top = top.unwrap_or(folder);
            // Any other folder may have been an old home or drive that held many projects.
            let is_one_project =
                self.roots.child_holding(top).is_some() || was_in_repository && top == folder;
            let depth = if is_one_project { FolderDepth::WholeTree } else { FolderDepth::FolderAlone };
            return Some(self.import(top, depth, origin));
        };
        let top = top.to_owned();
        if was_in_repository && is_missing && self.registry.widen(index) {
            self.last_placed = None;
        }
        let known = self.registry.list[index].clone();
        let came_later = |known: &KnownFolder| known.born().is_some_and(|born| event.time() < born);
        let has_other_origin = origin.is_some_and(|origin| !self.registry.has_origin(&known.label, origin));
        if has_other_origin && let Some(depth) = known.imported {
            let clone = address.and_then(|address| clone_holding(folder, &address));
            let inner = clone.filter(|clone| paths::is_below(clone, &known.folder));
            return Some(self.import(inner.unwrap_or(&known.folder), depth, origin));
        }
        if has_other_origin && known.origin().is_some() && (came_later(&known) || known.is_left()) {
            return Some(self.import(folder, FolderDepth::FolderAlone, origin));
        }
        if came_later(&known) {
            let mut there =
                self.registry.list.iter().filter(|other| paths::same(&other.folder, &known.folder));
            let label = match there.clone().rfind(|other| !came_later(other)) {
                Some(then) => then.label.clone(),
                None if self.had_another_label(&known) => {
                    self.import(&known.folder, FolderDepth::WholeTree, origin)
                }
                None => there.next()?.label.clone(),
            };
            return (label != known.label).then_some(label);
        }
        // A repository inside another one was deleted.
        (is_missing && !top.exists() && today.checkout.is_some()).then_some(known.label)
    }

    /// The innermost forgotten project that was or held `folder`, unless the `listed` one lies inside it.
    fn forgotten_around<'a>(
        &self,
        folder: &'a Path,
        listed: Option<&Path>,
    ) -> Option<(&'a Path, FolderDepth)> {
        let is_inner = |top: &&Path| listed.is_none_or(|listed| !paths::is_within(listed, top));
        let was_forgotten = |holder| !self.registry.reserved().labels_of([holder]).is_empty();
        if is_inner(&folder) && was_forgotten(Holder::Folder(folder)) {
            return Some((folder, FolderDepth::FolderAlone));
        }
        let top = folder.ancestors().take_while(is_inner).find(|top| was_forgotten(Holder::Tree(top)))?;
        Some((top, FolderDepth::WholeTree))
    }

    /// The project that kept `folder` in a hidden folder, as `repo` does its worktree `repo/.worktrees/1`, if both are
    /// gone. The hidden folders of a home belong to programs.
    fn above_hidden_folder<'a>(&self, folder: &'a Path) -> Option<&'a Path> {
        let hidden = folder.ancestors().filter(|inner| paths::name(inner).starts_with('.'));
        let owners = hidden.filter_map(Path::parent);
        owners.filter(|above| !above.exists() && !is_home(above) && !self.roots.is_root(above)).last()
    }

    /// Whether a forgotten project other than this one had its folder.
    fn had_another_label(&self, known: &KnownFolder) -> bool {
        let holders = [Holder::Tree(&known.folder), Holder::Folder(&known.folder)];
        self.registry.reserved().labels_of(holders).iter().any(|label| !known.earlier_labels.contains(label))
    }

    fn import(&mut self, folder: &Path, depth: FolderDepth, origin: Option<Remote>) -> String {
        let index = self.registry.enter(KnownFolder::imported(folder, depth, origin));
        self.registry.list[index].label.clone()
    }
}

fn is_home(folder: &Path) -> bool {
    folder == "/root" || folder.parent().is_some_and(|homes| is_among(HOMES, &paths::name(homes)))
}

/// The lost folder that is or holds `folder`, and has the name that `git clone` gives a clone of `origin`.
fn clone_holding<'a>(folder: &'a Path, origin: &Address) -> Option<&'a Path> {
    let owner_and_name = origin.owner_and_name();
    let name = owner_and_name.rsplit('/').next()?;
    let mut lost = folder.ancestors().take_while(|above| !above.exists() && !is_home(above));
    lost.find(|above| same_name(&paths::name(above), name))
}
