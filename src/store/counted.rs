//! Keeps the time that was counted for a UTC day, since weighing every event of a year takes longer than scanning them.
//!
//! It is a [cache](super::cache) of columns of numbers, and holds no text. A file is sealed with a hash of all that was
//! read to make it, so it is as good as none once any of that differs.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use anyhow::Result;
use jiff::civil::Date;
use twox_hash::XxHash3_64;

use super::cache::Sections;
use super::digest::{pack, unpack};
use super::segment::{SAVE_PATIENCE, Segment};
use crate::fs::Stamp;

/// What `count` makes of `segments` for a day, by this version of its `rules`. It must depend on nothing else, and
/// each segment must have rows within a day of that day.
pub fn counted_day<const N: usize>(
    day: Date,
    segments: &[&Arc<Segment>],
    rules: u64,
    count: impl FnOnce() -> Result<[Vec<u32>; N]>,
) -> Result<[Vec<u32>; N]> {
    // A day whose digests are not saved is still growing, or on a disk that takes nothing.
    if segments.is_empty() || segments.iter().any(|segment| segment.sections.are_in_memory()) {
        return count();
    }
    let store = &segments[0].file.store;
    let (path, seal) = (store.counted_file(day), seal(day, segments, rules));
    let saved = Sections::open::<()>(&path, seal).and_then(|((), sections)| {
        Vec::from_iter(sections.read_all().ok()?.iter().map(|column| unpack(column))).try_into().ok()
    });
    if let Some(columns) = saved {
        return Ok(columns);
    }

    let columns = count()?;
    let sections = Sections::new(columns.iter().map(|column| pack(column.iter().copied())));
    // `forget` may have changed a day file meanwhile, and its hours must not come back.
    if let Ok(locked) = store.lock(SAVE_PATIENCE)
        && segments.iter().all(|segment| Stamp::of(&segment.file.path()) == Some(segment.file.stamp))
    {
        let _ = sections.save(&locked, &path, seal, &());
    }
    Ok(columns)
}

fn seal(day: Date, segments: &[&Arc<Segment>], rules: u64) -> u64 {
    let mut hash = XxHash3_64::new();
    (rules, day).hash(&mut hash);
    for segment in segments {
        (segment.identity(), &segment.local_labels).hash(&mut hash);
    }
    hash.finish()
}
