//! Whole sessions of Claude Code and Copilot CLI, as the real clients wrote them and told their hooks of them.

mod copilot;
mod records;

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::clients::fixture;
use super::{finish, hook, prompt, start, stored};
use crate::support::{Sandbox, fixtures};

const TASK: &str = "Make cart totals round half up, as the invoices do";

/// A scene's files, in a home that has its repository.
struct Stage {
    sandbox: Sandbox,
    shop: PathBuf,
    client: &'static str,
    /// By its place in the home, what each file holds in the end.
    files: Vec<(String, String)>,
    hooks: Vec<Value>,
}

impl Stage {
    fn new(client: &'static str) -> Self {
        let sandbox = Sandbox::new();
        let shop = sandbox.repository("shop");
        Self { sandbox, shop, client, files: Vec::new(), hooks: Vec::new() }
    }

    fn of(client: &'static str, scene: &str) -> Self {
        let mut stage = Self::new(client);
        let home = stage.sandbox.home.to_str().unwrap().replace('\\', "/");
        let place = if client == "copilot" {
            ".copilot/session-state"
        } else {
            ".claude/projects/-home-dev-code-shop"
        };
        for name in fixtures::files_in(&format!("agents/{client}/{scene}")) {
            let text = fixture(&format!("{client}/{scene}/{name}"), &stage.shop)
                .replace("/home/dev/.", &format!("{home}/."));
            match name.as_str() {
                "hooks.json" => stage.hooks = serde_json::from_str(&text).unwrap(),
                _ => stage.files.push((format!("{place}/{name}"), text)),
            }
        }
        stage
    }

    /// A made-up session, with a record each minute.
    fn made_up(client: &'static str, records: &[Value]) -> Self {
        let mut stage = Self::new(client);
        let mut text = String::new();
        for (minute, record) in records.iter().enumerate() {
            let mut line =
                json!({"sessionId": "s", "cwd": "@", "uuid": minute.to_string(), "id": minute.to_string()});
            line["timestamp"] = format!("2026-03-02T10:{minute:02}:00Z").into();
            line.as_object_mut().unwrap().extend(record.as_object().unwrap().clone());
            text += &format!("{line}\n");
        }
        let shop = stage.shop.to_str().unwrap().replace('\\', "/");
        stage.files.push(("s.jsonl".to_owned(), text.replace("\"@", &format!("\"{shop}"))));
        stage
    }

    fn imported(self) -> Self {
        for (place, text) in &self.files {
            self.sandbox.write(place, text);
        }
        self.sandbox.run(&["import", self.client, "."]);
        self
    }

    /// Calls each hook with the transcripts as they stood then. Their records are dated as they are written.
    fn replayed(mut self) -> Self {
        let mut times = HashMap::<String, Timestamp>::new();
        let mut files = Vec::new();
        let calls = self.hooks.iter().map(|call| (call["at"].as_i64().unwrap(), Some(&call["input"])));
        for (at, input) in calls.chain([(i64::MAX, None)]) {
            let is_due = |time: &&str| time.parse::<Timestamp>().unwrap().as_millisecond() <= at;
            let mut due: Vec<_> =
                self.files.iter().flat_map(|(_, text)| text.lines().filter_map(time_in)).collect();
            due.sort();
            for time in due.iter().filter(|time| is_due(&time.as_str())) {
                times.entry(time.clone()).or_insert_with(|| {
                    std::thread::sleep(Duration::from_millis(1));
                    Timestamp::now()
                });
            }
            let dated = |line: &str| match time_in(line) {
                Some(time) => Some(line.replace(&time, &format!("{:.3}", times.get(&time)?)) + "\n"),
                None => Some(format!("{line}\n")),
            };
            let so_far =
                |(place, text): &(String, String)| (place.clone(), text.lines().map_while(dated).collect());
            files = self.files.iter().map(so_far).collect::<Vec<(String, String)>>();
            for (place, text) in &files {
                self.sandbox.write(place, text);
            }
            if let Some(input) = input {
                hook(&self.sandbox, self.client, input);
            }
        }
        self.files = files;
        self
    }

