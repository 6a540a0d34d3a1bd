//! `log`.

use anyhow::Result;

use super::waiting::{RECORDING, with_spinner};
use crate::config::Places;
use crate::event::Origin;
use crate::recorder::Recorder;
use crate::report::time::{LogRequest, log};
use crate::report::to_json;
use crate::store::History;

#[derive(clap::Args)]
#[command(after_help = "For that range, the entry replaces what was recorded. Examples:
  office-recorder log 14:00-15:30 \"Planning call\" --project api
  office-recorder log \"yesterday 9:00-10:00\" --project web
  office-recorder log 12:00-13:00 --off")]
pub struct Args {
    /// 14:00-15:30, "yesterday 9:00-10:00", or a length that ends now, such as 45m
    #[arg(required_unless_present = "start")]
    range: Option<String>,
    /// What the time was spent on
    #[arg(value_name = "TEXT")]
    words: Vec<String>,
    /// A project's name or path [default: the current folder's]
    #[arg(long, short)]
    project: Option<String>,
    /// In place of RANGE: "yesterday 23:00", 2026-09-08T14:00
    #[arg(long, value_name = "TIME", requires = "end")]
    start: Option<String>,
    /// A time without a day is on the start's day, or in the night after it
    #[arg(long, value_name = "TIME", requires = "start")]
    end: Option<String>,
    /// The range was not work
    #[arg(long)]
    off: bool,
    /// Print the stored event as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, places: &Places) -> Result<()> {
    let Args { mut range, mut words, project, start, end, off, json } = args;
    // With bounds there is no range, so the first plain argument is already the text.
    if let Some(first_word) = range.take_if(|_| start.is_some()) {
        words.insert(0, first_word);
    }
    let request = LogRequest { range, start, end, text: Some(words.join(" ")), project, off };
    let mut recorder = Recorder::new(&super::load(places)?);
    let history = History::new(recorder.store.clone());
    let logged = with_spinner(RECORDING, || log(&mut recorder, &history, Origin::Cli, request))?;
    if !json {
        return super::say(logged.text());
    }
    for notice in &logged.notices {
        anstream::eprintln!("{notice}");
    }
    super::say(to_json(&logged.event)?)
}
