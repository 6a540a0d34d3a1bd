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
    "ERR_PNPM_",
    "error Command failed",
    "error: Recipe ",
    "error: script ",
    "× Some errors",
    "[warn] Code style issues",
    "[ERROR] Failed to execute goal",
    "[ERROR] Tests run:",
    "ninja: build stopped",
    "collect2: error",
    "Diff in ",
    "Errors while running CTest",
];
/// A summary counts these: `2 failed, 1 passed`, `Found 1 error`, `1 Error(s)`.
const COUNTED: [&str; 9] =
    ["failed", "failing", "failure", "failures", "fail", "error", "errors", "Error(s)", "issues:"];
/// A summary is among the last lines, where a test's own log is not.
const SUMMARY_LINES: usize = 8;

/// A shell or a runner says these when it was asked for what does not exist, or in the wrong folder. In lower case.
#[rustfmt::skip]
const MISFIRES: &[&str] = &[
    "command not found", "is not recognized as", "can't cd", "parse error near", "syntax error near", "unexpected argument", "unknown option", "unknown flag",
    "unknown compiler option", "unknown command", "unrecognized arguments", "unrecognized option", "invalid option",
    "not defined: -", "no such command", "missing script", "script not found", "no rule to make target", "no task ",
    "does not contain recipe", "unknown lifecycle phase", "not found in root project", "no makefile found",
    "targets found in", "no test target named", "did not match any", "directory not found", "no files matching",
    "no tests found", "no test files found", "no tests were found", "main module", "go.mod file not found",
    "build constraints exclude", "could not find `cargo.toml`", "could not read package.json", "no pom in this",
    "no pubspec.yaml", "cannot open file \"", "no configuration file", "file or directory not found",
];
/// It says so before anything else but an echo of its command.
const OPENING_LINES: usize = 12;

/// The line which says that the command never got to its checks.
pub fn misfire(lines: &[String]) -> Option<usize> {
    lines.iter().take(OPENING_LINES).position(|line| is_misfire(line))
}

pub fn is_misfire(line: &str) -> bool {
    let line = line.to_lowercase();
    let is_shells = ["sh:", "cd:", "(eval)"].iter().any(|shell| line.contains(shell));
    MISFIRES.iter().any(|words| line.contains(words))
        || is_shells && (line.contains("no such file") || line.ends_with("not found"))
}

pub fn is_pass(line: &str) -> bool {
    let lower = line.to_lowercase();
    let is_sign = |word: &str| {
        ["ok", "pass", "passed", "passing", "passed!", "success", "successful", "✓", "✔"].contains(&word)
    };
    lower.split([' ', '\t', ':', '.', ',', '(', ')']).any(is_sign)
        || lower.contains(" 0 fail")
        || line.starts_with("Finished ")
        || stated_status(line) == Some(0)
}

pub fn is_failure(lines: &[String]) -> bool {
    let is_verdict = |line: &String| {
        line == "FAIL"
            || OPENINGS.iter().any(|opening| line.starts_with(opening))
            || line
                .strip_suffix(" failing")
                .is_some_and(|count| count.parse::<u32>().is_ok_and(|count| count > 0))
            || line.contains(": error TS")
            || line.starts_with("make") && line.contains(": *** ")
    };
    let summary = &lines[lines.len().saturating_sub(SUMMARY_LINES)..];
    lines.iter().any(is_verdict)
        || summary.iter().any(|line| counts_failures(line))
        || lines.last().and_then(|line| stated_status(line)).is_some_and(|status| status != 0)
        || diagnostics::all(lines).next().is_some()
}

/// `0 fail`, or `test result: ok. 3 passed; 0 failed`.
pub fn counts_no_failures(line: &str) -> bool {
    line.starts_with("0 fail") || line.contains(" 0 fail")
}

pub fn counts_failures(line: &str) -> bool {
    let words: Vec<_> = line.split_whitespace().map(|word| word.trim_matches(['(', ',', ';', '.'])).collect();
    let is_count = |word: &str| word.parse::<u32>().is_ok_and(|count| count > 0);
    // In `Passed: 3 Failed: 0` the number belongs to the word before it.
    let counts = |pair: &[&str]| {
        is_count(pair[0]) && COUNTED.contains(&pair[1].trim_end_matches(')').replace("(s", "(s)").as_str())
    };
    let has_tests_between = |three: &[&str]| three[1].starts_with("test") && counts(&[three[0], three[2]]);
    let is_passing_test = line.starts_with(['✓', '✔']) || line.starts_with("ok") || line.contains("PASS");
    !is_passing_test && (words.windows(2).any(counts) || words.windows(3).any(has_tests_between))
        || matches!(words[..], ["#" | "ℹ", "fail", count] if is_count(count))
}

/// The number in `Exit code 1`, or in what `echo "exit: $?"` printed.
pub fn stated_status(line: &str) -> Option<u32> {
    let (words, number) = line.rsplit_once([' ', '=', ':'])?;
    let words = words.trim_end_matches([':', ' ']).to_lowercase();
    let is_status = ["exit", "exit code", "exit_code", "exit status", "rc"].contains(&&*words);
    if is_status { number.parse().ok() } else { None }
}
