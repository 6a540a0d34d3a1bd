//! GitHub Copilot CLI. Its transcripts are `~/.copilot/session-state/<session>/events.jsonl`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use foldhash::HashMap;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::json::{self, items, number_after, text};
use super::transcript::{Format, open_database, read_lines};
use super::wiring::TIMEOUT_SECONDS;
use super::{
    Call, Client, Edition, Fact, HookCommand, HookFile, Hooks, ListFormat, Prompt, Run, Scene, ServerList,
    Transcripts,
};
use crate::event::Act;
use crate::event::details::{Ending, Todo};
use crate::paths::{Base, Place};

const HOME: Base = Base::Variable("COPILOT_HOME", ".copilot");
const SERVERS_FILE: &str = "mcp-config.json";
/// VS Code reads this list too.
pub const SERVERS: ServerList = ServerList(Place(HOME, SERVERS_FILE), ListFormat::COMMON);

pub static CLIENT: Client = Client {
    name: "copilot",
    mcp_names: &["copilot-cli", "github-copilot-developer"],
    editions: &[Edition {
        is_shown_by: holds_more_than_servers,
        ..Edition::new(Some("copilot"), Place(HOME, ""), &[SERVERS])
    }],
    permission: None,
    hooks: Some(Hooks {
        file: Place(HOME, "hooks/office-recorder.json"),
        form: HookFile::Own(hooks_file),
        call,
        envelope: |brief| json!({ "additionalContext": brief }).to_string(),
        starts_late: true,
        review: None,
    }),
    transcripts: Some(Transcripts::of_lines(
        Place(HOME, ""),
        &["session-state"],
        "a session's events.jsonl or ~/.copilot",
        |file, _, start| read_lines(Transcript::of(file), file, start),
    )),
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
    let events = ["SessionStart", "UserPromptSubmit", "Stop", "SessionEnd"];
    let hooks: Value = events.into_iter().map(|event| (event, handlers.clone())).collect();
    format!("{:#}\n", json!({ "version": 1, "hooks": hooks }))
}

/// Given Claude Code's names for its hooks, it sends Claude Code's JSON. Only `Stop` names the transcript.
fn call(payload: &Value) -> Option<Call> {
    let mut call = Call::common(payload)?;
    let is_plain_name = Path::new(&call.session).file_name().is_some_and(|name| *name == *call.session);
    if call.transcript.is_none() && is_plain_name {
        let sessions = HOME.join("session-state").ok()?;
        call.transcript = Some(sessions.join(&call.session).join("events.jsonl"));
    }
    Some(call)
}

struct Transcript {
    /// The session's database, where the agent keeps its to-dos by writing SQL.
    database: PathBuf,
    /// By the id of each tool call that has no result yet, what it will have done if it succeeds.
    calls: HashMap<String, Fact>,
}

impl Format for Transcript {
    fn read(&mut self, line: &Value, scene: &mut Scene) -> Option<Vec<Fact>> {
        let data = line.get("data").filter(|_| line["id"].is_string())?;
        if line["agentId"].is_string() || data["parentToolCallId"].is_string() {
            return Some(Vec::new());
        }
        scene.time = json::time(&line["timestamp"]);
        match text(&line["type"]) {
            "session.start" | "session.resume" | "session.context_changed" => {
                let context = data.get("context").unwrap_or(data);
                json::update(&mut scene.session, &data["sessionId"]);
                json::update(&mut scene.folder, &context["cwd"]);
                json::update(&mut scene.branch, &context["branch"]);
                scene.origin = context["repository"].as_str().unwrap_or_default().to_owned();
            }
            "user.message" => {
                self.calls.clear();
                return Some(vec![prompt(data)]);
            }
            "assistant.message" => {
                let is_reply = items(&data["toolRequests"]).is_empty();
                let then = if is_reply { Fact::ended(Ending::Answered) } else { Fact::WORKING };
                return Some(vec![Fact::said(text(&data["content"]).to_owned()), then]);
            }
            "tool.execution_start" => {
                self.calls
                    .extend(intent(data, scene).map(|intent| (text(&data["toolCallId"]).to_owned(), intent)));
            }
            "tool.execution_complete" => return Some(self.result(data, scene)),
            "session.error" => return Some(vec![Fact::failure(&data.to_string())]),
            "abort" => return Some(vec![Fact::ended(Ending::Interrupted)]),
            _ => {}
        }
        Some(Vec::new())
    }

    fn is_waiting(&self) -> bool {
        !self.calls.is_empty()
    }
}

impl Transcript {
    fn of(file: &Path) -> Self {
        Self { database: file.with_file_name("session.db"), calls: HashMap::default() }
    }

    fn result(&mut self, data: &Value, scene: &Scene) -> Vec<Fact> {
        let intent = self.calls.remove(text(&data["toolCallId"]));
        if data["success"] != true {
            return Vec::new();
        }
        if let Some(edits) = data["fileEdits"].as_array() {
            return edits.iter().map(|edit| Fact::edited(text(&edit["path"]), "", "")).collect();
        }
        Vec::from_iter(match intent {
            Some(Fact::Ran(run)) => finished(run, data),
            Some(Fact::Step(Act::Todos { .. })) => scene
                .time
                .and_then(|time| self.todos_at(time).ok())
                .map(|items| Fact::Step(Act::Todos { items })),
            other => other,
        })
    }

    /// The table keeps no history, so an earlier turn gets the to-dos that it had, as they stand now.
    fn todos_at(&self, time: Timestamp) -> Result<Vec<Todo>> {
        let database = open_database(&self.database)?;
        let mut query = database.prepare(
            "select title, status from todos where coalesce(unixepoch(created_at), 0) <= ?1 order by rowid",
        )?;
        let todo =
            |row: &rusqlite::Row| Ok(Todo { number: String::new(), text: row.get(0)?, status: row.get(1)? });
        Ok(query.query_map([time.as_second()], todo)?.collect::<Result<_, _>>()?)
    }
}

fn prompt(data: &Value) -> Fact {
    // A skill's text and the client's reminders come as messages too, in the middle of a turn.
    let is_typed = data["source"].as_str().is_none_or(|source| source == "user");
    let text = if is_typed { text(&data["content"]) } else { "" };
    let interjects = data["delivery"] == "steering";
    Fact::Prompt(Prompt { text: text.to_owned(), interjects, ..Prompt::default() })
}

fn intent(data: &Value, scene: &Scene) -> Option<Fact> {
    let arguments = &data["arguments"];
    Some(match text(&data["toolName"]) {
        "bash" | "powershell" => Fact::Ran(Run {
            command: text(&arguments["command"]).to_owned(),
            started: scene.time,
            ..Run::default()
        }),
        "edit" | "create" => Fact::edited(text(&arguments["path"]), "", ""),
        "sql" if text(&arguments["query"]).to_lowercase().contains("todos") => {
            Fact::Step(Act::Todos { items: Vec::new() })
        }
        _ => return None,
    })
}

/// `None` for a command that is still running. The last line of the result is the client's own.
fn finished(run: Run, data: &Value) -> Option<Fact> {
    let content = text(&data["result"]["content"]);
    let (output, trailer) = content.rsplit_once('<').unwrap_or((content, ""));
    let in_trailer = || number_after("exit code ", &trailer[trailer.find("exit code ")?..]);
    let exit = data["shellExecution"]["exitCode"].as_i64().or_else(in_trailer)?;
    Some(Fact::Ran(Run { exit: Some(exit), output: output.to_owned(), ..run }))
}
