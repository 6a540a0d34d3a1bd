//! `daemon`.

use std::path::PathBuf;

use anyhow::Result;

use crate::config::{Places, data_folder};

#[derive(clap::Args)]
pub struct Args {
    /// A folder to watch in place of the configured roots; repeatable
    #[arg(long = "root", value_name = "PATH")]
    roots: Vec<PathBuf>,
}

impl Args {
    pub fn over(self, places: Places) -> Places {
        Places { roots: self.roots, ..places }
    }
}

pub fn run(args: Args, places: Places) -> Result<()> {
    let places = &args.over(places);
    places.keep_deleted_folder_gone();
    let config = super::load(places)?;
    let folder = config.data_dir.clone();
    let ended = crate::daemon::run(places, config);
    if data_folder::was_deleted(&folder) {
        // After a failure systemd would start us again and again.
        return super::say(format!("The data folder {}", data_folder::DELETED));
    }
    ended
}
