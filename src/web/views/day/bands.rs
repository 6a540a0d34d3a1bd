//! The timeline's thin lanes: calls, estimated time, the user's own entries, and the breaks by their cause.

use anyhow::Result;

use super::{DayView, overview};
use crate::event::details::{Away, Paused};
use crate::event::{Event, Kind};
use crate::query::Range;
use crate::query::time::Basis;
use crate::web::charts::timeline::{Band, BandStyle};
use crate::web::interval::{self, Interval, MINUTE_MS};

/// A shorter gap in active time is not shown as a break.
const SHORTEST_BREAK_MS: i64 = 3 * MINUTE_MS;
const REASON_BYTES: usize = 40;

pub fn of(day: &DayView) -> Result<Vec<Band>> {
    let pauses = pauses(day)?;
    let entries: Vec<_> =
        day.entries.iter().map(|entry| Interval::from(entry).within(day.interval())).collect();
    let mut away = Band { name: "Away", style: BandStyle::Breaks, pieces: Vec::new() };
    let mut stopped = Band { name: "Recorder off", style: BandStyle::Breaks, pieces: Vec::new() };
    let signs =
        day.filter.only(|labels| matches!(labels.kind, Kind::Away | Kind::DaemonStop | Kind::DaemonStart));
    let signs: Vec<_> = day.visit.events(signs).collect::<Result<_>>()?;
    let gaps = day.stints.windows(2).map(|pair| Interval { start: pair[0].end, end: pair[1].start });
    for gap in long_ones(interval::without(interval::without(gaps, &pauses), &entries)) {
        match cause(day, gap, &signs) {
            BreakCause::Away(words) => away.pieces.push((gap, words)),
            BreakCause::Stopped => stopped.pieces.push((gap, "The recorder was not running".to_owned())),
        }
    }
    let entered =
        entries.into_iter().zip(day.entries.iter().map(|entry| overview::entry_words(day.visit, entry)));
    let paused = pauses.into_iter().map(|pause| (pause, "Recording was paused".to_owned()));
    Ok(vec![
        Band { name: "Calls", style: BandStyle::Calls, pieces: runs(day, Basis::Call, "A call") },
        Band {
            name: "Estimated",
            style: BandStyle::Calls,
            pieces: runs(day, Basis::Estimated, "Estimated from prompts and commands"),
        },
        Band { name: "Entered", style: BandStyle::Entries, pieces: entered.collect() },
        Band { name: "Paused", style: BandStyle::Breaks, pieces: paused.collect() },
        stopped,
        away,
    ])
}

fn long_ones(gaps: Vec<Interval>) -> impl Iterator<Item = Interval> {
    gaps.into_iter().filter(|gap| gap.millis() >= SHORTEST_BREAK_MS)
}

fn runs(day: &DayView, basis: Basis, words: &str) -> Vec<(Interval, String)> {
    let stints: Vec<_> = day.stints.iter().filter(|stint| stint.basis == basis).map(Interval::from).collect();
    let runs = stints.chunk_by(|earlier, later| later.start - earlier.end < MINUTE_MS);
    runs.map(|run| (interval::extent(run), words.to_owned())).collect()
}

enum BreakCause {
    Away(String),
    Stopped,
}

/// The first of the `signs`, which are newest first, that falls in the gap.
fn cause(day: &DayView, gap: Interval, signs: &[Event]) -> BreakCause {
    let Some(sign) = signs.iter().rfind(|sign| (gap.start..=gap.end).contains(&sign.millis())) else {
        return BreakCause::Away("No sign of presence".to_owned());
    };
    match (sign.kind(), sign.details::<Away>().reason) {
        (Kind::Away, Some(reason)) => {
            BreakCause::Away(format!("Away ({})", day.visit.show(&reason, REASON_BYTES)))
        }
        (Kind::Away, None) => BreakCause::Away("Away".to_owned()),
        // A daemon that was killed wrote no stop, but its next start tells of it.
        _ => BreakCause::Stopped,
    }
}

/// The parts of the day that were paused, in time order, also by a pause that began on an earlier day.
fn pauses(day: &DayView) -> Result<Vec<Interval>> {
    let whole = day.interval();
    let switches = day.visit.everything().only(|labels| matches!(labels.kind, Kind::Paused | Kind::Unpaused));
    let mut pauses = Vec::new();
    let mut next_switch = whole.end.min(day.visit.clock().now.as_millisecond());
    for switch in day.visit.events(switches.within(Range::until(day.filter.range.end))) {
        let switch = switch?;
        if switch.kind() == Kind::Paused {
            let until = switch.details::<Paused>().until.map(|until| until.instant().as_millisecond());
            let end = until.unwrap_or(next_switch).min(next_switch);
            pauses.insert(0, Interval { start: switch.millis(), end }.within(whole));
        }
        next_switch = switch.millis();
        if next_switch <= whole.start {
            break;
        }
    }
    // Another machine may have recorded meanwhile, and the user may have entered the time.
    let active: Vec<_> = day.stints.iter().map(Interval::from).collect();
    Ok(interval::without(pauses, &active))
}
