//! Turns the system's notices into one change per path, by comparing what was there with what is there
//! once the path has gone quiet. An editor's dance of temporary files so comes out as one `modified`.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use foldhash::HashMap;
use jiff::Timestamp;
use notify::EventKind;
use notify::event::{ModifyKind, RenameMode};

use super::checkouts;
use super::git_writes::{self, LONGEST_LOCK, LockSign};
use super::pending::PendingPath;
use super::tree::{Tree, Walk};
use crate::event::Event;
use crate::git::Checkout;
use crate::sources::git::Hints;

/// Files that change which parts of their folder are watched.
const RULE_FILES: [&str; 2] = [".gitignore", ".git"];

pub struct PendingChanges {
    pub tree: Tree,
    hints: Hints,
    debounce: Duration,
    pending: HashMap<PathBuf, PendingPath>,
    /// The first half of a rename, which the next notice may complete.
    moved_away: Option<(PathBuf, Option<usize>)>,
    /// The checkouts whose index lock is held, and when that expires.
    locks: HashMap<PathBuf, Instant>,
    /// The checkouts whose index was written, and when to ask them again which ignored files they track.
    reindexed: HashMap<PathBuf, Instant>,
}

impl PendingChanges {
    pub fn new(tree: Tree, hints: Hints, debounce: Duration) -> Self {
        Self {
            tree,
            hints,
            debounce,
            pending: HashMap::default(),
            moved_away: None,
            locks: HashMap::default(),
            reindexed: HashMap::default(),
        }
    }

    pub fn pending_count(&self) -> usize {
        self.pending.len()
    }

    /// When there will next be something to do.
    pub fn next_due(&self) -> Option<Instant> {
        let paths = self.pending.values().map(|pending| pending.due(self.debounce));
        paths.chain(self.reindexed.values().copied()).min()
    }

    pub fn notice(&mut self, notice: &notify::Event, time: Timestamp) {
        // A rename that names both paths repeats the two halves before it.
        let [path] = &notice.paths[..] else { return };
        let Some(folder) = path.parent() else { return };
        if self.tree.checkouts.is_git_folder(folder) {
            return self.notice_in_git_folder(folder, path, notice.kind);
        }
        let moved_away = self.moved_away.take();
        // A bare repository holds no work. The walk drops a folder that has just become one.
        let may_be_bare = checkouts::BARE_PARTS.iter().any(|name| path.ends_with(name));
        if may_be_bare && self.tree.has_folder(folder) && checkouts::is_bare_repository(folder) {
            self.tree.walk(folder, Walk::Existing);
        }
        if !self.tree.has_folder(folder) {
            return;
        }
        let is_rename = matches!(notice.kind, EventKind::Modify(ModifyKind::Name(_)));
        let only_written = notice.kind.is_modify() && !is_rename;
        if path.ends_with(".git") {
            if !only_written {
                self.hints.repositories_changed();
                if let Some(checkout) = Checkout::at(folder) {
                    self.tree.add_checkout(checkout, true);
                }
                self.rules_changed(path, notice.kind, time);
            }
            return;
        }
        if path.ends_with(".gitignore") {
            self.rules_changed(path, notice.kind, time);
        }
        let metadata = if only_written { None } else { path.symlink_metadata().ok() };
        let is_folder =
            metadata.as_ref().map_or_else(|| self.tree.has_folder(path), |metadata| metadata.is_dir());
        if only_written && is_folder || !self.pending.contains_key(path) && !self.tree.keeps(path, is_folder)
        {
            return;
        }
        self.hints.touched(path);
        let arrives = match notice.kind {
            // macOS does not say which half of a rename a notice is.
            EventKind::Modify(ModifyKind::Name(RenameMode::Any)) => metadata.is_some(),
            kind => kind == EventKind::Modify(ModifyKind::Name(RenameMode::To)),
        };
        if is_rename && !arrives {
            self.moved_away = Some((path.clone(), notice.tracker()));
        }
        let from =
            moved_away.filter(|(from, tracker)| arrives && *tracker == notice.tracker() && from != path);
        let origin = from.and_then(|(from, _)| self.take_origin(from));
        if is_folder && metadata.is_some() {
            let walk = if origin.is_none() { Walk::NewFolder } else { Walk::Existing };
            self.add_folder(path, walk, notice.kind, time);
        }
        let pending = self.touch(path, notice.kind, time);
        pending.renamed_from = origin.or(pending.renamed_from.take());
    }

