//! What the brief knows, before it is put into words.

mod agents;
mod matches;
mod places;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;

use self::agents::Agents;
pub use self::agents::Asker;
use self::matches::Matches;
pub use self::places::{Elsewhere, Sibling};
use super::git::{GitNow, UnpushedBranch};
use super::{BriefQuery, GIT_TIME, scope};
use crate::event::{Event, Kind, Manual};
use crate::paths;
use crate::query::checkouts::{self, Latest};
use crate::query::failures::{self, Failure};
use crate::query::files::{self, File, Order};
use crate::query::sessions::Neighbourhood;
use crate::query::{Filter, Range, is_highlight, is_work};
use crate::report::describe::short_path;
use crate::report::{NamedProject, Records, Voice};
use crate::store::{DAY_MS, Labels};
use crate::text::same_name;

/// "Lately" and "recent" count back from the last work, not from today: a month away loses nothing.
const LATELY_MS: i64 = 14 * DAY_MS;
const RECENT_MS: i64 = 7 * DAY_MS;
const MOST_TURNS: usize = 6;
const MOST_COMMITS: usize = 10;
const MOST_FAILURES: usize = 5;
const MOST_MISDATED: usize = 3;
/// So many notes are listed, and as many decisions and files.
const MOST_LISTED: usize = 8;
const DEFAULT_RECENT: usize = 200;
pub(super) const CHECKPOINT: Kind = Kind::Manual(Manual::Checkpoint);
const DECISION: Kind = Kind::Manual(Manual::Decision);

/// One worktree's state of affairs. Each list has the newest first.
#[derive(Default, Serialize)]
pub struct Brief {
    pub project: String,
    pub worktree: Option<PathBuf>,
    #[serde(skip)]
    pub range: Range,
    pub last_activity: Option<Event>,
    pub matches: Matches,
    #[serde(flatten)]
    pub agents: Agents,
    pub failures: Vec<Failure>,
    pub checkpoint: Option<Event>,
    pub git: Option<GitNow>,
    /// Each of these three is since the checkpoint, or lately if there is none.
    pub turns: Vec<Event>,
    pub commits: Vec<Event>,
    pub notes: Vec<Event>,
    pub decisions: Vec<Event>,
    /// The ids of those failures that the story left in other checkouts.
    #[serde(skip)]
    failures_elsewhere: Vec<String>,
    pub siblings: Vec<Sibling>,
    /// This is empty unless the project was asked for by name.
    pub elsewhere: Vec<Elsewhere>,
    /// Notes, commits and turns that a wrong clock has dated in the future.
    pub misdated: Vec<Event>,
    pub files: Vec<File>,
    pub recent: Vec<Event>,
}

impl Brief {
    /// For the target's checkout; without one, for the checkout of the project's last work.
    pub fn gather(
        records: &Records,
        query: &BriefQuery,
        target: NamedProject,
        git_time: Duration,
    ) -> Result<Self> {
        let mut projects = records.projects();
        // A folder that has just been moved is known only once it has been looked at.
        projects.place(target.checkout.as_ref().map_or(&records.folder, |checkout| &checkout.root));
        let project = Filter::in_project(&projects.naming(), &target.project);
        // Looking for what a project lacks would take every day of the history, so that is found out once.
        let places = checkouts::all(records.history(), &project)?;
        let latest = Latest::among(&places, |_| true);
        let (worktree, is_scope) = places::choose(records, &mut projects, &project, &target, &places)?;
        let scope = if is_scope { worktree.as_ref() } else { None };
        let own = scope.map_or_else(|| project.clone(), |worktree| worktree.narrow(&project));
        let checkout = worktree.as_ref().map(|worktree| &worktree.checkout);
        let (brief, live) = std::thread::scope(|threads| {
            let live = threads.spawn(|| {
                let mut git = GitNow::read(records, &target.project, checkout?, git_time)?;
                if git_time == GIT_TIME {
                    git.unpushed_branches =
                        UnpushedBranch::all(records, &target.project, checkout?, latest.work, git_time);
                }
                Some(git)
            });
            let root = scope.map(|worktree| &*worktree.checkout.root);
            (Self::from_history(records, query, &project, &own, root, latest), live.join().ok().flatten())
        });
        let mut brief = brief?;
        brief.git = live;
        if brief.git.is_none() {
            let states = own.of_kind(Kind::GitState).within(scope::past(records));
            let state = checkouts::event_at(records.history(), &states, latest.git_state)?;
            brief.git = state.as_ref().map(GitNow::as_recorded);
        }
        brief.complete_failures(records, Some(&own))?;
        if let Some(worktree) = &worktree {
            brief.worktree = Some(worktree.checkout.root.clone());
            brief.siblings = places::siblings(records, &worktree.checkout);
        }
        if query.common.target.as_ref().is_some_and(|named| named.checkout.is_none()) {
            let is_inside = target.checkout.is_some();
            brief.elsewhere =
                places::elsewhere(records, &project, &places, scope, is_inside, brief.checkpoint.as_ref())?;
        }
        Ok(brief)
    }

