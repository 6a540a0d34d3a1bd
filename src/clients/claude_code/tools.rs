//! What Claude Code's tools did. A call and its result are separate records.

use foldhash::HashMap;
use itertools::Itertools;
use sonic_rs::{JsonValueTrait, Value};

use super::messages::Recipient;
use crate::clients::json::{self, first_text, items, number_after, text, words};
use crate::clients::transcript::{OpenCalls, ToolCall};
use crate::clients::{Fact, Run, Scene};
use crate::event::Act;
use crate::event::details::Todo;

/// How the result of a tool that the user refused begins, for the session's agent and for a subagent.
pub const REFUSALS: [&str; 2] = ["The user doesn't want to ", "Permission for this tool use was denied"];
/// How the result of a subagent that is still at work begins.
const LAUNCHES: [&str; 2] = ["Async agent launched", "Spawned successfully"];

#[derive(Default)]
pub struct ClaudeTools {
    pub calls: OpenCalls,
    /// Commands in the background, by their tasks' ids. They may never end, so nothing waits for them.
    background: HashMap<String, Run>,
    /// The subagents that results have named.
    pub subagent_ids: Vec<String>,
}

impl ClaudeTools {
    /// Returns what the call itself says, which stands even if no result ever comes.
    pub fn call(&mut self, block: &Value, recipient: Recipient, scene: &Scene) -> Option<Fact> {
        let input = &block["input"];
        let fact = match text(&block["name"]) {
            "ExitPlanMode" => Some(Fact::plan(text(&input["plan"]))),
            "AskUserQuestion" => Some(json::questions(&input["questions"])),
            "Agent" | "Task" => Some(Fact::delegated(job_name(input), text(&input["prompt"]))),
            "SendMessage" => {
                let message = first_text(input, &["message", "content"]);
                return Some(match recipient {
                    Recipient::Lead => Fact::delegated(first_text(input, &["to", "recipient"]), message),
                    Recipient::Helper => Fact::said(message),
                });
            }
            // These count only with their results, since a client's own rules may deny the file.
            "Read" | "Grep" | "Edit" | "MultiEdit" | "Write" | "NotebookEdit" => None,
            "Bash" | "PowerShell" | "TaskOutput" | "TodoWrite" | "TaskCreate" | "TaskUpdate" => None,
            _ => return None,
        };
        self.calls.insert(text(&block["id"]).to_owned(), ToolCall::new(&block["name"], input, scene));
        fact
    }

    /// `details` is what the client kept for itself, beside what the model was shown.
    pub fn result(&mut self, block: &Value, details: &Value) -> Vec<Fact> {
        let call = self.calls.remove(text(&block["tool_use_id"]));
        let is_error = block["is_error"] == true;
        let output = words(&block["content"]);
        if is_error && REFUSALS.iter().any(|refusal| output.starts_with(refusal)) {
            // A refusal without words is no verdict: a plan that is approved for a fresh context leaves one too.
            let Some(text) = objection(&output) else { return Vec::new() };
            let verdict = call.is_some_and(|call| call.name == "ExitPlanMode").then_some(Act::Rejected);
            return verdict.into_iter().chain([Act::Objection { text }]).map(Fact::Step).collect();
        }
        // An edit's result is sometimes written before its call, and says enough by itself.
        let Some(call) = call else { return Vec::from_iter(as_applied(text(&details["filePath"]), details)) };
        let input = &call.arguments;
        Vec::from_iter(match call.name.as_str() {
            "Bash" | "PowerShell" => {
                // The result's line has the folder in which the command ended.
                let (command, folder) = (text(&input["command"]).to_owned(), call.folder);
                let run = Run { command, output, folder, started: call.time, ..Run::default() };
                self.finished(run, is_error, details)
            }
            _ if is_error => None,
            "Read" => Some(Fact::Step(Act::read(text(&input["file_path"])))),
            "Grep" => Some(Fact::searched(text(&input["path"]), &output)),
            "TaskOutput" => self.polled(&details["task"]),
            // In the call, an edit's first and last lines may be only parts of the file's.
            "Edit" | "MultiEdit" | "Write" | "NotebookEdit" => {
                let path = first_text(input, &["file_path", "notebook_path"]);
                Some(as_applied(path, details).unwrap_or_else(|| json::edit(path, input)))
            }
            "TodoWrite" => Some(json::todos(&input["todos"], "content")),
            "TaskCreate" => numbered(
                Todo { status: "pending".to_owned(), ..json::todo(input, "subject") },
                &output,
                details,
            ),
            "TaskUpdate" => {
                let number = input["taskId"].to_string().trim_matches('"').to_owned();
                numbered(Todo { number, ..json::todo(input, "subject") }, &output, details)
            }
            "ExitPlanMode" => {
                // The user may edit a plan before approving it.
                let edited =
                    details["plan"].as_str().filter(|plan| plan.trim() != text(&input["plan"]).trim());
                return edited.map(Fact::plan).into_iter().chain([Fact::Step(Act::Approved)]).collect();
            }
            "AskUserQuestion" => Some(Fact::Step(Act::Answer { text: answers(input, &output, details) })),
            "Agent" | "Task" => {
                let id = details["agentId"].as_str().filter(|id| id.chars().all(char::is_alphanumeric));
                self.subagent_ids.extend(id.map(str::to_owned));
                report(&output, details).map(|text| Fact::report(job_name(input), text))
            }
            _ => None,
        })
    }

