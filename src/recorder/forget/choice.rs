//! What `forget` is asked to erase, and which lines of a day file that is.

use std::borrow::Cow;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use foldhash::HashSet;
use jiff::Timestamp;
use jiff::civil::Date;
use memchr::memmem;
use regex::Regex;
use twox_hash::XxHash3_64;

use super::glance;
use super::turns::{self, ErasedTurn};
use crate::event::details::Switch;
use crate::event::{Event, Kind, StepsLine, TicketPattern};
use crate::project::Projects;
use crate::store::forgotten::project_hash;
use crate::store::{DAY_MS, all_lines_of, lines_of, start_of};
use crate::text::{LooseWord, fold, fold_unaccented};

#[derive(Clone)]
pub struct ForgetTarget<'a> {
    /// In milliseconds.
    pub(super) times: RangeInclusive<i64>,
    /// Every name that the chosen project's events may carry; none if no project was chosen.
    pub(super) projects: Vec<String>,
    /// Their hashes. Of a project that was forgotten before, nothing else may be left.
    pub(super) labels: Vec<u64>,
    /// The words that each chosen event holds; none if the times and the project alone choose.
    words: Vec<LooseWord>,
    sure_part: Option<regex::bytes::Regex>,
    /// Whether one event is named. If that is a time entry, what it overrode counts again.
    pub(super) is_by_id: bool,
    /// Finds the tickets that a time entry keeps when its text goes.
    tickets: Option<&'a TicketPattern>,
    /// Tells in which project a file lies.
    places: Option<&'a Projects>,
    /// Decides whether an event goes. The fields above only narrow the search for it.
    pub(super) matches: &'a (dyn Fn(&Event) -> bool + Sync),
}

impl<'a> ForgetTarget<'a> {
    pub fn new(
        times: RangeInclusive<i64>,
        projects: Vec<String>,
        words: Vec<LooseWord>,
        matches: &'a (dyn Fn(&Event) -> bool + Sync),
    ) -> Self {
        Self {
            times,
            labels: projects.iter().map(|name| project_hash(name)).collect(),
            projects,
            sure_part: LooseWord::sure_part(&words),
            words,
            is_by_id: false,
            tickets: None,
            places: None,
            matches,
        }
    }

    /// The event with this id and time, which `matches` recognises.
    pub fn event(id: &str, millis: i64, matches: &'a (dyn Fn(&Event) -> bool + Sync)) -> Self {
        Self { is_by_id: true, ..Self::new(millis..=millis, Vec::new(), vec![LooseWord::new(id)], matches) }
    }

    pub(super) fn keeping(&self, tickets: &'a TicketPattern) -> Self {
        Self { tickets: Some(tickets), ..self.clone() }
    }

    pub(super) fn among(&self, projects: &'a Projects) -> Self {
        Self { places: Some(projects), ..self.clone() }
    }

    pub(super) fn lies_in(&self, path: &str, projects: &[u64]) -> bool {
        let labels = self.places.map(|places| places.labels_of_file(path.as_ref())).unwrap_or_default();
        projects.iter().any(|project| labels.contains(project))
    }

    /// Whether times and a project alone choose.
    pub fn is_range(&self) -> bool {
        self.words.is_empty()
    }

    /// Whether words were given, and a text holds them all.
    pub fn is_named_in(&self, text: &str) -> bool {
        let text = fold(text);
        !self.words.is_empty() && self.words.iter().all(|word| word.is_in(&text))
    }

    /// A text that names the same tickets as this one and says nothing else. A ticket that is to be forgotten goes too.
    pub(super) fn tickets_in(&self, text: &str) -> Option<String> {
        let mut keys = self.tickets?.in_text(text);
        keys.retain(|key| !self.words.iter().any(|word| word.is_in(&fold(&key.name))));
        let spelt = keys.iter().map(|key| match key.is_set_apart {
            true => format!("({})", key.name),
            false => format!("… {}", key.name),
        });
        (!keys.is_empty()).then(|| Vec::from_iter(spelt).join(" "))
    }

    /// Words take no hours, unless they are a project's name and so are in all of its events.
    pub fn takes_hours_of(&self, project: &str) -> bool {
        self.is_range() || self.is_named_in(project)
    }

    fn chooses(&self, event: &Event) -> bool {
        // Our own words for what a gap stands for are nothing to forget.
        if event.kind() == Kind::Gap && !self.is_range() {
            let labels = [&event.project, &event.branch, &event.worktree].map(Option::as_deref);
            let is_named =
                labels.into_iter().chain([event.process()]).flatten().any(|it| self.is_named_in(it));
            return is_named && (self.matches)(event);
        }
        // The switch away from a project is filed under the next one, but names it.
        (self.matches)(event)
            || event.kind() == Kind::ProjectSwitch
                && (self.matches)(&Event { project: event.details::<Switch>().from, ..event.clone() })
    }

