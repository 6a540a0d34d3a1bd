//! Cursor, as its documentation gives it. Its transcripts hold no times and no tool results,
//! so here the hooks tell everything.

use std::path::{Path, PathBuf};

use serde_json::json;
use sonic_rs::{JsonValueTrait, Value};

use super::json::{self, first_text, text};
use super::wiring::TIMEOUT_SECONDS;
use super::{
    Call, Client, Edition, Fact, HookCommand, HookFile, Hooks, ListFormat, Occasion, Progress, Run,
    ServerList,
};
use crate::event::details::Ending;
use crate::paths::Base::Home;
use crate::paths::{self, KnownPath};
use crate::process::is_set;

pub static CLIENT: Client = Client {
    name: "cursor",
    mcp_names: &["cursor-vscode", "Cursor"],
    apps: &["cursor"],
    is_typing_here: || is_set("CURSOR_AGENT"),
    editions: &[Edition::new(
        Some("cursor"),
        KnownPath(Home, ".cursor"),
        &[ServerList(KnownPath(Home, ".cursor/mcp.json"), ListFormat::COMMON)],
    )],
    hooks: Some(Hooks {
        envelope: |brief| json!({ "additional_context": brief }).to_string(),
        // This is its limit for a prompt's hook. That for the start is not documented.
        context_bytes: Some(10_000),
        ..Hooks::new(KnownPath(Home, ".cursor/hooks.json"), HookFile::Flat(EVENTS, handler), call)
    }),
    reopen: Some("cursor-agent --resume"),
    ..Client::DEFAULT
};

const EVENTS: &[&str] = &[
    "sessionStart",
    "beforeSubmitPrompt",
    "postToolUse",
    "postToolUseFailure",
    "afterFileEdit",
    "afterAgentResponse",
    "stop",
];

/// The open folders, as Cursor tells them to an MCP server that it starts.
pub fn workspace_in_environment() -> Vec<PathBuf> {
    let listed = std::env::var("WORKSPACE_FOLDER_PATHS").unwrap_or_default();
    listed.split_terminator(',').map(PathBuf::from).collect()
}

fn handler(hook: &HookCommand, event: &str) -> serde_json::Value {
    // On Windows it pipes into the command.
    let mut handler = json!({ "command": hook.guarded_on_unix(), "timeout": TIMEOUT_SECONDS });
    if event.starts_with("postToolUse") {
        handler["matcher"] = "Shell".into();
    }
    handler
}

fn call(payload: &Value) -> Option<Call> {
    let progress = |fact| {
        let is_continued = payload["loop_count"].as_u64().is_some_and(|count| count > 0);
        Occasion::Progress(Progress { facts: vec![fact], prompt: String::new(), is_continued })
    };
    let is_shell = payload["tool_name"] == "Shell";
    let occasion = match text(&payload["hook_event_name"]) {
        "sessionStart" => Occasion::Start,
        "beforeSubmitPrompt" => Occasion::Prompt(text(&payload["prompt"]).to_owned()),
        "postToolUse" if is_shell => progress(finished(payload)),
        "postToolUseFailure" if is_shell => progress(failed(payload)?),
        "afterFileEdit" => progress(json::edit(text(&payload["file_path"]), payload)),
        "afterAgentResponse" => progress(Fact::said(text(&payload["text"]).to_owned())),
        "stop" => progress(match text(&payload["status"]) {
            "completed" => Fact::ended(Ending::Answered),
            "aborted" => Fact::ended(Ending::Interrupted),
            _ => Fact::failure(text(&payload["error_message"])),
        }),
        _ => return None,
    };
    // A user's hooks are started in `~/.cursor`, and only tools' calls have a `cwd`.
    let path_of = |path| paths::absolute(Path::new(paths::foreign::without_slash_before_drive(text(path))));
    let workspace: Vec<_> = json::items(&payload["workspace_roots"]).iter().map(path_of).collect();
    let edited = path_of(&payload["file_path"]);
    let edited_root =
        workspace.iter().find(|root| payload["file_path"].is_str() && paths::is_within(&edited, root));
    let folder = edited_root.cloned().unwrap_or_else(|| path_of(&payload["workspace_roots"][0]));
    Some(Call {
        // It asks for leave to send a prompt.
        answer: matches!(occasion, Occasion::Prompt(_)).then_some(r#"{"continue":true}"#),
        occasion,
        session: first_text(payload, &["conversation_id", "session_id"]).to_owned(),
        exchange: text(&payload["generation_id"]).to_owned(),
        folder,
        workspace,
        ..Call::default()
    })
}

/// The tool's result is JSON inside a string.
fn finished(payload: &Value) -> Fact {
    let parsed = json::parse(text(&payload["tool_output"]).as_bytes());
    let result = parsed.as_ref().unwrap_or(&payload["tool_output"]);
    let output = [first_text(result, &["output", "stdout"]), text(&result["stderr"])].join("\n");
    ran(payload, result["exitCode"].as_i64(), output)
}

/// `None` for a command that was refused, stopped or timed out.
fn failed(payload: &Value) -> Option<Fact> {
    let has_failed = payload["failure_type"] == "error" && payload["is_interrupt"] != true;
    has_failed.then(|| ran(payload, Some(1), text(&payload["error_message"]).to_owned()))
}

fn ran(payload: &Value, exit: Option<i64>, output: String) -> Fact {
    let input = &payload["tool_input"];
    let folder = input["working_directory"].as_str().unwrap_or(text(&payload["cwd"]));
    let command = text(&input["command"]).to_owned();
    Fact::Ran(Run { command, exit, output, folder: folder.to_owned(), ..Run::default() })
}
