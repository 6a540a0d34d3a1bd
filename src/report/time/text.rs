//! The timesheet in words.

use itertools::Itertools;

use super::Timesheet;
use crate::query::NO_PROJECT;
use crate::query::time::{self, AgentTotals, Fees, Length, TimeRow};
use crate::report::page::{Cell, GOOD, HEADING, NOTABLE, PLAIN, PROJECT, Page, QUIET};
use crate::report::{Audience, Voice, when};

const BAR_CELLS: u64 = 30;
const KEY_BYTES: usize = 80;
const WARNING_BYTES: usize = 400;
const TITLE_BYTES: usize = 120;
/// A model gets this much of a row's description. A person gets it all.
const DESCRIPTION_BYTES: usize = 600;
/// That of `100h 05m`.
const LENGTH_WIDTH: usize = 8;
/// The names of the columns that hold figures.
const COLUMNS: [&str; 8] = ["", "you", "", "amount", "agents", "tokens", "cost", ""];

/// A row's time, or the total's, in the one unit in which the rows add up to this total.
pub fn length(part: &Length, total: &Length) -> String {
    match part.minutes {
        _ if total.seconds < 60 => when::length(part.seconds),
        0 => "0m".to_owned(),
        minutes => when::length(minutes * 60),
    }
}

pub fn render(sheet: &Timesheet, voice: &Voice) -> String {
    let Timesheet { coverage, report, .. } = sheet;
    let mut page = Page::new(voice);
    let keys = report.by.iter().map(|by| by.name()).join(" and ");
    page.aside(coverage.title(voice, &format!("Active time by {keys}")));
    for warning in &sheet.warnings {
        page.styled(NOTABLE, format!("Warning: {}", voice.show(warning, WARNING_BYTES)));
    }
    if report.rounded_away_seconds > 0 {
        let flag = voice.either("round_up", "--round-up");
        let lost = when::length(report.rounded_away_seconds);
        page.line(format!("{lost} in short rows rounded to nothing; {flag} keeps them."));
    }
    if let Some(hint) = &coverage.hint {
        match coverage.customer {
            _ if report.rounded_away_seconds > 0 => {}
            Some(_) => page.line("None of this customer's projects has time in this range."),
            None => page
                .line(hint.text() + " Only windows, input, and your own commands and prompts count as time."),
        }
        return page.finish();
    }
    let unassigned = unassigned(sheet, voice);
    page.reserve(unassigned.len());
    page.styled(HEADING, total(sheet));
    if sheet.query.agents {
        let figures = agent_figures(&report.agents, sheet);
        page.styled(HEADING, format!("Agents: {}", in_words(figures)));
    }
    let left_out = &report.rows[write_rows(&mut page, sheet, voice)..];
    if !left_out.is_empty() {
        let rest = length(&left_out.iter().map(|row| row.length).sum(), &report.total);
        let rows = left_out.len();
        page.line(format!("{rows} more rows, {rest} in all: narrow the period, or use format=json."));
    }
    page.line(voice.either("", "\n").to_owned() + &unassigned);
    page.finish()
}

/// A bill has columns of figures where a plain report has bars.
fn is_bill(sheet: &Timesheet) -> bool {
    sheet.query.agents || !sheet.report.fees.is_empty()
}

fn total(sheet: &Timesheet) -> String {
    let report = &sheet.report;
    let mut total = format!("Total: {}", length(&report.total, &report.total));
    if !report.fees.is_empty() {
        total += &format!(", {}", fees(&report.fees));
    }
    total.extend(sheet.query.round.map(|round| format!(" ({round})")));
    total
}

/// `95.50 EUR + 12000 JPY`.
pub fn fees(fees: &Fees) -> String {
    let amounts = fees.iter().map(|(currency, money)| format!("{} {}", money.text('.'), currency.code));
    amounts.map(|amount| amount.trim_end().to_owned()).join(" + ")
}

/// The time, the tokens and the cost, or nothing where no agent worked. A `?` stands for tokens without a price.
pub fn agent_figures(agents: &AgentTotals, sheet: &Timesheet) -> [String; 3] {
    let at_work = |agents: &AgentTotals| Length {
        seconds: agents.seconds,
        minutes: agents.minutes,
        ..Length::default()
    };
    let tokens = match agents.effort.tokens() {
        0 if agents.effort.millis == 0 => return Default::default(),
        tokens @ ..1000 => tokens.to_string(),
        tokens @ ..1_000_000 => format!("{:.1}k", tokens as f64 / 1e3),
        tokens => format!("{:.1}M", tokens as f64 / 1e6),
    };
    let cost = match agents.rounded_cost.text('.') {
        _ if !sheet.has_costs => String::new(),
        _ if !agents.has_cost() => "?".to_owned(),
        cost if agents.unpriced.is_empty() => cost,
        cost => cost + "+?",
    };
    [length(&at_work(agents), &at_work(&sheet.report.agents)), tokens, cost]
}

