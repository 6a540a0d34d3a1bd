//! Tells from the stamps of Git's own files whether anything has changed, which costs no run of Git.

use std::hash::BuildHasher;
use std::path::PathBuf;
use std::time::Duration;

use crate::fs::Stamp;
use crate::git::Checkout;

/// File times are coarse: a file younger than this could change again and keep its stamp.
const TOO_FRESH: Duration = Duration::from_millis(50);

/// The Git folder itself is in neither list: it changes whenever an editor takes the index lock.
const OWN_FILES: [&str; 6] = ["HEAD", "index", "logs/HEAD", "MERGE_HEAD", "rebase-merge", "reftable"];
const SHARED_FILES: [&str; 5] = ["packed-refs", "reftable", "worktrees", "config", "logs/refs/stash"];

/// Some files, and a hash of their stamps when they were last read. The default counts as changed.
#[derive(Default)]
pub(super) struct Stamps {
    files: Vec<PathBuf>,
    fingerprint: Option<u64>,
}

impl Stamps {
    /// The files that belong to one worktree.
    pub fn of_worktree(checkout: &Checkout) -> Self {
        Self::take(OWN_FILES.iter().map(|name| checkout.git_dir.join(name)).collect())
    }

    /// The files that all worktrees share. A folder of refs changes whenever a ref in it does.
    pub fn of_repository(checkout: &Checkout) -> Self {
        let mut files: Vec<_> = SHARED_FILES.iter().map(|name| checkout.common_dir.join(name)).collect();
        files.push(checkout.root.join(".mailmap"));
        let mut ref_folders = vec![checkout.common_dir.join("refs")];
        while let Some(folder) = ref_folders.pop() {
            for entry in std::fs::read_dir(&folder).into_iter().flatten().flatten() {
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) && entry.file_name() != "tags" {
                    ref_folders.push(entry.path());
                }
            }
            files.push(folder);
        }
        Self::take(files)
    }

    pub fn have_changed(&self) -> bool {
        self.fingerprint.is_none() || self.fingerprint != fingerprint(&self.files)
    }

    fn take(files: Vec<PathBuf>) -> Self {
        Self { fingerprint: fingerprint(&files), files }
    }
}

/// `None` while a file is too fresh to tell.
fn fingerprint(files: &[PathBuf]) -> Option<u64> {
    let stamps: Vec<_> = files.iter().map(|file| Stamp::of(file)).collect();
    let is_reliable = stamps.iter().flatten().all(|stamp| stamp.age() > TOO_FRESH);
    is_reliable.then(|| foldhash::quality::FixedState::default().hash_one(&stamps))
}
