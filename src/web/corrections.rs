//! The two things that the page writes: a time entry, and its undoing.

use std::collections::HashSet;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use jiff::civil::Date;
use uuid::Uuid;

use super::link::Link;
use super::visit::Visit;
use super::wording;
use crate::event::Origin;
use crate::query::time;
use crate::recorder::{NewEntry, Recorder};

#[derive(Clone, Copy)]
pub enum Correction {
    Log,
    Undo,
}

impl Correction {
    pub fn named(name: &str) -> Option<Self> {
        [Self::Log, Self::Undo].into_iter().find(|correction| correction.name() == name)
    }

    /// The address that its form is posted to.
    pub fn name(self) -> &'static str {
        match self {
            Self::Log => "log",
            Self::Undo => "undo",
        }
    }
}

/// The forms that this server has carried out. No other server takes them, since each has its own token.
///
/// Every form that we show has a random field, `once`. So a form that is sent again does nothing, also
/// after its entry was undone, while the same values from a new form make a new entry.
#[derive(Default)]
pub struct Corrections(Mutex<HashSet<Uuid>>);

impl Corrections {
    /// Does what the posted form asks, and returns the view that shows the result.
    pub fn make(&self, correction: Correction, visit: &Visit) -> Result<Link> {
        let date = visit.date()?.context("the form names no day; reload the page")?;
        let day = Link::day(date).keeping(visit, &["lanes"]);
        // The lock is held while writing, so that the two requests of a double click take turns.
        let mut done = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        match correction {
            Correction::Log => {
                let id =
                    uuid::Builder::from_custom_bytes(visit.fields.fingerprint().to_be_bytes()).into_uuid();
                if !done.contains(&id) {
                    log(visit, date, id)?;
                    done.insert(id);
                }
                Ok(day.with("saved", id))
            }
            Correction::Undo => {
                undo(visit, date)?;
                Ok(day.with("undone", 1))
            }
        }
    }
}

fn log(visit: &Visit, date: Date, id: Uuid) -> Result<()> {
    let time = |name| {
        let millis = wording::parse_time_field(visit.clock(), date, visit.field(name).unwrap_or_default())?;
        anyhow::Ok(Timestamp::from_millisecond(millis)?)
    };
    let off = visit.fields.has("off");
    let project = if off { None } else { visit.field("project").map(|name| name.trim().to_owned()) };
    ensure!(off || project.is_some(), "name a project, or mark the time as not work");
    let text = visit.field("text").map(String::from);
    let start = time("from")?;
    let end = time("to")?;
    ensure!(
        start < end,
        "the end must be after the start; for work through midnight, end at 24:00 \
         and add the rest to the next day"
    );
    let entry = NewEntry { id: Some(id.to_string()), start, end, project, text, off };
    Recorder::new(visit.config()).record_entry(Origin::Cli, entry)?;
    Ok(())
}

/// Only a time entry can be erased from here. One that is gone already is no error.
fn undo(visit: &Visit, date: Date) -> Result<()> {
    let id = visit.field("id").context("the form names no entry; reload the page")?;
    let find = || {
        let entries = time::entries(visit.history(), visit.clock().days(date, date))?;
        anyhow::Ok(entries.into_iter().find(|entry| entry.id == id))
    };
    let Some(entry) = find()? else { return Ok(()) };
    Recorder::new(visit.config()).forget_event(&entry.id, entry.start)?;
    ensure!(
        find()?.is_none(),
        "that entry is in another machine's history: undo it there, or enter the right time over it"
    );
    Ok(())
}
