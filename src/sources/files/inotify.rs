//! How much of inotify is in use. Linux gives each user one allowance, which editors and build tools draw on too.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::Path;

/// A small convenience takes an instance and a few watches only while this many of both are free.
const PLENTY: usize = 32;

/// What this user's processes hold, ours among them. Those in a container may be out of sight.
#[derive(Default)]
pub struct Usage {
    pub watches: usize,
    instances: usize,
}

impl Usage {
    pub fn count() -> Self {
        let mut usage = Self::default();
        let user = owner(Path::new("/proc/self/fd"));
        let mut processes = crate::fs::children(Path::new("/proc"));
        processes
            .retain(|process| crate::paths::name(process).parse::<u32>().is_ok() && owner(process) == user);
        for process in processes {
            for descriptor in fs::read_dir(process.join("fd")).into_iter().flatten().flatten() {
                if fs::read_link(descriptor.path())
                    .is_ok_and(|target| target == Path::new("anon_inode:inotify"))
                    && let Ok(details) = File::open(process.join("fdinfo").join(descriptor.file_name()))
                {
                    let lines = BufReader::new(details).lines().map_while(Result::ok);
                    usage.watches += lines.filter(|line| line.starts_with("inotify wd:")).count();
                    usage.instances += 1;
                }
            }
        }
        usage
    }
}

/// `None` on other systems, which watch a whole tree at once.
pub fn watch_limit() -> Option<usize> {
    limit("watches")
}

pub fn has_plenty_free() -> bool {
    let (Some(watches), Some(instances)) = (limit("watches"), limit("instances")) else { return true };
    let usage = Usage::count();
    usage.watches + PLENTY <= watches && usage.instances + PLENTY <= instances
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
