//! The first error of a failure, with its file and line.

use itertools::Itertools;

use super::diagnostics::{self, ErrorLine, ErrorRule};
use super::failing_tests::of_maven_summary;
use super::location::{self, Location};
use super::verdict;

/// How far from its message an error's location is looked for.
const NEARBY_LINES: usize = 60;
const PARTICULAR_LINES: usize = 4;
const LABELS: [&str; 9] =
    ["expected", "received", "actual", "but was", "left", "right", "got", "want", "symbol"];
/// The words by which the general rule knows an error's line, the surest first.
const ERROR_WORDS: [&[&str]; 2] = [
    &[
        "error:",
        "error ",
        "error]",
        "fatal:",
        "conflict",
        "undefined reference",
        "undefined symbol",
        "rejected",
        "diff in ",
    ],
    &[
        "error",
        "fail",
        "cannot",
        "can't",
        "could not",
        "unable",
        "denied",
        "not found",
        "no such",
        "invalid",
        "missing",
        "timed out",
    ],
];
/// A warning, an echoed command or a test's name may hold those words too.
const HARMLESS_OPENINGS: [&str; 8] = ["warning", "$ ", "--- pass", "=== ", "ok ", "test ", "✓", "pass"];
/// They say that something failed, and not what.
#[rustfmt::skip]
const AFTERMATH: &[&str] = &[
    "task failed", "ld returned", ": *** [", "build fail", "npm error", "0 errors", "exited with code",
    "elifecycle", "err_pnpm_recursive", "while running checks",
];

impl<'a> ErrorLine<'a> {
    /// With the first location in the user's code that follows it, as in a stack trace.
    fn with_trace(self, lines: &[String]) -> Self {
        if location::find_own(self.message).is_some() {
            return self;
        }
        let mut following = lines[self.line + 1..].iter().take(NEARBY_LINES);
        self.placed(following.find_map(|line| location::find_own(line)))
    }

    /// What the lines below add: the expected and the actual value, or Gradle's `> reason`.
    pub fn particulars(&self, lines: &[String]) -> Option<String> {
        let is_value = |line: &&str| {
            let label = line.split_once(':').map(|(label, _)| label.trim_end().to_lowercase());
            label.is_some_and(|label| LABELS.contains(&&*label))
                || line.strip_prefix("> ").is_some_and(|reason| reason.starts_with(char::is_uppercase))
        };
        let following = lines[self.line + 1..].iter().take(PARTICULAR_LINES);
        Some(following.map(String::as_str).filter(is_value).join(", ")).filter(|values| !values.is_empty())
    }
}

fn first_of<'a>(rules: &[ErrorRule], lines: &'a [String], from: usize) -> Option<ErrorLine<'a>> {
    rules.iter().find_map(|rule| (from..lines.len()).find_map(|line| rule(lines, line)))
}

/// Why the first failing test failed. It is named in the line `from`.
pub fn of_test(lines: &[String], from: usize) -> Option<ErrorLine<'_>> {
    go_test_error(lines, from)
        .or_else(|| first_of(&[rust_panic, pytest_error, under_heading, exception, located], lines, from))
        // The start of the output may be missing, and with it the line that opened the test's report.
        .or_else(|| first_of(&[rust_panic, pytest_error], lines, 0))
        .or_else(|| first_of(&[summary, labelled, under_number, any_location], lines, from))
        // Bun and CTest name a test after its error.
        .or_else(|| first_of(&[labelled, exception, any_location], lines, 0))
}

/// The general rule: a crash, else the first line that speaks of an error, else the last line.
pub fn of_program(lines: &[String]) -> Option<ErrorLine<'_>> {
    let says = |words: &[&str], line: &String| {
        let lower = line.to_lowercase();
        words.iter().any(|word| lower.contains(word))
            && !AFTERMATH.iter().any(|words| lower.contains(words))
            && !HARMLESS_OPENINGS.iter().any(|opening| lower.starts_with(opening))
            && line != "FAIL"
            && !is_source(line)
            && !verdict::counts_failures(line)
    };
    let spoken = || ERROR_WORDS.iter().find_map(|words| lines.iter().position(|line| says(words, line)));
    let summed_up = || lines.iter().rposition(|line| verdict::counts_failures(line));
    verdict::misfire(lines)
        .map(|line| ErrorLine::of_line(lines, line))
        .or_else(|| first_of(&[rust_panic, pytest_error, under_heading, exception, ruled_warning], lines, 0))
        .or_else(|| Some(ErrorLine::of_line(lines, spoken()?)))
        .or_else(|| first_of(&[warning, located, any_location], lines, 0))
        .or_else(|| Some(ErrorLine::of_line(lines, summed_up().or(lines.len().checked_sub(1))?)))
}

