//! The daemon, its sources, and the settings.

mod daemon;
mod files;
mod git;
mod git_history;
#[cfg(unix)]
mod harmless;
mod projects;
mod settings;
#[cfg(target_os = "linux")]
mod watch_limit;
