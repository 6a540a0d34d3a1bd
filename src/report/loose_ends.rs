//! What is unfinished, in every checkout: the answer to "where was I?" outside any project.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;
use itertools::chain;
use rayon::prelude::*;
use serde::Serialize;

use super::brief::git::{GitNow, UnpushedBranch};
use super::brief::scope::{self, Worktree};
use super::brief::{GIT_TIME, agent_name, ending_words};
use super::describe::{LABEL_BYTES, NAME_BYTES, TEXT_BYTES};
use super::page::{PROJECT, Page, QUIET};
use super::projects::{self, Directory, Project};
use super::sessions::{Listed, whereabouts};
use super::{Audience, Query, Records, Report, Request, Voice};
use crate::event::details::{Checkpoint, Ending, Turn};
use crate::event::{Event, Kind, Manual};
use crate::git::Checkout;
use crate::project::Projects;
use crate::query::checkouts::{self, Latest, Place};
use crate::query::turns::{Life, Stopped};
use crate::query::{Filter, NO_PROJECT, Range, or_none, sessions};
use crate::store::{DAY_MS, Labels};
use crate::text::{count, counts};

/// How far before its last turn a cut-off agent's task is looked for.
const TASK_SEARCH_MS: i64 = 7 * DAY_MS;
/// Sessions are loose ends for this long. It counts back from the last work, so that a holiday loses none.
const SESSIONS_MS: i64 = 14 * DAY_MS;
/// One checkout's sessions must not crowd the other checkouts out of a model's reply.
const SESSIONS_FOR_MODEL: usize = 8;
const ACTIVE_PROJECTS: usize = 15;
/// This much is kept free for those projects in a model's reply.
const PROJECTS_BYTES: usize = 1500;

pub struct LooseEnds {
    is_for_customer: bool,
    /// The most recently active first.
    pub ends: Vec<LooseEnd>,
    pub directory: Directory,
}

#[derive(Default, Serialize)]
pub struct LooseEnd {
    pub project: String,
    /// `None` for a project that has no checkout on this disk.
    pub worktree: Option<PathBuf>,
    pub branch: Option<String>,
    #[serde(skip)]
    pub last_activity: Option<i64>,
    pub next_step: Option<String>,
    pub cut_off: Option<CutOff>,
    /// Those that are unfinished or wait for the user, the latest first.
    pub sessions: Vec<Listed>,
    /// A merge, rebase or the like that was left open.
    pub operation: Option<String>,
    pub uncommitted: usize,
    /// The commits on this branch and on `unpushed_branches`.
    pub unpushed: usize,
    /// Those that no worktree has checked out.
    pub unpushed_branches: Vec<UnpushedBranch>,
    pub stashes: usize,
}

#[derive(Serialize)]
pub struct CutOff {
    pub agent: Option<String>,
    pub ended: Option<Ending>,
    pub task: Option<String>,
    #[serde(skip)]
    session: Option<String>,
    #[serde(skip)]
    pub life: Life,
}

impl LooseEnd {
    fn is_loose(&self) -> bool {
        self.next_step.is_some()
            || self.cut_off.is_some()
            || !self.sessions.is_empty()
            || self.operation.is_some()
            || self.uncommitted + self.unpushed + self.stashes > 0
    }

    /// The agent that was cut off, unless its session is among those listed.
    pub fn unlisted_cut_off(&self) -> Option<&CutOff> {
        let is_listed = |cut_off: &CutOff| {
            self.sessions.iter().any(|listed| Some(&listed.id) == cut_off.session.as_ref())
        };
        self.cut_off.as_ref().filter(|cut_off| !is_listed(cut_off))
    }

    /// What is open in Git, such as `2 uncommitted files`.
    pub fn git_words(&self, voice: &Voice) -> Vec<String> {
        let open = self.operation.iter().map(|name| format!("a {} left open", voice.show(name, LABEL_BYTES)));
        let on_other_branches: usize = self.unpushed_branches.iter().map(|branch| branch.commits).sum();
        let counted = counts([
            (self.uncommitted, "uncommitted file"),
            (self.unpushed - on_other_branches, "unpushed commit"),
            (self.stashes, "stash"),
        ]);
        chain!(open, counted, UnpushedBranch::words(&self.unpushed_branches, voice)).collect()
    }

