//! How much of a project a check looks at, and whether one check looks at all that another did.

use super::vocabulary::{self, Check};
use crate::paths::foreign;

/// Their value picks tests by name.
const FILTERS: &[&str] = &[
    "k",
    "m",
    "t",
    "g",
    "e",
    "E",
    "R",
    "run",
    "grep",
    "filter",
    "tests",
    "Dtest",
    "testNamePattern",
    "test-name-pattern",
];
/// Their value picks a part of the project.
const PARTS: &[&str] = &["p", "C", "pl", "package", "project", "prefix", "test", "bin", "manifest-path"];
/// They leave something out, without a value.
const NARROWING: &[&str] = &[
    "lib",
    "doc",
    "bins",
    "lf",
    "last-failed",
    "short",
    "no-run",
    "list",
    "collect-only",
    "co",
    "dry-run",
    "changed",
    "onlyChanged",
    "onlyFailures",
    "DskipTests",
    "Dmaven.test.skip",
];
/// They leave out what their value names.
const EXCLUDING: &[&str] =
    &["skip", "ignore", "deselect", "exclude", "exclude-task", "shard", "new-from-rev"];
/// They take in what a plain run leaves out.
const WIDENING: &[&str] =
    &["tags", "build-tags", "features", "all-features", "ignored", "include-ignored", "race", "workspace"];
/// Their value changes only how the result is shown or kept.
const PRESENTING: &[&str] =
    &["o", "tb", "color", "reporter", "format", "message-format", "logger", "verbosity", "coverprofile"];

#[derive(Debug)]
pub struct Reach {
    program: String,
    check: Check,
    task: String,
    folder: String,
    /// Files, folders, packages and tests' paths, each joined to the folder. Never empty.
    places: Vec<String>,
    filters: Vec<String>,
    left_out: Vec<(String, String)>,
    taken_in: Vec<(String, String)>,
}

impl Reach {
    pub fn new(program: &str, arguments: &[String], folder: &str, check: Check, task: &str) -> Self {
        let mut reach = Self {
            program: program.to_owned(),
            check,
            task: task.to_owned(),
            folder: folder.to_owned(),
            places: Vec::new(),
            filters: Vec::new(),
            left_out: Vec::new(),
            taken_in: Vec::new(),
        };
        let mut words = arguments.iter().map(String::as_str);
        while let Some(word) = words.next() {
            if let Some(option) = word.strip_prefix('-') {
                reach.add_option(option.trim_start_matches('-'), &mut words);
            } else if word != task && !is_setting(word) {
                reach.places.push(join(folder, word));
            }
        }
        if reach.places.is_empty() {
            reach.places.push(folder.to_owned());
        }
        reach
    }

    fn add_option<'a>(&mut self, option: &'a str, rest: &mut impl Iterator<Item = &'a str>) {
        let (name, attached) =
            option.split_once('=').map_or((option, None), |(name, value)| (name, Some(value)));
        let mut value = || attached.or_else(|| rest.next()).unwrap_or_default();
        if FILTERS.contains(&name) {
            self.filters.extend(value().split('|').map(String::from));
        } else if PARTS.contains(&name) {
            self.places.push(join(&self.folder, value()));
        } else if NARROWING.contains(&name) || name == "c" && self.program == "go" {
            self.left_out.push((name.to_owned(), String::new()));
        } else if EXCLUDING.contains(&name) || name == "x" && self.program.starts_with("gradle") {
            self.left_out.push((name.to_owned(), value().to_owned()));
        } else if WIDENING.contains(&name) {
            let has_value = name.ends_with("tags") || name == "features";
            self.taken_in.push((name.to_owned(), if has_value { value().to_owned() } else { String::new() }));
        } else if PRESENTING.contains(&name) {
            value();
        }
    }

    pub fn covers(&self, failed: &Self) -> bool {
        // The project's own task for everything, as `test:ci`, sets the tags and features itself.
        let is_everything =
            self.check == Check::All || self.task.ends_with("ci") || self.task.ends_with("all");
        let has_filter = |failed: &String| self.filters.iter().any(|filter| failed.contains(&**filter));
        self.does_the_job_of(failed)
            && self.left_out.iter().all(|part| failed.left_out.contains(part))
            && (is_everything || failed.taken_in.iter().all(|part| self.taken_in.contains(part)))
            && (self.filters.is_empty()
                || !failed.filters.is_empty() && failed.filters.iter().all(has_filter))
            && failed.places.iter().all(|place| self.places.iter().any(|own| self.holds(own, place)))
    }

    fn does_the_job_of(&self, failed: &Self) -> bool {
        let is_same_program = self.program.trim_end_matches('w') == failed.program.trim_end_matches('w')
            || [self, failed].iter().all(|reach| vocabulary::NODE_RUNNERS.contains(&&*reach.program));
        // `test` and `test:ci` are the whole suite, but `test:unit` is a part of it.
        let (name, variant) = self.task.split_once([':', '-']).unwrap_or((&self.task, ""));
        let is_whole_task =
            matches!(variant, "" | "ci" | "all") && !matches!(name, "fmt" | "format" | "bench" | "e2e");
        let is_same_check = self.check == failed.check || self.check == Check::All;
        if is_same_program {
            // Tests that ran were compiled, where one tool does both.
            let compiles = self.check == Check::Test && !vocabulary::NODE_RUNNERS.contains(&&*self.program);
            let is_compiled =
                compiles && failed.check == Check::Build || self.program == "cargo" && failed.task == "check";
            let is_wider_task =
                matches!(variant, "ci" | "all") || self.check == Check::All || name == "nextest";
            let is_plain_test = name == "test" && matches!(&*failed.task, "t" | "nextest");
            return self.task == failed.task
                || is_whole_task && (is_compiled || is_plain_test || is_wider_task && is_same_check);
        }
        let may_run_it = vocabulary::TASK_RUNNERS.contains(&&*self.program)
            || vocabulary::NODE_RUNNERS.contains(&&*self.program)
                && vocabulary::NODE_TOOLS.contains(&&*failed.program);
        let is_compiled = self.check == Check::Test
            && failed.check == Check::Build
            && vocabulary::RUN_STARTS_PROGRAM.contains(&&*failed.program);
        may_run_it && is_whole_task && (is_same_check || is_compiled)
    }

    /// Go takes in the packages below a folder only after `/...`.
    fn holds(&self, own: &str, place: &str) -> bool {
        match own.strip_suffix("/...") {
            Some(folder) => is_within(place, folder),
            None => own == place || self.program != "go" && is_within(place, own),
        }
    }
}

/// A number or a length of time, a variable, or a verb that picks nothing.
fn is_setting(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_digit() || c == '+')
        || word.contains('=')
        || matches!(word, "run" | "clean" | "check" | "discover" | "warnings")
}

/// `path` as seen from `folder`, with `/` between its parts and without `.` or `..`.
pub fn join(folder: &str, path: &str) -> String {
    let is_absolute = path.starts_with(foreign::SEPARATORS) || foreign::is_absolute(path);
    let mut joined = if is_absolute { String::new() } else { folder.to_owned() };
    for part in path.split(foreign::SEPARATORS) {
        match part {
            "" | "." => {}
            ".." => joined.truncate(joined.rfind('/').unwrap_or(0)),
            _ => joined.extend(["/", part]),
        }
    }
    joined
}

/// A folder holds its files, a file its tests (`a.py::t`), and a module its classes (`tests.cart.CartTest`).
pub fn is_within(place: &str, wider: &str) -> bool {
    place.strip_prefix(wider).is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', ':', '.', '[']))
}
