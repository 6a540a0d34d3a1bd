//! A question, reduced to the words that name its subject and the terms that can stand for them.

use std::ops::Range as Bytes;

use anyhow::{Result, ensure};

use super::dates::{self, NamedDays};
use super::terms::{STOP_WORDS, Term, Token, TokenForm, is_unspaced, plain, tokens};
use crate::query::{Clock, Range};

const MAX_CHARACTERS: usize = 1000;
/// "Parse config file" also looks for `parseConfig`, `configFile` and `parseConfigFile`.
const MOST_JOINED_WORDS: usize = 4;
const JOINED_WEIGHT: f32 = 0.4;
/// Most Chinese words have two characters, so one alone says less than a pair.
const CHARACTER_WEIGHT: f32 = 0.4;

#[derive(Clone)]
pub struct Question {
    pub(super) words: Vec<AskedWord>,
    pub(super) clues: Vec<Clue>,
    /// The days that it names.
    pub(super) days: Vec<Range>,
}

/// A word that is no stop word.
#[derive(Clone)]
pub(super) struct AskedWord {
    pub plain: String,
    pub term: Term,
    bytes: Bytes<usize>,
}

/// A term to look for.
#[derive(Clone)]
pub(super) struct Clue {
    pub term: Term,
    /// How much a match counts, where a word as it was asked counts 1.
    pub weight: f32,
    /// The words that a text with this term can be said to have, and how surely, from 0 to 1.
    pub words: Vec<usize>,
    pub certainty: f32,
}

impl Clue {
    /// A term that may mean the word at `place`, with a likelihood from 0 to 1.
    pub fn in_place_of(place: usize, term: Term, likelihood: f32) -> Self {
        Self { term, weight: likelihood, words: vec![place], certainty: likelihood }
    }
}

impl Question {
    pub fn parse(text: &str, clock: &Clock) -> Result<Self> {
        const EXAMPLE: &str = "such as \"why did we switch to one log file?\"";

        ensure!(!text.trim().is_empty(), "the question is empty; ask one, {EXAMPLE}");
        ensure!(
            text.chars().nth(MAX_CHARACTERS).is_none(),
            "the question is longer than 1,000 characters; ask in a sentence or two"
        );
        let named = dates::named_in(text, clock);
        let question = Self::of(text, &named);
        ensure!(
            !question.words.is_empty() || question.days.is_empty(),
            "the question names days but no subject; the diary tells what was done on a day"
        );
        ensure!(
            !question.words.is_empty(),
            "the question has only common words; name what it is about, {EXAMPLE}"
        );
        Ok(question)
    }

    /// Whether a text is a sentence, as "why was it slow" is, and not words to be found as they are.
    pub fn is_sentence(text: &str) -> bool {
        let words = Vec::from_iter(text.split_whitespace());
        let opens_with_common_word = || Term::of(&plain(words[0])).is_none();
        text.trim_end().ends_with(['?', '？'])
            || (words.len() >= 3 && !text.contains('"') && opens_with_common_word())
    }

    /// The words that name days are clues, since a text may have them, but they are not the subject.
    fn of(text: &str, named: &[NamedDays]) -> Self {
        let days = named.iter().map(|named| named.range).collect();
        let mut question = Self { words: Vec::new(), clues: Vec::new(), days };
        let tokens = tokens(text);
        let stops = unspaced_stop_words(text);
        let is_stop = |token: &Token| stops.iter().any(|stop| stop.contains(&token.bytes.start));
        let is_date = |token: &Token| named.iter().any(|named| named.bytes.contains(&token.bytes.start));

        for token in tokens.iter().filter(|token| !token.form.is_compound()) {
            let plain = plain(&text[token.bytes.clone()]);
            if !is_stop(token)
                && !is_date(token)
                && let Some(term) = Term::of(&plain)
            {
                question.words.push(AskedWord { plain, term, bytes: token.bytes.clone() });
            }
        }
        for token in &tokens {
            let plain = plain(&text[token.bytes.clone()]);
            let words = question.words_in(&token.bytes);
            match token.form {
                _ if is_date(token) => question.add_clue(&plain, JOINED_WEIGHT, Vec::new()),
                _ if words.is_empty() => {}
                TokenForm::Character if question.has_neighbour(&token.bytes) => {
                    question.add_clue(&plain, CHARACTER_WEIGHT, Vec::new())
                }
                _ => question.add_clue(&plain, 1.0, words),
            }
        }
        question.add_joined_words(text, &tokens);
        question
    }

    fn add_joined_words(&mut self, text: &str, tokens: &[Token]) {
        let spaced: Vec<_> = tokens.iter().filter(|token| token.form == TokenForm::Word).collect();
        for length in 2..=MOST_JOINED_WORDS {
            for run in spaced.windows(length) {
                let words = self.words_in(&(run[0].bytes.start..run[length - 1].bytes.end));
                if !words.is_empty() {
                    let joined: String = run.iter().map(|token| plain(&text[token.bytes.clone()])).collect();
                    self.add_clue(&joined, JOINED_WEIGHT, words);
                }
            }
        }
    }

    /// A term counts once, however often it is asked.
    fn add_clue(&mut self, plain: &str, weight: f32, words: Vec<usize>) {
        let Some(term) = Term::of(plain) else { return };
        match self.clues.iter_mut().find(|known| known.term == term) {
            Some(known) => {
                known.weight = known.weight.max(weight);
                known.words.extend(words);
            }
            None => self.clues.push(Clue { term, weight, words, certainty: 1.0 }),
        }
    }

    fn words_in(&self, bytes: &Bytes<usize>) -> Vec<usize> {
        (0..self.words.len()).filter(|&word| bytes.contains(&self.words[word].bytes.start)).collect()
    }

    /// Whether a character touches another of the subject, so that their pair can stand for it.
    fn has_neighbour(&self, bytes: &Bytes<usize>) -> bool {
        let touches = |word: &AskedWord| word.bytes.end == bytes.start || word.bytes.start == bytes.end;
        self.words.iter().any(|word| word.plain.starts_with(is_unspaced) && touches(word))
    }
}

/// Where `text` has Chinese stop words, which no space sets apart.
fn unspaced_stop_words(text: &str) -> Vec<Bytes<usize>> {
    let stops = STOP_WORDS.split_whitespace().filter(|stop| stop.starts_with(is_unspaced));
    stops.flat_map(|stop| text.match_indices(stop)).map(|(at, stop)| at..at + stop.len()).collect()
}
