//! Our server in a client's list of servers, and leave for its tools to run without a prompt.

use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use super::SERVER;
use super::draft::{Draft, Language};
use super::invocation::DATA_FLAG;
use super::json::{END, Json};
use super::step::{Addition, StepState};

pub struct ServerEntry {
    pub language: &'static dyn Language,
    /// The top-level key that lists servers.
    pub list: &'static str,
    pub fields: Value,
}

impl ServerEntry {
    fn place(&self) -> [&'static str; 2] {
        [self.list, SERVER]
    }

    fn entry(&self, text: &str) -> Result<Option<Value>> {
        self.language.get(text, &self.place())
    }
}

/// The program and its arguments, which some clients keep in one list.
fn words(entry: &Value) -> Vec<&str> {
    let lists = [&entry["command"], &entry["args"]]
        .map(|field| field.as_array().map_or(std::slice::from_ref(field), Vec::as_slice));
    lists.into_iter().flatten().filter_map(Value::as_str).collect()
}

/// Every version of `setup` has written this form. An entry in another is the user's own.
fn is_from_setup(entry: &Value) -> bool {
    matches!(words(entry)[..], [program, "mcp", DATA_FLAG, ..] if Path::new(program).is_absolute())
}

impl Addition for ServerEntry {
    fn put(&self, draft: &mut Draft) -> Result<()> {
        match self.entry(&draft.text)? {
            Some(entry) => {
                self.language.set_fields(draft, &self.place(), &self.fields, !is_from_setup(&entry))
            }
            None => self.language.add(draft, &self.place(), &self.fields),
        }
    }

    fn take_out(&self, draft: &mut Draft) -> Result<()> {
        if self.entry(&draft.text)?.is_some_and(|entry| is_from_setup(&entry))
            && !self.language.restore_fields(draft, &self.place(), &self.fields)?
        {
            self.language.remove(draft, &self.place())?;
        }
        Ok(())
    }

    fn state_in(&self, text: &str) -> Result<StepState> {
        let Some(entry) = self.entry(text)? else { return Ok(StepState::Absent) };
        Ok(StepState::Different(words(&entry).first().map(|&program| program.to_owned())))
    }
}

/// Leave that is given by fields of the server's entry, as in Gemini CLI and Codex.
pub struct TrustedServer {
    pub server: ServerEntry,
    pub fields: Value,
}

impl Addition for TrustedServer {
    fn put(&self, draft: &mut Draft) -> Result<()> {
        if self.server.entry(&draft.text)?.is_none() {
            self.server.put(draft)?;
        }
        self.server.language.set_fields(draft, &self.server.place(), &self.fields, true)
    }

    fn take_out(&self, draft: &mut Draft) -> Result<()> {
        if self.server.entry(&draft.text)?.is_some() {
            self.server.language.restore_fields(draft, &self.server.place(), &self.fields)?;
        }
        Ok(())
    }
}

/// Claude Code's rule in `permissions.allow`, which covers every tool of a server.
pub struct AllowRule;

const RULES: [&str; 2] = ["permissions", "allow"];

fn rule() -> String {
    format!("mcp__{SERVER}")
}

fn rules(text: &str) -> Result<Vec<Value>> {
    Ok(Json.get(text, &RULES)?.and_then(|rules| rules.as_array().cloned()).unwrap_or_default())
}

impl Addition for AllowRule {
    fn put(&self, draft: &mut Draft) -> Result<()> {
        if !rules(&draft.text)?.contains(&rule().into()) {
            Json.add(draft, &[&RULES[..], &[END]].concat(), &rule().into())?;
            draft.note(&[&rule()], None);
        }
        Ok(())
    }

    fn take_out(&self, draft: &mut Draft) -> Result<()> {
        let rules = rules(&draft.text)?;
        let Some(index) = rules.iter().rposition(|listed| *listed == rule()) else { return Ok(()) };
        // The user's own rule looks just the same. With no record, it is ours only where `setup` would have put it.
        let is_guessed_ours = draft.original.is_guessed && index == rules.len() - 1;
        if draft.take_note(&[&rule()]).is_some() || is_guessed_ours {
            Json.remove(draft, &[&RULES[..], &[&index.to_string()]].concat())?;
        }
        Ok(())
    }
}
