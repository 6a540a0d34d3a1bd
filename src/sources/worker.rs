//! Keeps a source alive: on a thread of its own, and started again with back-off when it ends, fails or panics.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};

use super::{Health, Sink, Update};
use crate::lock::hold;

const SHORTEST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// After this long without a try, the pauses start over.
const GOOD_SPELL: Duration = Duration::from_secs(60);

/// When to try again. It is due at once, and then after pauses that double.
pub struct Backoff {
    due: Instant,
    pause: Duration,
    shortest: Duration,
    longest: Duration,
}

impl Default for Backoff {
    fn default() -> Self {
        Self::between(SHORTEST_PAUSE, LONGEST_PAUSE)
    }
}

impl Backoff {
    pub fn between(shortest: Duration, longest: Duration) -> Self {
        Self { due: Instant::now(), pause: shortest, shortest, longest }
    }

    /// Whether it is time for another try, which the caller is then taken to make.
    pub fn take_turn(&mut self) -> bool {
        self.take_turn_at(Instant::now())
    }

    fn take_turn_at(&mut self, now: Instant) -> bool {
        let Some(overdue) = now.checked_duration_since(self.due) else { return false };
        if overdue > GOOD_SPELL {
            self.pause = self.shortest;
        }
        self.due = now + self.pause;
        self.pause = self.longest.min(2 * self.pause);
        true
    }

    pub fn remaining(&self) -> Duration {
        self.due.saturating_duration_since(Instant::now())
    }
}

/// Turns a panic into an error, so that one source's bug does not end the others.
pub fn surviving_panics<T>(action: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(action)).unwrap_or_else(|_| Err(anyhow!("it crashed")))
}

#[derive(Default)]
struct Signals {
    stop: bool,
    wake: bool,
    on_wake: Option<Box<dyn Fn() + Send>>,
}

/// How a source sleeps, and learns that it should stop.
#[derive(Clone, Default)]
pub struct Control(Arc<(Mutex<Signals>, Condvar)>);

impl Control {
    pub fn is_stopping(&self) -> bool {
        self.signals().stop
    }

    /// Sleeps until woken, stopped, or `time` has passed.
    pub fn wait(&self, time: Duration) {
        let waited =
            self.0.1.wait_timeout_while(self.signals(), time, |signals| !signals.stop && !signals.wake);
        waited.unwrap_or_else(PoisonError::into_inner).0.wake = false;
    }

    pub fn wake(&self) {
        let mut signals = self.signals();
        signals.wake = true;
        signals.on_wake.iter().for_each(|on_wake| on_wake());
        self.0.1.notify_all();
    }

    /// For a source that also sleeps elsewhere than in [`Self::wait`].
    pub fn on_wake(&self, action: impl Fn() + Send + 'static) {
        self.signals().on_wake = Some(Box::new(action));
    }

    fn signals(&self) -> std::sync::MutexGuard<'_, Signals> {
        hold(&self.0.0)
    }
}

/// Dropping it asks the source to stop.
pub struct Worker {
    pub control: Control,
    thread: JoinHandle<()>,
}

impl Worker {
    pub fn spawn(
        name: &'static str,
        sink: Sink,
        run: impl Fn(&Sink, &Control) -> Result<()> + Send + 'static,
    ) -> Self {
        let control = Control::default();
        let own = control.clone();
        let thread = std::thread::spawn(move || {
            let mut retry = Backoff::default();
            while !own.is_stopping() {
                if !retry.take_turn() {
                    own.wait(retry.remaining());
                } else if let Err(error) = surviving_panics(|| run(&sink, &own)) {
                    sink(Update::Health(name, Health::failing(format!("{error:#}"))));
                }
            }
        });
        Self { control, thread }
    }

    /// Asks the source to stop. It has sent its last report when [`Self::has_finished`].
    pub fn stop(&self) {
        self.control.signals().stop = true;
        self.control.wake();
    }

    pub fn has_finished(&self) -> bool {
        self.thread.is_finished()
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.stop();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pauses_double_up_to_a_limit_and_start_over_after_a_good_spell() {
        let mut backoff = Backoff::default();
        let start = backoff.due;
        let mut turns = |quarters: std::ops::Range<u32>| -> Vec<u32> {
            quarters.filter(|&quarter| backoff.take_turn_at(start + SHORTEST_PAUSE * quarter)).collect()
        };
        assert_eq!(turns(0..400), [0, 1, 3, 7, 15, 31, 63, 127, 247, 367]);
        assert_eq!(turns(1000..1005), [1000, 1001, 1003]);
    }
}
