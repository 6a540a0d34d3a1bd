//! The report of `time`: its form, and the files that `--csv` and `--export` write.

mod table;

use anyhow::{Result, anyhow};
use axum::http::StatusCode;
use clap::ValueEnum;
use itertools::Itertools;
use maud::{Markup, html};

use crate::query::Filter;
use crate::query::time::By;
use crate::report::time::{Timesheet, Tracker};
use crate::report::{self, Request, when};
use crate::text::{same_name, shorten};
use crate::web::layout::HtmlPage;
use crate::web::link::Link;
use crate::web::parts::form::{self, Choice};
use crate::web::parts::{self};
use crate::web::visit::Visit;

pub const DOWNLOAD: &str = "timesheet.csv";
/// A file's name has this much of a customer's or a project's name.
const FILE_NAME_BYTES: usize = 100;
const DEFAULT_PERIOD: &str = "this week";
const DEFAULT_GROUPING: &str = "day,project";
const PERIODS: [&str; 6] = ["Today", "This week", "Last week", "This month", "Last month", "This year"];
const STEPS: [(&str, &str); 4] =
    [("6m", "6 minutes"), ("15m", "15 minutes"), ("30m", "30 minutes"), ("1h", "1 hour")];
/// Before a step in the field `round`, it stands for `--round-up`.
const UP: &str = "up ";
/// The fields besides `period`.
const CHOICES: [&str; 6] = ["by", "customer", "project", "round", "describe", "agents"];

/// The file's name and its text. A sheet for one customer or project names it in a column too, since a file outlives
/// the form that made it.
pub fn file(visit: &Visit) -> Result<(String, String)> {
    let tracker = visit.field("export").map(|name| Tracker::from_str(name, true)).transpose();
    let tracker = tracker.map_err(|_| anyhow!("export to toggl, clockify or harvest"))?;
    let mut request = request(visit);
    let filter = visit.records.ask(|| visit.filter(&request))?;
    let mut keys = By::parse_list(request.by.as_deref().unwrap_or_default())?;
    for (by, chosen) in [(By::Project, &filter.project), (By::Customer, &filter.customer)] {
        if chosen.is_some() && !keys.contains(&by) {
            keys.insert(0, by);
        }
    }
    request.by = Some(keys.iter().map(|by| by.name()).join(","));
    let (csv, _) = report::time::file(&visit.records, &request, tracker)?;

    let mut words = vec![visit.field("export").unwrap_or("timesheet").to_lowercase()];
    for name in subjects(visit, &filter) {
        let name = shorten(&name, FILE_NAME_BYTES);
        let parts = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        words.extend(parts.map(String::from));
    }
    let [first, last] = [filter.range.start, filter.range.end].map(|time| visit.clock().date_of(time));
    Ok((format!("{}-{first}-to-{last}.csv", words.join("-")), csv))
}

pub fn show(visit: &Visit) -> Result<HtmlPage> {
    let request = request(visit);
    let gather = || Ok((visit.filter(&request)?, visit.gather::<Timesheet>(&request)?));
    // A day that is rewritten meanwhile is no fault of the form.
    let (filter, sheet) = match visit.history().consistent(gather) {
        Ok(gathered) => gathered,
        Err(error) => return Ok(refused(visit, &error)),
    };
    let title = match &subjects(visit, &filter)[..] {
        [] => "Timesheet".to_owned(),
        names => format!("Timesheet for {}", names.join(", ")),
    };
    let mut summary = when::range(visit.clock(), sheet.coverage.range);
    summary.extend(sheet.query.round.map(|round| format!(", {round}")));
    let body = html! {
        (parts::heading(&title, &summary, periods(visit)))
        (filters(visit, None))
        // These are about the settings, and may name other customers.
        @for warning in &sheet.warnings {
            div.message.warn.unprinted { p { (parts::with_commands(&visit.show(warning, usize::MAX))) } }
        }
        @if sheet.report.rounded_away_seconds > 0 {
            div.message.warn.unprinted {
                p {
                    (when::length(sheet.report.rounded_away_seconds))
                    " in short rows rounded to nothing. Rounding up keeps them."
                }
            }
        }
        @if sheet.report.rows.is_empty() {
            (parts::notice("No active time in this period", html! {
                p { "Only windows, input, and your own commands and prompts count as time." }
                @if let Some(nearest) = sheet.coverage.hint.as_ref().and_then(|hint| hint.nearest_day.as_ref()) {
                    p { (nearest) }
                }
            }))
        } @else {
            @let all_rows = Link::to("timesheet").keeping(visit, &["period"]).keeping(visit, &CHOICES).with("rows", "all");
            (table::draw(visit, &sheet, &all_rows))
        }
        (billing_hint(visit))
    };
    Ok(HtmlPage::new(title, body))
}

