//! The stored turns that a batch of sightings may be about, and the lines that the batch adds to them.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use super::pairing::{self, Match, TOLERANCE_MS};
use super::{SeenSteps, has_gap};
use crate::event::details::{AgentRun, Todo, Turn};
use crate::event::{Act, Event, Line, Outline, Step, turns_with_steps};
use crate::git::is_other_worktree;
use crate::recorder::prepare::PreparedChange;
use crate::store::forgotten::Forgotten;
use crate::store::{self, Store, day_of};

const SHORT_TURN_STEPS: usize = 20;

#[derive(Default)]
pub struct Ledger {
    turns: Vec<KnownTurn>,
    /// The place in `turns` of each id by which a turn has been called.
    places: HashMap<String, usize>,
    by_time: BTreeSet<(i64, usize)>,
    /// When the turn with this id read something excluded, as far as this batch tells.
    reads: Vec<(String, Timestamp)>,
    /// Whether a turn was seen that stays as an earlier version stored it.
    pub left_unfilled: bool,
}

struct KnownTurn {
    /// With its steps.
    now: Event,
    /// Its own line as it is stored, with the steps that were stored. `None` for a new turn.
    stored: Option<Event>,
    /// Another machine's turns are read-only.
    is_own: bool,
    /// The steps that this batch brings, which are added all at once.
    pending: Vec<Step>,
    was_seen: bool,
    /// An earlier version stored it, and it stays as it is, since the rest may hold words that were forgotten.
    is_left: bool,
}

impl Ledger {
    /// Applies the sightings among `changes`, in their order.
    pub fn of(store: &Store, changes: &[PreparedChange]) -> Result<Self> {
        let sightings: Vec<_> =
            changes.iter().filter_map(|it| Some((&it.event, it.seen.as_ref()?))).collect();
        let mut ledger = Self::default();
        let times = sightings.iter().flat_map(|(turn, seen)| seen.near.iter().copied().chain([turn.time()]));
        ledger.read_stored(store, &times.map(Timestamp::as_millisecond).collect())?;
        // The sure pairs come first, so that no request takes the turn of a later one for a reworded form of itself.
        for least in [Match::SameWords, Match::Copy] {
            for (turn, seen) in &sightings {
                ledger.pair(turn, seen, least);
            }
        }
        // A subagent's transcript is read after the words that its parent said of it.
        for (turn, seen) in &sightings {
            let reads = seen.steps.iter().filter(|step| step.act == Act::READ);
            ledger.reads.extend(reads.map(|step| (turn.id.clone(), step.time())));
        }
        for (turn, seen) in sightings {
            ledger.apply(store, turn, seen);
        }
        Ok(ledger)
    }

    /// For changes that are to wait on the disk: takes out the words that would not be stored, such as those of a
    /// forgotten turn, or those that follow the reading of an excluded file.
    pub fn drop_unkept_words(store: &Store, changes: &mut Vec<PreparedChange>) -> Result<()> {
        if changes.iter().all(|change| change.seen.is_none()) {
            return Ok(());
        }
        let mut all: Vec<PreparedChange> = store.waiting();
        all.extend_from_slice(changes);
        let ledger = Self::of(store, &all)?;
        let steps = ledger.turns.iter().flat_map(|known| known.now.steps.iter().chain(&known.pending));
        let kept: HashSet<_> = steps.flat_map(Step::words).collect();
        changes.retain(|change| ledger.adopt(change.event.clone()).is_some());
        for step in changes.iter_mut().flat_map(|change| &mut change.seen).flat_map(|seen| &mut seen.steps) {
            // A job's name comes before its text, and only the first that the job was given is kept.
            let is_kept = step.words().last().is_none_or(|words| kept.contains(words));
            match &mut step.act {
                Act::Todos { items } => items.retain(|item| kept.contains(item.text.as_str())),
                _ if is_kept => {}
                act @ Act::Said { .. } => *act = Act::Working,
                act => *act = Act::Gap,
            }
        }
        Ok(())
    }

    /// A command with the id under which its turn is stored. `None` if that turn is not kept, or is left as it is.
    pub fn adopt(&self, mut command: Event) -> Option<Event> {
        let Some(named) = command.details::<AgentRun>().turn else { return Some(command) };
        let known = &self.turns[*self.places.get(&named)?];
        if known.is_left {
            return None;
        }
        command.edit_details(|run: &mut AgentRun| run.turn = Some(known.now.id.clone()));
        Some(command)
    }

