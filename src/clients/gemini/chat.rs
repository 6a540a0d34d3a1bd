//! The records of a Gemini CLI session. A message's line is written again whenever one of its tool calls moves on,
//! so all that it tells has the message's time.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use sonic_rs::{JsonValueTrait, Value};

use crate::clients::json::{self, first_text, items, number_after, text, words};
use crate::clients::transcript::{
    RecordFormat, Subagent, document, first_line, head_of, read_lines, read_records,
};
use crate::clients::{Back, Fact, Prompt, Reader, Run, Scene};
use crate::event::Act;
use crate::event::details::Ending;

/// What the model is made to answer to the summary that a compressed chat starts with.
const SUMMARY_THANKS: &str = "Got it. Thanks for the additional context";

/// A transcript names its folder only by a hash, but a file beside `chats` may have the path. A subagent's is read through its parent's.
pub fn sessions(file: &Path) -> Result<Vec<Scene>> {
    let folder = || crate::fs::read_text(&file.parent()?.with_file_name(".project_root")).ok()?;
    let mut scene = Scene { folder: folder().unwrap_or_default().trim().to_owned(), ..Scene::default() };
    if scene.folder.is_empty() {
        scene.folder_hash = project_hash(file).unwrap_or_default();
        scene.lacks_folder = !scene.folder_hash.is_empty();
    }
    Ok(Vec::from_iter((first_line(file)?["kind"] != "subagent").then_some(scene)))
}

/// It stands near the start of both forms of transcript.
fn project_hash(file: &Path) -> Option<String> {
    Some(head_of(file, 4096).split_once("\"projectHash\"")?.1.split('"').nth(1)?.to_owned())
}

/// Older versions keep a session as one object, with its lines in `messages`.
pub fn open(file: &Path, _session: &str, start: u64) -> Result<Box<dyn Reader>> {
    let mut chat = Chat { file: file.to_owned(), ..Chat::default() };
    if file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")) {
        let head = document(file)?;
        let messages = head.iter().flat_map(|head| items(&head["messages"])).cloned().map(Some);
        return Ok(read_records(chat, [head.clone()].into_iter().chain(messages).collect()));
    }
    chat.begin(&first_line(file)?);
    read_lines(chat, file, start)
}

#[derive(Default)]
struct Chat {
    file: PathBuf,
    session: String,
    is_subagent: bool,
    restart: Option<Restart>,
    /// The name of each subagent by its id, which is empty while it is at work.
    subagents: BTreeMap<String, String>,
}

/// The chat starts anew after compression, with the summary as a prompt and then copies of the latest messages. It
/// also starts anew when it is resumed, so only the line after a prompt tells whether the user typed it.
#[derive(Default)]
struct Restart {
    prompt: Option<Prompt>,
}

impl RecordFormat for Chat {
    fn read(&mut self, line: &Value, scene: &mut Scene) -> Option<Vec<Fact>> {
        if line["projectHash"].is_str() {
            json::update(&mut scene.session, &line["sessionId"]);
            self.begin(line);
            return Some(Vec::new());
        }
        // A real reply is plain text.
        let is_made_up = line["type"] == "gemini" && line["content"].is_array();
        if let Some(restart) = &mut self.restart
            && (is_made_up || line["type"] == "user")
        {
            scene.time = json::time(&line["timestamp"]);
            let before = std::mem::replace(&mut restart.prompt, prompt(line));
            let is_thanks = is_made_up && words(&line["content"]).starts_with(SUMMARY_THANKS);
            let summary = if is_thanks { before } else { None };
            return Some(Vec::from_iter(
                summary.map(|summary| Fact::Step(Act::Summary { text: summary.text })),
            ));
        }
        let is_patch = line.get("$patch").is_some();
        let waiting = self.restart.take().and_then(|restart| restart.prompt);
        let typed = if is_patch { None } else { waiting };
        let mut facts = Vec::from_iter(typed.map(Fact::Prompt));
        if let Some(set) = line.get("$set") {
            self.restart = set["sessionId"].is_str().then(Restart::default);
        } else if let Some(message) = line["$rewindTo"].as_str() {
            facts.push(Fact::Rewound(Back::Before(message.to_owned())));
        } else if !is_patch && !is_made_up {
            facts.extend(self.entry(line, scene)?);
        }
        Some(facts)
    }

