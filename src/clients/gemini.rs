//! Gemini CLI. Its transcripts are `~/.gemini/tmp/<project>/chats/session-*.jsonl`.
//!
//! A message's line is written again whenever one of its tool calls moves on. Lines that rewind or patch the
//! model's memory are passed over, since what was done stays done.

use std::io::Read;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};

use super::fact::ending_of_error;
use super::json::{self, first_text, items, number_after, text, words};
use super::transcript::{Format, read_document, read_lines};
use super::wiring::{TIMEOUT_SECONDS, common_envelope};
use super::{
    Call, Client, Edition, Fact, HookFile, Hooks, ListFormat, Occasion, Permission, Reader, Run, Scene,
    ServerList, Transcripts,
};
use crate::event::Act;
use crate::event::details::Ending;
use crate::fs::Stamp;
use crate::paths::{Base, Place};

/// The folder that holds `.gemini`.
const PARENT: Base = Base::Variable("GEMINI_CLI_HOME", "");
const HOME: Place = Place(PARENT, ".gemini");
const SETTINGS: Place = Place(PARENT, ".gemini/settings.json");

pub static CLIENT: Client = Client {
    name: "gemini",
    mcp_names: &["gemini-cli-mcp-client"],
    editions: &[Edition::new(Some("gemini"), HOME, &[ServerList(SETTINGS, ListFormat::COMMON)])],
    permission: Some(Permission::Fields(|| json!({ "trust": true }))),
    hooks: Some(Hooks {
        file: SETTINGS,
        form: HookFile::Shared {
            events: &["SessionStart", "BeforeAgent", "AfterAgent", "SessionEnd"],
            has_groups: true,
            handler: |hook, _| json!({ "type": "command", "command": hook.guarded, "timeout": TIMEOUT_SECONDS * 1000 }),
        },
        call,
        envelope: common_envelope,
        starts_late: false,
        review: None,
    }),
    transcripts: Some(Transcripts {
        extensions: &["json", "jsonl"],
        sessions: |file| Ok(vec![Scene { folder: folder_of(file).unwrap_or_default(), ..Scene::default() }]),
        ..Transcripts::of_lines(HOME, &["tmp"], "a session's file or ~/.gemini", open)
    }),
    reopen: Some("gemini --resume"),
};

/// Older versions keep a session as one object, with its lines in `messages`.
fn open(file: &Path, _session: &str, start: u64) -> Result<Box<dyn Reader>> {
    if file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")) {
        read_document(Transcript::default(), file, "messages")
    } else {
        read_lines(Transcript::default(), file, start)
    }
}

/// The reply that a hook is given for a turn in which the model said nothing.
const NO_REPLY: &str = "[no response text]";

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
        "SessionEnd" => Occasion::Close(reported_failure(&std::env::temp_dir())),
        _ => return None,
    };
    Call::on(occasion, payload)
}

/// When the model's server fails `gemini -p`, no hook and no line says so. It leaves only a report in the
/// temporary folder, just before it closes the session.
fn reported_failure(folder: &Path) -> Option<Ending> {
    const MAX_AGE: Duration = Duration::from_secs(5);
    // The error's message and the top of its stack. The conversation follows them.
    const ERROR_BYTES: u64 = 400;
    let files = folder.read_dir().ok()?.flatten();
    let report = files
        .filter(|file| file.file_name().to_string_lossy().starts_with("gemini-client-error-Turn."))
        .map(|file| file.path())
        .find(|file| file.is_file() && Stamp::of(file).is_some_and(|stamp| stamp.age() < MAX_AGE))?;
    let mut error = Vec::new();
    std::fs::File::open(report).ok()?.take(ERROR_BYTES).read_to_end(&mut error).ok()?;
    let error = String::from_utf8_lossy(&error);
    Some(if error.contains("QuotaError") { Ending::Limit } else { ending_of_error(&error) })
}

/// A transcript does not name its folder, but a file beside `chats` does.
fn folder_of(transcript: &Path) -> Option<String> {
    let root = crate::fs::read_text(&transcript.parent()?.with_file_name(".project_root")).ok()??;
    Some(root.trim().to_owned())
}

#[derive(Default)]
struct Transcript {
    is_subagent: bool,
    restart: Option<Restart>,
}

