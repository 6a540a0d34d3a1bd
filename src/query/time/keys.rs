//! What time can be grouped by, and the keys that a piece of it gets.

use anyhow::{Context, Result};
use itertools::Itertools;
use jiff::civil::Date;

use super::lengths::Rounding;
use crate::project::{Customers, Naming};
use crate::query::tickets::Tickets;
use crate::query::{Clock, Filter, NO_PROJECT, customers, or_none};
use crate::store::History;
use crate::text::quoted;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
        let named = |name: &str| {
            let known = Self::ALL.into_iter().find(|by| by.name().eq_ignore_ascii_case(name.trim()));
            known.with_context(|| {
                format!(
                    "cannot group by {}; use project, customer, day, branch, ticket, app, agent or model, or \
                     several, such as day,project",
                    quoted(name)
                )
            })
        };
        text.split(',').map(named).process_results(|list| list.unique().collect())
    }
}

/// What a time report is asked for.
#[derive(Clone, Debug, Default)]
pub struct Breakdown {
    pub by: Vec<By>,
    pub round: Option<Rounding>,
    pub describe: bool,
    /// Whether rows have the agents' time and tokens.
    pub agents: bool,
    /// Whether rows have their bookings.
    pub books: bool,
}

impl Breakdown {
    pub fn by(by: &[By]) -> Self {
        Self { by: by.to_vec(), ..Self::default() }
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

/// What one report is made from. It gives each piece of work its keys.
pub struct Keys<'a> {
    pub history: &'a History,
    pub filter: &'a Filter<'a>,
    pub clock: &'a Clock,
    pub query: &'a Breakdown,
    pub customers: Customers<'a>,
    /// They take a while to learn, so a report that names none has `None`.
    pub tickets: Option<Tickets<'a>>,
}

impl<'a> Keys<'a> {
    pub fn of(&self, piece: &PieceOfWork) -> Result<Vec<String>> {
        self.query.by.iter().map(|&by| self.key(by, piece)).collect()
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
