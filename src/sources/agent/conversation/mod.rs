//! One session's facts, folded into turns and commands.

mod prompts;
mod work;

use jiff::Timestamp;

use super::draft::{Draft, Mark, Origin, hash};
use super::plan::Plan;
use crate::clients::{Fact, Progress, Scene};
use crate::config::Config;
use crate::event::details::Ending;
use crate::event::{Change, Event};
use crate::privacy::Gate;
use crate::sources::import::is_plausible;

/// A turn takes a few kilobytes.
const MAX_EVENTS: usize = 2000;
/// How many messages typed into one turn are followed back to it.
const MAX_INTERJECTIONS: usize = 20;

/// What the user's settings say about recording an agent.
#[derive(Clone, Copy)]
pub struct Rules<'a> {
    pub(super) gate: &'a Gate,
    keeps_failure_output: bool,
}

impl<'a> Rules<'a> {
    pub fn new(gate: &'a Gate, config: &Config) -> Self {
        Self { gate, keeps_failure_output: config.settings.keep_failure_output }
    }
}

pub struct Conversation<'a> {
    pub scene: Scene,
    /// Requests that could not be dated.
    pub undated: usize,
    agent: String,
    rules: Rules<'a>,
    /// In the order in which they were asked.
    turns: Vec<Draft>,
    /// The turn that the transcript has come to. Those after it are known only from hooks so far.
    reading: Option<usize>,
    plan: Plan,
    commands: Vec<Event>,
    /// The hashes of the latest commands that failed.
    failed: Vec<u64>,
    /// The latest folder that was asked about, and whether it is excluded.
    checked_folder: (String, bool),
}

/// What a conversation hands on to the session's next hook.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Thread {
    pub marks: Vec<Mark>,
    todo_numbers: Vec<String>,
    failed: Vec<u64>,
    /// Whether the latest turn had neither a reply nor another end.
    pub is_open: bool,
}

impl<'a> Conversation<'a> {
    pub fn new(agent: &str, rules: Rules<'a>, scene: Scene) -> Self {
        Self {
            scene,
            undated: 0,
            agent: agent.to_owned(),
            rules,
            turns: Vec::new(),
            reading: None,
            plan: Plan::default(),
            commands: Vec::new(),
            failed: Vec::new(),
            checked_folder: (String::new(), false),
        }
    }

    /// Goes on with the turns of an earlier hook. Their words come from the history, never from the transcript,
    /// so what was forgotten meanwhile is not carried on.
    pub(super) fn resume(&mut self, thread: Thread, stored: impl Fn(&Mark) -> Option<Event>) {
        self.failed = thread.failed;
        for mark in thread.marks {
            let origin = stored(&mark).map_or(Origin::Missing, Origin::Stored);
            self.turns.push(Draft::new(mark, origin));
        }
        self.reading = self.turns.iter().rposition(|draft| draft.mark.in_transcript);
        let latest = self.reading.map(|index| &self.turns[index]).or(self.turns.last());
        self.scene.branch = latest.and_then(Draft::branch).unwrap_or_default();
        self.plan = Plan::resumed(latest.and_then(|draft| draft.turn.todos.clone()), &thread.todo_numbers);
    }

    /// Adds a fact of the transcript.
    pub(super) fn read(&mut self, fact: Fact) {
        let time = self.scene.time.filter(|&time| is_plausible(time));
        match (fact, time) {
            (Fact::Prompt(prompt), _) => self.read_prompt(&prompt, time),
            (Fact::Retraction, _) => self.drop_tentative(),
            (Fact::Ended(Ending::Answered), Some(time)) if !self.may_have_replied(time) => {}
            (fact, Some(time)) => {
                if self.reading.is_none() && self.turns.is_empty() {
                    self.read_prompt(&Default::default(), Some(time));
                }
                self.add(self.reading, fact, time);
            }
            (_, None) => {}
        }
    }

