//! The table of clients: how to tell that one is installed, and where and how it lists servers and hooks.

use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::draft::Draft;
use super::hooks;
use super::invocation::Invocation;
use super::json::Json;
use super::server::{AllowRule, Server, TrustedServer};
use super::step::{Addition, Part, State, Step, Target};
use super::toml::Toml;
use super::user_file::Base::{self, Application, Config, Home, Variable};
use super::user_file::{CLAUDE, CODEX, COPILOT, GEMINI};
use crate::sources::agent::Agent;

/// One edition of a client. A client whose editions keep separate settings has a row for each.
struct Client {
    name: &'static str,
    /// It is installed if this is on `PATH`, or one of `signs` or `lists` exists.
    program: Option<&'static str>,
    signs: &'static [(Base, &'static str)],
    /// It reads all of these. We use one that is there already, else the first.
    lists: &'static [ServerList],
    /// Set for a client whose turns are recorded.
    agent: Option<Agent>,
}

struct ServerList(Base, &'static str, Format);

#[derive(Clone, Copy)]
enum Format {
    /// `{KEY: {NAME: {command, args}}}`
    Plain(&'static str),
    /// The same with `"type": "stdio"`.
    Typed(&'static str),
    Opencode,
    Toml,
}

const PLAIN: Format = Format::Plain("mcpServers");
/// The list of servers that Copilot CLI and VS Code both read.
const SHARED_LIST: &str = "mcp-config.json";
const CLAUDE_FROM_STORE: Base = Variable("LOCALAPPDATA", "AppData/Local");

#[rustfmt::skip]
const CLIENTS: &[Client] = &[
    Client {
        name: "claude-code", program: Some("claude"), signs: &[(CLAUDE, "")],
        lists: &[ServerList(Variable("CLAUDE_CONFIG_DIR", ""), ".claude.json", Format::Typed("mcpServers"))],
        agent: Some(Agent::ClaudeCode),
    },
    Client {
        name: "claude-desktop", program: None, signs: &[(Application, "Claude")], agent: None,
        lists: &[ServerList(Application, "Claude/claude_desktop_config.json", PLAIN)],
    },
    Client {
        name: "claude-desktop", program: None, agent: None,
        signs: &[(CLAUDE_FROM_STORE, "Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude")],
        lists: &[ServerList(
            CLAUDE_FROM_STORE, "Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude/claude_desktop_config.json", PLAIN,
        )],
    },
    Client {
        name: "cursor", program: Some("cursor"), signs: &[(Home, ".cursor")], agent: Some(Agent::Cursor),
        lists: &[ServerList(Home, ".cursor/mcp.json", PLAIN)],
    },
    Client {
        name: "copilot", program: Some("copilot"), signs: &[(COPILOT, "")], agent: Some(Agent::Copilot),
        lists: &[ServerList(COPILOT, SHARED_LIST, PLAIN)],
    },
    Client {
        name: "vscode", program: Some("code"), signs: &[(Application, "Code/User")], agent: None,
        lists: &[
            ServerList(COPILOT, SHARED_LIST, PLAIN),
            ServerList(Application, "Code/User/mcp.json", Format::Typed("servers")),
        ],
    },
    Client {
        name: "windsurf", program: None, signs: &[(Config, "devin")], agent: None,
        lists: &[ServerList(Config, "devin/mcp_config.json", PLAIN)],
    },
    Client {
        name: "windsurf", program: Some("windsurf"), signs: &[(Home, ".codeium/windsurf")], agent: None,
        lists: &[ServerList(Home, ".codeium/windsurf/mcp_config.json", PLAIN)],
    },
    // `zed` on `PATH` may be the ZFS event daemon.
    Client {
        name: "zed", program: None, signs: &[(Config, "zed")], agent: None,
        lists: &[ServerList(Config, "zed/settings.json", Format::Plain("context_servers"))],
    },
    Client {
        name: "gemini", program: Some("gemini"), signs: &[(GEMINI, ".gemini")],
        lists: &[ServerList(GEMINI, ".gemini/settings.json", PLAIN)],
        agent: Some(Agent::Gemini),
    },
    Client {
        name: "codex", program: Some("codex"), signs: &[(CODEX, "")],
        lists: &[ServerList(CODEX, "config.toml", Format::Toml)],
        agent: Some(Agent::Codex),
    },
    Client {
        name: "opencode", program: Some("opencode"), signs: &[(Base::XDG, "opencode")], agent: Some(Agent::Opencode),
        lists: &[
            ServerList(Base::XDG, "opencode/opencode.json", Format::Opencode),
            ServerList(Base::XDG, "opencode/opencode.jsonc", Format::Opencode),
        ],
    },
    Client {
        name: "cline", program: Some("cline"), signs: &[(Home, ".cline")], agent: None,
        lists: &[ServerList(Home, ".cline/data/settings/cline_mcp_settings.json", PLAIN)],
    },
    Client {
        name: "cline", program: None, agent: None,
        signs: &[(Application, "Code/User/globalStorage/saoudrizwan.claude-dev")],
        lists: &[ServerList(
            Application, "Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json", PLAIN,
        )],
    },
];

/// The names that `--client` takes.
pub fn names() -> Vec<&'static str> {
    let mut names: Vec<_> = CLIENTS.iter().map(|client| client.name).collect();
    names.dedup();
    names
}

/// The entry in the form that most clients take.
pub fn common_snippet(run: &Invocation) -> Result<String> {
    let mut draft = Draft::default();
    PLAIN.server(run).put(&mut draft)?;
    Ok(draft.text)
}

/// The servers and hooks of the installed clients.
pub(super) fn installed_steps(run: &Invocation, named: &[String]) -> Result<Vec<Step>> {
    let mut steps = Vec::new();
    for client in installed(named) {
        let mut servers = Vec::new();
        for list in client.lists {
            let step = client.server_step(list, run)?;
            let lacks_entry = !step.state().is_ok_and(|state| state != State::Absent);
            let lacks_file = !list.0.join(list.1)?.exists();
            servers.push(((lacks_entry, lacks_file), step));
        }
        if let Some((_, server)) = servers.into_iter().min_by_key(|(rank, _)| *rank) {
            add_once(&mut steps, server);
        }
        steps.extend(client.hooks_step(run)?);
    }
    Ok(steps)
}

/// The steps that let the installed clients call our tools without asking.
pub fn permission_steps(run: &Invocation, named: &[String]) -> Result<Vec<Step>> {
    installed(named).into_iter().filter_map(|client| client.permission_step(run).transpose()).collect()
}

/// A step for every file that could hold something of ours.
pub(super) fn all_steps(run: &Invocation, named: &[String]) -> Result<Vec<Step>> {
    let mut steps = Vec::new();
    for client in CLIENTS.iter().filter(|client| client.is_among(named)) {
        for list in client.lists {
            add_once(&mut steps, client.server_step(list, run)?);
        }
        steps.extend(client.hooks_step(run)?);
        steps.extend(client.permission_step(run)?);
    }
    let signs = CLIENTS.iter().flat_map(|client| client.signs);
    let folders: Vec<_> = signs.map(|(base, path)| base.join(path)).collect::<Result<_>>()?;
    Ok(steps.into_iter().map(|step| step.in_client_folders(folders.clone())).collect())
}

/// A named client counts as installed.
fn installed(named: &[String]) -> Vec<&'static Client> {
    let mut found = Vec::new();
    for editions in CLIENTS.chunk_by(|a, b| a.name == b.name).filter(|editions| editions[0].is_among(named)) {
        let before = found.len();
        found.extend(editions.iter().filter(|edition| edition.is_installed()));
        if found.len() == before && !named.is_empty() {
            found.push(&editions[0]);
        }
    }
    found
}

/// Two clients may read one list.
fn add_once(steps: &mut Vec<Step>, server: Step) {
    if !steps.iter().any(|step| step.part == Part::Server && step.place() == server.place()) {
        steps.push(server);
    }
}

impl Client {
    fn is_among(&self, named: &[String]) -> bool {
        named.is_empty() || named.iter().any(|name| name.eq_ignore_ascii_case(self.name))
    }

    fn is_installed(&self) -> bool {
        let mut places = self.signs.iter().copied().chain(self.lists.iter().map(|list| (list.0, list.1)));
        places.any(|(base, path)| base.join(path).is_ok_and(|path| self.is_shown_by(&path)))
            || self.program.is_some_and(|program| which::which(program).is_ok())
    }

    fn server_step(&self, ServerList(base, path, format): &ServerList, run: &Invocation) -> Result<Step> {
        Ok(Step::new(Part::Server, self.name, Target::File(base.join(path)?, Box::new(format.server(run)))))
    }

    /// VS Code keeps its servers in Copilot CLI's folder, which is then no sign of Copilot CLI.
    fn is_shown_by(&self, path: &Path) -> bool {
        if self.agent != Some(Agent::Copilot) {
            return path.exists();
        }
        let names: Vec<_> =
            path.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name()).collect();
        path.is_dir() && names != [SHARED_LIST]
    }

    fn hooks_step(&self, run: &Invocation) -> Result<Option<Step>> {
        self.agent.map(|agent| hooks::step(agent, run)).transpose()
    }

    /// `None` for a client that has no setting for this, or never asks.
    fn permission_step(&self, run: &Invocation) -> Result<Option<Step>> {
        let ServerList(base, path, format) = &self.lists[0];
        let file = base.join(path)?;
        let trusted =
            |fields| Target::File(file, Box::new(TrustedServer { server: format.server(run), fields }));
        let target = match self.agent {
            Some(Agent::ClaudeCode) => Target::File(CLAUDE.join("settings.json")?, Box::new(AllowRule)),
            Some(Agent::Gemini) => trusted(json!({ "trust": true })),
            Some(Agent::Codex) => trusted(json!({ "default_tools_approval_mode": "approve" })),
            _ => return Ok(None),
        };
        Ok(Some(Step::new(Part::Tools, self.name, target)))
    }
}

impl Format {
    fn server(self, run: &Invocation) -> Server {
        let program = run.program.clone();
        let arguments = run.arguments(&["mcp"]);
        let in_json = |list, fields| Server { language: &Json, list, fields };
        let plain = json!({ "command": program, "args": arguments });
        match self {
            Self::Plain(list) => in_json(list, plain),
            Self::Typed(list) => {
                in_json(list, json!({ "type": "stdio", "command": program, "args": arguments }))
            }
            Self::Opencode => {
                in_json("mcp", json!({ "type": "local", "command": ([vec![program], arguments].concat()) }))
            }
            Self::Toml => Server { language: &Toml, list: "mcp_servers", fields: plain },
        }
    }
}
