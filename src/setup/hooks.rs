//! Which of each client's events call `hook`, and how the client wants that written.

use anyhow::Result;
use serde_json::{Value, json};

use super::draft::Draft;
use super::invocation::{DATA_FLAG, Invocation, Syntax};
use super::json::{END, Json};
use super::language::Language;
use super::step::{Addition, Part, Step, Target};
use super::user_file::{Base, CLAUDE, CODEX, COPILOT, GEMINI};
use crate::sources::agent::{Agent, OPENCODE_PLUGIN};

/// A hook gives up by itself well before this.
const TIMEOUT_SECONDS: u32 = 5;

/// No hook runs for a tool's call, but in Cursor, which has no transcript to read instead.
fn events(agent: Agent) -> &'static [&'static str] {
    match agent {
        Agent::ClaudeCode => &["SessionStart", "UserPromptSubmit", "Stop", "StopFailure", "SessionEnd"],
        Agent::Codex => &["SessionStart", "UserPromptSubmit", "Stop"],
        Agent::Gemini => &["SessionStart", "BeforeAgent", "AfterAgent", "SessionEnd"],
        Agent::Copilot => &["SessionStart", "UserPromptSubmit", "Stop", "SessionEnd"],
        Agent::Cursor => &[
            "sessionStart",
            "beforeSubmitPrompt",
            "postToolUse",
            "postToolUseFailure",
            "afterFileEdit",
            "afterAgentResponse",
            "stop",
        ],
        Agent::Opencode => &[],
    }
}

pub fn step(agent: Agent, run: &Invocation) -> Result<Step> {
    let verb = ["hook", agent.name()];
    // On Windows these two take only a plain command: Codex may give it to `cmd`, and Cursor pipes into it.
    let command = if cfg!(windows) && matches!(agent, Agent::Codex | Agent::Cursor) {
        run.command_line(&verb, Syntax::NATIVE)
    } else {
        run.guarded_command_line(&verb)
    };
    let within = |file, handler| Target::File(file, Box::new(Hooks { agent, handler }));
    let handler = |timeout| json!({ "type": "command", "command": command, "timeout": timeout });
    let target = match agent {
        // There it uses Git Bash or PowerShell, whichever it finds; with `args` it uses neither.
        Agent::ClaudeCode if cfg!(windows) => within(
            CLAUDE.join("settings.json")?,
            json!({ "type": "command", "command": run.program, "args": run.arguments(&verb), "timeout": TIMEOUT_SECONDS }),
        ),
        Agent::ClaudeCode => within(CLAUDE.join("settings.json")?, handler(TIMEOUT_SECONDS)),
        Agent::Codex => within(CODEX.join("hooks.json")?, handler(TIMEOUT_SECONDS)),
        Agent::Gemini => within(GEMINI.join(".gemini/settings.json")?, handler(TIMEOUT_SECONDS * 1000)),
        Agent::Cursor => within(
            Base::Home.join(".cursor/hooks.json")?,
            json!({ "command": command, "timeout": TIMEOUT_SECONDS }),
        ),
        Agent::Copilot => {
            let shell = if cfg!(windows) { "powershell" } else { "bash" };
            let handlers = json!([{ "type": "command", shell: command, "timeoutSec": TIMEOUT_SECONDS }]);
            let hooks: Value = events(agent).iter().map(|&event| (event, handlers.clone())).collect();
            let file = json!({ "version": 1, "hooks": hooks });
            Target::whole_file(COPILOT.join("hooks/office-recorder.json")?, format!("{file:#}\n"), DATA_FLAG)
        }
        Agent::Opencode => {
            let words = json!([vec![run.program.clone()], run.arguments(&verb)].concat());
            let plugin = OPENCODE_PLUGIN.replacen("COMMAND", &words.to_string(), 1);
            Target::whole_file(Base::XDG.join("opencode/plugins/office-recorder.js")?, plugin, DATA_FLAG)
        }
    };
    Ok(Step::new(Part::Hooks, agent.name(), target))
}

/// Our handlers among the user's: `{"hooks": {EVENT: [{"hooks": [HANDLER]}]}}`. Cursor has no groups, and lists
/// an event's handlers directly.
struct Hooks {
    agent: Agent,
    handler: Value,
}

/// One of our handlers in a file.
struct Found {
    place: Vec<String>,
    handler: Value,
    /// Whether its group has no other handler.
    is_alone: bool,
}

