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
        let request = (turn.time(), places_named(turn.text(), here));
        let of_steps = steps.iter().map(|step| {
            let places = match &step.act {
                Act::Read { paths, command } => {
                    paths.iter().map(|path| path_of(path, here)).chain(places_named(command, here)).collect()
                }
                Act::Edited { path, .. } => vec![path.into()],
                _ => step.words().into_iter().flat_map(|text| places_named(text, here)).collect(),
            };
            (step.time(), places)
        });

        let mut folders = BTreeSet::new();
        let named = std::iter::once(request).chain(of_steps);
        for (_, places) in named.filter(|(time, _)| self.gate.was_recording(*time)) {
            folders
                .extend(places.iter().flat_map(|place| self.projects.other_folders_of(place, here, sites)));
        }
        folders.retain(|folder| !self.gate.hides_path(folder));
        // With the turn's own time a visit outlasts the forgetting of its moment, which later words may retell.
        let step = |folder: &PathBuf| Step::new(turn.time(), Act::Visited(visit_to(folder)));
        let hook = steps.first().is_some_and(|step| step.hook);
        folders.iter().map(|folder| Step { hook, ..step(folder) }).collect()
    }
}
