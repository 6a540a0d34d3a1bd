//! Makes changes fit to be written: without what is excluded, with their project, masked and bounded.

use jiff::{SignedDuration, Timestamp};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Recorder, limits};
use crate::event::details::Window;
use crate::event::{Act, Change, Event, Kind, Revision, Step};
use crate::privacy::{Privacy, Verdict, secrets};
use crate::project::{Sites, stand_in};
use crate::store::forgotten::WasForgotten;

/// A hook tells of a command or turn this soon after it, so the branch that is checked out is still its branch.
const JUST_NOW: SignedDuration = SignedDuration::from_mins(1);
/// An import's batches have this many events. A hook's do not, nor do the daemon's but for a first sight of many commits.
const WORTH_THREADS: usize = 1000;

/// A change, and what [`Recorder::screen`] made of it, if it is a turn and an import's thread has seen to that.
pub struct Offer(Change, Option<(Verdict, SeenSteps)>);

impl From<Change> for Offer {
    fn from(change: Change) -> Self {
        Self(change, None)
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum Mode {
    New,
    Begun,
    Seen,
    /// The event has the id and time of a stored one, and only what is to change.
    Revise,
    /// The event is a turn as a sighting has it.
    Turn,
}

/// What goes with a turn's event from a `Sighting` to the disk. The fields mean what they do there.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct SeenSteps {
    pub steps: Vec<Step>,
    pub previous: Option<String>,
    #[serde(default)]
    pub interjects: bool,
    pub near: Vec<Timestamp>,
    pub is_delegated: bool,
    /// The time of a list, and the hash of each text that it repeats, as that is kept.
    #[serde(default)]
    pub repeated_todos: Vec<(Timestamp, u64)>,
    /// How the turn ended, if that was at a time which must not be recorded.
    pub hidden_end: Option<Act>,
    /// Where `steps` have a gap: the time before which nothing is missing, if that is known.
    #[serde(skip)]
    pub whole_until: Option<Timestamp>,
}

/// A [`Change`] that may reach the disk.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct PreparedChange {
    pub mode: Mode,
    pub event: Event,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seen: Option<SeenSteps>,
}

impl PreparedChange {
    pub fn of(mode: Mode, event: Event) -> Self {
        Self { mode, event, seen: None }
    }

    fn clean(&mut self, privacy: &Privacy) {
        privacy.exclusions.blank_hidden_details(&mut self.event);
        if self.mode != Mode::Revise && !self.event.is_manual() {
            self.event.drop_null_details();
        }
        // Masking comes first: cut short, a secret might no longer be recognised.
        // A request has been masked already, and cut to a limit of its own.
        let request = self.event.text.take_if(|_| self.mode == Mode::Turn);
        privacy.scrub(&mut self.event);
        limits::bound(&mut self.event);
        self.event.text = request.or(self.event.text.take());
    }
}

/// Changes that have been through [`Recorder::prepare`].
#[derive(Default)]
pub struct Prepared {
    pub(super) entries: Vec<PreparedChange>,
}

impl Prepared {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The first event, as it will be stored.
    pub fn first(&self) -> Option<&Event> {
        self.entries.first().map(|entry| &entry.event)
    }

    /// Takes in as many of `later` as fit in `capacity`, and returns how many did not.
    pub fn extend(&mut self, later: Self, capacity: usize) -> usize {
        let room = capacity.saturating_sub(self.len());
        let left_out = later.len().saturating_sub(room);
        self.entries.extend(later.entries.into_iter().take(room));
        left_out
    }
}

impl Recorder {
    /// The first half of [`Self::submit`], for a caller that keeps a backlog.
    pub fn prepare(&mut self, changes: Vec<Change>) -> Prepared {
        self.prepare_offers(changes.into_iter().map(Offer::from).collect())
    }

    pub(super) fn screen_turns(&mut self, changes: Vec<Change>) -> Vec<Offer> {
        self.gate.refresh();
        self.projects.refresh();
        let mut sites = Sites::default();
        let offer = |change| match change {
            Change::Turn(mut sighting) => {
                let screened = self.screen(&mut sighting, &mut sites);
                Offer(Change::Turn(sighting), Some(screened))
            }
            change => change.into(),
        };
        changes.into_iter().map(offer).collect()
    }

