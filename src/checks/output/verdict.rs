//! The lines with which tools sum up a failed run, for when a pipe has hidden the status.

use super::diagnostics;

const OPENINGS: &[&str] = &[
    "FAIL\t",
    "FAIL ",
    "FAILED",
    "FAILURE",
    "BUILD FAIL",
    "Build FAILED",
    "Failed!",
    "Failed to compile",
    "Test Run Failed",
    "test result: FAILED",
    "error: could not compile",
    "error: test ",
    "ERROR task failed",
    "npm error",
    "npm ERR!",
    "ELIFECYCLE",
    "error Command failed",
    "error: Recipe ",
    "[ERROR] Failed to execute goal",
    "[ERROR] Tests run:",
    "ninja: build stopped",
    "collect2: error",
    "Diff in ",
];
/// A summary counts these: `2 failed, 1 passed`, `Found 1 error`, `1 Error(s)`.
const COUNTED: [&str; 9] =
    ["failed", "failing", "failure", "failures", "fail", "error", "errors", "Error(s)", "issues:"];
/// A summary is among the last lines, where a test's own log is not.
const SUMMARY_LINES: usize = 8;

pub fn is_failure(lines: &[String]) -> bool {
    let is_verdict = |line: &String| {
        line == "FAIL"
            || OPENINGS.iter().any(|opening| line.starts_with(opening))
            || line
                .strip_suffix(" failing")
                .is_some_and(|count| count.parse::<u32>().is_ok_and(|count| count > 0))
            || line.starts_with("make") && line.contains(": *** ")
    };
    let summary = &lines[lines.len().saturating_sub(SUMMARY_LINES)..];
    lines.iter().any(is_verdict)
        || summary.iter().any(|line| counts_failures(line))
        || lines.last().and_then(|line| stated_status(line)).is_some_and(|status| status != 0)
        || diagnostics::all(lines).next().is_some()
}

fn counts_failures(line: &str) -> bool {
    let words: Vec<_> = line.split_whitespace().map(|word| word.trim_matches(['(', ',', ';', '.'])).collect();
    let is_count = |word: &str| word.parse::<u32>().is_ok_and(|count| count > 0);
    // In `Passed: 3 Failed: 0` the number belongs to the word before it.
    let counts = |pair: &[&str]| {
        is_count(pair[0]) && COUNTED.contains(&pair[1].trim_end_matches(')').replace("(s", "(s)").as_str())
    };
    let is_passing_test = line.starts_with(['✓', '✔']) || line.starts_with("ok") || line.contains("PASS");
    !is_passing_test && words.windows(2).any(counts)
        || matches!(words[..], ["#" | "ℹ", "fail", count] if is_count(count))
}

/// The number in `Exit code 1`, or in what `echo "exit: $?"` printed.
pub fn stated_status(line: &str) -> Option<u32> {
    let (words, number) = line.rsplit_once([' ', '=', ':'])?;
    let words = words.trim_end_matches([':', ' ']).to_lowercase();
    let is_status = ["exit", "exit code", "exit_code", "exit status", "rc"].contains(&&*words);
    if is_status { number.parse().ok() } else { None }
}
