//! What the daemon writes: events, with a backlog while the disk takes none, and its own health and errors.

use std::collections::HashMap;
use std::io::Write;

use anyhow::Result;
use jiff::Timestamp;

use crate::config::Config;
use crate::event::details::{DaemonStart, Fault};
use crate::event::{Change, Event, Kind, Revision};
use crate::recorder::{Prepared, Recorder};
use crate::sources::{Health, SourceState, Update, files};
use crate::store::liveness::{DaemonStatus, Instance};
use crate::store::{LOG_FILE, private_file};
use crate::text::{count, one_line};

const MAX_BACKLOG: usize = 10_000;
const MAX_LOG_BYTES: u64 = 256 * 1024;
const MAX_ERRORS: usize = 256;

pub(super) struct DaemonJournal {
    pub recorder: Recorder,
    pub instance: Instance,
    status: DaemonStatus,
    /// By its text, each error that has been recorded.
    errors: HashMap<String, Repeats>,
    backlog: Prepared,
    /// Why the backlog cannot be written, and how many events did not fit in it.
    blockage: Option<String>,
    lost: usize,
}

impl DaemonJournal {
    pub fn claim(config: &Config) -> Result<Self> {
        let mut recorder = Recorder::new(config);
        recorder.patience = super::PATIENCE;
        let instance = Instance::claim(&recorder.store)?;
        // A full disk is reported by the first write.
        let _ = recorder.resume();
        let _ = recorder.finish_earlier_forgetting();
        Ok(Self {
            recorder,
            instance,
            status: DaemonStatus::of_this_process(),
            errors: HashMap::new(),
            backlog: Prepared::default(),
            blockage: None,
            lost: 0,
        })
    }

    pub fn take(&mut self, update: Update) {
        match update {
            Update::Events(events) => self.record(events),
            Update::Changes(changes, receipt) => {
                let lost = self.lost;
                self.submit(changes);
                if self.backlog.is_empty() && self.lost == lost && !self.recorder.gate().is_paused() {
                    let _ = receipt.send(());
                }
            }
            Update::Health(name, health) => {
                // We count as started once the roots are watched: from then on no change is missed.
                if name == files::NAME && self.status.started.is_none() {
                    self.status.started = Some(Timestamp::now());
                    self.record(vec![Event::new(Kind::DaemonStart).with_details(&DaemonStart {
                        pid: self.status.pid,
                        version: env!("CARGO_PKG_VERSION").to_owned(),
                    })]);
                }
                if health.state == SourceState::Failing {
                    self.report_error(name, &health.detail);
                }
                self.publish_health(name, health);
            }
        }
    }

    pub fn tick(&mut self) -> Result<()> {
        if self.instance.is_lost() {
            self.instance = Instance::claim(&self.recorder.store)?;
            self.instance.publish(&self.status)?;
        }
        self.flush();
        Ok(())
    }

    pub fn finish(mut self) -> Result<()> {
        for repeats in self.errors.values().filter(|repeats| !repeats.count.is_power_of_two()) {
            repeats.save(&mut self.recorder);
        }
        self.backlog
            .extend(self.recorder.prepare(vec![Change::New(Event::new(Kind::DaemonStop))]), usize::MAX);
        self.recorder.commit(&mut self.backlog).map(drop)
    }

    /// Each error is logged and recorded once, and its repeats are counted.
    pub fn report_error(&mut self, source: &str, message: &str) {
        let text = format!("{source}: {message}");
        if let Some(repeats) = self.errors.get_mut(&text) {
            repeats.count += 1;
            // Saving at each doubling keeps an error of every second from growing the day file.
            if repeats.count.is_power_of_two() {
                repeats.save(&mut self.recorder);
            }
            return;
        }
        if self.errors.len() >= MAX_ERRORS {
            self.errors.clear();
        }
        log(&self.recorder, &text);
        let event = Event::new(Kind::Error).with_text(&text).with_details(&Fault { count: 1 });
        self.errors.insert(text, Repeats { id: event.id.clone(), time: event.time(), count: 1 });
        self.record(vec![event]);
    }

    pub fn clear_health(&mut self, name: &str) {
        if self.status.sources.remove(name).is_some() {
            let _ = self.instance.publish(&self.status);
        }
    }

    fn publish_health(&mut self, name: &str, mut health: Health) {
        health.detail = one_line(&self.recorder.gate().mask(&health.detail), 500);
        if self.status.sources.insert(name.to_owned(), health.clone()) != Some(health) {
            let _ = self.instance.publish(&self.status);
        }
    }

    fn record(&mut self, events: Vec<Event>) {
        self.submit(events.into_iter().map(Change::New).collect());
    }

    fn submit(&mut self, changes: Vec<Change>) {
        self.lost += self.backlog.extend(self.recorder.prepare(changes), MAX_BACKLOG);
        // A disk that has just failed is tried again at the next tick.
        if self.blockage.is_none() {
            self.flush();
        }
    }

    fn flush(&mut self) {
        match self.recorder.commit(&mut self.backlog) {
            Ok(_) => {
                let Some(cause) = self.blockage.take() else { return };
                self.clear_health("store");
                match std::mem::take(&mut self.lost) {
                    0 => self.report_error("store", &cause),
                    lost => self.report_error("store", &format!("{cause}; lost {}", count(lost, "event"))),
                }
            }
            Err(error) => {
                if self.blockage.replace(format!("{error:#}")).is_none() {
                    log(&self.recorder, &format!("store: {error:#}"));
                }
                let detail = format!(
                    "{error:#}; holding a backlog of {}, {} lost",
                    count(self.backlog.len(), "event"),
                    self.lost
                );
                self.publish_health("store", Health::failing(detail));
            }
        }
    }
}

/// An error's event, and how often that error has come.
struct Repeats {
    id: String,
    time: Timestamp,
    count: u64,
}

impl Repeats {
    fn save(&self, recorder: &mut Recorder) {
        // A count that cannot be saved is not worth another error.
        let revision = Revision::new(&self.id, self.time, &Fault { count: self.count });
        let _ = recorder.submit(vec![Change::Revise(revision)]);
    }
}

/// Writes a line to standard error and to the log, which starts afresh when it is full.
fn log(recorder: &Recorder, text: &str) {
    let line = format!("{:.0} {}\n", Timestamp::now(), one_line(&recorder.gate().mask(text), 1000));
    let _ = std::io::stderr().write_all(line.as_bytes());
    let path = recorder.store.state_file(LOG_FILE);
    if path.metadata().is_ok_and(|metadata| metadata.len() > MAX_LOG_BYTES) {
        let _ = std::fs::remove_file(&path);
    }
    let _ = private_file().append(true).open(path).and_then(|mut file| file.write_all(line.as_bytes()));
}
