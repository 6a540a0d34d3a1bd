//! What an agent spent on a turn: its time at work, and its models' tokens.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::steps::Ending;
use super::{Act, MINUTE_MS, ModelCall, Step};

/// Midnight in every time zone falls on a quarter of an hour, so such a slot lies within one local day.
const SLOT_MS: i64 = 15 * MINUTE_MS;
/// No transcript says when a tool waited for permission. Clients end a command after about this long, so a longer
/// silence is taken to be such a wait.
const LONGEST_TOOL_MS: i64 = 10 * MINUTE_MS;
/// Before its first step, while a subagent works for it, or when a script runs it, an agent asks the user nothing. Only
/// a machine that slept makes such a silence longer than this.
const LONGEST_THOUGHT_MS: i64 = 60 * MINUTE_MS;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Effort {
    pub millis: u64,
    /// The counts are those of [`ModelCall`].
    pub input: u64,
    pub output: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    pub cache_write_1h: u64,
}

impl std::ops::AddAssign for Effort {
    fn add_assign(&mut self, more: Self) {
        self.millis += more.millis;
        self.input += more.input;
        self.output += more.output;
        self.cache_read += more.cache_read;
        self.cache_write += more.cache_write;
        self.cache_write_1h += more.cache_write_1h;
    }
}

impl Effort {
    pub fn tokens(&self) -> u64 {
        self.input + self.output + self.cache_read + self.cache_write
    }

    fn of_call(call: &ModelCall) -> Self {
        // No call comes near this bound, which keeps a damaged count from overflowing a sum.
        let bounded = |count: u64| count.min(u32::MAX.into());
        Self {
            millis: 0,
            input: bounded(call.input),
            output: bounded(call.output),
            cache_read: bounded(call.cache_read),
            cache_write: bounded(call.cache_write),
            cache_write_1h: bounded(call.cache_write_1h.min(call.cache_write)),
        }
    }
}

/// Counts the effort of one session, whose turns it takes latest first. A message that is typed while the agent works
/// makes two turns share a call and some time, which count in the later: that has the call's whole output.
#[derive(Default)]
pub struct SessionMeter<'a> {
    calls: HashSet<&'a str>,
    /// The times that have been counted, as their starts by their ends.
    times: BTreeMap<i64, i64>,
}

impl<'a> SessionMeter<'a> {
    /// The effort of a turn that began at `start`, for each model and quarter of an hour, with its first moment.
    /// `steps` are in the order in which they were stored. The model is empty if the turn names none.
    pub fn of_turn(
        &mut self,
        start: i64,
        steps: &'a [Step],
        is_scripted: bool,
    ) -> Vec<(i64, &'a str, Effort)> {
        let mut slots = BTreeMap::<(i64, &str), (i64, Effort)>::new();
        let mut add = |time: i64, model, effort| {
            let slot = slots.entry((time.div_euclid(SLOT_MS), model)).or_insert((time, Effort::default()));
            slot.0 = slot.0.min(time);
            slot.1 += effort;
        };
        let calls = distinct_calls(steps);
        for &(time, call) in calls.iter().filter(|(_, call)| self.calls.insert(&call.id)) {
            add(time.max(start), call.model.as_str(), Effort::of_call(call));
        }
        let times = times_at_work(start, steps, is_scripted).into_iter();
        for (mut from, until) in times.flat_map(|time| self.claim(time)) {
            // The time is that of the model which answers next, or else of the one that answered last.
            let next = calls.get(calls.partition_point(|(time, _)| *time < until)).or(calls.last());
            let model = next.map_or("", |(_, call)| &call.model);
            while from < until {
                let end = until.min((from.div_euclid(SLOT_MS) + 1) * SLOT_MS);
                add(from, model, Effort { millis: end.abs_diff(from), ..Effort::default() });
                from = end;
            }
        }
        slots.into_iter().map(|((_, model), (time, effort))| (time, model, effort)).collect()
    }

    /// The parts of a time that have not been counted yet.
    fn claim(&mut self, (start, end): (i64, i64)) -> Vec<(i64, i64)> {
        let mut parts = Vec::new();
        let mut from = start;
        for (&taken_until, &taken_from) in self.times.range(start + 1..).take_while(|(_, from)| **from < end)
        {
            parts.push((from, taken_from));
            from = taken_until;
        }
        parts.push((from, end));
        parts.retain(|(from, until)| from < until);
        self.times.extend(parts.iter().map(|&(from, until)| (until, from)));
        parts
    }
}

/// Each call once, in time order. Of the records of one call, the last has its whole output.
fn distinct_calls(steps: &[Step]) -> Vec<(i64, &ModelCall)> {
    let mut calls = HashMap::default();
    for step in steps {
        if let Act::Call(call) = &step.act {
            calls.entry(&call.id).or_insert((step.millis(), call)).1 = call;
        }
    }
    calls.into_values().sorted_unstable_by_key(|&(time, call)| (time, &call.id)).collect()
}

/// The times between a turn's steps in which the agent did not wait for the user. Subagents that work side by side
/// share one such timeline.
fn times_at_work(start: i64, steps: &[Step], is_scripted: bool) -> Vec<(i64, i64)> {
    let mut steps = Vec::from_iter(steps.iter().map(|step| (step.millis(), step)));
    steps.retain(|(time, step)| {
        *time > start && !matches!(step.act, Act::Request { .. } | Act::Rewound | Act::Gap)
    });
    steps.sort_by_key(|(time, _)| *time);
    let mut times = Vec::new();
    let mut previous = start;
    let mut has_ended = false;
    for moment in steps.chunk_by(|a, b| a.0 == b.0) {
        let time = moment[0].0;
        let has = |test: fn(&Act) -> bool| moment.iter().any(|(_, step)| test(&step.act));
        let is_unasking = is_scripted || previous == start || has(|act| matches!(act, Act::Report { .. }));
        let longest = if is_unasking { LONGEST_THOUGHT_MS } else { LONGEST_TOOL_MS };
        if !has_ended && !has(is_by_the_user) && time - previous <= longest {
            times.push((previous, time));
        }
        has_ended = has(|act| matches!(act, Act::Ended { .. })) || has_ended && !has(Act::is_activity);
        previous = time;
    }
    times
}

fn is_by_the_user(act: &Act) -> bool {
    matches!(
        act,
        Act::Answer { .. }
            | Act::Approved
            | Act::Rejected
            | Act::Objection { .. }
            | Act::Ended { how: Ending::Interrupted }
    )
}
