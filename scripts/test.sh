#!/usr/bin/env bash
# Runs the lints and every quick test, and installs what they need. For Debian 12 or Ubuntu 24.04 and later, with Rust.
# docs/testing.md describes the slower suites.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/common.sh

need_packages shellcheck
need_test_programs
need_python python mcp==2.4.1 ruff==0.17.8 mypy==2.5.0
npm ci --silent --prefix tests/clients
cargo fetch --locked

cargo fmt --check
shellcheck -x .ci/run scripts/*.sh tests/agents/*.sh
ruff check --no-cache .
ruff format --no-cache --check .
mypy --strict --cache-dir "$TOOLS/mypy" bench tests/agents
cargo clippy --locked --all-targets --all-features -- -D warnings
RUSTDOCFLAGS="-D warnings" cargo doc --locked --no-deps --lib --document-private-items

left_out=(--skip ::slow_)
not_run=
if ! unshare -Urm true 2>/dev/null; then
    left_out+=(--skip _in_a_namespace)
    not_run="Not run: the tests named *_in_a_namespace. This system allows no unprivileged user namespaces."
fi
if [ "$(id -u)" != 0 ]; then
    left_out+=(--skip _as_root)
    not_run+=" Not run: the tests named *_as_root."
fi
cargo test --locked --no-run
in_scratch_home cargo test --locked --offline --no-fail-fast --tests -- --include-ignored "${left_out[@]}"
in_scratch_home "$TOOLS/python/bin/python" tests/clients/python_client.py "$TARGET/debug"
in_scratch_home node tests/clients/typescript_client.mjs "$TARGET/debug"
browser_tests chromium
scripts/smoke.sh "$TARGET/debug"
echo "Passed. $not_run"
