//! The daemon's life (login, logoff, stop, upgrades), and each system's names for paths and programs.

#[cfg(feature = "windows-launcher")]
mod launcher;
mod private_programs;
mod stopping;
#[cfg(unix)]
mod upgrade;
#[cfg(windows)]
mod windows;

use std::io::Write;
use std::process::Stdio;

use crate::support::{Running, Sandbox, eventually};

/// Stops a background daemon even when the test fails.
pub struct Background<'a>(pub &'a Sandbox);

impl Drop for Background<'_> {
    fn drop(&mut self) {
        let _ = self.0.recorder(&["stop"]).output();
    }
}

/// Starts the daemon as a login does.
fn log_in(sandbox: &Sandbox) -> Running {
    sandbox.write("code/README.md", "");
    sandbox.settings(serde_json::json!({"watchRoots": ["~/code"]}));
    let daemon = Running::spawn(sandbox.recorder(&["daemon", "--data-dir"]).arg(sandbox.data_dir()));
    eventually("the daemon", || sandbox.events_of("daemon_start").pop());
    daemon
}

/// Reports a command as a shell's hook does.
fn type_command(sandbox: &Sandbox, folder: &str, line: &str) {
    let mut hook = sandbox.recorder(&["hook", "shell"]).stdin(Stdio::piped()).spawn().unwrap();
    write!(hook.stdin.take().unwrap(), "0\0\0\0{folder}\0{line}").unwrap();
    assert!(hook.wait().unwrap().success());
}
