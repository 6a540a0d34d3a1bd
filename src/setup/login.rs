//! Starting the recorder at login, with no administrator rights and no call to a service manager.

use std::path::Path;

use anyhow::Result;

use super::invocation::{DATA_FLAG, Invocation, Syntax};
use super::step::{SetupPart, SetupStep, StepTarget};
use crate::paths::Base;
use crate::process::is_set;

/// Starts the daemon on Windows without the console window that `office-recorder.exe` would open.
const LAUNCHER: &str = "office-recorder-daemon.exe";
const ENTRY: &str = "autostart/office-recorder.desktop";
const UNIT: &str = "systemd/user/office-recorder.service";
/// Every version has written these lines, by which the entry and the unit are known as ours.
const COMMENT: &str = "Comment=Keeps a local record of your work";
const START_LIMIT: &str = "StartLimitIntervalSec=120\nStartLimitBurst=3";
/// The `PATH` that launchd gives its jobs.
const LAUNCHD_FOLDERS: [&str; 4] = ["/usr/bin", "/bin", "/usr/sbin", "/sbin"];

/// Version 0.3 had a whole daemon under this name, and Cargo leaves it there if it builds no launcher.
fn launcher(run: &Invocation) -> Option<Invocation> {
    if cfg!(feature = "windows-launcher") { run.of_sibling(LAUNCHER) } else { None }
}

/// Without the launcher a console cannot be avoided, but that of `start` closes again.
fn run_key_command(run: &Invocation, launcher: Option<Invocation>) -> String {
    match launcher {
        Some(launcher) => launcher.command_line(&[], Syntax::WindowsCommandLine),
        None => run.command_line(&["start"], Syntax::WindowsCommandLine),
    }
}

pub(super) fn steps(run: &Invocation) -> Result<Vec<SetupStep>> {
    let step = |owner, target| SetupStep::new(SetupPart::Login, owner, target);
    if cfg!(windows) {
        return Ok(vec![step("Run key", StepTarget::RunKey(run_key_command(run, launcher(run))))]);
    }
    if cfg!(target_os = "macos") {
        let file = Base::Home.join("Library/LaunchAgents/office-recorder.plist")?;
        let agent = launch_agent(run, which::which("git").ok().as_deref());
        return Ok(vec![step("launchd", StepTarget::whole_file(file, agent, DATA_FLAG, run))]);
    }
    let (entry, unit) = (Base::XDG.join(ENTRY)?, Base::XDG.join(UNIT)?);
    // The link that `systemctl --user enable` would make.
    let link = Base::XDG.join("systemd/user/default.target.wants/office-recorder.service")?;

    // Only what the desktop starts is sure to see the display, so a unit is for machines that have none.
    let use_entry = if has_systemd() {
        is_in_desktop() || (entry.exists() && has_desktop())
    } else {
        has_desktop() || entry.exists()
    };
    let use_unit = !use_entry && (has_systemd() || unit.exists());
    let entry_file = StepTarget::whole_file(entry, desktop_entry(run), COMMENT, run);
    let unit_file = StepTarget::whole_file(unit.clone(), systemd_unit(run), START_LIMIT, run);
    Ok(vec![
        step("autostart", entry_file).only_if(use_entry),
        step("systemd", unit_file).only_if(use_unit),
        step("systemd", StepTarget::Link(link, unit)).only_if(use_unit),
    ])
}

