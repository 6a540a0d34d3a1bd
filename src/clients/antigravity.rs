//! Google's Antigravity. It keeps its files in `~/.gemini`, but shares no settings, hooks or formats with Gemini CLI.
//! A conversation's steps are in `<edition>/brain/<id>/.system_generated/logs/`. It has never been run: this follows
//! its documentation and what its users have published.

use std::path::{Path, PathBuf};

use anyhow::Result;
use itertools::Itertools;
use serde_json::json;
use sonic_rs::{JsonValueTrait, Value};

use super::json::{self, count, first_text, items, number_after, text};
use super::transcript::{OpenCalls, RecordFormat, ToolCall, head_of, read_lines};
use super::wiring::portable_handler;
use super::{
    Call, Client, Edition, Fact, HookFile, Hooks, ListFormat, Occasion, Prompt, Reader, Run, Scene,
    ServerList, Transcripts,
};
use crate::event::details::Ending;
use crate::event::{Act, ModelCall};
use crate::paths::{Base::Home, KnownPath};
use crate::process::is_set;

const HOOKS: KnownPath = KnownPath(Home, ".gemini/config/hooks.json");
const SERVERS: &[ServerList] =
    &[ServerList(KnownPath(Home, ".gemini/config/mcp_config.json"), ListFormat::COMMON)];
/// The first cuts long fields short, and has each argument of a tool as JSON in a string. Older versions have only it.
const SHORT_LOG: &str = "transcript.jsonl";
const FULL_LOG: &str = "transcript_full.jsonl";
const MODEL_STEP: &str = "PLANNER_RESPONSE";

pub static CLIENT: Client = Client {
    name: "antigravity",
    mcp_names: &["antigravity-client"],
    apps: &["antigravity"],
    is_typing_here: || is_set("ANTIGRAVITY_AGENT"),
    editions: &[
        Edition::new(Some("agy"), KnownPath(Home, ".gemini/antigravity-cli"), SERVERS),
        Edition::new(None, KnownPath(Home, ".gemini/antigravity"), SERVERS),
        Edition::new(None, KnownPath(Home, ".gemini/antigravity-ide"), SERVERS),
    ],
    hooks: Some(Hooks {
        envelope: |brief| json!({ "injectSteps": [{ "ephemeralMessage": brief }] }).to_string(),
        ..Hooks::new(HOOKS, HookFile::Named(&["PreInvocation", "Stop"], portable_handler), call)
    }),
    transcripts: Some(Transcripts {
        sessions,
        scratch: &["/antigravity-cli/brain/", "/antigravity/brain/", "/antigravity-ide/brain/"],
        ..Transcripts::of_lines(
            KnownPath(Home, ".gemini"),
            &["antigravity-cli/brain", "antigravity/brain", "antigravity-ide/brain"],
            "a conversation's folder or ~/.gemini",
            open,
        )
    }),
    reopen: Some("agy --conversation"),
    ..Client::DEFAULT
};

/// Its JSON names no event and holds no words. `PreInvocation` comes before each call of the model.
fn call(payload: &Value) -> Option<Call> {
    // A hook is started in the settings' folder, so without a workspace nothing says where the agent works.
    let workspace =
        Vec::from_iter(items(&payload["workspacePaths"]).iter().map(|it| PathBuf::from(text(it))));
    let folder = workspace.first()?.clone();
    let log = fullest(Path::new(text(&payload["transcriptPath"])));
    let occasion = match (payload["terminationReason"].as_str(), text(&payload["error"])) {
        (Some(reason), _) if reason.to_lowercase().contains("cancel") => {
            Occasion::progress(payload, vec![Fact::ended(Ending::Interrupted)])
        }
        (Some(_), "") => Occasion::progress(payload, Vec::new()),
        (Some(_), error) => Occasion::progress(payload, vec![Fact::failure(error)]),
        _ if count(&payload["invocationNum"]) == 0 && !has_reply(&log) => Occasion::Start,
        _ => Occasion::Prompt(String::new()),
    };
    let is_start = occasion == Occasion::Start;
    Some(Call {
        session: text(&payload["conversationId"]).to_owned(),
        folder,
        workspace,
        // The log has the first request by now, which would make the brief tell this session's own story.
        transcript: (!is_start).then_some(log),
        answer: (!is_start).then_some("{}"),
        ..Call::on(occasion, payload)?.scripted_by(&["-p", "--print"])
    })
}

