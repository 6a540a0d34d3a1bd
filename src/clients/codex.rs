//! Codex. Its transcripts are rollout files: `~/.codex/sessions/YYYY/MM/DD/rollout-*.jsonl`.
//!
//! Its `response_item` lines are what the model saw, injected context included, so messages are taken from
//! the events only. Tool calls are taken from both, since older versions keep no event for them.

mod trust;

use foldhash::HashMap;
use jiff::Timestamp;
use jsonc_parser::ParseOptions;
use serde_json::{Value, json};

use super::json::{self, first_text, items, number_after, text, words};
use super::transcript::{Format, read_lines};
use super::wiring::{TIMEOUT_SECONDS, common_envelope};
use super::{
    Call, Client, Edition, Fact, HookFile, Hooks, ListFormat, Permission, Review, Run, Scene, ServerList,
    Transcripts,
};
use crate::event::Act;
use crate::event::details::Ending;
use crate::paths::{Base, Place};

const HOME: Base = Base::Variable("CODEX_HOME", ".codex");
const SETTINGS: Place = Place(HOME, "config.toml");
const HOOKS: Place = Place(HOME, "hooks.json");

pub static CLIENT: Client = Client {
    name: "codex",
    mcp_names: &["codex-mcp-client"],
    editions: &[Edition::new(
        Some("codex"),
        Place(HOME, ""),
        &[ServerList(SETTINGS, ListFormat::Toml("mcp_servers"))],
    )],
    permission: Some(Permission::Fields(|| json!({ "default_tools_approval_mode": "approve" }))),
    hooks: Some(Hooks {
        file: HOOKS,
        form: HookFile::Shared {
            events: &["SessionStart", "UserPromptSubmit", "Stop"],
            has_groups: true,
            // On Windows it may give the command to `cmd`.
            handler: |hook, _| json!({ "type": "command", "command": hook.guarded_on_unix(), "timeout": TIMEOUT_SECONDS }),
        },
        call: Call::common,
        envelope: common_envelope,
        starts_late: false,
        review: Some(Review {
            title: "Codex",
            steps: "start codex, review the hooks and trust them; in a running Codex, type /hooks",
            is_done: trust::has_trusted_our_hooks,
        }),
    }),
    transcripts: Some(Transcripts::of_lines(
        Place(HOME, ""),
        &["sessions", "archived_sessions"],
        "a rollout file or ~/.codex",
        |file, _, start| read_lines(Rollout::default(), file, start),
    )),
    reopen: Some("codex resume"),
};

/// How a patch names a file that it leaves behind.
const PATCH_LABELS: [&str; 3] = ["*** Add File: ", "*** Update File: ", "*** Move to: "];
/// How a tool's output gives a command's status, in different versions.
const EXIT_LABELS: [&str; 2] = ["Exit code: ", "Process exited with code "];

#[derive(Default)]
struct Rollout {
    has_begun: bool,
    is_subagent: bool,
    replay: Option<Replay>,
    /// By the id of each tool call that has no result yet, what it will have done if it succeeds.
    calls: HashMap<String, Vec<Fact>>,
}

/// A fork may begin with a copy of its parent's lines, all dated anew in one burst.
struct Replay {
    fork: String,
    latest: Timestamp,
}

impl Format for Rollout {
    fn read(&mut self, line: &Value, scene: &mut Scene) -> Option<Vec<Fact>> {
        let payload = line.get("payload")?;
        scene.time = json::time(&line["timestamp"]);
        self.replay =
            self.replay.take().and_then(|replay| replay.go_on(scene.time?, text(&payload["turn_id"])));
        match text(&line["type"]) {
            "session_meta" if !self.has_begun => self.begin(payload, scene),
            _ if self.is_subagent || self.replay.is_some() => {}
            "turn_context" => json::update(&mut scene.folder, &payload["cwd"]),
            "event_msg" => return Some(self.event(payload)),
            "response_item" => return Some(self.tool_use(payload, scene)),
            _ => {}
        }
        Some(Vec::new())
    }

