//! Where Git is looked for.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

/// Where Homebrew, installer packages, MacPorts and Nix put programs on a Mac. `~` is the home.
const MACOS_PACKAGE_FOLDERS: [&str; 6] = [
    "/opt/homebrew/bin",
    "/usr/local/bin",
    "/opt/local/bin",
    "/run/current-system/sw/bin",
    "~/.nix-profile/bin",
    "~/.local/bin",
];

/// The `PATH` for Git, where this process's own will not do.
///
/// On macOS, launchd and apps opened from the Dock give their children only the system's folders. The Git there may be
/// missing or old.
pub fn wider_search_path() -> Option<OsString> {
    if !cfg!(target_os = "macos") {
        return None;
    }
    let folders = MACOS_PACKAGE_FOLDERS.map(|folder| super::absolute(Path::new(folder)));
    with_missing(&std::env::var_os("PATH")?, &folders)
}

/// `search_path` with those of `folders` that exist at its end. `None` if it has them all.
fn with_missing(search_path: &OsStr, folders: &[PathBuf]) -> Option<OsString> {
    let listed: Vec<_> = std::env::split_paths(search_path).collect();
    let missing: Vec<_> =
        folders.iter().filter(|folder| !listed.contains(folder) && folder.is_dir()).collect();
    if missing.is_empty() {
        return None;
    }
    std::env::join_paths(listed.iter().chain(missing)).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn installed_package_folders_come_after_the_given_ones_once() {
        let root = tempfile::tempdir().unwrap();
        let [system, installed, absent] =
            ["system", "installed", "absent"].map(|name| root.path().join(name));
        std::fs::create_dir(&installed).unwrap();
        let folders = [installed.clone(), absent];

        let wider = with_missing(system.as_os_str(), &folders).unwrap();
        assert_eq!(Vec::from_iter(std::env::split_paths(&wider)), [system, installed]);
        assert_eq!(with_missing(&wider, &folders), None);
    }
}
