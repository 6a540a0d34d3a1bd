//! The files in `tests/fixtures`.

use std::path::{Path, PathBuf};

use super::Sandbox;

/// The home in which the released versions wrote their data folders.
const OLD_HOME: &str = "/tmp/old-home";

pub fn path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(relative)
}

/// The files below a folder of fixtures, each by its path from there.
pub fn files_in(folder: &str) -> Vec<String> {
    let folder = path(folder);
    let entries = ignore::WalkBuilder::new(&folder).standard_filters(false).build();
    let files = entries.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file());
    files.map(|file| file.strip_prefix(&folder).unwrap().to_str().unwrap().replace('\\', "/")).collect()
}

impl Sandbox {
    /// Fills the data folder from one that a released version wrote, as if that had been in this home.
    pub fn restore(&self, folder: &str) {
        let home = self.home.to_str().unwrap().replace('\\', "/");
        for name in files_in(folder) {
            let content = std::fs::read_to_string(path(folder).join(&name)).unwrap();
            self.write(&format!(".office-recorder/{name}"), content.replace(OLD_HOME, &home));
        }
    }
}
