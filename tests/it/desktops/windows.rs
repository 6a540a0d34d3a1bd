//! The Windows build on a desktop, which `scripts/windows.sh` provides through Wine.

use std::process::Stdio;
use std::ptr::null;

use serde_json::json;
use windows_sys::Win32::UI::Input::KeyboardAndMouse::{KEYEVENTF_KEYUP, VK_SHIFT, keybd_event};
use windows_sys::Win32::UI::WindowsAndMessaging::{
    FindWindowW, PBT_APMSUSPEND, SendMessageW, WM_POWERBROADCAST, WM_WTSSESSION_CHANGE, WTS_SESSION_LOCK,
    WTS_SESSION_UNLOCK,
};
use windows_sys::w;

use crate::platforms::Background;
use crate::support::{Client, Running, Sandbox, WORKLOG, eventually};

fn press_key() {
    for flags in [0, KEYEVENTF_KEYUP] {
        // SAFETY: the call takes only numbers.
        unsafe { keybd_event(VK_SHIFT as u8, 0, flags, 0) };
    }
}

/// Sends the daemon what Windows would: Wine has neither a lock screen nor sleep.
fn announce(message: u32, what: u32) {
    // SAFETY: the name ends in a zero, and these messages carry no pointer.
    unsafe { SendMessageW(FindWindowW(w!("OfficeRecorderNotices"), null()), message, what as usize, 0) };
}

fn notepad(sandbox: &Sandbox, file: &str) -> Running {
    Running::spawn(sandbox.command("notepad.exe").arg(sandbox.write(file, "text")))
}

#[test]
#[ignore = "needs a Windows desktop to itself"]
fn start_records_notepad_a_file_and_presence_and_stop_is_clean() {
    let sandbox = Sandbox::new();
    sandbox.set_away_after(600_000);
    press_key();
    let _started = Background(&sandbox);
    // Reading to the end also proves that the daemon has not inherited the pipes.
    sandbox.run(&["start"]);
    sandbox.await_health("windows", "ok", "Windows");

    let first = notepad(&sandbox, "план.txt");
    let event = sandbox.await_window("план.txt");
    assert_eq!(event["metadata"]["process"], "notepad.exe");
    assert_eq!(event["metadata"]["pid"], first.0.id());
    let _second = notepad(&sandbox, "second.txt");
    sandbox.await_window("second.txt");

    let file = sandbox.write("code/main.rs", "fn main() {}");
    sandbox.await_event("file_change", |change| change["path"] == json!(file));

    sandbox.check_idleness(press_key);
    announce(WM_WTSSESSION_CHANGE, WTS_SESSION_LOCK);
    sandbox.await_away("locked");
    announce(WM_WTSSESSION_CHANGE, WTS_SESSION_UNLOCK);
    sandbox.come_back(press_key);
    announce(WM_POWERBROADCAST, PBT_APMSUSPEND);
    sandbox.await_away("sleep");
    sandbox.come_back(press_key);

    let mut client = sandbox.mcp();
    assert_eq!(client.json("recorder_status", json!({}))["daemon_running"], true);
    assert_eq!(client.json("search_activity", json!({"query": "ПЛАН"}))["events"][0]["id"], event["id"]);
    assert!(client.close().success());

    sandbox.run(&["stop"]);
    assert_eq!(sandbox.json(&["status"])["daemon_running"], false);
    assert_eq!(sandbox.events().last().unwrap()["type"], "daemon_stop");
}

#[test]
#[ignore = "needs a Windows desktop to itself"]
fn a_killed_daemon_shows_as_stopped_and_the_next_one_starts() {
    let sandbox = Sandbox::new();
    sandbox.set_away_after(600_000);
    for starts in 1..=2 {
        let daemon = Running::spawn(sandbox.recorder(&["daemon"]).stderr(Stdio::null()));
        sandbox.await_health("windows", "ok", "Windows");
        // Its start is recorded once the file watcher is ready, which may be later.
        eventually("the start", || (sandbox.events_of("daemon_start").len() == starts).then_some(()));
        drop(daemon);
        eventually("status to notice", || {
            (sandbox.json(&["status"])["daemon_running"] == false).then_some(())
        });
    }
}

#[test]
fn worklog_mcp_appends_to_a_note_that_notepad_saved() {
    let sandbox = Sandbox::new();
    let note = sandbox.write("notes/2020-01-01.md", "\u{feff}- [x] one\r\n");
    let mut client =
        Client::connect(sandbox.command(WORKLOG).args(["serve", "--dir"]).arg(sandbox.path("notes")));
    assert_eq!(
        client.call("append", json!({"description": "two"}))["structuredContent"]["status"],
        "written"
    );
    assert_eq!(std::fs::read_to_string(note).unwrap(), "\u{feff}- [x] one\r\n- [x] two\r\n");
}
