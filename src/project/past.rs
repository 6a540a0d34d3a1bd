//! Which project a folder had earlier: the folder may be gone since, or hold another repository.

use std::path::Path;

use jiff::Timestamp;

use super::identity::Remote;
use super::known::{FolderDepth, KnownFolder};
use super::reserved::Holder;
use super::{Placement, Projects};
use crate::paths;
use crate::text::is_among;

/// The folders that hold the homes, on any system.
const HOMES: &str = "home Users";

impl Projects {
    /// The label that a folder had at `time`, if that may not be `today`'s.
    ///
    /// Some clients note the folder's `origin`. Nothing else tells apart two containers that had `/workspaces/app`.
    pub(super) fn label_at(
        &mut self,
        folder: &Path,
        time: Timestamp,
        origin: Option<Remote>,
        today: &Placement,
    ) -> Option<String> {
        let is_missing = folder.try_exists().is_ok_and(|exists| !exists);
        let covering = if today.project.is_some() { self.registry.covering(folder) } else { None };
        if is_missing && let Some(forgotten) = self.forgotten_tree(folder, covering.map(|(_, top)| top)) {
            return Some(self.import(forgotten, FolderDepth::WholeTree, origin));
        }
        let Some((index, top)) = covering else {
            let folder = self.above_hidden_folder(folder).unwrap_or(folder);
            // Outside the roots, the folder may have been an old home or drive that held many projects.
            let is_under_a_root = self.roots.child_holding(folder).is_some();
            let depth = if is_under_a_root { FolderDepth::WholeTree } else { FolderDepth::FolderAlone };
            return (is_missing && today.project.is_none()).then(|| self.import(folder, depth, origin));
        };
        let known = self.registry.list[index].clone();
        let came_later = |known: &KnownFolder| known.born().is_some_and(|born| time < born);
        let has_other_origin = origin.is_some_and(|origin| !self.registry.has_origin(&known.label, origin));
        if has_other_origin && let Some(depth) = known.imported {
            return Some(self.import(&known.folder, depth, origin));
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

    /// The innermost forgotten project that held `folder`, unless the `listed` one lies inside it.
    fn forgotten_tree<'a>(&self, folder: &'a Path, listed: Option<&Path>) -> Option<&'a Path> {
        let is_inner = |top: &&Path| listed.is_none_or(|listed| !paths::is_within(listed, top));
        let was_forgotten = |top: &&Path| !self.registry.reserved().labels_of([Holder::Tree(top)]).is_empty();
        folder.ancestors().take_while(is_inner).find(was_forgotten)
    }

    /// The project that kept `folder` in a hidden folder, as `repo` does its worktree `repo/.worktrees/1`, if both are
    /// gone. The hidden folders of a home belong to programs, and a folder that was forgotten by itself must stay barred.
    fn above_hidden_folder<'a>(&self, folder: &'a Path) -> Option<&'a Path> {
        if !self.registry.reserved().labels_of([Holder::Folder(folder)]).is_empty() {
            return None;
        }
        let is_home = |above: &Path| {
            above == "/root" || above.parent().is_some_and(|homes| is_among(HOMES, &paths::name(homes)))
        };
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
