//! Secrets in a column whose heading is a secret's name, in Markdown, CSV or a database client's output.

use super::ByteRange;
use super::bytes::{GLANCE, first, has_digit, is_among, is_quote, line_before, run};
use super::looks::{self, Look};
use super::names::{self, Secrecy};
use super::values::Value;

const SEPARATORS: [u8; 4] = [b'|', b',', b'\t', b';'];
const MIN_SECRET_BYTES: usize = 4;

/// If `name` heads a column, adds the secrets below it. Returns whether there were any.
pub fn find(text: &[u8], name: ByteRange, secrecy: Secrecy, secrets: &mut Vec<ByteRange>) -> bool {
    let line_at = |at: usize| &text[at..at + run(first(&text[at..], GLANCE), |byte| byte != b'\n')];
    let is_rule = |row: &[u8]| row.iter().all(|byte| b"-+|=: \r".contains(byte)) && row.contains(&b'-');
    let count = |bytes: &[u8], separator: u8| bytes.iter().filter(|&&byte| byte == separator).count();
    let (before, after) = (line_before(text, name.start), line_at(name.end));
    let is_ruled = is_rule(line_at(text.len().min(name.end + after.len() + 1)));
    // Above a rule, a heading may have more words: "Default password (staging)".
    let is_heading = |separator: &u8| match after.iter().find(|byte| !b" *`\r".contains(byte)) {
        next if is_ruled && *separator == b'|' => matches!(next, None | Some(b'|' | b'(')),
        next => before.ends_with(&[*separator]) && next.is_none_or(|next| next == separator),
    };
    let Some(separator) = SEPARATORS.into_iter().find(is_heading) else { return false };
    let column = count(before, separator);
    let separators = column + count(after, separator);
    let has_users =
        is_ruled && names::words_from_last(before).any(|word| is_among(word, "user username email"));
    let least = match secrecy {
        _ if separators == 0 || has_digit(&text[name.clone()]) => return false,
        Secrecy::Password if has_users => Look::Word,
        Secrecy::Password => Look::Mixed,
        Secrecy::Token => Look::Generated,
        _ => return false,
    };

    let found_before = secrets.len();
    let mut at = name.end + after.len();
    while text.get(at) == Some(&b'\n') {
        let start = at + 1;
        let row = line_at(start);
        at = start + row.len();
        if is_rule(row) && start == name.end + after.len() + 1 {
            continue;
        }
        if is_rule(row) || count(row, separator) != separators {
            break;
        }
        let Some(cell) = cell_of(row, separator, column) else { break };
        let value = Value::bare(start + cell.start..start + cell.end);
        let bytes = value.of(text);
        if bytes.len() >= MIN_SECRET_BYTES && !bytes.contains(&b' ') && looks::of(text, &value) >= least {
            secrets.push(value.span);
        }
        // Such a cell is read as a heading in its turn, so going on here would read the rows again and again.
        if !is_ruled && !has_digit(bytes) && (!bytes.is_ascii() || names::secrecy(bytes).is_some()) {
            break;
        }
    }
    secrets.len() > found_before
}

/// Where a row's cell is, without the blanks and quotes around it.
fn cell_of(row: &[u8], separator: u8, column: usize) -> Option<ByteRange> {
    let mut cells = row.split(|&byte| byte == separator);
    let start: usize = cells.by_ref().take(column).map(|cell| cell.len() + 1).sum();
    let cell = cells.next()?;
    let is_padding = |byte: u8| byte.is_ascii_whitespace() || is_quote(byte) || byte == b'*';
    let leading = run(cell, is_padding);
    let trailing = cell[leading..].iter().rev().take_while(|&&byte| is_padding(byte)).count();
    Some(start + leading..start + cell.len() - trailing)
}
