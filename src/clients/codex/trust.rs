//! Codex skips a hook without a word until the user has trusted it, and again whenever its command changes.

use std::path::Path;

use serde_json::{Value, json};
use toml_edit::{DocumentMut, Item};

use super::{EVENTS, HOOKS, SETTINGS};
use crate::text::{sha256, snake_case};
use crate::{fs, paths};

pub fn has_trusted_our_hooks() -> Option<bool> {
    let file = HOOKS.path().ok()?;
    let hooks: Value =
        jsonc_parser::parse_to_serde_value(&fs::read_text(&file).ok()??, &Default::default()).ok()?;
    let settings: DocumentMut =
        fs::read_text(&SETTINGS.path().ok()?).ok()?.unwrap_or_default().parse().ok()?;
    let states = settings.get("hooks").and_then(|hooks| hooks.get("state")).unwrap_or(&Item::None);
    Some(EVENTS.iter().all(|event| {
        let name = snake_case(event);
        our_handler(&hooks["hooks"][event]).is_none_or(|(place, handler)| {
            trusted_hash(states, &file, &format!(":{name}:{place}"))
                .is_some_and(|hash| fits(hash, &name, handler))
        })
    }))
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

fn trusted_hash<'a>(states: &'a Item, file: &Path, place: &str) -> Option<&'a str> {
    let is_our_file = |named: &str| paths::same(&paths::resolve(Path::new(named)), &paths::resolve(file));
    let (_, state) =
        states.as_table_like()?.iter().find(|(key, _)| key.strip_suffix(place).is_some_and(is_our_file))?;
    state.get("trusted_hash")?.as_str()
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
    let digits = sha256(&hashed.to_string());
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
