//! macOS: `proc_pidinfo`.

use std::path::PathBuf;
use std::ptr::null_mut;

use super::{LiveProcess, Table};

/// The most that a process's arguments and environment can take.
const ARGUMENT_BYTES: usize = 1 << 20;
const MOST_PROCESSES: usize = 100_000;
/// The part of a device's number that tells one terminal from another.
const MINOR: u32 = 0xff_ffff;

fn info(pid: u32) -> Option<libc::proc_bsdinfo> {
    // SAFETY: the structure holds only numbers.
    let mut info: libc::proc_bsdinfo = unsafe { std::mem::zeroed() };
    let size = size_of_val(&info) as libc::c_int;
    // SAFETY: `info` has the stated size.
    let written = unsafe {
        libc::proc_pidinfo(pid.cast_signed(), libc::PROC_PIDTBSDINFO, 0, (&raw mut info).cast(), size)
    };
    (written == size && info.pbi_status != libc::SZOMB).then_some(info)
}

pub(super) fn entry(pid: u32) -> Option<LiveProcess> {
    let info = info(pid)?;
    let name = info.pbi_comm.iter().take_while(|&&byte| byte != 0).map(|byte| byte.cast_unsigned());
    Some(LiveProcess {
        parent: info.pbi_ppid,
        started: info.pbi_start_tvsec * 1_000_000 + info.pbi_start_tvusec,
        program: String::from_utf8_lossy(&Vec::from_iter(name)).into_owned(),
    })
}

pub(super) fn ids() -> Vec<u32> {
    let mut ids = vec![0_u32; MOST_PROCESSES];
    // SAFETY: the buffer has the stated size.
    let count =
        unsafe { libc::proc_listallpids(ids.as_mut_ptr().cast(), size_of_val(&ids[..]) as libc::c_int) };
    ids.truncate(count.try_into().unwrap_or_default());
    ids
}

pub(super) fn terminal(pid: u32) -> Option<PathBuf> {
    let device = info(pid)?.e_tdev;
    (device != u32::MAX).then(|| format!("/dev/ttys{:03}", device & MINOR).into())
}

pub(super) fn arguments(pid: u32) -> Vec<u8> {
    let mut name = [libc::CTL_KERN, libc::KERN_PROCARGS2, pid.cast_signed()];
    let mut arguments = vec![0_u8; ARGUMENT_BYTES];
    let mut length = arguments.len();
    // SAFETY: the name and the buffer have the stated sizes.
    let status = unsafe {
        libc::sysctl(name.as_mut_ptr(), 3, arguments.as_mut_ptr().cast(), &mut length, null_mut(), 0)
    };
    arguments.truncate(if status == 0 { length } else { 0 });
    arguments
}

pub(super) fn table() -> Table {
    Table::default()
}
