//! What the file watcher has seen, so that the Git source knows where to look, and when.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashSet;

use crate::sources::worker::Control;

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
        let paths = &mut self.shared().seen.paths;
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
        self.shared().has_begun
    }

    /// From now on, urgent hints wake `control`.
    pub(super) fn listen(&self, control: &Control) {
        self.shared().listener = Some(control.clone());
    }

    pub(super) fn take(&self) -> Hinted {
        std::mem::take(&mut self.shared().seen)
    }

    /// `note` returns whether it changed anything, and only then is the listener woken.
    fn wake_after(&self, note: impl FnOnce(&mut Shared) -> bool) {
        let mut shared = self.shared();
        if note(&mut shared)
            && let Some(listener) = &shared.listener
        {
            listener.wake();
        }
    }

    fn shared(&self) -> MutexGuard<'_, Shared> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
