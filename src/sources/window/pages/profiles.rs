//! Where the Chromium family keeps its histories, and the titles of recent visits in them. No address is selected, and
//! nothing is written.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::Timestamp;
use rusqlite::{Connection, OpenFlags};

use crate::fs::{Stamp, children};
use crate::paths::{self, Base};

const HISTORY: &str = "History";

/// Chromium counts microseconds from 1601.
const MICROS_BEFORE_1970: i64 = 11_644_473_600_000_000;
/// The daemon is to stay small, and the query reads each page of the file about once.
const CACHE_PAGES: i64 = 16;
const QUERY: &str = "SELECT urls.title, visits.visit_time FROM visits JOIN urls ON urls.id = visits.url
                     WHERE visits.visit_time >= ?1 AND urls.title <> ''";

pub struct ChromiumBrowser {
    /// A word of its process's name and of its windows' titles, on every system.
    pub word: &'static str,
    /// Below `~/.config`; `%LOCALAPPDATA%`; `~/Library/Application Support`. Beta and other channels add to the name.
    folders: [&'static str; 3],
    snap: &'static str,
    flatpak: &'static str,
}

static BROWSERS: [ChromiumBrowser; 5] = [
    ChromiumBrowser {
        word: "edge",
        folders: ["microsoft-edge", "Microsoft/Edge", "Microsoft Edge"],
        snap: "microsoft-edge",
        flatpak: "com.microsoft.Edge",
    },
    ChromiumBrowser {
        word: "brave",
        folders: ["BraveSoftware/Brave-Browser"; 3],
        snap: "brave",
        flatpak: "com.brave.Browser",
    },
    ChromiumBrowser {
        word: "vivaldi",
        folders: ["vivaldi", "Vivaldi", "Vivaldi"],
        snap: "vivaldi",
        flatpak: "com.vivaldi.Vivaldi",
    },
    ChromiumBrowser {
        word: "chromium",
        folders: ["chromium", "Chromium", "Chromium"],
        snap: "chromium",
        flatpak: "org.chromium.Chromium",
    },
    ChromiumBrowser {
        word: "chrome",
        folders: ["google-chrome", "Google/Chrome", "Google/Chrome"],
        snap: "google-chrome",
        flatpak: "com.google.Chrome",
    },
];

/// The browsers that a process may be. Chromium's program is often called `chrome` too.
pub fn browsers_called(process: &str) -> Vec<&'static ChromiumBrowser> {
    let name = process.to_lowercase().replace("msedge", "edge").replace("chrome", "chrome chromium");
    let words: Vec<&str> = name.split(|c: char| !c.is_alphanumeric()).collect();
    BROWSERS.iter().filter(|browser| words.contains(&browser.word)).collect()
}

/// The history files of every profile that may be behind a window.
pub fn histories(browsers: &[&ChromiumBrowser], pid: Option<u32>) -> Vec<PathBuf> {
    // Only what the process has open tells of a profile that was put elsewhere with `--user-data-dir`.
    let mut files = pid.map(opened_by).unwrap_or_default();
    let usual = browsers.iter().flat_map(|browser| browser.data_folders());
    files.extend(usual.flat_map(|folder| children(&folder)).map(|profile| profile.join(HISTORY)));
    files.retain(|file| file.is_file());
    files.sort();
    files.dedup();
    files
}

impl ChromiumBrowser {
    fn data_folders(&self) -> Vec<PathBuf> {
        let Some(home) = paths::home() else { return Vec::new() };
        let [linux, windows, macos] = self.folders;
        let below =
            |base: Base, folder| base.join(folder).map(|stable| channels(&stable)).unwrap_or_default();
        if cfg!(windows) {
            let local = Base::Variable("LOCALAPPDATA", "AppData/Local");
            return below(local, windows).iter().map(|folder| folder.join("User Data")).collect();
        }
        if cfg!(target_os = "macos") {
            return below(Base::Application, macos);
        }
        let snap = home.join("snap").join(self.snap);
        let bases = [
            snap.join("common"),
            snap.join("common/.config"),
            snap.join("current/.config"),
            home.join(".var/app").join(self.flatpak).join("config"),
        ];
        let packaged = bases.iter().flat_map(|base| channels(&base.join(linux)));
        packaged.chain(below(Base::XDG, linux)).collect()
    }
}

/// The folder of the stable release, and those beside it such as `google-chrome-beta`.
fn channels(stable: &Path) -> Vec<PathBuf> {
    let mut folders = stable.parent().map(children).unwrap_or_default();
    folders.retain(|folder| paths::name(folder).starts_with(&*paths::name(stable)));
    folders
}

/// Nothing on a system without Linux's `/proc`.
fn opened_by(pid: u32) -> Vec<PathBuf> {
    let descriptors = children(Path::new(&format!("/proc/{pid}/fd")));
    let files = descriptors.iter().filter_map(|descriptor| descriptor.read_link().ok());
    files.filter(|file| file.ends_with(HISTORY)).collect()
}

pub struct PageVisit {
    pub title: String,
    pub time: Timestamp,
}

/// `None` while the history is being written, which passes by itself.
pub fn visits_since(file: &Path, since: Timestamp) -> Result<Option<Vec<PageVisit>>> {
    let before = Stamp::of(file);
    let visits = select(file, since).with_context(|| format!("cannot read {}", paths::display(file)));
    // We read without the browser's lock, so what we read during a write may be half of each version.
    if Stamp::of(file) == before { visits.map(Some) } else { Ok(None) }
}

fn select(file: &Path, since: Timestamp) -> rusqlite::Result<Vec<PageVisit>> {
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let database = Connection::open_with_flags(immutable_uri(file), flags)?;
    database.pragma_update(None, "cache_size", CACHE_PAGES)?;
    let mut query = database.prepare(QUERY)?;
    let rows = query.query_map([since.as_microsecond() + MICROS_BEFORE_1970], |row| {
        let micros = row.get::<_, i64>(1)? - MICROS_BEFORE_1970;
        Ok(PageVisit {
            title: String::from_utf8_lossy(row.get_ref(0)?.as_bytes().unwrap_or_default()).into_owned(),
            time: Timestamp::from_microsecond(micros).unwrap_or(Timestamp::MAX),
        })
    })?;
    rows.collect()
}

/// The browser holds an exclusive lock for as long as it runs, which only `immutable` gets past.
fn immutable_uri(file: &Path) -> String {
    let escaped: String = form_urlencoded::byte_serialize(file.as_os_str().as_encoded_bytes()).collect();
    format!("file:{}?immutable=1", escaped.replace('+', "%20"))
}
