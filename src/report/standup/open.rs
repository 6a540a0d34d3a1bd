//! What is in progress, next and failing. It is asked as of now: this morning may have changed it.

use std::collections::BTreeSet;

use anyhow::Result;

use super::Topic;
use crate::event::details::Checkpoint;
use crate::event::{Event, Kind, Manual};
use crate::query::scan::map_all;
use crate::query::turns::{self, Stopped, is_self_contained};
use crate::query::{Filter, Range, checkouts, failures, is_work};
use crate::report::Records;
use crate::report::brief::scope;
use crate::store::{DAY_MS, Labels};

const MOST_FAILURES: usize = 3;
const MOST_TODOS: usize = 3;
/// So long after its period, a stand-up is still taken to be read: on Monday, or after a long weekend.
const READING_MS: i64 = 4 * DAY_MS;

/// Something that is open, with the event that gives it its project and ticket.
pub struct Open {
    pub event: Event,
    pub topic: Topic,
    pub text: String,
}

impl Open {
    fn new(event: &Event, topic: Topic, text: &str) -> Self {
        Self { event: event.clone(), topic, text: text.to_owned() }
    }
}

/// In each worktree that was worked in during the filter's period.
pub fn gather(records: &Records, filter: &Filter) -> Result<Vec<Open>> {
    let mut lately = filter.clone();
    lately.range = scope::past(records)
        .within(Range { start: filter.range.start, end: filter.range.end.saturating_add(READING_MS) });
    let work = filter.only(is_work);
    let worked = checkouts::all(records.history(), &work)?;
    let places: BTreeSet<_> = worked.iter().map(|(place, _)| (&place.project, &place.worktree)).collect();
    let in_place = |&(project, worktree): &(&String, &String)| {
        let is_here = |labels: &Labels| labels.project == project && labels.worktree == worktree;
        match records.events(work.only(is_here)).first()? {
            Some(_) => in_worktree(records, &lately.only(is_here)),
            None => Ok(Vec::new()),
        }
    };
    Ok(map_all(&Vec::from_iter(places), in_place)?.into_iter().flatten().collect())
}

fn in_worktree(records: &Records, here: &Filter) -> Result<Vec<Open>> {
    let history = records.history();
    let mut open = Vec::new();
    let checkpoint = records.events(here.of_kind(Kind::Manual(Manual::Checkpoint))).first()?;
    if let Some(event) = &checkpoint
        && let Some(step) = event.details::<Checkpoint>().next_step
    {
        open.extend(event.text.iter().map(|state| Open::new(event, Topic::InProgress, state)));
        open.push(Open::new(event, Topic::Next, &step));
    }
    let stopped = Stopped::of(&turns::sessions(turns::latest(history, here, 2)?));
    if let Some(stopped) =
        stopped.filter(|stopped| checkpoint.as_ref().is_none_or(|event| event.millis() < stopped.end))
    {
        let results = here.within(Range::since(stopped.end)).only(|labels| is_result(labels.kind));
        if records.events(results).first()?.is_none() {
            open.extend(unfinished(&stopped));
        }
    }
    for failure in failures::open(history, here, MOST_FAILURES)? {
        if failure.is_check() && failure.run.project.is_some() {
            let command = failure.run.text.as_deref().unwrap_or_default();
            open.push(Open::new(&failure.run, Topic::Failing, command));
        }
    }
    Ok(open)
}

fn unfinished(stopped: &Stopped) -> Vec<Open> {
    let mut open = Vec::new();
    let mut requests = stopped.task.iter().chain(&stopped.earlier);
    let task = requests.find(|request| is_self_contained(&request.text)).or(stopped.task.as_ref());
    if let Some(task) = task.filter(|_| stopped.was_cut_off() || !stopped.todos.is_empty()) {
        open.push(Open::new(&stopped.turn, Topic::InProgressRequest, &task.text));
    }
    for todo in stopped.todos.iter().take(MOST_TODOS) {
        open.push(Open::new(&stopped.turn, Topic::Next, &todo.text));
    }
    open
}

/// Whether it tells what came of an agent's session.
pub fn is_result(kind: Kind) -> bool {
    matches!(kind, Kind::GitCommit | Kind::Manual(Manual::Done | Manual::Summary | Manual::Checkpoint))
}
