//! What every back end provides.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use super::Bell;
use crate::sources::Health;

/// A connection to one desktop. After any error it is dropped, and the desktop is looked for afresh.
pub trait Desktop {
    fn look(&mut self) -> Result<DesktopView>;

    /// Returns when the view may have changed, when `bell` rings, or after `timeout`.
    fn wait(&mut self, bell: &Bell, timeout: Duration) -> Result<()> {
        bell.wait(timeout);
        Ok(())
    }

    /// Whether the window can change without `wait` returning.
    fn needs_polling(&self) -> bool {
        false
    }

    /// How well it tells the window and the presence, in that order, as of the last look.
    fn health(&self) -> [Health; 2];
}

/// The outcome of looking for a desktop.
pub enum DesktopSearch {
    Desktop(Box<dyn Desktop>),
    /// Why there are no windows to watch here.
    #[cfg_attr(windows, expect(dead_code, reason = "Windows always has a desktop"))]
    Nothing(&'static str),
}

#[derive(Clone, Debug, Default)]
pub struct DesktopView {
    pub window: Option<FrontWindow>,
    /// The time since the last input, if the desktop knows it.
    pub idle: Option<Duration>,
    pub locked: bool,
    /// Since the last look, the system has announced that it is going to sleep.
    pub suspending: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FrontWindow {
    pub title: String,
    /// The program's name as its users know it.
    pub process: Option<String>,
    pub pid: Option<u32>,
    pub exe: Option<PathBuf>,
}

impl FrontWindow {
    /// A window whose title is one line. A space at its start stays, since it marks a hidden command.
    pub fn titled(title: &str) -> Self {
        Self { title: title.trim_end().replace(char::is_control, " "), ..Self::default() }
    }
}
