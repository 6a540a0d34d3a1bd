//! What else may still tell of erased events: project names, agents' sessions, copies, indexes and the log.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};

use super::ForgetTarget;
use super::choice::{DayChoice, without_keys};
use super::day::Cut;
use crate::event::details::{GitAction, Turn};
use crate::event::{Event, Kind};
use crate::fs::if_present;
use crate::git::status::TreeStatus;
use crate::recorder::state;
use crate::sources::agent::Bookmark;
use crate::store::forgotten::{ErasedEvents, last_change_of, project_hash};
use crate::store::hosts::HostFile;
use crate::store::{Durability, History, Locked, Store, day_of};
use crate::text::fold;

#[derive(Default)]
pub(super) struct Traces {
    /// The folded projects of the erased events.
    projects: BTreeSet<String>,
    /// The folded projects that the rewritten days still have. Asking the index would build it again for those days.
    projects_left: BTreeSet<String>,
    /// The files that were erased for their names.
    files: BTreeSet<PathBuf>,
    /// Those of the sessions whose turns were erased.
    hosts: BTreeSet<HostFile>,
    /// The hashes of the stashes whose events were erased.
    pub stashes: foldhash::HashSet<String>,
}

impl Traces {
    pub fn of(cut: &Cut, target: &ForgetTarget) -> Self {
        let mut traces =
            Self { projects_left: cut.projects_left.iter().cloned().collect(), ..Self::default() };
        cut.events.iter().for_each(|event| traces.note(event, target));
        traces
    }

    pub fn add(&mut self, other: Self) {
        self.projects.extend(other.projects);
        self.projects_left.extend(other.projects_left);
        self.files.extend(other.files);
        self.hosts.extend(other.hosts);
        self.stashes.extend(other.stashes);
    }

    fn note(&mut self, event: &Event, target: &ForgetTarget) {
        self.projects.extend(event.project.as_deref().map(fold));
        if let Turn { agent: Some(agent), session: Some(session), .. } = event.details() {
            self.hosts.insert(HostFile::of(&agent, &session));
        }
        if let GitAction { action: Some(action), head: Some(head) } = event.details()
            && action == "stash"
        {
            self.stashes.insert(head);
        }
        let path = Path::new(event.path.as_deref().unwrap_or_default());
        let files = match event.kind() {
            Kind::FileChange if !target.is_range() => vec![path.to_owned()],
            Kind::GitState => {
                event.details::<TreeStatus>().changed.iter().map(|file| path.join(file)).collect()
            }
            _ => return,
        };
        self.files.extend(files.into_iter().filter(|file| target.is_named_in(&file.to_string_lossy())));
    }

    pub fn remove(
        &self,
        store: &Store,
        target: &ForgetTarget,
        stashes: Vec<Event>,
        patience: Duration,
    ) -> Result<()> {
        let gone = self.projects_without_events(store, target)?;
        let locked = store.lock(patience)?;
        locked.remove_leftovers(1)?;
        locked.remove_all_terms()?;
        locked.remove_log()?;
        crate::project::forget(&locked, |folder, name| {
            gone.contains(&fold(name)) || target.is_named_in(&format!("{} {name}", folder.display()))
        })?;
        let labels = Vec::from_iter(gone.iter().map(|project| project_hash(project)));
        Bookmark::forget(store, |text| {
            target.is_named_in(text) || Path::new(text).is_absolute() && target.lies_in(text, &labels)
        })?;
        self.hosts.iter().try_for_each(|file| file.remove(store))?;
        // What cannot be parsed still holds its text, as a damaged line does.
        for damaged in state::damaged_with_text(store) {
            let bytes = std::fs::read(damaged.file()).with_context(|| damaged.to_string())?;
            let text = fold(&without_keys(&String::from_utf8_lossy(&bytes)));
            if target.is_named_in(&text) || gone.iter().any(|project| text.contains(project)) {
                if_present(std::fs::remove_file(damaged.file()))?;
            }
        }
        cut_stray_copies(&locked, target)?;
        let mut barred =
            Vec::from_iter(self.files.iter().filter_map(|file| last_change_of(file)).chain(stashes));
        barred.sort_by_key(Event::time);
        for of_day in barred.chunk_by(|a, b| day_of(a.time()) == day_of(b.time())) {
            ErasedEvents::of(of_day).save(day_of(of_day[0].time()), &locked)?;
        }
        Ok(())
    }

    /// The chosen project and those of the erased events, as far as nothing is left of them here.
    fn projects_without_events(&self, store: &Store, target: &ForgetTarget) -> Result<BTreeSet<String>> {
        let mut gone = self.projects.clone();
        gone.extend(target.projects.iter().map(|project| fold(project)));
        gone.retain(|project| !self.projects_left.contains(project));
        let history = History::new(store.own());
        for &day in history.days()?.iter().rev() {
            if gone.is_empty() {
                break;
            }
            for segment in history.segments(day) {
                for labels in segment.labels() {
                    gone.remove(&fold(labels.project));
                }
            }
        }
        Ok(gone)
    }
}

fn cut_stray_copies(locked: &Locked, target: &ForgetTarget) -> Result<()> {
    for (path, day) in locked.store.stray_copies() {
        let content = std::fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        if let Some((kept, _)) = Cut::of(&content, day, target, &DayChoice::of(&content, day, target), &[]) {
            locked.replace(&path, &kept, Durability::Synced)?;
        }
    }
    Ok(())
}
