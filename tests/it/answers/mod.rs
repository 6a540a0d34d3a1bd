//! Queries and their answers, through MCP and the command line.

mod branch;
mod lists;
mod meanings;
pub mod naive;
mod protocol;
mod stored;
mod time;
