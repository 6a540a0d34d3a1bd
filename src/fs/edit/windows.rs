//! Locks, drafts and file identity on Windows.

use std::fs::{File, FileTimes};
use std::io;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::fs::FileTimesExt;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::path::Path;
use std::ptr::{null, null_mut};

use anyhow::{Context, Result, ensure};
use windows_sys::Win32::Foundation::{WAIT_ABANDONED, WAIT_OBJECT_0};
use windows_sys::Win32::Security::{
    DACL_SECURITY_INFORMATION, GROUP_SECURITY_INFORMATION, GetFileSecurityW, OWNER_SECURITY_INFORMATION,
    SetFileSecurityW,
};
use windows_sys::Win32::Storage::FileSystem::{BY_HANDLE_FILE_INFORMATION, GetFileInformationByHandle};
use windows_sys::Win32::System::Threading::{CreateMutexW, ReleaseMutex, WaitForSingleObject};

use super::{BUSY, EditedFile, NextVersion, PATIENCE};

const SECURITY_PARTS: u32 =
    OWNER_SECURITY_INFORMATION | GROUP_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION;

/// One named mutex for all notes. A lock on the file itself would make an editor's reads and saves fail.
pub struct FolderLock(OwnedHandle);

impl FolderLock {
    pub fn acquire(_dir: &Path) -> Result<Self> {
        // SAFETY: the name is a static, NUL-terminated string, and the attributes may be null.
        let handle = unsafe { CreateMutexW(null(), 0, windows_sys::w!("Local\\office-recorder-daily-note")) };
        if handle.is_null() {
            return Err(io::Error::last_os_error()).context("cannot lock the notes");
        }
        // SAFETY: the handle is open and nothing else owns it.
        let mutex = unsafe { OwnedHandle::from_raw_handle(handle) };
        // SAFETY: the handle is open.
        let waited = unsafe { WaitForSingleObject(handle, PATIENCE.as_millis() as u32) };
        // Abandoned means that its holder was killed, and it is now ours.
        ensure!(waited == WAIT_OBJECT_0 || waited == WAIT_ABANDONED, BUSY);
        Ok(Self(mutex))
    }
}

impl Drop for FolderLock {
    fn drop(&mut self) {
        // SAFETY: the handle is open until this value's field is dropped.
        unsafe { ReleaseMutex(self.0.as_raw_handle()) };
    }
}

/// [`FolderLock`] already covers every note.
pub fn lock_file(_file: &File) -> Result<()> {
    Ok(())
}

pub fn link_count(file: &File) -> io::Result<u64> {
    let mut information = BY_HANDLE_FILE_INFORMATION::default();
    // SAFETY: the handle is open, and the pointer is to a value of the type that the call fills.
    succeeded(unsafe { GetFileInformationByHandle(file.as_raw_handle(), &mut information) })?;
    Ok(information.nNumberOfLinks.into())
}

/// An empty file at `path`, which has that name from the start.
pub fn create(path: &Path) -> io::Result<(File, bool)> {
    Ok((File::create_new(path)?, true))
}

/// Gives the draft the file's owner, access list and creation time.
///
/// `ReplaceFileW` would do part of this, but it is two renames, and a kill between them leaves no note.
pub(super) fn copy_identity(edited: &EditedFile, draft: &NextVersion) -> io::Result<()> {
    let mut wanted = security_descriptor(&edited.path)?;
    // Usually both have just what the folder gives them, and setting it takes rights that writing does not.
    if wanted != security_descriptor(&draft.path)? {
        let path = wide(&draft.path);
        // SAFETY: the path is NUL-terminated, and the buffer holds a descriptor that the system wrote.
        succeeded(unsafe { SetFileSecurityW(path.as_ptr(), SECURITY_PARTS, wanted.as_mut_ptr().cast()) })?;
    }
    draft.file.set_times(FileTimes::new().set_created(edited.file.metadata()?.created()?))
}

/// In words rather than bytes, for its alignment.
fn security_descriptor(path: &Path) -> io::Result<Vec<u64>> {
    let path = wide(path);
    let mut size = 0;
    // SAFETY: the path is NUL-terminated; with no buffer the call only reports the size needed.
    unsafe { GetFileSecurityW(path.as_ptr(), SECURITY_PARTS, null_mut(), 0, &mut size) };
    let mut buffer = vec![0_u64; (size as usize).div_ceil(8)];
    // SAFETY: the path is NUL-terminated, and the buffer holds at least `size` bytes.
    succeeded(unsafe {
        GetFileSecurityW(path.as_ptr(), SECURITY_PARTS, buffer.as_mut_ptr().cast(), size, &mut size)
    })?;
    Ok(buffer)
}

fn wide(path: &Path) -> Vec<u16> {
    path.as_os_str().encode_wide().chain([0]).collect()
}

fn succeeded(result: i32) -> io::Result<()> {
    if result == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
