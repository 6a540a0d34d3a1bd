//! Start at login on Windows, read back with the system's own `reg`.

use crate::support::Sandbox;

#[test]
#[ignore = "needs a Windows account to spare: it changes the Run key"]
fn the_run_key_is_set_once_and_removed() {
    let sandbox = Sandbox::new();
    let setup =
        |more: &[&str]| sandbox.run(&[&["setup", "--yes", "--skip", "server,hooks,shell"], more].concat());
    let query = || {
        let key = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Run";
        let output = sandbox.command("reg").args(["query", key, "/v", "Office Recorder"]).output().unwrap();
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
    };

    setup(&["--data-dir", "my data"]);
    let value = query().unwrap();
    assert_eq!(value.contains("office-recorder-daemon.exe"), cfg!(feature = "windows-launcher"), "{value}");
    assert!(value.contains(&format!(" --data-dir \"{}\"", sandbox.path("my data").display())), "{value}");
    assert!(setup(&["--data-dir", "my data"]).contains("Nothing to change."));
    setup(&["--remove"]);
    assert_eq!(query(), None);
}
