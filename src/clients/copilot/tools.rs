//! What Copilot CLI's tools did. A call and its result are separate events.

use std::path::{Path, PathBuf};

use anyhow::Result;
use foldhash::HashMap;
use jiff::Timestamp;
use sonic_rs::{JsonValueTrait, Value};

use crate::clients::json::{fields, first_text, items, number_after, text, todos};
use crate::clients::transcript::open_database;
use crate::clients::{Fact, Run, Scene};
use crate::event::Act;
use crate::event::details::Todo;

pub struct CopilotTools {
    /// The session's database, where the agent keeps its to-dos by writing SQL.
    database: PathBuf,
    /// By their ids, the calls that have no result yet, each with the subagent that made it.
    calls: HashMap<String, (String, PendingCall)>,
    /// Commands that outlasted their call, by their shells' ids. They may never end, so nothing waits for them.
    running: HashMap<String, Run>,
}

enum PendingCall {
    Command(Run),
    /// It asks for more output of the command in this shell.
    Poll(String),
    /// The edit is as the call gives it, where its first and last lines may be only parts of the file's.
    Edit {
        path: String,
        as_asked: Fact,
    },
    Patch(Vec<Fact>),
    Todos,
    Plan,
    Question,
    Delegation(String),
}

impl CopilotTools {
    pub fn of(transcript: &Path) -> Self {
        let database = transcript.with_file_name("session.db");
        Self { database, calls: HashMap::default(), running: HashMap::default() }
    }

    /// Returns what the call itself says, which stands even if no result ever comes.
    pub fn call(&mut self, data: &Value, scene: &Scene) -> Option<Fact> {
        let arguments = &data["arguments"];
        let field = |key: &str| text(&arguments[key]).to_owned();
        let (call, act) = match text(&data["toolName"]) {
            "bash" | "powershell" => (
                PendingCall::Command(Run {
                    command: field("command"),
                    started: scene.time,
                    ..Run::default()
                }),
                None,
            ),
            "read_bash" | "read_powershell" => (PendingCall::Poll(field("shellId")), None),
            "view" | "grep" | "rg" => return Some(Fact::Step(Act::read(&field("path")))),
            "edit" | "create" => {
                let (path, new) = (field("path"), first_text(arguments, &["new_str", "file_text"]));
                (PendingCall::Edit { as_asked: Fact::edited(&path, &field("old_str"), new), path }, None)
            }
            "read_file" => return Some(Fact::Step(Act::read(&field("filePath")))),
            "create_file" | "replace_string_in_file" | "insert_edit_into_file" => {
                (PendingCall::Patch(vec![edit_in_editor(arguments)]), None)
            }
            "multi_replace_string_in_file" => (
                PendingCall::Patch(items(&arguments["replacements"]).iter().map(edit_in_editor).collect()),
                None,
            ),
            "manage_todo_list" if arguments["todoList"].is_array() => {
                return Some(Fact::Step(Act::Todos { items: todos(&arguments["todoList"], "title") }));
            }
            "apply_patch" => {
                let patch = arguments.as_str().unwrap_or(first_text(arguments, &["input", "patch"]));
                (PendingCall::Patch(Fact::of_patch(patch)), None)
            }
            "sql" if field("query").to_lowercase().contains("todos") => (PendingCall::Todos, None),
            "exit_plan_mode" => (PendingCall::Plan, Some(Act::Plan { text: field("summary") })),
            "ask_user" => (PendingCall::Question, Some(Act::Question { text: question(arguments) })),
            "task" => {
                let name = first_text(arguments, &["description", "name", "agent_type"]).to_owned();
                (PendingCall::Delegation(name.clone()), Some(Act::Delegated { name, text: field("prompt") }))
            }
            _ => return None,
        };
        self.calls.insert(text(&data["toolCallId"]).to_owned(), (scene.subagent.clone(), call));
        act.map(Fact::Step)
    }

