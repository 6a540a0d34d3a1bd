//! `list_projects` and `projects`: every project, and the roots and rules that make them.

use std::path::PathBuf;

use anyhow::Result;
use itertools::Itertools;
use serde::Serialize;
use serde_json::json;

use super::describe::{NAME_BYTES, TEXT_BYTES};
use super::hints::Hint;
use super::page::{Cell, PLAIN, PROJECT, Page, QUIET};
use super::{Query, Records, Report, Request, Voice, when};
use crate::config::ProjectRule;
use crate::paths;
use crate::query::{Filter, overview};
use crate::store::Labels;
use crate::text::same_name;

const FOLDERS_BYTES: usize = 600;

pub struct Project {
    pub name: String,
    pub last_activity: Option<i64>,
    /// Its repositories on this machine.
    pub paths: Vec<PathBuf>,
}

pub struct Directory {
    pub roots: Vec<PathBuf>,
    pub rules: Vec<ProjectRule>,
    pub projects: Vec<Project>,
    /// Present when there are no projects.
    pub hint: Option<Hint>,
}

/// Every project in the history or the rules, the most recently active first.
pub fn known(records: &Records) -> Result<Vec<Project>> {
    let registry = records.projects();
    let mut seen = overview::projects(records.history(), &registry.naming())?;
    for rule in registry.rules().iter().filter(|rule| records.history().wall.shows(&rule.name)) {
        if !seen.iter().any(|(name, _)| same_name(name, &rule.name)) {
            seen.push((rule.name.clone(), None));
        }
    }
    let mut repositories = registry.repositories();
    repositories.retain(|(root, _)| !records.hides_path(root) && root.exists());

    let mut projects = Vec::new();
    for (name, last_activity) in seen {
        let own = repositories.iter().filter(|(_, project)| same_name(project, &name));
        let paths = own.map(|(root, _)| root.clone()).collect();
        projects.push(Project { name, last_activity, paths });
    }
    Ok(projects)
}

impl Directory {
    pub(super) fn of(records: &Records, filter: &Filter) -> Result<Self> {
        let settings = &records.config().settings;
        let is_wanted = |project: &str| filter.accepts(&Labels { project, ..Labels::default() });
        let mut projects = known(records)?;
        projects.retain(|project| is_wanted(&project.name));
        let wall = &records.history().wall;
        // A root may bear a customer's name, so behind a wall only those that hold a listed project are told.
        let holds_a_project = |root: &PathBuf| {
            projects.iter().flat_map(|it| &it.paths).any(|path| paths::is_within(path, root))
        };
        let roots = settings.watch_roots.iter().filter(|root| !wall.is_up() || holds_a_project(root));
        let roots = roots.cloned().collect();
        let mut rules = settings.project_rules.clone();
        rules.retain(|rule| is_wanted(&rule.name) && wall.shows(&rule.name));
        let hint = projects.is_empty().then(|| Hint::gather(records, &Filter::default())).transpose()?;
        Ok(Self { roots, rules, projects, hint })
    }
}

impl Report for Directory {
    fn gather(records: &Records, request: &Request, voice: &Voice) -> Result<Self> {
        Self::of(records, &Query::from_request(request, records, voice)?.filter)
    }

    fn text(&self, voice: &Voice) -> String {
        let mut page = Page::new(voice);
        if self.roots.is_empty() {
            page.aside("Roots: none; `office-recorder start FOLDER` adds one");
        } else {
            page.aside(format!("Roots: {}", shown_folders(voice, &self.roots)));
        }
        if let Some(hint) = &self.hint {
            page.line(hint.text());
        } else {
            page.heading("Projects, by last activity:");
            write(voice, &mut page, &self.projects);
        }
        if !self.rules.is_empty() {
            let rows: Vec<_> = self.rules.iter().map(|rule| rule_row(voice, rule)).collect();
            page.heading("Rules:");
            page.table(&rows);
        }
        page.finish()
    }

    fn json(&self, voice: &Voice) -> impl Serialize {
        let entry = |project: &Project| {
            json!({
                "name": project.name,
                "last_activity": project.last_activity.map(|time| when::stamp(voice.clock, time)),
                "paths": project.paths,
            })
        };
        let projects: Vec<_> = self.projects.iter().map(entry).collect();
        json!({"roots": self.roots, "rules": self.rules, "projects": projects})
    }
}

/// Adds a table of projects to a page.
pub fn write(voice: &Voice, page: &mut Page, projects: &[Project]) {
    let rows: Vec<_> = projects.iter().map(|project| project_row(voice, project)).collect();
    let shown = page.table(&rows);
    if shown < projects.len() {
        page.aside(format!("{} more, which format=json lists.", projects.len() - shown));
    }
}

fn project_row(voice: &Voice, project: &Project) -> [Cell; 3] {
    let last_activity = match project.last_activity {
        Some(time) => when::moment_and_age(voice.clock, time),
        None => "no activity yet".to_owned(),
    };
    [
        (PROJECT, voice.show(&project.name, NAME_BYTES)),
        (PLAIN, last_activity),
        (QUIET, shown_folders(voice, &project.paths)),
    ]
}

fn rule_row(voice: &Voice, rule: &ProjectRule) -> [Cell; 3] {
    let patterns = rule.title_patterns.iter().map(|pattern| pattern.as_str()).join(", ");
    let label = if rule.title_patterns.is_empty() { "" } else { "titles: " };
    [
        (PROJECT, voice.show(&rule.name, NAME_BYTES)),
        (PLAIN, shown_folders(voice, &rule.paths)),
        (QUIET, label.to_owned() + &voice.show(&patterns, TEXT_BYTES)),
    ]
}

pub fn shown_folders(voice: &Voice, folders: &[PathBuf]) -> String {
    voice.show(&folders.iter().map(|folder| paths::display(folder)).join(", "), FOLDERS_BYTES)
}
