//! What fails now: the commands, a person's or an agent's, that no later run has settled.

use std::collections::HashSet;

use anyhow::Result;
use serde::Serialize;

use super::{Events, Filter};
use crate::checks::{CommandLine, Purpose};
use crate::event::details::{AgentRun, CommandRun, Exit};
use crate::event::{Event, Kind};
use crate::store::History;

/// How many of the latest commands are looked through.
const DEPTH: usize = 500;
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
    #[serde(skip)]
    pub line: CommandLine,
}

impl Failure {
    pub fn is_check(&self) -> bool {
        self.line.purpose() == Purpose::Check
    }
}

/// The latest run of each failing command, newest first, until `most_checks` of them are checks.
/// `filter` should keep to one checkout.
pub fn open(history: &History, filter: &Filter, most_checks: usize) -> Result<Vec<Failure>> {
    let commands = filter.only(|labels| labels.kind.is_command());
    let mut failures: Vec<Failure> = Vec::new();
    let mut passed = Vec::new();
    let mut seen = HashSet::new();
    let mut next: Option<Event> = None;
    for run in Events::new(history, commands).take(DEPTH) {
        let run = run?;
        let Some(exit) = status_of(&run) else { continue };
        let is_typo = exit != 0 && is_typo(&run, next.as_ref());
        let is_new = seen.insert((run.text.clone(), run.path.clone(), run.kind(), exit == 0));
        if is_new && exit == 0 {
            passed.push(line_of(&run));
        } else if is_new && !is_typo {
            add_unless_settled(&mut failures, &run, exit, &passed);
            if failures.iter().filter(|failure| failure.is_check()).count() == most_checks {
                break;
            }
        }
        next = Some(run);
    }
    Ok(failures)
}

fn add_unless_settled(failures: &mut Vec<Failure>, run: &Event, exit: i64, passed: &[CommandLine]) {
    let line = line_of(run);
    if line.purpose() == Purpose::Lookup || line.is_settled_by(passed) {
        return;
    }
    let cause = run.details::<AgentRun>().cause;
    // A later failure that took in this one says how things stand now.
    match failures.iter_mut().find(|later| line.is_settled_by(std::slice::from_ref(&later.line))) {
        Some(later) => later.cause = later.cause.take().or(cause),
        None => failures.push(Failure { run: run.clone(), exit, cause, line }),
    }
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
    CommandLine::parse_in(&rooted(run.text.as_deref().unwrap_or_default()), &rooted(folder))
}

/// A command that failed at once and was typed again with one word respelt, or a misspelt Git command.
fn is_typo(run: &Event, next: Option<&Event>) -> bool {
    fn words(command: &Event) -> Vec<&str> {
        command.text.as_deref().unwrap_or_default().split_whitespace().collect()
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
