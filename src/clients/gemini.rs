//! Gemini CLI. Its transcripts are `~/.gemini/tmp/<project>/chats/session-*.jsonl`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use itertools::Itertools;
use serde_json::json;
use sonic_rs::{JsonValueTrait, Value};

use super::fact::ending_of_error;
use super::json::{self, first_text, items, number_after, text, words};
use super::transcript::{RecordFormat, document, first_line, head_of, read_lines, read_records};
use super::wiring::TIMEOUT_SECONDS;
use super::{
    Back, Call, Client, Edition, Fact, HookCommand, HookFile, Hooks, ListFormat, Occasion, Permission,
    Prompt, Reader, Run, Scene, ServerList, Subagent, Transcripts,
};
use crate::event::Act;
use crate::event::details::Ending;
use crate::fs::Stamp;
use crate::paths::{Base, KnownPath};
use crate::process::is_set;

/// The folder that holds `.gemini`.
const PARENT: Base = Base::Variable("GEMINI_CLI_HOME", "");
const HOME: KnownPath = KnownPath(PARENT, ".gemini");
const SETTINGS: KnownPath = KnownPath(PARENT, ".gemini/settings.json");
const EVENTS: &[&str] = &["SessionStart", "BeforeAgent", "Notification", "AfterAgent", "SessionEnd"];

pub static CLIENT: Client = Client {
    name: "gemini",
    mcp_names: &["gemini-cli-mcp-client"],
    is_typing_here: || is_set("GEMINI_CLI"),
    editions: &[Edition {
        is_shown_by: is_not_only_antigravity_s,
        ..Edition::new(Some("gemini"), HOME, &[ServerList(SETTINGS, ListFormat::COMMON)])
    }],
    permission: Some(Permission::Fields(|| json!({ "trust": true }))),
    hooks: Some(Hooks::new(SETTINGS, HookFile::Grouped(EVENTS, handler), call)),
    transcripts: Some(Transcripts {
        extensions: &["json", "jsonl"],
        sessions,
        scratch: &["/.gemini/tmp/"],
        ..Transcripts::of_lines(HOME, &["tmp"], "a session's file or ~/.gemini", open)
    }),
    reopen: Some("gemini --resume"),
    ..Client::DEFAULT
};

/// The reply that a hook is given for a turn in which the model said nothing.
const NO_REPLY: &str = "[no response text]";
/// What the model is made to answer to the summary that a compressed chat starts with.
const SUMMARY_THANKS: &str = "Got it. Thanks for the additional context";

fn handler(hook: &HookCommand, _event: &str) -> serde_json::Value {
    json!({ "type": "command", "command": hook.guarded, "timeout": TIMEOUT_SECONDS * 1000 })
}

