//! A path that has changed and not yet gone quiet, and the events that it comes to once it has.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};

use super::tree::Tree;
use crate::event::details::{Edit, FileChange};
use crate::event::{Event, Kind};
use crate::fs::version::FileVersion;

/// A file that is written without a break is still reported this often.
pub const LONGEST_WAIT: Duration = Duration::from_secs(60);
/// How long after a write its notice may come. FAT rounds file times to two seconds.
const NOTICE_DELAY: SignedDuration = SignedDuration::from_secs(1);
const COARSE_NOTICE_DELAY: SignedDuration = SignedDuration::from_secs(3);

pub struct PendingPath {
    pub first_notice: Instant,
    pub last_notice: Instant,
    /// The time of the last notice, which its event gets.
    pub time: Timestamp,
    /// Whether a file was there before the first notice.
    pub existed: bool,
    pub renamed_from: Option<PathBuf>,
    /// Set while all its changes could be Git's, made under the index lock that expires at this time.
    pub lock: Option<Instant>,
    /// Whether a walk of a new folder came across it, which can be after that lock was released.
    pub was_found: bool,
    /// The time of the first notice, while no notice has ruled out a mere change of attributes.
    pub maybe_attributes_since: Option<Timestamp>,
}

impl PendingPath {
    pub fn due(&self, debounce: Duration) -> Instant {
        let quiet = (self.last_notice + debounce).min(self.first_notice + LONGEST_WAIT.max(debounce));
        // Whose change it is shows only when the lock is released.
        self.lock.unwrap_or(quiet)
    }

    /// Compares what was at `path` with what is there now, and brings `tree` up to date.
    pub fn into_events(mut self, path: &Path, tree: &mut Tree) -> Vec<Event> {
        let is_edit = self.is_edit(path, tree);
        let events = self.compare(path, tree);
        if is_edit { events } else { Vec::new() }
    }

    /// False for what Git wrote, and for a change of attributes alone.
    fn is_edit(&mut self, path: &Path, tree: &mut Tree) -> bool {
        if self.lock.is_some_and(|expiry| Instant::now() < expiry) {
            return false;
        }
        let metadata = path.symlink_metadata().ok();
        let modified = metadata.as_ref().and_then(|metadata| metadata.modified().ok());
        let timestamp = modified.and_then(|time| Timestamp::try_from(time).ok());
        let times = timestamp.zip(self.maybe_attributes_since);
        // A copy keeps its old time, which is seldom that of the file that it replaces.
        let is_replaced =
            tree.version_of(path).is_some_and(|known| known != FileVersion::of(|| path.symlink_metadata()));
        if !is_replaced && times.is_some_and(|(modified, noticed)| !was_written(modified, noticed)) {
            return false;
        }
        let Some(watched) = tree.checkouts.containing(path) else { return true };
        let checkout = &watched.checkout;
        if metadata.is_none() {
            // `git worktree remove` takes no lock.
            return !checkout.is_linked() || checkout.root.join(".git").exists();
        }
        let (Some(arrival), None) = (&mut watched.arrival, &self.renamed_from) else { return true };
        // A file that came with a clone and was edited at once is modified, not created.
        let created = metadata.and_then(|metadata| metadata.created().ok());
        self.existed |= created.is_some_and(|time| arrival.brought(checkout, time, self.first_notice));
        !modified.is_some_and(|time| arrival.brought(checkout, time, self.first_notice))
    }

    fn compare(&self, path: &Path, tree: &mut Tree) -> Vec<Event> {
        let metadata = path.symlink_metadata().ok();
        let exists = metadata.is_some();
        let is_folder = metadata.is_some_and(|metadata| metadata.is_dir());
        let is_kept = exists && tree.has_parent_of(path) && tree.keeps(path, is_folder);
        let origin = self.renamed_from.as_deref().filter(|from| !is_there(from) && *from != path);
        if let Some(from) = origin {
            tree.set_file(from, false);
        }
        tree.set_file(path, exists && !is_folder);
        let lost_files = !is_folder && tree.has_folder(path) && tree.remove(path);

        let mut events = Vec::new();
        match (origin, is_kept) {
            (Some(_), true) => events.push(self.event(Edit::Renamed, path, origin)),
            (Some(from), false) => events.push(self.event(Edit::Removed, from, None)),
            (None, true) if !is_folder && self.existed => events.push(self.event(Edit::Modified, path, None)),
            (None, true) if !is_folder => events.push(self.event(Edit::Created, path, None)),
            (None, _) => {}
        }
        if !exists && (self.existed || lost_files && origin.is_none()) {
            events.push(self.event(Edit::Removed, path, None));
        }
        events
    }

    fn event(&self, edit: Edit, path: &Path, from: Option<&Path>) -> Event {
        let details =
            FileChange { change: Some(edit), from: from.map(|from| from.to_string_lossy().into_owned()) };
        Event::new(Kind::FileChange).at(self.time).with_path(path).with_details(&details)
    }
}

/// Whether a path exists under exactly this name: after a rename that only changed case, Windows and macOS
/// still answer to the old one.
fn is_there(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|metadata| {
        metadata.is_symlink() || crate::paths::resolve(path).file_name() == path.file_name()
    })
}

/// Whether a file's content was written, going by its modification time, when a notice at `noticed` did not say.
/// Windows gives one kind of notice for a write and for a change of attributes, which OneDrive makes to whole trees.
fn was_written(modified: Timestamp, noticed: Timestamp) -> bool {
    let delay = if modified.subsec_nanosecond() == 0 { COARSE_NOTICE_DELAY } else { NOTICE_DELAY };
    noticed.duration_since(modified) <= delay
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_notice_is_a_write_only_if_the_file_is_as_new() {
        let time = |text: &str| format!("2026-09-15T10:00:{text}Z").parse().unwrap();
        for (modified, wanted) in
            [("29.9", true), ("31.5", true), ("28", true), ("27.5", false), ("00", false)]
        {
            assert_eq!(was_written(time(modified), time("30")), wanted, "{modified}");
        }
    }
}
