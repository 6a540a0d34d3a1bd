//! The foreground window, and whether the user is there.
//!
//! One thread asks a `Desktop` what it sees, and `PresenceTracker` turns that into events. `microphone` tells it of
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

use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use anyhow::Result;
use bell::Bell;
use supervisor::Supervisor;
pub use title::{is_lock_screen, steady_title};

use super::Sink;
use super::worker::Control;
use crate::config::Settings;

pub const NAME: &str = "windows";

/// Reports `window` and `presence` events until told to stop, and the health of `windows`, `presence`, `browser` and
/// `calls` whenever it changes. Whoever changes `settings` wakes `control`.
pub fn run(settings: &Mutex<Settings>, data_dir: &Path, sink: &Sink, control: &Control) -> Result<()> {
    let bell = Bell::new()?;
    let its_bell = bell.clone();
    control.on_wake(move || its_bell.ring());
    let in_call = Arc::new(AtomicBool::new(false));
    let _microphone = microphone::watch(in_call.clone(), sink.clone(), bell.clone());
    Supervisor::new(sink, &bell).run(|| platform::connect(data_dir, &bell), settings, &in_call, control);
    Ok(())
}

/// Property tests are seeded, so a failure repeats.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(2027), failure_persistence: None, ..Config::default() }
}
