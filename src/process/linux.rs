//! Linux: `/proc`.

use std::fs;
use std::path::PathBuf;

use super::{LiveProcess, Table};
use crate::paths;

/// The places of fields in `stat`, counted from the one after the name.
const STATE: usize = 0;
const PARENT: usize = 1;
const FLAGS: usize = 6;
const STARTED: usize = 19;
const PENDING_SIGNALS: usize = 28;
/// A bit of the flags, and one of the signals.
const EXITING: u64 = 0x4;
const KILL: u64 = 1 << (libc::SIGKILL - 1);

pub(super) fn entry(pid: u32) -> Option<LiveProcess> {
    let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    // A name may itself hold spaces and brackets.
    let (name, fields) = stat.split_once('(')?.1.rsplit_once(')')?;
    let fields: Vec<_> = fields.split_whitespace().collect();
    let number = |place: usize| fields.get(place)?.parse::<u64>().ok();
    // A killed process stays listed until it has given back its memory, and then as a zombie until its parent notices.
    let is_dying = number(PENDING_SIGNALS)? & KILL != 0 || number(FLAGS)? & EXITING != 0;
    if is_dying || matches!(*fields.get(STATE)?, "Z" | "X") {
        return None;
    }
    // A script has its own name in `stat`, and its shell's here.
    let program = fs::read_link(format!("/proc/{pid}/exe"));
    Some(LiveProcess {
        parent: fields.get(PARENT)?.parse().ok()?,
        started: number(STARTED)?,
        program: program.map_or(name.to_owned(), |program| paths::name(&program).into_owned()),
    })
}

pub(super) fn ids() -> Vec<u32> {
    crate::fs::children("/proc".as_ref()).iter().filter_map(|path| paths::name(path).parse().ok()).collect()
}

pub(super) fn terminal(pid: u32) -> Option<PathBuf> {
    let input = fs::read_link(format!("/proc/{pid}/fd/0")).ok()?;
    ["/dev/pts/", "/dev/tty"].iter().any(|start| input.to_string_lossy().starts_with(start)).then_some(input)
}

pub(super) fn arguments(pid: u32) -> Vec<u8> {
    fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default()
}

pub(super) fn table() -> Table {
    Table {
        boot: fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default().trim().to_owned(),
        namespace: fs::read_link("/proc/self/ns/pid").unwrap_or_default().to_string_lossy().into_owned(),
    }
}
