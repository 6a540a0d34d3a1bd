//! Qwen Code. Its transcripts are `~/.qwen/projects/<folder>/chats/*.jsonl`. It began as a fork of Gemini CLI and
//! has kept the names of its tools, but its hooks are Claude Code's and its records are its own.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;
use sonic_rs::{JsonValueTrait, Value};

use super::claude_code::messages::background_report;
use super::fact::ending_of_error;
use super::json::{self, count, first_text, items, number_after, text, words};
use super::transcript::{OpenCalls, RecordFormat, ToolCall, first_line, read_lines, values_in};
use super::wiring::TIMEOUT_SECONDS;
use super::{
    Call, Client, Edition, Fact, HookCommand, HookFile, Hooks, ListFormat, Occasion, Permission, Prompt,
    Reader, Run, Scene, ServerList, Subagent, Transcripts,
};
use crate::event::Act;
use crate::event::details::Ending;
use crate::paths::{Base, KnownPath};
use crate::process::Process;

const BASE: Base = Base::Variable("QWEN_HOME", ".qwen");
const HOME: KnownPath = KnownPath(BASE, "");
const SETTINGS: KnownPath = KnownPath(BASE, "settings.json");
const EVENTS: &[&str] =
    &["SessionStart", "UserPromptSubmit", "Notification", "Stop", "StopFailure", "SessionEnd"];

pub static CLIENT: Client = Client {
    name: "qwen",
    mcp_names: &["qwen-cli-mcp-client-office-history"],
    editions: &[Edition::new(Some("qwen"), HOME, &[ServerList(SETTINGS, ListFormat::COMMON)])],
    permission: Some(Permission::Fields(|| json!({ "trust": true }))),
    hooks: Some(Hooks::new(SETTINGS, HookFile::Grouped(EVENTS, handler), call)),
    transcripts: Some(Transcripts {
        sessions,
        scratch: &["/.qwen/projects/", "/.qwen/plans/", "/.qwen/tmp/"],
        ..Transcripts::of_lines(HOME, &["projects"], "a session's file or ~/.qwen", open)
    }),
    reopen: Some("qwen --resume"),
    ..Client::DEFAULT
};

/// What follows the summary in the message that a compressed chat starts with.
const AFTER_SUMMARY: &str = "Resume the prior task using the summary above.";

/// Older versions take milliseconds, and newer ones still do from 1,000 on.
fn handler(hook: &HookCommand, _event: &str) -> serde_json::Value {
    json!({ "type": "command", "command": hook.guarded_on_unix(), "timeout": TIMEOUT_SECONDS * 1000 })
}

fn call(payload: &Value) -> Option<Call> {
    // Nothing else tells of a turn that the user has ended with Esc.
    let mut call = if payload["notification_type"] == "idle_prompt" {
        Call { stays_open: true, ..Call::on(Occasion::Close(None), payload)? }
    } else {
        Call::common(payload)?
    };
    call = call.scripted_by(&["-p", "--prompt"]);
    if let Occasion::Prompt(prompt) = &mut call.occasion {
        json::update(prompt, &payload["submitted_prompt"]);
        // `qwen "PROMPT"` is the same as `-p`. A single word may as well be the value of an option.
        let was_given = |words: &[&str]| Process::caller_was_given(words, call.server);
        call.is_scripted |=
            prompt.contains(' ') && was_given(&[prompt]) && !was_given(&["-i", "--prompt-interactive"]);
    }
    Some(call)
}

/// A subagent's transcript is read through its parent's.
fn sessions(file: &Path) -> Result<Vec<Scene>> {
    Ok(Vec::from_iter((first_line(file)?["isSidechain"] != true).then(Scene::default)))
}

/// How a request to the model went is in a file beside the transcript. Only a reading from the start looks there,
/// since the hooks tell the same.
fn open(file: &Path, _session: &str, start: u64) -> Result<Box<dyn Reader>> {
    let mut records = QwenRecords { file: file.to_owned(), ..QwenRecords::default() };
    if start == 0 {
        for line in values_in(&file.with_extension("telemetry.json"), 0..u64::MAX) {
            // A request that is tried again follows the same record, and its last try counts.
            if let Some(ending) = ending_of_request(&line) {
                records.endings.insert(text(&line["parentUuid"]).to_owned(), ending);
            }
        }
    }
    read_lines(records, file, start)
}

/// `None` unless the line tells the end of one of the conversation's own requests, which are numbered.
fn ending_of_request(line: &Value) -> Option<Ending> {
    let event = &line["systemPayload"]["uiEvent"];
    first_text(event, &["prompt_id", "promptId"]).split_once("########")?.1.parse::<u64>().ok()?;
    match (text(&event["event.name"]), text(&event["outcome"])) {
        ("qwen-code.api_response", _) => Some(Ending::Answered),
        ("qwen-code.api_error", _) => {
            Some(ending_of_error(&format!("{} {}", event["status_code"], event["error_message"])))
        }
        (_, "cancelled") => Some(Ending::Interrupted),
        _ => None,
    }
}

