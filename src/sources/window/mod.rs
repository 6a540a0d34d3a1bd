//! The foreground window, and whether the user is there.
//!
//! One thread asks a `Desktop` what it sees, and `PresenceTracker` turns that into events. `Microphone` tells it of
//! calls, and `BrowserTitles` confirms the titles of browsers that do not mark a private window.

#[cfg_attr(unix, path = "bell/unix.rs")]
#[cfg_attr(windows, path = "bell/windows.rs")]
mod bell;
mod desktop;
pub mod gnome_extension;
#[cfg(all(test, not(target_os = "macos")))]
#[path = "macos/focus.rs"]
mod macos_focus;
mod microphone;
mod pages;
#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(target_os = "macos", path = "macos/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod platform;
mod presence;
mod supervisor;
mod terminals;
mod title;

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use bell::Bell;
use microphone::Microphone;
use supervisor::{Instruction, Supervisor};
pub use title::{is_lock_screen, steady_title};

use super::Sink;

/// How long a desktop that has stopped answering may hold up the daemon's exit.
const CLEAN_UP_LIMIT: Duration = Duration::from_secs(3);

#[derive(Clone, Debug, PartialEq)]
pub struct WindowOptions {
    /// How often to look at the foreground window where the desktop sends no events.
    /// The user's return is looked for half as often.
    pub poll_interval: Duration,
    /// No input for this long means away.
    pub away_after: Duration,
    pub data_dir: PathBuf,
    /// Whether a browser's history may confirm its titles.
    pub browser_history: bool,
}

/// Watches until dropped.
pub struct Watcher {
    instructions: Sender<Instruction>,
    bell: Bell,
    /// Closes when the thread has cleaned up.
    ended: Receiver<()>,
}

/// Reports `window` and `presence` events, and the health of `windows`, `presence`, `browser` and `calls`
/// whenever it changes.
pub fn watch(options: WindowOptions, sink: Sink) -> std::io::Result<Watcher> {
    let (instructions, inbox) = mpsc::channel();
    let (running, ended) = mpsc::channel();
    let bell = Bell::new()?;
    let its_bell = bell.clone();
    std::thread::Builder::new().name("windows".into()).spawn(move || {
        let microphone = Microphone::watch(sink.clone(), its_bell.clone());
        let supervisor = Supervisor::new(options, sink, its_bell, Box::new(platform::connect));
        supervisor.run(&inbox, || microphone.is_in_call());
        drop(running);
    })?;
    Ok(Watcher { instructions, bell, ended })
}

impl Watcher {
    pub fn reconfigure(&self, options: WindowOptions) {
        self.instruct(Instruction::Reconfigure(options));
    }

    fn instruct(&self, instruction: Instruction) {
        let _ = self.instructions.send(instruction);
        self.bell.ring();
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.instruct(Instruction::Stop);
        let _ = self.ended.recv_timeout(CLEAN_UP_LIMIT);
    }
}

/// Property tests are seeded, so a failure repeats.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(2027), failure_persistence: None, ..Config::default() }
}
