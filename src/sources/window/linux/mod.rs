//! Finds out which Linux desktop is running, and connects its back end.

mod bus;
mod compound_text;
mod gnome;
mod kwin;
mod logind;
mod program;
mod wayland;
mod x11;

use std::env;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use bus::Service;
use gnome::Gnome;
use kwin::KWin;
use logind::WithLogind;
use wayland::Wayland;
use x11::X11;
use zbus::connection::Builder;

use super::Bell;
use super::desktop::{Desktop, DesktopSearch};

const SYSTEMD: &str = "org.freedesktop.systemd1";
const NO_DISPLAY: &str = "no display: neither WAYLAND_DISPLAY nor DISPLAY is set";
const NO_PROTOCOL: &str = "this Wayland compositor does not tell programs which window is in front";
const FORWARDED: &str = "no display: DISPLAY is forwarded from another machine";
// These two have an X display, but it would miss most input, and so call the user away all day.
const WSL: &str = "no display: WSL cannot see Windows programs; run the Windows build for those";
const XWAYLAND: &str = "no display but Xwayland, which cannot see Wayland programs";

pub fn connect(data_dir: &Path, bell: &Bell) -> Result<DesktopSearch> {
    if variable("WSL_DISTRO_NAME").is_some() {
        return Ok(DesktopSearch::Nothing(WSL));
    }
    let has_bus = variable("DBUS_SESSION_BUS_ADDRESS").is_some() || runtime_dir().is_some();
    let on_bus = |name| if has_bus { Service::connect(Builder::session(), name, bell).ok() } else { None };
    let desktop: Box<dyn Desktop> = if let Some(socket) = wayland_socket()? {
        let wayland = Box::new(Wayland::connect(socket)?);
        if wayland.names_windows {
            wayland
        } else if let Some(shell) = on_bus(gnome::NAME) {
            Box::new(Gnome::connect(shell)?)
        } else if let Some(kwin) = on_bus(kwin::NAME) {
            Box::new(KWin::connect(kwin, wayland, data_dir)?)
        } else {
            return Ok(DesktopSearch::Nothing(NO_PROTOCOL));
        }
    } else if let Some(name) = variable("DISPLAY").or_else(|| imported_display(&on_bus(SYSTEMD)?)) {
        let Some(local) = name.strip_prefix("unix").or(Some(&name)).filter(|name| name.starts_with(':'))
        else {
            return Ok(DesktopSearch::Nothing(FORWARDED));
        };
        let x11 = Box::new(X11::connect(local).with_context(|| format!("cannot use the X display {name}"))?);
        if x11.is_xwayland()? {
            return Ok(DesktopSearch::Nothing(XWAYLAND));
        }
        match on_bus(kwin::NAME) {
            Some(kwin) => Box::new(KWin::connect(kwin, x11, data_dir)?),
            None => x11,
        }
    } else {
        return Ok(DesktopSearch::Nothing(NO_DISPLAY));
    };
    Ok(DesktopSearch::Desktop(Box::new(WithLogind::new(desktop, bell))))
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn runtime_dir() -> Option<PathBuf> {
    variable("XDG_RUNTIME_DIR").map(PathBuf::from)
}

/// The compositor that our environment names, else one that started after us or came back under another name.
fn wayland_socket() -> Result<Option<UnixStream>> {
    let named = variable("WAYLAND_DISPLAY");
    if named.is_none() && variable("DISPLAY").is_some() {
        // An X11 session. Any compositor found would be one that runs in a window.
        return Ok(None);
    }
    let usual =
        runtime_dir().into_iter().flat_map(|folder| (0..4).map(move |n| folder.join(format!("wayland-{n}"))));
    let mut sockets = named.iter().map(|name| runtime_dir().unwrap_or_default().join(name)).chain(usual);
    match (sockets.find_map(|path| UnixStream::connect(path).ok()), &named) {
        // With a `DISPLAY` too, the user may have logged in again, this time to X11.
        (None, Some(name)) if variable("DISPLAY").is_none() => {
            bail!("the Wayland display {name} does not answer")
        }
        (socket, _) => Ok(socket),
    }
}

/// The `DISPLAY` that a session hands to systemd when it starts, for a daemon that was there first.
fn imported_display(systemd: &Service) -> Option<String> {
    let manager = ("/org/freedesktop/systemd1", "org.freedesktop.systemd1.Manager");
    let variables: Vec<String> = systemd.property(manager, "Environment").ok()?;
    variables.iter().find_map(|variable| Some(variable.strip_prefix("DISPLAY=")?.to_owned()))
}
