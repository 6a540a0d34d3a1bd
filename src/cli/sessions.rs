//! `sessions --done`.

use anyhow::{Context, Result};

use super::waiting::{READING, with_spinner};
use crate::config::Places;
use crate::event::Origin;
use crate::query::sessions;
use crate::recorder::Recorder;
use crate::report::describe::TEXT_BYTES;
use crate::report::{Answers, Format, to_json};
use crate::text::{one_line, quoted};

pub fn mark_done(id: &str, format: Option<Format>, places: &Places) -> Result<()> {
    let answers = Answers::new(super::load(places)?);
    let mut last_turn = None;
    let find = || {
        last_turn = sessions::find(&answers.history, id)?.and_then(|mut turns| turns.pop());
        Ok(String::new())
    };
    with_spinner(READING, || answers.records().answer(find))?;
    let last_turn = last_turn.with_context(|| {
        format!("no session has the id {}; `office-recorder sessions` lists them", quoted(id))
    })?;
    let mark = Recorder::new(&answers.config).record_session_done(Origin::Cli, &last_turn.event)?;
    super::say(match format {
        Some(Format::Json) => to_json(&mark)?,
        _ => format!("Recorded: {}.", one_line(mark.text(), TEXT_BYTES)),
    })
}
