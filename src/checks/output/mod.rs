//! A command's output, read for whether it failed and why.

mod diagnostics;
mod errors;
mod failing_tests;
mod location;
mod verdict;

use std::borrow::Cow;

use crate::text::one_line;

/// This much is read of each end. The first error is near the start, and the summary is at the end.
const END_BYTES: usize = 256 * 1024;
const LINE_BYTES: usize = 4096;
const CAUSE_BYTES: usize = 500;
const CAUSE_LINES: usize = 3;
const NAMES_BYTES: usize = 220;
const ERROR_BYTES: usize = 320;
/// A line that is cut shorter than this says nothing.
const LEAST_USEFUL_BYTES: usize = 30;

pub struct CommandOutput {
    /// Those that are not blank: trimmed, and without colours or a task runner's prefix.
    lines: Vec<String>,
    line_count: usize,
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

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    pub fn line_count(&self) -> usize {
        self.line_count
    }

    /// Whether a tool says that it failed. An error that a passing test logged does not count.
    pub fn shows_failure(&self) -> bool {
        failing_tests::find(&self.lines).is_certain || verdict::is_failure(&self.lines)
    }

    pub fn cause(&self, mask: &dyn Fn(&str) -> Cow<str>) -> Option<String> {
        let tests = failing_tests::find(&self.lines);
        let mut diagnostics = diagnostics::all(&self.lines);
        let first = match tests.first_line {
            Some(from) => errors::of_test(&self.lines, from),
            None => diagnostics.next().or_else(|| errors::of_program(&self.lines)),
        };
        let mut lines = Vec::from_iter(list_names(&tests.names, mask));
        if let Some(error) = &first {
            lines.push(one_line(&mask(&error.to_string()), ERROR_BYTES));
        }
        // One package may fail to build while another's tests fail.
        let first_text = first.as_ref().map(ToString::to_string);
        let others =
            diagnostics.map(|other| other.to_string()).filter(|other| Some(other) != first_text.as_ref());
        let particulars = first.as_ref().and_then(|error| error.particulars(&self.lines));
        lines.extend(particulars.into_iter().chain(others.take(1)).map(|line| mask(&line).into_owned()));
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
        // Turborepo and pnpm: `web:test: `.
        _ => match line.split_once(": ") {
            Some((name, rest))
                if name.ends_with(":test") || name.ends_with(":lint") || name.ends_with(":build") =>
            {
                rest.trim_start()
            }
            _ => line,
        },
    }
}

fn list_names(names: &[&str], mask: &dyn Fn(&str) -> Cow<str>) -> Option<String> {
    let (first, rest) = names.split_first()?;
    let mut line = format!("failed: {}", one_line(&mask(first), NAMES_BYTES - LEAST_USEFUL_BYTES));
    for (listed, name) in rest.iter().enumerate() {
        let name = mask(name);
        if line.len() + name.len() > NAMES_BYTES {
            return Some(format!("{line} and {} more", rest.len() - listed));
        }
        line.extend([", ", &name]);
    }
    Some(line)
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