fn fullest(log: &Path) -> PathBuf {
    Some(log.with_file_name(FULL_LOG)).filter(|full| full.is_file()).unwrap_or(log.to_owned())
}

fn has_reply(log: &Path) -> bool {
    const HEAD_BYTES: usize = 1 << 20;
    head_of(log, HEAD_BYTES).contains(&format!("\"{MODEL_STEP}\""))
}

/// A log does not name its workspace, but the history of prompts beside `brain` may.
fn sessions(log: &Path) -> Result<Vec<Scene>> {
    if fullest(log) != log {
        return Ok(Vec::new());
    }
    let conversation = log.ancestors().nth(3).unwrap_or(log);
    let session = conversation.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let history = || crate::fs::read_text(&conversation.parent()?.with_file_name("history.jsonl")).ok()?;
    let history = history().unwrap_or_default();
    let mut prompts =
        history.lines().filter(|line| line.contains(&session)).filter_map(|it| json::parse(it.as_bytes()));
    let prompt = prompts.find(|prompt| prompt["conversationId"] == *session).unwrap_or_default();
    let folder = text(&prompt["workspace"]).to_owned();
    Ok(vec![Scene { session, lacks_folder: folder.is_empty(), folder, ..Scene::default() }])
}

fn open(log: &Path, _session: &str, start: u64) -> Result<Box<dyn Reader>> {
    read_lines(Steps { is_short: log.ends_with(SHORT_LOG), ..Steps::default() }, log, start)
}

#[derive(Default)]
struct Steps {
    is_short: bool,
    /// Calls have no ids. Their results are the steps that follow the model's, in order, so each is kept under the
    /// number that its result will have.
    calls: OpenCalls,
    /// The commands that go on in the background, by the ids of their tasks.
    tasks: OpenCalls,
    /// The steps that no call has claimed, by their numbers. A quick result may be written before its call.
    unclaimed: Vec<(u64, Value)>,
}

impl RecordFormat for Steps {
    fn read(&mut self, step: &Value, scene: &mut Scene) -> Option<Vec<Fact>> {
        let number = step["step_index"].as_u64().or_else(|| text(&step["step_index"]).parse().ok())?;
        let id = format!("{} {number}", scene.session);
        let content = text(&step["content"]);
        scene.time = json::time(&step["created_at"]);
        Some(match (text(&step["type"]), self.calls.remove(&number.to_string())) {
            ("USER_INPUT", _) => {
                *self = Self { is_short: self.is_short, ..Self::default() };
                let request =
                    content.split_once("<USER_REQUEST>").and_then(|it| it.1.split("</USER_REQUEST>").next());
                vec![Fact::Prompt(Prompt::new(request.unwrap_or(content), id))]
            }
            (MODEL_STEP, _) => {
                self.calls.clear();
                for (place, call) in (number.saturating_add(1)..=u64::MAX).zip(items(&step["tool_calls"])) {
                    let call = ToolCall::new(&call["name"], &self.decoded(&call["args"]), scene);
                    self.calls.insert(place.to_string(), call);
                }
                let mut facts = Fact::of_message(model_call(step, id), content, self.calls.is_empty());
                for (number, early) in std::mem::take(&mut self.unclaimed) {
                    let call = self.calls.remove(&number.to_string());
                    facts.extend(call.and_then(|call| self.result(call, &early)));
                }
                facts
            }
            // A notice may set the agent to work again after its reply.
            ("SYSTEM_MESSAGE", _) => {
                let notice = Fact::Prompt(Prompt::new("", id));
                [notice].into_iter().chain(self.finished_task(step).map(Fact::Ran)).collect()
            }
            (_, Some(call)) => Vec::from_iter(self.result(call, step)),
            // This may also be an error, of a tool and not of the turn.
            _ if step["source"] == "MODEL" => {
                self.unclaimed.push((number, step.clone()));
                Vec::new()
            }
            ("ERROR_MESSAGE", _) => {
                let error = first_text(step, &["error", "content"]);
                vec![Fact::failure(&format!("{} {error}", step["error_code"]))]
            }
            _ => Vec::new(),
        })
    }

    fn is_waiting(&self) -> bool {
        !(self.calls.is_empty() && self.tasks.is_empty() && self.unclaimed.is_empty())
    }
}

