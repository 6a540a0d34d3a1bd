//! `files_touched` and `files`.

use anyhow::Result;
use serde::Serialize;

use super::page::{Cell, PLAIN, Page, QUIET};
use super::{Coverage, Query, Records, Report, Voice, when};
use crate::query::files::{self, File, Files, Order};
use crate::text::count;

const DEFAULT_LIMIT: usize = 100;
const PATH_BYTES: usize = 400;

pub struct Touched {
    pub coverage: Coverage,
    pub found: Files,
}

impl Report for Touched {
    type Query = Query;

    fn gather(records: &Records, query: &Query) -> Result<Self> {
        let limit = query.limit.unwrap_or(DEFAULT_LIMIT);
        let found = files::touched(records.history(), &query.filter, Order::Latest, limit)?;
        Ok(Self { coverage: Coverage::gather(records, &query.filter, found.files.is_empty())?, found })
    }

    fn text(&self, voice: &Voice) -> String {
        let mut page = Page::new(voice);
        page.styled(QUIET, self.coverage.title(voice, "Files touched"));
        if let Some(hint) = &self.coverage.hint {
            page.line(hint.text(voice));
            return page.finish();
        }
        let Files { files, matched_events, total_files } = &self.found;
        page.heading(format!(
            "{} in {}, last touched first:",
            count(*total_files, "file"),
            count(*matched_events, "event")
        ));
        let rows: Vec<_> = files.iter().map(|file| row(voice, file)).collect();
        let left_out = total_files - page.table(&rows);
        if left_out > 0 {
            let limit = voice.either("limit", "--limit");
            page.styled(QUIET, format!("{left_out} more: narrow the project or period, or raise {limit}."));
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
