//! What the days' labels alone can tell: the projects, and the state of the day files.

use std::sync::Arc;

use anyhow::Result;
use foldhash::HashMap;
use itertools::Itertools;

use super::scan::{count, segments_in};
use super::{Filter, NO_PROJECT, Range};
use crate::project::{Naming, Projects, is_path};
use crate::store::{DAY_MS, History, Segment, start_of};
use crate::text::{fold, one_line, quoted, same_name};

const MAX_SUGGESTIONS: usize = 3;
const MAX_NAME_BYTES: usize = 80;

/// `naming` with the names that occur only in the history.
fn with_recorded_names(naming: Naming, segments: &[Arc<Segment>]) -> Naming {
    let labels = segments.iter().flat_map(|segment| segment.labels()).map(|labels| labels.project);
    naming.with_spellings(labels.filter(|label| !label.is_empty()))
}

/// Every project in the history with the time of its last work, the latest first.
pub fn projects(history: &History, naming: &Naming) -> Result<Vec<(String, Option<i64>)>> {
    let segments = segments_in(history, Range::ALL)?;
    let naming = with_recorded_names(naming.clone(), &segments);
    let mut by_project = HashMap::<&str, Option<i64>>::default();
    for segment in &segments {
        for (place, labels) in segment.labels().enumerate() {
            if !labels.project.is_empty() && history.wall.shows(labels.project) {
                let last = by_project.entry(naming.shown(labels.project)).or_default();
                *last = (*last).max(labels.kind.is_work().then(|| segment.last_with(place)));
            }
        }
    }
    let mut projects: Vec<_> = by_project.into_iter().map(|(name, last)| (name.to_owned(), last)).collect();
    projects.sort_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
    Ok(projects)
}

/// What to tell someone who is about to write a manual event for `project`, if nothing is called that yet.
pub fn unknown_project(history: &History, projects: &mut Projects, project: &str) -> Result<Option<String>> {
    let project = project.trim();
    // The project of the folder that we run in may not have been seen before.
    projects.place(&crate::paths::absolute(".".as_ref()));
    if project.is_empty() || project == NO_PROJECT || is_path(project) || projects.find(project).is_some() {
        return Ok(None);
    }
    let naming = with_recorded_names(projects.naming(), &segments_in(history, Range::ALL)?);
    if naming.label(project).is_some() {
        return Ok(None);
    }
    let mut notice = format!("No project was called {} before", quoted(project));
    let known = naming.projects().filter(|name| history.wall.shows(name));
    if let Some(closest) = closest(known, project).first() {
        notice += &format!("; the closest is {}", quoted(closest));
    }
    Ok(Some(notice + "."))
}

/// The few names that are most like `wanted`, the likeliest first.
pub fn closest<'a>(names: impl IntoIterator<Item = &'a str>, wanted: &str) -> Vec<String> {
    let wanted = fold(&one_line(wanted, MAX_NAME_BYTES));
    let likeness = |name: &str| {
        let name = fold(name);
        strsim::jaro_winkler(&name, &wanted) + f64::from(name.contains(&wanted))
    };
    let mut ranked: Vec<_> = names.into_iter().map(|name| (likeness(name), name)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    ranked.dedup_by(|a, b| same_name(a.1, b.1));
    ranked.into_iter().take(MAX_SUGGESTIONS).map(|(_, name)| name.to_owned()).collect()
}

pub struct Totals {
    pub events: usize,
    pub damaged_lines: usize,
}

pub fn totals(history: &History) -> Result<Totals> {
    let events = count(history, &Filter::default().with_everything())?;
    let damaged_lines = segments_in(history, Range::ALL)?.iter().map(|segment| segment.damaged_lines()).sum();
    Ok(Totals { events, damaged_lines })
}

/// The names of a range's day files that have lines which cannot be read, with how many, the latest first.
pub fn damaged_files(history: &History, range: Range) -> Result<Vec<(String, usize)>> {
    let mut segments = segments_in(history, range)?;
    segments.retain(|it| {
        it.damaged_lines() > 0 && range.overlaps(start_of(it.day()), start_of(it.day()) + DAY_MS - 1)
    });
    let files = segments.iter().rev().map(|segment| (segment.file_name(), segment.damaged_lines()));
    Ok(files.coalesce(|a, b| if a.0 == b.0 { Ok((a.0, a.1 + b.1)) } else { Err((a, b)) }).collect())
}
