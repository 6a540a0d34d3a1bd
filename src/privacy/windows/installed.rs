//! Asking the system whether a program is a web browser. A browser must tell it so, to be offered as the default.

use std::collections::BTreeMap;
use std::sync::Mutex;

use crate::lock::hold;

/// `name` is in lower case, without `.exe`. The system is asked once for each name.
pub fn is_browser(name: &str) -> bool {
    static ANSWERS: Mutex<BTreeMap<String, bool>> = Mutex::new(BTreeMap::new());
    let mut answers = hold(&ANSWERS);
    *answers.entry(name.to_owned()).or_insert_with(|| !name.is_empty() && is_listed(name))
}

#[cfg(windows)]
fn is_listed(name: &str) -> bool {
    use windows_registry::{CURRENT_USER, LOCAL_MACHINE};
    for root in [CURRENT_USER, LOCAL_MACHINE] {
        let Ok(browsers) = root.open(r"Software\Clients\StartMenuInternet") else { continue };
        for browser in browsers.keys().into_iter().flatten() {
            let command =
                browsers.open(format!(r"{browser}\shell\open\command")).and_then(|key| key.get_string(""));
            if command.is_ok_and(|command| command_runs(&command, name)) {
                return true;
            }
        }
    }
    false
}

/// A window's program is named after its bundle, and the volume ignores case.
#[cfg(target_os = "macos")]
fn is_listed(name: &str) -> bool {
    ["/Applications", "~/Applications"].iter().any(|folder| {
        let file = crate::paths::absolute(format!("{folder}/{name}.app/Contents/Info.plist").as_ref());
        crate::fs::read_text(&file).ok().flatten().is_some_and(|text| bundle_opens_the_web(&text))
    })
}

#[cfg(not(any(windows, target_os = "macos")))]
fn is_listed(name: &str) -> bool {
    let variable =
        |key, default: &str| std::env::var_os(key).filter(|it| !it.is_empty()).unwrap_or(default.into());
    let mut folders = vec![crate::paths::absolute(variable("XDG_DATA_HOME", "~/.local/share").as_ref())];
    folders.extend(std::env::split_paths(&variable("XDG_DATA_DIRS", "/usr/local/share:/usr/share")));
    for folder in folders {
        for file in crate::fs::children(&folder.join("applications")) {
            let text = crate::fs::read_text(&file).ok().flatten().unwrap_or_default();
            if entry_names_browser(&crate::paths::name(&file), &text, name) {
                return true;
            }
        }
    }
    false
}

/// Whether a command line from the Windows registry starts the program of this name.
#[cfg(any(windows, test))]
fn command_runs(command: &str, name: &str) -> bool {
    command.to_lowercase().contains(&format!("\\{name}.exe"))
}

/// Whether an app's `Info.plist` lists the web among its URL schemes.
#[cfg(any(target_os = "macos", test))]
fn bundle_opens_the_web(plist: &str) -> bool {
    let mut lists = plist.split("<key>CFBundleURLSchemes</key>").skip(1);
    lists.any(|rest| rest.split("</array>").next().is_some_and(|schemes| schemes.contains("<string>http")))
}

/// Whether a desktop entry is a browser's, and `name` is its program, its window class or the end of its id.
#[cfg(any(not(any(windows, target_os = "macos")), test))]
fn entry_names_browser(file_name: &str, entry: &str, name: &str) -> bool {
    let value = |key: &str| entry.lines().find_map(|line| line.strip_prefix(key)).unwrap_or_default();
    if !value("Categories=").split(';').any(|category| category == "WebBrowser") {
        return false;
    }
    let commands = crate::command_line::split(value("Exec="));
    let program = commands.first().map(|command| crate::command_line::program_name(&command.words[0]));
    let id = file_name.trim_end_matches(".desktop");
    [program.as_deref(), Some(value("StartupWMClass=")), Some(id), id.rsplit('.').next()]
        .into_iter()
        .flatten()
        .any(|known| known.eq_ignore_ascii_case(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_registered_command_names_its_whole_program() {
        let command = r#""C:\Program Files\Newcomer\Surf.EXE" --new-window"#;
        assert_eq!(["surf", "urf", "newcomer"].map(|name| command_runs(command, name)), [true, false, false]);
    }

    #[test]
    fn only_the_web_s_schemes_make_a_bundle_a_browser() {
        let plist = |scheme: &str| {
            format!(
                "<key>CFBundleURLSchemes</key>\n<array>\n<string>{scheme}</string>\n</array>\n\
                 <key>SUFeedURL</key>\n<string>https://example.com</string>"
            )
        };
        assert!(bundle_opens_the_web(&plist("https")));
        assert!(!bundle_opens_the_web(&plist("slack")));
    }

    #[test]
    fn a_desktop_entry_gives_every_name_of_its_browser() {
        let entry = "[Desktop Entry]\nExec=\"/opt/my apps/surf\" %U\nStartupWMClass=Wave\nCategories=Network;WebBrowser;\n";
        for name in ["surf", "wave", "board", "org.example.board"] {
            assert!(entry_names_browser("org.example.Board.desktop", entry, name), "{name}");
        }
        assert!(!entry_names_browser("org.example.Board.desktop", entry, "example"));
        assert!(!entry_names_browser("surf.desktop", &entry.replace("WebBrowser", "Email"), "surf"));
    }
}
