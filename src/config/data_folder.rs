//! Who may write in the data folder, and when a missing one may be made.
//!
//! Deleting the folder erases the settings too. If anything made it again unasked, recording would go on with no
//! exclusions. So a program that has seen the folder never makes it again. A hook has no earlier run to remember
//! that from, and yet has to make the folder for someone who records by hooks alone. It tells the two cases apart
//! by an empty file beside the folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Result, ensure};

use super::{Config, Places};
use crate::lock::hold;
use crate::paths;

/// Ends a sentence about the data folder.
pub const DELETED: &str = "was deleted; `office-recorder start` begins a new history";

/// The data folders that this process has seen.
static SEEN: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// Notes that the folder exists, if it does.
pub fn notice(folder: &Path) {
    if folder.exists() {
        hold(&SEEN).insert(folder.to_owned());
    }
}

/// Whether `path` lies in a data folder that was deleted while this process ran.
pub fn was_deleted(path: &Path) -> bool {
    let seen = hold(&SEEN);
    seen.iter().any(|folder| path.starts_with(folder) && !folder.exists())
}

/// Fails for root in another user's folder, as under `sudo -s`. The owner could not open the files that root makes.
pub fn check_owner(folder: &Path) -> Result<()> {
    ensure!(
        !is_root_in_anothers(folder),
        "{} is another user's, so root writes nothing there; run this as that user",
        folder.display()
    );
    Ok(())
}

/// A folder that is still to be made belongs to the owner of the nearest one above it.
#[cfg(unix)]
fn is_root_in_anothers(folder: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let nearest = || folder.ancestors().find_map(|folder| folder.metadata().ok());
    rustix::process::geteuid().is_root() && nearest().is_some_and(|metadata| metadata.uid() != 0)
}

#[cfg(windows)]
fn is_root_in_anothers(_: &Path) -> bool {
    false
}

/// Leaves the file that keeps hooks from making this folder again once it has been deleted.
pub fn mark_as_used(folder: &Path) {
    let mark = mark_of(folder);
    if folder.exists() && !mark.exists() && check_owner(folder).and(check_owner(&mark)).is_ok() {
        // A folder above that takes no file would take no new data folder either.
        let _ = std::fs::File::create_new(mark);
    }
}

/// Whether the folder was deleted after [`mark_as_used`].
pub fn is_erased(folder: &Path) -> bool {
    !folder.exists() && mark_of(folder).exists()
}

fn mark_of(folder: &Path) -> PathBuf {
    folder.with_file_name(format!("{}.used", paths::name(folder)))
}

impl Places {
    /// For a program that others start, such as the MCP server: it makes no folder that was deleted before it ran.
    pub fn keep_deleted_folder_gone(&self) {
        let Ok(folder) = self.data_dir(None) else { return };
        // Agents and the login will start it again, and the folder may be deleted with no `stop` before.
        if self.names_default(&folder) {
            mark_as_used(&folder);
        }
        if mark_of(&folder).exists() {
            hold(&SEEN).insert(folder);
        }
    }

    /// Whether `folder` is the default one and yet was named, as it is by what `setup` and `start` run.
    fn names_default(&self, folder: &Path) -> bool {
        self.data_dir.is_some()
            && Self::default().data_dir(None).is_ok_and(|default| paths::same(&default, folder))
    }

    /// Whether a hook with these places may write in `folder`, and make it if need be.
    pub fn admit_hook(&self, folder: &Path) -> bool {
        if check_owner(folder).is_err() {
            return false;
        }
        // `setup` has made the folder for its hooks, so they need no mark.
        if self.names_default(folder) {
            return folder.exists();
        }
        mark_as_used(folder);
        !is_erased(folder)
    }
}

impl Config {
    /// The settings for a hook. `None` if the hook is to do nothing.
    pub fn for_hook(places: &Places) -> Result<Option<Self>> {
        if places.named_file().is_some_and(|file| !file.parent().is_some_and(Path::exists)) {
            return Ok(None);
        }
        let config = Self::load_or_last_good(places)?;
        Ok(places.admit_hook(&config.data_dir).then_some(config))
    }
}
