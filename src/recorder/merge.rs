//! Turns prepared changes into lines to append, by comparing them with what is stored, here or on another machine.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use jiff::civil::Date;

use super::limits;
use super::prepare::{Mode, PreparedChange};
use super::turns::Ledger;
use crate::event::details::GitCommit;
use crate::event::{Event, Kind, Line};
use crate::privacy::secrets::may_be_one_text;
use crate::privacy::{Gate, Privacy};
use crate::store::forgotten::{commit_key, days_near};
use crate::store::{self, Store};

#[derive(Default)]
pub(super) struct Merged {
    /// New events, and new versions of stored ones.
    pub lines: Vec<Line>,
    /// The gap that stands for something excluded does not count.
    pub new_events: usize,
    /// Those of them that are agents' commands.
    pub new_commands: usize,
    /// Whether a stored turn or commit was denied what it lacks.
    pub left_unfilled: bool,
}

/// The latest version of an event that a change may be about.
struct Known {
    event: Event,
    /// Another machine's events are read-only.
    is_own: bool,
    /// Its place among the lines to append, once it has one.
    line: Option<usize>,
}

#[derive(Default)]
struct Merger {
    known: HashMap<String, Known>,
    /// By likeness: the stored events that a sighting under another id may still turn out to be, by time.
    unclaimed: HashMap<u64, BTreeSet<(i64, String)>>,
    /// The id under which each sighting turned out to be stored.
    stored_as: HashMap<String, String>,
    /// The ids that `set_apart` has given, by those that the commits came with.
    set_apart: HashMap<String, String>,
    merged: Merged,
}

pub(super) fn with_stored(store: &Store, gate: &Gate, entries: &[PreparedChange]) -> Result<Merged> {
    let unknown_words_until = LazyCell::new(|| gate.forgotten.unknown_words_until());
    let ledger = Ledger::of(store, entries)?;
    let mut left_unfilled = ledger.left_unfilled;
    let mut update = |stored: &mut Event, mode: Mode, event: &Event| {
        let has_body = |commit: &Event| commit.details::<GitCommit>().body.is_some();
        let had_body = has_body(stored);
        match mode {
            Mode::Revise => revise(stored, event, &gate.privacy),
            _ => stored.absorb(event.clone()),
        }
        // A rebase tells of the body that an earlier version did not keep, as an import does.
        if !had_body && has_body(stored) && unknown_words_until.is_some_and(|until| stored.time() <= until) {
            stored.edit_details(|commit: &mut GitCommit| commit.body = None);
            left_unfilled = true;
        }
    };
    let others = entries.iter().filter(|entry| entry.mode != Mode::Turn);
    let entries: Vec<_> = others
        .filter_map(|entry| Some(PreparedChange::of(entry.mode, ledger.adopt(entry.event.clone())?)))
        .collect();
    let mut merger = Merger::default();
    (merger.merged.lines, merger.merged.new_events) = ledger.into_lines();
    merger.read_stored(store, &entries)?;
    for PreparedChange { mode, mut event, .. } in entries {
        merger.set_apart(mode, &mut event);
        match (mode, merger.stored_id(mode, &event)) {
            (Mode::New, _) | (Mode::Begun | Mode::Seen, None) => merger.add(&event),
            (Mode::Seen | Mode::Revise, Some(id)) => {
                merger.change(&id, |stored| update(stored, mode, &event))
            }
            (Mode::Begun, Some(_)) | (Mode::Revise, None) | (Mode::Turn, _) => {}
        }
    }
    Ok(Merged { left_unfilled, ..merger.merged })
}

/// Several of an agent's commands may end in one moment. Versions differ in what they keep of a here-document.
fn may_be_same(stored: &Event, seen: &Event) -> bool {
    let [ours, theirs] = [stored, seen].map(|it| it.text.as_deref().and_then(|text| text.lines().next()));
    seen.kind() != Kind::AgentCommand || may_be_one_text(ours.unwrap_or_default(), theirs.unwrap_or_default())
}

fn revise(stored: &mut Event, revision: &Event, privacy: &Privacy) {
    stored.patch_metadata(&revision.metadata);

    // Only now is the folder known from which the revision's relative paths start.
    privacy.exclusions.blank_hidden_details(stored);
    stored.drop_null_details();
    limits::bound(stored);
}

