//! Which of a project's events a brief is about. Parallel agents must not get each other's next step.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use foldhash::HashMap;

use crate::config::ProjectRule;
use crate::git::Checkout;
use crate::lock::hold;
use crate::paths;
use crate::project::Projects;
use crate::query::{Filter, Range};
use crate::report::Records;

/// Two machines' clocks may differ by this much without either being wrong.
const CLOCK_SLACK_MS: i64 = 10 * 60_000;

/// The times that can have happened. What a wrong clock dated later must not pass for the latest work.
pub fn past(records: &Records) -> Range {
    Range::until(records.clock.now.as_millisecond() + CLOCK_SLACK_MS)
}

/// Whether a folder that once held the filter's project still does. Another repository may have taken it since.
pub fn is_of_project(records: &Records, projects: &mut Projects, project: &Filter, folder: &Path) -> bool {
    let wanted = project.project.as_deref().unwrap_or_default();
    let there = projects.place(folder).project;
    !records.hides_path(folder)
        && there.is_some_and(|there| project.naming.selects(wanted, &there, &folder.to_string_lossy()))
}

pub struct Worktree {
    pub checkout: Checkout,
    /// Whether it takes what was written outside any checkout, as by a chat client.
    pub takes_unplaced: bool,
    /// The branch by which it is known elsewhere. Repositories that a rule gathers have none: each has a `main`.
    branch: Option<String>,
    submodules: Vec<PathBuf>,
    /// Where it was before it was moved or cloned again.
    earlier_roots: Vec<PathBuf>,
    /// It starts when this repository took the folder over from an unrelated one.
    lifetime: Range,
    /// Whether each recorded worktree is on this disk. Every day's digest asks about the same few.
    exists: Mutex<HashMap<String, bool>>,
}

impl Worktree {
    pub fn new(checkout: Checkout, projects: &mut Projects) -> Self {
        let is_main = checkout.git_dir == checkout.common_dir;
        let project = projects.place(&checkout.root).project;
        let is_own_folder = |rule: &ProjectRule| matches!(&rule.paths[..], [only] if paths::same(only, &checkout.project_root()));
        let is_gathered =
            projects.rules().iter().any(|rule| Some(&rule.name) == project.as_ref() && !is_own_folder(rule));
        Self {
            takes_unplaced: is_main,
            branch: if is_gathered { None } else { checkout.branch() },
            submodules: checkout.submodule_paths().iter().map(|path| checkout.root.join(path)).collect(),
            earlier_roots: if is_main { projects.earlier_folders(&checkout) } else { Vec::new() },
            lifetime: projects
                .took_over_at(&checkout)
                .map_or(Range::ALL, |time| Range::since(time.as_millisecond())),
            exists: Mutex::default(),
            checkout,
        }
    }

    /// Those of a project's events that happened here.
    pub fn narrow<'a>(&'a self, project: &Filter<'a>) -> Filter<'a> {
        project.within(self.lifetime).only(|labels| self.owns(labels.worktree, labels.branch))
    }

    /// Whether an event of the project with this `worktree` and `branch` happened here.
    pub fn owns(&self, worktree: &str, branch: &str) -> bool {
        if worktree.is_empty() {
            return self.takes_unplaced;
        }
        let root = Path::new(worktree);
        if paths::same(root, &self.checkout.root)
            || self.earlier_roots.iter().any(|earlier| paths::same(root, earlier))
            || self.submodules.iter().any(|submodule| paths::is_within(root, submodule))
        {
            return true;
        }
        // The same checkout on another machine has our name or our branch.
        let name = paths::foreign::name(worktree);
        let is_alike = name == paths::name(&self.checkout.root) || self.branch.as_deref() == Some(branch);
        is_alike && !self.is_on_disk(worktree)
    }

    fn is_on_disk(&self, root: &str) -> bool {
        let mut known = hold(&self.exists);
        *known.entry(root.to_owned()).or_insert_with(|| Path::new(root).exists())
    }
}
