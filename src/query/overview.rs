//! What the days' labels alone can tell: the projects, and the state of the day files.

use anyhow::Result;
use foldhash::HashMap;

use super::scan::{map_all, segments_in, select};
use super::{Filter, NO_PROJECT, Range};
use crate::project::{Naming, Projects, is_path};
use crate::store::History;
use crate::text::{fold, one_line, quoted, same_name};

const MAX_SUGGESTIONS: usize = 3;
const MAX_NAME_BYTES: usize = 80;

/// The projects' names, together with those that occur only in this range of the history.
pub fn naming(history: &History, projects: &Projects, range: Range) -> Result<Naming> {
    let segments = segments_in(history, range)?;
    let labels = segments.iter().flat_map(|segment| segment.labels()).map(|labels| labels.project);
    Ok(projects.naming().with_spellings(labels.filter(|label| !label.is_empty())))
}

/// Every project in the history with the time of its last work, the latest first.
pub fn projects(history: &History, naming: &Naming) -> Result<Vec<(String, Option<i64>)>> {
    let segments = segments_in(history, Range::ALL)?;
    let mut by_label = HashMap::<&str, Option<i64>>::default();
    let mut first_seen = Vec::new();
    for segment in &segments {
        for (place, labels) in segment.labels().enumerate().filter(|(_, labels)| !labels.project.is_empty()) {
            let last = by_label.entry(labels.project).or_insert_with(|| {
                first_seen.push(labels.project);
                None
            });
            if labels.kind.is_work() {
                *last = (*last).max(Some(segment.last_with(place)));
            }
        }
    }
    let naming = naming.clone().with_spellings(first_seen);
    let mut by_project = HashMap::<&str, Option<i64>>::default();
    for (label, time) in by_label.into_iter().filter(|(label, _)| history.wall.shows(label)) {
        let last = by_project.entry(naming.shown(label)).or_default();
        *last = (*last).max(time);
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
    let naming = naming(history, projects, Range::ALL)?;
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
    let everything = Filter::default().with_everything();
    let of_day = |&day: &_| {
        let segments = history.segments(day);
        let events = match &segments[..] {
            [only] => only.row_count(),
            // Two machines may have seen the same commit.
            _ => select(history, day, &everything)?.iter().map(|selection| selection.rows.len()).sum(),
        };
        Ok((events, segments.iter().map(|segment| segment.damaged_lines()).sum::<usize>()))
    };
    let days = map_all(&history.days()?, of_day)?;
    Ok(Totals {
        events: days.iter().map(|day| day.0).sum(),
        damaged_lines: days.iter().map(|day| day.1).sum(),
    })
}
