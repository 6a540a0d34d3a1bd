//! One event, by its id or the start of it.

use anyhow::{Result, bail, ensure};

use super::{Events, Filter, Range, Words};
use crate::event::Event;
use crate::store::History;
use crate::store::searchable::may_be_prefix;
use crate::text::{one_line, same_name};

/// The first group of a UUID.
const SHORT_ID_DIGITS: usize = 8;
const MOST_COMPARED: usize = 100;
const MOST_NAMED: usize = 5;
const ID_BYTES: usize = 80;

/// Enough of an event's id to find it. Another writer's ids may all begin alike, so they are kept whole.
pub fn short_id(event: &Event) -> &str {
    let is_random = uuid::Uuid::try_parse(&event.id)
        .is_ok_and(|id| matches!(id.get_version(), Some(uuid::Version::Random | uuid::Version::Custom)));
    if is_random && event.id.starts_with(char::is_alphanumeric) {
        &event.id[..SHORT_ID_DIGITS]
    } else {
        &event.id
    }
}

/// The event of `range` that has this id, or else the only one whose id begins so.
pub fn find(history: &History, id: &str, range: Range) -> Result<Event> {
    let id = id.trim();
    ensure!(!id.is_empty(), "the id is empty; give one from recall, such as 0b5c2f6e");
    let mut filter = Filter::default().with_dropped_commits().within(range);
    filter.words = Words::id(id);
    let mut found = Events::new(history, filter).up_to(MOST_COMPARED)?;
    if let Some(exact) = found.iter().position(|event| same_name(&event.id, id)) {
        return Ok(found.swap_remove(exact));
    }
    let id = one_line(id, ID_BYTES);
    ensure!(may_be_prefix(&id), "no event has the id \"{id}\"; give at least its first seven characters");
    found.dedup_by(|a, b| a.id == b.id);
    if found.len() > 1 {
        let named = found.iter().take(MOST_NAMED);
        let named: Vec<_> =
            named.map(|event| format!("{} of {:.0}", one_line(&event.id, ID_BYTES), event.time())).collect();
        bail!("several ids begin with \"{id}\"; give one whole: {}", named.join(", "));
    }
    match found.pop() {
        Some(event) => Ok(event),
        None => bail!("no event has the id \"{id}\"; it may have been forgotten"),
    }
}
