//! Cuts text into words, identifiers into their words, and text without spaces into characters and their pairs.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

/// Words that say nothing of a subject, in English, Russian and Chinese.
pub const STOP_WORDS: &str = include_str!("stop.txt");

#[derive(Clone, Debug, PartialEq)]
pub struct Token {
    pub bytes: Range<usize>,
    pub form: TokenForm,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TokenForm {
    Word,
    /// All of `parseConfig` or `parse_config`. It follows its words.
    Identifier,
    /// One character of a script that has no spaces, such as Chinese.
    Character,
    /// Two such characters. It follows the second.
    Pair,
}

impl TokenForm {
    /// Whether it spans other tokens, and so adds nothing to a text's length.
    pub fn is_compound(self) -> bool {
        matches!(self, Self::Identifier | Self::Pair)
    }
}

pub fn tokens(text: &str) -> Vec<Token> {
    let mut tokens = Vec::with_capacity(text.len() / 4);
    let mut at = 0;
    while let Some(character) = text[at..].chars().next() {
        let end = at + character.len_utf8();
        at = if is_unspaced(character) {
            push_character(&mut tokens, at..end);
            end
        } else if character.is_alphanumeric() {
            push_identifier(&mut tokens, text, at)
        } else {
            end
        };
    }
    tokens
}

fn push_character(tokens: &mut Vec<Token>, bytes: Range<usize>) {
    let previous = tokens.iter().rfind(|token| token.form != TokenForm::Pair);
    let previous =
        previous.filter(|token| token.form == TokenForm::Character && token.bytes.end == bytes.start);
    let pair =
        previous.map(|previous| Token { bytes: previous.bytes.start..bytes.end, form: TokenForm::Pair });
    tokens.push(Token { bytes, form: TokenForm::Character });
    tokens.extend(pair);
}

/// Adds the word or the identifier that begins at `start`, and returns its end.
fn push_identifier(tokens: &mut Vec<Token>, text: &str, start: usize) -> usize {
    let mut word_start = start;
    loop {
        let end = word_start + word_length(&text[word_start..]);
        tokens.push(Token { bytes: word_start..end, form: TokenForm::Word });
        let rest = text[end..].strip_prefix(['_', '-']).unwrap_or(&text[end..]);
        if !rest.starts_with(is_in_word) {
            if word_start != start {
                tokens.push(Token { bytes: start..end, form: TokenForm::Identifier });
            }
            return end;
        }
        word_start = text.len() - rest.len();
    }
}

/// The length of the word that `text` begins with. A capital begins another in `parseConfig` and `HTTPServer`,
/// but not in `E2E` or `URLs`. A number ends before its unit, as in `2GB`.
fn word_length(text: &str) -> usize {
    const MOST_LETTERS_OF_UNIT: usize = 3;

    // Nearly every word has only small letters after its first.
    if let [b'a'..=b'z' | b'A'..=b'Z', rest @ ..] = text.as_bytes()
        && let Some(small) = rest.iter().position(|byte| !byte.is_ascii_lowercase())
        && rest[small].is_ascii()
        && !rest[small].is_ascii_alphanumeric()
    {
        return 1 + small;
    }
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    let letters =
        text.bytes().skip(digits).take_while(u8::is_ascii_alphabetic).take(MOST_LETTERS_OF_UNIT).count();
    if digits > 0 && !text[digits + letters..].starts_with(is_in_word) {
        return digits;
    }
    let mut is_after_lower = false;
    for (at, character) in text.char_indices() {
        if !is_in_word(character) {
            return at;
        }
        let lower_run = || text[at..].chars().skip(1).take(2).filter(|next| next.is_lowercase()).count();
        if at > 0 && character.is_uppercase() && (is_after_lower || lower_run() == 2) {
            return at;
        }
        is_after_lower = character.is_lowercase();
    }
    text.len()
}

fn is_in_word(character: char) -> bool {
    if character.is_ascii() {
        return character.is_ascii_alphanumeric();
    }
    (character.is_alphanumeric() || is_combining_mark(character)) && !is_unspaced(character)
}

/// Thai, Lao, kana, Han and Hangul. Korean has spaces, but joins its particles to the words.
pub fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{e00}'..='\u{eff}' | '\u{3041}'..='\u{30fa}' | '\u{30fc}' | '\u{3400}'..='\u{9fff}'
        | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_cut_into_words_and_what_they_form() {
        for (text, expected) in [
            ("Fix it, now.", "Fix it now"),
            ("parseConfig()", "parse Config parseConfig"),
            ("HTTPServer URLs E2E", "HTTP Server HTTPServer URLs E2E"),
            ("2GB 4x 9f5a", "2 GB 2GB 4 x 4x 9f5a"),
            ("--dry-run a_b- c", "dry run dry-run a b a_b c"),
            ("base64Encode src/lex.rs", "base64 Encode base64Encode src lex rs"),
            ("cafe\u{301} ошибкаПарсера", "cafe\u{301} ошибка Парсера ошибкаПарсера"),
            ("用SQL日志。好", "用 SQL 日 志 日志 好"),
        ] {
            let cut: Vec<_> = tokens(text).into_iter().map(|token| &text[token.bytes]).collect();
            assert_eq!(cut.join(" "), expected);
        }
    }
}
