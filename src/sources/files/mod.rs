//! File changes below the roots.
//!
//! The `watcher` gives notices. In `changes`, each path waits until it has gone quiet, and is then compared with
//! what the `tree` knew of it. What Git wrote is dropped, and `bursts` folds a flood into one event.

mod bursts;
mod changes;
mod checkouts;
mod git_writes;
pub mod inotify;
mod pending;
mod rationing;
mod tree;
mod watcher;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;

use self::bursts::Bursts;
use self::changes::PendingChanges;
use self::rationing::Rationing;
use self::tree::{Tree, Walk};
use self::watcher::{Inbox, Loss, Watches};
use super::git::Hints;
use super::scope::Scope;
use super::worker::{Backoff, Control};
use super::{Health, Sink, SkipList, SourceState, Update};
use crate::config::Config;
use crate::git::Checkout;
use crate::paths;
use crate::text::count;

pub const NAME: &str = "files";

/// Pending paths past this many are reported early, which bounds memory in a flood.
const MAX_PENDING: usize = 10_000;
/// Notices are taken in batches, so that a build does not wake us for each write.
const BATCH: Duration = Duration::from_millis(25);
const CHECK_ROOTS_EVERY: Duration = Duration::from_secs(10);
const RETRY_EVERY: Duration = Duration::from_secs(1);

/// Watches until told to stop, then reports what was still pending.
pub fn run(config: &Config, skip: SkipList, hints: &Hints, sink: &Sink, control: &Control) -> Result<()> {
    let inbox = Inbox::default();
    let mut watches = Watches::new(inbox.clone(), control.clone())?;
    let scope = Scope::new(config, skip);
    let debounce = config.settings.file_debounce;
    let mut roots = WatchedRoots::new(&config.settings.watch_roots, &scope);
    let mut bursts = Bursts::new(config.settings.watch_roots.clone(), debounce + 4 * BATCH);
    let mut rationing = Rationing::new(&config.settings.watch_roots, &mut watches);
    let mut changes = PendingChanges::new(Tree::new(scope, watches), hints.clone(), debounce);
    let mut reported = None;
    let mut report = |health: Health| {
        if reported.as_ref() != Some(&health) {
            sink(Update::Health(NAME, reported.insert(health).clone()));
        }
    };
    loop {
        let stopping = control.is_stopping();
        let (notices, loss) = inbox.take(MAX_PENDING);
        let is_quiet = notices.is_empty();
        notices.into_iter().for_each(|(notice, time)| changes.notice(&notice, time));
        roots.loss = roots.loss.max(loss);
        if let Some(loss) = roots.loss {
            report(Health::failing(loss.describe()));
        }
        let mut health = roots.check(&mut changes, hints);
        rationing.review(&mut changes.tree, hints);
        if let (SourceState::Ok, Some(shortage)) = (health.state, &rationing.shortage) {
            health = Health::failing(shortage);
        }
        hints.watching_began();
        let next_check = if health.state == SourceState::Failing { RETRY_EVERY } else { CHECK_ROOTS_EVERY };
        report(health);

        let changed = changes.take_events(stopping || changes.pending_count() >= MAX_PENDING);
        if is_quiet && changes.pending_count() == 0 {
            changes.tree.scope.forget_ignores();
        }
        let events = bursts.fold(changed, changes.pending_count(), stopping);
        if !events.is_empty() {
            rationing.note_edits(&events, &changes.tree);
            sink(Update::Events(events));
        }
        if stopping {
            return Ok(());
        }
        if inbox.is_empty() {
            let dues = [changes.next_due(), bursts.next_due()].into_iter().flatten();
            let due = dues.fold(Instant::now() + next_check, Instant::min);
            control.wait(due.saturating_duration_since(Instant::now()));
            if changes.pending_count() > 0 || !inbox.is_empty() {
                std::thread::sleep(BATCH);
            }
        }
    }
}

/// Tells a folder from another that has taken its place.
type FolderIdentity = (Option<SystemTime>, u64);

/// Follows the roots that vanish and return, reads them again when notices were lost, and says how watching goes.
struct WatchedRoots {
    /// With the folder that stood there when it was last walked. Outer roots sort first, as they must:
    /// walking one drops the ignored folders below it, which an inner root may be.
    roots: BTreeMap<PathBuf, Option<FolderIdentity>>,
    /// The worst loss of notices since the roots were last read.
    pub loss: Option<Loss>,
    /// Reading every root is costly, and a long build can overflow the queue again and again.
    readings: Backoff,
}

impl WatchedRoots {
    pub fn new(configured: &[PathBuf], scope: &Scope) -> Self {
        let is_hidden = |root: &Path| {
            scope.hides(root) || Checkout::containing(root).is_some_and(|it| scope.hides_repository_of(&it))
        };
        let roots = configured.iter().filter(|root| !is_hidden(root)).map(|root| (root.clone(), None));
        let readings = Backoff::between(Duration::from_secs(1), Duration::from_secs(60));
        Self { roots: roots.collect(), loss: None, readings }
    }

    /// After notices were lost, what we know of each folder may be wrong.
    fn recover(&mut self, loss: Loss, changes: &mut PendingChanges, hints: &Hints) {
        for (root, known) in self.roots.iter_mut().filter(|(_, known)| known.is_some()) {
            if loss == Loss::Watch && changes.tree.watches.add_root(root).is_err() {
                // The next check tries again, and reports it.
                *known = None;
            }
            changes.tree.walk(root, Walk::Existing);
            hints.touched(root);
        }
        hints.repositories_changed();
    }

    pub fn check(&mut self, changes: &mut PendingChanges, hints: &Hints) -> Health {
        if let Some(loss) = self.loss.take_if(|_| self.readings.take_turn()) {
            self.recover(loss, changes, hints);
        }
        let mut problem = None;
        for (root, known) in &mut self.roots {
            let now = identity(root);
            // A walk of an outer root may have dropped this one.
            if now != *known || now.is_some() && !changes.tree.has_folder(root) {
                if known.take().is_some() {
                    changes.remove_root(root);
                }
                match now.map(|_| changes.tree.add_root(root)) {
                    Some(Err(error)) => {
                        problem = Some(format!("cannot watch {}: {error}", paths::display(root)))
                    }
                    _ => *known = now,
                }
                changes.tree.scope.forget_ignores();
                hints.repositories_changed();
            }
            if now.is_none() {
                problem =
                    Some(format!("{} is missing; it will be watched when it returns", paths::display(root)));
            }
        }
        match self.loss.map(|loss| loss.describe().to_owned()).or(problem) {
            Some(problem) => Health::failing(problem),
            None if self.roots.is_empty() => Health::off("no roots: run `office-recorder start FOLDER`"),
            None => Health::ok(format!("watching {}", count(changes.tree.folder_count(), "folder"))),
        }
    }
}

fn identity(root: &Path) -> Option<FolderIdentity> {
    let metadata = root.metadata().ok().filter(|metadata| metadata.is_dir())?;
    // Windows does not reuse an inode at once, and under Wine the creation time moves with each new entry.
    let created = if cfg!(windows) { None } else { metadata.created().ok() };
    Some((created, crate::fs::inode(root)?))
}