    pub fn result(&mut self, data: &Value, scene: &Scene) -> Vec<Fact> {
        let call = self.calls.remove(text(&data["toolCallId"])).map(|(_, call)| call);
        let content = text(&data["result"]["content"]);
        if data["success"] != true {
            let refusal =
                Some(text(&data["error"]["message"])).filter(|error| error.starts_with("The user "));
            return Vec::from_iter(refusal.and_then(objection));
        }
        Vec::from_iter(match call {
            Some(PendingCall::Command(run)) => self.finished(run, data),
            Some(PendingCall::Poll(shell)) => {
                self.running.remove(&shell).and_then(|run| self.finished(run, data))
            }
            Some(PendingCall::Edit { path, as_asked }) => match text(&data["result"]["detailedContent"]) {
                diff if diff.contains("\n@@ ") => Some(Fact::patched(&path, diff)),
                _ => Some(as_asked),
            },
            Some(PendingCall::Patch(edits)) => return edits,
            Some(PendingCall::Todos) if scene.subagent.is_empty() => {
                let items = scene.time.and_then(|time| self.todos_at(time).ok());
                items.map(|items| Fact::Step(Act::Todos { items }))
            }
            Some(PendingCall::Plan) if content.starts_with("Plan approved") => {
                Some(Fact::Step(Act::Approved))
            }
            Some(PendingCall::Plan) => {
                return [Fact::Step(Act::Rejected)].into_iter().chain(objection(content)).collect();
            }
            Some(PendingCall::Question) => {
                let answer = content.strip_prefix("User ").and_then(|rest| rest.split_once(':'));
                answer.map(|(_, answer)| Fact::Step(Act::Answer { text: answer.trim().to_owned() }))
            }
            // One in the background reports in its own last message.
            Some(PendingCall::Delegation(name)) if !content.starts_with("Agent started in background") => {
                Some(Fact::Step(Act::Report { name, text: content.to_owned() }))
            }
            _ => {
                let edited = |edit: &Value| Fact::edited(text(&edit["path"]), "", "");
                return items(&data["fileEdits"]).iter().map(edited).collect();
            }
        })
    }

    pub fn is_waiting(&self) -> bool {
        !self.calls.is_empty()
    }

    /// All work has stopped, so no call will get a result.
    pub fn give_up(&mut self) {
        self.calls.clear();
    }

    /// The turn of this subagent is over, or with no name that of the session's agent. Others work on.
    pub fn give_up_for(&mut self, subagent: &str) {
        self.calls.retain(|_, (caller, _)| caller != subagent);
    }

    /// `None` for a command that is still running. The last line of the result is the client's own.
    fn finished(&mut self, run: Run, data: &Value) -> Option<Fact> {
        let content = text(&data["result"]["content"]);
        let (output, trailer) = content.rsplit_once('<').unwrap_or((content, ""));
        let in_trailer = || number_after("exit code ", &trailer[trailer.find("exit code ")?..]);
        if let Some(exit) = data["shellExecution"]["exitCode"].as_i64().or_else(in_trailer) {
            return Some(Fact::Ran(Run { exit: Some(exit), output: output.to_owned(), ..run }));
        }
        let shell = trailer.split_once("shellId: ")?.1.split([' ', '>']).next()?;
        self.running.insert(shell.to_owned(), run);
        None
    }

    /// The table keeps no history, so an earlier turn gets the to-dos that it had, as they stand now.
    fn todos_at(&self, time: Timestamp) -> Result<Vec<Todo>> {
        let database = open_database(&self.database)?;
        let mut query = database.prepare(
            "select title, status from todos where coalesce(unixepoch(created_at), 0) <= ?1 order by rowid",
        )?;
        let todo =
            |row: &rusqlite::Row| Ok(Todo { text: row.get(0)?, status: row.get(1)?, ..Todo::default() });
        Ok(query.query_map([time.as_second()], todo)?.collect::<Result<_, _>>()?)
    }
}

/// An edit as VS Code's tools are given it.
fn edit_in_editor(edit: &Value) -> Fact {
    let new = first_text(edit, &["newString", "content", "code"]);
    Fact::edited(text(&edit["filePath"]), text(&edit["oldString"]), new)
}

/// Options are a list of choices, or in later versions the fields of a form.
fn question(arguments: &Value) -> String {
    let fields = fields(&arguments["requestedSchema"]["properties"]);
    let options =
        items(&arguments["choices"]).iter().chain(fields.flat_map(|(_, field)| items(&field["enum"])));
    let lines = std::iter::once(first_text(arguments, &["question", "message"])).chain(options.map(text));
    lines.collect::<Vec<_>>().join("\n- ")
}

fn objection(refusal: &str) -> Option<Fact> {
    let (_, typed) = refusal.split_once("feedback:")?;
    Some(Fact::Step(Act::Objection { text: typed.trim().to_owned() }))
}
