//! The other projects whose files an agent read or spoke of. The wall between customers hides such a session, and
//! could not tell it from what else is stored: reads are not kept, and a relative path spells no project's folder.

use std::collections::BTreeSet;
use std::path::{MAIN_SEPARATOR, Path};

use crate::event::{Act, Event, Step};
use crate::privacy::words::{path_of, places_named};
use crate::project::Sites;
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

        let hook = steps.first().is_some_and(|step| step.hook);
        let mut known = BTreeSet::from_iter(self.projects.project_folder_of(here, sites));
        let mut visits = Vec::new();
        // A visit in a pause is not kept, and must not stand for a later one to the same project.
        let named = std::iter::once(request).chain(of_steps);
        for (time, places) in named.filter(|(time, _)| self.gate.was_recording(*time)) {
            for place in places {
                if let Some(folder) = self.projects.project_folder_of(&place, sites)
                    && known.insert(folder.clone())
                    && !self.gate.hides_path(&folder)
                {
                    let folder =
                        self.gate.mask(&format!("{}{MAIN_SEPARATOR}", folder.display())).into_owned();
                    visits.push(Step { hook, ..Step::new(time, Act::Visited { folder }) });
                }
            }
        }
        visits
    }
}
