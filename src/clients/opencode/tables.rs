//! The tables of opencode 1 and 2, which may stand in one database. A message of 2 is given in the shape that 1 has.

use std::collections::VecDeque;

use anyhow::{Result, ensure};
use itertools::Itertools;
use rusqlite::{Connection, OptionalExtension, Row};
use sonic_rs::{JsonValueTrait, Value, json};

use crate::clients::Scene;
use crate::clients::json::{self, first_text, items, text, words};

#[derive(Clone, Copy, PartialEq)]
pub enum Tables {
    First,
    Second,
}

#[derive(Default)]
pub struct Message {
    pub id: String,
    pub created: i64,
    pub data: Value,
}

impl Tables {
    fn present(database: &Connection) -> Result<Vec<Self>> {
        let mut present = Vec::new();
        for tables in [Self::First, Self::Second] {
            if database.table_exists(None, tables.sessions())? {
                present.push(tables);
            }
        }
        ensure!(!present.is_empty(), "it has no table of sessions that this version knows");
        Ok(present)
    }

    /// Those that have the session's latest message. Version 2 copies the sessions of 1, which may still be in use.
    pub fn of(database: &Connection, session: &str) -> Result<Self> {
        let known = Self::present(database)?;
        ensure!(
            !sessions_of_later_versions(database)?.iter().any(|id| id == session),
            "its session is in tables that this version does not know"
        );
        let latest = |tables: &Self| {
            let query = format!("select max(time_created) from {} where session_id = ?1", tables.messages());
            database.query_row(&query, [session], |row| row.get::<_, i64>(0)).ok()
        };
        Ok(known.into_iter().max_by_key(latest).unwrap_or(Self::First))
    }

    fn sessions(self) -> &'static str {
        if self == Self::First { "session" } else { "session_v2" }
    }

    fn messages(self) -> &'static str {
        match self {
            Self::First => "(select id, session_id, time_created, data, '' as type from message)",
            Self::Second => {
                "(select * from session_message where type in ('user', 'synthetic', 'assistant', 'compaction', 'idle'))"
            }
        }
    }

    /// Each session that is no subagent's, the oldest first.
    pub fn scenes(database: &Connection) -> Result<Vec<Scene>> {
        let select = |tables: Self| {
            format!("select id, directory, time_created from {} where parent_id is null", tables.sessions())
        };
        let all = Self::present(database)?.into_iter().map(select).join(" union all ");
        let query = format!("select id, directory from ({all}) group by id order by min(time_created)");
        let scene = |row: &Row| Ok(Scene { session: row.get(0)?, folder: row.get(1)?, ..Scene::default() });
        let mut scenes: Vec<_> = database.prepare(&query)?.query_map([], scene)?.try_collect()?;
        let unreadable = sessions_of_later_versions(database)?.into_iter();
        scenes.extend(unreadable.map(|session| Scene { session, ..Scene::default() }));
        Ok(scenes)
    }

    /// The messages since `start`, after the last one before it.
    pub fn messages_from(
        self,
        database: &Connection,
        session: &str,
        start: i64,
    ) -> Result<VecDeque<Message>> {
        let messages = self.messages();
        let query = format!(
            "select id, time_created, data, type from {messages} where session_id = ?1 and time_created >= coalesce(
                 (select max(time_created) from {messages} where session_id = ?1 and time_created < ?2), ?2
             ) order by time_created, id"
        );
        let message = |row: &Row| {
            let (data, kind) = (data_of(row, 2)?, row.get::<_, String>(3)?);
            let data = if self == Self::First { data } else { first_message(&kind, &data) };
            Ok(Message { id: row.get(0)?, created: row.get(1)?, data })
        };
        Ok(database.prepare(&query)?.query_map((session, start), message)?.try_collect()?)
    }

    pub fn parts(self, database: &Connection, message: &Message) -> Result<Vec<Value>> {
        let rows = |query| -> Result<Vec<Value>> {
            let mut query = database.prepare(query)?;
            Ok(query.query_map([&message.id], |row| data_of(row, 0))?.try_collect()?)
        };
        match (self, items(&message.data["parts"])) {
            (Self::First, _) => rows("select data from part where message_id = ?1 order by id"),
            // They move into the message only once that is complete, which after a kill it never is.
            (Self::Second, []) if database.table_exists(None, "session_part")? => {
                let parts = rows("select data from session_part where message_id = ?1 order by ordinal")?;
                Ok(parts.iter().map(first_part).collect())
            }
            (Self::Second, parts) => Ok(parts.to_vec()),
        }
    }

    /// A fork begins with copies, which have new ids and keep their times. They count only if the originals are gone.
    /// This is where they end, and the session that has the latest original.
    pub fn copies(self, database: &Connection, session: &str) -> Result<(i64, String)> {
        let (sessions, messages) = (self.sessions(), self.messages());
        let query = format!(
            "select copy.time_created + 1, older.id from {sessions} fork
             cross join {messages} copy on copy.session_id = fork.id and copy.time_created < fork.time_created
             cross join {sessions} older on older.time_created < fork.time_created
             cross join {messages} original on original.session_id = older.id and original.time_created = copy.time_created
             where fork.id = ?1 order by copy.time_created desc, older.time_created limit 1"
        );
        let found = database.query_row(&query, [session], |row| Ok((row.get(0)?, row.get(1)?)));
        Ok(found.optional()?.unwrap_or_default())
    }
}

