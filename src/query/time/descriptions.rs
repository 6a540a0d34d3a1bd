//! Says what each row's time was spent on, by its done items and commits.

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::keys::{By, Keys, PieceOfWork};
use super::rows::TimeRow;
use crate::event::{Event, Kind, Manual, Subject};
use crate::query::{Clock, Events, Filter};
use crate::store::History;
use crate::text::{fold, same_name};

/// What belongs to no row is left out.
pub(super) fn describe(
    rows: &mut [TimeRow],
    history: &History,
    filter: &Filter,
    keys: &Keys,
    clock: &Clock,
) -> Result<()> {
    // An event was made in no particular program, so it goes to the largest of the rows that differ only in that.
    let without_app = |row: &[String]| -> Vec<String> {
        row.iter().zip(keys.by).filter(|(_, by)| **by != By::App).map(|(key, _)| fold(key)).collect()
    };
    let mut places = HashMap::default();
    let mut told = HashSet::default();
    for (place, row) in rows.iter().enumerate() {
        places.entry(without_app(&row.keys)).or_insert(place);
        told.extend(row.description.iter().map(|text| (place, text.clone())));
    }

    let telling = filter.only(|labels| matches!(labels.kind, Kind::GitCommit | Kind::Manual(Manual::Done)));
    for event in &Events::new(history, telling).oldest_first()? {
        let Some(text) = words_for_a_customer(event) else { continue };
        let project = event.project.as_deref().unwrap_or_default();
        let branch = event.branch.as_deref().unwrap_or_default();
        let date = clock.date_of(event.millis());
        // Work on a ticket that has no time of its own is in its branch's row, or in the row with no ticket.
        for (branch, naming_text) in [(branch, text.as_str()), (branch, ""), ("", "")] {
            let piece = PieceOfWork { date, project, branch, text: naming_text, ..PieceOfWork::default() };
            let Some(&place) = places.get(&without_app(&keys.of(&piece)?)) else { continue };
            if told.insert((place, text.clone())) {
                let TimeRow { description, bookings, .. } = &mut rows[place];
                description.push(text.clone());
                let project = keys.key(By::Project, &piece)?;
                let own = bookings.iter_mut().filter(|booking| same_name(&booking.project, &project));
                let time = event.millis();
                if let Some(nearest) =
                    own.min_by_key(|booking| time.abs_diff(time.clamp(booking.start, booking.end)))
                {
                    nearest.description.push(text.clone());
                }
            }
            break;
        }
    }
    Ok(())
}

fn words_for_a_customer(event: &Event) -> Option<String> {
    let text = event.text.as_deref()?;
    match (event.kind(), Subject::of(text)) {
        (Kind::GitCommit, Subject::Empty | Subject::Unfinished) => None,
        (Kind::GitCommit, Subject::PullRequest(number)) => Some(format!("Merged {number}")),
        _ => Some(text.to_owned()),
    }
}
