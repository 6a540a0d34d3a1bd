//! A report's rows as a time tracker takes them: stretches of work with start times, which add up to the same total.

use jiff::civil::Date;

use super::lengths::{Length, lengths};
use crate::event::MAX_SILENCE_MS;

/// Work of one row on one day, project and ticket, with no break over five minutes.
#[derive(Clone, Debug, Default)]
pub struct Booking {
    /// In milliseconds. The breaks between the two are not in `length`.
    pub start: i64,
    pub end: i64,
    pub length: Length,
    pub date: Date,
    pub project: String,
    pub customer: String,
    pub ticket: String,
    pub is_estimated: bool,
    pub description: Vec<String>,
}

impl Booking {
    fn subject(&self) -> impl PartialEq {
        (self.date, &self.project, &self.ticket, self.is_estimated)
    }
}

/// Joins the pieces of one row, and makes them last `billed_millis` in all. What rounding adds goes to the last, and
/// what it takes away comes off the end.
pub(super) fn of_row(mut pieces: Vec<Booking>, billed_millis: u64) -> Vec<Booking> {
    pieces.sort_by_key(|piece| piece.start);
    let mut bookings: Vec<Booking> = Vec::new();
    for piece in pieces {
        let mut today = bookings.iter_mut().rev().take_while(|earlier| earlier.date == piece.date);
        match today.find(|earlier| earlier.subject() == piece.subject()) {
            Some(earlier) if piece.start - earlier.end <= MAX_SILENCE_MS => {
                earlier.end = piece.end;
                earlier.length.millis += piece.length.millis;
                earlier.description.extend(piece.description);
                earlier.description.dedup();
            }
            _ => bookings.push(piece),
        }
    }
    let mut left = billed_millis;
    for booking in &mut bookings {
        booking.length.millis = booking.length.millis.min(left);
        left -= booking.length.millis;
    }
    if let Some(last) = bookings.last_mut() {
        last.length.millis += left;
    }
    bookings.retain(|booking| booking.length.millis > 0);
    bookings
}

/// Gives the bookings of all rows their seconds and hundredths, so that these too add up to the report's total.
pub(super) fn round(bookings: Vec<&mut Booking>) {
    let (rounded, _) = lengths(&Vec::from_iter(bookings.iter().map(|booking| booking.length.millis)), None);
    for (booking, length) in bookings.into_iter().zip(rounded) {
        booking.length = length;
    }
}
