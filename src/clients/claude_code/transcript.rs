//! The records of a Claude Code transcript, be it a session's or a subagent's.

use std::path::{Path, PathBuf};

use anyhow::Result;
use sonic_rs::{JsonValueTrait, Value};

use super::messages::{self, Recipient};
use super::queue::Queue;
use super::tools::ClaudeTools;
use super::{subagents, unread};
use crate::clients::fact::ending_of_error;
use crate::clients::json::{self, first_text, items, text, words};
use crate::clients::transcript::{RecordFormat, read_lines};
use crate::clients::{Fact, Prompt, Reader, Scene, Subagent};
use crate::event::details::Ending;
use crate::event::{Act, ModelCall};

/// What the client itself adds to the result of a search for tools.
const TOOL_LOADED: &str = "Tool loaded.";
const LEAD: &str = "team-lead";

pub fn open(file: &Path, _session: &str, start: u64) -> Result<Box<dyn Reader>> {
    let owner = subagents::is_transcript(file).then(|| subagents::name_of(file).unwrap_or_default());
    read_lines(Transcript { file: file.to_owned(), owner, ..Transcript::default() }, file, start)
}

#[derive(Default)]
struct Transcript {
    file: PathBuf,
    /// The name of the subagent whose transcript it is, if it is not a session's.
    owner: Option<String>,
    tools: ClaudeTools,
    queue: Queue,
    /// Whether the agent has spoken in a turn that has not ended.
    has_spoken: bool,
}

impl RecordFormat for Transcript {
    fn read(&mut self, line: &Value, scene: &mut Scene) -> Option<Vec<Fact>> {
        self.queue.read(line);
        // While a subagent works, some versions repeat its records inside the session's own.
        let is_repeated = line["data"]["type"] == "agent_progress";
        let record = if is_repeated { &line["data"]["message"] } else { line };
        let kind = text(&record["type"]);
        let is_aside = is_repeated || line["isSidechain"] == true;
        let is_parents = self.owner.is_some() && !is_aside;
        if !matches!(kind, "user" | "assistant" | "attachment" | "system") || is_parents {
            return line["sessionId"].is_str().then(Vec::new);
        }
        scene.time = json::time(&record["timestamp"]);
        scene.subagent = self.owner.clone().unwrap_or_default();
        let is_inline = is_aside && self.owner.is_none();
        if is_inline {
            scene.subagent = self.tools.subagent_at_work(text(&line["parentToolUseID"]));
        } else {
            json::update(&mut scene.session, &line["sessionId"]);
            json::update(&mut scene.folder, &line["cwd"]);
            json::update(&mut scene.branch, &line["gitBranch"]);
            if line["teamName"].is_str() && line["agentName"] != LEAD {
                json::update(&mut scene.teammate, &line["agentName"]);
            }
        }
        let recipient =
            if is_aside || !scene.teammate.is_empty() { Recipient::Helper } else { Recipient::Lead };
        let facts = match kind {
            "user" => self.user(record, recipient),
            "assistant" => {
                let mut facts = if is_aside { Vec::new() } else { self.queue.heard_before(record) };
                facts.extend(self.assistant(record, recipient, scene));
                facts
            }
            "attachment" => messages::queued(record, recipient),
            // The client compacts of its own accord only in order to go on.
            _ if record["subtype"] == "compact_boundary" => {
                let goes_on = self.has_spoken && record["compactMetadata"]["trigger"] != "manual";
                Vec::from_iter(goes_on.then_some(Fact::WORKING))
            }
            _ => Vec::from_iter(system(record)),
        };
        let is_boundary = |fact: &Fact| match fact {
            Fact::Prompt(prompt) => !prompt.interjects,
            fact => matches!(fact, Fact::Step(Act::Ended { .. })),
        };
        self.has_spoken |= !is_inline && kind == "assistant";
        if !is_inline && facts.iter().any(is_boundary) {
            self.has_spoken = false;
            self.tools.calls.clear();
            self.queue.clear();
        }
        Some(facts)
    }

