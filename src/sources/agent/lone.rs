//! A subagent's work is stored once: in its parent's turn or, if the parent's transcript is gone, as a session of its
//! own. Whichever of the two the history has met first keeps the other out, also once it is forgotten.

use foldhash::HashSet;
use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp, ToSpan};

use crate::clients::Scene;
use crate::store::day_of;

/// How long before a subagent the turn that gave it its job may have begun.
const LONGEST_TURN: SignedDuration = SignedDuration::from_hours(7 * 24);
/// How long after its first record a subagent's own first turn may begin.
const LONGEST_START: SignedDuration = SignedDuration::from_mins(10);

/// Tells whether a turn that a session began on a day is stored, or was forgotten.
type HasTurn = Box<dyn Fn(&str, Date) -> bool + Sync>;

pub struct LoneSubagents {
    has_turn: HasTurn,
    /// Those of the import at hand, which the history does not have yet.
    taken: HashSet<String>,
}

impl LoneSubagents {
    pub fn new(has_turn: HasTurn) -> Self {
        Self { has_turn, taken: HashSet::default() }
    }

    /// Makes a subagent whose parent is lost a session of its own, unless the history has met that parent.
    pub fn take(&mut self, scene: &Scene) -> bool {
        let is_new = scene.time.is_some_and(|time| !self.has_met(&scene.lost_parent, time, LONGEST_TURN));
        self.taken.extend(is_new.then(|| scene.session.clone()));
        is_new
    }

    /// Whether the subagent that began at `time` is a session of its own.
    pub(super) fn include(&self, session: &str, time: Timestamp) -> bool {
        self.taken.contains(session) || self.has_met(session, time, SignedDuration::ZERO)
    }

    /// Whether the session has a turn from `before` that time until just after it.
    fn has_met(&self, session: &str, time: Timestamp, before: SignedDuration) -> bool {
        let day_at = |shift| day_of(time.checked_add(shift).unwrap_or(time));
        let mut days = day_at(-before).series(1.day()).take_while(|&day| day <= day_at(LONGEST_START));
        days.any(|day| (self.has_turn)(session, day))
    }
}
