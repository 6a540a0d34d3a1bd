//! Text as it is compared, and as it is shown.

mod loose;
pub mod tokens;

use std::borrow::Cow;

use bstr::ByteSlice;
use unicode_normalization::UnicodeNormalization;

pub use self::loose::{LooseWord, fold_unaccented, unaccented};

/// What stands in place of a secret.
pub const MASK: &str = "[masked]";
/// How a brief begins. Agents quote it back, and it must not be recorded as somebody's words.
pub const BRIEF_OPENING: &str = "# Office Recorder brief";
/// A longer run without a space is not a word, and may be cut anywhere.
const WORD_BYTES: usize = 40;
const QUOTED_BYTES: usize = 80;

/// A hash that is the same on every machine and in every version. Stored files hold it, so it must never change.
pub fn hash(text: &str) -> u64 {
    twox_hash::XxHash3_64::oneshot(text.as_bytes())
}

/// `hookEventName` or `HookEventName` as `hook_event_name`.
pub fn snake_case(name: &str) -> String {
    let spelt =
        |(at, c): (usize, char)| if at > 0 && c.is_uppercase() { format!("_{c}") } else { c.to_string() };
    name.char_indices().map(spelt).collect::<String>().to_lowercase()
}

/// In hexadecimal, as other programs write it.
pub fn sha256(text: &str) -> String {
    hmac_sha256::Hash::hash(text.as_bytes()).map(|byte| format!("{byte:02x}")).concat()
}

pub fn capitalised(words: &str) -> String {
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// The form in which search compares text: one case and one Unicode normal form.
pub fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    fold_into(&mut folded, text);
    folded
}

pub fn fold_into(out: &mut String, text: &str) {
    let start = out.len();
    push_mapped(out, text, |out, letters| out.extend(fold_letters(letters)));
    out[start..].make_ascii_lowercase();
}

/// Copies a text, and leaves what is not ASCII to `push`. ASCII is nearly all of it, and needs no Unicode tables.
fn push_mapped(out: &mut String, text: &str, push: impl Fn(&mut String, &str)) {
    let mut rest = text;
    while let Some(wide) = rest.as_bytes().find_non_ascii_byte() {
        let to = rest[wide..].find(|c: char| c.is_ascii()).map_or(rest.len(), |length| wide + length);
        // An accent combines with the letter before it.
        let from = wide.saturating_sub(1);
        out.push_str(&rest[..from]);
        push(out, &rest[from..to]);
        rest = &rest[to..];
    }
    out.push_str(rest);
}

fn fold_letters(text: &str) -> impl Iterator<Item = char> {
    // Going through upper case makes `ß` meet `SS`, and `ς` meet `σ`.
    let lower = text.nfd().flat_map(char::to_lowercase);
    lower.flat_map(char::to_uppercase).flat_map(char::to_lowercase).nfc()
}

/// A text with one space for each run of spaces and line breaks, as a phrase is compared with it.
pub fn single_spaced(text: &str) -> String {
    let mut spaced = String::with_capacity(text.len());
    let plain = |letter: char| if letter.is_whitespace() { ' ' } else { letter };
    push_mapped(&mut spaced, text.trim(), |out, letters| out.extend(letters.chars().map(plain)));
    let mut bytes = spaced.into_bytes();
    bytes.iter_mut().for_each(|byte| *byte = if matches!(byte, b'\t'..=b'\r') { b' ' } else { *byte });
    bytes.dedup_by(|byte, before| [*before, *byte] == *b"  ");
    String::from_utf8(bytes).expect("only ASCII was changed")
}

/// As `str::split_once`, for a mark that most lines lack. A search for one of its bytes rules those out much faster.
pub fn split_once<'a>(line: &'a str, mark: &str) -> Option<(&'a str, &'a str)> {
    let telling = mark.bytes().find(|&byte| byte != b' ').unwrap_or(b' ');
    memchr::memchr(telling, line.as_bytes())?;
    line.split_once(mark)
}

