//! Which customer an agent works for, and what it is therefore not told.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::Answers;
use crate::event::details::Turn;
use crate::event::{Kind, VisitedFolder};
use crate::git::Checkout;
use crate::paths;
use crate::project::{Customers, Projects, visit_to};
use crate::query::scan::{matching_rows, segments_in};
use crate::query::sessions::turns_naming;
use crate::query::{Events, Filter, Range};
use crate::recorder::agents;
use crate::store::forgotten::project_hash;
use crate::store::{History, Labels, Wall};
use crate::text::same_name;

impl Answers {
    /// From now on, answers are for an agent that was started in `folder`, and hold nothing of another customer's.
    /// An editor's agent works for the customers of all its `roots` at once. `None` means that they are not known yet.
    pub fn answer_agent_in(&mut self, folder: &Path, roots: Option<&[PathBuf]>) -> Result<()> {
        let settings = &self.config.settings;
        if settings.agents_see_all_customers || settings.customers.len() < 2 {
            return Ok(());
        }
        self.history.wall = Wall::default();
        self.bring_up_to_date();
        self.history.wall = self.history.consistent(|| self.wall_around(&paths::resolve(folder), roots))?;
        Ok(())
    }

    fn wall_around(&self, folder: &Path, roots: Option<&[PathBuf]>) -> Result<Wall> {
        let history = &self.history;
        let mut projects = Projects::load(&self.config, history.store());
        let here = projects.place(folder).project;
        let naming = projects.naming();
        let customers = Customers { list: &self.config.settings.customers, naming: &naming };
        let mut own = customers_of(folder, &mut projects, customers);
        match roots {
            Some(roots) => own.extend(
                roots.iter().flat_map(|it| customers_of(&paths::resolve(it), &mut projects, customers)),
            ),
            None if own.is_empty() => {
                own.extend(customers.list.iter().map(|customer| customer.name.as_str()))
            }
            None => {}
        }
        if own.is_empty() {
            let places = places_of_work(history, folder)?;
            let worked_on = places.iter().filter_map(|place| projects.place(place).project);
            own.extend(worked_on.flat_map(|project| customers.listing(&project)));
        }
        let hidden = customers.hidden_from(&own);
        let hidden_names = HashSet::from_iter(hidden.iter().map(|label| project_hash(label) as u32));
        let mut wall = Wall::hiding(hidden, &own);
        if !wall.is_up() {
            return Ok(wall);
        }

        let segments = segments_in(history, Range::ALL)?;
        let of_sessions = || segments.iter().flat_map(|it| it.labels()).filter(|it| !it.session.is_empty());
        let session_and_project = |it: Labels| (it.session.to_owned(), it.project.to_owned());
        // Any session may have worked for another customer on a day that a hook had no time to read.
        if history.has_skipped_days() {
            wall.hide_sessions(of_sessions().map(session_and_project));
            wall.hides_own_work = true;
            return Ok(wall);
        }

        // Agents of all customers ask about the same folders, so that they can share what was found.
        let mut folders = folders_of(&projects, customers);
        let visited =
            HashMap::from_iter(folders.iter().map(|(root, it)| (visit_to(root).folder, it.clone())));
        let placed_names =
            HashSet::from_iter(folders.iter().map(|(_, project)| project_hash(project) as u32));
        folders.retain(|(_, project)| {
            customers.listing(project).next().is_some()
                || wall.hides_project(project)
                || Some(project) == here.as_ref()
        });
        let searched = Vec::from_iter(folders.iter().map(|(root, _)| root.as_path()));
        let mentions = history.store().mentions(&segments, &searched, |segment, root| {
            matching_rows(segment, &turns_naming(&Filter::default(), root))
        })?;
        let naming_those = |is_wanted: &dyn Fn(&String) -> bool, names: &HashSet<u32>| {
            let wanted = folders.iter().filter(|(_, project)| is_wanted(project));
            let roots = HashSet::<&Path>::from_iter(wanted.map(|(root, _)| root.as_path()));
            let naming = mentions.iter().filter(|(root, _)| roots.contains(root)).map(|(_, turn)| *turn);
            // A folder of which nothing is recorded goes by its name. Many a subfolder is called `api`, so a doubtful
            // one is not taken for a project that is known to lie elsewhere.
            let has_name = |visit: &VisitedFolder| {
                names.contains(&visit.name) && !(visit.doubtful && placed_names.contains(&visit.name))
            };
            let is_there =
                |visit: &VisitedFolder| visited.get(&visit.folder).map_or(has_name(visit), is_wanted);
            let visits = segments.iter().flat_map(|segment| segment.visits());
            Vec::from_iter(naming.chain(visits.filter(|(visit, _)| is_there(visit)).map(|(_, turn)| turn)))
        };
        let mut visits = naming_those(&|project| wall.hides_project(project), &hidden_names);
        visits.retain(|turn| !wall.hides_project(turn.project));

        // A session that was in a hidden project may speak of it in any turn that is no customer's.
        let mut mixed = HashSet::<&str>::from_iter(visits.iter().map(|turn| turn.session));
        mixed.extend(of_sessions().filter(|it| wall.hides_project(it.project)).map(|it| it.session));
        let is_nobodys =
            |it: &Labels| mixed.contains(it.session) && customers.listing(it.project).next().is_none();
        let hidden = of_sessions().filter(is_nobodys).chain(visits);
        wall.hide_sessions(hidden.map(session_and_project));

        wall.hides_own_work = of_sessions().any(|it| Some(it.project) == here.as_deref() && wall.hides(&it))
            || naming_those(&|project| Some(project) == here.as_ref(), &HashSet::default())
                .iter()
                .any(|turn| wall.hides(turn));
        Ok(wall)
    }
}

