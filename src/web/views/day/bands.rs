//! The timeline's thin lanes: calls, estimated time, the user's own entries, and the breaks by their cause.

use anyhow::Result;

use super::{DayView, overview};
use crate::event::details::{Away, Paused};
use crate::event::{Event, Kind, MINUTE_MS};
use crate::query::Range;
use crate::query::time::Basis;
use crate::web::interval::{self, Interval};

/// A shorter gap in active time is not shown as a break.
const SHORTEST_BREAK_MS: i64 = 3 * MINUTE_MS;
const REASON_BYTES: usize = 40;

/// A thin lane for something that is not a project.
pub struct Band {
    pub name: &'static str,
    pub style: BandStyle,
    /// Each with its first line of tooltip.
    pub pieces: Vec<(Interval, String)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum BandStyle {
    Calls,
    Entries,
    /// No active time, which is also hatched across all lanes.
    Breaks,
}

pub fn of(day: &DayView) -> Result<Vec<Band>> {
    let pauses = pauses(day)?;
    let entries: Vec<_> =
        day.entries.iter().map(|entry| Interval::from(entry).within(day.interval())).collect();
    let [mut entered, mut off] = [Vec::new(), Vec::new()];
    for (index, entry) in day.entries.iter().enumerate() {
        let pieces = if entry.off { &mut off } else { &mut entered };
        // An entry counts only where no later one has replaced it.
        let standing = interval::without([entries[index]], &entries[index + 1..]);
        pieces.extend(standing.into_iter().map(|part| (part, overview::entry_words(day.visit, entry))));
    }
    let [mut away, mut unknown, mut stopped] = [Vec::new(), Vec::new(), Vec::new()];
    let signs =
        day.filter.only(|labels| matches!(labels.kind, Kind::Away | Kind::DaemonStop | Kind::DaemonStart));
    let signs = day.visit.events(signs).oldest_first()?;
    let gaps = day.stints.windows(2).map(|pair| Interval { start: pair[0].end, end: pair[1].start });
    let explained = [&pauses[..], &entries].concat();
    for (part, cause) in long_ones(gaps).flat_map(|gap| causes(day, gap, &signs)) {
        let (pieces, words) = match cause {
            BreakCause::Unknown => (&mut unknown, "No sign of presence".to_owned()),
            BreakCause::Away(words) => (&mut away, words),
            BreakCause::Stopped => (&mut stopped, "The recorder was not running".to_owned()),
        };
        pieces.extend(long_ones(interval::without([part], &explained)).map(|part| (part, words.clone())));
    }
    let paused = pauses.into_iter().map(|pause| (pause, "Recording was paused".to_owned()));
    let band = |name, style, pieces| Band { name, style, pieces };
    Ok(vec![
        band("Calls", BandStyle::Calls, runs(day, Basis::Call, "A call")),
        band(
            "Estimated",
            BandStyle::Calls,
            runs(day, Basis::Estimated, "Estimated from prompts and commands"),
        ),
        band("Entered", BandStyle::Entries, entered),
        band("Not work", BandStyle::Entries, off),
        band("Paused", BandStyle::Breaks, paused.collect()),
        band("Recorder off", BandStyle::Breaks, stopped),
        band("Away", BandStyle::Breaks, away),
        band("No activity", BandStyle::Breaks, unknown),
    ])
}

fn long_ones(gaps: impl IntoIterator<Item = Interval>) -> impl Iterator<Item = Interval> {
    gaps.into_iter().filter(|gap| gap.millis() >= SHORTEST_BREAK_MS)
}

fn runs(day: &DayView, basis: Basis, words: &str) -> Vec<(Interval, String)> {
    let stints: Vec<_> = day.stints.iter().filter(|stint| stint.basis == basis).map(Interval::from).collect();
    let runs = stints.chunk_by(|earlier, later| later.start - earlier.end < MINUTE_MS);
    runs.map(|run| (interval::extent(run), words.to_owned())).collect()
}

#[derive(PartialEq)]
enum BreakCause {
    Unknown,
    Away(String),
    Stopped,
}

/// Divides a gap at each of the `signs`, which are oldest first, that falls in it.
fn causes(day: &DayView, gap: Interval, signs: &[Event]) -> Vec<(Interval, BreakCause)> {
    let mut parts = Vec::new();
    let (mut start, mut cause) = (gap.start, BreakCause::Unknown);
    for sign in signs.iter().filter(|sign| (gap.start..=gap.end).contains(&sign.millis())) {
        let next = match (sign.kind(), sign.details::<Away>().reason) {
            (Kind::Away, Some(reason)) => {
                BreakCause::Away(format!("Away ({})", day.visit.show(&reason, REASON_BYTES)))
            }
            (Kind::Away, None) => BreakCause::Away("Away".to_owned()),
            (Kind::DaemonStop, _) => BreakCause::Stopped,
            _ => BreakCause::Unknown,
        };
        // A daemon that was killed wrote no stop, but its next start tells of it.
        if sign.kind() == Kind::DaemonStart && cause == BreakCause::Unknown {
            cause = BreakCause::Stopped;
        }
        // A sign that comes soon also explains the moments before it.
        if cause != BreakCause::Unknown || sign.millis() - start >= SHORTEST_BREAK_MS {
            parts.push((Interval { start, end: sign.millis() }, cause));
            start = sign.millis();
        }
        cause = next;
    }
    parts.push((Interval { start, end: gap.end }, cause));
    parts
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
            let until = switch.details::<Paused>().until.map(|until| until.millis());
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