    /// The name of the job that this call delegated. The oldest versions do not say which call a record is for.
    pub fn subagent_at_work(&self, call: &str) -> String {
        let job = self.calls.get(call).filter(|call| matches!(&*call.name, "Agent" | "Task"));
        job.map(|job| job_name(&job.arguments))
            .filter(|name| !name.is_empty())
            .unwrap_or("subagent")
            .to_owned()
    }

    fn finished(&mut self, run: Run, is_error: bool, details: &Value) -> Option<Fact> {
        let announced = run.output.strip_prefix("Command running in background with ID: ");
        if let Some(task) = details["backgroundTaskId"].as_str().or_else(|| announced?.split('.').next()) {
            self.background.insert(task.to_owned(), run);
            return None;
        }
        // An error with no status is a refusal, or a failure in an old version. Its output tells which.
        let failed_behind_pipe = details["hiddenRunFailure"].is_str();
        let exit =
            if is_error { number_after("Exit code ", &run.output) } else { Some(failed_behind_pipe.into()) };
        (details["interrupted"] != true).then_some(Fact::Ran(Run { exit, ..run }))
    }

    fn polled(&mut self, task: &Value) -> Option<Fact> {
        if task["status"] == "killed" {
            return None;
        }
        let exit = task["exitCode"].as_i64()?;
        let run = self.background.remove(text(&task["task_id"]))?;
        Some(Fact::Ran(Run { exit: Some(exit), output: text(&task["output"]).to_owned(), ..run }))
    }
}

fn job_name(input: &Value) -> &str {
    first_text(input, &["name", "description", "subagent_type"])
}

/// The edit in whole lines. A new file has its content in place of a patch.
fn as_applied(path: &str, details: &Value) -> Option<Fact> {
    if let ("create", Some(content)) = (text(&details["type"]), details["content"].as_str()) {
        return Some(Fact::edited(path, "", content));
    }
    let hunks = Some(items(&details["structuredPatch"])).filter(|hunks| !hunks.is_empty())?;
    let lines = || hunks.iter().flat_map(|hunk| items(&hunk["lines"])).map(text);
    let side = |sign| lines().filter_map(|line| line.strip_prefix(sign)).collect::<Vec<_>>().join("\n");
    Some(Fact::edited(path, &side('-'), &side('+')))
}

/// A new to-do's number comes with the result.
fn numbered(mut item: Todo, output: &str, details: &Value) -> Option<Fact> {
    if item.number.is_empty() {
        item.number = match details["task"]["id"].as_str() {
            Some(number) => number.to_owned(),
            None => number_after("Task #", output)?.to_string(),
        };
    }
    Some(Fact::Step(Act::Todo { item }))
}

/// Each answer on a line, after its question if there were several.
fn answers(input: &Value, output: &str, details: &Value) -> String {
    let asked = items(&input["questions"]);
    let answer = |question: &str| {
        let in_output = || {
            let (_, rest) = output.split_once(&format!("\"{question}\"=\""))?;
            Some(&rest[..["\", \"", "\". "].iter().filter_map(|end| rest.find(end)).min()?])
        };
        let chosen = details["answers"][question].as_str().or_else(in_output)?;
        let answer = if asked.len() > 1 { format!("{question} {chosen}") } else { chosen.to_owned() };
        Some(match details["annotations"][question]["notes"].as_str() {
            Some(notes) if notes != chosen => format!("{answer}\n{notes}"),
            _ => answer,
        })
    };
    asked.iter().filter_map(|it| answer(text(&it["question"]))).join("\n")
}

/// What the user typed, without the client's advice to the model. A wish to talk about a question is its words too.
fn objection(refusal: &str) -> Option<String> {
    let (_, said) = refusal.split_once("he user said:")?;
    let said = said.split("\n\nNote: The user's next message").next()?.trim();
    (!said.starts_with("The user wants to clarify these questions")).then(|| said.to_owned())
}

/// A subagent's last reply. What the model is shown has the client's words around it.
fn report(output: &str, details: &Value) -> Option<String> {
    if details.is_object() {
        return details.get("content").map(words);
    }
    if LAUNCHES.iter().any(|launch| output.starts_with(launch)) {
        return None;
    }
    output.split("\nagentId: ").next().map(str::to_owned)
}