fn in_words([time, tokens, cost]: [String; 3]) -> String {
    match (time.is_empty(), cost.is_empty()) {
        (true, _) => "none".to_owned(),
        (_, true) => format!("{time}, {tokens} tokens"),
        _ => format!("{time}, {tokens} tokens, cost {cost}"),
    }
}

/// The keys, the time, a bar, the fees, the agents' three figures and the marks.
fn cells(row: &TimeRow, sheet: &Timesheet, longest: u64, voice: &Voice) -> [Cell; 8] {
    let keys = row.keys.iter().map(|key| voice.show(key, KEY_BYTES)).join(" / ");
    let mut length = length(&row.length, &sheet.report.total);
    let mut bar = String::new();
    let mut figures = agent_figures(&row.agents, sheet);
    if voice.audience == Audience::Person {
        length = format!("{length:>LENGTH_WIDTH$}");
        if !is_bill(sheet) {
            bar = "█".repeat((row.length.seconds * BAR_CELLS).div_ceil(longest) as usize);
        }
    } else if !figures[0].is_empty() {
        figures = [format!("(agents: {})", in_words(figures)), String::new(), String::new()];
    }
    let [time, tokens, cost] = figures.map(|figure| (PLAIN, figure));
    let (fees, marks) = (fees(&row.fees), marks(row, sheet));
    [(PROJECT, keys), (PLAIN, length), (GOOD, bar), (GOOD, fees), time, tokens, cost, (QUIET, marks)]
}

/// Writes rows for as long as they fit, and returns how many did.
fn write_rows(page: &mut Page, sheet: &Timesheet, voice: &Voice) -> usize {
    let report = &sheet.report;
    let longest = report.rows.iter().map(|row| row.length.seconds).fold(1, u64::max);
    let mut table = Vec::from_iter(report.rows.iter().map(|row| cells(row, sheet, longest, voice)));
    let mut widths = page.widths(table.iter());
    if voice.audience == Audience::Person && is_bill(sheet) {
        let mut header = COLUMNS.map(|_| (QUIET, String::new()));
        for (place, name) in COLUMNS.into_iter().enumerate() {
            if widths[place] > 0 && !name.is_empty() {
                let width = widths[place].max(name.len());
                (widths[place], header[place].1) = (width, name.to_owned());
                for (_, figure) in table.iter_mut().chain([&mut header]).map(|cells| &mut cells[place]) {
                    *figure = format!("{figure:>width$}");
                }
            }
        }
        page.line(page.row(&header, &widths));
    }
    for (shown, (row, cells)) in report.rows.iter().zip(&table).enumerate() {
        let mut lines = vec![page.row(cells, &widths)];
        if voice.audience == Audience::Person {
            lines.extend(row.description.iter().map(|text| format!("    {}", voice.show(text, usize::MAX))));
        } else if !row.description.is_empty() {
            lines.push(format!("  done: {}", voice.show(&row.description.join("; "), DESCRIPTION_BYTES)));
        }
        if lines.iter().map(String::len).sum::<usize>() >= page.room() {
            return shown;
        }
        lines.iter().for_each(|line| page.line(line));
    }
    table.len()
}

/// `(1h 00m entered, 25m in calls)`.
pub fn marks(row: &TimeRow, sheet: &Timesheet) -> String {
    let mut marks = Vec::new();
    for (seconds, words) in [
        (row.entered_seconds, "entered"),
        (row.call_seconds, "in calls"),
        (row.estimated_seconds, "estimated"),
    ] {
        // A row may be shown a minute off its nearest, and all of it must not read as more or less than itself.
        let is_whole_row = sheet.query.round.is_none() && seconds == time::seconds(row.length.millis);
        let shown =
            if is_whole_row { length(&row.length, &sheet.report.total) } else { when::length(seconds) };
        if seconds > 0 {
            marks.push(format!("{shown} {words}"));
        }
    }
    if marks.is_empty() { String::new() } else { format!("({})", marks.join(", ")) }
}

fn unassigned(sheet: &Timesheet, voice: &Voice) -> String {
    let report = &sheet.report;
    let mut page = Page::new(voice);
    if report.unassigned_seconds > 0 {
        let lead = if report.unassigned_titles.is_empty() { "" } else { ", most of it in:" };
        let length = when::length(report.unassigned_seconds);
        page.heading(format!("{NO_PROJECT}: {length} had no project{lead}"));
        let cells = |(title, seconds): &(String, u64)| {
            [(QUIET, when::length(*seconds)), (PLAIN, voice.show(title, TITLE_BYTES))]
        };
        page.table(&Vec::from_iter(report.unassigned_titles.iter().map(cells)));
    }
    page.finish()
}
