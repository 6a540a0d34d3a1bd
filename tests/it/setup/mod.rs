//! `setup` and `doctor`, run as a user runs them.
//!
//! On Windows the shell hook and start at login go through the real user's registry, so the tests there skip both,
//! but for one that is ignored by default.

mod agents;
mod clients;
mod doctor;
#[cfg(unix)]
mod flow;
#[cfg(target_os = "linux")]
mod login;
#[cfg(unix)]
mod no_trace;
#[cfg(windows)]
mod run_key;
#[cfg(target_os = "linux")]
mod shells;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use crate::support::Sandbox;

/// `setup` with an empty `PATH`, so that no client of this machine is found.
fn setup(sandbox: &Sandbox, args: &[&str]) -> Command {
    let mut command = sandbox.recorder(&["setup"]);
    command.args(args).env("PATH", sandbox.path("bin")).env("XDG_DATA_DIRS", sandbox.path("share"));
    if cfg!(windows) {
        command.args(["--skip", "shell,login"]);
    }
    command
}

#[cfg(unix)]
fn in_desktop(command: &mut Command) -> &mut Command {
    command.env("WAYLAND_DISPLAY", "none").env("XDG_CURRENT_DESKTOP", "KDE")
}

#[track_caller]
fn run_setup(sandbox: &Sandbox, args: &[&str]) -> String {
    Sandbox::stdout(&mut setup(sandbox, args))
}

/// The standard error of a `setup` that must fail.
#[track_caller]
fn fail_setup(sandbox: &Sandbox, args: &[&str]) -> String {
    let output = setup(sandbox, args).output().unwrap();
    assert!(!output.status.success(), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

fn read(sandbox: &Sandbox, file: &str) -> String {
    fs::read_to_string(sandbox.path(file)).unwrap_or_else(|error| panic!("{file}: {error}"))
}

fn read_json(sandbox: &Sandbox, file: &str) -> Value {
    jsonc_parser::parse_to_serde_value(
        read(sandbox, file).trim_start_matches('\u{feff}'),
        &Default::default(),
    )
    .unwrap()
}

/// Every file in the home but for the record that `setup` keeps, with its bytes.
fn files(sandbox: &Sandbox) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = ignore::WalkBuilder::new(&sandbox.home).standard_filters(false).build().flatten();
    let entries = entries.filter(|entry| entry.file_name() != "setup.json");
    entries.filter_map(|entry| Some((entry.path().to_owned(), fs::read(entry.path()).ok()?))).collect()
}

/// A folder name with every character that some shell or start-up file treats specially.
#[cfg(unix)]
const AWKWARD: &str = "Jo's \"data\" $HOME 100% `id` a\\b & é";

/// A copy of the program in this folder of the home.
#[cfg(unix)]
fn installed_copy(sandbox: &Sandbox, folder: &str) -> PathBuf {
    let copy = sandbox.path(folder).join("office-recorder");
    fs::create_dir_all(sandbox.path(folder)).unwrap();
    // Copying from this process would leave the file open for writing in other tests' forks.
    Sandbox::stdout(sandbox.command("cp").arg(crate::support::RECORDER).arg(&copy));
    copy
}
