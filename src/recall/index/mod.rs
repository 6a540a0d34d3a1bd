//! The index of terms: a cache in `index/recall/`, built by the first question that needs it.
//!
//! It is cut into parts: one for each past month, and one for each day of the present month, so that new events
//! cost one day's work. A part holds only counts, never scores, so answers do not depend on how the days are cut,
//! or on when a part was built. A part is never edited: when one of its day files changes, it is built again.

mod part;

use std::collections::{BTreeSet, HashSet};
use std::hash::{Hash, Hasher};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;
use foldhash::HashMap;
use jiff::Timestamp;
use jiff::civil::Date;
use rayon::prelude::*;
use twox_hash::XxHash3_64;

pub use self::part::{Document, IndexPart, Posting};
use super::terms::{IRREGULAR_FORMS, STOP_WORDS};
use crate::fs::Stamp;
use crate::lock::hold;
use crate::query::Range;
use crate::query::scan::days_in;
use crate::store::cache::Sections;
use crate::store::{History, Store, day_file, day_of};

/// Raise it when a change to the code would make other parts of the same day files.
const LAYOUT: u64 = 9;
/// A reader never waits long for the lock: it can answer without saving.
const LOCK_PATIENCE: Duration = Duration::from_millis(50);

/// The parts that this process has loaded, by their files.
#[derive(Default)]
pub struct Index {
    loaded: Mutex<HashMap<PathBuf, Arc<IndexPart>>>,
}

/// The days of one part.
struct PartDays<'a> {
    file: PathBuf,
    days: &'a [Date],
}

impl Index {
    /// The parts that may hold events of `range`, oldest first, each true to its day files.
    pub fn parts(&self, history: &History, range: Range) -> Result<Vec<Arc<IndexPart>>> {
        let days = history.days()?;
        let mut spans = spans(history.store(), &days);
        // Days that were deleted by hand must not live on here, nor the parts of days that now share a month's.
        let wanted: HashSet<_> = spans.iter().map(|span| span.file.clone()).collect();
        hold(&self.loaded).retain(|file, _| wanted.contains(file));
        let _ = history.store().keep_only_terms(&wanted);
        spans.retain(|span| !days_in(span.days, range).is_empty());
        spans.par_iter().map(|span| self.part(history, span)).collect()
    }

    fn part(&self, history: &History, span: &PartDays) -> Result<Arc<IndexPart>> {
        let Some(sources) = hash_of_sources(history, span.days) else {
            return Ok(Arc::new(part::build(history, span.days, 0)?));
        };
        let is_current = |part: &IndexPart| part.head.sources == sources;
        let loaded = hold(&self.loaded).get(&span.file).cloned();
        let saved = match loaded {
            // Its file would open again, since only a bucket is damaged.
            Some(part) if part.buckets.are_spoiled() => None,
            Some(part) if is_current(&part) => return Ok(part),
            _ => Sections::open(&span.file, LAYOUT).map(|(head, buckets)| IndexPart { head, buckets }),
        };
        let part = match saved.filter(is_current) {
            Some(part) => Arc::new(part),
            None => {
                // The question may have read a day before the hash was taken, and the part must not be older than that.
                let mut part = history.consistent(|| part::build(history, span.days, sources))?;
                if history.has_skipped_days() {
                    return Ok(Arc::new(part));
                }
                // On a read-only or busy disk it stays in memory.
                let _ = save(history, span, &mut part);
                Arc::new(part)
            }
        };
        hold(&self.loaded).insert(span.file.clone(), part.clone());
        Ok(part)
    }
}

/// Saves a part, unless a day file has changed since it was read: `forget` may have done that.
fn save(history: &History, span: &PartDays, part: &mut IndexPart) -> Result<()> {
    let locked = history.store().lock(LOCK_PATIENCE)?;
    if hash_of_sources(history, span.days) == Some(part.head.sources) {
        part.buckets = part.buckets.save(&locked, &span.file, LAYOUT, &part.head)?;
    }
    Ok(())
}

fn spans<'a>(store: &Store, days: &'a [Date]) -> Vec<PartDays<'a>> {
    let present_month = day_of(Timestamp::now()).first_of_month();
    let is_past = |day: Date| day.first_of_month() != present_month;
    let file = |day| if is_past(day) { store.terms_file_of_month(day) } else { store.terms_file_of_day(day) };
    let parts = days.chunk_by(|&a, &b| is_past(a) && a.first_of_month() == b.first_of_month());
    parts.map(|days| PartDays { file: file(days[0]), days }).collect()
}

/// A hash of the state of these days' files. `None` while one of them could change and keep its stamp.
fn hash_of_sources(history: &History, days: &[Date]) -> Option<u64> {
    let mut hasher = XxHash3_64::new();
    (env!("CARGO_PKG_VERSION"), STOP_WORDS, IRREGULAR_FORMS, days).hash(&mut hasher);
    for folder in history.store().folders() {
        for &day in days {
            match Stamp::of(&day_file(folder, day)) {
                Some(stamp) if !stamp.is_reliable() => return None,
                stamp => stamp.hash(&mut hasher),
            }
        }
    }
    // The projects of another machine's events also depend on which repositories this one has.
    if history.store().has_other_machines() {
        let segments: Vec<_> = days.iter().flat_map(|&day| history.segments(day)).collect();
        let labels = segments.iter().flat_map(|segment| segment.labels());
        BTreeSet::from_iter(labels.map(|labels| (labels.repository, labels.project))).hash(&mut hasher);
    }
    Some(hasher.finish())
}
