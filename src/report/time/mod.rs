//! `time_report`: the timesheet, as text, JSON, CSV or a tracker's file. Also `log`, which corrects it.

mod csv;
mod export;
mod json;
mod log;
mod text;

use anyhow::{Result, bail};
use itertools::Itertools;
use serde::Serialize;

pub use self::csv::decimal_mark;
pub use self::export::Tracker;
pub use self::log::{LogRequest, Logged, log};
pub use self::text::{agent_figures, fees, length, marks};
use super::describe::NAME_BYTES;
use super::{Audience, Coverage, Query, Records, Report, Request, Voice};
use crate::event::{Kind, Manual};
use crate::query::time::{self, By, Rounding};
use crate::query::{Filter, Range, customers, overview};
use crate::store::DAY_MS;
use crate::text::{name_list, one_line};

pub struct Timesheet {
    pub coverage: Coverage,
    pub query: time::Breakdown,
    pub report: time::TimeTable,
    /// Why the bill may be short.
    pub warnings: Vec<String>,
    /// Whether the agents' tokens were asked for, and the settings have prices.
    has_costs: bool,
}

impl Timesheet {
    /// It is of today, unless the request gives a range. A tracker's sheet has bookings, and nothing of the agents.
    fn new(records: &Records, request: &Request, voice: &Voice, tracker: Option<Tracker>) -> Result<Self> {
        let mut filter = Query::from_request(request, records, voice)?.filter;
        if filter.range == Range::ALL {
            filter.range = records.clock.period("today")?;
        }
        let by = request.by.as_deref().map_or(Ok(vec![By::Project]), By::parse_list)?;
        let round = match (&request.round, &request.round_up) {
            (Some(_), Some(_)) => bail!("give round or round_up, and not both"),
            (Some(step), None) => Some(Rounding::parse(step, false)?),
            (None, Some(step)) => Some(Rounding::parse(step, true)?),
            (None, None) => None,
        };
        let books = tracker.is_some();
        let agents = !books && (request.agents || by.contains(&By::Agent) || by.contains(&By::Model));
        let query = time::Breakdown { by, round, describe: request.describe, agents, books };
        if let Some(tracker) = tracker {
            tracker.check_user(records)?;
        }

        let settings = &records.config().settings;
        let report = time::report(records.history(), &filter, &query, &records.clock, settings)?;
        // The hint names the nearest day with such events. One with only a commit would have no time either.
        let signs = filter.only(|labels| {
            matches!(labels.kind, Kind::WindowFocus | Kind::Command | Kind::Manual(Manual::TimeEntry))
        });
        let coverage = Coverage::gather(records, &signs, report.rows.is_empty())?;
        let Filter { customer, naming, .. } = &filter;
        let mut warnings = Vec::new();
        let has_rates = settings.customers.iter().any(|customer| customer.rate.is_some());
        if has_rates || customer.is_some() || query.books || report.by.contains(&By::Customer) {
            warnings =
                customers::warnings(records.history(), &settings.customers, naming, customer.as_deref())?;
        }
        // An entry is filed under its start, and may last a day.
        let bearing = Range { start: filter.range.start - DAY_MS, ..filter.range };
        let damaged = Vec::from_iter(
            overview::damaged_files(records.history(), bearing)?.into_iter().map(|(file, _)| file),
        );
        if !damaged.is_empty() {
            let files = name_list(&damaged, damaged.len(), NAME_BYTES);
            warnings.push(format!("Damaged lines are not counted, and may hold time. They are in: {files}."));
        }
        let has_costs = query.agents && !settings.prices.is_empty();
        if has_costs && !report.agents.unpriced.is_empty() {
            let models = report.agents.unpriced.iter().map(|model| one_line(model, NAME_BYTES)).join(", ");
            warnings.push(format!("The cost leaves out tokens that have no price, of: {models}."));
        }
        Ok(Self { coverage, query, report, warnings, has_costs })
    }
}

impl Report for Timesheet {
    fn gather(records: &Records, request: &Request, voice: &Voice) -> Result<Self> {
        Self::new(records, request, voice, None)
    }

    fn text(&self, voice: &Voice) -> String {
        text::render(self, voice)
    }

    fn json(&self, voice: &Voice) -> impl Serialize {
        self.coverage.json(voice, json::fields(self))
    }
}

/// Answers a request with CSV, for a spreadsheet or for a tracker. The warnings come apart, since it has no place for them.
pub fn file(records: &Records, request: &Request, tracker: Option<Tracker>) -> Result<(String, Vec<String>)> {
    let voice = records.voice(Audience::Person);
    let mut warnings = Vec::new();
    let file = records.answer(|| {
        let sheet = Timesheet::new(records, request, &voice, tracker)?;
        warnings.clone_from(&sheet.warnings);
        match tracker {
            Some(tracker) => sheet.export(tracker, records, &voice),
            None => sheet.csv(&voice, decimal_mark()),
        }
    })?;
    Ok((file, warnings))
}
