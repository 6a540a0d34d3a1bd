//! Small steps through a text's bytes, which every rule takes.

/// How far a rule reads before it judges a value. It keeps the scan linear when many values are turned down.
pub const GLANCE: usize = 256;

/// Letters, digits, and what joins them in a name: `db.user-name_2`.
pub const fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.')
}

pub fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

pub fn is_quote(byte: u8) -> bool {
    matches!(byte, b'"' | b'\'' | b'`')
}

/// How many leading bytes are `wanted`.
pub fn run(bytes: &[u8], wanted: impl Fn(u8) -> bool) -> usize {
    let length = bytes.iter().position(|&byte| !wanted(byte)).unwrap_or(bytes.len());
    #[cfg(test)]
    super::tests::BYTES_READ.with(|read| read.update(|read| read + length));
    length
}

/// The first offset from `at` that is not a space or tab.
pub fn skip_blanks(text: &[u8], at: usize) -> usize {
    at + run(first(&text[at..], GLANCE), is_blank)
}

/// At most the first `length` bytes.
pub fn first(bytes: &[u8], length: usize) -> &[u8] {
    &bytes[..bytes.len().min(length)]
}

/// The word that starts at `at`, which may be empty.
pub fn word_at(text: &[u8], at: usize) -> &[u8] {
    &text[at..at + run(first(&text[at..], GLANCE), is_word_byte)]
}

/// What stands on the line before `at`, within a glance, without the blanks at its end.
pub fn line_before(text: &[u8], at: usize) -> &[u8] {
    let near = &text[at.saturating_sub(GLANCE)..at];
    near[memchr::memrchr(b'\n', near).map_or(0, |end| end + 1)..].trim_ascii_end()
}

/// The word that ends `bytes`, which may be empty.
pub fn last_word(bytes: &[u8]) -> &[u8] {
    bytes.rsplit(|&byte| !is_word_byte(byte)).next().unwrap_or(bytes)
}

/// Whether only blanks or a comment follow on the line.
pub fn ends_line(text: &[u8], at: usize) -> bool {
    matches!(text[skip_blanks(text, at)..], [] | [b'\r' | b'\n' | b'#', ..] | [b'\\', b'n', ..])
}

/// Whether `word` is one of the space-separated words of `list`, ignoring case.
pub fn is_among(word: &[u8], list: &str) -> bool {
    let (list, Some(initial)) = (list.as_bytes(), word.first()) else { return list.is_empty() };
    let listed_at = |at: usize| list[at..].split(|&byte| byte == b' ').next().unwrap_or_default();
    memchr::memchr2_iter(initial.to_ascii_lowercase(), initial.to_ascii_uppercase(), list)
        .any(|at| matches!(list[..at], [] | [.., b' ']) && listed_at(at).eq_ignore_ascii_case(word))
}

/// `word` in small letters, unless it is longer than any that a rule knows.
pub fn lowercase<'a>(word: &'a [u8], buffer: &'a mut [u8; 32]) -> Option<&'a [u8]> {
    let lower = buffer.get_mut(..word.len())?;
    if !word.iter().any(u8::is_ascii_uppercase) {
        return Some(word);
    }
    lower.copy_from_slice(word);
    lower.make_ascii_lowercase();
    Some(lower)
}

pub fn has_any(bytes: &[u8], wanted: &[u8]) -> bool {
    bytes.iter().any(|byte| wanted.contains(byte))
}

/// Without any of `unwanted` at its end.
pub fn trim_end<'a>(bytes: &'a [u8], unwanted: &[u8]) -> &'a [u8] {
    &bytes[..bytes.iter().rposition(|byte| !unwanted.contains(byte)).map_or(0, |last| last + 1)]
}

pub fn has_digit(bytes: &[u8]) -> bool {
    bytes.iter().any(u8::is_ascii_digit)
}
