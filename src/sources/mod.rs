//! Where events come from. A source only builds events; the recorder decides what reaches the disk.

pub mod agent;
pub mod files;
pub mod git;
pub mod import;
mod scope;
pub mod shell;
mod skip;
pub mod window;
pub mod worker;

use std::sync::Arc;
use std::sync::mpsc::Sender;

pub use self::skip::{Skip, SkipList};
use crate::event::{Change, Event};
pub use crate::store::liveness::{Health, SourceState};

/// What a watching source tells the daemon.
#[derive(Debug)]
pub enum Update {
    Events(Vec<Event>),
    /// The sender is told once they are on the disk, and dropped if a pause or a failed write kept any out.
    Changes(Vec<Change>, Sender<()>),
    /// The name of a source, such as `windows`, and its health.
    Health(&'static str, Health),
}

/// Where a watching source sends its reports, from any thread.
pub type Sink = Arc<dyn Fn(Update) + Send + Sync>;

/// Whether a time can be that of past work. Zeroed clocks and wrong units give the others.
fn is_plausible(time: jiff::Timestamp) -> bool {
    const YEAR_2000: i64 = 946_684_800;
    (YEAR_2000..jiff::Timestamp::now().as_second() + 86_400).contains(&time.as_second())
}