    /// A damaged line still holds its text. It is judged by what can be read of it.
    fn chooses_damaged(&self, line: &str, day: Date) -> bool {
        let time =
            line.split('"').find_map(|field| field.parse::<Timestamp>().ok()).map(Timestamp::as_millisecond);
        let first = time.unwrap_or(start_of(day));
        let last = time.unwrap_or(start_of(day) + DAY_MS - 1);
        let line = fold(line);
        let values = without_keys(&line);
        // As in a search, only a word of the form `"key":value` matches the name of a field.
        let holds =
            |word: &LooseWord| word.is_in(if word.as_str().contains("\":") { &line } else { &values });
        let names_project = |project: &String| line.contains(&fold(&format!("\"{project}\"")));
        first <= *self.times.end()
            && *self.times.start() <= last
            && self.words.iter().all(holds)
            && (self.labels.is_empty() || self.projects.iter().any(names_project))
    }

    /// Parsing every line instead would make `forget` take several times as long.
    fn lines_that_may_match<'c>(&self, content: &'c [u8]) -> Vec<&'c [u8]> {
        let Some(part) = &self.sure_part else { return lines_of(content).collect() };
        // Another writer may spell any letter as an escape.
        let escape = memmem::Finder::new(r"\u");
        let may_match = |bare: &[u8]| part.is_match(bare) || escape.find(bare).is_some();
        let mut found = Vec::new();
        for stretch in stretches_of(content) {
            let bare = fold_unaccented(&encoding_rs::UTF_8.decode_without_bom_handling(stretch).0);
            if may_match(bare.as_bytes()) {
                // Folding neither adds a line break nor takes one away.
                let lines = all_lines_of(stretch).zip(all_lines_of(bare.as_bytes()));
                found.extend(lines.filter(|(_, bare)| may_match(bare)).map(|(line, _)| line));
            }
        }
        found
    }
}

/// Runs of whole lines, which are short enough to stay in the processor's cache and seldom have a match.
fn stretches_of(mut content: &[u8]) -> impl Iterator<Item = &[u8]> {
    const BYTES: usize = 16 << 10;
    std::iter::from_fn(move || {
        let line_break = content.get(BYTES..).and_then(|rest| memchr::memchr(b'\n', rest));
        let stretch = content.split_off(..line_break.map_or(content.len(), |at| BYTES + at + 1))?;
        (!stretch.is_empty()).then_some(stretch)
    })
}

/// What a target names in one day file.
#[derive(Default)]
pub(super) struct DayChoice {
    /// The hash of the content from which it was made, unless it is empty.
    pub made_from: Option<u64>,
    /// Every version of an event goes, also one that no longer or not yet holds the words.
    pub ids: HashSet<String>,
    pub damaged_lines: HashSet<Vec<u8>>,
    /// The turns among them, and the parts of other turns that lie in the range.
    pub turns: Vec<ErasedTurn>,
    /// The ids of other projects' turns that edited files of the chosen one.
    pub visitors: Vec<String>,
}

impl DayChoice {
    pub fn of(content: &[u8], day: Date, target: &ForgetTarget) -> Self {
        let mut choice = Self::default();
        let mut may_be_chosen = HashSet::<String>::default();
        for line in target.lines_that_may_match(content) {
            match Event::parse(line) {
                Some(event) => {
                    let own_turn = (event.kind() == Kind::AgentTurn).then_some(event.id.as_str());
                    may_be_chosen.extend(own_turn.or(StepsLine::turn_of(&event)).map(String::from));
                    if StepsLine::turn_of(&event).is_none() && target.chooses(&event) {
                        choice.ids.insert(event.id);
                    }
                }
                None if target.chooses_damaged(&String::from_utf8_lossy(line), day) => {
                    choice.damaged_lines.insert(line.to_vec());
                }
                None => {}
            }
        }
        if !may_be_chosen.is_empty() {
            let agents_lines = glance::agents_lines(content);
            for turn in turns::with_ids(&agents_lines, &may_be_chosen) {
                choice.judge_turn(&turn, &agents_lines, target);
            }
        }
        choice.made_from = (!choice.is_empty()).then(|| XxHash3_64::oneshot(content));
        choice
    }

    pub fn is_of(&self, content: &[u8]) -> bool {
        self.made_from.is_some_and(|hash| hash == XxHash3_64::oneshot(content))
    }

    fn judge_turn(&mut self, turn: &Event, agents_lines: &[&[u8]], target: &ForgetTarget) {
        let part =
            turns::part_within(turn, agents_lines, &target.times).filter(|part| (target.matches)(part));
        if self.ids.contains(&turn.id) || target.chooses(turn) || part.is_some() && !target.is_range() {
            self.ids.insert(turn.id.clone());
            self.turns.push(ErasedTurn::whole(turn));
        } else if let Some(part) = part {
            self.turns.push(ErasedTurn::part(turn, &part));
        } else if turns::without_edits(turn, target).is_some() {
            self.visitors.push(turn.id.clone());
        }
    }

    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
            && self.damaged_lines.is_empty()
            && self.turns.is_empty()
            && self.visitors.is_empty()
    }
}

/// Damaged JSON without the names of its fields.
pub(super) fn without_keys(json: &str) -> Cow<'_, str> {
    static KEY: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#""\w+":"#).expect("a valid pattern"));
    KEY.replace_all(json, " ")
}
