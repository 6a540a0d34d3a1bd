//! Which of a machine's events a person was behind, and when that person was there. Pure.
//!
//! ```text
//! desktop   window---beat---away      window . . . 6 min . . . window--stop
//! counts    recorded recorded                                  recorded
//!
//! no desktop      prompt----prompt---command . . . 16 min . . . prompt
//! counts        estimated estimated                          estimated
//! ```

use std::ops::Range;

use super::signs::{Sign, SignRole, TimedEvent};
use crate::event::{MAX_SILENCE_MS, MAX_UNSEEN_MS, MINUTE_MS};
use crate::project::Program;

/// How long it usually takes to read an agent's reply and write the next prompt.
pub const WRITING_MS: i64 = 5 * MINUTE_MS / 2;
/// A hook, the file watcher or a polled desktop tells of a thing up to this much after it happened.
const DELAY_MS: i64 = 3000;

/// Leaves only what a person did, in the order in which they did it.
pub fn keep_persons_own(events: &mut Vec<TimedEvent>) {
    // Earlier versions did not mark what only terminals told, but that has neither windows nor programs.
    let shows_window = |sign: &Sign| {
        sign.role == SignRole::Window || sign.role == SignRole::Beat && !sign.process.is_empty()
    };
    let has_desktop = events.iter().any(|event| shows_window(event.sign));
    correct_for_delays(events);
    // The latest `away`, until a desktop sees the user again or stops looking.
    let mut absence: Option<TimedEvent> = None;
    let mut noticed = i64::MIN;
    let mut agents_at_work: Vec<TimedEvent> = Vec::new();
    events.retain(|event| {
        let sign = event.sign;
        if matches!(sign.role, SignRole::Prompt | SignRole::ScriptedTurn) {
            agents_at_work.retain(|turn| event.time <= turn.until + DELAY_MS);
            agents_at_work.push(*event);
        }
        match sign.role {
            SignRole::End | SignRole::Blank => {
                absence = (sign.is_absence && has_desktop).then_some(*event);
                noticed = noticed.max(event.until);
                true
            }
            // A window that came up after the last input was not the user's doing.
            SignRole::Window | SignRole::Beat | SignRole::Typing if event.time < noticed => false,
            SignRole::Window | SignRole::Beat | SignRole::Typing => {
                absence = None;
                true
            }
            SignRole::Command | SignRole::Prompt => absence.is_none() || sign.is_remote,
            SignRole::Save => {
                let is_behind_it =
                    |turn: &TimedEvent| event.time <= turn.until + DELAY_MS && turn.sign.agrees_with(sign);
                absence.is_none() && !agents_at_work.iter().any(is_behind_it)
            }
            SignRole::ScriptedTurn | SignRole::Nothing => false,
        }
    });
}

/// An instruction just after an `away` was the last input itself. One just before a terminal's title that agrees
/// with it was typed in that terminal.
fn correct_for_delays(events: &mut [TimedEvent]) {
    for place in 1..events.len() {
        let (first, second) = (events[place - 1], events[place]);
        let is_last_input = first.sign.is_absence && second.sign.role.is_instruction();
        let is_late_title = first.sign.role.is_instruction()
            && second.sign.role == SignRole::Window
            && second.sign.program == Program::Terminal
            && second.sign.names_project
            && second.sign.agrees_with(first.sign);
        if second.time - first.time <= DELAY_MS && (is_last_input || is_late_title) {
            events[place - 1] = TimedEvent { time: first.time, ..second };
            events[place] = first;
        }
    }
}

/// The times at which a desktop saw the user. Each sign counts until the next, if that comes soon enough.
pub fn recorded(events: &[TimedEvent]) -> Vec<Range<i64>> {
    let mut times = Vec::new();
    let mut last_seen = None;
    let mut counts_from = None;
    for event in events {
        let role = event.sign.role;
        let is_at_desktop =
            role == SignRole::Command && last_seen.is_some_and(|seen| event.time - seen <= MAX_SILENCE_MS);
        if !(role.is_seen() || role.is_end() || is_at_desktop) {
            continue;
        }
        if let Some(start) = counts_from.filter(|start| event.time - start <= MAX_SILENCE_MS) {
            extend(&mut times, start..event.time);
        }
        counts_from = (!role.is_end()).then_some(event.time);
        if !is_at_desktop {
            last_seen = counts_from;
        }
    }
    times
}

/// The times at which prompts and commands show that the user was there. Input to terminals makes no time by
/// itself: it only fills in what lies near those, or near the saves that followed them.
pub fn estimated(events: &[TimedEvent]) -> Vec<Range<i64>> {
    let mut times = Vec::new();
    let mut instructions = events.iter().filter(|event| event.sign.role.is_instruction()).peekable();
    let mut before: Option<&TimedEvent> = None;
    let mut vouched_until = i64::MIN;
    for event in events {
        let role = event.sign.role;
        if role == SignRole::Save {
            if event.time <= vouched_until {
                vouched_until = event.time + MAX_UNSEEN_MS;
            }
            continue;
        }
        let is_vouched_for = event.time <= vouched_until
            || instructions.peek().is_some_and(|next| next.time - event.time <= MAX_UNSEEN_MS);
        let goes_on = |before: &TimedEvent| {
            let longest = match (before.sign.role.is_instruction(), role.is_instruction()) {
                (true, true) => MAX_UNSEEN_MS,
                _ => MAX_SILENCE_MS,
            };
            !before.sign.role.is_end() && is_vouched_for && event.time - before.time <= longest
        };
        let start = match before {
            Some(before) if goes_on(before) => before.time,
            _ if role == SignRole::Prompt => {
                before.map_or(i64::MIN, |it| it.time).max(event.time - WRITING_MS)
            }
            _ => event.time,
        };
        extend(&mut times, start..event.time);
        if role.is_instruction() {
            instructions.next();
            vouched_until = event.time + MAX_UNSEEN_MS;
        }
        before = Some(event);
    }
    times
}

fn extend(times: &mut Vec<Range<i64>>, next: Range<i64>) {
    match times.last_mut() {
        Some(last) if last.end == next.start => last.end = next.end,
        _ if next.is_empty() => {}
        _ => times.push(next),
    }
}
