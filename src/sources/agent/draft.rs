//! One turn while facts are added to it, and the change to the history that it comes to.

use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

use super::wording;
use crate::event::details::{Ending, Turn};
use crate::event::{Change, Event, Revision};
use crate::git::Checkout;
use crate::privacy::Gate;

const MAX_EDITED: usize = 50;
/// The recorder would cut a longer list at its end, where the latest paths are.
const MAX_EDITED_BYTES: usize = 7500;

/// How a turn is known again by a later hook. It is kept on disk, so it holds no text.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mark {
    pub id: String,
    pub time: Timestamp,
    /// The [`hash`] of the request, and that of the client's id for the exchange.
    pub request: Option<u64>,
    pub exchange: Option<u64>,
    /// A hook and the transcript both tell of a request, in either order.
    pub by_hook: bool,
    pub in_transcript: bool,
    /// It was typed while the turn before it was at work, and the two end together.
    pub interjects: bool,
}

/// `None` for no text.
pub fn hash(text: &str) -> Option<u64> {
    (!text.is_empty()).then(|| XxHash3_64::oneshot(text.as_bytes()))
}

pub struct Draft {
    pub mark: Mark,
    /// Its reply is as the agent gave it, until [`Self::into_change`].
    pub turn: Turn,
    /// It counts only if the agent responds. A notice may be ignored, and `/model` is for the client alone.
    pub is_tentative: bool,
    pub origin: Origin,
    /// The folder and branch of another worktree, if the agent has gone there.
    moved_to: Option<(String, String)>,
}

pub enum Origin {
    Fresh(Event),
    Stored(Event),
    /// It was begun earlier, and is not in the history: forgotten, excluded, or still waiting for the lock.
    Missing,
    /// It must not be stored.
    Barred,
}

impl Draft {
    pub fn new(mark: Mark, origin: Origin) -> Self {
        let turn = origin.event().map(Event::details).unwrap_or_default();
        Self { mark, turn, is_tentative: false, origin, moved_to: None }
    }

    pub fn is_kept(&self) -> bool {
        self.origin.event().is_some()
    }

    pub fn branch(&self) -> Option<String> {
        self.origin.event()?.branch.clone()
    }

    /// Whether it has had neither a reply nor another end.
    pub fn is_open(&self) -> bool {
        self.turn.ended.is_none() && self.turn.outcome.is_none()
    }

    /// A transcript can lag behind the hook that gave the reply, and its earlier lines must not undo that.
    pub fn was_answered_after(&self, time: Timestamp) -> bool {
        let is_answered = self.turn.ended == Some(Ending::Answered) && self.turn.outcome.is_some();
        is_answered && self.turn.until.as_ref().is_some_and(|until| time < until.instant())
    }

    pub fn touch(&mut self, time: Timestamp) {
        self.is_tentative = false;
        if self.turn.until.as_ref().is_none_or(|until| until.instant() < time) {
            self.turn.until = Some(time.into());
        }
    }

    pub fn say(&mut self, words: String) {
        self.turn.outcome = Some(words);
        self.turn.last_words = None;
        self.turn.ended.take_if(|ended| *ended != Ending::Answered);
    }

    pub fn go_on(&mut self) {
        self.turn.last_words = self.turn.outcome.take().or(self.turn.last_words.take());
        self.turn.ended = None;
    }

    /// The first end stands, but for an interruption, which may be only the client closing after an error.
    /// Returns whether this one counted.
    pub fn end(&mut self, ending: Ending) -> bool {
        let counts = match self.turn.ended {
            None => true,
            Some(Ending::Interrupted) => matches!(ending, Ending::Limit | Ending::Error),
            Some(_) => false,
        };
        if counts {
            if ending != Ending::Answered {
                self.go_on();
            }
            self.turn.ended = Some(ending);
        }
        counts
    }

    pub fn edit(&mut self, path: String) {
        let edited = self.turn.edited.get_or_insert_default();
        edited.retain(|known| *known != path);
        edited.push(path);
        while edited.len() > MAX_EDITED || edited.iter().map(String::len).sum::<usize>() > MAX_EDITED_BYTES {
            edited.remove(0);
        }
    }

    /// A turn follows its agent into another worktree of the same repository, and nowhere else.
    pub fn follow(&mut self, folder: &str, branch: &str) {
        let filed = self.origin.event().and_then(|event| event.path.as_deref());
        let Some(from) = self.moved_to.as_ref().map(|(folder, _)| &**folder).or(filed) else { return };
        if from != folder && is_other_worktree(Path::new(from), Path::new(folder)) {
            self.moved_to = Some((folder.to_owned(), branch.to_owned()));
        }
    }

    /// `None` if the history is to stay as it is.
    pub fn into_change(mut self, gate: &Gate) -> Option<Change> {
        for words in [&mut self.turn.outcome, &mut self.turn.last_words] {
            *words = words.as_deref().and_then(|words| wording::outcome(words, gate));
        }
        let stored = match self.origin {
            Origin::Barred => return None,
            Origin::Fresh(mut event) => {
                event.set_details(&self.turn);
                if let Some((folder, branch)) = self.moved_to {
                    event.path = Some(folder);
                    event.branch = wording::branch(&branch);
                }
                return Some(if self.mark.by_hook && !self.mark.in_transcript {
                    Change::New(event)
                } else {
                    Change::Seen(event)
                });
            }
            Origin::Stored(event) => event.details(),
            Origin::Missing => Turn::default(),
        };
        let details = differences(&stored, &self.turn);
        let folder = self.moved_to.map(|(folder, _)| folder);
        let is_changed = !details.is_empty() || folder.is_some();
        let happened = Some(self.turn.until.map_or(self.mark.time, |until| until.instant()));
        is_changed.then_some(Change::Revise(Revision {
            id: self.mark.id,
            time: self.mark.time,
            details,
            folder,
            happened,
        }))
    }
}

impl Origin {
    fn event(&self) -> Option<&Event> {
        match self {
            Self::Fresh(event) | Self::Stored(event) => Some(event),
            Self::Missing | Self::Barred => None,
        }
    }
}

pub fn is_other_worktree(from: &Path, to: &Path) -> bool {
    let checkout = |folder: &Path| Checkout::containing(&crate::paths::resolve(folder));
    let Some((from, to)) = checkout(from).zip(checkout(to)) else { return false };
    from.root != to.root && crate::paths::same(&from.common_dir, &to.common_dir)
}

/// Only what has changed is sent, so that nothing is undone in a turn that could not be read back.
fn differences(before: &Turn, after: &Turn) -> serde_json::Map<String, serde_json::Value> {
    let before = serde_json::json!(before);
    let serde_json::Value::Object(mut changed) = serde_json::json!(after) else { return Default::default() };
    changed.retain(|key, value| before[key] != *value);
    changed
}
