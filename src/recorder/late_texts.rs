//! Keeps a forgotten word from coming back when a record of version 0.2 or 0.3 is filled in.
//!
//! Those versions kept only a part of a turn, and no body of a commit. So `forget` may have spared a record whose other
//! parts hold the word, which itself is stored nowhere. A record from before a `forget` is therefore left as it is,
//! unless an import can tell the word: it is one of the words of a forgotten turn, which a transcript still has, and it
//! is in no turn that was spared. Then only the texts with such a word are withheld.

use std::collections::BTreeSet;

use aho_corasick::AhoCorasick;
use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use jiff::civil::Date;

use super::Recorder;
use super::prepare::SeenSteps;
use super::turns::{TOLERANCE_MS, wording};
use crate::event::details::{AgentRun, GitCommit};
use crate::event::{Act, Change, Event, Kind, Outline, Sighting, Step};
use crate::store::forgotten::{Forgotten, WasForgotten};
use crate::store::{self, Store, day_of};
use crate::text::fold_unaccented;
use crate::text::tokens::{STOP_WORDS, tokens};

/// A shorter word is part of too many others, and counts only where it stands by itself.
const LEAST_LETTERS_OF_PART: usize = 5;

/// What an import learns of the words that were forgotten.
#[derive(Default)]
pub struct Suspects {
    last_forget: Timestamp,
    /// The times of the turns from before that which are still to be filled in, in milliseconds.
    pub earlier_turns: BTreeSet<i64>,
    /// The days on which words were forgotten, and no forgotten turn has been found to tell which.
    unexplained_days: BTreeSet<Date>,
    forgotten_turns: HashSet<String>,
    /// Folded. `long_ones` finds the long ones inside other words.
    words: HashSet<String>,
    long_ones: Option<AhoCorasick>,
}

/// No transcript is read with the commits, so nothing tells the word.
pub(super) fn withhold_body(store: &Store, stored: &Event, filled: &mut Event) {
    let has_body =
        |event: &Event| event.kind() == Kind::GitCommit && event.details::<GitCommit>().body.is_some();
    if has_body(filled) && !has_body(stored) && Forgotten::has_run_since(store, stored.time()) {
        filled.set_details(&GitCommit { body: None, ..filled.details() });
    }
}

impl Recorder {
    pub(super) fn note_forgotten_turns(&mut self, changes: &[Change]) {
        let mut suspects = self.suspects.take().unwrap_or_default();
        for change in changes {
            let Change::Turn(sighting) = change else { continue };
            let Sighting { turn, prompt, steps, .. } = &**sighting;
            if turn.text.is_some() && self.was_forgotten_for_words(turn, prompt) {
                suspects.forgotten_turns.insert(turn.id.clone());
                suspects.unexplained_days.remove(&day_of(turn.time()));
            }
            if suspects.forgotten_turns.contains(&turn.id) {
                suspects.add_words_of(turn, steps);
            }
        }
        self.suspects = Some(suspects);
    }

