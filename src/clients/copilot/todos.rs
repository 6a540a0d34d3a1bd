//! Copilot CLI's to-dos, which its agent keeps by writing SQL to the session's database.
//!
//! That database has no history. To know the list as it stood in each turn, the transcript's SQL is run again on a
//! database in memory. A model wrote that SQL, so it gets no way to a file, and little time and room.

use anyhow::Result;
use itertools::Itertools;
use rusqlite::fallible_iterator::FallibleIterator;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::{Batch, Connection};

use crate::event::details::Todo;

/// Bounds on the room, and the tables with which Copilot begins a session.
const SETUP: &str = "
    pragma temp_store = memory;
    pragma max_page_count = 2000;
    pragma temp.max_page_count = 2000;
    create table todos (
        id text primary key, title text not null, description text,
        status text default 'pending' check (status in ('pending', 'in_progress', 'done', 'blocked')),
        created_at text default (datetime('now')), updated_at text default (datetime('now'))
    );
    create table todo_deps (todo_id text not null, depends_on text not null, primary key (todo_id, depends_on));";
/// How many of SQLite's instructions one call may take. Adding a to-do takes about thirty.
const MAX_INSTRUCTIONS: i32 = 50_000;
const MAX_ROW_BYTES: i32 = 32 << 10;

pub(super) struct TodoReplay {
    /// `None` once it may differ from Copilot's own.
    database: Option<Connection>,
}

impl TodoReplay {
    pub fn new() -> Self {
        Self { database: empty_database().ok() }
    }

    /// Runs a query's first statements. When a change cannot be repeated, the list is empty from then on, since
    /// none is better than a wrong one.
    pub fn run(&mut self, query: &str, statements: usize) {
        let Some(database) = &mut self.database else { return };
        if execute(database, query, statements).is_err() && may_change_them(query) {
            self.database = None;
        }
    }

    pub fn items(&mut self) -> Vec<Todo> {
        self.database.as_mut().and_then(|database| list(database).ok()).unwrap_or_default()
    }
}

pub(super) fn is_named_in(query: &str) -> bool {
    query.to_lowercase().contains("todos")
}

fn may_change_them(query: &str) -> bool {
    const VERBS: [&str; 6] = ["insert", "replace", "update", "delete", "drop", "alter"];
    // A column such as `updated_at` is no verb.
    let mut words = query.split(|c: char| !c.is_alphanumeric() && c != '_');
    is_named_in(query) && words.any(|word| VERBS.iter().any(|verb| verb.eq_ignore_ascii_case(word)))
}

fn empty_database() -> Result<Connection> {
    let mut database = Connection::open_in_memory()?;
    database.execute_batch(SETUP)?;
    database.set_limit(Limit::SQLITE_LIMIT_LENGTH, MAX_ROW_BYTES)?;
    // `VACUUM INTO` attaches its file too.
    database.authorizer(Some(|context: AuthContext| match context.action {
        AuthAction::Attach { .. } => Authorization::Deny,
        AuthAction::Pragma { .. } => Authorization::Ignore,
        _ => Authorization::Allow,
    }))?;
    Ok(database)
}

/// SQLite asks whether to stop after every few instructions of a statement.
fn allow_one_call(database: &mut Connection) -> rusqlite::Result<()> {
    const STRIDE: i32 = 100;
    let mut spent = 0;
    let is_over = move || {
        spent += STRIDE;
        spent > MAX_INSTRUCTIONS
    };
    database.progress_handler(STRIDE, Some(is_over))
}

fn execute(database: &mut Connection, query: &str, statements: usize) -> rusqlite::Result<()> {
    allow_one_call(database)?;
    Batch::new(database, query).take(statements).for_each(|mut it| it.raw_query().next().map(drop))
}

fn list(database: &mut Connection) -> rusqlite::Result<Vec<Todo>> {
    allow_one_call(database)?;
    let mut query = database.prepare("select title, status from todos order by rowid")?;
    let todo = |row: &rusqlite::Row| Ok(Todo { text: row.get(0)?, status: row.get(1)?, ..Todo::default() });
    query.query_map([], todo)?.try_collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sql_reaches_no_file_and_has_an_end() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("copy.db");
        for query in [
            format!("attach '{}' as other; create table other.notes (text)", file.display()),
            format!("vacuum into '{}'", file.display()),
            "with recursive n(i) as (select 1 union all select i + 1 from n) select max(i) from n".to_owned(),
            "select zeroblob(1000000000) || 'x'".to_owned(),
        ] {
            let mut replay = TodoReplay::new();
            replay.run("insert into todos (id, title) values ('a', 'Round')", 1);
            replay.run("select updated_at from todos, a_table_of_copilot_s", 1);
            assert_eq!(replay.items().len(), 1);
            replay.run(&format!("{query}; update todos set status = 'done'"), 9);
            assert!(replay.items().is_empty(), "{query}");
            assert!(!file.exists(), "{query}");
        }
    }
}
