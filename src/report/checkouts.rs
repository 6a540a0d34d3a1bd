//! Finding a file or a commit among all known checkouts, for a reader who has no current folder.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use itertools::Itertools;

use super::unrecorded::commit_in;
use super::{Records, projects};
use crate::event::Event;
use crate::git::{Checkout, Git};
use crate::paths;
use crate::query::scan::map_all;
use crate::query::{Filter, checkouts};

const GIT_TIME: Duration = Duration::from_secs(2);

/// The checkouts on this disk that the settings do not hide, the one with the latest work first.
pub struct KnownCheckouts(Vec<Checkout>);

impl KnownCheckouts {
    /// Those of the filter's project, or all.
    pub fn of(records: &Records, filter: &Filter) -> Result<Self> {
        let worked_in = checkouts::all(records.history(), filter)?;
        let mut roots = Vec::from_iter(worked_in.into_iter().map(|(place, _)| PathBuf::from(place.worktree)));
        for project in projects::known(records)? {
            if filter.project.as_ref().is_none_or(|wanted| *wanted == project.name) {
                let mains = project.paths.iter().filter_map(|root| Checkout::at(root));
                roots.extend(mains.flat_map(|main| main.worktrees()).map(|checkout| checkout.root));
            }
        }
        let roots = roots.iter().unique_by(|root| paths::key(root));
        let shown = roots.filter(|root| root.is_absolute() && !records.hides_path(root));
        Ok(Self(shown.filter_map(|root| Checkout::at(root)).collect()))
    }

    /// The files that a written path may mean: itself if it is absolute, else that path from each checkout's root, or
    /// without any such file the tracked ones whose paths end so.
    pub fn files(&self, records: &Records, written: &str) -> Result<Vec<PathBuf>> {
        let is_shown = |file: &PathBuf| {
            file.is_file()
                && self.0.iter().any(|checkout| paths::is_within(file, &checkout.root))
                && !records.hides_path(file)
                && !records.answers.privacy.exclusions.is_note(file)
        };
        let from_roots = self.0.iter().map(|checkout| paths::expand(Path::new(written), &checkout.root));
        let mut files = Vec::from_iter(from_roots.filter(is_shown));
        // Asking Git is too slow for all that is typed with a colon, such as `localhost:8080` and `14:30`.
        if files.is_empty() && written.contains(['.', '/', '\\']) && Path::new(written).is_relative() {
            let tracked = map_all(&self.0, |checkout| Ok(tracked_files_ending(checkout, written)))?;
            files.extend(tracked.into_iter().flatten().filter(is_shown));
        }
        Ok(files.into_iter().unique().collect())
    }

    /// A commit that has no event, such as somebody else's.
    pub fn commit(&self, records: &Records, hash: &str) -> Result<Option<Event>> {
        // The worktrees of a repository have the same commits.
        let repositories = Vec::from_iter(self.0.iter().unique_by(|checkout| &checkout.common_dir));
        let found = map_all(&repositories, |checkout| Ok(commit_in(records, &checkout.root, hash)))?;
        Ok(found.into_iter().flatten().next())
    }
}

fn tracked_files_ending(checkout: &Checkout, end: &str) -> Vec<PathBuf> {
    let listed = Git::new(checkout, GIT_TIME).run(&["ls-files", "-z"], "").unwrap_or_default();
    let end = format!("/{}", end.replace('\\', "/").trim_start_matches("./"));
    let files = listed.split('\0').filter(|file| file.ends_with(&end));
    files.map(|file| paths::expand(Path::new(file), &checkout.root)).collect()
}
