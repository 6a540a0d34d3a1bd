//! Chooses the few highlights by which a stretch is told.

use std::cmp::Reverse;
use std::collections::HashSet;

use crate::event::{Event, Kind, Subject};
use crate::query::days::Stretch;
use crate::query::turns::is_self_contained;

/// More than this many lines for one stretch would make it a log.
const MOST_HIGHLIGHTS: usize = 8;
const MOST_OPENINGS: usize = 3;
const MOST_LATER_REQUESTS: usize = 3;

/// The most telling first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Worth {
    Opening,
    Note,
    Commit,
    MinorCommit,
    Request,
    ShortRequest,
}

/// Keeps the request that began each session, then what people wrote, then commits, then a few other requests.
pub fn abridge(stretch: &mut Stretch) {
    // One more line costs as much as the line that would count it.
    if stretch.highlights.len() <= MOST_HIGHLIGHTS + 1 {
        return;
    }
    let chosen = most_telling(&stretch.highlights);
    for (index, event) in std::mem::take(&mut stretch.highlights).into_iter().enumerate() {
        if chosen.contains(&index) {
            stretch.highlights.push(event);
        } else {
            stretch.untold.push(event.kind());
        }
    }
}

/// Their places among `highlights`.
fn most_telling(highlights: &[Event]) -> Vec<usize> {
    let mut sessions = HashSet::new();
    let mut ranked = Vec::new();
    for (index, event) in highlights.iter().enumerate() {
        let text = event.text.as_deref().unwrap_or_default();
        let worth = match event.kind() {
            Kind::AgentTurn if sessions.len() < MOST_OPENINGS && sessions.insert(event.session()) => {
                Worth::Opening
            }
            Kind::AgentTurn if is_self_contained(text) => Worth::Request,
            Kind::AgentTurn => Worth::ShortRequest,
            Kind::GitCommit if Subject::of(text) == Subject::Change => Worth::Commit,
            Kind::GitCommit => Worth::MinorCommit,
            _ => Worth::Note,
        };
        ranked.push((worth, Reverse(index)));
    }
    ranked.sort_unstable();
    let before_requests = ranked.partition_point(|(worth, _)| *worth < Worth::Request);
    ranked.truncate(MOST_HIGHLIGHTS.min(before_requests + MOST_LATER_REQUESTS));
    ranked.into_iter().map(|(_, Reverse(index))| index).collect()
}