    fn is_waiting(&self) -> bool {
        self.restart.is_some()
    }

    /// Their transcripts are in a folder that is named after the session. A call names its own only once it returns.
    fn subagents(&self) -> Vec<Subagent> {
        let subagent = |file: PathBuf| {
            let session = file.file_stem()?.to_str()?.to_owned();
            let name = self.subagents.get(&session).or(self.subagents.get(""))?.clone();
            file.is_file().then_some(Subagent { name, file, session })
        };
        crate::fs::children(&self.file.with_file_name(&self.session))
            .into_iter()
            .filter_map(subagent)
            .collect()
    }
}

impl Chat {
    fn begin(&mut self, head: &Value) {
        json::update(&mut self.session, &head["sessionId"]);
        self.is_subagent = head["kind"] == "subagent";
    }

    fn entry(&mut self, line: &Value, scene: &mut Scene) -> Option<Vec<Fact>> {
        if !line["id"].is_str() {
            return None;
        }
        let content = line.get("content")?;
        scene.time = json::time(&line["timestamp"]);
        Some(match line["type"].as_str()? {
            "user" => Vec::from_iter(
                prompt(line).map(|prompt| Fact::Prompt(Prompt { is_scripted: self.is_subagent, ..prompt })),
            ),
            "gemini" => self.message(line),
            "info" if text(content).starts_with("Request cancelled") => {
                vec![Fact::ended(Ending::Interrupted)]
            }
            "error" if text(content).contains("API Error") => vec![Fact::failure(text(content))],
            _ => Vec::new(),
        })
    }

    /// A subagent never ends by speaking: it calls a tool with its report, which its parent's transcript has.
    fn message(&mut self, line: &Value) -> Vec<Fact> {
        let calls = items(&line["toolCalls"]);
        let then =
            if calls.is_empty() && !self.is_subagent { Fact::ended(Ending::Answered) } else { Fact::WORKING };
        let mut facts = Vec::from_iter(model_call(line));
        facts.extend([Fact::said(text(&line["content"])), then]);
        facts.extend(calls.iter().flat_map(|call| self.tool_use(call, line)));
        facts
    }

    fn tool_use(&mut self, call: &Value, message: &Value) -> Vec<Fact> {
        let arguments = &call["args"];
        let output = first_text(&call["result"][0]["functionResponse"]["response"], &["output", "error"]);
        let path = text(&arguments["file_path"]);
        match text(&call["name"]) {
            "run_shell_command" => Vec::from_iter(run(call, output, message).map(Fact::Ran)),
            "ask_user" => dialog(&arguments["questions"], output),
            "exit_plan_mode" => verdict(output),
            // Older versions have a tool for each kind of subagent.
            tool if arguments["agent_name"].is_str() || output.starts_with("Subagent '") => {
                let name = arguments["agent_name"].as_str().unwrap_or(tool).to_owned();
                self.subagents.remove("");
                self.subagents.insert(text(&call["agentId"]).to_owned(), name.clone());
                let task = first_text(arguments, &["prompt", "objective", "request", "question"]).to_owned();
                let report = Act::Report { name: name.clone(), text: report(output) };
                vec![Fact::Step(Act::Delegated { name, text: task }), Fact::Step(report)]
            }
            _ if call["status"] != "success" => Vec::new(),
            "read_file" | "read_many_files" | "grep_search" | "search_file_content" => {
                let one = first_text(arguments, &["file_path", "absolute_path", "dir_path", "path"]);
                let many = ["include", "paths"].iter().flat_map(|key| items(&arguments[key])).map(text);
                many.chain([one]).map(|path| Fact::Step(Act::read(path))).collect()
            }
            "write_file" if is_plan(path) => {
                vec![Fact::Step(Act::Plan { text: text(&arguments["content"]).to_owned() })]
            }
            "replace" | "write_file" => vec![match call["resultDisplay"]["fileDiff"].as_str() {
                Some(diff) => Fact::patched(path, diff),
                None => Fact::edited(
                    path,
                    text(&arguments["old_string"]),
                    first_text(arguments, &["new_string", "content"]),
                ),
            }],
            "write_todos" => {
                vec![Fact::Step(Act::Todos { items: json::todos(&arguments["todos"], "description") })]
            }
            _ => Vec::new(),
        }
    }
}

