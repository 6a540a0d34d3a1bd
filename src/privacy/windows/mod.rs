//! Which window titles are never kept: private browsing, and password managers.
//!
//! The rules fail closed. A browser's title is kept only when that browser is known to mark its private windows
//! and the title has the form of an ordinary one. An unknown browser, or a translation of "Private Browsing" that
//! is not listed here, therefore leaks nothing.
//!
//! No list names all such programs, so three rules come first: what a name says, how a title is signed, and what the
//! system lists as a browser. The lists hold only the names that say nothing.

mod firefox;
mod installed;

use crate::command_line::program_name;
use crate::project::is_workbench;

/// Endings that give a private window away when its process is unknown, as on some Wayland desktops and in imports.
#[rustfmt::skip]
const PRIVATE_ENDINGS: &[&str] = &[
    "Private Browsing", "Privater Modus", "Navigation privée", "Navegación privada", "Navigazione anonima",
    "Navegação privativa", "Navegação privada", "Приватный просмотр", "Приватний перегляд", "tryb prywatny",
    "プライベートブラウジング", "隐私浏览", "隱私瀏覽模式", "사생활 보호 모드",
    "(Incognito", "(Inkognito", "(Incógnito", "(Инкогнито",
    " - Google Chrome", " - Chromium", " - Brave", " - Vivaldi", " - Opera", "Tor Browser", "Mullvad Browser",
    " - KeePassXC", " - KeePass", "1Password",
];

/// A name that holds one of these is a browser's. Imported names are in the language of their system.
const BROWSER_STEMS: &[&str] =
    &["browser", "chrome", "chromium", "safari", "браузер", "浏览器", "瀏覽器", "ブラウザ", "브라우저"];

#[rustfmt::skip]
const OTHER_BROWSERS: &[&str] = &[
    "crx", "brave", "vivaldi", "opera", "yandex", "thorium", "helium", "whale", "comet", "orion", "duckduckgo",
    "epiphany", "falkon", "midori", "konqueror", "iexplore", "maxthon", "palemoon", "seamonkey",
];

/// Browsers whose name is too common a word to look for among the words of another.
const BROWSERS_BY_WHOLE_NAME: &[&str] = &["arc", "dia", "chatgpt atlas"];

/// Each word of a process's name, with the name of the folder that holds that browser's profiles.
const FIREFOXES: &[(&str, &str)] = &[
    ("firefox", "firefox"),
    ("firefoxdeveloperedition", "firefox"),
    ("navigator", "firefox"),
    ("librewolf", "librewolf"),
    ("waterfox", "waterfox"),
    ("floorp", "floorp"),
    ("zen", "zen"),
    ("icecat", "icecat"),
];

/// What follows the last dash in the title of an ordinary window of those. A private window adds words to it.
#[rustfmt::skip]
const FIREFOX_BRANDS: &[&str] = &[
    "Mozilla Firefox", "Firefox", "Firefox Developer Edition", "Firefox Nightly", "LibreWolf", "Waterfox",
    "Ablaze Floorp", "Zen Browser", "GNU IceCat",
];

/// A name that holds one of these is a password manager's. macOS translates the name of its own.
#[rustfmt::skip]
const PASSWORD_STEMS: &[&str] = &[
    "passw", "keepass", "keychain", "keyring", "kwallet", "authenticator", "pinentry", "mots de passe",
    "contraseñas", "senhas", "wachtwoord", "schlüsselbund", "парол", "密码", "密碼", "パスワード", "암호",
];

#[rustfmt::skip]
const OTHER_PASSWORD_MANAGERS: &[&str] = &[
    "bitwarden", "keeweb", "dashlane", "roboform", "strongbox", "buttercup", "pwsafe", "seahorse", "secrets",
    "authy", "keeper", "safeincloud", "padloc", "msecure",
];

/// Whether only the process of this window may be recorded.
///
/// `process` is any platform's name for the program: `firefox-esr`, `chrome.exe`, `Google Chrome`, `org.mozilla.firefox`.
pub fn title_is_private(process: &str, title: &str) -> bool {
    let title = title.trim_end();
    if is_marked_private(title) {
        return true;
    }
    match ProgramName::of(process).kind() {
        ProgramKind::PasswordManager | ProgramKind::UnmarkedBrowser => true,
        ProgramKind::Edge => !is_ordinary_edge(process, title),
        ProgramKind::Firefox(family) => {
            !is_ordinary_firefox(title, cfg!(target_os = "macos")) || firefox::is_always_private(family)
        }
        // An editor's title ends in a folder's name, which can be any word.
        ProgramKind::Other => !is_workbench(process) && has_private_signature(title),
    }
}

