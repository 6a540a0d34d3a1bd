//! `what_was_i_doing` and `diary`: each day as a colleague would tell it.

mod stretch;

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};

use self::stretch::tell;
pub use self::stretch::{abridge, estimated_part, length_in_brackets};
use super::describe::TEXT_BYTES;
use super::page::Page;
use super::{Coverage, Query, Records, Report, Request, Voice, when};
use crate::event::Kind;
use crate::query::days::{Day, Stretch, days};
use crate::query::time::{Basis, Stint};

const DEFAULT_LIMIT: usize = 100;
const DAY_HEADING_BYTES: usize = 40;
/// About the fewest bytes in which a time, a project or a file is named.
const LEAST_LINE_BYTES: usize = 16;

pub struct Diary {
    coverage: Coverage,
    /// The latest first.
    days: Vec<Day>,
    /// The end of the latest stretch that is left out.
    more_until: Option<i64>,
}

impl Report for Diary {
    fn gather(records: &Records, request: &Request, voice: &Voice) -> Result<Self> {
        let Query { filter, limit, .. } = &Query::from_request(request, records, voice)?;
        let mut stretches_left = limit.unwrap_or(DEFAULT_LIMIT);
        // JSON has every highlight.
        let is_whole = request.is_json();
        // Days are costly, so no more are made than a model's text has room for.
        let mut bytes_left = if is_whole { usize::MAX } else { voice.budget };
        let mut told = Vec::new();
        let mut more_until = None;
        let finish = if is_whole { |_: &mut Stretch| {} } else { abridge };
        let told_of = if is_whole { filter } else { &filter.without_steps() };
        for day in days(records.history(), told_of, &records.clock, finish) {
            let mut day = day?;
            let shown = day.stretches.len().min(stretches_left);
            more_until = day.stretches.drain(shown..).next().map(|stretch| stretch.end);
            stretches_left -= shown;
            bytes_left = bytes_left.saturating_sub(day.stretches.iter().map(least_bytes).sum());
            if bytes_left == 0 {
                more_until = more_until.or(Some(records.clock.start_of(day.date) - 1));
            }
            if shown > 0 {
                told.push(day);
            }
            if more_until.is_some() {
                break;
            }
        }
        Ok(Self { coverage: Coverage::gather(records, filter, told.is_empty())?, days: told, more_until })
    }

    fn text(&self, voice: &Voice) -> String {
        let mut page = self.coverage.page(voice, "Diary");
        let cut = self.days.iter().find_map(|day| write_day(voice, &mut page, day));
        if let Some(end) = cut.or(self.more_until) {
            let until = voice.either("until=", "--until ").to_owned() + &when::stamp(voice.clock, end);
            page.aside(format!("There is more: narrow the project or period, or continue with {until}"));
        }
        page.finish()
    }

    fn json(&self, voice: &Voice) -> impl Serialize {
        let days: Vec<_> = self.days.iter().map(|day| day_json(voice, day)).collect();
        let more_until = self.more_until.map(|end| when::stamp(voice.clock, end));
        self.coverage.json(voice, json!({"days": days, "more_until": more_until}))
    }
}

fn least_bytes(stretch: &Stretch) -> usize {
    let texts =
        stretch.highlights.iter().map(|event| event.text.as_ref().map_or(0, String::len).min(TEXT_BYTES));
    LEAST_LINE_BYTES * (2 + stretch.main_files.len()) + texts.sum::<usize>()
}

/// Writes the day's latest stretches that fit. Returns the end of the first that does not.
fn write_day(voice: &Voice, page: &mut Page, day: &Day) -> Option<i64> {
    let mut room = page.room().saturating_sub(DAY_HEADING_BYTES);
    let mut told = Vec::new();
    for stretch in &day.stretches {
        let text = tell(voice, page, stretch);
        let Some(left) = room.checked_sub(text.len() + 1) else { break };
        room = left;
        told.push((stretch.start, text));
    }
    let cut = day.stretches.get(told.len()).map(|stretch| stretch.end);
    if !told.is_empty() {
        let estimated = estimated_part(day.active_seconds, day.estimated_seconds);
        let active = format!(", {} active{estimated}", when::length(day.active_seconds));
        page.heading(when::day(day.date) + if day.active_seconds < 60 { "" } else { &active });
    }
    // Days run back from today, but each reads from its morning.
    told.sort_by_key(|(start, _)| *start);
    told.iter().for_each(|(_, text)| page.line(text));
    cut
}

fn day_json(voice: &Voice, day: &Day) -> Value {
    let stretches: Vec<_> = day.stretches.iter().rev().map(|stretch| stretch_json(voice, stretch)).collect();
    json!({"date": day.date, "active_seconds": day.active_seconds, "estimated_seconds": day.estimated_seconds, "stretches": stretches})
}

fn stretch_json(voice: &Voice, stretch: &Stretch) -> Value {
    let events = |is_wanted: fn(Kind) -> bool| {
        Vec::from_iter(stretch.highlights.iter().filter(|event| is_wanted(event.kind())))
    };
    json!({
        "project": stretch.project,
        "start": when::stamp(voice.clock, stretch.start),
        "end": when::stamp(voice.clock, stretch.end),
        "active_seconds": stretch.active_seconds,
        "estimated_seconds": stretch.estimated_seconds,
        "branches": stretch.branches,
        "commits": events(|kind| kind == Kind::GitCommit),
        "agent_turns": events(|kind| kind == Kind::AgentTurn),
        "notes": events(Kind::is_manual),
        "calls": marks_json(voice, &stretch.marks, Basis::Call),
        "entered": marks_json(voice, &stretch.marks, Basis::Entered),
        "files": Vec::from_iter(stretch.main_files.iter().map(|event| &event.path)),
        "file_count": stretch.file_count,
        "command_count": stretch.command_count,
        "windows": stretch.main_windows,
    })
}

/// The calls among `marks`, or the entries.
pub(super) fn marks_json(voice: &Voice, marks: &[Stint], basis: Basis) -> Value {
    let stamp = |millis| when::stamp(voice.clock, millis);
    let json = |mark: &Stint| json!({"start": stamp(mark.start), "end": stamp(mark.end), "text": mark.text});
    marks.iter().filter(|mark| mark.basis == basis).map(json).collect()
}