    fn is_waiting(&self) -> bool {
        !self.calls.is_empty() || self.replay.is_some() || self.is_subagent
    }
}

impl Rollout {
    fn begin(&mut self, meta: &Value, scene: &mut Scene) {
        json::update(&mut scene.session, &meta["id"]);
        json::update(&mut scene.folder, &meta["cwd"]);
        json::update(&mut scene.branch, &meta["git"]["branch"]);
        json::update(&mut scene.origin, &meta["git"]["repository_url"]);
        let forked_at = scene.time.filter(|_| meta["forked_from_id"].is_string());
        self.replay = forked_at.map(|latest| Replay { fork: scene.session.clone(), latest });
        self.is_subagent = meta["source"].get("subagent").is_some();
        self.has_begun = true;
    }

    /// Since about version 0.147, most events come as completed items.
    fn event(&mut self, event: &Value) -> Vec<Fact> {
        let item = if event["type"] == "item_completed" { &event["item"] } else { event };
        let exchange = text(&event["turn_id"]);
        let message = || words(item.get("content").unwrap_or(&item["message"]));
        match text(&item["type"]) {
            // A turn may begin with no message, as when Codex works toward a goal by itself.
            "task_started" => {
                self.calls.clear();
                vec![Fact::prompt("", exchange)]
            }
            "user_message" | "UserMessage" => vec![Fact::prompt(message(), exchange)],
            "agent_message" | "AgentMessage" if item["phase"] == "commentary" => {
                vec![Fact::said(message()), Fact::WORKING]
            }
            "agent_message" | "AgentMessage" => vec![Fact::said(message())],
            "exec_command_end" | "CommandExecution" => {
                self.calls.remove(first_text(item, &["call_id", "id"]));
                Vec::from_iter(execution(item))
            }
            "patch_apply_end" | "FileChange" => {
                self.calls.remove(first_text(item, &["call_id", "id"]));
                changed_files(item)
            }
            "task_complete" if item["error"].is_object() => vec![Fact::failure(&item["error"].to_string())],
            "task_complete" => {
                vec![Fact::said(text(&item["last_agent_message"]).to_owned()), Fact::ended(Ending::Answered)]
            }
            "error" => vec![Fact::failure(&item.to_string())],
            "turn_aborted" => vec![Fact::ended(Ending::Interrupted)],
            _ => Vec::new(),
        }
    }

    fn tool_use(&mut self, item: &Value, scene: &Scene) -> Vec<Fact> {
        let id = text(&item["call_id"]);
        match text(&item["type"]) {
            "function_call" | "custom_tool_call" => {
                let intents = intents(item, scene);
                if !intents.is_empty() {
                    self.calls.insert(id.to_owned(), intents);
                }
                vec![Fact::WORKING]
            }
            "function_call_output" | "custom_tool_call_output" => {
                let Some(intents) = self.calls.remove(id) else { return Vec::new() };
                let (exit, output) = result(&words(&item["output"]));
                let done = |intent| match intent {
                    Fact::Ran(run) => {
                        Some(Fact::Ran(Run { exit: Some(exit?), output: output.clone(), ..run }))
                    }
                    Fact::Step(Act::Edited { .. }) if exit != Some(0) => None,
                    other => Some(other),
                };
                intents.into_iter().filter_map(done).collect()
            }
            _ => Vec::new(),
        }
    }
}

fn execution(item: &Value) -> Option<Fact> {
    let is_users = item["source"] == "user_shell" || item["status"] == "declined";
    Some(Fact::Ran(Run {
        command: command_line(&item["command"]),
        exit: Some(item["exit_code"].as_i64().filter(|_| !is_users)?),
        output: first_text(item, &["aggregated_output", "formatted_output"]).to_owned(),
        folder: folder_of(text(&item["cwd"])),
        ..Run::default()
    }))
}

