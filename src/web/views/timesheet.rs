//! The time report as a table, and as the file that `time --csv` writes.

use anyhow::{Result, bail};
use axum::http::StatusCode;
use jiff::civil::Date;
use maud::{Markup, html};

use crate::query::NO_PROJECT;
use crate::query::time::{By, Length, TimeRow};
use crate::report::hints::Cause;
use crate::report::time::{TimeQuery, Timesheet, decimal_mark, length};
use crate::report::{FromRequest, Report, Request, when};
use crate::text::{same_name, shorten};
use crate::web::charts::meter;
use crate::web::layout::HtmlPage;
use crate::web::link::Link;
use crate::web::palette::Palette;
use crate::web::parts::form::{self, Choice};
use crate::web::parts::{self, Chip};
use crate::web::visit::Visit;

pub const DOWNLOAD: &str = "timesheet.csv";
const ROWS_SHOWN: usize = 1000;
/// A file's name has this much of a customer's or a project's name.
const FILE_NAME_BYTES: usize = 100;
const DEFAULT_PERIOD: &str = "this week";
const PERIODS: [&str; 6] = ["Today", "This week", "Last week", "This month", "Last month", "This year"];
/// The first is the default.
const GROUPINGS: [&str; 11] = [
    "day,project",
    "project",
    "day",
    "customer",
    "customer,project",
    "day,customer",
    "project,ticket",
    "day,project,ticket",
    "project,branch",
    "ticket",
    "app",
];
const STEPS: [(&str, &str); 5] =
    [("", "Exact"), ("6m", "6 minutes"), ("15m", "15 minutes"), ("30m", "30 minutes"), ("1h", "1 hour")];

pub struct CsvFile {
    pub name: String,
    pub csv: String,
}

/// A sheet for one customer or project names it in a column too, since a file outlives the form that made it.
pub fn file(visit: &Visit) -> Result<CsvFile> {
    let mut query = query(visit)?;
    for (by, is_chosen) in
        [(By::Project, query.filter.project.is_some()), (By::Customer, query.filter.customer.is_some())]
    {
        if is_chosen && !query.time.by.contains(&by) {
            query.time.by.insert(0, by);
        }
    }
    let sheet = gather(visit, &query)?;
    let mut words = vec!["timesheet".to_owned()];
    for name in subjects(visit, &sheet) {
        let name = shorten(&name, FILE_NAME_BYTES);
        words.extend(
            name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(String::from),
        );
    }
    let [first, last] =
        [query.filter.range.start, query.filter.range.end].map(|time| visit.clock().date_of(time));
    let name = format!("{}-{first}-to-{last}.csv", words.join("-"));
    Ok(CsvFile { name, csv: sheet.csv(&visit.voice(), decimal_mark())? })
}

pub fn show(visit: &Visit) -> Result<HtmlPage> {
    let sheet = match query(visit).and_then(|query| gather(visit, &query)) {
        Ok(sheet) => sheet,
        Err(error) => {
            let body = html! {
                (parts::heading("Timesheet", "", html! {})) (filters(visit, Some(&visit.explain(&error))))
            };
            return Ok(HtmlPage::new("Timesheet", body).with_status(StatusCode::BAD_REQUEST));
        }
    };
    let title = match &subjects(visit, &sheet)[..] {
        [] => "Timesheet".to_owned(),
        names => format!("Timesheet for {}", names.join(", ")),
    };
    let mut summary = when::range(visit.clock(), sheet.coverage.range);
    if let Some(round) = sheet.query.round {
        summary += &format!(", {round}");
    }
    let body = html! {
        (parts::heading(&title, &summary, periods(visit)))
        (filters(visit, None))
        @for warning in &sheet.warnings {
            (parts::notice("This sheet may be short", html! { p { (visit.show(warning, usize::MAX)) } }))
        }
        @if sheet.report.rows.is_empty() {
            (parts::notice("No active time in this period", html! {
                p { "Only windows, typed commands, input and calls count as time." }
            }))
        } @else {
            section.card { (table(visit, &sheet)) }
        }
    };
    Ok(HtmlPage::new(title, body))
}

fn query(visit: &Visit) -> Result<TimeQuery> {
    let request = Request {
        period: Some(visit.field("period").unwrap_or(DEFAULT_PERIOD).to_owned()),
        by: Some(visit.field("by").unwrap_or(GROUPINGS[0]).to_owned()),
        customer: visit.field("customer").map(String::from),
        round: visit.field("round").map(String::from),
        describe: visit.fields.has("describe"),
        ..visit.request()
    };
    TimeQuery::from_request(&request, &visit.records, &visit.voice())
}

/// A mistyped project is an error, where it would otherwise pass for one with no hours.
fn gather(visit: &Visit, query: &TimeQuery) -> Result<Timesheet> {
    let sheet = Timesheet::gather(&visit.records, query)?;
    let cause = sheet.coverage.hint.as_ref().and_then(|hint| hint.cause.as_ref());
    if let Some(unknown @ Cause::UnknownProject { .. }) = cause {
        bail!(unknown.text(&visit.voice()));
    }
    Ok(sheet)
}

