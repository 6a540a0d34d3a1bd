//! What is kept of the real output of test runners, compilers and linters.

use std::fmt::Write;

use office_recorder::checks::{self, judge};

struct Run {
    name: String,
    command: String,
    exit: i64,
    output: String,
}

fn runs() -> Vec<Run> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/outputs");
    let mut runs = Vec::new();
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let Some(name) = path.file_name().unwrap().to_str().unwrap().strip_suffix(".txt") else { continue };
        let text = std::fs::read_to_string(&path).unwrap();
        let mut parts = text.splitn(3, '\n');
        runs.push(Run {
            name: name.to_owned(),
            command: parts.next().unwrap().trim_start_matches("$ ").trim().to_owned(),
            exit: parts.next().unwrap().trim_start_matches("exit ").trim().parse().unwrap(),
            output: parts.next().unwrap().to_owned(),
        });
    }
    runs.sort_by(|a, b| a.name.cmp(&b.name));
    runs
}

fn cause(output: &str) -> Option<String> {
    checks::cause(output, &|text| text.into())
}

#[test]
fn a_cause_names_the_failing_tests_and_the_first_error() {
    let mut causes = String::new();
    for run in runs() {
        let has_failed = judge(&run.command, Some(run.exit), &run.output).unwrap().exit != 0;
        let cause = if has_failed { cause(&run.output) } else { None };
        writeln!(causes, "# {}\n{}", run.name, cause.as_deref().unwrap_or("(passed)")).unwrap();
    }
    insta::assert_snapshot!("causes", causes);
}

#[test]
fn a_pipe_hides_no_failure_and_invents_none() {
    for run in runs() {
        let outcome = judge(&format!("{} 2>&1 | cat", run.command), Some(0), &run.output).unwrap();
        assert_eq!(outcome.exit != 0, run.exit != 0, "{}", run.name);
    }
}

#[test]
fn the_last_lines_alone_still_show_the_failure() {
    for run in runs().iter().filter(|run| run.exit != 0 && run.name != "cargo-fmt") {
        let lines: Vec<_> = run.output.lines().collect();
        let end = lines[lines.len().saturating_sub(25)..].join("\n");
        let outcome = judge(&format!("{} 2>&1 | tail -25", run.command), Some(0), &end).unwrap();
        assert!(outcome.exit != 0 && cause(&end).is_some(), "{}: {outcome:?}", run.name);
    }
}

#[test]
fn line_endings_and_a_task_runners_prefix_change_nothing() {
    for run in runs() {
        let prefixed: String = run.output.lines().map(|line| format!("[test:all] {line}\r\n")).collect();
        assert_eq!(cause(&prefixed), cause(&run.output), "{}", run.name);
    }
}

#[test]
fn what_passing_tests_logged_is_not_why_a_later_program_failed() {
    let output =
        "error: Database is down\n  at <anonymous> (a.test.ts:3:5)\n 12 pass\n 0 fail\nFound 2 errors.";
    let outcome = judge("bun test | tail && bun run lint | tail", Some(0), output).unwrap();
    assert_eq!((outcome.exit, cause(output).as_deref()), (1, Some("Found 2 errors.")));
}
