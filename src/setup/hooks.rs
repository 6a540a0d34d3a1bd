//! Our hooks in a client's settings.

use anyhow::Result;
use serde_json::{Value, json};

use super::draft::{Draft, Language};
use super::invocation::{DATA_FLAG, Invocation, Syntax};
use super::json::{END, Json};
use super::step::{Addition, SetupPart, SetupStep, StepState, StepTarget};
use crate::clients::{Client, HookCommand, HookFile, Review};

const SHARED_KEY: &str = "hooks";

/// `None` for a client whose turns are not recorded.
pub fn step(client: &Client, run: &Invocation) -> Result<Option<SetupStep>> {
    let Some(hooks) = &client.hooks else { return Ok(None) };
    let verb = ["hook", client.name];
    let command = HookCommand {
        program: run.program.clone(),
        arguments: run.arguments(&verb),
        plain: run.command_line(&verb, Syntax::NATIVE),
        guarded: run.guarded_command_line(&verb),
    };
    let among_others =
        |key, has_groups, events: &[&'static str], handler: fn(&HookCommand, &str) -> Value| {
            let handlers = events.iter().map(|&event| (event, handler(&command, event))).collect();
            let ours =
                Handlers { client: client.name, key, has_groups, handlers, plain: command.plain.clone() };
            hooks.file.path().map(|file| StepTarget::File(file, Box::new(ours)))
        };
    let target = match hooks.form {
        HookFile::Own(text) => StepTarget::whole_file(hooks.file.path()?, text(&command), DATA_FLAG, run),
        HookFile::PlugIn(script) => {
            StepTarget::whole_file(hooks.file.path()?, command.in_script(script), DATA_FLAG, run)
        }
        HookFile::Grouped(events, handler) => among_others(SHARED_KEY, true, events, handler)?,
        HookFile::Flat(events, handler) => among_others(SHARED_KEY, false, events, handler)?,
        HookFile::Named(events, handler) => among_others("office-recorder", false, events, handler)?,
    };
    Ok(Some(SetupStep::new(SetupPart::Hooks, client.name, target)))
}

/// What the user must do before the hooks of this step run.
pub fn review(step: &SetupStep) -> Option<&'static Review> {
    if step.part != SetupPart::Hooks {
        return None;
    }
    Client::named(step.owner)?.hooks.as_ref()?.review.as_ref()
}

/// Our handler of each event, in a file that has the user's too.
struct Handlers {
    client: &'static str,
    /// The top-level key that holds the events.
    key: &'static str,
    has_groups: bool,
    handlers: Vec<(&'static str, Value)>,
    /// The command line as earlier versions wrote it.
    plain: String,
}

/// One of our handlers in a file.
struct InstalledHandler {
    place: Vec<String>,
    handler: Value,
    /// Whether its group has no other handler.
    is_alone: bool,
}

impl InstalledHandler {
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

impl Handlers {
    /// Our handlers of one event.
    fn find(&self, text: &str, event: &str) -> Result<Vec<InstalledHandler>> {
        let items = Json.get(text, &[self.key, event])?.unwrap_or_default();
        let mut found = Vec::new();
        for (number, item) in items.as_array().into_iter().flatten().enumerate() {
            let place = vec![self.key.to_owned(), event.to_owned(), number.to_string()];
            if !self.has_groups {
                found.push(InstalledHandler { place, handler: item.clone(), is_alone: false });
            } else if let Some(handlers) = item["hooks"].as_array() {
                found.extend(handlers.iter().enumerate().map(|(index, handler)| InstalledHandler {
                    place: [place.clone(), vec!["hooks".to_owned(), index.to_string()]].concat(),
                    handler: handler.clone(),
                    is_alone: handlers.len() == 1,
                }));
            }
        }
        found.retain(|it| self.calls_us(&it.handler));
        Ok(found)
    }

    fn find_all(&self, text: &str) -> Result<Vec<InstalledHandler>> {
        let found: Result<Vec<_>> = self.handlers.iter().map(|(event, _)| self.find(text, event)).collect();
        Ok(found?.into_iter().flatten().collect())
    }

    fn calls_us(&self, handler: &Value) -> bool {
        let command = handler["command"].as_str().unwrap_or_default();
        let verb = format!(" hook {}", self.client);
        let is_our_program =
            command.contains("office-recorder") || handler["command"] == self.command()["command"];
        is_our_program && (command.contains(&verb) || handler["args"][0] == "hook")
    }

    /// The fields that say what runs. Any other, such as a timeout that the user changed, is left as it is.
    fn command(&self) -> Value {
        let (_, handler) = &self.handlers[0];
        json!({ "command": handler["command"], "args": handler["args"] })
    }
}

impl Addition for Handlers {
    fn put(&self, draft: &mut Draft) -> Result<()> {
        if self.key == SHARED_KEY && !self.has_groups && Json.get(&draft.text, &["version"])?.is_none() {
            Json.set_fields(draft, &[], &json!({ "version": 1 }), true)?;
        }
        for (event, handler) in &self.handlers {
            match self.find(&draft.text, event)?.first() {
                Some(found) => {
                    Json.set_fields(draft, &found.place(), &self.command(), !found.is_from_setup())?
                }
                None if self.has_groups => {
                    Json.add(draft, &[self.key, event, END], &json!({ "hooks": [handler] }))?
                }
                None => Json.add(draft, &[self.key, event, END], handler)?,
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

    fn state_in(&self, text: &str) -> Result<StepState> {
        let leads_here = |InstalledHandler { handler, .. }: &InstalledHandler| {
            handler["command"] == self.plain
                || ["command", "args"].iter().all(|key| handler[key] == self.command()[key])
        };
        let found = self.find_all(text)?;
        Ok(StepState::of(!found.is_empty(), found.iter().all(leads_here)))
    }
}
