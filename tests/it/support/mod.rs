//! What the tests share: a scratch home, an MCP client and a way to wait.
#![allow(dead_code, reason = "each platform runs a part of the tests")]

mod client;
pub mod fixtures;
mod history;
#[cfg(unix)]
mod pty;
mod sandbox;

use std::time::{Duration, Instant};

pub use client::Client;
pub use history::{event, minutes_ago, texts};
#[cfg(unix)]
pub use pty::Pty;
pub use sandbox::{Running, Sandbox};

pub const RECORDER: &str = env!("CARGO_BIN_EXE_office-recorder");
pub const WORKLOG: &str = env!("CARGO_BIN_EXE_worklog-mcp");

/// Polls until `probe` gives a value. The deadline only ends a test that has already failed.
#[track_caller]
pub fn eventually<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(60);
    loop {
        if let Some(value) = probe() {
            return value;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(25));
    }
}

/// Property tests are seeded, so a failure repeats.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(2027),
        failure_persistence: None,
        ..Default::default()
    }
}
