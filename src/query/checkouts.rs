//! When each kind of thing last happened in each checkout. The digests' labels tell that without reading an event.

use std::cmp::Reverse;

use anyhow::Result;
use foldhash::HashMap;
use itertools::Itertools;

use super::scan::segments_in;
use super::{Events, Filter, Range};
use crate::event::{Event, Kind, Manual};
use crate::store::History;

/// One branch of one checkout, as events name it. A field is empty where they do not.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Place {
    pub project: String,
    pub worktree: String,
    pub branch: String,
}

/// The times of a place's latest events. On the day on which the range ends, each is only a bound.
#[derive(Clone, Copy, Default)]
pub struct Latest {
    pub work: Option<i64>,
    pub checkpoint: Option<i64>,
    pub decision: Option<i64>,
    pub turn: Option<i64>,
    pub git_state: Option<i64>,
}

impl Latest {
    /// Over the places that `is_wanted`.
    pub fn among(places: &[(Place, Self)], is_wanted: impl Fn(&Place) -> bool) -> Self {
        let wanted = places.iter().filter(|(place, _)| is_wanted(place));
        wanted.fold(Self::default(), |all, (_, latest)| all.or_later(*latest))
    }

    fn or_later(self, other: Self) -> Self {
        Self {
            work: self.work.max(other.work),
            checkpoint: self.checkpoint.max(other.checkpoint),
            decision: self.decision.max(other.decision),
            turn: self.turn.max(other.turn),
            git_state: self.git_state.max(other.git_state),
        }
    }
}

/// Every place that `filter` wants, the one with the latest work first.
pub fn all(history: &History, filter: &Filter) -> Result<Vec<(Place, Latest)>> {
    let segments = segments_in(history, filter.range)?;
    let filter = filter.visible_in(history);
    let mut places = HashMap::<_, Latest>::default();
    for segment in segments.iter().filter(|segment| *segment.times().start() <= filter.range.end) {
        for (index, labels) in segment.labels().enumerate() {
            let time = segment.last_with(index).min(filter.range.end);
            if time < filter.range.start || !filter.accepts(&labels) {
                continue;
            }
            let at = |applies: bool| applies.then_some(time);
            let seen = Latest {
                work: at(labels.kind.is_work()),
                checkpoint: at(labels.kind == Kind::Manual(Manual::Checkpoint)),
                decision: at(labels.kind == Kind::Manual(Manual::Decision)),
                turn: at(labels.kind == Kind::AgentTurn),
                git_state: at(labels.kind == Kind::GitState),
            };
            let known = places.entry([labels.project, labels.worktree, labels.branch]).or_default();
            *known = known.or_later(seen);
        }
    }
    let places = places.into_iter().sorted_by_key(|(key, latest)| (Reverse(latest.work), *key));
    let owned = |([project, worktree, branch], latest): ([&str; 3], Latest)| {
        (Place { project: project.into(), worktree: worktree.into(), branch: branch.into() }, latest)
    };
    Ok(places.map(owned).collect())
}

/// The event that a time in [`Latest`] stands for. Without a time there is none, and no day is searched for it.
pub fn event_at(history: &History, filter: &Filter, time: Option<i64>) -> Result<Option<Event>> {
    let Some(time) = time else { return Ok(None) };
    Events::new(history, filter.within(Range::until(time))).first()
}
