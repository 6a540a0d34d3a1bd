//! Turns what a desktop shows into `window_focus`, `heartbeat`, `away` and `back`. It reads no clock itself.
//!
//! ```text
//! input   x  x     x   x                          x
//! events  focus   heartbeat                       back
//!                      away <--- away_after ---|
//!                      dated here       noticed here
//! ```

#[cfg(test)]
mod tests;

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use super::desktop::{DesktopView, FrontWindow};
use super::{is_lock_screen, steady_title};
use crate::event::details::{Away, Window};
use crate::event::{Event, Kind, Time};

const HEARTBEAT: Duration = Duration::from_secs(120);
/// A sign counts for five minutes at most, so someone who is allowed to read for longer needs one before that.
const LONGEST_SILENCE: Duration = Duration::from_secs(240);
/// Bounds the work lost to a sleep that nobody announces: `away` goes at the last input seen before it.
const LONGEST_WAIT: Duration = Duration::from_secs(30);
/// This much time unaccounted for between two looks means that the machine was not running.
const SLEEP_GAP: SignedDuration = SignedDuration::from_secs(30);
/// Without input, a call counts for this long at most: somebody may have left a meeting open.
const LONGEST_CALL: Duration = Duration::from_secs(3 * 3600);
const TICK: Duration = Duration::from_millis(1);

/// How long a title that changed only in its digits must stay, to be a name and not a running counter. Also how
/// long the desktop must stay empty, since no window has the focus for a moment whenever one closes.
const MUST_STAY: Duration = Duration::from_secs(2);

/// One reading of both clocks. Decisions use the steady one; the wall clock only dates events.
#[derive(Clone, Copy, Debug, Default)]
pub struct Clocks {
    pub wall: Timestamp,
    /// Never steps. Whether it runs during sleep depends on the system.
    pub steady: Duration,
}

impl Clocks {
    /// The time on the wall clock that matches a time on the steady one.
    fn date(self, steady: Duration) -> Timestamp {
        self.wall + steady.saturating_sub(self.steady) - self.steady.saturating_sub(steady)
    }
}

#[derive(Clone, Copy, Default)]
enum Attendance {
    /// Nobody has been here since the start, so there is no `away` for a `back` to answer.
    #[default]
    Unseen,
    Here {
        since: Duration,
        last_sign: Duration,
    },
    Away {
        noticed: Duration,
    },
}

#[derive(Default)]
pub struct PresenceTracker {
    state: Attendance,
    previous: Clocks,
    last_input: Duration,
    /// The last input, or the last moment of a call if that is later.
    last_activity: Duration,
    in_call: bool,
    locked: bool,
    unlocked_at: Duration,
    focus: Focus,
}

impl PresenceTracker {
    /// `holds_microphone`: whether a meeting program or a browser does.
    pub fn step(
        &mut self,
        now: Clocks,
        view: &DesktopView,
        holds_microphone: bool,
        away_after: Duration,
    ) -> Vec<Event> {
        let previous = std::mem::replace(&mut self.previous, now);
        if has_slept(previous, now) && !matches!(self.state, Attendance::Unseen) {
            // Idle counters may have slept too, so input that they now report could be from either side.
            self.in_call = false;
            return self.leave("sleep", previous, now);
        }
        let process = view.window.as_ref().and_then(|window| window.process.as_deref());
        let was_in_call = self.in_call;
        let idle = self.observe(now.steady, view, holds_microphone);
        if view.suspending {
            return self.leave("sleep", now, now);
        }

        let is_idle = match self.state {
            Attendance::Unseen => !self.in_call && idle.is_none_or(|idle| idle >= away_after),
            _ => now.steady - self.last_activity >= away_after,
        };
        let beat = |kind, at| {
            let details = Window { process: process.map(String::from), ..Window::default() };
            Event::new(kind).at(now.date(at)).with_details(&details)
        };
        let mut events = Vec::new();
        let (since, mut last_sign) = match self.state {
            Attendance::Here { .. } if self.locked => return self.leave("locked", now, now),
            Attendance::Here { .. } if is_idle => return self.leave("idle", now, now),
            Attendance::Here { since, last_sign } => (since, last_sign),
            _ if self.locked || is_idle => return events,
            Attendance::Unseen => (now.steady, now.steady),
            Attendance::Away { noticed } if self.last_activity > noticed + TICK => {
                let returned = self.last_activity.max(self.unlocked_at);
                // A moment early, so that it sorts before the window and the `away` of the same input.
                events.push(beat(Kind::Back, returned - TICK));
                (returned, returned)
            }
            Attendance::Away { .. } => return events,
        };

        let silence = now.steady - last_sign;
        let is_beat_due =
            silence >= HEARTBEAT && (self.last_activity > last_sign || silence >= LONGEST_SILENCE);
        if let Some(event) = self.focus.news(now.steady, self.last_input) {
            events.push(event.at(now.wall));
            last_sign = now.steady;
        } else if is_beat_due || self.in_call != was_in_call && events.is_empty() {
            events.push(beat(Kind::Heartbeat, now.steady));
            last_sign = now.steady;
        }
        if self.in_call {
            for event in &mut events {
                event.edit_details(|window: &mut Window| window.call = Some(true));
            }
        }
        self.state = Attendance::Here { since, last_sign };
        events
    }

