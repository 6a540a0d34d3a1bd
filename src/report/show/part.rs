//! Some turns of a conversation, for a reader who cannot wait for thousands. Only those turns are read.

use anyhow::{Context, Result};

use super::{WholeTurn, conversation_of, of_project};
use crate::event::{Event, Kind};
use crate::query::authorship::commits_holding;
use crate::query::scan::{map_all, times};
use crate::query::turns::Exchange;
use crate::query::{Filter, Range};
use crate::report::Records;

pub struct ConversationPart {
    /// How many turns come before it, and how many there are in all.
    pub skipped: usize,
    pub total: usize,
    /// Oldest first, and never empty.
    pub turns: Vec<WholeTurn>,
    /// The place in `turns` of the one that was asked for.
    pub asked: usize,
}

impl ConversationPart {
    /// A conversation is cut into parts of so many turns.
    pub const TURNS: usize = 20;

    pub fn holding(records: &Records, turn: &Event) -> Result<Self> {
        let conversation = conversation_of(records, turn);
        let turns = conversation.of_kind(Kind::AgentTurn);
        let times = times(records.history(), &turns)?;
        let moment = Range { start: turn.millis(), end: turn.millis() };
        let at_once = records.events(turns.within(moment).without_steps()).oldest_first()?;
        let earlier = times.partition_point(|&time| time < turn.millis());
        let place = earlier + at_once.iter().position(|other| other.id == turn.id).unwrap_or(0);
        Self::read(records, &conversation, &times, place)
    }

    /// The part with the turn at `place`, which is counted from 0. A place past the end stands for the last turn.
    pub fn of_session(records: &Records, session: &str, place: usize) -> Result<Self> {
        let conversation = Filter::default().only(|labels| labels.session == session);
        let times = times(records.history(), &conversation.of_kind(Kind::AgentTurn))?;
        Self::read(records, &conversation, &times, place)
    }

    fn read(records: &Records, conversation: &Filter, times: &[i64], place: usize) -> Result<Self> {
        const GONE: &str = "no session has that id; it may have been forgotten";
        let place = place.min(times.len().checked_sub(1).context(GONE)?);
        let skipped = place - place % Self::TURNS;
        let next = times.len().min(skipped + Self::TURNS);
        // The turn after the part is read too, so that its commands are not given to the one before it.
        let period = Range { start: times[skipped], end: times[next.min(times.len() - 1)] };
        let turns = records.events(conversation.of_kind(Kind::AgentTurn).within(period)).oldest_first()?;

        // A subagent may go on after the next request.
        let ends = turns.iter().take(Self::TURNS).map(|turn| Exchange::new(turn.clone()).end());
        let end = times.get(next).map_or(Range::ALL.end, |&next| ends.fold(next, i64::max));
        let commands = conversation.of_kind(Kind::AgentCommand).within(Range { end, ..period });
        let turns = WholeTurn::all(turns, records.events(commands).oldest_first()?);

        let of_part_before = skipped - times.partition_point(|&time| time < period.start);
        let turns = Vec::from_iter(turns.into_iter().skip(of_part_before).take(Self::TURNS));
        let asked = (place - skipped).min(turns.len().checked_sub(1).context(GONE)?);
        Ok(Self { skipped, total: times.len(), turns, asked })
    }

    /// For each turn, the commits that hold its edits. Git is run for each that has any.
    pub fn commits(&self, records: &Records) -> Result<Vec<Vec<Event>>> {
        map_all(&self.turns, |turn| {
            commits_holding(records.history(), &of_project(records, &turn.event, Range::ALL), &turn.event)
        })
    }
}
