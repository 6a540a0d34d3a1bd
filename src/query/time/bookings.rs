//! A report's rows as a time tracker takes them: stretches of work with start times, which add up to the same total.

use std::collections::BTreeMap;

use jiff::civil::Date;

use super::lengths::{Length, lengths};
use crate::event::MAX_SILENCE_MS;
use crate::query::Clock;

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

/// Joins the pieces of one row, and makes each customer's last as long as is `billed` to it, in milliseconds. What
/// rounding adds goes to the last, and what it takes away comes off the end.
pub(super) fn of_row(mut pieces: Vec<Booking>, billed: &BTreeMap<&str, u64>) -> Vec<Booking> {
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
    for (&customer, &millis) in billed {
        let mut left = millis;
        let mut own = bookings.iter_mut().filter(|booking| booking.customer == customer).peekable();
        while let Some(booking) = own.next() {
            booking.length.millis = if own.peek().is_some() { booking.length.millis.min(left) } else { left };
            left -= booking.length.millis;
        }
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

/// When each of these bookings, which are in time order, is to start so that none overlap. Rounding, and the work that
/// interrupted another, move a booking: to a later time, or to an earlier one where its day would end first.
pub fn starts_without_overlap(bookings: &[&Booking], clock: &Clock) -> Vec<i64> {
    let millis = |booking: &Booking| booking.length.seconds as i64 * 1000;
    let mut starts = Vec::new();
    for of_day in bookings.chunk_by(|a, b| a.date == b.date) {
        let day = clock.days(of_day[0].date, of_day[0].date);
        let mut to_come: i64 = of_day.iter().map(|booking| millis(booking)).sum();
        let mut free_from = day.start;
        for booking in of_day {
            let latest = day.end + 1 - to_come;
            // Rounding can make a day's work longer than the day. Even then, each starts on its own date.
            let start = booking.start.min(latest).max(free_from).min(day.end);
            starts.push(start);
            free_from = start + millis(booking);
            to_come -= millis(booking);
        }
    }
    starts
}