impl Found {
    fn place(&self) -> Vec<&str> {
        self.place.iter().map(String::as_str).collect()
    }

    /// A handler in another form is one that the user wrote.
    fn is_from_setup(&self) -> bool {
        let command = self.handler["command"].as_str().unwrap_or_default();
        let has_relative_program =
            ["office-recorder", "~", "$"].iter().any(|start| command.starts_with(start));
        self.handler.to_string().contains(DATA_FLAG) && !has_relative_program
    }
}

impl Hooks {
    fn has_groups(&self) -> bool {
        self.agent != Agent::Cursor
    }

    /// Our handlers of one event.
    fn find(&self, text: &str, event: &str) -> Result<Vec<Found>> {
        let items = Json.get(text, &["hooks", event])?.unwrap_or_default();
        let mut found = Vec::new();
        for (number, item) in items.as_array().into_iter().flatten().enumerate() {
            let place = vec!["hooks".to_owned(), event.to_owned(), number.to_string()];
            if !self.has_groups() {
                found.push(Found { place, handler: item.clone(), is_alone: false });
            } else if let Some(handlers) = item["hooks"].as_array() {
                found.extend(handlers.iter().enumerate().map(|(index, handler)| Found {
                    place: [place.clone(), vec!["hooks".to_owned(), index.to_string()]].concat(),
                    handler: handler.clone(),
                    is_alone: handlers.len() == 1,
                }));
            }
        }
        found.retain(|it| self.calls_us(&it.handler));
        Ok(found)
    }

    fn find_all(&self, text: &str) -> Result<Vec<Found>> {
        let found: Result<Vec<_>> = events(self.agent).iter().map(|event| self.find(text, event)).collect();
        Ok(found?.into_iter().flatten().collect())
    }

    fn calls_us(&self, handler: &Value) -> bool {
        let command = handler["command"].as_str().unwrap_or_default();
        let verb = format!(" hook {}", self.agent.name());
        let is_our_program =
            command.contains("office-recorder") || handler["command"] == self.handler["command"];
        is_our_program && (command.contains(&verb) || handler["args"][0] == "hook")
    }

    fn new_item(&self, event: &str) -> Value {
        let mut handler = self.handler.clone();
        if event.starts_with("postToolUse") {
            handler["matcher"] = "Shell".into();
        }
        if self.has_groups() { json!({ "hooks": [handler] }) } else { handler }
    }

    /// The fields that say what runs. Any other, such as a timeout that the user changed, is left as it is.
    fn command(&self) -> Value {
        json!({ "command": self.handler["command"], "args": self.handler["args"] })
    }
}

impl Addition for Hooks {
    fn put(&self, draft: &mut Draft) -> Result<()> {
        if !self.has_groups() && Json.get(&draft.text, &["version"])?.is_none() {
            Json.set_fields(draft, &[], &json!({ "version": 1 }), true)?;
        }
        for event in events(self.agent) {
            match self.find(&draft.text, event)?.first() {
                Some(found) => {
                    Json.set_fields(draft, &found.place(), &self.command(), !found.is_from_setup())?
                }
                None => Json.add(draft, &["hooks", event, END], &self.new_item(event))?,
            }
        }
        Ok(())
    }

    fn take_out(&self, draft: &mut Draft) -> Result<()> {
        for found in self.find_all(&draft.text)?.iter().rev().filter(|found| found.is_from_setup()) {
            let place = found.place();
            if !Json.restore_fields(draft, &place, &self.command())? {
                Json.remove(draft, if found.is_alone { &place[..3] } else { &place })?;
            }
        }
        let version = json!({ "version": 1 });
        if draft.original.is_new {
            // Hooks that the user has added since then need the version.
            draft.take_note(&["version"]);
            if Json.get(&draft.text, &[])?.as_ref() == Some(&version) {
                Json.remove(draft, &["version"])?;
            }
        }
        Json.restore_fields(draft, &[], &version).map(drop)
    }

    fn is_in(&self, text: &str) -> Result<bool> {
        Ok(!self.find_all(text)?.is_empty())
    }

    fn is_outdated(&self, text: &str, run: &Invocation) -> bool {
        let plain = run.command_line(&["hook", self.agent.name()], Syntax::NATIVE);
        let leads_here = |Found { handler, .. }: &Found| {
            handler["command"] == plain
                || ["command", "args"].iter().all(|key| handler[key] == self.handler[key])
        };
        self.find_all(text).is_ok_and(|found| found.iter().all(leads_here))
    }
}
