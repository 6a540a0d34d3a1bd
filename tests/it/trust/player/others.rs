//! The transcripts of Pi, Qwen Code, Cline and Antigravity, as far as they have words, commands and summaries.

use std::fs;

use jiff::Timestamp;
use serde_json::{Value, json};
use uuid::Uuid;

use super::transcripts::{Client, Transcript, append, next_moment};
use crate::support::Sandbox;

#[derive(Clone, Copy)]
pub(super) enum Entry<'a> {
    Request(&'a str),
    /// The agent's words, and the command that it runs next. With none, they are its reply.
    Words(&'a str, Option<&'a str>),
    /// That command's status and output.
    Outcome(u8, &'a str),
    Summary(&'a str),
}

impl Transcript {
    /// Writes what says where the session works.
    pub(super) fn begin_other(&self, home: &Sandbox) {
        let (id, folder) = (&self.session, &self.folder);
        match self.client {
            Client::Pi => drop(append(&self.file, json!({"type": "session", "id": id, "cwd": folder}))),
            Client::Cline => {
                fs::write(self.file.with_file_name(format!("{id}.json")), json!({"cwd": folder}).to_string())
                    .unwrap();
                fs::write(&self.file, r#"{"messages": []}"#).unwrap();
            }
            Client::Antigravity => {
                let history = home.path("antigravity/antigravity-cli/history.jsonl");
                append(&history, json!({"conversationId": id, "workspace": folder}));
            }
            _ => {}
        }
    }

    pub(super) fn enter(&mut self, entry: Entry) -> Timestamp {
        let id = json!(Uuid::new_v4().to_string());
        let parent = std::mem::replace(&mut self.latest, id.clone());
        let mut record = match self.client {
            Client::Pi => pi(entry),
            Client::Qwen => qwen(entry),
            Client::Cline => cline(entry),
            _ => antigravity(entry),
        };
        let (time, stored) = (next_moment(), fs::read_to_string(&self.file).unwrap());
        let heading = match self.client {
            Client::Pi => json!({"id": id, "parentId": parent}),
            Client::Qwen => {
                json!({"uuid": id, "parentUuid": parent, "sessionId": self.session, "cwd": self.folder})
            }
            Client::Cline => json!({"id": id, "ts": time.as_millisecond()}),
            _ => json!({"step_index": stored.lines().count(), "created_at": time, "status": "DONE"}),
        };
        record.as_object_mut().unwrap().extend(heading.as_object().unwrap().clone());
        if self.client != Client::Cline {
            return append(&self.file, record);
        }
        let mut document: Value = serde_json::from_str(&stored).unwrap();
        document["messages"].as_array_mut().unwrap().push(record);
        fs::write(&self.file, document.to_string()).unwrap();
        time
    }
}

fn text(words: &str) -> Value {
    json!({"type": "text", "text": words})
}

fn pi(entry: Entry) -> Value {
    let message = match entry {
        Entry::Request(words) => json!({"role": "user", "content": [text(words)]}),
        Entry::Words(words, None) => {
            json!({"role": "assistant", "content": [text(words)], "stopReason": "stop"})
        }
        Entry::Words(words, Some(command)) => json!({"role": "assistant", "content": [text(words),
            {"type": "toolCall", "id": "t", "name": "bash", "arguments": {"command": command}}]}),
        Entry::Outcome(exit, output) => json!({"role": "toolResult", "toolCallId": "t", "isError": exit != 0,
            "content": [text(&format!("{output}\nCommand exited with code {exit}"))]}),
        Entry::Summary(words) => return json!({"type": "compaction", "summary": words}),
    };
    json!({"type": "message", "message": message})
}

fn qwen(entry: Entry) -> Value {
    match entry {
        Entry::Request(words) => json!({"type": "user", "message": {"parts": [{"text": words}]}}),
        Entry::Words(words, None) => json!({"type": "assistant", "message": {"parts": [{"text": words}]}}),
        Entry::Words(words, Some(command)) => {
            json!({"type": "assistant", "message": {"parts": [{"text": words},
            {"functionCall": {"id": "t", "name": "run_shell_command", "args": {"command": command}}}]}})
        }
        Entry::Outcome(exit, output) => {
            json!({"type": "tool_result", "message": {"parts": [{"functionResponse": {"id": "t"}}]},
            "toolCallResult": {"resultDisplay": {"type": "shell_result", "exitCode": exit, "output": output}}})
        }
        Entry::Summary(words) => json!({"type": "system", "subtype": "chat_compression",
            "systemPayload": {"compressedHistory": [{"parts": [{"text": words}]}]}}),
    }
}

fn cline(entry: Entry) -> Value {
    match entry {
        Entry::Request(words) => json!({"role": "user", "content": [text(words)]}),
        Entry::Words(words, None) => json!({"role": "assistant", "content": [text(words)]}),
        Entry::Words(words, Some(command)) => json!({"role": "assistant", "content": [text(words),
            {"type": "tool_use", "id": "t", "name": "run_commands", "input": {"commands": [command]}}]}),
        Entry::Outcome(exit, output) => {
            json!({"role": "user", "content": [{"type": "tool_result", "tool_use_id": "t",
            "content": [{"result": output, "error": format!("Command exited with code {exit}")}]}]})
        }
        Entry::Summary(words) => {
            json!({"role": "user", "metadata": {"kind": "compaction_summary", "summary": words}})
        }
    }
}

fn antigravity(entry: Entry) -> Value {
    match entry {
        Entry::Request(words) => json!({"type": "USER_INPUT", "content": words}),
        Entry::Words(words, None) => json!({"type": "PLANNER_RESPONSE", "content": words}),
        Entry::Words(words, Some(command)) => json!({"type": "PLANNER_RESPONSE", "content": words,
            "tool_calls": [{"name": "run_command", "args": {"CommandLine": command}}]}),
        Entry::Outcome(exit, output) => {
            json!({"type": "RUN_COMMAND", "exit_code": exit, "content": format!("Output:\n{output}")})
        }
        Entry::Summary(_) => unreachable!("Antigravity writes no summaries"),
    }
}
