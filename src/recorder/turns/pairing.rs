//! Which stored turn a request is, where a hook and the transcript call it by different ids.

use super::SeenSteps;
use crate::event::details::Turn;
use crate::event::{Act, Event, Step};
use crate::privacy::secrets::may_be_one_text;

/// How far apart a hook and the transcript may date a request: one in the same words, and one that the client reworded.
pub const TOLERANCE_MS: i64 = 60_000;
const REWORDED_TOLERANCE_MS: i64 = 5000;

/// How sure it is that two records are one turn, the surest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Match {
    SameExchange,
    SameWords,
    /// A fork's copy of a turn that only hooks, or an earlier version, recorded.
    Copy,
    Reworded,
}

/// `seen` came with `told`, whose first step is `request`. Each stored turn is claimed once by hooks and once by the transcript.
pub fn compare(stored: &Event, seen: &Event, request: &Step, told: &SeenSteps) -> Option<Match> {
    let requests = || stored.steps.iter().filter(|step| matches!(step.act, Act::Request { .. }));
    let is_claimed = requests().any(|known| known.hook == request.hook);
    // Without an id of its client's, a turn's id follows from its masked request, which other rules would change.
    let [ours, theirs] = [stored, seen].map(|turn| turn.text());
    let is_same_request = |known: &Step| !known.hook && !request.hook && known.at == request.at;
    let is_remasked = ours != theirs && may_be_one_text(ours, theirs);
    if is_remasked && stored.session() == seen.session() && requests().any(is_same_request) {
        return Some(Match::SameWords);
    }
    if stored.agent() != seen.agent() || is_claimed || request.hook && requests().next().is_none() {
        return None;
    }
    let distance = (stored.millis() - seen.millis()).abs();
    let words = |turn: &Event| turn.likeness().map(|likeness| likeness.key);
    let has_same_words = words(stored) == words(seen);
    let has_both_texts = words(stored).is_some() && words(seen).is_some();
    // The session's bookmark vouches for a hook's turn. A queued request reaches the transcript long after its hook, and
    // a resumed session's lines may name the session before it.
    let is_announced = requests().any(|known| known.hook) && told.near.contains(&stored.time());
    let session = |turn: &Event| turn.session().filter(|id| !id.is_empty()).map(String::from);
    if !is_announced && session(stored).zip(session(seen)).is_some_and(|(ours, theirs)| ours != theirs) {
        // Parallel sessions get the same request, but seldom in one folder at one moment.
        let is_near = distance == 0
            || has_both_texts && distance <= REWORDED_TOLERANCE_MS && !is_dated_by_transcript(stored);
        return (!request.hook && has_same_words && is_near && stored.path == seen.path)
            .then_some(Match::Copy);
    }
    let exchanges = requests().find_map(exchange_of).zip(exchange_of(request));
    match exchanges {
        // A queued request's hook names the exchange that was at work, though it may wait for one of its own.
        Some((ours, theirs)) if ours != theirs => {
            let was_queued = is_announced && has_same_words && has_both_texts && stored.time() < seen.time();
            was_queued.then_some(Match::SameWords)
        }
        Some(_) if has_same_words => Some(Match::SameExchange),
        _ if distance > 0 && is_dated_by_transcript(stored) && !request.hook => {
            (ours.is_empty() && told.first_work() == Some(stored.time())).then_some(Match::Reworded)
        }
        // A hook tells of a request before the agent answers it.
        _ if request.hook && !stored.details::<Turn>().is_open() => None,
        _ if has_same_words
            && (distance == 0 || has_both_texts && (distance <= TOLERANCE_MS || is_announced)) =>
        {
            Some(Match::SameWords)
        }
        _ => (distance == 0
            || has_both_texts && distance <= REWORDED_TOLERANCE_MS && (exchanges.is_some() || !request.hook))
            .then_some(Match::Reworded),
    }
}

fn exchange_of(request: &Step) -> Option<&String> {
    if let Act::Request { exchange, .. } = &request.act { exchange.as_ref() } else { None }
}

/// Whether version 0.3 took the turn from a transcript, and so dated it exactly as that does.
fn is_dated_by_transcript(turn: &Event) -> bool {
    let [agent, folder, text] =
        [turn.agent(), turn.path.as_deref(), turn.text.as_deref()].map(Option::unwrap_or_default);
    turn.id == Event::transcribed_turn(agent, turn.time(), folder, text).id
}
