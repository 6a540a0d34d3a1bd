//! Writes the transcripts of a random history, as Claude Code and Codex do. Those of the other clients are in `others`.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde_json::{Value, json};
use uuid::Uuid;

use super::Place;
use super::others::Entry;
use crate::support::Sandbox;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Client {
    ClaudeCode,
    Codex,
    Pi,
    Qwen,
    Cline,
    Antigravity,
}

/// What a turn may hold between its request and its reply.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Part {
    Words,
    Plan,
    Question,
    Answer,
    Objection,
    FailedTest,
    Todos,
    Delegation,
    SubagentsTest,
    Summary,
    Sed,
}

impl Part {
    pub const ALL: [Self; 11] = [
        Self::Words,
        Self::Plan,
        Self::Question,
        Self::Answer,
        Self::Objection,
        Self::FailedTest,
        Self::Todos,
        Self::Delegation,
        Self::SubagentsTest,
        Self::Summary,
        Self::Sed,
    ];
}

impl Client {
    pub(super) const ALL: [Self; 6] =
        [Self::ClaudeCode, Self::Codex, Self::Pi, Self::Qwen, Self::Cline, Self::Antigravity];

    /// Also the name of the folder that has its transcripts.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude-code",
            Self::Codex => "codex",
            Self::Pi => "pi",
            Self::Qwen => "qwen",
            Self::Cline => "cline",
            Self::Antigravity => "antigravity",
        }
    }
}

#[derive(Clone)]
pub(super) struct Transcript {
    pub client: Client,
    pub session: String,
    pub folder: PathBuf,
    pub file: PathBuf,
    /// The ids of the latest record, and of the one before the latest request.
    pub latest: Value,
    before_request: Value,
}

impl Transcript {
    pub fn new(home: &Sandbox, client: Client, number: usize, place: Place) -> Self {
        let session = format!("session-{number}");
        let name = match client {
            Client::Codex => format!("sessions/rollout-{session}.jsonl"),
            Client::Cline => format!("{session}/{session}.messages.json"),
            Client::Antigravity => {
                format!("antigravity-cli/brain/{session}/.system_generated/logs/transcript_full.jsonl")
            }
            _ => format!("{session}.jsonl"),
        };
        let file = home.write(&format!("{}/{name}", client.name()), "");
        let folder = home.path(place.folder());
        let transcript =
            Self { client, session, folder, file, latest: Value::Null, before_request: Value::Null };
        if client == Client::Codex {
            transcript.line("session_meta", json!({"id": transcript.session, "cwd": transcript.folder}));
        }
        transcript.begin_other(home);
        transcript
    }

    /// Begins a rollout of Codex's anew.
    pub fn make_subagent_of(&self, parent: &str) {
        fs::write(&self.file, "").unwrap();
        let source = json!({"subagent": {"thread_spawn": {"parent_thread_id": parent}}});
        self.line("session_meta", json!({"id": self.session, "cwd": self.folder, "source": source}));
    }