/// Antigravity keeps its own folders in `~/.gemini`, and reads the `GEMINI.md` there.
fn is_not_only_antigravity_s(path: &Path) -> bool {
    let is_antigravity_s = |child: &PathBuf| {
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
            reply => Occasion::progress(payload, vec![Fact::said(reply), Fact::ended(Ending::Answered)]),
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

/// A transcript names its folder only by a hash, but a file beside `chats` may have the path. A subagent's is read through its parent's.
fn sessions(file: &Path) -> Result<Vec<Scene>> {
    let folder = || crate::fs::read_text(&file.parent()?.with_file_name(".project_root")).ok()?;
    let mut scene = Scene { folder: folder().unwrap_or_default().trim().to_owned(), ..Scene::default() };
    if scene.folder.is_empty() {
        scene.folder_hash = project_hash(file).unwrap_or_default();
        scene.lacks_folder = !scene.folder_hash.is_empty();
    }
    Ok(Vec::from_iter((first_line(file)?["kind"] != "subagent").then_some(scene)))
}

/// It stands near the start of both forms of transcript.
fn project_hash(file: &Path) -> Option<String> {
    Some(head_of(file, 4096).split_once("\"projectHash\"")?.1.split('"').nth(1)?.to_owned())
}

/// Older versions keep a session as one object, with its lines in `messages`.
fn open(file: &Path, _session: &str, start: u64) -> Result<Box<dyn Reader>> {
    let mut chat = Chat { file: file.to_owned(), ..Chat::default() };
    if file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")) {
        let head = document(file)?;
        let messages = head.iter().flat_map(|head| items(&head["messages"])).cloned().map(Some);
        return Ok(read_records(chat, [head.clone()].into_iter().chain(messages).collect()));
    }
    chat.begin(&first_line(file)?);
    read_lines(chat, file, start)
}

/// A message's line is written again whenever one of its tool calls moves on, so all that it tells has the message's time.
#[derive(Default)]
struct Chat {
    file: PathBuf,
    session: String,
    is_subagent: bool,
    restart: Option<Restart>,
    /// The name of each subagent by its id, which is empty while it is at work.
    subagents: BTreeMap<String, String>,
}

/// The chat starts anew after compression, with the summary as a prompt and then copies of the latest messages. It
/// also starts anew when it is resumed, so only the line after a prompt tells whether the user typed it.
#[derive(Default)]
struct Restart {
    prompt: Option<Prompt>,
}

impl RecordFormat for Chat {
    fn read(&mut self, line: &Value, scene: &mut Scene) -> Option<Vec<Fact>> {
        if line["projectHash"].is_str() {
            json::update(&mut scene.session, &line["sessionId"]);
            self.begin(line);
            return Some(Vec::new());
        }
        // A real reply is plain text.
        let is_made_up = line["type"] == "gemini" && line["content"].is_array();
        if let Some(restart) = &mut self.restart
            && (is_made_up || line["type"] == "user")
        {
            scene.time = json::time(&line["timestamp"]);
            let before = std::mem::replace(&mut restart.prompt, prompt(line));
            let is_thanks = is_made_up && words(&line["content"]).starts_with(SUMMARY_THANKS);
            let summary = if is_thanks { before } else { None };
            return Some(Vec::from_iter(summary.map(|summary| Fact::summary(summary.text))));
        }
        let is_patch = line.get("$patch").is_some();
        let waiting = self.restart.take().and_then(|restart| restart.prompt);
        let typed = if is_patch { None } else { waiting };
        let mut facts = Vec::from_iter(typed.map(Fact::Prompt));
        if let Some(set) = line.get("$set") {
            self.restart = set["sessionId"].is_str().then(Restart::default);
        } else if let Some(message) = line["$rewindTo"].as_str() {
            facts.push(Fact::Rewound(Back::Before(message.to_owned())));
        } else if !is_patch && !is_made_up {
            facts.extend(self.entry(line, scene)?);
        }
        Some(facts)
    }

    fn is_waiting(&self) -> bool {
        self.restart.is_some()
    }

    /// Their transcripts are in a folder that is named after the session. A call names its own only once it returns.
    fn subagents(&self) -> Vec<Subagent> {
        let subagent = |file: PathBuf| {
            let session = file.file_stem()?.to_str()?.to_owned();
            let name = self.subagents.get(&session).or(self.subagents.get(""))?.clone();
            file.is_file().then_some(Subagent { name, file, session })
        };
        let folder = self.file.with_file_name(&self.session);
        crate::fs::children(&folder).into_iter().filter_map(subagent).collect()
    }
}

impl Chat {
    fn begin(&mut self, head: &Value) {
        json::update(&mut self.session, &head["sessionId"]);
        self.is_subagent = head["kind"] == "subagent";
    }

    fn entry(&mut self, line: &Value, scene: &mut Scene) -> Option<Vec<Fact>> {
        if !line["id"].is_str() {
            return None;
        }
        let content = line.get("content")?;
        scene.time = json::time(&line["timestamp"]);
        Some(match line["type"].as_str()? {
            "user" => Vec::from_iter(
                prompt(line).map(|prompt| Fact::Prompt(Prompt { is_scripted: self.is_subagent, ..prompt })),
            ),
            "gemini" => self.message(line),
            "info" if text(content).starts_with("Request cancelled") => {
                vec![Fact::ended(Ending::Interrupted)]
            }
            "error" if text(content).contains("API Error") => vec![Fact::failure(text(content))],
            _ => Vec::new(),
        })
    }

    /// A subagent never ends by speaking: it calls a tool with its report, which its parent's transcript has.
    fn message(&mut self, line: &Value) -> Vec<Fact> {
        let calls = items(&line["toolCalls"]);
        let is_reply = calls.is_empty() && !self.is_subagent;
        let mut facts = Fact::of_message(model_call(line), text(&line["content"]), is_reply);
        facts.extend(calls.iter().flat_map(|call| self.tool_use(call, line)));
        facts
    }

    fn tool_use(&mut self, call: &Value, message: &Value) -> Vec<Fact> {
        let arguments = &call["args"];
        let output = first_text(&call["result"][0]["functionResponse"]["response"], &["output", "error"]);
        let path = text(&arguments["file_path"]);
        match text(&call["name"]) {
            "run_shell_command" => Vec::from_iter(run(call, output, message).map(Fact::Ran)),
            "ask_user" => dialog(&arguments["questions"], output),
            "exit_plan_mode" => verdict(output),
            // Older versions have a tool for each kind of subagent.
            tool if arguments["agent_name"].is_str() || output.starts_with("Subagent '") => {
                let name = arguments["agent_name"].as_str().unwrap_or(tool);
                self.subagents.remove("");
                self.subagents.insert(text(&call["agentId"]).to_owned(), name.to_owned());
                let task = first_text(arguments, &["prompt", "objective", "request", "question"]);
                vec![Fact::delegated(name, task), Fact::report(name, report(output))]
            }
            _ if call["status"] != "success" => Vec::new(),
            "read_file" | "read_many_files" | "grep_search" | "search_file_content" => {
                let one = first_text(arguments, &["file_path", "absolute_path", "dir_path", "path"]);
                let many = ["include", "paths"].iter().flat_map(|key| items(&arguments[key])).map(text);
                many.chain([one]).map(|path| Fact::Step(Act::read(path))).collect()
            }
            "write_file" if is_plan(path) => vec![Fact::plan(text(&arguments["content"]))],
            "replace" | "write_file" => match call["resultDisplay"]["fileDiff"].as_str() {
                Some(diff) => vec![Fact::patched(path, diff)],
                None => vec![json::edit(path, arguments)],
            },
            "write_todos" => vec![json::todos(&arguments["todos"], "description")],
            _ => Vec::new(),
        }
    }
}

fn prompt(line: &Value) -> Option<Prompt> {
    let is_result = items(&line["content"]).iter().any(|part| part["functionResponse"].is_object());
    let typed = line.get("displayContent").unwrap_or(&line["content"]);
    (line["type"] == "user" && !is_result).then(|| Prompt::new(words(typed), text(&line["id"])))
}

/// Its input leaves out the tools' results, and its output the reasoning.
fn model_call(message: &Value) -> Option<Fact> {
    let [input, tool, output, thoughts, cached] =
        ["input", "tool", "output", "thoughts", "cached"].map(|key| json::count(&message["tokens"][key]));
    let tokens = [input.saturating_add(tool), output.saturating_add(thoughts), cached, 0];
    let id = text(&message["id"]).to_owned();
    message["tokens"].is_object().then(|| Fact::model_call(id, text(&message["model"]), tokens))
}

/// `None` for a command that goes on, or was cancelled or timed out, whose result is worded otherwise.
fn run(call: &Value, labelled: &str, message: &Value) -> Option<Run> {
    let arguments = &call["args"];
    if arguments["is_background"] == true {
        return None;
    }
    let (_, output) = labelled.split_once("Output: ")?;
    let mut after_output = ["\nExit Code: ", "\nProcess Group PGID: ", "\n</untrusted_context>"].iter();
    let before_label = after_output.find_map(|label| output.rsplit_once(label));
    // The status follows the output, and is left out when it is 0.
    let exit = labelled.lines().rev().find_map(|line| number_after("Exit Code: ", line));
    Some(Run {
        command: text(&arguments["command"]).to_owned(),
        exit: Some(exit.or((call["status"] == "success").then_some(0))?),
        output: before_label.map_or(output, |(output, _)| output).to_owned(),
        folder: first_text(arguments, &["dir_path", "directory"]).to_owned(),
        started: json::time(&message["timestamp"]),
        finished: json::time(&call["timestamp"]),
    })
}

fn dialog(questions: &Value, output: &str) -> Vec<Fact> {
    let reply = json::parse(output.as_bytes()).unwrap_or_default();
    let answer = |number: usize| reply["answers"][&number.to_string()].as_str();
    let answers = (0..items(questions).len()).filter_map(answer).join("\n");
    vec![json::questions(questions), Fact::Step(Act::Answer { text: answers })]
}

/// A plan is a file in the client's own folder.
fn is_plan(path: &str) -> bool {
    let path = path.replace('\\', "/");
    path.contains("/.gemini/tmp/") && path.contains("/plans/")
}

fn verdict(output: &str) -> Vec<Fact> {
    if output.starts_with("Plan approved.") {
        return vec![Fact::Step(Act::Approved)];
    }
    let Some(rest) = output.strip_prefix("Plan rejected. ") else { return Vec::new() };
    let feedback =
        rest.strip_prefix("User feedback: ").and_then(|rest| rest.split("\nThe plan is stored at").next());
    let text = feedback.unwrap_or_default().trim().to_owned();
    vec![Fact::Step(Act::Rejected), Fact::Step(Act::Objection { text })]
}

fn report(output: &str) -> String {
    let result = output.split_once("\nResult:\n").unwrap_or_default().1;
    json::parse(result.as_bytes()).unwrap_or_default()["response"].as_str().unwrap_or(result).to_owned()
}