/// A line of an excerpt. Most tools set it off by its number and a bar.
fn is_source(line: &str) -> bool {
    let is_call =
        line.ends_with(')') && line.split_once('(').is_some_and(|(name, _)| !name.contains([' ', ':']));
    is_call
        || line.ends_with([';', '{'])
        || line
            .trim_start_matches(|c: char| c.is_ascii_digit() || c == ' ' || c == '>')
            .starts_with(['|', '│'])
}

/// A linter may be set to fail on these.
fn warning(lines: &[String], line: usize) -> Option<ErrorLine<'_>> {
    let is_warning = ["warn", "[warn]", "⚠"].iter().any(|sign| lines[line].starts_with(sign));
    is_warning.then(|| ErrorLine::of_line(lines, line).with_trace(lines))
}

fn ruled_warning(lines: &[String], line: usize) -> Option<ErrorLine<'_>> {
    diagnostics::ruled(lines, line, "! ")
}

/// Go prints a test's log and its errors alike: below `--- FAIL`, or with `-v` below `=== RUN`.
fn go_test_error(lines: &[String], failed: usize) -> Option<ErrorLine<'_>> {
    let test = lines[failed].strip_prefix("--- FAIL: ")?.split(' ').next()?;
    let mut reports = Vec::new();
    let is_heading =
        |line: &String| line.starts_with("=== ") || line.starts_with("--- ") && line.ends_with("s)");
    // `| tail` may have taken the test's first heading.
    let mut is_own = !lines[..failed].iter().any(is_heading);
    for (index, line) in lines.iter().enumerate() {
        if is_heading(line) {
            let name = line.split_whitespace().nth(2).unwrap_or_default();
            let has_failed = |name: &str| {
                lines[failed..].iter().take(NEARBY_LINES).any(|line| {
                    line.strip_prefix("--- FAIL: ").and_then(|rest| rest.split(' ').next()) == Some(name)
                })
            };
            is_own = name.split('/').next() == test.split('/').next() && has_failed(name);
        } else if is_own && line.starts_with("panic: ") {
            return exception(lines, index);
        } else if is_own
            && let Some(location) = location::find_own(line).filter(|found| found.before.is_empty())
            && !location.has_column
            && location.after.starts_with(':')
        {
            reports.push((index, location));
        }
    }
    let is_complaint = |(_, location): &(usize, Location)| {
        let message = location.after.to_lowercase();
        location.place.contains("_test.go")
            && ["expected", "want", "should", "fail"].iter().any(|word| message.contains(word))
    };
    let chosen = reports.iter().position(is_complaint).or(reports.len().checked_sub(1))?;
    let (line, location) = reports.swap_remove(chosen);
    if location.after != ":" {
        return Some(ErrorLine::of_line(lines, line));
    }
    // Testify puts its message a few lines below.
    let below = lines[line..].iter().take(NEARBY_LINES).position(|line| line.starts_with("Error:"));
    Some(ErrorLine::of_line(lines, line + below.unwrap_or(0)).placed(below.map(|_| location)))
}

/// `thread 'main' panicked at src/lib.rs:4:32:`, and the message below it.
fn rust_panic(lines: &[String], line: usize) -> Option<ErrorLine<'_>> {
    let (_, rest) = lines[line].strip_prefix("thread '")?.split_once(" panicked at ")?;
    if !rest.ends_with(':') || line + 1 == lines.len() {
        return Some(ErrorLine { place: None, message: rest, line });
    }
    Some(ErrorLine::of_line(lines, line + 1).placed(location::find_own(rest)))
}

