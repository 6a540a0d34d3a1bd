//! Wakes the daemon when its settings or a request to stop may have been written, so that it need not poll often.

use std::ffi::OsString;

use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use crate::config::Config;
use crate::sources::files::inotify;
use crate::store::Store;
use crate::store::liveness::STOP;

/// Calls `nudge` until dropped. Where other programs may need the watches, the daemon's slow tick has to do.
pub(super) fn watch(config: &Config, nudge: impl Fn() + Send + 'static) -> Option<RecommendedWatcher> {
    if !inotify::has_plenty_free() {
        return None;
    }
    let files = [config.file.clone(), Store::new(config).state_file(STOP)];
    let names: Vec<OsString> = files.iter().filter_map(|file| Some(file.file_name()?.into())).collect();
    let on_notice = move |notice: notify::Result<notify::Event>| {
        if notice
            .iter()
            .flat_map(|notice| &notice.paths)
            .any(|path| names.iter().any(|name| path.ends_with(name)))
        {
            nudge();
        }
    };
    let mut watcher =
        RecommendedWatcher::new(on_notice, notify::Config::default().with_event_kinds(EventKindMask::CORE))
            .ok()?;
    for folder in files.iter().filter_map(|file| file.parent()) {
        let _ = watcher.watch(folder, RecursiveMode::NonRecursive);
    }
    Some(watcher)
}
