//! Cline. A session is a folder in `~/.cline/data/sessions/`, with its settings in `<id>.json` and its messages in
//! `<id>.messages.json`, which is written anew as it grows. Its hooks cannot give the model anything at a start, so
//! our plug-in calls `hook cline` with JSON in Claude Code's shape.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use sonic_rs::{JsonValueTrait, Value, json};

use super::json::{self, count, first_text, items, number_after, text, words};
use super::transcript::{OpenCalls, RecordFormat, ToolCall, document, read_records};
use super::{
    Call, Client, Edition, Fact, Hooks, ListFormat, Occasion, Prompt, Reader, Scene, ServerList, Subagent,
    Transcripts,
};
use crate::event::Act;
use crate::event::details::Ending;
use crate::paths::{Base, KnownPath};
use crate::process::{ServerArguments, is_set};

const BASE: Base = Base::Variable("CLINE_DIR", ".cline");
const HOME: KnownPath = KnownPath(BASE, "");
const PLUG_IN: KnownPath = KnownPath(BASE, "plugins/office-recorder.js");
const SESSIONS: &str = "data/sessions";
const MESSAGES: &str = ".messages.json";
/// Cline gives its subagents no names.
const SUBAGENT: &str = "subagent";
const DAEMON: ServerArguments =
    ServerArguments { any: &["--cline-hub-daemon"], shared: &["--cline-hub-daemon"] };

pub static CLIENT: Client = Client {
    name: "cline",
    mcp_names: &["Cline", "@cline/core"],
    is_typing_here: || is_set("CLINE_ACTIVE"),
    editions: &[
        Edition::new(
            Some("cline"),
            KnownPath(BASE, "data"),
            &[ServerList(KnownPath(BASE, "data/settings/cline_mcp_settings.json"), ListFormat::COMMON)],
        ),
        Edition::new(
            None,
            KnownPath(Base::Application, "Code/User/globalStorage/saoudrizwan.claude-dev"),
            &[ServerList(
                KnownPath(
                    Base::Application,
                    "Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json",
                ),
                ListFormat::COMMON,
            )],
        ),
    ],
    hooks: Some(Hooks::of_plug_in(PLUG_IN, include_str!("cline.js"), call)),
    transcripts: Some(Transcripts {
        extensions: &["json"],
        sessions,
        ..Transcripts::of_lines(HOME, &[SESSIONS], "a session's folder or ~/.cline", open)
    }),
    reopen: Some("cline --id"),
    ..Client::DEFAULT
};

fn call(payload: &Value) -> Option<Call> {
    let mut call = Call { server: DAEMON, ..Call::common(payload)? };
    let id = Path::new(&call.session).file_name()?.to_str()?;
    let moved = std::env::var_os("CLINE_DATA_DIR").map(PathBuf::from).filter(|folder| folder.is_absolute());
    let sessions = moved.map(|folder| folder.join("sessions")).or(BASE.join(SESSIONS).ok())?;
    let file = sessions.join(id).join(format!("{id}{MESSAGES}"));
    call.is_scripted = is_one_shot(&beside(&file, ".json"));
    // The plug-in ends the session after each turn: the daemon that hosts a one-shot run outlives it.
    call.stays_open = !call.is_scripted;
    call.transcript = Some(file);
    if let Occasion::Prompt(prompt) = &mut call.occasion {
        *prompt = typed(&payload["message"]);
    }
    Some(call)
}

/// The id of the session whose own messages these are. `None` for a subagent's, and for any other file.
fn session_of(file: &Path) -> Option<&str> {
    let id = file.file_name()?.to_str()?.strip_suffix(MESSAGES)?;
    file.with_file_name(format!("{id}.json")).is_file().then_some(id)
}

/// Another of the session's files, or null.
fn beside(messages: &Path, ending: &str) -> Value {
    let name = messages.file_name().unwrap_or_default().to_string_lossy().replace(MESSAGES, ending);
    document(&messages.with_file_name(name)).ok().flatten().unwrap_or_default()
}

fn is_one_shot(settings: &Value) -> bool {
    settings["interactive"] == false
}

