//! Pi. Its transcripts are `~/.pi/agent/sessions/<folder>/*.jsonl`, whose entries form a tree. It has no hooks, so
//! our extension calls `hook pi` with JSON in Claude Code's shape.

use std::path::{Path, PathBuf};

use anyhow::Result;
use sonic_rs::{JsonValueTrait, Value};

use super::json::{self, count, first_text, items, number_after, text, words};
use super::transcript::{OpenCalls, RecordFormat, ToolCall, first_line, read_lines, values_in};
use super::{
    Back, Call, Client, Edition, Fact, Hooks, ListFormat, Occasion, Prompt, Reader, Run, Scene, ServerList,
    Transcripts,
};
use crate::event::details::Ending;
use crate::event::{Act, ModelCall};
use crate::paths::{Base, KnownPath};

const BASE: Base = Base::Variable("PI_CODING_AGENT_DIR", ".pi/agent");
const HOME: KnownPath = KnownPath(BASE, "");
const PLUG_IN: KnownPath = KnownPath(BASE, "extensions/office-recorder.js");
/// An entry's parent is nearly always the line before it, so this much is searched first.
const NEAR_BYTES: u64 = 128 << 10;

pub static CLIENT: Client = Client {
    name: "pi",
    mcp_names: &["pi"],
    // `pi` on `PATH` may be the program that prints the number's digits.
    editions: &[Edition::new(None, HOME, &[ServerList(KnownPath(BASE, "mcp.json"), ListFormat::COMMON)])],
    hooks: Some(Hooks::of_plug_in(PLUG_IN, include_str!("pi.js"), call)),
    transcripts: Some(Transcripts::of_lines(HOME, &["sessions"], "a session's file or ~/.pi/agent", open)),
    reopen: Some("pi --session"),
    ..Client::DEFAULT
};

fn call(payload: &Value) -> Option<Call> {
    let mut call = Call { is_scripted: payload["scripted"] == true, ..Call::common(payload)? };
    match &mut call.occasion {
        Occasion::Prompt(prompt) => *prompt = as_typed(prompt).0,
        Occasion::Progress(progress) => progress.facts = reply(&payload["message"]).into(),
        _ => {}
    }
    Some(call)
}

fn open(file: &Path, _session: &str, start: u64) -> Result<Box<dyn Reader>> {
    let session = text(&first_line(file)?["id"]).to_owned();
    let entries = Entries { session, file: file.to_owned(), unread_bytes: start, ..Entries::default() };
    read_lines(entries, file, start)
}

#[derive(Default)]
struct Entries {
    session: String,
    calls: OpenCalls,
    /// The latest model to answer. A summary has its tokens, but does not name the model that wrote it.
    model: String,
    file: PathBuf,
    /// The entries so far, in the file's order, but for those in its first `unread_bytes`.
    earlier: Vec<TreeEntry>,
    unread_bytes: u64,
}

struct TreeEntry {
    id: String,
    is_prompt: bool,
}

impl TreeEntry {
    fn of(entry: &Value) -> Self {
        Self { id: text(&entry["id"]).to_owned(), is_prompt: entry["message"]["role"] == "user" }
    }
}

impl RecordFormat for Entries {
    fn read(&mut self, entry: &Value, scene: &mut Scene) -> Option<Vec<Fact>> {
        let previous = scene.time.replace(json::time(&entry["timestamp"])?);
        let message = &entry["message"];
        let mut facts = self.rewinds(entry);
        facts.extend(match (text(&entry["type"]), text(&message["role"])) {
            ("session", _) => {
                scene.session.clone_from(&self.session);
                json::update(&mut scene.folder, &entry["cwd"]);
                Vec::new()
            }
            ("message", "user") => {
                self.calls.clear();
                let (typed, files) = as_typed(&words(&message["content"]));
                // The message has the time at which it was typed, and its entry that at which it was sent.
                let interjects =
                    json::time(&message["timestamp"]).is_some_and(|typed| Some(typed) < previous);
                let prompt = Prompt { interjects, ..Prompt::new(typed, text(&entry["id"])) };
                [Fact::Prompt(prompt)].into_iter().chain(Fact::attached(files)).collect()
            }
            ("message", "assistant") => {
                self.calls.clear();
                for block in items(&message["content"]).iter().filter(|block| block["type"] == "toolCall") {
                    let call = ToolCall::new(&block["name"], &block["arguments"], scene);
                    self.calls.insert(text(&block["id"]).to_owned(), call);
                }
                self.model = model_of(message).to_owned();
                model_call(entry, message, &self.model).into_iter().chain(reply(message)).collect()
            }
            ("message", "toolResult") => self.result(message),
            ("compaction", _) => {
                let call = model_call(entry, entry, &self.model);
                [Fact::summary(text(&entry["summary"]))].into_iter().chain(call).collect()
            }
            ("branch_summary", _) => Vec::from_iter(model_call(entry, entry, &self.model)),
            ("usage", _) => Vec::from_iter(model_call(entry, entry, model_of(entry))),
            ("message" | "model_change" | "thinking_level_change", _) => Vec::new(),
            _ => entry.get("parentId").map(|_| Vec::new())?,
        });
        Some(facts)
    }

    fn is_waiting(&self) -> bool {
        !self.calls.is_empty()
    }
}

