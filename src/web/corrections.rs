//! What the page writes: a time entry, its undoing, and the restoring of the entry that was undone last.
//!
//! A double click or a repeated Enter is one action, however its second half arrives. The same form is carried out only
//! once. And if the result was drawn in between, so that another button lay under the pointer, that button's form names
//! the action that it follows, and is not carried out until a double click's time has passed.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use itertools::Itertools;
use jiff::civil::Date;
use uuid::Uuid;

use super::link::Link;
use super::visit::Visit;
use crate::event::details::TimeEntry;
use crate::event::{Event, Kind, Manual, Origin};
use crate::lock::hold;
use crate::query::time::{self, EnteredRange};
use crate::query::{Filter, Range};
use crate::recorder::Recorder;
use crate::report;
use crate::report::time::LogRequest;
use crate::text::{hash, same_name};

/// The usual systems' limit. `controls.css` keeps the pointer off a result's buttons for a little longer.
const DOUBLE_CLICK: Duration = Duration::from_millis(500);
/// The field that names an action: in the address of its result, and in the forms that are drawn there.
pub const AFTER: &str = "after";
pub const LOG: &str = "log";
pub const UNDO: &str = "undo";
pub const RESTORE: &str = "restore";
/// The addresses that the forms are posted to.
pub const ADDRESSES: [&str; 3] = [LOG, UNDO, RESTORE];

/// A correction that the page has made: what its banner tells, and what it takes to undo it.
pub struct MadeCorrection {
    id: String,
    at: Instant,
    pub change: EntryChange,
    /// The time entry as it is or was stored, and as it counts.
    event: Event,
    pub entry: EnteredRange,
    /// What `log` says besides, such as the time that the entry replaces.
    pub notices: Vec<String>,
}

pub enum EntryChange {
    Saved,
    Erased,
    Restored,
}

/// Why a form was not carried out.
pub struct RefusedForm {
    /// The field to mend, if one is at fault.
    pub field: Option<&'static str>,
    pub error: anyhow::Error,
}

impl From<anyhow::Error> for RefusedForm {
    fn from(error: anyhow::Error) -> Self {
        Self { field: None, error }
    }
}

fn in_field(field: &'static str) -> impl Fn(anyhow::Error) -> RefusedForm {
    move |error| RefusedForm { field: Some(field), error }
}

/// What this server has carried out. No other server takes its forms, since each has its own token.
#[derive(Default)]
pub struct Corrections {
    /// Each form's result, by its fingerprint. Every form that we show has a random field, `once`, so the same values
    /// from a new form are a new action.
    results: Mutex<HashMap<u64, Link>>,
    /// Only this one is kept, so an entry that was undone leaves the memory with the next correction.
    last: Mutex<Option<Arc<MadeCorrection>>>,
}

impl Corrections {
    /// The correction that a request names, if it is the last one.
    pub fn named_by(&self, visit: &Visit) -> Option<Arc<MadeCorrection>> {
        hold(&self.last).clone().filter(|last| Some(last.id.as_str()) == visit.field(AFTER))
    }

    /// Does what the posted form asks, and returns the view that shows the result.
    pub fn make(&self, address: &str, visit: &Visit) -> Result<Link, RefusedForm> {
        let date = visit.date()?.context("the form names no day; reload the page")?;
        // It is equal for the same values, in whatever order and encoding they came.
        let fingerprint = hash(&format!("{:?}", visit.fields));
        // The lock is held while writing, so that the two requests of a double click take turns.
        let mut results = hold(&self.results);
        if let Some(result) = results.get(&fingerprint) {
            return Ok(result.clone());
        }
        let before = self.named_by(visit);
        if let Some(before) = &before
            && before.at.elapsed() < DOUBLE_CLICK
        {
            return Ok(result_of(before, visit, date));
        }
        let (change, (event, notices)) = match address {
            RESTORE => (EntryChange::Restored, (restore(visit, before.as_deref())?, Vec::new())),
            UNDO => match undo(visit, date)? {
                Some(event) => (EntryChange::Erased, (event, Vec::new())),
                None => return Ok(Link::day(date).keeping(visit, &["lanes"])),
            },
            _ => (EntryChange::Saved, log(visit, date)?),
        };
        let entry = EnteredRange::of(&event).context("that is no time entry")?;
        let id = Uuid::new_v4().simple().to_string();
        let made = MadeCorrection { id, change, entry, notices, event, at: Instant::now() };
        let result = result_of(&made, visit, date);
        results.insert(fingerprint, result.clone());
        *hold(&self.last) = Some(Arc::new(made));
        Ok(result)
    }
}

