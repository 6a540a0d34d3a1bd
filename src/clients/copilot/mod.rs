//! GitHub Copilot CLI. Its transcripts are `~/.copilot/session-state/<session>/events.jsonl`.
//! VS Code's chat runs the same hooks, and names a transcript of the same form, with tools of its own.

mod todos;

use std::path::{Path, PathBuf};

use anyhow::Result;
use foldhash::HashMap;
use itertools::Itertools;
use memchr::memmem::{self, Finder};
use serde_json::json;
use sonic_rs::{JsonValueTrait, Value};

use self::todos::TodoReplay;
use super::json::{self, first_text, items, number_after, text};
use super::transcript::{LinesBetween, OpenCalls, RecordFormat, ToolCall, read_lines};
use super::wiring::TIMEOUT_SECONDS;
use super::{
    Call, Client, Edition, Fact, HookCommand, HookFile, Hooks, ListFormat, Prompt, Reader, Scene, ServerList,
    Transcripts,
};
use crate::event::Act;
use crate::event::details::Ending;
use crate::paths::{Base, KnownPath};
use crate::process::is_set;

const HOME: Base = Base::Variable("COPILOT_HOME", ".copilot");
const SERVERS_FILE: &str = "mcp-config.json";
/// VS Code reads this list too.
pub const SERVERS: ServerList = ServerList(KnownPath(HOME, SERVERS_FILE), ListFormat::COMMON);
const FOLDER: KnownPath = KnownPath(HOME, "");
/// The tools with which VS Code edits files.
const EDITOR_TOOLS: [&str; 4] =
    ["create_file", "replace_string_in_file", "insert_edit_into_file", "multi_replace_string_in_file"];

pub static CLIENT: Client = Client {
    name: "copilot",
    mcp_names: &["copilot-cli", "github-copilot-developer"],
    is_typing_here: || is_set("COPILOT_AGENT"),
    editions: &[Edition {
        is_shown_by: holds_more_than_servers,
        ..Edition::new(Some("copilot"), FOLDER, &[SERVERS])
    }],
    hooks: Some(Hooks {
        envelope,
        starts_late: true,
        ..Hooks::new(KnownPath(HOME, "hooks/office-recorder.json"), HookFile::Own(hooks_file), call)
    }),
    transcripts: Some(Transcripts {
        scratch: &["/.copilot/session-state/"],
        ..Transcripts::of_lines(FOLDER, &["session-state"], "a session's events.jsonl or ~/.copilot", open)
    }),
    reopen: Some("copilot --resume"),
    ..Client::DEFAULT
};

