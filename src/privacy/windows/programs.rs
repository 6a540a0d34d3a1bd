//! Which programs are browsers or password managers.
//!
//! No list names them all, so three rules come first: what a name says, how a title is signed, and what the system
//! lists as a browser. The lists hold only the names that say nothing.

use super::{installed, last_part};
use crate::command_line::program_name;
use crate::project::is_workbench;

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

/// What decides whether a program's titles are kept.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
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
pub struct Name(String);

impl Name {
    pub fn of(process: &str) -> Self {
        Self(program_name(process))
    }

    pub fn role(&self) -> Role {
        if self.is_password_manager() {
            Role::PasswordManager
        } else if self.has_word(&["msedge", "edgemac"])
            || (self.has_word(&["microsoft"]) && self.has_word(&["edge"]))
        {
            Role::Edge
        } else if let Some((_, family)) = FIREFOXES.iter().find(|(word, _)| self.has_word(&[word])) {
            Role::Firefox(family)
        } else if self.is_browser() {
            Role::UnmarkedBrowser
        } else {
            Role::Other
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
pub fn signs_as_private(title: &str) -> bool {
    let signature = last_part(title).to_lowercase();
    let follows_a_page = last_part(title) != title;
    (follows_a_page && BROWSER_STEMS.iter().any(|stem| signature.ends_with(stem)))
        || signature.ends_with("password manager")
        || title.contains(".kdbx")
}
