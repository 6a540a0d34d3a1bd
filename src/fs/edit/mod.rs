//! Reads a user's file and saves an edit of it, losing neither another writer's change nor anything about the file.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use same_file::Handle;
pub use system::FolderLock;

/// How long a write waits for other writers before it gives up.
pub const PATIENCE: Duration = Duration::from_secs(30);
const BUSY: &str = "another program has kept it locked for too long";

#[derive(Debug, PartialEq, Eq)]
pub enum Saved {
    Yes,
    ChangedMeanwhile,
}

pub struct EditedFile {
    pub bytes: Vec<u8>,
    /// With links resolved, so that a symlink is written through and not replaced.
    path: PathBuf,
    file: File,
    writable: bool,
}

impl EditedFile {
    pub fn open(path: &Path, to_write: bool) -> Result<Self> {
        let path = if path.is_symlink() { fs::canonicalize(path)? } else { path.to_owned() };
        let (mut file, writable) =
            match super::retry_while_held(|| File::options().read(true).write(to_write).open(&path)) {
                Ok(file) => (file, to_write),
                Err(error) if is_refusal(&error) => (File::open(&path)?, false),
                Err(error) => return Err(error.into()),
            };
        system::lock_file(&file)?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        Ok(Self { bytes, path, file, writable })
    }

    /// Replaces `range` of the bytes that were read, unless the file no longer holds them.
    pub fn splice(self, range: Range<usize>, replacement: &[u8]) -> Result<Saved> {
        // Root can open anything for writing, so the mode is checked too.
        ensure!(self.writable && !self.file.metadata()?.permissions().readonly(), "it is read-only");
        // Only the holder of the current file's lock may use the draft's name.
        if !is_current(&self.file, &self.path)? {
            return Ok(Saved::ChangedMeanwhile);
        }
        let Some(mut draft) = NextVersion::standing_in_for(&self)? else {
            return Ok(self.overwrite(range, replacement)?);
        };
        for part in [&self.bytes[..range.start], replacement, &self.bytes[range.end..]] {
            draft.file.write_all(part)?;
        }
        crate::fs::sync(&draft.file)?;
        // On Unix the open file is the lock; on Windows it can block the rename.
        let held = cfg!(unix).then_some(self.file);
        Ok(super::retry_while_held(|| {
            if !is_unchanged(&self.path, &self.bytes, held.as_ref())? {
                return Ok(Saved::ChangedMeanwhile);
            }
            draft.replace(&self.path).map(|()| Saved::Yes)
        })?)
    }

    /// For a file that no new file can stand in for: one write from the edit onwards, undone if it fails.
    fn overwrite(&self, range: Range<usize>, replacement: &[u8]) -> io::Result<Saved> {
        let write_tail = |tail: &[u8]| {
            let mut file = &self.file;
            file.seek(SeekFrom::Start(range.start as u64))?;
            file.write_all(tail)?;
            file.set_len((range.start + tail.len()) as u64)?;
            crate::fs::sync(file)
        };
        let tail = [replacement, &self.bytes[range.end..]].concat();
        if !is_unchanged(&self.path, &self.bytes, Some(&self.file))? {
            return Ok(Saved::ChangedMeanwhile);
        }
        write_tail(&tail).map(|()| Saved::Yes).inspect_err(|_| {
            // The first failure is the one to report.
            write_tail(&self.bytes[range.start..]).ok();
        })
    }
}

/// Compares content, since two saves within one tick of the clock have the same time stamp.
fn is_unchanged(path: &Path, expected: &[u8], open: Option<&File>) -> io::Result<bool> {
    Ok(fs::read(path)? == expected && open.map_or(Ok(true), |file| is_current(file, path))?)
}

/// Whether `path` still names this open file.
fn is_current(file: &File, path: &Path) -> io::Result<bool> {
    Ok(Handle::from_file(file.try_clone()?)? == Handle::from_path(path)?)
}

fn is_refusal(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem)
}

/// The file's next version. Where the system allows, it has no name until it is whole, so a kill leaves nothing.
struct NextVersion {
    file: File,
    path: PathBuf,
    named: bool,
}

impl NextVersion {
    /// `None` if a new file would lose something: hard links, the owner or access rules.
    fn standing_in_for(edited: &EditedFile) -> io::Result<Option<Self>> {
        if system::link_count(&edited.file)? > 1 {
            return Ok(None);
        }
        // A fixed name, so that the next write clears what a killed one left.
        let name = edited.path.file_name().unwrap_or_default().as_encoded_bytes();
        let path =
            edited.path.with_file_name(format!(".worklog-{:x}.tmp", twox_hash::XxHash3_64::oneshot(name)));
        fs::remove_file(&path).ok();
        let draft = match system::create(&path) {
            Ok((file, named)) => Self { file, path, named },
            Err(error) if is_refusal(&error) => return Ok(None),
            Err(error) => return Err(error),
        };
        match system::copy_identity(edited, &draft) {
            Ok(()) => Ok(Some(draft)),
            Err(error) if matches!(error.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded) => {
                Err(error)
            }
            Err(_) => Ok(None),
        }
    }

    fn replace(&mut self, path: &Path) -> io::Result<()> {
        #[cfg(target_os = "linux")]
        if !self.named {
            system::give_name(&self.file, &self.path)?;
            self.named = true;
        }
        fs::rename(&self.path, path)?;
        self.named = false;
        Ok(())
    }
}

impl Drop for NextVersion {
    fn drop(&mut self) {
        if self.named {
            fs::remove_file(&self.path).ok();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_editors_save_after_the_read_is_noticed() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("note.md");
        for saved in ["ONE", "one more", "on", ""] {
            fs::write(&path, "one").unwrap();
            let note = EditedFile::open(&path, true).unwrap();
            fs::write(&path, saved).unwrap();
            assert_eq!(note.splice(3..3, b"!").unwrap(), Saved::ChangedMeanwhile);
            assert_eq!(fs::read_to_string(&path).unwrap(), saved);
            assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
        }
    }
}
