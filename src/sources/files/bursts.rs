//! Folds a flood of file changes, as from a generator, into one `file_burst` for each checkout.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use foldhash::{HashMap, HashSet};

use super::pending::LONGEST_WAIT;
use crate::event::details::FileBurst;
use crate::event::{Event, Kind};
use crate::git::Checkout;
use crate::text::hash;

/// More files than this at once are a burst.
const MOST_FILES: usize = 200;
const SAMPLE: usize = 10;

/// The changes in one checkout that are held back.
struct Flood {
    started: Instant,
    last: Instant,
    files: HashSet<u64>,
    /// Enough to report each change, should they stay too few for a burst.
    events: Vec<Event>,
}

pub struct Bursts {
    roots: Vec<PathBuf>,
    quiet: Duration,
    floods: HashMap<PathBuf, Flood>,
}

impl Bursts {
    pub fn new(roots: Vec<PathBuf>, quiet: Duration) -> Self {
        Self { roots, quiet, floods: HashMap::default() }
    }

    pub fn next_due(&self) -> Option<Instant> {
        self.floods.values().map(|flood| flood.due(self.quiet)).min()
    }

    /// Takes changes, and returns what is ready to record. `still_pending` more are on their way:
    /// while the total could make a burst, changes are held back.
    pub fn fold(&mut self, changes: Vec<Event>, still_pending: usize, finish: bool) -> Vec<Event> {
        if self.floods.is_empty() && changes.len() + still_pending <= MOST_FILES {
            return changes;
        }
        let now = Instant::now();
        let mut tops = HashMap::<PathBuf, PathBuf>::default();
        for event in changes {
            let path = event.path.as_deref().unwrap_or_default();
            let folder = Path::new(path).parent().unwrap_or(Path::new(path));
            let top = tops.entry(folder.to_owned()).or_insert_with(|| self.top_of(folder));
            let flood = self.floods.entry(top.clone()).or_insert_with(|| Flood {
                started: now,
                last: now,
                files: HashSet::default(),
                events: Vec::new(),
            });
            flood.last = now;
            flood.files.insert(hash(path));
            if flood.files.len() <= MOST_FILES {
                flood.events.push(event);
            }
        }
        let quiet = self.quiet;
        let ready = self.floods.extract_if(|_, flood| finish || flood.due(quiet) <= now);
        ready.flat_map(|(top, flood)| flood.into_events(&top)).collect()
    }

    fn top_of(&self, folder: &Path) -> PathBuf {
        let root = || self.roots.iter().find(|root| folder.starts_with(root)).cloned();
        let checkout = Checkout::containing(folder).map(|checkout| checkout.root);
        checkout.or_else(root).unwrap_or_else(|| folder.to_owned())
    }
}

impl Flood {
    fn due(&self, quiet: Duration) -> Instant {
        (self.last + quiet).min(self.started + LONGEST_WAIT)
    }

    fn into_events(self, top: &Path) -> Vec<Event> {
        if self.files.len() <= MOST_FILES {
            return self.events;
        }
        let sample = self.events.iter().take(SAMPLE).filter_map(|event| event.path.clone()).collect();
        let details = FileBurst { count: self.files.len(), sample };
        vec![Event::new(Kind::FileBurst).at(self.events[0].time()).with_path(top).with_details(&details)]
    }
}
