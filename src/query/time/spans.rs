//! Spans of active time: when the user was there, cut by what they were on. Pure.

use std::ops::Range;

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

impl Span {
    pub fn millis(&self) -> u64 {
        self.end.abs_diff(self.start)
    }
}

/// Spans as they are cached, with times that count from `zero`. Adding one to a row makes that of no window small.
pub fn to_columns(spans: &[Span], zero: i64) -> [Vec<u32>; 6] {
    let column = |field: &dyn Fn(&Span) -> u32| Vec::from_iter(spans.iter().map(field));
    [
        column(&|span| (span.start - zero) as u32),
        column(&|span| (span.end - zero) as u32),
        column(&|span| span.named_by),
        column(&|span| span.program),
        column(&|span| span.row.wrapping_add(1)),
        column(&|span| span.basis as u32),
    ]
}

pub fn from_columns([starts, ends, names, programs, rows, bases]: [Vec<u32>; 6], zero: i64) -> Vec<Span> {
    let span = |place: usize| Span {
        start: zero + i64::from(starts[place]),
        end: zero + i64::from(ends[place]),
        named_by: names[place],
        program: programs[place],
        row: rows[place].wrapping_sub(1),
        basis: [Basis::Recorded, Basis::Call, Basis::Entered, Basis::Estimated][bases[place] as usize],
    };
    (0..starts.len()).map(span).collect()
}

/// The parts of `spans` that lie in `times`. Both are sorted and have no overlap.
pub fn within(spans: &[Span], times: impl IntoIterator<Item = Range<i64>>) -> Vec<Span> {
    let mut parts = Vec::new();
    for time in times.into_iter().filter(|time| !time.is_empty()) {
        let from = &spans[spans.partition_point(|span| span.end <= time.start)..];
        let touched = from.iter().take_while(|span| span.start < time.end);
        parts.extend(touched.map(|&span| Span {
            start: span.start.max(time.start),
            end: span.end.min(time.end),
            ..span
        }));
    }
    parts
}

/// Adds the parts of `filling` at whose time `spans` have nothing.
pub fn fill(spans: &mut Vec<Span>, filling: &[Span]) {
    let starts = [i64::MIN].into_iter().chain(spans.iter().map(|span| span.end));
    let ends = spans.iter().map(|span| span.start).chain([i64::MAX]);
    spans.extend(within(filling, starts.zip(ends).map(|(start, end)| start..end)));
    spans.sort_by_key(|span| span.start);
}

/// Cuts the spans of several machines so that no moment counts twice: the later sign wins for as long as it lasts.
pub fn without_overlap(mut spans: Vec<Span>) -> Vec<Span> {
    if spans.is_sorted_by(|a, b| a.end <= b.start) {
        return spans;
    }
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

/// Leaves only what sorted spans have in a range of time.
pub fn cut_to(spans: &mut Vec<Span>, time: Range<i64>) {
    replace(spans, time.end, i64::MAX, None);
    replace(spans, i64::MIN, time.start, None);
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
