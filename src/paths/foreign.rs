//! Paths that may be another system's, and so are text: Windows paths on Unix, and how Git Bash, Cygwin and WSL spell
//! a Windows path. Transcripts, titles and other machines' events hold them.
//!
//! Git Bash converts the arguments and variables that it hands to a Windows program. It leaves `$PWD` on a pipe,
//! a window's title and the text of a command as they are, so those reach us as `/c/Users/…`.

use std::borrow::Cow;
use std::path::Path;

pub const SEPARATORS: [char; 2] = ['/', '\\'];
/// What comes before a drive's letter in Cygwin, in WSL, and in Git Bash and MSYS2.
const DRIVE_PREFIXES: [&str; 3] = ["/cygdrive/", "/mnt/", "/"];
/// Git Bash shows the user's temporary folder under this name.
const TEMP: &str = "/tmp";

/// Whether a path is absolute on any system.
pub fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || path.starts_with(r"\\") || has_drive(path)
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':'] | [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}

/// The last part of a path of any system.
pub fn name(path: &str) -> &str {
    path.rsplit(SEPARATORS).next().unwrap_or(path)
}

/// `/C:/code`, as a Windows path is left when it is taken from a `file:` address, becomes `C:/code`.
pub fn without_slash_before_drive(path: &str) -> &str {
    path.strip_prefix('/').filter(|rest| has_drive(rest)).unwrap_or(path)
}

/// Whether a path of WSL lies on a drive of Windows, as `/mnt/c/code` does.
pub fn is_on_windows_drive(path: &Path) -> bool {
    let drive = path.strip_prefix("/mnt").ok().and_then(|rest| rest.iter().next()?.to_str());
    drive.and_then(drive_letter).is_some()
}

/// A path that a shell or an agent reported, as this system spells it. Only Windows changes it.
pub fn from_shell(path: &str) -> Cow<'_, str> {
    if !cfg!(windows) || !path.starts_with('/') {
        return path.into();
    }
    to_windows(path, &temp_folder()).map_or(path.into(), Cow::Owned)
}

/// The other ways in which a shell on Windows spells `folder`. There are none on other systems.
pub fn shell_spellings(folder: &Path) -> Vec<String> {
    if !cfg!(windows) {
        return Vec::new();
    }
    from_windows(&dunce::simplified(folder).to_string_lossy(), &temp_folder())
}

/// `%TEMP%` often holds a short name such as `RUNNER~1`, which resolving makes long.
fn temp_folder() -> String {
    super::resolve(&std::env::temp_dir()).to_string_lossy().trim_end_matches('\\').to_owned()
}

fn to_windows(path: &str, temp: &str) -> Option<String> {
    if let Some(rest) = path.strip_prefix(TEMP).filter(|rest| rest.is_empty() || rest.starts_with('/')) {
        return Some(format!("{temp}{}", rest.replace('/', "\\")));
    }
    let from_drive = DRIVE_PREFIXES.iter().find_map(|prefix| path.strip_prefix(prefix))?;
    let (drive, rest) = from_drive.split_once('/').unwrap_or((from_drive, ""));
    // Editors that keep paths as URLs report `/c:/Users/…`.
    let letter = drive_letter(drive.strip_suffix(':').unwrap_or(drive))?;
    Some(format!("{}:\\{}", letter.to_ascii_uppercase(), rest.replace('/', "\\")))
}

fn from_windows(folder: &str, temp: &str) -> Vec<String> {
    let folder = folder.replace('\\', "/");
    let mut spellings = Vec::new();
    if let Some((drive, rest)) = folder.split_once(':')
        && let Some(letter) = drive_letter(drive)
    {
        spellings
            .extend(DRIVE_PREFIXES.map(|prefix| format!("{prefix}{}{rest}", letter.to_ascii_lowercase())));
    }
    if let Some((start, rest)) = folder.split_at_checked(temp.len())
        && start.eq_ignore_ascii_case(&temp.replace('\\', "/"))
        && (rest.is_empty() || rest.starts_with('/'))
    {
        spellings.push(format!("{TEMP}{rest}"));
    }
    spellings
}

fn drive_letter(text: &str) -> Option<char> {
    text.parse().ok().filter(char::is_ascii_alphabetic)
}

#[cfg(test)]
mod tests {
    use super::*;

    const USER_TEMP: &str = r"C:\Users\dev\AppData\Local\Temp";

    #[test]
    fn each_shell_s_spelling_becomes_the_windows_path() {
        for (reported, meant) in [
            ("/c/Users/dev/my code/план", r"C:\Users\dev\my code\план"),
            ("/d", r"D:\"),
            ("/cygdrive/d/src", r"D:\src"),
            ("/mnt/c/src", r"C:\src"),
            ("/c:/src", r"C:\src"),
            ("/tmp", USER_TEMP),
            ("/tmp/x", r"C:\Users\dev\AppData\Local\Temp\x"),
        ] {
            assert_eq!(to_windows(reported, USER_TEMP).as_deref(), Some(meant));
        }
    }

    #[test]
    fn a_path_that_names_no_drive_is_left_alone() {
        for path in ["/", "/code/c", "/mnt/data", "/tmpfs", "//server/share", "/é/x", "c/src", r"C:\src", ""]
        {
            assert_eq!(to_windows(path, USER_TEMP), None, "{path}");
        }
    }

    #[test]
    fn every_spelling_of_a_folder_leads_back_to_it() {
        let in_temp = format!(r"{USER_TEMP}\build");
        for (folder, count) in [(r"D:\Clients\Ärzte", 3), (in_temp.as_str(), 4), (r"\\server\share", 0)] {
            let spellings = from_windows(folder, USER_TEMP);
            assert_eq!(spellings.len(), count, "{spellings:?}");
            for spelling in spellings {
                assert_eq!(to_windows(&spelling, USER_TEMP).as_deref(), Some(folder));
            }
        }
    }

    #[test]
    fn any_system_s_path_is_read_on_this_one() {
        let paths = ["/a/b", r"C:\a\b", "c:/a/b", r"\\server\a\b", r"a\b", "a:b/b"];
        assert_eq!(paths.map(is_absolute), [true, true, true, true, false, false]);
        assert_eq!(paths.map(name), ["b"; 6]);
        assert_eq!(["/C:/a", "/C/a"].map(without_slash_before_drive), ["C:/a", "/C/a"]);
        assert_eq!(["/mnt/c/a", "/mnt/data"].map(|path| is_on_windows_drive(path.as_ref())), [true, false]);
    }

    #[test]
    fn only_windows_converts() {
        assert_eq!(from_shell("/c/src"), if cfg!(windows) { r"C:\src" } else { "/c/src" });
    }
}
