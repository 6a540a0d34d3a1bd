//! Signs of life on a terminal, for work that takes a while.

use std::io::IsTerminal;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::recorder::OnDaysDone;

pub const READING: &str = "Reading the history";
pub const RECORDING: &str = "Recording";

const QUIET_FOR: Duration = Duration::from_millis(500);
pub const TICK: Duration = Duration::from_millis(100);

/// Runs a pass over the day files, with a bar that shows how far it is.
pub fn with_day_bar<T>(pass: impl FnOnce(OnDaysDone) -> T) -> T {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} days").expect("the template is sound");
    let bar = ProgressBar::no_length().with_style(style);
    let outcome = pass(&|done, days| {
        bar.set_length(days as u64);
        bar.set_position(done as u64);
    });
    bar.finish_and_clear();
    outcome
}

/// Runs `work`. If it is slow, as anything is that first needs years of history indexed, a terminal shows a spinner.
pub fn with_spinner<T>(doing: &'static str, work: impl FnOnce() -> T) -> T {
    if !std::io::stderr().is_terminal() {
        return work();
    }
    let (working, ended) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let goes_on_for = |time| ended.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
            if goes_on_for(QUIET_FOR) {
                let spinner = ProgressBar::new_spinner().with_message(doing);
                while goes_on_for(TICK) {
                    spinner.tick();
                }
                spinner.finish_and_clear();
            }
        });
        let _dropped_at_the_end = working;
        work()
    })
}
