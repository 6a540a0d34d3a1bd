//! macOS: `proc_pidinfo`.

use std::ptr::null_mut;

use super::{Entry, Table};

/// The most that a process's arguments and environment can take.
const ARGUMENT_BYTES: usize = 1 << 20;

pub(super) fn entry(pid: u32) -> Option<Entry> {
    // SAFETY: the structure holds only numbers.
    let mut info: libc::proc_bsdinfo = unsafe { std::mem::zeroed() };
    let size = size_of_val(&info) as libc::c_int;
    // SAFETY: `info` has the stated size.
    let written = unsafe {
        libc::proc_pidinfo(pid.cast_signed(), libc::PROC_PIDTBSDINFO, 0, (&raw mut info).cast(), size)
    };
    let name = info.pbi_comm.iter().take_while(|&&byte| byte != 0).map(|byte| byte.cast_unsigned());
    (written == size && info.pbi_status != libc::SZOMB).then(|| Entry {
        parent: info.pbi_ppid,
        started: info.pbi_start_tvsec * 1_000_000 + info.pbi_start_tvusec,
        program: String::from_utf8_lossy(&Vec::from_iter(name)).into_owned(),
    })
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
