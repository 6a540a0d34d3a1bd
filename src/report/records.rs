//! What gathering a report reads: the history and the settings, as seen at one moment from one folder.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use jiff::Timestamp;

use super::{Audience, Voice};
use crate::config::Config;
use crate::git::Checkout;
use crate::privacy::Privacy;
use crate::project::Projects;
use crate::query::{Clock, Events, Filter};
use crate::recall::{Found, Index, Question};
use crate::recorder;
use crate::store::{History, Store, day_of};

pub const WALL_NOTICE: &str = "Other customers' projects are hidden from an agent that works in this one, and are left out here. \
    The command line shows them.";

/// The reading side. A server keeps one, and with it what it has loaded of the indexes.
pub struct Answers {
    pub config: Config,
    pub history: History,
    pub privacy: Privacy,
    index: Index,
}

/// The reading side for the length of one question.
pub struct Records<'a> {
    pub answers: &'a Answers,
    pub clock: Clock,
    /// What the project `.` stands for.
    pub folder: PathBuf,
}

/// What a `project` argument names.
#[derive(Clone)]
pub struct NamedProject {
    pub project: String,
    /// The checkout, where the argument is a path in one.
    pub checkout: Option<Checkout>,
}

impl Answers {
    pub fn new(config: Config) -> Self {
        Self {
            history: History::new(Store::new(&config)),
            privacy: Privacy::new(&config),
            index: Index::default(),
            config,
        }
    }

    /// Stores what has been left waiting, and learns what other machines call the projects of this one.
    pub(super) fn bring_up_to_date(&self) {
        recorder::bring_up_to_date(&self.config);
        let store = self.history.store();
        if store.has_other_machines() {
            self.history.set_local_projects(Projects::load(&self.config, store).local_projects());
        }
    }

    /// A new process opens the index of every day. Other cores do that meanwhile, for those that no longer change.
    pub fn opening_past_days<T>(&self, meanwhile: impl FnOnce() -> T) -> T {
        // A turn that began yesterday may still be adding to that day's file, which the question then checks itself.
        let yesterday = day_of(Timestamp::now()).yesterday().unwrap_or_default();
        rayon::in_place_scope(|cores| {
            cores.spawn(|_| self.history.open_saved_digests_before(yesterday));
            meanwhile()
        })
    }

    /// An error with its causes, and without the daily-note folder.
    pub fn explain(&self, error: &anyhow::Error) -> String {
        self.privacy.veil(&format!("{error:#}")).into_owned()
    }

    /// For a question asked now, from the current folder.
    pub fn records(&self) -> Records<'_> {
        Records { answers: self, clock: Clock::system(), folder: std::env::current_dir().unwrap_or_default() }
    }
}

impl<'a> Records<'a> {
    /// Runs `question` on a history that is up to date and consistent. No error holds the daily-note folder.
    pub fn ask<T>(&self, question: impl FnMut() -> Result<T>) -> Result<T> {
        let history = self.history();
        // A wall was made from the history as it then was, and knows nothing of what would come in now.
        if !history.wall.is_up() {
            self.answers.bring_up_to_date();
        }
        history.consistent(question).map_err(|error| {
            let notice = if history.wall.has_withheld() { format!("\n{WALL_NOTICE}") } else { String::new() };
            anyhow!("{}{notice}", self.answers.explain(&error))
        })
    }

    /// The same for a reply in words, which does not hold that folder either.
    pub fn answer(&self, answer: impl FnMut() -> Result<String>) -> Result<String> {
        Ok(self.answers.privacy.veil(&self.ask(answer)?).into_owned())
    }

    pub fn voice(&self, audience: Audience) -> Voice<'_> {
        Voice::new(audience, &self.clock, &self.answers.privacy)
    }

    pub fn config(&self) -> &'a Config {
        &self.answers.config
    }

    pub fn history(&self) -> &'a History {
        &self.answers.history
    }

    pub fn events<'f>(&self, filter: Filter<'f>) -> Events<'f>
    where
        'a: 'f,
    {
        Events::new(self.history(), filter)
    }

    /// The events of a filter that best answer a question. The filter's words are not used.
    pub fn recall(&self, question: &Question, filter: &Filter, limit: usize) -> Result<Found> {
        self.answers.index.recall(self.history(), question, filter, limit)
    }

    pub fn projects(&self) -> Projects {
        Projects::load(self.config(), self.history().store())
    }

    /// Whether the settings exclude a path.
    pub fn hides_path(&self, path: &Path) -> bool {
        self.answers.privacy.exclusions.hides_place(path)
    }

    /// The project that holds a folder, unless the settings hide the folder.
    pub fn target_at(&self, folder: &Path) -> Option<NamedProject> {
        if self.hides_path(folder) {
            return None;
        }
        let mut projects = self.projects();
        let listed = projects.count();
        let place = projects.place(folder);
        // A new clone is not in the saved list yet, and another machine may have its history.
        if projects.count() > listed && self.history().store().has_other_machines() {
            self.history().set_local_projects(projects.local_projects());
        }
        Some(NamedProject { project: place.project?, checkout: place.checkout })
    }
}
