//! Hooks that are in place and still tell nothing: Codex does not trust them, or a transcript has changed its form.

use std::path::Path;

use serde_json::{Value, json};

use super::Finding;
use crate::fs::{self, Stamp};
use crate::paths;
use crate::setup::language::Language;
use crate::setup::toml::Toml;
use crate::setup::user_file::CODEX;
use crate::setup::{Part, Step};
use crate::sources::agent::{Agent, Bookmark};
use crate::store::Store;

/// Each of our events in `hooks.json`, and its name in `config.toml`.
const CODEX_EVENTS: [(&str, &str); 3] =
    [("SessionStart", "session_start"), ("UserPromptSubmit", "user_prompt_submit"), ("Stop", "stop")];

/// Looks at each client's latest session, so that the finding goes once a newer one makes sense.
pub fn examine_transcripts(store: &Store) -> Vec<Finding> {
    let mut bookmarks = Bookmark::all(store);
    bookmarks.sort_by_cached_key(|(file, _)| Stamp::of(file).map(|stamp| stamp.age()));
    let mut findings = Vec::new();
    for agent in Agent::ALL {
        let mut sessions =
            bookmarks.iter().map(|(_, bookmark)| bookmark).filter(|bookmark| bookmark.agent == agent);
        let latest = sessions.find(|bookmark| bookmark.has_been_read());
        if let Some(transcript) =
            latest.filter(|latest| latest.is_puzzling).and_then(|it| it.transcript.as_ref())
        {
            let detail = format!(
                "its transcripts have stopped making sense, so its commands, edits and to-dos are not recorded: {}",
                paths::display(transcript)
            );
            let fix = "update Office Recorder, and report the client's version if that does not help";
            findings.push(Finding::note(agent.name(), detail, fix));
        }
    }
    findings
}

/// Codex skips a hook without a word until the user has trusted it, and again whenever its command changes.
pub fn untrusted_hooks(step: &Step) -> Option<Finding> {
    if step.part != Part::Hooks || step.owner != Agent::Codex.name() {
        return None;
    }
    let file = CODEX.join("hooks.json").ok()?;
    let hooks: Value =
        jsonc_parser::parse_to_serde_value(&fs::read_text(&file).ok()??, &Default::default()).ok()?;
    let settings = fs::read_text(&CODEX.join("config.toml").ok()?).ok()?.unwrap_or_default();
    let states = Toml.get(&settings, &["hooks", "state"]).ok()?.unwrap_or_default();
    let is_trusted = |(event, name): &(&str, &str)| {
        our_handler(&hooks["hooks"][event]).is_none_or(|(place, handler)| {
            trusted_hash(&states, &file, &format!(":{name}:{place}"))
                .is_some_and(|hash| fits(hash, name, handler))
        })
    };
    let detail = format!("Codex has not trusted the hooks in {}, so it runs none of them", step.place());
    let fix = "start codex, review the hooks and trust them; in a running Codex, type /hooks";
    (!CODEX_EVENTS.iter().all(is_trusted)).then(|| Finding::note(step.owner, detail, fix))
}

/// Our handler of an event, and its place as Codex writes it: `GROUP:INDEX`.
fn our_handler(groups: &Value) -> Option<(String, &Value)> {
    for (number, group) in groups.as_array()?.iter().enumerate() {
        for (index, handler) in group["hooks"].as_array().into_iter().flatten().enumerate() {
            if handler["command"].as_str().is_some_and(|command| command.contains(" hook codex")) {
                return Some((format!("{number}:{index}"), handler));
            }
        }
    }
    None
}

fn trusted_hash<'a>(states: &'a Value, file: &Path, place: &str) -> Option<&'a str> {
    let is_our_file = |named: &str| paths::same(&paths::resolve(Path::new(named)), &paths::resolve(file));
    let (_, state) =
        states.as_object()?.iter().find(|(key, _)| key.strip_suffix(place).is_some_and(is_our_file))?;
    state["trusted_hash"].as_str()
}

/// Codex hashes the handler as compact JSON with sorted keys. Where it may hash more than we know of, or in
/// another way, it is believed.
fn fits(hash: &str, event: &str, handler: &Value) -> bool {
    const FIELDS: usize = 3;
    let is_as_we_wrote = handler.as_object().is_some_and(|fields| fields.len() == FIELDS);
    let hashed = json!({
        "event_name": event,
        "hooks": [{ "async": false, "command": handler["command"], "timeout": handler["timeout"], "type": "command" }],
    });
    let digits: String = hmac_sha256::Hash::hash(hashed.to_string().as_bytes())
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect();
    let trusted =
        hash.strip_prefix("sha256:").filter(|trusted| trusted.len() == digits.len() && is_as_we_wrote);
    trusted.is_none_or(|trusted| trusted == digits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hash_that_codex_wrote_fits_only_its_command() {
        let hash = "sha256:0b24abf75eb6887de220fd560c4774ac01a853f4e16d722f0dbc2c83f5dba057";
        let handler = |program: &str| {
            let command = format!("{program} hook codex --data-dir /home/dev/.office-recorder");
            json!({ "type": "command", "command": command, "timeout": 5 })
        };
        assert!(fits(hash, "session_start", &handler("/home/dev/.local/bin/office-recorder")));
        assert!(!fits(hash, "session_start", &handler("/usr/bin/office-recorder")));
    }
}
