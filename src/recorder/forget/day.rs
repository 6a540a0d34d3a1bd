//! What `forget` takes out of one day file, and what it leaves in its place.

use std::borrow::Cow;
use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use jiff::civil::Date;
use memchr::memmem::Finder;
use regex::Regex;

use super::Target;
use crate::event::details::Switch;
use crate::event::{Event, Kind, MAX_SILENCE_MS, Outline, Presence, StepsLine, turns_with_steps};
use crate::project::{is_terminal, stand_in};
use crate::store::forgotten::ErasedEvents;
use crate::store::{DAY_MS, lines_of, start_of};
use crate::text::fold;

#[derive(Default)]
pub(super) struct Cut {
    /// The latest version of each erased event, in time order.
    pub events: Vec<Event>,
    pub damaged_lines: usize,
    /// The folded projects that still have events in the file.
    pub projects_left: HashSet<String>,
}

impl Cut {
    /// The file's new content, and what went. `None` if nothing matches.
    pub fn of(content: &[u8], day: Date, target: &Target) -> Option<(Vec<u8>, Self)> {
        let mut ids = HashSet::<String>::default();
        let mut damaged = HashSet::<&[u8]>::default();
        let mut candidates = HashSet::<String>::default();
        for line in lines_that_may_match(content, target) {
            match Event::parse(line) {
                Some(event) if matches!(event.kind(), Kind::AgentTurn | Kind::AgentSteps) => {
                    candidates.insert(StepsLine::turn_of(&event).unwrap_or(&event.id).to_owned());
                    ids.extend(
                        (event.kind() == Kind::AgentTurn && is_chosen(&event, target)).then_some(event.id),
                    );
                }
                Some(event) => ids.extend(is_chosen(&event, target).then_some(event.id)),
                None => damaged.extend(
                    damaged_line_matches(&String::from_utf8_lossy(line), day, target).then_some(line),
                ),
            }
        }
        let turns = chosen_turns(content, &candidates, target, &ids);
        ids.extend(turns.iter().map(|turn| turn.id.clone()));
        if ids.is_empty() && damaged.is_empty() {
            return None;
        }

        let mut cut = Self::default();
        let mut kept = Vec::with_capacity(content.len());
        let mut kept_signs = KeptSigns::default();
        let mut projects_left = HashSet::default();
        // Every version of an event goes, also one that no longer or not yet holds the words.
        let mut versions = HashMap::default();
        for line in lines_of(content) {
            let outline = Outline::parse(line);
            if damaged.contains(line) {
                cut.damaged_lines += 1;
            } else if outline.as_ref().is_some_and(|it| it.kind() == Kind::AgentSteps)
                && Event::parse(line)
                    .is_some_and(|it| StepsLine::turn_of(&it).is_some_and(|turn| ids.contains(turn)))
            {
                continue;
            } else if outline.as_ref().is_some_and(|outline| ids.contains(&*outline.id)) {
                versions.extend(Event::parse(line).map(|event| ((event.millis(), event.id.clone()), event)));
            } else {
                kept.extend_from_slice(line);
                if let Some(outline) = outline {
                    kept_signs.add(&outline);
                    projects_left.extend(outline.project);
                }
            }
        }
        versions.extend(turns.into_iter().map(|turn| ((turn.millis(), turn.id.clone()), turn)));
        cut.projects_left = projects_left.iter().map(|project| fold(&project.0)).collect();
        cut.events = versions.into_values().collect();
        cut.events.sort_by(|a, b| (a.millis(), &a.id).cmp(&(b.millis(), &b.id)));

        kept_signs.sort();
        for gap in cut.events.iter().filter_map(|event| kept_signs.stand_in_for(event, day, target)) {
            if !kept.is_empty() && !kept.ends_with(b"\n") {
                kept.push(b'\n');
            }
            kept.extend_from_slice((gap.to_json() + "\n").as_bytes());
        }
        cut.events.retain(|event| event.kind() != Kind::Gap);
        Some((kept, cut))
    }

    pub fn marks(&self) -> ErasedEvents {
        ErasedEvents::of(&self.events)
    }
}

/// Those of the `candidates` that are `chosen` by a line of their own, or that match with their steps.
fn chosen_turns(
    content: &[u8],
    candidates: &HashSet<String>,
    target: &Target,
    chosen: &HashSet<String>,
) -> Vec<Event> {
    if candidates.is_empty() {
        return Vec::new();
    }
    let is_agents = Finder::new("agent_");
    let lines = lines_of(content).filter(|line| is_agents.find(line).is_some()).filter_map(Event::parse);
    let lines = lines.filter(|line| candidates.contains(StepsLine::turn_of(line).unwrap_or(&line.id)));
    // Steps whose turn's own line is damaged or gone still hold their text. That line, if there is one, comes later.
    let lines: Vec<_> = lines.collect();
    let stand_in = |line: &Event| {
        let id = StepsLine::turn_of(line)?.to_owned();
        Some(Event { id, ..Event::identified(Kind::AgentTurn, line.time(), &[]) })
    };
    let stand_ins: Vec<_> = lines.iter().filter_map(stand_in).collect();
    let lines = stand_ins.into_iter().chain(lines);
    let whole = |(mut turn, steps): (Event, _)| {
        turn.add_steps(steps);
        turn
    };
    turns_with_steps(lines)
        .into_iter()
        .map(whole)
        .filter(|turn| chosen.contains(&turn.id) || is_chosen(turn, target))
        .collect()
}