/// Why it cannot be told whether Firefox or a relative is always private. Their titles are not kept meanwhile.
pub fn unreadable_profiles() -> Vec<anyhow::Error> {
    let home = crate::paths::home().unwrap_or_default();
    let families = std::collections::BTreeSet::from_iter(FIREFOXES.iter().map(|(_, family)| family));
    families.into_iter().filter_map(|family| firefox::has_private_profile(&home, family).err()).collect()
}

/// Whether a program is a web browser: by its name, or because the system lists it as one.
pub fn is_browser(process: &str) -> bool {
    matches!(
        ProgramName::of(process).kind(),
        ProgramKind::UnmarkedBrowser | ProgramKind::Edge | ProgramKind::Firefox(_)
    )
}

fn is_marked_private(title: &str) -> bool {
    let ending = last_part(title);
    PRIVATE_ENDINGS.iter().any(|mark| title.trim_end_matches([')', '）']).ends_with(mark))
        || title.contains("[InPrivate]")
        || (title.contains("InPrivate") && title.ends_with("Edge"))
        || (ending.contains("Mozilla Firefox") && ending != "Mozilla Firefox")
}

/// On macOS an ordinary title is the page's alone, and a private one adds a dash and a translated phrase.
fn is_ordinary_firefox(title: &str, on_macos: bool) -> bool {
    FIREFOX_BRANDS.contains(&last_part(title)) || (on_macos && !title.contains('—'))
}

/// Edge is known to mark its private windows only on Windows, and not those of installed web apps.
fn is_ordinary_edge(process: &str, title: &str) -> bool {
    let on_windows = cfg!(windows) || process.to_lowercase().ends_with(".exe");
    on_windows && title.ends_with("Edge") && !title.contains("] - Microsoft")
}

/// What follows a title's last dash, which is where a program puts its own name.
fn last_part(title: &str) -> &str {
    title.rsplit(['—', '–', '-']).next().unwrap_or(title).trim_start()
}

/// What decides whether a program's titles are kept.
#[derive(Clone, Copy, Debug, PartialEq)]
enum ProgramKind {
    PasswordManager,
    /// Its private windows may look like any other. Chromium 156's do, and its relatives inherit that. Safari and
    /// the rest have no mark that is known to hold in every language. Tor and Mullvad are always private.
    UnmarkedBrowser,
    Edge,
    /// With the name of the folder that holds its profiles.
    Firefox(&'static str),
    Other,
}

/// A program's name in lower case, without its folder and its `.exe`.
struct ProgramName(String);

impl ProgramName {
    fn of(process: &str) -> Self {
        Self(program_name(process))
    }

    fn kind(&self) -> ProgramKind {
        if self.is_password_manager() {
            ProgramKind::PasswordManager
        } else if self.has_word(&["msedge", "edgemac"])
            || (self.has_word(&["microsoft"]) && self.has_word(&["edge"]))
        {
            ProgramKind::Edge
        } else if let Some((_, family)) = FIREFOXES.iter().find(|(word, _)| self.has_word(&[word])) {
            ProgramKind::Firefox(family)
        } else if self.is_browser() {
            ProgramKind::UnmarkedBrowser
        } else {
            ProgramKind::Other
        }
    }

    fn is_password_manager(&self) -> bool {
        // LastPass, NordPass, Proton Pass and their like, but not MongoDB Compass.
        let is_a_pass = |word: &str| word.ends_with("pass") && !word.ends_with("compass");
        self.has_stem(PASSWORD_STEMS) || self.words().any(is_a_pass) || self.has_word(OTHER_PASSWORD_MANAGERS)
    }

    fn is_browser(&self) -> bool {
        // "DB Browser for SQLite" browses no web.
        (self.has_stem(BROWSER_STEMS) && !self.has_stem(&["sqlite"]))
            || self.has_word(OTHER_BROWSERS)
            || BROWSERS_BY_WHOLE_NAME.contains(&self.0.as_str())
            // Some terminals offer to open web addresses too.
            || (!is_workbench(&self.0) && installed::is_browser(&self.0))
    }

    fn words(&self) -> impl Iterator<Item = &str> {
        self.0.split(|c: char| !c.is_ascii_alphanumeric())
    }

    fn has_word(&self, words: &[&str]) -> bool {
        self.words().any(|word| words.contains(&word))
    }