/// The form as it was sent, with what is wrong.
pub fn refused(visit: &Visit, error: &anyhow::Error) -> HtmlPage {
    let body =
        html! { (parts::heading("Timesheet", "", html! {})) (filters(visit, Some(&visit.explain(error)))) };
    HtmlPage::new("Timesheet", body).with_status(StatusCode::BAD_REQUEST)
}

/// The arguments of `time` that the form stands for.
fn request(visit: &Visit) -> Request {
    let step = visit.field("round");
    let step_up = step.and_then(|step| step.strip_prefix(UP));
    Request {
        period: Some(visit.field("period").unwrap_or(DEFAULT_PERIOD).to_owned()),
        by: Some(visit.field("by").unwrap_or(DEFAULT_GROUPING).to_owned()),
        customer: visit.field("customer").map(String::from),
        round: if step_up.is_some() { None } else { step.map(String::from) },
        round_up: step_up.map(String::from),
        describe: visit.has("describe"),
        agents: visit.has("agents"),
        ..visit.request()
    }
}

/// The customer and the project that the sheet is narrowed to.
fn subjects(visit: &Visit, filter: &Filter) -> Vec<String> {
    filter.customer.iter().chain(&filter.project).map(|name| visit.project_name(name)).collect()
}

fn periods(visit: &Visit) -> Markup {
    let chip = |name: &'static str| {
        let link = Link::to("timesheet").with("period", name.to_lowercase()).keeping(visit, &CHOICES);
        (name, link, same_name(visit.field("period").unwrap_or(DEFAULT_PERIOD), name))
    };
    parts::chips("Periods", PERIODS.map(chip))
}

/// The downloads are buttons of this form, so they can only be what the form shows.
fn filters(visit: &Visit, complaint: Option<&str>) -> Markup {
    let customers = &visit.config().settings.customers;
    let mut customer_choices = vec![Choice::new("", "All")];
    customer_choices.extend(customers.iter().map(|customer| Choice::named(visit, &customer.name)));
    let mut roundings = vec![Choice::new("", "Exact")];
    roundings.extend(STEPS.map(|(step, length)| Choice::new(step, format!("Nearest {length}"))));
    roundings
        .extend(STEPS.map(|(step, length)| Choice::new(format!("{UP}{step}"), format!("Up to {length}"))));
    let check = |name, label: &str| {
        html! { label.check { input type="checkbox" name=(name) checked[visit.has(name)]; (label) } }
    };
    html! {
        div.filters {
            form.fields action="timesheet" autocomplete="off" {
                label {
                    "Period"
                    input name="period" value=(visit.typed("period").as_deref().unwrap_or(DEFAULT_PERIOD))
                        placeholder="2026-09-01..2026-09-15";
                }
                @if !customers.is_empty() || visit.has("customer") {
                    (form::select(visit, "Customer", "customer", customer_choices))
                }
                (form::project_select(visit))
                (groupings(visit))
                (form::select(visit, "Rounding", "round", roundings))
                div.row {
                    (check("describe", "Descriptions"))
                    (check("agents", "Agents’ time and cost"))
                    button.button { "Show" }
                    button.button.primary formaction=(DOWNLOAD) { "Download CSV" }
                    @for tracker in Tracker::value_variants() {
                        @let name = format!("{tracker:?}");
                        button.button formaction=(DOWNLOAD) name="export" value=(name.to_lowercase()) { "For " (name) }
                    }
                }
                @if let Some(complaint) = complaint { (parts::complaint(complaint)) }
            }
        }
    }
}

/// A list for each key that the rows are grouped by, and an empty one for the next.
fn groupings(visit: &Visit) -> Markup {
    let asked = visit.typed("by").unwrap_or(DEFAULT_GROUPING.to_owned());
    let keys = asked.split(',').map(|key| Some(key.trim().to_owned())).chain([None]).take(By::ALL.len());
    html! {
        @for (index, key) in keys.enumerate() {
            @let nothing = (index > 0).then(|| Choice::new("", "–"));
            @let choices = nothing.into_iter().chain(By::ALL.map(|by| Choice::new(by.name(), by.name())));
            (form::select_showing(visit, if index == 0 { "By" } else { "Then by" }, "by", key, choices))
        }
    }
}

/// Customers and rates are set only in the settings, so the form cannot show that there are such things.
fn billing_hint(visit: &Visit) -> Markup {
    let customers = &visit.config().settings.customers;
    let example =
        r#""customers": [{"name": "Acme", "projects": ["api", "web"], "rate": 95, "currency": "EUR"}]"#;
    html! {
        @if customers.iter().all(|customer| customer.rate.is_none()) {
            p.quiet.unprinted {
                @if customers.is_empty() { "To bill by customer, with amounts, name them in " }
                @else { "For amounts, give each customer a rate in " }
                a href="status" { "the settings" } ": " code { (example) }
            }
        }
    }
}
