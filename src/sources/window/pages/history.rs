//! Reads the titles of recent visits from a Chromium history. No address is selected, and nothing is written.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use rusqlite::{Connection, OpenFlags};

use crate::fs::Stamp;
use crate::paths;

/// Chromium counts microseconds from 1601.
const MICROS_BEFORE_1970: i64 = 11_644_473_600_000_000;
/// The daemon is to stay small, and the query reads each page of the file about once.
const CACHE_PAGES: i64 = 16;
const QUERY: &str = "SELECT urls.title, visits.visit_time FROM visits JOIN urls ON urls.id = visits.url
                     WHERE visits.visit_time >= ?1 AND urls.title <> ''";

pub struct PageVisit {
    pub title: String,
    pub time: Timestamp,
}

/// Kept apart from other failures, since it passes by itself.
#[derive(Debug)]
pub struct BeingWritten;

impl std::fmt::Display for BeingWritten {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("the browser's history is being written")
    }
}

pub fn visits_since(file: &Path, since: Timestamp) -> Result<Vec<PageVisit>> {
    let before = Stamp::of(file);
    let visits = select(file, since);
    // We read without the browser's lock, so what we read during a write may be half of each version.
    ensure!(Stamp::of(file) == before, BeingWritten);
    visits.with_context(|| format!("cannot read {}", paths::display(file)))
}

fn select(file: &Path, since: Timestamp) -> rusqlite::Result<Vec<PageVisit>> {
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let database = Connection::open_with_flags(immutable_uri(file), flags)?;
    database.pragma_update(None, "cache_size", CACHE_PAGES)?;
    let mut query = database.prepare(QUERY)?;
    let rows = query.query_map([since.as_microsecond() + MICROS_BEFORE_1970], |row| {
        let micros = row.get::<_, i64>(1)? - MICROS_BEFORE_1970;
        Ok(PageVisit {
            title: String::from_utf8_lossy(row.get_ref(0)?.as_bytes().unwrap_or_default()).into_owned(),
            time: Timestamp::from_microsecond(micros).unwrap_or(Timestamp::MAX),
        })
    })?;
    rows.collect()
}

/// The browser holds an exclusive lock for as long as it runs, which only `immutable` gets past.
fn immutable_uri(file: &Path) -> String {
    let escaped: String = form_urlencoded::byte_serialize(file.as_os_str().as_encoded_bytes()).collect();
    format!("file:{}?immutable=1", escaped.replace('+', "%20"))
}