    pub fn fork(&self, number: usize) -> Self {
        let session = format!("session-{number}");
        let file = self.file.with_file_name(format!("{session}.jsonl"));
        let named = |session| format!(r#""sessionId":"{session}""#);
        let copy = fs::read_to_string(&self.file).unwrap().replace(&named(&self.session), &named(&session));
        fs::write(&file, copy).unwrap();
        Self { session, file, ..self.clone() }
    }

    pub fn copy_in(&self, exchanges: impl Iterator<Item = (String, String)>) {
        for (number, (request, reply)) in exchanges.enumerate() {
            let turn = format!("external-import-turn-{}", number + 1);
            self.line("event_msg", json!({"type": "task_started", "turn_id": turn}));
            self.line("event_msg", json!({"type": "user_message", "message": request}));
            self.line("event_msg", json!({"type": "agent_message", "message": reply}));
            self.line(
                "event_msg",
                json!({"type": "task_complete", "turn_id": turn, "last_agent_message": reply}),
            );
        }
    }

    pub fn rewind(&mut self) {
        self.latest = self.before_request.clone();
        if self.client == Client::Codex {
            self.line("event_msg", json!({"type": "thread_rolled_back", "num_turns": 1}));
        }
    }

    /// Returns the request's time.
    pub fn ask(&mut self, request: &str) -> Timestamp {
        self.before_request = self.latest.clone();
        match self.client {
            Client::ClaudeCode => self.record("user", json!({"content": request}), json!({})),
            Client::Codex => {
                self.line(
                    "event_msg",
                    json!({"type": "task_started", "turn_id": Uuid::new_v4().to_string()}),
                );
                self.line("event_msg", json!({"type": "user_message", "message": request}))
            }
            _ => self.enter(Entry::Request(request)),
        }
    }

    pub fn reply(&mut self, reply: &str) {
        match self.client {
            Client::ClaudeCode => {
                let message =
                    json!({"content": [{"type": "text", "text": reply}], "stop_reason": "end_turn"});
                self.record("assistant", message, json!({}))
            }
            Client::Codex => {
                self.line("event_msg", json!({"type": "agent_message", "message": reply}));
                self.line("event_msg", json!({"type": "task_complete"}))
            }
            _ => self.enter(Entry::Words(reply, None)),
        };
    }

    pub fn can_hold(&self, part: Part) -> bool {
        match self.client {
            Client::ClaudeCode => true,
            Client::Codex => matches!(part, Part::Words | Part::Plan | Part::Summary | Part::Delegation),
            Client::Antigravity => matches!(part, Part::Words | Part::FailedTest | Part::Sed),
            _ => matches!(part, Part::Words | Part::FailedTest | Part::Sed | Part::Summary),
        }
    }

    /// `texts` are the items of a list, or else the pieces of one text.
    pub fn add(&mut self, part: Part, texts: &[String]) {
        let text = format!("About {}", texts.join(" and "));
        if self.client == Client::Codex {
            let (kind, payload) = match part {
                Part::Summary => ("compacted", json!({"message": text})),
                Part::Plan => {
                    ("event_msg", json!({"type": "item_completed", "item": {"type": "Plan", "text": text}}))
                }
                Part::Delegation => return self.spawn_subagent(&text),
                _ => ("event_msg", json!({"type": "agent_message", "message": text, "phase": "commentary"})),
            };
            self.line(kind, payload);
            return;
        }
        let is_claude_code = self.client == Client::ClaudeCode;
        match part {
            Part::Words if !is_claude_code => self.run(&text, "true", 0, ""),
            Part::Summary if !is_claude_code => drop(self.enter(Entry::Summary(&text))),
            Part::Sed => self.run("", &format!("sed -i 's|old|{}|' README.md", texts[0]), 0, ""),
            Part::Words => {
                let message = json!({"content": [{"type": "text", "text": text}], "stop_reason": "tool_use"});
                self.record("assistant", message, json!({}));
            }
            Part::Plan => self.use_tool("ExitPlanMode", json!({"plan": text}), "Approved", json!({})),
            Part::Question | Part::Answer => {
                let (question, answer) =
                    if part == Part::Question { (&*text, "Yes") } else { ("Which?", &*text) };
                let input = json!({"questions": [{"question": question}]});
                self.use_tool("AskUserQuestion", input, "Answered", json!({"answers": {question: answer}}));
            }
            Part::Objection => {
                let refusal = format!("The user doesn't want to proceed. The user said:\n{text}");
                self.use_tool("Bash", json!({"command": "make"}), &refusal, json!({}));
            }
            Part::FailedTest => self.fail_test(&texts[0]),
            Part::Todos => {
                let todos =
                    Vec::from_iter(texts.iter().map(|text| json!({"content": text, "status": "pending"})));
                self.use_tool("TodoWrite", json!({"todos": todos}), "Modified", json!({}));
            }
            Part::Delegation => {
                let input = json!({"description": "Helper", "prompt": format!("Ask: {text}")});
                self.use_tool("Agent", input, "", json!({"content": format!("Report: {text}")}));
            }
            Part::SubagentsTest => self.delegate_test(&texts[0]),
            Part::Summary => {
                self.record("user", json!({"content": text}), json!({"isCompactSummary": true}));
            }
        }
    }

    /// A subagent with a transcript of its own runs a test.
    fn delegate_test(&mut self, name: &str) {
        let id = Uuid::new_v4().simple().to_string();
        let file = self.file.with_extension("").join(format!("subagents/agent-{id}.jsonl"));
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        let job = format!("Run test {id}");
        self.call("Agent", json!({"description": "Tester", "prompt": job}));
        let mut subagent = Self { file, latest: Value::Null, ..self.clone() };
        subagent.ask(&job);
        subagent.fail_test(name);
        subagent.reply("It fails.");
        self.result("", json!({"agentId": id, "content": "It fails."}));
    }

    /// A subagent of Codex's, whose rollout alone has what it was asked and what it reported.
    fn spawn_subagent(&self, text: &str) {
        let session = Uuid::new_v4().to_string();
        let file = self.file.with_file_name(format!("rollout-{session}.jsonl"));
        self.line("event_msg", json!({"type": "agent_message", "message": "Asking.", "phase": "commentary"}));
        self.line(
            "event_msg",
            json!({"type": "sub_agent_activity", "agent_thread_id": session, "agent_path": "/root/helper"}),
        );
        let mut subagent = Self { session, file, ..self.clone() };
        subagent.make_subagent_of(&self.session);
        subagent.ask(&format!("Ask: {text}"));
        subagent.reply(&format!("Report: {text}"));
    }

    /// Claude Code reads a file and writes it.
    pub fn rewrite(&mut self, file: &Path) {
        self.use_tool("Read", json!({"file_path": file}), "old", json!({}));
        self.use_tool("Write", json!({"file_path": file, "content": "new"}), "Written", json!({}));
    }

    fn fail_test(&mut self, name: &str) {
        self.run("", &format!("go test -run {name}"), 1, &format!("--- FAIL: {name} (0.00s)\nFAIL\n"));
    }

    /// `words` are said before it, by the clients that write both as one message.
    fn run(&mut self, words: &str, command: &str, exit: u8, output: &str) {
        if self.client == Client::ClaudeCode {
            let status = if exit == 0 { String::new() } else { format!("Exit code {exit}\n") };
            return self.use_tool("Bash", json!({"command": command}), &(status + output), json!({}));
        }
        self.enter(Entry::Words(words, Some(command)));
        self.enter(Entry::Outcome(exit, output));
    }

    fn use_tool(&mut self, name: &str, input: Value, output: &str, details: Value) {
        self.call(name, input);
        self.result(output, details);
    }

    fn call(&mut self, name: &str, input: Value) {
        let call = json!({"type": "tool_use", "id": "t", "name": name, "input": input});
        self.record("assistant", json!({"content": [call]}), json!({}));
    }

    fn result(&mut self, output: &str, details: Value) {
        let is_error = output.starts_with("Exit") || output.starts_with("The user doesn't");
        let result =
            json!({"type": "tool_result", "tool_use_id": "t", "content": output, "is_error": is_error});
        self.record("user", json!({"content": [result]}), json!({"toolUseResult": details}));
    }

    /// A record of Claude Code's, with the fields of `more`.
    fn record(&mut self, kind: &str, message: Value, more: Value) -> Timestamp {
        let id = json!(Uuid::new_v4().to_string());
        let is_subagents = self.file.parent().unwrap().ends_with("subagents");
        let mut record = json!({"type": kind, "uuid": id, "parentUuid": self.latest, "sessionId": self.session,
            "cwd": self.folder, "isSidechain": is_subagents, "message": message});
        record.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        self.latest = id;
        append(&self.file, record)
    }

    /// A line of Codex's.
    fn line(&self, kind: &str, payload: Value) -> Timestamp {
        append(&self.file, json!({"type": kind, "payload": payload}))
    }

    pub fn hook(&self, home: &Sandbox, name: &str, prompt: &str) {
        let payload = json!({"hook_event_name": name, "session_id": self.session, "cwd": self.folder,
            "transcript_path": self.file, "prompt": prompt});
        crate::agents::hook(home, self.client.name(), &payload);
    }
}

/// Clients date their records to the millisecond, and no two of these share one.
pub(super) fn next_moment() -> Timestamp {
    std::thread::sleep(std::time::Duration::from_millis(1));
    Timestamp::from_millisecond(Timestamp::now().as_millisecond()).unwrap()
}

pub(super) fn append(file: &Path, mut record: Value) -> Timestamp {
    let time = next_moment();
    record["timestamp"] = json!(time);
    writeln!(fs::File::options().append(true).create(true).open(file).unwrap(), "{record}").unwrap();
    time
}
