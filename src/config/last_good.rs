//! A copy of the last settings that were valid. A hook has no earlier run to remember them from.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Config, Places, data_folder};
use crate::{fs, paths};

impl Config {
    /// For a hook, which must lose nothing while the settings are broken, or emptied in the middle of a save.
    /// With no copy it fails, since the defaults would ignore what the user has excluded.
    pub fn load_or_last_good(places: &Places) -> Result<Self> {
        let file = places.settings_file()?;
        let loaded = Self::load(places);
        let is_emptied = |config: &Self| config.text.is_empty() && file.exists();
        if loaded.as_ref().is_ok_and(|config| !is_emptied(config)) {
            return loaded;
        }
        let copy = fs::read_text(&copy_of(&file)).ok().flatten();
        copy.and_then(|text| Self::from_text(places, file, text).ok()).map_or(loaded, Ok)
    }

    /// Keeps these settings for [`Self::load_or_last_good`]. Where that cannot be written, a hook says why it fails.
    pub fn remember_as_good(&self) {
        let copy = copy_of(&self.file);
        let differs = || fs::read_text(&copy).ok().flatten().as_ref() != Some(&self.text);
        // A program that has run for long may hold older settings than the file does.
        let is_current = || match fs::read_text(&self.file) {
            Ok(Some(text)) => !text.is_empty() && text == self.text,
            Ok(None) => self.text.is_empty() && self.file.parent().is_some_and(Path::exists),
            Err(_) => false,
        };
        if differs() && is_current() && data_folder::check_owner(&copy).is_ok() {
            let _ = fs::replace(&copy, self.text.as_bytes());
        }
    }
}

/// Beside the settings, since it is they that say where the data folder is.
fn copy_of(file: &Path) -> PathBuf {
    file.with_file_name(format!("{}.last-good", paths::name(file)))
}
