//! The programs that we work with. Each is one [`Client`] in one file, and no other code names it.
//!
//! A coding agent's file reduces its transcripts and its hooks' JSON to [`Fact`]s. Those formats are private and
//! change often, so whatever is not recognised is passed over.

mod antigravity;
mod call;
mod claude_code;
mod cline;
mod codex;
mod copilot;
mod cursor;
mod fact;
mod gemini;
pub mod injected;
mod json;
mod mcp_only;
mod opencode;
mod pi;
mod qwen;
mod transcript;
mod wiring;

pub use self::call::{Beginning, Call, Occasion, Progress, read_payload};
pub use self::cursor::workspace_in_environment;
pub use self::fact::{Back, Fact, Prompt, Run, Scene, files_quoted_in};
pub use self::transcript::{Reader, Record, Subagent, Transcripts};
pub use self::wiring::{Edition, HookCommand, HookFile, Hooks, ListFormat, Permission, Review, ServerList};

pub static ALL: &[&Client] = &[
    &claude_code::CLIENT,
    &mcp_only::CLAUDE_DESKTOP,
    &cursor::CLIENT,
    &copilot::CLIENT,
    &mcp_only::VSCODE,
    &mcp_only::WINDSURF,
    &mcp_only::ZED,
    &gemini::CLIENT,
    &codex::CLIENT,
    &opencode::CLIENT,
    &cline::CLIENT,
    &pi::CLIENT,
    &qwen::CLIENT,
    &antigravity::CLIENT,
];

pub struct Client {
    /// As the command line and `metadata.agent` spell it.
    pub name: &'static str,
    /// What it has called itself in MCP's greeting.
    pub mcp_names: &'static [&'static str],
    /// A word of the name of each desktop program in which one works with it.
    pub apps: &'static [&'static str],
    /// Whether the variables of this process show a terminal that it types into.
    pub is_typing_here: fn() -> bool,
    /// Editions keep separate settings.
    pub editions: &'static [Edition],
    /// `None` if it has no setting that lets our tools run without a prompt, or never asks.
    pub permission: Option<Permission>,
    /// `None` if its turns are not recorded.
    pub hooks: Option<Hooks>,
    /// `None` if it keeps none that are of use to us.
    pub transcripts: Option<Transcripts>,
    /// The command that takes a session's id as its last argument, and goes on with that session.
    pub reopen: Option<&'static str>,
    /// The folder of a checkout in which it makes worktrees.
    pub worktrees: Option<&'static str>,
}

impl Client {
    /// What a client has unless its file says otherwise.
    const DEFAULT: Self = Self {
        name: "",
        mcp_names: &[],
        apps: &[],
        is_typing_here: || false,
        editions: &[],
        permission: None,
        hooks: None,
        transcripts: None,
        reopen: None,
        worktrees: None,
    };

    pub fn named(name: &str) -> Option<&'static Self> {
        ALL.iter().copied().find(|client| client.name.eq_ignore_ascii_case(name))
    }

    pub fn greeting_as(mcp_name: &str) -> Option<&'static Self> {
        let is_its_name = |name: &&str| name.eq_ignore_ascii_case(mcp_name);
        ALL.iter().copied().find(|client| client.mcp_names.iter().any(is_its_name))
    }

    /// Those that the user named, or all if they named none.
    pub fn among(named: &[String]) -> impl Iterator<Item = &'static Self> {
        let is_named = |client: &&Self| named.iter().any(|name| name.eq_ignore_ascii_case(client.name));
        ALL.iter().copied().filter(move |client| named.is_empty() || is_named(client))
    }
}
