//! Whether work is being recorded: the roots, the daemon, its sources, and what they need from the system.

use super::{Checkup, Level};
use crate::config::Config;
use crate::sources::files::inotify;
use crate::sources::window;
use crate::store::liveness::{SourceState, daemon_status};
use crate::store::pauses::{Pauses, Silence};
use crate::store::{LOG_FILE, Store};
use crate::text::count;
use crate::{git, paths};

const ACCESSIBILITY_FIX: &str = "allow it there. Your terminal's permission does not cover a daemon that starts at \
    login. macOS ties the permission to one build, so after an upgrade remove office-recorder from the list and add \
    it again, even if it is shown as on";

pub fn examine(checkup: &mut Checkup, config: &Config, store: &Store) {
    roots(checkup, config);
    daemon(checkup, store);
    if Pauses::of(Silence::Pause, store).current().is_some() {
        checkup.note("pause", "recording is paused", "office-recorder unpause");
    }
    if let Some(limit) = inotify::watch_limit() {
        let instances =
            daemon_status(store).map(|it| inotify::instances_of(format!("/proc/{}", it.pid).as_ref()));
        judge_watches(checkup, instances.iter().flatten().sum(), limit);
    }
    match git::version() {
        Ok(version) => checkup.ok("Git version", version),
        Err(error) => checkup.fail("Git version", error, "install Git 2.31 or later and put it on PATH"),
    }
    wsl(checkup, config);
}

fn roots(checkup: &mut Checkup, config: &Config) {
    if config.settings.watch_roots.is_empty() {
        checkup.note("roots", "no folder is set to be watched", "office-recorder start ~/code");
    }
    let fix = format!("restore the folder, or take it out of watchRoots in {}", paths::display(&config.file));
    for root in &config.settings.watch_roots {
        match std::fs::read_dir(root) {
            Ok(_) => checkup.ok("root", paths::display(root)),
            Err(error) => checkup.fail("root", format!("{}: {error}", paths::display(root)), &fix),
        }
    }
}

fn daemon(checkup: &mut Checkup, store: &Store) {
    let Some(status) = daemon_status(store) else {
        let detail = match Pauses::of(Silence::Stop, store).current() {
            Some(_) => "stopped: nothing is being recorded, not even by the hooks",
            None => "not running: files, commits and windows are not being recorded",
        };
        return checkup.fail("daemon", detail, "office-recorder start");
    };
    let running = format!("running as process {}", status.pid);
    if status.is_other_build() {
        let detail = format!("{running}, but the program has been replaced since it started");
        checkup.fail("daemon", detail, "to restart it, run: office-recorder start");
    } else {
        checkup.ok("daemon", running);
    }
    let log = paths::display(&store.state_file(LOG_FILE));
    let usual_fix = format!("remove that cause, and the daemon retries; its log is {log}");
    for (name, health) in status.sources {
        let fix =
            if cfg!(target_os = "macos") && name == window::NAME { ACCESSIBILITY_FIX } else { &usual_fix };
        match health.state {
            SourceState::Ok => checkup.ok(&name, health.detail),
            SourceState::Off => checkup.add(Level::Note, &name, health.detail, None),
            SourceState::Failing => checkup.fail(&name, health.detail, fix),
        }
    }
}

fn judge_watches(checkup: &mut Checkup, used: usize, limit: usize) {
    let detail = format!("{} in use; the system allows {limit}", count(used, "watch"));
    let fix = format!(
        "add big folders to ignorePathParts, or run: echo fs.inotify.max_user_watches={} | \
         sudo tee /etc/sysctl.d/60-watches.conf && sudo sysctl --system",
        (limit * 4).max(inotify::AMPLE_WATCHES)
    );
    // Editors draw on the same allowance.
    let percent_used = used * 100 / limit.max(1);
    match percent_used {
        0..50 => checkup.ok("watch limit", detail),
        50..90 => checkup.note("watch limit", detail, &fix),
        _ => checkup.fail("watch limit", detail, &fix),
    }
}

fn wsl(checkup: &mut Checkup, config: &Config) {
    let kernel = std::fs::read_to_string("/proc/sys/kernel/osrelease").unwrap_or_default();
    if std::env::var_os("WSL_DISTRO_NAME").is_none() && !kernel.to_lowercase().contains("microsoft") {
        return;
    }
    let fix =
        "run Office Recorder on Windows too, and list each side's data folder in the other's otherDataDirs";
    checkup.note("WSL", "the windows of Windows programs cannot be seen from here", fix);
    for root in config.settings.watch_roots.iter().filter(|root| paths::foreign::is_on_windows_drive(root)) {
        let detail = format!("changes that Windows programs make in {} are not seen", root.display());
        checkup.note("WSL", detail, "watch that folder from Windows");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn watches_are_judged_against_the_limit() {
        let mut checkup = Checkup::default();
        [100, 5000, 8000].into_iter().for_each(|folders| judge_watches(&mut checkup, folders, 8192));
        let levels = Vec::from_iter(checkup.0.iter().map(|finding| finding.level));
        assert_eq!(levels, [Level::Ok, Level::Note, Level::Fail]);
    }
}
