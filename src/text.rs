//! Text as it is compared, and as it is shown.

use std::borrow::Cow;

use encoding_rs::Encoding;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

/// How a brief begins. Agents quote it back, and it must not be recorded as somebody's words.
pub const BRIEF_OPENING: &str = "# Office Recorder brief";

/// The form in which search compares text: one case and one Unicode normal form.
pub fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    fold_into(&mut folded, text);
    folded
}

pub fn fold_into(out: &mut String, text: &str) {
    let start = out.len();
    // ASCII words are nearly all of the text, and need no Unicode tables.
    let mut rest = text;
    while let wide = Encoding::ascii_valid_up_to(rest.as_bytes())
        && wide < rest.len()
    {
        let to = rest[wide..].find(|c: char| c.is_ascii()).map_or(rest.len(), |length| wide + length);
        if is_only_signs(&rest[wide..to]) {
            out.push_str(&rest[..to]);
        } else {
            // An accent combines with the letter before it.
            let from = wide.saturating_sub(1);
            out.push_str(&rest[..from]);
            out.extend(fold_letters(&rest[from..to]));
        }
        rest = &rest[to..];
    }
    out.push_str(rest);
    out[start..].make_ascii_lowercase();
}

/// Dashes, arrows and quotes are in many lines, and folding leaves them as they are.
fn is_only_signs(text: &str) -> bool {
    !text.contains(char::is_alphabetic) && is_nfc_quick(text.chars()) == IsNormalized::Yes
}

fn fold_letters(text: &str) -> impl Iterator<Item = char> {
    // Going through upper case makes `ß` meet `SS`, and `ς` meet `σ`.
    let lower = text.nfd().flat_map(char::to_lowercase);
    lower.flat_map(char::to_uppercase).flat_map(char::to_lowercase).nfc()
}

/// A text with one space for each run of spaces and line breaks, as a phrase is compared with it.
pub fn single_spaced(text: &str) -> Cow<'_, str> {
    if is_plain_line(text) {
        return text.into();
    }
    let mut spaced = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        spaced.extend([word, " "]);
    }
    spaced.pop();
    spaced.into()
}

/// Whether a text is all printable ASCII, with no two spaces in a row. Most are, and it is quickly told.
fn is_plain_line(text: &str) -> bool {
    // Without an early end, the compiler checks many bytes at once.
    let is_printable = text.bytes().fold(true, |so_far, byte| so_far & matches!(byte, b' '..=b'~'));
    is_printable && !text.contains("  ")
}

/// Whether two names are the same but for case and normal form.
pub fn same_name(a: &str, b: &str) -> bool {
    if a.is_ascii() && b.is_ascii() { a.eq_ignore_ascii_case(b) } else { fold(a) == fold(b) }
}

/// Strangers' text as one line of at most `max_bytes`, with nothing that a terminal would obey or a reader miss.
pub fn one_line(text: &str, max_bytes: usize) -> String {
    if is_plain_line(text) {
        return shorten(text.trim(), max_bytes).into_owned();
    }
    let mut line = String::with_capacity(text.len().min(max_bytes));
    let mut gap = false;
    for c in anstream::adapter::strip_str(text).flat_map(str::chars) {
        if c.is_whitespace() {
            gap = !line.is_empty();
        } else if !c.is_control() && !is_invisible(c) {
            if std::mem::take(&mut gap) {
                line.push(' ');
            }
            line.push(c);
            if line.len() > max_bytes {
                return shorten(&line, max_bytes).into_owned();
            }
        }
    }
    line
}

/// Characters that reorder or hide text. The joiners stay, since emoji and some scripts need them.
fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{61c}' | '\u{180e}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}'
        | '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{e0000}'..='\u{e01ef}')
}

/// At most `max_bytes`, ending in `…` if something was cut.
pub fn shorten(text: &str, max_bytes: usize) -> Cow<'_, str> {
    if text.len() <= max_bytes {
        return text.into();
    }
    let kept = &text[..text.floor_char_boundary(max_bytes.saturating_sub('…'.len_utf8()))];
    format!("{}…", kept.trim_end()).into()
}

/// `1 file`, `2 files`, `3 repositories`.
pub fn count(number: usize, noun: &str) -> String {
    match (number, noun.strip_suffix("ry")) {
        (1, _) => format!("1 {noun}"),
        (_, Some(stem)) => format!("{number} {stem}ries"),
        _ if noun.ends_with("sh") || noun.ends_with("ch") => format!("{number} {noun}es"),
        _ => format!("{number} {noun}s"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folding_ignores_case_and_normal_form() {
        for (a, b) in [
            ("CAFÉ", "cafe\u{301}"),
            ("Größe", "GRÖSSE"),
            ("ẞ", "ss"),
            ("ОШИБКА й", "ошибка и\u{306}"),
            ("ΟΔΟΣ", "οδος"),
        ] {
            assert_eq!(fold(a), fold(b));
        }
        assert_ne!(fold("cafe"), fold("café"));
    }

    #[test]
    fn no_character_folds_differently_for_being_taken_as_a_sign() {
        for sign in ('\u{80}'..='\u{1ffff}').filter(|sign| is_only_signs(sign.encode_utf8(&mut [0; 4]))) {
            let text = format!("E{sign}");
            assert_eq!(fold(&text), String::from_iter(fold_letters(&text)));
        }
    }

    #[test]
    fn a_line_holds_nothing_that_a_terminal_obeys() {
        assert_eq!(one_line(" a\r\n\t# b\x1b[31m\u{9b}\u{202e}c\u{e0041}\x1b]0;title\x07 ", 80), "a # bc");
        assert_eq!(one_line("设计文档", 10), "设计…");
    }
}
