//! `recorder_status` and `status`: whether recording works.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anstyle::Style;
use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

use super::describe::{LABEL_BYTES, describe};
use super::page::{BAD, Cell, GOOD, NOTABLE, PLAIN, Page, QUIET};
use super::{Records, Report, Request, Voice, when};
use crate::event::Event;
use crate::query::{Clock, Filter, overview};
use crate::store::liveness::{Health, SourceState, daemon_status};
use crate::store::pauses::{Pauses, Silence};
use crate::text::count;
use crate::{paths, recorder};

const DETAIL_BYTES: usize = 500;
const LATEST_BYTES: usize = 100;

#[derive(Serialize)]
pub struct Status {
    pub daemon_running: bool,
    /// The daemon's process, which is there a moment before it counts as running.
    pub pid: Option<u32>,
    pub started: Option<Timestamp>,
    /// After `stop`, when hooks record nothing either.
    pub stopped: bool,
    pub paused: bool,
    pub paused_until: Option<Timestamp>,
    pub sources: BTreeMap<String, Health>,
    pub data_dir: PathBuf,
    pub config_file: PathBuf,
    pub event_files: usize,
    pub events: usize,
    pub damaged_lines: usize,
    pub latest_event: Option<Event>,
    pub warnings: Vec<String>,
    pub version: &'static str,
}

impl Report for Status {
    fn gather(records: &Records, _: &Request, _: &Voice) -> Result<Self> {
        let config = records.config();
        let store = records.history().store();
        let daemon = daemon_status(store);
        let totals = overview::totals(records.history())?;

        let mut warnings = config.warnings.clone();
        for folder in &store.folders()[1..] {
            if std::fs::read_dir(folder).is_err() {
                warnings.push(format!("otherDataDirs: {} cannot be read", paths::display(folder)));
            }
        }
        for (error, effect) in recorder::state::errors(store) {
            warnings.push(format!("{error}, so {effect}; {}", error.remedy()));
        }
        let pause = Pauses::of(Silence::Pause, store).current();
        let stop = Pauses::of(Silence::Stop, store).current();
        let started = daemon.as_ref().and_then(|daemon| daemon.started);
        let pid = daemon.as_ref().map(|daemon| daemon.pid);
        let mut sources = daemon.map(|daemon| daemon.sources).unwrap_or_default();
        if records.history().wall.is_up() {
            // What has gone wrong is told with the folder or the setting, which may be another customer's.
            let failing = sources.values_mut().filter(|health| health.state == SourceState::Failing);
            for detail in failing.map(|health| &mut health.detail).chain(&mut warnings) {
                *detail = "`office-recorder status` in a terminal has the details".to_owned();
            }
            warnings.dedup();
        }
        Ok(Self {
            daemon_running: started.is_some(),
            pid,
            started,
            stopped: stop.is_some(),
            paused: pause.is_some(),
            paused_until: pause.and_then(|pause| pause.until),
            sources,
            data_dir: config.data_dir.clone(),
            config_file: config.file.clone(),
            event_files: store.own_days()?.len(),
            events: totals.events,
            damaged_lines: totals.damaged_lines,
            latest_event: records.events(Filter::default()).first()?,
            warnings,
            version: env!("CARGO_PKG_VERSION"),
        })
    }

    fn text(&self, voice: &Voice) -> String {
        let mut rows = vec![self.daemon_row(voice)];
        if self.paused {
            rows.push(row(
                "paused",
                NOTABLE,
                format!("until {}", end_of_pause(voice.clock, self.paused_until)),
            ));
        }
        rows.extend(self.sources.iter().map(|(name, health)| source_row(voice, name, health)));

        let folder = voice.show(&self.data_dir.to_string_lossy(), DETAIL_BYTES);
        let stored = format!("{}, {}", count(self.event_files, "day file"), count(self.events, "event"));
        rows.push(row("data", PLAIN, format!("{folder} ({stored})")));
        if self.damaged_lines > 0 {
            rows.push(row("damaged", BAD, format!("{} skipped", count(self.damaged_lines, "line"))));
        }
        rows.extend(self.latest_event.as_ref().map(|event| latest_row(voice, event)));
        for warning in &self.warnings {
            rows.push(row("warning", NOTABLE, voice.show(warning, DETAIL_BYTES)));
        }
        let mut page = Page::new(voice);
        page.table(&rows);
        page.finish()
    }

    fn json(&self, _: &Voice) -> impl Serialize {
        self
    }
}

impl Status {
    fn daemon_row(&self, voice: &Voice) -> [Cell; 2] {
        match (self.pid, self.started) {
            (Some(pid), Some(started)) => {
                let started = when::moment(voice.clock, started.as_millisecond());
                row("daemon", GOOD, format!("running since {started} (process {pid})"))
            }
            (Some(_), None) => row("daemon", NOTABLE, "starting".to_owned()),
            (None, _) if self.stopped => row("daemon", BAD, "not running since `stop`, so hooks record nothing either; `office-recorder start` starts both".to_owned()),
            (None, _) => row("daemon", BAD, "not running; `office-recorder start` starts it".to_owned()),
        }
    }
}

/// A pause's time to end, or the command that ends it.
pub fn end_of_pause(clock: &Clock, until: Option<Timestamp>) -> String {
    until.map_or("`office-recorder unpause`".to_owned(), |time| when::moment(clock, time.as_millisecond()))
}

fn source_row(voice: &Voice, name: &str, health: &Health) -> [Cell; 2] {
    let (style, prefix) = match health.state {
        SourceState::Ok => (PLAIN, ""),
        SourceState::Off => (QUIET, "off: "),
        SourceState::Failing => (BAD, "failing: "),
    };
    let detail = voice.show(&health.detail, DETAIL_BYTES);
    row(&voice.show(name, LABEL_BYTES), style, format!("{prefix}{detail}"))
}

fn latest_row(voice: &Voice, event: &Event) -> [Cell; 2] {
    let description = describe(voice, event);
    let moment = when::moment_and_age(voice.clock, event.millis());
    let text = voice.show(&description.text, LATEST_BYTES);
    row("latest", PLAIN, format!("{moment} {} {text}", description.label))
}

fn row(name: &str, style: Style, text: String) -> [Cell; 2] {
    [(QUIET, format!("{name}:")), (style, text)]
}