    /// The lines to append, and how many turns are new.
    pub fn into_lines(self) -> (Vec<Line>, usize) {
        let new_turns = self.turns.iter().filter(|known| known.stored.is_none()).count();
        let seen = self.turns.into_iter().filter(|known| known.was_seen && known.is_own);
        (seen.flat_map(KnownTurn::into_lines).collect(), new_turns)
    }

    fn read_stored(&mut self, store: &Store, times: &BTreeSet<i64>) -> Result<()> {
        let mut days = BTreeSet::new();
        for edge in times.iter().flat_map(|time| [time - TOLERANCE_MS, time + TOLERANCE_MS]) {
            days.insert(day_of(Timestamp::from_millisecond(edge)?));
        }
        let is_wanted = |line: &[u8]| {
            let time = Outline::time_of(line).map(Timestamp::as_millisecond);
            time.is_some_and(|time| times.range(time - TOLERANCE_MS..=time + TOLERANCE_MS).next().is_some())
        };
        let unknown_words_until = LazyCell::new(|| Forgotten::load(store).unknown_words_until());
        for day in days {
            // Our folder is read last, so that our copy of a turn replaces another machine's.
            for (place, folder) in store.folders().iter().enumerate().rev() {
                let mut lines = Vec::new();
                store::lines_holding(folder, day, &["agent_turn", "agent_steps"], |line| {
                    lines.extend(is_wanted(line).then(|| Line::parse(line)).flatten());
                })?;
                for (line, steps) in turns_with_steps(lines) {
                    let mut now = line.clone();
                    now.add_steps(steps);
                    let stored = Some(Event { steps: now.steps.clone(), ..line });
                    self.insert(KnownTurn {
                        is_left: now.is_turn_of_earlier_version()
                            && unknown_words_until.is_some_and(|until| now.time() <= until),
                        now,
                        stored,
                        is_own: place == 0,
                        pending: Vec::new(),
                        was_seen: false,
                    });
                }
            }
        }
        Ok(())
    }

    fn insert(&mut self, known: KnownTurn) -> usize {
        let place = self.turns.len();
        self.places.extend(known.now.ids().map(|id| (id.to_owned(), place)));
        self.by_time.insert((known.now.millis(), place));
        self.turns.push(known);
        place
    }

    /// Finds the turn that a request is, by its id or by a match at least as sure as `least`.
    fn pair(&mut self, turn: &Event, seen: &SeenSteps, least: Match) -> Option<usize> {
        if let Some(&place) = self.places.get(&turn.id) {
            return Some(place);
        }
        let request = seen.steps.first().filter(|step| matches!(step.act, Act::Request { .. }))?;
        let times =
            seen.near.iter().map(|time| (time.as_millisecond(), 0)).chain([(turn.millis(), TOLERANCE_MS)]);
        let near = times
            .flat_map(|(time, slack)| self.by_time.range((time - slack, 0)..=(time + slack, usize::MAX)));
        let rank = |&(time, place): &(i64, usize)| {
            let found = pairing::compare(&self.turns[place].now, turn, request, seen)
                .filter(|&found| found <= least)?;
            Some((found, (time - turn.millis()).abs(), std::cmp::Reverse(place)))
        };
        let (_, _, std::cmp::Reverse(place)) = near.filter_map(rank).min()?;
        self.places.insert(turn.id.clone(), place);
        let known = &mut self.turns[place].now;
        known.steps.push(named_request(request, turn, known));
        Some(place)
    }

    fn apply(&mut self, store: &Store, turn: &Event, seen: &SeenSteps) {
        if seen.is_from_hook() {
            self.turns.iter_mut().for_each(KnownTurn::add_pending);
        }
        let previous = seen.previous.as_ref().map(|id| self.places.get(id).copied());
        let place = match (self.pair(turn, seen, Match::Reworded), turn.text.as_deref()) {
            (Some(place), _) => place,
            // Steps go only to their own turn. Work with no request goes on from the turn before, and is kept if that is.
            (None, None) => return,
            (None, Some("")) if previous == Some(None) => return,
            (None, Some(_)) => {
                match previous.flatten().filter(|&before| self.turns[before].hides(store, turn, seen)) {
                    Some(before) => *self.places.entry(turn.id.clone()).or_insert(before),
                    None => self.insert(KnownTurn {
                        now: turn.clone(),
                        stored: None,
                        is_own: true,
                        pending: Vec::new(),
                        was_seen: true,
                        is_left: false,
                    }),
                }
            }
        };
        if self.turns[place].is_left {
            self.left_unfilled = true;
            return;
        }
        let is_first_word =
            turn.text.is_some() && (!seen.is_from_hook() || self.turns[place].now.id == turn.id);
        if is_first_word {
            self.turns[place].take_request(turn);
            match previous {
                Some(Some(previous)) if previous != place => self.carry_on(previous, place, turn),
                Some(None) if !seen.is_from_hook() => {
                    self.turns[place].pending.push(Step::new(turn.time(), Act::Gap))
                }
                _ => {}
            }
        }
        // Of some clients only the hook knows this, whether or not it comes first.
        if turn.details::<Turn>().scripted == Some(true) {
            self.turns[place].now.edit_details(|turn: &mut Turn| turn.scripted = Some(true));
        }
        let stored_reads = self.turns[place].now.steps.iter().filter(|step| step.act == Act::READ);
        let new_reads = self.reads.iter().filter(|(id, _)| self.places.get(id) == Some(&place));
        let first_read = stored_reads.map(Step::time).chain(new_reads.map(|(_, time)| *time)).min();
        self.turns[place].take_steps(turn, seen, first_read);
    }