impl Steps {
    fn result(&mut self, call: ToolCall, step: &Value) -> Option<Fact> {
        let is_time = |line: &&str| line.starts_with("Created At:") || line.starts_with("Completed At:");
        let first = text(&step["content"]).lines().find(|line| !is_time(line)).unwrap_or_default();
        if call.name == "run_command" {
            if let Some(task) = first.strip_prefix("Tool is running as a background task with task id:") {
                self.tasks.insert(task.trim().to_owned(), call);
                return None;
            }
            return run(&call, step).map(Fact::Ran);
        }
        let has_failed = step["type"] == "ERROR_MESSAGE"
            || step["status"] != "DONE"
            || !text(&step["error"]).is_empty()
            || first.starts_with("Encountered error")
            || first.starts_with("Error invalid tool call");
        if has_failed { None } else { file_use(&call, text(&step["content"])) }
    }

    fn finished_task(&mut self, notice: &Value) -> Option<Run> {
        let task = text(&notice["content"]).split_once("Task id \"")?.1.split('"').next()?;
        run(&self.tasks.remove(task)?, notice)
    }

    fn decoded(&self, arguments: &Value) -> Value {
        let decoded = |(name, value)| (name, json::parse(text(value).as_bytes()).unwrap_or(value.clone()));
        if self.is_short { json::object(json::fields(arguments).map(decoded)) } else { arguments.clone() }
    }
}

/// Newer versions have other names for the tools and their arguments.
fn file_use(call: &ToolCall, content: &str) -> Option<Fact> {
    let arguments = &call.arguments;
    let path = first_text(arguments, &["TargetFile", "AbsolutePath", "SearchPath", "Path"]);
    match call.name.as_str() {
        "view_file" | "read_file" => Some(Fact::Step(Act::read(path))),
        "grep_search" => {
            let hits = content.lines().filter_map(|line| json::parse(line.as_bytes()));
            let paths =
                hits.filter_map(|hit| Some(hit["File"].as_str()?.to_owned())).chain([path.to_owned()]);
            Some(Fact::Step(Act::Read { paths: paths.collect(), command: String::new() }))
        }
        "write_to_file" | "write_file" => {
            let written = first_text(arguments, &["CodeContent", "Content"]);
            let is_plan = path.contains("brain") && path.ends_with("implementation_plan.md");
            Some(if is_plan { Fact::plan(written) } else { Fact::edited(path, "", written) })
        }
        "replace_file_content" | "multi_replace_file_content" | "edit_file" => {
            let chunks = || items(&arguments["ReplacementChunks"]).iter().chain([arguments]);
            let side = |keys: &[&str]| chunks().map(|chunk| first_text(chunk, keys)).join("\n");
            let old = side(&["TargetContent", "Target"]);
            Some(Fact::edited(path, &old, &side(&["ReplacementContent", "Replacement"])))
        }
        _ => None,
    }
}

/// `None` for a command that never began, or was stopped.
fn run(call: &ToolCall, step: &Value) -> Option<Run> {
    const STATUSES: [&str; 3] =
        ["Command exited with code ", "The command exited with code ", "The command failed with exit code: "];
    let content = text(&step["content"]);
    let start_of_output = |label: &str| Some(content.find(label)? + label.len());
    let start = ["Output:", "Command output:"].into_iter().filter_map(start_of_output).min();
    let (heading, output) = content.split_at(start.unwrap_or(content.len()));
    let status = |line: &str| match line.trim() {
        "The command completed successfully." => Some(0),
        line => STATUSES.iter().find_map(|label| number_after(label, line)),
    };
    let exit = step["exit_code"].as_i64().or_else(|| heading.lines().find_map(status))?;
    let output = output.rsplit_once("\nLog: file://").map_or(output, |(output, _)| output);
    let run = call.run(text(&call.arguments["CommandLine"]), exit, output.trim_start());
    Some(Run { folder: text(&call.arguments["Cwd"]).to_owned(), ..run })
}

fn model_call(step: &Value, id: String) -> Option<Fact> {
    Some(Fact::Step(Act::Call(ModelCall {
        id,
        model: text(&step["model"]).to_owned(),
        input: step["input_tokens"].as_u64()?,
        output: count(&step["output_tokens"]),
        cache_read: count(&step["cache_read_tokens"]),
        cache_write: count(&step["cache_creation_tokens"]),
        ..ModelCall::default()
    })))
}
