//! Finding out whether Firefox, or a browser built on it, is set to make every window private.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::lock::hold;
use crate::{fs, paths};

/// What "Never remember history" sets. Every window is then private, and none says so in its title.
const ALWAYS_PRIVATE: &str = "\"browser.privatebrowsing.autostart\"";
/// The policy that can do the same, and its value for that.
const AVAILABILITY: &str = "PrivateBrowsingModeAvailability";
const ONLY_PRIVATE: u32 = 2;
/// The setting takes a restart of the browser, so an answer this fresh still holds. An import asks very often.
const ANSWER_LASTS: Duration = Duration::from_secs(1);

/// Whether any profile of this browser never remembers history. A title does not say which profile it is from.
/// A profile that cannot be read counts as such a one.
pub fn is_always_private(family: &'static str) -> bool {
    static ANSWERS: Mutex<BTreeMap<&str, (Instant, bool)>> = Mutex::new(BTreeMap::new());
    let mut answers = hold(&ANSWERS);
    if let Some((asked, answer)) = answers.get(family)
        && asked.elapsed() < ANSWER_LASTS
    {
        return *answer;
    }
    let answer = has_private_profile(&paths::home().unwrap_or_default(), family).unwrap_or(true);
    answers.insert(family, (Instant::now(), answer));
    answer
}

pub fn has_private_profile(home: &Path, family: &str) -> Result<bool> {
    for folder in browser_folders(home, family) {
        for profile in profiles_of(&folder)? {
            if sets_always_private(&profile.join("prefs.js"))?
                || sets_always_private(&profile.join("user.js"))?
            {
                return Ok(true);
            }
        }
    }
    for file in policy_files(home, family) {
        let bytes = read_if_there(&file, std::fs::read)?.unwrap_or_default();
        let policies = String::from_utf8_lossy(&bytes);
        // macOS keeps them in a binary list, of which only the keys are text.
        let is_listed = file.extension().is_some_and(|it| it == "plist")
            && [AVAILABILITY, ALWAYS_PRIVATE.trim_matches('"')].iter().any(|key| policies.contains(key));
        if is_listed || demands_private(policies.trim_start_matches('\u{feff}')) {
            return Ok(true);
        }
    }
    #[cfg(windows)]
    for root in [windows_registry::CURRENT_USER, windows_registry::LOCAL_MACHINE] {
        let policies = root.open(format!(r"Software\Policies\Mozilla\{family}"));
        if policies.and_then(|key| key.get_u32(AVAILABILITY)).is_ok_and(|mode| mode == ONLY_PRIVATE) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Where a company may have put its policies: in the system's settings, or beside the program.
fn policy_files(home: &Path, family: &str) -> Vec<PathBuf> {
    let parents = ["/etc", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/usr/share", "/opt", "/Applications"];
    let own = ["", "Applications", "AppData/Local"].map(|parent| home.join(parent));
    let programs = ["ProgramFiles", "ProgramFiles(x86)"].into_iter().filter_map(std::env::var_os);
    let parents = parents.map(PathBuf::from).into_iter().chain(own).chain(programs.map(PathBuf::from));
    let mut folders = Vec::from_iter(parents.flat_map(|parent| fs::children(&parent)));
    folders.retain(|folder| paths::name(folder).to_lowercase().contains(family));
    let places = ["policies", "distribution", "Contents/Resources/distribution"];
    let files =
        folders.iter().flat_map(|folder| places.map(|place| folder.join(place).join("policies.json")));
    let lists = [
        Path::new("/Library/Managed Preferences"),
        Path::new("/Library/Preferences"),
        &home.join("Library/Preferences"),
    ]
    .map(|folder| folder.join(format!("org.mozilla.{family}.plist")));
    files.chain(lists).collect()
}

/// Whether a company's `policies.json` allows only private windows.
fn demands_private(policies: &str) -> bool {
    let file: serde_json::Value = serde_json::from_str(policies).unwrap_or_default();
    let preference = &file["policies"]["Preferences"][ALWAYS_PRIVATE.trim_matches('"')];
    file["policies"][AVAILABILITY] == ONLY_PRIVATE || *preference == true || preference["Value"] == true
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
    homes.iter().flat_map(|home| places.iter().map(|place| home.join(place))).collect()
}

/// The folders that may be profiles. The list names those kept elsewhere, but not those of the newer profile menu.
fn profiles_of(folder: &Path) -> Result<Vec<PathBuf>> {
    let Some(entries) = read_if_there(folder, std::fs::read_dir)? else { return Ok(Vec::new()) };
    let more = read_if_there(&folder.join("Profiles"), std::fs::read_dir)?.into_iter().flatten();
    let mut profiles: Vec<_> = entries.chain(more).flatten().map(|entry| entry.path()).collect();
    let list = fs::read_text(&folder.join("profiles.ini"))?.unwrap_or_default();
    profiles.extend(list.lines().filter_map(|line| line.strip_prefix("Path=")).map(|path| folder.join(path)));
    profiles.sort();
    profiles.dedup();
    Ok(profiles)
}

/// `None` if there is nothing at the path. Any other failure may hide a private profile.
fn read_if_there<T>(path: &Path, read: fn(PathBuf) -> std::io::Result<T>) -> Result<Option<T>> {
    match fs::if_present(read(path.to_owned())) {
        Err(error) if error.kind() == std::io::ErrorKind::NotADirectory => Ok(None),
        other => other.with_context(|| format!("cannot read {}", paths::display(path))),
    }
}

fn sets_always_private(file: &Path) -> Result<bool> {
    let bytes = read_if_there(file, std::fs::read)?.unwrap_or_default();
    Ok(String::from_utf8_lossy(&bytes).lines().any(|line| {
        let Some((call, value)) = line.split_once(ALWAYS_PRIVATE) else { return false };
        call.trim_start().starts_with("user_pref") && value.trim_start_matches([',', ' ']).starts_with("true")
    }))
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
            assert!(has_private_profile(home.path(), "firefox").unwrap(), "{file}");
            assert!(!has_private_profile(home.path(), "librewolf").unwrap(), "{file}");
        }
    }

    #[test]
    fn a_policy_may_allow_only_private_windows() {
        let demands = |policy: &str| demands_private(&format!(r#"{{"policies": {{{policy}}}}}"#));
        assert!(demands(r#""PrivateBrowsingModeAvailability": 2"#));
        assert!(demands(r#""Preferences": {"browser.privatebrowsing.autostart": {"Value": true}}"#));
        assert!(!demands(r#""PrivateBrowsingModeAvailability": 1"#));
    }

    #[test]
    fn a_policy_is_found_beside_the_program_and_in_the_system_s_settings() {
        for file in [
            "firefox-esr/distribution/policies.json",
            "AppData/Local/Mozilla Firefox/distribution/policies.json",
            "Applications/Firefox.app/Contents/Resources/distribution/policies.json",
            "Library/Preferences/org.mozilla.firefox.plist",
        ] {
            let home =
                home_with(&[(file, "\u{feff}{\"policies\": {\"PrivateBrowsingModeAvailability\": 2}}")]);
            assert!(has_private_profile(home.path(), "firefox").unwrap(), "{file}");
            assert!(!has_private_profile(home.path(), "librewolf").unwrap(), "{file}");
        }
    }

    #[test]
    fn a_setting_that_is_off_or_commented_out_does_not_count() {
        for text in [ON.replace("true", "false"), ON.replace("user_pref", "// user_pref")] {
            let home = home_with(&[(".mozilla/firefox/x.default/user.js", &text)]);
            assert!(!has_private_profile(home.path(), "firefox").unwrap(), "{text}");
        }
    }
}
