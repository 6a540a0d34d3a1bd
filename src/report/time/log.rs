//! `log` and `log_time`: their arguments, and what they say back.

use anyhow::Result;
use serde::Deserialize;

use crate::event::{Event, Origin};
use crate::query::overview::unknown_project;
use crate::query::time::{EnteredRange, seconds};
use crate::query::{Clock, Range};
use crate::recorder::{NewEntry, Recorder};
use crate::report::describe::NAME_BYTES;
use crate::report::when;
use crate::store::History;
use crate::text::one_line;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct LogRequest {
    pub range: Option<String>,
    pub start: Option<String>,
    pub end: Option<String>,
    pub text: Option<String>,
    pub project: Option<String>,
    pub off: bool,
}

pub struct Logged {
    /// As it was stored.
    pub event: Event,
    /// What the user may have got wrong, such as a project that is not known.
    pub notices: Vec<String>,
    clock: Clock,
}

pub fn log(
    recorder: &mut Recorder,
    history: &History,
    origin: Origin,
    request: LogRequest,
) -> Result<Logged> {
    let clock = Clock::system();
    let LogRequest { range, start, end, text, project, off } = request;
    let (start, end) = clock.logged(range.as_deref(), start.as_deref(), end.as_deref())?;
    let mut notices = Vec::new();
    if !off && let Some(project) = &project {
        notices.extend(history.consistent(|| unknown_project(history, &mut recorder.projects, project))?);
    }
    let event = recorder.record_entry(origin, NewEntry { id: None, start, end, project, text, off })?;
    if start > clock.now {
        notices.push("That range has not begun yet.".to_owned());
    }
    Ok(Logged { event, notices, clock })
}

impl Logged {
    pub fn text(&self) -> String {
        let Some(entry) = EnteredRange::of(&self.event) else { return String::new() };
        let length = when::length(seconds(entry.end.abs_diff(entry.start)));
        let to_the_minute = |millis: i64| millis - millis.rem_euclid(60_000);
        let range = Range { start: to_the_minute(entry.start), end: to_the_minute(entry.end) };
        let range = when::range(&self.clock, range);
        let what = match &entry.project {
            Some(project) if !entry.off => format!("on {}", one_line(project, NAME_BYTES)),
            _ => "as not work".to_owned(),
        };
        let mut lines = vec![format!("Entered {length} {what}, {range}.")];
        lines.extend(self.notices.iter().cloned());
        lines.push(format!("To undo it: office-recorder forget --id {}", entry.id));
        lines.join("\n")
    }
}