    /// For a folder in no project, as one above several repositories: only what agents did that ran there.
    pub fn of_folder(records: &Records, folder: &Path, asker: &Asker) -> Result<Self> {
        let unfiled = Filter::default().only(|labels| labels.project.is_empty()).within(scope::past(records));
        let mut near = Neighbourhood::of(records.history(), &unfiled, None, unfiled.range.end)?;
        let ran_here = |turn: &Event| {
            turn.path.as_ref().is_some_and(|path| paths::same(&paths::resolve(path.as_ref()), folder))
        };
        near.seen.retain(|session| session.exchanges.iter().any(|exchange| ran_here(&exchange.event)));
        let mut brief = Self {
            project: paths::name(folder).into_owned(),
            worktree: Some(folder.to_owned()),
            agents: Agents::gather(records, &unfiled, near, asker, None)?,
            ..Self::default()
        };
        brief.complete_failures(records, None)?;
        Ok(brief)
    }

    /// Whether the story is one to be finished, and so needs its terms in full.
    pub fn has_work_to_finish(&self) -> bool {
        self.agents.stopped.as_ref().is_some_and(|stopped| {
            self.agents.is_unfinished
                || stopped.was_cut_off()
                || !stopped.todos.is_empty()
                || stopped.ended_on_question()
        })
    }

    pub fn is_elsewhere(&self, failure: &Failure) -> bool {
        self.failures_elsewhere.contains(&failure.run.id)
    }

    /// A path that a turn edited, as it is known from here. A checkout that is gone was this one, moved or elsewhere.
    pub fn edited_path(&self, voice: &Voice, turn: &Event, path: &str) -> String {
        match self.worktree.as_ref().and_then(|root| paths::below(path.as_ref(), root)) {
            Some(below) => below.display().to_string(),
            None if turn.worktree.as_ref().is_some_and(|root| Path::new(root).exists()) => {
                paths::display(path.as_ref())
            }
            None => short_path(voice, turn, path),
        }
    }

    /// Adds those that the story left in other places, and drops the stale ones.
    fn complete_failures(&mut self, records: &Records, own: Option<&Filter>) -> Result<()> {
        let failures = self.agents.failures_elsewhere(records, own, MOST_FAILURES)?;
        self.failures_elsewhere = failures.iter().map(|failure| failure.run.id.clone()).collect();
        self.failures.extend(failures);
        self.failures.sort_by_key(|failure| std::cmp::Reverse(failure.run.millis()));
        self.drop_stale_failures();
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.last_activity.is_none()
            && self.agents.stopped.is_none()
            && self.agents.others.is_empty()
            && self.checkpoint.is_none()
            && self.decisions.is_empty()
            && self.misdated.is_empty()
    }

    /// A path from the worktree's root, or whole if it is elsewhere.
    pub fn path_inside(&self, path: &str) -> String {
        let below = self.worktree.as_ref().and_then(|root| paths::below(path.as_ref(), root));
        below.map_or(path.to_owned(), |below| below.display().to_string())
    }

