//! The watching thread: keeps a desktop connected, looks at it no more than needed, and reports.

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;

use super::desktop::{Desktop, DesktopSearch, DesktopView};
use super::pages::BrowserTitles;
use super::presence::{Clocks, PresenceTracker};
use super::{Bell, NAME, terminals};
use crate::config::Settings;
use crate::lock::hold;
use crate::sources::worker::{Backoff, Control, surviving_panics};
use crate::sources::{Health, Sink, Update};

/// A spinner changes its title many times a second. After this many quick wake-ups with nothing to record,
/// the desktop is looked at once per `REST`.
const MAX_IDLE_WAKES: u32 = 4;
const REST: Duration = Duration::from_secs(2);
const NO_BROWSER_HISTORY: &str =
    "titles of Chrome and its relatives are not kept; see the setting browserHistory";

pub struct Supervisor<'a> {
    sink: &'a Sink,
    bell: &'a Bell,
    /// Or why there is none.
    desktop: Result<Box<dyn Desktop>, Health>,
    retry: Backoff,
    reported: HashMap<&'static str, Health>,
}

impl<'a> Supervisor<'a> {
    pub fn new(sink: &'a Sink, bell: &'a Bell) -> Self {
        let desktop = Err(Health::off("not looked for yet"));
        Self { sink, bell, desktop, retry: Backoff::default(), reported: HashMap::new() }
    }

    pub fn run(
        mut self,
        mut connect: impl FnMut() -> Result<DesktopSearch>,
        settings: &Mutex<Settings>,
        in_call: &AtomicBool,
        control: &Control,
    ) {
        let started = Instant::now();
        let mut presence = PresenceTracker::default();
        let mut pages = BrowserTitles::default();
        let mut idle_wakes = 0;
        while !control.is_stopping() {
            let Settings { poll_interval, away_after, browser_history, .. } = *hold(settings);
            if self.desktop.is_err() && self.retry.take_turn() {
                self.desktop = guarded(&mut connect).and_then(|found| match found {
                    DesktopSearch::Desktop(desktop) => Ok(desktop),
                    DesktopSearch::Nothing(why) => Err(Health::off(why)),
                });
            }
            let now = Clocks { wall: Timestamp::now(), steady: started.elapsed() };
            let view = self.look();
            let mut events = presence.step(now, &view, in_call.load(Ordering::Relaxed), away_after);
            if self.desktop.is_err() {
                events.iter_mut().for_each(terminals::mark);
            }
            if browser_history {
                events = pages.confirm(events, view.window.as_ref(), now.wall);
                self.report("browser", pages.health.clone());
            } else {
                pages = BrowserTitles::default();
                self.report("browser", Health::off(NO_BROWSER_HISTORY));
            }
            let is_nothing_new = events.is_empty();
            if !is_nothing_new {
                (self.sink)(Update::Events(events));
            }

            let waiting = Instant::now();
            let next_look = presence.next_look(poll_interval, away_after);
            let next_read = pages.next_look(view.window.as_ref()).unwrap_or(Duration::MAX);
            self.wait(next_look.min(next_read), poll_interval);
            idle_wakes = if is_nothing_new && waiting.elapsed() < REST { idle_wakes + 1 } else { 0 };
            if idle_wakes >= MAX_IDLE_WAKES {
                control.wait(REST);
            }
        }
    }

    /// Runs `action` on the desktop, if there is one, and gives the desktop up if it fails.
    fn on_desktop<T>(&mut self, action: impl FnOnce(&mut dyn Desktop, &Bell) -> Result<T>) -> Option<T> {
        let desktop = self.desktop.as_mut().ok()?;
        guarded(|| action(desktop.as_mut(), self.bell)).map_err(|failure| self.desktop = Err(failure)).ok()
    }

    fn look(&mut self) -> DesktopView {
        let view = self.on_desktop(|desktop, _| desktop.look()).unwrap_or_else(terminals::look);
        let [windows, presence] = match &self.desktop {
            Ok(desktop) => desktop.health(),
            Err(why) => [why.clone(), terminals::health()],
        };
        self.report(NAME, windows);
        self.report("presence", presence);
        view
    }

    fn report(&mut self, source: &'static str, health: Health) {
        if self.reported.get(source) != Some(&health) {
            self.reported.insert(source, health.clone());
            (self.sink)(Update::Health(source, health));
        }
    }

    fn wait(&mut self, timeout: Duration, poll_interval: Duration) {
        match &self.desktop {
            Ok(desktop) => {
                let timeout = if desktop.needs_polling() { timeout.min(poll_interval) } else { timeout };
                self.on_desktop(|desktop, bell| desktop.wait(bell, timeout));
            }
            Err(_) => self.bell.wait(timeout.min(self.retry.remaining())),
        }
    }
}

/// A back end's error or panic, as `status` shows it.
fn guarded<T>(action: impl FnOnce() -> Result<T>) -> Result<T, Health> {
    surviving_panics(action).map_err(|error| Health::failing(format!("{error:#}; retrying")))
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, mpsc};

    use super::super::desktop::FrontWindow;
    use super::*;
    use crate::sources::worker::Worker;

    struct Flaky {
        panics: bool,
    }

    impl Desktop for Flaky {
        fn look(&mut self) -> Result<DesktopView> {
            assert!(!self.panics, "as the test intends");
            Ok(DesktopView {
                window: Some(FrontWindow::titled("alpha")),
                idle: Some(Duration::ZERO),
                ..DesktopView::default()
            })
        }

        fn health(&self) -> [Health; 2] {
            [Health::ok("flaky"), Health::ok("flaky")]
        }
    }

    #[test]
    fn a_back_end_that_fails_or_panics_shows_in_status_and_is_restarted() {
        let (stop, stopped) = mpsc::channel();
        let (details, reported) = mpsc::channel();
        let sink: Sink = Arc::new(move |report| match report {
            Update::Health("windows", health) => details.send(health.detail).unwrap(),
            Update::Events(events) if events.iter().any(|event| event.text.as_deref() == Some("alpha")) => {
                stop.send(()).unwrap();
            }
            _ => {}
        });

        let _worker = Worker::spawn(NAME, sink, |sink, control| {
            let mut tries = 0;
            let connect = || {
                tries += 1;
                anyhow::ensure!(tries > 2, "not up yet");
                Ok(DesktopSearch::Desktop(Box::new(Flaky { panics: tries == 3 })))
            };
            Supervisor::new(sink, &Bell::new()?).run(connect, &Mutex::default(), &false.into(), control);
            Ok(())
        });
        stopped.recv().unwrap();

        let expected = ["not up yet; retrying", "it crashed; retrying", "flaky"];
        assert_eq!(reported.try_iter().collect::<Vec<_>>(), expected);
    }
}
