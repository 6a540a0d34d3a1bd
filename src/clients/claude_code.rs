//! Claude Code. Its transcripts are `~/.claude/projects/<folder>/<session>.jsonl`.

use std::path::{Path, PathBuf};

use foldhash::HashMap;
use serde_json::{Value, json};

use super::fact::ending_of_error;
use super::json::{self, first_text, items, number_after, text, words};
use super::transcript::{Format, read_lines};
use super::wiring::{TIMEOUT_SECONDS, common_envelope};
use super::{
    Call, Client, Edition, Fact, HookCommand, HookFile, Hooks, ListFormat, Permission, Prompt, Run, Scene,
    ServerList, Transcripts,
};
use crate::event::Act;
use crate::event::details::{Ending, Todo};
use crate::paths::{Base, Place};

const HOME: Base = Base::Variable("CLAUDE_CONFIG_DIR", ".claude");
const SETTINGS: Place = Place(HOME, "settings.json");

pub static CLIENT: Client = Client {
    name: "claude-code",
    mcp_names: &["claude-code"],
    editions: &[Edition::new(
        Some("claude"),
        Place(HOME, ""),
        &[ServerList(
            Place(Base::Variable("CLAUDE_CONFIG_DIR", ""), ".claude.json"),
            ListFormat::Typed("mcpServers"),
        )],
    )],
    permission: Some(Permission::Rule(SETTINGS)),
    hooks: Some(Hooks {
        file: SETTINGS,
        form: HookFile::Shared {
            events: &["SessionStart", "UserPromptSubmit", "Stop", "StopFailure", "SessionEnd"],
            has_groups: true,
            handler,
        },
        call: Call::common,
        envelope: common_envelope,
        starts_late: false,
        review: None,
    }),
    transcripts: Some(Transcripts {
        moved: moved_transcript,
        ..Transcripts::of_lines(
            Place(HOME, ""),
            &["projects"],
            "a transcript or ~/.claude",
            |file, _, start| read_lines(Transcript::default(), file, start),
        )
    }),
    reopen: Some("claude --resume"),
};

fn handler(hook: &HookCommand, _event: &str) -> Value {
    // On Windows it uses Git Bash or PowerShell, whichever it finds; with `args` it uses neither.
    if cfg!(windows) {
        json!({ "type": "command", "command": hook.program, "args": hook.arguments, "timeout": TIMEOUT_SECONDS })
    } else {
        json!({ "type": "command", "command": hook.guarded, "timeout": TIMEOUT_SECONDS })
    }
}

/// Lines with one of these set are a subagent's, or the client's own words.
const NOT_CONVERSATION: [&str; 3] = ["isSidechain", "isMeta", "isCompactSummary"];

/// What the client itself adds to the result of a search for tools.
const TOOL_LOADED: &str = "Tool loaded.";

#[derive(Default)]
struct Transcript {
    /// By the id of each tool call that has no result yet, what it will have done if it succeeds.
    calls: HashMap<String, Fact>,
}

impl Format for Transcript {
    fn read(&mut self, line: &Value, scene: &mut Scene) -> Option<Vec<Fact>> {
        let kind = text(&line["type"]);
        let is_message = matches!(kind, "user" | "assistant" | "attachment" | "system");
        if !is_message || NOT_CONVERSATION.iter().any(|flag| line[flag] == true) {
            return line["sessionId"].is_string().then(Vec::new);
        }
        json::update(&mut scene.session, &line["sessionId"]);
        json::update(&mut scene.folder, &line["cwd"]);
        json::update(&mut scene.branch, &line["gitBranch"]);
        scene.time = json::time(&line["timestamp"]);
        Some(match kind {
            "user" => self.user(line),
            "assistant" => self.assistant(line, scene),
            "attachment" => Vec::from_iter(interjection(&line["attachment"])),
            _ => Vec::from_iter(system(line)),
        })
    }

    fn is_waiting(&self) -> bool {
        !self.calls.is_empty()
    }
}

impl Transcript {
    fn user(&mut self, line: &Value) -> Vec<Fact> {
        let content = &line["message"]["content"];
        let typed = words(content);
        if typed.starts_with("[Request interrupted by user") {
            self.calls.clear();
            return vec![Fact::ended(Ending::Interrupted)];
        }
        let results: Vec<_> = items(content).iter().filter(|block| block["type"] == "tool_result").collect();
        if !results.is_empty() {
            let mut facts: Vec<_> =
                results.iter().filter_map(|result| self.result(result, &line["toolUseResult"])).collect();
            // The user may add a comment when allowing a tool.
            if !typed.is_empty() && typed != TOOL_LOADED {
                facts.push(Fact::Prompt(Prompt { text: typed, interjects: true, ..Prompt::default() }));
            }
            return facts;
        }
        if typed.starts_with("<local-command-std") {
            return vec![Fact::Retraction];
        }
        self.calls.clear();
        let typed = if is_from_program(line) { "" } else { &typed };
        vec![Fact::prompt(typed, text(&line["promptId"]))]
    }

