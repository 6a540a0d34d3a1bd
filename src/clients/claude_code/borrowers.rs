//! Other agents that run the hooks in Claude Code's settings. For Devin and Grok we set nothing up and read no
//! transcripts, so a turn has only what the hooks tell.

use sonic_rs::{JsonValueTrait, Value};

use super::messages::is_scripted_entry_point;
use crate::clients::{Call, Client, Occasion, json};
use crate::text::{capitalised, snake_case};

static DEVIN: Client = Client { name: "devin", ..Client::DEFAULT };
static GROK: Client = Client { name: "grok", ..Client::DEFAULT };

/// The call of whichever agent has run the hook. A borrower is known by the variable that it sets for hooks.
pub fn call(payload: &Value) -> Option<Call> {
    let is_set = |variable| std::env::var_os(variable).is_some();
    let (borrower, call) = if is_set("GROK_HOOK_EVENT") {
        // It shows its model nothing that a hook prints at the start, so no work must count as handed to it.
        (&GROK, Call::common(&in_common_spelling(payload)).filter(|call| call.occasion != Occasion::Start)?)
    } else if is_set("DEVIN_PROJECT_DIR") {
        (&DEVIN, Call::common(payload)?)
    } else if has_own_hooks(payload) {
        return None;
    } else {
        let entry_point = std::env::var("CLAUDE_CODE_ENTRYPOINT").unwrap_or_default();
        return Some(Call { is_scripted: is_scripted_entry_point(&entry_point), ..Call::common(payload)? });
    };
    Some(Call { borrower: Some(borrower), transcript: None, ..call })
}

/// Cursor and VS Code's chat run these hooks as well as their own, so their turns would be recorded twice.
fn has_own_hooks(payload: &Value) -> bool {
    let mut path = json::text(&payload["transcript_path"]).split(['/', '\\']);
    !payload["cursor_version"].is_null() || path.any(|part| part.eq_ignore_ascii_case("GitHub.copilot-chat"))
}

/// Grok writes `"hookEventName": "user_prompt_submit"` for `"hook_event_name": "UserPromptSubmit"`.
fn in_common_spelling(payload: &Value) -> Value {
    let mut common = json::object(json::fields(payload).map(|(key, value)| (snake_case(key), value.clone())));
    let event: String = json::text(&common["hook_event_name"]).split('_').map(capitalised).collect();
    common["hook_event_name"] = event.as_str().into();
    common
}