    fn from_history(
        records: &Records,
        query: &BriefQuery,
        project: &Filter,
        own: &Filter,
        root: Option<&Path>,
        latest: Latest,
    ) -> Result<Self> {
        let asked = query.common.filter.range;
        let mut past = scope::past(records);
        let mut last_activity = records.events(own.only(is_work).within(past)).first()?;
        if last_activity.is_none() {
            // With nothing before now, it is this clock that is wrong, or the only events are misdated.
            past = Range::ALL;
            last_activity = records.events(own.only(is_work)).first()?;
        }
        let misdated = if latest.work > Some(past.end) { misdated(records, own, past)? } else { Vec::new() };
        let own = own.within(past);

        let checkpoint_of = |filter: &Filter| {
            checkouts::event_at(records.history(), &filter.of_kind(CHECKPOINT), latest.checkpoint)
        };
        let checkpoint = match checkpoint_of(&own)? {
            None => checkpoint_of(&project.only(|labels| labels.worktree.is_empty()).within(own.range))?,
            found => found,
        };
        let now = records.clock.now.as_millisecond();
        let last = last_activity.as_ref().map_or(now, Event::millis).min(asked.end);
        let back = |length| own.within(if asked == Range::ALL { Range::since(last - length) } else { asked });
        let since = match &checkpoint {
            Some(checkpoint) => own.within(Range::since(checkpoint.millis())),
            None => back(LATELY_MS),
        };
        // Git dates a commit to the second, so one made just after the checkpoint may seem to be before it.
        let commits =
            own.within(Range::since(since.range.start.div_euclid(1000) * 1000)).of_kind(Kind::GitCommit);
        let agents = || {
            let near = Neighbourhood::of(records.history(), &own.within(asked), root, last)?;
            Agents::gather(records, &own, near, &query.asker, checkpoint.as_ref().map(Event::millis))
        };
        // An older checkpoint would offer an outdated next step.
        let mut recent =
            own.only(|labels| is_work(labels) && ![CHECKPOINT, DECISION, Kind::Back].contains(&labels.kind));
        // Only JSON lists turns among these, and reading them would be most of the start hook's work.
        if matches!(query.asker, Asker::Starting { .. }) {
            recent = recent.only(|labels| labels.kind != Kind::AgentTurn);
        }
        let most_recent = query.common.limit.unwrap_or(DEFAULT_RECENT);
        let list = |filter: Filter, limit| records.events(filter.within(asked)).up_to(limit);
        let changes = back(RECENT_MS).of_kind(Kind::FileChange);
        let (agents, lists) = rayon::join(agents, || {
            anyhow::Ok(Self {
                failures: failures::open(records.history(), &back(RECENT_MS), MOST_FAILURES)?,
                commits: list(commits, MOST_COMMITS)?,
                notes: list(since.only(is_note), MOST_LISTED)?,
                decisions: match latest.decision {
                    Some(time) => list(project.of_kind(DECISION).within(Range::until(time)), MOST_LISTED)?,
                    None => Vec::new(),
                },
                files: files::touched(records.history(), &changes, Order::Most, MOST_LISTED)?.files,
                // Each of these has one to spare, which may be the caller's own turn.
                turns: list(since.of_kind(Kind::AgentTurn), MOST_TURNS + 1)?,
                recent: list(recent, most_recent.saturating_add(1))?,
                ..Self::default()
            })
        });
        let (agents, mut lists) = (agents?, lists?);
        let is_news = |event: &Event| Some(&event.id) != agents.callers_turn.as_ref();
        for (events, most) in [(&mut lists.turns, MOST_TURNS), (&mut lists.recent, most_recent)] {
            events.retain(is_news);
            events.truncate(most);
        }
        Ok(Self {
            project: shown_name(project, last_activity.as_ref()),
            range: asked,
            matches: Matches::gather(records, &query.common, project, &own, is_news)?,
            agents,
            misdated,
            last_activity,
            checkpoint,
            ..lists
        })
    }

    /// Some failures are put right in ways that leave no event.
    fn drop_stale_failures(&mut self) {
        let live = self.git.as_ref().filter(|git| git.as_of.is_none());
        let is_open = live.map(|git| git.status.operation.is_some());
        // Of an agent's other commands only the failures are recorded, so they count only during its last task.
        let task_start = match (&self.agents.stopped, self.agents.others.first()) {
            (Some(stopped), _) => stopped.task.as_ref().map_or(stopped.turn.millis(), |task| task.time),
            (None, Some(other)) => other.session.end(),
            (None, None) => i64::MIN,
        };
        self.failures.retain(|failure| match is_open {
            Some(is_open) if failure.is_git_operation => is_open,
            _ if failure.is_check() || failure.run.kind() == Kind::Command => true,
            _ => failure.run.millis() >= task_start,
        });
        self.failures.truncate(MOST_FAILURES);
    }
}

/// What people wrote comes first, since no other record has it.
fn misdated(records: &Records, own: &Filter, past: Range) -> Result<Vec<Event>> {
    let future =
        own.within(Range::since(past.end + 1)).only(|labels| is_highlight(labels) && labels.kind != DECISION);
    let mut events = records.events(future.only(|labels| labels.kind.is_manual())).up_to(MOST_MISDATED)?;
    events.extend(records.events(future.only(|labels| !labels.kind.is_manual())).up_to(MOST_MISDATED)?);
    Ok(events)
}

/// As the registry spells it, or else as the history does.
fn shown_name(project: &Filter, last: Option<&Event>) -> String {
    let asked = project.project.as_deref().unwrap_or_default();
    let stored = last.and_then(|event| event.project.as_deref()).filter(|label| same_name(label, asked));
    project.naming.label(asked).or(stored).unwrap_or(asked).to_owned()
}

fn is_note(labels: &Labels) -> bool {
    labels.kind.is_manual() && ![CHECKPOINT, DECISION, Kind::Manual(Manual::TimeEntry)].contains(&labels.kind)
}
