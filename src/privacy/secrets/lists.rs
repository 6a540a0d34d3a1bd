//! Secrets that are tied to their name by their place in a list: `(user, password) VALUES ('a', 'b')` in SQL, and
//! `user, password = "a", "b"` in code.

use super::bytes::{GLANCE, first, is_among, is_quote, is_word_byte, run, word_at};
use super::looks::{self, Look};
use super::names::Secrecy;
use super::values::{self, Value};
use super::{ByteRange, MASK};

/// How far a quoted item is read: a key or another column's prose is longer than a glance.
const MAX_QUOTED_BYTES: usize = 4096;

/// If `name` is in a list that is given values, adds the secrets among those. Returns whether there were any.
pub fn find(text: &[u8], name: ByteRange, secrecy: Secrecy, secrets: &mut Vec<ByteRange>) -> bool {
    let least = match secrecy {
        Secrecy::Password => Look::Adjective,
        Secrecy::Token | Secrecy::Likely => Look::Password,
        _ => return false,
    };
    let is_in_list = |byte: u8| is_word_byte(byte) || is_quote(byte) || b", $\t".contains(&byte);
    let commas = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte == b',').count();
    let near = first(text, name.end + GLANCE);
    let mut end = name.end + run(&near[name.end..], |byte| is_in_list(byte) || byte.is_ascii_whitespace());
    let is_bracketed = matches!(text.get(end), Some(b')' | b']'));
    let before = text[..name.start].iter().rev().take(GLANCE);
    let before =
        before.take_while(|&&byte| is_in_list(byte) || is_bracketed && byte.is_ascii_whitespace()).count();
    let column = commas(&text[name.start - before..name.start]);
    let columns = column + 1 + commas(&text[name.end..end]);

    end = skip_space(text, end + usize::from(is_bracketed));
    let joint = match text[end..] {
        [b':', b'=', ..] if columns > 1 => 2,
        [b'=', ..] if columns > 1 => 1,
        _ if is_among(word_at(text, end), "values value") => word_at(text, end).len(),
        _ => return false,
    };
    let mut rest = Some(end + joint);
    let found_before = secrets.len();
    while let Some((row, next)) = rest.and_then(|at| read_row(text, at, columns)) {
        let value = &row[column];
        // One that is masked already counts too, or the next pass would take the first value for the name's.
        let is_secret =
            value.of(text) == MASK.as_bytes() || value.quote.is_some() && looks::of(text, value) >= least;
        secrets.extend(is_secret.then(|| value.span.clone()));
        rest = next;
    }
    secrets.len() > found_before
}

/// The values at `at` if there are that many, and where a further row would begin.
fn read_row(text: &[u8], at: usize, columns: usize) -> Option<(Vec<Value>, Option<usize>)> {
    let mut at = skip_space(text, at);
    let is_bracketed = matches!(text.get(at), Some(b'(' | b'['));
    at += usize::from(is_bracketed);
    let mut row = Vec::new();
    loop {
        let value = read_item(text, skip_space(text, at))?;
        at = if is_bracketed { skip_space(text, value.end) } else { value.end };
        row.push(value);
        if text.get(at) != Some(&b',') || row.len() > columns {
            break;
        }
        at += 1;
    }
    let next = skip_space(text, text.len().min(at + 1));
    let has_next = is_bracketed && text.get(next) == Some(&b',');
    (row.len() == columns).then(|| (row, has_next.then_some(next + 1)))
}

/// A quoted value, or else a number, a variable or a call. `name=…` is an argument, and no item of such a list.
fn read_item(text: &[u8], at: usize) -> Option<Value> {
    if let Some(quoted) = values::read_quoted(first(text, at + MAX_QUOTED_BYTES), at) {
        return Some(quoted);
    }
    let near = first(text, at + GLANCE);
    let mut depth = 0;
    for (end, &byte) in near.iter().enumerate().skip(at) {
        match byte {
            b'(' | b'[' => depth += 1,
            b')' | b']' if depth > 0 => depth -= 1,
            _ if depth > 0 => {}
            b'=' => return None,
            b',' | b')' | b']' | b';' | b'\n' => return Some(Value::bare(at..end)),
            _ => {}
        }
    }
    Some(Value::bare(at..near.len()))
}

fn skip_space(text: &[u8], at: usize) -> usize {
    at + run(first(&text[at..], GLANCE), |byte| byte.is_ascii_whitespace())
}
