//! Where a value starts and ends, with or without quotes.

use memchr::memmem;

use super::ByteRange;
use super::bytes::{GLANCE, ends_line, first, is_quote, is_word_byte, line_before, run};
use super::mixtures::is_generated;

/// Opening and closing quotes. A longer one comes before any that it starts with.
const QUOTES: [(&str, &str); 14] = [
    ("```", "```"),
    ("<code>", "</code>"),
    ("\"\"\"", "\"\"\""),
    ("'''", "'''"),
    // JSON inside a quoted argument.
    ("\\\"", "\\\""),
    ("\"", "\""),
    ("'", "'"),
    ("`", "`"),
    ("$'", "'"),
    ("“", "”"),
    ("‘", "’"),
    ("«", "»"),
    ("「", "」"),
    ("&quot;", "&quot;"),
];

#[derive(Clone)]
pub struct Value {
    /// Without its quotes.
    pub span: ByteRange,
    /// The last byte of its closing quote.
    pub quote: Option<u8>,
    /// Just past the closing quote.
    pub end: usize,
}

impl Value {
    pub fn bare(span: ByteRange) -> Self {
        Self { end: span.end, span, quote: None }
    }

    /// A value that only one of `ends` can end.
    pub fn up_to(text: &[u8], at: usize, ends: &[u8]) -> Self {
        Self::bare(at..at + run(&text[at..], |byte| !ends.contains(&byte)))
    }

    /// Whether it is in quotes other than backticks, in which Markdown has any piece of code.
    pub fn is_string(&self) -> bool {
        self.quote.is_some_and(|quote| quote != b'`')
    }

    pub fn of<'a>(&self, text: &'a [u8]) -> &'a [u8] {
        &text[self.span.clone()]
    }
}

/// Enough of the value at `at` to judge it.
pub fn glance(text: &[u8], at: usize) -> Value {
    read(first(text, at + GLANCE), at)
}

pub fn read(text: &[u8], at: usize) -> Value {
    read_quoted(text, at).unwrap_or_else(|| Value::bare(at..at + bare_length(&text[at..])))
}

/// The value at `at`, if it is in quotes. Text that was cut short has no closing quote, and ends with the line.
pub fn read_quoted(text: &[u8], at: usize) -> Option<Value> {
    // Languages mark kinds of string with a letter: `b"…"`, `N'…'`, `@"…"`.
    let has_mark = matches!(text[at..], [b'b' | b'r' | b'u' | b'f' | b'L' | b'N' | b'@', b'"' | b'\'', ..]);
    let at = at + usize::from(has_mark);
    text.get(at).filter(|byte| !byte.is_ascii_alphanumeric())?;
    let (opening, closing) = QUOTES.iter().find(|(opening, _)| text[at..].starts_with(opening.as_bytes()))?;
    let closing = closing.as_bytes();
    let quote = closing.last().copied();
    let start = at + opening.len();
    // In `"password=" + x`, the quote closes a text that began before it.
    if text.get(start).is_none_or(|next| b" +,;)]}\r\n".contains(next))
        && let before = line_before(text, at)
        && let Some(previous) = memmem::rfind(before, closing)
        && before[..previous].last().is_none_or(|byte| b" \t([{,=+".contains(byte))
        && !matches!(before.get(previous + closing.len()), Some(b'+' | b',' | b')'))
    {
        return None;
    }
    let mut at = start;
    while at < text.len() && !matches!(text[at], b'\n' | b'\r') {
        match text[at..] {
            // PowerShell and SQL double a quote; POSIX shells close, escape and reopen.
            [b'\'', b'\'', ..] if closing == b"'" && at > start => at += 2,
            [b'\'', b'\\', b'\'', b'\'', ..] if closing == b"'" => at += 4,
            _ if text[at..].starts_with(closing) => {
                return Some(Value { span: start..at, quote, end: at + closing.len() });
            }
            [b'\\' | b'`', b'"' | b'\\', ..] if closing == b"\"" => at += 2,
            _ => at += 1,
        }
    }
    Some(Value { span: start..at, quote, end: at })
}

/// The next line, where a generated secret goes on there: wrapped, joined with `+`, or as a list's next item.
pub fn continuation(text: &[u8], secret: &ByteRange) -> Option<ByteRange> {
    let is_joint = |byte: u8| byte.is_ascii_whitespace() || b"\"'+,-\\".contains(&byte);
    let start = secret.end + run(first(&text[secret.end..], GLANCE), is_joint);
    text[secret.end..start].contains(&b'\n').then_some(())?;
    let end = start + run(&text[start..], |byte| byte.is_ascii_alphanumeric() || b"+/_-".contains(&byte));
    let end = end + run(first(&text[end..], 2), |byte| byte == b'=');
    let is_whole_line =
        ends_line(text, end + run(first(&text[end..], 4), |byte| b"\"' +,;)\\".contains(&byte)));
    (is_whole_line && is_generated(&text[secret.clone()]) && is_generated(&text[start..end]))
        .then_some(start..end)
}

/// Punctuation may be part of a password, so it ends a value only where something else plainly starts.
fn bare_length(text: &[u8]) -> usize {
    let mut at = 0;
    let mut open_brackets = 0;
    while let Some(&byte) = text.get(at) {
        let rest = &text[at + 1..];
        let word_follows = rest.first().is_some_and(|&next| next.is_ascii_alphanumeric() || !next.is_ascii());
        match byte {
            b'\\' if rest.starts_with(b" ") => at += 1,
            b'\\' if rest.starts_with(b"\"") || rest.starts_with(b"n") && starts_a_pair(&rest[1..]) => break,
            b'<' if rest.starts_with(b"/") => break,
            b';' if text[0] == b'$' => break,
            // Full-width punctuation.
            0xE3 | 0xEF if matches!((byte, rest), (0xE3, [0x80, ..]) | (0xEF, [0xBC, ..])) => break,
            b'(' | b'[' | b'{' => open_brackets += 1,
            b')' | b']' | b'}' if open_brackets > 0 => open_brackets -= 1,
            b')' | b']' | b'}' if !word_follows => break,
            b';' | b'&' | b',' | b'|' if starts_a_pair(rest) => break,
            _ if byte.is_ascii_whitespace() || is_quote(byte) && !word_follows => break,
            _ => {}
        }
        at += 1;
    }
    at
}

/// Whether what follows a separator is a pause, or the next `name=`.
fn starts_a_pair(rest: &[u8]) -> bool {
    let name = run(first(rest, 40), is_word_byte);
    let next = rest.get(name).copied().unwrap_or(b' ');
    if name == 0 { next.is_ascii_whitespace() || b"&|\"'\\".contains(&next) } else { next == b'=' }
}
