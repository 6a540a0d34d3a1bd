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
pub struct Amount {
    /// As recorded. The other units are after any rounding to a step.
    pub millis: u64,
    pub seconds: u64,
    pub minutes: u64,
    /// Hundredths of an hour, as an invoice has them.
    pub hundredths: u64,
}

impl Amount {
    /// The hours with two decimals, such as `1.25`.
    pub fn decimal_hours(&self, decimal_mark: char) -> String {
        format!("{}{decimal_mark}{:02}", self.hundredths / 100, self.hundredths % 100)
    }
}

impl std::iter::Sum for Amount {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::default(), |sum, amount| Self {
            millis: sum.millis + amount.millis,
            seconds: sum.seconds + amount.seconds,
            minutes: sum.minutes + amount.minutes,
            hundredths: sum.hundredths + amount.hundredths,
        })
    }
}

/// The step that rows are rounded to, such as `15m`.
pub fn parse_step(text: &str) -> Result<SignedDuration> {
    let allowed = i128::from(SECOND_MS)..=i128::from(DAY_MS);
    let step = parse_duration(text).filter(|step| allowed.contains(&step.as_millis()));
    step.context("round to a length of time from a second to a day, such as 15m, 6m or 1h")
}

/// To the nearest second.
pub fn seconds(millis: u64) -> u64 {
    nearest(millis, SECOND_MS)
}

/// The amount of each row, and their total. With a step, the total is that of the rounded rows.
pub fn amounts(millis: &[u64], step: Option<SignedDuration>) -> (Vec<Amount>, Amount) {
    let step = step.map_or(1, |step| step.as_millis().max(1) as u64);
    let stepped: Vec<u64> = millis.iter().map(|&millis| nearest(millis, step) * step).collect();
    let [seconds, minutes, hundredths] =
        [SECOND_MS, MINUTE_MS, HUNDREDTH_MS].map(|unit| apportion(&stepped, unit));
    let row = |index: usize| Amount {
        millis: millis[index],
        seconds: seconds[index],
        minutes: minutes[index],
        hundredths: hundredths[index],
    };
    let rows = Vec::from_iter((0..millis.len()).map(row));
    let total = rows.iter().copied().sum();
    (rows, total)
}

/// Whole units that add up to the rounded sum: the rows with the largest remainders are rounded up.
fn apportion(millis: &[u64], unit: u64) -> Vec<u64> {
    let mut units: Vec<u64> = millis.iter().map(|millis| millis / unit).collect();
    let missing = nearest(millis.iter().sum(), unit) - units.iter().sum::<u64>();
    let mut by_remainder: Vec<usize> = (0..millis.len()).collect();
    by_remainder.sort_by_key(|&index| Reverse(millis[index] % unit));
    for &index in &by_remainder[..missing as usize] {
        units[index] += 1;
    }
    units
}

fn nearest(millis: u64, unit: u64) -> u64 {
    (millis + unit / 2) / unit
}
