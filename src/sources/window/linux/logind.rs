//! Adds lock and sleep, as systemd-logind or elogind announces them, to any desktop.

use std::time::Duration;

use anyhow::Result;
use zbus::OwnedObjectPath;
use zbus::connection::Builder;

use super::super::Bell;
use super::super::desktop::{Desktop, DesktopView};
use super::bus::{Service, is_named};
use crate::sources::Health;
use crate::sources::worker::Backoff;

pub struct WithLogind {
    desktop: Box<dyn Desktop>,
    bell: Bell,
    logind: Option<Service>,
    locked: bool,
    retry: Backoff,
}

impl WithLogind {
    pub fn new(desktop: Box<dyn Desktop>, bell: &Bell) -> Self {
        Self { desktop, bell: bell.clone(), logind: None, locked: false, retry: Backoff::default() }
    }

    /// Adds what logind has said since the last look.
    fn complete(&mut self, view: &mut DesktopView) -> Result<()> {
        if self.logind.is_none() && self.retry.take_turn() {
            let logind = self.logind.insert(Service::connect(
                Builder::system(),
                "org.freedesktop.login1",
                &self.bell,
            )?);
            logind.subscribe("PrepareForSleep")?;
            logind.subscribe("PropertiesChanged")?;
            self.locked = is_locked(logind).unwrap_or(false);
        }
        let Some(logind) = &self.logind else { return Ok(()) };
        let messages = logind.messages()?;
        if !messages.is_empty() {
            self.locked = is_locked(logind).unwrap_or(false);
        }
        view.locked |= self.locked;
        view.suspending |= messages.iter().any(|signal| {
            is_named(signal, "PrepareForSleep") && signal.body().deserialize().unwrap_or(false)
        });
        Ok(())
    }
}

impl Desktop for WithLogind {
    fn look(&mut self) -> Result<DesktopView> {
        let mut view = self.desktop.look()?;
        if self.complete(&mut view).is_err() {
            self.logind = None;
        }
        Ok(view)
    }

    fn wait(&mut self, bell: &Bell, timeout: Duration) -> Result<()> {
        self.desktop.wait(bell, timeout)
    }

    fn health(&self) -> [Health; 2] {
        let [windows, mut presence] = self.desktop.health();
        presence.detail += match self.logind {
            Some(_) => "; lock and sleep from logind",
            None => "; no logind, so a locked screen counts as idle",
        };
        [windows, presence]
    }
}

/// Asks about the user's graphical session, not ours: the daemon may have none, or have outlived it.
///
/// The `Lock` signal is no use. It is a request, and typing the password sends no `Unlock` after it.
fn is_locked(logind: &Service) -> Result<bool> {
    let user = ("/org/freedesktop/login1/user/self", "org.freedesktop.login1.User");
    let (_, session): (String, OwnedObjectPath) = logind.property(user, "Display")?;
    logind.property((session.as_str(), "org.freedesktop.login1.Session"), "LockedHint")
}
