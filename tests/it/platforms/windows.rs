//! Windows itself: the console at login, logoff, and Git Bash's paths.

use std::ptr::{null, null_mut};

use serde_json::json;
use windows_registry::CURRENT_USER;
use windows_sys::Win32::Foundation::HWND;
use windows_sys::Win32::UI::WindowsAndMessaging::{
    ENDSESSION_LOGOFF, FindWindowExW, GetWindowThreadProcessId, SendMessageW, WM_ENDSESSION,
    WM_QUERYENDSESSION,
};
use windows_sys::w;

use super::{log_in, type_command};
use crate::support::{Sandbox, eventually};

const TEST_BROWSER: &str = r"Software\Clients\StartMenuInternet\OfficeRecorderTest";

/// A browser in the registry, until this is dropped.
pub struct ListedBrowser;

impl ListedBrowser {
    pub fn new(program: &str) -> Self {
        let command = CURRENT_USER.create(format!(r"{TEST_BROWSER}\shell\open\command")).unwrap();
        command.set_string("", format!("\"{program}\"")).unwrap();
        Self
    }
}

impl Drop for ListedBrowser {
    fn drop(&mut self) {
        let _ = CURRENT_USER.remove_tree(TEST_BROWSER);
    }
}

/// The field of a program's header from which Windows decides whether to open a console for it.
#[cfg(feature = "windows-launcher")]
fn subsystem(program: &str) -> u8 {
    const POINTER_TO_HEADER: usize = 0x3c;
    const SUBSYSTEM_IN_HEADER: usize = 92;
    let bytes = std::fs::read(program).unwrap();
    let header = u32::from_le_bytes(*bytes[POINTER_TO_HEADER..].first_chunk().unwrap());
    bytes[header as usize + SUBSYSTEM_IN_HEADER]
}

/// The daemon's hidden window. Another daemon on this desktop has one of the same class.
fn logoff_window(daemon: u32) -> Option<HWND> {
    let mut window = null_mut();
    loop {
        let mut owner = 0;
        // SAFETY: the name ends in a zero, `owner` outlives the call, and a closed window only makes them fail.
        unsafe {
            window = FindWindowExW(null_mut(), window, w!("OfficeRecorderLogoff"), null());
            GetWindowThreadProcessId(window, &mut owner);
        }
        if window.is_null() || owner == daemon {
            return (owner == daemon).then_some(window);
        }
    }
}

#[cfg(feature = "windows-launcher")]
#[test]
fn only_the_recorder_is_a_console_program() {
    const GRAPHICAL: u8 = 2;
    const CONSOLE: u8 = 3;
    assert_eq!(subsystem(super::launcher::LAUNCHER), GRAPHICAL);
    assert_eq!(subsystem(crate::support::RECORDER), CONSOLE);
}

#[test]
fn the_stop_is_recorded_before_logoff_is_answered() {
    let sandbox = Sandbox::new();
    let daemon = log_in(&sandbox);
    let window = eventually("the hidden window", || logoff_window(daemon.0.id()));
    let send = |message, is_ending: bool| {
        // SAFETY: these messages carry no pointer.
        unsafe { SendMessageW(window, message, is_ending.into(), ENDSESSION_LOGOFF as isize) }
    };

    assert_ne!(send(WM_QUERYENDSESSION, false), 0, "the daemon must not hold up a logoff");
    send(WM_ENDSESSION, false);
    assert_eq!(sandbox.json(&["status"])["daemon_running"], true, "that logoff was called off");

    send(WM_ENDSESSION, true);
    assert_eq!(sandbox.events_of("daemon_stop").len(), 1);
}

#[test]
fn git_bash_s_folders_get_their_project_and_their_exclusion() {
    let sandbox = Sandbox::new();
    let [parser, secret] = ["code/parser", "code/secret"].map(|folder| {
        sandbox.write(&format!("{folder}/notes.txt"), "");
        let windows = sandbox.path(folder).to_str().unwrap().replace('\\', "/");
        format!("/{}{}", windows[..1].to_lowercase(), &windows[2..])
    });
    sandbox.settings(json!({
        "projectRules": [{"name": "Parser", "paths": ["~/code/parser"]}],
        "exclude": {"paths": ["~/code/secret"]},
    }));

    type_command(&sandbox, &secret, "make");
    type_command(&sandbox, &parser, &format!("cat {secret}/notes.txt"));
    type_command(&sandbox, &parser, "ls");
    let commands = sandbox.events_of("command");
    let seen: Vec<_> = commands.iter().map(|it| json!([it["text"], it["project"], it["path"]])).collect();
    assert_eq!(seen, [json!(["ls", "Parser", sandbox.path("code/parser")])]);
}
