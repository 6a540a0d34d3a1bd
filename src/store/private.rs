//! Keeps the data folder readable by its owner alone.

use std::fs::{self, OpenOptions};
use std::io;
use std::path::Path;

use anyhow::{Context, Result};

use super::Store;
use crate::config::data_folder;

pub(super) const FOLDERS: [&str; 3] = ["events", "index", "state"];

impl Store {
    /// Makes the data folder, and closes an existing one to other users.
    pub fn create(&self) -> Result<()> {
        data_folder::check_owner(&self.dir)?;
        let create = || -> io::Result<()> {
            create_unless_deleted(&self.dir)?;
            data_folder::notice(&self.dir);
            // A folder that holds other things, such as `/tmp`, is not ours to close.
            let is_ours = |name: &str| {
                FOLDERS.contains(&name)
                    || name == "lock"
                    || name.contains("office-recorder")
                    || name.starts_with(".st")
            };
            if fs::read_dir(&self.dir)?.flatten().all(|entry| is_ours(&entry.file_name().to_string_lossy())) {
                restrict(&self.dir)?;
            }
            FOLDERS.iter().try_for_each(|name| create_folder(&self.dir.join(name)))
        };
        create().with_context(|| format!("cannot create the data folder {}", self.dir.display()))
    }
}

pub(super) fn create_folder(folder: &Path) -> io::Result<()> {
    create_unless_deleted(folder)?;
    restrict(folder)
}

fn create_unless_deleted(folder: &Path) -> io::Result<()> {
    if data_folder::was_deleted(folder) {
        return Err(io::Error::other(format!("it {}", data_folder::DELETED)));
    }
    fs::create_dir_all(folder)
}

/// Options that create a file for its owner alone. On Windows it inherits that from its folder.
pub fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).write(true);
    options
}

#[cfg(unix)]
fn restrict(folder: &Path) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    match fs::metadata(folder)?.permissions().mode() {
        mode if mode & 0o077 != 0 => fs::set_permissions(folder, fs::Permissions::from_mode(mode & 0o700)),
        _ => Ok(()),
    }
}

#[cfg(windows)]
fn restrict(folder: &Path) -> io::Result<()> {
    use std::os::windows::ffi::OsStrExt;
    use std::ptr::null_mut;

    use windows_sys::Win32::Foundation::LocalFree;
    use windows_sys::Win32::Security::Authorization::{
        EXPLICIT_ACCESS_W, SE_FILE_OBJECT, SET_ACCESS, SetEntriesInAclW, SetNamedSecurityInfoW,
        TRUSTEE_IS_NAME, TRUSTEE_W,
    };
    use windows_sys::Win32::Security::{
        DACL_SECURITY_INFORMATION, PROTECTED_DACL_SECURITY_INFORMATION, SUB_CONTAINERS_AND_OBJECTS_INHERIT,
    };
    use windows_sys::Win32::Storage::FileSystem::FILE_ALL_ACCESS;

    let mut user: Vec<u16> = "CURRENT_USER\0".encode_utf16().collect();
    let path: Vec<u16> = folder.as_os_str().encode_wide().chain([0]).collect();
    let access = EXPLICIT_ACCESS_W {
        grfAccessPermissions: FILE_ALL_ACCESS,
        grfAccessMode: SET_ACCESS,
        grfInheritance: SUB_CONTAINERS_AND_OBJECTS_INHERIT,
        Trustee: TRUSTEE_W {
            TrusteeForm: TRUSTEE_IS_NAME,
            ptstrName: user.as_mut_ptr(),
            ..Default::default()
        },
    };
    let replace_all = DACL_SECURITY_INFORMATION | PROTECTED_DACL_SECURITY_INFORMATION;
    let mut list = null_mut();
    // SAFETY: both strings end in NUL and outlive the calls, and `list` is freed once, after its last use.
    let status = unsafe {
        let status = match SetEntriesInAclW(1, &access, null_mut(), &mut list) {
            0 => SetNamedSecurityInfoW(
                path.as_ptr(),
                SE_FILE_OBJECT,
                replace_all,
                null_mut(),
                null_mut(),
                list,
                null_mut(),
            ),
            failure => failure,
        };
        LocalFree(list.cast());
        status
    };
    if status == 0 { Ok(()) } else { Err(io::Error::from_raw_os_error(status.cast_signed())) }
}
