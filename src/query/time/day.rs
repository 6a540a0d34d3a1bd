//! Works out the active time of each UTC day from the digests.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::Result;
use foldhash::HashMap;
use jiff::Timestamp;

use super::entries::{self, EnteredRange};
use super::signs::{NO_LABELS, NO_ROW, Sign, SignRole, TimedEvent, drop_replaced_stand_ins};
use super::spans::{self, Basis, Span};
use super::{attention, presence};
use crate::event::details::Erased;
use crate::event::{Kind, MAX_SILENCE_MS, MINUTE_MS};
use crate::query::scan::{map_all, segments_in};
use crate::query::tally::Tally;
use crate::query::{Filter, Range};
use crate::store::searchable::{string_key, title_tag};
use crate::store::{DAY_MS, Field, History, Labels, Row, Segment, SegmentReader, counted_day, day_of};

/// Raise it with any change to how time is counted, and what was cached is counted again.
const RULES: u64 = 2;
/// Nothing bears on time for longer than this, so that a day's total depends only on the days around it: not an
/// `away`, an entry or an agent's turn.
const REACH_MS: i64 = DAY_MS + MAX_SILENCE_MS;
/// So much before and after a day is read with it, for those who work through midnight UTC.
const BEFORE_MS: i64 = 180 * MINUTE_MS;
const AFTER_MS: i64 = 30 * MINUTE_MS;
/// A day file may also hold events of the days before and after it.
const LONGEST_SEGMENT_MS: i64 = 3 * DAY_MS;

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

/// Maps the time that `filter` wants of each UTC day, in order and on all cores.
pub fn each_day<T: Send>(
    history: &History,
    filter: &Filter,
    map: impl Fn(CountedDay) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let range = filter.range;
    // The hours of a session that the wall hides still count for the project that it is filed under.
    let mut filter = filter.only(|labels| history.wall.shows(labels.project));
    filter.with_heartbeats = true;
    let mut segments =
        segments_in(history, Range { start: range.start - REACH_MS - DAY_MS, end: range.end + DAY_MS })?;
    segments.retain(|segment| segment.row_count() > 0);
    // A day's segments stay in the order of their lines, which is that of the events of one millisecond.
    let first_day = |segment: &Arc<Segment>| segment.times().start().div_euclid(DAY_MS) * DAY_MS;
    segments.sort_by_key(first_day);
    let mut days = BTreeSet::new();
    for segment in &segments {
        let (first, last) = segment.times().into_inner();
        let last = segment
            .lasting()
            .map(|(_, until)| until.min(last + REACH_MS))
            .fold(last + MAX_SILENCE_MS, i64::max);
        let first = first - presence::WRITING_MS;
        days.extend(first.max(range.start).div_euclid(DAY_MS)..=last.min(range.end).div_euclid(DAY_MS));
    }
    let starting_before = |time: i64| segments.partition_point(|segment| first_day(segment) < time);
    let of_day = |&number: &i64| {
        let whole = Range { start: number * DAY_MS, end: (number + 1) * DAY_MS - 1 };
        let first = starting_before(whole.start - REACH_MS - LONGEST_SEGMENT_MS);
        let beyond = starting_before(whole.end + AFTER_MS + 1);
        let mut day = CountedDay::of(&segments[first..beyond], whole, range)?;
        day.narrow(&filter);
        map(day)
    };
    map_all(&Vec::from_iter(days), of_day)
}

impl<'a> CountedDay<'a> {
    /// The whole day is always worked out and then cut, so that any two ranges agree on what they share.
    fn of(segments: &'a [Arc<Segment>], whole: Range, range: Range) -> Result<Self> {
        let around = Range { start: whole.start - BEFORE_MS, end: whole.end + AFTER_MS };
        let mut day = Self {
            spans: Vec::new(),
            labels: vec![Labels::default()],
            entries: Vec::new(),
            readers: Vec::new(),
        };
        let at_hand = Range { start: whole.start - DAY_MS, ..around };
        let at_hand = Vec::from_iter(segments.iter().filter(|segment| overlaps(segment, at_hand)));
        day.labels.extend(at_hand.iter().flat_map(|segment| segment.labels()));
        let mut first_row = 0;
        for segment in at_hand.iter().filter(|segment| overlaps(segment, around)) {
            day.readers.push((first_row, segment.reader()));
            first_row += segment.row_count() as u32;
        }
        let date = day_of(Timestamp::from_millisecond(whole.start)?);
        let columns = counted_day(date, &at_hand, RULES, || {
            let signs = Sign::of_all(&day.labels);
            let events = day.read_events(&at_hand, &signs, around)?;
            let mut spans = day.counted_spans(events, &signs);
            // Forgotten time is removed only after the machines' spans were cut against each other. Before that,
            // another machine's time would take its place.
            spans.retain(|span| !signs[span.named_by as usize].is_erased);
            spans::cut_to(&mut spans, whole.start..whole.end + 1);
            Ok(spans::to_columns(&spans, whole.start))
        })?;
        day.spans = spans::from_columns(columns, whole.start);
        for (entry, labels) in entries::overlapping(segments, whole)? {
            day.apply(entry, labels);
        }
        let wanted = whole.within(range);
        spans::cut_to(&mut day.spans, wanted.start..wanted.end + 1);
        Ok(day)
    }

    /// Leaves only the time that the filter wants.
    fn narrow(&mut self, filter: &Filter) {
        let mut verdicts = vec![None; self.labels.len()];
        self.spans.retain(|span| {
            let place = span.named_by as usize;
            *verdicts[place].get_or_insert_with(|| filter.accepts(&self.labels[place]))
        });
    }

