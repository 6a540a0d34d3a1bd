//! ActivityWatch's rule: active time is the window spans within the `not-afk` spans. Both kinds overlap freely.
//!
//! ```text
//! windows   aaaaaaaaaaaaaaaa   ccccc
//!               bbb
//! not-afk   xxxxxxxxxx   xxxxxxxx
//! active    aaaabbbaaa   aaa   cc
//! ```

use super::export::ExportedSpan;

/// The active spans, in time order and without overlap.
pub fn spans(windows: Vec<ExportedSpan>, present: Vec<ExportedSpan>) -> impl Iterator<Item = ExportedSpan> {
    let mut windows = in_front(windows);
    let mut present = in_front(present);
    let mut window = windows.next();
    let mut stretch = present.next();
    std::iter::from_fn(move || {
        loop {
            let shown = window?;
            let there = stretch?;
            if shown.end <= there.end {
                window = windows.next();
            } else {
                stretch = present.next();
            }
            let both =
                ExportedSpan { start: shown.start.max(there.start), end: shown.end.min(there.end), ..shown };
            if both.start < both.end {
                return Some(both);
            }
        }
    })
}

/// At each moment, the span that began last among those that have not ended.
pub fn in_front(mut spans: Vec<ExportedSpan>) -> impl Iterator<Item = ExportedSpan> {
    // The earliest is taken from the end. Of two that begin together, the shorter is in front.
    spans.sort_unstable_by_key(|span| (std::cmp::Reverse(span.start), span.end));
    let mut begun = Vec::<ExportedSpan>::new();
    let mut now = i64::MIN;
    std::iter::from_fn(move || {
        loop {
            let next_start = spans.last().map_or(i64::MAX, |next| next.start);
            match begun.last() {
                Some(front) if front.end <= now => drop(begun.pop()),
                Some(front) if now < next_start => {
                    let start = std::mem::replace(&mut now, front.end.min(next_start));
                    return Some(ExportedSpan { start, end: now, ..*front });
                }
                _ => {
                    begun.push(spans.pop()?);
                    now = next_start;
                }
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_picture_above_holds() {
        let span = |(start, end, name): (i64, i64, char)| ExportedSpan { start, end, window: name as usize };
        let windows = [(19, 24, 'c'), (0, 16, 'a'), (4, 7, 'b')].map(span).into();
        let present = [(13, 21, 'x'), (0, 10, 'x')].map(span).into();
        let active = [(0, 4, 'a'), (4, 7, 'b'), (7, 10, 'a'), (13, 16, 'a'), (19, 21, 'c')].map(span);
        assert_eq!(Vec::from_iter(spans(windows, present)), active);
    }
}
