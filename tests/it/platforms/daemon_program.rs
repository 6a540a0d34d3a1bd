//! `office-recorder-daemon`, which the Run key of Windows calls, and which the daemon becomes on Linux.

use super::log_in;
use crate::support::Sandbox;

#[test]
fn it_records_and_counts_as_the_same_build() {
    let sandbox = Sandbox::new();
    let _daemon = log_in(&sandbox);
    let file = sandbox.write("code/main.rs", "fn main() {}");
    sandbox.await_event("file_change", |change| change["path"] == file.to_str().unwrap());
    assert!(!sandbox.run(&["start"]).contains("restarted"));
}

#[cfg(target_os = "linux")]
mod on_linux {
    use std::os::unix::fs::PermissionsExt;
    use std::path::{Path, PathBuf};

    use crate::support::{RECORDER, Running, Sandbox, eventually};

    /// The program that `recorder daemon` has become once it records.
    fn recording_program(sandbox: &Sandbox, recorder: &Path) -> PathBuf {
        sandbox.write("-my code/README.md", "");
        let flags = ["--data-dir", "other data", "daemon", "--root=-my code"];
        let daemon = Running::spawn(sandbox.command(recorder).args(flags));
        let recent = || sandbox.run(&["recent", "--json", "--data-dir", "other data"]);
        eventually("the start", || recent().contains("daemon_start").then_some(()));
        sandbox.write("-my code/main.rs", "fn main() {}");
        eventually("the change", || recent().contains("main.rs").then_some(()));
        std::fs::read_link(format!("/proc/{}/exe", daemon.0.id())).unwrap()
    }

    #[test]
    fn the_daemon_becomes_it_with_the_same_flags() {
        let program = recording_program(&Sandbox::new(), RECORDER.as_ref());
        assert_eq!(program, std::fs::canonicalize(super::super::DAEMON).unwrap());
    }

    #[test]
    fn one_of_another_build_is_left_alone() {
        let sandbox = Sandbox::new();
        let recorder = sandbox.path("office-recorder");
        Sandbox::stdout(sandbox.command("cp").arg(RECORDER).arg(&recorder));
        let script = format!("#!/bin/sh\necho office-recorder-daemon {}+0\n", env!("CARGO_PKG_VERSION"));
        let stale = sandbox.write("office-recorder-daemon", script);
        std::fs::set_permissions(stale, PermissionsExt::from_mode(0o755)).unwrap();
        assert_eq!(recording_program(&sandbox, &recorder), recorder);
    }
}
