//! `read_event` and `show`: an event or a session, whole.

mod paging;
mod part;
mod text;
mod turn;

use anyhow::Result;
use itertools::Itertools;
use serde::Serialize;

use self::paging::PageStart;
pub use self::part::ConversationPart;
pub use self::text::spaced_as_written;
pub use self::turn::{ItemRole, TurnItem, WholeTurn, cut_off};
use super::unrecorded::find_commit;
use super::{Records, Report, Request, Voice};
use crate::event::details::AgentRun;
use crate::event::{Event, Kind};
use crate::query::authorship::commits_holding;
use crate::query::event::{Named, look_up};
use crate::query::{Filter, Range, Words, or_none, scan};
use crate::store::DAY_MS;

const TURNS_ON_EACH_SIDE: usize = 2;
const MOST_FAILURES: usize = 3;
const INDENT: &str = "  ";

/// What was opened, and where the reader is in it.
pub struct Shown {
    opened: Opened,
    cursor: Option<PageStart>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Opened {
    Event(Box<OpenedEvent>),
    Session(OpenedSession),
}

/// Each list is oldest first, and empty unless the event is a turn.
#[derive(Serialize)]
pub struct OpenedEvent {
    #[serde(flatten)]
    pub whole: WholeTurn,
    /// Turns of the same conversation.
    pub before: Vec<Event>,
    pub after: Vec<Event>,
    /// Those that hold its edits.
    pub commits: Vec<Event>,
    /// The last commands that failed for the agent during the turn.
    pub failures: Vec<Event>,
}

#[derive(Serialize)]
pub struct OpenedSession {
    /// The client's own id.
    pub session: String,
    /// The session that this one was forked from.
    pub continues: Option<String>,
    /// Oldest first, and never empty.
    pub turns: Vec<WholeTurn>,
}

impl Report for Shown {
    fn gather(records: &Records, request: &Request, _: &Voice) -> Result<Self> {
        let cursor = request.cursor.as_deref().map(str::parse).transpose()?;
        let opened = match named(records, request.id.as_deref().unwrap_or_default())? {
            Named::Event(event) => Opened::Event(Box::new(OpenedEvent::around(records, *event)?)),
            Named::Session { id, turns } => {
                let commands = conversation_of(records, &turns[0]).of_kind(Kind::AgentCommand);
                let commands = records.events(commands).oldest_first()?;
                let turns = WholeTurn::all(turns, commands);
                let continues = turns.iter().find_map(|turn| turn.summary().continues);
                Opened::Session(OpenedSession { session: id, continues, turns })
            }
        };
        Ok(Self { opened, cursor })
    }

    fn text(&self, voice: &Voice) -> String {
        paging::page(voice, &text::title(voice, &self.opened), &text::body(voice, &self.opened), self.cursor)
    }

    fn json(&self, voice: &Voice) -> impl Serialize {
        paging::json_page(voice, serde_json::json!(self.opened), self.cursor)
    }
}

/// What an event's id, a session's or a commit's hash names in the history, or else in Git. Its start is enough.
pub fn named(records: &Records, id: &str) -> Result<Named> {
    let from_git = || find_commit(records, id.trim()).map(|commit| Named::Event(Box::new(commit)));
    look_up(records.history(), id).or_else(|error| from_git().ok_or(error))
}

impl OpenedEvent {
    fn around(records: &Records, event: Event) -> Result<Self> {
        if event.kind() != Kind::AgentTurn {
            let whole = WholeTurn::new(event);
            return Ok(Self { whole, before: vec![], after: vec![], commits: vec![], failures: vec![] });
        }
        let commits = commits_holding(records.history(), &of_project(records, &event, Range::ALL), &event)?;
        let (mut turns, commands) = surroundings(records, &event)?;
        turns.retain(|turn| turn.id != event.id);
        let place = turns.partition_point(|turn| turn.time() < event.time());
        turns.insert(place, event);

        let mut turns = WholeTurn::all(turns, commands);
        let whole = turns.remove(place);
        let after = turns.drain(place..).take(TURNS_ON_EACH_SIDE).map(|turn| turn.event).collect();
        let before = turns.into_iter().tail(TURNS_ON_EACH_SIDE).map(|turn| turn.event).collect();
        let failures =
            whole.commands.iter().filter(|run| run.has_failed()).tail(MOST_FAILURES).cloned().collect();
        Ok(Self { whole, before, after, commits, failures })
    }
}

/// The turns and commands of a turn's session. Without a session, those near it in its project that have none either.
fn conversation_of<'a>(records: &Records, turn: &'a Event) -> Filter<'a> {
    let session = turn.session().unwrap_or_default();
    let near = Range { start: turn.millis() - DAY_MS, end: turn.millis() + DAY_MS };
    let place = if session.trim().is_empty() { of_project(records, turn, near) } else { Filter::default() };
    place.only(move |labels| labels.session == session)
}

/// The turns near a turn in its conversation, and the commands that may be its own. Both are oldest first.
fn surroundings(records: &Records, turn: &Event) -> Result<(Vec<Event>, Vec<Event>)> {
    let [turns, commands] =
        [Kind::AgentTurn, Kind::AgentCommand].map(|kind| conversation_of(records, turn).of_kind(kind));
    let read = |filter: Filter| records.events(filter).oldest_first();
    let times = scan::times(records.history(), &turns)?;
    let first = times.partition_point(|&time| time < turn.millis()).checked_sub(TURNS_ON_EACH_SIDE);
    let last = times.partition_point(|&time| time <= turn.millis()) + TURNS_ON_EACH_SIDE - 1;
    let near = Range {
        start: first.map_or(Range::ALL.start, |first| times[first]),
        end: times.get(last).copied().unwrap_or(Range::ALL.end),
    };
    let mut turns_read = read(turns.within(near))?;
    let mut runs = read(commands.within(near))?;
    // Work in the background may go on during any later turn.
    for id in turn.ids() {
        let naming = read(commands.with_words(Words::value(id)))?;
        runs.extend(naming.into_iter().filter(|run| !near.contains(run.millis())));
    }
    runs.sort_by_key(Event::time);
    let is_far = |id: String| !turns_read.iter().flat_map(Event::ids).any(|near| near == id);
    if runs.iter().filter_map(|run| run.details::<AgentRun>().turn).any(is_far) {
        turns_read = read(turns)?;
    }
    Ok((turns_read, runs))
}

fn of_project(records: &Records, event: &Event, range: Range) -> Filter<'static> {
    let label = or_none(event.project.as_deref().unwrap_or_default());
    Filter::in_project(&records.projects().naming(), label).within(range)
}
