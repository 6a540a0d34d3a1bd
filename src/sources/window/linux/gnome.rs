//! GNOME on Wayland: windows from our Shell extension, and idle time from Mutter.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, ErrorKind};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::time::Duration;

use anyhow::Result;
use zbus::OwnedVariant;

use super::super::Bell;
use super::super::desktop::{Desktop, DesktopView, FrontWindow};
use super::super::gnome_extension::{self, UUID};
use super::bus::{Interface, Service};
use super::{program, runtime_dir};
use crate::sources::Health;
use crate::sources::worker::Backoff;

pub const NAME: &str = "org.gnome.Shell";
const IDLE_MONITOR: Interface = ("/org/gnome/Mutter/IdleMonitor/Core", "org.gnome.Mutter.IdleMonitor");
const EXTENSIONS: Interface = ("/org/gnome/Shell", "org.gnome.Shell.Extensions");
const SCREEN_SHIELD: Interface = ("/org/gnome/ScreenSaver", "org.gnome.ScreenSaver");

// GNOME Shell's `ExtensionState`.
const ACTIVE: f64 = 1.0;
const ERROR: f64 = 3.0;
const OUT_OF_DATE: f64 = 4.0;

pub struct Gnome {
    shell: Service,
    extension: Option<Extension>,
    /// Why the extension could not be installed.
    obstacle: Option<String>,
    health: Health,
    diagnosis: Backoff,
}

impl Gnome {
    pub fn connect(shell: Service) -> Result<Self> {
        shell.subscribe("ExtensionStateChanged")?;
        let obstacle = gnome_extension::install()
            .err()
            .map(|error| format!("cannot install the GNOME extension: {error:#}"));
        Ok(Self { shell, extension: None, obstacle, health: working(), diagnosis: Backoff::default() })
    }

    /// What the user has to do for the extension to answer.
    fn diagnose(&self) -> Result<Health> {
        // GNOME stops extensions behind the lock screen.
        if self.shell.call(SCREEN_SHIELD, "GetActive", &()).unwrap_or(false) {
            return Ok(self.health.clone());
        }
        let info: HashMap<String, OwnedVariant> = self.shell.call(EXTENSIONS, "GetExtensionInfo", &UUID)?;
        let state = info.get("state").and_then(|state| f64::try_from(state).ok());
        let error = info.get("error").and_then(|error| <&str>::try_from(error).ok()).unwrap_or_default();
        Ok(Health::failing(match state {
            _ if let Some(obstacle) = &self.obstacle => obstacle.clone(),
            _ if !self.shell.property::<bool>(EXTENSIONS, "UserExtensionsEnabled")? => {
                "GNOME's extensions are off: run `gsettings set org.gnome.shell disable-user-extensions false`".into()
            }
            None | Some(OUT_OF_DATE) => "log out and in once, so that GNOME loads the Office Recorder extension".into(),
            Some(ERROR) => format!("the GNOME extension failed ({error}): log out and in to load it again"),
            Some(ACTIVE) => "the GNOME extension does not answer: it only talks to a program named office-recorder".into(),
            // The screen is about to lock.
            Some(_) if gnome_extension::is_switched_on()? => return Ok(self.health.clone()),
            Some(_) => format!("the GNOME extension is off: run `gnome-extensions enable {UUID}`"),
        }))
    }
}

fn working() -> Health {
    Health::ok("GNOME (Shell extension)")
}

impl Desktop for Gnome {
    fn look(&mut self) -> Result<DesktopView> {
        let state_changed = !self.shell.messages()?.is_empty();
        self.extension.take_if(|extension| extension.read().is_err());
        if self.extension.is_none() {
            self.extension = Extension::connect().ok();
        }
        if self.extension.is_some() {
            self.health = working();
        } else if self.diagnosis.take_turn() || state_changed {
            self.health = self.diagnose()?;
        }
        Ok(DesktopView {
            window: self.extension.as_ref().and_then(|extension| extension.window.clone()),
            idle: Some(Duration::from_millis(self.shell.call(IDLE_MONITOR, "GetIdletime", &())?)),
            ..DesktopView::default()
        })
    }

    fn wait(&mut self, bell: &Bell, timeout: Duration) -> Result<()> {
        bell.wait_for(self.extension.as_ref().map(|extension| extension.socket.get_ref().as_fd()), timeout);
        Ok(())
    }

    fn health(&self) -> [Health; 2] {
        [self.health.clone(), Health::ok("Mutter's idle time")]
    }
}

/// The extension's socket, on which each line describes the window in front.
struct Extension {
    socket: BufReader<UnixStream>,
    /// The part of a line that has arrived so far.
    line: Vec<u8>,
    window: Option<FrontWindow>,
}

impl Extension {
    fn connect() -> Result<Self> {
        let socket =
            UnixStream::connect(runtime_dir().unwrap_or_default().join("office-recorder/gnome-windows"))?;
        socket.set_read_timeout(Some(Duration::from_secs(2)))?;
        let mut extension = Self { socket: BufReader::new(socket), line: Vec::new(), window: None };
        // It greets those it admits, and hangs up on the rest.
        anyhow::ensure!(!extension.socket.fill_buf()?.is_empty(), "the extension hung up");
        extension.socket.get_ref().set_nonblocking(true)?;
        extension.read()?;
        Ok(extension)
    }

    fn read(&mut self) -> Result<()> {
        loop {
            match self.socket.read_until(b'\n', &mut self.line) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(()),
                read => anyhow::ensure!(read? > 0, "the extension hung up"),
            }
            self.window = program::parse_window(&std::mem::take(&mut self.line))?;
        }
    }
}
