//! `office-recorder-daemon`, which the Run key of Windows calls.

use super::Background;
use crate::support::Sandbox;

pub const LAUNCHER: &str = env!("CARGO_BIN_EXE_office-recorder-daemon");

#[test]
fn it_starts_the_daemon_with_its_flags_and_ends() {
    let sandbox = Sandbox::new();
    let _daemon = Background(&sandbox);
    sandbox.write("my code/README.md", "");
    assert!(sandbox.command(LAUNCHER).args(["--root", "my code"]).status().unwrap().success());
    sandbox.await_event("daemon_start", |_| true);
    let file = sandbox.write("my code/main.rs", "fn main() {}");
    sandbox.await_event("file_change", |change| change["path"] == file.to_str().unwrap());
}
