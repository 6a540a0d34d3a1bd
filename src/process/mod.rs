//! Other processes: which one called a hook, and whether it still runs.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use serde::{Deserialize, Serialize};

use crate::text::is_among;

#[cfg(windows)]
pub use self::system::listed;

/// What a client may put between itself and a hook.
const WRAPPERS: &str =
    "sh ash dash bash zsh ksh mksh csh tcsh fish nu busybox env timeout cmd powershell pwsh";
/// What adopts a hook whose client has exited.
const ADOPTERS: &str = "init systemd launchd";
const MOST_WRAPPERS: usize = 8;
/// With this argument a client is a server, which outlives the terminals and windows that use it.
const SERVER_ARGUMENT: &str = "app-server";

/// One process. Its id alone is not enough, since the system gives that to another once it has exited.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Process {
    pid: u32,
    /// In the system's own unit.
    started: u64,
    #[serde(flatten)]
    table: Table,
    pub is_server: bool,
}

/// Where an id and a start time mean something. Only Linux needs it: elsewhere a start is a date.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Table {
    boot: String,
    namespace: String,
}

/// What the system tells of a process that has not exited.
struct Entry {
    parent: u32,
    started: u64,
    /// The file name of its program.
    program: String,
}

impl Process {
    /// The nearest ancestor of this process that is no wrapper.
    pub fn caller() -> Option<Self> {
        let mut child = system::entry(std::process::id())?;
        for _ in 0..=MOST_WRAPPERS {
            let pid = child.parent;
            // Windows goes on naming a parent that has exited, whose id a younger process may have by now.
            let parent = system::entry(pid).filter(|parent| parent.started <= child.started)?;
            let program = parent.program.to_lowercase();
            let program = program.trim_end_matches(".exe");
            if !is_among(WRAPPERS, program) {
                let arguments = system::arguments(pid);
                let is_server =
                    arguments.split(|&byte| byte == 0).any(|word| word == SERVER_ARGUMENT.as_bytes());
                let process = Self { pid, started: parent.started, table: system::table(), is_server };
                return (!is_among(ADOPTERS, program)).then_some(process);
            }
            child = parent;
        }
        None
    }

    /// `None` if it cannot be seen from here, as in another container.
    pub fn is_alive(&self) -> Option<bool> {
        let here = system::table();
        if self.table.boot != here.boot {
            return Some(false);
        }
        let is_same = || system::entry(self.pid).is_some_and(|entry| entry.started == self.started);
        (self.table.namespace == here.namespace).then(is_same)
    }
}
