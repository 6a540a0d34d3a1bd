//! The data folder: day files, the lock that every change takes, and the state kept beside them.

pub mod cache;
mod counted;
mod day;
mod digest;
pub mod forgotten;
mod history;
pub mod hosts;
mod labels;
pub mod liveness;
mod lock;
pub mod machines;
mod mentions;
mod needles;
pub mod pauses;
mod private;
mod reader;
mod segment;
mod state;
mod waiting;
mod wall;

use std::path::{Path, PathBuf};

pub use counted::counted_day;
pub use day::{
    DAY_MS, all_lines_of, day_file, day_of, events_holding, lines_holding, lines_of, list_days, read_day,
    start_of, times_of,
};
pub use digest::searchable;
pub use history::History;
pub use labels::{Labels, SavedLabels};
pub use lock::{Durability, Locked};
pub use needles::{Needle, Needles};
pub use private::private_file;
pub use reader::{Field, FieldKeys, Rows, SegmentReader};
pub use segment::{Row, Segment};
pub use state::{StateDraft, StateError};
pub use wall::Wall;

use crate::config::Config;
use crate::paths;

/// The daemon's log, among the state files.
pub const LOG_FILE: &str = "daemon.log";
/// How much of a large file is read or written at a time.
const BUFFER_BYTES: usize = 64 * 1024;

#[derive(Clone, Debug)]
pub struct Store {
    dir: PathBuf,
    /// The folders of day files: ours, then the read-only ones of other machines.
    folders: Vec<PathBuf>,
}

impl Store {
    /// Touches nothing: the folder is made by the first write.
    pub fn new(config: &Config) -> Self {
        let mut folders = vec![config.data_dir.join("events")];
        for other in &config.settings.other_data_dirs {
            // People name the synced `events` folder itself as often as the folder above it.
            let folder = if other.ends_with("events") { other.clone() } else { other.join("events") };
            if !folders.iter().any(|known| paths::same(&paths::resolve(known), &folder)) {
                folders.push(folder);
            }
        }
        Self { dir: config.data_dir.clone(), folders }
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// Our folder of day files.
    pub fn events_dir(&self) -> &Path {
        &self.folders[0]
    }

    /// Our folder of day files, then those of other machines.
    pub fn folders(&self) -> &[PathBuf] {
        &self.folders
    }

    pub fn has_other_machines(&self) -> bool {
        self.folders.len() > 1
    }

    /// The same without other machines' folders.
    pub fn own(&self) -> Self {
        Self { dir: self.dir.clone(), folders: vec![self.events_dir().to_owned()] }
    }
}
