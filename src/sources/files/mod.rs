//! File changes below the roots.

mod bursts;
mod changes;
mod checkouts;
mod git_writes;
pub mod inotify;
mod notices;
mod pending;
mod rationing;
mod recovery;
mod roots;
mod tree;
mod watches;

use std::time::{Duration, Instant};

use anyhow::Result;

use self::bursts::Bursts;
use self::changes::Changes;
use self::notices::Notices;
use self::rationing::Rationing;
use self::recovery::{Recovery, Remedy};
use self::roots::Roots;
use self::tree::Tree;
use self::watches::Watches;
use super::git::Hints;
use super::scope::Scope;
use super::worker::Control;
use super::{Health, Report, Sink, State};
use crate::config::Config;

pub const NAME: &str = "files";

/// Pending paths past this many are settled early, which bounds memory in a flood.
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
    let (notices, watcher) = Notices::start(control)?;
    let scope = Scope::new(config);
    let debounce = config.settings.file_debounce;
    let mut roots = Roots::new(&config.settings.watch_roots, &scope);
    let mut bursts = Bursts::new(config.settings.watch_roots.clone(), debounce + 4 * BATCH);
    let mut watches = Watches::new(watcher);
    let mut rationing = Rationing::new(&config.settings.watch_roots, &mut watches);
    let mut changes = Changes::new(Tree::new(scope, watches), hints.clone(), debounce);
    let mut recovery = Recovery::default();
    let mut reported = None;
    let mut report = |health: Health| {
        if reported.as_ref() != Some(&health) {
            sink(Report::Health(NAME, reported.insert(health).clone()));
        }
    };
    loop {
        let stopping = control.is_stopping();
        let is_quiet = notices.is_empty();
        take_notices(&notices, &mut changes, &mut recovery);
        if let Some(remedy) = recovery.take_due(Instant::now()) {
            report(Health::failing(remedy.cause()));
            roots.recover(remedy, &mut changes, hints);
        }
        let mut health = roots.check(&mut changes, hints);
        rationing.review(&mut changes.tree, hints);
        if let (State::Ok, Some(shortage)) = (health.state, &rationing.shortage) {
            health = Health::failing(shortage);
        }
        let health = recovery.needed().map_or(health, |remedy| Health::failing(remedy.cause()));
        hints.watching_began();
        let next_check = if health.state == State::Failing { RETRY_EVERY } else { CHECK_ROOTS_EVERY };
        report(health);

        let settled = changes.settle(stopping || changes.pending_count() >= MAX_PENDING);
        if is_quiet && changes.pending_count() == 0 {
            changes.tree.scope.forget_ignores();
        }
        let events = bursts.fold(settled, changes.pending_count(), stopping);
        if !events.is_empty() {
            rationing.note_edits(&events, &changes.tree);
            sink(Report::Events(events));
        }
        if stopping {
            return Ok(());
        }
        if notices.is_empty() {
            let dues = [changes.next_due(), bursts.next_due()].into_iter().flatten();
            let due = dues.fold(Instant::now() + next_check, Instant::min);
            control.wait(due.saturating_duration_since(Instant::now()));
            if changes.pending_count() > 0 || !notices.is_empty() {
                std::thread::sleep(BATCH);
            }
        }
    }
}

fn take_notices(notices: &Notices, changes: &mut Changes, recovery: &mut Recovery) {
    if notices.take_overflow() {
        recovery.ask_for(Remedy::ReadAgain);
    }
    for notice in notices.take(MAX_PENDING) {
        if let Some(remedy) = Remedy::called_for(&notice.event) {
            recovery.ask_for(remedy);
        } else if let Ok(event) = &notice.event {
            changes.notice(event, notice.time);
        }
    }
}
