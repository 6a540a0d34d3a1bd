//! Notices edits to the settings file of a program that keeps running.

use anyhow::{Result, ensure};

use super::{Config, Places};
use crate::fs::{Stamp, read_text};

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
        let text = read_text(&self.first.file).ok().map(Option::unwrap_or_default);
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
