//! What time can be grouped by, and the keys that a piece of it gets.

use anyhow::{Context, Result};
use jiff::civil::Date;

use crate::config::Settings;
use crate::event::Kind;
use crate::project::{Customers, Naming};
use crate::query::tickets::Tickets;
use crate::query::{Filter, NO_PROJECT, customers, or_none};
use crate::store::{History, Labels};
use crate::text::quoted;

/// The `app` of time that was entered.
const ENTERED: &str = "(entered)";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum By {
    Project,
    Customer,
    Day,
    Branch,
    Ticket,
    App,
    Agent,
    Model,
}

impl By {
    pub const ALL: [Self; 8] = [
        Self::Project,
        Self::Customer,
        Self::Day,
        Self::Branch,
        Self::Ticket,
        Self::App,
        Self::Agent,
        Self::Model,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Project => "project",
            Self::Customer => "customer",
            Self::Day => "day",
            Self::Branch => "branch",
            Self::Ticket => "ticket",
            Self::App => "app",
            Self::Agent => "agent",
            Self::Model => "model",
        }
    }

    /// One or several, comma-separated.
    pub fn parse_list(text: &str) -> Result<Vec<Self>> {
        let mut list = Vec::new();
        for name in text.split(',') {
            let known = Self::ALL.into_iter().find(|by| by.name().eq_ignore_ascii_case(name.trim()));
            let by = known.with_context(|| {
                format!(
                    "cannot group by {}; use project, customer, day, branch, ticket, app, agent or model, or \
                     several, such as day,project",
                    quoted(name)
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
#[derive(Default)]
pub struct PieceOfWork<'a> {
    pub date: Date,
    pub project: &'a str,
    pub branch: &'a str,
    pub app: &'a str,
    /// What the user wrote about it. It may name the ticket.
    pub text: &'a str,
    /// These are empty for the person's own time.
    pub agent: &'a str,
    pub model: &'a str,
}

/// Gives the pieces of one report their keys.
pub struct Keys<'a> {
    pub by: &'a [By],
    /// Whether each piece of time is also kept as a [`super::Booking`].
    pub books: bool,
    filter: &'a Filter<'a>,
    customers: Customers<'a>,
    history: &'a History,
    tickets: Option<Tickets<'a>>,
}

impl<'a> Keys<'a> {
    pub fn new(
        history: &'a History,
        by: &'a [By],
        books: bool,
        filter: &'a Filter<'a>,
        settings: &'a Settings,
    ) -> Result<Self> {
        let tickets = (books || by.contains(&By::Ticket)).then(|| Tickets::new(history, settings));
        let customers = Customers { list: &settings.customers, naming: &filter.naming };
        Ok(Self { by, books, filter, customers, history, tickets: tickets.transpose()? })
    }

    pub fn of(&self, piece: &PieceOfWork) -> Result<Vec<String>> {
        self.by.iter().map(|&by| self.key(by, piece)).collect()
    }

    pub fn customer_of(&self, project: &str) -> &'a str {
        customers::billed_name(self.history, self.customers, project)
    }

    pub fn key(&self, by: By, piece: &PieceOfWork) -> Result<String> {
        Ok(match (by, &self.tickets) {
            (By::Day, _) => piece.date.to_string(),
            (By::Project, _) => self.filter.project_name(piece.project).to_owned(),
            (By::Customer, _) => self.customer_of(piece.project).to_owned(),
            (By::Branch, _) => or_none(piece.branch).to_owned(),
            (By::Ticket, Some(tickets)) if let Some(ticket) = tickets.of(piece.text, piece.branch)? => ticket,
            (By::Ticket, _) => NO_PROJECT.to_owned(),
            (By::App, _) => or_none(piece.app).to_owned(),
            (By::Agent, _) => or_none(piece.agent).to_owned(),
            (By::Model, _) => or_none(piece.model).to_owned(),
        })
    }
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
