//! Wiring the recorder into clients, shells and the login, and checking that it works.
//!
//! Each piece of wiring is a [`SetupStep`]: one place, and an edit that puts our entry there or takes it out.
//! `setup`, `setup --remove` and `doctor` all work from the same steps, so they cannot disagree.

pub mod clients;
pub mod doctor;
mod draft;
mod hooks;
mod invocation;
mod journal;
mod json;
mod login;
#[cfg(windows)]
mod registry;
mod server;
mod shells;
mod step;
mod toml;
mod user_file;

use std::path::Path;

use anyhow::{Result, ensure};

pub use self::invocation::{Invocation, Syntax};
pub use self::journal::Journal;
use self::step::StepTarget;
pub use self::step::{SetupPart, SetupStep, StepState};
use crate::clients::Review;
use crate::config::Config;
use crate::paths;
use crate::sources::window::gnome_extension;

/// The name of our server in a client's settings.
pub const SERVER: &str = "office-history";
const RUN_KEY: &str = r"Software\Microsoft\Windows\CurrentVersion\Run";

/// The steps that set up what is installed, or only the named clients.
pub fn installation(run: &Invocation, named: &[String]) -> Result<Vec<SetupStep>> {
    let mut steps = clients::installed_steps(run, named)?;
    if named.is_empty() {
        steps.extend(shells::steps(run)?);
        steps.extend(login::steps(run)?);
    }
    Ok(steps)
}

/// The steps that take our entries out of every place they can be, or only out of the named clients.
pub fn removal(run: &Invocation, named: &[String]) -> Result<Vec<SetupStep>> {
    let mut steps = clients::all_steps(run, named)?;
    if named.is_empty() {
        steps.extend(shells::steps(run)?);
        steps.extend(login::steps(run)?);
        let extension = StepTarget::GnomeExtension(gnome_extension::folder()?);
        steps.push(SetupStep::new(SetupPart::Extension, "GNOME Shell", extension));
    }
    Ok(steps.into_iter().map(|step| step.only_if(false)).collect())
}

/// The step that makes `folder` the one with the daily notes.
pub fn daily_note(config: &Config, folder: &Path) -> Result<SetupStep> {
    let folder = paths::absolute(folder);
    ensure!(folder.is_dir(), "{} is not a folder", paths::display(&folder));
    Ok(SetupStep::new(SetupPart::Notes, "folder", StepTarget::NotesFolder(Box::new(config.clone()), folder)))
}

/// Says so if nothing will start the daemon at the next login.
pub fn login_warning(run: &Invocation) -> Option<String> {
    let login::Obstacle { reason, remedy } = login::obstacle(run)?;
    Some(format!(
        "The daemon will not start by itself after a restart, as {reason}. To resume recording, {remedy}"
    ))
}

/// What the user still has to do after these steps.
pub fn advice(run: &Invocation, done: &[&SetupStep]) -> Vec<String> {
    let has = |part| done.iter().any(|step| step.part == part && step.is_wanted);
    let mut advice = Vec::new();
    if has(SetupPart::Server) || has(SetupPart::Hooks) {
        advice.push("Restart your assistant and ask it: where did I leave off?".to_owned());
    }
    for Review { title, .. } in
        done.iter().filter(|step| step.is_wanted).filter_map(|step| hooks::review(step))
    {
        advice.push(format!("{title} runs new hooks only after you have reviewed and trusted them there."));
    }
    if has(SetupPart::Shell) {
        advice.push("Commands are recorded from the next terminal that you open.".to_owned());
    }
    if has(SetupPart::Login) {
        advice.extend(login::advice(run));
    }
    advice
}
