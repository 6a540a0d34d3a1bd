//! What fails now: the commands, a person's or an agent's, that no later run has settled.

use std::collections::HashSet;

use anyhow::Result;
use serde::Serialize;

use super::{Events, Filter};
use crate::checks::{CommandLine, Purpose};
use crate::event::details::{AgentRun, CommandRun};
use crate::event::{Event, Kind};
use crate::store::History;

/// How many of the latest commands are looked through.
const DEPTH: usize = 500;
/// Ctrl-C, a closed pipe, Ctrl-Z on macOS and Linux, and Ctrl-C on Windows.
const INTERRUPTED: [i64; 6] = [130, 141, 146, 148, 3_221_225_786, -1_073_741_510];
/// Not executable, not found, and terminated. A person sees these and moves on; an agent is held up by them.
const SLIPS: [i64; 4] = [126, 127, 9009, 143];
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
    let commands = filter.only(|labels| matches!(labels.kind, Kind::Command | Kind::AgentCommand));
    let mut failures: Vec<Failure> = Vec::new();
    let mut passed = Vec::new();
    let mut seen = HashSet::new();
    let mut next: Option<Event> = None;
    for run in Events::new(history, commands).take(DEPTH) {
        let run = run?;
        // A run that was interrupted, or whose result is unknown, says nothing about the one before it.
        let Some(exit) = result_of(&run) else { continue };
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

pub fn exit_of(command: &Event) -> Option<i64> {
    command.details::<CommandRun>().exit
}

fn result_of(run: &Event) -> Option<i64> {
    let is_slip = |exit: &i64| run.kind() == Kind::Command && SLIPS.contains(exit);
    exit_of(run).filter(|exit| !INTERRUPTED.contains(exit) && !is_slip(exit))
}

/// With the checkout's root under one name, since it may have been elsewhere, or on another machine, at the time.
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
