//! The clients that call our tools, and whose turns are not recorded.

use super::ListFormat::{self, Plain, Typed};
use super::{Client, Edition, ServerList, copilot};
use crate::paths::Base::{self, Application, Config, Home};
use crate::paths::Place;

const COMMON: ListFormat = ListFormat::COMMON;
const LOCAL_APP_DATA: Base = Base::Variable("LOCALAPPDATA", "AppData/Local");

pub static CLAUDE_DESKTOP: Client = Client::of_mcp(
    "claude-desktop",
    &["claude-ai"],
    &[
        Edition::new(
            None,
            Place(Application, "Claude"),
            &[ServerList(Place(Application, "Claude/claude_desktop_config.json"), COMMON)],
        ),
        Edition::new(
            None,
            Place(LOCAL_APP_DATA, "Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude"),
            &[ServerList(
                Place(
                    LOCAL_APP_DATA,
                    "Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude/claude_desktop_config.json",
                ),
                COMMON,
            )],
        ),
    ],
);

pub static VSCODE: Client = Client::of_mcp(
    "vscode",
    &[],
    &[Edition::new(
        Some("code"),
        Place(Application, "Code/User"),
        &[copilot::SERVERS, ServerList(Place(Application, "Code/User/mcp.json"), Typed("servers"))],
    )],
);

pub static WINDSURF: Client = Client::of_mcp(
    "windsurf",
    &[],
    &[
        Edition::new(
            None,
            Place(Config, "devin"),
            &[ServerList(Place(Config, "devin/mcp_config.json"), COMMON)],
        ),
        Edition::new(
            Some("windsurf"),
            Place(Home, ".codeium/windsurf"),
            &[ServerList(Place(Home, ".codeium/windsurf/mcp_config.json"), COMMON)],
        ),
    ],
);

/// `zed` on `PATH` may be the ZFS event daemon.
pub static ZED: Client = Client::of_mcp(
    "zed",
    &["Zed"],
    &[Edition::new(
        None,
        Place(Config, "zed"),
        &[ServerList(Place(Config, "zed/settings.json"), Plain("context_servers"))],
    )],
);

pub static CLINE: Client = Client::of_mcp(
    "cline",
    &["Cline"],
    &[
        Edition::new(
            Some("cline"),
            Place(Home, ".cline"),
            &[ServerList(Place(Home, ".cline/data/settings/cline_mcp_settings.json"), COMMON)],
        ),
        Edition::new(
            None,
            Place(Application, "Code/User/globalStorage/saoudrizwan.claude-dev"),
            &[ServerList(
                Place(
                    Application,
                    "Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json",
                ),
                COMMON,
            )],
        ),
    ],
);
