//! The arguments of a question as they were given, and the typed query that they make.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::describe::TEXT_BYTES;
use super::{NamedProject, Records, Voice};
use crate::paths;
use crate::project::{Projects, is_path};
use crate::query::turns::Exchange;
use crate::query::{Filter, Words, customers, sessions};
use crate::text::{quoted, same_name};

const MAX_LIMIT: i64 = 1000;

/// The arguments of all the history tools and verbs, not yet validated. Each takes some of them.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Request {
    pub project: Option<String>,
    pub query: Option<String>,
    #[serde(alias = "start")]
    pub since: Option<String>,
    #[serde(alias = "end")]
    pub until: Option<String>,
    pub period: Option<String>,
    /// One event type, or several, comma-separated.
    #[serde(rename = "type")]
    pub kind: Option<String>,
    pub failed: bool,
    pub limit: Option<i64>,
    pub cursor: Option<String>,
    pub id: Option<String>,
    pub session: Option<String>,
    pub branch: Option<String>,
    pub path: Option<String>,
    /// A line of that file, or a range such as `40-52`.
    pub line: Option<String>,
    pub by: Option<String>,
    pub customer: Option<String>,
    pub round: Option<String>,
    pub round_up: Option<String>,
    pub describe: bool,
    pub agents: bool,
    pub loose_ends: bool,
    pub standup: bool,
    pub format: Option<Format>,
    /// The name that an MCP client gave for itself.
    #[serde(skip)]
    pub caller: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Text,
    Json,
}

impl Request {
    pub fn is_json(&self) -> bool {
        self.format == Some(Format::Json)
    }
}

/// The arguments that most reports share, validated.
#[derive(Clone, Default)]
pub struct Query {
    /// The range, project, customer, types and words.
    pub filter: Filter<'static>,
    pub target: Option<NamedProject>,
    /// The words as they were typed.
    pub text: Option<String>,
    pub limit: Option<usize>,
}

impl Query {
    /// The voice words a refusal.
    pub fn from_request(request: &Request, records: &Records, voice: &Voice) -> Result<Self> {
        let Request { since, until, period, .. } = request;
        let mut filter = Filter::default();
        filter.range = records.clock.range(since.as_deref(), until.as_deref(), period.as_deref())?;
        let mut projects = records.projects();
        let named = request.project.as_deref();
        let target = named.map(|project| target(project, &mut projects, records, voice)).transpose()?;
        if let Some(target) = &target {
            ensure!(records.history().wall.shows(&target.project), "that project is another customer's");
        }
        filter.naming = projects.naming();
        filter.project = target.as_ref().map(|target| target.project.clone());
        if let Some(name) = &request.customer {
            filter =
                customers::narrow(records.history(), &filter, &records.config().settings.customers, name)?;
        }
        if let Some(types) = &request.kind {
            let names: Vec<String> = types.split(',').map(|name| name.trim().to_owned()).collect();
            filter = filter
                .only(move |labels| names.iter().any(|name| name.eq_ignore_ascii_case(labels.type_name)));
        }
        // Labels do not tell how a command ended, so the filter takes them all.
        if request.failed {
            filter = filter.only(|labels| labels.kind.is_command());
        }
        if let Some(text) = &request.query {
            filter.words = Words::parse(text)?;
        }
        let limit = request.limit.map(limit).transpose()?;
        Ok(Self { filter, target, text: request.query.clone(), limit })
    }
}

fn limit(given: i64) -> Result<usize> {
    ensure!((1..=MAX_LIMIT).contains(&given), "limit must be from 1 to {MAX_LIMIT}, such as 50");
    Ok(given as usize)
}

/// What a `project` argument means: a project's name, or a folder in one.
fn target(project: &str, projects: &mut Projects, records: &Records, voice: &Voice) -> Result<NamedProject> {
    let project = project.trim();
    let folder = paths::expand(Path::new(project), &records.folder);
    // `work/api` may be a folder, or the longer name of a second `api`.
    let is_known_name = || projects.repositories().iter().any(|(_, name)| same_name(name, project));
    let is_relative_path =
        || project.contains(std::path::is_separator) && folder.exists() && !is_known_name();
    if !is_path(project) && !is_relative_path() {
        let project = projects.find(project).unwrap_or_else(|| project.to_owned());
        return Ok(NamedProject { project, checkout: None });
    }
    records.target_at(&folder).with_context(|| {
        let folder = voice.show_path(&folder, TEXT_BYTES);
        let listing = voice.either("list_projects", "`office-recorder projects`");
        format!("{folder} is in no project; give a name that {listing} shows")
    })
}

/// What a `session` argument means: the last turn of the session whose id begins so.
pub fn last_turn(records: &Records, voice: &Voice, id: &str) -> Result<Exchange> {
    let found = sessions::find(records.history(), id)?.and_then(|mut turns| turns.pop());
    let listing = voice.either("list_sessions", "`office-recorder sessions`");
    found.with_context(|| format!("no session has the id {}; {listing} has the ids", quoted(id)))
}
