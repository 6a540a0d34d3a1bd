//! What time can be grouped by, and the keys that a piece of it gets.

use anyhow::{Context, Result};
use jiff::civil::Date;

use crate::config::Settings;
use crate::event::Kind;
use crate::project::{Customers, Naming};
use crate::query::tickets::Tickets;
use crate::query::{Filter, NO_PROJECT, or_none};
use crate::store::{History, Labels, Wall};
use crate::text::{one_line, same_name};

/// The `app` of time that was entered.
const ENTERED: &str = "(entered)";
/// How much of a wrong argument an error repeats.
const QUOTED_BYTES: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum By {
    Project,
    Customer,
    Day,
    Branch,
    Ticket,
    App,
}

impl By {
    const ALL: [Self; 6] = [Self::Project, Self::Customer, Self::Day, Self::Branch, Self::Ticket, Self::App];

    pub fn name(self) -> &'static str {
        match self {
            Self::Project => "project",
            Self::Customer => "customer",
            Self::Day => "day",
            Self::Branch => "branch",
            Self::Ticket => "ticket",
            Self::App => "app",
        }
    }

    /// One or several, comma-separated.
    pub fn parse_list(text: &str) -> Result<Vec<Self>> {
        let mut list = Vec::new();
        for name in text.split(',') {
            let known = Self::ALL.into_iter().find(|by| by.name().eq_ignore_ascii_case(name.trim()));
            let by = known.with_context(|| {
                format!(
                    "cannot group by \"{}\"; use project, customer, day, branch, ticket or app, or several, such \
                     as day,project",
                    one_line(name, QUOTED_BYTES)
                )
            })?;
            if !list.contains(&by) {
                list.push(by);
            }
        }
        Ok(list)
    }
}

/// A piece of time, or an event that describes one.
pub struct PieceOfWork<'a> {
    pub date: Date,
    pub project: &'a str,
    pub branch: &'a str,
    pub app: &'a str,
    /// What the user wrote about it. It may name the ticket.
    pub text: &'a str,
}

/// Gives the pieces of one report their keys.
pub struct Keys<'a> {
    pub by: &'a [By],
    filter: &'a Filter<'a>,
    customers: Customers<'a>,
    wall: &'a Wall,
    tickets: Option<Tickets<'a>>,
}

impl<'a> Keys<'a> {
    pub fn new(
        history: &'a History,
        by: &'a [By],
        filter: &'a Filter<'a>,
        settings: &'a Settings,
    ) -> Result<Self> {
        let tickets = by.contains(&By::Ticket).then(|| Tickets::new(history, settings));
        let customers = Customers { list: &settings.customers, naming: &filter.naming };
        Ok(Self { by, filter, customers, wall: &history.wall, tickets: tickets.transpose()? })
    }

    pub fn of(&self, piece: &PieceOfWork) -> Result<Vec<String>> {
        self.by.iter().map(|&by| self.key(by, piece)).collect()
    }

    /// A project that two customers list is the first one's, so that no time is billed twice.
    pub fn customer_of(&self, project: &str) -> &'a str {
        self.customers.listing(project).next().unwrap_or(NO_PROJECT)
    }

    /// The customer that an argument names, as the settings spell it.
    pub fn customer_named(&self, name: &str) -> Result<&'a str> {
        let customers = self.customers.list.iter();
        let shown =
            customers.filter(|customer| customer.projects.iter().all(|it| self.wall.shows(it.trim())));
        let names = shown.map(|customer| customer.name.as_str());
        names.clone().chain([NO_PROJECT]).find(|known| same_name(known, name.trim())).with_context(|| {
            let advice = match self.customers.list {
                [] => {
                    r#"add "customers": [{"name": "Acme", "projects": ["api"]}] to the settings"#.to_owned()
                }
                _ => format!("the settings have {}", Vec::from_iter(names).join(", ")),
            };
            format!("there is no customer \"{}\"; {advice}", one_line(name, QUOTED_BYTES))
        })
    }

    fn key(&self, by: By, piece: &PieceOfWork) -> Result<String> {
        Ok(match (by, &self.tickets) {
            (By::Day, _) => piece.date.to_string(),
            (By::Project, _) => project_key(piece.project, self.filter).to_owned(),
            (By::Customer, _) => self.customer_of(piece.project).to_owned(),
            (By::Branch, _) => or_none(piece.branch).to_owned(),
            (By::Ticket, Some(tickets)) if let Some(ticket) = tickets.of(piece.text, piece.branch)? => ticket,
            (By::Ticket, _) => NO_PROJECT.to_owned(),
            (By::App, _) => or_none(piece.app).to_owned(),
        })
    }
}

/// The name under which a project's time is shown.
pub fn project_key<'a>(project: &'a str, filter: &'a Filter) -> &'a str {
    or_none(filter.naming.shown(project))
}

/// Gives project names that differ only in case the spelling that came first.
#[derive(Default)]
pub struct Spellings(Naming);

impl Spellings {
    pub fn unify(&mut self, project: &mut String) {
        self.0 = std::mem::take(&mut self.0).with_spellings([project.as_str()]);
        *project = self.0.shown(project).to_owned();
    }
}

/// The program that these labels stand for, if any is known.
pub fn app_of<'a>(labels: &Labels<'a>) -> &'a str {
    match labels.counts_as() {
        Kind::Command if labels.process.is_empty() => "shell",
        Kind::Manual(_) => ENTERED,
        _ => labels.process,
    }
}
