//! A project's past, told event by event, in a real repository.

use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use office_recorder::query::Clock;
use office_recorder::report::{self, Answers, Audience, Records, Report, Request};
use serde_json::{Value, json};

use crate::support::{Sandbox, event};

pub fn at_start(records: &Records) -> anyhow::Result<String> {
    Ok(report::brief::at_start(records, report::brief::Asker::Anybody, None)?.text)
}

pub struct Story {
    pub home: Sandbox,
    /// Where the next events happen, and where the fresh agent starts.
    pub checkout: PathBuf,
    pub project: &'static str,
    pub branch: &'static str,
    pub time: Timestamp,
}

impl Story {
    pub fn from(time: Timestamp) -> Self {
        let home = Sandbox::new();
        Self { checkout: home.repository("code/parser"), project: "parser", branch: "main", time, home }
    }

    pub fn on_friday() -> Self {
        Self::from("2026-09-11T07:00:00Z".parse().unwrap())
    }

    /// An answer as it reads in the checkout on the Monday after, without what differs from run to run.
    pub fn read_on_monday(&self, answer: impl Fn(&Records) -> anyhow::Result<String>) -> String {
        let clock = Clock {
            now: "2026-09-14T07:00:00Z".parse().unwrap(),
            zone: jiff::tz::TimeZone::get("Europe/Berlin").unwrap(),
        };
        let head = self.home.git(&self.checkout, &["rev-parse", "--short=7", "HEAD"]);
        anstream::adapter::strip_str(&self.read(clock, answer))
            .to_string()
            .replace(&head, "1f3a9c2")
            .replace(&office_recorder::paths::display(&self.checkout), "~/code/parser")
    }

    pub fn report_on_monday<R: Report>(&self) -> String {
        let text =
            self.read_on_monday(|records| report::reply::<R>(records, &Request::default(), Audience::Person));
        regex::Regex::new(r"\(id \w{8}\)").unwrap().replace_all(&text, "(id [random])").into_owned()
    }

    /// What an agent that starts now is told.
    pub fn at_start(&self) -> String {
        self.read(Clock::system(), at_start)
    }

    fn read(&self, clock: Clock, answer: impl Fn(&Records) -> anyhow::Result<String>) -> String {
        // The start hook gives up on days without an index after a second, which a busy machine may need.
        self.home.run(&["projects"]);
        let answers = Answers::new(self.home.config());
        answer(&Records { clock, folder: self.checkout.clone(), ..answers.records() }).unwrap()
    }

    pub fn brief(&self) -> Value {
        self.home.json(&["resume", self.checkout.to_str().unwrap()])
    }

    /// The commands that the brief lists as failing.
    pub fn failing(&self) -> Vec<String> {
        let text = |failure: &Value| failure["text"].as_str().unwrap().to_owned();
        self.brief()["failures"].as_array().unwrap().iter().map(text).collect()
    }

    pub fn leave_a_rebase_open(&mut self) {
        self.git("checkout -qb topic").home.commit(&self.checkout, "grammar.y", "Ours");
        self.git("checkout -q main").home.commit(&self.checkout, "grammar.y", "Theirs");
        self.home
            .command("git")
            .current_dir(&self.checkout)
            .args(["rebase", "main", "topic"])
            .output()
            .unwrap();
    }

    pub fn git(&self, line: &str) -> &Self {
        self.home.git(&self.checkout, &line.split(' ').collect::<Vec<_>>());
        self
    }

    pub fn wait(&mut self, minutes: i64) -> &mut Self {
        self.time += SignedDuration::from_mins(minutes);
        self
    }

    /// Moves to the worktree of a branch, making it if need be.
    pub fn enter(&mut self, folder: &str, branch: &'static str) -> &mut Self {
        let root = self.home.path(folder);
        if !root.exists() {
            self.home.git(&self.checkout, &["worktree", "add", "-q", "-b", branch, root.to_str().unwrap()]);
        }
        (self.checkout, self.branch) = (root, branch);
        self
    }

    fn next(&mut self, seconds: i64, source: &str, kind: &str, mut fields: Value) -> Value {
        self.time += SignedDuration::from_secs(seconds);
        let place = json!({"project": self.project, "branch": self.branch, "worktree": self.checkout});
        place
            .as_object()
            .unwrap()
            .iter()
            .for_each(|(key, value)| _ = fields.as_object_mut().unwrap().entry(key).or_insert(value.clone()));
        event(self.time, source, kind, fields)
    }

    pub fn add(&mut self, source: &str, kind: &str, fields: Value) -> &mut Self {
        let event = self.next(90, source, kind, fields);
        self.home.store([event]);
        self
    }

    pub fn note(&mut self, kind: &str, text: &str) -> &mut Self {
        self.add("mcp", kind, json!({"text": text}))
    }

    pub fn checkpoint(&mut self, text: &str, next_step: &str) -> &mut Self {
        self.add("mcp", "checkpoint", json!({"text": text, "metadata": {"next_step": next_step}}))
    }

    pub fn turn(&mut self, request: &str, outcome: Option<&str>) -> &mut Self {
        self.agent(request, json!({"outcome": outcome}))
    }

    /// The session `s` works on `main`, and each other branch has one of its own.
    fn session(&self) -> &str {
        if self.branch == "main" { "s" } else { self.branch }
    }

    /// A turn of Codex, unless `details` say otherwise.
    pub fn agent(&mut self, request: &str, details: Value) -> &mut Self {
        let mut metadata = json!({"agent": "codex", "session": self.session()});
        metadata.as_object_mut().unwrap().extend(details.as_object().unwrap().clone());
        self.add("agent", "agent_turn", json!({"text": request, "path": self.checkout, "metadata": metadata}))
    }

    pub fn agent_ran(&mut self, line: &str, exit: i32, cause: Option<&str>) -> &mut Self {
        let metadata = json!({"agent": "codex", "session": self.session(), "exit": exit, "cause": cause});
        self.add("agent", "agent_command", json!({"text": line, "path": self.checkout, "metadata": metadata}))
    }

    pub fn command(&mut self, line: &str, exit: i32) -> &mut Self {
        self.add(
            "shell",
            "command",
            json!({"text": line, "path": self.checkout, "metadata": {"exit": exit, "duration_ms": 4000}}),
        )
    }

    pub fn commit(&mut self, subject: &str) -> &mut Self {
        let head = format!("{:016x}", twox_hash::XxHash3_64::oneshot(subject.as_bytes()));
        self.add(
            "git",
            "git_commit",
            json!({"text": subject, "path": self.checkout, "metadata": {"head": head}}),
        )
    }

    /// Saves and windows in the editor, five seconds apart: what buries everything else.
    pub fn edit(&mut self, files: &[&str], events: usize) -> &mut Self {
        let mut one = |n: usize| match (files[n / 2 % files.len()], n % 2) {
            (file, 0) => self.next(
                5,
                "window",
                "window_focus",
                json!({"text": format!("{file} - {} - Code", self.project), "metadata": {"process": "code"}}),
            ),
            (file, _) => self.next(
                5,
                "files",
                "file_change",
                json!({"path": self.checkout.join(file), "metadata": {"change": "modified"}}),
            ),
        };
        let events: Vec<_> = (0..events).map(&mut one).collect();
        self.home.store(events);
        self
    }
}