    fn trim(&self, line: &mut Vec<u8>) {
        unread::empty_copies_of_files(line, &self.tools.calls);
    }

    fn is_waiting(&self) -> bool {
        !self.tools.calls.is_empty() || !self.queue.is_empty()
    }

    fn subagents(&self) -> Vec<Subagent> {
        subagents::of(&self.file, &self.tools.subagent_ids)
    }
}

impl Transcript {
    fn user(&mut self, record: &Value, recipient: Recipient) -> Vec<Fact> {
        let content = &record["message"]["content"];
        let typed = words(content);
        let results: Vec<_> = items(content).iter().filter(|block| block["type"] == "tool_result").collect();
        let details = &record["toolUseResult"];
        let mut facts: Vec<_> =
            results.iter().flat_map(|result| self.tools.result(result, details)).collect();
        if typed.starts_with("[Request interrupted by user") {
            facts.push(Fact::ended(Ending::Interrupted));
        } else if results.is_empty() {
            facts = messages::sent(record, typed, recipient);
        } else if !typed.is_empty() && typed != TOOL_LOADED && record["isMeta"] != true {
            // The user may add a comment when allowing a tool.
            facts
                .push(Fact::Prompt(Prompt { interjects: true, ..Prompt::new(typed, text(&record["uuid"])) }));
        }
        facts
    }

    fn assistant(&mut self, record: &Value, recipient: Recipient, scene: &Scene) -> Vec<Fact> {
        let message = &record["message"];
        let said = words(&message["content"]);
        if record["isApiErrorMessage"] == true {
            return vec![Fact::failure(&format!("{} {said}", record["error"]))];
        }
        if message["model"] == "<synthetic>" || record["isMeta"] == true {
            return Vec::new();
        }
        let mut facts = Vec::from_iter(model_call(record));
        // Older versions give no reason for any stop, and a thought carries that of the text after it.
        let is_reply = !said.is_empty() && message["stop_reason"] == "end_turn";
        let is_thought = said.is_empty() && message["content"][0]["type"] == "thinking";
        let mut goes_on = is_thought || message["stop_reason"] == "tool_use";
        facts.push(Fact::said(said));
        for call in items(&message["content"]).iter().filter(|block| block["type"] == "tool_use") {
            goes_on = true;
            facts.extend(self.tools.call(call, recipient, scene));
        }
        facts.extend(goes_on.then_some(Fact::WORKING));
        facts.extend((is_reply && !goes_on).then(|| Fact::ended(Ending::Answered)));
        facts
    }
}

/// Each block of a reply has a record of its own, with the tokens so far.
fn model_call(record: &Value) -> Option<Fact> {
    let message = &record["message"];
    let usage = message.get("usage").filter(|usage| usage.is_object())?;
    Some(Fact::Step(Act::Call(ModelCall {
        id: message["id"].as_str().unwrap_or(first_text(record, &["requestId", "uuid"])).to_owned(),
        model: text(&message["model"]).to_owned(),
        input: json::count(&usage["input_tokens"]),
        output: json::count(&usage["output_tokens"]),
        cache_read: json::count(&usage["cache_read_input_tokens"]),
        cache_write: json::count(&usage["cache_creation_input_tokens"]),
        cache_write_1h: json::count(&usage["cache_creation"]["ephemeral_1h_input_tokens"]),
    })))
}

fn system(record: &Value) -> Option<Fact> {
    match text(&record["subtype"]) {
        "stop_hook_summary" | "turn_duration" => Some(Fact::ended(Ending::Answered)),
        // The client is waiting to try again, and people often close it then.
        "api_error" if ending_of_error(&record["error"]["status"].to_string()) == Ending::Limit => {
            Some(Fact::ended(Ending::Limit))
        }
        "local_command" => messages::after_command(text(&record["content"])),
        _ => None,
    }
}
