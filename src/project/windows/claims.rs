//! The project that a window's title names outright.

use std::path::PathBuf;

use super::targets::{Target, Targets};
use crate::project::pages::Pages;
use crate::project::{Projects, titles};

/// What a window belongs to.
#[derive(Clone, Default)]
pub struct Claim {
    pub project: String,
    pub(super) folder: Option<PathBuf>,
    /// The branch of a ticket in the title. Otherwise the folder's current one is taken.
    pub(super) branch: Option<String>,
}

/// Keeps what titles are read against: the folders, remotes and branches of the known projects.
#[derive(Default)]
pub struct Claims {
    pub(super) targets: Targets,
    pages: Pages,
}

impl Claim {
    pub(super) fn bare(project: &str) -> Self {
        Self { project: project.to_owned(), ..Self::default() }
    }

    fn of(target: &Target) -> Self {
        Self { folder: Some(target.folder.clone()), ..Self::bare(&target.project) }
    }
}

impl AsRef<str> for Claim {
    fn as_ref(&self) -> &str {
        &self.project
    }
}

impl Claims {
    pub(super) fn expire(&mut self) {
        self.targets.expire();
        self.pages = Pages::default();
    }

    /// By a rule's title pattern, a folder, a remote or a ticket, in that order.
    pub fn of_title(&mut self, projects: &mut Projects, title: &str, process: &str) -> Option<Claim> {
        self.targets.refresh(projects);
        let mut by_folder = None;
        if titles::shows_folder(title, process) {
            by_folder = self.targets.shown_in(title, process, projects.roots()).map(Claim::of);
        }
        let targets = self.targets.all();
        let mut rules = projects.rules().iter();
        let by_rule = rules.find(|rule| rule.title_patterns.iter().any(|pattern| pattern.matches(title)));
        let by_rule = by_rule.map(|rule| match targets.iter().find(|target| target.project == rule.name) {
            Some(target) => Claim::of(target),
            None => Claim::bare(&rule.name),
        });
        if by_folder.is_some() {
            return by_rule.or(by_folder);
        }

        // A repository's page says nothing of the branch that happens to be checked out, so it gets no folder.
        let by_remote = |target: &Target| Claim::bare(&target.project);
        let named = by_rule.or_else(|| self.pages.by_remote(title, targets).map(by_remote));
        let with_ticket = self.pages.by_ticket(title, projects.ticket_pattern.as_deref(), targets);
        let mut with_ticket = with_ticket.into_iter();
        let by_ticket = with_ticket
            .find(|(target, _)| named.as_ref().is_none_or(|named| named.project == target.project))
            .map(|(target, branch)| Claim { branch: Some(branch), ..Claim::of(target) });
        by_ticket.or(named)
    }
}
