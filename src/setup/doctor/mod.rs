//! What `doctor` looks at, and the fix for each thing that it finds wrong. It changes no setting or event.

mod agents;
mod privacy;
mod recording;
mod storage;
mod wiring;

use std::fmt::Display;

use serde::Serialize;

use super::invocation::Syntax;
use crate::config::{Config, Places};
use crate::paths;
use crate::project::Projects;
use crate::query::customers;
use crate::store::{History, Store};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Ok,
    /// Not in use, or worth knowing. The user may have chosen it.
    Note,
    Fail,
}

#[derive(Debug, Serialize)]
pub struct Finding {
    pub level: Level,
    pub check: String,
    pub detail: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
}

/// What the checks have found so far.
#[derive(Default)]
struct Checkup(Vec<Finding>);

impl Checkup {
    fn add(&mut self, level: Level, check: &str, detail: impl Display, fix: Option<&str>) {
        let (check, fix) = (check.to_owned(), fix.map(String::from));
        // This form gives an error with its causes.
        self.0.push(Finding { level, check, detail: format!("{detail:#}"), fix });
    }

    fn ok(&mut self, check: &str, detail: impl Display) {
        self.add(Level::Ok, check, detail, None);
    }

    fn note(&mut self, check: &str, detail: impl Display, fix: &str) {
        self.add(Level::Note, check, detail, Some(fix));
    }

    fn fail(&mut self, check: &str, detail: impl Display, fix: &str) {
        self.add(Level::Fail, check, detail, Some(fix));
    }
}

pub fn examine(places: &Places) -> Vec<Finding> {
    let mut checkup = Checkup::default();
    match Config::load(places) {
        Ok(config) => {
            let store = Store::new(&config);
            examine_settings(&mut checkup, &config);
            privacy::examine(&mut checkup, &config);
            recording::examine(&mut checkup, &config, &store);
            storage::examine(&mut checkup, &config, &store);
            wiring::examine(&mut checkup, &config);
        }
        Err(error) => checkup.fail("settings", error, "correct that; every other check needs the settings"),
    }
    // Without the flags that `doctor` was given, a fix would act on another data folder.
    let flags: String =
        places.flags().iter().map(|word| format!(" {}", Syntax::NATIVE.quote(word))).collect();
    for fix in checkup.0.iter_mut().filter_map(|finding| finding.fix.as_mut()) {
        if fix.rsplit(": ").next().is_some_and(|last| last.starts_with("office-recorder ")) {
            fix.push_str(&flags);
        }
    }
    checkup.0
}

fn examine_settings(checkup: &mut Checkup, config: &Config) {
    let file = if config.file.exists() { paths::display(&config.file) } else { "the defaults".to_owned() };
    checkup.ok("settings", file);
    config.warnings.iter().for_each(|warning| checkup.note("settings", warning, "edit the file"));

    let history = History::new(Store::new(config));
    let naming = Projects::load(config, history.store()).naming();
    let warnings =
        history.consistent(|| customers::warnings(&history, &config.settings.customers, &naming, None));
    let fix = "list each project under one customer, by a name from: office-recorder projects";
    for warning in warnings.unwrap_or_else(|error| vec![format!("{error:#}")]) {
        checkup.note("customers", warning, fix);
    }
}
