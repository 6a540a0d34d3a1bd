//! What goes with an erased turn, or with the part of one that lies in an erased range: its commands, and the to-dos
//! and summaries that later turns have from it.

use std::ops::RangeInclusive;

use foldhash::HashSet;
use jiff::Timestamp;
use serde_json::json;

use super::{ForgetTarget, glance};
use crate::event::details::{AgentRun, Turn};
use crate::event::{Act, Event, Kind, Line, Step, StepsLine, Time, VisitedFolder, turns_with_steps};

/// How long after its request a reply that has no time of its own may have come.
const LONGEST_UNDATED_TURN_MS: i64 = 3_600_000;

/// The turns with these ids among the agents' lines of a day, with their steps.
pub(super) fn with_ids(agents_lines: &[&[u8]], ids: &HashSet<String>) -> Vec<Event> {
    let wanted = agents_lines.iter().filter(|line| glance::turn(line).is_some_and(|id| ids.contains(&*id)));
    let lines = Vec::from_iter(wanted.filter_map(|line| Line::parse(line)));
    // Steps whose turn's own line is damaged or gone still hold their text. That line, if there is one, comes later.
    let bare_turn = |line: &Line| match line {
        Line::Steps(StepsLine { turn, .. }) if ids.contains(turn) => {
            let bare = Event::identified(Kind::AgentTurn, line.time(), &[]).with_text("");
            Some(Line::Event(Event { id: turn.clone(), ..bare }))
        }
        _ => None,
    };
    let bare_turns = Vec::from_iter(lines.iter().filter_map(bare_turn));
    let whole = |(mut turn, steps): (Event, _)| {
        turn.add_steps(steps);
        turn
    };
    turns_with_steps(bare_turns.into_iter().chain(lines)).into_iter().map(whole).collect()
}

/// What was said and done within `times` in a turn that began before them, as an event of its own.
/// `agents_lines` are those of its day.
pub(super) fn part_within(
    turn: &Event,
    agents_lines: &[&[u8]],
    times: &RangeInclusive<i64>,
) -> Option<Event> {
    if turn.millis() >= *times.start() {
        return None;
    }
    let steps = Vec::from_iter(turn.steps.iter().filter(|step| is_within(step, times)).cloned());
    let details: Turn = turn.details();
    // Version 0.3 kept no steps, but dated a turn's end.
    let end = match details.until {
        Some(until) => times.contains(&until.millis()).then_some(until),
        // Version 0.2 did not, so its reply goes if the turn may still have been at work when the times began.
        None if details.outcome.is_some() && turn.steps.is_empty() => {
            let until_start = turn.millis() + 1..=*times.start();
            let is_next = |other: Event| {
                other.kind() == Kind::AgentTurn
                    && other.session() == turn.session()
                    && until_start.contains(&other.millis())
            };
            let was_over = times.start() - turn.millis() > LONGEST_UNDATED_TURN_MS
                || agents_lines.iter().filter_map(|line| Event::parse(line)).any(is_next);
            if was_over { None } else { Timestamp::from_millisecond(*times.start()).ok().map(Time::from) }
        }
        None => None,
    };
    let metadata = end.as_ref().map(|_| json!([details.outcome, details.last_words])).unwrap_or_default();
    let timestamp = steps.first().map(|step| step.at.clone()).or(end)?;
    Some(Event { timestamp, steps, metadata, text: None, ..turn.clone() })
}

#[derive(Clone)]
pub(super) struct ErasedTurn {
    id: String,
    is_whole: bool,
    project: Option<String>,
    /// Its own session, and then those that go on from it.
    pub sessions: Vec<String>,
    /// In milliseconds.
    times: RangeInclusive<i64>,
    /// The to-dos that were made in it.
    todos: HashSet<String>,
}

impl ErasedTurn {
    pub fn whole(turn: &Event) -> Self {
        let details: Turn = turn.details();
        // The list that it took over has the turn's own time.
        let carried = todos_in(turn.steps.iter().filter(|step| step.time() <= turn.time()));
        let open = details.todos.into_iter().flatten().map(|todo| todo.text);
        let todos = todos_in(&turn.steps).into_iter().chain(open);
        Self {
            id: turn.id.clone(),
            is_whole: true,
            project: turn.project.clone(),
            sessions: Vec::from_iter(details.session),
            times: turn.millis()..=details.until.as_ref().map_or(turn.millis(), Time::millis),
            todos: todos.filter(|text| !carried.contains(text)).collect(),
        }
    }

    pub fn part(turn: &Event, part: &Event) -> Self {
        let older = todos_in(turn.steps.iter().filter(|step| step.time() < part.time()));
        let last = part.steps.last().map_or(part.millis(), |step| step.millis());
        Self {
            is_whole: false,
            times: part.millis()..=last,
            todos: &todos_in(&part.steps) - &older,
            ..Self::whole(turn)
        }
    }

    pub fn start(&self) -> i64 {
        *self.times.start()
    }

    /// Takes in the session of a later turn, if that goes on from one which has this turn. A transcript that opens
    /// with a summary may not say which session it continues, so it could be any of its project.
    pub fn follow(&mut self, turn: &Event) {
        let Turn { continues, session: Some(session), .. } = turn.details() else { return };
        let goes_on = match continues {
            Some(parent) => self.sessions.contains(&parent),
            None => opens_with_summary(turn) && turn.project == self.project,
        };
        if goes_on && self.start() <= turn.millis() && !self.sessions.contains(&session) {
            self.sessions.push(session);
        }
    }

