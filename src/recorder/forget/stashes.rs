//! A brief reads stashes from Git, also those that were never recorded. So their names are barred where they stand.

use std::time::Duration;

use foldhash::HashSet;

use super::ForgetTarget;
use crate::event::{Event, Kind};
use crate::git::reflog::STASH;
use crate::git::{Checkout, Git, Stash};
use crate::project::Projects;
use crate::store::forgotten::git_label;

const DEADLINE: Duration = Duration::from_secs(5);

/// The names and branches to bar. `erased` has the hashes of the stashes whose events go.
pub(super) fn chosen(projects: &Projects, target: &ForgetTarget, erased: &HashSet<String>) -> Vec<Event> {
    let mut labels = Vec::new();
    for (folder, project) in projects.repositories() {
        let Some(checkout) = Checkout::containing(&folder) else { continue };
        for entry in Git::new(&checkout, DEADLINE).reflogs(&[STASH]).unwrap_or_default() {
            let Stash { name, branch, time } = Stash::of(&entry);
            let is_chosen = |text: &String| {
                let told = Event::new(Kind::GitAction).at(time).with_text(text);
                (target.matches)(&Event { project: Some(project.clone()), ..told })
            };
            let name = name.filter(|name| erased.contains(&entry.to) || is_chosen(name));
            labels
                .extend(name.into_iter().chain(branch.filter(is_chosen)).map(|text| git_label(time, &text)));
        }
    }
    labels
}
