//! What Claude Code's tools did. A call and its result are separate records.

use foldhash::HashMap;
use sonic_rs::{JsonValueTrait, Value};

use super::messages::Recipient;
use crate::clients::json::{self, first_text, items, number_after, text, words};
use crate::clients::{Fact, Run, Scene};
use crate::event::Act;
use crate::event::details::Todo;

/// How the result of a tool that the user refused begins, for the session's agent and for a subagent.
const REFUSALS: [&str; 2] = ["The user doesn't want to ", "Permission for this tool use was denied"];
/// How the result of a subagent that is still at work begins.
const LAUNCHES: [&str; 2] = ["Async agent launched", "Spawned successfully"];

#[derive(Default)]
pub struct ClaudeTools {
    /// By their ids, the calls that have no result yet.
    calls: HashMap<String, OpenCall>,
    /// Commands in the background, by their tasks' ids. They may never end, so nothing waits for them.
    background: HashMap<String, Run>,
    subagent_ids: Vec<String>,
}

enum OpenCall {
    Command(Run),
    /// It asks for the output of a task in the background.
    Poll,
    /// These count only with their results, since a client's own rules may deny the file.
    Read(String),
    Search(String),
    /// The edit as the call gives it, where its first and last lines may be only parts of the file's.
    Edit(Value),
    Todos(Vec<Todo>),
    Todo(Todo),
    Plan(String),
    Questions(Vec<String>),
    Delegation(String),
}

impl ClaudeTools {
    /// Returns what the call itself says, which stands even if no result ever comes.
    pub fn call(&mut self, block: &Value, recipient: Recipient, scene: &Scene) -> Option<Fact> {
        let input = &block["input"];
        let field = |key: &str| text(&input[key]).to_owned();
        let (call, act) = match text(&block["name"]) {
            "Bash" | "PowerShell" => {
                // The result's line has the folder in which the command ended.
                let (folder, started) = (scene.folder.clone(), scene.time);
                (
                    OpenCall::Command(Run { command: field("command"), folder, started, ..Run::default() }),
                    None,
                )
            }
            "Read" => (OpenCall::Read(field("file_path")), None),
            "Grep" => (OpenCall::Search(field("path")), None),
            "TaskOutput" => (OpenCall::Poll, None),
            "Edit" | "MultiEdit" | "Write" | "NotebookEdit" => (OpenCall::Edit(input.clone()), None),
            "TodoWrite" => (OpenCall::Todos(json::todos(&input["todos"], "content")), None),
            // Its number comes with the result.
            "TaskCreate" => {
                (OpenCall::Todo(Todo { status: "pending".to_owned(), ..json::todo(input, "subject") }), None)
            }
            "TaskUpdate" => {
                let number = input["taskId"].to_string().trim_matches('"').to_owned();
                (OpenCall::Todo(Todo { number, ..json::todo(input, "subject") }), None)
            }
            "ExitPlanMode" => (OpenCall::Plan(field("plan")), Some(Act::Plan { text: field("plan") })),
            "AskUserQuestion" => {
                let questions = items(&input["questions"]);
                let wordings = questions.iter().map(|question| text(&question["question"]).to_owned());
                (OpenCall::Questions(wordings.collect()), Some(json::questions(&input["questions"])))
            }
            "Agent" | "Task" => {
                let name = first_text(input, &["name", "description", "subagent_type"]).to_owned();
                (OpenCall::Delegation(name.clone()), Some(Act::Delegated { name, text: field("prompt") }))
            }
            "SendMessage" => {
                let name = first_text(input, &["to", "recipient"]).to_owned();
                let text = first_text(input, &["message", "content"]).to_owned();
                let is_lead = recipient == Recipient::Lead;
                return Some(Fact::Step(if is_lead {
                    Act::Delegated { name, text }
                } else {
                    Act::Said { text }
                }));
            }
            _ => return None,
        };
        self.calls.insert(text(&block["id"]).to_owned(), call);
        act.map(Fact::Step)
    }

