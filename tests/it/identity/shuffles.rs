//! Any order of making, moving, cloning and deleting repositories, against a model that knows which is which.

use std::collections::BTreeMap;

use office_recorder::project::Projects;
use office_recorder::store::Store;
use proptest::prelude::*;

use super::{clone, delete, rename};
use crate::support::{Sandbox, seeded};

const FOLDERS: [&str; 4] = ["work/api", "hobby/api", "work/site", "hobby/API-2"];

#[derive(Clone, Copy, Debug)]
enum Step {
    /// Makes a new repository in a folder, in place of any that is there.
    Create(usize),
    Move(usize, usize),
    /// Clones the repository that was last in the first folder from its server into the second.
    Clone(usize, usize),
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let folder = || 0..FOLDERS.len();
    let step = prop_oneof![
        folder().prop_map(Step::Create),
        (folder(), folder()).prop_map(|(from, to)| Step::Move(from, to)),
        (folder(), folder()).prop_map(|(from, to)| Step::Clone(from, to)),
    ];
    prop::collection::vec(step, 6..12)
}

/// As a new process would see it.
fn label_at(home: &Sandbox, folder: &str) -> String {
    let config = home.config();
    let store = Store::new(&config);
    let mut projects = Projects::load(&config, &store);
    let label = projects.place(&home.path(folder)).project.unwrap();
    projects.save(&store.lock(Store::PATIENCE).unwrap(), &[&label]).unwrap();
    label
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn each_repository_has_one_label_of_its_own(steps in steps()) {
        let home = Sandbox::new();
        let mut held = [None; FOLDERS.len()];
        let mut labels = BTreeMap::new();
        for (number, step) in steps.into_iter().enumerate() {
            let (repository, to) = match step {
                Step::Create(to) => (Some(number), to),
                Step::Move(from, to) => (if from == to { None } else { held[from] }, to),
                Step::Clone(from, to) => (held[from], to),
            };
            let Some(repository) = repository else { continue };
            if held[to].replace(repository).is_some() {
                delete(&home, FOLDERS[to]);
            }
            let server = format!("server/{repository}.git");
            match step {
                Step::Create(_) => {
                    let root = home.repository(FOLDERS[to]);
                    home.git(&home.home, &["clone", "-q", "--bare", FOLDERS[to], &server]);
                    home.git(&root, &["remote", "add", "origin", home.path(&server).to_str().unwrap()]);
                }
                Step::Move(from, _) => {
                    rename(&home, FOLDERS[from], FOLDERS[to]);
                    held[from] = None;
                }
                Step::Clone(..) => clone(&home, &server, FOLDERS[to], None),
            }
            let label = label_at(&home, FOLDERS[to]);
            for (&other, known) in &labels {
                prop_assert_eq!(other == repository, *known == label, "{} and {}", known, label);
            }
            labels.insert(repository, label);
        }
    }
}
