//! Confirming titles by a history file that the tests write.

use super::*;

struct Browser {
    pages: BrowserTitles,
    window: FrontWindow,
    history: PathBuf,
    _folder: tempfile::TempDir,
}

fn at(minute: i64, second: i64) -> Timestamp {
    Timestamp::from_second(1_800_000_000 + 60 * minute + second).unwrap()
}

impl Browser {
    fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("Profile 1 #é?%").tempdir();
        // Windows allows no question mark in a name.
        let folder = folder.or_else(|_| tempfile::tempdir()).unwrap();
        let history = folder.path().join("History");
        let tables =
            "CREATE TABLE urls (id INTEGER PRIMARY KEY, title); CREATE TABLE visits (url, visit_time)";
        rusqlite::Connection::open(&history).unwrap().execute_batch(tables).unwrap();
        let window = FrontWindow { process: Some("chromium".into()), ..FrontWindow::default() };
        Self { pages: BrowserTitles::default(), window, history, _folder: folder }
    }

    fn save_visit(&self, title: &str, time: Timestamp) {
        let database = rusqlite::Connection::open(&self.history).unwrap();
        database.execute("INSERT INTO urls (title) VALUES (?1)", [title]).unwrap();
        let since_1601 = (time.as_second() + 11_644_473_600) * 1_000_000;
        database.execute("INSERT INTO visits VALUES (last_insert_rowid(), ?1)", [since_1601]).unwrap();
    }

    fn focus(&mut self, page: &str, time: Timestamp) {
        let details = details::Window { process: self.window.process.clone(), ..Default::default() };
        let event = Event::new(Kind::WindowFocus).at(time).with_text(format!("{page} - Chromium"));
        self.pages.waiting.extend(Unconfirmed::of(&event.with_details(&details)));
    }

    fn confirmed(&mut self, now: Timestamp) -> Vec<(String, Timestamp)> {
        let events = self.pages.check_against(&self.window, std::slice::from_ref(&self.history), now);
        events.into_iter().map(|event| (event.text.clone().unwrap(), event.time())).collect()
    }
}

#[test]
fn a_title_waits_for_its_visit_and_keeps_the_time_of_its_focus() {
    let mut browser = Browser::new();
    browser.focus("Docs", at(0, 1));
    browser.focus("Clinic", at(0, 5));
    assert_eq!(browser.confirmed(at(0, 5)), []);
    browser.save_visit("Docs", at(0, 0));
    assert_eq!(browser.confirmed(at(0, 11)), [("Docs - Chromium".to_owned(), at(0, 1))]);
    assert_eq!(browser.confirmed(at(1, 0)), []);
    assert_eq!(browser.pages.next_look(Some(&browser.window)), None, "the private title is given up");
}

#[test]
fn only_a_recent_visit_or_a_tab_that_stayed_open_confirms() {
    let mut browser = Browser::new();
    for (page, minute) in [("Old", -90), ("Pinned", -1), ("Later", 1)] {
        browser.save_visit(page, at(minute, 0));
        browser.focus(page, at(0, 0));
    }
    assert_eq!(browser.confirmed(at(2, 0)), [("Pinned - Chromium".to_owned(), at(0, 0))]);
    browser.focus("Pinned", at(300, 0));
    assert_eq!(browser.confirmed(at(300, 0)), [("Pinned - Chromium".to_owned(), at(300, 0))]);
}

#[test]
fn a_history_that_cannot_be_read_confirms_nothing_and_says_why() {
    let mut browser = Browser::new();
    std::fs::write(&browser.history, "no database, though long enough to be taken for one").unwrap();
    browser.focus("Docs", at(0, 0));
    assert_eq!(browser.confirmed(at(0, 1)), []);
    assert_eq!(browser.pages.health.state, crate::sources::SourceState::Failing);
    assert!(browser.pages.health.detail.contains("not a database"), "{:?}", browser.pages.health);
}

#[test]
fn reading_a_history_needs_no_lock_and_leaves_no_file() {
    for journal in ["truncate", "wal"] {
        let mut browser = Browser::new();
        browser.save_visit("Docs", at(0, 0));
        let database = rusqlite::Connection::open(&browser.history).unwrap();
        database.pragma_update(None, "locking_mode", "exclusive").unwrap();
        database.pragma_update(None, "journal_mode", journal).unwrap();
        database.execute_batch("BEGIN EXCLUSIVE").unwrap();
        let folder = browser.history.parent().unwrap().to_owned();
        let stamps =
            || Vec::from_iter(crate::fs::children(&folder).iter().map(|it| crate::fs::Stamp::of(it)));
        let before = stamps();
        browser.focus("Docs", at(0, 1));
        assert_eq!(browser.confirmed(at(0, 2)).len(), 1);
        assert_eq!(stamps(), before);
    }
}
