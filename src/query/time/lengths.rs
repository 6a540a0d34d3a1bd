//! Rounds rows of time so that in every unit they add up to their total.

use std::cmp::Reverse;

use anyhow::{Context, Result};
use jiff::SignedDuration;

use crate::query::parse_duration;
use crate::store::DAY_MS;

const SECOND_MS: u64 = 1000;
const MINUTE_MS: u64 = 60 * SECOND_MS;
const HUNDREDTH_MS: u64 = 36 * SECOND_MS;

/// A length of time, in each unit in which it is shown.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Length {
    /// As recorded. The other units are after any rounding to a step.
    pub millis: u64,
    pub seconds: u64,
    pub minutes: u64,
    /// Hundredths of an hour, as an invoice has them.
    pub hundredths: u64,
}

impl Length {
    /// The hours with two decimals, such as `1.25`.
    pub fn decimal_hours(&self, decimal_mark: char) -> String {
        format!("{}{decimal_mark}{:02}", self.hundredths / 100, self.hundredths % 100)
    }
}

impl std::iter::Sum for Length {
    fn sum<I: Iterator<Item = Self>>(lengths: I) -> Self {
        lengths.fold(Self::default(), |sum, length| Self {
            millis: sum.millis + length.millis,
            seconds: sum.seconds + length.seconds,
            minutes: sum.minutes + length.minutes,
            hundredths: sum.hundredths + length.hundredths,
        })
    }
}

/// The step that rows are rounded to.
#[derive(Clone, Copy, Debug)]
pub struct Rounding {
    pub step: SignedDuration,
    /// Up to a whole step, and not to the nearest.
    pub is_up: bool,
}

impl Rounding {
    /// From a step such as `15m`.
    pub fn parse(text: &str, is_up: bool) -> Result<Self> {
        let allowed = i128::from(SECOND_MS)..=i128::from(DAY_MS);
        let step = parse_duration(text).filter(|step| allowed.contains(&step.as_millis()));
        let step = step.context("round to a length of time from a second to a day, such as 15m, 6m or 1h")?;
        Ok(Self { step, is_up })
    }

    pub(super) fn apply(self, millis: u64) -> u64 {
        let step = self.step.as_millis() as u64;
        // A fraction of a second, which no report shows, must not cost a whole step.
        step * if self.is_up { (seconds(millis) * SECOND_MS).div_ceil(step) } else { nearest(millis, step) }
    }
}

impl std::fmt::Display for Rounding {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "each row rounded {}to {:#}", if self.is_up { "up " } else { "" }, self.step)
    }
}

/// To the nearest second.
pub fn seconds(millis: u64) -> u64 {
    nearest(millis, SECOND_MS)
}

/// The length of each row, and their total. With a step, the total is that of the rounded rows.
pub fn lengths(millis: &[u64], rounding: Option<Rounding>) -> (Vec<Length>, Length) {
    let stepped =
        millis.iter().map(|&millis| rounding.map_or(millis, |rounding| rounding.apply(millis)).into());
    let [seconds, minutes, hundredths] =
        [SECOND_MS, MINUTE_MS, HUNDREDTH_MS].map(|unit| apportion(stepped.clone(), unit.into()));
    let row = |index: usize| Length {
        millis: millis[index],
        seconds: seconds[index] as u64,
        minutes: minutes[index] as u64,
        hundredths: hundredths[index] as u64,
    };
    let rows = Vec::from_iter((0..millis.len()).map(row));
    let total = rows.iter().copied().sum();
    (rows, total)
}

/// Whole units that add up to the rounded sum: the rows with the largest remainders are rounded up.
pub(super) fn apportion(exact: impl Iterator<Item = u128>, unit: u128) -> Vec<u128> {
    let exact = Vec::from_iter(exact);
    let mut units = Vec::from_iter(exact.iter().map(|exact| exact / unit));
    let missing = (exact.iter().sum::<u128>() + unit / 2) / unit - units.iter().sum::<u128>();
    let mut by_remainder = Vec::from_iter(0..exact.len());
    by_remainder.sort_by_cached_key(|&index| Reverse(exact[index] % unit));
    for &index in &by_remainder[..missing as usize] {
        units[index] += 1;
    }
    units
}

fn nearest(millis: u64, unit: u64) -> u64 {
    (millis + unit / 2) / unit
}
