//! The whole past of a repository, or of every repository below a folder.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::{Destination, Intake};
use crate::config::Config;
use crate::paths;
use crate::sources::git::{Pass, discover};

pub fn import(path: &Path, config: &Config, intake: &mut Intake<impl Destination>) -> Result<()> {
    let mut config = config.clone();
    config.settings.watch_roots = vec![paths::resolve(path)];
    let mut repositories = discover(&config, intake.destination.skip_list()).repositories;
    ensure!(
        !repositories.is_empty(),
        "found no Git repository that is not excluded in {}, or up to {} levels below it",
        path.display(),
        config.settings.max_git_depth
    );
    intake.stage("Importing", repositories.len() as u64);
    let total = repositories.len();
    let mut pass = Pass::new(&config, intake.destination.skip_list());
    for repository in &mut repositories {
        match repository.all_commits(&mut pass).with_context(|| paths::display(&repository.checkout.root)) {
            Ok(changes) => changes.into_iter().try_for_each(|change| intake.push_change(change))?,
            Err(error) if intake.counts.unreadable + 1 == total => return Err(error),
            Err(error) => {
                intake.counts.unreadable += 1;
                intake.counts.problems.push(format!("{error:#}"));
            }
        }
        intake.progress.inc(1);
    }
    Ok(())
}