impl Merger {
    fn read_stored(&mut self, store: &Store, entries: &[PreparedChange]) -> Result<()> {
        // For each day, the texts of which every line worth parsing holds one.
        let mut needles = BTreeMap::<Date, BTreeSet<&str>>::new();
        for PreparedChange { mode, event, .. } in entries.iter().filter(|entry| entry.mode != Mode::New) {
            let needle = if *mode == Mode::Revise { &event.id } else { &event.type_name };
            for day in days_near(event) {
                needles.entry(day).or_default().insert(needle);
            }
        }
        let named: HashSet<_> = entries.iter().map(|entry| entry.event.id.as_str()).collect();
        for (day, needles) in needles {
            let needles = Vec::from_iter(needles);
            // Our folder is read last, so that our copy of an event replaces another machine's.
            for (place, folder) in store.folders().iter().enumerate().rev() {
                store::events_holding(folder, day, &needles, |event| {
                    if !named.contains(event.id.as_str()) {
                        let Some(likeness) = event.likeness() else { return };
                        for key in [likeness.key].into_iter().chain(commit_key(&event)) {
                            self.unclaimed.entry(key).or_default().insert((event.millis(), event.id.clone()));
                        }
                    }
                    let id = event.id.clone();
                    self.known.insert(id, Known { event, is_own: place == 0, line: None });
                })?;
            }
        }
        Ok(())
    }

    /// Projects that began from one starter share their first commit, so two commits with one subject and one second
    /// come with one id. The second gets an id of its own, and so does the revision that follows it.
    fn set_apart(&mut self, mode: Mode, event: &mut Event) {
        if mode == Mode::Seen && event.kind() == Kind::GitCommit {
            let head = |commit: &Event| commit.details::<GitCommit>().head;
            let is_another = |Known { event: stored, is_own, .. }: &Known| {
                *is_own
                    && stored.project != event.project
                    && stored.path != event.path
                    && head(stored) != head(event)
            };
            self.set_apart.remove(&event.id);
            if self.known.get(&event.id).is_some_and(is_another) {
                let parts = [&event.id, event.project.as_deref().unwrap_or_default()];
                let own_id = Event::identified(Kind::GitCommit, event.time(), &parts).id;
                self.set_apart.insert(event.id.clone(), own_id);
            }
        }
        if let Some(own_id) = self.set_apart.get(&event.id) {
            event.id.clone_from(own_id);
        }
    }

    fn stored_id(&mut self, mode: Mode, event: &Event) -> Option<String> {
        if self.known.contains_key(&event.id) {
            return Some(event.id.clone());
        }
        if mode == Mode::Seen && !self.stored_as.contains_key(&event.id) {
            let lookalike = self.claim_lookalike(event)?;
            self.stored_as.insert(event.id.clone(), lookalike);
        }
        self.stored_as.get(&event.id).cloned()
    }

    /// Each stored event accounts for one sighting only: a command that really ran twice stays twice.
    fn claim_lookalike(&mut self, seen: &Event) -> Option<String> {
        let likeness = seen.likeness()?;
        let mut keys = [likeness.key].into_iter().chain(commit_key(seen));
        let key = keys.find(|key| self.unclaimed.contains_key(key))?;
        let candidates = self.unclaimed.get_mut(&key)?;
        let (time, slack) = (seen.millis(), likeness.tolerance_ms);
        let near = candidates.range((time - slack, String::new())..(time + slack + 1, String::new()));
        let alike = near.filter(|(_, id)| may_be_same(&self.known[id].event, seen));
        let nearest = alike.min_by_key(|(stored, id)| ((stored - time).abs(), id))?.clone();
        candidates.take(&nearest).map(|(_, id)| id)
    }

    fn add(&mut self, event: &Event) {
        let line = Some(self.merged.lines.len());
        self.merged.lines.push(Line::Event(event.clone()));
        self.merged.new_events += usize::from(event.kind() != Kind::Gap);
        self.merged.new_commands += usize::from(event.kind() == Kind::AgentCommand);
        self.known.insert(event.id.clone(), Known { event: event.clone(), is_own: true, line });
    }

    /// A change that alters nothing writes nothing, and several of one event make one line.
    fn change(&mut self, id: &str, edit: impl FnOnce(&mut Event)) {
        let Some(known) = self.known.get_mut(id).filter(|known| known.is_own) else { return };
        let before = known.event.clone();
        edit(&mut known.event);
        if known.event == before {
            return;
        }
        match known.line {
            Some(line) => self.merged.lines[line] = Line::Event(known.event.clone()),
            None => {
                known.line = Some(self.merged.lines.len());
                self.merged.lines.push(Line::Event(known.event.clone()));
            }
        }
    }
}
