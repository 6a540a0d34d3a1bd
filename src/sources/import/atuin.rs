//! Commands from Atuin's SQLite database, which is only read.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::Timestamp;
use rusqlite::{Connection, OpenFlags, Row};

use super::{Destination, Intake, machine_of};
use crate::command_line::may_run_alias_of_us;
use crate::event::Event;
use crate::sources::is_plausible;
use crate::sources::shell::TypedCommand;

const IN_OWN_FOLDER: [&str; 2] = ["history.db", "data/history.db"];
/// New installations use `~/.atuin`.
const IN_HOME: [&str; 2] = [".atuin/data/history.db", ".local/share/atuin/history.db"];
/// The authors that Atuin takes for agents where `author_kind` does not say.
const AGENTS: [&str; 5] = ["claude-code", "codex", "copilot", "opencode", "pi"];
const AGENT_KIND: i64 = 2;

/// This machine's history, if Atuin keeps one.
pub fn find() -> Option<PathBuf> {
    let data_home = std::env::var_os("XDG_DATA_HOME").map(|folder| Path::new(&folder).join("atuin"));
    let in_home = |home: PathBuf| IN_HOME.iter().map(|name| home.join(name)).find(|file| file.is_file());
    data_home.and_then(|folder| history_in(&folder)).or_else(|| in_home(crate::paths::home()?))
}

fn history_in(path: &Path) -> Option<PathBuf> {
    let below = IN_OWN_FOLDER.iter().chain(&IN_HOME).map(|name| path.join(name));
    below.chain([path.to_owned()]).find(|file| file.is_file())
}

pub fn import(path: &Path, intake: &mut Intake<impl Destination>) -> Result<()> {
    let file = history_in(path).with_context(|| format!("there is no history.db in {}", path.display()))?;
    let unreadable = || format!("cannot read {} as Atuin's history.db", file.display());
    let database =
        Connection::open_with_flags(&file, OpenFlags::SQLITE_OPEN_READ_ONLY).with_context(unreadable)?;
    let total: i64 = database
        .query_row("select count(command) from history", [], |row| row.get(0))
        .with_context(unreadable)?;
    intake.stage("Importing", total.unsigned_abs());
    // Each version has other columns.
    let mut query = database.prepare("select * from history order by timestamp").with_context(unreadable)?;
    let mut rows = query.query([])?;
    while let Some(row) = rows.next().with_context(unreadable)? {
        match read(row) {
            None => intake.counts.unreadable += 1,
            Some(run) if !is_typed(row) || may_run_alias_of_us(&run.line) => intake.counts.skipped += 1,
            Some(run) => match event_of(row, run) {
                Some(event) => intake.push(event)?,
                None => intake.counts.skipped += 1,
            },
        }
        intake.progress.inc(1);
    }
    Ok(())
}

/// Whether a person typed the command while Atuin was watching, and has not deleted it. What Atuin took from
/// a plain history file has no folder, and often an invented time, which would count as time worked.
fn is_typed(row: &Row) -> bool {
    let is_agents = match (number(row, "author_kind"), text(row, "author")) {
        (Some(kind), _) => kind == AGENT_KIND,
        // The author defaults to the user's name, which on a Raspberry Pi is `pi`.
        (None, Some(author)) => {
            AGENTS.contains(&&*author)
                && text(row, "hostname").is_none_or(|host| host.rsplit(':').next() != Some(&author))
        }
        (None, None) => false,
    };
    let is_deleted = row.get_ref("deleted_at").is_ok_and(|time| time != rusqlite::types::ValueRef::Null);
    !is_agents && !is_deleted && text(row, "cwd").as_deref() != Some("unknown")
}

/// Times are in nanoseconds, and -1 means unknown.
fn read(row: &Row) -> Option<TypedCommand> {
    let start = Timestamp::from_nanosecond(number(row, "timestamp")?.into()).ok();
    let duration = number(row, "duration").and_then(|nanos| u64::try_from(nanos).ok());
    Some(TypedCommand {
        line: text(row, "command")?,
        folder: text(row, "cwd").unwrap_or_default(),
        start: start.filter(|&time| is_plausible(time))?,
        exit: number(row, "exit").filter(|&exit| exit != -1),
        duration_ms: duration.map(|nanos| nanos / 1_000_000),
    })
}

fn event_of(row: &Row, run: TypedCommand) -> Option<Event> {
    let mut event = run.into_event(Some(&text(row, "id")?))?;
    // `host:user`
    event.machine =
        machine_of(text(row, "hostname").unwrap_or_default().split(':').next().unwrap_or_default());
    Some(event)
}

fn text(row: &Row, column: &str) -> Option<String> {
    Some(String::from_utf8_lossy(row.get_ref(column).ok()?.as_bytes().ok()?).into_owned())
}

fn number(row: &Row, column: &str) -> Option<i64> {
    row.get(column).ok()
}