    fn text(&self, voice: &Voice, page: &Page) -> String {
        let mut text = page.paint(PROJECT, &voice.show(&self.project, NAME_BYTES));
        text +=
            &whereabouts(voice, page, self.branch.as_deref(), self.worktree.as_deref(), self.last_activity);
        let shown = if voice.audience == Audience::Model { SESSIONS_FOR_MODEL } else { usize::MAX };
        for session in self.sessions.iter().take(shown) {
            text += &format!("\n- {}", session.news(voice));
            text.extend(session.task.iter().map(|task| format!(": {}", voice.show(task, TEXT_BYTES))));
            text += &page.paint(QUIET, &format!(" ({})", session.handle(voice)));
        }
        if let more @ 1.. = self.sessions.len().saturating_sub(shown) {
            text += &format!("\n- {}, which list_sessions has", count(more, "more session"));
        }
        if let Some(cut_off) = self.unlisted_cut_off() {
            text += &format!("\n- {}", cut_off.news(voice));
            text.extend(cut_off.task.iter().map(|task| format!(": {}", voice.show(task, TEXT_BYTES))));
        }
        text.extend(
            self.next_step.iter().map(|step| format!("\n- next step: {}", voice.show(step, TEXT_BYTES))),
        );
        let git = self.git_words(voice);
        if !git.is_empty() {
            text += &format!("\n- {}", git.join(", "));
        }
        text
    }
}

impl LooseEnds {
    pub(super) fn of(records: &Records, filter: &Filter) -> Result<Self> {
        let directory = Directory::of(records, filter)?;
        let mut ends = gather(records, &directory.projects, GitSource::Live)?;
        // What has no project is gathered in any case, and is no customer's.
        ends.retain(|end| filter.accepts(&Labels { project: &end.project, ..Labels::default() }));
        Ok(Self { ends, directory, is_for_customer: filter.customer.is_some() })
    }
}

impl Report for LooseEnds {
    fn gather(records: &Records, request: &Request, voice: &Voice) -> Result<Self> {
        Self::of(records, &Query::from_request(request, records, voice)?.filter)
    }

    fn text(&self, voice: &Voice) -> String {
        let mut page = Page::new(voice);
        if self.ends.is_empty()
            && let Some(hint) = &self.directory.hint
        {
            page.line(hint.text());
            return page.finish();
        }
        let how = voice.either(
            "Call again with one of these as project.",
            "Name one, as in `office-recorder resume NAME`.",
        );
        let why = if self.is_for_customer {
            "These are the customer's projects."
        } else {
            "This folder is in no project."
        };
        page.aside(format!("{why} {how}{}", voice.data_notice()));
        page.heading(if self.ends.is_empty() { "There are no loose ends." } else { "Loose ends:" });
        for (shown, end) in self.ends.iter().enumerate() {
            let text = end.text(voice, &page);
            if text.len() + PROJECTS_BYTES > page.room() {
                page.aside(format!("{} more, which format=json lists.", self.ends.len() - shown));
                break;
            }
            page.line(text);
        }
        let projects = &self.directory.projects;
        page.heading("Projects, by last activity:");
        projects::write(voice, &mut page, &projects[..projects.len().min(ACTIVE_PROJECTS)]);
        page.finish()
    }