/// The sessions that only a table such as `session_v3` has. A new version leaves the old tables standing, so without
/// these it would seem not to have been used.
fn sessions_of_later_versions(database: &Connection) -> Result<Vec<String>> {
    let texts = |query: &str| -> Result<Vec<String>> {
        Ok(database.prepare(query)?.query_map([], |row| row.get(0))?.try_collect()?)
    };
    let later = texts("select name from sqlite_master where type = 'table' and name glob 'session_v[3-9]'")?;
    let known = Tables::present(database)?.into_iter();
    let but_known = String::from_iter(known.map(|it| format!(" except select id from {}", it.sessions())));
    let only_in = |table| texts(&format!("select id from {table}{but_known}")).unwrap_or_default();
    Ok(later.iter().flat_map(only_in).collect())
}

pub fn data_of(row: &Row, column: usize) -> rusqlite::Result<Value> {
    Ok(row.get_ref(column)?.as_bytes().ok().and_then(json::parse).unwrap_or_default())
}

/// A message of version 2 as version 1 would have it, with its parts in `parts`.
fn first_message(kind: &str, data: &Value) -> Value {
    match kind {
        "assistant" => {
            let error = match &data["error"] {
                // A shutdown aborts a message too. Only after an interruption does an `idle` follow.
                error if error.is_null() || error["type"] == "aborted" => Value::new(),
                error => json!({"data": {"statusCode": error["status"], "message": error["message"]}}),
            };
            let parts = Vec::from_iter(items(&data["content"]).iter().map(first_part));
            json!({"role": "assistant", "time": data["time"], "finish": data["finish"], "error": error,
                "tokens": data["tokens"], "modelID": data["model"]["id"], "parts": parts})
        }
        "compaction" => json!({"role": "assistant", "summary": true,
            "time": {"completed": (data["status"] != "running").then_some(0)},
            "parts": Vec::from_iter((data["status"] == "completed").then(|| json!({"type": "text", "text": data["summary"]})))}),
        "idle" => json!({"role": "assistant", "time": {"completed": 0},
            "error": (data["outcome"] == "interrupted").then(|| json!({"name": "MessageAbortedError"}))}),
        _ => {
            json!({"role": "user", "parts": [{"type": "text", "text": data["text"], "synthetic": kind != "user"}]})
        }
    }
}

fn first_part(part: &Value) -> Value {
    let (state, Some(tool)) = (&part["state"], part["name"].as_str()) else { return part.clone() };
    let path = ("filePath", first_text(&state["input"], &["path", "filePath"]).into());
    let input =
        json::object(json::fields(&state["input"]).map(|(name, value)| (name, value.clone())).chain([path]));
    let error = text(&state["error"]["message"]);
    let time = json!({"start": part["time"]["ran"], "end": part["time"]["completed"]});
    json!({"type": "tool", "tool": tool, "state": {"status": state["status"], "input": input, "error": error,
        "output": words(&state["content"]), "metadata": state["metadata"], "time": time}})
}