    fn assistant(&mut self, line: &Value, scene: &Scene) -> Vec<Fact> {
        let message = &line["message"];
        let said = words(&message["content"]);
        if line["isApiErrorMessage"] == true {
            return vec![Fact::failure(&format!("{} {said}", line["error"]))];
        }
        if message["model"] == "<synthetic>" {
            return Vec::new();
        }
        let mut facts = Vec::new();
        // Older versions give no reason for any stop, and a thought carries that of the text after it.
        let is_reply = !said.is_empty() && message["stop_reason"] == "end_turn";
        let mut goes_on = message["stop_reason"] == "tool_use";
        facts.push(Fact::said(said));
        for call in items(&message["content"]).iter().filter(|block| block["type"] == "tool_use") {
            goes_on = true;
            if let Some(intent) = intent(call, scene) {
                self.calls.insert(text(&call["id"]).to_owned(), intent);
            }
        }
        facts.extend(goes_on.then_some(Fact::WORKING));
        facts.extend(is_reply.then_some(Fact::ended(Ending::Answered)));
        facts
    }

    /// `details` is what the client kept for itself, beside what the model was shown.
    fn result(&mut self, result: &Value, details: &Value) -> Option<Fact> {
        let intent = self.calls.remove(text(&result["tool_use_id"]))?;
        let is_error = result["is_error"] == true;
        let output = words(&result["content"]);
        match intent {
            Fact::Ran(_) if details["interrupted"] == true || details["backgroundTaskId"].is_string() => None,
            Fact::Ran(run) => {
                // An error with no status is a refusal, or a failure in an old version. Its output tells which.
                let failed_behind_pipe = details["hiddenRunFailure"].is_string();
                let exit = if is_error {
                    number_after("Exit code ", &output)
                } else {
                    Some(failed_behind_pipe.into())
                };
                Some(Fact::Ran(Run { exit, output, ..run }))
            }
            _ if is_error => None,
            Fact::Step(Act::Todo { item }) if item.number.is_empty() => {
                let number = match details["task"]["id"].as_str() {
                    Some(number) => number.to_owned(),
                    None => number_after("Task #", &output)?.to_string(),
                };
                Some(Fact::Step(Act::Todo { item: Todo { number, ..item } }))
            }
            done => Some(done),
        }
    }
}

fn intent(call: &Value, scene: &Scene) -> Option<Fact> {
    let input = &call["input"];
    Some(match text(&call["name"]) {
        "Bash" | "PowerShell" if input["run_in_background"] != true => Fact::Ran(Run {
            command: text(&input["command"]).to_owned(),
            // The result's line has the folder in which the command ended.
            folder: scene.folder.clone(),
            started: scene.time,
            ..Run::default()
        }),
        "Edit" | "MultiEdit" | "Write" | "NotebookEdit" => {
            Fact::edited(first_text(input, &["file_path", "notebook_path"]), "", "")
        }
        "TodoWrite" => Fact::Step(Act::Todos { items: json::todos(&input["todos"], "content") }),
        // Its number comes with the result.
        "TaskCreate" => Fact::Step(Act::Todo {
            item: Todo { status: "pending".to_owned(), ..json::todo(input, "subject") },
        }),
        "TaskUpdate" => {
            let number = input["taskId"].to_string().trim_matches('"').to_owned();
            Fact::Step(Act::Todo { item: Todo { number, ..json::todo(input, "subject") } })
        }
        _ => return None,
    })
}

fn interjection(attachment: &Value) -> Option<Fact> {
    let is_typed = attachment["type"] == "queued_command"
        && attachment["commandMode"] == "prompt"
        && attachment["isMeta"] != true
        && !is_from_program(attachment);
    let prompt = || Prompt { text: words(&attachment["prompt"]), interjects: true, ..Prompt::default() };
    is_typed.then(|| Fact::Prompt(prompt()))
}

fn system(line: &Value) -> Option<Fact> {
    match text(&line["subtype"]) {
        "stop_hook_summary" | "turn_duration" => Some(Fact::ended(Ending::Answered)),
        // The client is waiting to try again, and people often close it then.
        "api_error" if ending_of_error(&line["error"]["status"].to_string()) == Ending::Limit => {
            Some(Fact::ended(Ending::Limit))
        }
        "local_command" => Some(Fact::Retraction),
        _ => None,
    }
}

fn is_from_program(message: &Value) -> bool {
    message["origin"]["kind"] == "task-notification" || message["origin"]["from"].is_string()
}

/// Where a transcript has gone: entering a worktree moves it to the worktree's folder, beside the old one.
fn moved_transcript(old: &Path) -> Option<PathBuf> {
    let name = old.file_name()?;
    let projects = old.parent()?.parent().filter(|projects| projects.ends_with("projects"))?;
    projects.read_dir().ok()?.flatten().map(|folder| folder.path().join(name)).find(|file| file.is_file())
}
