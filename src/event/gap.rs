//! What stands in for an event that must not be kept, so that the hours around it stay as they are.

use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

use serde_json::Value;

use super::details::{Counting, Erased, Gap, TimeEntry};
use super::{Event, Kind, MINUTE_MS, Manual, Presence};

/// A sign of presence counts until the next only if that comes this soon, so a crash or a suspend invents no hours.
pub const MAX_SILENCE_MS: i64 = 5 * MINUTE_MS;

/// With no desktop to watch, two prompts or commands that are at most this far apart have work between them.
pub const MAX_UNSEEN_MS: i64 = 15 * MINUTE_MS;

/// The details that say how an event counts. A gap has them under the same keys.
const COUNTING_KEYS: [&str; 9] =
    ["process", "inferred", "call", "scripted", "remote", "terminal", "duration_ms", "until", "noticed"];

impl Event {
    /// The kind that it is for counting time. A gap counts as what it stands for.
    pub fn counts_as(&self) -> Kind {
        match self.kind() {
            Kind::Gap => self.details::<Gap>().was.map_or(Kind::Gap, Erased::kind),
            kind => kind,
        }
    }

    /// An event without this one's words that counts exactly as this one does, for the same project, branch and
    /// program. `None` if this one has no part in counting time. `window` says what sort of window a process has.
    pub fn without_words(&self, window: impl FnOnce(&str) -> Erased) -> Option<Self> {
        let kind = self.kind();
        let was = match (kind, kind.presence()) {
            _ if Counting::of(self, kind).is_uncounted && kind != Kind::AgentTurn => return None,
            (Kind::Gap, _) => return Some(self.clone()),
            (Kind::Manual(Manual::TimeEntry), _) => {
                return Some(self.placed_alike(kind).with_details(&self.details::<TimeEntry>()));
            }
            (Kind::AgentTurn, _) => Erased::Prompt,
            (Kind::FileChange, _) => Erased::Save,
            (_, Presence::Window) => window(self.process().unwrap_or_default()),
            (_, Presence::Beat) => Erased::Heartbeat,
            (_, Presence::Command) => Erased::Command,
            (Kind::Away, _) => Erased::Away,
            (_, Presence::End) => Erased::Stop,
            (_, Presence::Nothing) => return None,
        };
        let mut gap = self.placed_alike(Kind::Gap).with_details(&Gap { was: Some(was), counted: Some(true) });
        for key in COUNTING_KEYS {
            if let Some(value) = self.metadata.get(key) {
                gap.metadata[key] = value.clone();
            }
        }
        if kind == Kind::AgentTurn && Counting::of(self, kind).is_uncounted {
            gap.metadata["scripted"] = true.into();
        }
        if was == Erased::Terminal && self.text.is_some() {
            // Counting must tell terminals apart. This hash's key is random and never stored, so it tells no title.
            static KEY: LazyLock<RandomState> = LazyLock::new(RandomState::new);
            gap.text = Some(format!("{:08x}", KEY.hash_one(&self.text) as u32));
        }
        Some(gap)
    }

    /// Takes a stand-in's project and program away. It still keeps its time from passing to another project, and
    /// that time counts for nobody.
    #[must_use]
    pub fn for_nobody(self) -> Self {
        let mut left = Self { project: None, repository: Value::Null, branch: None, worktree: None, ..self };
        if left.is_manual() {
            // Without an entry, the time that it replaced would count again.
            left.edit_details(|entry: &mut TimeEntry| entry.off = Some(true));
        } else {
            left.patch_metadata(&serde_json::json!({"counted": null, "process": null}));
        }
        left
    }

    /// A gap that only ends the time before it, for when everything in a period is forgotten.
    pub fn bare_gap(&self) -> Option<Self> {
        let kind = self.counts_as();
        (kind == Kind::AgentTurn || kind.presence() != Presence::Nothing).then(|| self.emptied(Kind::Gap))
    }

    fn placed_alike(&self, kind: Kind) -> Self {
        let mut alike = self.emptied(kind);
        alike.move_to(Self { path: None, ..self.clone() });
        alike
    }

    fn emptied(&self, kind: Kind) -> Self {
        Self { machine: self.machine.clone(), ..Self::identified(kind, self.time(), &[&self.id]) }
    }
}
