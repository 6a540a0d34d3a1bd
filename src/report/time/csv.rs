//! The timesheet for a spreadsheet.

use anyhow::Result;
use itertools::Itertools;
use num_format::Locale;

use super::Timesheet;
use crate::query::time::TimeRow;
use crate::report::Voice;

/// This mark makes Excel read the file as UTF-8.
const BYTE_ORDER_MARK: &str = "\u{feff}";
/// Excel holds 32,767 characters in a cell.
const CELL_BYTES: usize = 32_000;

impl Timesheet {
    pub fn csv(&self, voice: &Voice, decimal_mark: char) -> Result<String> {
        let rows = &self.report.rows;
        let text = |text: &str| text_cell(&voice.show(text, CELL_BYTES));
        let mut columns: Vec<Vec<String>> = Vec::new();
        let mut add = |name: &str, cell: &dyn Fn(&TimeRow) -> String| {
            columns.push([name.to_owned()].into_iter().chain(rows.iter().map(cell)).collect());
        };
        for (place, by) in self.report.by.iter().enumerate() {
            add(by.name(), &|row| text(&row.keys[place]));
        }
        add("hours", &|row| row.length.decimal_hours(decimal_mark));
        add("seconds", &|row| row.length.seconds.to_string());
        for (name, seconds) in [
            ("call_seconds", (|row| row.call_seconds) as fn(&TimeRow) -> u64),
            ("entered_seconds", |row| row.entered_seconds),
            ("estimated_seconds", |row| row.estimated_seconds),
        ] {
            if rows.iter().any(|row| seconds(row) > 0) {
                add(name, &|row| seconds(row).to_string());
            }
        }
        // Each currency has a column of its own, so that a column's sum means something.
        let currencies = self.report.fees.keys();
        for currency in currencies.clone() {
            let is_named = currencies.len() > 1 && !currency.code.is_empty();
            let name = if is_named { format!("amount_{}", currency.code) } else { "amount".to_owned() };
            add(&name, &|row| {
                row.fees.get(currency).map(|money| money.text(decimal_mark)).unwrap_or_default()
            });
        }
        if currencies.len() == 1 {
            add("currency", &|row| row.fees.keys().map(|currency| currency.code.as_str()).collect());
        }
        if self.query.agents {
            add("agent_seconds", &|row| row.agents.seconds.to_string());
            add("input_tokens", &|row| row.agents.effort.input.to_string());
            add("output_tokens", &|row| row.agents.effort.output.to_string());
            add("cache_read_tokens", &|row| row.agents.effort.cache_read.to_string());
            add("cache_write_tokens", &|row| row.agents.effort.cache_write.to_string());
        }
        if self.has_costs {
            add("cost", &|row| {
                if row.agents.has_cost() { row.agents.cost.text(decimal_mark) } else { String::new() }
            });
        }
        if self.has_costs && !self.report.agents.unpriced.is_empty() {
            add("unpriced_models", &|row| text(&row.agents.unpriced.iter().join(" | ")));
        }
        if self.query.describe {
            add("description", &|row| text(&row.description.join(" | ")));
        }

        // Where the comma marks decimals, spreadsheets split cells at semicolons.
        let mut writer = writer(if decimal_mark == ',' { b';' } else { b',' }, BYTE_ORDER_MARK);
        for line in 0..=rows.len() {
            writer.write_record(columns.iter().map(|column| &column[line]))?;
        }
        Ok(String::from_utf8(writer.into_inner()?)?)
    }
}

/// The mark with which this user's spreadsheet reads numbers. To a German one, `1.25` is text or a date.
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

pub(super) fn writer(separator: u8, start: &str) -> csv::Writer<Vec<u8>> {
    // Some spreadsheets split at semicolons too. Naming one as the comment mark makes the writer quote its cell.
    let mut builder = csv::WriterBuilder::new();
    builder.delimiter(separator).comment(Some(b';')).terminator(csv::Terminator::CRLF);
    builder.from_writer(start.into())
}

/// Keeps a spreadsheet from running a user's text as a formula.
pub(super) fn text_cell(text: &str) -> String {
    let is_formula = text.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{text}") } else { text.to_owned() }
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
