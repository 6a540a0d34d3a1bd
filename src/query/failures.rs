//! What fails now: the failures, a person's or an agent's, that no later run has settled.

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use serde::Serialize;

use super::{Events, Filter, Range};
use crate::checks::{self, Attempt, CommandLine, Purpose};
use crate::event::details::{AgentRun, CommandRun, Ending, Exit, Turn};
use crate::event::{Event, Kind};
use crate::store::History;

/// How many of the latest commands are looked through.
const DEPTH: usize = 500;
/// How many of the latest turns are looked through for edits.
const TURNS: usize = 4;
/// What a check wrote itself may be noticed this long after its end.
const OWN_WRITES_MS: i64 = 3000;
/// A longer command may be cut when it is shown.
const SHOWN_BYTES: usize = 190;
/// Not executable, and not found by a Unix shell or by cmd.exe. A person sees these and moves on; an agent is held up.
const NEVER_STARTED: [i64; 3] = [126, 127, 9009];
/// A typo fails within the first of these, and is corrected within the second.
const TYPO_RUN_MS: u64 = 1000;
const TYPO_CORRECTION_MS: i64 = 60_000;
const GIT_COMMANDS: [&str; 12] = [
    "status", "commit", "checkout", "switch", "branch", "rebase", "merge", "stash", "fetch", "push", "pull",
    "diff",
];

#[derive(Serialize)]
pub struct Failure {
    #[serde(flatten)]
    pub run: Event,
    #[serde(skip)]
    pub exit: i64,
    /// From the latest run that has one: the output of what a person types is never seen.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// Files have been edited since, so it may be mended already.
    pub edited_since: bool,
    /// It never got to its checks. That is told only while it is the last thing that a turn without a reply tried.
    pub never_ran: bool,
    #[serde(skip)]
    pub is_git_operation: bool,
    #[serde(skip)]
    purpose: Purpose,
}

impl Failure {
    /// Whether a test, a build or a lint fails, and not merely some command.
    pub fn is_check(&self) -> bool {
        self.purpose == Purpose::Check && !self.never_ran
    }

    /// The command, or only its checks where they stand far into a long one.
    pub fn command(&self) -> String {
        let text = self.run.text();
        checks::lost_checks(text, &text[..text.floor_char_boundary(SHOWN_BYTES)])
            .unwrap_or_else(|| text.to_owned())
    }
}

/// The latest run of each failure, newest first, until `most_checks` of them are checks.
/// `filter` should keep to one checkout.
pub fn open(history: &History, filter: &Filter, most_checks: usize) -> Result<Vec<Failure>> {
    let mut failures = unsettled(commands(history, filter), |found| checks_in(found).count() == most_checks)?;
    if !failures.is_empty() {
        add_what_followed(history, filter, &mut failures)?;
    }
    Ok(failures)
}

/// The latest runs of only the checks that fail, newest first.
pub fn failing_checks(history: &History, filter: &Filter, most: usize) -> Result<Vec<Event>> {
    let failures = unsettled(commands(history, filter), |found| checks_in(found).count() == most)?;
    Ok(checks_in(&failures).cloned().collect())
}

/// Those of `sessions` that ran a check which still fails.
pub fn failing_sessions(history: &History, filter: &Filter, sessions: &[String]) -> Result<Vec<String>> {
    // The digests tell which of them ran any command within the depth, and so how far back there is anything to read.
    let wanted = HashSet::<&str>::from_iter(sessions.iter().map(String::as_str));
    let mut runs = commands(history, filter);
    let selections = runs.selections()?.iter();
    let latest_runs = selections.flat_map(|found| {
        let latest = found.rows.iter().rev().take(DEPTH);
        latest.map(|&row| (row.time, wanted.get(found.labels_of(row).session).copied()))
    });
    let latest_runs = latest_runs.k_largest(DEPTH);
    let first_runs = HashMap::from_iter(latest_runs.filter_map(|(time, session)| Some((session?, time))));
    let Some(&oldest) = first_runs.values().min() else { return Ok(Vec::new()) };

    let has_one = |id: &str, found: &[Failure]| checks_in(found).any(|run| run.session() == Some(id));
    let have_all = |found: &[Failure]| first_runs.keys().all(|id| has_one(id, found));
    let is_too_old = |run: &Result<Event>| run.as_ref().is_ok_and(|run| run.millis() < oldest);
    let failures = unsettled(runs.take_while(|run| !is_too_old(run)), have_all)?;
    Ok(sessions.iter().filter(|id| has_one(id, &failures)).cloned().collect())
}

fn commands<'a>(history: &'a History, filter: &Filter<'a>) -> Events<'a> {
    Events::new(history, filter.only(|labels| labels.kind.is_command()))
}

fn checks_in(failures: &[Failure]) -> impl Iterator<Item = &Event> {
    failures.iter().filter(|failure| failure.is_check()).map(|failure| &failure.run)
}

