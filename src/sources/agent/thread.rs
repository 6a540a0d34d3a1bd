//! What a conversation knows of its turns between hooks. It is kept on disk, so it holds no text.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// How many turns can be rewound, and how many requests can wait for the transcript.
const KEPT_TURNS: usize = 100;
const KEPT_ANNOUNCED: usize = 4;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Thread {
    /// The transcript's turns that stand, in order.
    pub(super) read: Vec<TurnRef>,
    /// Those that were rewound. Their subagents' transcripts may be read only afterwards.
    pub(super) rewound: Vec<TurnRef>,
    /// The turns that hooks began. The recorder finds out which of them are the transcript's too.
    pub(super) announced: Vec<TurnRef>,
    /// The hashes of the latest commands that failed.
    pub(super) failed: Vec<u64>,
    /// The hashes of the to-dos in the latest whole list.
    pub(super) todos: Vec<u64>,
}

/// One turn, as a hook or the transcript calls it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TurnRef {
    pub id: String,
    pub time: Timestamp,
    /// The hashes of the masked request, and of the prompt's `exchange`, `id` and `after`.
    pub request: Option<u64>,
    pub exchange: Option<u64>,
    pub record: Option<u64>,
    pub after: Option<u64>,
    /// It was typed while the turn before it was at work, and the two end together.
    pub interjects: bool,
    pub phase: Phase,
    /// When the agent last said or did anything in it.
    pub until: Option<Timestamp>,
    /// The hash of the reply that a hook told of, by which the same call is known when it comes again.
    pub reply: Option<u64>,
    /// The hash of the id of its latest call of a model.
    pub call: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Phase {
    #[default]
    Working,
    /// The agent has spoken, and that is its reply unless it goes on.
    Spoken,
    Answered,
    /// It was interrupted, or it failed.
    Stopped,
}

impl Phase {
    pub fn has_ended(self) -> bool {
        matches!(self, Self::Answered | Self::Stopped)
    }
}

impl Thread {
    pub(super) fn latest(&self) -> Option<&TurnRef> {
        self.read.last().into_iter().chain(self.announced.last()).max_by_key(|mark| mark.time)
    }

    /// The transcript's turn that was at work at this time.
    pub(super) fn turn_at(&self, time: Timestamp) -> Option<&TurnRef> {
        self.rewound.iter().chain(&self.read).filter(|mark| mark.time <= time).max_by_key(|mark| mark.time)
    }

    /// Whether the latest turn has had neither a reply nor another end.
    pub(super) fn is_open(&self) -> bool {
        self.latest().is_some_and(|mark| mark.phase == Phase::Working)
    }

    /// Whether a request was typed during this exchange, which the transcript has so far only without it.
    pub(super) fn has_queued_request(&self, exchange: Option<u64>) -> bool {
        let is_in_it = |mark: &&TurnRef| exchange.is_some() && mark.exchange == exchange;
        let typed = self.announced.iter().rfind(is_in_it).filter(|mark| mark.interjects);
        typed.zip(self.read.iter().rfind(is_in_it)).is_some_and(|(typed, read)| typed.request != read.request)
    }

    pub(super) fn shortened(mut self) -> Self {
        self.read.drain(..self.read.len().saturating_sub(KEPT_TURNS));
        self.rewound.drain(..self.rewound.len().saturating_sub(KEPT_TURNS));
        self.announced.drain(..self.announced.len().saturating_sub(KEPT_ANNOUNCED));
        self
    }
}
