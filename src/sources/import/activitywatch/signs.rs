//! Tells active spans as `window_focus`, `heartbeat`, `away` and `back`, which our own rule adds up to the same time.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::export::{ExportedSpan, ExportedWindow};
use crate::event::{Event, Kind, details};
use crate::sources::window::{is_lock_screen, steady_title};

/// A sign counts for five minutes at most.
const HEARTBEAT_MS: i64 = 4 * 60_000;
/// ActivityWatch's polling leaves a short gap after most windows. Rather than write an `away` for each, we close
/// it by dating what follows earlier, up to a limit. Every window keeps its length.
const SHORT_GAP_MS: i64 = 5000;
const MAX_EARLY_MS: i64 = 15_000;

/// Follows one host's spans in time order.
pub struct Signs<'a> {
    machine: &'a str,
    /// The times of the `away` events that earlier imports wrote.
    earlier_ends: BTreeSet<i64>,
    here: Option<Sitting<'a>>,
    /// Whether there is an `away` for a `back` to answer.
    has_left: bool,
}

/// Unbroken presence.
struct Sitting<'a> {
    window: ExportedWindow<'a>,
    /// In the export's time.
    end: i64,
    /// How much earlier than in the export its latest window is dated.
    early: i64,
    last_sign: i64,
}

impl<'a> Signs<'a> {
    pub fn new(machine: &'a str, earlier_ends: BTreeSet<i64>) -> Self {
        Self { machine, earlier_ends, here: None, has_left: false }
    }

    pub fn add(&mut self, span: ExportedSpan, window: ExportedWindow<'a>) -> Vec<Event> {
        if is_lock_screen(window.app) {
            return Vec::from_iter(self.leave("locked"));
        }
        let mut events = Vec::new();
        let is_break = |here: &Sitting| span.start - here.end > SHORT_GAP_MS.min(MAX_EARLY_MS - here.early);
        if self.here.as_ref().is_some_and(is_break) {
            events.extend(self.leave("idle"));
        }
        let before = self.here.take();
        if before.is_none() && self.has_left {
            // A moment early, so that it sorts before the window.
            events.push(sign(Kind::Back, self.machine, span.start - 1, window));
        }
        let early = before.as_ref().map_or(0, |before| before.early + span.start - before.end);
        let dated = span.start - early..span.end - early;
        let mut last_sign = dated.start;
        match before.filter(|before| is_same(before.window, window)) {
            Some(before) => last_sign = before.last_sign,
            None => events.push(sign(Kind::WindowFocus, self.machine, dated.start, window)),
        }
        // Where an earlier export ended, it left an `away`, though the work went on.
        let mut beats: Vec<i64> = self.earlier_ends.range(dated.clone()).map(|end| end + 1).collect();
        while last_sign + HEARTBEAT_MS < dated.end {
            last_sign += HEARTBEAT_MS;
            beats.push(last_sign);
        }
        beats.sort_unstable();
        beats.retain(|&time| time < dated.end);
        events.extend(beats.into_iter().map(|time| sign(Kind::Heartbeat, self.machine, time, window)));
        self.here = Some(Sitting { window, end: span.end, early, last_sign });
        events
    }

    pub fn leave(&mut self, reason: &str) -> Option<Event> {
        let ended = self.here.take()?;
        self.has_left = true;
        let away = event(Kind::Away, self.machine, ended.end - ended.early);
        let noticed = Some(away.time().into());
        Some(away.with_details(&details::Away { reason: Some(reason.to_owned()), noticed }))
    }
}

/// A window that can be searched for, but makes no hours.
pub fn uncounted(machine: &str, span: ExportedSpan, window: ExportedWindow) -> Event {
    let mut focus = sign(Kind::WindowFocus, machine, span.start, window);
    // It must not be taken for the same window of a later export that does give hours.
    focus.id = Event::identified(Kind::WindowFocus, focus.time(), &[&focus.id]).id;
    focus.edit_details(|window: &mut details::Window| window.uncounted = Some(true));
    focus
}

pub fn is_imported(stored: &Event) -> bool {
    stored.id == event(stored.kind(), &stored.machine, stored.millis()).id
}

pub fn is_same(a: ExportedWindow, b: ExportedWindow) -> bool {
    a.app == b.app && (a.title == b.title || steady_title(a.title) == steady_title(b.title))
}

fn sign(kind: Kind, machine: &str, time: i64, window: ExportedWindow) -> Event {
    let given = |text: &str| Some(text.to_owned()).filter(|text| !text.is_empty());
    let details = details::Window { process: given(window.app), ..details::Window::default() };
    let mut sign = event(kind, machine, time).with_details(&details);
    if kind == Kind::WindowFocus {
        sign.text = given(window.title);
    }
    sign
}

fn event(kind: Kind, machine: &str, millis: i64) -> Event {
    let time = Timestamp::from_millisecond(millis).unwrap_or_default();
    let event = Event::identified(kind, time, &["activitywatch", machine, &millis.to_string()]);
    Event { machine: machine.to_owned(), ..event }
}
