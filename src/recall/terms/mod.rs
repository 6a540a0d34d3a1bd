//! Terms: what is left of a word once case, accents and its ending are gone. Texts and questions meet in them.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use frostem::{Algorithm, Stemmer};
use serde::{Deserialize, Serialize};

pub use crate::text::tokens::{STOP_WORDS, Token, TokenForm, is_unspaced, tokens};
use crate::text::{fold, hash, unaccented};

/// Each line has an English word, then its forms that no stemmer can guess. "Why did we choose" must find "chose".
pub const IRREGULAR_FORMS: &str = include_str!("irregular.txt");

/// Each line has English words that people use for one thing when they talk of their work.
const SYNONYMS: &str = include_str!("synonyms.txt");

/// Shorter words are too near to each other, and longer ones are keys or hashes.
const SPELLABLE_LETTERS: std::ops::RangeInclusive<usize> = 3..=40;

static IS_STOP_WORD: LazyLock<HashSet<&str>> = LazyLock::new(|| STOP_WORDS.split_whitespace().collect());
static BASE_FORMS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    let words = IRREGULAR_FORMS.lines().filter_map(|line| line.split_once(' '));
    words.flat_map(|(base, forms)| forms.split_whitespace().map(move |form| (form, base))).collect()
});

static SYNONYM_GROUPS: LazyLock<Vec<Vec<Term>>> = LazyLock::new(|| {
    SYNONYMS.lines().map(|line| line.split_whitespace().filter_map(Term::of).collect()).collect()
});

/// The hash of a stem.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Term(#[serde(with = "postcard::fixint::le")] pub u64);

impl Term {
    /// The term of a word that is [`plain`] already. A stop word has none.
    pub fn of(plain: &str) -> Option<Self> {
        // Chinese stop words are parts of other words too, so only a question leaves them out.
        if plain.starts_with(is_unspaced) {
            return Some(Self(hash(plain)));
        }
        if IS_STOP_WORD.contains(plain) {
            return None;
        }
        let is_cyrillic = plain.ends_with(|letter| matches!(letter, 'а'..='я'));
        let stemmer = Stemmer::new(if is_cyrillic { Algorithm::Russian } else { Algorithm::English });
        let stem = stemmer.stem(BASE_FORMS.get(plain).unwrap_or(&plain));
        Some(Self(hash(&stem)))
    }

    pub fn synonyms(self) -> BTreeSet<Self> {
        let groups = SYNONYM_GROUPS.iter().filter(|group| group.contains(&self));
        groups.flatten().copied().filter(|&other| other != self).collect()
    }
}

pub fn is_stop_word(word: &str) -> bool {
    IS_STOP_WORD.contains(plain(word).as_str())
}

/// A token in lower case, without joints or the accents that people leave out when they type.
pub fn plain(token: &str) -> String {
    let mut plain = fold(token);
    plain.retain(|character| character != '_' && character != '-');
    if plain.is_ascii() { plain } else { unaccented(&plain) }
}

/// Whether a word could be misspelt, or be what a misspelt one stands for.
pub fn is_spellable(word: &str) -> bool {
    SPELLABLE_LETTERS.contains(&word.chars().count())
        && word.chars().all(|letter| letter.is_alphabetic() && !is_unspaced(letter))
}

/// Finds the terms of tokens. It remembers them, since most words come again and stemming is the costly step.
#[derive(Default)]
pub struct Lexicon {
    terms: HashMap<Box<str>, Option<Term>>,
}

impl Lexicon {
    pub fn term(&mut self, token: &str) -> Option<Term> {
        if let Some(&known) = self.terms.get(token) {
            return known;
        }
        let term = Term::of(&plain(token));
        self.terms.insert(token.into(), term);
        term
    }

    /// The tokens of a text that are not stop words, each with its term.
    pub fn terms_of(&mut self, text: &str) -> Vec<(Token, Term)> {
        let with_term = |token: Token| self.term(&text[token.bytes.clone()]).map(|term| (token, term));
        tokens(text).into_iter().filter_map(with_term).collect()
    }

    /// Every token seen so far that has a term.
    pub fn tokens(&self) -> impl Iterator<Item = &str> {
        self.terms.iter().filter(|(_, term)| term.is_some()).map(|(token, _)| &**token)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn forms_of_a_word_share_a_term() {
        let mut lexicon = Lexicon::default();
        for (a, b) in [
            ("Switching", "switched"),
            ("chose", "choosing"),
            ("parse_config", "ParseConfig"),
            ("café", "CAFE"),
            ("ＡＰＩ", "api"),
            ("ошибкой", "Ошибки"),
            ("отчёт", "отчеты"),
        ] {
            assert!(lexicon.term(a).is_some(), "{a}");
            assert_eq!(lexicon.term(a), lexicon.term(b), "{a}");
        }
        assert_ne!(lexicon.term("log"), lexicon.term("logic"));
        assert_eq!(lexicon.term("Почему"), None);
    }
}
