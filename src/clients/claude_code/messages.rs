//! Messages that Claude Code writes in the user's name. They come from the user, a script, a timer, a subagent, a
//! team member or the client itself.

use sonic_rs::{JsonValueTrait, Value};

use crate::clients::json::{self, first_text, text, words};
use crate::clients::{Fact, Prompt};
use crate::event::Act;

/// How `claude -p` and the GitHub action name themselves. Apps that a person types into have other names.
const SCRIPTED_ENTRY_POINTS: [&str; 2] = ["sdk-cli", "claude-code-github-action"];
const PLAN_OPENING: &str = "Implement the following plan:";
/// Where the client's own instructions begin, after a plan or a summary.
const TRAILERS: [&str; 3] = [
    "\nIf you need specific details from before ",
    "\nPlease continue the conversation from where ",
    "\nContinue the conversation from where ",
];

/// Whom a record is addressed to. Another agent's message is a report to a lead, and a request to a helper.
#[derive(Clone, Copy, PartialEq)]
pub enum Recipient {
    Lead,
    Helper,
}

pub fn is_scripted_entry_point(name: &str) -> bool {
    SCRIPTED_ENTRY_POINTS.contains(&name)
}

/// A message that has a record of its own.
pub fn sent(record: &Value, message: String, recipient: Recipient) -> Vec<Fact> {
    let is_scheduled = record["turnOrigin"] == "scheduled" || record["scheduledTaskId"].is_str();
    if record["isCompactSummary"] == true {
        return vec![Fact::summary(summary(&message))];
    }
    if record["isMeta"] == true && !is_scheduled {
        return Vec::new();
    }
    if message.starts_with("<local-command-std") {
        return Vec::from_iter(after_command(&message));
    }
    let prompt = Prompt {
        text: message,
        // A fork gives its copies a new `promptId`.
        exchange: first_text(record, &["turnPromptId", "promptId"]).to_owned(),
        after: text(&record["parentUuid"]).to_owned(),
        is_scripted: is_scheduled,
        ..Prompt::default()
    };
    by_sender(prompt, record, &record["origin"], recipient)
}

/// A message that came while the agent was at work.
pub fn queued(record: &Value, recipient: Recipient) -> Vec<Fact> {
    let attachment = &record["attachment"];
    let message = words(&attachment["prompt"]);
    match (text(&attachment["type"]), text(&attachment["commandMode"])) {
        ("queued_command", "task-notification") => Vec::from_iter(background_report(&message)),
        ("queued_command", "prompt") if attachment["isMeta"] != true => {
            let prompt = Prompt { text: message, interjects: true, ..Prompt::default() };
            by_sender(prompt, record, &attachment["origin"], recipient)
        }
        _ => Vec::new(),
    }
}

/// A command that the client answers itself is no request, but a goal sets the agent to work.
pub fn after_command(output: &str) -> Option<Fact> {
    (!output.starts_with("<local-command-stdout>Goal set")).then_some(Fact::Retraction)
}

fn by_sender(mut prompt: Prompt, record: &Value, origin: &Value, recipient: Recipient) -> Vec<Fact> {
    text(&record["uuid"]).clone_into(&mut prompt.id);
    let is_typed = origin["kind"] == "human";
    prompt.is_scripted |=
        origin["from"].is_str() || !is_typed && is_scripted_entry_point(text(&record["entrypoint"]));
    let mail = if is_typed { None } else { team_messages(&prompt.text) };
    let mut facts = Vec::new();
    if origin["kind"] == "task-notification" || prompt.text.starts_with("<task-notification>") {
        facts.extend(background_report(&std::mem::take(&mut prompt.text)));
    } else if let Some(mail) = mail {
        prompt.text.clear();
        match recipient {
            Recipient::Lead => facts.extend(mail.into_iter().map(|(name, text)| Fact::report(name, text))),
            Recipient::Helper => {
                prompt.text = mail.into_iter().map(|(_, text)| text).collect::<Vec<_>>().join("\n\n");
                prompt.is_scripted = true;
            }
        }
    }
    // A plan that is approved for a fresh context is the first message there.
    let plan = prompt.text.strip_prefix(PLAN_OPENING).map(|plan| without_trailer(plan).to_owned());
    facts.push(Fact::Prompt(prompt));
    facts.extend(plan.into_iter().flat_map(|text| [Act::Plan { text }, Act::Approved]).map(Fact::Step));
    facts
}

/// The notice that a subagent in the background has finished. That of a command has no result.
pub(in crate::clients) fn background_report(notice: &str) -> Option<Fact> {
    let (head, rest) = notice.split_once("<result>")?;
    let (result, _) = rest.rsplit_once("</result>")?;
    let name = between(head, "<summary>", "</summary>").unwrap_or_default();
    let name =
        name.split_once('"').and_then(|(_, rest)| rest.rsplit_once('"')).map_or(name, |(quoted, _)| quoted);
    let unescaped = |text: &str| {
        let entities = [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&apos;", "'"), ("&amp;", "&")];
        entities.iter().fold(text.to_owned(), |text, (entity, sign)| text.replace(entity, sign))
    };
    Some(Fact::report(unescaped(name), unescaped(result)))
}

/// Each sender's name and words, if the message is a delivery of a team's mail.
fn team_messages(message: &str) -> Option<Vec<(String, String)>> {
    let (opening, mail) = message.split_once("<teammate-message ")?;
    if !opening.trim().is_empty() && !opening.starts_with("Another Claude session") {
        return None;
    }
    let read = |letter: &str| {
        let name = between(letter, "teammate_id=\"", "\"")?;
        let body = between(letter, "\">", "</teammate-message>")?.trim();
        // The team's own signals are JSON. That of a member who has gone idle holds its last reply.
        let signal = json::parse(body.as_bytes()).filter(|signal| signal["type"].is_str());
        let words = signal.as_ref().map_or(body, |signal| text(&signal["result"]));
        (!words.is_empty()).then(|| (name.to_owned(), words.to_owned()))
    };
    Some(mail.split("<teammate-message ").filter_map(read).collect())
}

/// What stands before the heading is the client's preamble, and in older versions the model's thinking.
fn summary(message: &str) -> &str {
    let parts = message.split_once("\nSummary:").or_else(|| message.split_once('\n'));
    without_trailer(parts.map_or(message, |(_, summary)| summary))
}

fn without_trailer(message: &str) -> &str {
    let end = TRAILERS.iter().filter_map(|trailer| message.rfind(trailer)).min();
    message[..end.unwrap_or(message.len())].trim()
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(text.split_once(start)?.1.split_once(end)?.0)
}