fn is_chosen(event: &Event, target: &Target) -> bool {
    if event.kind() == Kind::Gap && !target.words.is_empty() {
        return false;
    }
    if (target.matches)(event) {
        return true;
    }
    // The switch away from a project is filed under the next one, but names it.
    event.kind() == Kind::ProjectSwitch
        && (target.matches)(&Event { project: event.details::<Switch>().from, ..event.clone() })
}

/// A damaged line still holds its text. It is judged by what can be read of it.
fn damaged_line_matches(line: &str, day: Date, target: &Target) -> bool {
    let time =
        line.split('"').find_map(|field| field.parse::<Timestamp>().ok()).map(Timestamp::as_millisecond);
    let first = time.unwrap_or(start_of(day));
    let last = time.unwrap_or(start_of(day) + DAY_MS - 1);
    let line = fold(line);
    let values = without_keys(&line);
    // As in a search, only a word of the form `"key":value` matches the name of a field.
    let holds = |word: &String| values.contains(word) || word.contains("\":") && line.contains(word);
    let names_project = |project: &String| line.contains(&fold(&format!("\"{project}\"")));
    first <= *target.times.end()
        && *target.times.start() <= last
        && target.words.iter().all(holds)
        && (target.projects.is_empty() || target.projects.iter().any(names_project))
}

/// Damaged JSON without the names of its fields.
pub(super) fn without_keys(json: &str) -> Cow<'_, str> {
    static KEY: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#""\w+":"#).expect("a valid pattern"));
    KEY.replace_all(json, " ")
}

/// The lines that may hold the words: those that have the longest run of letters and digits among them.
/// Parsing every line instead would make `forget` take several times as long.
fn lines_that_may_match<'a>(content: &'a [u8], target: &Target) -> Vec<&'a [u8]> {
    let runs = target.words.iter().flat_map(|word| word.split(|c: char| !c.is_alphanumeric()));
    let Some(longest) = runs.max_by_key(|run| run.len()) else { return lines_of(content).collect() };
    // Another writer may spell any letter as an escape.
    let finders = [Finder::new(longest), Finder::new(r"\u")];
    let may_match = |folded: &[u8]| finders.iter().any(|finder| finder.find(folded).is_some());

    let folded = fold(&encoding_rs::UTF_8.decode_without_bom_handling(content).0);
    if !may_match(folded.as_bytes()) {
        return Vec::new();
    }
    // Folding neither adds a line nor takes one away.
    let lines = lines_of(content).zip(lines_of(folded.as_bytes()));
    lines.filter(|(_, folded)| may_match(folded)).map(|(line, _)| line).collect()
}

/// The times of the signs of presence that stay, by machine.
#[derive(Default)]
struct KeptSigns {
    times: HashMap<String, Vec<i64>>,
    /// Whether a command or a prompt stays, whose project may own the time of erased signs far from it.
    has_command_or_prompt: bool,
}

impl KeptSigns {
    fn add(&mut self, event: &Outline) {
        self.has_command_or_prompt |= matches!(event.kind(), Kind::Command | Kind::AgentTurn);
        if matches!(event.kind().presence(), Presence::Nothing | Presence::End) {
            return;
        }
        match self.times.get_mut(&*event.machine) {
            Some(times) => times.push(event.millis()),
            None => drop(self.times.insert(event.machine.to_string(), vec![event.millis()])),
        }
    }

    fn sort(&mut self) {
        self.times.values_mut().for_each(|times| times.sort_unstable());
    }

    /// The gap that takes an erased event's place, so that the time before it does not run on into the erased time.
    /// A gap still tells when that work went on, so there is one only where hours that stay would change without it.
    fn stand_in_for(&self, erased: &Event, day: Date, target: &Target) -> Option<Event> {
        if target.projects.is_empty() && target.words.is_empty() && !target.is_undo {
            return erased.bare_gap().filter(|gap| self.are_near(gap, day));
        }
        let left = stand_in(erased)?;
        let is_needed = match left.lasts_until() {
            // An entry stays as time off, unless it is being undone or covered nothing.
            Some(end) => {
                let covered = left.millis() - MAX_SILENCE_MS..end.as_millisecond();
                !target.is_undo && self.times.values().flatten().any(|time| covered.contains(time))
            }
            // A command of the day before may still overrule a terminal's title.
            None => {
                self.has_command_or_prompt
                    || self.are_near(&left, day)
                    || erased.process().is_some_and(is_terminal)
            }
        };
        is_needed.then_some(left)
    }

    /// Near midnight, that may be in the next file.
    fn are_near(&self, gap: &Event, day: Date) -> bool {
        let near = gap.millis() - MAX_SILENCE_MS..=gap.millis() + MAX_SILENCE_MS;
        let times = self.times.get(&gap.machine).map_or(&[][..], Vec::as_slice);
        let next = times.get(times.partition_point(|time| time < near.start()));
        next.into_iter().chain(&[start_of(day), start_of(day) + DAY_MS]).any(|time| near.contains(time))
    }
}
