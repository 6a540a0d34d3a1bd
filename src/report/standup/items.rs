//! What goes into a stand-up: what was finished and decided in its period, and what is still open.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use anyhow::Result;

use super::Subject;
use super::open::{self, is_result};
use super::tickets::KnownTickets;
use crate::event::{Event, Kind, Manual};
use crate::query::days::{Mark, marks};
use crate::query::time::Stint;
use crate::query::turns::{self, Exchange};
use crate::query::{Filter, NO_PROJECT, or_none, time};
use crate::report::Records;
use crate::text::fold;

const MOST_EVENTS: usize = 5000;
/// With nothing else to say, a project is named for this much time.
const NOTABLE_SECONDS: u64 = 15 * 60;
/// A commit this soon after a session came of it.
const AFTERMATH_MS: i64 = 60 * 60_000;

#[derive(Default)]
pub struct Project {
    pub name: String,
    pub active_seconds: u64,
    pub marks: Vec<Mark>,
    /// By ticket, those without one first, and then by topic.
    pub items: Vec<Item>,
}

pub struct Item {
    pub ticket: Option<String>,
    pub topic: Topic,
    pub text: String,
}

/// In the order in which they are told.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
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
    tickets: KnownTickets,
    projects: BTreeMap<String, Project>,
}

pub fn gather(records: &Records, filter: &Filter) -> Result<Vec<Project>> {
    let highlights = || records.events(filter.only(|labels| labels.kind.is_highlight())).up_to(MOST_EVENTS);
    let stints = || time::stints(records.history(), filter);
    let (highlights, (stints, open)) =
        rayon::join(highlights, || rayon::join(stints, || open::gather(records, filter)));
    let highlights = highlights?;

    let tickets = KnownTickets::new(&records.config().settings, &highlights)?;
    let mut gathering = Gathering { filter, tickets, projects: BTreeMap::new() };
    gathering.add_time(stints?);
    highlights.iter().rev().for_each(|event| gathering.add_result(event));
    open?.iter().for_each(|open| gathering.add(&open.event, open.topic, &open.text));
    gathering.add_sessions_without_result(highlights);

    let mut projects: Vec<_> = gathering.projects.into_values().collect();
    projects.iter_mut().for_each(Project::tidy);
    projects.retain(Project::has_news);
    projects.sort_by_key(|project| {
        (project.name == NO_PROJECT, Reverse((project.active_seconds, project.items.len())))
    });
    Ok(projects)
}

impl Gathering<'_> {
    fn project(&mut self, label: &str) -> &mut Project {
        let name = or_none(self.filter.naming.shown(label));
        self.projects
            .entry(name.to_owned())
            .or_insert_with(|| Project { name: name.to_owned(), ..Project::default() })
    }

    /// An item with the project and ticket of `event`.
    fn add(&mut self, event: &Event, topic: Topic, text: &str) {
        let ticket = self.tickets.of(text, event.text.as_deref(), event.branch.as_deref());
        let item = Item { ticket, topic, text: text.to_owned() };
        self.project(event.project.as_deref().unwrap_or_default()).items.push(item);
    }

    fn add_time(&mut self, mut stints: Vec<Stint>) {
        stints.sort_by_key(|stint| stint.start);
        let mut millis = BTreeMap::<&str, u64>::new();
        for stint in &stints {
            *millis.entry(&stint.project).or_default() += stint.end.abs_diff(stint.start);
        }
        for (name, millis) in millis {
            self.project(name).active_seconds = time::seconds(millis);
        }
        for mark in marks(stints.iter()) {
            self.project(&mark.project.clone()).marks.push(mark);
        }
    }

    fn add_result(&mut self, event: &Event) {
        let Some(text) = &event.text else { return };
        match event.kind() {
            Kind::Manual(Manual::Done | Manual::Summary) => self.add(event, Topic::Done, text),
            Kind::Manual(Manual::Decision) => self.add(event, Topic::Decided, text),
            Kind::GitCommit => match Subject::of(text) {
                Subject::Change | Subject::Minor => self.add(event, Topic::Commit, text),
                Subject::PullRequest(number) => self.add(event, Topic::Merged, number),
                Subject::Empty => {}
            },
            _ => {}
        }
    }

    /// `highlights` are given latest first.
    fn add_sessions_without_result(&mut self, highlights: Vec<Event>) {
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
                self.add(opening, Topic::Asked, opening.text.as_deref().unwrap_or_default());
            }
        }
    }
}

impl Project {
    /// Orders the items, and tells each thing once: an item that was done has often been committed in the same words.
    fn tidy(&mut self) {
        self.items.sort_by_key(|item| (item.topic == Topic::Asked, item.topic));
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