    /// The commands that earlier versions stored name no turn.
    pub fn ran(&self, command: &Event) -> bool {
        let is_its_own = match command.details::<AgentRun>().turn {
            Some(turn) => turn == self.id,
            None => self.is_in_session_of(command) && self.times.contains(&command.millis()),
        };
        self.is_whole && is_its_own
    }

    fn is_in_session_of(&self, event: &Event) -> bool {
        self.sessions.iter().any(|session| Some(session.as_str()) == event.session())
    }
}

/// What [`glance::turn`] gives for each line that may go or change with the erased turns: their own, and all in their
/// sessions.
pub(super) fn affected_by(erased: &[&ErasedTurn], agents_lines: &[&[u8]]) -> HashSet<String> {
    let sessions = HashSet::from_iter(erased.iter().flat_map(|turn| &turn.sessions).map(String::as_str));
    let in_sessions =
        agents_lines.iter().filter(|line| glance::session(line).is_some_and(|it| sessions.contains(&*it)));
    let ids = in_sessions.filter_map(|line| glance::turn(line)).map(String::from);
    ids.chain(erased.iter().map(|turn| turn.id.clone())).collect()
}

/// A turn that stays, without what it has of the erased ones. `None` if it follows none of them.
pub(super) fn trimmed(turn: &Event, erased: &[&ErasedTurn]) -> Option<Event> {
    let mut steps = turn.steps.clone();
    let mut details: Turn = turn.details();
    let end = steps.last().map_or(turn.millis(), |step| step.millis());
    let mut has_gap = false;
    for earlier in erased {
        if earlier.id == turn.id {
            steps.retain(|step| !is_within(step, &earlier.times));
            details =
                Turn { outcome: None, last_words: None, edited: None, todos: None, until: None, ..details };
        } else if !earlier.is_in_session_of(turn) || end < earlier.start() {
            continue;
        }
        steps.retain_mut(|step| match &mut step.act {
            // A summary retells all of the session before it.
            Act::Summary { .. } => step.millis() < earlier.start(),
            Act::Todo { item } => !earlier.todos.contains(&item.text),
            Act::Todos { items } => {
                items.retain(|item| !earlier.todos.contains(&item.text));
                true
            }
            _ => true,
        });
        details.todos.iter_mut().for_each(|todos| todos.retain(|todo| !earlier.todos.contains(&todo.text)));
        has_gap = true;
    }
    if !has_gap {
        return None;
    }
    steps.push(Step::new(turn.time(), Act::Gap));
    let mut trimmed = Event { steps: Vec::new(), ..turn.clone() }.with_details(&details);
    trimmed.add_steps(steps);
    Some(trimmed)
}

/// Another project's turn without the edits that it made in the chosen one. A visit stays, for the wall.
pub(super) fn without_edits(turn: &Event, target: &ForgetTarget) -> Option<Event> {
    let (Some(&project), true) = (target.labels.first(), target.is_range()) else { return None };
    let is_chosen =
        |file: &str, millis| target.times.contains(&millis) && target.lies_in(file, &target.labels);
    let (mut steps, mut details) = (turn.steps.clone(), turn.details::<Turn>());
    steps.retain(|step| {
        // Any path in a step that cannot be read may be that of an edit.
        let mut files = if step.act.unknown().is_some() { step.words() } else { Vec::new() };
        files.retain(|file| std::path::Path::new(file).is_absolute());
        !files.into_iter().chain(step.act.edited()).any(|file| is_chosen(file, step.millis()))
    });
    // An earlier version listed the files, and kept no steps.
    let has_step = |file: &str| turn.steps.iter().any(|step| step.act.edited() == Some(file));
    let listed = details.edited.take().unwrap_or_default().into_iter().filter(|file| !has_step(file));
    let (gone, kept): (Vec<_>, _) = listed.partition(|file| is_chosen(file, turn.millis()));
    if gone.is_empty() && steps.len() == turn.steps.len() {
        return None;
    }
    details.edited = Some(kept);
    steps.push(Step::new(
        turn.time(),
        Act::Visited(VisitedFolder { folder: 0, name: project as u32, doubtful: false }),
    ));
    let mut rest = Event { steps: Vec::new(), ..turn.clone() }.with_details(&details);
    rest.add_steps(steps);
    Some(rest)
}

pub(super) fn may_continue_a_session(turn: &Event) -> bool {
    turn.details::<Turn>().continues.is_some() || opens_with_summary(turn)
}

fn opens_with_summary(turn: &Event) -> bool {
    let first = turn.conversation().first().map(|step| &step.act);
    turn.text.as_deref() == Some("") && matches!(first, Some(Act::Summary { .. }))
}

fn todos_in<'a>(steps: impl IntoIterator<Item = &'a Step>) -> HashSet<String> {
    let lists = steps.into_iter().filter(|step| matches!(step.act, Act::Todos { .. } | Act::Todo { .. }));
    lists.flat_map(Step::words).filter(|text| !text.is_empty()).map(String::from).collect()
}

fn is_within(step: &Step, times: &RangeInclusive<i64>) -> bool {
    !matches!(step.act, Act::Request { .. } | Act::Gap) && times.contains(&step.millis())
}
