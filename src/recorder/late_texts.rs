//! Keeps a forgotten word from coming back when a record of version 0.2 or 0.3 is filled in.
//!
//! Those versions kept only a part of a turn, and no body of a commit. So `forget` may have spared a record whose other
//! parts hold the word, which itself is stored nowhere. A record from before a `forget` is therefore left as it is,
//! unless an import can tell the word: it is one of the words of a forgotten turn or command, which a transcript still has,
//! and it is in none that was spared. Then only the texts with such a word are withheld.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use aho_corasick::AhoCorasick;
use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use jiff::civil::Date;

use super::Recorder;
use super::prepare::SeenSteps;
use super::turns::{TOLERANCE_MS, wording};
use crate::checks;
use crate::event::details::{AgentRun, GitCommit};
use crate::event::{Act, Change, Event, Kind, Outline, SeenCommand, Sighting, Step};
use crate::privacy::secrets;
use crate::store::forgotten::{Forgotten, WasForgotten, WordMark, text_key};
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
    /// The marks for which no transcript has told what was forgotten.
    unexplained: Vec<WordMark>,
    /// Those of all marks, by which a forgotten command is known where a transcript quotes it.
    keys: HashSet<u64>,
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
            let Sighting { turn, prompt, steps, commands, .. } = &**sighting;
            let texts = steps.iter().flat_map(Step::words).chain(commands.iter().map(|it| it.event.text()));
            texts.chain([turn.text()]).for_each(|text| suspects.add_quoted_words(text));
            // A turn that went with its period or its project tells nothing of any word.
            let is_marked = self.gate.forgotten.may_know_text_of(turn);
            let is_in_range = is_marked && self.was_in_forgotten_range(turn);
            if is_marked && !is_in_range && turn.text.is_some() && self.was_turn_forgotten(turn, prompt) {
                suspects.forgotten_turns.insert(turn.id.clone());
            }
            if suspects.forgotten_turns.contains(&turn.id) {
                suspects.add_words_of(turn, steps);
            } else if !is_in_range {
                commands.iter().for_each(|command| self.note_forgotten_command(command, &mut suspects));
                continue;
            }
            let times = steps.iter().map(Step::millis).chain(commands.iter().map(|it| it.event.millis()));
            let span = turn.millis()..=times.max().unwrap_or(turn.millis());
            let key = text_key(turn.text());
            suspects.unexplained.retain(|mark| !mark.keys.contains(&key) && !is_of_turn(mark, &span));
        }
        self.suspects = Some(suspects);
    }

    /// Version 0.3 could forget an agent's command without its turn, and kept only its id.
    fn note_forgotten_command(&mut self, command: &SeenCommand, suspects: &mut Suspects) {
        let SeenCommand { event, output, .. } = command;
        if self.was_command_forgotten(event, event.text()) && !self.was_in_forgotten_range(event) {
            let cause = output.as_ref().and_then(|output| checks::cause(output, &secrets::mask));
            suspects.add_words([event.text(), &cause.unwrap_or_default()]);
            let is_its_own = |mark: &WordMark| match &mark.times {
                Some(times) => *times == (event.millis()..=event.millis()),
                None => mark.keys.is_empty() && mark.day == day_of(event.time()),
            };
            suspects.unexplained.retain(|mark| !is_its_own(mark));
        }
    }

    fn was_in_forgotten_range(&mut self, event: &Event) -> bool {
        let (placed, labels) = self.with_labels(event);
        self.forgotten_moments(&placed, &labels)(event.time())
    }

    fn was_turn_forgotten(&mut self, turn: &Event, prompt: &str) -> bool {
        let (placed, labels) = self.with_labels(turn);
        self.gate.was_forgotten(&placed, &labels) == WasForgotten::Yes
            || self.was_request_forgotten(turn, prompt)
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
        let day = day_of(turn.time());
        seen.fills_in_nothing = suspects.unexplained.iter().any(|mark| mark.day == day);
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
        let unexplained = Forgotten::load(store).word_marks();
        let keys = unexplained.iter().flat_map(|mark| &mark.keys).copied().collect();
        Self { last_forget, earlier_turns, unexplained, keys, ..Self::default() }
    }

    fn add_words(&mut self, texts: impl IntoIterator<Item = impl AsRef<str>>) {
        for text in texts {
            self.words.extend(words_of(text.as_ref()));
            self.long_ones = None;
        }
    }

    /// Takes in each word, line or quotation that was a whole forgotten command, as a mistyped password is.
    fn add_quoted_words(&mut self, text: &str) {
        let words = text
            .split_whitespace()
            .flat_map(|word| [word, word.trim_matches(|c: char| !c.is_alphanumeric())]);
        let pieces = words.chain(text.lines()).chain(text.split(['`', '"', '\'']));
        self.add_words(Vec::from_iter(pieces.filter(|piece| self.keys.contains(&text_key(piece)))));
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
        self.add_words(texts);
    }

    /// `forget` would have taken an earlier turn or command that has the word. It does nothing until there are new words.
    fn clear_spared_words(&mut self, store: &Store) {
        if self.long_ones.is_some() {
            return;
        }
        let words = Vec::from_iter(self.words.iter().cloned());
        let finder = AhoCorasick::new(&words).expect("the words fit in memory");
        let days = self.earlier_turns.iter().filter_map(|&time| Timestamp::from_millisecond(time).ok());
        for day in BTreeSet::from_iter(days.map(day_of)) {
            let mut lines = Vec::from_iter(earlier_turns_of(store, day).into_values());
            // This version's commands name their turn. A day that cannot be read clears no word.
            let _ = store::events_holding(store.events_dir(), day, &[r#"command""#], |event| {
                let is_earlier =
                    event.time() <= self.last_forget && event.details::<AgentRun>().turn.is_none();
                lines.extend(is_earlier.then(|| event.text().into()));
            });
            for line in lines {
                let line = fold_unaccented(&String::from_utf8_lossy(&line));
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

/// Whether a mark is that of the request of a turn with this span, or of a commit or command of its agent's. Those are
/// dated exactly. A typed command's mark spans a few seconds, and a request's at least a minute.
fn is_of_turn(mark: &WordMark, span: &RangeInclusive<i64>) -> bool {
    mark.times.as_ref().is_some_and(|times| match times.end() - times.start() {
        0 => span.contains(times.start()),
        width => width >= TOLERANCE_MS && times.contains(span.start()),
    })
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
