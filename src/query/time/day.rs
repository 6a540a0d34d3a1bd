//! Works out the active time of each UTC day from the digests.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;

use super::entries::{self, EnteredRange};
use super::replay;
use super::signs::{Sign, SignRole, TimedEvent};
use super::spans::{self, Basis, Span};
use crate::event::details::Erased;
use crate::event::{Kind, MAX_SILENCE_MS};
use crate::project::Program;
use crate::query::scan::{map_all, segments_in};
use crate::query::tally::Tally;
use crate::query::{Filter, Range};
use crate::store::searchable::{string_key, title_tag};
use crate::store::{DAY_MS, Field, History, Labels, Row, Segment, SegmentReader};

/// Nothing bears on time for longer than this, so that a day's total depends only on the days around it: not an
/// `away` that was noticed late, an entry, or a command under a stale title.
const REACH_MS: i64 = DAY_MS + MAX_SILENCE_MS;
/// A day file may also hold events of the days before and after it.
const LONGEST_SEGMENT_MS: i64 = 3 * DAY_MS;
/// Bounds the memory of a report on many years.
const DAYS_AT_ONCE: usize = 256;

/// The active time of one UTC day.
pub struct CountedDay<'a> {
    /// In time order, without overlap, and cut to the range.
    pub spans: Vec<Span>,
    pub labels: Vec<Labels<'a>>,
    /// An entered span's `row` is its place here.
    entries: Vec<EnteredRange>,
    /// Each with the number of its first row.
    readers: Vec<(u32, SegmentReader)>,
}

/// Passes each UTC day of `range` to `map`, on all cores, and the results in order to `take`.
pub fn each_day<T: Send>(
    history: &History,
    range: Range,
    map: impl Fn(CountedDay) -> Result<T> + Sync,
    mut take: impl FnMut(T),
) -> Result<()> {
    let mut segments =
        segments_in(history, Range { start: range.start - REACH_MS - DAY_MS, end: range.end + DAY_MS })?;
    segments.retain(|segment| segment.row_count() > 0);
    segments.sort_by_key(|segment| *segment.times().start());
    let mut days = BTreeSet::new();
    for segment in &segments {
        let (first, last) = segment.times().into_inner();
        let last = segment
            .lasting()
            .map(|(_, until)| until.min(last + REACH_MS))
            .fold(last + MAX_SILENCE_MS, i64::max);
        days.extend(first.max(range.start).div_euclid(DAY_MS)..=last.min(range.end).div_euclid(DAY_MS));
    }
    let starting_before = |time: i64| segments.partition_point(|segment| *segment.times().start() < time);
    let of_day = |&number: &i64| {
        let whole = Range { start: number * DAY_MS, end: (number + 1) * DAY_MS - 1 };
        let first = starting_before(whole.start - REACH_MS - LONGEST_SEGMENT_MS);
        let beyond = starting_before(whole.end + MAX_SILENCE_MS + 2);
        map(CountedDay::of(&segments[first..beyond], whole, range)?)
    };
    for days in Vec::from_iter(days).chunks(DAYS_AT_ONCE) {
        map_all(days, of_day)?.into_iter().for_each(&mut take);
    }
    Ok(())
}

impl<'a> CountedDay<'a> {
    /// The whole day is always worked out and then cut, so that any two ranges agree on what they share.
    fn of(segments: &'a [Arc<Segment>], whole: Range, range: Range) -> Result<Self> {
        let around =
            Range { start: replay::start(segments, whole.start), end: whole.end + 1 + MAX_SILENCE_MS };
        let mut day = Self {
            spans: Vec::new(),
            labels: vec![Labels::empty()],
            entries: Vec::new(),
            readers: Vec::new(),
        };
        let (events, signs) = day.read_events(segments, around)?;
        day.spans = day.recorded_spans(events, &signs, segments, around);
        // Forgotten time is removed only after the machines' spans were cut against each other. Before that,
        // another machine's time would take its place.
        if signs.iter().any(|sign| sign.is_erased) {
            day.spans.retain(|span| !signs[span.named_by as usize].is_erased);
        }
        for (entry, labels) in entries::overlapping(segments, whole)? {
            day.apply(entry, labels);
        }
        let wanted = whole.within(range);
        spans::replace(&mut day.spans, i64::MIN, wanted.start, None);
        spans::replace(&mut day.spans, wanted.end + 1, i64::MAX, None);
        Ok(day)
    }

    /// For each of the labels, whether the filter wants the time that they name.
    pub fn wanted(&self, filter: &Filter) -> Vec<bool> {
        let mut filter = filter.clone();
        filter.with_heartbeats = true;
        self.labels.iter().map(|labels| filter.accepts(labels)).collect()
    }

    pub fn entry_of(&self, span: &Span) -> Option<&EnteredRange> {
        (span.basis == Basis::Entered).then(|| &self.entries[span.row as usize])
    }