/// Reads back from the latest command, until the failures that it has found are enough.
fn unsettled(
    runs: impl Iterator<Item = Result<Event>>,
    are_enough: impl Fn(&[Failure]) -> bool,
) -> Result<Vec<Failure>> {
    let mut failures: Vec<Failure> = Vec::new();
    let mut later = Vec::new();
    let mut seen = HashSet::default();
    let mut last_checked = None;
    let mut next: Option<Event> = None;
    for run in runs.take(DEPTH) {
        let run = run?;
        let Some(exit) = status_of(&run) else { continue };
        let is_typo = exit != 0 && is_typo(&run, next.as_ref());
        let run = &*next.insert(run);
        let AgentRun { cause, passed, .. } = run.details();
        if is_typo || !seen.insert((run.text.clone(), run.path.clone(), run.kind(), exit, cause.clone())) {
            continue;
        }
        let line = line_of(run);
        let purpose = line.purpose();
        // Nothing tells how a person's `pytest | tail` went.
        if purpose == Purpose::Lookup && exit != 0
            || run.kind() == Kind::Command && exit == 0 && line.hides_status()
        {
            continue;
        }
        let never_ran = purpose == Purpose::Check
            && (NEVER_STARTED.contains(&exit) || cause.as_deref().is_some_and(checks::never_ran));
        let is_put_right = never_ran && last_checked > Some(run.millis());
        if purpose == Purpose::Check {
            last_checked.get_or_insert(run.millis());
        }
        let is_git_operation = line.is_git_operation();
        let attempt = Attempt::new(line, exit != 0, cause.as_deref(), passed.unwrap_or_default());
        let repeated = failures
            .iter_mut()
            .find(|it| (&it.run.text, &it.run.path) == (&run.text, &run.path) && !it.never_ran);
        match (repeated, attempt.still_failing(&later)) {
            _ if is_put_right => {}
            (Some(repeated), _) => repeated.cause = repeated.cause.take().or(cause),
            (None, Some(purpose)) => {
                let run = run.clone();
                failures.push(Failure {
                    run,
                    exit,
                    cause,
                    edited_since: false,
                    never_ran,
                    is_git_operation,
                    purpose,
                });
                if are_enough(&failures) {
                    break;
                }
            }
            (None, None) => {}
        }
        if !never_ran {
            later.push(attempt);
        }
    }
    Ok(failures)
}

fn add_what_followed(history: &History, filter: &Filter, failures: &mut Vec<Failure>) -> Result<()> {
    let turns = Events::new(history, filter.of_kind(Kind::AgentTurn)).up_to(TURNS)?;
    let since = Range::since(failures.last().map_or(0, |oldest| oldest.run.millis()));
    let saved = Events::new(history, filter.of_kind(Kind::FileChange).within(since)).first()?;
    let last_edit =
        turns.iter().filter_map(last_edit).chain(saved.map(|save| save.millis() - OWN_WRITES_MS)).max();
    failures.retain_mut(|failure| {
        failure.edited_since = last_edit > Some(failure.run.millis());
        let session = failure.run.details::<AgentRun>().session;
        let latest = turns.iter().find(|turn| session.is_some() && turn.details::<Turn>().session == session);
        let is_unanswered = latest.is_some_and(|turn| {
            let Turn { outcome, ended, .. } = turn.details();
            turn.millis() <= failure.run.millis() && outcome.is_none() && ended != Some(Ending::Answered)
        });
        !failure.never_ran || is_unanswered && !failure.edited_since
    });
    Ok(())
}

/// A turn that an earlier version stored has no steps, and its edits are known only to follow its start.
fn last_edit(turn: &Event) -> Option<i64> {
    let edit = turn.steps.iter().rfind(|step| step.act.edited().is_some());
    let has_edited = turn.details::<Turn>().edited.is_some_and(|files| !files.is_empty());
    edit.map(|step| step.millis()).or(has_edited.then(|| turn.millis()))
}

/// The status of a run that passed or failed. Any other says nothing about the run before it: one that was
/// interrupted, whose status is unknown, or that the user mistyped so that it never started.
fn status_of(run: &Event) -> Option<i64> {
    match run.exit()? {
        Exit::Passed => Some(0),
        Exit::Failed(status) if run.kind() == Kind::Command && NEVER_STARTED.contains(&status) => None,
        Exit::Failed(status) => Some(status),
        Exit::Interrupted => None,
    }
}

/// The run's command line, with one name for the checkout's root. The checkout may have been elsewhere at the time.
fn line_of(run: &Event) -> CommandLine {
    const ROOT: &str = "/checkout";
    let rooted = |text: &str| run.worktree.as_ref().map_or(text.to_owned(), |root| text.replace(root, ROOT));
    let folder = run.path.as_deref().or(run.worktree.as_deref()).unwrap_or_default();
    CommandLine::parse_in(&rooted(run.text()), &rooted(folder))
}

/// A command that failed at once and was typed again with one word respelt, or a misspelt Git command.
fn is_typo(run: &Event, next: Option<&Event>) -> bool {
    fn words(command: &Event) -> Vec<&str> {
        command.text().split_whitespace().collect()
    }
    let is_quick = run.details::<CommandRun>().duration_ms.is_none_or(|duration| duration < TYPO_RUN_MS);
    if run.kind() != Kind::Command || !is_quick {
        return false;
    }
    let typed = words(run);
    if let ["git", verb, ..] = typed[..]
        && GIT_COMMANDS.iter().any(|known| is_respelt(verb, known))
    {
        return true;
    }
    let Some(next) = next.filter(|next| next.millis() - run.millis() <= TYPO_CORRECTION_MS) else {
        return false;
    };
    let retyped = words(next);
    let changes: Vec<_> = typed.iter().zip(&retyped).filter(|(a, b)| a != b).collect();
    typed.len() == retyped.len() && matches!(changes[..], [(a, b)] if is_respelt(a, b))
}

/// `test1` after `test2` is another test, not a correction.
fn is_respelt(a: &str, b: &str) -> bool {
    a.len().min(b.len()) >= 3
        && strsim::damerau_levenshtein(a, b) == 1
        && !a.contains(|c: char| c.is_ascii_digit())
}
