//! The other projects whose files an agent read or spoke of. The wall between customers hides such a session, and
//! could not tell it from what else is stored: reads are not kept, and a relative path spells no project's folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::event::{Act, Event, Step, VisitedFolder};
use crate::paths;
use crate::privacy::words::{path_of, places_named};
use crate::project::{Sites, visit_to};
use crate::recorder::Recorder;

impl Recorder {
    /// A step for each such project that the request or one of the `steps` leads to. They must not be cleaned yet.
    pub(super) fn visits(&self, turn: &Event, steps: &[Step], sites: &mut Sites) -> Vec<Step> {
        let here = Path::new(turn.path.as_deref().unwrap_or_default());
        let mut places = places_named(turn.text(), here);
        let mut files = Vec::new();
        for step in steps.iter().filter(|step| self.gate.was_recording(step.time())) {
            match &step.act {
                Act::Read { paths, command } => {
                    files.extend(paths.iter().map(|path| path_of(path, here)));
                    places.extend(places_named(command, here));
                }
                Act::Edited { path, .. } => files.push(path.into()),
                _ => places.extend(step.words().into_iter().flat_map(|text| places_named(text, here))),
            }
        }
        places.extend(files.iter().cloned());
        places.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
        places.dedup_by(|a, b| a.as_os_str() == b.as_os_str());
        let folders = places.iter().flat_map(|place| self.projects.other_folders_of(place, here, sites));
        let mut folders = BTreeSet::from_iter(folders);
        folders.retain(|folder| !self.gate.hides_path(folder));
        if folders.is_empty() {
            return Vec::new();
        }
        let own = self.projects.project_folder_of(here, sites).unwrap_or(here.to_owned());
        // A worktree that is gone is known by a name that begins with its project's.
        let is_in_worktree = |folder: &Path| {
            let mut gone = folder.ancestors().skip(1).take_while(|it| !it.exists());
            gone.any(|it| paths::name(it).starts_with(&*paths::name(&own)))
        };
        // `../api/client` may be an import in some code. A file that was used, or a whole path, shows a real folder.
        let is_spelt_out = |folder: &Path| {
            let spellings = [folder.display().to_string(), paths::display(folder)];
            let commands = steps.iter().filter_map(|step| match &step.act {
                Act::Read { command, .. } => Some(command.as_str()),
                _ => None,
            });
            let mut texts = steps.iter().flat_map(Step::words).chain(commands).chain([turn.text()]);
            texts.any(|text| spellings.iter().any(|spelling| text.contains(spelling)))
        };
        let is_likely = |folder: &Path| match folder.exists() {
            true => !(own.join(".git").exists() && paths::is_within(folder, &own)),
            false => {
                (files.iter().any(|file| file.starts_with(folder)) || is_spelt_out(folder))
                    && !is_in_worktree(folder)
            }
        };
        // With the turn's own time a visit outlasts the forgetting of its moment, which later words may retell.
        let step = |folder: &PathBuf| {
            Step::new(
                turn.time(),
                Act::Visited(VisitedFolder { doubtful: !is_likely(folder), ..visit_to(folder) }),
            )
        };
        let hook = steps.first().is_some_and(|step| step.hook);
        folders.iter().map(|folder| Step { hook, ..step(folder) }).collect()
    }
}