    /// Each turn, oldest first, with its `steps`.
    fn turns(&self) -> Vec<Value> {
        let lines = self.sandbox.events_of("agent_steps");
        let mut turns = stored(&self.sandbox, "agent_turn");
        turns.sort_by_key(|turn| turn["timestamp"].to_string());
        for turn in &mut turns {
            let own = lines.iter().filter(|line| line["metadata"]["turn"] == turn["id"]);
            let mut steps: Vec<_> = own.flat_map(super::steps_in).collect();
            steps.sort_by_key(|step| step["at"].to_string());
            turn["steps"] = steps.into();
        }
        turns
    }

    fn steps(&self, kind: &str) -> Vec<Value> {
        let steps = self.turns().into_iter().flat_map(|turn| turn["steps"].as_array().unwrap().clone());
        steps.filter(|step| step["kind"] == kind).collect()
    }

    fn texts(&self, kind: &str) -> Vec<String> {
        self.steps(kind).iter().map(|step| step["text"].as_str().unwrap().to_owned()).collect()
    }

    fn edited(&self) -> Vec<String> {
        let name =
            |edit: &Value| edit["path"].as_str().unwrap().rsplit(['/', '\\']).next().unwrap().to_owned();
        self.steps("edited").iter().map(name).collect()
    }

    fn requests(&self) -> Vec<String> {
        let marked = |turn: &Value| {
            let marks = ["scripted", "rewound"].into_iter().filter(|&mark| turn["metadata"][mark] == true);
            marks.fold(turn["text"].as_str().unwrap_or_default().to_owned(), |text, mark| {
                format!("{text} ({mark})")
            })
        };
        self.turns().iter().map(marked).collect()
    }

    fn exits(&self) -> Vec<i64> {
        let mut commands = stored(&self.sandbox, "agent_command");
        commands.sort_by_key(|command| command["timestamp"].to_string());
        commands.iter().map(|command| command["metadata"]["exit"].as_i64().unwrap()).collect()
    }

    /// All that the transcripts told of, in words.
    fn conversation(&self) -> String {
        let mut lines = Vec::new();
        for (turn, request) in self.turns().iter().zip(self.requests()) {
            let request = request.split("\n\nIf you need").next().unwrap();
            lines.push(format!(
                "{request:?} => {} ({})",
                turn["metadata"]["outcome"], turn["metadata"]["ended"]
            ));
            for step in turn["steps"].as_array().unwrap() {
                let kind = step["kind"].as_str().unwrap();
                let is_reply =
                    kind == "said" && (step["text"].is_null() || step["text"] == turn["metadata"]["outcome"]);
                if !["request", "working", "call", "ended", "visited"].contains(&kind)
                    && step["hook"] != true
                    && !is_reply
                {
                    let file = step["path"].as_str().and_then(|path| path.rsplit(['/', '\\']).next());
                    let words = [step["name"].as_str(), step["text"].as_str(), file].into_iter().flatten();
                    let by = if step["name"].is_null() { step["by"].as_str() } else { None };
                    let by = by.map(|by| format!(" by {by}")).unwrap_or_default();
                    lines.push(format!("  {kind}{by} {:?}", Vec::from_iter(words)));
                }
            }
        }
        lines.join("\n") + &format!("\nexits {:?}\n", self.exits())
    }
}

fn time_in(line: &str) -> Option<String> {
    Some(serde_json::from_str::<Value>(line).unwrap()["timestamp"].as_str()?.to_owned())
}

fn with(mut record: Value, key: &str, value: impl Into<Value>) -> Value {
    record[key] = value.into();
    record
}

const SCENES: [(&str, &str); 15] = [
    ("claude-code", "app"),
    ("claude-code", "background-subagent"),
    ("claude-code", "compaction"),
    ("claude-code", "dialogs"),
    ("claude-code", "fork"),
    ("claude-code", "goal"),
    ("claude-code", "loop"),
    ("claude-code", "plan"),
    ("claude-code", "plan-in-new-context"),
    ("claude-code", "rewind"),
    ("claude-code", "subagent"),
    ("claude-code", "team"),
    ("claude-code", "team-in-panes"),
    ("claude-code", "two-sessions"),
    ("copilot", "session"),
];

