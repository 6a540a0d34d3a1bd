//! What `forget` leaves in place of events that bore on time.
//!
//! Where only words are forgotten, each leaves a gap that counts as it did. Where a project or a period is, its
//! hours go. A gap would still tell when that work went on, so there is one only where other hours need it.

use std::cell::OnceCell;

use foldhash::{HashMap, HashSet};
use jiff::civil::Date;
use serde_json::json;

use super::ForgetTarget;
use crate::event::{Event, Kind, MAX_SILENCE_MS, MAX_UNSEEN_MS, Outline, Presence};
use crate::project::{Program, is_terminal, without_words};
use crate::store::searchable::{string_key, title_tag};
use crate::store::{DAY_MS, start_of};

pub(super) struct Gaps<'a> {
    day: Date,
    target: &'a ForgetTarget<'a>,
    /// The times of the signs of presence that stay, by machine.
    kept_signs: HashMap<String, Vec<i64>>,
    /// Whether a command or a prompt stays, whose project may own the time of erased signs far from it.
    keeps_command_or_prompt: bool,
    /// The lines that stay, and the tags of their windows' titles once those are needed.
    kept: &'a [&'a [u8]],
    kept_tags: OnceCell<HashSet<String>>,
}

impl<'a> Gaps<'a> {
    pub fn new(day: Date, target: &'a ForgetTarget, kept: &'a [&'a [u8]]) -> Self {
        Self {
            day,
            target,
            kept_signs: HashMap::default(),
            keeps_command_or_prompt: false,
            kept,
            kept_tags: OnceCell::new(),
        }
    }

    fn note_kept(&mut self, event: &Outline) {
        // A gap that has a project counts as the sign that it stands for.
        let is_counted_gap = event.kind() == Kind::Gap && event.project.is_some();
        self.note_sign(
            if is_counted_gap { Kind::Command } else { event.kind() },
            &event.machine,
            event.millis(),
        );
    }

    fn note_sign(&mut self, kind: Kind, machine: &str, time: i64) {
        self.keeps_command_or_prompt |= matches!(kind, Kind::Command | Kind::AgentTurn);
        if kind != Kind::AgentTurn && matches!(kind.presence(), Presence::Nothing | Presence::End) {
            return;
        }
        match self.kept_signs.get_mut(machine) {
            Some(times) => times.push(time),
            None => drop(self.kept_signs.insert(machine.to_owned(), vec![time])),
        }
    }

    /// The erased events that leave something, each with what it leaves.
    pub fn for_all(mut self, erased: &[Event]) -> Vec<(&Event, Event)> {
        let (with_hours, only_words): (Vec<_>, Vec<_>) = erased
            .iter()
            .partition(|event| self.target.takes_hours_of(event.project.as_deref().unwrap_or_default()));
        let mut left =
            Vec::from_iter(only_words.into_iter().filter_map(|event| Some((event, self.counted(event)?))));
        if with_hours.is_empty() {
            return left;
        }
        self.kept.iter().filter_map(|line| Outline::parse(line)).for_each(|event| self.note_kept(&event));
        for (event, _) in &left {
            self.note_sign(event.counts_as(), &event.machine, event.millis());
        }
        self.kept_signs.values_mut().for_each(|times| times.sort_unstable());
        left.extend(with_hours.into_iter().filter_map(|event| Some((event, self.uncounted(event)?))));
        left
    }

    fn counted(&self, erased: &Event) -> Option<Event> {
        if erased.is_manual() && self.target.is_by_id {
            return None;
        }
        let mut gap = without_words(erased)?;
        // Counting knows a terminal by its title. A tag is a hash of that, so there is one only if the title stays.
        if let (Some(random), Some(title)) = (&mut gap.text, &erased.text)
            && let Some(tag) = self.kept_tags().get(&title_tag(string_key(title)))
        {
            random.clone_from(tag);
        }
        if erased.is_manual() {
            gap.text = erased.text.as_ref().and_then(|text| self.target.tickets_in(text));
        }
        for label in [&mut gap.branch, &mut gap.worktree] {
            label.take_if(|label| self.target.is_named_in(label));
        }
        if let Some(process) = gap.process().filter(|process| self.target.is_named_in(process)) {
            // Time is counted by the sort of program, which these names keep.
            let name = match Program::of(process) {
                Program::Terminal => "(a terminal)",
                Program::Editor => "(an IDE)",
                Program::Other => "(a program)",
            };
            gap.patch_metadata(&json!({"process": name}));
        }
        Some(gap)
    }

    fn kept_tags(&self) -> &HashSet<String> {
        let tag = |line: &&[u8]| match Outline::parse(line)?.kind() {
            Kind::Gap => Event::parse(line)?.text,
            Kind::WindowFocus => Some(title_tag(string_key(&Event::parse(line)?.text?))),
            _ => None,
        };
        self.kept_tags.get_or_init(|| self.kept.iter().filter_map(tag).collect())
    }

    fn uncounted(&self, erased: &Event) -> Option<Event> {
        if self.target.is_range() && self.target.projects.is_empty() {
            return erased.bare_gap().filter(|gap| self.is_near_kept_sign(gap));
        }
        let left = without_words(erased)?.for_nobody();
        let is_needed = match left.lasts_until() {
            // An entry stays as time off, unless it covered nothing.
            Some(end) if left.is_manual() => {
                let covered = left.millis() - MAX_SILENCE_MS..end.as_millisecond();
                self.kept_signs.values().flatten().any(|time| covered.contains(time))
            }
            _ if left.counts_as() == Kind::FileChange => self.is_near_kept_sign(&left),
            // A command of the day before may still overrule a terminal's title.
            _ => {
                self.keeps_command_or_prompt
                    || self.is_near_kept_sign(&left)
                    || erased.process().is_some_and(is_terminal)
            }
        };
        is_needed.then_some(left)
    }

    /// Near midnight, that may be in the next file.
    fn is_near_kept_sign(&self, gap: &Event) -> bool {
        let near = gap.millis() - MAX_UNSEEN_MS..=gap.millis() + MAX_UNSEEN_MS;
        let times = self.kept_signs.get(&gap.machine).map_or(&[][..], Vec::as_slice);
        let next = times.get(times.partition_point(|time| time < near.start()));
        let midnights = [start_of(self.day), start_of(self.day) + DAY_MS];
        next.into_iter().chain(&midnights).any(|time| near.contains(time))
    }
}
