//! What a command line and its output say about the work: whether it was a test, a build or a lint, whether it
//! failed and why, and which later run makes that failure history.
//!
//! All of it is plain scanning of text. It runs in hooks, where compiling a regular expression would cost more
//! than the rest of the call.

mod command;
mod output;

use std::borrow::Cow;

pub use self::command::{CommandLine, Purpose};
use self::output::CommandOutput;

/// The status that stands for a failure which the shell did not report.
const HIDDEN_FAILURE: i64 = 1;

/// How a command ended.
#[derive(Debug, PartialEq)]
pub struct Outcome {
    /// The status that the check itself had, which a pipe may have hidden.
    pub exit: i64,
    /// For a failure: the failing tests and the first error, in at most three lines and 500 bytes.
    pub cause: Option<String>,
}

pub fn purpose(command: &str) -> Purpose {
    CommandLine::parse(command).purpose()
}

/// The outcome of a check, or of another command that failed and is no lookup. Nothing else is worth keeping.
pub fn judge(command: &str, exit: Option<i64>, output: &str) -> Option<Outcome> {
    judge_masked(command, exit, output, &|text| text.into())
}

/// As [`judge`]. Each part of the cause goes through `mask` before it is cut, since half a secret would no
/// longer be recognised.
pub fn judge_masked(
    command: &str,
    exit: Option<i64>,
    output: &str,
    mask: &dyn Fn(&str) -> Cow<str>,
) -> Option<Outcome> {
    let line = CommandLine::parse(command);
    let failed = |exit, output: &CommandOutput| Some(Outcome { exit, cause: output.cause(mask) });
    let passed = Some(Outcome { exit: 0, cause: None });
    match (line.purpose(), exit) {
        (Purpose::Lookup, _) | (Purpose::Other, None | Some(0)) => None,
        (Purpose::Check, Some(0)) if !line.hides_status() => passed,
        (Purpose::Check, None | Some(0)) => {
            let output = CommandOutput::read(output);
            if output.shows_failure() {
                return failed(HIDDEN_FAILURE, &output);
            }
            let was_cut_short = line.lines_kept_by_head().is_some_and(|kept| output.line_count() + 1 >= kept);
            if exit.is_some() && !was_cut_short { passed } else { None }
        }
        (_, Some(exit)) => {
            let output = CommandOutput::read(output);
            match line.closing_search() {
                // The status is the search's, and says only that it found nothing.
                Some(search) if exit == 1 && output.is_empty() => {
                    if search.seeks_failures() {
                        passed
                    } else {
                        None
                    }
                }
                _ => failed(exit, &output),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_status_is_the_checks_own() {
        let red = "--- FAIL: TestTotal (0.00s)\nFAIL\n";
        for (command, exit, output, expected) in [
            ("go test ./...", Some(0), "ok", Some(0)),
            ("go test ./...", Some(2), red, Some(2)),
            ("go test ./... 2>&1 | tail -5", Some(0), red, Some(1)),
            ("go test ./... || true", Some(0), red, Some(1)),
            ("go test ./... > log; echo \"exit: $?\"", Some(0), "exit: 1", Some(1)),
            ("go test ./... | tail -5", Some(0), "ok  shop 0.1s", Some(0)),
            ("go test -v ./... | head -2", Some(0), "=== RUN A\n=== RUN B\n", None),
            ("go test ./... | grep FAIL", Some(1), "Exit code 1", Some(0)),
            ("go test ./... | grep Total", Some(1), "", None),
            // A test of a test runner prints failures, and its own status is to be believed.
            ("go test ./...", Some(0), red, Some(0)),
            ("go test ./...", None, red, Some(1)),
            ("go test ./...", None, "", None),
            ("git push", Some(1), "rejected", Some(1)),
            ("git push", Some(0), "", None),
            ("cat test.log", Some(0), red, None),
            ("rg Total src", Some(1), "", None),
        ] {
            assert_eq!(judge(command, exit, output).map(|outcome| outcome.exit), expected, "{command}");
        }
    }

    #[test]
    fn the_cause_is_masked_before_it_is_cut() {
        let output = format!("error: {} SECRET-{}", "x".repeat(250), "y".repeat(400));
        let outcome = judge_masked("make", Some(2), &output, &|text| {
            text.replace(&format!("SECRET-{}", "y".repeat(400)), "***").into()
        });
        assert!(outcome.unwrap().cause.unwrap().ends_with("x ***"));
    }

    const PIECES: &[&str] = &[
        "\n",
        "\n",
        " ",
        "\r",
        "'",
        "\"",
        "\\",
        "$(",
        ")",
        "(",
        "<<",
        "|",
        "&&",
        ">",
        "go test ",
        "sh -c ",
        "é",
        "设",
        "--- FAIL: ",
        "● ",
        "a.go:1:2: ",
        "b.ts(3,4)",
        "error: ",
        "E   ",
        "[",
        "] ",
        "\x1b[31m",
        " FAILED",
        "1) ",
        "File \"",
        "\", line 7",
        "panicked at ",
        "--> ",
        "KeyError: ",
        ":",
        ".",
        "9",
    ];

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(2027),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn any_text_gives_a_bounded_cause(pieces in prop::collection::vec(prop::sample::select(PIECES), 0..300)) {
            let text = pieces.concat();
            purpose(&text);
            let cause = judge("make", Some(2), &text).unwrap().cause.unwrap_or_default();
            prop_assert!(cause.len() <= 500, "{cause}");
            prop_assert!(cause.lines().count() <= 3, "{cause}");
            prop_assert!(!cause.contains('\x1b'), "{cause}");
        }
    }
}
