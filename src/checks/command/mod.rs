//! A command line, read for what it is meant to do.

mod reach;
mod run;
pub(super) mod vocabulary;

use itertools::Itertools;

pub(super) use self::run::ProgramRun;
use self::run::without_launchers;
pub(super) use self::vocabulary::Check;
use crate::command_line::{Joint, SimpleCommand, launchers, split};

/// A command that writes a whole file has said what it is long before this.
const MOST_BYTES: usize = 64 * 1024;
/// How deep `sh -c` is followed.
const MOST_SHELLS: usize = 3;
const HEAD_DEFAULT_LINES: usize = 10;
/// Git stops in the middle of these at a conflict.
const GIT_OPERATIONS: [&str; 5] = ["rebase", "merge", "cherry-pick", "revert", "am"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    /// It holds a test, a build or a lint.
    Check,
    /// It only reads, so a failure means no more than that nothing was found.
    Lookup,
    Other,
}

#[derive(Debug, Default)]
pub struct CommandLine {
    runs: Vec<ProgramRun>,
}

impl CommandLine {
    pub fn parse(line: &str) -> Self {
        Self::parse_in(line, "")
    }

    /// With the folder that it was run in, which matters only to what it settles.
    pub fn parse_in(line: &str, folder: &str) -> Self {
        let mut parsed = Self::default();
        parsed.add(&line[..line.floor_char_boundary(MOST_BYTES)], reach::join("", folder), MOST_SHELLS);
        parsed
    }

    fn add(&mut self, line: &str, mut folder: String, shells_left: usize) {
        for SimpleCommand { words, joint } in split(line) {
            let words = without_launchers(&words);
            let Some((program, arguments)) = words.split_first() else { continue };
            if shells_left > 0
                && let Some(script) = launchers::script(words)
            {
                self.add(&script, folder.clone(), shells_left - 1);
                if let Some(last) = self.runs.last_mut() {
                    last.joint = joint;
                }
                continue;
            }
            let run = ProgramRun::new(program, arguments, joint, &folder);
            if let ("cd" | "pushd", Some(target)) = (&*run.program, run.arguments.last()) {
                folder = reach::join(&folder, target);
            }
            self.runs.push(run);
        }
    }

    pub fn purpose(&self) -> Purpose {
        // A pipeline's status is that of its last program, as in `docker ps | grep db`.
        let mut deciding = self.runs.iter().filter(|run| run.joint != Joint::Pipe);
        if self.runs.iter().any(ProgramRun::is_check) {
            Purpose::Check
        } else if deciding.all(|run| run.is_lookup) {
            Purpose::Lookup
        } else {
            Purpose::Other
        }
    }

    /// Whether the line could end with status 0 although one of its checks failed.
    pub fn hides_status(&self) -> bool {
        let Some((_last, before)) = self.runs.split_last() else { return false };
        before.iter().skip_while(|run| !run.is_check()).any(|run| run.joint != Joint::And)
    }

    /// How many lines a closing `| head` lets through.
    pub(super) fn lines_kept_by_head(&self) -> Option<usize> {
        let head = self.runs.last().filter(|run| run.program == "head")?;
        let number = head.arguments.iter().find_map(|word| word.trim_start_matches(['-', 'n']).parse().ok());
        Some(number.unwrap_or(HEAD_DEFAULT_LINES))
    }

    /// The last run, if it searches what a check printed.
    pub(super) fn closing_search(&self) -> Option<&ProgramRun> {
        let [.., before, last] = &self.runs[..] else { return None };
        let is_search = last.program.ends_with("grep") || last.program == "rg";
        (is_search && before.joint == Joint::Pipe).then_some(last)
    }

    /// Whether all that could have failed in it is a rebase, a merge or their like, which Git leaves open.
    pub fn is_git_operation(&self) -> bool {
        let last_verb = self.actions().last().and_then(ProgramRun::git_verb);
        self.purpose() == Purpose::Other && last_verb.is_some_and(|verb| GIT_OPERATIONS.contains(&verb))
    }

    /// Its checks and changes of folder, as a line of their own.
    pub(super) fn checks_alone(&self) -> String {
        let kept = self.runs.iter().filter(|run| run.is_check() || run.program == "cd");
        let quoted = |word: &String| {
            if word.contains([' ', '|', ';', '&', '(']) { format!("'{word}'") } else { word.clone() }
        };
        kept.map(|run| [&run.program].into_iter().chain(&run.arguments).map(quoted).join(" ")).join(" && ")
    }

    pub(super) fn checks(&self) -> impl Iterator<Item = &ProgramRun> {
        self.runs.iter().filter(|run| run.is_check())
    }

    pub(super) fn actions(&self) -> impl Iterator<Item = &ProgramRun> {
        self.runs.iter().filter(|run| !run.is_lookup)
    }
}

#[cfg(test)]
mod tests;
