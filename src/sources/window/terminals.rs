//! Presence with no desktop: when one of the user's terminals was last typed in, as `w` reads it.
//!
//! The devices are listed, not looked up in utmp, which containers, WSL and editors' terminals leave empty.

use super::desktop::DesktopView;
use crate::event::Event;
use crate::sources::Health;

/// A program can type into a terminal too, so counting trusts this presence less than a desktop's.
pub fn mark(event: &mut Event) {
    event.metadata["terminal"] = true.into();
}

#[cfg(unix)]
pub fn look() -> DesktopView {
    use std::os::unix::fs::MetadataExt;

    let (folder, prefix) = if cfg!(target_os = "macos") { ("/dev", "ttys") } else { ("/dev/pts", "") };
    let listed = std::fs::read_dir(folder).into_iter().flatten().flatten().filter(|entry| {
        let name = entry.file_name();
        name.to_str()
            .and_then(|name| name.strip_prefix(prefix))
            .is_some_and(|rest| rest.parse::<u32>().is_ok())
    });
    let consoles = (1..=6).map(|number| format!("/dev/tty{number}").into());
    let user = rustix::process::getuid().as_raw();
    let idle = (listed.map(|entry| entry.path()).chain(consoles))
        .filter_map(|device| device.metadata().ok())
        // Opening a terminal sets both times, and programs open them all night. Only input moves the first.
        .filter(|device| device.uid() == user && device.atime() > device.ctime())
        .filter_map(|device| device.accessed().ok()?.elapsed().ok())
        .min();
    DesktopView { idle, ..DesktopView::default() }
}

#[cfg(windows)]
pub fn look() -> DesktopView {
    DesktopView::default()
}

pub fn health() -> Health {
    if cfg!(unix) {
        Health::ok("typing in your terminals")
    } else {
        Health::failing("no idle time until the desktop answers")
    }
}
