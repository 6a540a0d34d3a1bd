//! Keeping to the last valid settings while the file is edited. A program that keeps running remembers them, and a
//! hook, which has no earlier run, reads a copy.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::{Config, Places, data_folder, read_settings};
use crate::fs::{self, Stamp, read_text};
use crate::paths;

pub struct SettingsFile {
    places: Places,
    first: Config,
    stamp: Option<Stamp>,
    /// `None` if it could not be read.
    text: Option<String>,
}

impl SettingsFile {
    pub fn new(places: &Places, config: &Config) -> Self {
        Self { places: places.clone(), first: config.clone(), stamp: None, text: Some(config.text.clone()) }
    }

    /// The new settings, or what is wrong with them, once for each edit.
    pub fn edited(&mut self) -> Option<Result<Config>> {
        let stamp = Stamp::of(&self.first.file);
        if stamp == self.stamp {
            return None;
        }
        self.stamp = stamp.filter(Stamp::is_reliable);
        let text = read_settings(&self.first.file).ok().map(Option::unwrap_or_default);
        // An editor may empty the file, or take it away, in the middle of a save. The defaults would drop `exclude`.
        if text == self.text || text.as_ref().is_some_and(String::is_empty) {
            return None;
        }
        self.text = text;
        Some(Config::load(&self.places).and_then(|config| {
            ensure!(
                config.data_dir == self.first.data_dir,
                "dataDir cannot change while the daemon runs; change it back, stop, and start again"
            );
            Ok(config)
        }))
    }
}

impl Config {
    /// For a hook, which must lose nothing while the settings are broken.
    /// With no copy it fails, since the defaults would ignore what the user has excluded.
    pub fn load_or_last_good(places: &Places) -> Result<Self> {
        let file = places.settings_file()?;
        let loaded = Self::load(places);
        if loaded.is_ok() {
            return loaded;
        }
        let copy = read_text(&copy_of(&file)).ok().flatten();
        copy.and_then(|text| Self::from_text(places, file, text).ok()).map_or(loaded, Ok)
    }

    /// Keeps these settings for [`Self::load_or_last_good`]. Where that cannot be written, a hook says why it fails.
    pub fn remember_as_good(&self) {
        let copy = copy_of(&self.file);
        let differs = || read_text(&copy).ok().flatten().as_ref() != Some(&self.text);
        // A program that has run for long may hold older settings than the file does.
        let is_current = || match read_settings(&self.file) {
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
pub(super) fn copy_of(file: &Path) -> PathBuf {
    file.with_file_name(format!("{}.last-good", paths::name(file)))
}
