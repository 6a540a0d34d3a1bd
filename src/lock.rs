//! Taking locks. Every wait for a file's lock has a deadline, since the holder may have been suspended.

use std::fs::{File, TryLockError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

const SHORTEST_PAUSE: Duration = Duration::from_micros(50);
const LONGEST_PAUSE: Duration = Duration::from_millis(2);

/// Takes the exclusive lock, which lasts until the file is closed. `WouldBlock` means that `patience` ran out.
pub fn wait_for(file: &File, patience: Duration) -> Result<(), TryLockError> {
    let start = Instant::now();
    loop {
        match file.try_lock() {
            // Most holders are done in a moment, so the pauses begin short.
            Err(TryLockError::WouldBlock) if start.elapsed() < patience => {
                std::thread::sleep((start.elapsed() / 8).clamp(SHORTEST_PAUSE, LONGEST_PAUSE));
            }
            outcome => return outcome,
        }
    }
}

/// Locks a mutex, even after a thread has panicked while holding it. The daemon and the servers outlive a panic.
pub fn hold<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