impl Entries {
    /// An entry of any kind may begin a branch. That leaves behind the prompts between its parent and itself.
    fn rewinds(&mut self, entry: &Value) -> Vec<Fact> {
        let Some(parent) = entry.get("parentId") else { return Vec::new() };
        let place_in = |nodes: &[TreeEntry]| nodes.iter().rposition(|node| *parent == *node.id);
        let before =
            |start| values_in(&self.file, start..self.unread_bytes).map(|entry| TreeEntry::of(&entry));
        let follows_last_line = || {
            let last = before(self.unread_bytes.saturating_sub(NEAR_BYTES)).last();
            self.earlier.is_empty() && last.is_some_and(|last| *parent == *last.id)
        };
        if self.unread_bytes > 0 && place_in(&self.earlier).is_none() && !follows_last_line() {
            let older = Vec::from_iter(before(0));
            self.earlier.splice(..0, older);
            self.unread_bytes = 0;
        }
        let place = place_in(&self.earlier);
        let first_left =
            if parent.is_null() { 0 } else { place.map_or(self.earlier.len(), |place| place + 1) };
        let prompts = self.earlier[first_left..].iter().filter(|node| node.is_prompt);
        let facts = prompts.map(|node| Fact::Rewound(Back::Before(node.id.clone()))).collect();
        self.earlier.push(TreeEntry::of(entry));
        facts
    }

    fn result(&mut self, message: &Value) -> Vec<Fact> {
        let Some(call) = self.calls.remove(text(&message["toolCallId"])) else { return Vec::new() };
        let output = words(&message["content"]);
        let has_failed = message["isError"] == true;
        let own = match call.name.as_str() {
            "bash" | "powershell" => run(&call, &output, has_failed).map(Fact::Ran),
            _ if has_failed => None,
            // An edit may give only a part of a line, and the patch has the whole one.
            "edit" if message["details"]["patch"].is_str() => {
                Some(Fact::patched(path_in(&call.arguments), text(&message["details"]["patch"])))
            }
            name => file_use(name, &call.arguments, &output),
        };
        // A script's calls are listed without their output, so nothing shows how a check among them went.
        let nested = items(&message["nestedCalls"]["calls"]).iter().filter(|call| call["status"] == "ok");
        nested.filter_map(|call| file_use(text(&call["name"]), &call["arguments"], "")).chain(own).collect()
    }
}

/// What an assistant's message says, and whether the turn ends with it.
fn reply(message: &Value) -> [Fact; 2] {
    let then = match text(&message["stopReason"]) {
        "stop" | "length" => Fact::ended(Ending::Answered),
        "aborted" => Fact::ended(Ending::Interrupted),
        "error" => Fact::failure(text(&message["errorMessage"])),
        _ => Fact::WORKING,
    };
    [Fact::said(words(&message["content"])), then]
}

fn model_of(message: &Value) -> &str {
    first_text(message, &["responseModel", "model"])
}

fn model_call(entry: &Value, message: &Value, model: &str) -> Option<Fact> {
    let usage = &message["usage"];
    let call = ModelCall {
        id: format!("{} {}", text(&entry["timestamp"]), text(&entry["id"])),
        model: model.to_owned(),
        input: count(&usage["input"]),
        output: count(&usage["output"]),
        cache_read: count(&usage["cacheRead"]),
        cache_write: count(&usage["cacheWrite"]),
        cache_write_1h: count(&usage["cacheWrite1h"]),
    };
    let counts = [call.input, call.output, call.cache_read, call.cache_write];
    (counts != [0; 4]).then_some(Fact::Step(Act::Call(call)))
}

/// Pi takes `@a.rs` for `a.rs`, since models copy the user's way of naming a file.
fn path_in(arguments: &Value) -> &str {
    let path = text(&arguments["path"]);
    path.strip_prefix('@').unwrap_or(path)
}

fn file_use(tool: &str, arguments: &Value, output: &str) -> Option<Fact> {
    let path = path_in(arguments);
    match tool {
        "edit" | "write" => Some(json::edit(path, arguments)),
        "read" => Some(Fact::Step(Act::read(path))),
        "grep" => Some(Fact::searched(path, output)),
        "bash" | "powershell" => {
            Some(Fact::Step(Act::Read { paths: Vec::new(), command: text(&arguments["command"]).to_owned() }))
        }
        _ => None,
    }
}

/// `None` for a command that was aborted or timed out.
fn run(call: &ToolCall, output: &str, has_failed: bool) -> Option<Run> {
    let (output, exit) = if has_failed {
        let (output, status) = output.rsplit_once("Command exited with code ")?;
        (output, number_after("", status)?)
    } else {
        (output, 0)
    };
    Some(call.run(text(&call.arguments["command"]), exit, output))
}

/// The user's words, and the files that the command line names. Pi puts the text of a skill before the words, and
/// that of the files between what was piped to it and the words.
fn as_typed(prompt: &str) -> (String, Vec<String>) {
    let skill = prompt.strip_prefix("<skill name=\"").and_then(|rest| rest.split_once('"'));
    if let Some((name, rest)) = skill
        && let Some((_, words)) = rest.split_once("\n</skill>")
    {
        return (format!("/skill:{name} {}", words.trim()), Vec::new());
    }
    const OPENING: &str = "<file name=\"";
    // A file may hold the closing tag itself, so all is dropped up to the last one.
    let Some((piped, rest)) = prompt.split_once(OPENING) else { return (prompt.to_owned(), Vec::new()) };
    let Some((files, words)) = rest.rsplit_once("</file>\n") else { return (prompt.to_owned(), Vec::new()) };
    let names = files.split(OPENING).filter_map(|file| Some(file.split_once("\">")?.0.to_owned()));
    (format!("{piped}\n{words}"), names.collect())
}
