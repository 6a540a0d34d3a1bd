//! The verbs that keep running: `daemon`, `mcp` and `ui`.

use std::path::PathBuf;

use anyhow::Result;

use super::{load, load_or_last_good, say};
use crate::config::{Places, data_folder};
use crate::mcp::history::HistoryServer;
use crate::web::WebServer;
use crate::{daemon, mcp, worklog};

#[derive(clap::Args)]
pub struct RootFlags {
    /// A folder to watch in place of the configured roots; repeatable
    #[arg(long = "root", value_name = "PATH")]
    roots: Vec<PathBuf>,
}

#[derive(clap::Args)]
pub struct McpArgs {
    #[command(flatten)]
    flags: RootFlags,
    #[command(flatten)]
    note: worklog::Options,
}

#[derive(clap::Args)]
pub struct UiArgs {
    /// The port on 127.0.0.1 [default: any free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Only print the address
    #[arg(long)]
    no_open: bool,
}

pub fn daemon(RootFlags { roots }: RootFlags, places: Places) -> Result<()> {
    let places = &Places { roots, ..places };
    places.keep_deleted_folder_gone();
    let config = load(places)?;
    let folder = config.data_dir.clone();
    let ended = daemon::run(places, config);
    if data_folder::was_deleted(&folder) {
        // After a failure systemd would start us again and again.
        return say(format!("The data folder {}", data_folder::DELETED));
    }
    ended
}

pub fn mcp(args: McpArgs, places: Places) -> Result<()> {
    let places = &Places { roots: args.flags.roots, ..places };
    places.keep_deleted_folder_gone();
    mcp::stdio::serve(HistoryServer::new(places, load(places)?, args.note)?)
}

pub fn ui(args: UiArgs, places: Places) -> Result<()> {
    let places = &places.made_absolute();
    // SAFETY: so far this process has only read its arguments.
    unsafe { daemon::drop_inherited() };
    places.keep_deleted_folder_gone();
    let server = WebServer::bind(places, load_or_last_good(places)?, args.port.unwrap_or(0))?;
    say(server.guard().address())?;
    eprintln!("The address is the key to your history, so keep it to yourself. Ctrl-C stops the page.");
    if !args.no_open
        && let Err(error) = open::that_detached(server.guard().one_time_address())
    {
        eprintln!("No browser could be started ({error}); open the address in one.");
    }
    server.run()
}