    /// Adds what a hook tells of the agent's work, to the turn that it belongs to and no other.
    pub(super) fn report(&mut self, progress: &Progress, exchange: &str, now: Timestamp) {
        let reply = progress
            .facts
            .iter()
            .find_map(|fact| if let Fact::Said(reply) = fact { Some(reply) } else { None });
        if !self.is_latest_prompt(progress, reply.map(String::as_str)) {
            self.announce(&progress.prompt, exchange, now);
        }
        let target = self.turn_of(exchange, progress.is_continued);
        for fact in progress.facts.iter().cloned() {
            // Gemini CLI gives its hooks all that was said in the turn, and its transcript the reply alone.
            let known = target.and_then(|index| self.turns[index].turn.outcome.as_deref());
            if !matches!(&fact, Fact::Said(said) if known.is_some_and(|known| said.trim_end().ends_with(known)))
            {
                self.add(target, fact, now);
            }
        }
    }

    /// The session is over, so its latest turn is too.
    pub(super) fn close(&mut self, failure: Option<Ending>) {
        self.drop_tentative();
        let Some(index) = self.turns.len().checked_sub(1) else { return };
        let ending = if self.turns[index].is_open() {
            failure.unwrap_or(Ending::Interrupted)
        } else {
            Ending::Answered
        };
        self.end(index, ending);
    }

    /// Whether the turn that is being read may yet come to nothing, so that its line must be read again.
    pub(super) fn is_undecided(&self) -> bool {
        self.being_read().is_some_and(|draft| draft.is_tentative)
    }

    pub(super) fn has_read_latest_turn(&self) -> bool {
        self.turns.last().is_some_and(|latest| latest.mark.in_transcript)
    }

    /// Whether it holds as much as should be in memory at once.
    pub(super) fn is_full(&self) -> bool {
        self.turns.len() + self.commands.len() >= MAX_EVENTS
    }

    /// Takes out the commands, and the turns that no later line can change. Returns also how many turns must
    /// not be stored.
    pub fn take_finished(&mut self, is_complete: bool) -> (Vec<Change>, usize) {
        let finished = if is_complete {
            self.turns.len()
        } else {
            self.first_of_exchange(self.reading.unwrap_or_default())
        };
        self.reading = self.reading.and_then(|reading| reading.checked_sub(finished));
        let turns: Vec<_> = self.turns.drain(..finished).filter(|draft| !draft.is_tentative).collect();
        let barred = turns.iter().filter(|draft| matches!(draft.origin, Origin::Barred)).count();
        let turns = turns.into_iter().filter_map(|draft| draft.into_change(self.rules.gate));
        (turns.chain(self.commands.drain(..).map(Change::Seen)).collect(), barred)
    }

    /// Keeps at most `capacity` turns, and those that will end together with the first of them.
    pub(super) fn thread(&mut self, capacity: usize) -> Thread {
        self.drop_tentative();
        let first = self.reading.unwrap_or_default().max(self.turns.len().saturating_sub(capacity));
        let first = self.first_of_exchange(first);
        Thread {
            marks: self.turns[first..].iter().map(|draft| draft.mark.clone()).collect(),
            todo_numbers: self.plan.numbers(),
            failed: self.failed.clone(),
            is_open: self.turns.last().is_some_and(Draft::is_open),
        }
    }

    /// The earliest turn that will end together with this one.
    fn first_of_exchange(&self, turn: usize) -> usize {
        let is_joined = |&index: &usize| self.turns[index].mark.interjects && self.turns[index - 1].is_open();
        turn - (1..=turn).rev().take(MAX_INTERJECTIONS).take_while(is_joined).count()
    }

    /// A transcript marks an end after much that is no reply, such as compaction. A reply in a pause is not seen.
    fn may_have_replied(&self, time: Timestamp) -> bool {
        self.being_read()
            .is_some_and(|draft| draft.turn.outcome.is_some() || !self.rules.gate.was_recording(time))
    }

    fn being_read(&self) -> Option<&Draft> {
        self.turns.get(self.reading?)
    }

    /// Without an id to go by, only a turn that is still unanswered can be meant: after any other, the
    /// request was lost.
    fn turn_of(&self, exchange: &str, is_continued: bool) -> Option<usize> {
        let exchange = hash(exchange);
        let by_id =
            self.turns.iter().rposition(|draft| exchange.is_some() && draft.mark.exchange == exchange);
        by_id.or_else(|| {
            let latest = self.turns.last()?;
            let may_be_meant = exchange.is_none() || latest.mark.exchange.is_none();
            (may_be_meant && (latest.turn.ended.is_none() || is_continued)).then(|| self.turns.len() - 1)
        })
    }
}
