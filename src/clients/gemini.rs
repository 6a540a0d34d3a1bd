//! Gemini CLI. Its transcripts are `~/.gemini/tmp/<project>/chats/session-*.jsonl`.

mod chat;

use std::path::Path;
use std::time::Duration;

use serde_json::json;
use sonic_rs::Value;

use super::fact::ending_of_error;
use super::json::text;
use super::transcript::head_of;
use super::wiring::{TIMEOUT_SECONDS, common_envelope};
use super::{
    Call, Client, Edition, Fact, HookFile, Hooks, ListFormat, Occasion, Permission, ServerList, Transcripts,
};
use crate::event::details::Ending;
use crate::fs::Stamp;
use crate::paths::{Base, KnownPath};
use crate::process::is_set;

/// The folder that holds `.gemini`.
const PARENT: Base = Base::Variable("GEMINI_CLI_HOME", "");
const HOME: KnownPath = KnownPath(PARENT, ".gemini");
const SETTINGS: KnownPath = KnownPath(PARENT, ".gemini/settings.json");

pub static CLIENT: Client = Client {
    name: "gemini",
    mcp_names: &["gemini-cli-mcp-client"],
    apps: &[],
    is_typing_here: || is_set("GEMINI_CLI"),
    editions: &[Edition {
        is_shown_by: is_not_only_antigravity_s,
        ..Edition::new(Some("gemini"), HOME, &[ServerList(SETTINGS, ListFormat::COMMON)])
    }],
    permission: Some(Permission::Fields(|| json!({ "trust": true }))),
    hooks: Some(Hooks {
        file: SETTINGS,
        form: HookFile::Shared {
            events: &["SessionStart", "BeforeAgent", "Notification", "AfterAgent", "SessionEnd"],
            has_groups: true,
            handler: |hook, _| json!({ "type": "command", "command": hook.guarded, "timeout": TIMEOUT_SECONDS * 1000 }),
        },
        call,
        envelope: common_envelope,
        context_bytes: None,
        starts_late: false,
        review: None,
    }),
    transcripts: Some(Transcripts {
        extensions: &["json", "jsonl"],
        sessions: chat::sessions,
        scratch: &["/.gemini/tmp/"],
        ..Transcripts::of_lines(HOME, &["tmp"], "a session's file or ~/.gemini", chat::open)
    }),
    reopen: Some("gemini --resume"),
};

/// The reply that a hook is given for a turn in which the model said nothing.
const NO_REPLY: &str = "[no response text]";

/// Antigravity keeps its own folders in `~/.gemini`, and reads the `GEMINI.md` there.
fn is_not_only_antigravity_s(path: &Path) -> bool {
    let is_antigravity_s = |child: &std::path::PathBuf| {
        let name = child.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with("antigravity") || name == "config" || name == "GEMINI.md"
    };
    let children = crate::fs::children(path);
    path.exists() && (children.is_empty() || !children.iter().all(is_antigravity_s))
}

fn call(payload: &Value) -> Option<Call> {
    let occasion = match text(&payload["hook_event_name"]) {
        "SessionStart" => Occasion::Start,
        "BeforeAgent" => Occasion::Prompt(text(&payload["prompt"]).to_owned()),
        "AfterAgent" => match text(&payload["prompt_response"]) {
            NO_REPLY => Occasion::progress(payload, Vec::new()),
            reply => {
                Occasion::progress(payload, vec![Fact::said(reply.to_owned()), Fact::ended(Ending::Answered)])
            }
        },
        "Notification" if payload["notification_type"] == "ToolPermission" => Occasion::Permission,
        "SessionEnd" => Occasion::Close(reported_failure(&std::env::temp_dir())),
        _ => return None,
    };
    Some(Call::on(occasion, payload)?.scripted_by(&["-p", "--prompt"]))
}

/// When the model's server fails `gemini -p`, no hook and no line says so. It leaves only a report in the
/// temporary folder, just before it closes the session.
fn reported_failure(folder: &Path) -> Option<Ending> {
    const MAX_AGE: Duration = Duration::from_secs(5);
    // The error's message and the top of its stack. The conversation follows them.
    const ERROR_BYTES: usize = 400;
    let files = folder.read_dir().ok()?.flatten();
    let report = files
        .filter(|file| file.file_name().to_string_lossy().starts_with("gemini-client-error-Turn."))
        .map(|file| file.path())
        .find(|file| file.is_file() && Stamp::of(file).is_some_and(|stamp| stamp.age() < MAX_AGE))?;
    let error = head_of(&report, ERROR_BYTES);
    Some(if error.contains("QuotaError") { Ending::Limit } else { ending_of_error(&error) })
}