/// The view that names a correction. It is the form's day, unless the times that were typed name another.
fn result_of(made: &MadeCorrection, visit: &Visit, date: Date) -> Link {
    let clock = visit.clock();
    let is_on_day = clock.days(date, date).overlaps(made.entry.start, made.entry.end - 1);
    let date = if is_on_day { date } else { clock.date_of(made.entry.start) };
    Link::day(date).keeping(visit, &["lanes"]).with(AFTER, &made.id)
}

/// Runs the command line's `log`, with the form's day in place of today.
fn log(visit: &Visit, date: Date) -> Result<(Event, Vec<String>), RefusedForm> {
    let clock = visit.clock();
    let [from, to] = ["from", "to"].map(|name| visit.field(name).unwrap_or_default());
    let start = clock.logged_time(from, date).map_err(in_field("from"))?;
    let end = clock.logged_end(from, to, date).map_err(in_field("to"))?;
    let off = visit.has("off");
    let project = visit.field("project").map(str::trim);
    // With no project, `log` would take that of the folder in which the server was started.
    if !off && project.is_none() {
        return Err(in_field("project")(anyhow!("name a project, or mark the time as not work")));
    }
    let request = LogRequest {
        range: None,
        start: Some(start.to_string()),
        end: Some(end.to_string()),
        text: visit.field("text").map(String::from),
        project: project.map(String::from),
        off,
    };
    let mut customers = visit.config().settings.customers.iter();
    let suspect = if end <= start || end.duration_since(start) > TimeEntry::LONGEST {
        Some("to")
    } else if customers.any(|customer| project.is_some_and(|project| same_name(&customer.name, project))) {
        Some("project")
    } else {
        None
    };
    match report::time::log(&mut Recorder::new(visit.config()), visit.history(), Origin::Cli, request) {
        Ok(logged) => Ok((logged.event, logged.notices)),
        Err(error) => Err(RefusedForm { field: suspect, error }),
    }
}

/// Erases the entry that the form names, and nothing but a time entry. One that is gone already is no error.
fn undo(visit: &Visit, date: Date) -> Result<Option<Event>> {
    let id = visit.field("id").context("the form names no entry; reload the page")?;
    let find = || {
        let entries = time::entries(visit.history(), visit.clock().days(date, date))?;
        let Some(entry) = entries.iter().find(|entry| entry.id == id) else { return Ok(None) };
        let then = Filter::default().within(Range { start: entry.start, end: entry.start });
        let events = visit.events(then.of_kind(Kind::Manual(Manual::TimeEntry)));
        events.filter_ok(|event| event.id == id).next().transpose()
    };
    let Some(event) = visit.history().consistent(find)? else { return Ok(None) };
    Recorder::new(visit.config()).forget_event(&event.id, event.millis())?;
    ensure!(
        visit.history().consistent(find)?.is_none(),
        "that entry is in another machine's history: undo it there, or enter the right time over it"
    );
    Ok(Some(event))
}

fn restore(visit: &Visit, before: Option<&MadeCorrection>) -> Result<Event> {
    match before {
        Some(MadeCorrection { change: EntryChange::Erased, event, .. }) => {
            Recorder::new(visit.config()).restore_entry(event)
        }
        _ => Err(anyhow!("only the last correction can be taken back; enter that time again")),
    }
}
