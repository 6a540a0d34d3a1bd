//! Which settings file and data folder apply, and the settings found there.

mod check;
pub mod data_folder;
mod edits;
mod money;
mod pattern;
mod settings;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};

pub use edits::SettingsFile;
pub use money::{Currency, ModelPrices, Rate};
pub use pattern::Pattern;
pub use settings::{Customer, Exclude, ProjectRule, Settings, Worklog};

use crate::worklog::{self, Notes};
use crate::{fs, paths};

pub const FILE_NAME: &str = "office-recorder.config.json";

/// What the command line says about where things are.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Places")]
pub struct Places {
    /// The settings file [default: office-recorder.config.json in the data folder]
    #[arg(long, global = true, value_name = "PATH")]
    pub config: Option<PathBuf>,
    /// The data folder [default: ~/.office-recorder]
    #[arg(long, global = true, value_name = "PATH")]
    pub data_dir: Option<PathBuf>,
    /// Replaces the configured roots, for the commands that take `--root`.
    #[arg(skip)]
    pub roots: Vec<PathBuf>,
}

impl Places {
    /// The settings file that a flag or variable names, if any.
    pub fn named_file(&self) -> Option<PathBuf> {
        self.config.clone().or_else(|| variable("OFFICE_RECORDER_CONFIG")).map(|path| paths::absolute(&path))
    }

    /// The same places, for a process that is about to leave its current folder.
    pub fn made_absolute(self) -> Self {
        Self { config: self.named_file(), data_dir: self.data_dir.as_deref().map(paths::absolute), ..self }
    }

    /// The flags that were given, to pass on to another run of ours in any folder.
    pub fn flags(&self) -> Vec<String> {
        let mut flags = Vec::new();
        for (flag, path) in [("--config", &self.config), ("--data-dir", &self.data_dir)] {
            if let Some(path) = path {
                flags.extend([flag.to_owned(), paths::absolute(path).display().to_string()]);
            }
        }
        flags
    }

    fn settings_file(&self) -> Result<PathBuf> {
        self.named_file().map_or_else(|| Ok(self.data_dir(None)?.join(FILE_NAME)), Ok)
    }

    /// The data folder, given what the settings file says.
    fn data_dir(&self, configured: Option<&Path>) -> Result<PathBuf> {
        let named = self.data_dir.as_deref().or(configured).map(Path::to_owned);
        match named.or_else(|| variable("OFFICE_RECORDER_DATA_DIR")) {
            Some(folder) => Ok(paths::absolute(&folder)),
            None => Ok(paths::home()
                .context("there is no home folder; pass --data-dir PATH")?
                .join(".office-recorder")),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Config {
    /// The settings file, which need not exist.
    pub file: PathBuf,
    /// What the file held.
    pub text: String,
    pub data_dir: PathBuf,
    /// Every path in these is absolute, but for the exclusions that apply in any folder.
    pub settings: Settings,
    /// The daily-note folders that must stay out of the history and of every reply.
    pub notes_dirs: Vec<PathBuf>,
    /// What is amiss with the file, such as an unknown key.
    pub warnings: Vec<String>,
}

impl Config {
    pub fn load(places: &Places) -> Result<Self> {
        let file = places.settings_file()?;
        let text = read_settings(&file)?;
        if text.is_none() && places.named_file().is_some() {
            bail!("the settings file {} does not exist", file.display())
        }
        let text = text.unwrap_or_default();
        // A save that is under way or was cut short leaves it empty or gone, and the defaults would drop `exclude`.
        if text.trim().is_empty()
            && let Some(copy) = fs::read_text(&edits::copy_of(&file))?.filter(|copy| !copy.trim().is_empty())
        {
            let name = paths::display(&file);
            let mut config = Self::from_text(places, file, copy)?;
            config.warnings.push(format!(
                "{name} is gone or empty, so the last good settings hold; write {{}} into it for the defaults"
            ));
            return Ok(config);
        }
        Self::from_text(places, file, text)
    }

    fn from_text(places: &Places, file: PathBuf, text: String) -> Result<Self> {
        let (mut settings, warnings) = check::parse(&text, &file)?;
        settings.anchor_paths(file.parent().unwrap_or(&file));
        if !places.roots.is_empty() {
            settings.watch_roots =
                places.roots.iter().map(|root| paths::resolve(&paths::absolute(root))).collect();
        }
        let from_variable = variable("WORKLOG_DIR").map(|folder| paths::absolute(&folder));
        let data_dir = places.data_dir(settings.data_dir.as_deref())?;
        data_folder::notice(&data_dir);
        Ok(Self {
            data_dir,
            notes_dirs: settings.worklog.dir.iter().cloned().chain(from_variable).collect(),
            file,
            text,
            settings,
            warnings,
        })
    }

    /// The defaults, whatever the settings file holds.
    pub fn without_settings(places: &Places) -> Result<Self> {
        Self::from_text(places, places.data_dir(None)?.join(FILE_NAME), String::new())
    }

    /// The daily note under these flags and the settings. Its folder joins those that are kept private.
    pub fn notes(&mut self, flags: &worklog::Options) -> Result<Notes> {
        let Worklog { dir, pattern, heading } = self.settings.worklog.clone();
        let saved = worklog::Options { dir, pattern, heading };
        let notes = Notes::new(flags, &saved, "`office-recorder setup --notes FOLDER`")?;
        self.notes_dirs.extend(notes.dir().map(Path::to_owned));
        Ok(notes)
    }

    /// Adds the roots that are not saved yet, and keeps the others as they were written.
    pub fn add_roots(&self, roots: &[PathBuf]) -> Result<()> {
        let mut known = self.settings.watch_roots.clone();
        self.edit(|settings| {
            for root in roots {
                if !known.iter().any(|known| paths::same(known, &paths::resolve(root))) {
                    known.push(paths::resolve(root));
                    settings.array_value_or_set("watchRoots").append(root.to_string_lossy().as_ref().into());
                }
            }
        })
    }

    /// Sets one key of the settings file, such as `["worklog", "dir"]`, and keeps its comments and layout.
    pub fn save(&self, key: &[&str], value: impl Into<CstInputValue>) -> Result<()> {
        let (last, parents) = key.split_last().context("no key to save")?;
        self.edit(|settings| {
            let object = parents.iter().fold(settings, |object, name| object.object_value_or_set(name));
            match object.get(last) {
                Some(entry) => entry.set_value(value.into()),
                None => drop(object.append(last, value.into())),
            }
        })
    }

    fn edit(&self, change: impl FnOnce(CstObject)) -> Result<()> {
        data_folder::check_owner(&self.data_dir)?;
        let saved = read_settings(&self.file)?.filter(|text| !text.trim().is_empty());
        let text = saved.unwrap_or_else(|| self.text.clone());
        let root = CstRootNode::parse(&text, &check::syntax())?;
        change(root.object_value_or_set());
        let edited = root.to_string();
        if edited == text { Ok(()) } else { fs::replace(&self.file, edited.as_bytes()) }
    }
}

/// `None` if there is no such file. Settings behind a broken link do exist, and may exclude something.
fn read_settings(file: &Path) -> Result<Option<String>> {
    let text = fs::read_text(file)?;
    if text.is_none() {
        fs::ensure_no_broken_link(file).with_context(|| format!("cannot read {}", file.display()))?;
    }
    Ok(text)
}

fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.to_string_lossy().trim().is_empty()).map(PathBuf::from)
}
