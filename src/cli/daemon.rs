//! `daemon`, and the program that has nothing else.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use crate::config::{Places, data_folder};

const BUILD: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("SOURCES_HASH"));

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

/// Records in the foreground, as `office-recorder daemon` does.
#[derive(Parser)]
#[command(name = "office-recorder-daemon", version = BUILD)]
struct Program {
    #[command(flatten)]
    args: Args,
    #[command(flatten)]
    places: Places,
}

pub fn main() -> ExitCode {
    let Program { args, places } = Program::parse();
    super::exit_code(record(&args.over(places)))
}

pub fn run(args: Args, places: Places) -> Result<()> {
    let places = args.over(places);
    #[cfg(target_os = "linux")]
    become_daemon_program(&places);
    record(&places)
}

fn record(places: &Places) -> Result<()> {
    let config = super::load(places)?;
    let folder = config.data_dir.clone();
    let ended = crate::daemon::run(places, config);
    // After a failure systemd would start us again, and that would make the folder again.
    if data_folder::was_deleted(&folder) { Ok(()) } else { ended }
}

/// Linux maps 64 kB around each piece of code that runs, so the daemon would hold most of the server, the page and the
/// reports too. Returns only if no daemon program of this build lies beside us, as after `cargo run`.
#[cfg(target_os = "linux")]
fn become_daemon_program(places: &Places) {
    use std::os::unix::process::CommandExt;
    use std::process::Command;

    let Some(program) = crate::paths::daemon_program() else { return };
    let Ok(version) = Command::new(&program).arg("--version").output() else { return };
    if !version.stdout.trim_ascii_end().ends_with(BUILD.as_bytes()) {
        return;
    }
    let mut daemon = Command::new(program);
    let flags = [
        ("--config", places.config.as_slice()),
        ("--data-dir", places.data_dir.as_slice()),
        ("--root", &places.roots),
    ];
    for (flag, paths) in flags {
        for path in paths {
            daemon.arg([flag.as_ref(), path.as_os_str()].join("=".as_ref()));
        }
    }
    let _ = daemon.exec();
}