/// A folder that holds only the list of servers may be VS Code's doing.
fn holds_more_than_servers(folder: &Path) -> bool {
    folder.is_dir() && crate::fs::children(folder) != [folder.join(SERVERS_FILE)]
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
    let mut call = Call::common(payload)?.scripted_by(&["-p", "--prompt"]);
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

fn open(file: &Path, _session: &str, start: u64) -> Result<Box<dyn Reader>> {
    read_lines(
        CopilotTranscript { file: file.to_owned(), start, ..CopilotTranscript::default() },
        file,
        start,
    )
}

/// The events of a session, among which stand its subagents'. A call and its result are separate events.
#[derive(Default)]
struct CopilotTranscript {
    file: PathBuf,
    /// The offset at which this reading began.
    start: u64,
    /// Made at the first query.
    todos: Option<TodoReplay>,
    /// The list as a subagent left it. It is the session's, so it is told with the agent's own next message.
    untold_todos: Option<Fact>,
    calls: OpenCalls,
    /// Commands that outlasted their call, by their shells' ids. They may never end, so nothing waits for them.
    running: OpenCalls,
    /// Each subagent's name, by its id and by that of the call that started it.
    subagents: HashMap<String, String>,
}

impl RecordFormat for CopilotTranscript {
    fn read(&mut self, line: &Value, scene: &mut Scene) -> Option<Vec<Fact>> {
        if !line["id"].is_str() {
            return None;
        }
        let data = line.get("data")?;
        let (kind, id) = (text(&line["type"]), text(&line["id"]));
        let subagent = line["agentId"].as_str().or(data["parentToolCallId"].as_str());
        let name = |id| self.subagents.get(id).map_or("subagent", String::as_str);
        subagent.map_or("", name).clone_into(&mut scene.subagent);
        scene.time = json::time(&line["timestamp"]);
        if subagent.is_none() && matches!(kind, "abort" | "session.resume" | "session.shutdown") {
            // All work has stopped, so no call will get a result.
            self.calls.clear();
        }
        Some(match kind {
            "session.start" | "session.resume" | "session.context_changed" if subagent.is_none() => {
                let context = data.get("context").unwrap_or(data);
                json::update(&mut scene.session, &data["sessionId"]);
                json::update(&mut scene.folder, &context["cwd"]);
                json::update(&mut scene.branch, &context["branch"]);
                text(&context["repository"]).clone_into(&mut scene.origin);
                Vec::new()
            }
            "user.message" => {
                let prompt = prompt(id, data, subagent.is_some());
                if !prompt.interjects {
                    // The turn of this agent or subagent is over. Others work on.
                    self.calls.retain(|_, call| call.subagent != scene.subagent);
                }
                vec![Fact::Prompt(prompt)]
            }
            // The end of a job in the background wakes an agent that has already replied.
            "system.notification" if subagent.is_none() => vec![Fact::Prompt(Prompt::new("", id))],
            "assistant.message" => {
                let is_reply = items(&data["toolRequests"]).is_empty();
                let said = Fact::of_message(model_call(id, data), text(&data["content"]), is_reply);
                self.untold_todos.take_if(|_| subagent.is_none()).into_iter().chain(said).collect()
            }
            "session.usage_record" => Vec::from_iter(model_call(id, &data["usage"])),
            "session.shutdown" if subagent.is_none() => self.uncounted_input(id, &data["modelMetrics"]),
            "session.task_complete" if data["success"] != false => {
                vec![Fact::said(text(&data["summary"])), Fact::ended(Ending::Answered)]
            }
            "session.compaction_complete" if subagent.is_none() => {
                let summary = Fact::summary(text(&data["summaryContent"]));
                model_call(id, &data["compactionTokensUsed"]).into_iter().chain([summary]).collect()
            }
            "tool.execution_start" => {
                let fact = self.call(data, scene);
                if let Some(Fact::Step(Act::Delegated { name, .. })) = &fact {
                    self.subagents.insert(text(&data["toolCallId"]).to_owned(), name.clone());
                }
                Vec::from_iter(fact)
            }
            "subagent.started" => {
                let name = self.subagents.get(text(&data["toolCallId"])).cloned();
                self.subagents.extend(subagent.map(str::to_owned).zip(name));
                Vec::new()
            }
            "tool.execution_complete" => self.result(data, scene),
            "session.error" => vec![Fact::failure(&data.to_string())],
            "abort" => vec![Fact::ended(Ending::Interrupted)],
            _ => Vec::new(),
        })
    }

    fn is_waiting(&self) -> bool {
        !self.calls.is_empty() || self.untold_todos.is_some()
    }
}

impl CopilotTranscript {
    /// Returns what the call itself says, which stands even if no result ever comes.
    fn call(&mut self, data: &Value, scene: &Scene) -> Option<Fact> {
        let arguments = &data["arguments"];
        let field = |key: &str| text(&arguments[key]);
        let fact = match text(&data["toolName"]) {
            "view" | "grep" | "rg" => return Some(Fact::Step(Act::read(field("path")))),
            "read_file" => return Some(Fact::Step(Act::read(field("filePath")))),
            "manage_todo_list" if arguments["todoList"].is_array() => {
                return Some(json::todos(&arguments["todoList"], "title"));
            }
            "exit_plan_mode" => Some(Fact::plan(field("summary"))),
            "ask_user" => Some(Fact::Step(Act::Question { text: question(arguments) })),
            "task" => Some(Fact::delegated(job_name(arguments), field("prompt"))),
            "sql" if session_query(arguments).is_some() => None,
            "bash" | "powershell" | "read_bash" | "read_powershell" | "edit" | "create" | "apply_patch" => {
                None
            }
            tool if EDITOR_TOOLS.contains(&tool) => None,
            _ => return None,
        };
        let call = ToolCall::new(&data["toolName"], arguments, scene);
        self.calls.insert(text(&data["toolCallId"]).to_owned(), call);
        fact
    }

    fn result(&mut self, data: &Value, scene: &Scene) -> Vec<Fact> {
        let call = self.calls.remove(text(&data["toolCallId"])).unwrap_or_default();
        let (arguments, content) = (&call.arguments, text(&data["result"]["content"]));
        if let ("sql", Some(statements)) = (call.name.as_str(), completed_statements(data)) {
            let todos = self.todos.get_or_insert_with(|| todos_before(&self.file, self.start));
            if let Some(query) = session_query(arguments) {
                todos.run(query, statements);
                if todos::is_named_in(query) {
                    self.untold_todos = Some(Fact::Step(Act::Todos { items: todos.items() }));
                }
            }
            return Vec::from_iter(self.untold_todos.take_if(|_| scene.subagent.is_empty()));
        }
        if data["success"] != true {
            let refusal =
                Some(text(&data["error"]["message"])).filter(|error| error.starts_with("The user "));
            return Vec::from_iter(refusal.and_then(objection));
        }
        let edit_in_editor = |edit: &Value| json::edit(text(&edit["filePath"]), edit);
        match call.name.as_str() {
            "bash" | "powershell" => Vec::from_iter(self.finished(call, data)),
            "read_bash" | "read_powershell" => {
                let polled = self.running.remove(text(&arguments["shellId"]));
                Vec::from_iter(polled.and_then(|call| self.finished(call, data)))
            }
            // In the call, an edit's first and last lines may be only parts of the file's.
            "edit" | "create" => match text(&data["result"]["detailedContent"]) {
                diff if diff.contains("\n@@ ") => vec![Fact::patched(text(&arguments["path"]), diff)],
                _ => vec![json::edit(text(&arguments["path"]), arguments)],
            },
            "multi_replace_string_in_file" => {
                items(&arguments["replacements"]).iter().map(edit_in_editor).collect()
            }
            tool if EDITOR_TOOLS.contains(&tool) => vec![edit_in_editor(arguments)],
            "apply_patch" => {
                Fact::of_patch(arguments.as_str().unwrap_or(first_text(arguments, &["input", "patch"])))
            }
            "exit_plan_mode" if content.starts_with("Plan approved") => vec![Fact::Step(Act::Approved)],
            "exit_plan_mode" => [Fact::Step(Act::Rejected)].into_iter().chain(objection(content)).collect(),
            "ask_user" => {
                let answer = content.strip_prefix("User ").and_then(|rest| rest.split_once(':'));
                Vec::from_iter(
                    answer.map(|(_, answer)| Fact::Step(Act::Answer { text: answer.trim().into() })),
                )
            }
            // One in the background reports in its own last message.
            "task" if !content.starts_with("Agent started in background") => {
                vec![Fact::report(job_name(arguments), content)]
            }
            _ => items(&data["fileEdits"]).iter().map(|it| Fact::edited(text(&it["path"]), "", "")).collect(),
        }
    }

    /// `None` for a command that is still running. The last line of the result is the client's own.
    fn finished(&mut self, call: ToolCall, data: &Value) -> Option<Fact> {
        let content = text(&data["result"]["content"]);
        let (output, trailer) = content.rsplit_once('<').unwrap_or((content, ""));
        let in_trailer = || number_after("exit code ", &trailer[trailer.find("exit code ")?..]);
        if let Some(exit) = data["shellExecution"]["exitCode"].as_i64().or_else(in_trailer) {
            return Some(Fact::Ran(call.run(text(&call.arguments["command"]), exit, output)));
        }
        let shell = trailer.split_once("shellId: ")?.1.split([' ', '>']).next()?;
        self.running.insert(shell.to_owned(), call);
        None
    }

    /// Versions that keep no record of each call's usage tell the input only as they shut down, for each model.
    fn uncounted_input(&self, event: &str, metrics: &Value) -> Vec<Fact> {
        let has_records = |all: Vec<u8>| memmem::find(&all, br#""session.usage_record""#).is_some();
        if !metrics.is_object() || std::fs::read(&self.file).map_or(true, has_records) {
            return Vec::new();
        }
        let input_of = |(model, metrics): (&str, &Value)| {
            let [input, _, cache_read, cache_write] = tokens(&metrics["usage"]);
            Fact::model_call(format!("{event} {model}"), model, [input, 0, cache_read, cache_write])
        };
        json::fields(metrics).filter(|(_, metrics)| metrics["usage"].is_object()).map(input_of).collect()
    }
}

/// `None` for a query of another database, such as that of all past sessions.
fn session_query(arguments: &Value) -> Option<&str> {
    let is_own = matches!(text(&arguments["database"]), "" | "session");
    if is_own { arguments["query"].as_str() } else { None }
}

/// How many of a query's statements took effect, if any did. Those before one that fails are not undone.
fn completed_statements(result: &Value) -> Option<usize> {
    if result["success"] == true {
        return Some(usize::MAX);
    }
    let (_, rest) = text(&result["error"]["message"]).split_once("\nCompleted ")?;
    rest.split(' ').next()?.parse().ok()
}

/// The to-dos as the transcript leaves them at an offset. A hook waits for this, so only the few lines are parsed
/// that may be a query or its result.
fn todos_before(file: &Path, offset: u64) -> TodoReplay {
    let mut todos = TodoReplay::new();
    let mut queries = HashMap::<String, String>::default();
    let tool = Finder::new(r#""sql""#);
    let mut lines = LinesBetween::new(file, 0..offset);
    while let Some(line) = lines.next_line() {
        let may_be_result = queries.keys().any(|call| memmem::find(line, call.as_bytes()).is_some());
        if !may_be_result && tool.find(line).is_none() {
            continue;
        }
        let line = json::parse(line).unwrap_or_default();
        let data = &line["data"];
        let call = text(&data["toolCallId"]);
        match text(&line["type"]) {
            "tool.execution_start" if data["toolName"] == "sql" => {
                queries.extend(session_query(&data["arguments"]).map(|it| (call.to_owned(), it.to_owned())));
            }
            "tool.execution_complete" => {
                if let Some((query, statements)) = queries.remove(call).zip(completed_statements(data)) {
                    todos.run(&query, statements);
                }
            }
            _ => {}
        }
    }
    todos
}

fn prompt(id: &str, data: &Value, is_to_subagent: bool) -> Prompt {
    let source = data["source"].as_str().unwrap_or("user");
    let is_scripted = source.starts_with("schedule") || is_to_subagent && source.starts_with("agent");
    // A skill's text and the client's reminders come as messages too, in the middle of a turn.
    let is_request = (source == "user" || is_scripted) && data["isAutopilotContinuation"] != true;
    let request = if is_request { text(&data["content"]) } else { "" };
    Prompt { interjects: data["delivery"] == "steering", is_scripted, ..Prompt::new(request, id) }
}

/// Older versions count only a call's output, in its message.
fn model_call(event: &str, usage: &Value) -> Option<Fact> {
    let id = usage["apiCallId"].as_str().unwrap_or(event).to_owned();
    usage["outputTokens"].is_u64().then(|| Fact::model_call(id, text(&usage["model"]), tokens(usage)))
}

fn tokens(usage: &Value) -> [u64; 4] {
    ["inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens"].map(|key| json::count(&usage[key]))
}

fn job_name(arguments: &Value) -> &str {
    first_text(arguments, &["description", "name", "agent_type"])
}

/// Options are a list of choices, or in later versions the fields of a form.
fn question(arguments: &Value) -> String {
    let fields = json::fields(&arguments["requestedSchema"]["properties"]);
    let options =
        items(&arguments["choices"]).iter().chain(fields.flat_map(|(_, field)| items(&field["enum"])));
    std::iter::once(first_text(arguments, &["question", "message"])).chain(options.map(text)).join("\n- ")
}

fn objection(refusal: &str) -> Option<Fact> {
    let (_, typed) = refusal.split_once("feedback:")?;
    Some(Fact::Step(Act::Objection { text: typed.trim().to_owned() }))
}
