//! Which later runs settle a failure.

use office_recorder::checks::{self, Attempt, CommandLine};
use serde_json::json;

use super::story::Story;

const GO: &str =
    "--- FAIL: TestRound (0.00s)\n    cart_test.go:9: got 1\nFAIL\tshop/cart\t0.1s\nok  \tshop/tax\t0.1s";
const PYTEST: &str =
    "FAILED tests/test_cart.py::test_total - assert 1 == 2\nFAILED tests/test_tax.py::test_rate - boom";
const CARGO: &str = "test cart::adds ... FAILED\ntest cart::rounds ... FAILED";
const VITEST: &str = "FAIL  src/cart.test.ts > cart > adds, and rounds\nError: no\n ❯ src/cart.test.ts:4:3";
const ESLINT: &str =
    "/shop/a.ts\n  1:1  error  No\n/shop/b.ts\n  2:1  error  No\n/shop/c.ts\n  3:1  error  No";
const RUSTC: &str = "error[E0308]: mismatched types\n --> src/lib.rs:8:27";
const VET: &str = "cart/cart.go:3:1: unused variable (unused)";

fn attempt(command: &str, exit: i64, output: &str) -> Attempt {
    let outcome = checks::judge(command, Some(exit), output).unwrap_or_default();
    let cause = if outcome.exit == 0 { None } else { checks::cause(output, &|text| text.into()) };
    Attempt::new(CommandLine::parse_in(command, "/shop"), exit != 0, cause.as_deref(), outcome.passed)
}

#[test]
fn a_failure_that_names_nothing_is_settled_by_a_run_that_is_at_least_as_wide() {
    let cases = [
        ("pytest -x a.py::t", "python -m pytest -q", true),
        ("pytest tests/a.py::t", "pytest tests --tb short", true),
        ("pytest -q", "pytest a.py::t", false),
        ("pytest a.py b.py", "pytest a.py", false),
        ("pytest", "pytest -k cart", false),
        ("pytest", "pytest --collect-only", false),
        ("cargo test lexer::raw", "cargo test lexer 2>&1 | tail", true),
        ("cargo test", "cargo test --lib", false),
        ("cargo test", "cargo build", false),
        ("cargo build", "cargo test", true),
        ("cargo clippy", "cargo fmt", false),
        ("cargo clippy -- -D warnings", "cargo test", false),
        ("cargo test --features pg", "cargo test", false),
        ("go test ./cart -run TestA -v", "go test ./cart -run 'TestA|TestB' -count=1", true),
        ("go test ./cart -run TestA", "go test ./cart -run=TestB", false),
        ("cd cart && go test", "go test ./...", true),
        ("go test ./cart/tax", "go test ./cart", false),
        ("go test ./cart", "make test", true),
        ("go test -tags=e2e ./cart", "make test", false),
        ("mise run test", "mise run test:ci", true),
        ("npm test", "npm run test:unit", false),
        ("npx jest src/cart.test.js -t adds", "npm test", true),
        ("pytest", "npm test", false),
        ("cd api && npm test", "cd web && npm test", false),
        ("./gradlew test --tests CartTest", "gradle test", true),
        ("mvn test -Dtest=CartTest", "mvn clean verify", true),
        ("mvn test", "mvn install -DskipTests", false),
        ("make lint && make test", "make lint", false),
        ("make lint && make test", "make test; make lint", true),
        ("cargo build && ./shop", "cargo build", false),
        ("make docs", "make", false),
        ("make docs", "make docs", true),
        ("git fetch && git rebase main", "git rebase --continue", true),
        ("git pull --rebase", "git rebase --abort", true),
        ("git push", "git pull", false),
        ("cargo test -p shop round", "cargo test -p shop tax", false),
        ("go test ./cart", "go test ./cart -run TestA/one", false),
        ("cargo test", "cargo test --no-run", false),
        ("cargo clippy", "cargo check", false),
        ("bun run lint", "bun run lint:fix", true),
        ("bun run lint:fix", "bun run lint", true),
        ("npm run lint", "npx eslint .", true),
        ("ruff check", "mypy .", false),
    ];
    let is_wrong = |(failed, later, is_settled): &&(&str, &str, bool)| {
        attempt(failed, 1, "").still_failing(&[attempt(later, 0, "")]).is_none() != *is_settled
    };
    assert_eq!(Vec::from_iter(cases.iter().filter(is_wrong)), [&("", "", false); 0]);
}

