//! The history as readers see it: each day's segments, checked against the day files at every query.

use std::collections::HashSet;
use std::fs::File;
use std::io;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use anyhow::Result;
use foldhash::HashMap;
use jiff::civil::Date;
use rayon::prelude::*;

use super::cache::retry_if_stale;
use super::day::{day_file, list_days};
use super::digest::Head;
use super::lock::{Locked, remove};
use super::machines::LocalProjects;
use super::segment::{DayFile, Segment};
use super::{Store, Wall};
use crate::fs::Stamp;
use crate::lock::hold;

/// Lines after a digest are read afresh by each query, until there are this many bytes or the file goes quiet.
const MAX_TAIL_BYTES: u64 = 32 * 1024;
const QUIET: Duration = Duration::from_secs(60);
/// On a read-only disk digests stay in memory, but only those of recent days.
const HOLD_FOR: Duration = Duration::from_secs(31 * 86_400);
const SURELY_LATER: Duration = Duration::from_secs(5);

pub struct History {
    pub wall: Wall,
    store: Arc<Store>,
    local_projects: Mutex<Arc<LocalProjects>>,
    day_list: Mutex<Option<DayList>>,
    loaded: Mutex<HashMap<(usize, Date), LoadedDay>>,
    /// How many queries have begun.
    queries: AtomicU64,
    index_until: OnceLock<Instant>,
    /// They stay skipped when another process has indexed them, since a wall may have been put up without them.
    skipped_files: Mutex<HashSet<(usize, Date)>>,
}

struct DayList {
    stamps: Vec<Option<Stamp>>,
    days: Arc<[Date]>,
    /// A folder that was just written could change again and keep its stamp. So it serves only the query that read it.
    only_for: Option<u64>,
}

struct LoadedDay {
    segments: Vec<Arc<Segment>>,
    stamp: Stamp,
    /// The last query that looked at the file. Each looks once, however often it asks for the day.
    checked_by: u64,
    /// A file that was just written could change again and keep its stamp. So it serves only the query that read it.
    was_fresh: bool,
}

