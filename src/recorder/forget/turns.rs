//! What `forget` takes from the turns and commands that it does not erase for themselves: the steps that lie in its
//! range, and all that came from an erased turn.

use foldhash::HashSet;
use memchr::memmem::Finder;

use super::Target;
use crate::event::details::{AgentRun, Turn};
use crate::event::{Act, Event, Kind, Step, StepsLine, Time, turns_with_steps};
use crate::store::{self, lines_of};

/// What the rest of a session may have from an erased turn, or from the erased part of one.
pub(super) struct ErasedTurn {
    /// `None` for a part, since the turn's other commands stay.
    id: Option<String>,
    /// Its own session, and then those that were forked from it since.
    sessions: Vec<String>,
    /// In milliseconds.
    times: std::ops::RangeInclusive<i64>,
    /// The to-dos that were made in it.
    todos: HashSet<String>,
}

impl ErasedTurn {
    pub fn of(turn: &Event) -> Option<Self> {
        let details: Turn = turn.details();
        let (carried, own): (Vec<_>, Vec<_>) =
            turn.steps.iter().filter(|step| is_list(step)).partition(|step| step.time() <= turn.time());
        let carried: HashSet<_> = carried.into_iter().flat_map(Step::words).collect();
        let open = details.todos.iter().flatten().map(|todo| todo.text.as_str());
        let todos = own.into_iter().flat_map(Step::words).chain(open).filter(|text| !carried.contains(text));
        let end = details.until.as_ref().map_or(turn.millis(), |until| until.instant().as_millisecond());
        Some(Self {
            id: Some(turn.id.clone()),
            todos: todos.map(String::from).collect(),
            sessions: vec![details.session?],
            times: turn.millis()..=end,
        })
    }

    /// The parts of a day's turns that lie in the range.
    pub fn parts_in(content: &[u8], target: &Target) -> Vec<Self> {
        let is_agents = Finder::new("agent_");
        let lines = lines_of(content).filter(|line| is_agents.find(line).is_some()).filter_map(Event::parse);
        let part = |(turn, steps): (Event, Vec<Step>)| {
            let is_erased = |step: &&Step| is_in_range(&step.at, &turn, target);
            let start = steps.iter().filter(is_erased).map(Step::time).min()?;
            let lists = || steps.iter().filter(|step| is_list(step));
            let older: HashSet<_> =
                lists().filter(|step| step.time() < start).flat_map(Step::words).collect();
            let todos = lists().filter(is_erased).flat_map(Step::words).filter(|text| !older.contains(text));
            Some(Self {
                id: None,
                sessions: vec![turn.session()?.to_owned()],
                times: start.as_millisecond()..=start.as_millisecond(),
                todos: todos.map(String::from).collect(),
            })
        };
        turns_with_steps(lines).into_iter().filter_map(part).collect()
    }

    pub fn start(&self) -> i64 {
        *self.times.start()
    }

    /// Takes in the session of a later turn, if that goes on from one which has this turn.
    pub fn follow_fork(&mut self, turn: &Event) {
        if let Turn { continues: Some(parent), session: Some(fork), .. } = turn.details()
            && self.start() <= turn.millis()
            && self.sessions.contains(&parent)
            && !self.sessions.contains(&fork)
        {
            self.sessions.push(fork);
        }
    }

    /// The commands that earlier versions stored name no turn.
    fn ran(&self, command: &Event) -> bool {
        match command.details::<AgentRun>().turn {
            Some(turn) => Some(turn) == self.id,
            None => command.session() == Some(&self.sessions[0]) && self.times.contains(&command.millis()),
        }
    }
}

/// A day file's new content, and the commands that went. `None` if it stays as it is.
pub(super) fn trim(
    content: &[u8],
    day: jiff::civil::Date,
    target: &Target,
    erased: &[ErasedTurn],
) -> Option<(Vec<u8>, Vec<Event>)> {
    let is_near_range = target.is_range() && store::times_of(day).start <= *target.times.end();
    let sessions: HashSet<_> = erased
        .iter()
        .filter(|turn| turn.start() < store::times_of(day).end)
        .flat_map(|turn| &turn.sessions)
        .collect();
    if !is_near_range
        && !sessions.into_iter().any(|session| memchr::memmem::find(content, session.as_bytes()).is_some())
    {
        return None;
    }
    let is_agents = Finder::new("agent_");
    let lines: Vec<_> =
        lines_of(content).map(|line| (line, is_agents.find(line).and_then(|_| Event::parse(line)))).collect();
    let events = || lines.iter().filter_map(|(_, event)| event.as_ref());
    let was_run_by_erased =
        |event: &&Event| event.kind() == Kind::AgentCommand && erased.iter().any(|turn| turn.ran(event));
    let commands: Vec<_> = events().filter(was_run_by_erased).cloned().collect();
    let trimmed = |(mut turn, steps): (Event, _)| {
        turn.add_steps(steps);
        Some(trimmed(&turn, target, erased)).filter(|trimmed| *trimmed != turn)
    };
    let turns: Vec<_> = turns_with_steps(events().cloned()).into_iter().filter_map(trimmed).collect();
    let gone: HashSet<_> = turns.iter().chain(&commands).map(|event| event.id.as_str()).collect();
    if gone.is_empty() {
        return None;
    }
    let goes = |event: &Event| gone.contains(StepsLine::turn_of(event).unwrap_or(&event.id));
    let mut kept: Vec<u8> = lines
        .iter()
        .filter(|(_, event)| !event.as_ref().is_some_and(goes))
        .flat_map(|(line, _)| *line)
        .copied()
        .collect();
    if !kept.is_empty() && !kept.ends_with(b"\n") {
        kept.push(b'\n');
    }
    for turn in &turns {
        for line in std::iter::once(turn).chain(&turn.lines_for(turn.stored_steps())) {
            kept.extend_from_slice((line.to_json() + "\n").as_bytes());
        }
    }
    Some((kept, commands))
}

fn trimmed(turn: &Event, target: &Target, erased: &[ErasedTurn]) -> Event {
    let mut steps = turn.steps.clone();
    let mut details: Turn = turn.details();
    let is_in_range = |time: &Time| is_in_range(time, turn, target);
    steps.retain(|step| matches!(step.act, Act::Request { .. } | Act::Gap) || !is_in_range(&step.at));
    let mut has_gap = steps.len() < turn.steps.len() || details.until.as_ref().is_some_and(is_in_range);
    if has_gap {
        details = Turn { outcome: None, last_words: None, edited: None, todos: None, until: None, ..details };
    }
    let end = turn.steps.last().map_or(turn.time(), Step::time).as_millisecond();
    for earlier in erased.iter().filter(|it| {
        details.session.as_ref().is_some_and(|own| it.sessions.contains(own)) && it.start() <= end
    }) {
        // A summary retells all of the session before it.
        steps.retain_mut(|step| match &mut step.act {
            Act::Summary { .. } => step.at.instant().as_millisecond() < earlier.start(),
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
        return turn.clone();
    }
    steps.push(Step::new(turn.time(), Act::Gap));
    let mut trimmed = Event { steps: Vec::new(), ..turn.clone() }.with_details(&details);
    trimmed.add_steps(steps);
    trimmed
}

fn is_list(step: &Step) -> bool {
    matches!(step.act, Act::Todos { .. } | Act::Todo { .. })
}

fn is_in_range(time: &Time, turn: &Event, target: &Target) -> bool {
    target.is_range()
        && target.times.contains(&time.instant().as_millisecond())
        && (target.matches)(&Event { timestamp: time.clone(), steps: Vec::new(), ..turn.clone() })
}