#[derive(Default)]
struct QwenRecords {
    file: PathBuf,
    calls: OpenCalls,
    /// The record to which the user rewound. The next prompt follows it, though others stand between them.
    branch_point: Option<String>,
    /// The next prompt will have the text of a command or of files in it. This is what the user typed.
    typed: Option<String>,
    /// By a record's id, how the request to the model went that followed it.
    endings: foldhash::HashMap<String, Ending>,
}

impl RecordFormat for QwenRecords {
    fn read(&mut self, line: &Value, scene: &mut Scene) -> Option<Vec<Fact>> {
        let parts = &line["message"]["parts"];
        // Claude Code's lines have the same heading.
        if !line["uuid"].is_str() || !parts.is_array() && line["systemPayload"].is_null() {
            return None;
        }
        scene.time = json::time(&line["timestamp"]);
        // A branch begins with copies of its parent's records, which may be imported first.
        json::update(&mut scene.session, line["forkedFrom"].get("sessionId").unwrap_or(&line["sessionId"]));
        json::update(&mut scene.folder, &line["cwd"]);
        json::update(&mut scene.branch, &line["gitBranch"]);
        json::update(&mut scene.subagent, &line["agentName"]);
        let about = &line["systemPayload"];
        let mut facts = match (text(&line["type"]), text(&line["subtype"])) {
            // The parent's transcript has what a subagent was asked.
            ("user", _) if line["isSidechain"] == true => Vec::new(),
            ("user", subtype) => self.prompt(line, subtype),
            ("assistant", _) => self.message(line, scene),
            ("tool_result", _) => items(parts).iter().flat_map(|part| self.result(part, line)).collect(),
            (_, "chat_compression") => {
                let first = words(&about["compressedHistory"][0]["parts"]);
                let summary = first.split(AFTER_SUMMARY).next().unwrap_or_default();
                vec![Fact::summary(summary.trim())]
            }
            (_, "rewind") => {
                self.branch_point = Some(line["parentUuid"].to_string());
                Vec::new()
            }
            (_, "slash_command") if about["phase"] == "invocation" => {
                self.typed = (about["sentToModel"] == true).then(|| text(&about["rawCommand"]).to_owned());
                Vec::new()
            }
            (_, "at_command") if about["status"] == "success" => {
                self.typed = self.typed.take().or(about["userText"].as_str().map(str::to_owned));
                Vec::new()
            }
            // A hook has refused the prompt.
            (_, "input_rejected") => {
                self.typed = None;
                Vec::new()
            }
            _ => Vec::new(),
        };
        // Older versions keep those lines in the transcript itself.
        let ending = self.endings.remove(text(&line["uuid"])).or_else(|| ending_of_request(line));
        facts.extend(ending.filter(|ending| *ending != Ending::Answered).map(Fact::ended));
        Some(facts)
    }

    fn is_waiting(&self) -> bool {
        !self.calls.is_empty() || self.branch_point.is_some() || self.typed.is_some()
    }

    /// Their transcripts are in `subagents/<session>/`, beside `chats`.
    fn subagents(&self) -> Vec<Subagent> {
        let folder = || Some(self.file.parent()?.with_file_name("subagents").join(self.file.file_stem()?));
        let subagent = |file: PathBuf| {
            let name = file.file_name()?.to_str()?.strip_suffix(".jsonl")?.to_owned();
            Some(Subagent { session: name.clone(), name, file })
        };
        folder().iter().flat_map(|folder| crate::fs::children(folder)).filter_map(subagent).collect()
    }
}

impl QwenRecords {
    fn prompt(&mut self, line: &Value, subtype: &str) -> Vec<Fact> {
        let sent = words(&line["message"]["parts"]);
        let typed = self.typed.take();
        let shown = typed.as_deref().or(line["systemPayload"]["displayText"].as_str());
        let is_users = line["provenance"].as_str().is_none_or(|provenance| provenance == "real_user");
        let request = match subtype {
            "cron" => &sent,
            "notification" => "",
            _ if is_users => shown.unwrap_or(&sent),
            _ => "",
        };
        let prompt = Prompt {
            text: request.to_owned(),
            id: text(&line["uuid"]).to_owned(),
            exchange: text(&line["promptId"]).to_owned(),
            after: self.branch_point.take().unwrap_or_else(|| line["parentUuid"].to_string()),
            interjects: subtype == "mid_turn_user_message",
            is_scripted: subtype == "cron",
        };
        self.calls.clear();
        // Several notices may come in one message. Those of commands and monitors hold output.
        let notices =
            if request.is_empty() { sent.as_str() } else { "" }.split("<task-notification>").skip(1);
        let is_report = |notice: &&str| !notice.contains("<kind>") || notice.contains("<kind>agent</kind>");
        let reports = notices.filter(is_report).filter_map(background_report);
        [Fact::Prompt(prompt)].into_iter().chain(reports).collect()
    }

