//! The daemon: runs the watching sources, records what they report, and follows the settings file.

mod background;
mod errors;
#[cfg(windows)]
mod logoff;
mod nudges;
mod output;

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use anyhow::Result;

pub use self::background::{keep_descriptors_from_children, leave_caller, start, stop, stop_other_build};
use self::output::Output;
use crate::config::{Config, Places, SettingsFile};
use crate::sources::git::Hints;
use crate::sources::worker::{Control, Worker};
use crate::sources::{Health, Report, Sink, files, git, window};

/// How often the daemon looks for a request to stop and for edited settings, and retries a failed write.
/// Waking each second would be half of its idle cost.
const TICK: Duration = Duration::from_secs(5);
/// After a nudge, the time that an editor gets to finish saving.
const SETTLE: Duration = Duration::from_millis(50);
/// With a backlog to fall back on, there is no need to wait long for the lock.
const PATIENCE: Duration = Duration::from_secs(1);
const TIDY_EVERY: Duration = Duration::from_secs(6 * 3600);
/// How long the sources get to finish when the daemon stops.
const LAST_REPORTS: Duration = Duration::from_secs(3);
/// A source waits once this many reports are unread.
const MAX_QUEUED: usize = 64;

enum Message {
    Report(Report),
    Nudge,
    Stop,
}

/// Records until SIGINT, SIGTERM or `stop`.
pub fn run(places: &Places, config: Config) -> Result<()> {
    let (sender, messages) = mpsc::sync_channel(MAX_QUEUED);
    let on_signal = sender.clone();
    let on_nudge = sender.clone();
    let stop = move || drop(on_signal.send(Message::Stop));
    #[cfg(windows)]
    logoff::watch(stop.clone())?;
    ctrlc::set_handler(stop)?;
    let sink: Sink = Arc::new(move |report| drop(sender.send(Message::Report(report))));
    let hints = Hints::default();
    let mut daemon = Daemon {
        output: Output::claim(&config)?,
        settings: SettingsFile::new(places, &config),
        files: spawn(files::NAME, files::run, &config, &hints, &sink),
        git: spawn(git::NAME, git::run, &config, &hints, &sink),
        windows: window::watch(window_options(&config), sink.clone()),
        tidied: None,
        hints,
        config,
        sink,
    };
    let _nudges = nudges::watch(&daemon.config, move || drop(on_nudge.try_send(Message::Nudge)));
    let ended = daemon.serve(&messages);
    daemon.shut_down(&messages).and(ended)
}

type Run = fn(&Config, &Hints, &Sink, &Control) -> Result<()>;

fn spawn(name: &'static str, run: Run, config: &Config, hints: &Hints, sink: &Sink) -> Worker {
    let config = config.clone();
    let hints = hints.clone();
    Worker::spawn(name, sink.clone(), move |sink, control| run(&config, &hints, sink, control))
}

fn window_options(config: &Config) -> window::Options {
    window::Options {
        poll_interval: config.settings.poll_interval,
        away_after: config.settings.away_after,
        data_dir: config.data_dir.clone(),
        browser_history: config.settings.browser_history,
    }
}

struct Daemon {
    config: Config,
    settings: SettingsFile,
    output: Output,
    sink: Sink,
    hints: Hints,
    files: Worker,
    git: Worker,
    windows: window::Watcher,
    tidied: Option<Instant>,
}

impl Daemon {
    fn serve(&mut self, messages: &Receiver<Message>) -> Result<()> {
        let mut next_tick = Instant::now() + SETTLE;
        loop {
            match messages.recv_timeout(next_tick.saturating_duration_since(Instant::now())) {
                Ok(Message::Report(report)) => self.output.take(report),
                Ok(Message::Nudge) => next_tick = next_tick.min(Instant::now() + SETTLE),
                Ok(Message::Stop) => return Ok(()),
                Err(_) => {}
            }
            if Instant::now() >= next_tick {
                if self.output.instance.stop_requested() {
                    return Ok(());
                }
                self.output.tick()?;
                self.follow_settings();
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
                self.output.recorder.reconfigure(&config);
                // Walking the roots again takes a while, in which changes go unseen.
                if files::settings_of(&config) != files::settings_of(&self.config) {
                    self.files = spawn(files::NAME, files::run, &config, &self.hints, &self.sink);
                }
                self.git = spawn(git::NAME, git::run, &config, &self.hints, &self.sink);
                self.windows.reconfigure(window_options(&config));
                self.config = config;
                self.tidied = None;
                self.output.clear_health("settings");
            }
            Some(Err(error)) => self.output.take(Report::Health(
                "settings",
                Health::failing(format!("keeping the old settings: {error:#}")),
            )),
        }
    }

    fn tidy(&mut self) {
        if self.tidied.is_some_and(|last| last.elapsed() < TIDY_EVERY) {
            return;
        }
        self.tidied = Some(Instant::now());
        let store = &self.output.recorder.store;
        let expired = self.output.recorder.expire_all();
        if let Err(error) =
            expired.and_then(|()| store.lock(PATIENCE)?.remove_leftovers(store.folders().len()))
        {
            self.output.report_error("store", &format!("{error:#}"));
        }
    }

    /// Takes the sources' last reports, then records the stop.
    fn shut_down(self, messages: &Receiver<Message>) -> Result<()> {
        let Self { files, git, windows, mut output, .. } = self;
        let workers = [files, git];
        workers.iter().for_each(Worker::stop);
        // It may have a report to send first, so its end cannot be awaited here.
        let closing = std::thread::spawn(move || drop(windows));
        let deadline = Instant::now() + LAST_REPORTS;
        loop {
            let finished = closing.is_finished() && workers.iter().all(Worker::has_finished);
            match messages.recv_timeout(Duration::from_millis(5)) {
                Ok(Message::Report(report)) => output.take(report),
                _ if finished || Instant::now() > deadline => return output.finish(),
                _ => {}
            }
        }
    }
}
