//! Events to store, and a daemon to record them.

use std::io::Write;
use std::process::Stdio;

use jiff::{SignedDuration, Timestamp};
use office_recorder::event::{Change, Event};
use office_recorder::recorder::Recorder;
use serde_json::{Value, json};

use super::{Running, Sandbox, eventually};

/// An event with a fresh id. `fields` are added to it, or replace its own.
pub fn event(time: impl ToString, source: &str, kind: &str, fields: Value) -> Value {
    let mut event = json!({"id": uuid::Uuid::new_v4().to_string(), "timestamp": time.to_string(), "machine": "desk", "type": kind, "source": source});
    event.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    event
}

pub fn minutes_ago(minutes: i64) -> Timestamp {
    Timestamp::now() - SignedDuration::from_mins(minutes)
}

/// The `text` of each event in a JSON answer.
pub fn texts(answer: &Value) -> Vec<&str> {
    answer["events"]
        .as_array()
        .unwrap()
        .iter()
        .map(|event| event["text"].as_str().unwrap_or_default())
        .collect()
}

impl Sandbox {
    /// A daemon that watches `~/code` with short intervals. `settings` are added to those.
    pub fn watch(&self, settings: Value) -> Running {
        std::fs::create_dir_all(self.path("code")).unwrap();
        let mut all = json!({"watchRoots": ["~/code"], "fileDebounceMs": 150, "gitScanIntervalMs": 50});
        all.as_object_mut().unwrap().extend(settings.as_object().unwrap().clone());
        self.settings(all);
        self.watch_with(&mut self.recorder(&["daemon"]))
    }

    pub fn watch_with(&self, command: &mut std::process::Command) -> Running {
        let daemon = Running::spawn(command.stderr(Stdio::null()));
        eventually("the daemon to start", || {
            Some(self.json(&["status"]))
                .filter(|status| status["daemon_running"] == true && status["sources"]["git"].is_object())
        });
        daemon
    }

    /// Tells the shell hook of a command that has just succeeded in this folder below the home.
    pub fn type_command(&self, folder: &str, line: &str) {
        let report = ["0", "", "0", self.path(folder).to_str().unwrap(), line].join("\0");
        let mut hook =
            self.recorder(&["hook", "shell"]).stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        hook.stdin.take().unwrap().write_all(report.as_bytes()).unwrap();
        let output = hook.wait_with_output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    }

    /// Waits until `status` gives a source this state, with `detail` in its words.
    #[track_caller]
    pub fn await_health(&self, source: &str, state: &str, detail: &str) {
        let mut shown = Value::Null;
        eventually(&format!("{source} to be {state}: {detail}"), || {
            let health = self.json(&["status"])["sources"][source].take();
            if health != shown {
                println!("{source}: {health}");
                shown = health;
            }
            (shown["state"] == state && shown["detail"].as_str()?.contains(detail)).then_some(())
        });
    }

    /// The files of the data folder that hold `text`, in any case.
    pub fn files_holding(&self, text: &str) -> Vec<std::path::PathBuf> {
        let files = ignore::WalkBuilder::new(self.data_dir())
            .standard_filters(false)
            .build()
            .flatten()
            .map(|entry| entry.into_path());
        files
            .filter(|file| {
                std::fs::read(file).is_ok_and(|bytes| {
                    String::from_utf8_lossy(&bytes).to_lowercase().contains(&text.to_lowercase())
                })
            })
            .collect()
    }

    /// The settings as a program in this home would load them, for tests that call the library.
    pub fn config(&self) -> office_recorder::config::Config {
        office_recorder::config::Config::load(&office_recorder::config::Places {
            data_dir: Some(self.data_dir()),
            ..Default::default()
        })
        .unwrap()
    }

    /// Records events as an import does, and returns how many were not stored yet.
    pub fn import(&self, events: Vec<Event>) -> usize {
        Recorder::new(&self.config()).submit(events.into_iter().map(Change::Seen).collect()).unwrap()
    }
}
