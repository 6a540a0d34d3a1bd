//! What a client tells `setup`, `doctor` and `hook`: where its settings are, and how it wants ours written.

use std::path::Path;

use serde_json::{Value, json};

use super::Call;
use crate::paths::KnownPath;

/// A hook gives up by itself well before this.
pub(super) const TIMEOUT_SECONDS: u32 = 5;

pub struct Edition {
    /// It is installed if this is on `PATH`, or if `folder` or one of `lists` shows that.
    pub program: Option<&'static str>,
    pub folder: KnownPath,
    pub is_shown_by: fn(&Path) -> bool,
    /// It reads all of these. We use one that is there already, else the first.
    pub lists: &'static [ServerList],
}

impl Edition {
    pub(super) const fn new(
        program: Option<&'static str>,
        folder: KnownPath,
        lists: &'static [ServerList],
    ) -> Self {
        Self { program, folder, is_shown_by: Path::exists, lists }
    }
}

/// A file that lists MCP servers.
pub struct ServerList(pub KnownPath, pub ListFormat);

/// Each has the top-level key of the list.
#[derive(Clone, Copy)]
pub enum ListFormat {
    /// `{KEY: {NAME: {command, args}}}`
    Plain(&'static str),
    /// The same with `"type": "stdio"`.
    Typed(&'static str),
    /// `{KEY: {NAME: {type: "local", command: [PROGRAM, ARGUMENT...]}}}`
    Local(&'static str),
    /// The plain form, in TOML.
    Toml(&'static str),
}

impl ListFormat {
    pub const COMMON: Self = Self::Plain("mcpServers");
}

/// How our tools are allowed to run without a prompt.
pub enum Permission {
    /// By a rule in `permissions.allow` of this file.
    Rule(KnownPath),
    /// By these fields of our server's entry.
    Fields(fn() -> Value),
}

pub struct Hooks {
    pub file: KnownPath,
    pub form: HookFile,
    /// What a hook's JSON tells. `None` for a call that is none of our business.
    pub call: fn(&sonic_rs::Value) -> Option<Call>,
    /// What a hook prints to give the agent the brief.
    pub envelope: fn(&str) -> String,
    /// How many bytes of that it passes on whole, where it has a limit.
    pub context_bytes: Option<usize>,
    /// Whether it may start a session only after its first prompt, which is then on record already.
    pub starts_late: bool,
    pub review: Option<Review>,
}

impl Hooks {
    /// For a client that has no hooks: our plug-in calls `hook`, and gives the model what that prints.
    pub(super) const fn of_plug_in(
        file: KnownPath,
        script: fn(&HookCommand) -> String,
        call: fn(&sonic_rs::Value) -> Option<Call>,
    ) -> Self {
        let form = HookFile::Own(script);
        Self {
            file,
            form,
            call,
            envelope: str::to_owned,
            context_bytes: None,
            starts_late: false,
            review: None,
        }
    }
}

pub enum HookFile {
    /// Our handlers stand among the user's: `{"hooks": {EVENT: [{"hooks": [HANDLER]}]}}`. Without groups, an event
    /// lists its handlers directly, and the file has `"version": 1`.
    Shared { events: &'static [&'static str], has_groups: bool, handler: fn(&HookCommand, &str) -> Value },
    /// Each program has a name of its own in the file: `{"office-recorder": {EVENT: [HANDLER]}}`.
    Named { events: &'static [&'static str], handler: fn(&HookCommand, &str) -> Value },
    /// The file is ours alone, and this gives its text.
    Own(fn(&HookCommand) -> String),
}

/// For a client that runs a hook only once the user has reviewed it there.
pub struct Review {
    /// The client's name in a sentence, and what the user must do.
    pub title: &'static str,
    pub steps: &'static str,
    /// `None` if that cannot be told.
    pub is_done: fn() -> Option<bool>,
}

/// The call of `hook`, in each form that a client may want.
pub struct HookCommand {
    pub program: String,
    pub arguments: Vec<String>,
    /// A command line for the system's usual shell.
    pub plain: String,
    /// The same, which does nothing once the program has been deleted.
    pub guarded: String,
}

impl HookCommand {
    /// A plug-in's text, with the program and its arguments as a list in place of `COMMAND`.
    pub(super) fn in_script(&self, script: &str) -> String {
        let words = json!([std::slice::from_ref(&self.program), &self.arguments].concat());
        script.replacen("COMMAND", &words.to_string(), 1)
    }

    /// For a client that cannot be trusted to give the line to PowerShell on Windows.
    pub(super) fn guarded_on_unix(&self) -> &str {
        if cfg!(windows) { &self.plain } else { &self.guarded }
    }
}

/// The envelope that most clients have taken from Claude Code.
pub(super) fn common_envelope(brief: &str) -> String {
    json!({"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": brief}}).to_string()
}
