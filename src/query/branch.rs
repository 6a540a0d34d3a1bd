//! The work that belongs to a branch.
//!
//! Work often begins on the trunk, and gets its branch only when it is committed. So the turns that led up to the
//! branch belong to it, although they name another.

use anyhow::Result;

use super::turns::{self, Exchange, Session, has_substance};
use super::{Events, Filter, Range, is_highlight};
use crate::event::details::{AgentRun, GitCommit, is_trunk};
use crate::event::{Act, Event, Kind, line_hashes};
use crate::store::{DAY_MS, History};

/// Of each sort, only this many of the latest events are read.
const MOST_EVENTS: usize = 3000;
/// How long before the branch's first event a turn may have led up to it.
const LEAD_MS: i64 = 3 * DAY_MS;

#[derive(Default)]
pub struct BranchWork {
    /// Commits and notes, oldest first.
    pub results: Vec<Event>,
    /// Each has only its turns on the branch, and those that led up to it.
    pub sessions: Vec<Session>,
    /// Oldest first.
    pub commands: Vec<Event>,
    /// Whether the branch has more than was read.
    pub lacks_its_start: bool,
}

impl BranchWork {
    /// `project` takes one project's events, of every branch.
    pub fn gather(history: &History, project: &Filter, branch: &str) -> Result<Self> {
        let latest = |filter| Events::new(history, filter).up_to(MOST_EVENTS);
        let on_branch = project.only(|labels| labels.branch == branch);
        let highlights = latest(on_branch.only(is_highlight))?;
        let (Some(last), Some(first)) = (highlights.first(), highlights.last()) else {
            return Ok(Self::default());
        };
        let around = project.within(Range { start: first.millis() - LEAD_MS, end: last.millis() });
        let commits = latest(around.of_kind(Kind::GitCommit))?;
        let exchanges = latest(around.of_kind(Kind::AgentTurn))?.into_iter().map(Exchange::new);
        let sessions = turns::sessions(exchanges.collect()).into_iter();
        let sessions = Vec::from_iter(sessions.filter_map(|session| share_of(session, branch, &commits)));

        let turns = Vec::from_iter(sessions.iter().flat_map(Session::standing).map(|it| &it.event.id));
        let is_of_the_work = |run: &Event| {
            is_on(run, branch) || run.details::<AgentRun>().turn.is_some_and(|turn| turns.contains(&&turn))
        };
        let start = sessions.iter().map(Session::start).fold(first.millis(), i64::min);
        let end = sessions.iter().map(Session::end).fold(last.millis(), i64::max);
        let commands = latest(project.within(Range { start, end }).only(|labels| {
            labels.kind.is_command() && (labels.branch == branch || is_trunk(labels.branch))
        }))?;
        let commands = commands.into_iter().rev().filter(is_of_the_work).collect();

        let lacks_its_start = highlights.len() == MOST_EVENTS;
        let results = highlights.into_iter().rev().filter(|event| event.kind() != Kind::AgentTurn).collect();
        Ok(Self { results, sessions, commands, lacks_its_start })
    }

    /// How much came of a turn's request, there and after the nudges that followed: the lines of plans, and those
    /// written into files that the branch's commits hold. After the last commit, any file may yet be in one.
    pub fn outcome_of(&self, session: &Session, turn: &str) -> usize {
        let from_it = session.standing().rev().skip_while(|exchange| exchange.event.id != turn);
        let its_own = from_it.take_while(|it| it.event.id == turn || !has_substance(it.request()));
        let outcome = |exchange: &Exchange| {
            let is_later =
                |it: &&Event| it.kind() == Kind::GitCommit && it.millis() >= exchange.event.millis();
            let later = Vec::from_iter(self.results.iter().filter(is_later));
            let is_kept = |path: &&String| later.is_empty() || later.iter().any(|it| holds(it, path));
            let kept = Vec::from_iter(exchange.turn.edited.iter().flatten().filter(is_kept));
            let lines = exchange.event.steps.iter().map(|step| match &step.act {
                Act::Edited { path, lines, .. } if kept.contains(&path) => line_hashes::decode(lines).len(),
                Act::Replaced { path, .. } => usize::from(path.as_ref().is_none_or(|path| is_kept(&path))),
                Act::Plan { text } => text.lines().count(),
                _ => 0,
            });
            kept.len() + lines.sum::<usize>()
        };
        its_own.map(outcome).sum()
    }
}

fn is_on(event: &Event, branch: &str) -> bool {
    event.branch.as_deref() == Some(branch)
}

/// The session's turns on the branch, and those on the trunk whose work went into the branch.
fn share_of(session: Session, branch: &str, commits: &[Event]) -> Option<Session> {
    let mut share = Vec::new();
    let mut uncommitted: Vec<Exchange> = Vec::new();
    let mut exchanges = session.exchanges.into_iter().rev().peekable();
    while let Some(exchange) = exchanges.next() {
        let next_start = exchanges.peek().map_or(exchange.end() + DAY_MS, |next| next.event.millis());
        let until_next = exchange.event.millis()..next_start;
        let is_on_branch = is_on(&exchange.event, branch);
        let is_on_trunk = exchange.event.branch.as_deref().is_none_or(is_trunk);
        uncommitted.push(exchange);
        let mut followed = commits.iter().rev().filter(|commit| until_next.contains(&commit.millis()));
        let committed = followed.find(|commit| holds_edits(commit, &uncommitted));
        if is_on_branch || is_on_trunk && committed.is_some_and(|commit| is_on(commit, branch)) {
            share.append(&mut uncommitted);
        } else if !is_on_trunk || committed.is_some() {
            uncommitted.clear();
        }
    }
    share.reverse();
    (!share.is_empty()).then(|| Session::new(share))
}

fn holds_edits(commit: &Event, exchanges: &[Exchange]) -> bool {
    let mut edited = exchanges.iter().flat_map(|exchange| exchange.turn.edited.iter().flatten());
    edited.any(|path| holds(commit, path))
}

fn holds(commit: &Event, path: &str) -> bool {
    commit.details::<GitCommit>().files.iter().any(|file| std::path::Path::new(path).ends_with(file))
}
