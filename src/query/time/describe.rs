//! Says what each row's time was spent on, by its done items and commits.

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::keys::{By, Keys, Piece};
use super::report::Row;
use crate::event::{Kind, Manual};
use crate::query::{Clock, Events, Filter};
use crate::store::History;
use crate::text::fold;

/// Adds each event's text to the row that it belongs to. One that belongs to no row is left out.
pub fn add_events(
    rows: &mut [Row],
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
    let newest_first = Events::new(history, telling).collect::<Result<Vec<_>>>()?;
    for event in newest_first.iter().rev() {
        let Some(text) = event.text.as_deref() else { continue };
        let project = event.project.as_deref().unwrap_or_default();
        let branch = event.branch.as_deref().unwrap_or_default();
        let date = clock.date_of(event.millis());
        // Work on a ticket that has no branch of its own is in the row with no ticket.
        let place_by = |branch, text| {
            places.get(&without_app(&keys.of(&Piece { date, project, branch, app: "", text })))
        };
        let place = place_by(branch, text).or_else(|| place_by(branch, "")).or_else(|| place_by("", ""));
        if let Some(&place) = place
            && told.insert((place, text.to_owned()))
        {
            rows[place].description.push(text.to_owned());
        }
    }
    Ok(())
}
