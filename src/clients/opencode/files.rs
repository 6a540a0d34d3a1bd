//! Before version 1.2, opencode had no database but a JSON file for each row, in `storage/session/<project>/`,
//! `storage/message/<session>/` and `storage/part/<message>/`. They are read into tables in memory, as it does itself
//! when it is upgraded.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rusqlite::Connection;
use sonic_rs::{JsonValueTrait, Value};

use super::DATABASE;
use crate::clients::json::text;
use crate::clients::transcript::{document, open_database};
use crate::fs::children;

pub const SESSIONS: &str = "storage/session";

/// A session's file in the client's folder.
pub fn find(home: &Path, session: &str) -> Option<PathBuf> {
    let name = Path::new(session).file_name()?;
    let projects = children(&home.join(SESSIONS));
    projects.iter().map(|it| it.join(name).with_extension("json")).find(|file| file.is_file())
}

/// `None` unless the file is a session's.
fn storage_of(file: &Path) -> Option<&Path> {
    file.ancestors().nth(2).filter(|folder| folder.ends_with(SESSIONS))?.parent()
}

/// The files that change when a session goes on.
pub fn messages_of(file: &Path) -> Vec<PathBuf> {
    let folder = storage_of(file).zip(file.file_stem()).map(|(storage, id)| storage.join("message").join(id));
    folder.iter().flat_map(|folder| children(folder)).collect()
}

/// A database with the sessions of a file, which may be that database. Files that an upgrade has copied have none.
pub fn with_sessions(file: &Path) -> Result<Connection> {
    if file.extension().is_none_or(|extension| extension != "json") {
        return open_database(file);
    }
    let database = empty_database()?;
    if storage_of(file).is_some_and(|storage| !storage.with_file_name(DATABASE).exists()) {
        add_session(&database, file)?;
    }
    Ok(database)
}

/// A database with the messages of a session, which may be a subagent's of the file's, and their parts since `start`.
pub fn with_messages(file: &Path, session: &str, start: i64) -> Result<Connection> {
    let Some(storage) = storage_of(file) else { return open_database(file) };
    let file = file.with_file_name(Path::new(session).file_name().unwrap_or_default()).with_extension("json");
    let database = empty_database()?;
    let began = add_session(&database, &file)?;
    let messages = add_messages(&database, &file)?;
    for (message, _) in messages.iter().filter(|(_, created)| *created >= start) {
        for (id, part) in rows(children(&storage.join("part").join(message))) {
            database.execute("insert into part values (?1, ?2, ?3)", (id, message, part.to_string()))?;
        }
    }
    // A fork begins with copies, whose originals are in another session of its project.
    if messages.iter().any(|(_, created)| *created < began) {
        for other in file.parent().into_iter().flat_map(children).filter(|other| *other != file) {
            if add_session(&database, &other).is_ok() {
                add_messages(&database, &other)?;
            }
        }
    }
    Ok(database)
}

fn empty_database() -> Result<Connection> {
    let database = Connection::open_in_memory()?;
    database.execute_batch(
        "create table session (id, parent_id, directory, time_created, permission);
         create table message (id, session_id, time_created, data);
         create table part (id, message_id, data);
         create index parts_of_message on part (message_id);",
    )?;
    Ok(database)
}

/// Returns when it began.
fn add_session(database: &Connection, file: &Path) -> Result<i64> {
    let session = document(file)?.context("it is not JSON")?;
    let row = (
        text(&session["id"]),
        session["parentID"].as_str(),
        text(&session["directory"]),
        created(&session),
        session["permission"].to_string(),
    );
    database.execute("insert into session values (?1, ?2, ?3, ?4, ?5)", row)?;
    Ok(created(&session))
}

/// Returns each one's id and time.
fn add_messages(database: &Connection, file: &Path) -> Result<Vec<(String, i64)>> {
    let add = |(id, message): (String, Value)| {
        let row = (&id, text(&message["sessionID"]), created(&message), message.to_string());
        database.execute("insert into message values (?1, ?2, ?3, ?4)", row)?;
        Ok((id, created(&message)))
    };
    rows(messages_of(file)).map(add).collect()
}

/// Each file's id and content. One that is half written is passed over.
fn rows(files: Vec<PathBuf>) -> impl Iterator<Item = (String, Value)> {
    files
        .into_iter()
        .filter_map(|file| Some((file.file_stem()?.to_str()?.to_owned(), document(&file).ok()??)))
}

fn created(row: &Value) -> i64 {
    row["time"]["created"].as_i64().unwrap_or_default()
}