    /// The time of some recorded spans by the title of their window, and the spans that have none.
    pub(in crate::query) fn titles(&mut self, spans: &[Span]) -> Result<(Vec<Tally>, Vec<Span>)> {
        let mut parts = Vec::new();
        let mut untitled = Vec::new();
        for (first, reader) in &mut self.readers {
            let rows = *first..*first + reader.segment.row_count() as u32;
            let mut own = spans.iter().filter(|span| rows.contains(&span.row)).peekable();
            if own.peek().is_none() {
                continue;
            }
            let texts = reader.keys_of(Field::Text)?;
            let mut titled = Vec::new();
            for span in own {
                let row = Row { time: span.start, number: span.row - rows.start, labels: 0 };
                match texts.places[row.number as usize] {
                    0 => untitled.push(*span),
                    // The text of a terminal's gap is no title.
                    _ if self.labels[span.program as usize].kind == Kind::Gap => untitled.push(*span),
                    _ => titled.push((row, (span.end - span.start) as u32)),
                }
            }
            parts.push(Tally::of(reader, Field::Text, titled.into_iter())?);
        }
        Ok((parts, untitled))
    }

    /// The events of a range in time order, and the sign for each of the day's labels.
    fn read_events(
        &mut self,
        segments: &'a [Arc<Segment>],
        around: Range,
    ) -> Result<(Vec<TimedEvent>, Vec<Sign<'a>>)> {
        let mut events = Vec::new();
        let mut signs = Sign::of_all(&self.labels);
        let mut first_row = 0;
        for segment in segments.iter().filter(|segment| overlaps(segment, around)) {
            let first_labels = self.labels.len();
            self.labels.extend(segment.labels());
            signs.extend(Sign::of_all(&self.labels[first_labels..]));
            let own_signs = &signs[first_labels..];
            let bears_on_time: Vec<bool> =
                own_signs.iter().map(|sign| sign.role != SignRole::Nothing).collect();
            let mut reader = segment.reader();
            let has_terminal = own_signs.iter().any(|sign| sign.program == Program::Terminal);
            let titles = has_terminal.then(|| reader.keys_of(Field::Text)).transpose()?;
            let rows = reader.rows()?.select(around.start..=around.end, &bears_on_time);
            events.extend(rows.iter().map(|row| {
                TimedEvent {
                    time: row.time,
                    labels: first_labels as u32 + row.labels,
                    row: first_row + row.number,
                    title: titles
                        .as_ref()
                        .map_or(0, |titles| titles.keys[titles.places[row.number as usize] as usize]),
                }
            }));
            self.readers.push((first_row, reader));
            first_row += segment.row_count() as u32;
        }
        // A gap may stand for one of several windows with one title, and then has that title's tag.
        if self.labels.iter().any(|labels| labels.counting.was == Some(Erased::Terminal)) {
            for event in
                events.iter_mut().filter(|event| self.labels[event.labels as usize].kind != Kind::Gap)
            {
                event.title = string_key(&title_tag(event.title));
            }
        }
        if self.readers.len() > 1 {
            events.sort_by_key(|event| event.time);
        }
        Ok((events, signs))
    }

    fn recorded_spans(
        &self,
        events: Vec<TimedEvent>,
        signs: &[Sign],
        segments: &[Arc<Segment>],
        around: Range,
    ) -> Vec<Span> {
        let counted = self.labels.iter().zip(signs).filter(|(_, sign)| sign.role != SignRole::Nothing);
        let machines: BTreeSet<&str> = counted.map(|(labels, _)| labels.machine).collect();
        let spans_of = |machine: &str, mut events: Vec<TimedEvent>| {
            for absence in absences(segments, machine, around) {
                remove_signs(&mut events, signs, absence);
            }
            spans::of_machine(&events, signs)
        };
        if let [machine] = Vec::from_iter(machines.iter())[..] {
            return spans_of(machine, events);
        }
        let mut all = Vec::new();
        for machine in machines {
            let own = events.iter().filter(|event| self.labels[event.labels as usize].machine == machine);
            all.extend(spans_of(machine, own.copied().collect()));
        }
        spans::without_overlap(all)
    }

    fn apply(&mut self, entry: EnteredRange, labels: Labels<'a>) {
        let span = Span {
            start: entry.start,
            end: entry.end,
            named_by: self.labels.len() as u32,
            program: self.labels.len() as u32,
            row: self.entries.len() as u32,
            basis: Basis::Entered,
        };
        spans::replace(&mut self.spans, span.start, span.end, (!entry.off).then_some(span));
        self.labels.push(labels);
        self.entries.push(entry);
    }
}

fn overlaps(segment: &Segment, range: Range) -> bool {
    range.overlaps(*segment.times().start(), *segment.times().end())
}

/// The times from each `away` of a machine until it was noticed.
fn absences(segments: &[Arc<Segment>], machine: &str, around: Range) -> Vec<std::ops::Range<i64>> {
    let mut absences = Vec::new();
    for segment in segments {
        for (row, noticed) in segment.lasting() {
            let until = noticed.min(row.time + DAY_MS);
            if row.time < until && around.overlaps(row.time, until) {
                let labels = segment.labels_of(row);
                absences.extend(
                    (labels.counts_as() == Kind::Away && labels.machine == machine)
                        .then_some(row.time..until),
                );
            }
        }
    }
    absences
}

/// What happened after the last input was not the user's doing. Only the ends stay.
fn remove_signs(events: &mut Vec<TimedEvent>, signs: &[Sign], absence: std::ops::Range<i64>) {
    let first = events.partition_point(|event| event.time < absence.start);
    let beyond = events.partition_point(|event| event.time < absence.end);
    let is_sign = |event: &mut TimedEvent| {
        !matches!(signs[event.labels as usize].role, SignRole::End | SignRole::Blank)
    };
    events.extract_if(first..beyond, is_sign).for_each(drop);
}
