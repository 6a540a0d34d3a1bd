//! Lists of events: `recent_activity`, `search_activity` and `activity_between`.
//!
//! They give the record itself, so they also have the commits that no longer stand, each marked as dropped.

mod lines;

use anyhow::Result;
use itertools::Itertools;
use serde::Serialize;

pub use self::lines::{fold, write_lines};
use super::describe::{NAME_BYTES, QUERY_BYTES, describe, id_tag, project_tag};
use super::page::{Cell, PLAIN, PROJECT, Page, QUIET};
use super::recall::write_hits;
use super::{Coverage, Query, Records, Report, Voice, to_json};
use super::{Request, excerpt};
use crate::event::{Event, Kind};
use crate::query::{Cursor, Words};
use crate::recall::{Found, Question};

const DEFAULT_LIMIT: usize = 100;
const NEAR_MATCHES: usize = 5;
/// File saves can fill a page and bury the one note that a search was for, so a few older notes and commits follow it.
const OLDER_NOTES: usize = 5;
const OLDER_TEXT_BYTES: usize = 160;
const OLDER_PROJECT_BYTES: usize = 30;
/// The date, project and label before the text of an older note, and the id after it.
const OLDER_FRAME_BYTES: usize = 90 + NAME_BYTES;
/// The range, the cursor and the keys around the events.
const JSON_FRAME_BYTES: usize = 400;

pub struct Listing {
    coverage: Coverage,
    /// The words that were searched for, as they were typed.
    query: Option<String>,
    words: Words,
    only_failed: bool,
    /// Newest first.
    events: Vec<Event>,
    /// Where the next page starts, if there is one.
    next: Option<Cursor>,
    /// The notes and commits that match on later pages.
    older_notes: Vec<Event>,
    /// What recall finds for the words of a search that found nothing.
    near_matches: Found,
}

#[derive(Serialize)]
struct EventsJson<'a> {
    events: &'a [Event],
    next_cursor: Option<String>,
}

impl Report for Listing {
    fn gather(records: &Records, request: &Request, voice: &Voice) -> Result<Self> {
        let Query { filter: standing, text: query, limit, .. } =
            Query::from_request(request, records, voice)?;
        let (filter, limit) = (standing.with_dropped_commits(), limit.unwrap_or(DEFAULT_LIMIT));
        let cursor = request.cursor.as_deref().map(str::parse).transpose()?;
        let only_failed = request.failed;
        let matches = records.events(filter.clone()).after(cursor);
        let wanted = matches.filter_ok(|event| !only_failed || event.has_failed());
        let mut events: Vec<_> = wanted.take(limit + 1).try_collect()?;
        let next = (events.len() > limit).then(|| Cursor::after(&events[limit - 1]));
        events.truncate(limit);
        let mut coverage = Coverage::gather(records, &filter, events.is_empty())?;
        if only_failed && let Some(hint) = &mut coverage.hint {
            // The nearest day with a command need not have a failed one.
            hint.nearest_day = None;
        }

        // These help a reader, but are no part of the JSON and so not worth a script's wait.
        let (mut older_notes, mut near_matches) = Default::default();
        if let Some(text) = &query
            && !request.is_json()
        {
            if next.is_some() {
                let notes = filter.only(|labels| is_note_or_commit(labels.kind));
                older_notes = records.events(notes).after(next.clone()).up_to(OLDER_NOTES)?;
            }
            if events.is_empty()
                && request.cursor.is_none()
                && let Ok(question) = Question::parse(text, &records.clock)
            {
                near_matches = records.recall(&question, &standing, NEAR_MATCHES)?;
            }
        }
        Ok(Self {
            coverage,
            query,
            words: filter.words,
            only_failed,
            events,
            next,
            older_notes,
            near_matches,
        })
    }

    fn text(&self, voice: &Voice) -> String {
        let what = if self.only_failed { "Failed commands" } else { "Events" };
        let subject = match &self.query {
            Some(query) => format!("{what} matching \"{}\"", voice.show(query, QUERY_BYTES)),
            None => what.to_owned(),
        };
        let mut page = self.coverage.page(voice, &subject);
        if !self.near_matches.hits.is_empty() {
            page.heading("These are not exact matches, but the best that recall finds:");
            write_hits(voice, &mut page, &self.near_matches, &self.coverage.naming);
        }

        let mut room = page.room();
        if self.query.is_some() {
            room = room.saturating_sub(OLDER_NOTES * (OLDER_FRAME_BYTES + OLDER_TEXT_BYTES));
        }
        let (lines, shown) = fold(voice, &self.events, &self.words, room);
        let naming = self.coverage.project.is_none().then_some(&self.coverage.naming);
        write_lines(voice, &mut page, &lines, naming);
        let (listed, left_out) = self.events.split_at(shown);
        if let Some(last) = listed.last()
            && (self.next.is_some() || !left_out.is_empty())
        {
            let argument = voice.either("cursor=", "--cursor ");
            let cursor = Cursor::after(last);
            page.aside(format!("There is more: narrow the search, or continue with {argument}{cursor}"));
            if self.query.is_some() {
                self.write_older_notes(voice, &mut page, left_out);
            }
        }
        page.finish()
    }

    fn json(&self, voice: &Voice) -> impl Serialize {
        let (events, left_out) = self.events.split_at(fitting_as_json(&self.events, voice.budget));
        let next = if left_out.is_empty() { self.next.clone() } else { events.last().map(Cursor::after) };
        self.coverage.json(voice, EventsJson { events, next_cursor: next.as_ref().map(Cursor::to_string) })
    }
}

impl Listing {
    /// `left_out` are the gathered events for which the page had no room.
    fn write_older_notes(&self, voice: &Voice, page: &mut Page, left_out: &[Event]) {
        let notes = left_out.iter().filter(|event| is_note_or_commit(event.kind())).chain(&self.older_notes);
        let rows: Vec<_> = notes.take(OLDER_NOTES).map(|event| self.older_row(voice, event)).collect();
        if !rows.is_empty() {
            page.heading("Older notes and commits that match:");
            page.table(&rows);
        }
    }

    fn older_row(&self, voice: &Voice, event: &Event) -> [Cell; 4] {
        let description = describe(voice, event);
        let text = lines::with_matches(voice, event, description.text, &self.words);
        let text = excerpt::cut(&text, OLDER_TEXT_BYTES, &self.words);
        [
            (QUIET, voice.clock.date_of(event.millis()).to_string()),
            (PROJECT, project_tag(voice, &self.coverage.naming, event, OLDER_PROJECT_BYTES)),
            (description.tone.style(), description.label),
            (PLAIN, format!("{text} {}", id_tag(voice, &event.id))),
        ]
    }
}

/// How many events fit in a reply. No event is cut, so the first is given whatever its size.
fn fitting_as_json(events: &[Event], budget: usize) -> usize {
    if budget == usize::MAX {
        return events.len();
    }
    let mut spent = JSON_FRAME_BYTES;
    let fits = |event: &&Event| {
        spent += to_json(event).map_or(0, |json| json.len()) + ",".len();
        spent <= budget
    };
    events.iter().take_while(fits).count().max(1).min(events.len())
}

fn is_note_or_commit(kind: Kind) -> bool {
    kind.is_manual() || kind == Kind::GitCommit
}
