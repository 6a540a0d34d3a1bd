//! Git activity in the repositories below the roots. Git runs only where something has changed.

mod actions;
mod commits;
mod discover;
mod hints;
mod history;
mod memory;
mod repository;
mod stamps;
mod watch;
mod worktree;

pub use self::discover::discover;
pub use self::hints::Hints;
pub use self::memory::state_errors;
pub use self::repository::{Pass, Repository};
pub use self::watch::{NAME, run};
