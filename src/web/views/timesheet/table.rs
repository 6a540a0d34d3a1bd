//! The timesheet's table, with the figures as `time` words them. On paper it is a page to send with an invoice.

use jiff::civil::Date;
use maud::{Markup, html};

use crate::project::Customers;
use crate::query::NO_PROJECT;
use crate::query::time::{AgentTotals, By, Fees, Length, TimeRow};
use crate::report::time::{Timesheet, agent_figures, fees, length, marks};
use crate::report::{Coverage, when};
use crate::text::same_name;
use crate::web::charts::meter;
use crate::web::link::Link;
use crate::web::parts;
use crate::web::visit::Visit;

const ROWS_SHOWN: usize = 1000;
/// The columns of figures. One is left out if the total has nothing in it.
const FIGURES: [&str; 6] = ["time", "hours", "amount", "agents", "tokens", "cost"];

/// `all_rows` leads to the same sheet with no limit on its rows.
pub fn draw(visit: &Visit, sheet: &Timesheet, all_rows: &Link) -> Markup {
    let report = &sheet.report;
    let most = if visit.has("rows") { usize::MAX } else { ROWS_SHOWN };
    let (rows, left_out) = report.rows.split_at(report.rows.len().min(most));
    let longest = rows.iter().map(|row| row.length.seconds).max().unwrap_or(0);
    let total = figures(sheet, &report.total, &report.fees, &report.agents);
    let columns = Vec::from_iter((0..FIGURES.len()).filter(|&column| !total[column].is_empty()));
    // A phone has no room for the columns, so there each figure is named.
    let cells = |figures: &[String; 6]| {
        html! { @for &column in &columns { td.amount data-name=(FIGURES[column]) { (figures[column]) } } }
    };
    let continues_day =
        |index: usize| report.by[0] == By::Day && index > 0 && rows[index - 1].keys[0] == rows[index].keys[0];
    let indent = usize::from(report.by[0] == By::Day && report.by.len() > 1);
    let width = report.by.len() + 1 + columns.len();
    html! {
        section.card {
            div.scroll tabindex="0" role="group" aria-label="Hours" {
                table.sheet {
                    thead { tr {
                        @for by in &report.by { th scope="col" { (by.name()) } }
                        td.bar {}
                        @for &column in &columns { th.amount scope="col" { (FIGURES[column]) } }
                    } }
                    tbody {
                        @for (index, row) in rows.iter().enumerate() {
                            tr.(colour(visit, sheet, row)).continued[continues_day(index)] {
                                (key_cells(visit, sheet, row))
                                td.bar { (meter(row.length.seconds, longest)) }
                                (cells(&figures(sheet, &row.length, &row.fees, &row.agents)))
                            }
                            // A day's commits fill many lines, so they get the table's whole width.
                            @if !row.description.is_empty() {
                                tr.description {
                                    @if indent > 0 { td {} }
                                    td colspan=(width - indent) { (visit.show(&row.description.join("; "), usize::MAX)) }
                                }
                            }
                        }
                    }
                    tfoot { tr { th scope="row" colspan=(report.by.len()) { "Total" } td.bar {} (cells(&total)) } }
                }
            }
            @if !left_out.is_empty() {
                p.footnote {
                    "The total and the downloads also have the " (left_out.len()) " rows that are not shown. "
                    span.unprinted { a href=(all_rows) { "Show all rows" } }
                }
            }
            (footnotes(visit, sheet))
        }
    }
}

/// One for each of [`FIGURES`].
fn figures(sheet: &Timesheet, time: &Length, billed: &Fees, agents: &AgentTotals) -> [String; 6] {
    let [at_work, tokens, cost] = agent_figures(agents, sheet);
    [length(time, &sheet.report.total), time.decimal_hours('.'), fees(billed), at_work, tokens, cost]
}

fn colour(visit: &Visit, sheet: &Timesheet, row: &TimeRow) -> &'static str {
    let column = sheet.report.by.iter().position(|by| *by == By::Project);
    column.map_or("c-accent", |column| visit.colour(&row.keys[column]))
}

/// A PDF would keep a link's address, which holds the token, so paper gets the same words without the link.
fn key_cells(visit: &Visit, sheet: &Timesheet, row: &TimeRow) -> Markup {
    let linked =
        |link: Markup, words: String| html! { div.unprinted { (link) } span data-printed=(words) {} };
    let marks = marks(row, sheet);
    html! {
        @for (by, key) in sheet.report.by.iter().zip(&row.keys) {
            td.key.day[*by == By::Day] {
                @match (by, key.parse::<Date>()) {
                    (By::Project, _) => (linked(parts::project(visit, key), visit.project_name(key))),
                    (By::Day, Ok(date)) => {
                        (linked(html! { a.time href=(Link::day(date)) { (when::day(date)) } }, when::day(date)))
                    },
                    _ => span.text.quiet[key == NO_PROJECT] { (visit.show(key, usize::MAX)) },
                }
                @if !marks.is_empty() && sheet.report.by.last() == Some(by) { small.marks { (marks) } }
            }
        }
    }
}

/// What someone who gets only the paper needs in order to read it.
fn footnotes(visit: &Visit, sheet: &Timesheet) -> Markup {
    let report = &sheet.report;
    let estimated: u64 = report.rows.iter().map(|row| row.estimated_seconds).sum();
    let has_agents = report.agents.effort.millis + report.agents.effort.tokens() > 0;
    html! {
        p.footnote {
            @if let Some(rate) = rate(visit, sheet) { "The rate is " (rate) " an hour. " }
            @if estimated > 0 {
                (when::length(estimated)) " is estimated from prompts and commands, and is marked so. "
            }
            @if has_agents { "The agents’ time and cost are not in the hours or amounts. " }
            @else if sheet.query.agents { "No agent’s time or tokens were recorded. " }
            @if agent_figures(&report.agents, sheet)[2].contains('?') { "A “?” stands for tokens that have no price. " }
            "Days are in " (when::zone(visit.clock())) "."
        }
    }
}

/// `95.50 EUR`, if the sheet is narrowed to a customer who has a rate, or to a project of one.
fn rate(visit: &Visit, sheet: &Timesheet) -> Option<String> {
    let customers = &visit.config().settings.customers;
    let Coverage { customer, project, naming, .. } = &sheet.coverage;
    let of_project = || Customers { list: customers, naming }.billed(project.as_ref()?);
    let name = customer.as_deref().or_else(of_project)?;
    let mut entries = customers.iter().filter(|customer| same_name(&customer.name, name));
    let (rate, currency) = entries.find_map(|entry| Some((entry.rate?, &entry.currency)))?;
    Some(format!("{} {}", rate.text(currency.decimals), currency.code).trim_end().to_owned())
}