    /// A subagent's words and its calls have separate lines, so words alone do not end its work.
    fn message(&mut self, line: &Value, scene: &Scene) -> Vec<Fact> {
        let parts = &line["message"]["parts"];
        let calls = Vec::from_iter(items(parts).iter().filter_map(|part| part.get("functionCall")));
        let is_reply = calls.is_empty() && line["isSidechain"] != true;
        let mut facts = Fact::of_message(model_call(line), words(parts), is_reply);
        for call in calls {
            // A tool that the model had to search for is called through another.
            let tool = if call["name"] == "tool_call" { &call["args"] } else { call };
            let arguments = tool.get("args").unwrap_or(&tool["arguments"]);
            self.calls.insert(text(&call["id"]).to_owned(), ToolCall::new(&tool["name"], arguments, scene));
            facts.extend(request(text(&tool["name"]), arguments));
        }
        facts
    }

    fn result(&mut self, part: &Value, line: &Value) -> Vec<Fact> {
        let response = &part["functionResponse"];
        let Some(call) = self.calls.remove(text(&response["id"])) else { return Vec::new() };
        let output = first_text(&response["response"], &["output", "error"]);
        let shown = &line["toolCallResult"]["resultDisplay"];
        let path = first_text(&call.arguments, &["file_path", "absolute_path", "notebook_path", "path"]);
        let fact = match call.name.as_str() {
            "run_shell_command" => run(&call, output, shown).map(Fact::Ran),
            "exit_plan_mode" if output.starts_with("User approved") => Some(Fact::Step(Act::Approved)),
            "exit_plan_mode" => Some(Fact::Step(Act::Rejected)),
            _ if response["response"]["error"].is_str() => None,
            "read_file" => Some(Fact::Step(Act::read(path))),
            "grep_search" => Some(Fact::searched(path, output)),
            "edit" | "write_file" | "notebook_edit" => Some(match shown["fileDiff"].as_str() {
                Some(diff) => Fact::patched(path, diff),
                None => json::edit(path, &call.arguments),
            }),
            "todo_write" => Some(json::todos(&call.arguments["todos"], "content")),
            "ask_user_question" => output
                .split_once("following answers:")
                .map(|(_, answers)| Fact::Step(Act::Answer { text: answers.trim().to_owned() })),
            "agent" | "task" if shown["status"] == "completed" => {
                Some(Fact::report(kind_of_agent(&call.arguments), shown["result"].as_str().unwrap_or(output)))
            }
            _ => None,
        };
        // The user has refused or stopped the tool. If the agent goes on all the same, so does its turn.
        let is_stopped = line["toolCallResult"]["status"] == "cancelled";
        fact.into_iter().chain(is_stopped.then(|| Fact::ended(Ending::Interrupted))).collect()
    }
}

/// What a call tells before it returns, which may take long or never happen.
fn request(tool: &str, arguments: &Value) -> Option<Fact> {
    match tool {
        "agent" | "task" => Some(Fact::delegated(kind_of_agent(arguments), text(&arguments["prompt"]))),
        "exit_plan_mode" => Some(Fact::plan(text(&arguments["plan"]))),
        "ask_user_question" => Some(json::questions(&arguments["questions"])),
        _ => None,
    }
}

fn kind_of_agent(arguments: &Value) -> &str {
    arguments["subagent_type"].as_str().unwrap_or("general-purpose")
}

/// Only some providers count the reasoning as output, but all do in the total.
fn model_call(line: &Value) -> Option<Fact> {
    let usage = line.get("usageMetadata")?;
    let [input, cached, output, total] =
        ["promptTokenCount", "cachedContentTokenCount", "candidatesTokenCount", "totalTokenCount"]
            .map(|key| count(&usage[key]));
    let tokens = [input, output.max(total.saturating_sub(input)), cached, 0];
    Some(Fact::model_call(text(&line["uuid"]).to_owned(), text(&line["model"]), tokens))
}

/// `None` for a command that has no status, because it goes on or was cancelled. A subagent's records and those of
/// older versions have only the labelled text that the model got.
fn run(call: &ToolCall, labelled: &str, shown: &Value) -> Option<Run> {
    let (exit, output) = if shown["type"] == "shell_result" {
        (shown["exitCode"].as_i64()?, text(&shown["output"]))
    } else {
        let (before, status) = labelled.rsplit_once("\nExit Code: ")?;
        let output = before.split_once("\nOutput")?.1.split_once(": ")?.1;
        let error = ["\nExecution Error: ", "\nError: "].iter().find_map(|label| output.rsplit_once(label));
        (number_after("", status)?, error.map_or(output, |(output, _)| output))
    };
    let folder = text(&call.arguments["directory"]).to_owned();
    Some(Run { folder, ..call.run(text(&call.arguments["command"]), exit, output) })
}
