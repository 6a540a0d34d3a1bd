//! Windows: the list of processes, and each one's creation time.

use std::os::windows::io::{AsRawHandle, HandleOrInvalid, HandleOrNull, OwnedHandle};

use windows_sys::Win32::Foundation::{FILETIME, STILL_ACTIVE};
use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, PROCESSENTRY32W, Process32FirstW, Process32NextW, TH32CS_SNAPPROCESS,
};
use windows_sys::Win32::System::Threading::{
    GetExitCodeProcess, GetProcessTimes, OpenProcess, PROCESS_QUERY_LIMITED_INFORMATION,
};

use super::{LiveProcess, Table};

/// A handle through which a process can be asked about.
pub fn open(pid: u32) -> Option<OwnedHandle> {
    // SAFETY: the call returns null or a handle that nobody else owns.
    let process =
        unsafe { HandleOrNull::from_raw_handle(OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, 0, pid)) };
    process.try_into().ok()
}

pub(super) fn entry(pid: u32) -> Option<LiveProcess> {
    let process = open(pid)?;
    let [mut created, mut exited, mut kernel, mut user] = [FILETIME::default(); 4];
    let mut status = 0;
    // SAFETY: the handle is open, and what is written to outlives the calls.
    let is_known = unsafe {
        GetProcessTimes(process.as_raw_handle(), &mut created, &mut exited, &mut kernel, &mut user) != 0
            && GetExitCodeProcess(process.as_raw_handle(), &mut status) != 0
    };
    // A process that has exited can be opened for as long as somebody holds a handle to it.
    if !is_known || status.cast_signed() != STILL_ACTIVE {
        return None;
    }
    let (program, parent) = listed(pid)?;
    let started = u64::from(created.dwHighDateTime) << 32 | u64::from(created.dwLowDateTime);
    Some(LiveProcess { parent, started, program })
}

/// A process's program and its parent's id. It works for one that we may not open, such as another user's.
pub fn listed(pid: u32) -> Option<(String, u32)> {
    // SAFETY: the call returns the invalid handle or one that nobody else owns.
    let list = unsafe { HandleOrInvalid::from_raw_handle(CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0)) };
    let list = OwnedHandle::try_from(list).ok()?;
    let mut entry = PROCESSENTRY32W { dwSize: size_of::<PROCESSENTRY32W>() as u32, ..Default::default() };
    // SAFETY: the handle is open and `entry` states its own size.
    let mut found = unsafe { Process32FirstW(list.as_raw_handle(), &mut entry) };
    while found != 0 && entry.th32ProcessID != pid {
        // SAFETY: as above.
        found = unsafe { Process32NextW(list.as_raw_handle(), &mut entry) };
    }
    let name = entry.szExeFile.split(|&unit| unit == 0).next()?;
    (found != 0).then(|| (String::from_utf16_lossy(name), entry.th32ParentProcessID))
}

/// Windows has no documented way to read another process's arguments.
pub(super) fn arguments(_: u32) -> Vec<u8> {
    Vec::new()
}

/// None are given, since [`entry`] would list all processes again for each.
pub(super) fn ids() -> Vec<u32> {
    Vec::new()
}

pub(super) fn terminal(_: u32) -> Option<std::path::PathBuf> {
    None
}

pub(super) fn table() -> Table {
    Table::default()
}
