//! One program's run within a command line, and what it is for.

use super::reach::{self, Reach};
use super::vocabulary::{self, Check};
use crate::command_line::launchers::{self, unversioned_name};
use crate::command_line::{Joint, program_name};

#[derive(Debug)]
pub struct ProgramRun {
    /// Its bare name, without what only launches it, such as `npx` or `timeout 60`.
    pub program: String,
    pub arguments: Vec<String>,
    pub joint: Joint,
    /// Where the line's earlier `cd`s lead, from the folder that it was run in.
    pub folder: String,
    pub is_lookup: bool,
    /// `None` if it is no check.
    pub check: Option<Check>,
    /// What a runner was asked for, such as `test:ci`. A program that is a check itself has none.
    pub task: String,
    pub reach: Reach,
}

impl ProgramRun {
    pub fn new(program: &str, arguments: &[String], joint: Joint, folder: &str) -> Self {
        let (program, name) = (program_name(program), unversioned_name(program));
        let is_lookup = vocabulary::is_lookup(&name, &Vec::from_iter(operands(arguments).take(2)))
            || arguments.iter().any(|word| word == "--version" || word == "--help");
        let check = if is_lookup { None } else { check_of(&name, arguments) };
        let (check, task) = check.map_or((None, ""), |(check, task)| (Some(check), task));
        let reach = Reach::new(&program, arguments, folder, task);
        // A task finds the same things when it also mends some of them.
        let task = task.trim_end_matches(":fix").trim_end_matches("-fix");
        let (arguments, folder, task) = (arguments.to_vec(), folder.to_owned(), task.to_owned());
        Self { program, arguments, joint, folder, is_lookup, check, task, reach }
    }

    pub fn is_check(&self) -> bool {
        self.check.is_some()
    }

    /// `test` and `test:ci` are the whole suite, but `test:e2e` is a part of it.
    pub fn is_whole_task(&self) -> bool {
        let (name, variant) = self.task.split_once([':', '-']).unwrap_or((&self.task, ""));
        matches!(variant, "" | "ci" | "all" | "run" | "check" | "types" | "coverage")
            && !matches!(name, "bench" | "e2e")
    }

    /// Whether it is the project's own task for everything, as `test:ci`.
    pub fn is_everything(&self) -> bool {
        self.check == Some(Check::All) || self.task.ends_with("ci") || self.task.ends_with("all")
    }

    /// Whether it does again what `failed` did. `git rebase --continue` finishes a `git rebase` or a `git pull`, and
    /// any push makes up for one that did not work.
    pub fn makes_up_for(&self, failed: &Self) -> bool {
        match (self.git_verb(), failed.git_verb()) {
            (Some("rebase" | "merge"), Some("pull"))
            | (Some("commit"), Some("merge" | "cherry-pick" | "revert")) => true,
            (Some(later), Some(failed)) => later == failed,
            _ => {
                (&self.program, &self.arguments) == (&failed.program, &failed.arguments)
                    && reach::is_within(&failed.folder, &self.folder)
            }
        }
    }

    /// Git's subcommand, such as `rebase`.
    pub fn git_verb(&self) -> Option<&str> {
        if self.program == "git" { operands(&self.arguments).next() } else { None }
    }

    /// Whether this search would have found something if the check before it had failed.
    pub fn seeks_failures(&self) -> bool {
        let words = self.arguments.join(" ").to_lowercase();
        words.contains("fail") || words.contains("error")
    }
}

/// The arguments that are no options, nor the folder or package that an option names.
fn operands(arguments: &[String]) -> impl Iterator<Item = &str> {
    let mut is_value = false;
    arguments.iter().map(String::as_str).filter(move |word| {
        let was_value = std::mem::replace(&mut is_value, vocabulary::OPTIONS_OF_PLACE.contains(word));
        !was_value && !word.starts_with(['-', '+'])
    })
}

/// Empty if the words only set variables or belong to the shell's own syntax.
pub fn without_launchers(mut words: &[String]) -> &[String] {
    while let Some(launched) = launchers::launched(words).or_else(|| tool_run_by(words)) {
        words = launched;
    }
    words
}

/// The command in `uv run pytest`, `bundle exec rspec`, `yarn jest` or `docker compose exec web pytest`.
fn tool_run_by(words: &[String]) -> Option<&[String]> {
    let is_tool = |word: &String| {
        let name = unversioned_name(word);
        vocabulary::check_of_program(&name).is_some()
            || vocabulary::is_runner(&name)
            || launchers::is_interpreter(word)
    };
    let Some(arguments) = launchers::in_environment(words) else {
        let is_node_runner = vocabulary::NODE_RUNNERS.contains(&&*unversioned_name(words.first()?));
        return (is_node_runner && is_tool(words.get(1)?)).then(|| &words[1..]);
    };
    // What follows a task's name is its arguments, even if one is called like a tool.
    let mut candidates = arguments.iter().take_while(|word| is_tool(word) || Check::of_task(word).is_none());
    Some(&arguments[candidates.position(is_tool)?..])
}

/// The check, and its task.
fn check_of<'a>(program: &str, arguments: &'a [String]) -> Option<(Check, &'a str)> {
    if vocabulary::is_runner(program) {
        task_of(program, arguments)
    } else if program == "node" && arguments.iter().any(|word| word == "--test") {
        Some((Check::Test, ""))
    } else {
        vocabulary::check_of_program(program).or_else(|| Check::of_script(program)).map(|check| (check, ""))
    }
}

fn task_of<'a>(runner: &str, arguments: &'a [String]) -> Option<(Check, &'a str)> {
    let is_build_tool = vocabulary::BUILD_TOOLS.contains(&runner);
    let mut has_other_task = false;
    let is_task = |word: &&str| !word.contains('=') && !word.starts_with(|c: char| c.is_ascii_digit());
    for word in operands(arguments).filter(is_task) {
        match (Check::of_task(word), word) {
            // `npm ci` installs, and `npm run ci` checks.
            (_, "ci") if runner == "npm" && !has_other_task => return None,
            (_, "check") if runner == "cargo" => return Some((Check::Build, word)),
            (Some(check), _) => return Some((check, word)),
            (None, "t") if !has_other_task => return Some((Check::Test, word)),
            (None, "install" | "package") if matches!(runner, "mvn" | "mvnw") => {
                return Some((Check::All, word));
            }
            (None, "run") if !vocabulary::RUN_STARTS_PROGRAM.contains(&runner) => {}
            (
                None,
                "run" | "add" | "install" | "i" | "get" | "new" | "init" | "remove" | "uninstall" | "help",
            ) => return None,
            (None, _) => {}
        }
        has_other_task = true;
    }
    (is_build_tool && (!has_other_task || runner == "cmake")).then_some((Check::Build, ""))
}