    /// Gives a turn what the one before it hands on: the open to-dos, and whether something is missing.
    fn carry_on(&mut self, previous: usize, place: usize, seen: &Event) {
        self.turns[previous].add_pending();
        let KnownTurn { now: before, stored, was_seen, .. } = &self.turns[previous];
        let is_unfilled = !was_seen && stored.as_ref().is_some_and(Event::is_turn_of_earlier_version);
        let todos = before.open_todos().or(before.details::<Turn>().todos).filter(|open| !open.is_empty());
        let acts = todos
            .map(|items| Act::Todos { items })
            .into_iter()
            .chain((is_unfilled || has_gap(&before.steps)).then_some(Act::Gap));
        let acts: Vec<_> = acts.collect();
        let parent = before.session().filter(|&session| Some(session) != seen.session()).map(String::from);
        let known = &mut self.turns[place];
        let began = known.now.time().min(seen.time());
        known.pending.extend(acts.into_iter().map(|act| Step::new(began, act)));
        if parent.is_some() && known.now.session() == seen.session() {
            known.now.edit_details(|turn: &mut Turn| turn.continues = parent);
        }
    }
}

impl KnownTurn {
    /// Whether it is left as an earlier version stored it, which took the `next` turn for a part of it.
    fn hides(&self, store: &Store, next: &Event, seen: &SeenSteps) -> bool {
        self.is_left
            && match self.now.details::<Turn>().until {
                Some(until) => next.millis() <= until.millis(),
                // Version 0.2 did not note how long a turn took.
                None => !seen.is_plain_request(next) && Forgotten::has_run_since(store, next.time()),
            }
    }

    /// The transcript has the last word on a request, which an earlier version may have cut short.
    fn take_request(&mut self, seen: &Event) {
        let told: Turn = seen.details();
        if seen.text.as_ref().is_some_and(|text| !text.is_empty()) {
            self.now.text.clone_from(&seen.text);
        }
        self.now.edit_details(|turn: &mut Turn| {
            turn.continues = turn.continues.take().or(told.continues);
            turn.teammate = turn.teammate.take().or(told.teammate);
            turn.session = turn.session.take().filter(|id| !id.is_empty()).or(told.session);
        });
    }

