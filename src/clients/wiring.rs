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

/// What a hook's JSON tells. `None` for a call that is none of our business.
type ReadCall = fn(&sonic_rs::Value) -> Option<Call>;
/// Our handler for an event.
type Handler = fn(&HookCommand, &str) -> Value;

pub struct Hooks {
    pub file: KnownPath,
    pub form: HookFile,
    pub call: ReadCall,
    /// What a hook prints to give the agent the brief.
    pub envelope: fn(&str) -> String,
    /// How many bytes of that it passes on whole, where it has a limit.
    pub context_bytes: Option<usize>,
    /// Whether it may start a session only after its first prompt, which is then on record already.
    pub starts_late: bool,
    pub review: Option<Review>,
}

impl Hooks {
    /// For a client that takes the brief in the envelope that most have from Claude Code.
    pub(super) const fn new(file: KnownPath, form: HookFile, call: ReadCall) -> Self {
        let envelope = |brief: &str| {
            let output = json!({ "hookEventName": "SessionStart", "additionalContext": brief });
            json!({ "hookSpecificOutput": output }).to_string()
        };
        Self { file, form, call, envelope, context_bytes: None, starts_late: false, review: None }
    }

    /// For a client that has no hooks: our plug-in calls `hook`, and gives the model what that prints.
    pub(super) const fn of_plug_in(file: KnownPath, script: &'static str, call: ReadCall) -> Self {
        Self { envelope: str::to_owned, ..Self::new(file, HookFile::PlugIn(script), call) }
    }
}

pub enum HookFile {
    /// Our handlers for these events stand among the user's: `{"hooks": {EVENT: [{"hooks": [HANDLER]}]}}`.
    Grouped(&'static [&'static str], Handler),
    /// The same without groups: `{"version": 1, "hooks": {EVENT: [HANDLER]}}`.
    Flat(&'static [&'static str], Handler),
    /// Each program has a name of its own in the file: `{"office-recorder": {EVENT: [HANDLER]}}`.
    Named(&'static [&'static str], Handler),
    /// The file is this script, with [our command in it](HookCommand::in_script).
    PlugIn(&'static str),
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
    pub fn in_script(&self, script: &str) -> String {
        let words = json!([std::slice::from_ref(&self.program), &self.arguments].concat());
        script.replacen("COMMAND", &words.to_string(), 1)
    }

    /// For a client that cannot be trusted to give the line to PowerShell on Windows.
    pub(super) fn guarded_on_unix(&self) -> &str {
        if cfg!(windows) { &self.plain } else { &self.guarded }
    }
}

/// The usual handler, for a client that may give the command to `cmd` on Windows.
pub(super) fn portable_handler(hook: &HookCommand, _event: &str) -> Value {
    json!({ "type": "command", "command": hook.guarded_on_unix(), "timeout": TIMEOUT_SECONDS })
}
