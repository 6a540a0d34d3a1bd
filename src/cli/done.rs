//! `done`.

use anyhow::{Result, bail};

use crate::config::Places;
use crate::event::Origin;
use crate::recorder::Recorder;
use crate::report::to_json;
use crate::text::one_line;
use crate::worklog::{self, AppendStatus};

#[derive(clap::Args)]
pub struct Args {
    #[arg(required = true, value_name = "TEXT")]
    words: Vec<String>,
    /// Only show the line
    #[arg(long)]
    dry_run: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    note: worklog::Options,
}

pub fn run(args: Args, places: &Places) -> Result<()> {
    let mut config = super::load(places)?;
    let appended = config.notes(&args.note)?.append(&args.words.join(" "), args.dry_run)?;
    if appended.status.wrote()
        && let Err(error) = Recorder::new(&config).record_done(Origin::Cli, &appended.description)
    {
        super::warn(&format!("the line is in the note, but not in the history: {error:#}"));
    }
    if args.json {
        super::say(to_json(&appended)?)?;
    }
    let (message, line) = (appended.message, appended.line.unwrap_or_default());
    match appended.status {
        AppendStatus::NoDir => bail!("{message}, or for this once with --dir"),
        AppendStatus::NoFile | AppendStatus::Empty => bail!("{message}"),
        _ if args.json => Ok(()),
        _ => super::say(one_line(&format!("{message}: {line}"), 3000)),
    }
}
