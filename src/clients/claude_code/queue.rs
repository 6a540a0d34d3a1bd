//! What the user typed while the agent was at work, in the versions that write it only into their queue's log.
//!
//! The log has a message's text when it is enqueued. `dequeue` makes it a request with a record of its own, and
//! `remove` hands it to the running turn. Later versions then also write an attachment, which says more.

use std::collections::VecDeque;

use jiff::Timestamp;
use sonic_rs::{JsonValueTrait, Value};

use crate::clients::json::{self, text, words};
use crate::clients::{Fact, Prompt, injected};

#[derive(Default)]
pub struct Queue {
    waiting: VecDeque<String>,
    handed_over: Vec<String>,
    /// When the last of those was. The log is written at once, and so may come before records that are older.
    handed_over_at: Option<Timestamp>,
    writes_attachments: bool,
}

impl Queue {
    pub fn read(&mut self, line: &Value) {
        let kind = text(&line["type"]);
        self.writes_attachments |= kind == "attachment" && line["attachment"]["type"] == "queued_command";
        if kind != "queue-operation" {
            return;
        }
        match text(&line["operation"]) {
            "enqueue" => self.waiting.push_back(words(&line["content"])),
            "remove" => {
                self.handed_over.extend(self.waiting.pop_front());
                self.handed_over_at = json::time(&line["timestamp"]);
            }
            "dequeue" => drop(self.waiting.pop_front()),
            // The user took them back to edit them.
            _ => self.waiting.clear(),
        }
    }

    /// The messages that the agent had been handed when it wrote this record, unless an attachment told of them.
    pub fn heard_before(&mut self, record: &Value) -> Vec<Fact> {
        if json::time(&record["timestamp"]) < self.handed_over_at {
            return Vec::new();
        }
        let messages = std::mem::take(&mut self.handed_over);
        if self.writes_attachments {
            return Vec::new();
        }
        // Background jobs report through the same queue, in JSON or in markup. A slash command is for the client.
        let is_typed = |message: &String| {
            let is_command = injected::is_slash_command(message) && message.split_whitespace().count() == 1;
            !is_command
                && !injected::strip(message).is_empty()
                && json::parse(message.as_bytes()).is_none_or(|notice| !notice.is_object())
        };
        let prompt = |(place, message)| {
            let id = format!("{}-queued-{place}", text(&record["uuid"]));
            Fact::Prompt(Prompt { interjects: true, ..Prompt::new(message, id) })
        };
        messages.into_iter().filter(is_typed).enumerate().map(prompt).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty() && self.handed_over.is_empty()
    }

    /// At a turn's end what still waits will get a record of its own, or was lost with its process.
    pub fn clear(&mut self) {
        self.waiting.clear();
        self.handed_over.clear();
    }
}
