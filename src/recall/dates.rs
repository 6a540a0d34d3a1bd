//! The days that a question names, as in "what broke last week" or "the outage in March 2026".

use std::ops::Range as Bytes;

use crate::query::{Clock, Range};
use crate::text::is_among;

const MOST_WORDS: usize = 3;
/// A single word such as "may", "sun" or "2048" is a date only after one of these.
const PREPOSITIONS: &str = "in on during from of";
const UNMISTAKABLE: &str = "today yesterday";

pub struct NamedDays {
    pub range: Range,
    /// Where the question names them.
    pub bytes: Bytes<usize>,
}

/// Each naming of days in a question, taken as long as it can be.
pub fn named_in(question: &str, clock: &Clock) -> Vec<NamedDays> {
    let words: Vec<&str> = question
        .split_whitespace()
        .map(|word| word.trim_matches(|character: char| !character.is_alphanumeric()))
        .collect();
    let offset_of = |word: &str| word.as_ptr().addr() - question.as_ptr().addr();
    let mut named = Vec::new();
    let mut first = 0;
    while first < words.len() {
        let lasts = (first..words.len().min(first + MOST_WORDS)).rev();
        let mut lasts = lasts.filter(|&last| last > first || may_stand_alone(&words[..=first]));
        let longest = lasts.find_map(|last| Some((last, clock.period(&words[first..=last].join(" ")).ok()?)));
        if let Some((last, range)) = longest {
            named.push(NamedDays {
                range,
                bytes: offset_of(words[first])..offset_of(words[last]) + words[last].len(),
            });
            first = last;
        }
        first += 1;
    }
    named
}

/// Whether the last of `words` can be taken for a date.
fn may_stand_alone(words: &[&str]) -> bool {
    match words {
        [.., word] if word.contains('-') || is_among(UNMISTAKABLE, word) => true,
        [.., before, _] => is_among(PREPOSITIONS, before),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn days_are_found_among_other_words() {
        let clock = Clock { now: "2026-09-14T09:00Z".parse().unwrap(), zone: jiff::tz::TimeZone::UTC };
        for (question, expected) in [
            ("what broke last week?", Some(("last week", "2026-09-07..2026-09-13"))),
            ("the outage on 8th May, 2025", Some(("8th May, 2025", "2025-05-08"))),
            ("the plan of December 3", Some(("December 3", "2025-12-03"))),
            ("invoices in March 2026", Some(("March 2026", "2026-03"))),
            ("2026-09-08 deploy", Some(("2026-09-08", "2026-09-08"))),
            ("what broke last week, before 3 May 2025?", Some(("3 May 2025", "2025-05-03"))),
            ("why may the 2048 byte buffer overflow", None),
        ] {
            let found = named_in(question, &clock).pop().map(|days| (&question[days.bytes], days.range));
            assert_eq!(found, expected.map(|(words, period)| (words, clock.period(period).unwrap())));
        }
    }
}
