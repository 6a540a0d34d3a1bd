//! A pattern in the settings: text to find in any case, or `/regex/`.

use std::sync::OnceLock;

use regex::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};

use crate::text::{fold, is_invisible};

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(transparent)]
pub struct Pattern {
    written: String,
    #[serde(skip)]
    regex: OnceLock<Option<Regex>>,
}

impl Pattern {
    pub fn as_str(&self) -> &str {
        &self.written
    }

    /// The expression between the slashes. A trailing `i` is taken, since case is ignored anyway.
    fn expression(written: &str) -> Option<&str> {
        let rest = written.strip_prefix('/')?;
        rest.strip_suffix('/').or_else(|| rest.strip_suffix("/i")).filter(|expression| !expression.is_empty())
    }

    /// The regular expression that `written` stands for; `None` for plain text.
    pub(super) fn compile(written: &str) -> Result<Option<Regex>, regex::Error> {
        Self::expression(written)
            .map(|source| {
                RegexBuilder::new(&source.replace(is_unusual_space, " ")).case_insensitive(true).build()
            })
            .transpose()
    }

    /// A ticket pattern is always a regular expression, with or without slashes.
    pub fn compile_ticket(written: &str) -> Result<Regex, regex::Error> {
        Self::compile(written)?.map_or_else(|| Regex::new(written), Ok)
    }

    pub fn matches(&self, text: &str) -> bool {
        match self.regex.get_or_init(|| Self::compile(&self.written).ok().flatten()) {
            Some(regex) => regex.is_match(text) || regex.is_match(&with_plain_spaces(text)),
            None => fold(&with_plain_spaces(text)).contains(&fold(&with_plain_spaces(&self.written))),
        }
    }
}

/// Programs put no-break, thin and zero-width spaces in titles, where a person sees and types one plain space.
fn with_plain_spaces(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for character in text.chars() {
        let is_space = character.is_whitespace() || is_unusual_space(character);
        match is_space {
            true if plain.ends_with(' ') => {}
            true => plain.push(' '),
            false => plain.push(character),
        }
    }
    plain
}

fn is_unusual_space(character: char) -> bool {
    !character.is_ascii() && character.is_whitespace() || is_invisible(character)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_and_regex_both_ignore_case() {
        let matches =
            |pattern: &str, text| serde_json::from_value::<Pattern>(pattern.into()).unwrap().matches(text);
        assert!(matches("ПАРСЕР (v2)", "мой парсер (V2)"));
        assert!(matches(r"/^abc-\d+/", "ABC-12 review"));
        assert!(matches("Acme Bank", "Acme\u{a0}Bank") && matches("/acme\u{202f}bank/", "Acme \u{200b}Bank"));
        assert!(!matches("a.c", "abc"));
        assert!(matches("/usr/bin", "ls /usr/bin"));
    }
}
