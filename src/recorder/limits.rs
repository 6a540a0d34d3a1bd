//! The size of an event. A manual one past a limit is refused; an automatic one is cut to fit.

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::event::{Event, MAX_FIELD_BYTES, MAX_NESTING, Wording};
use crate::text::{keep_ends, shorten};

/// For `type`, `project`, `path` and the like.
const MAX_LABEL_BYTES: usize = 4096;
/// How many characters are kept of each end of a long title.
const TITLE_END: usize = 500;

pub(super) fn check(event: &Event) -> Result<()> {
    ensure!(
        event.text.as_ref().is_none_or(|text| text.len() <= MAX_FIELD_BYTES),
        "text is longer than 64 KB; record a summary"
    );
    ensure!(nesting(&event.metadata) <= MAX_NESTING, "metadata is nested more than {MAX_NESTING} deep");
    ensure!(
        event.metadata.to_string().len() <= MAX_FIELD_BYTES,
        "metadata is larger than 64 KB; record a summary"
    );
    for (name, label) in
        [("type", Some(&event.type_name)), ("project", event.project.as_ref()), ("path", event.path.as_ref())]
    {
        ensure!(label.is_none_or(|label| label.len() <= MAX_LABEL_BYTES), "{name} is longer than 4 KB");
    }
    Ok(())
}

pub(super) fn bound(event: &mut Event) {
    let labels = [&mut event.project, &mut event.branch, &mut event.worktree, &mut event.path];
    labels.into_iter().flatten().chain([&mut event.machine]).for_each(|label| cut(label, MAX_LABEL_BYTES));
    if event.kind().wording() == Wording::Title {
        event.text = event.text.as_deref().map(|title| keep_ends(title, TITLE_END));
    }
    if !event.is_manual() {
        event.text.iter_mut().for_each(|text| cut(text, MAX_FIELD_BYTES));
        let entries = event.metadata.as_object_mut().into_iter().flat_map(|entries| entries.values_mut());
        entries.for_each(bound_entry);
    }
}

/// A source's metadata has few entries that can be large, so each gets a share of the limit.
fn bound_entry(value: &mut Value) {
    const MAX_ENTRY_BYTES: usize = MAX_FIELD_BYTES / 8;
    let mut room = MAX_ENTRY_BYTES;
    let mut fits = |bytes: usize| {
        room = room.saturating_sub(bytes + ",".len());
        room > 0
    };
    match value {
        Value::String(text) => cut(text, MAX_ENTRY_BYTES),
        Value::Array(items) => items.retain(|item| fits(item.to_string().len())),
        Value::Object(entries) => entries.retain(|key, item| fits(key.len() + item.to_string().len())),
        _ => {}
    }
}

fn cut(text: &mut String, max_bytes: usize) {
    if text.len() > max_bytes {
        *text = shorten(text, max_bytes).into_owned();
    }
}

fn nesting(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(nesting).max().unwrap_or(0),
        Value::Object(entries) => 1 + entries.values().map(nesting).max().unwrap_or(0),
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::event::Kind;

    #[test]
    fn a_long_title_keeps_both_ends() {
        let mut event = Event::new(Kind::WindowFocus).with_text(format!("a{}z", "é".repeat(90_000)));
        bound(&mut event);
        let title = event.text.unwrap();
        assert!(title.starts_with("aé") && title.ends_with("éz"), "{title}");
        assert_eq!(title.chars().count(), 2 * TITLE_END + 1);
    }

    #[test]
    fn objects_in_a_list_count_by_their_real_size() {
        let todos = vec![json!({"text": "x".repeat(1000), "status": "pending"}); 500];
        let mut event = Event { metadata: json!({"todos": todos}), ..Event::new(Kind::AgentTurn) };
        bound(&mut event);
        assert_eq!(event.metadata["todos"].as_array().unwrap().len(), 7);
    }
}
