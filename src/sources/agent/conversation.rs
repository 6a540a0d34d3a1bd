//! Splits a transcript's facts into turns. It never reads the history: the recorder knows what is stored.

use jiff::{SignedDuration, Timestamp};

use super::sightings::Sightings;
use super::thread::{Phase, Thread, TurnRef};
use crate::clients::{Back, Fact, Prompt, Scene, injected};
use crate::event::details::Ending;
use crate::event::{Act, Event, Kind, Time};
use crate::privacy::fingerprints::{self, hash};
use crate::sources::is_plausible;

/// Clients deliver some requests twice within this time.
pub(super) const ECHO: SignedDuration = SignedDuration::from_secs(10);
/// A shorter id is a counter, which another session has too.
const UNIQUE_ID_BYTES: usize = 20;

#[derive(Default)]
pub struct Conversation {
    pub scene: Scene,
    /// Requests that could not be dated.
    pub undated: usize,
    /// Whether the transcript is read from its middle, so that it is not known what a summary retells.
    pub(super) is_from_middle: bool,
    pub(super) thread: Thread,
    pub sightings: Sightings,
    /// The place in the thread of the turn that the transcript has come to.
    pub(super) current: Option<usize>,
    /// A turn that counts only if the agent responds. A notice may be ignored, and `/model` is for the client alone.
    /// Until that is decided, its line must be read again.
    pub(super) tentative: Option<(TurnRef, Prompt)>,
    /// The turn of a request that could not be dated is left out.
    is_lost: bool,
    /// By name, the subagents whose records stand among the session's own.
    inline: foldhash::HashMap<String, Delegate>,
}

/// A subagent whose facts are being read.
#[derive(Default)]
pub(super) struct Delegate {
    /// The turn that gave it its job.
    pub turn: Option<TurnRef>,
    /// What it said last, which is its report unless it goes on.
    pub said: Option<(Timestamp, String)>,
}

impl Conversation {
    pub fn new(agent: &str, scene: Scene, thread: Thread) -> Self {
        let (sightings, current) = (Sightings::new(agent, &thread), thread.read.len().checked_sub(1));
        Self { scene, thread, sightings, current, ..Self::default() }
    }

    pub fn into_thread(self) -> Thread {
        Thread { failed: self.sightings.failed, todos: self.sightings.todos, ..self.thread }.shortened()
    }

    pub(super) fn read(&mut self, fact: Fact) {
        let time = self.scene.time.filter(|&time| is_plausible(time)).map(|time| Time::from(time).instant());
        if !self.scene.subagent.is_empty() {
            let scene = self.scene.clone();
            let mut delegate = self.inline.remove(&scene.subagent).unwrap_or_default();
            self.read_delegated(&mut delegate, &scene, fact);
            self.inline.insert(scene.subagent, delegate);
            return;
        }
        match (fact, time) {
            (Fact::Retraction, _) => self.tentative = None,
            (Fact::Rewound(back), time) => self.rewind(&back, time),
            (Fact::Prompt(prompt), Some(time)) => self.read_prompt(prompt, time),
            (Fact::Prompt(prompt), None) => {
                self.is_lost |= !injected::strip(&prompt.text).is_empty();
                self.undated += usize::from(self.is_lost);
            }
            (fact, Some(time)) if !self.is_lost => self.read_work(fact, time),
            _ => {}
        }
    }

    /// A subagent's prompts are what it was asked, its replies are its reports, and its work is the turn's.
    pub(super) fn read_delegated(&mut self, delegate: &mut Delegate, scene: &Scene, fact: Fact) {
        let Some(mut time) = scene.time.filter(|&time| is_plausible(time)) else { return };
        if delegate.turn.is_none() || matches!(fact, Fact::Prompt(_)) {
            delegate.turn = self.thread.turn_at(time).cloned();
        }
        let Some(turn) = &delegate.turn else { return };
        let name = scene.subagent.clone();
        let fact = match fact {
            Fact::Prompt(prompt) => Fact::Step(Act::Delegated { name, text: injected::strip(&prompt.text) }),
            Fact::Step(Act::Said { text }) => {
                if !text.trim().is_empty() {
                    delegate.said = Some((time, text));
                }
                return;
            }
            Fact::Step(Act::Working) => {
                delegate.said = None;
                return;
            }
            Fact::Step(Act::Ended { .. }) => {
                let Some((said_at, text)) = delegate.said.take() else { return };
                time = said_at;
                Fact::Step(Act::Report { name, text })
            }
            Fact::Ran(_) | Fact::Step(Act::Edited { .. } | Act::Read { .. } | Act::Call(_)) => fact,
            Fact::Step(Act::Delegated { .. } | Act::Report { .. }) => fact,
            _ => return,
        };
        let scene = Scene { session: self.scene.session.clone(), ..scene.clone() };
        self.sightings.add(turn, &scene, fact, time);
    }

    fn read_prompt(&mut self, prompt: Prompt, time: Timestamp) {
        let request = injected::strip(&prompt.text);
        if self.tentative.is_some() && request.is_empty() {
            return;
        }
        self.tentative = None;
        self.is_lost &= request.is_empty();
        let mark = self.mark_of(&prompt, &request, time);
        // A client may write a prompt again, and a reading may go over the end of the one before it.
        if let Some(known) = self.thread.read.iter().rposition(|known| known.id == mark.id) {
            self.current = Some(known);
            return;
        }
        if self.is_lost || self.current().is_some_and(|current| goes_on_with(current, &mark)) {
            return;
        }
        if request.is_empty() || injected::is_slash_command(&request) {
            self.tentative = Some((mark, prompt));
        } else {
            self.begin(mark, &prompt);
        }
    }

