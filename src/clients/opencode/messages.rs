//! The messages of a session in opencode's database.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use anyhow::Result;
use itertools::Itertools;
use jiff::Timestamp;
use rusqlite::Connection;
use sonic_rs::{JsonValueTrait, Value};

use super::files;
use super::tables::{Message, Tables, data_of};
use crate::clients::json::{self, first_text, items, text};
use crate::clients::transcript::Subagent;
use crate::clients::{Back, Fact, Prompt, Reader, Record, Run, Scene};
use crate::event::details::Ending;
use crate::event::{Act, ModelCall};

/// Each session that is no subagent's.
pub fn sessions(file: &Path) -> Result<Vec<Scene>> {
    Tables::scenes(&files::with_sessions(file)?)
}

/// A session's messages. A position is a message's time, in milliseconds.
struct Messages {
    file: PathBuf,
    forked_from: String,
    database: Connection,
    tables: Tables,
    unread: VecDeque<Message>,
    latest: Message,
    /// The agent's message is filled in while it speaks and works, and never completed after a kill.
    is_complete: bool,
    /// Whether the next prompt is a program's.
    is_scripted: bool,
    /// Messages that were read before are gone: the user has undone them.
    was_undone: bool,
    subagents: Vec<Subagent>,
}

pub fn open(file: &Path, session: &str, start: u64) -> Result<Box<dyn Reader>> {
    let read_to = start.cast_signed();
    let database = files::with_messages(file, session, read_to)?;
    let tables = Tables::of(&database, session)?;
    let (end_of_copies, forked_from) = tables.copies(&database, session)?;
    let start = read_to.max(end_of_copies);
    // The message before the start tells whether the first prompt was typed in the middle of a turn.
    let mut unread = tables.messages_from(&database, session, start)?;
    let latest = unread.drain(..unread.partition_point(|message| message.created < start)).next_back();
    let is_at_position = |message: &Message| (read_to - 1..=read_to).contains(&message.created);
    Ok(Box::new(Messages {
        file: file.to_owned(),
        is_scripted: latest.is_none() && is_headless(&database, session),
        was_undone: read_to > 0
            && start == read_to
            && !latest.iter().chain(unread.front()).any(is_at_position),
        forked_from,
        database,
        tables,
        unread,
        latest: latest.unwrap_or_default(),
        is_complete: true,
        subagents: Vec::new(),
    }))
}

/// `opencode run` forbids its session to ask the user. A person may go on with it, so only its first prompt counts.
fn is_headless(database: &Connection, session: &str) -> bool {
    let rules =
        database.query_row("select permission from session where id = ?1", [session], |row| data_of(row, 0));
    items(&rules.unwrap_or_default())
        .iter()
        .any(|rule| rule["permission"] == "question" && rule["action"] == "deny")
}

impl Reader for Messages {
    fn next(&mut self, scene: &mut Scene) -> Result<Option<Record>> {
        // A message that is still being written will be read again, and so would any prompt that is queued behind
        // it. Those wait for the agent's next message, which shows that the unfinished one was cut off for good.
        let is_agents = |message: &Message| message.data["role"] == "assistant";
        if !self.is_complete && !self.unread.iter().any(is_agents) {
            return Ok(None);
        }
        let Some(message) = self.unread.pop_front() else { return Ok(None) };
        let parts = self.tables.parts(&self.database, &message)?;
        scene.time = Timestamp::from_millisecond(message.created).ok();
        scene.continues.clone_from(&self.forked_from);
        let mut facts = Vec::new();
        if std::mem::take(&mut self.was_undone) {
            facts.push(Fact::Rewound(Back::To(Timestamp::from_millisecond(self.latest.created)?)));
        }
        if is_agents(&message) {
            self.is_complete = message.data["time"]["completed"].is_number();
            self.subagents.extend(parts.iter().filter_map(|part| subagent(part, &self.file)));
            facts.extend(work(&message, &parts, self.is_complete));
        } else {
            self.is_complete = !parts.is_empty();
            let is_scripted = std::mem::take(&mut self.is_scripted);
            let prompt = prompt(&message.id, &parts, &self.latest.data);
            facts.extend(prompt.map(|prompt| Fact::Prompt(Prompt { is_scripted, ..prompt })));
        }
        self.latest = message;
        Ok(Some(Record::Known(facts)))
    }

    fn position(&self) -> Option<u64> {
        Some(self.latest.created.unsigned_abs() + u64::from(self.is_complete))
    }

    fn subagents(&self) -> Vec<Subagent> {
        self.subagents.clone()
    }
}

/// `None` for a message with no text at all, such as the one that asks for compaction.
fn prompt(id: &str, parts: &[Value], message_before: &Value) -> Option<Prompt> {
    let texts: Vec<_> = parts.iter().filter(|part| part["type"] == "text").collect();
    let mut typed = texts.iter().filter(|part| part["synthetic"] != true).map(|part| text(&part["text"]));
    let interjects = message_before["finish"] == "tool-calls" || message_before["role"] == "user";
    (!texts.is_empty()).then(|| Prompt {
        exchange: id.to_owned(),
        interjects,
        ..Prompt::new(typed.join("\n"), id)
    })
}

