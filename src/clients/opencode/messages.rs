//! The messages of a session in opencode's database.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Row};
use serde_json::Value;

use crate::clients::json::{self, first_text, items, text};
use crate::clients::transcript::{Subagent, open_database};
use crate::clients::{Back, Fact, Prompt, Reader, Record, Run, Scene};
use crate::event::details::Ending;
use crate::event::{Act, ModelCall};

/// Each session that is no subagent's.
pub fn sessions(file: &Path) -> Result<Vec<Scene>> {
    let database = open_database(file)?;
    let mut query = database
        .prepare("select id, directory from session where parent_id is null order by time_created")?;
    let scene = |row: &Row| Ok(Scene { session: row.get(0)?, folder: row.get(1)?, ..Scene::default() });
    Ok(query.query_map([], scene)?.collect::<Result<_, _>>()?)
}

/// A session's messages. A position is a message's time, in milliseconds.
struct Messages {
    file: PathBuf,
    forked_from: String,
    database: Connection,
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

#[derive(Default)]
struct Message {
    id: String,
    created: i64,
    data: Value,
}

pub fn open(file: &Path, session: &str, start: u64) -> Result<Box<dyn Reader>> {
    let database = open_database(file)?;
    let read_to = start.cast_signed();
    let (end_of_copies, forked_from) = copies(&database, session)?;
    let start = read_to.max(end_of_copies);
    let message = |row: &Row| Ok(Message { id: row.get(0)?, created: row.get(1)?, data: data_of(row, 2)? });
    // The message before the start tells whether the first prompt was typed in the middle of a turn.
    let mut unread: VecDeque<_> = database
        .prepare(
            "select id, time_created, data from message where session_id = ?1 and time_created >= coalesce(
                 (select max(time_created) from message where session_id = ?1 and time_created < ?2), ?2
             ) order by time_created, id",
        )?
        .query_map((session, start), message)?
        .collect::<Result<_, _>>()?;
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
        unread,
        latest: latest.unwrap_or_default(),
        is_complete: true,
        subagents: Vec::new(),
    }))
}

