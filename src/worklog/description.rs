//! Turns a description into one harmless line of Markdown.

use anyhow::{Result, ensure};

use crate::text::is_invisible;

const MAX_CHARACTERS: usize = 2000;

/// One line, with no control characters and no leading bullet or box.
pub fn clean(description: &str) -> Result<String> {
    ensure!(
        description.chars().nth(MAX_CHARACTERS).is_none(),
        "the description is over 2,000 characters; shorten it to one sentence"
    );
    let visible = description.replace(|c: char| !c.is_whitespace() && c.is_control() || is_invisible(c), "");
    let words: Vec<_> = visible.split_whitespace().collect();
    let mut rest = words.as_slice();
    loop {
        rest = match rest {
            ["-" | "*" | "+" | "•" | "[x]" | "[X]" | "[]" | "[/]", rest @ ..] | ["[", "]", rest @ ..] => {
                rest
            }
            // Without a box, "3." may be the sentence's own first word.
            [number, "[x]" | "[X]", rest @ ..] | [number, "[", "]", rest @ ..] if is_numbering(number) => {
                rest
            }
            _ => return Ok(rest.join(" ")),
        };
    }
}

fn is_numbering(word: &str) -> bool {
    word.strip_suffix(['.', ')']).is_some_and(|digits| digits.parse::<u32>().is_ok())
}

/// Backslash-escapes whatever would open a comment, a fence or an HTML element. It renders as it was given.
pub fn escape(line: &str) -> String {
    let mut escaped = String::with_capacity(line.len());
    let mut rest = line;
    while let Some(first) = rest.chars().next() {
        let after = &rest[first.len_utf8()..];
        let run = || rest.len() - rest.trim_start_matches(first).len();
        let (length, literal) = match first {
            '\\' if after.starts_with(|c: char| c.is_ascii_punctuation()) => (2, false),
            '`' => code_span(rest, run()).map_or((run(), run() >= 3), |length| (length, false)),
            '~' => (run(), run() >= 3),
            '%' => (1, escaped.ends_with('%')),
            // `<\!--` and not `\<!--`, which tools that only search for the opener would still find.
            '!' => (1, escaped.ends_with('<')),
            '<' => (1, opens_element(after)),
            _ => (first.len_utf8(), false),
        };
        for c in rest[..length].chars() {
            if literal {
                escaped.push('\\');
            }
            escaped.push(c);
        }
        rest = &rest[length..];
    }
    escaped
}

/// The length of the code span that `text` opens with `ticks` backticks, if it closes.
fn code_span(text: &str, ticks: usize) -> Option<usize> {
    let mut end = ticks;
    loop {
        let start = end + text[end..].find('`')?;
        end = text.len() - text[start..].trim_start_matches('`').len();
        if end - start == ticks {
            return Some(end);
        }
    }
}

fn opens_element(after_bracket: &str) -> bool {
    let is_link = after_bracket.split_once('>').is_some_and(|(target, _)| {
        let name_end = target.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "._+-".contains(c));
        !target.contains([' ', '<', '`']) && (name_end.starts_with("://") || name_end.starts_with('@'))
    });
    !is_link && after_bracket.starts_with(|c: char| c.is_ascii_alphabetic() || c == '/' || c == '?')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markers_go_and_words_stay() {
        for (given, wanted) in [
            ("- [x] - [ ] Paid", "Paid"),
            ("2) [ ] Paid", "Paid"),
            ("•\u{a0}Paid\u{2028}twice\u{202e}", "Paid twice"),
            ("3. Quartal geplant", "3. Quartal geplant"),
            ("-5 degrees handled", "-5 degrees handled"),
            ("[x](https://example.com) linked", "[x](https://example.com) linked"),
            ("*", ""),
        ] {
            assert_eq!(clean(given).unwrap(), wanted);
        }
    }

    #[test]
    fn the_limit_counts_characters() {
        assert!(clean(&"я".repeat(2000)).is_ok());
        assert!(clean(&"a".repeat(2001)).is_err());
    }

    #[test]
    fn only_openers_are_escaped() {
        for (given, wanted) in [
            ("Hid <!-- it", r"Hid <\!-- it"),
            ("Up 5%%%", r"Up 5%\%\%"),
            ("Used Vec<String> and </div>", r"Used Vec\<String> and \</div>"),
            (r"Typed \\<b>", r"Typed \\\<b>"),
            ("```sh", r"\`\`\`sh"),
            ("~~~", r"\~\~\~"),
            ("One ` then <b>", r"One ` then \<b>"),
        ] {
            assert_eq!(escape(given), wanted);
        }
        for kept in
            ["`Vec<T>` and `%%`", "a < b, 5% ~~less~~!", "<https://example.com> <dev@example.com>", r"\<b>"]
        {
            assert_eq!(escape(kept), kept);
        }
    }
}