    /// `details` is what the client kept for itself, beside what the model was shown.
    pub fn result(&mut self, block: &Value, details: &Value) -> Vec<Fact> {
        let call = self.calls.remove(text(&block["tool_use_id"]));
        let is_error = block["is_error"] == true;
        let output = words(&block["content"]);
        if is_error && REFUSALS.iter().any(|refusal| output.starts_with(refusal)) {
            // A refusal without words is no verdict: a plan that is approved for a fresh context leaves one too.
            let Some(text) = objection(&output) else { return Vec::new() };
            let verdict = matches!(call, Some(OpenCall::Plan(_))).then_some(Act::Rejected);
            return verdict.into_iter().chain([Act::Objection { text }]).map(Fact::Step).collect();
        }
        // An edit's result is sometimes written before its call, and says enough by itself.
        let Some(call) = call else { return Vec::from_iter(as_applied(text(&details["filePath"]), details)) };
        Vec::from_iter(match call {
            OpenCall::Command(run) => self.finished(Run { output, ..run }, is_error, details),
            _ if is_error => None,
            OpenCall::Read(path) => Some(Fact::Step(Act::read(&path))),
            OpenCall::Search(path) => Some(Fact::searched(&path, &output)),
            OpenCall::Poll => self.polled(&details["task"]),
            OpenCall::Edit(asked) => {
                let path = first_text(&asked, &["file_path", "notebook_path"]);
                Some(as_applied(path, details).unwrap_or_else(|| json::edit(path, &asked)))
            }
            OpenCall::Todos(items) => Some(Fact::Step(Act::Todos { items })),
            OpenCall::Todo(item) => {
                numbered(item, &output, details).map(|item| Fact::Step(Act::Todo { item }))
            }
            OpenCall::Plan(proposed) => {
                // The user may edit a plan before approving it.
                let edited = details["plan"].as_str().filter(|plan| plan.trim() != proposed.trim());
                let edited = edited.map(|plan| Act::Plan { text: plan.to_owned() });
                return edited.into_iter().chain([Act::Approved]).map(Fact::Step).collect();
            }
            OpenCall::Questions(asked) => {
                Some(Fact::Step(Act::Answer { text: answers(&asked, &output, details) }))
            }
            OpenCall::Delegation(name) => {
                let id = details["agentId"].as_str().filter(|id| id.chars().all(char::is_alphanumeric));
                self.subagent_ids.extend(id.map(str::to_owned));
                report(&output, details).map(|text| Fact::Step(Act::Report { name, text }))
            }
        })
    }

    pub fn is_waiting(&self) -> bool {
        !self.calls.is_empty()
    }

    /// The turn is over, so its calls will get no results.
    pub fn give_up(&mut self) {
        self.calls.clear();
    }

    /// The name of the job that this call delegated. The oldest versions do not say which call a record is for.
    pub fn subagent_at_work(&self, call: &str) -> String {
        match self.calls.get(call) {
            Some(OpenCall::Delegation(name)) if !name.is_empty() => name.clone(),
            _ => "subagent".to_owned(),
        }
    }

    /// The subagents that results have named.
    pub fn subagent_ids(&self) -> &[String] {
        &self.subagent_ids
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

fn numbered(mut item: Todo, output: &str, details: &Value) -> Option<Todo> {
    if item.number.is_empty() {
        item.number = match details["task"]["id"].as_str() {
            Some(number) => number.to_owned(),
            None => number_after("Task #", output)?.to_string(),
        };
    }
    Some(item)
}

/// Each answer on a line, after its question if there were several.
fn answers(asked: &[String], output: &str, details: &Value) -> String {
    let answer = |question: &String| {
        let in_output = || {
            let (_, rest) = output.split_once(&format!("\"{question}\"=\""))?;
            Some(&rest[..["\", \"", "\". "].iter().filter_map(|end| rest.find(end)).min()?])
        };
        let chosen = details["answers"][question].as_str().or_else(in_output)?;
        let mut answer = if asked.len() > 1 { format!("{question} {chosen}") } else { chosen.to_owned() };
        if let Some(notes) =
            details["annotations"][question]["notes"].as_str().filter(|&notes| notes != chosen)
        {
            answer = format!("{answer}\n{notes}");
        }
        Some(answer)
    };
    asked.iter().filter_map(answer).collect::<Vec<_>>().join("\n")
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
