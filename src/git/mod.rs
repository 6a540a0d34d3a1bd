//! What we ask of Git. Checkouts, refs and reflogs are read from its small files; the rest runs the user's own `git`.

pub mod authors;
pub mod blame;
mod branches;
mod checkout;
mod command;
mod files;
mod filters;
pub mod log;
mod orphans;
pub mod reflog;
mod refs;
mod remotes;
mod settings;
pub mod status;
mod unpushed;

pub use checkout::{Checkout, is_other_worktree};
pub use command::{Git, version};
pub use reflog::Stash;
pub use refs::{LOCAL, REMOTE, Refs};
pub use remotes::Address;
pub use settings::GitSettings;
