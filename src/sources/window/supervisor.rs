//! The watching thread: keeps a desktop connected, looks at it no more than needed, and reports.

use std::collections::HashMap;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;

use super::desktop::{Desktop, DesktopSearch, DesktopView};
use super::pages::BrowserTitles;
use super::presence::{Clocks, PresenceTracker};
use super::{Bell, WindowOptions, terminals};
use crate::sources::worker::{Backoff, surviving_panics};
use crate::sources::{Health, Sink, Update};

/// A spinner changes its title many times a second. After this many quick wake-ups with nothing to record,
/// the desktop is looked at once per `REST`.
const MAX_IDLE_WAKES: u32 = 4;
const REST: Duration = Duration::from_secs(2);
const NO_BROWSER_HISTORY: &str =
    "titles of Chrome and its relatives are not kept; see the setting browserHistory";

pub enum Instruction {
    Reconfigure(WindowOptions),
    Stop,
}

type Connect = Box<dyn FnMut(&WindowOptions, &Bell) -> Result<DesktopSearch>>;

pub struct Supervisor {
    options: WindowOptions,
    sink: Sink,
    bell: Bell,
    connect: Connect,
    /// Or why there is none.
    desktop: Result<Box<dyn Desktop>, Health>,
    retry: Backoff,
    reported: HashMap<&'static str, Health>,
}

impl Supervisor {
    pub fn new(options: WindowOptions, sink: Sink, bell: Bell, connect: Connect) -> Self {
        let desktop = Err(Health::off("not looked for yet"));
        Self { options, sink, bell, connect, desktop, retry: Backoff::default(), reported: HashMap::new() }
    }

    pub fn run(mut self, instructions: &Receiver<Instruction>, is_in_call: impl Fn() -> bool) {
        let started = Instant::now();
        let mut presence = PresenceTracker::default();
        let mut pages = BrowserTitles::default();
        let mut idle_wakes = 0;
        loop {
            self.reconnect();
            let now = Clocks { wall: Timestamp::now(), steady: started.elapsed() };
            let view = self.look();
            let mut events = presence.step(now, &view, is_in_call(), self.options.away_after);
            if self.desktop.is_err() {
                events.iter_mut().for_each(terminals::mark);
            }
            if self.options.browser_history {
                events = pages.confirm(events, view.window.as_ref(), now.wall);
                self.report("browser", pages.health());
            } else {
                pages = BrowserTitles::default();
                self.report("browser", Health::off(NO_BROWSER_HISTORY));
            }
            let is_nothing_new = events.is_empty();
            if !is_nothing_new {
                (self.sink)(Update::Events(events));
            }

            let waiting = Instant::now();
            let next_look = presence.next_look(&self.options);
            self.wait(pages.next_look(view.window.as_ref()).map_or(next_look, |read| read.min(next_look)));
            idle_wakes = if is_nothing_new && waiting.elapsed() < REST {
                MAX_IDLE_WAKES.min(idle_wakes + 1)
            } else {
                0
            };
            match instructions.recv_timeout(if idle_wakes == MAX_IDLE_WAKES { REST } else { Duration::ZERO })
            {
                Ok(Instruction::Reconfigure(options)) => {
                    self.options = options;
                    // Another instruction may be queued, and one wake-up may have served both.
                    self.bell.ring();
                }
                Ok(Instruction::Stop) | Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }

    fn reconnect(&mut self) {
        if self.desktop.is_err() && self.retry.take_turn() {
            self.desktop =
                guarded(|| (self.connect)(&self.options, &self.bell)).and_then(|found| match found {
                    DesktopSearch::Desktop(desktop) => Ok(desktop),
                    DesktopSearch::Nothing(why) => Err(Health::off(why)),
                });
        }
    }

    /// Runs `action` on the desktop, if there is one, and gives the desktop up if it fails.
    fn on_desktop<T>(&mut self, action: impl FnOnce(&mut dyn Desktop, &Bell) -> Result<T>) -> Option<T> {
        let desktop = self.desktop.as_mut().ok()?;
        guarded(|| action(desktop.as_mut(), &self.bell)).map_err(|failure| self.desktop = Err(failure)).ok()
    }

    fn look(&mut self) -> DesktopView {
        let view = self.on_desktop(|desktop, _| desktop.look()).unwrap_or_else(terminals::look);
        let [windows, presence] = match &self.desktop {
            Ok(desktop) => desktop.health(),
            Err(why) => [why.clone(), terminals::health()],
        };
        self.report("windows", windows);
        self.report("presence", presence);
        view
    }

    fn report(&mut self, source: &'static str, health: Health) {
        if self.reported.get(source) != Some(&health) {
            self.reported.insert(source, health.clone());
            (self.sink)(Update::Health(source, health));
        }
    }

    fn wait(&mut self, timeout: Duration) {
        match &self.desktop {
            Ok(desktop) => {
                let timeout =
                    if desktop.needs_polling() { timeout.min(self.options.poll_interval) } else { timeout };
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
        let (instructions, inbox) = mpsc::channel();
        let (details, reported) = mpsc::channel();
        let bell = Bell::new().unwrap();
        let its_bell = bell.clone();
        let sink: Sink = Arc::new(move |report| match report {
            Update::Health("windows", health) => details.send(health.detail).unwrap(),
            Update::Events(events) if events.iter().any(|event| event.text.as_deref() == Some("alpha")) => {
                instructions.send(Instruction::Stop).unwrap();
                its_bell.ring();
            }
            _ => {}
        });
        let mut tries = 0;
        let connect = move |_: &WindowOptions, _: &Bell| {
            tries += 1;
            anyhow::ensure!(tries > 2, "not up yet");
            Ok(DesktopSearch::Desktop(Box::new(Flaky { panics: tries == 3 })))
        };
        let minute = Duration::from_secs(60);
        let options = WindowOptions {
            poll_interval: minute,
            away_after: minute,
            data_dir: "unused".into(),
            browser_history: false,
        };

        Supervisor::new(options, sink, bell, Box::new(connect)).run(&inbox, || false);

        let expected = ["not up yet; retrying", "it crashed; retrying", "flaky"];
        assert_eq!(reported.try_iter().collect::<Vec<_>>(), expected);
    }
}
