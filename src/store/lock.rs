//! The one lock. Whatever changes the data folder is a method of [`Locked`].

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use tempfile::TempPath;

use super::private::{FOLDERS, create_folder};
use super::{BUFFER_BYTES, Store, private_file};
use crate::config::data_folder;
use crate::fs::if_present;

/// While the lock is held, this one draft name serves a folder. So a killed writer leaves at most one file, which the
/// next writer overwrites. A draft that is written without the lock has more after this name, and nothing overwrites
/// it. So whoever rewrites days ends with [`Locked::remove_drafts`].
const DRAFT: &str = ".draft";

/// Whether a write must survive a power cut. Any write survives the death of its process.
#[derive(Clone, Copy, PartialEq)]
pub enum Durability {
    Synced,
    Buffered,
}

impl Durability {
    pub(super) fn sync(self, file: &File) -> io::Result<()> {
        if self == Self::Synced { crate::fs::sync(file) } else { Ok(()) }
    }

    /// Makes a new name last. Windows cannot open a folder, and journals names by itself.
    pub(super) fn sync_folder_of(self, path: &Path) -> Result<()> {
        match path.parent() {
            Some(folder) if cfg!(unix) && self == Self::Synced => File::open(folder)
                .and_then(|opened| crate::fs::sync(&opened))
                .with_context(|| format!("cannot write in {}", folder.display())),
            _ => Ok(()),
        }
    }
}

/// The data folder while its lock is held. The system frees the lock when the process dies.
pub struct Locked<'a> {
    pub store: &'a Store,
    _lock: File,
}

impl Store {
    /// How long a command waits for the lock before it gives up.
    pub const PATIENCE: Duration = Duration::from_secs(10);

    pub fn lock(&self, patience: Duration) -> Result<Locked<'_>> {
        data_folder::check_owner(&self.dir)?;
        let path = self.dir.join("lock");
        let file = File::options().write(true).open(&path).or_else(|_| {
            self.create()?;
            private_file().open(&path).with_context(|| format!("cannot write in {}", self.dir.display()))
        })?;
        match crate::lock::wait_for(&file, patience) {
            Ok(()) => Ok(Locked { store: self, _lock: file }),
            Err(TryLockError::WouldBlock) => {
                bail!("another process holds {}; is one suspended?", path.display())
            }
            Err(TryLockError::Error(error)) => {
                Err(error).with_context(|| format!("cannot lock {}", path.display()))
            }
        }
    }
}

impl Locked<'_> {
    /// Replaces a file of the data folder atomically.
    pub fn replace(&self, path: &Path, content: &[u8], durability: Durability) -> Result<()> {
        NextContent::named(DRAFT, path, content, durability)?.publish(self)?;
        durability.sync_folder_of(path)
    }

    /// Removes the drafts that killed writers left.
    pub fn remove_drafts(&self) -> Result<()> {
        let folders = FOLDERS.iter().flat_map(|folder| fs::read_dir(self.store.dir.join(folder)));
        let mut drafts =
            folders.flatten().flatten().filter(|it| it.file_name().to_string_lossy().starts_with(DRAFT));
        drafts.try_for_each(|draft| remove(&draft.path()))
    }
}

/// A file's next content, written beside it. It is deleted unless it is published.
pub(super) struct NextContent {
    own_path: TempPath,
    path: PathBuf,
}

impl NextContent {
    /// One that is written without the lock, since writing and syncing a large file would keep other writers waiting.
    pub fn unlocked(store: &Store, path: &Path, content: &[u8]) -> Result<Self> {
        data_folder::check_owner(&store.dir)?;
        Self::named(&format!("{DRAFT}-{}", uuid::Uuid::new_v4()), path, content, Durability::Synced)
    }

    fn named(name: &str, path: &Path, content: &[u8], durability: Durability) -> Result<Self> {
        let draft =
            Self { own_path: TempPath::try_from_path(path.with_file_name(name))?, path: path.to_owned() };
        let write = || {
            let mut file = open_in_folder(private_file().truncate(true), &draft.own_path)?;
            // For one large write Linux takes large pages, and in a virtual machine those take four times as long.
            content.chunks(BUFFER_BYTES).try_for_each(|part| file.write_all(part))?;
            durability.sync(&file)
        };
        write().with_context(|| format!("cannot write {}", path.display()))?;
        Ok(draft)
    }

    /// Whether a holder of the lock has taken it for a killed writer's.
    pub fn was_removed(&self) -> bool {
        !self.own_path.exists()
    }

    /// Puts it in the file's place. The folder must be synced for that to last.
    pub fn publish(mut self, _: &Locked) -> Result<()> {
        let renamed = crate::fs::rename(&self.own_path, &self.path);
        self.own_path.disable_cleanup(renamed.is_ok());
        renamed.with_context(|| format!("cannot write {}", self.path.display()))
    }
}

/// Removes a file, if it is there.
pub(super) fn remove(path: &Path) -> Result<()> {
    if_present(fs::remove_file(path)).map(drop).with_context(|| format!("cannot delete {}", path.display()))
}

/// Opens a file, making its folder again if that was deleted.
pub(super) fn open_in_folder(options: &fs::OpenOptions, path: &Path) -> io::Result<File> {
    match (options.open(path), path.parent()) {
        (Err(error), Some(folder)) if error.kind() == io::ErrorKind::NotFound => {
            create_folder(folder)?;
            options.open(path)
        }
        (opened, _) => opened,
    }
}
