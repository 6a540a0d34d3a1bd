//! `time_report`: the timesheet, as text, JSON or CSV. Also `log`, which corrects it.

mod csv;
mod log;
mod text;

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};

pub use self::csv::{csv_reply, decimal_mark};
pub use self::log::{LogRequest, Logged, log};
pub use self::text::length;
use super::{Coverage, FromRequest, Query, Records, Report, Request, Voice};
use crate::event::{Kind, Manual};
use crate::query::time::{self, By, TimeRow, seconds};
use crate::query::{Filter, Range};

pub struct TimeQuery {
    /// Today, unless the request gives a range.
    pub filter: Filter<'static>,
    pub time: time::Breakdown,
}

pub struct Timesheet {
    pub coverage: Coverage,
    pub query: time::Breakdown,
    pub report: time::TimeTable,
}

impl FromRequest for TimeQuery {
    fn from_request(request: &Request, records: &Records, voice: &Voice) -> Result<Self> {
        let mut filter = Query::from_request(request, records, voice)?.filter;
        if filter.range == Range::ALL {
            filter.range = records.clock.period("today")?;
        }
        let time = time::Breakdown {
            by: request.by.as_deref().map_or(Ok(vec![By::Project]), By::parse_list)?,
            customer: request.customer.clone(),
            round: request.round.as_deref().map(time::parse_step).transpose()?,
            describe: request.describe,
        };
        Ok(Self { filter, time })
    }
}

impl Report for Timesheet {
    type Query = TimeQuery;

    fn gather(records: &Records, query: &TimeQuery) -> Result<Self> {
        let settings = &records.config().settings;
        let report = time::report(records.history(), &query.filter, &query.time, &records.clock, settings)?;
        // The hint names the nearest day with such events. One with only a commit would have no time either.
        let signs = query.filter.only(|labels| {
            matches!(labels.kind, Kind::WindowFocus | Kind::Command | Kind::Manual(Manual::TimeEntry))
        });
        let coverage = Coverage::gather(records, &signs, report.rows.is_empty())?;
        Ok(Self { coverage, query: query.time.clone(), report })
    }

    fn text(&self, voice: &Voice) -> String {
        text::render(self, voice)
    }

    fn json(&self, voice: &Voice) -> impl Serialize {
        self.coverage.json(voice, json_fields(self))
    }
}

fn json_fields(sheet: &Timesheet) -> Value {
    let report = &sheet.report;
    let title = |(title, seconds): &(String, u64)| json!({"title": title, "seconds": seconds});
    json!({
        "total_seconds": report.total.seconds,
        "rows": Vec::from_iter(report.rows.iter().map(|row| row_json(sheet, row))),
        "unassigned": {
            "seconds": report.unassigned_seconds,
            "titles": Vec::from_iter(report.unassigned_titles.iter().map(title)),
        },
    })
}

fn row_json(sheet: &Timesheet, row: &TimeRow) -> Value {
    let mut object = json!({"key": row.keys.join(" / "), "seconds": row.amount.seconds});
    for (by, key) in sheet.report.by.iter().zip(&row.keys) {
        object[by.name()] = key.as_str().into();
    }
    for (name, seconds) in [
        ("entered_seconds", row.entered_seconds),
        ("call_seconds", row.call_seconds),
        ("estimated_seconds", row.estimated_seconds),
    ] {
        if seconds > 0 {
            object[name] = seconds.into();
        }
    }
    if sheet.query.round.is_some() {
        object["unrounded_seconds"] = seconds(row.amount.millis).into();
    }
    if sheet.query.describe {
        object["description"] = row.description.clone().into();
    }
    object
}