/// What the agent typed, without the `bash -lc` that Codex puts around it.
fn command_line(command: &Value) -> String {
    let parts: Vec<&str> = items(command).iter().map(text).chain(command.as_str()).collect();
    match parts[..] {
        [.., "-c" | "-lc" | "-Command", script] if parts[0].trim_end_matches(".exe").ends_with("sh") => {
            script.into()
        }
        [.., "-Command", script] => script.into(),
        _ => parts.join(" "),
    }
}

/// Newer versions give a folder as a `file:` address.
fn folder_of(cwd: &str) -> String {
    let Some(address) = cwd.strip_prefix("file://") else { return cwd.to_owned() };
    let escaped = address.replace('+', "%2B").replace('&', "%26").replace('=', "%3D");
    let path = form_urlencoded::parse(escaped.as_bytes()).next().unwrap_or_default().0;
    crate::paths::foreign::without_slash_before_drive(&path).to_owned()
}

fn changed_files(item: &Value) -> Vec<Fact> {
    let is_applied = item["status"] == "completed" || item["success"] == true;
    let changes = item["changes"].as_object().filter(|_| is_applied).into_iter().flatten();
    changes.map(|(path, change)| Fact::edited(change["move_path"].as_str().unwrap_or(path), "", "")).collect()
}

fn intents(call: &Value, scene: &Scene) -> Vec<Fact> {
    let given = first_text(call, &["arguments", "input"]);
    let arguments = || json::parse(given.as_bytes()).unwrap_or_default();
    let plan = |arguments: Value| Fact::Step(Act::Todos { items: json::todos(&arguments["plan"], "step") });
    match text(&call["name"]) {
        "shell" | "shell_command" | "exec_command" => {
            let arguments = arguments();
            vec![Fact::Ran(Run {
                command: command_line(arguments.get("cmd").unwrap_or(&arguments["command"])),
                folder: text(&arguments["workdir"]).to_owned(),
                started: scene.time,
                ..Run::default()
            })]
        }
        "apply_patch" => {
            let path =
                |line: &str| PATCH_LABELS.iter().find_map(|label| line.strip_prefix(label)).map(String::from);
            given.lines().filter_map(path).map(|path| Fact::edited(&path, "", "")).collect()
        }
        "update_plan" => vec![plan(arguments())],
        "exec" => Vec::from_iter(plan_in_script(given).map(plan)),
        _ => Vec::new(),
    }
}

/// The default models reach every tool through JavaScript, and a plan is kept nowhere but in that script.
/// Its argument is a literal, which ends at the first closing bracket up to which it parses.
fn plan_in_script(script: &str) -> Option<Value> {
    const MAX_BRACKETS: usize = 100;
    let (_, rest) = script.rsplit_once("update_plan(")?;
    let mut candidates = rest.match_indices(')').take(MAX_BRACKETS).map(|(end, _)| &rest[..end]);
    let literal = |source| jsonc_parser::parse_to_serde_value::<Value>(source, &ParseOptions::default()).ok();
    candidates.find_map(literal).filter(|arguments| arguments["plan"].is_array())
}

/// A tool's status and output. They come as JSON, or as a few labelled lines and then the output.
fn result(reply: &str) -> (Option<i64>, String) {
    if let Ok(reply @ Value::Object(_)) = serde_json::from_str(reply) {
        return (reply["metadata"]["exit_code"].as_i64(), text(&reply["output"]).to_owned());
    }
    let (labelled, output) = reply.split_once("\nOutput:").unwrap_or((reply, ""));
    let exit =
        labelled.lines().find_map(|line| EXIT_LABELS.iter().find_map(|label| number_after(label, line)));
    (exit, output.to_owned())
}

impl Replay {
    /// The copy ends with a pause, or with a turn younger than the fork. Ids are UUIDv7, which sort by time.
    fn go_on(self, time: Timestamp, turn: &str) -> Option<Self> {
        const VERSION_DIGIT: usize = 14;
        let is_own_turn = turn.as_bytes().get(VERSION_DIGIT) == Some(&b'7') && *turn > *self.fork;
        let is_in_burst = time.duration_since(self.latest).as_secs() < 1;
        (is_in_burst && !is_own_turn).then_some(Self { latest: time, ..self })
    }
}