    fn notice_in_git_folder(&mut self, folder: &Path, path: &Path, kind: EventKind) {
        if kind.is_create() && checkouts::needs_watch(path) && path.is_dir() {
            self.tree.checkouts.watch_git_folder(path, &mut self.tree.watches);
        }
        // A worktree may come and go before there is a watch on the folder that lists them.
        if path.ends_with("worktrees") {
            self.hints.git_wrote(path);
        }
        // Editors take the index lock all day, for nothing.
        if !path.ends_with("index.lock") {
            self.hints.git_wrote(folder);
        }
        let Some(sign) = LockSign::of(path, kind) else { return };
        let Some(watched) = self.tree.checkouts.with_git_dir(folder) else { return };
        let checkout = watched.checkout.clone();
        let released = self.locks.remove(&checkout.root);
        match sign {
            LockSign::Taken => drop(self.locks.insert(checkout.root.clone(), Instant::now() + LONGEST_LOCK)),
            LockSign::IndexWritten => {
                watched.arrival.iter_mut().for_each(|arrival| arrival.note_index(&checkout));
                self.reindexed.insert(checkout.root.clone(), Instant::now() + self.debounce);
            }
            LockSign::HeldByCommit | LockSign::Abandoned => {}
        }
        if released.is_none() {
            return;
        }
        let mut written_by_git = Vec::new();
        for (path, pending) in self.pending.iter_mut().filter(|(_, pending)| pending.lock == released) {
            // The walk of a folder that Git made may also have found what the user wrote there just afterwards.
            let is_by_user = || pending.was_found && git_writes::was_written_after_git(path, &checkout);
            if sign == LockSign::IndexWritten && !is_by_user() {
                written_by_git.push(path.clone());
            } else {
                pending.lock = None;
            }
        }
        // They give no events, since they still have the lock. The tree must learn of them before any later edit.
        self.finish(written_by_git);
    }

    /// What is ignored has changed. The folder is walked again when `path` has gone quiet.
    fn rules_changed(&mut self, path: &Path, kind: EventKind, time: Timestamp) {
        self.tree.scope.forget_ignores();
        self.tree.checkouts.forget_tracked_ignored(path);
        self.touch(path, kind, time);
    }

    fn add_folder(&mut self, folder: &Path, walk: Walk, kind: EventKind, time: Timestamp) {
        let found = self.tree.walk(folder, walk);
        for dot_git in found.dot_gits {
            self.hints.repositories_changed();
            // It may not be a checkout yet. When this has gone quiet, the folder is looked at again.
            if walk == Walk::NewFolder {
                self.touch(&dot_git, kind, time);
            }
        }
        // If we lag, we may know a file that Git has only begun, and would take the rest of its writing for an edit.
        let is_by_git = self.lock_over(folder).is_some();
        for file in found.files {
            if (is_by_git || !self.tree.has_file(&file)) && self.tree.keeps(&file, false) {
                self.touch(&file, kind, time).was_found = true;
            }
        }
    }

    /// Where something that was renamed from `path` stood at first, if it was there before these changes.
    fn take_origin(&mut self, path: PathBuf) -> Option<PathBuf> {
        let pending = self.pending.remove(&path)?;
        let was_folder = self.tree.has_folder(&path) && self.tree.remove(&path);
        pending.renamed_from.or((pending.existed || was_folder).then_some(path))
    }

