//! One request as the views see it: its fields, the records at this moment, and how recorded text is
//! made safe to show.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::OnceLock;

use anyhow::{Result, bail, ensure};
use jiff::civil::Date;

use super::palette::Palette;
use crate::config::{Config, Places};
use crate::event::Event;
use crate::project::Naming;
use crate::query::{Clock, Events, Filter, NO_PROJECT, or_none};
use crate::report::projects::{self, Project};
use crate::report::{Answers, Audience, Query, Records, Report, Request, Voice, hints};
use crate::store::History;
use crate::text::keep_ends;

/// Only a name longer than this is shortened, and then in its middle, since names tend to differ at their ends.
const NAME_CHARACTERS: usize = 100;
const ERROR_BYTES: usize = 800;
/// This leaves room for the arithmetic of weeks and years.
const YEARS: std::ops::Range<i16> = 1900..9000;

pub struct Visit<'a> {
    pub records: Records<'a>,
    pub places: &'a Places,
    pub fields: &'a Fields,
    /// Finding them takes a look at every day, which not every request needs.
    names: OnceLock<KnownProjects>,
}

struct KnownProjects {
    naming: Naming,
    projects: Vec<Project>,
    palette: Palette,
}

impl<'a> Visit<'a> {
    pub fn new(answers: &'a Answers, places: &'a Places, fields: &'a Fields) -> Self {
        let mut records = answers.records();
        // The root is in no checkout, so no view depends on the folder that the server was started in.
        records.folder = answers.config.data_dir.ancestors().last().map(Into::into).unwrap_or_default();
        Self { records, places, fields, names: OnceLock::new() }
    }

    fn names(&self) -> &KnownProjects {
        self.names.get_or_init(|| {
            let naming = self.records.projects().naming();
            // A history that cannot be read fails again in the view, which can show the error.
            let projects = projects::known(&self.records).unwrap_or_default();
            let names: Vec<_> = projects.iter().map(|project| project.name.clone()).collect();
            let naming = naming.with_spellings(names.iter().map(String::as_str));
            KnownProjects { naming, projects, palette: Palette::of(&names) }
        })
    }

    /// The most recently active first.
    pub fn projects(&self) -> &[Project] {
        &self.names().projects
    }

    /// The class that gives a project its colour.
    pub fn colour(&self, project: &str) -> &'static str {
        self.names().palette.class(project)
    }

    pub fn clock(&self) -> &Clock {
        &self.records.clock
    }

    pub fn config(&self) -> &'a Config {
        self.records.config()
    }

    pub fn history(&self) -> &'a History {
        self.records.history()
    }

    pub fn events<'f>(&self, filter: Filter<'f>) -> Events<'f>
    where
        'a: 'f,
    {
        self.records.events(filter)
    }

    /// The filter from which all others are narrowed.
    pub fn everything(&self) -> Filter<'static> {
        let mut filter = Filter::default();
        filter.naming = self.names().naming.clone();
        filter
    }

    pub fn field(&self, name: &str) -> Option<&'a str> {
        self.fields.get(name).map(String::as_str)
    }

    pub fn has(&self, name: &str) -> bool {
        self.fields.contains_key(name)
    }

    /// A field, to be shown again in a form.
    pub fn typed(&self, name: &str) -> Option<String> {
        self.field(name).map(|value| self.veil(value).into_owned())
    }

    /// The fields that the reports take too.
    pub fn request(&self) -> Request {
        let text = |name| self.field(name).map(String::from);
        Request { project: text("project"), period: text("period"), ..Request::default() }
    }

    pub fn gather<R: Report>(&self, request: &Request) -> Result<R> {
        R::gather(&self.records, request, &self.voice())
    }

    /// A mistyped project is an error, where it would otherwise pass for one in which nothing happened.
    pub fn filter(&self, request: &Request) -> Result<Filter<'static>> {
        let filter = Query::from_request(request, &self.records, &self.voice())?.filter;
        match hints::unknown_project(&self.records, &filter)? {
            Some(unknown) => bail!(unknown),
            None => Ok(filter),
        }
    }

    /// The first day of the period in the field `date`, such as `2026-09-08`, `2026-09` or `yesterday`.
    pub fn date(&self) -> Result<Option<Date>> {
        let Some(text) = self.field("date") else { return Ok(None) };
        let date = self.clock().date_of(self.clock().period(text)?.start);
        ensure!(YEARS.contains(&date.year()), "that date is too far away; write one such as 2026-09-08");
        Ok(Some(date))
    }

    pub fn date_or_today(&self) -> Result<Date> {
        Ok(self.date()?.unwrap_or(self.clock().today()))
    }

    pub fn voice(&self) -> Voice<'_> {
        let mut voice = self.records.voice(Audience::Person);
        voice.drops_bold_marks = true;
        voice
    }

    pub fn show(&self, text: &str, max_bytes: usize) -> String {
        self.voice().show(text, max_bytes)
    }

    pub fn veil<'t>(&self, text: &'t str) -> Cow<'t, str> {
        self.voice().veil(text)
    }

    pub fn explain(&self, error: &anyhow::Error) -> String {
        self.show(&format!("{error:#}"), ERROR_BYTES)
    }

    /// The project that an event counts for, which may have had another name or spelling at the time.
    pub fn project_of<'e>(&'e self, event: &'e Event) -> &'e str {
        or_none(self.names().naming.shown(event.project.as_deref().unwrap_or_default()))
    }

    /// A project's name, to be shown.
    pub fn project_name(&self, name: &str) -> String {
        if name == NO_PROJECT {
            return "No project".to_owned();
        }
        keep_ends(&self.show(name, usize::MAX), NAME_CHARACTERS / 2)
    }
}

/// The named values of an address or of a posted form.
pub type Fields = BTreeMap<String, String>;
