//! The checkout that a brief is about, and the project's other checkouts.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use super::CHECKPOINT;
use crate::event::Event;
use crate::git::Checkout;
use crate::project::Projects;
use crate::query::checkouts::{self, Latest, Place};
use crate::query::{Filter, is_work};
use crate::report::brief::scope::{self, Worktree};
use crate::report::{NamedProject, Records};

const MOST_ELSEWHERE: usize = 8;

#[derive(Serialize)]
pub struct Sibling {
    pub worktree: PathBuf,
    pub branch: Option<String>,
}

/// The latest checkpoint of another checkout.
#[derive(Serialize)]
pub struct Elsewhere {
    pub worktree: String,
    pub checkpoint: Event,
}

/// The checkout, and whether the brief keeps to its events. It does not if the last work was in one that is gone.
pub fn choose(
    records: &Records,
    projects: &mut Projects,
    project: &Filter,
    target: &NamedProject,
    places: &[(Place, Latest)],
) -> Result<(Option<Worktree>, bool)> {
    if let Some(checkout) = &target.checkout {
        return Ok((Some(Worktree::new(checkout.clone(), projects)), true));
    }
    let placed = project.only(|labels| is_work(labels) && !labels.worktree.is_empty());
    let bound = Latest::among(places, |place| !place.worktree.is_empty()).work;
    let last = checkouts::event_at(records.history(), &placed.within(scope::past(records)), bound)?;
    let repositories = projects.repositories();
    let mut open = |root: &Path| {
        let checkout = Checkout::at(root)?;
        if !scope::is_of_project(records, projects, project, root) {
            return None;
        }
        let mut worktree = Worktree::new(checkout, projects);
        worktree.takes_unplaced = true;
        Some(worktree)
    };
    if let Some(worktree) = last.and_then(|event| open(Path::new(&event.worktree?))) {
        return Ok((Some(worktree), true));
    }
    let mut own = repositories
        .iter()
        .filter(|(root, name)| project.naming.selects(&target.project, name, &root.to_string_lossy()));
    Ok((own.find_map(|(root, _)| open(root)), false))
}

pub fn siblings(records: &Records, checkout: &Checkout) -> Vec<Sibling> {
    let mut others = checkout.worktrees();
    others.retain(|other| other.root != checkout.root && !records.hides_path(&other.root));
    others.into_iter().map(|other| Sibling { branch: other.branch(), worktree: other.root }).collect()
}

/// From inside a checkout, only other repositories that a rule gathers count: its own siblings may be other agents'.
pub fn elsewhere(
    records: &Records,
    project: &Filter,
    places: &[(Place, Latest)],
    scope: Option<&Worktree>,
    is_inside: bool,
    shown: Option<&Event>,
) -> Result<Vec<Elsewhere>> {
    let checkpoints = project.of_kind(CHECKPOINT).within(scope::past(records));
    let is_other =
        |place: &Place| !scope.is_some_and(|worktree| worktree.owns(&place.worktree, &place.branch));
    let mut found: Vec<Elsewhere> = Vec::new();
    for (place, latest) in
        places.iter().filter(|(place, latest)| latest.checkpoint.is_some() && is_other(place))
    {
        let root = Path::new(&place.worktree);
        let checkout = if place.worktree.is_empty() { None } else { Checkout::at(root) };
        let is_wanted = match checkout {
            Some(other) => !is_inside || scope.is_none_or(|own| own.checkout.common_dir != other.common_dir),
            None => !is_inside && latest.checkpoint > shown.map(Event::millis),
        };
        let is_known = found.iter().any(|known| known.worktree == place.worktree)
            || shown.is_some_and(|shown| shown.worktree.as_ref() == Some(&place.worktree));
        if !is_wanted || is_known || records.hides_path(root) || found.len() == MOST_ELSEWHERE {
            continue;
        }
        let there = checkpoints.only(|labels| labels.worktree == place.worktree);
        let bound = Latest::among(places, |other| other.worktree == place.worktree).checkpoint;
        if let Some(checkpoint) = checkouts::event_at(records.history(), &there, bound)? {
            found.push(Elsewhere { worktree: place.worktree.clone(), checkpoint });
        }
    }
    Ok(found)
}
