//! What goes into a stand-up: what was finished and decided in its period, and what is still open.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::Result;
use rayon::prelude::*;

use crate::event::details::Checkpoint;
use crate::event::{Event, Kind, MINUTE_MS, Manual, Subject};
use crate::query::days::{estimated_seconds, marks, seconds_in};
use crate::query::tickets::Tickets;
use crate::query::time::Stint;
use crate::query::turns::{self, Exchange, Stopped, is_self_contained};
use crate::query::{Filter, NO_PROJECT, Range, checkouts, failures, is_highlight, is_work, sessions, time};
use crate::report::Records;
use crate::report::brief::scope;
use crate::store::{DAY_MS, Labels};
use crate::text::fold;

const MOST_EVENTS: usize = 5000;
/// With nothing else to say, a project is named for this much time.
const NOTABLE_SECONDS: u64 = 15 * 60;
/// A commit this soon after a session came of it.
const AFTERMATH_MS: i64 = 60 * MINUTE_MS;
const MOST_FAILURES: usize = 3;
const MOST_TODOS: usize = 3;
/// So long after its period, a stand-up is still taken to be read: on Monday, or after a long weekend.
const READING_MS: i64 = 4 * DAY_MS;

#[derive(Default)]
pub struct ProjectNews {
    pub name: String,
    pub active_seconds: u64,
    pub estimated_seconds: u64,
    pub marks: Vec<Stint>,
    /// By ticket, those without one first, and then by topic.
    pub items: Vec<NewsItem>,
}

pub struct NewsItem {
    pub ticket: Option<String>,
    pub topic: News,
    pub text: String,
}

/// In the order in which they are told.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum News {
    Done,
    Commit,
    /// The number of a pull request.
    Merged,
    Decided,
    /// The request of an agent's session that left no commit or note to tell it by.
    Asked,
    InProgress,
    InProgressRequest,
    Next,
    Failing,
}

struct Gathering<'a> {
    filter: &'a Filter<'a>,
    tickets: Tickets<'a>,
    projects: BTreeMap<String, ProjectNews>,
}

/// What is open in one worktree.
struct OpenWork {
    checkpoint: Option<Event>,
    /// Unless a checkpoint, a commit or a note has come since.
    stopped: Option<Stopped>,
    failing: Vec<Event>,
}

impl OpenWork {
    fn gather(records: &Records, here: &Filter) -> Result<Self> {
        let checkpoint = records.events(here.of_kind(Kind::Manual(Manual::Checkpoint))).first()?;
        let mut stopped = sessions::stopped(records.history(), here, |_| true)?;
        if let Some(Stopped { end, .. }) = stopped {
            let results = here.within(Range::since(end)).only(|labels| is_result(labels.kind));
            if records.events(results).first()?.is_some() {
                stopped = None;
            }
        }
        let failing = failures::failing_checks(records.history(), here, MOST_FAILURES)?;
        Ok(Self { checkpoint, stopped, failing })
    }
}

pub fn gather(records: &Records, filter: &Filter) -> Result<Vec<ProjectNews>> {
    let highlights = records.events(filter.only(is_highlight).without_steps()).up_to(MOST_EVENTS)?;
    let tickets = Tickets::new(records.history(), &records.config().settings)?;
    let mut gathering = Gathering { filter, tickets, projects: BTreeMap::new() };
    gathering.add_time(&time::stints(records.history(), filter)?);
    for event in highlights.iter().rev() {
        gathering.add_result(event)?;
    }
    gathering.add_what_is_open(records)?;
    gathering.add_sessions_without_result(highlights)?;

    let mut projects: Vec<_> = gathering.projects.into_values().collect();
    projects.iter_mut().for_each(ProjectNews::tidy);
    projects.retain(ProjectNews::has_news);
    projects.sort_by_key(|project| {
        (project.name == NO_PROJECT, Reverse((project.active_seconds, project.items.len())))
    });
    Ok(projects)
}

