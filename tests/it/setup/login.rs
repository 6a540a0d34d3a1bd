//! Start at login on Linux. The files are read by GLib's and systemd's own parsers, and no service manager is called.

use super::{AWKWARD, in_desktop, installed_copy, read, run_setup, setup};
use crate::support::{Sandbox, eventually};

const ENTRY: &str = ".config/autostart/office-recorder.desktop";
const UNIT: &str = ".config/systemd/user/office-recorder.service";
const LINK: &str = ".config/systemd/user/default.target.wants/office-recorder.service";

#[test]
#[ignore = "needs gio"]
fn the_autostart_entry_starts_the_daemon() {
    let sandbox = Sandbox::new();
    let mut setup = sandbox.command(installed_copy(&sandbox, "Jo's bin"));
    Sandbox::stdout(in_desktop(&mut setup).args([
        "setup",
        "--yes",
        "--skip",
        "server,hooks",
        "--data-dir",
        AWKWARD,
    ]));

    let mut launch = sandbox.command("gio");
    launch.arg("launch").arg(sandbox.path(ENTRY)).env("DBUS_SESSION_BUS_ADDRESS", "disabled:");
    assert!(
        launch
            .stdout(std::process::Stdio::null())
            .stderr(std::process::Stdio::null())
            .status()
            .unwrap()
            .success()
    );
    let is_running = || sandbox.json(&["status", "--data-dir", AWKWARD])["daemon_running"] == true;
    eventually("the daemon", || is_running().then_some(()));
    sandbox.run(&["stop", "--data-dir", AWKWARD]);

    run_setup(&sandbox, &["--yes", "--remove"]);
    assert!(!sandbox.path(ENTRY).exists());
}

#[test]
#[ignore = "needs systemd-analyze"]
fn a_machine_with_no_desktop_gets_a_unit_until_it_has_one() {
    let sandbox = Sandbox::new();
    sandbox.write("run/systemd/present", "");
    let mut first = sandbox.command(installed_copy(&sandbox, "my bin 100%"));
    first.args(["setup", "--yes", "--skip", "server,hooks", "--data-dir", "my $data"]);
    Sandbox::stdout(first.env("XDG_RUNTIME_DIR", sandbox.path("run")));
    assert_eq!(read(&sandbox, LINK), read(&sandbox, UNIT));
    assert!(read(&sandbox, UNIT).contains("/my $$data\"\n") && !sandbox.path(ENTRY).exists());

    // This fails if the program, as systemd reads its name, does not exist.
    let mut verify = sandbox.command("systemd-analyze");
    verify.args(["--user", "--generators=no", "--man=no", "verify"]).arg(sandbox.path(UNIT));
    Sandbox::stdout(verify.env("XDG_RUNTIME_DIR", sandbox.path("run")));

    let said = Sandbox::stdout(
        setup(&sandbox, &["--yes"]).env("WAYLAND_DISPLAY", "none").env("XDG_CURRENT_DESKTOP", "sway"),
    );
    assert!(said.contains("window manager"), "{said}");
    assert!(sandbox.path(ENTRY).exists() && !sandbox.path(UNIT).exists() && !sandbox.path(LINK).is_symlink());
}

#[test]
fn with_no_desktop_and_no_systemd_both_setup_and_doctor_say_that_nothing_will_start() {
    let sandbox = Sandbox::new();
    let doctor = || {
        let output = sandbox.recorder(&["doctor"]).env("XDG_DATA_DIRS", sandbox.path("share")).output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    };
    let is_told = || {
        let (said, report) = (run_setup(&sandbox, &["--yes"]), doctor());
        assert_eq!(
            said.contains("will not start by itself"),
            report.contains("nothing will start the daemon")
        );
        assert_ne!(said.contains("will not start by itself"), report.contains("ok    autostart"), "{report}");
        said.contains("will not start by itself")
    };
    assert!(is_told() && !sandbox.path(".config").exists());

    // Over SSH, to a machine that has a desktop.
    let session = sandbox.write("share/xsessions/xfce.desktop", "");
    assert!(!is_told() && sandbox.path(ENTRY).exists());
    std::fs::remove_file(session).unwrap();
    assert!(is_told());
}
