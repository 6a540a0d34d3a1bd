//! Whether the daemon is really alive, and what it says of its sources.
//!
//! The proof of life is a lock that the system frees when the process dies, so a crash leaves nothing to clean.

use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::io::{Seek, Write};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::lock::{Locked, remove};
use super::{LOG_FILE, Store, private_file};
use crate::fs::Stamp;

const LOCK: &str = "daemon.lock";
const STATUS: &str = "daemon.json";
pub const STOP: &str = "daemon.stop";
/// The status is overwritten in place at this size, so that it can still say that the disk is full.
const STATUS_BYTES: usize = 4096;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DaemonStatus {
    pub pid: u32,
    /// `None` until the roots are being watched.
    pub started: Option<Timestamp>,
    pub sources: BTreeMap<String, Health>,
    /// The program's file as it was when the daemon began. Older builds do not say.
    build: Option<Stamp>,
}

impl DaemonStatus {
    pub fn of_this_process() -> Self {
        Self { pid: std::process::id(), build: Stamp::of_this_program(), ..Self::default() }
    }

    /// Whether the daemon runs another build than this process does. A status with no process is not yet written.
    pub fn is_other_build(&self) -> bool {
        self.pid != 0 && self.build != Stamp::of_this_program()
    }
}

/// How a watching source is doing, as `status` shows it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Health {
    pub state: SourceState,
    /// What it watches and how, or what is wrong and how to fix it.
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SourceState {
    Ok,
    /// Nothing to watch here, such as windows on a machine with no display. Not a fault.
    Off,
    /// Recording less than it should. The source keeps retrying.
    Failing,
}

impl Health {
    pub fn ok(detail: impl Into<String>) -> Self {
        Self { state: SourceState::Ok, detail: detail.into() }
    }

    pub fn off(detail: impl Into<String>) -> Self {
        Self { state: SourceState::Off, detail: detail.into() }
    }

    pub fn failing(detail: impl Into<String>) -> Self {
        Self { state: SourceState::Failing, detail: detail.into() }
    }
}

/// The status of the daemon of this data folder, if one is alive.
pub fn daemon_status(store: &Store) -> Option<DaemonStatus> {
    let lock = File::open(store.state_file(LOCK)).ok()?;
    matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)).then_some(())?;
    // A second try gets past a write in progress.
    Some(store.state(STATUS).or_else(|_| store.state(STATUS)).unwrap_or_default())
}

/// Asks the daemon to stop. A file does this alike on every system, and cannot hit another process.
pub fn request_stop(store: &Store) -> Result<()> {
    Ok(open(store, STOP)?.set_len(0)?)
}

fn open(store: &Store, name: &str) -> Result<File> {
    let opened = private_file().open(store.state_file(name));
    opened.with_context(|| format!("cannot write in {}", store.dir().display()))
}

impl Locked<'_> {
    /// The daemon's log may name any path.
    pub fn remove_log(&self) -> Result<()> {
        remove(&self.store.state_file(LOG_FILE))
    }
}

/// The right to be the daemon of a data folder.
pub struct Instance {
    store: Store,
    status: File,
    _lock: File,
}

impl Instance {
    pub fn claim(store: &Store) -> Result<Self> {
        store.create()?;
        let lock = open(store, LOCK)?;
        // `status` holds the lock for a moment when it looks.
        if crate::lock::wait_for(&lock, Duration::from_millis(300)).is_err() {
            let pid = daemon_status(store).unwrap_or_default().pid;
            bail!(
                "the daemon for {} is already running (process {pid}); `office-recorder stop` ends it",
                store.dir().display()
            );
        }
        let mut instance = Self { store: store.clone(), status: open(store, STATUS)?, _lock: lock };
        let _ = std::fs::remove_file(store.state_file(STOP));
        instance.status.set_len(STATUS_BYTES as u64)?;
        instance.publish(&DaemonStatus::of_this_process())?;
        Ok(instance)
    }

    pub fn publish(&mut self, status: &DaemonStatus) -> Result<()> {
        let mut bytes = serde_json::to_vec(status)?;
        bytes.resize(bytes.len().max(STATUS_BYTES), b' ');
        let written = self.status.rewind().and_then(|()| self.status.write_all(&bytes));
        written.with_context(|| format!("cannot write in {}", self.store.dir().display()))
    }

    pub fn stop_requested(&self) -> bool {
        self.store.state_file(STOP).exists()
    }

    /// True after someone has deleted the state folder: unless we claim it again, a second daemon could start.
    pub fn is_lost(&self) -> bool {
        !self.store.state_file(LOCK).exists()
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        let _ = self.publish(&DaemonStatus::default());
    }
}