/// `E   assert -1 == 5`. A short traceback has the location above it, and a long one below.
fn pytest_error(lines: &[String], line: usize) -> Option<ErrorLine<'_>> {
    let error = ErrorLine { place: None, message: lines[line].strip_prefix("E  ")?.trim_start(), line };
    let mut above = lines[..line].iter().rev().take(NEARBY_LINES).take_while(|line| !line.starts_with("___"));
    match above.find_map(|line| location::find_own(line).filter(|location| location.before.is_empty())) {
        Some(location) if location.after.starts_with(": in ") => Some(error.placed(Some(location))),
        _ => Some(error.with_trace(lines)),
    }
}

/// Where only pytest's or Maven's summary is left, the line that names a test also has its message.
fn summary(lines: &[String], line: usize) -> Option<ErrorLine<'_>> {
    let text = &lines[line];
    let message = match of_maven_summary(text) {
        Some(_) => text.trim_start_matches("[ERROR]").trim_start(),
        None => text.strip_prefix("FAILED ")?.split_once(" - ")?.1,
    };
    Some(ErrorLine { place: None, message, line })
}

fn any_location(lines: &[String], line: usize) -> Option<ErrorLine<'_>> {
    let is_placed = location::find_own(&lines[line]).is_some() && !is_source(&lines[line]);
    is_placed.then(|| ErrorLine::of_line(lines, line))
}

/// `1) CartTest::testAdds`, and the message below it: PHPUnit, RSpec and Minitest.
fn under_number(lines: &[String], line: usize) -> Option<ErrorLine<'_>> {
    let is_heading = lines[line].starts_with("1) ") && line + 1 < lines.len();
    is_heading.then(|| ErrorLine::of_line(lines, line + 1).with_trace(lines))
}

/// Jest, Vitest, dotnet and Gradle put the message right below a heading.
fn under_heading(lines: &[String], line: usize) -> Option<ErrorLine<'_>> {
    let heading = &lines[line];
    let is_heading = heading.starts_with("● ") && heading != "● Console"
        || heading.starts_with("FAIL ") && (heading.contains(" > ") || heading.ends_with(" ]"))
        || heading == "Error Message:"
        || heading == "* What went wrong:"
        || heading.ends_with(" FAILED") && heading.contains(" > ");
    let below = lines.get(line + 1).filter(|below| !below.starts_with("FAIL "));
    (is_heading && below.is_some()).then(|| ErrorLine::of_line(lines, line + 1).with_trace(lines))
}

/// `KeyError: …`, `java.lang.AssertionError: …` or `panic: …`. Python has the trace above it, and the others below.
fn exception(lines: &[String], line: usize) -> Option<ErrorLine<'_>> {
    let name = lines[line].split([':', ' ']).next()?;
    let is_exception = name == "panic"
        || name.ends_with("Error")
        || name.ends_with("Exception")
        || name.ends_with("Failure");
    let above = || lines[..line].iter().rev();
    let is_python = above().take(3).any(|line| line.starts_with("File \""));
    let error = ErrorLine::of_line(lines, line);
    if is_python
        && (is_exception
            || lines[line].starts_with(&format!("{name}: ")) && name.contains(char::is_uppercase))
    {
        let mut trace = above().take(NEARBY_LINES).take_while(|line| !line.starts_with("Traceback"));
        return Some(error.placed(trace.find_map(|line| location::find_own(line))));
    }
    // A bare `Failure:` has its message below it.
    let is_bare = lines[line].len() == name.len() + 1 && line + 1 < lines.len();
    is_exception.then(|| ErrorLine::of_line(lines, line + usize::from(is_bare)).with_trace(lines))
}

/// Any line that starts with a location and says something.
fn located(lines: &[String], line: usize) -> Option<ErrorLine<'_>> {
    let location = location::find_own(lines[line].trim_start_matches("[ERROR]").trim_start())?;
    (location.before.is_empty() && location.after.len() > 1).then(|| ErrorLine::of_line(lines, line))
}

/// `error: …`, or with `|-` the line below, as in the Test Anything Protocol.
fn labelled(lines: &[String], line: usize) -> Option<ErrorLine<'_>> {
    let is_below = lines[line].strip_prefix("error: ")? == "|-" && line + 1 < lines.len();
    Some(ErrorLine::of_line(lines, line + usize::from(is_below)).with_trace(lines))
}
