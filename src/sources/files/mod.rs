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
mod roots;
mod tree;
mod watcher;

use std::time::{Duration, Instant};

use anyhow::Result;

use self::bursts::Bursts;
use self::changes::PendingChanges;
use self::rationing::Rationing;
use self::roots::WatchedRoots;
use self::tree::Tree;
use self::watcher::{Inbox, Watches};
use super::git::Hints;
use super::scope::Scope;
use super::worker::Control;
use super::{Health, Sink, State, Update};
use crate::config::Config;

pub const NAME: &str = "files";

/// Pending paths past this many are reported early, which bounds memory in a flood.
const MAX_PENDING: usize = 10_000;
/// Notices are taken in batches, so that a build does not wake us for each write.
const BATCH: Duration = Duration::from_millis(25);
const CHECK_ROOTS_EVERY: Duration = Duration::from_secs(10);
const RETRY_EVERY: Duration = Duration::from_secs(1);

/// The settings that the watching depends on.
pub fn settings_of(config: &Config) -> impl PartialEq {
    let settings = &config.settings;
    let folders =
        [&settings.watch_roots, &settings.exclude.paths, &settings.other_data_dirs, &config.notes_dirs];
    (folders, settings.file_debounce, &settings.ignore_path_parts, settings.use_gitignore)
}

/// Watches until told to stop, then reports what was still pending.
pub fn run(config: &Config, hints: &Hints, sink: &Sink, control: &Control) -> Result<()> {
    let inbox = Inbox::default();
    let mut watches = Watches::new(inbox.clone(), control.clone())?;
    let scope = Scope::new(config);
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
        if let (State::Ok, Some(shortage)) = (health.state, &rationing.shortage) {
            health = Health::failing(shortage);
        }
        hints.watching_began();
        let next_check = if health.state == State::Failing { RETRY_EVERY } else { CHECK_ROOTS_EVERY };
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
