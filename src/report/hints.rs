//! What a report covers, which every reply says since a reader may have meant another range or zone. For an empty
//! report, also why it is empty and what to try instead.

use anyhow::Result;
use itertools::Itertools;
use jiff::civil::Date;
use serde::Serialize;
use serde_json::Value;

use super::describe::NAME_BYTES;
use super::page::Page;
use super::{Audience, Records, Voice, when};
use crate::project::Naming;
use crate::query::{Filter, NO_PROJECT, Range, overview};
use crate::store::liveness::daemon_status;
use crate::text::same_name;

const DAEMON_STOPPED: &str = "The daemon is not running, so files, Git and windows are not being recorded: \
    `office-recorder start` starts it.";

pub struct Hint {
    /// That there is no such project, or that a search has too many words.
    pub cause: Option<String>,
    /// Or else, a sentence that names the nearest day outside the range on which the filter finds something.
    pub nearest_day: Option<String>,
    is_daemon_stopped: bool,
}

impl Hint {
    /// For a filter that found nothing.
    pub fn gather(records: &Records, filter: &Filter) -> Result<Self> {
        let mut hint = Self {
            cause: unknown_project(records, filter)?,
            nearest_day: None,
            is_daemon_stopped: daemon_status(records.history().store()).is_none(),
        };
        if hint.cause.is_some() {
            return Ok(hint);
        }
        if filter.range != Range::ALL
            && let Some(date) = nearest_day(records, filter)?
        {
            let what = if filter.words.is_empty() { "activity" } else { "a match" };
            hint.nearest_day = Some(format!("The nearest day with {what} is {date}."));
        } else if filter.words.len() > 1 {
            hint.cause = Some("Every word must occur in one event; try fewer.".to_owned());
        }
        Ok(hint)
    }

    /// What to try, a sentence or two for each thing. Backticks hold commands.
    pub fn advice(&self) -> Vec<&str> {
        let daemon = self.is_daemon_stopped.then_some(DAEMON_STOPPED);
        [self.cause.as_deref(), self.nearest_day.as_deref(), daemon].into_iter().flatten().collect()
    }

    /// That nothing was found, and the advice.
    pub fn text(&self) -> String {
        ["Nothing found."].into_iter().chain(self.advice()).join(" ")
    }
}

/// A sentence with the closest names, if the filter names a project that the history does not have.
pub fn unknown_project(records: &Records, filter: &Filter) -> Result<Option<String>> {
    let Some(wanted) = filter.project.as_deref().filter(|wanted| *wanted != NO_PROJECT) else {
        return Ok(None);
    };
    if filter.naming.label(wanted).is_some() {
        return Ok(None);
    }
    let projects = overview::projects(records.history(), &filter.naming)?;
    let names = || projects.iter().map(|(name, _)| name.as_str());
    if projects.is_empty() || names().any(|name| same_name(name, wanted)) {
        return Ok(None);
    }
    let show = |name: &str| records.voice(Audience::Person).show(name, NAME_BYTES);
    let closest = overview::closest(names(), wanted).iter().map(|name| show(name)).join(", ");
    Ok(Some(format!("No project is called \"{}\"; the closest: {closest}.", show(wanted))))
}

/// The day with a match that is nearest to the filter's range, on either side.
pub fn nearest_day(records: &Records, filter: &Filter) -> Result<Option<Date>> {
    let Range { start, end } = filter.range;
    let before = latest_in(records, filter, Range::until(start - 1))?;
    let after = earliest_day_from(records, filter, end + 1)?;
    let nearest = match (before, after) {
        (Some(before), Some(after)) if after - end < start - before => Some(after),
        _ => before.or(after),
    };
    Ok(nearest.map(|time| records.clock.date_of(time)))
}

/// A match on the first day from `start` that has one. Events come newest first, so this halves the range.
fn earliest_day_from(records: &Records, filter: &Filter, mut start: i64) -> Result<Option<i64>> {
    let Some(mut earliest) = latest_in(records, filter, Range::since(start))? else { return Ok(None) };
    while records.clock.date_of(earliest) != records.clock.date_of(start) {
        let middle = start.midpoint(earliest).min(earliest - 1);
        match latest_in(records, filter, Range { start, end: middle })? {
            Some(earlier) => earliest = earlier,
            None => start = middle + 1,
        }
    }
    Ok(Some(earliest))
}

fn latest_in(records: &Records, filter: &Filter, range: Range) -> Result<Option<i64>> {
    Ok(records.events(filter.with_range(range)).first()?.map(|event| event.millis()))
}

pub struct Coverage {
    pub customer: Option<String>,
    pub project: Option<String>,
    /// How the projects of its events are shown.
    pub naming: Naming,
    pub range: Range,
    /// Present when the report is empty.
    pub hint: Option<Hint>,
}

#[derive(Serialize)]
struct CoveredJson<T> {
    #[serde(flatten)]
    fields: T,
    range: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<String>,
}

impl Coverage {
    pub fn of(filter: &Filter) -> Self {
        Self {
            customer: filter.customer.clone(),
            project: filter.project.clone(),
            naming: filter.naming.clone(),
            range: filter.range,
            hint: None,
        }
    }

    /// The filter's coverage, with a hint if it found nothing.
    pub fn gather(records: &Records, filter: &Filter, is_empty: bool) -> Result<Self> {
        let hint = is_empty.then(|| Hint::gather(records, filter)).transpose()?;
        Ok(Self { hint, ..Self::of(filter) })
    }

    /// The first line of a reply: what it lists, and the project, range and zone that it used.
    pub fn title(&self, voice: &Voice, subject: &str) -> String {
        let mut title = subject.to_owned();
        if let Some(customer) = &self.customer {
            title += &format!(" for {}", voice.show(customer, NAME_BYTES));
        }
        if let Some(project) = &self.project {
            title += &format!(" in {}", voice.show(project, NAME_BYTES));
        }
        title += &format!(", {} ({}).", when::range(voice.clock, self.range), when::zone(voice.clock));
        title + voice.data_notice()
    }

    /// A page that begins with that line, and goes on with the hint if there is one.
    pub fn page(&self, voice: &Voice, subject: &str) -> Page {
        let mut page = Page::new(voice);
        page.aside(self.title(voice, subject));
        self.hint.iter().for_each(|hint| page.line(hint.text()));
        page
    }

    /// A JSON object of `fields`, followed by `range` and any `hint`.
    pub fn json<T: Serialize>(&self, voice: &Voice, fields: T) -> impl Serialize + use<T> {
        CoveredJson {
            fields,
            range: when::range_json(voice.clock, self.range),
            hint: self.hint.as_ref().map(Hint::text),
        }
    }
}
