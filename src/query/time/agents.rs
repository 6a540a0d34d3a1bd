//! The agents' time and tokens in a range, from the digests. They are no part of the person's hours.

use anyhow::Result;
use foldhash::HashMap;

use super::keys::{Keys, PieceOfWork};
use crate::event::{Effort, Kind};
use crate::query::scan::{days_in, map_all, select};
use crate::query::{Clock, Filter, Range};
use crate::store::History;

/// What one model adds to one row.
pub(super) struct AgentPart {
    pub keys: Vec<String>,
    pub model: String,
    pub effort: Effort,
}

pub(super) fn parts(
    history: &History,
    filter: &Filter,
    keys: &Keys,
    clock: &Clock,
) -> Result<Vec<AgentPart>> {
    // A turn is stored on the day of its request, and may work on into the range for days.
    let turns = filter.of_kind(Kind::AgentTurn).with_range(Range::until(filter.range.end));
    let of_day = |&day: &_| {
        let mut parts = Vec::new();
        if !history.segments(day).iter().any(|segment| segment.has_efforts_since(filter.range.start)) {
            return Ok(parts);
        }
        for mut selection in select(history, day, &turns)? {
            let efforts = selection.reader.efforts()?;
            let labels = Vec::from_iter(selection.reader.segment.labels());
            let mut alike = HashMap::<_, Effort>::default();
            let (mut date, mut day_range) = (day, clock.days(day, day));
            for slot in efforts.slots.iter().filter(|slot| filter.range.contains(slot.time)) {
                if let Ok(place) = selection.rows.binary_search_by_key(&slot.row, |row| row.number) {
                    let labels = &labels[selection.rows[place].labels as usize];
                    if !day_range.contains(slot.time) {
                        date = clock.date_of(slot.time);
                        day_range = clock.days(date, date);
                    }
                    *alike
                        .entry((date, labels.project, labels.branch, slot.agent, slot.model))
                        .or_default() += slot.effort;
                }
            }
            for ((date, project, branch, agent, model), effort) in alike {
                let [agent, model] = [agent, model].map(|name| efforts.names[name as usize].as_str());
                let piece = PieceOfWork { date, project, branch, agent, model, ..PieceOfWork::default() };
                parts.push(AgentPart { keys: keys.of(&piece)?, model: model.to_owned(), effort });
            }
        }
        Ok(parts)
    };
    Ok(map_all(days_in(&history.days()?, turns.range), of_day)?.into_iter().flatten().collect())
}
