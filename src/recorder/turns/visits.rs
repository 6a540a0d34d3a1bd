//! The other projects whose files an agent read or spoke of. The wall between customers hides such a session, and
//! could not tell it from what else is stored: reads are not kept, and a relative path spells no project's folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::event::{Act, Event, Step};
use crate::privacy::words::{path_of, places_named};
use crate::project::{Sites, visit_to};
use crate::recorder::Recorder;

impl Recorder {
    /// A step for each such project that the request or one of the `steps` leads to. They must not be cleaned yet.
    pub(super) fn visits(&self, turn: &Event, steps: &[Step], sites: &mut Sites) -> Vec<Step> {
        let here = Path::new(turn.path.as_deref().unwrap_or_default());
        let mut places = places_named(turn.text(), here);
        for step in steps.iter().filter(|step| self.gate.was_recording(step.time())) {
            match &step.act {
                Act::Read { paths, command } => places
                    .extend(paths.iter().map(|path| path_of(path, here)).chain(places_named(command, here))),
                Act::Edited { path, .. } => places.push(path.into()),
                _ => places.extend(step.words().into_iter().flat_map(|text| places_named(text, here))),
            }
        }
        places.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
        places.dedup_by(|a, b| a.as_os_str() == b.as_os_str());
        let folders = places.iter().flat_map(|place| self.projects.other_folders_of(place, here, sites));
        let mut folders = BTreeSet::from_iter(folders);
        folders.retain(|folder| !self.gate.hides_path(folder));
        // With the turn's own time a visit outlasts the forgetting of its moment, which later words may retell.
        let step = |folder: &PathBuf| Step::new(turn.time(), Act::Visited(visit_to(folder)));
        let hook = steps.first().is_some_and(|step| step.hook);
        folders.iter().map(|folder| Step { hook, ..step(folder) }).collect()
    }
}