fn work(message: &Message, parts: &[Value], is_complete: bool) -> Vec<Fact> {
    let mut facts = Vec::from_iter(is_complete.then(|| model_call(message)).flatten());
    let message = &message.data;
    for part in parts {
        let words = text(&part["text"]).to_owned();
        match text(&part["type"]) {
            "text" if message["summary"] == true => facts.push(Fact::summary(words)),
            "text" => facts.push(Fact::said(words)),
            "tool" => facts.extend([Fact::WORKING].into_iter().chain(tool_use(part))),
            _ => {}
        }
    }
    let error = &message["error"];
    if error["name"] == "MessageAbortedError" {
        facts.push(Fact::ended(Ending::Interrupted));
    } else if error.is_object() {
        // The rest holds the server's headers, which name rate limits whatever went wrong.
        facts.push(Fact::failure(&format!("{} {}", error["data"]["statusCode"], error["data"]["message"])));
    } else if message["finish"] == "stop" && message["summary"] != true {
        facts.push(Fact::ended(Ending::Answered));
    }
    facts
}

/// Older versions count the reasoning in the output too, which the total shows.
fn model_call(message: &Message) -> Option<Fact> {
    let tokens = message.data.get("tokens")?;
    let [input, output, reasoning] = ["input", "output", "reasoning"].map(|key| json::count(&tokens[key]));
    let [cache_read, cache_write] = ["read", "write"].map(|key| json::count(&tokens["cache"][key]));
    let without_reasoning = [input, output, cache_read, cache_write].into_iter().fold(0, u64::saturating_add);
    let output = if tokens["total"] == without_reasoning { output } else { output.saturating_add(reasoning) };
    let (id, model) = (message.id.clone(), text(&message.data["modelID"]).to_owned());
    let call = ModelCall { id, model, input, output, cache_read, cache_write, cache_write_1h: 0 };
    (without_reasoning > 0).then_some(Fact::Step(Act::Call(call)))
}

fn subagent(part: &Value, file: &Path) -> Option<Subagent> {
    let session = first_text(&part["state"]["metadata"], &["sessionId", "sessionID"]);
    let name = first_text(&part["state"]["input"], &["subagent_type", "agent"]).to_owned();
    let is_subagent = matches!(text(&part["tool"]), "task" | "subagent") && !session.is_empty();
    is_subagent.then(|| Subagent { name, file: file.to_owned(), session: session.to_owned() })
}

fn tool_use(part: &Value) -> Vec<Fact> {
    let state = &part["state"];
    let (input, metadata) = (&state["input"], &state["metadata"]);
    let path = text(&input["filePath"]);
    let replaced = |edit: &Value| json::edit(path, edit);
    let patched = |file: &Value| {
        let path = first_text(file, &["movePath", "filePath", "file"]);
        Fact::patched(path, first_text(file, &["patch", "diff"]))
    };
    if let Some((_, feedback)) = text(&state["error"]).split_once(" with the following feedback: ") {
        return vec![Fact::Step(Act::Objection { text: feedback.to_owned() })];
    }
    match text(&part["tool"]) {
        "question" => {
            let answer = |chosen: &Value| items(chosen).iter().map(text).join(", ");
            let answers = items(&metadata["answers"]).iter().map(answer).join("\n");
            vec![json::questions(&input["questions"]), Fact::Step(Act::Answer { text: answers })]
        }
        "task" | "subagent" => {
            let (name, output) = (text(&input["description"]), text(&state["output"]));
            let within = |start, end| output.split_once(start)?.1.rsplit_once(end);
            let result = within("<task_result>", "</task_result>")
                .or_else(|| within(r#"state="completed">"#, "</subagent>"));
            let report = result.unwrap_or_default().0.trim();
            vec![Fact::delegated(name, text(&input["prompt"])), Fact::report(name, report)]
        }
        "plan_exit" if state["status"] == "error" => vec![Fact::Step(Act::Rejected)],
        _ if state["status"] != "completed" => Vec::new(),
        "plan_exit" => vec![Fact::Step(Act::Approved)],
        // A command that was stopped has no status.
        "bash" | "shell" if metadata["exit"].is_i64() => vec![Fact::Ran(Run {
            command: text(&input["command"]).to_owned(),
            exit: metadata["exit"].as_i64(),
            output: text(&state["output"]).to_owned(),
            folder: text(&input["workdir"]).to_owned(),
            started: json::time(&state["time"]["start"]),
            finished: json::time(&state["time"]["end"]),
        })],
        // A plan is a file in a folder of the client's own.
        "write" if path.replace('\\', "/").contains("opencode/plans/") => {
            vec![Fact::plan(text(&input["content"])), replaced(input)]
        }
        "read" => vec![Fact::Step(Act::read(path))],
        "grep" => vec![Fact::searched(text(&input["path"]), text(&state["output"]))],
        "edit" | "write" => vec![replaced(input)],
        "multiedit" => items(&input["edits"]).iter().map(replaced).collect(),
        "apply_patch" | "patch" => items(&metadata["files"]).iter().map(patched).collect(),
        "todowrite" => vec![json::todos(&input["todos"], "content")],
        _ => Vec::new(),
    }
}
