//! Decides when the foreground window is news.

use std::time::Duration;

use super::super::desktop::FrontWindow;
use super::super::steady_title;
use crate::event::{Event, Kind, details};

/// How long a title that changed only in its digits must stay, to be a name and not a running counter. Also how
/// long the desktop must stay empty, since no window has the focus for a moment whenever one closes.
const MUST_STAY: Duration = Duration::from_secs(2);

/// Two windows with one key are one event. The default is that of an empty desktop.
#[derive(Clone, Default, PartialEq)]
struct WindowKey {
    process: Option<String>,
    title: String,
}

impl WindowKey {
    fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    fn differs_only_in_digits(&self, other: &Self) -> bool {
        let letters = |key: &Self| key.title.replace(|c: char| c.is_ascii_digit(), "");
        self.process == other.process && letters(self) == letters(other)
    }
}

#[derive(Default)]
pub struct Focus {
    window: FrontWindow,
    key: WindowKey,
    since: Duration,
    recorded: WindowKey,
    recorded_at: Duration,
}

impl Focus {
    /// Notes what is in front, and says whether that is another window than before.
    pub fn see(&mut self, window: Option<&FrontWindow>, now: Duration) -> bool {
        self.window = window.cloned().unwrap_or_default();
        let key = WindowKey { process: self.window.process.clone(), title: steady_title(&self.window.title) };
        if key == self.key {
            return false;
        }
        self.key = key;
        self.since = now;
        !self.key.is_empty()
    }

    /// The event for what is in front, unless the last such event already describes it.
    pub fn news(&mut self, now: Duration, last_input: Duration) -> Option<Event> {
        let has_stayed = now >= self.held_until()?;
        // `issue 41` to `issue 42` follows input and stays. `step 41` to `step 42` does neither.
        let is_deliberate = has_stayed && last_input > self.recorded_at;
        let is_news = if self.key.is_empty() {
            has_stayed
        } else {
            is_deliberate || !self.recorded.differs_only_in_digits(&self.key)
        };
        if !is_news {
            return None;
        }
        self.recorded = self.key.clone();
        self.recorded_at = now;
        let mut event = Event::new(Kind::WindowFocus).with_details(&details::Window {
            process: self.window.process.clone(),
            pid: self.window.pid,
            exe: self.window.exe.as_ref().map(|exe| exe.to_string_lossy().into_owned()),
            ..details::Window::default()
        });
        event.text = Some(self.window.title.clone()).filter(|title| !title.is_empty());
        Some(event)
    }

    /// When what is being held back will have stayed long enough.
    pub fn held_until(&self) -> Option<Duration> {
        (self.recorded != self.key).then_some(self.since + MUST_STAY)
    }
}
