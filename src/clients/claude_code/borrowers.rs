//! Other agents that run the hooks in Claude Code's settings. For Devin and Grok we set nothing up and read no
//! transcripts, so a turn has only what the hooks tell.

use sonic_rs::{JsonValueTrait, Value};

use crate::clients::{Call, Client, Occasion, json};
use crate::text::capitalised;

static DEVIN: Client = Client::of_mcp("devin", &[], &[], &[]);
static GROK: Client = Client::of_mcp("grok", &[], &[], &[]);

/// The call of whichever agent has run the hook. A borrower is known by the variable that it sets for hooks.
pub fn call(payload: &Value, own: fn(&Value) -> Option<Call>) -> Option<Call> {
    let is_set = |variable| std::env::var_os(variable).is_some();
    let (borrower, call) = if is_set("GROK_HOOK_EVENT") {
        // It shows its model nothing that a hook prints at the start, so no work must count as handed to it.
        (&GROK, Call::common(&in_common_spelling(payload)).filter(|call| call.occasion != Occasion::Start)?)
    } else if is_set("DEVIN_PROJECT_DIR") {
        (&DEVIN, Call::common(payload)?)
    } else if has_own_hooks(payload) {
        return None;
    } else {
        return own(payload);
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
    let in_snake_case = |key: &str| {
        let spelt = |c: char| if c.is_uppercase() { format!("_{}", c.to_lowercase()) } else { c.to_string() };
        key.chars().map(spelt).collect::<String>()
    };
    let mut common =
        json::object(json::fields(payload).map(|(key, value)| (in_snake_case(key), value.clone())));
    let event: String = json::text(&common["hook_event_name"]).split('_').map(capitalised).collect();
    common["hook_event_name"] = event.as_str().into();
    common
}
