//! Confirms the titles of Chromium-family windows by the browser's own history.
//!
//! These browsers title a private window like any other, but write no history for it. So a window is first
//! recorded without its title, which waits here in memory. If the history has it, usually ten seconds later, the
//! event is sent again as confirmed.

mod profiles;
#[cfg(test)]
mod tests;
mod title;

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use self::profiles::PageVisit;
use self::title::PageTitle;
use super::desktop::FrontWindow;
use super::steady_title;
use crate::event::{Event, Kind, details};
use crate::privacy::windows::title_is_private;
use crate::sources::Health;

/// An older visit confirms nothing: a page that was once opened normally may now be open in private.
const RECENT: SignedDuration = SignedDuration::from_hours(1);
/// A visit is noted before the page has its title, give or take the clocks of two programs.
const SLACK: SignedDuration = SignedDuration::from_secs(2);
/// The browser saves its history every ten seconds. What is not there after this long will not come.
const PATIENCE: SignedDuration = SignedDuration::from_secs(40);
const READ_EVERY: SignedDuration = SignedDuration::from_secs(3);
/// A tab that stays open makes no new visits, so it stays confirmed until it has not been in front for this long.
const REMEMBER_FOR: SignedDuration = SignedDuration::from_hours(24);
const MAX_TITLES: usize = 1000;

pub struct BrowserTitles {
    waiting: Vec<Unconfirmed>,
    /// When each confirmed page was last in front, by the browser's process id and the page's title.
    confirmed: HashMap<(Option<u32>, String), Timestamp>,
    last_read: Timestamp,
    pub health: Health,
}

struct Unconfirmed {
    event: Event,
    pid: Option<u32>,
    readings: Vec<PageTitle>,
}

impl Default for BrowserTitles {
    fn default() -> Self {
        Self {
            waiting: Vec::new(),
            confirmed: HashMap::new(),
            last_read: Timestamp::UNIX_EPOCH,
            health: Health::ok("the history is read when a Chromium-family browser is in front"),
        }
    }
}

impl BrowserTitles {
    /// Takes the events of one look, and returns them with those that can be confirmed now.
    pub fn confirm(
        &mut self,
        mut events: Vec<Event>,
        front: Option<&FrontWindow>,
        now: Timestamp,
    ) -> Vec<Event> {
        self.waiting.retain(|page| now.duration_since(page.event.time()).abs() < RECENT);
        self.confirmed.retain(|_, seen| now.duration_since(*seen) < REMEMBER_FOR);
        let waited_before = self.waiting.len();
        if waited_before < MAX_TITLES {
            self.waiting.extend(events.iter().filter_map(Unconfirmed::of));
        }

        let has_news = self.waiting.len() > waited_before;
        let is_due = has_news || now.duration_since(self.last_read).abs() >= READ_EVERY;
        let Some(front) = front.filter(|front| is_due && self.waits_for(front)) else { return events };
        let browsers = profiles::browsers_called(front.process.as_deref().unwrap_or_default());
        for confirmed in self.check_against(front, &profiles::histories(&browsers, front.pid), now) {
            match events.iter_mut().find(|event| event.id == confirmed.id) {
                Some(unsent) => *unsent = confirmed,
                None => events.push(confirmed),
            }
        }
        events
    }

    /// When the history should be read again, if at all.
    pub fn next_look(&self, front: Option<&FrontWindow>) -> Option<Duration> {
        front.is_some_and(|front| self.waits_for(front)).then_some(READ_EVERY.unsigned_abs())
    }

    fn waits_for(&self, front: &FrontWindow) -> bool {
        self.waiting.iter().any(|page| page.is_of(front))
    }

    /// Confirms what it can of the front browser's titles, and gives up on those that have waited long enough.
    fn check_against(&mut self, front: &FrontWindow, histories: &[PathBuf], now: Timestamp) -> Vec<Event> {
        let earliest = self.waiting.iter().map(|page| page.event.time()).fold(now, Timestamp::min);
        let (visits, is_complete) = self.read(histories, earliest - RECENT);
        self.last_read = now;
        let mut events = Vec::new();
        for page in std::mem::take(&mut self.waiting) {
            if !page.is_of(front) {
                self.waiting.push(page);
                continue;
            }
            let focused = page.event.time();
            let is_confirmed = |reading: &&PageTitle| {
                let is_recent =
                    |visit: &&PageVisit| (focused - RECENT..=focused + SLACK).contains(&visit.time);
                self.confirmed.contains_key(&(page.pid, reading.page.clone()))
                    || visits.iter().filter(is_recent).any(|visit| visit.title == reading.page)
            };
            if let Some(reading) = page.readings.iter().find(is_confirmed) {
                if self.confirmed.len() >= MAX_TITLES {
                    self.confirmed.clear();
                }
                self.confirmed.insert((page.pid, reading.page.clone()), focused);
                let mut event = page.event.with_text(&reading.kept);
                event.edit_details(|window: &mut details::Window| window.confirmed = Some(true));
                events.push(event);
            } else if !is_complete || now.duration_since(focused) < PATIENCE {
                self.waiting.push(page);
            }
        }
        events
    }

    /// The visits of all profiles with their titles made steady, and whether none was being written.
    fn read(&mut self, histories: &[PathBuf], since: Timestamp) -> (Vec<PageVisit>, bool) {
        let mut visits = Vec::new();
        let mut is_complete = true;
        self.health = Self::default().health;
        if histories.is_empty() {
            self.health =
                Health::failing("found no history of the browser in front, so its titles are not kept");
        }
        for file in histories {
            match profiles::visits_since(file, since) {
                Ok(Some(found)) => visits.extend(found),
                Ok(None) => {
                    is_complete = false;
                    self.health = Health::ok("the browser's history is being written, so titles wait");
                }
                Err(error) => self.health = Health::failing(format!("{error:#}; its titles are not kept")),
            }
        }
        for visit in &mut visits {
            visit.title = steady_title(&visit.title);
        }
        (visits, is_complete)
    }
}

impl Unconfirmed {
    /// `None` unless the event is a Chromium-family window whose title would be dropped.
    fn of(event: &Event) -> Option<Self> {
        let title = event.text.as_deref()?;
        let process = event.process()?;
        let browsers = profiles::browsers_called(process);
        if event.kind() != Kind::WindowFocus || browsers.is_empty() || !title_is_private(process, title) {
            return None;
        }
        let pid = event.details::<details::Window>().pid;
        Some(Self { event: event.clone(), pid, readings: title::readings(title, &browsers) })
    }

    fn is_of(&self, window: &FrontWindow) -> bool {
        self.event.process() == window.process.as_deref() && self.pid == window.pid
    }
}
