//! opencode. Its sessions are in an SQLite database, which is only read: `~/.local/share/opencode/opencode.db`.
//! It has no hooks, so our plug-in calls `hook opencode` with JSON in Claude Code's shape.

use std::collections::VecDeque;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Connection, Row};
use serde_json::{Value, json};

use super::json::{self, first_text, items, text};
use super::transcript::open_database;
use super::{
    Call, Client, Edition, Fact, HookCommand, HookFile, Hooks, ListFormat, Prompt, Reader, Record, Run,
    Scene, ServerList, Transcripts,
};
use crate::event::Act;
use crate::event::details::Ending;
use crate::fs::Stamp;
use crate::paths::{Base, Place};

const DATA: Place = Place(Base::Variable("XDG_DATA_HOME", ".local/share"), "opencode");
const DATABASE: &str = "opencode.db";

pub static CLIENT: Client = Client {
    name: "opencode",
    mcp_names: &["opencode"],
    editions: &[Edition::new(
        Some("opencode"),
        Place(Base::XDG, "opencode"),
        &[
            ServerList(Place(Base::XDG, "opencode/opencode.json"), ListFormat::Local("mcp")),
            ServerList(Place(Base::XDG, "opencode/opencode.jsonc"), ListFormat::Local("mcp")),
        ],
    )],
    permission: None,
    hooks: Some(Hooks {
        file: Place(Base::XDG, "opencode/plugins/office-recorder.js"),
        form: HookFile::Own(plugin),
        call,
        envelope: str::to_owned,
        starts_late: false,
        review: None,
    }),
    transcripts: Some(Transcripts {
        home: DATA,
        folders: &[DATABASE],
        extensions: &["db"],
        examples: "opencode.db or ~/.local/share/opencode",
        sessions,
        open,
        version: Some(version_of),
        moved: |_| None,
    }),
    reopen: Some("opencode --session"),
};

fn plugin(hook: &HookCommand) -> String {
    let words = json!([std::slice::from_ref(&hook.program), &hook.arguments].concat());
    include_str!("opencode.js").replacen("COMMAND", &words.to_string(), 1)
}

fn call(payload: &Value) -> Option<Call> {
    // The plug-in ends a session whenever it falls idle.
    let mut call = Call { stays_open: true, ..Call::common(payload)? };
    call.transcript = call.transcript.or_else(|| Some(DATA.path().ok()?.join(DATABASE)));
    Some(call)
}

/// The database's log is reused, and so keeps its length.
fn version_of(file: &Path) -> u64 {
    let stamps = [file, &file.with_extension("db-wal")].map(Stamp::of);
    BuildHasherDefault::<DefaultHasher>::default().hash_one(stamps)
}

/// Each session that a person began. Those with a parent are subagents'.
fn sessions(file: &Path) -> Result<Vec<Scene>> {
    let database = open_database(file)?;
    let mut query = database
        .prepare("select id, directory from session where parent_id is null order by time_created")?;
    let scene = |row: &Row| Ok(Scene { session: row.get(0)?, folder: row.get(1)?, ..Scene::default() });
    Ok(query.query_map([], scene)?.collect::<Result<_, _>>()?)
}

/// A session's messages. A position is a message's time, in milliseconds.
struct Messages {
    database: Connection,
    unread: VecDeque<Message>,
    latest: Message,
    /// The agent's message is filled in while it speaks and works, and never completed after a kill.
    is_complete: bool,
}

#[derive(Default)]
struct Message {
    id: String,
    created: i64,
    data: Value,
}

fn open(file: &Path, session: &str, start: u64) -> Result<Box<dyn Reader>> {
    let database = open_database(file)?;
    let start = start.cast_signed();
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
    Ok(Box::new(Messages { database, unread, latest: latest.unwrap_or_default(), is_complete: true }))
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
        let facts = if is_agents(&message) {
            self.is_complete = message.data["time"]["completed"].is_number();
            work(&message.data, &parts)
        } else {
            self.is_complete = !parts.is_empty();
            Vec::from_iter(prompt(&message.id, &parts, &self.latest.data))
        };
        self.latest = message;
        Ok(Some(Record::Known(facts)))
    }

    fn position(&self) -> Option<u64> {
        Some(self.latest.created.unsigned_abs() + u64::from(self.is_complete))
    }
}

fn data_of(row: &Row, column: usize) -> rusqlite::Result<Value> {
    Ok(row.get_ref(column)?.as_bytes().ok().and_then(json::parse).unwrap_or_default())
}

/// `None` for a message with no text at all, such as the one that asks for compaction.
fn prompt(id: &str, parts: &[Value], message_before: &Value) -> Option<Fact> {
    let texts: Vec<_> = parts.iter().filter(|part| part["type"] == "text").collect();
    let typed = texts.iter().filter(|part| part["synthetic"] != true).map(|part| text(&part["text"]));
    let text = typed.collect::<Vec<_>>().join("\n");
    let interjects = message_before["finish"] == "tool-calls" || message_before["role"] == "user";
    (!texts.is_empty())
        .then(|| Fact::Prompt(Prompt { text, exchange: id.to_owned(), interjects, ..Prompt::default() }))
}

fn work(message: &Value, parts: &[Value]) -> Vec<Fact> {
    if message["summary"] == true {
        return Vec::new();
    }
    let mut facts = Vec::new();
    for part in parts {
        match text(&part["type"]) {
            "text" => facts.push(Fact::said(text(&part["text"]).to_owned())),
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
    } else if message["finish"] == "stop" {
        facts.push(Fact::ended(Ending::Answered));
    }
    facts
}

fn tool_use(part: &Value) -> Vec<Fact> {
    let state = &part["state"];
    let input = &state["input"];
    let edited = |file: &Value| Fact::edited(first_text(file, &["movePath", "filePath"]), "", "");
    match text(&part["tool"]) {
        _ if state["status"] != "completed" => Vec::new(),
        // A command that was stopped has no status.
        "bash" if state["metadata"]["exit"].is_i64() => vec![Fact::Ran(Run {
            command: text(&input["command"]).to_owned(),
            exit: state["metadata"]["exit"].as_i64(),
            output: text(&state["output"]).to_owned(),
            folder: text(&input["workdir"]).to_owned(),
            started: json::time(&state["time"]["start"]),
            finished: json::time(&state["time"]["end"]),
        })],
        "edit" | "multiedit" | "write" => vec![edited(input)],
        "apply_patch" => items(&state["metadata"]["files"]).iter().map(edited).collect(),
        "todowrite" => vec![Fact::Step(Act::Todos { items: json::todos(&input["todos"], "content") })],
        _ => Vec::new(),
    }
}
