//! Whether work is being recorded: the roots, the daemon, its sources, and what they need from the system.

use std::path::Path;

use super::{Finding, Level};
use crate::config::Config;
use crate::store::Store;
use crate::store::liveness::SourceState;
use crate::store::liveness::daemon_status;
use crate::store::pauses::{Pauses, Silence};
use crate::text::count;
use crate::{git, paths};

const ACCESSIBILITY_FIX: &str = "allow it there. Your terminal's permission does not cover a daemon that starts at \
    login. macOS ties the permission to one build, so after an upgrade remove office-recorder from the list and add \
    it again, even if it is shown as on";
/// What editors' manuals advise for `max_user_watches`.
const AMPLE_WATCHES: usize = 524_288;

pub fn examine(config: &Config, store: &Store) -> Vec<Finding> {
    let mut findings = roots(config);
    findings.extend(daemon(store));
    findings.extend(pause(store));
    findings.extend(watch_limit(store));
    findings.push(match git::version() {
        Ok(version) => Finding::ok("Git version", version),
        Err(error) => {
            Finding::fail("Git version", format!("{error:#}"), "install Git 2.31 or later and put it on PATH")
        }
    });
    findings.extend(wsl(config));
    findings
}

fn roots(config: &Config) -> Vec<Finding> {
    let roots = &config.settings.watch_roots;
    if roots.is_empty() {
        return vec![Finding::note(
            "roots",
            "no folder is set to be watched",
            "office-recorder start ~/code",
        )];
    }
    let examine = |root: &Path| match std::fs::read_dir(root) {
        Ok(_) => Finding::ok("root", paths::display(root)),
        Err(error) => Finding::fail(
            "root",
            format!("{}: {error}", paths::display(root)),
            format!("restore the folder, or take it out of watchRoots in {}", paths::display(&config.file)),
        ),
    };
    roots.iter().map(|root| examine(root)).collect()
}

fn daemon(store: &Store) -> Vec<Finding> {
    let Some(status) = daemon_status(store) else {
        let is_stopped = Pauses::of(Silence::Stop, store).current().is_some();
        let detail = if is_stopped {
            "stopped: nothing is being recorded, not even by the hooks"
        } else {
            "not running: files, commits and windows are not being recorded"
        };
        return vec![Finding::fail("daemon", detail, "office-recorder start")];
    };
    let running = format!("running as process {}", status.pid);
    let mut findings = vec![if status.is_other_build() {
        let detail = format!("{running}, but the program has been replaced since it started");
        Finding::fail("daemon", detail, "to restart it, run: office-recorder start")
    } else {
        Finding::ok("daemon", running)
    }];
    for (name, health) in status.sources {
        findings.push(match health.state {
            SourceState::Ok => Finding::ok(&name, health.detail),
            SourceState::Off => Finding { level: Level::Note, ..Finding::ok(&name, health.detail) },
            SourceState::Failing => Finding::fail(&name, health.detail, fix_for_source(&name, store)),
        });
    }
    findings
}

fn fix_for_source(name: &str, store: &Store) -> String {
    if cfg!(target_os = "macos") && name == "windows" {
        return ACCESSIBILITY_FIX.to_owned();
    }
    let log = paths::display(&store.state_file(crate::store::LOG_FILE));
    format!("remove that cause, and the daemon retries; its log is {log}")
}

fn pause(store: &Store) -> Option<Finding> {
    let pause = Pauses::of(Silence::Pause, store).current();
    pause.map(|_| Finding::note("pause", "recording is paused", "office-recorder unpause"))
}

/// Linux needs a watch for each folder. Other systems watch a whole tree at once, and have no such file.
fn watch_limit(store: &Store) -> Option<Finding> {
    let limit = std::fs::read_to_string("/proc/sys/fs/inotify/max_user_watches").ok()?.trim().parse().ok()?;
    let descriptors =
        daemon_status(store).and_then(|it| std::fs::read_dir(format!("/proc/{}/fdinfo", it.pid)).ok());
    let watches_of = |entry: std::fs::DirEntry| {
        std::fs::read_to_string(entry.path()).map_or(0, |it| it.matches("inotify wd:").count())
    };
    Some(judge_watches(descriptors.into_iter().flatten().flatten().map(watches_of).sum(), limit))
}

fn judge_watches(used: usize, limit: usize) -> Finding {
    let detail = format!("{} in use; the system allows {limit}", count(used, "watch"));
    let fix = format!(
        "add big folders to ignorePathParts, or run: echo fs.inotify.max_user_watches={} | \
         sudo tee /etc/sysctl.d/60-watches.conf && sudo sysctl --system",
        (limit * 4).max(AMPLE_WATCHES)
    );
    // Editors draw on the same allowance.
    let percent_used = used * 100 / limit.max(1);
    match percent_used {
        0..50 => Finding::ok("watch limit", detail),
        50..90 => Finding::note("watch limit", detail, fix),
        _ => Finding::fail("watch limit", detail, fix),
    }
}

fn wsl(config: &Config) -> Vec<Finding> {
    let kernel = std::fs::read_to_string("/proc/sys/kernel/osrelease").unwrap_or_default();
    if std::env::var_os("WSL_DISTRO_NAME").is_none() && !kernel.to_lowercase().contains("microsoft") {
        return Vec::new();
    }
    let fix =
        "run Office Recorder on Windows too, and list each side's data folder in the other's otherDataDirs";
    let is_on_drive = |root: &&std::path::PathBuf| crate::paths::foreign::is_on_windows_drive(root);
    let on_drives = config.settings.watch_roots.iter().filter(is_on_drive).map(|root| {
        let detail = format!("changes that Windows programs make in {} are not seen", root.display());
        Finding::note("WSL", detail, "watch that folder from Windows")
    });
    let windows = Finding::note("WSL", "the windows of Windows programs cannot be seen from here", fix);
    std::iter::once(windows).chain(on_drives).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn watches_are_judged_against_the_limit() {
        let levels = [100, 5000, 8000].map(|folders| judge_watches(folders, 8192).level);
        assert_eq!(levels, [Level::Ok, Level::Note, Level::Fail]);
    }
}
