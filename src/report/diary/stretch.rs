//! One stretch of work, in words, and the few highlights by which it is told.

use std::cmp::Reverse;
use std::collections::HashSet;

use crate::event::details::Turn;
use crate::event::{Event, Kind, Subject};
use crate::query::days::Stretch;
use crate::query::time::{Basis, Stint};
use crate::query::turns::is_self_contained;
use crate::report::describe::{NAME_BYTES, TEXT_BYTES, describe, id_tag, short_path};
use crate::report::page::{NOTABLE, PROJECT, Page, QUIET};
use crate::report::{Voice, when};
use crate::text::{count, counts};

const NOTE_BYTES: usize = 300;
const BRANCHES_BYTES: usize = 120;

/// More than this many lines for one stretch would make it a log.
const MOST_HIGHLIGHTS: usize = 8;
const MOST_OPENINGS: usize = 3;
const MOST_LATER_REQUESTS: usize = 3;

/// ` (1h 05m)`, ` (1h 05m, estimated)` or ` (1h 05m, 20m of it estimated)`. Nothing for less than a minute.
pub fn length_in_brackets(seconds: u64, estimated_seconds: u64) -> String {
    let estimated = estimated_part(seconds, estimated_seconds);
    if seconds < 60 { String::new() } else { format!(" ({}{estimated})", when::length(seconds)) }
}

/// The words that follow a length of which some is estimated.
pub fn estimated_part(seconds: u64, estimated_seconds: u64) -> String {
    match estimated_seconds {
        0 => String::new(),
        all if all == seconds => ", estimated".to_owned(),
        part => format!(", {} of it estimated", when::length(part)),
    }
}

fn hours(voice: &Voice, start: i64, end: i64) -> String {
    let start = when::hour(voice.clock, start);
    let end = when::hour(voice.clock, end);
    if start == end { start } else { format!("{start}–{end}") }
}

/// An abridged stretch's lines: when and where, what it was for, and the files.
pub fn tell(voice: &Voice, page: &Page, stretch: &Stretch) -> String {
    let mut text = page.paint(QUIET, &hours(voice, stretch.start, stretch.end));
    text += &format!(" {}", page.paint(PROJECT, &voice.show(&stretch.project, NAME_BYTES)));
    if !stretch.branches.is_empty() {
        text += &format!(" on {}", voice.show(&stretch.branches.join(", "), BRANCHES_BYTES));
    }
    text += &length_in_brackets(stretch.active_seconds, stretch.estimated_seconds);
    let mut add =
        |style, label: &str, what: &str| text += &format!("\n  {} {what}", page.paint(style, label));

    for mark in &stretch.marks {
        add(NOTABLE, if mark.basis == Basis::Call { "call:" } else { "entered:" }, &mark_words(voice, mark));
    }
    for (index, event) in stretch.highlights.iter().enumerate() {
        let said = describe(voice, event);
        let subject = voice.show(event.text(), TEXT_BYTES);
        let what = match event.kind() {
            // Where no commit or note follows to say what came of the requests, the last reply does.
            Kind::AgentTurn if index + 1 == stretch.highlights.len() => subject + &reply(voice, event),
            Kind::AgentTurn | Kind::GitCommit => subject,
            _ => voice.show(&said.text, NOTE_BYTES),
        };
        let id = page.paint(QUIET, &id_tag(voice, &event.id));
        add(said.tone.style(), &format!("{}:", said.label), &format!("{what} {id}"));
    }
    if !stretch.untold.is_empty() {
        add(QUIET, "and", &left_out(&stretch.untold));
    }
    if stretch.highlights.is_empty() && stretch.turn_count > 0 {
        add(QUIET, "agent:", &format!("went on with earlier work, in {}", count(stretch.turn_count, "turn")));
    }
    if !stretch.main_files.is_empty() {
        let names: Vec<_> = stretch.main_files.iter().map(|event| file_name(voice, event)).collect();
        let others = stretch.file_count - names.len();
        let more = if others > 0 { format!(" and {others} more") } else { String::new() };
        add(QUIET, "files:", &(names.join(", ") + &more));
    } else if stretch.highlights.is_empty() && stretch.command_count > 0 {
        add(QUIET, "shell:", &count(stretch.command_count, "command"));
    }
    if !stretch.main_windows.is_empty() {
        let titles: Vec<_> = stretch.main_windows.iter().map(|title| voice.show(title, NAME_BYTES)).collect();
        add(QUIET, "windows:", &titles.join("; "));
    }
    text
}

fn reply(voice: &Voice, turn: &Event) -> String {
    let outcome = turn.details::<Turn>().outcome;
    outcome.map(|outcome| format!(" → {}", voice.show(&outcome, TEXT_BYTES))).unwrap_or_default()
}

/// `2 more commits, 5 more requests`.
fn left_out(untold: &[Kind]) -> String {
    let number_of = |kind| untold.iter().filter(|&&other| other == kind).count();
    let (commits, requests) = (number_of(Kind::GitCommit), number_of(Kind::AgentTurn));
    let notes = untold.len() - commits - requests;
    counts([(notes, "more note"), (commits, "more commit"), (requests, "more request")]).join(", ")
}

/// `14:00–15:30 (1h 30m) Workshop`.
fn mark_words(voice: &Voice, mark: &Stint) -> String {
    let words = format!("{} ({})", hours(voice, mark.start, mark.end), when::length(mark.seconds()));
    mark.text.iter().fold(words, |words, text| format!("{words} {}", voice.show(text, TEXT_BYTES)))
}

fn file_name(voice: &Voice, change: &Event) -> String {
    match change.kind() {
        Kind::FileBurst => describe(voice, change).text,
        _ => voice.show(&short_path(voice, change, change.path.as_deref().unwrap_or_default()), NAME_BYTES),
    }
}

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

/// The places of the most telling ones among `highlights`.
fn most_telling(highlights: &[Event]) -> Vec<usize> {
    let mut sessions = HashSet::new();
    let mut ranked = Vec::new();
    for (index, event) in highlights.iter().enumerate() {
        let text = event.text();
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
