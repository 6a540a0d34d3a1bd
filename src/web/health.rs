//! Whether work is being recorded just now, and what to do about it if not.

use maud::{Markup, html};

use super::parts::with_commands;
use super::visit::Visit;
use crate::config::Config;
use crate::fs;
use crate::report::when;
use crate::sources::window;
use crate::store::liveness::{SourceState, daemon_status};
use crate::store::pauses::{Pauses, Silence};

const STOPPED: &str = "Recording was stopped, so nothing automatic is recorded, not even by the hooks. \
    `office-recorder start` starts it again.";
const NOT_RUNNING: &str = "The daemon is not running, so files, Git and windows are not recorded. `office-recorder start` starts it.";
const NO_ROOTS: &str =
    "No folder is watched, so files and commits are not recorded. `office-recorder start ~/code` adds one.";
const NO_WINDOWS: &str =
    "Windows are not recorded, so the hours rest on your commands, prompts and terminals.";

/// One reason why less is recorded than the user may think.
pub struct Concern {
    /// The class of its light: `bad`, `warn` or `off`.
    pub tone: &'static str,
    pub label: &'static str,
    pub advice: Markup,
    /// Such a one is told on every view.
    pub is_about_settings: bool,
}

/// The gravest first.
pub fn concerns(visit: &Visit) -> Vec<Concern> {
    let store = visit.history().store();
    let daemon = daemon_status(store);
    let mut concerns = Vec::from_iter(settings(visit));
    let mut add = |tone, label, advice: &str| {
        concerns.push(Concern { tone, label, advice: with_commands(advice), is_about_settings: false });
    };
    if let Some(pause) = Pauses::of(Silence::Pause, store).current() {
        let end = pause.until.map(|until| when::moment(visit.clock(), until.as_millisecond()));
        let until = end.map(|end| format!(" until {end}")).unwrap_or_default();
        add(
            "warn",
            "Paused",
            &format!("Nothing automatic is recorded{until}. `office-recorder unpause` ends the pause."),
        );
    }
    if Pauses::of(Silence::Stop, store).current().is_some() {
        add("warn", "Stopped", STOPPED);
    } else if daemon.is_none() {
        add("bad", "Not recording", NOT_RUNNING);
    } else if daemon.as_ref().is_some_and(|daemon| daemon.started.is_none()) {
        add("warn", "Starting", "The daemon is still looking through your folders.");
    }
    if visit.config().settings.watch_roots.is_empty() {
        add("warn", "No folders", NO_ROOTS);
    }
    let sources = daemon.map(|daemon| daemon.sources).unwrap_or_default();
    if sources.values().any(|source| source.state == SourceState::Failing) {
        add("bad", "Needs attention", "A source is failing. `office-recorder doctor` says how to mend it.");
    }
    if sources.get(window::NAME).is_some_and(|windows| windows.state == SourceState::Off) {
        add("off", "No windows", NO_WINDOWS);
    }
    concerns
}

/// The tone and the label of the light at the top of the page.
pub fn summary(concerns: &[Concern]) -> (&'static str, &'static str) {
    concerns.first().map_or(("good", "Recording"), |concern| (concern.tone, concern.label))
}

/// Why the settings in force are not those of the file.
fn settings(visit: &Visit) -> Option<Concern> {
    let in_force = visit.config();
    let is_emptied = || {
        let saved = fs::read_text(&in_force.file).ok().flatten().unwrap_or_default();
        saved.trim().is_empty() && !in_force.text.trim().is_empty()
    };
    let (label, advice) = match Config::load(visit.places) {
        Err(error) => (
            "Broken settings",
            html! { "The settings cannot be read, so the last good ones hold. Mend this: " (visit.explain(&error)) },
        ),
        Ok(_) if is_emptied() => (
            "Empty settings",
            html! {
                "The settings file is gone or empty, so the last good settings hold. Write " code { "{}" }
                " into it for the defaults."
            },
        ),
        Ok(saved) if saved.data_dir != in_force.data_dir => (
            "Data folder changed",
            html! {
                "The settings now name the data folder " (visit.voice().show_path(&saved.data_dir, usize::MAX))
                ", but this page and any daemon from before still use "
                (visit.voice().show_path(&in_force.data_dir, usize::MAX))
                ". Change it back, or stop both and start them again."
            },
        ),
        Ok(_) => return None,
    };
    Some(Concern { tone: "bad", label, advice, is_about_settings: true })
}