    pub fn entry_of(&self, span: &Span) -> Option<&EnteredRange> {
        (span.basis == Basis::Entered).then(|| &self.entries[span.row as usize])
    }

    /// The time of some recorded spans by the title of their window, and the spans that have none.
    pub(in crate::query) fn titles(&mut self, spans: &[Span]) -> Result<(Vec<Tally>, Vec<Span>)> {
        let mut parts = Vec::new();
        let mut untitled = Vec::from_iter(spans.iter().filter(|span| span.row == NO_ROW).copied());
        for (first, reader) in &mut self.readers {
            let rows = *first..*first + reader.segment.row_count() as u32;
            let texts = reader.keys_of(Field::Text)?;
            let mut titled = Vec::new();
            for span in spans.iter().filter(|span| rows.contains(&span.row)) {
                let row = Row { time: span.start, number: span.row - rows.start, labels: 0 };
                match texts.places[row.number as usize] {
                    0 => untitled.push(*span),
                    // The text of a terminal's gap is no title.
                    _ if self.labels[span.program as usize].kind == Kind::Gap => untitled.push(*span),
                    _ => titled.push((row, span.millis() as u32)),
                }
            }
            parts.push(Tally::of(reader, Field::Text, titled.into_iter())?);
        }
        Ok((parts, untitled))
    }

    /// The events of a range in time order. Before them come the last of each sort of window and end, which tell
    /// whether the user was away when the range began. No rows need be read for those.
    fn read_events<'s>(
        &mut self,
        segments: &[&Arc<Segment>],
        signs: &'s [Sign<'s>],
        around: Range,
    ) -> Result<Vec<TimedEvent<'s>>> {
        let mut events = Vec::new();
        let mut first_labels = NO_LABELS + 1;
        let mut readers = self.readers.iter_mut().peekable();
        for segment in segments {
            let own_signs = &signs[first_labels as usize..][..segment.labels().len()];
            let event = |time, labels: u32, row| {
                let sign = &own_signs[labels as usize];
                TimedEvent { time, until: time, sign, labels: first_labels + labels, row, title: 0 }
            };
            let first_event = events.len();
            for (sign, labels) in own_signs.iter().zip(0..) {
                let time = segment.last_with(labels as usize);
                if time < around.start && (sign.role.is_seen() || sign.role.is_end()) {
                    events.push(event(time, labels, NO_ROW));
                }
            }
            events[first_event..].sort_by_key(|event| event.time);
            if let Some((first_row, reader)) = readers.next_if(|(_, it)| Arc::ptr_eq(&it.segment, segment)) {
                let bears_on_time =
                    Vec::from_iter(own_signs.iter().map(|sign| sign.role != SignRole::Nothing));
                let titles = reader.keys_of(Field::Text)?;
                let lasting = HashMap::from_iter(segment.lasting().map(|(row, until)| (row.number, until)));
                for row in reader.rows()?.select(around.start..=around.end, &bears_on_time) {
                    events.push(TimedEvent {
                        until: lasting
                            .get(&row.number)
                            .map_or(row.time, |&until| until.min(row.time + DAY_MS)),
                        title: titles.keys[titles.places[row.number as usize] as usize],
                        ..event(row.time, row.labels, *first_row + row.number)
                    });
                }
            }
            first_labels += own_signs.len() as u32;
        }
        // A gap may stand for one of several windows with one title, and then has that title's tag.
        if self.labels.iter().any(|labels| labels.counting.was == Some(Erased::Terminal)) {
            for event in
                events.iter_mut().filter(|event| self.labels[event.labels as usize].kind != Kind::Gap)
            {
                event.title = string_key(&title_tag(event.title));
            }
        }
        events.sort_by_key(|event| event.time);
        Ok(events)
    }

    /// What a desktop recorded goes before what is estimated, on any machine.
    fn counted_spans<'s>(&self, events: Vec<TimedEvent<'s>>, signs: &'s [Sign<'s>]) -> Vec<Span> {
        let mut machines = BTreeMap::<&str, Vec<_>>::new();
        for event in events {
            machines.entry(self.labels[event.labels as usize].machine).or_default().push(event);
        }
        machines.values_mut().for_each(drop_replaced_stand_ins);
        machines.values_mut().for_each(presence::keep_persons_own);
        // What is done on a machine with no desktop was typed at one that has, if any saw the user.
        let has_desktop = |events: &[TimedEvent]| events.iter().any(|event| event.sign.role.is_seen());
        let from_afar = machines.values().filter(|events| !has_desktop(events)).flatten();
        let from_afar = Vec::from_iter(from_afar.filter(|event| event.sign.role.is_instruction()).copied());
        let (mut recorded, mut estimated) = (Vec::new(), Vec::new());
        for mut events in machines.into_values() {
            if !from_afar.is_empty() && has_desktop(&events) {
                events.extend(&from_afar);
                events.sort_by_key(|event| event.time);
            }
            let named = attention::follow(&events, &signs[NO_LABELS as usize]);
            recorded.extend(spans::within(&named, presence::recorded(&events)));
            let unseen = spans::within(&named, presence::estimated(&events));
            estimated.extend(unseen.into_iter().map(|span| Span { basis: Basis::Estimated, ..span }));
        }
        let mut all = spans::without_overlap(recorded);
        spans::fill(&mut all, &spans::without_overlap(estimated));
        all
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