fn sessions(file: &Path) -> Result<Vec<Scene>> {
    let scene = |id: &str| {
        let folder = first_text(&beside(file, ".json"), &["cwd", "workspace_root"]).to_owned();
        Scene { session: id.to_owned(), lacks_folder: folder.is_empty(), folder, ..Scene::default() }
    };
    Ok(Vec::from_iter(session_of(file).map(scene)))
}

/// A compaction leaves the messages as they are, and keeps its summary in a file of its own.
fn open(file: &Path, _session: &str, _start: u64) -> Result<Box<dyn Reader>> {
    let is_scripted = is_one_shot(&beside(file, ".json"));
    let format = ClineMessages { file: file.to_owned(), is_scripted, calls: OpenCalls::default() };
    let Some(whole) = document(file)? else { return Ok(read_records(format, vec![None])) };
    ensure!(whole["messages"].is_array(), "it has no list of messages");
    let mut messages = items(&whole["messages"]).to_vec();
    for kept in items(&beside(file, ".compaction.json")["messages"]) {
        let about = &kept["metadata"];
        if about["kind"] == "compaction_summary" {
            let place =
                messages.partition_point(|message| count(&message["ts"]) <= count(&about["generatedAt"]));
            messages.insert(place, json!({ "ts": about["generatedAt"], "role": "user", "metadata": about }));
        }
    }
    Ok(read_records(format, messages.into_iter().map(Some).collect()))
}

struct ClineMessages {
    file: PathBuf,
    is_scripted: bool,
    calls: OpenCalls,
}

impl RecordFormat for ClineMessages {
    fn read(&mut self, message: &Value, scene: &mut Scene) -> Option<Vec<Fact>> {
        scene.time = json::time(&message["ts"]).or(scene.time);
        let about = &message["metadata"];
        let blocks = items(&message["content"]);
        Some(match message["role"].as_str()? {
            _ if about["kind"] == "compaction_summary" => vec![Fact::summary(text(&about["summary"]))],
            _ if about["displayRole"] == "error" => vec![Fact::failure(&words(&message["content"]))],
            "assistant" => self.reply(message, scene),
            _ if blocks.iter().any(|block| block["type"] == "tool_result") => {
                blocks.iter().flat_map(|block| self.result(block)).collect()
            }
            // Cline's own reminders, as to call `submit_and_exit`, begin no turn.
            _ if about["userRunSpan"] == 0 => Vec::new(),
            _ => {
                let prompt = Prompt {
                    is_scripted: self.is_scripted,
                    ..Prompt::new(typed(message), text(&message["id"]))
                };
                let files = blocks.iter().filter_map(|block| Some(block["path"].as_str()?.to_owned()));
                [Fact::Prompt(prompt)].into_iter().chain(Fact::attached(files.collect())).collect()
            }
        })
    }

    fn is_waiting(&self) -> bool {
        !self.calls.is_empty()
    }

    /// Their messages are in the session's folder.
    fn subagents(&self) -> Vec<Subagent> {
        let folder = session_of(&self.file).and(self.file.parent());
        let subagent = |file: PathBuf| {
            let session = file.file_name()?.to_str()?.strip_suffix(MESSAGES)?.to_owned();
            session_of(&file).is_none().then(|| Subagent { name: SUBAGENT.to_owned(), file, session })
        };
        folder.into_iter().flat_map(crate::fs::children).filter_map(subagent).collect()
    }
}

impl ClineMessages {
    fn reply(&mut self, message: &Value, scene: &Scene) -> Vec<Fact> {
        self.calls.clear();
        let mut facts = Vec::from_iter(model_call(message));
        facts.push(Fact::said(words(&message["content"])));
        for block in items(&message["content"]).iter().filter(|block| block["type"] == "tool_use") {
            let call = ToolCall::new(&block["name"], &block["input"], scene);
            self.calls.insert(text(&block["id"]).to_owned(), call);
            if block["name"] == "ask_question" {
                let options = items(&block["input"]["options"]).iter().map(|it| format!("\n- {}", text(it)));
                let question = text(&block["input"]["question"]).to_owned() + &options.collect::<String>();
                facts.push(Fact::Step(Act::Question { text: question }));
            }
        }
        facts.push(if self.calls.is_empty() { Fact::ended(Ending::Answered) } else { Fact::WORKING });
        facts
    }

