//! Locks, drafts and file identity on Linux and macOS.

use std::fs::{File, TryLockError};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, fchown};
use std::path::Path;

use anyhow::{Context, Result, bail};

use super::{BUSY, EditedFile, NextVersion, PATIENCE};

/// Held from choosing a note to saving it: a listing made during another writer's rename can miss the note.
pub struct FolderLock {
    _folder: File,
}

impl FolderLock {
    pub fn acquire(dir: &Path) -> Result<Self> {
        let folder = File::open(dir).context("cannot open the notes directory")?;
        lock_file(&folder)?;
        Ok(Self { _folder: folder })
    }
}

/// Keeps out a writer that reached the same note from another directory, through a link or a vault's root.
pub fn lock_file(file: &File) -> Result<()> {
    match crate::lock::wait_for(file, PATIENCE) {
        Err(TryLockError::WouldBlock) => bail!(BUSY),
        // On a file system without locks, the check before the rename is the only guard.
        Ok(()) | Err(TryLockError::Error(_)) => Ok(()),
    }
}

pub fn link_count(file: &File) -> io::Result<u64> {
    Ok(file.metadata()?.nlink())
}

/// A private, empty file for `path`, and whether it has that name yet.
pub fn create(path: &Path) -> io::Result<(File, bool)> {
    #[cfg(target_os = "linux")]
    if let Some(folder) = path.parent()
        && Path::new("/proc/self/fd").exists()
    {
        let unnamed = rustix::fs::OFlags::TMPFILE.bits().cast_signed();
        if let Ok(file) = File::options().write(true).mode(0o600).custom_flags(unnamed).open(folder) {
            return Ok((file, false));
        }
    }
    Ok((File::options().write(true).create_new(true).mode(0o600).open(path)?, true))
}

#[cfg(target_os = "linux")]
pub fn give_name(file: &File, path: &Path) -> io::Result<()> {
    use rustix::fs::{AtFlags, CWD, linkat};
    Ok(linkat(CWD, format!("/proc/self/fd/{}", file.as_raw_fd()), CWD, path, AtFlags::SYMLINK_FOLLOW)?)
}

/// Gives the draft the file's owner, group, extended attributes, access list and mode.
pub(super) fn copy_identity(edited: &EditedFile, draft: &NextVersion) -> io::Result<()> {
    let old = edited.file.metadata()?;
    let new = draft.file.metadata()?;
    if (old.uid(), old.gid()) != (new.uid(), new.gid()) {
        fchown(&draft.file, Some(old.uid()), Some(old.gid()))?;
    }
    copy_attributes(&edited.file, &draft.file)?;
    draft.file.set_permissions(old.permissions())
}

#[cfg(target_os = "linux")]
fn copy_attributes(from: &File, to: &File) -> io::Result<()> {
    use rustix::fs::{
        XattrFlags, fgetxattr, fgetxattr_query, flistxattr, flistxattr_query, fremovexattr, fsetxattr,
    };
    // The draft may have inherited an access list from the folder that the file does not have.
    fremovexattr(to, "system.posix_acl_access").ok();
    let mut names = vec![0; flistxattr_query(from).unwrap_or(0)];
    if !names.is_empty() {
        let length = flistxattr(from, &mut names[..])?;
        for name in names[..length].split(|&byte| byte == 0).filter(|name| !name.is_empty()) {
            let mut value = vec![0; fgetxattr_query(from, name)?];
            let length = fgetxattr(from, name, &mut value[..])?;
            fsetxattr(to, name, &value[..length], XattrFlags::empty())?;
        }
    }
    Ok(())
}

/// The creation time is kept too, because it picks the note among undated names.
#[cfg(target_os = "macos")]
fn copy_attributes(from: &File, to: &File) -> io::Result<()> {
    use std::os::macos::fs::FileTimesExt;
    let flags = libc::COPYFILE_ACL | libc::COPYFILE_XATTR;
    // SAFETY: both descriptors are open for the whole call, and the state may be null.
    if unsafe { libc::fcopyfile(from.as_raw_fd(), to.as_raw_fd(), std::ptr::null_mut(), flags) } < 0 {
        return Err(io::Error::last_os_error());
    }
    to.set_times(std::fs::FileTimes::new().set_created(from.metadata()?.created()?))
}
