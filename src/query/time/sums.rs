//! What one day adds to a report.

use anyhow::Result;
use foldhash::HashMap;
use jiff::ToSpan;
use jiff::civil::Date;

use super::day::CountedDay;
use super::keys::{Keys, PieceOfWork, app_of};
use super::spans::{Basis, Span};
use crate::query::tally::Tally;
use crate::query::{Clock, Filter, Range};
use crate::store::Labels;

#[derive(Default)]
pub(super) struct DaySums {
    pub shares: Vec<RowPart>,
    /// The time that has no project: in all, by title, and by program where it has no title.
    pub unassigned: u64,
    pub titles: Vec<Tally>,
    pub untitled_programs: Vec<(String, u64)>,
}

/// A part of one row's time.
pub(super) struct RowPart {
    pub keys: Vec<String>,
    pub basis: Basis,
    pub millis: u64,
    /// An entry's text.
    pub text: Option<String>,
}

impl DaySums {
    pub fn of(mut day: CountedDay, filter: &Filter, keys: &Keys, clock: &Clock) -> Result<Self> {
        let wanted = day.wanted(filter);
        day.spans.retain(|span| wanted[span.named_by as usize]);
        let mut sums = Self::default();
        for (date, within) in dates_of(&day.spans, clock) {
            sums.add_shares(&day, date, within, keys)?;
        }
        sums.add_unassigned(day)?;
        Ok(sums)
    }

    fn add_shares(&mut self, day: &CountedDay, date: Date, within: Range, keys: &Keys) -> Result<()> {
        // Spans that get the same keys are summed first.
        let mut alike = HashMap::<_, u64>::default();
        for span in day.spans.iter().filter(|span| within.overlaps(span.start, span.end - 1)) {
            let text = day.entry_of(span).and_then(|entry| entry.text.as_deref());
            let millis = span.end.min(within.end + 1).abs_diff(span.start.max(within.start));
            let entered_at = (span.basis == Basis::Entered).then_some(span.start);
            *alike.entry((entered_at, span.named_by, span.program, span.basis, text)).or_default() += millis;
        }
        // The first spelling of a project's name is the one shown, and entries are described in time order.
        let mut alike = Vec::from_iter(alike);
        alike.sort_unstable();
        for ((_, named_by, program, basis, text), millis) in alike {
            let Labels { project, branch, .. } = day.labels[named_by as usize];
            let app = app_of(&day.labels[program as usize]);
            let keys =
                keys.of(&PieceOfWork { date, project, branch, app, text: text.unwrap_or_default() })?;
            self.shares.push(RowPart { keys, basis, millis, text: text.map(String::from) });
        }
        Ok(())
    }

    fn add_unassigned(&mut self, mut day: CountedDay) -> Result<()> {
        let mut spans = std::mem::take(&mut day.spans);
        spans.retain(|span| day.labels[span.named_by as usize].project.is_empty());
        self.unassigned = spans.iter().map(|span| span.end.abs_diff(span.start)).sum();
        spans.retain(|span| span.basis != Basis::Entered);
        let (titles, untitled) = day.titles(&spans)?;
        self.titles = titles;
        let mut programs = HashMap::<&str, u64>::default();
        for span in untitled {
            *programs.entry(day.labels[span.program as usize].process).or_default() +=
                span.end.abs_diff(span.start);
        }
        programs.remove("");
        self.untitled_programs =
            programs.into_iter().map(|(program, millis)| (program.to_owned(), millis)).collect();
        Ok(())
    }
}

/// The local dates that spans fall on, with their ranges.
fn dates_of(spans: &[Span], clock: &Clock) -> Vec<(Date, Range)> {
    let Some((first, last)) = spans.first().zip(spans.last()) else { return Vec::new() };
    let dates = clock.date_of(first.start).series(1.day()).map(|date| (date, clock.days(date, date)));
    dates.take_while(|(_, range)| range.start < last.end).collect()
}
