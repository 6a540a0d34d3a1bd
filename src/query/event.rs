//! What an id names: an event, a commit by its hash, or a session. The start of an id will do.

use anyhow::{Result, bail, ensure};

use super::{Events, Filter, Range, Words, sessions};
use crate::event::details::GitCommit;
use crate::event::{Event, Kind};
use crate::store::History;
use crate::store::searchable::may_be_prefix;
use crate::text::{fold, one_line, same_name};

/// The first group of a UUID.
const SHORT_ID_DIGITS: usize = 8;
const MOST_COMPARED: usize = 100;
const MOST_NAMED: usize = 5;
const ID_BYTES: usize = 80;
/// Git takes no shorter start of a hash either.
const MIN_HASH_DIGITS: usize = 4;

pub enum Named {
    Event(Box<Event>),
    /// Its turns are oldest first, and there is at least one.
    Session {
        id: String,
        turns: Vec<Event>,
    },
}

/// Something with its whole id or hash.
struct Identified<T> {
    id: String,
    /// What it is and when, which tells it from others.
    note: String,
    found: T,
}

/// Enough of an event's id to find it. Another writer's ids may all begin alike, so they are kept whole.
pub fn shortened_id(id: &str) -> &str {
    let is_random = uuid::Uuid::try_parse(id)
        .is_ok_and(|id| matches!(id.get_version(), Some(uuid::Version::Random | uuid::Version::Custom)));
    if is_random && id.starts_with(char::is_alphanumeric) { &id[..SHORT_ID_DIGITS] } else { id }
}

/// The event of `range` that has this id, or else the only one whose id begins so.
pub fn find(history: &History, id: &str, range: Range) -> Result<Event> {
    let id = given(id)?;
    choose(id, events(history, id, range, |event| event)?)
}

/// The event, commit or session that has this id, or else the only one whose id begins so.
pub fn look_up(history: &History, id: &str) -> Result<Named> {
    let id = given(id)?;
    let mut candidates = events(history, id, Range::ALL, |event| Named::Event(Box::new(event)))?;
    if !candidates.iter().any(|candidate| same_name(&candidate.id, id)) {
        candidates.extend(session(history, id)?);
        candidates.extend(commits(history, id)?);
    }
    choose(id, candidates)
}

fn given(id: &str) -> Result<&str> {
    ensure!(!id.trim().is_empty(), "the id is empty; give one from recall, such as 0b5c2f6e");
    Ok(id.trim())
}

fn events<T>(history: &History, id: &str, range: Range, wrap: fn(Event) -> T) -> Result<Vec<Identified<T>>> {
    let filter = Filter::default().with_dropped_commits().within(range).with_words(Words::id(id));
    let mut found = Events::new(history, filter).up_to(MOST_COMPARED)?;
    found.retain(|event| may_be_prefix(id) || same_name(&event.id, id));
    found.dedup_by(|a, b| a.id == b.id);
    let candidate = |event: Event| Identified {
        id: event.id.clone(),
        note: format!("of {:.0}", event.time()),
        found: wrap(event),
    };
    Ok(found.into_iter().map(candidate).collect())
}

fn session(history: &History, start: &str) -> Result<Option<Identified<Named>>> {
    let Some(exchanges) = sessions::find(history, start)? else { return Ok(None) };
    let turns = Vec::from_iter(exchanges.into_iter().map(|exchange| exchange.event));
    let id = turns[0].session().unwrap_or_default().to_owned();
    let note = format!("(a session of {:.0})", turns[0].time());
    Ok(Some(Identified { id: id.clone(), note, found: Named::Session { id, turns } }))
}

pub fn may_be_hash(start: &str) -> bool {
    start.len() >= MIN_HASH_DIGITS && start.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn commits(history: &History, start: &str) -> Result<Vec<Identified<Named>>> {
    if !may_be_hash(start) {
        return Ok(Vec::new());
    }
    let filter =
        Filter::default().with_dropped_commits().of_kind(Kind::GitCommit).with_words(Words::value(start));
    let mut found = Events::new(history, filter).up_to(usize::MAX)?;
    let hash = |commit: &Event| fold(&commit.details::<GitCommit>().head.unwrap_or_default());
    found.retain(|commit| hash(commit).starts_with(&fold(start)));
    // Two clones may hold one commit, and one of them may have dropped it.
    found.sort_by_cached_key(|commit| (hash(commit), commit.is_dropped()));
    found.dedup_by_key(|commit| hash(commit));
    let candidate = |commit: Event| Identified {
        id: hash(&commit),
        note: format!("(a commit of {:.0})", commit.time()),
        found: Named::Event(Box::new(commit)),
    };
    Ok(found.into_iter().map(candidate).collect())
}

fn choose<T>(id: &str, mut candidates: Vec<Identified<T>>) -> Result<T> {
    if let Some(exact) = candidates.iter().position(|candidate| same_name(&candidate.id, id)) {
        return Ok(candidates.swap_remove(exact).found);
    }
    let id = one_line(id, ID_BYTES);
    if candidates.len() > 1 {
        let named = candidates.iter().take(MOST_NAMED);
        let named = Vec::from_iter(named.map(|one| format!("{} {}", one_line(&one.id, ID_BYTES), one.note)));
        bail!("several ids begin with \"{id}\"; give one whole: {}", named.join(", "));
    }
    match candidates.pop() {
        Some(only) => Ok(only.found),
        None if may_be_prefix(&id) => bail!("no event has the id \"{id}\"; it may have been forgotten"),
        None => bail!("no event has the id \"{id}\"; give at least its first seven characters"),
    }
}
