//! What one day adds to a report.

use anyhow::Result;
use foldhash::HashMap;
use jiff::ToSpan;
use jiff::civil::Date;

use super::bookings::Booking;
use super::day::CountedDay;
use super::keys::{By, Keys, PieceOfWork, app_of};
use super::lengths::Length;
use super::signs::NO_LABELS;
use super::spans::{Basis, Span};
use crate::query::tally::Tally;
use crate::query::{Clock, Range};
use crate::store::Labels;

#[derive(Default)]
pub(super) struct DaySums<'a> {
    pub shares: Vec<RowPart<'a>>,
    /// The time that has no project: in all, by title, and by program where it has no title.
    pub unassigned: u64,
    pub titles: Vec<Tally>,
    pub untitled_programs: Vec<(String, u64)>,
}

/// A part of one row's time.
pub(super) struct RowPart<'a> {
    pub keys: Vec<String>,
    pub customer: &'a str,
    pub basis: Basis,
    pub millis: u64,
    /// An entry's text.
    pub text: Option<String>,
    /// Its spans, if the report [books](Keys::books) them.
    pub pieces: Vec<Booking>,
}

impl<'a> DaySums<'a> {
    pub fn of(day: CountedDay, keys: &Keys<'a>, clock: &Clock) -> Result<Self> {
        let mut sums = Self::default();
        for (date, within) in dates_of(&day.spans, clock) {
            sums.add_shares(&day, date, within, keys)?;
        }
        sums.add_unassigned(day)?;
        Ok(sums)
    }

    fn add_shares(&mut self, day: &CountedDay, date: Date, within: Range, keys: &Keys<'a>) -> Result<()> {
        // Spans that get the same keys are summed first. There are few such sums for the labels that name them.
        let mut by_labels: Vec<Vec<(_, u64, Vec<_>)>> = vec![Vec::new(); day.labels.len()];
        let mut first_labels = HashMap::default();
        let mut stand_ins = vec![None; day.labels.len()];
        let is_by_app = keys.by.contains(&By::App);
        for span in day.spans.iter().filter(|span| within.overlaps(span.start, span.end - 1)) {
            let text = day.entry_of(span).and_then(|entry| entry.text.as_deref());
            let (start, end) = (span.start.max(within.start), span.end.min(within.end + 1));
            let entered_at = (span.basis == Basis::Entered).then_some(span.start);
            // The first labels of a project and branch stand for all others.
            let named_by = *stand_ins[span.named_by as usize].get_or_insert_with(|| {
                let Labels { project, branch, .. } = day.labels[span.named_by as usize];
                *first_labels.entry((project, branch)).or_insert(span.named_by)
            });
            let program = if is_by_app { span.program } else { NO_LABELS };
            let (sums, key) =
                (&mut by_labels[named_by as usize], (entered_at, named_by, program, span.basis, text));
            let place = sums.iter().position(|sum| sum.0 == key).unwrap_or_else(|| {
                sums.push((key, 0, Vec::new()));
                sums.len() - 1
            });
            let (_, millis, times) = &mut sums[place];
            *millis += end.abs_diff(start);
            if keys.books {
                times.push((start, end));
            }
        }
        // The first spelling of a project's name is the one shown, and entries are described in time order.
        let mut alike = Vec::from_iter(by_labels.into_iter().flatten());
        alike.sort_unstable();
        for ((_, named_by, program, basis, text), millis, times) in alike {
            let Labels { project, branch, .. } = day.labels[named_by as usize];
            let app = app_of(&day.labels[program as usize]);
            let work = PieceOfWork {
                date,
                project,
                branch,
                app,
                text: text.unwrap_or_default(),
                agent: "",
                model: "",
            };
            let customer = keys.customer_of(project);
            let mut pieces = Vec::new();
            if keys.books {
                let (project, ticket) = (keys.key(By::Project, &work)?, keys.key(By::Ticket, &work)?);
                pieces.extend(times.into_iter().map(|(start, end): (i64, i64)| Booking {
                    start,
                    end,
                    length: Length { millis: end.abs_diff(start), ..Length::default() },
                    date,
                    project: project.clone(),
                    customer: customer.to_owned(),
                    ticket: ticket.clone(),
                    is_estimated: basis == Basis::Estimated,
                    description: Vec::from_iter(text.map(String::from)),
                }));
            }
            let text = text.map(String::from);
            self.shares.push(RowPart { keys: keys.of(&work)?, customer, basis, millis, text, pieces });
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