fn prompt(line: &Value) -> Option<Prompt> {
    let is_result = items(&line["content"]).iter().any(|part| part["functionResponse"].is_object());
    (line["type"] == "user" && !is_result).then(|| Prompt {
        text: words(line.get("displayContent").unwrap_or(&line["content"])),
        id: text(&line["id"]).to_owned(),
        ..Prompt::default()
    })
}

/// Its input leaves out the tools' results, and its output the reasoning.
fn model_call(message: &Value) -> Option<Fact> {
    let [input, tool, output, thoughts, cached] =
        ["input", "tool", "output", "thoughts", "cached"].map(|key| json::count(&message["tokens"][key]));
    let tokens = [input.saturating_add(tool), output.saturating_add(thoughts), cached, 0];
    let id = text(&message["id"]).to_owned();
    message["tokens"].is_object().then(|| Fact::model_call(id, text(&message["model"]), tokens))
}

/// `None` for a command that goes on, or was cancelled or timed out, whose result is worded otherwise.
fn run(call: &Value, labelled: &str, message: &Value) -> Option<Run> {
    let arguments = &call["args"];
    if arguments["is_background"] == true {
        return None;
    }
    let (_, output) = labelled.split_once("Output: ")?;
    let mut after_output = ["\nExit Code: ", "\nProcess Group PGID: ", "\n</untrusted_context>"].iter();
    // The status follows the output, and is left out when it is 0.
    let exit = labelled.lines().rev().find_map(|line| number_after("Exit Code: ", line));
    Some(Run {
        command: text(&arguments["command"]).to_owned(),
        exit: Some(exit.or((call["status"] == "success").then_some(0))?),
        output: after_output
            .find_map(|label| output.rsplit_once(label))
            .map_or(output, |(output, _)| output)
            .to_owned(),
        folder: first_text(arguments, &["dir_path", "directory"]).to_owned(),
        started: json::time(&message["timestamp"]),
        finished: json::time(&call["timestamp"]),
    })
}

fn dialog(questions: &Value, output: &str) -> Vec<Fact> {
    let reply = json::parse(output.as_bytes()).unwrap_or_default();
    let answer = |number: usize| reply["answers"][&number.to_string()].as_str();
    let answers: Vec<_> = (0..items(questions).len()).filter_map(answer).collect();
    vec![Fact::Step(json::questions(questions)), Fact::Step(Act::Answer { text: answers.join("\n") })]
}

/// A plan is a file in the client's own folder.
fn is_plan(path: &str) -> bool {
    let path = path.replace('\\', "/");
    path.contains("/.gemini/tmp/") && path.contains("/plans/")
}

fn verdict(output: &str) -> Vec<Fact> {
    if output.starts_with("Plan approved.") {
        return vec![Fact::Step(Act::Approved)];
    }
    let Some(rest) = output.strip_prefix("Plan rejected. ") else { return Vec::new() };
    let feedback =
        rest.strip_prefix("User feedback: ").and_then(|rest| rest.split("\nThe plan is stored at").next());
    vec![
        Fact::Step(Act::Rejected),
        Fact::Step(Act::Objection { text: feedback.unwrap_or_default().trim().to_owned() }),
    ]
}

fn report(output: &str) -> String {
    let result = output.split_once("\nResult:\n").unwrap_or_default().1;
    json::parse(result.as_bytes()).unwrap_or_default()["response"].as_str().unwrap_or(result).to_owned()
}
