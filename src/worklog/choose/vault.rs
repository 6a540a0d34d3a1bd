//! The Obsidian vault or Logseq graph that the notes directory is in, and where it keeps its daily notes.

use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

use super::format::PathFormat;

const OBSIDIAN_FORMAT: &str = "YYYY-MM-DD";
const LOGSEQ_FORMAT: &str = "yyyy_MM_dd";
pub const LOGSEQ_FOLDER: &str = "journals";

pub struct Vault {
    /// The folder of the daily notes. It is as the settings give it, so it may lead anywhere.
    pub folder: PathBuf,
    /// The names below that folder.
    pub format: PathFormat,
    /// Whether any settings were found. Without them, the folder and the format are only the program's defaults.
    pub is_configured: bool,
    pub is_logseq: bool,
}

impl Vault {
    /// The vaults whose daily notes are in or below `directory`.
    /// Any other folder of a vault was chosen on purpose, and counts as a plain one.
    pub fn around(directory: &Path) -> Result<Vec<Self>> {
        for top in directory.ancestors() {
            // One folder can be opened in both programs.
            let mut vaults: Vec<_> =
                [Self::logseq(top), Self::obsidian(top)?].into_iter().flatten().collect();
            if !vaults.is_empty() {
                vaults.retain(|vault| vault.folder.starts_with(directory));
                return Ok(vaults);
            }
        }
        Ok(Vec::new())
    }

    fn obsidian(top: &Path) -> Result<Option<Self>> {
        let own = top.join(".obsidian");
        if !own.is_dir() {
            return Ok(None);
        }
        let settings = match periodic_notes(&own)? {
            None => json(&own, "daily-notes.json")?,
            of_plugin => of_plugin,
        };
        let setting = |key: &str| settings.as_ref()?[key].as_str().filter(|text| !text.trim().is_empty());
        let format = PathFormat::obsidian(setting("format").unwrap_or(OBSIDIAN_FORMAT));
        let vault = Self::new(top, setting("folder").unwrap_or_default(), format);
        Ok(Some(Self { is_configured: settings.is_some(), ..vault }))
    }

    fn logseq(top: &Path) -> Option<Self> {
        let settings = text(&top.join("logseq/config.edn"))?;
        let format = edn_string(&settings, ":journal/file-name-format").unwrap_or(LOGSEQ_FORMAT);
        let folder = edn_string(&settings, ":journals-directory").unwrap_or(LOGSEQ_FOLDER);
        Some(Self { is_logseq: true, ..Self::new(top, folder, PathFormat::logseq(format)) })
    }

    fn new(top: &Path, folder: &str, mut format: PathFormat) -> Self {
        let mut path = top.to_owned();
        // Obsidian writes `/Daily` for a folder at the vault's top.
        let is_relative = |part: &Component| !matches!(part, Component::RootDir | Component::Prefix(_));
        path.extend(Path::new(folder.trim()).components().filter(is_relative));
        path.extend(format.take_fixed_folders());
        Self { folder: path, format, is_configured: true, is_logseq: false }
    }
}

/// The daily settings of the plugin Periodic Notes, which overrule Obsidian's own while it is switched on.
fn periodic_notes(obsidian: &Path) -> Result<Option<Value>> {
    let plugins = json(obsidian, "community-plugins.json")?;
    let enabled = plugins.as_ref().and_then(Value::as_array);
    if enabled.is_some_and(|names| !names.iter().any(|name| name == "periodic-notes")) {
        return Ok(None);
    }
    let Some(settings) = json(obsidian, "plugins/periodic-notes/data.json")? else { return Ok(None) };
    // Version 1 of the plugin keeps several sets of settings.
    let mut sets = settings["calendarSets"].as_array().into_iter().flatten();
    let active = sets.find(|set| set["id"] == settings["activeCalendarSet"]);
    let daily = active.map_or(&settings["daily"], |set| &set["day"]);
    Ok((daily["enabled"] == true).then(|| daily.clone()))
}

/// The string after `key`. Logseq's own file is full of examples in comments, which are passed over.
fn edn_string<'a>(settings: &'a str, key: &str) -> Option<&'a str> {
    let (at, _) = settings.match_indices(key).find(|&(at, _)| {
        let line = settings[..at].rsplit(['\r', '\n']).next().unwrap_or_default();
        !line.contains(';') && !line.trim_end().ends_with("#_")
    })?;
    let (value, _) = settings[at + key.len()..].trim_start().strip_prefix('"')?.split_once('"')?;
    Some(value).filter(|value| !value.trim().is_empty())
}

/// A damaged file is an error, since the defaults could lead to another note than the one it names.
fn json(obsidian: &Path, name: &str) -> Result<Option<Value>> {
    let text = text(&obsidian.join(name)).filter(|text| !text.trim().is_empty());
    let parsed = text.map(|text| serde_json::from_str(&text)).transpose();
    parsed.with_context(|| {
        format!(
            "the vault's .obsidian/{name} is damaged; repair it, or save those settings again in Obsidian"
        )
    })
}

fn text(path: &Path) -> Option<String> {
    Some(encoding_rs::UTF_8.decode(&fs::read(path).ok()?).0.into_owned())
}
