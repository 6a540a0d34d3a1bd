//! The timesheet for a spreadsheet.

use anyhow::Result;
use num_format::Locale;

use super::{TimeQuery, Timesheet};
use crate::report::{Audience, FromRequest, Records, Report, Request, Voice};

/// It makes Excel read the file as UTF-8.
const BYTE_ORDER_MARK: &str = "\u{feff}";
/// Excel holds 32,767 characters in a cell.
const CELL_BYTES: usize = 32_000;

/// Answers a request with CSV, as [`crate::report::reply`] does with text or JSON.
pub fn csv_reply(records: &Records, request: &Request, audience: Audience) -> Result<String> {
    let voice = records.voice(audience);
    records.answer(|| {
        let query = TimeQuery::from_request(request, records, &voice)?;
        Timesheet::gather(records, &query)?.csv(&voice, decimal_mark())
    })
}

impl Timesheet {
    pub fn csv(&self, voice: &Voice, decimal_mark: char) -> Result<String> {
        let report = &self.report;
        let has_calls = report.rows.iter().any(|row| row.call_seconds > 0);
        let has_entries = report.rows.iter().any(|row| row.entered_seconds > 0);
        let has_estimates = report.rows.iter().any(|row| row.estimated_seconds > 0);
        let mut writer = csv::WriterBuilder::new()
            .terminator(csv::Terminator::CRLF)
            .from_writer(BYTE_ORDER_MARK.as_bytes().to_vec());

        let mut header: Vec<&str> = report.by.iter().map(|by| by.name()).collect();
        header.extend(["hours", "seconds"]);
        header.extend(has_calls.then_some("call_seconds"));
        header.extend(has_entries.then_some("entered_seconds"));
        header.extend(has_estimates.then_some("estimated_seconds"));
        header.extend(self.query.describe.then_some("description"));
        writer.write_record(header)?;

        let as_cell = |text: &str| defuse(&voice.show(text, CELL_BYTES));
        for row in &report.rows {
            let mut cells: Vec<String> = row.keys.iter().map(|key| as_cell(key)).collect();
            cells.push(row.amount.decimal_hours(decimal_mark));
            cells.push(row.amount.seconds.to_string());
            cells.extend(has_calls.then(|| row.call_seconds.to_string()));
            cells.extend(has_entries.then(|| row.entered_seconds.to_string()));
            cells.extend(has_estimates.then(|| row.estimated_seconds.to_string()));
            cells.extend(self.query.describe.then(|| as_cell(&row.description.join(" | "))));
            writer.write_record(cells)?;
        }
        Ok(String::from_utf8(writer.into_inner()?)?)
    }
}

/// The one with which this user's spreadsheet reads numbers. To a German one, `1.25` is text or a date.
pub fn decimal_mark() -> char {
    let variables = ["LC_ALL", "LC_NUMERIC", "LANG"].into_iter().filter_map(|name| std::env::var(name).ok());
    let mut locales = variables.filter(|locale| !locale.is_empty());
    locales.next().or_else(sys_locale::get_locale).map_or('.', |locale| decimal_mark_of(&locale))
}

/// Takes `de_CH.UTF-8` or `de-CH`. The locale need not be installed.
fn decimal_mark_of(locale: &str) -> char {
    let name = locale.split(['.', '@']).next().unwrap_or_default().replace('_', "-");
    let language = name.split('-').next().unwrap_or_default();
    let known = [&name, language].into_iter().find_map(|name| Locale::from_name(name).ok());
    if known.is_some_and(|locale| locale.decimal() == ",") { ',' } else { '.' }
}

/// Keeps a cell from being run as a formula, also where the spreadsheet splits cells at semicolons.
fn defuse(cell: &str) -> String {
    let as_text = |part: &str| {
        let is_formula = part.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@']);
        if is_formula { format!("'{part}") } else { part.to_owned() }
    };
    cell.split(';').map(as_text).collect::<Vec<_>>().join(";")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_region_decides_the_decimal_mark_before_the_language() {
        let locales =
            ["de_DE.UTF-8", "ru_RU", "pt-BR", "fr_FR@euro", "de_CH.UTF-8", "es_MX", "en_US.UTF-8", "C"];
        assert_eq!(String::from_iter(locales.map(decimal_mark_of)), ",,,,....");
    }
}
