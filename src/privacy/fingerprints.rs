//! Hashes by which a source knows a text again. They are of the masked text, since a hash that is kept would let
//! a secret be guessed.

use jiff::Timestamp;

use super::secrets;
use crate::event::{COMPARED_BYTES, Event, Kind};
use crate::text::one_line;

/// For an id, or another text that needs no masking. `None` for no text.
pub fn hash(text: &str) -> Option<u64> {
    (!text.is_empty()).then(|| crate::text::hash(text))
}

pub fn of_text(text: &str) -> Option<u64> {
    hash(&secrets::mask(text))
}

/// A hook and a transcript agree only on a request's opening words.
pub fn of_request(request: &str) -> Option<u64> {
    hash(&opening_words(request))
}

/// The id of a turn that has no unique one of its client's.
pub fn turn_id(time: Timestamp, names: &[&str], request: &str) -> String {
    Event::identified(Kind::AgentTurn, time, &[names, &[&opening_words(request)]].concat()).id
}

/// The session is no part of it, since a fork repeats its parent's commands.
pub fn command_id(agent: &str, finished: Timestamp, command: &str) -> String {
    masked_command_id(agent, finished, &secrets::mask(command))
}

pub fn masked_command_id(agent: &str, finished: Timestamp, masked: &str) -> String {
    Event::identified(Kind::AgentCommand, finished, &[agent, &finished.to_string(), masked]).id
}

fn opening_words(request: &str) -> String {
    one_line(&secrets::mask(request), COMPARED_BYTES)
}
