name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

env:
  RUSTUP_TOOLCHAIN: "1.95"

defaults:
  run:
    shell: bash

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - uses: Swatinem/rust-cache@v2
      - name: Allow the user namespaces of the full-disk and watch-limit tests
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: scripts/test.sh

  windows-and-macos:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy
      - uses: Swatinem/rust-cache@v2
      - name: Install, and use it as a new user would
        run: |
          cargo install --locked --debug --all-features --path . --root target/installed
          scripts/smoke.sh target/installed/bin
      - if: ${{ !cancelled() }}
        run: cargo clippy --locked --all-features --all-targets -- -D warnings
      - if: ${{ !cancelled() }}
        run: cargo test --locked --all-features --no-fail-fast
      - name: Run the tests that take over the desktop and the registry
        if: ${{ !cancelled() && runner.os == 'Windows' }}
        run: cargo test --locked --all-features --test it -- --ignored --test-threads 1 desktops::windows platforms setup::run_key

  clients-and-packages:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: Swatinem/rust-cache@v2
      - run: pipx install maturin && pipx install uv
      - name: Allow the network namespace that keeps the clients offline
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: cargo build --locked && scripts/real-clients.sh
      - run: PROFILE=dev scripts/packages.sh
