//! The one writer. It records, revises and forgets, and only ever appends, except to erase.
//!
//! A change goes through two halves. [`Recorder::prepare`] needs no lock: it applies `exclude`, finds the project,
//! masks and bounds. [`Recorder::commit`] takes the lock, drops what is barred or stored already, and appends.

pub mod agents;
pub mod forget;
mod hosts;
mod limits;
mod manual;
mod merge;
pub mod pause;
mod prepare;
pub mod reclassify;
mod retention;
mod skipping;
pub mod state;
mod turns;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};

pub use self::hosts::SESSION_DONE;
pub use self::manual::{NewEntry, Note};
pub use self::prepare::Prepared;
use self::prepare::{Mode, Offer, PreparedChange};
pub use self::skipping::skip_list;
use crate::config::Config;
use crate::event::{Change, Event, Line, machine_name};
use crate::privacy::Gate;
use crate::project::{Foreground, Projects};
use crate::sources::SkipList;
use crate::sources::agent::LoneSubagents;
use crate::sources::import::Destination;
use crate::store::forgotten::{Forgotten, WasForgotten};
use crate::store::{Durability, Locked, StateError, Store, lines_holding};

/// How long a hook or a reader waits for the lock. Any other hook or note is done sooner.
const BRIEF_PATIENCE: Duration = Duration::from_millis(20);

/// Is told how many days are done, and of how many.
pub type OnDaysDone<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// Two for each core: one waits for the disk after each day that it rewrites, and meanwhile the other uses the core.
fn rewriting_threads() -> Result<rayon::ThreadPool> {
    Ok(rayon::ThreadPoolBuilder::new().num_threads(2 * rayon::current_num_threads()).build()?)
}

pub struct Recorder {
    pub store: Store,
    pub projects: Projects,
    /// Where a manual event is written from, which gives it its project and worktree.
    pub folder: PathBuf,
    /// How long to wait for the lock.
    pub patience: Duration,
    /// Whether somebody waits for us, so that changes are left on disk for the next writer if the lock is taken.
    is_hurried: bool,
    gate: Gate,
    pub config: Config,
    foreground: Foreground,
    machine: String,
    /// How many commands of agents it has added, for an import's count.
    new_commands: usize,
    left_unfilled: bool,
}

/// Writes what hooks have left waiting and what agents have done since, so that an answer includes it. It deletes no history.
pub fn bring_up_to_date(config: &Config) {
    config.remember_as_good();
    if Store::new(config).has_waiting() {
        // A read-only disk or a suspended writer must not keep us from answering.
        let _ = Recorder::hurried(config).write(&mut Vec::new());
    }
    agents::catch_up(config);
}

impl Recorder {
    pub fn new(config: &Config) -> Self {
        let store = Store::new(config);
        let gate = Gate::load(config);
        Self {
            projects: Projects::load(config, &store),
            folder: std::env::current_dir().unwrap_or_default(),
            patience: Store::PATIENCE,
            is_hurried: false,
            foreground: Foreground::default(),
            machine: machine_name(),
            new_commands: 0,
            left_unfilled: false,
            config: config.clone(),
            gate,
            store,
        }
    }

    /// For a hook, which an agent or a prompt waits for. It never waits long for the lock, and loses nothing by that.
    pub fn hurried(config: &Config) -> Self {
        Self { patience: BRIEF_PATIENCE, is_hurried: true, ..Self::new(config) }
    }

    /// Takes new settings, and still knows which project is in the foreground.
    pub fn reconfigure(&mut self, config: &Config) {
        self.foreground.forget_folders();
        let foreground = std::mem::take(&mut self.foreground);
        *self = Self { foreground, patience: self.patience, ..Self::new(config) };
    }

    /// Says what would be admitted, as of the last change that was prepared or written.
    pub fn gate(&self) -> &Gate {
        &self.gate
    }

    pub fn refreshed_gate(&mut self) -> &Gate {
        self.gate.refresh();
        &self.gate
    }

    /// Carries out changes in their order, and returns how many events are new.
    pub fn submit(&mut self, changes: Vec<Change>) -> Result<usize> {
        let mut prepared = self.prepare(changes);
        self.commit(&mut prepared)
    }

    /// Records events of this moment.
    pub fn record(&mut self, events: Vec<Event>) -> Result<()> {
        self.submit(events.into_iter().map(Change::New).collect()).map(drop)
    }

    /// The second half of [`Self::submit`]. After an error the changes are still in `prepared`.
    pub fn commit(&mut self, prepared: &mut Prepared) -> Result<usize> {
        if prepared.is_empty() && !self.store.has_waiting() {
            return Ok(0);
        }
        let new = self.write(&mut prepared.entries)?;
        // What was just written is safe, so a failure here must not be reported as a failed write.
        self.config.remember_as_good();
        let _ = self.expire_when_due();
        Ok(new)
    }

    fn write(&mut self, entries: &mut Vec<PreparedChange>) -> Result<usize> {
        let store = self.store.clone();
        let locked = match store.lock(self.patience) {
            Ok(locked) => locked,
            Err(_) if self.is_hurried && !entries.is_empty() => {
                self.drop_barred(entries);
                turns::Ledger::drop_unkept_words(&store, entries)?;
                store.leave_waiting(entries)?;
                entries.clear();
                // The holder may have looked for waiting changes, and gone, while we wrote ours.
                let Ok(locked) = store.lock(Duration::ZERO) else { return Ok(0) };
                locked
            }
            Err(error) => return Err(error),
        };
        self.gate.refresh();
        self.write_waiting(&locked)?;
        self.append(&locked, entries)
    }

