//! Claude Code. Its transcripts are `~/.claude/projects/<folder>/<session>.jsonl`.

mod borrowers;
pub(super) mod messages;
mod queue;
mod subagents;
mod tools;
mod transcript;
mod unread;

use std::path::{Path, PathBuf};

use serde_json::json;

use super::wiring::TIMEOUT_SECONDS;
use super::{
    Client, Edition, HookCommand, HookFile, Hooks, ListFormat, Permission, Scene, ServerList, Transcripts,
};
use crate::paths::{Base, KnownPath};
use crate::process::is_set;

const HOME: Base = Base::Variable("CLAUDE_CONFIG_DIR", ".claude");
const SETTINGS: KnownPath = KnownPath(HOME, "settings.json");
const FOLDER: KnownPath = KnownPath(HOME, "");
const SERVERS: KnownPath = KnownPath(Base::Variable("CLAUDE_CONFIG_DIR", ""), ".claude.json");
const EVENTS: &[&str] =
    &["SessionStart", "UserPromptSubmit", "PermissionRequest", "Stop", "StopFailure", "SessionEnd"];

pub static CLIENT: Client = Client {
    name: "claude-code",
    mcp_names: &["claude-code"],
    is_typing_here,
    editions: &[Edition::new(
        Some("claude"),
        FOLDER,
        &[ServerList(SERVERS, ListFormat::Typed("mcpServers"))],
    )],
    permission: Some(Permission::Rule(SETTINGS)),
    hooks: Some(Hooks {
        // Past 10,000 characters it gives the model a preview and a path.
        context_bytes: Some(10_000),
        ..Hooks::new(SETTINGS, HookFile::Grouped(EVENTS, handler), borrowers::call)
    }),
    transcripts: Some(Transcripts {
        moved: moved_transcript,
        scratch: &["/.claude/plans/"],
        sessions: |file| Ok(Vec::from_iter((!subagents::is_transcript(file)).then(Scene::default))),
        ..Transcripts::of_lines(FOLDER, &["projects"], "a transcript or ~/.claude", transcript::open)
    }),
    reopen: Some("claude --resume"),
    worktrees: Some(".claude/worktrees"),
    ..Client::DEFAULT
};

fn handler(hook: &HookCommand, _event: &str) -> serde_json::Value {
    // On Windows it uses Git Bash or PowerShell, whichever it finds; with `args` it uses neither.
    if cfg!(windows) {
        json!({ "type": "command", "command": hook.program, "args": hook.arguments, "timeout": TIMEOUT_SECONDS })
    } else {
        json!({ "type": "command", "command": hook.guarded, "timeout": TIMEOUT_SECONDS })
    }
}

/// Its editor extensions also set `CLAUDECODE` in the user's own terminals, along with their port.
fn is_typing_here() -> bool {
    is_set("CLAUDE_CODE_CHILD_SESSION") || is_set("CLAUDECODE") && !is_set("CLAUDE_CODE_SSE_PORT")
}

/// Where a transcript has gone: entering a worktree moves it to the worktree's folder, beside the old one.
fn moved_transcript(old: &Path) -> Option<PathBuf> {
    let name = old.file_name()?;
    let projects = old.parent()?.parent().filter(|projects| projects.ends_with("projects"))?;
    projects.read_dir().ok()?.flatten().map(|folder| folder.path().join(name)).find(|file| file.is_file())
}