impl Gathering<'_> {
    fn project(&mut self, label: &str) -> &mut ProjectNews {
        let name = self.filter.project_name(label);
        self.projects
            .entry(name.to_owned())
            .or_insert_with(|| ProjectNews { name: name.to_owned(), ..ProjectNews::default() })
    }

    /// Adds an item under the project of `event`.
    fn add(&mut self, event: &Event, topic: News, text: &str) -> Result<()> {
        let ticket = match self.tickets.of(text, event.branch.as_deref().unwrap_or_default())? {
            // A merge is told by its number, and only its whole subject names the branch.
            None => self.tickets.of(event.text(), "")?,
            named => named,
        };
        let item = NewsItem { ticket, topic, text: text.to_owned() };
        self.project(event.project.as_deref().unwrap_or_default()).items.push(item);
        Ok(())
    }

    fn add_time(&mut self, stints: &[Stint]) {
        for name in BTreeSet::from_iter(stints.iter().map(|stint| &stint.project)) {
            let own = stints.iter().filter(|stint| stint.project == *name);
            let news = self.project(name);
            news.active_seconds = seconds_in(own.clone());
            news.estimated_seconds = estimated_seconds(own.clone());
            news.marks.extend(marks(own));
        }
    }

    fn add_result(&mut self, event: &Event) -> Result<()> {
        let Some(text) = &event.text else { return Ok(()) };
        match event.kind() {
            Kind::Manual(Manual::Done | Manual::Summary) => self.add(event, News::Done, text),
            Kind::Manual(Manual::Decision) => self.add(event, News::Decided, text),
            Kind::GitCommit => match Subject::of(text) {
                Subject::Change | Subject::Minor | Subject::Unfinished => self.add(event, News::Commit, text),
                Subject::PullRequest(number) => self.add(event, News::Merged, number),
                Subject::Empty => Ok(()),
            },
            _ => Ok(()),
        }
    }

    /// Adds what is in progress, next and failing in each worktree that was worked in during the period. That is
    /// asked as of now, since this morning may have changed it.
    fn add_what_is_open(&mut self, records: &Records) -> Result<()> {
        let Range { start, end } = self.filter.range;
        let lately = self
            .filter
            .with_range(scope::past(records).within(Range { start, end: end.saturating_add(READING_MS) }));
        let work = self.filter.only(is_work);
        let worked = checkouts::all(records.history(), &work)?;
        let places: BTreeSet<_> = worked.iter().map(|(place, _)| (&place.project, &place.worktree)).collect();
        let open_at = |(project, worktree): (&String, &String)| {
            let is_here = |labels: &Labels| labels.project == project && labels.worktree == worktree;
            let was_worked_in = records.events(work.only(is_here)).first()?.is_some();
            was_worked_in.then(|| OpenWork::gather(records, &lately.only(is_here))).transpose()
        };
        let open: Vec<_> = places.into_par_iter().map(open_at).collect::<Result<_>>()?;
        open.into_iter().flatten().try_for_each(|open| self.add_open(open))
    }

    fn add_open(&mut self, OpenWork { checkpoint, stopped, failing }: OpenWork) -> Result<()> {
        if let Some(event) = &checkpoint
            && let Some(step) = event.details::<Checkpoint>().next_step
        {
            if let Some(state) = &event.text {
                self.add(event, News::InProgress, state)?;
            }
            self.add(event, News::Next, &step)?;
        }
        if let Some(stopped) = &stopped {
            self.add_unfinished(stopped)?;
        }
        for run in failing.iter().filter(|run| run.project.is_some()) {
            self.add(run, News::Failing, run.text())?;
        }
        Ok(())
    }

    fn add_unfinished(&mut self, stopped: &Stopped) -> Result<()> {
        let mut requests = stopped.task.iter().chain(&stopped.earlier);
        let task = requests.find(|request| is_self_contained(&request.text)).or(stopped.task.as_ref());
        if let Some(task) = task
            && (stopped.was_cut_off() || !stopped.todos.is_empty())
        {
            self.add(&stopped.turn, News::InProgressRequest, &task.text)?;
        }
        for todo in stopped.todos.iter().take(MOST_TODOS) {
            self.add(&stopped.turn, News::Next, &todo.text)?;
        }
        Ok(())
    }

    /// `highlights` are given latest first.
    fn add_sessions_without_result(&mut self, highlights: Vec<Event>) -> Result<()> {
        let (turns, mut results): (Vec<_>, Vec<_>) =
            highlights.into_iter().partition(|event| event.kind() == Kind::AgentTurn);
        results.retain(|event| is_result(event.kind()));
        for session in turns::sessions(turns.into_iter().map(Exchange::new).collect()).iter().rev() {
            let Some(opening) = session.opening().map(|exchange| &exchange.event) else { continue };
            let aftermath = session.latest().end() + AFTERMATH_MS;
            let is_its_result = |event: &Event| {
                // Imported commits have the branch that they were merged into, so only their time can tell.
                let is_its_own = event.branch == opening.branch || event.millis() <= aftermath;
                event.project == opening.project && event.millis() >= opening.millis() && is_its_own
            };
            if !results.iter().any(is_its_result) {
                self.add(opening, News::Asked, opening.text())?;
            }
        }
        Ok(())
    }
}

/// Whether it tells what came of an agent's session.
fn is_result(kind: Kind) -> bool {
    matches!(kind, Kind::GitCommit | Kind::Manual(Manual::Done | Manual::Summary | Manual::Checkpoint))
}

impl ProjectNews {
    /// Orders the items, and tells each thing once: an item that was done has often been committed in the same words.
    fn tidy(&mut self) {
        self.items.sort_by_key(|item| (item.topic == News::Asked, item.topic));
        let mut told = HashSet::new();
        self.items.retain(|item| told.insert(fold(item.text.trim_end_matches('.'))));
        self.items.sort_by(|a, b| (&a.ticket, a.topic).cmp(&(&b.ticket, b.topic)));
    }

    fn has_news(&self) -> bool {
        !self.items.is_empty()
            || !self.marks.is_empty()
            || self.name != NO_PROJECT && self.active_seconds >= NOTABLE_SECONDS
    }
}