    /// `first_read` is when the agent first read something excluded, which all its later words may repeat.
    fn take_steps(&mut self, turn: &Event, seen: &SeenSteps, first_read: Option<Timestamp>) {
        self.was_seen = true;
        let last_time = |steps: &[Step]| steps.iter().map(Step::time).max();
        let last_activity =
            |steps: &[Step]| steps.iter().rfind(|step| step.act.is_activity()).map(Step::time);
        // A turn follows its agent into another worktree of the same repository, and a hook's edit into another
        // root of its workspace.
        let is_hooks_edit = |step: &Step| step.hook && matches!(step.act, Act::Edited { .. });
        if let (Some(from), Some(to)) = (&self.now.path, &turn.path)
            && from != to
            && !seen.is_delegated
            && last_activity(&seen.steps) >= last_activity(&self.now.steps)
            && (seen.steps.iter().any(is_hooks_edit) || is_other_worktree(from.as_ref(), to.as_ref()))
        {
            self.now.move_to(turn.clone());
        }
        let (had_gap, brings_gap) =
            (has_gap(&self.now.steps) || has_gap(&self.pending), has_gap(&seen.steps));
        for step in &seen.steps {
            let follows_gap = had_gap || brings_gap && seen.whole_until.is_none_or(|end| end <= step.time());
            let follows_read = first_read.is_some_and(|read| read <= step.time());
            match &step.act {
                Act::Said { .. } if follows_read => {
                    self.pending.push(Step { act: Act::Working, ..step.clone() })
                }
                Act::Plan { .. }
                | Act::Question { .. }
                | Act::Delegated { .. }
                | Act::Report { .. }
                | Act::Todos { .. }
                | Act::Todo { .. }
                    if follows_read => {}
                Act::Request { .. } => self.pending.push(named_request(step, turn, &self.now)),
                // A summary retells the whole session, and so what was kept out of it.
                Act::Summary { .. } if follows_gap => {}
                // So does a list that repeats a to-do which the turn does not have.
                Act::Todos { items } if follows_gap => {
                    let is_kept = |todo: &&Todo| !seen.repeats(step, todo) || self.has_todo(todo);
                    let items = items.iter().filter(is_kept).cloned().collect();
                    self.pending.push(Step { act: Act::Todos { items }, ..step.clone() });
                }
                _ => self.pending.push(step.clone()),
            }
        }
        if seen.is_from_hook() || self.now.steps.is_empty() {
            self.add_pending();
        }
        if let Some(end) = &seen.hidden_end {
            self.add_pending();
            let time = last_time(&self.now.steps).unwrap_or(self.now.time());
            self.pending.push(Step::new(time, end.clone()));
        }
    }

    fn has_todo(&self, todo: &Todo) -> bool {
        let lists_it = |step: &Step| matches!(&step.act, Act::Todos { items } if items.iter().any(|item| item.text == todo.text));
        self.now.steps.iter().chain(&self.pending).any(lists_it)
    }

    fn add_pending(&mut self) {
        if !self.pending.is_empty() {
            self.now.add_steps(std::mem::take(&mut self.pending));
        }
    }

    /// While the agent is at work only steps are appended, from which readers sum the turn up. Its own line is written
    /// again when it has a reply or an end, or has changed otherwise.
    fn into_lines(mut self) -> Vec<Line> {
        self.add_pending();
        let Self { mut now, stored, .. } = self;
        let old_steps: HashSet<_> =
            stored.iter().flat_map(Event::stored_steps).map(|step| step.to_json()).collect();
        let mut new_steps = without_idle_work(now.stored_steps());
        new_steps.retain(|step| old_steps.is_empty() || !old_steps.contains(&step.to_json()));
        let mut lines = Vec::from_iter(now.line_for(new_steps));
        let steps = std::mem::take(&mut now.steps);
        if stored.is_none_or(|stored| settled_part(&stored, &steps) != settled_part(&now, &steps)) {
            lines.insert(0, Line::Event(now));
        }
        lines
    }
}

/// A turn's own line without what changes at each step. A short turn's summary is kept current all the same, for
/// the programs that read the day files.
fn settled_part(turn: &Event, steps: &[Step]) -> Event {
    let mut details = Turn { until: None, ..turn.details() };
    if details.is_open() && (steps.len() > SHORT_TURN_STEPS || steps.iter().all(|step| step.hook)) {
        (details.edited, details.todos, details.last_words) = (None, None, None);
    }
    Event { steps: Vec::new(), ..turn.clone() }.with_details(&details)
}

/// That the agent is working is news only after it has spoken or stopped, and as the last thing known of it.
/// Before words or an end of the same moment it stays too, or a second reading would put it after them.
fn without_idle_work(steps: Vec<Step>) -> Vec<Step> {
    let last_activity = steps.iter().rposition(|step| step.act.is_activity());
    let mut was_working = true;
    let stops = steps.iter().filter(|step| matches!(step.act, Act::Said { .. } | Act::Ended { .. }));
    let stops = HashSet::from_iter(stops.map(Step::time));
    let is_news = |(place, step): &(usize, Step)| match step.act {
        Act::Working => {
            !std::mem::replace(&mut was_working, true)
                || Some(*place) == last_activity
                || stops.contains(&step.time())
        }
        Act::Said { .. } | Act::Ended { .. } => {
            was_working = false;
            true
        }
        _ => true,
    };
    steps.into_iter().enumerate().filter(is_news).map(|(_, step)| step).collect()
}

/// A request's step as `stored` keeps it, with the id by which its teller calls the turn.
fn named_request(request: &Step, seen: &Event, stored: &Event) -> Step {
    let mut request = request.clone();
    if let Act::Request { id, .. } = &mut request.act {
        *id = (seen.id != stored.id).then(|| seen.id.clone());
    }
    request
}
