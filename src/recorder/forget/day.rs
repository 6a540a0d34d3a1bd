//! One day file without what is forgotten.

use foldhash::{HashMap, HashSet};
use jiff::civil::Date;
use memchr::memmem::Finder;

use super::choice::{DayChoice, ForgetTarget};
use super::gaps::Gaps;
use super::glance;
use super::turns::{self, ErasedTurn};
use crate::event::{Event, Kind, Line, Outline, StepsLine};
use crate::store::forgotten::ErasedEvents;
use crate::store::{lines_of, searchable};
use crate::text::fold;

#[derive(Default)]
pub(super) struct Cut {
    /// The latest version of each erased event, in time order.
    pub events: Vec<Event>,
    pub damaged_lines: usize,
    /// How many turns stay and lose some of their words.
    pub trimmed_turns: usize,
    /// The folded projects of the erased events that still have others in the file.
    pub projects_left: HashSet<String>,
}

impl Cut {
    /// What keeps its events from being recorded again.
    pub fn marks(&self, target: &ForgetTarget) -> ErasedEvents {
        if target.is_range() { ErasedEvents::of(&self.events) } else { ErasedEvents::of_chosen(&self.events) }
    }

    /// The file's new content, and what went. `None` if it stays as it is. `erased` are the turns that are erased
    /// on any day, and whose sessions may go on in this one.
    pub fn of(
        content: &[u8],
        day: Date,
        target: &ForgetTarget,
        choice: &DayChoice,
        erased: &[&ErasedTurn],
    ) -> Option<(Vec<u8>, Self)> {
        let DayChoice { ids, damaged_lines, turns: own, visitors, .. } = choice;
        let erased = Vec::from_iter(erased.iter().copied().chain(own));
        let mut cut = Self::default();
        let mut gone = HashMap::<String, Event>::default();
        let mut trimmed = HashMap::<String, Event>::default();
        let agents_lines =
            if erased.is_empty() && visitors.is_empty() { Vec::new() } else { glance::agents_lines(content) };
        let mut affected = turns::affected_by(&erased, &agents_lines);
        affected.extend(visitors.iter().cloned());
        for turn in turns::with_ids(&agents_lines, &affected) {
            if ids.contains(&turn.id) {
                gone.insert(turn.id.clone(), turn);
                continue;
            }
            let rest = turns::trimmed(&turn, &erased);
            let rest = turns::without_edits(rest.as_ref().unwrap_or(&turn), target).or(rest);
            if let Some(rest) = rest.filter(|rest| *rest != turn) {
                cut.trimmed_turns += usize::from(searchable::values(&rest) != searchable::values(&turn));
                trimmed.insert(turn.id, rest);
            }
        }

        // An event's replacement takes the place of its last line, since events of one moment count in the file's order.
        let mut lines = Vec::new();
        let mut places = HashMap::default();
        let mut replaced_lines = Vec::new();
        let mut agents_lines = agents_lines.iter().peekable();
        for line in lines_of(content) {
            let is_agents = agents_lines.next_if(|next| next.as_ptr() == line.as_ptr()).is_some();
            if damaged_lines.contains(line) {
                cut.damaged_lines += 1;
                continue;
            }
            let may_go = glance::id(line).is_some_and(|id| ids.contains(&*id))
                || is_agents && glance::turn(line).is_some_and(|turn| affected.contains(&*turn));
            if may_go && let Some(event) = Event::parse(line) {
                if let Some(turn) = StepsLine::turn_of(&event) {
                    if ids.contains(turn) || trimmed.contains_key(turn) {
                        places.entry(turn.to_owned()).or_insert(lines.len());
                        continue;
                    }
                } else if ids.contains(&event.id)
                    || event.kind() == Kind::AgentCommand && erased.iter().any(|turn| turn.ran(&event))
                {
                    places.insert(event.id.clone(), lines.len());
                    if event.kind() != Kind::AgentTurn || !gone.contains_key(&event.id) {
                        gone.insert(event.id.clone(), event);
                    }
                    continue;
                } else if trimmed.contains_key(&event.id) {
                    places.insert(event.id, lines.len());
                    replaced_lines.push(line);
                    continue;
                }
            }
            lines.push(line);
        }
        if places.is_empty() && cut.damaged_lines == 0 {
            return None;
        }

        let kept = [&lines[..], &replaced_lines].concat();
        cut.events = gone.into_values().collect();
        cut.events.sort_by(|a, b| (a.millis(), &a.id).cmp(&(b.millis(), &b.id)));
        let projects = HashSet::from_iter(cut.events.iter().filter_map(|event| event.project.as_deref()));
        cut.projects_left = projects.into_iter().filter(|it| has_project(&kept, it)).map(fold).collect();
        let place_of = |event: &Event| places.get(&event.id).copied().unwrap_or(lines.len());
        let mut added = Vec::new();
        for (event, gap) in Gaps::new(day, target, &kept).for_all(&cut.events) {
            cut.projects_left.extend(gap.project.as_deref().map(fold));
            added.push((place_of(event), Line::Event(gap)));
        }
        for turn in trimmed.into_values() {
            let place = place_of(&turn);
            let steps = turn.line_for(turn.stored_steps());
            added.extend([Line::Event(turn)].into_iter().chain(steps).map(|line| (place, line)));
        }
        cut.events.retain(|event| event.kind() != Kind::Gap || event.project.is_some());
        Some((joined(&lines, added), cut))
    }
}

/// A name that JSON escapes is missed here. That costs only time, since the index is then asked.
fn has_project(lines: &[&[u8]], project: &str) -> bool {
    let name = Finder::new(project);
    let naming = lines.iter().filter(|line| name.find(line).is_some());
    naming.filter_map(|line| Outline::parse(line)?.project).any(|found| found.0 == project)
}

/// The lines, with each added event before the line at its place.
fn joined(lines: &[&[u8]], added: Vec<(usize, Line)>) -> Vec<u8> {
    let mut added = Vec::from_iter(added.into_iter().map(|(place, line)| (place, line.into_json())));
    added.sort_by_key(|(place, _)| *place);
    let mut pieces = Vec::new();
    let mut copied = 0;
    for (place, line) in &added {
        pieces.extend(&lines[copied..*place]);
        copied = *place;
        if pieces.last().is_some_and(|last: &&[u8]| !last.ends_with(b"\n")) {
            pieces.push(b"\n");
        }
        pieces.push(line);
    }
    pieces.extend(&lines[copied..]);
    pieces.concat()
}
