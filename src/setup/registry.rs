//! The two things that setup needs to know of the current Windows user: the Run key and the Documents folder.

use std::io;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use windows_registry::CURRENT_USER;

use super::RUN_KEY;
use crate::fs;

const USER_FOLDERS: &str = r"Software\Microsoft\Windows\CurrentVersion\Explorer\User Shell Folders";
const NAME: &str = "Office Recorder";
/// Windows skips a longer command at login, and says nothing.
const LONGEST_COMMAND: usize = 259;

/// The Documents folder, which OneDrive often moves.
///
/// Asking the shell for it would have every hook load `shell32.dll` when it starts.
pub fn documents() -> Result<Option<PathBuf>> {
    Ok(read(USER_FOLDERS, "Personal")?.map(|folder| expand_variable(&folder)))
}

pub fn run_command() -> Result<Option<String>> {
    read(RUN_KEY, NAME)
}

/// `None` deletes the value.
pub fn set_run_command(command: Option<&String>) -> Result<()> {
    let key = CURRENT_USER.create(RUN_KEY)?;
    let Some(command) = command else { return Ok(key.remove_value(NAME)?) };
    ensure!(
        command.encode_utf16().count() <= LONGEST_COMMAND,
        "Windows runs no command of over {LONGEST_COMMAND} characters at login; use shorter paths"
    );
    Ok(key.set_string(NAME, command)?)
}

fn read(key: &str, name: &str) -> Result<Option<String>> {
    let value = CURRENT_USER.open(key).and_then(|key| key.get_string(name));
    Ok(fs::if_present(value.map_err(io::Error::from))?)
}

/// A user's folder is stored either in full or from a variable, as in `%USERPROFILE%\Documents`.
fn expand_variable(folder: &str) -> PathBuf {
    if let Some((name, rest)) = folder.strip_prefix('%').and_then(|text| text.split_once('%'))
        && let Some(mut value) = std::env::var_os(name)
    {
        value.push(rest);
        return value.into();
    }
    folder.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_documents_folder_is_a_real_one() {
        assert!(documents().unwrap().unwrap().is_dir());
        assert_eq!(expand_variable(r"D:\100% mine"), PathBuf::from(r"D:\100% mine"));
    }
}
