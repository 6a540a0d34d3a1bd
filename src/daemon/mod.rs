//! The daemon: runs the watching sources, records what they report, and follows the settings file.

mod background;
mod journal;
#[cfg(windows)]
mod logoff;

use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::Result;
use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

pub use self::background::{drop_inherited, leave_caller, start, stop};
use self::journal::DaemonJournal;
use crate::config::{Config, Places, Settings, SettingsFile};
use crate::fs::Stamp;
use crate::lock::hold;
use crate::recorder::skip_list;
use crate::sources::git::Hints;
use crate::sources::worker::Worker;
use crate::sources::{Health, Sink, Update, files, git, window};
use crate::store::Store;
use crate::store::liveness::STOP;

/// How often the daemon looks for a request to stop and for edited settings, and retries a failed write.
/// Waking each second would be half of its idle cost.
const TICK: Duration = Duration::from_secs(5);
/// The time that an editor gets to finish saving the settings.
const TIME_TO_SAVE: Duration = Duration::from_millis(50);
/// With a backlog to fall back on, there is no need to wait long for the lock.
const PATIENCE: Duration = Duration::from_secs(1);
const TIDY_EVERY: Duration = Duration::from_secs(6 * 3600);
/// How long the sources get to finish when the daemon stops.
const LAST_REPORTS: Duration = Duration::from_secs(3);
/// A source waits once this many reports are unread.
const MAX_QUEUED: usize = 64;

enum Wakeup {
    Update(Update),
    /// The settings or a request to stop may have been written.
    OwnFileChanged,
    Stop,
}

/// Records until SIGINT, SIGTERM or `stop`.
pub fn run(places: &Places, config: Config) -> Result<()> {
    let (sender, wakeups) = mpsc::sync_channel(MAX_QUEUED);
    let on_signal = sender.clone();
    let on_change = sender.clone();
    let stop = move || drop(on_signal.send(Wakeup::Stop));
    #[cfg(windows)]
    logoff::watch(stop.clone())?;
    ctrlc::set_handler(stop)?;
    let sink: Sink = Arc::new(move |update| drop(sender.send(Wakeup::Update(update))));
    let hints = Hints::default();
    let window_settings = Arc::new(Mutex::new(config.settings.clone()));
    let mut daemon = Daemon {
        journal: DaemonJournal::claim(&config)?,
        settings: SettingsFile::new(places, &config),
        files: watch_files(&config, &hints, &sink),
        git: None,
        windows: watch_windows(&config, window_settings.clone(), &sink),
        window_settings,
        tidied: None,
        other_folders: Vec::new(),
        hints,
        config,
        sink,
    };
    let _watcher = watch_own_files(&daemon.config, move || drop(on_change.try_send(Wakeup::OwnFileChanged)));
    let ended = daemon.serve(&wakeups);
    daemon.shut_down(&wakeups).and(ended)
}

fn watch_files(config: &Config, hints: &Hints, sink: &Sink) -> Worker {
    let (config, hints) = (config.clone(), hints.clone());
    Worker::spawn(files::NAME, sink.clone(), move |sink, control| {
        files::run(&config, skip_list(&config), &hints, sink, control)
    })
}

fn follow_git(config: &Config, hints: &Hints, sink: &Sink) -> Worker {
    let (config, hints) = (config.clone(), hints.clone());
    Worker::spawn(git::NAME, sink.clone(), move |sink, control| {
        git::run(&config, &|| skip_list(&config), &hints, sink, control)
    })
}

fn watch_windows(config: &Config, settings: Arc<Mutex<Settings>>, sink: &Sink) -> Worker {
    let data_dir = config.data_dir.clone();
    Worker::spawn(window::NAME, sink.clone(), move |sink, control| {
        window::run(&settings, &data_dir, sink, control)
    })
}

/// The settings that the watching of files depends on.
fn watching_settings(config: &Config) -> impl PartialEq {
    let settings = &config.settings;
    let folders =
        [&settings.watch_roots, &settings.exclude.paths, &settings.other_data_dirs, &config.notes_dirs];
    (folders, settings.file_debounce, &settings.ignore_path_parts, settings.use_gitignore)
}