    fn mark_of(&self, prompt: &Prompt, request: &str, time: Timestamp) -> TurnRef {
        let moment = time.to_string();
        let identity = [self.sightings.agent.as_str(), &moment, &prompt.id, &self.scene.folder];
        let id = if prompt.id.len() >= UNIQUE_ID_BYTES {
            Event::identified(Kind::AgentTurn, time, &identity[..3]).id
        } else {
            fingerprints::turn_id(time, &identity, request)
        };
        TurnRef {
            id,
            time,
            request: fingerprints::of_request(request),
            exchange: hash(&prompt.exchange),
            record: hash(&prompt.id),
            after: hash(&prompt.after),
            interjects: prompt.interjects,
            ..TurnRef::default()
        }
    }

    fn begin(&mut self, mut mark: TurnRef, prompt: &Prompt) {
        let sibling =
            self.thread.read.iter().position(|known| mark.after.is_some() && known.after == mark.after);
        if let Some(first) = sibling {
            self.discard_from(first, mark.time);
        }
        let current = self.current().cloned();
        mark.interjects = current.as_ref().is_some_and(|current| {
            let shares_exchange = mark.exchange.is_some() && mark.exchange == current.exchange;
            mark.interjects && !current.phase.has_ended()
                || shares_exchange && current.phase == Phase::Working
        });
        match &current {
            // The hook at the end of the exchange is to find this turn, and not the one that it was typed into.
            Some(current) if mark.interjects => mark.exchange = mark.exchange.or(current.exchange),
            Some(TurnRef { phase: Phase::Spoken, until: Some(until), .. }) => {
                self.end(Ending::Answered, *until)
            }
            _ => {}
        }
        self.sightings.begin(&mark, &self.scene, prompt, current.as_ref());
        self.current = Some(self.thread.read.len());
        self.thread.read.push(mark);
    }

    fn read_work(&mut self, fact: Fact, time: Timestamp) {
        let is_response = match &fact {
            Fact::Step(Act::Summary { .. }) if self.is_from_middle => return,
            Fact::Step(act) if act.message().is_some_and(|text| text.trim().is_empty()) => return,
            // An error shows that a model was asked. The other ends come after the client's own commands too.
            Fact::Step(Act::Ended { how }) => how.is_failure(),
            // A file that was attached to the prompt belongs to its turn.
            Fact::Step(Act::Read { .. }) => true,
            Fact::Step(act) => act.is_activity(),
            _ => true,
        };
        let is_first_summary = self.current.is_none() && matches!(fact, Fact::Step(Act::Summary { .. }));
        if is_response || is_first_summary {
            // Work may stand before any prompt, as in a transcript that goes on from another.
            if self.current.is_none() && self.tentative.is_none() && !self.is_from_middle {
                self.read_prompt(Prompt::default(), time);
            }
            if let Some((mark, prompt)) = self.tentative.take() {
                self.begin(mark, &prompt);
            }
        }
        let Some(mut index) = self.current else { return };
        if let Fact::Step(Act::Call(call)) = &fact {
            // A message may be typed between two records of one call. The next turn may be in another day's file.
            let id = hash(&call.id);
            let same_call = self.thread.read[..index].iter().rposition(|it| id.is_some() && it.call == id);
            index = same_call.unwrap_or(index);
            self.thread.read[index].call = id;
        }
        let mark = &mut self.thread.read[index];
        if let Fact::Step(Act::Todos { items }) = &fact {
            self.sightings.note_list(mark, &self.scene, items, time);
        }
        match fact {
            Fact::Step(Act::Ended { .. }) if self.tentative.is_some() => {}
            // A transcript marks an end after much that is no reply, such as a compaction.
            Fact::Step(Act::Ended { how: Ending::Answered }) if mark.phase != Phase::Spoken => {}
            Fact::Step(Act::Ended { how }) => self.end(how, time),
            fact => self.sightings.add_own(mark, &self.scene, fact, time),
        }
    }

    fn end(&mut self, how: Ending, time: Timestamp) {
        let Some(index) = self.current else { return };
        self.sightings.end(&mut self.thread.read[..=index], &self.scene, how, time);
    }

    fn rewind(&mut self, back: &Back, time: Option<Timestamp>) {
        let read = &self.thread.read;
        let first = match back {
            Back::Turns(0) => None,
            Back::Turns(count) => {
                (0..read.len()).rev().filter(|&at| read[at].request.is_some()).take(*count).last()
            }
            Back::Before(id) => {
                read.iter().rposition(|mark| mark.record.is_some() && mark.record == hash(id))
            }
            Back::To(time) => read.iter().position(|mark| mark.time > *time),
        };
        if let Some(first) = first {
            self.discard_from(first, time.unwrap_or(read[first].time));
        }
    }

    fn discard_from(&mut self, first: usize, time: Timestamp) {
        for mark in self.thread.read.split_off(first) {
            self.sightings.add(&mark, &self.scene, Fact::Step(Act::Rewound), time);
            self.thread.rewound.push(mark);
        }
        self.current = first.checked_sub(1);
    }

    fn current(&self) -> Option<&TurnRef> {
        self.thread.read.get(self.current?)
    }
}

/// Whether a prompt begins nothing: it repeats the request at work, or is a notice in the middle of it.
fn goes_on_with(current: &TurnRef, prompt: &TurnRef) -> bool {
    let is_other_exchange = current.exchange.zip(prompt.exchange).is_some_and(|(known, read)| known != read);
    let is_echo = current.request == prompt.request && prompt.time.duration_since(current.time).abs() < ECHO;
    current.phase == Phase::Working && !is_other_exchange && (prompt.request.is_none() || is_echo)
}
