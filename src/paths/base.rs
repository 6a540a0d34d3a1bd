//! The folders that other programs keep their settings below.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

#[derive(Clone, Copy)]
pub enum Base {
    Home,
    /// The folder that this variable names, else this one in the home.
    Variable(&'static str, &'static str),
    /// `~/.config`, and `%APPDATA%` on Windows.
    Config,
    /// The same, but `~/Library/Application Support` on macOS.
    Application,
}

impl Base {
    /// `~/.config` on every system.
    pub const XDG: Self = Self::Variable("XDG_CONFIG_HOME", ".config");

    pub fn join(self, relative: &str) -> Result<PathBuf> {
        let home = super::home().context("there is no home folder")?;
        let (base, below) = match self {
            Self::Home => (home, ""),
            Self::Variable(name, default) => match std::env::var_os(name).map(PathBuf::from) {
                Some(folder) if folder.is_absolute() => (folder, ""),
                _ => (home, default),
            },
            _ if cfg!(windows) => return Self::Variable("APPDATA", "AppData/Roaming").join(relative),
            Self::Application if cfg!(target_os = "macos") => (home, "Library/Application Support"),
            Self::Config if cfg!(target_os = "macos") => (home, ".config"),
            Self::Config | Self::Application => return Self::XDG.join(relative),
        };
        let parts = below.split('/').chain(relative.split('/')).filter(|part| !part.is_empty());
        Ok(parts.fold(base, |path, part| path.join(part)))
    }
}

/// A file or folder below a base.
#[derive(Clone, Copy)]
pub struct KnownPath(pub Base, pub &'static str);

impl KnownPath {
    pub fn path(self) -> Result<PathBuf> {
        self.0.join(self.1)
    }

    /// Where it would be in a copy of somebody's home, whose variables are not known.
    pub fn in_home(self, home: &Path) -> PathBuf {
        let default = if let Base::Variable(_, default) = self.0 { default } else { "" };
        home.join(default).join(self.1)
    }
}
