//! The latest of the dated notes, where their names may not show whether the day or the month comes first.

use jiff::civil::Date;

use super::dates::{DateOrder, ORDERS};
use super::listing::{PossibleNote, newest_first};
use super::names;

/// The latest note when every name is read in one order.
#[derive(Clone, Copy)]
pub struct LatestNote<'a> {
    pub file: &'a PossibleNote,
    pub date: Date,
    /// Days from the first note to the last. Daily notes lie close together, and a wrong order scatters them.
    spread: i64,
}

/// The latest note that is not in the future, and whether another order of day and month fits as well.
pub fn latest_dated<'a>(files: &[&'a PossibleNote], today: Date) -> Option<(LatestNote<'a>, bool)> {
    let readable = |order: DateOrder| {
        files.iter().filter(|file| file.dates.is_some_and(|dates| dates[order as usize].is_some())).count()
    };
    let most = ORDERS.into_iter().map(readable).max()?;
    let mut orders: Vec<_> = ORDERS.into_iter().filter(|&order| readable(order) == most).collect();
    if files.iter().filter_map(|file| file.dates).all(|dates| dates == [dates[0]; 3]) {
        orders.truncate(1);
    }
    let mut fits: Vec<_> = orders.into_iter().filter_map(|order| latest_in(files, order, today)).collect();
    let misfit = |latest: &LatestNote| (latest.date != today, latest.spread);
    let best = fits.iter().map(misfit).min()?;
    fits.retain(|latest| misfit(latest) == best);
    if fits.iter().all(|latest| std::ptr::eq(latest.file, fits[0].file)) {
        return Some((fits[0], false));
    }
    fits.into_iter().max_by_key(|latest| latest.file.made()).map(|latest| (latest, true))
}

fn latest_in<'a>(files: &[&'a PossibleNote], order: DateOrder, today: Date) -> Option<LatestNote<'a>> {
    // A name that does not fit the order is read the way that it can be.
    let date_of = |file: &PossibleNote| {
        file.dates.and_then(|dates| dates[order as usize].or_else(|| dates.into_iter().flatten().next()))
    };
    let dates = || files.iter().filter_map(|file| date_of(file));
    let date = dates().filter(|&date| date <= today).max()?;
    let spread = dates().max()?.duration_since(dates().min()?).as_hours() / 24;

    // `2026-09-15.md` beats `2026-09-15 2.md` and `Meeting 2026-09-15.md`, however new they are.
    let mut same_day: Vec<_> = files.iter().copied().filter(|file| date_of(file) == Some(date)).collect();
    let stem = |file: &PossibleNote| names::split(&file.name()).0.to_owned();
    let stems: Vec<_> = same_day.iter().map(|file| stem(file)).collect();
    same_day.retain(|file| {
        let own = stem(file);
        !stems.iter().any(|other| other.len() < own.len() && own.contains(other))
    });
    Some(LatestNote { file: newest_first(same_day).next()?, date, spread })
}
