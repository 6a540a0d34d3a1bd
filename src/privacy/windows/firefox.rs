//! Finding out whether Firefox, or a browser built on it, is set to make every window private.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::{fs, paths};

/// What "Never remember history" sets. Every window is then private, and none says so in its title.
const ALWAYS_PRIVATE: &str = "\"browser.privatebrowsing.autostart\"";
/// The setting takes a restart of the browser, so an answer this fresh still holds. An import asks very often.
const ANSWER_LASTS: Duration = Duration::from_secs(1);

/// Whether any profile of this browser never remembers history. A title does not say which profile it is from.
pub fn is_always_private(family: &'static str) -> bool {
    static ANSWERS: Mutex<BTreeMap<&str, (Instant, bool)>> = Mutex::new(BTreeMap::new());
    let mut answers = ANSWERS.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((asked, answer)) = answers.get(family)
        && asked.elapsed() < ANSWER_LASTS
    {
        return *answer;
    }
    let answer = paths::home().is_some_and(|home| has_private_profile(&home, family));
    answers.insert(family, (Instant::now(), answer));
    answer
}

fn has_private_profile(home: &Path, family: &str) -> bool {
    let profiles = browser_folders(home, family).into_iter().flat_map(|folder| profiles_of(&folder));
    let mut settings = profiles.flat_map(|profile| [profile.join("prefs.js"), profile.join("user.js")]);
    settings.any(|file| sets_always_private(&file))
}

/// Where the browser may keep its list of profiles. macOS and Windows ignore the case of these names.
fn browser_folders(home: &Path, family: &str) -> Vec<PathBuf> {
    // A snap and a Flatpak each have a home of their own.
    let mut homes = vec![home.to_owned(), home.join("snap").join(family).join("common")];
    homes.extend(fs::children(&home.join(".var/app")));
    let places = [
        format!(".{family}"),
        format!(".mozilla/{family}"),
        format!(".config/{family}"),
        format!(".config/{family}/{family}"),
        format!(".config/mozilla/{family}"),
        format!("config/mozilla/{family}"),
        format!("Library/Application Support/{family}"),
        format!("AppData/Roaming/{family}"),
        format!("AppData/Roaming/Mozilla/{family}"),
    ];
    let folders = homes.iter().flat_map(|home| places.iter().map(|place| home.join(place)));
    folders.filter(|folder| folder.is_dir()).collect()
}

/// The folders that may be profiles. The list names those kept elsewhere, but not those of the newer profile menu.
fn profiles_of(folder: &Path) -> Vec<PathBuf> {
    let mut profiles = fs::children(folder);
    profiles.extend(fs::children(&folder.join("Profiles")));
    let list = fs::read_text(&folder.join("profiles.ini")).ok().flatten().unwrap_or_default();
    profiles.extend(list.lines().filter_map(|line| line.strip_prefix("Path=")).map(|path| folder.join(path)));
    profiles.retain(|profile| profile.is_dir());
    profiles.sort();
    profiles.dedup();
    profiles
}

fn sets_always_private(file: &Path) -> bool {
    let Ok(bytes) = std::fs::read(file) else { return false };
    String::from_utf8_lossy(&bytes).lines().any(|line| {
        let Some((call, value)) = line.split_once(ALWAYS_PRIVATE) else { return false };
        call.trim_start().starts_with("user_pref") && value.trim_start_matches([',', ' ']).starts_with("true")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const ON: &str = "user_pref(\"a\", 1);\r\nuser_pref(\"browser.privatebrowsing.autostart\", true);\r\n";

    fn home_with(files: &[(&str, &str)]) -> tempfile::TempDir {
        let home = tempfile::tempdir().unwrap();
        for (name, text) in files {
            fs::replace(&home.path().join(name), text.as_bytes()).unwrap();
        }
        home
    }

    #[test]
    fn never_remembering_history_is_found_wherever_the_profile_is() {
        for file in [
            ".mozilla/firefox/x.default/prefs.js",
            ".config/mozilla/firefox/x.default/user.js",
            "snap/firefox/common/.mozilla/firefox/x.default/prefs.js",
            ".var/app/org.mozilla.firefox/.mozilla/firefox/x.default/prefs.js",
            "Library/Application Support/firefox/Profiles/x.default/prefs.js",
            "AppData/Roaming/Mozilla/firefox/Profiles/x.default/prefs.js",
            "elsewhere/prefs.js",
        ] {
            let list = (".mozilla/firefox/profiles.ini", "[Profile0]\r\nPath=../../elsewhere\r\n");
            let home = home_with(&[(file, ON), list]);
            assert!(has_private_profile(home.path(), "firefox"), "{file}");
            assert!(!has_private_profile(home.path(), "librewolf"), "{file}");
        }
    }

    #[test]
    fn a_setting_that_is_off_or_commented_out_does_not_count() {
        for text in [ON.replace("true", "false"), ON.replace("user_pref", "// user_pref")] {
            let home = home_with(&[(".mozilla/firefox/x.default/user.js", &text)]);
            assert!(!has_private_profile(home.path(), "firefox"), "{text}");
        }
    }
}