fn is_in_desktop() -> bool {
    (is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")) && is_set("XDG_CURRENT_DESKTOP")
}

/// Whether one can log in to a desktop here, though this session may have come over SSH.
fn has_desktop() -> bool {
    let shared = std::env::var_os("XDG_DATA_DIRS").unwrap_or_else(|| "/usr/local/share:/usr/share".into());
    let mut lists =
        std::env::split_paths(&shared).flat_map(|it| [it.join("xsessions"), it.join("wayland-sessions")]);
    is_in_desktop() || lists.any(|list| !crate::fs::children(&list).is_empty())
}

/// Whether systemd runs this user's units. Under `su` the variable is missing, and a unit that is there still runs.
fn has_systemd() -> bool {
    match std::env::var_os("XDG_RUNTIME_DIR") {
        Some(folder) => Path::new(&folder).join("systemd").is_dir(),
        None => Path::new("/run/systemd/system").is_dir() && Base::XDG.join(UNIT).is_ok_and(|it| it.exists()),
    }
}

/// Why nothing will start the daemon at the next login, and what to do about it.
pub struct Obstacle {
    pub reason: &'static str,
    pub remedy: String,
}

pub(super) fn obstacle(run: &Invocation) -> Option<Obstacle> {
    let desktop = std::env::var("XDG_CURRENT_DESKTOP").unwrap_or_default().to_lowercase();
    let is_bare = |name| ["sway", "i3", "hyprland", "river", "labwc", "wlroots"].contains(&name);
    let (reason, starter) = if !cfg!(target_os = "linux") {
        return None;
    } else if !has_desktop() && !has_systemd() {
        ("there is no desktop and no systemd here", "~/.profile or this machine's start-up")
    } else if is_in_desktop() && desktop.split(':').any(is_bare) {
        ("this window manager runs no autostart entries by itself", "its settings")
    } else {
        return None;
    };
    let remedy = format!("have {starter} run: {}", run.command_line(&["start"], Syntax::Posix));
    Some(Obstacle { reason, remedy })
}

/// What the user has to do before the login entry works as it should.
pub(super) fn advice(run: &Invocation) -> Option<String> {
    if cfg!(windows) && launcher(run).is_none() {
        return Some(format!(
            "A console will open briefly at each login. To avoid that, install with `--features windows-launcher`, \
             keep {LAUNCHER} beside office-recorder.exe, and run setup again."
        ));
    }
    let advice = "At your next login, macOS will ask you to allow office-recorder under Accessibility. \
                  Window titles are recorded only if you do.";
    cfg!(target_os = "macos").then(|| advice.to_owned())
}

fn desktop_entry(run: &Invocation) -> String {
    let command = run.command_line(&["daemon"], Syntax::DesktopEntry);
    format!(
        "[Desktop Entry]\nType=Application\nName=Office Recorder\n{COMMENT}\nExec={command}\nTerminal=false\n"
    )
}

/// The start limit ends the retries when another daemon already has the data folder.
fn systemd_unit(run: &Invocation) -> String {
    let command = run.command_line(&["daemon"], Syntax::Systemd);
    format!(
        "[Unit]\nDescription=Office Recorder\n{START_LIMIT}\n\n\
         [Service]\nExecStart={command}\nRestart=on-failure\nRestartSec=5\n\n\
         [Install]\nWantedBy=default.target\n"
    )
}

/// The daemon must find `git` where the user's shell finds it. Only its folder is passed on: the whole `PATH` differs
/// from one terminal to the next, and `doctor` would call the entry stale.
fn launch_agent(run: &Invocation, git: Option<&Path>) -> String {
    let element = |text: &str| maud::html! { string { (text) } }.0;
    let folder = git.and_then(|git| git.parent()?.to_str()).filter(|it| !LAUNCHD_FOLDERS.contains(it));
    let search_path = element(&Vec::from_iter(folder.into_iter().chain(LAUNCHD_FOLDERS)).join(":"));
    let strings: String =
        run.words(&["daemon"]).iter().map(|word| format!("    {}\n", element(word))).collect();
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>
  <string>office-recorder</string>
  <key>ProgramArguments</key>
  <array>
{strings}  </array>
  <key>EnvironmentVariables</key>
  <dict>
    <key>PATH</key>
    {search_path}
  </dict>
  <key>RunAtLoad</key>
  <true/>
</dict>
</plist>
"#
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_run_key_calls_the_launcher_where_it_is_installed() {
        let folder = tempfile::tempdir().unwrap();
        let program = folder.path().join("office-recorder.exe");
        let run = Invocation::sample(program.to_str().unwrap(), r"D:\data");
        assert!(run_key_command(&run, run.of_sibling(LAUNCHER)).ends_with(r" start --data-dir D:\data"));

        let daemon = folder.path().join(LAUNCHER);
        std::fs::write(&daemon, "").unwrap();
        let quoted = Syntax::WindowsCommandLine.quote(daemon.to_str().unwrap());
        assert_eq!(run_key_command(&run, run.of_sibling(LAUNCHER)), format!(r"{quoted} --data-dir D:\data"));
    }

    #[test]
    fn a_launch_agent_escapes_its_paths_and_passes_on_the_folders_of_git() {
        let run = Invocation::sample("/Users/R&D <1>/office-recorder", "/my data");
        let agent = launch_agent(&run, Some(Path::new("/opt/a&b/bin/git")));
        let values: Vec<_> = agent.lines().filter(|line| line.starts_with("    ")).map(str::trim).collect();
        assert_eq!(
            values,
            [
                "<string>/Users/R&amp;D &lt;1&gt;/office-recorder</string>",
                "<string>daemon</string>",
                "<string>--data-dir</string>",
                "<string>/my data</string>",
                "<key>PATH</key>",
                "<string>/opt/a&amp;b/bin:/usr/bin:/bin:/usr/sbin:/sbin</string>",
            ]
        );
    }
}
