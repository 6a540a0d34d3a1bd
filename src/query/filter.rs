//! Which events a query is about.
//!
//! A commit that was reworded, squashed or reset away is left out here, once for every answer.

use std::sync::Arc;

use anyhow::Result;

use super::{Range, Words};
use crate::event::{Event, Kind};
use crate::project::Naming;
use crate::store::{History, Labels, Row, SegmentReader};

/// The key, and the `project` argument, for what belongs to no project.
pub const NO_PROJECT: &str = "(none)";

type Test<'a> = Arc<dyn Fn(&Labels) -> bool + Send + Sync + 'a>;

#[derive(Clone, Default)]
pub struct Filter<'a> {
    pub range: Range,
    pub project: Option<String>,
    /// The customer that it was [narrowed](super::customers::narrow) to, as the settings spell it.
    pub customer: Option<String>,
    /// Which labels `project` selects, and how they are shown.
    pub naming: Naming,
    pub words: Words,
    /// Heartbeats are never listed or searched, but they are work, and can be forgotten.
    pub with_heartbeats: bool,
    with_dropped_commits: bool,
    without_steps: bool,
    tests: Vec<Test<'a>>,
}

impl<'a> Filter<'a> {
    /// All of one project's events, under whichever of its names they were filed.
    pub fn in_project(naming: &Naming, name: &str) -> Self {
        Self { project: Some(name.to_owned()), naming: naming.clone(), ..Self::default() }
    }

    /// The events of this filter that also pass `test`.
    #[must_use]
    pub fn only(&self, test: impl Fn(&Labels) -> bool + Send + Sync + 'a) -> Self {
        let mut narrower = self.clone();
        narrower.tests.push(Arc::new(test));
        narrower
    }

    /// The events of this filter that the history's wall does not hide.
    #[must_use]
    pub fn visible_in(&self, history: &'a History) -> Self {
        self.only(|labels| history.wall.shows_event(labels))
    }

    #[must_use]
    pub fn of_kind(&self, kind: Kind) -> Self {
        self.only(move |labels| labels.kind == kind)
    }

    #[must_use]
    pub fn within(&self, range: Range) -> Self {
        Self { range: self.range.within(range), ..self.clone() }
    }

    /// This filter in another range, which need not lie within its own.
    #[must_use]
    pub fn with_range(&self, range: Range) -> Self {
        Self { range, ..self.clone() }
    }

    #[must_use]
    pub fn with_words(&self, words: Words) -> Self {
        Self { words, ..self.clone() }
    }

    /// This filter, but also taking the commits that no longer stand.
    #[must_use]
    pub fn with_dropped_commits(&self) -> Self {
        Self { with_dropped_commits: true, ..self.clone() }
    }

    /// This filter, but also taking all that is stored and that answers leave out. Erasing needs that.
    #[must_use]
    pub fn with_everything(&self) -> Self {
        Self { with_heartbeats: true, ..self.with_dropped_commits() }
    }

    /// This filter, for a reader who wants only the requests and replies of turns. Steps take most of the reading.
    #[must_use]
    pub fn without_steps(&self) -> Self {
        Self { without_steps: true, ..self.clone() }
    }

    /// A search word may be in a step, so a search reads them in any case.
    pub(super) fn read(&self, reader: &mut SegmentReader, row: Row) -> Result<Event> {
        if self.without_steps && self.words.is_empty() {
            reader.event_in_brief(row.number)
        } else {
            reader.event(row.number)
        }
    }

    /// The name under which the events with this label are shown.
    pub fn project_name<'n>(&'n self, label: &'n str) -> &'n str {
        or_none(self.naming.shown(label))
    }

    pub fn accepts(&self, labels: &Labels) -> bool {
        !self.refuses_as_dropped(labels) && self.accepts_dropped_or_not(labels)
    }

    pub(super) fn refuses_as_dropped(&self, labels: &Labels) -> bool {
        labels.counting.is_dropped && !self.with_dropped_commits
    }

    pub(super) fn accepts_dropped_or_not(&self, labels: &Labels) -> bool {
        let is_selected = |wanted| self.naming.selects(wanted, or_none(labels.project), labels.worktree);
        (self.with_heartbeats || labels.kind.is_listed())
            && self.project.as_deref().is_none_or(is_selected)
            && self.tests.iter().all(|test| test(labels))
    }

    pub fn matches(&self, event: &Event) -> bool {
        self.range.contains(event.millis())
            && self.accepts(&Labels::of(event))
            && self.words.match_event(event)
    }
}

pub fn or_none(label: &str) -> &str {
    if label.is_empty() { NO_PROJECT } else { label }
}

/// Work whose words were forgotten is still work. Like a heartbeat, it is never listed.
pub fn is_work(labels: &Labels) -> bool {
    labels.counts_as().is_work() && !labels.counting.is_erased
}

pub fn is_highlight(labels: &Labels) -> bool {
    labels.kind.is_highlight()
}
