//! Keeps a forgotten word from coming back when a turn of version 0.2 or 0.3 is filled in from its transcript.
//!
//! Those versions kept only a part of a turn, so `forget` may have spared one whose other parts hold the word. The
//! word itself is not stored. But it is one of the words of a forgotten turn, which the transcript still has, and it
//! is in nothing that `forget` spared. A late text that has any such word is withheld.

use std::collections::BTreeSet;

use aho_corasick::AhoCorasick;
use foldhash::HashSet;
use jiff::Timestamp;
use jiff::civil::Date;

use super::pairing::TOLERANCE_MS;
use super::{SeenSteps, wording};
use crate::event::details::AgentRun;
use crate::event::{Act, Change, Event, Kind, Outline, Sighting, Step};
use crate::recorder::Recorder;
use crate::store::forgotten::{Forgotten, WasForgotten};
use crate::store::{self, Store, day_of};
use crate::text::fold_unaccented;
use crate::text::tokens::{STOP_WORDS, tokens};

/// A shorter word is part of too many others, and counts only where it stands by itself.
const LEAST_LETTERS_OF_PART: usize = 5;

#[derive(Default)]
pub struct Suspects {
    /// The days of all turns that were seen, and the ids of those that were forgotten for their words.
    days: BTreeSet<Date>,
    forgotten_turns: HashSet<String>,
    /// What the earlier versions stored of those, as folded words.
    words: BTreeSet<String>,
    /// How many days and words there were when the fields below were worked out.
    settled_at: (usize, usize),
    /// Those of the words that are in nothing stored, and what finds the long ones among them inside other words.
    left: HashSet<String>,
    long_ones: Option<AhoCorasick>,
    last_forget: Timestamp,
    /// The times of the stored turns that have no steps, in milliseconds.
    earlier_turns: BTreeSet<i64>,
}

impl Recorder {
    /// Takes note of the forgotten turns among `changes`.
    pub(in crate::recorder) fn note_forgotten_turns(&mut self, changes: &[Change]) {
        for change in changes {
            let Change::Turn(sighting) = change else { continue };
            let Sighting { turn, prompt, steps, .. } = &**sighting;
            self.suspects.days.insert(day_of(turn.time()));
            if turn.text.is_some() && self.was_forgotten_for_words(turn, prompt) {
                self.suspects.forgotten_turns.insert(turn.id.clone());
            }
            if self.suspects.forgotten_turns.contains(&turn.id) {
                self.suspects.add_words_of(turn, steps);
            }
        }
    }

    /// A turn that went with its period or its project tells nothing of any word.
    fn was_forgotten_for_words(&mut self, turn: &Event, prompt: &str) -> bool {
        if !self.gate.may_have_forgotten_text_of(turn) {
            return false;
        }
        let mut placed = turn.clone();
        self.projects.classify(&mut placed, false);
        let labels = self.projects.earlier_labels(&placed);
        let is_in_range = self.forgotten_moments(&placed, &labels)(turn.time());
        !is_in_range
            && (self.gate.was_forgotten(&placed, &labels) == WasForgotten::Yes
                || self.was_request_forgotten(turn, prompt))
    }
}

impl Suspects {
    fn add_words_of(&mut self, turn: &Event, steps: &[Step]) {
        let reply = steps.iter().rfind(|step| step.by.is_none() && matches!(step.act, Act::Said { .. }));
        let mut texts = vec![
            wording::request(turn.text(), wording::EARLIER_REQUEST_BYTES),
            wording::earlier_reply(reply.and_then(|step| step.act.message()).unwrap_or_default()),
        ];
        let lists = steps
            .iter()
            .filter(|it| matches!(it.act, Act::Edited { .. } | Act::Todos { .. } | Act::Todo { .. }));
        texts.extend(lists.flat_map(Step::words).map(String::from));
        texts.extend([&turn.path, &turn.branch].into_iter().flatten().cloned());
        self.words.extend(texts.iter().flat_map(|text| words_of(text)));
    }

    /// Clears the words that stand in what agents said and did on those days, before `forget` last ran.
    pub fn settle(&mut self, store: &Store) {
        if self.words.is_empty() || self.settled_at == (self.days.len(), self.words.len()) {
            return;
        }
        self.settled_at = (self.days.len(), self.words.len());
        self.last_forget = Forgotten::last_run(store).unwrap_or(Timestamp::MAX);
        let words = Vec::from_iter(&self.words);
        let finder = AhoCorasick::new(&words).expect("the words fit in memory");
        let (mut cleared, mut turns, mut with_steps) = (HashSet::default(), BTreeSet::new(), BTreeSet::new());
        for &day in &self.days {
            // A day that cannot be read clears no word.
            let _ = store::lines_holding(store.events_dir(), day, &["\"agent_"], |line| {
                let Some(outline) = Outline::parse(line) else { return };
                if outline.millis() > self.last_forget.as_millisecond() {
                    return;
                }
                match outline.kind() {
                    Kind::AgentTurn => drop(turns.insert(outline.millis())),
                    Kind::AgentSteps => drop(with_steps.insert(outline.millis())),
                    _ => {}
                }
                let line = fold_unaccented(&String::from_utf8_lossy(line));
                cleared.extend(
                    finder.find_overlapping_iter(&line).map(|found| words[found.pattern().as_usize()]),
                );
            });
        }
        self.earlier_turns.extend(turns.difference(&with_steps));
        self.left = self.words.iter().filter(|word| !cleared.contains(word)).cloned().collect();
        for word in STOP_WORDS.split_whitespace() {
            self.left.remove(word);
        }
        let long_ones = self.left.iter().filter(|word| word.chars().count() >= LEAST_LETTERS_OF_PART);
        self.long_ones = Some(AhoCorasick::new(long_ones).expect("the words fit in memory"));
    }

    fn are_in(&self, text: &str) -> bool {
        words_of(text).any(|word| self.left.contains(&word))
            || self.long_ones.as_ref().is_some_and(|finder| finder.is_match(&fold_unaccented(text)))
    }

    /// A step for each moment at which the turn, one of its steps or one of its commands has a suspect word.
    pub fn withheld(&self, turn: &Event, seen: &SeenSteps, commands: &[Event]) -> Vec<Step> {
        let is_earlier_turn = |time: &Timestamp| {
            let time = time.as_millisecond();
            self.earlier_turns.range(time - TOLERANCE_MS..=time + TOLERANCE_MS).next().is_some()
        };
        if !seen.near.iter().chain([&turn.time()]).any(is_earlier_turn) {
            return Vec::new();
        }
        let outputs =
            Vec::from_iter(commands.iter().map(|it| it.details::<AgentRun>().cause.unwrap_or_default()));
        let of_commands =
            commands.iter().zip(&outputs).map(|(it, output)| (it.time(), vec![it.text(), output]));
        let of_steps = seen.steps.iter().map(|step| (step.time(), step.words()));
        [(turn.time(), vec![turn.text()])]
            .into_iter()
            .chain(of_steps)
            .chain(of_commands)
            .filter(|(time, _)| *time <= self.last_forget)
            .filter(|(_, texts)| texts.iter().any(|text| self.are_in(text)))
            .map(|(time, _)| Step::new(time, Act::Withheld))
            .collect()
    }
}

fn words_of(text: &str) -> impl Iterator<Item = String> {
    tokens(text).into_iter().map(|token| fold_unaccented(&text[token.bytes]))
}
