//! `pause` and `unpause`.

use anyhow::{Context, Result};

use super::waiting::with_spinner;
use super::{load, say};
use crate::config::Places;
use crate::query::{Clock, parse_duration};
use crate::recorder::Recorder;
use crate::report::when;

#[derive(clap::Args)]
pub struct Args {
    /// How long, such as 30m, 2h or 1d [default: until `unpause`]
    duration: Option<String>,
}

pub fn run(args: Args, places: &Places) -> Result<()> {
    let clock = Clock::system();
    let end = |text: String| {
        clock.now.checked_add(parse_duration(&text).filter(|length| length.is_positive())?).ok()
    };
    let until = args
        .duration
        .map(|text| end(text).context("that is not a length of time; write 30m, 2h or 1d"))
        .transpose()?;
    with_spinner("Pausing", || Recorder::new(&load(places)?).pause(until))?;
    let end = until
        .map_or("`office-recorder unpause`".to_owned(), |time| when::moment(&clock, time.as_millisecond()));
    say(format!("Paused until {end}. Notes still work."))
}

pub fn end(places: &Places) -> Result<()> {
    say(if with_spinner("Ending the pause", || Recorder::new(&load(places)?).unpause())? {
        "The pause is over."
    } else {
        "Recording was not paused."
    })
}
