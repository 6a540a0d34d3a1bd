//! Expands a path's wildcards against the disk, as a shell does.

use std::path::{Path, PathBuf};

use globset::GlobBuilder;

/// How many matches of one component are followed. A hook may be waiting.
const MOST_MATCHES: usize = 1000;

pub(super) fn has_wildcard(path: &Path) -> bool {
    path.to_string_lossy().contains(['*', '?', '[', '{'])
}

/// The paths that an absolute pattern stands for. What follows its last wildcard need not exist, and neither need
/// the paths in `assumed`.
pub(super) fn expand(pattern: &Path, assumed: &[PathBuf]) -> Vec<PathBuf> {
    let mut found = vec![PathBuf::new()];
    for part in pattern {
        let written = part.to_string_lossy();
        let glob =
            has_wildcard(part.as_ref()).then(|| GlobBuilder::new(&written).empty_alternates(true).build());
        let Some(Ok(glob)) = glob else {
            found.iter_mut().for_each(|path| path.push(part));
            continue;
        };
        let glob = glob.compile_matcher();
        let is_match = |path: &PathBuf| {
            let name = crate::paths::name(path);
            glob.is_match(&*name) && !(name.starts_with('.') && written.starts_with(['*', '?']))
        };
        let entries = |folder: &PathBuf| {
            let on_the_way = assumed.iter().flat_map(|path| path.ancestors());
            let mut entries = crate::fs::children(folder);
            entries.extend(on_the_way.filter(|path| path.parent() == Some(folder)).map(Path::to_owned));
            entries
        };
        found = found.iter().flat_map(entries).filter(is_match).take(MOST_MATCHES).collect();
    }
    found
}