    fn json(&self, voice: &Voice) -> impl Serialize {
        #[derive(Serialize)]
        struct LooseEndsJson<'a, T> {
            loose_ends: &'a [LooseEnd],
            #[serde(flatten)]
            directory: T,
        }
        LooseEndsJson { loose_ends: &self.ends, directory: self.directory.json(voice) }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum GitSource {
    /// Asks Git in each checkout for as long as a brief would, and takes the recorded state for the rest.
    Live,
    /// Runs no Git. The daemon's last record stands in, which knows of unpushed commits only on a tracking branch.
    Recorded,
}

/// Somewhere that work may have been left.
struct Workplace {
    project: String,
    filter: Filter<'static>,
    worktree: Option<Worktree>,
    latest: Latest,
}

pub fn gather(records: &Records, projects: &[Project], source: GitSource) -> Result<Vec<LooseEnd>> {
    let deadline = (source == GitSource::Live).then(|| Instant::now() + GIT_TIME);
    let workplaces = workplaces(records, projects)?;
    let examined = workplaces.par_iter().map(|workplace| examine(records, workplace, deadline));
    let mut ends: Vec<_> = examined.collect::<Result<_>>()?;
    add_sessions(records, &workplaces, &mut ends)?;
    Ok(ends.into_iter().filter(LooseEnd::is_loose).collect())
}

/// A project's checkouts on this disk with the time of each one's last work, the latest first.
pub fn checkouts_of(records: &Records, project: &Project) -> Result<Vec<(Checkout, Option<i64>)>> {
    let workplaces = workplaces(records, std::slice::from_ref(project))?.into_iter();
    let own = workplaces.filter(|workplace| workplace.project == project.name);
    Ok(own.filter_map(|workplace| Some((workplace.worktree?.checkout, workplace.latest.work))).collect())
}

/// Gives each loose session to its workplace, or to its project's latest one if its worktree is gone.
fn add_sessions(records: &Records, workplaces: &[Workplace], ends: &mut [LooseEnd]) -> Result<()> {
    let Some(last_work) = workplaces.first().and_then(|latest| latest.latest.work) else { return Ok(()) };
    let lately = Filter::default().within(scope::past(records)).within(Range::since(last_work - SESSIONS_MS));
    for standing in sessions::loose(records.history(), &lately)? {
        let turn = &standing.session.latest().event;
        if turn.path.as_ref().is_some_and(|folder| records.hides_path(Path::new(folder))) {
            continue;
        }
        let labels = Labels::of(turn);
        let is_of_project = |workplace: &Workplace| workplace.filter.accepts(&labels);
        let is_its_own = |workplace: &Workplace| {
            is_of_project(workplace)
                && workplace.worktree.as_ref().is_none_or(|here| here.owns(labels.worktree, labels.branch))
        };
        let own = workplaces.iter().position(is_its_own);
        if let Some(place) = own.or_else(|| workplaces.iter().position(is_of_project)) {
            ends[place].sessions.push(Listed::new(records, &workplaces[place].filter.naming, standing));
        }
    }
    Ok(())
}

fn workplaces(records: &Records, projects: &[Project]) -> Result<Vec<Workplace>> {
    let places = checkouts::all(records.history(), &Filter::default().within(scope::past(records)))?;
    let mut registry = records.projects();
    let naming = registry.naming();
    let mut workplaces = Vec::new();
    // A chat client may have saved a next step under no project.
    let unfiled = Project { name: NO_PROJECT.to_owned(), last_activity: None, paths: Vec::new() };
    for project in projects.iter().chain([&unfiled]) {
        let filter = Filter::in_project(&naming, &project.name);
        let is_own = |(place, _): &&(Place, Latest)| {
            naming.selects(&project.name, or_none(&place.project), &place.worktree)
        };
        let own: Vec<_> = places.iter().filter(is_own).cloned().collect();
        let recorded = own.iter().map(|(place, _)| PathBuf::from(&place.worktree));
        let roots: BTreeSet<_> =
            recorded.filter(|root| root.is_absolute()).chain(project.paths.clone()).collect();
        let found = checkouts_at(records, &mut registry, &filter, &roots);
        let mut worktrees: Vec<_> =
            found.into_iter().map(|checkout| Some(Worktree::new(checkout, &mut registry))).collect();
        if worktrees.is_empty() && !roots.iter().any(|root| records.hides_path(root)) {
            worktrees.push(None);
        }
        for worktree in worktrees {
            let is_here = |place: &Place| {
                worktree.as_ref().is_none_or(|here| here.owns(&place.worktree, &place.branch))
            };
            let latest = Latest::among(&own, is_here);
            workplaces.push(Workplace {
                project: project.name.clone(),
                filter: filter.clone(),
                worktree,
                latest,
            });
        }
    }
    workplaces.sort_by_key(|workplace| Reverse(workplace.latest.work));
    Ok(workplaces)
}

/// Every worktree of the project's repositories at these folders.
fn checkouts_at(
    records: &Records,
    registry: &mut Projects,
    project: &Filter,
    roots: &BTreeSet<PathBuf>,
) -> Vec<Checkout> {
    let mut found: Vec<Checkout> = Vec::new();
    for checkout in roots.iter().filter_map(|root| Checkout::at(root)) {
        let is_known = found.iter().any(|known| known.common_dir == checkout.common_dir);
        let is_submodule =
            checkout.git_dir == checkout.common_dir && checkout.project_root() != checkout.root;
        if !is_known && !is_submodule && scope::is_of_project(records, registry, project, &checkout.root) {
            found.extend(checkout.worktrees().into_iter().filter(|other| !records.hides_path(&other.root)));
        }
    }
    found
}

fn examine(records: &Records, workplace: &Workplace, deadline: Option<Instant>) -> Result<LooseEnd> {
    let Workplace { project, filter, worktree, latest } = workplace;
    let history = records.history();
    let own = worktree.as_ref().map_or_else(|| filter.clone(), |worktree| worktree.narrow(filter));
    let checkpoint =
        checkouts::event_at(history, &own.of_kind(Kind::Manual(Manual::Checkpoint)), latest.checkpoint)?;
    let written = checkpoint.as_ref().map(Event::millis);
    let mut end = LooseEnd {
        project: project.clone(),
        last_activity: latest.work,
        next_step: checkpoint.and_then(|event| event.details::<Checkpoint>().next_step),
        ..LooseEnd::default()
    };
    if let Some(last) = latest.turn {
        let lately = own.within(Range { start: last - TASK_SEARCH_MS, end: last });
        let stopped = sessions::stopped(history, &lately, |turn| turn.ending() != Some(Ending::Answered))?;
        let is_loose = |stopped: &Stopped| stopped.life != Life::Working && Some(stopped.end) >= written;
        end.cut_off = stopped.filter(is_loose).map(CutOff::new);
    }
    let Some(Worktree { checkout, .. }) = worktree else { return Ok(end) };
    let time_left = || deadline.and_then(|deadline| deadline.checked_duration_since(Instant::now()));
    let git = match time_left().and_then(|time| GitNow::read(records, project, checkout, time)) {
        Some(live) => live,
        None => {
            let state = checkouts::event_at(history, &own.of_kind(Kind::GitState), latest.git_state)?;
            state.as_ref().map(GitNow::as_recorded).unwrap_or_default()
        }
    };
    end.worktree = Some(checkout.root.clone());
    end.uncommitted = git.status.changed_count;
    // A repository's worktrees share its stashes and branches, so they are told once.
    if checkout.worktrees().first() == Some(checkout) {
        end.stashes = git.status.stashes;
        let branches =
            time_left().map(|time| UnpushedBranch::all(records, project, checkout, latest.work, time));
        end.unpushed_branches = branches.unwrap_or_default();
    }
    end.unpushed = git.unpushed + end.unpushed_branches.iter().map(|branch| branch.commits).sum::<usize>();
    end.operation = git.status.operation;
    end.branch = git.status.branch;
    Ok(end)
}

impl CutOff {
    fn new(Stopped { turn, life, agent, ended, task, .. }: Stopped) -> Self {
        Self { session: turn.details::<Turn>().session, life, agent, ended, task: task.map(|task| task.text) }
    }

    /// Its agent, and how that ended.
    pub fn news(&self, voice: &Voice) -> String {
        format!("{} {}", agent_name(voice, self.agent.as_deref()), ending_words(self.ended, self.life))
    }
}
