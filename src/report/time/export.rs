//! The timesheet for a time tracker's importer.
//!
//! The columns are those that each product's help pages give. Toggl's and Clockify's files also have the rest of the
//! columns of those products' own detailed reports, by which Kimai recognises them.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result};
use jiff::SignedDuration;

use super::Timesheet;
use super::csv::{text_cell, writer};
use crate::git::authors::Identity;
use crate::query::NO_PROJECT;
use crate::query::time::{Booking, starts_without_overlap};
use crate::report::{Records, Voice};
use crate::text::same_name;

/// Clockify's limits, which are the narrowest, less a byte for a cell's `'`.
const DESCRIPTION_BYTES: usize = 2999;
const PROJECT_BYTES: usize = 249;
const NAME_BYTES: usize = 99;
/// Harvest requires a task, and so does Kimai of Clockify's files.
const TASK: &str = "Development";
const ESTIMATED: &str = "estimated";

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Tracker {
    Toggl,
    Clockify,
    Harvest,
}

impl Tracker {
    /// Fails if no row could name its user, so that nobody waits for a long timesheet to hear that.
    pub(super) fn check_user(self, records: &Records) -> Result<()> {
        let check = |folder: &Path| match self {
            Self::Harvest => names_of(&Identity::in_folder(folder)).map(drop),
            Self::Toggl | Self::Clockify => email_of(&Identity::in_folder(folder)).map(drop),
        };
        let Err(error) = check(&records.folder) else { return Ok(()) };
        let repositories = records.projects().repositories();
        let is_named = repositories.iter().any(|(root, _)| root.exists() && check(root).is_ok());
        if is_named { Ok(()) } else { Err(error) }
    }

    fn columns(self) -> &'static str {
        match self {
            Self::Toggl => {
                "User,Email,Client,Project,Task,Description,Billable,Start date,Start time,End date,End time,Duration,Tags"
            }
            Self::Clockify => {
                "Project,Client,Description,Task,User,Group,Email,Tags,Billable,Start Date,Start Time,End Date,End Time,\
                Duration (h),Duration (decimal)"
            }
            Self::Harvest => "Date,Client,Project,Task,Notes,Hours,First name,Last name",
        }
    }

    fn cell(self, column: &str, booking: &Booking, user: &Identity, voice: &Voice) -> Result<String> {
        let text = |text: &str, max_bytes| text_cell(&voice.show(text, max_bytes));
        // Harvest alone takes no row without a client and a project.
        let name = |name: &str, max_bytes| {
            if name == NO_PROJECT && self != Self::Harvest { String::new() } else { text(name, max_bytes) }
        };
        let seconds = booking.length.seconds;
        let start = voice.clock.local(booking.start);
        let end = || start.checked_add(SignedDuration::from_secs(seconds as i64));
        let date_format = if self == Self::Clockify { "%m/%d/%Y" } else { "%F" };
        Ok(match column.to_lowercase().as_str() {
            "user" => text(user.name.as_deref().unwrap_or_default(), NAME_BYTES),
            "first name" => text(names_of(user)?.0, NAME_BYTES),
            "last name" => text(names_of(user)?.1, NAME_BYTES),
            "email" => text(email_of(user)?, PROJECT_BYTES),
            "client" => name(&booking.customer, NAME_BYTES),
            "project" => name(&booking.project, PROJECT_BYTES),
            // Toggl has tasks only on its paid plans, and Clockify only within a project.
            "task" if self == Self::Harvest || self == Self::Clockify && booking.project != NO_PROJECT => {
                TASK.to_owned()
            }
            "description" => text(&description(booking), DESCRIPTION_BYTES),
            "notes" if booking.is_estimated => {
                text(&format!("({ESTIMATED}) {}", description(booking)), DESCRIPTION_BYTES)
            }
            "notes" => text(&description(booking), DESCRIPTION_BYTES),
            "tags" if booking.is_estimated => ESTIMATED.to_owned(),
            "billable" => if booking.customer == NO_PROJECT { "No" } else { "Yes" }.to_owned(),
            "date" | "start date" => start.strftime(date_format).to_string(),
            "start time" => start.strftime("%T").to_string(),
            "end date" => end()?.strftime(date_format).to_string(),
            "end time" => end()?.strftime("%T").to_string(),
            "duration" | "duration (h)" => {
                format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
            }
            "hours" | "duration (decimal)" => booking.length.decimal_hours('.'),
            _ => String::new(),
        })
    }
}

/// The first name and the last.
fn names_of(user: &Identity) -> Result<(&str, &str)> {
    let name =
        user.name.as_deref().context("Git has no name for you: run `git config --global user.name NAME`")?;
    Ok(name.rsplit_once(' ').unwrap_or((name, "")))
}

fn email_of(user: &Identity) -> Result<&str> {
    user.email.as_deref().context("Git has no address for you: run `git config --global user.email ADDRESS`")
}

/// What was done, after its ticket unless it names that itself.
fn description(booking: &Booking) -> String {
    let done = booking.description.join(" | ");
    if booking.ticket == NO_PROJECT || done.contains(&booking.ticket) {
        done
    } else {
        format!("{} {done}", booking.ticket)
    }
}

impl Timesheet {
    /// The file has commas and decimal points in every locale, and no byte order mark, since a program reads it.
    pub fn export(&self, tracker: Tracker, records: &Records, voice: &Voice) -> Result<String> {
        let mut bookings = Vec::from_iter(self.report.rows.iter().flat_map(|row| &row.bookings));
        bookings.retain(|booking| match tracker {
            Tracker::Harvest => booking.length.hundredths > 0,
            _ => booking.length.seconds > 0,
        });
        bookings.sort_by_key(|booking| booking.start);

        let repositories = records.projects().repositories();
        let mut users = HashMap::new();
        let mut writer = writer(b',', "");
        writer.write_record(tracker.columns().split(','))?;
        for (&booking, start) in bookings.iter().zip(starts_without_overlap(&bookings, voice.clock)) {
            let booking = &Booking { start, ..booking.clone() };
            // People who work for several customers often have another address in each one's repositories.
            let own =
                repositories.iter().find(|(root, name)| same_name(name, &booking.project) && root.exists());
            let folder: &Path = own.map_or(&records.folder, |(root, _)| root);
            let user = users.entry(folder).or_insert_with(|| Identity::in_folder(folder));
            let cells = tracker.columns().split(',').map(|column| tracker.cell(column, booking, user, voice));
            writer.write_record(cells.collect::<Result<Vec<_>>>()?)?;
        }
        Ok(String::from_utf8(writer.into_inner()?)?)
    }
}
