//! Other processes: which one called a hook, and whether it still runs.

pub mod keyboard;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::text::is_among;

#[cfg(windows)]
pub use self::system::{listed, open};

/// What a client may put between itself and a hook.
const WRAPPERS: &str =
    "sh ash dash bash zsh ksh mksh csh tcsh fish nu busybox env timeout cmd powershell pwsh";
/// What adopts a hook whose client has exited.
const ADOPTERS: &str = "init systemd launchd";
const MOST_WRAPPERS: usize = 8;
/// With this argument a client is a server that the same program has started for itself, and that ends soon after it.
const PRIVATE_ARGUMENT: &str = "--stdio";
/// Linux moves a terminal's time of access on only every eight seconds, and a session takes a while to start.
const JUST_TYPED: Duration = Duration::from_secs(30);

/// The arguments with which a client's program is a server, which outlives the terminals and windows that use it.
#[derive(Clone, Copy, Debug, Default)]
pub struct ServerArguments {
    pub any: &'static [&'static str],
    /// With one of these as well, terminals connect to it. Otherwise an app has started it for itself.
    pub shared: &'static [&'static str],
}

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
struct LiveProcess {
    parent: u32,
    started: u64,
    /// The file name of its program.
    program: String,
}

impl Process {
    fn new(pid: u32, entry: &LiveProcess, server: ServerArguments) -> Self {
        Self { pid, started: entry.started, table: system::table(), is_server: has_argument(pid, server.any) }
    }

    pub fn current() -> Option<Self> {
        let pid = std::process::id();
        Some(Self::new(pid, &system::entry(pid)?, ServerArguments::default()))
    }

    /// The nearest ancestor of this process that is no wrapper, and no client's private server.
    pub fn caller(server: ServerArguments) -> Option<Self> {
        let mut child = system::entry(std::process::id())?;
        for _ in 0..=MOST_WRAPPERS {
            let pid = child.parent;
            // Windows goes on naming a parent that has exited, whose id a younger process may have by now.
            let parent = system::entry(pid).filter(|parent| parent.started <= child.started)?;
            let program = parent.program.to_lowercase();
            let program = program.trim_end_matches(".exe");
            let is_private_server = || {
                has_argument(pid, &[PRIVATE_ARGUMENT])
                    && system::entry(parent.parent).is_some_and(|starter| starter.program == parent.program)
            };
            if !is_among(WRAPPERS, program) && !is_private_server() {
                return (!is_among(ADOPTERS, program)).then(|| Self::new(pid, &parent, server));
            }
            child = parent;
        }
        None
    }

    /// Whether the caller was started with one of these words or options. A shared server is taken to serve the
    /// terminal in use, and without one, any other process of its program.
    pub fn caller_was_given(names: &[&str], server: ServerArguments) -> bool {
        let Some(caller) = Self::caller(server) else { return false };
        if !caller.is_shared_server(server) {
            return has_argument(caller.pid, names);
        }
        let clients =
            caller.terminal_in_use(server).map_or_else(|| caller.clients(server), |terminal| vec![terminal]);
        clients.iter().any(|client| has_argument(client.pid, names))
    }

    pub fn is_shared_server(&self, server: ServerArguments) -> bool {
        self.is_server && has_argument(self.pid, server.shared)
    }

    /// The process of the same program in whose terminal somebody has just typed. A shared server does not tell its
    /// hooks whose request it serves.
    pub fn terminal_in_use(&self, server: ServerArguments) -> Option<Self> {
        let in_use = |client: Self| {
            let typed = system::terminal(client.pid)?.metadata().ok()?.accessed().ok()?;
            (typed.elapsed().unwrap_or_default() < JUST_TYPED).then_some((typed, client))
        };
        let latest = self
            .clients(server)
            .into_iter()
            .filter_map(in_use)
            .max_by_key(|(typed, it)| (*typed, it.started));
        latest.map(|(_, process)| process)
    }

    /// The processes of a server's program that are no servers themselves.
    fn clients(&self, server: ServerArguments) -> Vec<Self> {
        let Some(own) = system::entry(self.pid) else { return Vec::new() };
        let of_program = |pid| {
            system::entry(pid)
                .filter(|entry| entry.program == own.program)
                .map(|it| Self::new(pid, &it, server))
        };
        system::ids().into_iter().filter_map(of_program).filter(|process| !process.is_server).collect()
    }

    /// Whether a process that it started after `other` is still running.
    pub fn has_child_younger_than(&self, other: &Self) -> bool {
        let mut entries = system::ids().into_iter().filter_map(system::entry);
        entries.any(|entry| entry.parent == self.pid && entry.started > other.started)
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

/// Whether a variable of this process's environment has a value.
pub fn is_set(variable: &str) -> bool {
    std::env::var_os(variable).is_some_and(|value| !value.is_empty())
}

/// An option counts with its value too, as in `--prompt=hello`.
fn has_argument(pid: u32, names: &[&str]) -> bool {
    let arguments = system::arguments(pid);
    let mut words = arguments.split(|&byte| byte == 0);
    words.any(|word| {
        names.iter().any(|name| matches!(word.strip_prefix(name.as_bytes()), Some([] | [b'=', ..])))
    })
}
