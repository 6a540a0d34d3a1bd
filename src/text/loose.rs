//! Finding a word however it was typed: with or without accents, and as `blue-bird`, `blue_bird` or `blueBird`.

use std::sync::OnceLock;

use regex::bytes::Regex;
use unicode_normalization::UnicodeNormalization;

use super::{fold, push_mapped};

const JOINTS: [char; 2] = ['-', '_'];

/// A folded word or phrase.
#[derive(Clone)]
pub struct LooseWord {
    folded: String,
    spellings: OnceLock<Option<Regex>>,
}

impl LooseWord {
    pub fn new(word: &str) -> Self {
        Self { folded: fold(word), spellings: OnceLock::new() }
    }

    pub fn as_str(&self) -> &str {
        &self.folded
    }

    /// As it is typed it may be part of a longer word. Any other spelling must stand alone, or `año` would be in
    /// "another" and `a-b` in "table".
    pub fn is_in(&self, folded: &str) -> bool {
        let bare = unaccented(folded);
        let stands_alone = |found: regex::bytes::Match| {
            !bare[..found.start()].ends_with(char::is_alphanumeric)
                && !bare[found.end()..].starts_with(char::is_alphanumeric)
        };
        let spellings = self.spellings.get_or_init(|| spellings(&unaccented(&self.folded)));
        folded.contains(&self.folded)
            || bare.contains(&self.folded)
            || spellings
                .as_ref()
                .is_some_and(|spellings| spellings.find_iter(bare.as_bytes()).any(stands_alone))
    }

    /// A pattern that is found in the [`unaccented`] JSON of any text that has all of `words`, if there is one.
    pub fn sure_part(words: &[Self]) -> Option<Regex> {
        let bare = Vec::from_iter(words.iter().map(|word| unaccented(&word.folded)));
        let runs = bare.iter().flat_map(|word| word.split(|character: char| !character.is_alphanumeric()));
        spellings(runs.max_by_key(|run| run.len()).filter(|run| !run.is_empty())?)
    }
}

/// Between two letters there may be a joint or none, and a space stands for any run of spaces.
fn spellings(bare: &str) -> Option<Regex> {
    let characters = Vec::from_iter(bare.chars());
    let is_letter = |at: usize| characters.get(at).is_some_and(|it| it.is_alphanumeric());
    let piece = |(at, &character): (usize, &char)| match character {
        ' ' => r"(?:\s|\\[nrt])+".to_owned(),
        _ if JOINTS.contains(&character) && is_letter(at.wrapping_sub(1)) && is_letter(at + 1) => {
            "[-_]?".to_owned()
        }
        _ if is_letter(at) && is_letter(at + 1) => format!("{character}[-_]?"),
        _ => regex::escape(&character.to_string()),
    };
    Regex::new(&String::from_iter(characters.iter().enumerate().map(piece))).ok()
}

/// A folded text without the accents that people leave out when they type, and with plain letters for wide ones.
pub fn unaccented(folded: &str) -> String {
    let mut bare = String::with_capacity(folded.len());
    push_mapped(&mut bare, folded, |bare, letters| {
        let mut is_after_i = false;
        let is_kept = |&character: &char| {
            // The breve of `й` makes another letter, which the Russian stemmer needs.
            let is_accent = matches!(character, '\u{300}'..='\u{36f}') && !is_after_i;
            is_after_i = character == 'и';
            !is_accent
        };
        bare.extend(letters.nfkd().filter(is_kept).nfc());
    });
    bare
}

/// [`fold`] and [`unaccented`] in one pass, for a whole day file.
pub fn fold_unaccented(text: &str) -> String {
    let mut bare = String::with_capacity(text.len());
    push_mapped(&mut bare, text, |bare, letters| {
        // Dashes and curly quotes are most of what is not ASCII, and neither changes them.
        if letters
            .chars()
            .all(|it| it.is_ascii() || matches!(it, '\u{2012}'..='\u{2015}' | '\u{2018}'..='\u{2022}'))
        {
            bare.push_str(letters);
        } else {
            bare.push_str(&unaccented(&fold(letters)));
        }
    });
    bare.make_ascii_lowercase();
    bare
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_spelling_counts_only_as_a_whole_word() {
        for (word, text, is_found) in [
            ("iptal", "İptal edildi", true),
            ("İptal", "IPTAL", true),
            ("cafe", "Les cafés", true),
            ("josé@x.org", "to jose@x.org.", true),
            ("abc", "ＡＢＣ", true),
            ("blue-bird", "the blueBird_x", true),
            ("bluebird", "blue_bird", true),
            ("old café", "old\n  cafe", true),
            ("año", "another", false),
            ("a-b", "table", false),
            ("--force", "force", false),
        ] {
            let word = LooseWord::new(word);
            assert_eq!(word.is_in(&fold(text)), is_found, "{text}");
            let part = LooseWord::sure_part(&[word]).unwrap();
            assert!(!is_found || part.is_match(fold_unaccented(text).as_bytes()), "{text}");
        }
    }
}
