//! A command's output, read for whether it failed and why.

mod culprits;
mod diagnostics;
mod errors;
mod failing_tests;
mod location;
pub mod passes;
mod verdict;

use std::borrow::Cow;

pub use self::culprits::Culprits;
pub use self::verdict::is_misfire;
use crate::text::{one_line, split_once};

/// This much is read of each end. The first error is near the start, and the summary is at the end.
const END_BYTES: usize = 256 * 1024;
const LINE_BYTES: usize = 4096;
const CAUSE_BYTES: usize = 500;
const CAUSE_LINES: usize = 3;
const ERROR_BYTES: usize = 320;
const OTHER_BYTES: usize = 200;
const MOST_DIAGNOSTICS: usize = 200;
/// A line that is cut shorter than this says nothing.
const LEAST_USEFUL_BYTES: usize = 30;

pub struct CommandOutput {
    /// Those that are not blank: trimmed, and without colours or a task runner's prefix.
    pub lines: Vec<String>,
    /// With the blank ones.
    pub line_count: usize,
}

impl CommandOutput {
    pub fn read(text: &str) -> Self {
        let (start, rest) = text.split_at(text.floor_char_boundary(END_BYTES));
        let skipped = rest.ceil_char_boundary(rest.len().saturating_sub(END_BYTES));
        let ends = if skipped == 0 { [text, ""] } else { [start, &rest[skipped..]] };
        let mut output = Self { lines: Vec::new(), line_count: 0 };
        for line in ends.into_iter().flat_map(str::lines) {
            let line = plain(line);
            // Clients put the status before the output.
            let is_status = output.line_count == 0
                && verdict::stated_status(&line).is_some()
                && line.starts_with("Exit code");
            if !line.is_empty() && !is_status {
                output.lines.push(line);
            }
            output.line_count += 1;
        }
        output
    }

    /// Whether a tool says that it failed, or that it cannot do what it was asked. An error that a passing test logged
    /// does not count.
    pub fn shows_failure(&self) -> bool {
        failing_tests::find(&self.lines).is_certain
            || verdict::is_failure(&self.lines)
            || verdict::misfire(&self.lines).is_some() && !self.shows_pass(usize::MAX)
    }

    /// Whether one of its last `lines` speaks of a pass, as every test runner does at its end.
    pub fn shows_pass(&self, lines: usize) -> bool {
        self.lines.iter().rev().take(lines).any(|line| verdict::is_pass(line))
    }

    pub fn cause(&self, mask: &dyn Fn(&str) -> Cow<str>) -> Option<String> {
        let tests = failing_tests::find(&self.lines);
        let diagnostics: Vec<_> =
            diagnostics::all(&self.lines).map(|error| error.to_string()).take(MOST_DIAGNOSTICS).collect();
        // Tests that pass log errors too, so another program's failure is looked for only after their summary.
        let summary = self.lines.iter().rposition(|line| verdict::counts_no_failures(line));
        let after = summary.map_or(&[][..], |summary| &self.lines[summary + 1..]);
        let is_other_program = tests.names.is_empty() && diagnostics.is_empty() && verdict::is_failure(after);
        let rest = if is_other_program { after } else { &self.lines };
        // Other text may look like a test's name, and a linter's own words are surer than that.
        let trusts_tests = tests.is_certain || diagnostics.is_empty();
        let first = match tests.first_line {
            Some(from) if trusts_tests => errors::of_test(&self.lines, from),
            _ => diagnostics::all(&self.lines).next().or_else(|| errors::of_program(rest)),
        };
        let names = if trusts_tests { &tests.names[..] } else { &[] };
        let mut lines =
            Vec::from_iter(culprits::of_tests(names, &failing_tests::packages(&self.lines), mask));
        let first_text = first.as_ref().map(ToString::to_string);
        lines.extend(first_text.iter().map(|error| one_line(&mask(error), ERROR_BYTES)));
        let particulars = first.as_ref().and_then(|error| error.particulars(rest));
        // One package may fail to build while another's tests fail.
        let other = diagnostics.iter().find(|other| Some(*other) != first_text.as_ref());
        lines.extend(particulars.iter().chain(other).take(1).map(|line| one_line(&mask(line), OTHER_BYTES)));
        let mut files: Vec<_> = diagnostics.iter().filter_map(|error| location::file_in(error)).collect();
        files.dedup();
        files.retain(|file| !lines.iter().any(|line| line.contains(file)));
        if let Some(files) = culprits::of_files(&files, mask) {
            // The list comes before a second error that leaves no room for it.
            let is_full =
                lines.iter().map(String::len).sum::<usize>() + files.len() + CAUSE_LINES > CAUSE_BYTES;
            lines.insert(if is_full && names.is_empty() { 1 } else { lines.len() }, files);
        }
        Some(fit(&lines)).filter(|cause| !cause.is_empty())
    }
}

fn plain(line: &str) -> String {
    // A progress bar draws over itself.
    let line = line.trim_end().rsplit('\r').next().unwrap_or_default();
    let line = &line[..line.floor_char_boundary(LINE_BYTES)];
    if line.contains('\x1b') {
        without_prefix(anstream::adapter::strip_str(line).to_string().trim()).to_owned()
    } else {
        without_prefix(line.trim()).to_owned()
    }
}

/// Task runners and Maven put `[name] ` before each line. Maven's `[ERROR]` and `[WARNING]` say something, and stay.
fn without_prefix(line: &str) -> &str {
    let bracketed = line.strip_prefix('[').and_then(|rest| rest.split_once(']'));
    match bracketed {
        Some((name, rest))
            if name == "INFO"
                || name.starts_with(char::is_lowercase) && name != "error" && name != "warn" =>
        {
            let rest = rest.trim_start_matches(':').trim_start();
            rest.strip_prefix("[INFO]").map_or(rest, str::trim_start)
        }
        _ => match split_once(line, ": ") {
            Some((name, rest)) if is_task(name) => rest.trim_start(),
            _ => line,
        },
    }
}

/// Turborepo writes `web:test`, and pnpm and Bun `apps/web test`.
fn is_task(prefix: &str) -> bool {
    let Some((package, task)) = prefix.split_once([':', ' ']) else { return false };
    let is_package = package.contains('/') && !package.contains('.') || !prefix.contains([' ', '.']);
    is_package && ["test", "lint", "build", "typecheck"].contains(&task)
}

fn fit(lines: &[String]) -> String {
    let mut cause = String::new();
    for line in lines.iter().take(CAUSE_LINES) {
        let room = CAUSE_BYTES.saturating_sub(cause.len());
        if room < LEAST_USEFUL_BYTES {
            break;
        }
        cause.extend([&one_line(line, room), "\n"]);
    }
    cause.trim().to_owned()
}