    /// A turn that went with its period or its project tells nothing of any word.
    fn was_forgotten_for_words(&mut self, turn: &Event, prompt: &str) -> bool {
        if !self.gate.forgotten.may_know_text_of(turn) {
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

    /// Says in `seen` what must not be filled in, should the turn be one that an earlier version stored.
    pub(super) fn withhold_late_texts(&mut self, turn: &Event, seen: &mut SeenSteps, commands: &[Event]) {
        // A hook knows of no other session, and so leaves it to an import.
        let Some(suspects) = &mut self.suspects else {
            seen.fills_in_nothing = self.gate.has_forgotten_since(turn.time());
            return;
        };
        let time = turn.millis();
        if suspects.earlier_turns.range(time - TOLERANCE_MS..=time + TOLERANCE_MS).next().is_none() {
            return;
        }
        seen.fills_in_nothing = suspects.unexplained_days.contains(&day_of(turn.time()));
        suspects.clear_spared_words(&self.store);
        let outputs =
            Vec::from_iter(commands.iter().map(|it| it.details::<AgentRun>().cause.unwrap_or_default()));
        let of_commands =
            commands.iter().zip(&outputs).map(|(it, output)| (it.time(), vec![it.text(), output]));
        let of_steps = seen.steps.iter().map(|step| (step.time(), step.words()));
        let mut moments =
            Vec::from_iter(of_steps.chain(of_commands).chain([(turn.time(), vec![turn.text()])]));
        moments.retain(|(time, texts)| {
            *time <= suspects.last_forget && texts.iter().any(|it| suspects.are_in(it))
        });
        let withheld = Vec::from_iter(moments.iter().map(|(time, _)| Step::new(*time, Act::Withheld)));
        seen.steps.extend(withheld);
    }
}

impl Suspects {
    pub fn load(store: &Store) -> Self {
        let Some(last_forget) = Forgotten::last_run(store) else { return Self::default() };
        let days = store.own_days().unwrap_or_default().into_iter().filter(|&day| day <= day_of(last_forget));
        let times = days.flat_map(|day| earlier_turns_of(store, day).into_keys());
        let earlier_turns = times.filter(|&time| time <= last_forget.as_millisecond()).collect();
        let unexplained_days = Forgotten::load(store).days_of_words();
        Self { last_forget, earlier_turns, unexplained_days, ..Self::default() }
    }

    /// Takes in what the earlier versions stored of a forgotten turn.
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
        self.long_ones = None;
    }

    /// `forget` would have taken an earlier turn that has the word. It does nothing until there are new words.
    fn clear_spared_words(&mut self, store: &Store) {
        if self.long_ones.is_some() {
            return;
        }
        let words = Vec::from_iter(self.words.iter().cloned());
        let finder = AhoCorasick::new(&words).expect("the words fit in memory");
        let days = self.earlier_turns.iter().filter_map(|&time| Timestamp::from_millisecond(time).ok());
        for day in BTreeSet::from_iter(days.map(day_of)) {
            for line in earlier_turns_of(store, day).values() {
                let line = fold_unaccented(&String::from_utf8_lossy(line));
                for found in finder.find_overlapping_iter(&line) {
                    self.words.remove(&words[found.pattern().as_usize()]);
                }
            }
        }
        self.words.retain(|word| STOP_WORDS.split_whitespace().all(|common| common != word));
        let long_ones = self.words.iter().filter(|word| word.chars().count() >= LEAST_LETTERS_OF_PART);
        self.long_ones = Some(AhoCorasick::new(long_ones).expect("the words fit in memory"));
    }

    fn are_in(&self, text: &str) -> bool {
        words_of(text).any(|word| self.words.contains(&word))
            || self.long_ones.as_ref().is_some_and(|finder| finder.is_match(&fold_unaccented(text)))
    }
}

/// By its time, the line of each of a day's turns that has no step for its request, which this version always writes.
fn earlier_turns_of(store: &Store, day: Date) -> HashMap<i64, Vec<u8>> {
    const MARKS: [&str; 2] = [r#""agent_turn""#, r#""kind":"request""#];
    let (mut turns, mut filled) = (HashMap::default(), HashSet::default());
    // Nothing is filled in on a day that cannot be read.
    let _ = store::lines_holding(store.events_dir(), day, &MARKS, |line| {
        let Some(outline) = Outline::parse(line) else { return };
        match outline.kind() {
            Kind::AgentTurn => drop(turns.insert(outline.millis(), line.to_vec())),
            Kind::AgentSteps => drop(filled.insert(outline.millis())),
            _ => {}
        }
    });
    turns.retain(|time, _| !filled.contains(time));
    turns
}

fn words_of(text: &str) -> impl Iterator<Item = String> {
    tokens(text).into_iter().map(|token| fold_unaccented(&text[token.bytes]))
}