#[test]
fn what_a_failure_names_is_settled_however_the_later_run_is_spelt() {
    type Run = (&'static str, i64, &'static str);
    let cases: &[(&str, &str, &[Run], bool)] = &[
        ("go test ./cart ./tax", GO, &[("go test ./cart", 0, "")], true),
        ("go test ./cart ./tax", GO, &[("go test ./tax", 0, "ok  \tshop/tax\t0.1s")], false),
        ("go test ./tax && go test ./cart", GO, &[("go test ./tax", 0, "")], false),
        ("go test ./tax && go test ./cart", GO, &[("go test ./cart", 0, "")], true),
        ("cargo test tax && cargo test cart", CARGO, &[("cargo test tax", 0, "")], false),
        ("go test ./...", GO, &[("go test ./cart -run TestTax", 0, "ok  \tshop/cart\t0.1s")], false),
        ("make test", GO, &[("go test ./cart -run '^TestRound$'", 0, "")], true),
        ("gofmt -l .; go test ./cart", GO, &[("go test ./cart", 0, "")], true),
        ("go test -tags e2e ./cart", GO, &[("make test-e2e", 0, "ok  \tshop/cart\t0.1s")], true),
        ("go test -tags e2e ./cart", GO, &[("go test ./cart", 0, "ok  \tshop/cart\t0.1s")], false),
        (
            "go test ./cart",
            GO,
            &[("./ci/lint.sh", 1, "--- PASS: TestRound (0.00s)\n--- FAIL: TestTax (0s)")],
            true,
        ),
        ("go test ./cart", GO, &[("make lint && make test", 1, VET), ("make lint", 0, "")], false),
        ("go test ./cart", GO, &[("make ci", 1, VET)], false),
        ("make fmt && make lint && make test", VET, &[("make lint", 0, "")], true),
        ("make lint", VET, &[("make lint && make test", 1, GO)], true),
        ("make test", PYTEST, &[("pytest -q", 0, "")], true),
        ("make test", PYTEST, &[("npm test", 0, "")], false),
        ("pytest", PYTEST, &[("pytest tests/test_cart.py", 0, "")], false),
        ("pytest", PYTEST, &[("pytest tests/test_cart.py", 0, ""), ("pytest -k rate", 0, "")], true),
        ("cargo test", CARGO, &[("cargo test adds", 0, "")], false),
        ("cargo test", CARGO, &[("cargo nextest run cart", 0, "")], true),
        (
            "cargo test",
            CARGO,
            &[("cargo test --lib", 0, "test cart::adds ... ok\ntest cart::rounds ... ok")],
            true,
        ),
        ("cargo test", CARGO, &[("cargo test", 101, RUSTC)], false),
        ("cargo test adds", RUSTC, &[("cargo test rounds", 0, "")], true),
        ("npm test", VITEST, &[("npx vitest run src/cart.test.ts", 0, "")], true),
        ("npm test", VITEST, &[("npx vitest run src/tax.test.ts", 0, "")], false),
        ("npm test", VITEST, &[("npm run test:unit", 0, "✓ src/cart.test.ts (2 tests) 3ms")], true),
        ("npm run lint", ESLINT, &[("npx eslint a.ts b.ts", 0, "")], false),
        ("npm run lint", ESLINT, &[("npx eslint a.ts b.ts c.ts", 0, "")], true),
        ("npm run lint", ESLINT, &[("npx prettier --check .", 0, ""), ("npx tsc", 0, "")], false),
    ];
    let is_wrong = |(failed, output, later, is_settled): &&(&str, &str, &[Run], bool)| {
        let later: Vec<_> =
            later.iter().map(|(command, exit, output)| attempt(command, *exit, output)).collect();
        attempt(failed, 1, output).still_failing(&later).is_none() != *is_settled
    };
    let wrong: Vec<_> = cases.iter().filter(is_wrong).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_command_that_never_reached_its_checks_neither_fails_nor_settles() {
    let mut story = Story::on_friday();
    story.turn("Round the totals", Some("Done.")).agent_ran("cargo test", 101, Some("failed: cart::adds"));
    story.agent_ran(
        "cargo test",
        101,
        Some("error: could not find `Cargo.toml` in `/` or any parent directory"),
    );
    story.agent_ran("cargo test a b", 1, Some("error: unexpected argument 'b' found"));
    story.agent_ran("npm run lint", 1, Some("npm error Missing script: \"lint\""));
    story.agent_ran("pytest", 127, None);
    assert_eq!(story.failing(), ["cargo test"]);
    assert_eq!(story.brief()["failures"][0]["cause"], "failed: cart::adds");
}

#[test]
fn a_persons_pipe_settles_nothing() {
    let mut story = Story::on_friday();
    story.command("pytest", 1).command("pytest | tail", 0);
    assert_eq!(story.failing(), ["pytest"]);
}

#[test]
fn edits_since_a_failure_are_told() {
    let edits: [fn(&mut Story); 2] = [
        |story| _ = story.edit(&["cart.py"], 2),
        |story| _ = story.agent("Mend it", json!({"edited": ["cart.py"]})),
    ];
    for edit in edits {
        let mut story = Story::on_friday();
        edit(&mut story);
        assert_eq!(story.command("pytest", 1).brief()["failures"][0]["edited_since"], false);
        edit(&mut story);
        assert!(story.at_start().contains("files edited since"), "{}", story.at_start());
    }
}

#[test]
fn a_long_command_keeps_its_check() {
    let mut story = Story::on_friday();
    story.command(&format!("echo '{}' > a.txt && cd web && npm test -- -t 'a b'", "word ".repeat(100)), 1);
    assert!(story.at_start().contains("…; cd web && npm test -- -t 'a b'"), "{}", story.at_start());
}
