//! GitHub Copilot CLI. Its transcripts are `~/.copilot/session-state/<session>/events.jsonl`.
//! VS Code's chat runs the same hooks, and names a transcript of the same form, with tools of its own.

mod tools;
mod transcript;

use std::path::Path;

use serde_json::json;
use sonic_rs::Value;

use self::transcript::CopilotTranscript;
use super::transcript::read_lines;
use super::wiring::TIMEOUT_SECONDS;
use super::{Call, Client, Edition, HookCommand, HookFile, Hooks, ListFormat, ServerList, Transcripts};
use crate::paths::{Base, KnownPath};
use crate::process::is_set;

const HOME: Base = Base::Variable("COPILOT_HOME", ".copilot");
const SERVERS_FILE: &str = "mcp-config.json";
/// VS Code reads this list too.
pub const SERVERS: ServerList = ServerList(KnownPath(HOME, SERVERS_FILE), ListFormat::COMMON);

pub static CLIENT: Client = Client {
    name: "copilot",
    mcp_names: &["copilot-cli", "github-copilot-developer"],
    apps: &[],
    is_typing_here: || is_set("COPILOT_AGENT"),
    editions: &[Edition {
        is_shown_by: holds_more_than_servers,
        ..Edition::new(Some("copilot"), KnownPath(HOME, ""), &[SERVERS])
    }],
    permission: None,
    hooks: Some(Hooks {
        file: KnownPath(HOME, "hooks/office-recorder.json"),
        form: HookFile::Own(hooks_file),
        call,
        envelope,
        context_bytes: None,
        starts_late: true,
        review: None,
    }),
    transcripts: Some(Transcripts {
        scratch: &["/.copilot/session-state/"],
        ..Transcripts::of_lines(
            KnownPath(HOME, ""),
            &["session-state"],
            "a session's events.jsonl or ~/.copilot",
            |file, _, start| read_lines(CopilotTranscript::of(file), file, start),
        )
    }),
    reopen: Some("copilot --resume"),
};

/// A folder that holds only the list of servers may be VS Code's doing.
fn holds_more_than_servers(folder: &Path) -> bool {
    let names: Vec<_> =
        folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name()).collect();
    folder.is_dir() && names != [SERVERS_FILE]
}

fn hooks_file(hook: &HookCommand) -> String {
    let shell = if cfg!(windows) { "powershell" } else { "bash" };
    let handlers = json!([{ "type": "command", shell: hook.guarded, "timeoutSec": TIMEOUT_SECONDS }]);
    let events = ["SessionStart", "UserPromptSubmit", "Notification", "Stop", "SessionEnd"];
    let hooks: serde_json::Value = events.into_iter().map(|event| (event, handlers.clone())).collect();
    format!("{:#}\n", json!({ "version": 1, "hooks": hooks }))
}

/// Copilot CLI reads the first field, and VS Code the second.
fn envelope(brief: &str) -> String {
    let for_editor = json!({ "hookEventName": "SessionStart", "additionalContext": brief });
    json!({ "additionalContext": brief, "hookSpecificOutput": for_editor }).to_string()
}

/// Given Claude Code's names for its hooks, it sends Claude Code's JSON. Only `Stop` names the transcript.
fn call(payload: &Value) -> Option<Call> {
    let mut call = Call::common(payload)?;
    call = call.scripted_by(&["-p", "--prompt"]);
    // In older versions, all that marks a subagent's hook is that the id of its tool call stands for the session's.
    if ["toolu_", "call_"].iter().any(|prefix| call.session.starts_with(prefix)) {
        return None;
    }
    let is_plain_name = Path::new(&call.session).file_name().is_some_and(|name| *name == *call.session);
    if call.transcript.is_none() && is_plain_name {
        let sessions = HOME.join("session-state").ok()?;
        call.transcript = Some(sessions.join(&call.session).join("events.jsonl"));
    }
    Some(call)
}