    fn result(&mut self, block: &Value) -> Vec<Fact> {
        let Some(call) = self.calls.remove(text(&block["tool_use_id"])) else { return Vec::new() };
        if block["is_error"] == true {
            return Vec::new();
        }
        let content = &block["content"];
        // A tool has a result for each thing that it was given. A single one is written as text.
        let single = json::parse(text(content).as_bytes());
        let results = items(content).iter().chain(&single);
        match call.name.as_str() {
            "ask_question" => vec![Fact::Step(Act::Answer { text: words(content) })],
            "submit_and_exit" => {
                vec![Fact::said(text(&call.arguments["summary"])), Fact::ended(Ending::Answered)]
            }
            _ => results.enumerate().flat_map(|(place, result)| outcome(&call, place, result)).collect(),
        }
    }
}

fn outcome(call: &ToolCall, place: usize, result: &Value) -> Vec<Fact> {
    let (query, output) = (text(&result["query"]), text(&result["result"]));
    let has_succeeded = result["success"] == true;
    match call.name.as_str() {
        "run_commands" => {
            // The result has only the start of a long command.
            let given = &call.arguments["commands"];
            let command = given[place].as_str().or(given.as_str()).unwrap_or(query);
            // A command that timed out or was stopped has no status.
            let exit = number_after("Command exited with code ", text(&result["error"]));
            let after_status = output.strip_prefix("[Command exited").and_then(|it| it.split_once('\n'));
            let output = after_status.map_or(output, |(_, output)| output);
            let run = exit.or(has_succeeded.then_some(0)).map(|exit| call.run(command, exit, output));
            Vec::from_iter(run.map(Fact::Ran))
        }
        _ if !has_succeeded => Vec::new(),
        "editor" => {
            // An edit may give only a part of a line. The result has whole ones, as `+12: text`, but not all of them.
            let shown = output.lines().filter_map(|line| Some(line.strip_prefix('+')?.split_once(": ")?.1));
            let [path, old, new] = ["path", "old_text", "new_text"].map(|key| text(&call.arguments[key]));
            let missing = shown.filter(|line| !new.lines().any(|given| given.trim() == line.trim()));
            vec![Fact::edited(path, old, &Vec::from_iter(missing.chain([new])).join("\n"))]
        }
        "apply_patch" => Fact::of_patch(call.arguments.as_str().unwrap_or(text(&call.arguments["input"]))),
        "read_files" => {
            // The path may be followed by a range of lines.
            let range =
                query.rsplit_once(':').filter(|(_, lines)| lines.starts_with(|c: char| c.is_ascii_digit()));
            vec![Fact::Step(Act::read(range.map_or(query, |(path, _)| path)))]
        }
        "search_codebase" => vec![Fact::searched("", output)],
        _ => Vec::new(),
    }
}

fn model_call(message: &Value) -> Option<Fact> {
    let tokens = message.get("metrics")?;
    let tokens =
        ["inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens"].map(|key| count(&tokens[key]));
    let id = format!("{} {}", message["ts"], text(&message["id"]));
    Some(Fact::model_call(id, text(&message["modelInfo"]["id"]), tokens))
}

/// The user's words in a message, without the element that tells the model the mode. Cline's own notices have none.
fn typed(message: &Value) -> String {
    let about = &message["metadata"];
    let sent = words(&message["content"]);
    if message["role"] != "user" || about["displayRole"] == "system" {
        return String::new();
    }
    let inside = |name: &str| {
        let (attributes, rest) = sent.split_once(&format!("<{name} "))?.1.split_once('>')?;
        Some((attributes.split('"').nth(1)?, rest.rsplit_once(&format!("</{name}>"))?.0))
    };
    match (inside("user_command"), inside("user_input")) {
        (Some((command, words)), _) => format!("/{command} {words}"),
        (_, Some((_, words))) => words.to_owned(),
        _ => sent,
    }
}
