//! Whether what `setup` writes is there, and still leads to this program.

use std::path::Path;

use super::{Checkup, agents};
use crate::clients::{Client, Review};
use crate::config::Config;
use crate::setup::{Invocation, SetupPart, SetupStep, StepState, hooks, installation, login};

pub fn examine(checkup: &mut Checkup, config: &Config) {
    let (steps, run) = match Invocation::of(config).and_then(|run| Ok((installation(&run, &[])?, run))) {
        Ok(found) => found,
        Err(error) => return checkup.fail("setup", error, "correct that, then run: office-recorder setup"),
    };
    let obstacle = login::obstacle(&run);
    let is_of_use =
        |step: &&SetupStep| step.is_wanted && (step.part != SetupPart::Login || obstacle.is_none());
    steps.iter().filter(is_of_use).for_each(|step| judge(checkup, step, config));
    if let Some(login::Obstacle { reason, remedy }) = obstacle {
        checkup.note("login", format!("nothing will start the daemon at login: {reason}"), &remedy);
    }
    if !steps.iter().any(|step| step.part == SetupPart::Server) {
        let fix = "for the entry that any client takes, run: office-recorder setup --print";
        checkup.note("clients", "none found", fix);
    }
}

fn judge(checkup: &mut Checkup, step: &SetupStep, config: &Config) {
    let (owner, place, title) = (step.owner, step.place(), step.part.title());
    let what = format!("{title} in {place}");
    let fix = &match step.part {
        SetupPart::Server | SetupPart::Hooks => format!("office-recorder setup --client {owner}"),
        _ => "office-recorder setup".to_owned(),
    };
    let foreign = format!("{what}: not this program with this data folder");
    let exists = |program: &str| Path::new(program).is_file() || which::which(program).is_ok();
    let untrusted = || hooks::review(step).filter(|review| (review.is_done)() == Some(false));
    match step.state() {
        Ok(StepState::Current) if let Some(Review { title, steps, .. }) = untrusted() => {
            let detail = format!("{title} has not trusted the hooks in {place}, so it runs none of them");
            checkup.note(owner, detail, steps);
        }
        Ok(StepState::Current) => match Client::named(owner) {
            Some(client) if step.part == SetupPart::Hooks => agents::examine(checkup, config, client, &what),
            _ => checkup.ok(owner, what),
        },
        Ok(StepState::Absent) => checkup.note(owner, format!("{title}: not set up"), fix),
        Ok(StepState::Outdated) => {
            checkup.note(owner, format!("{what}: an earlier version's, or edited since"), fix)
        }
        Ok(StepState::Different(Some(program))) if !exists(&program) => {
            checkup.fail(owner, format!("{what}: {program} does not exist"), fix);
        }
        // The user may have written an entry of their own that works.
        Ok(StepState::Different(Some(_))) => checkup.note(owner, foreign, fix),
        Ok(StepState::Different(None)) => checkup.fail(owner, foreign, fix),
        Err(error) => {
            checkup.fail(owner, format!("{place}: {error:#}"), &format!("correct the file, then run: {fix}"))
        }
    }
}
