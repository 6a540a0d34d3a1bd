//! The events of a Copilot CLI session. Its subagents' stand among its own.

use std::path::{Path, PathBuf};

use foldhash::HashMap;
use sonic_rs::{JsonValueTrait, Value};

use super::tools::CopilotTools;
use crate::clients::json::{self, items, text};
use crate::clients::transcript::RecordFormat;
use crate::clients::{Fact, Prompt, Scene};
use crate::event::Act;
use crate::event::details::Ending;

pub struct CopilotTranscript {
    file: PathBuf,
    tools: CopilotTools,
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
            self.tools.give_up();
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
                    self.tools.give_up_for(&scene.subagent);
                }
                vec![Fact::Prompt(prompt)]
            }
            // The end of a job in the background wakes an agent that has already replied.
            "system.notification" if subagent.is_none() => {
                vec![Fact::Prompt(Prompt { id: id.to_owned(), ..Prompt::default() })]
            }
            "assistant.message" => {
                let is_reply = items(&data["toolRequests"]).is_empty();
                let then = if is_reply { Fact::ended(Ending::Answered) } else { Fact::WORKING };
                model_call(id, data).into_iter().chain([Fact::said(text(&data["content"])), then]).collect()
            }
            "session.usage_record" => Vec::from_iter(model_call(id, &data["usage"])),
            "session.shutdown" if subagent.is_none() => self.uncounted_input(id, &data["modelMetrics"]),
            "session.task_complete" if data["success"] != false => {
                vec![Fact::said(text(&data["summary"])), Fact::ended(Ending::Answered)]
            }
            "session.compaction_complete" if subagent.is_none() => {
                let summary = Fact::Step(Act::Summary { text: text(&data["summaryContent"]).to_owned() });
                model_call(id, &data["compactionTokensUsed"]).into_iter().chain([summary]).collect()
            }
            "tool.execution_start" => {
                let fact = self.tools.call(data, scene);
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
            "tool.execution_complete" => self.tools.result(data, scene),
            "session.error" => vec![Fact::failure(&data.to_string())],
            "abort" => vec![Fact::ended(Ending::Interrupted)],
            _ => Vec::new(),
        })
    }

    fn is_waiting(&self) -> bool {
        self.tools.is_waiting()
    }
}

impl CopilotTranscript {
    pub fn of(file: &Path) -> Self {
        Self { file: file.to_owned(), tools: CopilotTools::of(file), subagents: HashMap::default() }
    }

    /// Versions that keep no record of each call's usage tell the input only as they shut down, for each model.
    fn uncounted_input(&self, event: &str, metrics: &Value) -> Vec<Fact> {
        let has_records = |all: Vec<u8>| memchr::memmem::find(&all, br#""session.usage_record""#).is_some();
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

fn prompt(id: &str, data: &Value, is_to_subagent: bool) -> Prompt {
    let source = data["source"].as_str().unwrap_or("user");
    let is_scripted = source.starts_with("schedule") || is_to_subagent && source.starts_with("agent");
    // A skill's text and the client's reminders come as messages too, in the middle of a turn.
    let is_request = (source == "user" || is_scripted) && data["isAutopilotContinuation"] != true;
    Prompt {
        text: if is_request { text(&data["content"]) } else { "" }.to_owned(),
        id: id.to_owned(),
        interjects: data["delivery"] == "steering",
        is_scripted,
        ..Prompt::default()
    }
}

/// Older versions count only a call's output, in its message.
fn model_call(event: &str, usage: &Value) -> Option<Fact> {
    let id = usage["apiCallId"].as_str().unwrap_or(event).to_owned();
    usage["outputTokens"].is_u64().then(|| Fact::model_call(id, text(&usage["model"]), tokens(usage)))
}

fn tokens(usage: &Value) -> [u64; 4] {
    ["inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens"].map(|key| json::count(&usage[key]))
}
