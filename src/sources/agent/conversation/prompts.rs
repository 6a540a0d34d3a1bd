//! Where turns begin. A hook tells of a request at once, and the transcript tells of it again.

use jiff::{SignedDuration, Timestamp};

use super::Conversation;
use crate::clients::{Progress, Prompt};
use crate::event::details::{Ending, Turn};
use crate::event::{Event, Kind, Time};
use crate::sources::agent::draft::{Draft, Mark, Origin, hash};
use crate::sources::agent::{injected, wording};

/// Clients deliver some requests twice within this time.
const ECHO: SignedDuration = SignedDuration::from_secs(10);
/// How long after its line a request's hook may come.
const HOOK_DELAY: SignedDuration = SignedDuration::from_secs(60);

impl Conversation<'_> {
    /// Begins a turn for a request that a hook was given, so that a turn which never ends keeps it.
    pub(in crate::sources::agent) fn announce(&mut self, prompt: &str, exchange: &str, now: Timestamp) {
        self.drop_tentative();
        let Some(request) = wording::request(prompt, self.rules.gate) else { return };
        if let Some(latest) = self.turns.last_mut().filter(|latest| latest.mark.request == hash(&request)) {
            let age = now.duration_since(latest.mark.time).abs();
            let is_same = match (latest.mark.exchange, hash(exchange)) {
                (Some(known), Some(told)) => known == told,
                _ if latest.mark.by_hook => latest.is_open() && age < ECHO,
                _ => age < HOOK_DELAY,
            };
            if is_same {
                latest.mark.by_hook = true;
                latest.mark.exchange = latest.mark.exchange.or(hash(exchange));
                return;
            }
        }
        let event = match exchange {
            "" => Event::new(Kind::AgentTurn).at(now),
            _ => Event::identified(
                Kind::AgentTurn,
                now,
                &[&self.agent, &self.scene.session, exchange, &request],
            ),
        };
        // The recorder knows the branch of this moment.
        self.scene.branch.clear();
        let mut draft = self.draft(event, prompt, &request, exchange);
        draft.mark.by_hook = true;
        draft.mark.interjects = self.turns.last().is_some_and(|latest| shares_exchange(latest, exchange));
        self.turns.push(draft);
    }

    /// Whether the request that a reply's hook repeats is that of the latest turn, and not the same words again.
    pub(super) fn is_latest_prompt(&self, progress: &Progress, reply: Option<&str>) -> bool {
        let Some(request) = wording::request(&progress.prompt, self.rules.gate) else { return true };
        let is_its_turn = |latest: &Draft| {
            let is_its_reply = |outcome: &str| reply.is_none_or(|reply| reply.trim_end().ends_with(outcome));
            progress.is_continued
                || latest.mark.in_transcript
                || latest.turn.outcome.as_deref().is_none_or(is_its_reply)
        };
        self.turns.last().is_some_and(|latest| latest.mark.request == hash(&request) && is_its_turn(latest))
    }

    pub(super) fn read_prompt(&mut self, prompt: &Prompt, time: Option<Timestamp>) {
        let request = wording::request(&prompt.text, self.rules.gate).unwrap_or_default();
        if self.is_undecided() && request.is_empty() {
            return;
        }
        self.drop_tentative();
        if self.being_read().is_some_and(|current| goes_on_with(current, prompt, &request, time)) {
            return;
        }
        let interjects = self.being_read().is_some_and(|current| {
            prompt.interjects && current.turn.ended.is_none() || shares_exchange(current, &prompt.exchange)
        });
        if let Some(index) =
            self.reading.filter(|&index| self.turns[index].turn.outcome.is_some() && !interjects)
        {
            self.end(index, Ending::Answered);
        }
        let index = match self.announced(&request, &prompt.exchange) {
            Some(index) => index,
            None => self.begin(prompt, &request, time),
        };
        // The hook at the end of the exchange is to find this turn, and not the one that it was typed into.
        let shared = self.being_read().filter(|_| interjects).and_then(|current| current.mark.exchange);
        let draft = &mut self.turns[index];
        draft.mark.exchange = draft.mark.exchange.or(shared);
        draft.mark.in_transcript = true;
        draft.mark.interjects = interjects;
        self.reading = Some(index);
    }

    pub(super) fn drop_tentative(&mut self) {
        if let Some(index) = self.reading.filter(|_| self.is_undecided()) {
            self.turns.remove(index);
            self.reading = self.turns[..index].iter().rposition(|draft| draft.mark.in_transcript);
        }
    }

    /// The turn that a hook began for this request. A client may reword it for the transcript, but keeps its id.
    fn announced(&self, request: &str, exchange: &str) -> Option<usize> {
        let request = hash(request)?;
        let exchange = hash(exchange);
        let unread = self.reading.map_or(0, |index| index + 1)..self.turns.len();
        let mark = |index: &usize| &self.turns[*index].mark;
        let may_be_it = |mark: &Mark| mark.exchange.zip(exchange).is_none_or(|(known, read)| known == read);
        let by_words =
            unread.clone().find(|index| mark(index).request == Some(request) && may_be_it(mark(index)));
        // A fork's copies of earlier requests have the id of the new one, but not its time.
        let is_recent = |mark: &Mark| self.scene.time.is_some_and(|time| time >= mark.time);
        let by_id =
            |index: &usize| exchange.is_some() && mark(index).exchange == exchange && is_recent(mark(index));
        by_words.or_else(|| unread.clone().find(by_id))
    }

    /// Adds a turn that only the transcript tells of, and returns its place.
    fn begin(&mut self, prompt: &Prompt, request: &str, time: Option<Timestamp>) -> usize {
        // An event keeps its time to the millisecond.
        let began = Time::from(time.unwrap_or_default()).instant();
        let event = Event::transcribed_turn(&self.agent, began, &self.scene.folder, request);
        let mut draft = self.draft(event, &prompt.text, request, &prompt.exchange);
        draft.is_tentative = request.is_empty() || is_slash_command(request);
        // Work with no request of its own goes on from the request before it, and is kept only if that is.
        if request.is_empty() && self.being_read().is_some_and(|before| !before.is_kept()) {
            draft.origin = Origin::Missing;
        }
        if time.is_none() {
            draft.origin = Origin::Missing;
            self.undated += usize::from(!request.is_empty());
        }
        let unread = self.reading.map_or(0, |index| index + 1);
        let index = unread + self.turns[unread..].partition_point(|later| later.mark.time <= began);
        self.turns.insert(index, draft);
        index
    }

    fn draft(&self, event: Event, prompt: &str, request: &str, exchange: &str) -> Draft {
        let turn = Turn {
            agent: Some(self.agent.clone()),
            session: Some(self.scene.session.clone()),
            todos: self.plan.open().filter(|open| !open.is_empty()),
            ..Turn::default()
        };
        let event = self.placed(event, &self.scene.folder).with_details(&turn);
        let mark = Mark {
            id: event.id.clone(),
            time: event.time(),
            request: hash(request),
            exchange: hash(exchange),
            by_hook: false,
            in_transcript: false,
            interjects: false,
        };
        // An excluded path may be named in the part of a long request that is cut away.
        let event = event.with_text(request);
        let whole = || event.clone().with_text(injected::strip(prompt));
        let gate = self.rules.gate;
        let is_admitted = gate.admits(&event) && (prompt == request || gate.admits(&whole()));
        Draft::new(mark, if is_admitted { Origin::Fresh(event) } else { Origin::Barred })
    }
}

/// Whether a prompt's line begins nothing: it repeats the request at work, or is a notice in the middle of it.
fn goes_on_with(current: &Draft, prompt: &Prompt, request: &str, time: Option<Timestamp>) -> bool {
    let exchanges = current.mark.exchange.zip(hash(&prompt.exchange));
    let is_other_exchange = exchanges.is_some_and(|(known, read)| known != read);
    let is_echo = current.mark.request == hash(request)
        && time.is_some_and(|time| time.duration_since(current.mark.time).abs() < ECHO);
    current.is_open() && !is_other_exchange && (request.is_empty() || is_echo)
}

fn shares_exchange(earlier: &Draft, exchange: &str) -> bool {
    earlier.is_open() && !exchange.is_empty() && earlier.mark.exchange == hash(exchange)
}

fn is_slash_command(request: &str) -> bool {
    let name = request.split_whitespace().next().and_then(|word| word.strip_prefix('/'));
    name.is_some_and(|name| !name.contains('/'))
}