/// Those who list the folder's project. A folder that holds one customer's repositories is that customer's too.
fn customers_of<'a>(folder: &Path, projects: &mut Projects, customers: Customers<'a>) -> Vec<&'a str> {
    let here = projects.place(folder).project;
    let own = Vec::from_iter(here.iter().flat_map(|project| customers.listing(project)));
    // The home is nobody's.
    if !own.is_empty() || paths::home().is_some_and(|home| paths::is_within(&home, folder)) {
        return own;
    }
    let repositories = projects.repositories();
    let below = repositories.iter().filter(|(root, _)| paths::is_within(root, folder));
    let theirs = HashSet::<&str>::from_iter(below.flat_map(|(_, project)| customers.listing(project)));
    if theirs.len() == 1 { Vec::from_iter(theirs) } else { Vec::new() }
}

/// The folders in which the agents that were started in `folder`, and are at work now, have run or edited files.
fn places_of_work(history: &History, folder: &Path) -> Result<HashSet<PathBuf>> {
    let at_work = agents::at_work_from(history.store(), folder);
    let mut places = HashSet::from_iter(at_work.iter().map(|(_, folder)| folder.clone()));
    let theirs = Filter::default().only(|labels| {
        labels.kind == Kind::AgentTurn && at_work.iter().any(|(session, _)| session == labels.session)
    });
    for turn in Events::new(history, theirs) {
        let turn = turn?;
        let edited = turn.details::<Turn>().edited.unwrap_or_default();
        places.extend(edited.iter().filter_map(|file| Path::new(file).parent()).map(Path::to_owned));
        places.extend(turn.path.map(PathBuf::from));
    }
    Ok(places)
}

/// Each project's own folders, with the worktrees that lie outside them.
fn folders_of(projects: &Projects, customers: Customers) -> Vec<(PathBuf, String)> {
    let mut folders = projects.repositories();
    for (root, project) in folders.clone() {
        let worktrees = Checkout::at(&root).map(|checkout| checkout.worktrees()).unwrap_or_default();
        let outside = worktrees.into_iter().filter(|worktree| !paths::is_within(&worktree.root, &root));
        folders.extend(outside.map(|worktree| (worktree.root, project.clone())));
    }
    for rule in projects.rules() {
        folders.extend(rule.paths.iter().map(|path| (path.clone(), rule.name.clone())));
    }
    // Turns of earlier versions have no visits. For their sake, unrecorded projects are looked for beside the others.
    let parents = folders.iter().filter_map(|(folder, _)| folder.parent());
    let parents =
        BTreeSet::from_iter(parents.chain(projects.roots().iter().map(PathBuf::as_path)).map(Path::to_owned));
    for name in customers.list.iter().flat_map(|customer| &customer.projects).map(|name| name.trim()) {
        if !folders.iter().any(|(_, project)| same_name(project, name)) {
            let mut found = Vec::from_iter(parents.iter().flat_map(|parent| crate::fs::children(parent)));
            found.retain(|it| {
                same_name(&paths::name(it), name) && !folders.iter().any(|(known, _)| paths::same(known, it))
            });
            folders.extend(found.into_iter().map(|folder| (folder, name.to_owned())));
        }
    }
    folders
}
