//! A hook's call: reading its JSON, and the shape of it that most clients have taken from Claude Code.

use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::value::RawValue;
use sonic_rs::{JsonValueTrait, Value};

use super::Client;
use super::fact::Fact;
use super::json::{self, first_text, text};
use crate::event::details::Ending;
use crate::process::{Process, ServerArguments};
use crate::{fs, paths};

const MAX_PAYLOAD_BYTES: u64 = 16 << 20;

#[derive(Default)]
pub struct Call {
    /// The agent that is calling, if it only borrows this client's hooks.
    pub borrower: Option<&'static Client>,
    pub occasion: Occasion,
    /// It means something only for [`Occasion::Start`].
    pub beginning: Beginning,
    pub session: String,
    /// As in `Prompt::exchange`.
    pub exchange: String,
    /// Where the agent works.
    pub folder: PathBuf,
    /// Every root of a workspace, where the client has those.
    pub workspace: Vec<PathBuf>,
    pub transcript: Option<PathBuf>,
    /// What the client waits to be told, which no failure of ours may withhold.
    pub answer: Option<&'static str>,
    /// Whether a program makes this session's requests.
    pub is_scripted: bool,
    /// Whether the client keeps the session open even after [`Occasion::Close`].
    pub stays_open: bool,
    /// How to tell that the caller is a server, and so says little of whether the user still has the session open.
    pub server: ServerArguments,
}

#[derive(Debug, Default, PartialEq)]
pub enum Occasion {
    /// A session begins, and is to be given the brief.
    #[default]
    Start,
    Prompt(String),
    /// What the agent has said or done, or how its turn ended.
    Progress(Progress),
    /// The client asks the user whether a tool may run.
    Permission,
    /// The session is over, perhaps for a known reason.
    Close(Option<Ending>),
}

/// Why a session starts.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Beginning {
    /// For all that the client says, it is a new conversation.
    #[default]
    New,
    /// The user has cleared the conversation.
    Cleared,
    /// The conversation goes on after a compaction, a resume or a fork.
    Resumed,
}

#[derive(Debug, Default, PartialEq)]
pub struct Progress {
    pub facts: Vec<Fact>,
    /// The prompt that it answers, where the client repeats that.
    pub prompt: String,
    /// The agent had stopped, and another hook made it go on.
    pub is_continued: bool,
}

/// Returns once the JSON is complete, whether or not the client closes its end.
pub fn read_payload(input: impl Read) -> Result<Value> {
    let input = BufReader::new(fs::decoder().build(input.take(MAX_PAYLOAD_BYTES)));
    let raw = Box::<RawValue>::deserialize(&mut serde_json::Deserializer::from_reader(input));
    let payload = raw.ok().and_then(|raw| json::parse(raw.get().as_bytes()));
    payload.filter(|payload| payload.is_object()).context("the input is not a hook's JSON of at most 16 MB")
}

impl Call {
    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        self.workspace.iter().chain([&self.folder]).map(PathBuf::as_path)
    }

    /// For a client that shows only by one of these words on its command line that a program is using it.
    pub(super) fn scripted_by(self, words: &[&str]) -> Self {
        Self { is_scripted: Process::caller_was_given(words, self.server), ..self }
    }

    /// `None` for a call that is none of our business.
    pub(super) fn common(payload: &Value) -> Option<Self> {
        let occasion = match text(&payload["hook_event_name"]) {
            "SessionStart" => Occasion::Start,
            "UserPromptSubmit" => Occasion::Prompt(text(&payload["prompt"]).to_owned()),
            "Stop" => {
                let reply = Fact::said(text(&payload["last_assistant_message"]).to_owned());
                Occasion::progress(payload, vec![reply, Fact::ended(Ending::Answered)])
            }
            "StopFailure" => {
                let error = format!("{} {}", payload["error"], payload["last_assistant_message"]);
                Occasion::progress(payload, vec![Fact::failure(&error)])
            }
            "Interrupt" => Occasion::progress(payload, vec![Fact::ended(Ending::Interrupted)]),
            "PermissionRequest" => Occasion::Permission,
            "Notification" if payload["notification_type"] == "permission_prompt" => Occasion::Permission,
            "SessionEnd" => Occasion::Close(None),
            _ => return None,
        };
        Self::on(occasion, payload)
    }

    /// Takes all but the occasion from the usual fields.
    pub(super) fn on(occasion: Occasion, payload: &Value) -> Option<Self> {
        // A subagent's prompts are another agent's, but it is the user whom it asks for a permission.
        let is_subagents = !text(&payload["agent_id"]).is_empty() && occasion != Occasion::Permission;
        if is_subagents {
            return None;
        }
        let transcript = Some(text(&payload["transcript_path"])).filter(|path| !path.is_empty());
        Some(Self {
            occasion,
            beginning: match text(&payload["source"]) {
                "clear" => Beginning::Cleared,
                "compact" | "resume" | "fork" | "branch" => Beginning::Resumed,
                _ => Beginning::New,
            },
            session: first_text(payload, &["session_id", "sessionId"]).to_owned(),
            exchange: first_text(payload, &["prompt_id", "turn_id"]).to_owned(),
            // Without `cwd` this is our own folder: clients start a hook where the agent works.
            folder: paths::absolute(Path::new(text(&payload["cwd"]))),
            transcript: transcript.map(|path| paths::absolute(Path::new(path))),
            ..Self::default()
        })
    }
}

impl Occasion {
    pub(super) fn progress(payload: &Value, facts: Vec<Fact>) -> Self {
        let prompt = text(&payload["prompt"]).to_owned();
        Self::Progress(Progress { facts, prompt, is_continued: payload["stop_hook_active"] == true })
    }
}
