//! The timesheet in words.

use super::Timesheet;
use crate::query::NO_PROJECT;
use crate::query::time::{Amount, TimeRow};
use crate::report::page::{GOOD, HEADING, PLAIN, PROJECT, Page, QUIET};
use crate::report::{Audience, Voice, when};

const BAR_CELLS: u64 = 30;
const KEY_BYTES: usize = 80;
const TITLE_BYTES: usize = 120;
/// A model gets this much of a row's description. A person gets it all.
const DESCRIPTION_BYTES: usize = 600;
/// That of `100h 05m`.
const LENGTH_WIDTH: usize = 8;

/// A row's time, or the total's, in the one unit in which the rows add up to this total.
pub fn length(amount: &Amount, total: &Amount) -> String {
    match amount.minutes {
        _ if total.seconds < 60 => when::length(amount.seconds),
        0 => "0m".to_owned(),
        minutes => when::length(minutes * 60),
    }
}

pub fn render(sheet: &Timesheet, voice: &Voice) -> String {
    let Timesheet { coverage, report, .. } = sheet;
    let mut page = Page::new(voice);
    page.styled(QUIET, coverage.title(voice, &subject(sheet, voice)));
    if let Some(hint) = &coverage.hint {
        match report.customer {
            Some(_) => page.line("None of this customer's projects has time in this range."),
            None => page.line(
                hint.text(voice) + " Only windows, input, and your own commands and prompts count as time.",
            ),
        }
        return page.finish();
    }
    let unassigned = unassigned(sheet, voice);
    page.reserve(unassigned.len());
    page.styled(HEADING, format!("Total: {}", length(&report.total, &report.total)));
    let left_out = &report.rows[write_rows(&mut page, sheet, voice)..];
    if !left_out.is_empty() {
        let rest = length(&left_out.iter().map(|row| row.amount).sum(), &report.total);
        page.line(format!(
            "{} more rows, {rest} in all: narrow the period, or use format=json.",
            left_out.len()
        ));
    }
    page.line(voice.either("", "\n").to_owned() + &unassigned);
    page.finish()
}

fn subject(sheet: &Timesheet, voice: &Voice) -> String {
    let mut subject = "Active time".to_owned();
    if let Some(customer) = &sheet.report.customer {
        subject += &format!(" for {}", voice.show(customer, KEY_BYTES));
    }
    subject += &format!(" by {}", Vec::from_iter(sheet.report.by.iter().map(|by| by.name())).join(" and "));
    if let Some(step) = sheet.query.round {
        subject += &format!(" (each row rounded to {step:#})");
    }
    subject
}

/// Writes rows for as long as they fit, and returns how many did.
fn write_rows(page: &mut Page, sheet: &Timesheet, voice: &Voice) -> usize {
    let report = &sheet.report;
    let longest = report.rows.iter().map(|row| row.amount.seconds).fold(1, u64::max);
    let cells = |row: &TimeRow| {
        let keys: Vec<String> = row.keys.iter().map(|key| voice.show(key, KEY_BYTES)).collect();
        let mut length = length(&row.amount, &report.total);
        let mut bar = String::new();
        if voice.audience == Audience::Person {
            length = format!("{length:>LENGTH_WIDTH$}");
            bar = "█".repeat((row.amount.seconds * BAR_CELLS).div_ceil(longest) as usize);
        }
        [(PROJECT, keys.join(" / ")), (PLAIN, length), (GOOD, bar), (QUIET, marks(row))]
    };
    let table: Vec<_> = report.rows.iter().map(cells).collect();
    let widths = page.widths(table.iter());
    for (shown, (row, cells)) in report.rows.iter().zip(&table).enumerate() {
        let mut lines = vec![page.row(cells, &widths)];
        match voice.audience {
            Audience::Person => {
                lines.extend(
                    row.description.iter().map(|text| format!("    {}", voice.show(text, usize::MAX))),
                );
            }
            Audience::Model if row.description.is_empty() => {}
            Audience::Model => {
                lines.push(format!("  done: {}", voice.show(&row.description.join("; "), DESCRIPTION_BYTES)));
            }
        }
        if lines.iter().map(String::len).sum::<usize>() >= page.room() {
            return shown;
        }
        lines.iter().for_each(|line| page.line(line));
    }
    table.len()
}

/// `(1h 00m entered, 25m in calls)`.
fn marks(row: &TimeRow) -> String {
    let mut marks = Vec::new();
    for (seconds, words) in [
        (row.entered_seconds, "entered"),
        (row.call_seconds, "in calls"),
        (row.estimated_seconds, "estimated"),
    ] {
        if seconds > 0 {
            marks.push(format!("{} {words}", when::length(seconds)));
        }
    }
    if marks.is_empty() { String::new() } else { format!("({})", marks.join(", ")) }
}

fn unassigned(sheet: &Timesheet, voice: &Voice) -> String {
    let report = &sheet.report;
    let mut page = Page::new(voice);
    if report.unassigned_seconds > 0 {
        let lead = if report.unassigned_titles.is_empty() { "" } else { ", most of it in:" };
        page.heading(format!(
            "{NO_PROJECT}: {} had no project{lead}",
            when::length(report.unassigned_seconds)
        ));
        let cells = |(title, seconds): &(String, u64)| {
            [(QUIET, when::length(*seconds)), (PLAIN, voice.show(title, TITLE_BYTES))]
        };
        page.table(&Vec::from_iter(report.unassigned_titles.iter().map(cells)));
    }
    page.finish()
}