/// Calls `on_change` until dropped. Where other programs may need the watches, the slow tick has to do.
fn watch_own_files(config: &Config, on_change: impl Fn() + Send + 'static) -> Option<RecommendedWatcher> {
    if !files::inotify::has_plenty_free() {
        return None;
    }
    let files = [config.file.clone(), Store::new(config).state_file(STOP)];
    let names: Vec<_> = files.iter().filter_map(|file| Some(file.file_name()?.to_owned())).collect();
    let on_notice = move |notice: notify::Result<notify::Event>| {
        let mut paths = notice.iter().flat_map(|notice| &notice.paths);
        if paths.any(|path| names.iter().any(|name| path.ends_with(name))) {
            on_change();
        }
    };
    let options = notify::Config::default().with_event_kinds(EventKindMask::CORE);
    let mut watcher = RecommendedWatcher::new(on_notice, options).ok()?;
    for folder in files.iter().filter_map(|file| file.parent()) {
        let _ = watcher.watch(folder, RecursiveMode::NonRecursive);
    }
    Some(watcher)
}

struct Daemon {
    config: Config,
    settings: SettingsFile,
    journal: DaemonJournal,
    sink: Sink,
    hints: Hints,
    files: Worker,
    /// `None` during a pause, and until the tick that starts it.
    git: Option<Worker>,
    windows: Worker,
    /// That source is not started again after an edit, since it would forget whether the user is there.
    window_settings: Arc<Mutex<Settings>>,
    tidied: Option<Instant>,
    /// Other machines' folders, as they were when our indexes of them were last checked.
    other_folders: Vec<Option<Stamp>>,
}

impl Daemon {
    fn serve(&mut self, wakeups: &Receiver<Wakeup>) -> Result<()> {
        let mut next_tick = Instant::now() + TIME_TO_SAVE;
        loop {
            match wakeups.recv_timeout(next_tick.saturating_duration_since(Instant::now())) {
                Ok(Wakeup::Update(update)) => self.journal.take(update),
                Ok(Wakeup::OwnFileChanged) => next_tick = next_tick.min(Instant::now() + TIME_TO_SAVE),
                Ok(Wakeup::Stop) => return Ok(()),
                Err(_) => {}
            }
            if Instant::now() >= next_tick {
                if self.journal.instance.stop_requested() {
                    return Ok(());
                }
                self.journal.tick()?;
                self.follow_settings();
                self.follow_pause();
                self.tidy();
                next_tick = Instant::now() + TICK;
            }
        }
    }

    fn follow_settings(&mut self) {
        match self.settings.edited() {
            None => {}
            Some(Ok(config)) => {
                config.remember_as_good();
                self.journal.recorder.reconfigure(&config);
                // Walking the roots again takes a while, in which changes go unseen.
                if watching_settings(&config) != watching_settings(&self.config) {
                    self.files = watch_files(&config, &self.hints, &self.sink);
                }
                self.git = None;
                *hold(&self.window_settings) = config.settings.clone();
                self.windows.control.wake();
                self.config = config;
                self.tidied = None;
                self.journal.clear_health("settings");
            }
            Some(Err(error)) => self.journal.take(Update::Health(
                "settings",
                Health::failing(format!("keeping the old settings: {error:#}")),
            )),
        }
    }

    /// Git is not run during a pause. What happened before it is caught up after it.
    fn follow_pause(&mut self) {
        if self.journal.recorder.refreshed_gate().is_paused() {
            self.git = None;
            self.journal.take(Update::Health(git::NAME, Health::off("paused")));
        } else if self.git.is_none() {
            self.git = Some(follow_git(&self.config, &self.hints, &self.sink));
        }
    }

    fn tidy(&mut self) {
        let store = &self.journal.recorder.store;
        let stamps = Vec::from_iter(store.folders()[1..].iter().map(|folder| Stamp::of(folder)));
        if stamps != self.other_folders && store.drop_outdated_caches_of_others().is_ok() {
            self.other_folders = stamps;
        }
        if self.tidied.is_some_and(|last| last.elapsed() < TIDY_EVERY) {
            return;
        }
        self.tidied = Some(Instant::now());
        let expired = self.journal.recorder.expire_all();
        if let Err(error) =
            expired.and_then(|()| store.lock(PATIENCE)?.remove_leftovers(store.folders().len()))
        {
            self.journal.report_error("store", &format!("{error:#}"));
        }
    }

    /// Takes the sources' last reports, then records the stop.
    fn shut_down(self, wakeups: &Receiver<Wakeup>) -> Result<()> {
        let Self { files, git, windows, mut journal, .. } = self;
        let workers = Vec::from_iter(git.into_iter().chain([files, windows]));
        workers.iter().for_each(Worker::stop);
        let deadline = Instant::now() + LAST_REPORTS;
        loop {
            let finished = workers.iter().all(Worker::has_finished);
            match wakeups.recv_timeout(Duration::from_millis(5)) {
                Ok(Wakeup::Update(update)) => journal.take(update),
                _ if finished || Instant::now() > deadline => return journal.finish(),
                _ => {}
            }
        }
    }
}