    fn has_stem(&self, stems: &[&str]) -> bool {
        stems.iter().any(|stem| self.0.contains(stem))
    }
}

/// Whether the title of a program with a meaningless name shows it to be a browser or a password manager.
fn has_private_signature(title: &str) -> bool {
    let signature = last_part(title).to_lowercase();
    let follows_a_page = last_part(title) != title;
    (follows_a_page && BROWSER_STEMS.iter().any(|stem| signature.ends_with(stem)))
        || signature.ends_with("password manager")
        || title.contains(".kdbx")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn private_windows_lose_their_titles() {
        for (process, title) in [
            ("firefox", "Clinic — Mozilla Firefox Private Browsing"),
            ("firefox-esr", "Clinic - Mozilla Firefox (Private Browsing)"),
            ("org.mozilla.firefox", "Klinik — Mozilla Firefox Privater Modus"),
            ("firefox.exe", "Клиника — Приватный просмотр Mozilla Firefox"),
            ("firefox", "Klinika — Súkromné prehliadanie Mozilla Firefoxu"),
            ("firefox", "Klinika — Mozilla Firefox — tryb prywatny"),
            ("Firefox", "Clinic — Kundaha ñemi"),
            ("librewolf", "Klinikk — LibreWolf Privat nettlesing"),
            ("firefox.real", "Clinic — Tor Browser"),
            ("chromium", "Clinic - Chromium"),
            ("chrome.exe", "Clinic - Google Chrome"),
            (r"C:\Program Files\Google\Chrome\Application\CHROME.EXE", "Clinic"),
            ("Google Chrome", "Clinic"),
            ("google-chrome-stable", "Clinic"),
            ("com.brave.Browser", "Clinic"),
            ("Safari", "Clinic"),
            ("Arc", "Clinic"),
            ("msedge.exe", "Clinic - [InPrivate] - Microsoft\u{200b} Edge"),
            ("msedge.exe", "Clinic"),
            ("microsoft-edge", "Clinic"),
            ("", "Clinic - Google Chrome (Incognito)"),
            ("", "诊所 — Mozilla Firefox 隐私浏览"),
            ("", "Clinique — Navigation privée de Mozilla Firefox"),
            ("org.keepassxc.KeePassXC", "Bank"),
            ("1Password.exe", "Bank"),
            ("Keychain Access", "Bank"),
            ("Proton Pass", "Bank"),
            ("Safari浏览器", "诊所"),
            ("Passwörter", "Bank"),
            ("パスワード", "Bank"),
            ("Tor Browser", "Clinic"),
            ("AvastBrowser.exe", "Clinic"),
            ("360ChromeX.exe", "Clinic"),
            ("QQBrowser.exe", "Clinic"),
            ("360se.exe", "诊所 - 360安全浏览器"),
            ("newcomer", "Clinic - Newcomer Browser"),
            ("Keeper Password Manager", "Bank"),
            ("StickyPassword.exe", "Bank"),
            ("Newpass.exe", "Bank"),
            ("kpm.exe", "Bank - Kaspersky Password Manager"),
            ("newcomer", "Bank.kdbx"),
            ("mono", "Bank.kdbx - KeePass"),
        ] {
            assert!(title_is_private(process, title), "{process}: {title}");
        }
    }

    #[test]
    fn firefox_on_macos_shows_no_brand() {
        assert!(is_ordinary_firefox("std::fs - Rust", true));
        assert!(!is_ordinary_firefox("std::fs - Rust — Privat nettlesing", true));
        assert!(!is_ordinary_firefox("Opening results.pdf", false));
    }

    #[test]
    fn browsers_are_told_from_other_private_programs() {
        let programs = ["firefox-esr", "msedge.exe", "AvastBrowser.exe", "Bitwarden", "slack"];
        assert_eq!(programs.map(is_browser), [true, true, true, false, false]);
    }

    #[test]
    fn ordinary_windows_keep_theirs() {
        for (process, title) in [
            ("firefox", "std::fs - Rust — Mozilla Firefox"),
            ("firefox", "Private Browsing - Wikipedia — Mozilla Firefox"),
            ("firefox.exe", "Mozilla Firefox"),
            ("firefox-bin", "Docs — Firefox Developer Edition"),
            ("msedge.exe", "Docs - Work - Microsoft\u{200b} Edge"),
            ("code", "incognito.rs - chromium - Visual Studio Code"),
            ("xterm", "vim passwords.rs"),
            ("Code", "tabs.ts — browser"),
            ("xterm", "~/code/password manager"),
            ("MongoDBCompass.exe", "orders"),
            ("slack", "Which browser - Team - Slack"),
            ("zenity", "Question"),
            ("DB Browser for SQLite", "app.db"),
            ("", ""),
        ] {
            assert!(!title_is_private(process, title), "{process}: {title}");
        }
    }
}
