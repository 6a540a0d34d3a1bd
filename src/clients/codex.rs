//! Codex. Its transcripts are rollout files: `~/.codex/sessions/YYYY/MM/DD/rollout-*.jsonl`. It compresses old ones.

mod commands;
mod files;
mod rollout;
mod script;
mod tools;
mod trust;

use serde_json::json;
use sonic_rs::Value;

use super::json::text;
use super::transcript::COMPRESSED;
use super::wiring::portable_handler;
use super::{
    Call, Client, Edition, HookFile, Hooks, ListFormat, Permission, Review, ServerList, Transcripts,
};
use crate::paths::{Base, KnownPath};
use crate::process::{ServerArguments, is_set};

const HOME: Base = Base::Variable("CODEX_HOME", ".codex");
const SETTINGS: KnownPath = KnownPath(HOME, "config.toml");
const HOOKS: KnownPath = KnownPath(HOME, "hooks.json");
const FOLDER: KnownPath = KnownPath(HOME, "");
const EVENTS: &[&str] = &["SessionStart", "UserPromptSubmit", "PermissionRequest", "Stop"];

pub static CLIENT: Client = Client {
    name: "codex",
    mcp_names: &["codex-mcp-client"],
    apps: &["codex"],
    is_typing_here: || is_set("CODEX_SANDBOX") || is_set("CODEX_THREAD_ID"),
    editions: &[Edition::new(
        Some("codex"),
        FOLDER,
        &[ServerList(SETTINGS, ListFormat::Toml("mcp_servers"))],
    )],
    permission: Some(Permission::Fields(|| json!({ "default_tools_approval_mode": "approve" }))),
    hooks: Some(Hooks {
        // It gives the model a preview and a path past 2,500 tokens, which it counts as four bytes each.
        context_bytes: Some(10_000),
        review: Some(Review {
            title: "Codex",
            steps: "start codex, review the hooks and trust them; in a running Codex, type /hooks",
            is_done: trust::has_trusted_our_hooks,
        }),
        ..Hooks::new(HOOKS, HookFile::Grouped(EVENTS, portable_handler), call)
    }),
    transcripts: Some(Transcripts {
        extensions: &["jsonl", COMPRESSED],
        sessions: rollout::sessions,
        moved: |file| Some(file.with_added_extension(COMPRESSED)),
        ..Transcripts::of_lines(FOLDER, &files::FOLDERS, "a rollout file or ~/.codex", rollout::open)
    }),
    reopen: Some("codex resume"),
    ..Client::DEFAULT
};

const APP_SERVER: ServerArguments = ServerArguments { any: &["app-server"], shared: &["--listen"] };

/// How the requests begin that Codex's app makes for itself: for titles, suggestions, reviews and memories.
const HIDDEN_REQUESTS: [&str; 6] = [
    "You are ",
    "You write ",
    "# Overview",
    "## Memory Writing Agent",
    "Analyze this rollout",
    "The following is the Codex agent history",
];

/// The app's hidden threads have no transcript. Nor has a person's side conversation, so the wording must fit too.
fn call(payload: &Value) -> Option<Call> {
    let mut call = Call { server: APP_SERVER, ..Call::common(payload)? };
    let prompt = text(&payload["prompt"]).trim_start();
    call.is_scripted |=
        call.transcript.is_none() && HIDDEN_REQUESTS.iter().any(|start| prompt.starts_with(start));
    Some(call)
}
