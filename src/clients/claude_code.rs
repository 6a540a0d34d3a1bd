//! Claude Code. Its transcripts are `~/.claude/projects/<folder>/<session>.jsonl`.

mod borrowers;
pub(super) mod messages;
mod queue;
mod subagents;
mod tools;
mod transcript;

use std::path::{Path, PathBuf};

use serde_json::json;
use sonic_rs::Value;

use self::transcript::Transcript;
use super::transcript::read_lines;
use super::wiring::{TIMEOUT_SECONDS, common_envelope};
use super::{
    Call, Client, Edition, HookCommand, HookFile, Hooks, ListFormat, Permission, Scene, ServerList,
    Transcripts,
};
use crate::paths::{Base, KnownPath};
use crate::process::is_set;

const HOME: Base = Base::Variable("CLAUDE_CONFIG_DIR", ".claude");
const SETTINGS: KnownPath = KnownPath(HOME, "settings.json");

pub static CLIENT: Client = Client {
    name: "claude-code",
    mcp_names: &["claude-code"],
    apps: &[],
    is_typing_here,
    editions: &[Edition::new(
        Some("claude"),
        KnownPath(HOME, ""),
        &[ServerList(
            KnownPath(Base::Variable("CLAUDE_CONFIG_DIR", ""), ".claude.json"),
            ListFormat::Typed("mcpServers"),
        )],
    )],
    permission: Some(Permission::Rule(SETTINGS)),
    hooks: Some(Hooks {
        file: SETTINGS,
        form: HookFile::Shared {
            events: &[
                "SessionStart",
                "UserPromptSubmit",
                "PermissionRequest",
                "Stop",
                "StopFailure",
                "SessionEnd",
            ],
            has_groups: true,
            handler,
        },
        call: |payload| borrowers::call(payload, own_call),
        envelope: common_envelope,
        // Past 10,000 characters it gives the model a preview and a path.
        context_bytes: Some(10_000),
        starts_late: false,
        review: None,
    }),
    transcripts: Some(Transcripts {
        moved: moved_transcript,
        scratch: &["/.claude/plans/"],
        sessions: |file| Ok(Vec::from_iter((!subagents::is_transcript(file)).then(Scene::default))),
        ..Transcripts::of_lines(
            KnownPath(HOME, ""),
            &["projects"],
            "a transcript or ~/.claude",
            |file, _, start| read_lines(Transcript::of(file), file, start),
        )
    }),
    reopen: Some("claude --resume"),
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

fn own_call(payload: &Value) -> Option<Call> {
    let entry_point = std::env::var("CLAUDE_CODE_ENTRYPOINT").unwrap_or_default();
    let is_scripted = messages::is_scripted_entry_point(&entry_point);
    Some(Call { is_scripted, ..Call::common(payload)? })
}

/// Where a transcript has gone: entering a worktree moves it to the worktree's folder, beside the old one.
fn moved_transcript(old: &Path) -> Option<PathBuf> {
    let name = old.file_name()?;
    let projects = old.parent()?.parent().filter(|projects| projects.ends_with("projects"))?;
    projects.read_dir().ok()?.flatten().map(|folder| folder.path().join(name)).find(|file| file.is_file())
}