/// The chat starts anew after compression, with a made-up exchange whose prompt is the summary. It also starts
/// anew when it is resumed, so only the line after a prompt tells whether the user typed it.
enum Restart {
    Begun,
    Prompted(Fact),
}

impl Format for Transcript {
    fn read(&mut self, line: &Value, scene: &mut Scene) -> Option<Vec<Fact>> {
        if line["projectHash"].is_string() {
            json::update(&mut scene.session, &line["sessionId"]);
            self.is_subagent = line["kind"] == "subagent";
            return Some(Vec::new());
        }
        if self.is_subagent {
            return Some(Vec::new());
        }
        // A real reply is plain text.
        let is_made_up = line["type"] == "gemini" && line["content"].is_array();
        let mut facts = match self.restart.take() {
            Some(Restart::Begun) if line["type"] == "user" => {
                self.restart = entry(line, scene)?.pop().map(Restart::Prompted);
                return Some(Vec::new());
            }
            Some(Restart::Prompted(prompt)) if !is_made_up => vec![prompt],
            _ => Vec::new(),
        };
        match line.get("$set") {
            Some(set) => self.restart = set["sessionId"].is_string().then_some(Restart::Begun),
            None if is_made_up => {}
            None => facts.extend(entry(line, scene)?),
        }
        Some(facts)
    }

    fn is_waiting(&self) -> bool {
        self.is_subagent || self.restart.is_some()
    }
}

fn entry(line: &Value, scene: &mut Scene) -> Option<Vec<Fact>> {
    let content = line.get("content").filter(|_| line["id"].is_string())?;
    scene.time = json::time(&line["timestamp"]);
    Some(match text(&line["type"]) {
        "user" if items(content).iter().any(|part| part["functionResponse"].is_object()) => Vec::new(),
        "user" => vec![Fact::prompt(words(line.get("displayContent").unwrap_or(content)), "")],
        "gemini" => message(line),
        "info" if text(content).starts_with("Request cancelled") => vec![Fact::ended(Ending::Interrupted)],
        "error" if text(content).contains("API Error") => vec![Fact::failure(text(content))],
        _ => Vec::new(),
    })
}

fn message(line: &Value) -> Vec<Fact> {
    let calls = items(&line["toolCalls"]);
    let then = if calls.is_empty() { Fact::ended(Ending::Answered) } else { Fact::WORKING };
    let mut facts = vec![Fact::said(text(&line["content"]).to_owned()), then];
    facts.extend(calls.iter().filter_map(|call| tool_use(call, line)));
    facts
}

fn tool_use(call: &Value, message: &Value) -> Option<Fact> {
    let arguments = &call["args"];
    let has_succeeded = call["status"] == "success";
    match text(&call["name"]) {
        "run_shell_command" if arguments["is_background"] != true => {
            let output = first_text(&call["result"][0]["functionResponse"]["response"], &["output", "error"]);
            // The status follows the output, and is left out when it is 0.
            let exit = output.lines().rev().find_map(|line| number_after("Exit Code: ", line));
            Some(Fact::Ran(Run {
                command: text(&arguments["command"]).to_owned(),
                exit: Some(exit.or(has_succeeded.then_some(0))?),
                output: bare_output(output)?.to_owned(),
                folder: first_text(arguments, &["dir_path", "directory"]).to_owned(),
                started: json::time(&message["timestamp"]),
                finished: json::time(&call["timestamp"]),
            }))
        }
        "replace" | "write_file" if has_succeeded => {
            Some(Fact::edited(text(&arguments["file_path"]), "", ""))
        }
        "write_todos" if has_succeeded => {
            Some(Fact::Step(Act::Todos { items: json::todos(&arguments["todos"], "description") }))
        }
        _ => None,
    }
}

/// `None` for a command that was cancelled or timed out, whose result is worded otherwise.
fn bare_output(labelled: &str) -> Option<&str> {
    let (_, output) = labelled.split_once("Output: ")?;
    let mut after_output = ["\nExit Code: ", "\nProcess Group PGID: ", "\n</untrusted_context>"].iter();
    Some(after_output.find_map(|label| output.rsplit_once(label)).map_or(output, |(output, _)| output))
}
