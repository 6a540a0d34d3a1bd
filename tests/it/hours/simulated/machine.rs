//! The machine that a simulated person works at. It emits what the real sources would, and knows nothing of the truth.

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::support::event;

const HEARTBEAT: i64 = 120;
const AWAY_AFTER: i64 = 300;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Setting {
    Desktop,
    /// Over SSH, where the daemon sees only that terminals get input.
    Terminals,
    /// No daemon, as in an imported history: only prompts and commands.
    HooksOnly,
}

pub struct Machine {
    pub setting: Setting,
    /// Seconds since [`at`]'s zero.
    pub now: i64,
    pub events: Vec<(i64, Value)>,
    code: String,
    front: (&'static str, String),
    last_sign: i64,
}

pub fn at(second: i64) -> Timestamp {
    "2026-09-08T08:00:00Z".parse::<Timestamp>().unwrap() + jiff::SignedDuration::from_secs(second)
}

impl Machine {
    pub fn new(setting: Setting, code: String) -> Self {
        Self { setting, now: 0, events: Vec::new(), code, front: ("", String::new()), last_sign: -HEARTBEAT }
    }

    pub fn folder(&self, project: &str) -> String {
        format!("{}/{project}", self.code)
    }

    pub fn front(&self) -> (&'static str, String) {
        self.front.clone()
    }

    pub fn focus(&mut self, process: &'static str, title: String) {
        if self.setting == Setting::Desktop && self.front != (process, title.clone()) {
            let fields = json!({"text": title, "metadata": {"process": process}});
            self.emit(self.now, "window", "window_focus", fields);
            self.front = (process, title);
            self.last_sign = self.now;
        }
    }

    /// Time passes with input.
    pub fn attend(&mut self, seconds: i64, is_call: bool) {
        self.now += seconds;
        while self.last_sign + HEARTBEAT < self.now {
            self.last_sign += HEARTBEAT;
            self.presence(self.last_sign, "heartbeat", json!({"call": is_call}));
        }
    }

    /// Time passes with no input. A short silence cannot be told from reading.
    pub fn idle(&mut self, seconds: i64) {
        if seconds < AWAY_AFTER {
            return self.attend(seconds, false);
        }
        self.presence(self.now, "away", json!({"reason": "idle", "noticed": at(self.now + AWAY_AFTER)}));
        self.now += seconds;
    }

    pub fn come_back(&mut self) {
        self.presence(self.now, "back", json!({}));
        self.last_sign = self.now;
    }

    fn presence(&mut self, second: i64, kind: &str, mut details: Value) {
        match self.setting {
            Setting::Desktop => details["process"] = self.front.0.into(),
            Setting::Terminals => details["terminal"] = true.into(),
            Setting::HooksOnly => return,
        }
        self.emit(second, "presence", kind, json!({"metadata": details}));
    }

    pub fn command(&mut self, second: i64, project: &str, line: &str, seconds: i64, is_fed: bool) {
        let details = json!({"exit": 0, "duration_ms": seconds * 1000, "scripted": is_fed});
        let fields = json!({"path": self.folder(project), "text": line, "metadata": details});
        self.emit(second, "shell", "command", fields);
    }

    pub fn save(&mut self, second: i64, project: &str) {
        if self.setting != Setting::HooksOnly {
            let path = format!("{}/f{}.rs", self.folder(project), second % 7);
            self.emit(
                second,
                "files",
                "file_change",
                json!({"path": path, "metadata": {"change": "modified"}}),
            );
        }
    }

    /// The agent then edits files and runs commands for so many seconds.
    pub fn prompt(&mut self, second: i64, project: &str, seconds: i64, is_scripted: bool) {
        let details = json!({"agent": "codex", "session": project, "until": at(second + seconds), "scripted": is_scripted});
        let path = self.folder(project);
        self.emit(second, "agent", "agent_turn", json!({"path": path, "text": "Do it", "metadata": details}));
        for step in (second + 20..second + seconds).step_by(70) {
            self.save(step, project);
            self.emit(step, "agent", "agent_command", json!({"path": path, "text": "make test"}));
        }
    }

    fn emit(&mut self, second: i64, source: &str, kind: &str, fields: Value) {
        self.events.push((second, event(at(second), source, kind, fields)));
    }
}
