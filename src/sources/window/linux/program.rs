//! Names the program behind a window, the same way on every Linux desktop.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;

use super::super::desktop::FrontWindow;

/// Programs that show other programs' windows, without their version numbers.
const HOSTS: [&str; 16] = [
    "dotnet",
    "electron",
    "gjs",
    "gjs-console",
    "java",
    "ld-linux-x86-64.so",
    "mono",
    "mono-sgen",
    "node",
    "perl",
    "python",
    "ruby",
    "ssh",
    "wine",
    "wine64-preloader",
    "wine-preloader",
];

/// `app` is the window's class on X11 and its application id on Wayland.
pub fn window(title: &str, app: &str, pid: Option<u32>) -> FrontWindow {
    let exe = pid.and_then(|pid| std::fs::read_link(format!("/proc/{pid}/exe")).ok());
    // The kernel marks a program that was upgraded while it ran.
    let exe = exe.map(|exe| PathBuf::from(exe.to_string_lossy().trim_end_matches(" (deleted)")));
    FrontWindow { process: name(exe.as_deref(), app), pid, exe, ..FrontWindow::titled(title) }
}

/// Reads what our GNOME extension and KWin script send. `null` means that no window has the focus.
pub fn parse_window(json: &[u8]) -> Result<Option<FrontWindow>> {
    #[derive(Deserialize)]
    struct Described {
        title: String,
        app: String,
        pid: i64,
    }
    let described: Option<Described> =
        serde_json::from_slice(json).context("cannot read the desktop's report")?;
    Ok(described.map(|it| window(&it.title, &it.app, u32::try_from(it.pid).ok().filter(|&pid| pid > 0))))
}

fn name(exe: Option<&Path>, app: &str) -> Option<String> {
    let file = exe.and_then(|exe| exe.file_name()?.to_str());
    // Nix runs `.firefox-wrapped`, and Mozilla's own builds `firefox-bin`.
    let file =
        file.map(|file| file.trim_start_matches('.').trim_end_matches("-wrapped").trim_end_matches("-bin"));
    let is_host =
        |file: &str| HOSTS.contains(&file.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'));
    let app = app.to_lowercase();
    let app = match app.matches('.').count() {
        0 | 1 => Some(app.as_str()),
        _ => app.rsplit('.').find(|part| !["app", "browser", "client", "desktop"].contains(part)),
    };
    file.filter(|file| !is_host(file)).or(app.filter(|app| !app.is_empty())).or(file).map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_has_the_name_that_its_users_know() {
        let cases = [
            (Some("/usr/share/code/code"), "Code", Some("code")),
            (Some("/opt/firefox/firefox-bin"), "Navigator", Some("firefox")),
            (Some("/nix/store/x/bin/.kitty-wrapped"), "kitty", Some("kitty")),
            (Some("/opt/idea/jbr/bin/java"), "jetbrains-idea", Some("jetbrains-idea")),
            (Some("/usr/bin/python3.11"), "Terminator", Some("terminator")),
            (Some("/usr/bin/python3.11"), "", Some("python3.11")),
            (None, "org.keepassxc.KeePassXC", Some("keepassxc")),
            (None, "com.bitwarden.desktop", Some("bitwarden")),
            (None, "notepad.exe", Some("notepad.exe")),
            (None, "", None),
        ];
        for (exe, app, expected) in cases {
            assert_eq!(name(exe.map(Path::new), app).as_deref(), expected);
        }
    }

    #[test]
    fn a_process_that_cannot_be_read_keeps_its_title_and_class() {
        let seen = parse_window(br#"{"title":"Vault","app":"KeePassXC","pid":2147483647}"#).unwrap().unwrap();
        assert_eq!(
            (seen.title.as_str(), seen.process.as_deref(), seen.exe),
            ("Vault", Some("keepassxc"), None)
        );
    }
}
