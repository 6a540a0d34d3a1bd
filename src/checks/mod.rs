//! What a command line and its output say about the work: whether it was a test, a build or a lint, whether it
//! failed and why, and which later run makes that failure history.
//!
//! All of it is plain scanning of text. It runs in hooks, where compiling a regular expression would cost more
//! than the rest of the call.

mod command;
mod output;
mod settlement;

use std::borrow::Cow;

use self::command::Check;
pub use self::command::{CommandLine, Purpose};
use self::output::{CommandOutput, Culprits, passes};
pub use self::settlement::Attempt;

/// The status that stands for a failure which the shell did not report.
const HIDDEN_FAILURE: i64 = 1;
/// Without a status, only a pass in so many last lines shows that the checks came to their end.
const CLOSING_LINES: usize = 5;

/// How a command ended.
#[derive(Debug, Default, PartialEq)]
pub struct Outcome {
    /// The status that the check itself had, which a pipe may have hidden.
    pub exit: i64,
    /// Short hashes of the tests, files and packages that the output shows passing.
    pub passed: Vec<u32>,
}

pub fn purpose(command: &str) -> Purpose {
    CommandLine::parse(command).purpose()
}

/// Whether a failure's cause says that the command never got to its checks, as when it was mistyped.
pub fn never_ran(cause: &str) -> bool {
    Culprits::named_by(cause).check.is_none() && output::is_misfire(cause)
}

/// The checks of a long command alone, if its `shortened` form has lost any of them.
pub fn lost_checks(command: &str, shortened: &str) -> Option<String> {
    let [whole, left] = [command, shortened].map(CommandLine::parse);
    (left.checks().count() < whole.checks().count()).then(|| format!("…; {}", whole.checks_alone()))
}

/// The outcome of a check, or of another command that failed and is no lookup. Nothing else is worth keeping.
pub fn judge(command: &str, exit: Option<i64>, output: &str) -> Option<Outcome> {
    let line = CommandLine::parse(command);
    let purpose = line.purpose();
    if purpose == Purpose::Lookup || purpose == Purpose::Other && exit.is_none_or(|exit| exit == 0) {
        return None;
    }
    let output = CommandOutput::read(output);
    let search = line.closing_search();
    let seeks_failures = search.is_some_and(|search| search.seeks_failures());
    let exit = match exit {
        Some(0) if !line.hides_status() => 0,
        None | Some(0) if output.shows_failure() => HIDDEN_FAILURE,
        None => output.shows_pass(CLOSING_LINES).then_some(0)?,
        Some(0) => {
            let was_cut_short = line.lines_kept_by_head().is_some_and(|kept| output.line_count + 1 >= kept);
            // A linter passes in silence, but tests say so.
            let is_unheard =
                line.checks().any(|run| run.check == Some(Check::Test)) && !output.shows_pass(usize::MAX);
            (!was_cut_short && (!is_unheard || seeks_failures)).then_some(0)?
        }
        // The status is the search's, and says only that it found nothing.
        Some(1) if search.is_some() && output.lines.is_empty() => seeks_failures.then_some(0)?,
        Some(exit) => exit,
    };
    Some(Outcome { exit, passed: passes::hashes(&output.lines) })
}

/// The failing tests and the first error in a failure's output, in at most three lines and 500 bytes. Each part goes
/// through `mask` before it is cut, since half a secret would no longer be recognised.
pub fn cause(output: &str, mask: &dyn Fn(&str) -> Cow<str>) -> Option<String> {
    CommandOutput::read(output).cause(mask)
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
            ("cargo test", None, "test result: ok. 1 passed; 0 failed", Some(0)),
            ("cargo test > log; echo done", Some(0), "done", None),
            ("cargo test a b | tail", Some(0), "error: unexpected argument 'b' found", Some(1)),
            ("bun run lint | tail -1", Some(0), "error: script \"lint\" exited with code 1", Some(1)),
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
        let cause =
            cause(&output, &|text| text.replace(&format!("SECRET-{}", "y".repeat(400)), "***").into());
        assert!(cause.unwrap().ends_with("x ***"));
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
            judge("make | tail", Some(0), &text);
            let cause = cause(&text, &|text| text.into()).unwrap_or_default();
            prop_assert!(cause.len() <= 500, "{cause}");
            prop_assert!(cause.lines().count() <= 3, "{cause}");
            prop_assert!(!cause.contains('\x1b'), "{cause}");
        }
    }
}
