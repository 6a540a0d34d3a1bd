//! Secrets in a column whose heading is a secret's name, in Markdown, CSV or a database client's output.

use super::Span;
use super::bytes::{GLANCE, first, is_quote, line_before, run};
use super::looks::{self, Look};
use super::names::{self, Secrecy};
use super::values::Value;

const SEPARATORS: [u8; 3] = [b'|', b',', b'\t'];

/// If `name` heads a column, adds the secrets below it. Returns whether there were any.
pub fn find(text: &[u8], name: Span, secrecy: Secrecy, secrets: &mut Vec<Span>) -> bool {
    let least = match secrecy {
        Secrecy::Password => Look::Mixed,
        Secrecy::Token => Look::Generated,
        _ => return false,
    };
    let before = line_before(text, name.start);
    if text[name.clone()].iter().any(u8::is_ascii_digit) {
        return false;
    }
    let after = &text[name.end..name.end + run(first(&text[name.end..], GLANCE), |byte| byte != b'\n')];
    let count = |bytes: &[u8], separator: u8| bytes.iter().filter(|&&byte| byte == separator).count();
    let is_own_cell = |separator: &u8| {
        before.ends_with(&[*separator]) && after.trim_ascii().first().is_none_or(|next| next == separator)
    };
    let Some(separator) = SEPARATORS.into_iter().find(is_own_cell) else { return false };
    let column = count(before, separator);
    let separators = column + count(after, separator);

    let found_before = secrets.len();
    let mut at = name.end + after.len();
    while text.get(at) == Some(&b'\n') {
        let start = at + 1;
        at = start + run(first(&text[start..], GLANCE), |byte| byte != b'\n');
        let row = &text[start..at];
        let is_rule = row.iter().all(|byte| b"-+|=: \r".contains(byte)) && !row.is_empty();
        if is_rule {
            continue;
        }
        if count(row, separator) != separators {
            break;
        }
        let Some(cell) = cell_of(row, separator, column) else { break };
        let value = Value::bare(start + cell.start..start + cell.end);
        let look = looks::of(text, &value);
        // Such a cell is read as a heading in its turn, so going on here would read the rows again and again.
        let is_heading =
            names::secrecy(value.of(text)).is_some() && !value.of(text).iter().any(u8::is_ascii_digit);
        secrets.extend((look >= least).then_some(value.span));
        if is_heading {
            break;
        }
    }
    secrets.len() > found_before
}

/// Where a row's cell is, without the blanks and quotes around it.
fn cell_of(row: &[u8], separator: u8, column: usize) -> Option<Span> {
    let mut cells = row.split(|&byte| byte == separator);
    let start: usize = cells.by_ref().take(column).map(|cell| cell.len() + 1).sum();
    let cell = cells.next()?;
    let is_padding = |byte: u8| byte.is_ascii_whitespace() || is_quote(byte);
    let leading = run(cell, is_padding);
    let trailing = cell[leading..].iter().rev().take_while(|&&byte| is_padding(byte)).count();
    Some(start + leading..start + cell.len() - trailing)
}
