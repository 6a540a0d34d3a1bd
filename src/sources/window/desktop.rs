//! What every back end provides.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use super::Bell;
use crate::sources::Health;

/// How many characters are kept of each end of a long title. The end is where a browser marks a private window.
const TITLE_END: usize = 500;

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
    /// A window whose title is one line of bounded length. A space at its start stays, since it marks a hidden command.
    pub fn titled(title: &str) -> Self {
        let line = title.trim_end().replace(char::is_control, " ");
        Self { title: crate::text::keep_ends(&line, TITLE_END), ..Self::default() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_title_keeps_both_ends_on_one_line() {
        let title = FrontWindow::titled(&format!("a\nb{} - Private Browsing", "é".repeat(90_000))).title;
        assert!(title.starts_with("a bé") && title.ends_with("é - Private Browsing"), "{title}");
        assert_eq!(title.chars().count(), 2 * TITLE_END + 1);
    }
}
