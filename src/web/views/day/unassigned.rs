//! The runs of time with no project that are worth a question, and the projects that they may belong to.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::query::NO_PROJECT;
use crate::query::time::{Basis, Stint};
use crate::web::interval::{Interval, MINUTE_MS};

const SHORTEST_RUN_MS: i64 = 5 * MINUTE_MS;
/// A run goes on past a glance elsewhere, but one click must not replace much of another project's time.
const LONGEST_GLANCE_MS: i64 = MINUTE_MS;
const SMALLEST_OWN_PART: f64 = 0.9;
/// The work this near to a run tells what it may have been for.
const NEIGHBOURHOOD_MS: i64 = 45 * MINUTE_MS;
const SUGGESTIONS: usize = 2;

#[derive(Debug, PartialEq)]
pub struct Unassigned {
    pub interval: Interval,
    pub is_call: bool,
    unassigned_ms: i64,
}

/// `stints` are a day's, in time order.
pub fn runs(stints: &[Stint]) -> Vec<Unassigned> {
    let mut runs = Vec::<Unassigned>::new();
    for stint in stints.iter().filter(|stint| stint.project == NO_PROJECT && stint.basis != Basis::Entered) {
        let interval = Interval::from(stint);
        let next =
            Unassigned { interval, is_call: stint.basis == Basis::Call, unassigned_ms: interval.millis() };
        match runs.last_mut() {
            Some(run) if run.goes_on_with(&next) => {
                run.interval.end = next.interval.end;
                run.unassigned_ms += next.unassigned_ms;
            }
            _ => runs.push(next),
        }
    }
    runs.retain(|run| run.unassigned_ms >= SHORTEST_RUN_MS);
    runs
}

impl Unassigned {
    fn goes_on_with(&self, next: &Self) -> bool {
        let own_part = (self.unassigned_ms + next.unassigned_ms) as f64
            / (next.interval.end - self.interval.start) as f64;
        self.is_call == next.is_call
            && next.interval.start - self.interval.end <= LONGEST_GLANCE_MS
            && own_part >= SMALLEST_OWN_PART
    }

    /// The projects with the most time just before and after it.
    pub fn likely_projects<'a>(&self, stints: &'a [Stint]) -> Vec<&'a str> {
        let near = self.interval.widened(NEIGHBOURHOOD_MS);
        let mut sums = BTreeMap::<&str, (i64, i64)>::new();
        for stint in stints.iter().filter(|stint| stint.project != NO_PROJECT) {
            let (nearby, all_day) = sums.entry(&stint.project).or_default();
            let interval = Interval::from(stint);
            *nearby += interval.within(near).millis();
            *all_day += interval.millis();
        }
        let mut ranked = Vec::from_iter(sums);
        // A few glances nearby say less than hours elsewhere in the day.
        ranked.sort_by_key(|(_, (nearby, all_day))| Reverse((nearby / SHORTEST_RUN_MS, *all_day)));
        ranked.into_iter().take(SUGGESTIONS).map(|(project, _)| project).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// From each stint's project and seconds, end to end.
    fn stints(plan: &[(&str, i64)]) -> Vec<Stint> {
        let mut end = 0;
        let stint = |&(project, seconds): &(&str, i64)| {
            let start = end;
            end += seconds * 1000;
            Stint { start, end, project: project.to_owned(), basis: Basis::Recorded, text: None }
        };
        plan.iter().map(stint).collect()
    }

    #[test]
    fn a_run_outlasts_a_glance_but_not_real_work() {
        let day =
            stints(&[(NO_PROJECT, 300), ("api", 10), (NO_PROJECT, 300), ("site", 900), (NO_PROJECT, 60)]);
        let runs = runs(&day);
        assert_eq!(
            Vec::from_iter(runs.iter().map(|run| run.interval)),
            [Interval { start: 0, end: 610_000 }]
        );
        assert_eq!(runs[0].likely_projects(&day), ["site", "api"]);
    }

    #[test]
    fn switching_to_and_fro_is_no_run() {
        assert_eq!(runs(&stints(&[(NO_PROJECT, 20), ("api", 40)].repeat(60))), []);
    }
}