/// Whether two names are the same but for case and normal form.
pub fn same_name(a: &str, b: &str) -> bool {
    if a.is_ascii() && b.is_ascii() { a.eq_ignore_ascii_case(b) } else { fold(a) == fold(b) }
}

/// Whether `word` is one of a list's, in any case. Spaces part the list.
pub fn is_among(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|known| known.eq_ignore_ascii_case(word))
}

/// Strangers' text as one line of at most `max_bytes`, with nothing that a terminal would obey or a reader miss.
pub fn one_line(text: &str, max_bytes: usize) -> String {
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

/// A name or an argument as a message repeats it: one short line in double quotes.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", one_line(text, QUOTED_BYTES))
}

/// Characters that reorder or hide text. The joiners stay, since emoji and some scripts need them.
pub fn is_invisible(c: char) -> bool {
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

/// At most `max_bytes`, with `gap` in place of the middle. The start gets `start_percent` of the room, and the end
/// the rest. Both cuts fall between words where they can.
pub fn cut_middle(text: &str, max_bytes: usize, start_percent: usize, gap: &str) -> String {
    if text.len() <= max_bytes {
        return text.to_owned();
    }
    let room = max_bytes.saturating_sub(gap.len());
    let mut start = &text[..text.floor_char_boundary(room * start_percent / 100)];
    let mut end = &text[text.ceil_char_boundary(text.len() - room * (100 - start_percent) / 100)..];
    if let Some((words, half_word)) = start.rsplit_once(char::is_whitespace)
        && half_word.len() < WORD_BYTES
    {
        start = words;
    }
    if let Some((half_word, words)) = end.split_once(char::is_whitespace)
        && half_word.len() < WORD_BYTES
    {
        end = words;
    }
    let gap = if start.is_empty() { gap.trim_start() } else { gap };
    [start.trim_end(), gap, end.trim_start()].concat()
}

/// A name or a title with exactly so many characters of each end, and `…` for any between them.
pub fn keep_ends(text: &str, each_end: usize) -> String {
    let mut characters: Vec<char> = text.chars().collect();
    if characters.len() > 2 * each_end {
        characters.splice(each_end..characters.len() - each_end, ['…']);
    }
    String::from_iter(characters)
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

/// Each number that is not 0, with its noun.
pub fn counts<'a>(counted: impl IntoIterator<Item = (usize, &'a str)>) -> Vec<String> {
    counted.into_iter().filter(|(number, _)| *number > 0).map(|(number, noun)| count(number, noun)).collect()
}

/// As many names as fit, and how many more there are.
pub fn name_list(names: &[String], total: usize, max_bytes: usize) -> String {
    let mut list = String::new();
    let mut shown = 0;
    for name in names {
        if shown > 0 && list.len() + name.len() > max_bytes {
            break;
        }
        list.extend([if shown > 0 { ", " } else { "" }, name]);
        shown += 1;
    }
    if total > shown { format!("{list} and {} more", total - shown) } else { list }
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
    fn any_run_of_spaces_becomes_one() {
        assert_eq!(single_spaced("\u{a0} a \r\n\tb\u{2003}\u{b}é\u{3000}设  c\n"), "a b é 设 c");
    }

    #[test]
    fn a_long_text_keeps_whole_words_of_both_ends() {
        let reply = format!("All done. {}Shall I push?", "Then more. ".repeat(50));
        assert_eq!(
            cut_middle(&reply, 60, 20, " … "),
            "All done. … more. Then more. Then more. Shall I push?"
        );
        assert_eq!(cut_middle(&"设".repeat(50), 30, 60, " […] "), "设设设设 […] 设设设");
        assert_eq!(cut_middle(&reply, 30, 0, " … "), "… Then more. Shall I push?");
        assert_eq!(keep_ends("ééé-api", 2), "éé…pi");
    }

    #[test]
    fn a_line_holds_nothing_that_a_terminal_obeys() {
        assert_eq!(one_line(" a\r\n\t# b\x1b[31m\u{9b}\u{202e}c\u{e0041}\x1b]0;title\x07 ", 80), "a # bc");
        assert_eq!(one_line("设计文档", 10), "设计…");
    }
}
