//! Paths as people write them, and as each system compares them.

mod base;
pub mod foreign;
mod local;
mod programs;

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};

pub use base::{Base, KnownPath};
pub use foreign::{from_shell, shell_spellings};
pub use local::LocalFolders;
pub use programs::wider_search_path;

pub const HOME_SPELLINGS: [&str; 5] = ["~", "$HOME", "${HOME}", "%USERPROFILE%", "$env:USERPROFILE"];

pub fn home() -> Option<PathBuf> {
    std::env::home_dir()
}

/// Whether a real folder is the home, whose own path may lead through a link.
pub fn is_home(folder: &Path) -> bool {
    home().is_some_and(|home| same(folder, &resolve(&home)))
}

/// A path that a person wrote, with `~` for any spelling of the home at its start.
pub fn with_tilde(written: &str) -> PathBuf {
    let below_home = |home: &&str| {
        let (start, rest) = written.split_at_checked(home.len())?;
        let is_whole = rest.is_empty() || rest.starts_with(['/', '\\']);
        (is_whole && start.eq_ignore_ascii_case(home)).then_some(rest)
    };
    match HOME_SPELLINGS.iter().find_map(below_home) {
        Some(rest) if rest.starts_with('\\') => format!("~{}", rest.replace('\\', "/")).into(),
        Some(rest) => format!("~{rest}").into(),
        None => written.into(),
    }
}

/// The absolute path that `written` means, where `~` is the home and a relative path starts at `base`.
/// On Windows it may be written as Git Bash does.
pub fn expand(written: &Path, base: &Path) -> PathBuf {
    let converted = written.to_str().map(from_shell);
    let written = converted.as_deref().map_or(written, Path::new);
    let in_home = written.strip_prefix("~").ok().and_then(|rest| Some(home()?.join(rest)));
    let full = in_home.unwrap_or_else(|| base.join(written));
    let mut clean = PathBuf::with_capacity(full.as_os_str().len());
    for part in dunce::simplified(&full).components() {
        match part {
            Component::ParentDir => drop(clean.pop()),
            part => clean.push(part),
        }
    }
    clean
}

/// [`expand`] from the current folder.
pub fn absolute(written: &Path) -> PathBuf {
    expand(written, &std::env::current_dir().unwrap_or_default())
}

/// `path` with symlinks resolved as far as it exists.
pub fn resolve(path: &Path) -> PathBuf {
    let real = |existing: &Path| {
        let mut real = dunce::canonicalize(existing).ok()?;
        real.extend(path.strip_prefix(existing).ok()?);
        Some(real)
    };
    path.ancestors().find_map(real).unwrap_or_else(|| path.to_owned())
}

/// The text by which paths compare. Windows ignores case, slash direction and a `\\?\` prefix.
pub fn key(path: &Path) -> Cow<'_, str> {
    // `to_str` checks UTF-8 several times as fast.
    let text = path.to_str().map_or_else(|| path.to_string_lossy(), Cow::from);
    if cfg!(windows) {
        let plain = text.replace(r"\\?\UNC\", r"\\");
        plain.trim_start_matches(r"\\?\").replace('\\', "/").to_lowercase().into()
    } else {
        text
    }
}

/// Whether `path` is `folder` or lies below it.
pub fn is_within(path: &Path, folder: &Path) -> bool {
    key(path)
        .strip_prefix(key(folder).trim_end_matches('/'))
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Whether `path` lies below `folder`, and is not that itself.
pub fn is_below(path: &Path, folder: &Path) -> bool {
    is_within(path, folder) && !same(path, folder)
}

pub fn same(a: &Path, b: &Path) -> bool {
    key(a).trim_end_matches('/') == key(b).trim_end_matches('/')
}

/// The part of `path` below `folder`, if it lies there.
pub fn below(path: &Path, folder: &Path) -> Option<PathBuf> {
    is_within(path, folder).then(|| path.components().skip(folder.components().count()).collect())
}

/// The last component, or the whole of a path that has none.
pub fn name(path: &Path) -> Cow<'_, str> {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy()
}

/// A path for people to read, with `~` for the home.
pub fn display(path: &Path) -> String {
    match home().filter(|home| home.parent().is_some()).and_then(|home| below(path, &home)) {
        Some(rest) if rest.as_os_str().is_empty() => "~".to_owned(),
        Some(rest) => Path::new("~").join(rest).display().to_string(),
        None => path.display().to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_components_contain() {
        assert!(is_within(Path::new("/a/b/c"), Path::new("/a/b/")));
        assert!(is_within(Path::new("/a"), Path::new("/")));
        assert!(!is_within(Path::new("/a/bc"), Path::new("/a/b")));
    }

    #[test]
    fn windows_alone_ignores_case_slashes_and_prefix() {
        assert_eq!(is_within(Path::new(r"\\?\C:\Work\App\x.rs"), Path::new("c:/work/app")), cfg!(windows));
    }
}
