//! Office Recorder: a local record of your work, and the answers drawn from it.
//!
//! This library serves the programs in `bin/`; it is not a public API.
//! `docs/architecture.md` has the map.

pub mod checks;
pub mod cli;
pub mod clients;
pub mod command_line;
pub mod config;
pub mod daemon;
pub mod event;
pub mod fs;
pub mod git;
pub mod lines;
pub mod lock;
pub mod mcp;
pub mod paths;
pub mod privacy;
pub mod process;
pub mod project;
pub mod query;
pub mod recall;
pub mod recorder;
pub mod report;
pub mod setup;
pub mod sources;
pub mod store;
pub mod text;
pub mod web;
pub mod worklog;