    pub(super) fn prepare_offers(&mut self, offers: Vec<Offer>) -> Prepared {
        self.gate.refresh();
        self.projects.refresh();
        let mut sites = Sites::default();
        let mut entries = Vec::with_capacity(offers.len());
        for Offer(change, screened) in offers {
            let (mode, events) = match change {
                Change::New(event) if self.gate.is_silenced(&event) => continue,
                Change::New(event) => (Mode::New, self.place(event, Mode::New)),
                Change::Begun(event) => (Mode::Begun, self.place(event, Mode::Begun)),
                Change::Seen(event) => (Mode::Seen, self.place(event, Mode::Seen)),
                Change::Revise(revision) => (Mode::Revise, Vec::from_iter(self.place_revision(revision))),
                Change::Turn(mut sighting) => {
                    let screened = screened.unwrap_or_else(|| self.screen(&mut sighting, &mut sites));
                    entries.extend(self.prepare_sighting(*sighting, screened));
                    continue;
                }
            };
            entries.extend(events.into_iter().map(|event| PreparedChange::of(mode, event)));
        }
        entries.iter_mut().for_each(|entry| self.projects.name_repository(&mut entry.event));
        let clean = |entry: &mut PreparedChange| entry.clean(&self.gate.privacy);
        if entries.len() < WORTH_THREADS {
            entries.iter_mut().for_each(clean);
        } else {
            entries.par_iter_mut().for_each(clean);
        }
        Prepared { entries }
    }

    /// The event or what stands in for it, with its project, and the project switch that it brings about.
    pub(super) fn place(&mut self, mut event: Event, mode: Mode) -> Vec<Event> {
        if event.machine.is_empty() {
            event.machine.clone_from(&self.machine);
        }
        let Some(mut event) = self.without_hidden(event) else { return Vec::new() };
        let is_now = mode == Mode::New;
        let is_just_now =
            event.kind().comes_by_hook() && Timestamp::now().duration_since(event.time()) < JUST_NOW;
        self.projects.classify(&mut event, is_now || is_just_now);
        if mode == Mode::Seen && event.kind() == Kind::Command {
            let line = event.text();
            if self.was_forgotten_in_other_words(&event, line, |it, text| it.text = Some(text)) {
                return Vec::new();
            }
        }
        let switch = self.foreground.classify(&mut self.projects, &mut event, is_now);
        [event].into_iter().chain(switch).collect()
    }

    /// Whether an event was forgotten under other rules of masking than today's. `text` is not masked yet, and
    /// `reword` makes the event what an earlier version would have stored, had it masked that text in a given way.
    pub(super) fn was_forgotten_in_other_words(
        &mut self,
        event: &Event,
        text: &str,
        reword: impl Fn(&mut Event, String),
    ) -> bool {
        if !self.gate.forgotten.may_know_text_of(event) {
            return false;
        }
        // A query may have been confined to a project.
        let mut earlier = event.clone();
        self.projects.classify(&mut earlier, false);
        let labels = self.projects.earlier_labels(&earlier);
        secrets::other_maskings(&self.gate.privacy.veil(text)).into_iter().any(|masked| {
            reword(&mut earlier, masked);
            self.gate.was_forgotten(&earlier, &labels) == WasForgotten::Yes
        })
    }

    fn without_hidden(&mut self, mut event: Event) -> Option<Event> {
        let privacy = &self.gate.privacy;
        let is_window = event.kind() == Kind::WindowFocus;
        match privacy.exclusions.judge(&event) {
            Verdict::Keep => {}
            Verdict::HiddenText if is_window => event.text = None,
            Verdict::HiddenText => return None,
            Verdict::HiddenPlace if is_window => {
                // Time in a hidden window must not count toward the window before it.
                self.foreground.clear();
                let counting = event.details::<Window>().only_counting();
                let bare = Event::new(Kind::Heartbeat).with_details(&counting);
                event = Event { id: event.id, machine: event.machine, timestamp: event.timestamp, ..bare };
            }
            Verdict::HiddenPlace => return self.stand_in_for(event),
        }
        if event.process().is_some_and(|process| privacy.exclusions.hides_process(process)) {
            event.patch_metadata(&serde_json::json!({"process": null}));
        }
        privacy.strip_private_window(&mut event);
        Some(event)
    }

    /// What stays of excluded work, so that its time does not pass to the project before it.
    pub(super) fn stand_in_for(&self, mut event: Event) -> Option<Event> {
        if event.machine.is_empty() {
            event.machine.clone_from(&self.machine);
        }
        if self.gate.was_silenced(&event) { None } else { stand_in(&event) }
    }

    fn place_revision(&mut self, revision: Revision) -> Option<Event> {
        let mut event = Event {
            id: revision.id,
            metadata: Value::Object(revision.details),
            ..Event::new(Kind::Unknown).at(revision.time)
        };
        if self.gate.is_paused()
            || self.gate.is_stopped()
            || self.gate.privacy.exclusions.judge(&event) != Verdict::Keep
        {
            return None;
        }
        self.projects.classify(&mut event, true);
        Some(event)
    }
}
