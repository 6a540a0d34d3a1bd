//! How the Git source knows where to look, and when, without running Git: from what the file watcher has seen, and
//! from the stamps of Git's own files.

use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use foldhash::HashSet;

use crate::fs::Stamp;
use crate::git::Checkout;
use crate::lock::hold;
use crate::sources::worker::Control;

/// File times are coarse: a file younger than this could change again and keep its stamp.
const TOO_FRESH: Duration = Duration::from_millis(50);

/// The Git folder itself is in neither list: it changes whenever an editor takes the index lock.
const OWN_FILES: [&str; 6] = ["HEAD", "index", "logs/HEAD", "MERGE_HEAD", "rebase-merge", "reftable"];
const SHARED_FILES: [&str; 5] = ["packed-refs", "reftable", "worktrees", "config", "logs/refs/stash"];
/// Past this many changed paths, folders stand for them.
pub(super) const MAX_TOUCHED: usize = 1000;

#[derive(Clone, Default)]
pub struct Hints(Arc<Mutex<Shared>>);

#[derive(Default)]
struct Shared {
    seen: Hinted,
    has_begun: bool,
    listener: Option<Control>,
}

/// What has changed since the Git source last asked.
#[derive(Default)]
pub(super) struct Hinted {
    pub paths: HashSet<PathBuf>,
    /// Folders in which Git has written its own files.
    pub git_dirs: HashSet<PathBuf>,
    pub repositories_changed: bool,
}

impl Hints {
    /// A file or folder changed, so the working tree's status may have. That can wait for the next regular scan.
    pub fn touched(&self, path: &Path) {
        let paths = &mut hold(&self.0).seen.paths;
        let path = if paths.len() > MAX_TOUCHED { path.parent().unwrap_or(path) } else { path };
        paths.insert(path.to_owned());
    }

    /// Git may have made a commit or moved its head.
    pub fn git_wrote(&self, git_dir: &Path) {
        self.wake_after(|shared| shared.seen.git_dirs.insert(git_dir.to_owned()));
    }

    /// A repository may have come or gone.
    pub fn repositories_changed(&self) {
        self.wake_after(|shared| !std::mem::replace(&mut shared.seen.repositories_changed, true));
    }

    /// The roots that exist are being watched.
    pub fn watching_began(&self) {
        self.wake_after(|shared| !std::mem::replace(&mut shared.has_begun, true));
    }

    pub(super) fn has_watching_begun(&self) -> bool {
        hold(&self.0).has_begun
    }

    /// From now on, urgent hints wake `control`.
    pub(super) fn listen(&self, control: &Control) {
        hold(&self.0).listener = Some(control.clone());
    }

    pub(super) fn take(&self) -> Hinted {
        std::mem::take(&mut hold(&self.0).seen)
    }

    /// `note` returns whether it changed anything, and only then is the listener woken.
    fn wake_after(&self, note: impl FnOnce(&mut Shared) -> bool) {
        let mut shared = hold(&self.0);
        if note(&mut shared)
            && let Some(listener) = &shared.listener
        {
            listener.wake();
        }
    }
}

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
