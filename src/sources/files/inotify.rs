//! How much of inotify is in use. Linux gives each user one allowance, which editors and build tools draw on too.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use crate::fs::children;
use crate::paths;

/// A small convenience takes an instance and a few watches only while this many of both are free.
const PLENTY: usize = 32;
/// What editors' manuals advise for `max_user_watches`.
pub const AMPLE_WATCHES: usize = 524_288;

/// For each inotify instance of a process, how many watches it has. `process` is its folder in `/proc`.
pub fn instances_of(process: &Path) -> Vec<usize> {
    let count_watches = |descriptor: &PathBuf| {
        let details = File::open(process.join("fdinfo").join(descriptor.file_name()?)).ok()?;
        let lines = BufReader::new(details).lines().map_while(Result::ok);
        Some(lines.filter(|line| line.starts_with("inotify wd:")).count())
    };
    let is_inotify =
        |descriptor: &&PathBuf| descriptor.read_link().is_ok_and(|it| it == *"anon_inode:inotify");
    children(&process.join("fd")).iter().filter(is_inotify).filter_map(count_watches).collect()
}

/// The same for all of this user's processes, ours among them. Those in a container may be out of sight.
fn instances() -> Vec<usize> {
    let user = owner(Path::new("/proc/self/fd"));
    let mut processes = children(Path::new("/proc"));
    processes.retain(|process| paths::name(process).parse::<u32>().is_ok() && owner(process) == user);
    processes.iter().flat_map(|process| instances_of(process)).collect()
}

pub fn watches_in_use() -> usize {
    instances().iter().sum()
}

/// `None` on other systems, which watch a whole tree at once.
pub fn watch_limit() -> Option<usize> {
    limit("watches")
}

pub fn has_plenty_free() -> bool {
    let (Some(most_watches), Some(most_instances)) = (limit("watches"), limit("instances")) else {
        return true;
    };
    let instances = instances();
    instances.iter().sum::<usize>() + PLENTY <= most_watches && instances.len() + PLENTY <= most_instances
}

/// A container can have a lower limit of its own.
fn limit(what: &str) -> Option<usize> {
    let files =
        [format!("/proc/sys/fs/inotify/max_user_{what}"), format!("/proc/sys/user/max_inotify_{what}")];
    files.iter().filter_map(|file| fs::read_to_string(file).ok()?.trim().parse().ok()).min()
}

#[cfg(unix)]
fn owner(path: &Path) -> Option<u32> {
    Some(std::os::unix::fs::MetadataExt::uid(&path.metadata().ok()?))
}

#[cfg(not(unix))]
fn owner(_: &Path) -> Option<u32> {
    None
}