impl History {
    pub fn new(store: Store) -> Self {
        Self {
            wall: Wall::default(),
            store: Arc::new(store),
            local_projects: Mutex::default(),
            day_list: Mutex::default(),
            loaded: Mutex::default(),
            queries: AtomicU64::new(0),
            index_until: OnceLock::new(),
            skipped_files: Mutex::default(),
        }
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    /// From now on, other machines' events are read under the labels that these projects have here.
    pub fn set_local_projects(&self, projects: LocalProjects) {
        let mut current = hold(&self.local_projects);
        if **current != projects {
            *current = Arc::new(projects);
        }
    }

    /// From this moment on, days that have no readable digest count as empty. For a hook, a short answer beats none.
    pub fn index_until(&self, deadline: Instant) {
        self.index_until.get_or_init(|| deadline);
    }

    pub fn has_skipped_days(&self) -> bool {
        !hold(&self.skipped_files).is_empty()
    }

    /// Runs `query`, again if a day file was rewritten under it. Only a new query is sure to see what was written since
    /// the last, so whoever keeps a history reads it through here.
    pub fn consistent<T>(&self, query: impl FnMut() -> Result<T>) -> Result<T> {
        self.queries.fetch_add(1, Ordering::Relaxed);
        retry_if_stale(query)
    }

    /// Every day that has a file here or from another machine, oldest first.
    pub fn days(&self) -> Result<Arc<[Date]>> {
        let stamps: Vec<_> = self.store.folders().iter().map(|folder| Stamp::of(folder)).collect();
        let mut day_list = hold(&self.day_list);
        let query = self.queries.load(Ordering::Relaxed);
        if let Some(day_list) = day_list.as_ref()
            && day_list.stamps == stamps
            && day_list.only_for.is_none_or(|reader| reader == query)
        {
            return Ok(day_list.days.clone());
        }
        let _ = self.store.drop_outdated_caches_of_others();
        let are_reliable = stamps.iter().flatten().all(Stamp::is_reliable);
        let mut days = Vec::new();
        let mut digests = HashSet::new();
        for (place, folder) in self.store.folders().iter().enumerate() {
            // Another machine's folder may be on a drive that is away; `status` says so.
            let listed = if place == 0 { list_days(folder)? } else { list_days(folder).unwrap_or_default() };
            digests.extend(listed.iter().map(|&day| self.store.digest_file(place, day)));
            days.extend(listed);
        }
        // A day file that was deleted by hand, or on the machine that it came from, must not live on in the index.
        let _ = self.store.keep_only_digests(&digests);
        days.sort_unstable();
        days.dedup();
        hold(&self.loaded).retain(|(_, day), _| days.binary_search(day).is_ok());
        let days = Arc::<[Date]>::from(days);
        *day_list = Some(DayList { stamps, days: days.clone(), only_for: (!are_reliable).then_some(query) });
        Ok(days)
    }

    /// The segments of one day's files. Where two hold the same event, the later segment has the version that counts.
    pub fn segments(&self, day: Date) -> Vec<Arc<Segment>> {
        let of_folder = |folder| {
            let is_late = self.index_until.get().is_some_and(|&deadline| Instant::now() > deadline);
            if is_late && hold(&self.skipped_files).contains(&(folder, day)) {
                return Vec::new();
            }
            self.segments_in(folder, day, is_late).unwrap_or_else(|| {
                hold(&self.skipped_files).insert((folder, day));
                Vec::new()
            })
        };
        (0..self.store.folders().len()).rev().flat_map(of_folder).collect()
    }

    /// Only those of our own days. Building a digest is left to the question, which knows what it needs most.
    pub fn open_saved_digests_before(&self, end: Date) {
        let days = self.days().unwrap_or_default();
        days.par_iter().filter(|&&day| day < end).for_each(|&day| drop(self.segments_in(0, day, true)));
    }

    /// `None` if it `needs_digest`, and the file has none that this version can read.
    fn segments_in(&self, folder: usize, day: Date, needs_digest: bool) -> Option<Vec<Arc<Segment>>> {
        let query = self.queries.load(Ordering::Relaxed);
        let local_projects = (folder > 0).then(|| hold(&self.local_projects).clone());
        let loaded_if = |is_current: &dyn Fn(&LoadedDay) -> bool| {
            let mut days = hold(&self.loaded);
            let loaded = days.get_mut(&(folder, day)).filter(|loaded| {
                is_current(loaded)
                    && loaded.segments[0].file.local_projects == local_projects
                    && !loaded.segments.iter().any(|segment| segment.sections.are_spoiled())
            })?;
            loaded.checked_by = query;
            Some(loaded.segments.clone())
        };
        if let Some(segments) = loaded_if(&|loaded| loaded.checked_by == query) {
            return Some(segments);
        }
        let metadata = std::fs::metadata(day_file(&self.store.folders()[folder], day));
        let Some(metadata) = metadata.ok().filter(|it| it.is_file()) else { return Some(Vec::new()) };
        let stamp = Stamp::from(&metadata);
        if let Some(segments) = loaded_if(&|loaded| loaded.stamp == stamp && !loaded.was_fresh) {
            return Some(segments);
        }
        let was_fresh = !stamp.is_reliable();
        let mut file = DayFile { store: self.store.clone(), folder, day, stamp, local_projects };
        let saved = Segment::saved(&file);
        if needs_digest && saved.is_none() {
            return None;
        }
        let segments = match load(&mut file, saved) {
            Ok(segments) => segments,
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Some(Vec::new()),
            Err(_) => vec![Arc::new(Segment::unreadable(&file))],
        };
        if file.stamp == stamp && !(segments[0].sections.are_in_memory() && stamp.age() > HOLD_FOR) {
            let loaded = LoadedDay { segments: segments.clone(), stamp, checked_by: query, was_fresh };
            hold(&self.loaded).insert((folder, day), loaded);
        } else {
            hold(&self.loaded).remove(&(folder, day));
        }
        Some(segments)
    }
}

impl Store {
    /// Removes the caches of other machines' days that have changed or gone, since text may have been forgotten there.
    pub fn drop_outdated_caches_of_others(&self) -> Result<()> {
        for (place, folder) in self.folders().iter().enumerate().skip(1) {
            for day in self.digested_days_of_other(place) {
                let digest = self.digest_file(place, day);
                let is_current = |file: Stamp| {
                    // The times spare reading the head, unless they are too near to tell which came first.
                    Stamp::of(&digest).is_some_and(|built| built.changed() > file.changed() + SURELY_LATER)
                        || Head::open(&digest).is_some_and(|(head, _)| head.stamp == Some(file))
                };
                if !Stamp::of(&day_file(folder, day)).is_some_and(is_current) {
                    self.remove_made_from(day)?;
                    remove(&digest)?;
                }
            }
        }
        Ok(())
    }
}

impl Locked<'_> {
    /// Removes what killed writers left, and every digest that may hold more than a day file of the first `folders`
    /// folders does: those of days that were edited or deleted by hand, and those of other versions.
    pub fn remove_leftovers(&self, folders: usize) -> Result<()> {
        self.remove_drafts()?;
        self.remove_abandoned_batches()?;
        let mut current = HashSet::new();
        for (place, folder) in self.store.folders().iter().enumerate().take(folders) {
            for day in list_days(folder)? {
                let digest = self.store.digest_file(place, day);
                let stamp = Head::open(&digest).and_then(|(head, _)| head.stamp);
                if stamp.is_some() && stamp == Stamp::of(&day_file(folder, day)) {
                    current.insert(digest);
                }
            }
        }
        self.store.keep_only_digests(&current)
    }
}

/// The saved digest if it is current; else that and a digest of the lines added since; else a new one.
fn load(file: &mut DayFile, saved: Option<Segment>) -> io::Result<Vec<Arc<Segment>>> {
    let saved = match saved {
        Some(saved) if saved.head.stamp == Some(file.stamp) => return Ok(vec![Arc::new(saved)]),
        saved => saved,
    };
    let opened = File::open(file.path())?;
    file.stamp = Stamp::from(&opened.metadata()?);
    let (is_reliable, is_busy) = (file.stamp.is_reliable(), file.stamp.age() < QUIET);
    if let Some(saved) = saved
        && let Some(added) = file.stamp.len.checked_sub(saved.head.covered.end)
        && (added == 0 || is_busy && saved.head.ends_cleanly && added <= MAX_TAIL_BYTES)
        && saved.describes(&opened)?
    {
        if added == 0 {
            return Ok(vec![Arc::new(if is_reliable { saved.stamped(file) } else { saved })]);
        }
        if let Ok(segments) = saved.with_tail(file, &opened) {
            return Ok(segments);
        }
    }
    Ok(vec![Arc::new(Segment::digest(file, &opened, 0, &[])?)])
}
