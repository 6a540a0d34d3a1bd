//! `mcp`.

use anyhow::Result;

use crate::config::Places;
use crate::{mcp, worklog};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    roots: super::daemon::Args,
    #[command(flatten)]
    note: worklog::Options,
}

pub fn run(args: Args, places: Places) -> Result<()> {
    places.keep_deleted_folder_gone();
    let places = args.roots.over(places);
    mcp::stdio::serve(mcp::history::HistoryServer::new(&places, super::load(&places)?, args.note)?)
}
