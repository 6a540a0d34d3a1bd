//! `files_touched` and `files`.

use anyhow::Result;
use serde::Serialize;

use super::page::{Cell, PLAIN, QUIET};
use super::{Coverage, Query, Records, Report, Request, Voice, when};
use crate::query::files::{self, File, Files, Order};
use crate::text::count;

const DEFAULT_LIMIT: usize = 100;
const PATH_BYTES: usize = 400;

pub struct Touched {
    coverage: Coverage,
    found: Files,
}

impl Report for Touched {
    fn gather(records: &Records, request: &Request, voice: &Voice) -> Result<Self> {
        let Query { filter, limit, .. } = Query::from_request(request, records, voice)?;
        let found =
            files::touched(records.history(), &filter, Order::Latest, limit.unwrap_or(DEFAULT_LIMIT))?;
        let is_empty = found.files.is_empty() && found.unread_until.is_none();
        Ok(Self { coverage: Coverage::gather(records, &filter, is_empty)?, found })
    }

    fn text(&self, voice: &Voice) -> String {
        let mut page = self.coverage.page(voice, "Files touched");
        if self.coverage.hint.is_some() {
            return page.finish();
        }
        let Files { files, matched_events, total_files, unread_until } = &self.found;
        let [all_files, events] = [count(*total_files, "file"), count(*matched_events, "event")];
        page.heading(format!("{all_files} in {events}, last touched first:"));
        let rows: Vec<_> = files.iter().map(|file| row(voice, file)).collect();
        let left_out = total_files - page.table(&rows);
        if left_out > 0 {
            let limit = voice.either("limit", "--limit");
            page.aside(format!("{left_out} more: narrow the project or period, or raise {limit}."));
        }
        if let Some(time) = unread_until {
            let (until, time) = (voice.either("until", "--until"), time.instant());
            page.aside(format!(
                "There are too many commits and turns to read at once: for older ones, set {until} to {time}."
            ));
        }
        page.finish()
    }

    fn json(&self, voice: &Voice) -> impl Serialize {
        self.coverage.json(voice, &self.found)
    }
}

fn row(voice: &Voice, file: &File) -> [Cell; 3] {
    [
        (QUIET, when::moment(voice.clock, file.last.millis())),
        (QUIET, format!("×{}", file.events)),
        (PLAIN, voice.show(&file.path, PATH_BYTES)),
    ]
}
