//! `log` and `log_time`: their arguments, and what they say back.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use serde::Deserialize;

use crate::config::Customer;
use crate::event::{Event, Origin};
use crate::query::overview::unknown_project;
use crate::query::time::{Basis, EnteredRange, Stint, seconds, stints};
use crate::query::{Clock, Filter, Range};
use crate::recorder::{NewEntry, Recorder};
use crate::report::describe::NAME_BYTES;
use crate::report::when;
use crate::store::{DAY_MS, History};
use crate::text::{one_line, same_name};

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
    /// What it replaced, and what the user may have got wrong, such as a project that is not known.
    pub notices: Vec<String>,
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
        let unknown = history.consistent(|| unknown_project(history, &mut recorder.projects, project))?;
        if unknown.is_some() {
            refuse_customer(&recorder.config.settings.customers, history, project)?;
        }
        notices.extend(unknown);
    }
    let range = Range { start: start.as_millisecond(), end: end.as_millisecond() - 1 };
    let filter = Filter::default().within(range);
    if range.start <= range.end && range.end - range.start < DAY_MS {
        notices.extend(replaced(&history.consistent(|| stints(history, &filter))?));
    }
    let event = recorder.record_entry(origin, NewEntry { start, end, project, text, off })?;
    if end > clock.now {
        let verb = if start > clock.now { "begun" } else { "ended" };
        notices.push(format!("That range has not {verb} yet."));
    }
    Ok(Logged { event, notices })
}

/// Time on a project with a customer's name would be missing from that customer's invoice.
fn refuse_customer(customers: &[Customer], history: &History, name: &str) -> Result<()> {
    let Some(customer) = customers.iter().find(|customer| same_name(&customer.name, name.trim())) else {
        return Ok(());
    };
    let mut listed = customers.iter().flat_map(|customer| &customer.projects);
    if listed.any(|project| same_name(project.trim(), name.trim())) {
        return Ok(());
    }
    let shown = customer.projects.iter().filter(|project| history.wall.shows(project));
    let projects = Vec::from_iter(shown.map(|project| one_line(project, NAME_BYTES))).join(", ");
    let choice = if projects.is_empty() { String::new() } else { format!(" It has: {projects}.") };
    let name = one_line(name, NAME_BYTES);
    bail!("{name} is a customer, so nothing was entered. Which project is this time for?{choice}")
}

/// `It replaces 1h 00m entered on api, 20m on web.`
fn replaced(stints: &[Stint]) -> Option<String> {
    let mut millis = BTreeMap::<_, u64>::new();
    for stint in stints {
        let how = match stint.basis {
            Basis::Entered => " entered",
            Basis::Estimated => " estimated",
            Basis::Recorded | Basis::Call => "",
        };
        *millis.entry((&stint.project, how)).or_default() += stint.millis();
    }
    millis.retain(|_, millis| seconds(*millis) > 0);
    let words = |((project, how), millis): ((&String, _), _)| {
        format!("{}{how} on {}", when::length(seconds(millis)), one_line(project, NAME_BYTES))
    };
    let parts = Vec::from_iter(millis.into_iter().map(words));
    (!parts.is_empty()).then(|| format!("It replaces {}.", parts.join(", ")))
}

impl Logged {
    pub fn text(&self) -> String {
        let Some(entry) = EnteredRange::of(&self.event) else { return String::new() };
        let length = when::length(seconds(entry.end.abs_diff(entry.start)));
        let to_the_minute = |millis: i64| millis - millis.rem_euclid(60_000);
        let range = Range { start: to_the_minute(entry.start), end: to_the_minute(entry.end) };
        let range = when::range(&Clock::system(), range);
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