    /// Takes in the lock, the window, input and the call. Returns the time since the last input, if this look tells.
    fn observe(&mut self, now: Duration, view: &DesktopView, holds_microphone: bool) -> Option<Duration> {
        if self.locked {
            self.unlocked_at = now;
        }
        let process = view.window.as_ref().and_then(|window| window.process.as_deref());
        self.locked = view.locked || process.is_some_and(is_lock_screen);
        let moved = self.focus.see(if self.locked { None } else { view.window.as_ref() }, now);
        // Where the desktop keeps no idle time, a change of window is the only evidence of input.
        let idle = view.idle.or(moved.then_some(Duration::ZERO));
        if let Some(idle) = idle {
            self.last_input = self.last_input.max(now.saturating_sub(idle));
        }

        let silent_for = idle.unwrap_or(now - self.last_input);
        let was_in_call = self.in_call;
        self.in_call = holds_microphone && !self.locked && silent_for < LONGEST_CALL;
        if was_in_call || self.in_call {
            let overrun = silent_for.saturating_sub(LONGEST_CALL);
            self.last_activity = self.last_activity.max(now.saturating_sub(overrun));
        }
        self.last_activity = self.last_activity.max(self.last_input);
        idle
    }

    /// `clock` is the reading by which the last activity is dated.
    fn leave(&mut self, reason: &str, clock: Clocks, now: Clocks) -> Vec<Event> {
        match std::mem::replace(&mut self.state, Attendance::Away { noticed: now.steady }) {
            Attendance::Here { since, .. } => {
                let away = Event::new(Kind::Away).at(clock.date(self.last_activity.max(since)));
                vec![away.with_details(&Away {
                    reason: Some(reason.to_owned()),
                    noticed: Some(Time::from(now.wall)),
                })]
            }
            Attendance::Unseen | Attendance::Away { .. } => Vec::new(),
        }
    }

    /// How long after the last step the next one is needed, if the desktop reports no change. The user's return is
    /// looked for half as often as a window is polled.
    pub fn next_look(&self, poll_interval: Duration, away_after: Duration) -> Duration {
        let Attendance::Here { last_sign, .. } = self.state else {
            // Most of the day is spent here, and a change of window or an unlock does not wait for this look.
            return poll_interval.saturating_mul(2).min(LONGEST_WAIT);
        };
        let deadlines = [self.last_activity.saturating_add(away_after), last_sign + HEARTBEAT];
        (deadlines.into_iter().chain(self.focus.held_until()))
            .map(|deadline| deadline.saturating_sub(self.previous.steady))
            .filter(|wait| !wait.is_zero())
            .fold(LONGEST_WAIT, Duration::min)
    }
}

/// Whether more time has passed between two looks than the longest wait explains.
fn has_slept(previous: Clocks, now: Clocks) -> bool {
    let awake =
        SignedDuration::try_from((now.steady - previous.steady).min(LONGEST_WAIT)).unwrap_or_default();
    now.wall.duration_since(previous.wall) - awake > SLEEP_GAP
}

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

/// Decides when the foreground window is news.
#[derive(Default)]
struct Focus {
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
        let mut event = Event::new(Kind::WindowFocus).with_details(&Window {
            process: self.window.process.clone(),
            pid: self.window.pid,
            exe: self.window.exe.as_ref().map(|exe| exe.to_string_lossy().into_owned()),
            ..Window::default()
        });
        event.text = Some(self.window.title.clone()).filter(|title| !title.is_empty());
        Some(event)
    }

    /// When what is being held back will have stayed long enough.
    fn held_until(&self) -> Option<Duration> {
        (self.recorded != self.key).then_some(self.since + MUST_STAY)
    }
}
