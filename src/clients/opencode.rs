//! opencode. Its sessions are in an SQLite database, which is only read: `~/.local/share/opencode/opencode.db`,
//! or in the `files` that came before it.
//! It has no hooks, so our plug-in calls `hook opencode` with JSON in Claude Code's shape.

mod files;
mod messages;
mod tables;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::Path;

use sonic_rs::Value;

use super::{Call, Client, Edition, Hooks, ListFormat, ServerList, Transcripts};
use crate::fs::Stamp;
use crate::paths::{Base, KnownPath};
use crate::process::{ServerArguments, is_set};

const DATA: KnownPath = KnownPath(Base::Variable("XDG_DATA_HOME", ".local/share"), "opencode");
const DATABASE: &str = "opencode.db";
const SERVICE: ServerArguments = ServerArguments { any: &["--service"], shared: &["--service"] };
const PLUG_IN: KnownPath = KnownPath(Base::XDG, "opencode/plugins/office-recorder.js");

pub static CLIENT: Client = Client {
    name: "opencode",
    mcp_names: &["opencode"],
    apps: &["opencode"],
    is_typing_here: || is_set("OPENCODE"),
    editions: &[Edition::new(
        Some("opencode"),
        KnownPath(Base::XDG, "opencode"),
        &[
            ServerList(KnownPath(Base::XDG, "opencode/opencode.json"), ListFormat::Local("mcp")),
            ServerList(KnownPath(Base::XDG, "opencode/opencode.jsonc"), ListFormat::Local("mcp")),
        ],
    )],
    hooks: Some(Hooks::of_plug_in(PLUG_IN, include_str!("opencode.js"), call)),
    transcripts: Some(Transcripts {
        home: DATA,
        folders: &[DATABASE, files::SESSIONS],
        extensions: &["db", "json"],
        examples: "opencode.db or ~/.local/share/opencode",
        sessions: messages::sessions,
        open: messages::open,
        version: Some(version_of),
        moved: |_| None,
        scratch: &["/.local/share/opencode/plans/"],
    }),
    reopen: Some("opencode --session"),
    ..Client::DEFAULT
};

fn call(payload: &Value) -> Option<Call> {
    // The plug-in ends a session whenever it falls idle.
    let mut call = Call { stays_open: true, server: SERVICE, ..Call::common(payload)? }.scripted_by(&["run"]);
    call.transcript = call.transcript.or_else(|| {
        let home = DATA.path().ok()?;
        let database = home.join(DATABASE);
        if database.exists() { Some(database) } else { files::find(&home, &call.session).or(Some(database)) }
    });
    Some(call)
}

/// The database's log is reused, and so keeps its length.
fn version_of(file: &Path) -> u64 {
    let files = [file.to_owned(), file.with_extension("db-wal")].into_iter().chain(files::messages_of(file));
    let stamps = Vec::from_iter(files.map(|file| Stamp::of(&file)));
    BuildHasherDefault::<DefaultHasher>::default().hash_one(stamps)
}
