//! Events that a person or an assistant writes on purpose: notes, and entries of time.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use jiff::{SignedDuration, Timestamp, ToSpan};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{Recorder, limits};
use crate::event::details::{Checkpoint, TimeEntry};
use crate::event::{Change, Event, Kind, Manual, Origin};
use crate::project::{Placement, is_path};
use crate::{paths, store};

const ENTRY: Kind = Kind::Manual(Manual::TimeEntry);
const TICK: SignedDuration = SignedDuration::from_millis(1);
const EXCLUDED: &str = "not recorded: the settings exclude this folder";

/// The arguments of `record_event`.
#[derive(Debug, Default, Deserialize)]
pub struct Note {
    #[serde(rename = "type")]
    pub kind: String,
    pub project: Option<String>,
    pub path: Option<String>,
    pub text: Option<String>,
    pub metadata: Option<Map<String, Value>>,
    pub next_step: Option<String>,
}

pub struct NewEntry {
    pub start: Timestamp,
    pub end: Timestamp,
    /// A name or a path. By default, the project of the folder that we run in.
    pub project: Option<String>,
    pub text: Option<String>,
    /// The range was not work.
    pub off: bool,
}

impl Recorder {
    /// Records a note, and returns it as stored, once it is on the disk.
    pub fn record_note(&mut self, origin: Origin, note: Note) -> Result<Event> {
        let given = |text: Option<String>| text.filter(|text| !text.trim().is_empty());
        let mut event = Event::manual(origin, note.kind.trim());
        // Programs that read the day files should not have to know that `Checkpoint` is a checkpoint.
        if event.kind() != Kind::Manual(Manual::Other) {
            event.type_name = event.kind().type_name();
        }
        event.project = given(note.project).map(|project| project.trim().to_owned());
        event.path = given(note.path);
        event.text = given(note.text);
        event.metadata = note.metadata.map_or(Value::Null, Value::Object);
        if let Some(step) = given(note.next_step) {
            event.set_details(&Checkpoint { next_step: Some(step) });
        }
        ensure!(!event.type_name.is_empty(), "type is empty; for example: note, decision or checkpoint");
        limits::check(&event)?;
        self.locate(&mut event)?;
        self.record_manual(event)
    }

    /// Records an item that was written to the daily note.
    pub fn record_done(&mut self, origin: Origin, item: &str) -> Result<Event> {
        let kind = Kind::Manual(Manual::Done).type_name();
        self.record_note(origin, Note { kind, text: Some(item.to_owned()), ..Note::default() })
    }

    /// Records an entry, and returns it as stored, once it is on the disk.
    pub fn record_entry(&mut self, origin: Origin, entry: NewEntry) -> Result<Event> {
        let length = entry.end.duration_since(entry.start);
        ensure!(
            length >= TICK,
            "the range is backwards or empty: its end must be after its start. For a night of over 12 hours, give a \
             start and an end with their days, such as \"yesterday 18:00\" and \"today 7:00\""
        );
        ensure!(length <= TimeEntry::LONGEST, "the range is too long: an entry holds 24 hours at most");

        let given =
            |text: Option<String>| text.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty());
        let mut event = Event::manual(origin, &ENTRY.type_name()).at(entry.start);
        event.text = given(entry.text);
        if !entry.off {
            event.project = given(entry.project);
            self.locate(&mut event)?;
            ensure!(
                event.project.is_some(),
                "name the project that this time is for, or say that it was off"
            );
            // What is checked out now says nothing about that time.
            event.branch = None;
            event.worktree = None;
        }

        let neighbours = self.entries_around(entry.start)?;
        // A later entry must win even if the clock has gone back, or another machine's runs ahead.
        let earlier = neighbours.iter().filter_map(|stored| stored.details::<TimeEntry>().written);
        let after_those = earlier.filter_map(|written| written.instant().checked_add(TICK).ok());
        event.set_details(&TimeEntry {
            end: Some(entry.end.into()),
            off: entry.off.then_some(true),
            written: Some(after_those.fold(Timestamp::now(), Timestamp::max).into()),
        });
        limits::check(&event)?;
        self.record_manual(event)
    }

    /// Records an entry again that was erased, under a new id. It keeps its place among the entries that it overlaps.
    pub fn restore_entry(&mut self, erased: &Event) -> Result<Event> {
        self.record_manual(Event { id: Event::new(ENTRY).id, ..erased.clone() })
    }

    /// The stored entries of every machine that one with this start could overlap.
    fn entries_around(&self, start: Timestamp) -> Result<Vec<Event>> {
        let mut entries = Vec::new();
        let day = store::day_of(start);
        for day in [day.checked_sub(1.day())?, day, day.checked_add(1.day())?] {
            for folder in self.store.folders() {
                store::events_holding(folder, day, &[&ENTRY.type_name()], |event| {
                    entries.extend((event.kind() == ENTRY).then_some(event));
                })?;
            }
        }
        Ok(entries)
    }

    pub(super) fn record_manual(&mut self, event: Event) -> Result<Event> {
        let mut prepared = self.prepare(vec![Change::New(event)]);
        let stored = prepared.first().cloned().context(EXCLUDED)?;
        self.commit(&mut prepared)?;
        Ok(stored)
    }

    /// Finds a manual event's project and worktree: from its path, else from the folder that it names as its project,
    /// else from the folder that we run in.
    fn locate(&mut self, event: &mut Event) -> Result<()> {
        self.projects.refresh();
        let own_folder = self.folder.clone();
        let resolve = |written: &str| paths::resolve(&paths::expand(Path::new(written), &own_folder));
        let named_folder = event.project.take_if(|project| is_path(project)).as_deref().map(resolve);
        let given_folders: Vec<_> =
            event.path.as_deref().map(resolve).into_iter().chain(named_folder.clone()).collect();
        ensure!(!given_folders.iter().any(|folder| self.gate.hides_path(folder)), EXCLUDED);

        if let Some(folder) = &named_folder {
            let project = self.place_of_note(folder).project;
            event.project = Some(project.unwrap_or_else(|| paths::name(folder).into_owned()));
        }
        for folder in &given_folders {
            if self.attach(event, folder) {
                return Ok(());
            }
        }
        let here = resolve(".");
        if self.gate.hides_path(&here) {
            // Merely running in an excluded folder does not make the note one about that folder.
            ensure!(event.project.is_some() || self.gate.privacy.exclusions.is_note(&here), EXCLUDED);
        } else if self.attach(event, &here) {
            return Ok(());
        }
        event.project = event.project.take().map(|name| self.projects.find(&name).unwrap_or(name));
        Ok(())
    }

    /// Files an event under the project of `folder`, unless it names another. Returns whether it did.
    fn attach(&mut self, event: &mut Event, folder: &Path) -> bool {
        let Placement { project: Some(project), checkout } = self.place_of_note(folder) else { return false };
        let worktree = checkout.as_ref().map(|checkout| checkout.root.to_string_lossy().into_owned());
        let is_meant = |named: &String| {
            self.projects.naming().selects(named, &project, worktree.as_deref().unwrap_or_default())
                || self.projects.is_called_here(named, folder)
        };
        if !event.project.as_ref().is_none_or(is_meant) {
            return false;
        }
        event.project = Some(project);
        event.branch = checkout.and_then(|checkout| checkout.branch());
        event.worktree = worktree;
        true
    }

    fn place_of_note(&mut self, folder: &Path) -> Placement {
        self.projects.adopt_root(folder);
        self.projects.place(folder)
    }
}
