//! What many events of a day have in common. Filters decide by it, without reading the events.

use serde::{Deserialize, Serialize};

use crate::event::details::{Counting, Erased};
use crate::event::{Event, Kind};

/// An absent field is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Labels<'a> {
    pub kind: Kind,
    pub machine: &'a str,
    pub source: &'a str,
    pub type_name: &'a str,
    pub project: &'a str,
    pub repository: &'a str,
    pub branch: &'a str,
    pub worktree: &'a str,
    pub process: &'a str,
    /// That of an agent's turn or command.
    pub session: &'a str,
    pub counting: Counting,
}

pub(super) const FIELD_COUNT: usize = 9;

/// Labels that own their texts.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SavedLabels([String; FIELD_COUNT]);

impl SavedLabels {
    pub fn of(event: &Event) -> Self {
        Self(Labels::of(event).fields().map(String::from))
    }

    /// They say nothing of how time is counted.
    pub fn labels(&self) -> Labels<'_> {
        let labels =
            Labels::from_fields(self.0.each_ref().map(String::as_str), Kind::Unknown, Counting::default());
        Labels { kind: Kind::of(labels.source, labels.type_name), ..labels }
    }
}

impl<'a> Labels<'a> {
    pub fn of(event: &'a Event) -> Self {
        let kind = event.kind();
        let is_agents = matches!(kind, Kind::AgentTurn | Kind::AgentCommand);
        let fields = [
            event.machine.as_str(),
            &event.source,
            &event.type_name,
            event.project.as_deref().unwrap_or_default(),
            event.repository.as_str().unwrap_or_default(),
            event.branch.as_deref().unwrap_or_default(),
            event.worktree.as_deref().unwrap_or_default(),
            event.process().unwrap_or_default(),
            if is_agents { event.session().unwrap_or_default() } else { "" },
        ];
        Self::from_fields(fields, kind, Counting::of(event, kind))
    }

    /// See [`Event::counts_as`].
    pub fn counts_as(&self) -> Kind {
        self.counting.was.map_or(self.kind, Erased::kind)
    }

    pub(super) fn from_fields(fields: [&'a str; FIELD_COUNT], kind: Kind, counting: Counting) -> Self {
        let [machine, source, type_name, project, repository, branch, worktree, process, session] = fields;
        Self {
            kind,
            machine,
            source,
            type_name,
            project,
            repository,
            branch,
            worktree,
            process,
            session,
            counting,
        }
    }

    pub(super) fn fields(&self) -> [&'a str; FIELD_COUNT] {
        [
            self.machine,
            self.source,
            self.type_name,
            self.project,
            self.repository,
            self.branch,
            self.worktree,
            self.process,
            self.session,
        ]
    }
}