/// The customer and the project that the sheet is narrowed to.
fn subjects(visit: &Visit, sheet: &Timesheet) -> Vec<String> {
    sheet
        .coverage
        .customer
        .iter()
        .chain(&sheet.coverage.project)
        .map(|name| visit.project_name(name))
        .collect()
}

fn periods(visit: &Visit) -> Markup {
    let chip = |name: &str| Chip {
        label: name.to_owned(),
        link: Link::to("timesheet")
            .with("period", name.to_lowercase())
            .keeping(visit, &["by", "customer", "project", "round", "describe"]),
        is_chosen: same_name(visit.field("period").unwrap_or(DEFAULT_PERIOD), name),
    };
    parts::chips("Periods", PERIODS.map(chip))
}

/// The download is a button of this form, so it can only be what the form shows.
fn filters(visit: &Visit, complaint: Option<&str>) -> Markup {
    let customers = &visit.config().settings.customers;
    let mut customer_choices = vec![Choice::new("", "All")];
    customer_choices.extend(customers.iter().map(|customer| Choice::named(visit, &customer.name)));
    html! {
        div.filters {
            form.fields action="timesheet" autocomplete="off" {
                label {
                    "Period"
                    input name="period" value=(visit.typed("period").as_deref().unwrap_or(DEFAULT_PERIOD))
                        placeholder="2026-09-01..2026-09-15";
                }
                (form::select(visit, "By", "by", GROUPINGS.map(|by| Choice::new(by, by.replace(',', ", ")))))
                @if !customers.is_empty() || visit.fields.has("customer") {
                    (form::select(visit, "Customer", "customer", customer_choices))
                }
                (form::project_select(visit))
                (form::select(visit, "Rounding", "round", STEPS.map(|(step, label)| Choice::new(step, label))))
                label.check {
                    input type="checkbox" name="describe" checked[visit.fields.has("describe")]; "Descriptions"
                }
                button.button { "Show" }
                button.button.primary formaction=(DOWNLOAD) { "Download CSV" }
                @if let Some(complaint) = complaint { (parts::complaint(complaint)) }
            }
        }
    }
}

fn table(visit: &Visit, sheet: &Timesheet) -> Markup {
    let report = &sheet.report;
    let project_column = report.by.iter().position(|by| *by == By::Project);
    let project_of = |row: &'_ TimeRow| project_column.map(|column| row.keys[column].clone());
    let projects: Vec<_> = report.rows.iter().filter_map(project_of).collect();
    let palette = Palette::of(visit, projects.iter().map(String::as_str));
    let longest = report.rows.iter().map(|row| row.length.seconds).max().unwrap_or(0);
    let figures = |time: &Length| {
        html! { td.amount { (length(time, &report.total)) } td.amount.roomy { (time.decimal_hours('.')) } }
    };
    let continues_day = |index: usize| {
        report.by[0] == By::Day && index > 0 && report.rows[index - 1].keys[0] == report.rows[index].keys[0]
    };
    let is_described = sheet.query.describe;
    let filler = html! { @if is_described { td {} } @else { td.bar.roomy {} } };
    html! {
        div.scroll tabindex="0" role="group" aria-label="Hours" {
            table.described[is_described] {
                thead { tr {
                    @for by in &report.by { th scope="col" { (by.name()) } }
                    @if is_described { th scope="col" { "description" } } @else { (filler) }
                    th.amount scope="col" { "time" }
                    th.amount.roomy scope="col" { "hours" }
                } }
                tbody {
                    @for (index, row) in report.rows.iter().enumerate().take(ROWS_SHOWN) {
                        @let colour = project_of(row).map_or("c-accent", |project| palette.class(&project));
                        tr.(colour).continued[continues_day(index)] {
                            @for (by, key) in report.by.iter().zip(&row.keys) {
                                td {
                                    (key_cell(visit, &palette, *by, key))
                                    @if row.estimated_seconds > 0 && report.by.last() == Some(by) {
                                        " " span.tag { (when::length(row.estimated_seconds)) " estimated" }
                                    }
                                }
                            }
                            @if is_described {
                                td.text { (visit.show(&row.description.join("; "), usize::MAX)) }
                            } @else {
                                td.bar.roomy { (meter(row.length.seconds, longest)) }
                            }
                            (figures(&row.length))
                        }
                    }
                }
                tfoot {
                    tr {
                        th scope="row" colspan=(report.by.len()) { "Total" } (filler) (figures(&report.total))
                    }
                }
            }
        }
        @if report.rows.len() > ROWS_SHOWN {
            p.quiet {
                "The total and the download also have the " (report.rows.len() - ROWS_SHOWN)
                " rows that are not shown."
            }
        }
    }
}

fn key_cell(visit: &Visit, palette: &Palette, by: By, key: &str) -> Markup {
    match (by, key.parse::<Date>()) {
        (By::Project, _) => palette.label(visit, key),
        (By::Day, Ok(date)) => html! { a.time href=(Link::day(date)) { (when::day(date)) } },
        _ => html! { span.text.quiet[key == NO_PROJECT] { (visit.show(key, usize::MAX)) } },
    }
}