    fn write_waiting(&mut self, locked: &Locked) -> Result<()> {
        locked.take_waiting(|mut entries: Vec<PreparedChange>| {
            // The hook could not save a project that it met for the first time.
            for entry in entries.iter().filter(|entry| entry.event.project.is_some()) {
                self.projects.classify(&mut entry.event.clone(), false);
            }
            self.append(locked, &mut entries).map(drop)
        })
    }

    fn append(&mut self, locked: &Locked, entries: &mut Vec<PreparedChange>) -> Result<usize> {
        self.drop_barred(entries);
        let merged = merge::with_stored(&self.store, &self.gate, entries)?;
        let events = || merged.lines.iter().filter_map(Line::event);
        let stored: Vec<_> = events().filter_map(|event| event.project.as_deref()).collect();
        // Recording goes on while the list of projects cannot be read. `status` tells of it.
        if !merged.lines.is_empty()
            && let Err(error) = self.projects.save(locked, &stored)
            && !error.is::<StateError>()
        {
            return Err(error);
        }
        let has_manual = events().any(Event::is_manual);
        locked.append(merged.lines, if has_manual { Durability::Synced } else { Durability::Buffered })?;
        entries.clear();
        self.new_commands += merged.new_commands;
        self.left_unfilled |= merged.left_unfilled;
        Ok(merged.new_events)
    }

    /// Drops the automatic events that are dated in a pause, were forgotten, or have expired.
    fn drop_barred(&self, entries: &mut Vec<PreparedChange>) {
        let is_history = |entry: &PreparedChange| matches!(entry.mode, Mode::Seen | Mode::Turn);
        let cutoff = if entries.iter().any(is_history) { self.retention_cutoff() } else { None };
        let was_forgotten =
            |event: &Event| self.gate.was_forgotten(event, &self.projects.earlier_labels(event));
        let is_barred = |PreparedChange { mode, event, seen }: &PreparedChange| {
            let has_expired = !event.is_manual() && cutoff.is_some_and(|cutoff| event.millis() < cutoff);
            let is_from_hook = seen.as_ref().is_some_and(prepare::SeenSteps::is_from_hook);
            match mode {
                // A revision finds nothing to revise if its event was barred.
                Mode::Revise => false,
                _ if self.gate.was_silenced(event) => true,
                Mode::Seen | Mode::Turn if !is_from_hook => {
                    has_expired || was_forgotten(event) != WasForgotten::No
                }
                // What is happening now is recorded even while we cannot tell what was forgotten.
                _ => was_forgotten(event) == WasForgotten::Yes,
            }
        };
        entries.retain(|entry| !is_barred(entry));
        for PreparedChange { event, seen, .. } in entries {
            seen.iter_mut().for_each(|seen| self.drop_barred_steps(event, seen));
        }
    }
}

impl Destination for Recorder {
    type Screened = Offer;

    fn screener(&self) -> impl FnMut(Vec<Change>) -> Vec<Offer> + Send + 'static {
        let mut helper = Self::new(&self.config);
        move |changes| helper.screen_turns(changes)
    }

    fn take(&mut self, offers: Vec<Offer>) -> Result<usize> {
        let mut prepared = self.prepare_offers(offers);
        self.commit(&mut prepared)
    }

    fn new_commands(&self) -> usize {
        self.new_commands
    }

    fn left_unfilled(&self) -> bool {
        self.left_unfilled
    }

    fn ensure_open(&self) -> Result<()> {
        self.gate.ensure_past_is_known()?;
        ensure!(
            !self.gate.is_paused(),
            "recording is paused; run `office-recorder unpause`, then import again"
        );
        Ok(())
    }

    fn skip_list(&self) -> SkipList {
        skip_list(&self.config)
    }

    fn takes_unplaced(&self) -> bool {
        self.config.settings.exclude.paths.is_empty()
    }

    fn may_have_left_out(&self) -> bool {
        !self.takes_unplaced() || self.gate.has_left_out_before(jiff::Timestamp::now())
    }

    fn lone_subagents(&self) -> LoneSubagents {
        let store = self.store.clone();
        LoneSubagents::new(Box::new(move |session, day| {
            let field = format!(r#""session":{}"#, serde_json::json!(session));
            let mut has_turn = Forgotten::may_have_turn_of(&store, session, day);
            // A file that cannot be read may have one.
            let mut search = |folder: &PathBuf| lines_holding(folder, day, &[&field], |_| has_turn = true);
            store.folders().iter().any(|folder| search(folder).is_err()) || has_turn
        }))
    }

    fn keeps_title(&self, window: &Event) -> bool {
        let mut stored = window.clone();
        self.gate.privacy.strip_private_window(&mut stored);
        stored.text.is_some()
    }

    fn folders(&self) -> Vec<PathBuf> {
        let settings = &self.config.settings;
        let mut folders = Vec::from_iter(self.projects.repositories().into_iter().map(|(folder, _)| folder));
        folders.extend(settings.exclude.paths.iter().cloned().chain(crate::paths::home()));
        for root in &settings.watch_roots {
            let walk = ignore::WalkBuilder::new(root).max_depth(Some(settings.max_git_depth)).build();
            folders.extend(walk.flatten().map(ignore::DirEntry::into_path).filter(|path| path.is_dir()));
        }
        folders
    }

    fn introduce(&mut self, repository: &Path) {
        self.projects.place(repository);
    }
}
