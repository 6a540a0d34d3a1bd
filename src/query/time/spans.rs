//! From signs of presence to spans of active time. Pure: how long each sign counts is decided here.
//!
//! ```text
//! desk    a-----b--------away        c . . . 6 min . . . d--stop
//! laptop           x--y
//! counts  aaaaaabbbxxxbbb                                ddd
//! ```

use super::attention::Attention;
use super::signs::{Sign, SignRole, TimedEvent};
use crate::event::MAX_SILENCE_MS;

/// What the user did before a night still names the project in the morning, but not after a longer break.
const LONGEST_BREAK_MS: i64 = 20 * 3_600_000;

/// In milliseconds, with the end left out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    pub start: i64,
    pub end: i64,
    /// The labels that give the project and the branch.
    pub named_by: u32,
    /// The labels that give the program.
    pub program: u32,
    /// The row that gives the title.
    pub row: u32,
    pub basis: Basis,
}

/// How we know that a stretch of time was work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Basis {
    Recorded,
    Call,
    Entered,
    /// Nothing told of presence, so it is inferred from a person's prompts and commands.
    Estimated,
}

/// The spans of one machine's events, which are in time order.
pub fn of_machine(events: &[TimedEvent], signs: &[Sign]) -> Vec<Span> {
    let mut attention = Attention::new(signs);
    let mut spans = Vec::with_capacity(events.len());
    // The latest sign's span so far. Prompts cut pieces off it, which only count if the next sign comes in time.
    let mut open: Option<Span> = None;
    let mut sign_time = 0;
    let mut last_time = 0;
    // This many of the spans count, whatever comes next.
    let mut confirmed = 0;
    for &event in events {
        let sign = &signs[event.labels as usize];
        if sign.role == SignRole::Blank || event.time - last_time > LONGEST_BREAK_MS {
            attention = Attention::new(signs);
        }
        last_time = event.time;
        if sign.role == SignRole::Prompt {
            if attention.instruction(event)
                && let Some(open) = &mut open
            {
                spans.extend((open.start < event.time).then_some(Span { end: event.time, ..*open }));
                open.start = event.time;
                open.named_by = event.labels;
            }
            continue;
        }
        let came_in_time = event.time - sign_time <= MAX_SILENCE_MS;
        let ended = if came_in_time { open } else { None };
        open = None;
        match ended {
            Some(ended) if ended.start < event.time => spans.push(Span { end: event.time, ..ended }),
            Some(_) => {}
            None => spans.truncate(confirmed),
        }
        confirmed = spans.len();
        sign_time = event.time;
        let named_by = match sign.role {
            SignRole::Window => attention.window(event),
            SignRole::Beat => attention.beat(event),
            SignRole::Command => {
                if ended.is_none() {
                    attention.lose_window();
                }
                attention.instruction(event);
                event.labels
            }
            SignRole::End | SignRole::Blank | SignRole::Prompt | SignRole::Nothing => continue,
        };
        let front = attention.front().unwrap_or(event);
        let borrows_program = sign.process.is_empty() && !signs[front.labels as usize].process.is_empty();
        open = Some(Span {
            start: event.time,
            end: event.time,
            named_by,
            program: if borrows_program { front.labels } else { event.labels },
            row: front.row,
            basis: if attention.is_in_call() { Basis::Call } else { Basis::Recorded },
        });
    }
    spans.truncate(confirmed);
    spans
}

/// Cuts the spans of several machines so that no moment counts twice: the later sign wins for as long as it lasts.
pub fn without_overlap(mut spans: Vec<Span>) -> Vec<Span> {
    spans.sort_by_key(|span| span.start);
    let mut cut = Vec::with_capacity(spans.len());
    let mut interrupted = Vec::<Span>::new();
    let mut now = i64::MIN;
    for next in spans.iter().map(Some).chain([None]) {
        let until = next.map_or(i64::MAX, |next| next.start);
        while now < until
            && let Some(&latest) = interrupted.last()
        {
            if latest.end > now {
                cut.push(Span { start: now, end: latest.end.min(until), ..latest });
                now = latest.end.min(until);
            }
            interrupted.pop_if(|latest| latest.end <= now);
        }
        interrupted.extend(next);
        now = until;
    }
    cut
}

/// Puts `replacement`, or nothing, in place of what sorted spans have from `start` up to `end`.
pub fn replace(spans: &mut Vec<Span>, start: i64, end: i64, replacement: Option<Span>) {
    let first = spans.partition_point(|span| span.end <= start);
    let beyond = spans.partition_point(|span| span.start < end);
    let touched = &spans[first..beyond];
    let head = touched.first().filter(|span| span.start < start).map(|&span| Span { end: start, ..span });
    let tail = touched.last().filter(|span| span.end > end).map(|&span| Span { start: end, ..span });
    spans.splice(first..beyond, [head, replacement, tail].into_iter().flatten());
}
