//! The clients that call our tools, and whose turns are not recorded.

use super::ListFormat::{self, Plain, Typed};
use super::{Client, Edition, ServerList, copilot};
use crate::paths::Base::{self, Application, Config, Home};
use crate::paths::KnownPath;

const COMMON: ListFormat = ListFormat::COMMON;
const LOCAL_APP_DATA: Base = Base::Variable("LOCALAPPDATA", "AppData/Local");

pub static CLAUDE_DESKTOP: Client = Client {
    name: "claude-desktop",
    mcp_names: &["claude-ai"],
    apps: &["claude"],
    editions: &[
        Edition::new(
            None,
            KnownPath(Application, "Claude"),
            &[ServerList(KnownPath(Application, "Claude/claude_desktop_config.json"), COMMON)],
        ),
        Edition::new(
            None,
            KnownPath(LOCAL_APP_DATA, "Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude"),
            &[ServerList(
                KnownPath(
                    LOCAL_APP_DATA,
                    "Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude/claude_desktop_config.json",
                ),
                COMMON,
            )],
        ),
    ],
    ..Client::DEFAULT
};

pub static VSCODE: Client = Client {
    name: "vscode",
    apps: &["code", "vscode"],
    editions: &[Edition::new(
        Some("code"),
        KnownPath(Application, "Code/User"),
        &[copilot::SERVERS, ServerList(KnownPath(Application, "Code/User/mcp.json"), Typed("servers"))],
    )],
    ..Client::DEFAULT
};

pub static WINDSURF: Client = Client {
    name: "windsurf",
    apps: &["devin", "windsurf"],
    editions: &[
        Edition::new(
            None,
            KnownPath(Config, "devin"),
            &[ServerList(KnownPath(Config, "devin/mcp_config.json"), COMMON)],
        ),
        Edition::new(
            Some("windsurf"),
            KnownPath(Home, ".codeium/windsurf"),
            &[ServerList(KnownPath(Home, ".codeium/windsurf/mcp_config.json"), COMMON)],
        ),
    ],
    ..Client::DEFAULT
};

/// `zed` on `PATH` may be the ZFS event daemon.
pub static ZED: Client = Client {
    name: "zed",
    mcp_names: &["Zed"],
    apps: &["zed"],
    editions: &[Edition::new(
        None,
        KnownPath(Config, "zed"),
        &[ServerList(KnownPath(Config, "zed/settings.json"), Plain("context_servers"))],
    )],
    ..Client::DEFAULT
};
