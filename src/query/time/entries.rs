//! The ranges that the user entered, which replace what was recorded.

use std::sync::Arc;

use anyhow::Result;

use crate::event::details::TimeEntry;
use crate::event::{Event, Kind, Manual};
use crate::query::Range;
use crate::query::scan::segments_in;
use crate::store::{History, Labels, Segment};

pub const LONGEST_MS: i64 = TimeEntry::LONGEST.as_millis() as i64;

#[derive(Clone, Debug, PartialEq)]
pub struct EnteredRange {
    pub id: String,
    /// In milliseconds, with the end left out.
    pub start: i64,
    pub end: i64,
    pub project: Option<String>,
    pub text: Option<String>,
    /// The range was not work.
    pub off: bool,
    written: i64,
}

impl EnteredRange {
    /// `None` for any other event, and for an entry whose range `log` would have refused.
    pub fn of(event: &Event) -> Option<Self> {
        let details: TimeEntry = event.details();
        let start = event.millis();
        let end = details.end?.millis();
        (1..=LONGEST_MS).contains(&(end - start)).then(|| Self {
            id: event.id.clone(),
            start,
            end,
            project: event.project.clone(),
            text: event.text.clone(),
            off: details.off == Some(true),
            written: details.written.map_or(start, |written| written.millis()),
        })
    }
}

/// The entries that overlap a range, in the order in which they were written.
pub fn entries(history: &History, range: Range) -> Result<Vec<EnteredRange>> {
    let segments = segments_in(history, Range { start: range.start - LONGEST_MS, ..range })?;
    Ok(overlapping(&segments, range)?.into_iter().map(|(entry, _)| entry).collect())
}

/// The entries of these segments that overlap a range, each with its labels.
pub fn overlapping(segments: &[Arc<Segment>], range: Range) -> Result<Vec<(EnteredRange, Labels<'_>)>> {
    let mut found = Vec::new();
    for segment in segments {
        for (row, end) in segment.lasting().filter(|(row, end)| range.overlaps(row.time, end - 1)) {
            if segment.kind_of(row) == Kind::Manual(Manual::TimeEntry) && row.time < end {
                let event = segment.reader().event(row.number)?;
                found.extend(EnteredRange::of(&event).map(|entry| (entry, segment.labels_of(row))));
            }
        }
    }
    found.sort_by(|(a, _), (b, _)| (a.written, &a.id).cmp(&(b.written, &b.id)));
    found.dedup_by(|(a, _), (b, _)| a.id == b.id);
    Ok(found)
}
