use super::{CommandLine, Purpose};

#[track_caller]
fn assert_all(expected: Purpose, lines: &[&str]) {
    let wrong: Vec<_> = lines.iter().filter(|line| CommandLine::parse(line).purpose() != expected).collect();
    assert!(wrong.is_empty(), "not {expected:?}: {wrong:#?}");
}

#[test]
fn checks_are_found_behind_whatever_launches_them() {
    assert_all(
        Purpose::Check,
        &[
            "cargo +nightly test -p shop 2>&1 | tail -20",
            "cd web && CI=1 timeout 60s npx --yes vitest run",
            "(cd api; go vet ./...)",
            "bash -lc 'source .venv/bin/activate && python3.12 -m pytest -q'",
            "python -m unittest discover",
            "python manage.py test",
            "python3 tests/test_cart.py",
            "uv run --with rich pytest",
            "bundle exec rspec",
            "docker compose exec web pytest",
            "mise run fmt && \\\n  mise run test:ci",
            "npm t",
            "npm run type-check",
            "pnpm --filter web build",
            "yarn jest",
            "node --test",
            "node_modules/.bin/eslint .",
            "golangci-lint run",
            r".\gradlew.bat :app:testDebugUnitTest",
            "./mvnw -q clean install",
            "dotnet build Shop.sln",
            "make -j 8",
            "cmake --build out",
            "gcc-14 -Wall cart.c && ./a.out",
            "sh scripts/run-tests.sh",
            "for n in 1 2; do cargo test list; done",
        ],
    );
}

#[test]
fn lookups_only_read() {
    assert_all(
        Purpose::Lookup,
        &[
            "cd src && rg 'cargo test' | head",
            "docker images | grep shop",
            "test -f Makefile",
            "git -C build diff --quiet",
            "gh pr view 12",
            "pytest --version",
            "echo 'a && make test'",
            "cat > notes.md <<'EOF'\nmake test\nEOF",
            "# make test",
        ],
    );
}

#[test]
fn a_checks_name_among_other_words_makes_no_check() {
    assert_all(
        Purpose::Other,
        &[
            "git commit -m \"$(cat <<'EOF'\nSay \"hi\" && make test\nEOF\n)\"",
            "git checkout test",
            "rm -rf build",
            "npm install eslint",
            "npm ci",
            "npm run dev",
            "cargo run -- test",
            "make -C test clean",
            "pip install pytest",
            "ls && git push",
        ],
    );
}
