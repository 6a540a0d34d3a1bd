//! What a turn's tool calls come to: commands, edits, to-dos, dialogs and work that is handed to subagents.

use foldhash::HashMap;
use itertools::Itertools;
use jiff::Timestamp;
use sonic_rs::{JsonValueTrait, Value};

use super::commands::{Commands, Told, command_line};
use super::script;
use crate::clients::Fact;
use crate::clients::json::{self, first_text, items, text, words};
use crate::event::Act;

/// How a message begins that the model's server has encrypted.
const ENCRYPTED: &str = "gAAAA";
const UNNAMED: &str = "subagent";

#[derive(Default)]
pub struct CodexTools {
    commands: Commands,
    /// By the id of each call that has no result yet.
    calls: HashMap<String, Awaited>,
    /// The name of each subagent that has been heard of, by the id of its thread.
    pub subagents: std::collections::BTreeMap<String, String>,
}

enum Awaited {
    Edits(Vec<Fact>),
    Answers(Value),
    Subagent(String),
    Reports,
}

impl CodexTools {
    pub fn begin_turn(&mut self) {
        self.commands = Commands::default();
        self.calls.clear();
    }

    pub fn call(&mut self, call: &Value, time: Option<Timestamp>) -> Vec<Fact> {
        let (id, given) = (text(&call["call_id"]), first_text(call, &["arguments", "input"]));
        let arguments = json::parse(given.as_bytes()).unwrap_or_default();
        let todos = |arguments: &Value| json::todos(&arguments["plan"], "step");
        let command = command_line(arguments.get("cmd").unwrap_or(&arguments["command"]));
        let mut facts = vec![Fact::WORKING];
        let mut awaited = None;
        match text(&call["name"]) {
            "apply_patch" => {
                awaited = Some(Awaited::Edits(Fact::of_patch(arguments["input"].as_str().unwrap_or(given))))
            }
            _ if command.starts_with("apply_patch") => {
                awaited = Some(Awaited::Edits(Fact::of_patch(&command)))
            }
            "update_plan" => facts.push(todos(&arguments)),
            "exec" => {
                self.commands.script(id, given, time);
                facts.extend(script::plan(given).as_ref().map(todos));
            }
            "request_user_input" => {
                facts.push(json::questions(&arguments["questions"]));
                awaited = Some(Awaited::Answers(arguments["questions"].clone()));
            }
            "spawn_agent" => {
                let name = first_text(&arguments, &["task_name", "agent_type"]);
                let name = if name.is_empty() { UNNAMED } else { name };
                facts.push(delegated(name, &arguments));
                awaited = Some(Awaited::Subagent(name.to_owned()));
            }
            "send_input" | "followup_task" => {
                facts.push(delegated(&self.name_of(first_text(&arguments, &["target", "id"])), &arguments));
            }
            "wait_agent" => awaited = Some(Awaited::Reports),
            tool => self.commands.call(id, tool, &arguments, time),
        }
        self.calls.extend(awaited.map(|awaited| (id.to_owned(), awaited)));
        facts
    }

    pub fn result(&mut self, result: &Value) -> Vec<Fact> {
        let id = text(&result["call_id"]);
        let Some(awaited) = self.calls.remove(id) else {
            return self.commands.result(id, &result["output"]).into_iter().map(Fact::Ran).collect();
        };
        let output = words(&result["output"]);
        let reply = json::parse(output.as_bytes()).unwrap_or_default();
        match awaited {
            Awaited::Edits(edits) => {
                let exit = Told::by_tool(&output).exit;
                if exit.map_or(output.starts_with("Success"), |exit| exit == 0) { edits } else { Vec::new() }
            }
            Awaited::Answers(questions) => {
                let answer = |question: &Value| {
                    let parts = items(&reply["answers"][text(&question["id"])]["answers"]).iter().map(text);
                    parts.map(|part| part.trim_start_matches("user_note: ")).join(": ")
                };
                // Answers of one moment that begin alike would be taken for one.
                let text = items(&questions).iter().map(answer).filter(|it| !it.is_empty()).join("\n");
                vec![Fact::Step(Act::Answer { text })]
            }
            Awaited::Subagent(name) => {
                self.subagents.extend(reply["agent_id"].as_str().map(|id| (id.to_owned(), name)));
                Vec::new()
            }
            Awaited::Reports => {
                let states = json::fields(&reply["status"]);
                states.map(|(agent, state)| self.report(agent, text(&state["completed"]))).collect()
            }
        }
    }

    /// An event that tells how a tool's work ended, or that a subagent is at work.
    pub fn event(&mut self, item: &Value) -> Vec<Fact> {
        match text(&item["type"]) {
            "exec_command_end" | "CommandExecution" => {
                Vec::from_iter(self.commands.event(item).map(Fact::Ran))
            }
            "patch_apply_end" | "FileChange" => {
                let changed = changed_files(item);
                match self.calls.remove(first_text(item, &["call_id", "id"])) {
                    // A patch may come back to a file, and the event has only the last of those parts.
                    Some(Awaited::Edits(parts)) if (1..parts.len()).contains(&changed.len()) => parts,
                    _ => changed,
                }
            }
            "sub_agent_activity" | "SubAgentActivity" => {
                let name = self.name_of(text(&item["agent_path"]));
                self.subagents.insert(text(&item["agent_thread_id"]).to_owned(), name);
                Vec::new()
            }
            _ => Vec::new(),
        }
    }

    /// A subagent's report, in a message that was put before the model.
    pub fn message(&mut self, message: &Value) -> Option<Fact> {
        let content = words(&message["content"]);
        if let Some(notice) = content.strip_prefix("<subagent_notification>") {
            let notice = json::parse(notice.rsplit_once("</")?.0.as_bytes())?;
            let agent = first_text(&notice, &["agent_path", "agent_id"]);
            return Some(self.report(agent, text(&notice["status"]["completed"])));
        }
        let (_, report) = content.strip_prefix("Message Type: FINAL_ANSWER")?.split_once("\nPayload:\n")?;
        Some(self.report(message["author"].as_str()?, report))
    }

    fn report(&mut self, agent: &str, report: &str) -> Fact {
        Fact::report(self.name_of(agent), report)
    }

    /// Older versions address a subagent by its thread's id, and newer ones by a path that ends with its name.
    fn name_of(&mut self, agent: &str) -> String {
        if agent.starts_with(|c: char| c.is_ascii_digit()) {
            return self.subagents.entry(agent.to_owned()).or_insert_with(|| UNNAMED.to_owned()).clone();
        }
        agent.rsplit('/').next().unwrap_or_default().to_owned()
    }
}

/// Of an encrypted task only the name is known.
fn delegated(name: &str, arguments: &Value) -> Fact {
    let task = words(arguments.get("message").unwrap_or(&arguments["items"]));
    Fact::delegated(name, if task.starts_with(ENCRYPTED) { name } else { &task })
}

fn changed_files(item: &Value) -> Vec<Fact> {
    let is_applied = item["status"] == "completed" || item["success"] == true;
    let edit = |(path, change): (&str, &Value)| {
        let path = change["move_path"].as_str().unwrap_or(path);
        match text(&change["type"]) {
            "add" => Fact::edited(path, "", text(&change["content"])),
            _ => Fact::patched(path, text(&change["unified_diff"])),
        }
    };
    if is_applied { json::fields(&item["changes"]).map(edit).collect() } else { Vec::new() }
}