/// A fork begins with copies, which have new ids and keep their times. They count only if the originals are gone.
/// This is where they end, and the session that has the latest original.
fn copies(database: &Connection, session: &str) -> Result<(i64, String)> {
    let query = "select copy.time_created + 1, older.id from session fork
         cross join message copy on copy.session_id = fork.id and copy.time_created < fork.time_created
         cross join session older on older.time_created < fork.time_created
         cross join message original on original.session_id = older.id and original.time_created = copy.time_created
         where fork.id = ?1 order by copy.time_created desc, older.time_created limit 1";
    let found = database.query_row(query, [session], |row| Ok((row.get(0)?, row.get(1)?)));
    Ok(found.optional()?.unwrap_or_default())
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
        let mut query = self.database.prepare("select data from part where message_id = ?1 order by id")?;
        let parts: Vec<_> =
            query.query_map([&message.id], |row| data_of(row, 0))?.collect::<Result<_, _>>()?;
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
            facts.extend(
                prompt(&message.id, &parts, &self.latest.data)
                    .map(|prompt| Fact::Prompt(Prompt { is_scripted, ..prompt })),
            );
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

fn data_of(row: &Row, column: usize) -> rusqlite::Result<Value> {
    Ok(row.get_ref(column)?.as_bytes().ok().and_then(json::parse).unwrap_or_default())
}

/// `None` for a message with no text at all, such as the one that asks for compaction.
fn prompt(id: &str, parts: &[Value], message_before: &Value) -> Option<Prompt> {
    let texts: Vec<_> = parts.iter().filter(|part| part["type"] == "text").collect();
    let typed = texts.iter().filter(|part| part["synthetic"] != true).map(|part| text(&part["text"]));
    (!texts.is_empty()).then(|| Prompt {
        text: typed.collect::<Vec<_>>().join("\n"),
        id: id.to_owned(),
        exchange: id.to_owned(),
        interjects: message_before["finish"] == "tool-calls" || message_before["role"] == "user",
        ..Prompt::default()
    })
}

fn work(message: &Message, parts: &[Value], is_complete: bool) -> Vec<Fact> {
    let mut facts = Vec::from_iter(is_complete.then(|| model_call(message)).flatten());
    let message = &message.data;
    for part in parts {
        let words = text(&part["text"]).to_owned();
        match text(&part["type"]) {
            "text" if message["summary"] == true => facts.push(Fact::Step(Act::Summary { text: words })),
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
    let [input, output, reasoning, cache_read, cache_write] =
        ["/input", "/output", "/reasoning", "/cache/read", "/cache/write"]
            .map(|path| tokens.pointer(path).map_or(0, json::count));
    let without_reasoning = [input, output, cache_read, cache_write].into_iter().fold(0, u64::saturating_add);
    (without_reasoning > 0).then(|| {
        Fact::Step(Act::Call(ModelCall {
            id: message.id.clone(),
            model: text(&message.data["modelID"]).to_owned(),
            input,
            output: if tokens["total"] == without_reasoning {
                output
            } else {
                output.saturating_add(reasoning)
            },
            cache_read,
            cache_write,
            ..ModelCall::default()
        }))
    })
}

fn subagent(part: &Value, file: &Path) -> Option<Subagent> {
    let session = part["state"]["metadata"]["sessionId"].as_str().filter(|_| part["tool"] == "task")?;
    let name = text(&part["state"]["input"]["subagent_type"]).to_owned();
    Some(Subagent { name, file: file.to_owned(), session: session.to_owned() })
}

fn tool_use(part: &Value) -> Vec<Fact> {
    let state = &part["state"];
    let (input, metadata) = (&state["input"], &state["metadata"]);
    let path = text(&input["filePath"]);
    let replaced = |edit: &Value| {
        Fact::edited(path, text(&edit["oldString"]), first_text(edit, &["newString", "content"]))
    };
    let patched = |file: &Value| {
        Fact::patched(first_text(file, &["movePath", "filePath"]), first_text(file, &["patch", "diff"]))
    };
    if let Some((_, feedback)) = text(&state["error"]).split_once(" with the following feedback: ") {
        return vec![Fact::Step(Act::Objection { text: feedback.to_owned() })];
    }
    match text(&part["tool"]) {
        "question" => {
            let answer = |chosen: &Value| items(chosen).iter().map(text).collect::<Vec<_>>().join(", ");
            let answers: Vec<_> = items(&metadata["answers"]).iter().map(answer).collect();
            vec![
                Fact::Step(json::questions(&input["questions"])),
                Fact::Step(Act::Answer { text: answers.join("\n") }),
            ]
        }
        "task" => {
            let name = text(&input["description"]).to_owned();
            let result = text(&state["output"])
                .split_once("<task_result>")
                .and_then(|(_, rest)| rest.rsplit_once("</task_result>"));
            let report =
                Act::Report { name: name.clone(), text: result.unwrap_or_default().0.trim().to_owned() };
            vec![
                Fact::Step(Act::Delegated { name, text: text(&input["prompt"]).to_owned() }),
                Fact::Step(report),
            ]
        }
        "plan_exit" if state["status"] == "error" => vec![Fact::Step(Act::Rejected)],
        _ if state["status"] != "completed" => Vec::new(),
        "plan_exit" => vec![Fact::Step(Act::Approved)],
        // A command that was stopped has no status.
        "bash" if metadata["exit"].is_i64() => vec![Fact::Ran(Run {
            command: text(&input["command"]).to_owned(),
            exit: metadata["exit"].as_i64(),
            output: text(&state["output"]).to_owned(),
            folder: text(&input["workdir"]).to_owned(),
            started: json::time(&state["time"]["start"]),
            finished: json::time(&state["time"]["end"]),
        })],
        // A plan is a file in a folder of the client's own.
        "write" if path.replace('\\', "/").contains("opencode/plans/") => {
            vec![Fact::Step(Act::Plan { text: text(&input["content"]).to_owned() }), replaced(input)]
        }
        "read" => vec![Fact::Step(Act::read(text(&input["filePath"])))],
        "grep" => vec![Fact::searched(text(&input["path"]), text(&state["output"]))],
        "edit" | "write" => vec![replaced(input)],
        "multiedit" => items(&input["edits"]).iter().map(replaced).collect(),
        "apply_patch" => items(&metadata["files"]).iter().map(patched).collect(),
        "todowrite" => vec![Fact::Step(Act::Todos { items: json::todos(&input["todos"], "content") })],
        _ => Vec::new(),
    }
}
