//! What a hook's own JSON tells: a request at once, so that a turn which never ends keeps it, and how that turn ended.

use jiff::Timestamp;

use super::conversation::{Conversation, ECHO};
use super::thread::{Phase, TurnRef};
use crate::clients::{Call, Fact, Occasion, Progress, Prompt, injected};
use crate::event::details::Ending;
use crate::event::{Act, Event, Kind, Time};
use crate::privacy::fingerprints::{self, hash};

/// `None` if the person wrote none of the prompt.
fn request_hash(prompt: &str) -> Option<u64> {
    fingerprints::of_request(&injected::strip(prompt))
}

impl Conversation {
    pub(super) fn hear(&mut self, call: &Call, now: Timestamp) {
        let now = Time::from(now).instant();
        self.scene.folder = call.folder.to_string_lossy().into_owned();
        // The recorder knows the branch of this moment.
        self.scene.branch.clear();
        self.sightings.is_from_hook = true;
        match &call.occasion {
            Occasion::Prompt(prompt) => self.announce(prompt, call, now),
            Occasion::Progress(progress) => self.report(progress, call, now),
            Occasion::Close(failure) => self.close(*failure, now),
            Occasion::Start | Occasion::Permission => {}
        }
    }

    fn announce(&mut self, text: &str, call: &Call, now: Timestamp) {
        let Some(request) = request_hash(text) else { return };
        let exchange = hash(&call.exchange);
        let latest = self.thread.announced.last();
        let is_working = |mark: &TurnRef| mark.phase == Phase::Working;
        let is_repeated = latest.is_some_and(|latest| {
            let is_echo = is_working(latest) && now.duration_since(latest.time).abs() < ECHO;
            latest.request == Some(request) && latest.exchange == exchange && (exchange.is_some() || is_echo)
        });
        if is_repeated {
            return;
        }
        let identity =
            [self.sightings.agent.as_str(), &self.scene.session, &now.to_string(), &request.to_string()];
        let mark = TurnRef {
            id: Event::identified(Kind::AgentTurn, now, &identity).id,
            time: now,
            request: Some(request),
            exchange,
            interjects: latest
                .is_some_and(|it| is_working(it) && exchange.is_some() && it.exchange == exchange),
            ..TurnRef::default()
        };
        let prompt = Prompt { text: text.to_owned(), is_scripted: call.is_scripted, ..Prompt::default() };
        self.sightings.begin(&mark, &self.scene, &prompt, self.thread.latest());
        self.thread.announced.push(mark);
    }

    /// Adds what a hook tells of the agent's work, to the turn that it belongs to and no other.
    fn report(&mut self, progress: &Progress, call: &Call, now: Timestamp) {
        let said = |fact: &Fact| {
            if let Fact::Step(Act::Said { text }) = fact { fingerprints::of_text(text) } else { None }
        };
        let reply = progress.facts.iter().find_map(said);
        // Some clients repeat the prompt with its reply, and may have told of it in no other way.
        let is_its_turn = |latest: &TurnRef| {
            let is_its_reply = latest.reply.zip(reply).is_none_or(|(known, told)| known == told);
            latest.request == request_hash(&progress.prompt) && (progress.is_continued || is_its_reply)
        };
        if !self.thread.latest().is_some_and(is_its_turn) {
            self.announce(&progress.prompt, call, now);
        }

        // The agent may have replied before it saw a queued request, and only the transcript will tell.
        let is_doubtful = self.thread.has_queued_request(hash(&call.exchange));
        let turns = turns_up_to_target(&mut self.thread, hash(&call.exchange), progress.is_continued);
        let is_answered =
            turns.last().is_some_and(|mark| mark.phase == Phase::Answered) && !progress.is_continued;
        for fact in progress.facts.iter().cloned() {
            match (fact, turns.last_mut()) {
                // A command counts even where its request is not known.
                (Fact::Ran(run), None) => self.sightings.add_stray_command(&self.scene, &run, now),
                (_, None) => {}
                (Fact::Step(Act::Said { .. } | Act::Ended { .. }), _) if is_answered => {}
                (Fact::Step(Act::Said { text }), _) if is_doubtful || text.trim().is_empty() => {}
                (Fact::Step(Act::Ended { how }), _) => self.sightings.end(turns, &self.scene, how, now),
                (fact, Some(mark)) => {
                    mark.reply = reply.or(mark.reply);
                    self.sightings.add_own(mark, &self.scene, fact, now);
                }
            }
        }
    }

    /// The session is over, so its latest turn is too.
    fn close(&mut self, failure: Option<Ending>, now: Timestamp) {
        let turns = turns_up_to_target(&mut self.thread, None, false);
        let how = match turns.last().map(|mark| mark.phase) {
            Some(Phase::Working) => failure.unwrap_or(Ending::Interrupted),
            Some(Phase::Spoken) => Ending::Answered,
            _ => return,
        };
        self.sightings.end(turns, &self.scene, how, now);
    }
}

/// The turns of the transcript or of the hooks, ending with the one that a call is about; none if it is not known.
/// Without an id to go by, only a turn that has not ended can be meant: after any other, the request was lost.
fn turns_up_to_target(
    thread: &mut super::Thread,
    exchange: Option<u64>,
    is_continued: bool,
) -> &mut [TurnRef] {
    let latest = thread.latest().map(|mark| mark.id.clone());
    let by_id = |mark: &TurnRef| exchange.is_some() && mark.exchange == exchange;
    let is_known_id = thread.read.iter().chain(&thread.announced).any(by_id);
    let is_meant = |mark: &TurnRef| {
        let may_be_meant =
            (exchange.is_none() || mark.exchange.is_none()) && (!mark.phase.has_ended() || is_continued);
        if is_known_id { by_id(mark) } else { may_be_meant && latest.as_ref() == Some(&mark.id) }
    };
    let candidates = [&mut thread.read, &mut thread.announced].map(|marks| {
        let end = marks.iter().rposition(is_meant).map_or(0, |place| place + 1);
        &mut marks[..end]
    });
    candidates.into_iter().max_by_key(|marks| marks.last().map(|mark| mark.time)).unwrap_or_default()
}
