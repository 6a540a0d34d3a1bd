//! The one place that decides whether an event may be kept: by `exclude`, a pause, a stop and `forget`.

use std::borrow::Cow;
use std::fs::Metadata;
use std::path::Path;

use anyhow::{Result, bail};
use jiff::Timestamp;

use super::{Privacy, Verdict};
use crate::config::Config;
use crate::event::{Event, Wording};
use crate::git::log::Commit;
use crate::store::Store;
use crate::store::forgotten::{Forgotten, WasForgotten, last_change_of};
use crate::store::pauses::{Pauses, Silence};

/// The rules as they were when it was loaded or last refreshed. It only reads.
pub struct Gate {
    pub privacy: Privacy,
    pub(crate) forgotten: Forgotten,
    store: Store,
    pauses: Pauses,
    stops: Pauses,
}

impl Gate {
    pub fn load(config: &Config) -> Self {
        let store = Store::new(config);
        Self {
            privacy: Privacy::new(config),
            pauses: Pauses::of(Silence::Pause, &store),
            stops: Pauses::of(Silence::Stop, &store),
            forgotten: Forgotten::load(&store),
            store,
        }
    }

    /// Reads again when recording was paused or stopped, and what was forgotten.
    pub fn refresh(&mut self) {
        self.pauses = Pauses::of(Silence::Pause, &self.store);
        self.stops = Pauses::of(Silence::Stop, &self.store);
        self.forgotten = Forgotten::load(&self.store);
    }

    pub fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.privacy.mask(text)
    }

    /// Whether a path is excluded, also by way of a symlink or a linked worktree.
    pub fn hides_path(&self, path: &Path) -> bool {
        self.privacy.exclusions.hides_place(path)
    }

    pub fn is_paused(&self) -> bool {
        self.pauses.current().is_some()
    }

    pub fn is_stopped(&self) -> bool {
        self.stops.current().is_some()
    }

    /// Whether what an agent or a shell did at that time may be kept.
    pub fn was_recording(&self, time: Timestamp) -> bool {
        !self.pauses.cover(time) && !self.stops.cover(time)
    }

    /// Whether an agent's work of this moment may be kept. Nothing tells which of several folders a request is about.
    pub fn admits_work_in<'a>(&self, mut folders: impl Iterator<Item = &'a Path>) -> bool {
        self.was_recording(Timestamp::now()) && !folders.any(|folder| self.hides_path(folder))
    }

    /// Whether an uncommitted file may be named. Git would still list one that changed in a pause, or was forgotten.
    pub fn admits_file(&self, file: &Path) -> bool {
        let is_forgotten = |change: Event| self.was_forgotten(&change, &[]) != WasForgotten::No;
        !self.hides_path(file)
            && !self.changed_in_pause(file)
            && !last_change_of(file).is_some_and(is_forgotten)
    }

    fn changed_in_pause(&self, file: &Path) -> bool {
        let Ok(metadata) = file.symlink_metadata() else { return false };
        let modified = metadata.modified().ok().and_then(|time| Timestamp::try_from(time).ok());
        [modified, time_of_name(&metadata)].into_iter().flatten().any(|time| self.pauses.cover(time))
    }

    /// Whether a commit was written or reworded during a pause.
    pub fn was_made_in_pause(&self, commit: &Commit) -> bool {
        self.pauses.cover(commit.time) || self.pauses.cover(commit.committed)
    }

    /// The files of a commit that may be named. `None` if it changed only hidden ones, and so is hidden itself.
    pub fn visible_files<'a>(&self, root: &Path, commit: &'a Commit) -> Option<Vec<&'a str>> {
        self.privacy.exclusions.visible_files(root, commit)
    }

    /// Whether such an event would be stored with its text. For what is shown without having been recorded.
    pub fn admits(&self, event: &Event) -> bool {
        self.privacy.exclusions.judge(event) == Verdict::Keep
            && !self.was_silenced(event)
            && self.was_forgotten(event, &[]) == WasForgotten::No
    }

    /// Fails unless it is known what of the past may be kept. An import would otherwise skip it all without a word.
    pub(crate) fn ensure_past_is_known(&self) -> Result<()> {
        match Forgotten::errors(&self.store).into_iter().chain(Pauses::errors(&self.store)).next() {
            Some(error) => bail!("cannot tell what was forgotten or paused: {error}; {}", error.remedy()),
            None => Ok(()),
        }
    }

    /// Whether a pause or a stop keeps such an event out at this moment, whatever its date.
    pub(crate) fn is_silenced(&self, event: &Event) -> bool {
        can_be_barred(event) && (self.is_paused() || event.kind().comes_by_hook() && self.is_stopped())
    }

    /// Whether the event is dated in a pause, or in a stop that holds for its kind.
    pub(crate) fn was_silenced(&self, event: &Event) -> bool {
        let time = event.time();
        can_be_barred(event)
            && (self.pauses.cover(time) || event.kind().comes_by_hook() && self.stops.cover(time))
    }

    /// False if nothing of that time can have been forgotten.
    pub(crate) fn has_forgotten_since(&self, time: Timestamp) -> bool {
        Forgotten::has_run_since(&self.store, time)
    }

    /// False if nothing was ever forgotten, and recording went on until `time`.
    pub(crate) fn has_left_out_before(&self, time: Timestamp) -> bool {
        self.pauses.began_before(time)
            || self.stops.began_before(time)
            || self.has_forgotten_since(Timestamp::MIN)
    }

    /// `earlier_labels` are the hashes of other labels that the event's project has had.
    pub(crate) fn was_forgotten(&self, event: &Event, earlier_labels: &[u64]) -> WasForgotten {
        if can_be_barred(event) { self.forgotten.judge(event, earlier_labels) } else { WasForgotten::No }
    }
}

fn can_be_barred(event: &Event) -> bool {
    match event.kind().wording() {
        Wording::Title | Wording::Command | Wording::Prose => true,
        Wording::Deliberate | Wording::Bookkeeping => false,
    }
}

/// A file that is moved or unpacked keeps an old modification time, but not this one.
#[cfg(unix)]
fn time_of_name(metadata: &Metadata) -> Option<Timestamp> {
    use std::os::unix::fs::MetadataExt;
    Timestamp::new(metadata.ctime(), metadata.ctime_nsec().try_into().ok()?).ok()
}

#[cfg(not(unix))]
fn time_of_name(metadata: &Metadata) -> Option<Timestamp> {
    metadata.created().ok()?.try_into().ok()
}