    /// When the index lock expires that is held in a checkout around `path`.
    fn lock_over(&self, path: &Path) -> Option<Instant> {
        path.ancestors()
            .find_map(|root| self.locks.get(root).copied().filter(|&expiry| Instant::now() < expiry))
    }

    /// Begins or prolongs the wait of a path.
    fn touch(&mut self, path: &Path, kind: EventKind, time: Timestamp) -> &mut PendingPath {
        let now = Instant::now();
        let lock = self.lock_over(path);
        let pending = self.pending.entry(path.to_owned()).or_insert_with(|| PendingPath {
            first_notice: now,
            last_notice: now,
            time,
            existed: self.tree.has_file(path),
            renamed_from: None,
            // Git replaces a file by removing it and making a new one. It never writes in place.
            lock: if kind.is_create() || kind.is_remove() { lock } else { None },
            was_found: false,
            maybe_attributes_since: Some(time),
        });
        pending.last_notice = now;
        pending.time = time;
        if pending.lock != lock || matches!(kind, EventKind::Modify(ModifyKind::Name(_))) {
            pending.lock = None;
        }
        if kind != EventKind::Modify(ModifyKind::Any) {
            pending.maybe_attributes_since = None;
        }
        pending
    }

    /// Drops what is pending below a root that has gone.
    pub fn remove_root(&mut self, root: &Path) {
        self.pending.retain(|path, _| !path.starts_with(root));
        self.tree.remove(root);
        self.tree.watches.remove_root(root);
    }

    /// The changes of the paths that have gone quiet, or of all.
    pub fn take_events(&mut self, all: bool) -> Vec<Event> {
        let now = Instant::now();
        for (root, _) in self.reindexed.extract_if(|_, due| *due <= now) {
            if self.tree.checkouts.refresh_tracked_ignored(&root) && self.tree.has_folder(&root) {
                self.tree.walk(&root, Walk::Existing);
            }
        }
        for path in self.due_paths(now) {
            if self.is_half_done_by_git(&path) {
                self.pending.entry(path).and_modify(|pending| pending.last_notice = now);
            }
        }
        self.finish(if all { self.pending.keys().cloned().collect() } else { self.due_paths(now) })
    }

    fn due_paths(&self, now: Instant) -> Vec<PathBuf> {
        let due = self.pending.iter().filter(|(_, pending)| pending.due(self.debounce) <= now);
        due.map(|(path, _)| path.clone()).collect()
    }

    /// Whether a path is quiet only because Git is slow: a `.git` that is no repository yet, or a file that Git may
    /// have removed in order to write it anew. Such a path waits on.
    fn is_half_done_by_git(&self, path: &Path) -> bool {
        if path.ends_with(".git") {
            path.exists() && path.parent().and_then(Checkout::at).is_none()
        } else {
            self.lock_over(path).is_some() && !path.exists()
        }
    }

    /// Ends the wait of these paths, and returns what their changes come to.
    fn finish(&mut self, mut paths: Vec<PathBuf>) -> Vec<Event> {
        // Files come before their folder, which is reported only if they did not account for it.
        paths.sort_unstable_by(|a, b| b.as_os_str().cmp(a.as_os_str()));
        for rules in paths.iter().filter(|path| RULE_FILES.iter().any(|name| path.ends_with(name))) {
            if let Some(folder) = rules.parent().filter(|it| self.tree.has_folder(it) && it.is_dir()) {
                self.tree.walk(folder, Walk::NewCheckout);
            }
        }
        let mut events = Vec::new();
        for path in paths {
            if let Some(pending) = self.pending.remove(&path)
                && !path.ends_with(".git")
            {
                events.extend(pending.into_events(&path, &mut self.tree));
            }
        }
        if self.pending.is_empty() {
            self.pending.shrink_to_fit();
        }
        events.reverse();
        events.sort_by_key(Event::time);
        events
    }
}
