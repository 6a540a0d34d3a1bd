//! What a report covers, which every reply says since a reader may have meant another range or zone. For an empty
//! report, also why it is empty and what to try instead.

use anyhow::Result;
use jiff::civil::Date;
use serde::Serialize;
use serde_json::Value;

use super::describe::NAME_BYTES;
use super::{Records, Voice, when};
use crate::project::Naming;
use crate::query::{Filter, NO_PROJECT, Range, overview};
use crate::store::liveness::daemon_status;
use crate::text::same_name;

pub struct Hint {
    pub cause: Option<Cause>,
    pub is_daemon_stopped: bool,
}

pub enum Cause {
    UnknownProject {
        wanted: String,
        closest: Vec<String>,
    },
    /// The range holds no activity, and this is the nearest day that does.
    ActivityOn(Date),
    /// The range holds no match for the words, and this is the nearest day that does.
    MatchOn(Date),
    TooManyWords,
}

impl Hint {
    /// For a filter that found nothing.
    pub fn gather(records: &Records, filter: &Filter) -> Result<Self> {
        Ok(Self {
            cause: cause(records, filter)?,
            is_daemon_stopped: daemon_status(records.history().store()).is_none(),
        })
    }

    /// What to try, a sentence or two for each thing. Backticks hold commands.
    pub fn advice(&self, voice: &Voice) -> Vec<String> {
        let mut advice = Vec::from_iter(self.cause.as_ref().map(|cause| cause.text(voice)));
        if self.is_daemon_stopped {
            advice.push(
                "The daemon is not running, so files, Git and windows are not being recorded: \
                `office-recorder start` starts it."
                    .to_owned(),
            );
        }
        advice
    }

    /// That nothing was found, and the advice.
    pub fn text(&self, voice: &Voice) -> String {
        let mut sentences = vec!["Nothing found.".to_owned()];
        sentences.extend(self.advice(voice));
        sentences.join(" ")
    }
}

impl Cause {
    pub fn text(&self, voice: &Voice) -> String {
        match self {
            Self::UnknownProject { wanted, closest } => {
                let wanted = voice.show(wanted, NAME_BYTES);
                let closest: Vec<_> = closest.iter().map(|name| voice.show(name, NAME_BYTES)).collect();
                format!("No project is called \"{wanted}\"; the closest: {}.", closest.join(", "))
            }
            Self::ActivityOn(date) => format!("The nearest day with activity is {date}."),
            Self::MatchOn(date) => format!("The nearest day with a match is {date}."),
            Self::TooManyWords => "Every word must occur in one event; try fewer.".to_owned(),
        }
    }
}

fn cause(records: &Records, filter: &Filter) -> Result<Option<Cause>> {
    if let Some(unknown) = unknown_project(records, filter)? {
        return Ok(Some(unknown));
    }
    if filter.range != Range::ALL
        && let Some(time) = nearest_time(records, filter)?
    {
        let date = records.clock.date_of(time);
        return Ok(Some(if filter.words.is_empty() {
            Cause::ActivityOn(date)
        } else {
            Cause::MatchOn(date)
        }));
    }
    Ok((filter.words.len() > 1).then_some(Cause::TooManyWords))
}

/// The closest names, if the filter names a project that the history does not have.
pub fn unknown_project(records: &Records, filter: &Filter) -> Result<Option<Cause>> {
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
    Ok(Some(Cause::UnknownProject { wanted: wanted.to_owned(), closest: overview::closest(names(), wanted) }))
}

/// The time of a match on the day nearest to the filter's range, on either side.
pub fn nearest_time(records: &Records, filter: &Filter) -> Result<Option<i64>> {
    let Range { start, end } = filter.range;
    let before = latest_in(records, filter, Range::until(start - 1))?;
    let after = earliest_day_from(records, filter, end + 1)?;
    Ok(match (before, after) {
        (Some(before), Some(after)) if after - end < start - before => Some(after),
        _ => before.or(after),
    })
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

    /// A JSON object of `fields`, followed by `range` and any `hint`.
    pub fn json<T: Serialize>(&self, voice: &Voice, fields: T) -> impl Serialize + use<T> {
        CoveredJson {
            fields,
            range: when::range_json(voice.clock, self.range),
            hint: self.hint.as_ref().map(|hint| hint.text(voice)),
        }
    }
}
