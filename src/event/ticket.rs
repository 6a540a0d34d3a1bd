//! The tickets that a branch or a text names.
//!
//! `UTF-8` has the shape of `PAR-41`, so the shape alone is not enough. A key is a ticket where it is *set apart*:
//! in a branch's name, at the start of a text, or in brackets. Anywhere else it is one only if its *series*, such
//! as `PAR`, has been set apart somewhere. `query::tickets` asks the history about that.

use std::ops::Range;

use anyhow::Result;
use regex::Regex;

use crate::config::Pattern;
use crate::text::is_among;

const DEFAULT_PATTERN: &str = "[A-Z][A-Z0-9]+-[0-9]+";
/// Standards and products that people write like a ticket, also at the start of a text.
const STANDARDS: &str = "AES ARM CRC CVE CWE ECMA GPT HTTP IEEE ISO MD PEP RFC RSA SHA TLS UCS UTF X86";
/// Short words that a version or a count follows in a branch's name, as in `chore/node-18`.
const NUMBERED_WORDS: &str =
    "BUG DAY ERROR FIX IOS ISSUE JAVA JDK MACOS NEXT NODE PAGE PART PHASE PR REACT STEP TOP WEEK WIN WIP";
/// A longer series in lower case is more likely a word, as in `release-24`.
const LONGEST_LOWER_CASE_SERIES: usize = 5;

/// Something with the shape of a ticket.
#[derive(Clone, Debug, PartialEq)]
pub struct TicketKey {
    pub name: String,
    /// Whether it is a ticket whatever else is known.
    pub is_set_apart: bool,
}

impl TicketKey {
    /// `PAR-` of `PAR-41`.
    pub fn series(&self) -> String {
        series_of(&self.name).to_ascii_uppercase()
    }
}

pub struct TicketPattern {
    regex: Regex,
    /// The user's own pattern, in upper case.
    written: Option<String>,
}

impl TicketPattern {
    /// Takes the setting `ticketPattern`.
    pub fn new(setting: Option<&str>) -> Result<Self> {
        let regex = Pattern::compile_ticket(setting.unwrap_or(DEFAULT_PATTERN))?;
        Ok(Self { regex, written: setting.map(str::to_ascii_uppercase) })
    }

    pub fn in_text(&self, text: &str) -> Vec<TicketKey> {
        let is_set_apart = |key: Range<usize>| {
            let before = &text[..key.start];
            before.trim().is_empty()
                || before.ends_with(['(', '[']) && text[key.end..].starts_with([')', ']'])
        };
        self.keys(text, is_set_apart, |_| false)
    }

    /// Trackers such as Linear suggest names in lower case, like `sam/eng-412-retry`.
    pub fn in_branch(&self, branch: &str) -> Vec<TicketKey> {
        let is_suggested = |key: Range<usize>| {
            let (before, after) = (&branch[..key.start], &branch[key.end..]);
            let has_words = after.strip_prefix('-').is_some_and(|rest| rest.starts_with(char::is_alphabetic));
            let (letters, number) = branch[key].rsplit_once('-').unwrap_or_default();
            (before.ends_with('/') && after.is_empty()
                || (before.is_empty() || before.ends_with('/')) && has_words)
                && letters.len() <= LONGEST_LOWER_CASE_SERIES
                && number.len() > 1
                && !is_among(NUMBERED_WORDS, letters)
        };
        self.keys(branch, |_| true, is_suggested)
    }

    /// The keys as they are written, and then those in lower case. For each sort, a test says which are set apart.
    fn keys(
        &self,
        text: &str,
        is_set_apart: impl Fn(Range<usize>) -> bool,
        is_set_apart_in_lower_case: impl Fn(Range<usize>) -> bool,
    ) -> Vec<TicketKey> {
        let mut keys: Vec<TicketKey> = Vec::new();
        for found in self.regex.find_iter(text) {
            keys.extend(self.key(found.as_str(), is_set_apart(found.range())));
        }
        for found in self.regex.find_iter(&text.to_ascii_uppercase()) {
            if !keys.iter().any(|key| key.name.eq_ignore_ascii_case(found.as_str())) {
                keys.extend(self.key(found.as_str(), is_set_apart_in_lower_case(found.range())));
            }
        }
        keys
    }

    /// A series that the user's pattern spells out, as `(PAR|ISO)-\d+` does, is a ticket's wherever it stands.
    fn key(&self, name: &str, is_set_apart: bool) -> Option<TicketKey> {
        let letters = series_of(name).trim_end_matches('-').to_ascii_uppercase();
        let is_spelt_out = self.written.as_ref().is_some_and(|pattern| pattern.contains(&letters));
        if name.is_empty() || is_among(STANDARDS, &letters) && !is_spelt_out {
            return None;
        }
        Some(TicketKey { name: name.to_owned(), is_set_apart: is_set_apart || is_spelt_out })
    }
}

fn series_of(key: &str) -> &str {
    key.trim_end_matches(|c: char| c.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A key that needs its series to be known gets a question mark.
    fn shown(keys: Vec<TicketKey>) -> String {
        let mark = |key: TicketKey| if key.is_set_apart { key.name } else { key.name + "?" };
        Vec::from_iter(keys.into_iter().map(mark)).join(" ")
    }

    #[test]
    fn a_text_sets_a_ticket_apart_at_its_start_or_in_brackets() {
        let pattern = TicketPattern::new(None).unwrap();
        for (text, keys) in [
            ("PAR-41 review, like ENG-7", "PAR-41 ENG-7?"),
            ("Lex é (PAR-41) [ENG-7]", "PAR-41 ENG-7"),
            ("UTF-8 handling for PAR-41 (SHA-256)", "PAR-41?"),
            ("step-2 from acme/par-41-raw", "STEP-2? PAR-41?"),
        ] {
            assert_eq!(shown(pattern.in_text(text)), keys, "{text}");
        }
    }

    #[test]
    fn a_branch_names_a_ticket_in_either_case() {
        let pattern = TicketPattern::new(None).unwrap();
        for (branch, keys) in [
            ("feat/raw-PAR-4", "PAR-4"),
            ("sam/eng-412-x", "ENG-412"),
            ("sam/eng-412", "ENG-412"),
            ("ops-77-rotate", "OPS-77"),
            ("sam/eng-4-x", "ENG-4?"),
            ("chore/node-18", "NODE-18?"),
            ("sam/release-24-notes", "RELEASE-24?"),
            ("sam/demo-2026-09", "DEMO-2026?"),
            ("fix/UTF-16-input", ""),
        ] {
            assert_eq!(shown(pattern.in_branch(branch)), keys, "{branch}");
        }
    }

    #[test]
    fn a_series_that_the_setting_spells_out_counts_anywhere() {
        for (setting, keys) in [(r"(ISO|PAR)-\d+", "ISO-9"), (r"#\d+", "#12"), (r"[A-Z]+-\d+", "ENG-7?")] {
            let pattern = TicketPattern::new(Some(setting)).unwrap();
            assert_eq!(shown(pattern.in_text("Close ISO-9, ENG-7 and #12")), keys, "{setting}");
        }
    }
}
