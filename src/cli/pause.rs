//! `pause` and `unpause`.

use anyhow::{Context, Result};

use super::waiting::with_spinner;
use super::{load, say};
use crate::config::Places;
use crate::query::{Clock, parse_duration};
use crate::recorder::Recorder;
use crate::report::status::end_of_pause;

#[derive(clap::Args)]
pub struct Args {
    /// How long, such as 30m, 2h or 1d [default: until `unpause`]
    duration: Option<String>,
}

pub fn run(args: Args, places: &Places) -> Result<()> {
    let clock = Clock::system();
    let end = |text: String| {
        let length = parse_duration(&text).filter(|length| length.is_positive());
        let end = length.and_then(|length| clock.now.checked_add(length).ok());
        end.context("that is not a length of time; write 30m, 2h or 1d")
    };
    let until = args.duration.map(end).transpose()?;
    with_spinner("Pausing", || Recorder::new(&load(places)?).pause(until))?;
    say(format!("Paused until {}. Notes still work.", end_of_pause(&clock, until)))
}

pub fn end(places: &Places) -> Result<()> {
    let was_paused = with_spinner("Ending the pause", || Recorder::new(&load(places)?).unpause())?;
    say(if was_paused { "The pause is over." } else { "Recording was not paused." })
}