#[test]
fn each_scene_is_imported_whole_and_once() {
    let mut told = String::new();
    for (client, scene) in SCENES {
        let stage = Stage::of(client, scene).imported();
        told += &format!("# {client}: {scene}\n{}\n", stage.conversation());
        let lines = stage.sandbox.events().len();
        assert_eq!(stage.imported().sandbox.events().len(), lines, "{scene} was written again");
    }
    insta::assert_snapshot!(told);
}

#[test]
fn hooks_record_what_an_import_does_and_leave_it_nothing_to_add() {
    let mut differences = String::new();
    for (client, scene) in SCENES {
        let expected = Stage::of(client, scene).imported().conversation();
        let stage = Stage::of(client, scene).replayed();
        for (how, told) in [("hooks", stage.conversation()), ("both", stage.imported().conversation())] {
            if told != expected {
                differences += &format!("# {scene}, by {how}:\n{told}# by an import:\n{expected}\n");
            }
        }
    }
    assert!(differences.is_empty(), "{differences}");
}

#[test]
fn a_request_that_is_typed_during_the_last_reply_is_one_turn_with_its_own_reply() {
    let stage = Stage::new("claude-code");
    let mut transcript = String::new();
    let mut write = |kind: &str, exchange: &str, text: &str| {
        std::thread::sleep(Duration::from_millis(2));
        let message = json!({"content": [{"type": "text", "text": text}], "stop_reason": "end_turn"});
        let record =
            json!({"type": kind, "sessionId": "s", "uuid": text, "promptId": exchange, "message": message});
        transcript += &format!(
            "{}\n",
            with(with(record, "cwd", json!(stage.shop)), "timestamp", json!(Timestamp::now()))
        );
        stage.sandbox.write("s.jsonl", &transcript);
    };
    let tell = |event: &str, exchange: &str, key: &str, text: &str| {
        let transcript = stage.sandbox.path("s.jsonl");
        let input = json!({"hook_event_name": event, "session_id": "s", "prompt_id": exchange, "cwd": stage.shop, "transcript_path": transcript});
        hook(&stage.sandbox, "claude-code", &with(input, key, text));
    };
    write("user", "one", "First thing");
    tell("UserPromptSubmit", "one", "prompt", "First thing");
    tell("UserPromptSubmit", "one", "prompt", "Second thing");
    write("assistant", "one", "Did the first.");
    tell("Stop", "one", "last_assistant_message", "Did the first.");
    write("user", "two", "Second thing");
    stage.sandbox.run(&["sessions"]);
    assert_eq!(stage.turns()[1]["metadata"]["ended"], Value::Null);
    write("assistant", "two", "Did the second.");
    tell("Stop", "two", "last_assistant_message", "Did the second.");

    assert_eq!(
        super::turns(&stage.sandbox),
        ["First thing => Did the first.", "Second thing => Did the second."]
    );
    let second = stage.turns().pop().unwrap();
    assert!(!second.to_string().contains("Did the first"), "{second}");
}

#[test]
fn a_subagent_that_mends_the_tests_settles_them() {
    for scene in ["subagent", "background-subagent"] {
        let stage = Stage::of("claude-code", scene).imported();
        assert_eq!(stage.texts("delegated"), ["Mend the rounding and run the tests"]);
        assert_eq!(stage.texts("report"), ["Halves now round up, and the tests pass."]);
        assert_eq!(stage.edited(), ["cart.py"]);
        assert_eq!(stage.exits(), [1, 0]);
    }
}

#[test]
fn a_team_member_is_named_and_its_lead_s_message_is_scripted() {
    let stage = Stage::of("claude-code", "team-in-panes").imported();
    let turns = stage.turns();
    let members: Vec<_> = turns.iter().filter(|turn| turn["metadata"]["teammate"] == "mender").collect();
    assert_eq!(members.len(), 1);
    assert_eq!(members[0]["text"], "Mend the rounding and run the tests");
    assert_eq!(members[0]["metadata"]["scripted"], true);
}
