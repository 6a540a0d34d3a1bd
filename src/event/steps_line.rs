//! The `agent_steps` lines that hold a turn's steps in a day file.
//!
//! Most steps are short, so what they have in common is not repeated: a time is counted from the line's own, and
//! the calls of one model are rows of numbers.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Act, Event, Kind, ModelCall, Step, Time};

/// A line takes steps until it is this long. With one more step it is still far from the longest line allowed.
const LINE_BYTES: usize = 256 << 10;

/// What an `agent_steps` line says.
#[derive(Default)]
pub struct StepsLine {
    pub turn: String,
    pub steps: Vec<Step>,
}

/// The metadata of a line.
#[derive(Default, Serialize)]
struct WrittenSteps {
    turn: String,
    steps: Vec<WrittenStep>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    calls: Vec<CallsOfModel>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum WrittenStep {
    Known(Step<WrittenTime>),
    Unknown(Value),
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum WrittenTime {
    MillisAfterTurn(i64),
    Whole(Time),
}

#[derive(Serialize)]
struct CallsOfModel {
    model: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    by: Option<String>,
    rows: Vec<CallRow>,
}

/// The time, the id, and the counts in the order of [`ModelCall`]'s fields.
type CallRow = (WrittenTime, String, u64, u64, u64, u64, u64);

impl WrittenTime {
    fn in_line(self, line: &Event) -> Option<Time> {
        match self {
            Self::Whole(time) => Some(time),
            Self::MillisAfterTurn(millis) => {
                Some(Timestamp::from_millisecond(line.millis().checked_add(millis)?).ok()?.into())
            }
        }
    }
}

/// The items of a list. Anything else that stands in a list's place is one item.
fn items_of(list: &Value) -> &[Value] {
    match list {
        Value::Array(items) => items,
        Value::Null => &[],
        other => std::slice::from_ref(other),
    }
}

impl StepsLine {
    /// Each step and call is read by itself, so that one which cannot be read costs no other.
    pub fn of(line: &Event) -> Option<Self> {
        let turn = Self::turn_of(line)?.to_owned();
        let unknown = |written: &Value| {
            let at = WrittenTime::deserialize(&written["at"]).ok().and_then(|at| at.in_line(line));
            Step::new(at.map_or(line.time(), |at| at.instant()), Act::Unknown { written: written.clone() })
        };
        let step = |written| {
            let Step { at, by, hook, act } = Step::<WrittenTime>::deserialize(written).ok()?;
            Some(Step { at: at.in_line(line)?, by, hook, act })
        };
        let call = |calls: &Value, row| {
            let (at, id, input, output, cache_read, cache_write, cache_write_1h) =
                CallRow::deserialize(row).ok()?;
            let (model, by) = (calls["model"].as_str()?.to_owned(), calls["by"].as_str().map(String::from));
            let call = ModelCall { id, model, input, output, cache_read, cache_write, cache_write_1h };
            Some(Step { at: at.in_line(line)?, by, hook: false, act: Act::Call(call) })
        };
        let steps =
            items_of(&line.metadata["steps"]).iter().map(|it| step(it).unwrap_or_else(|| unknown(it)));
        let rows = items_of(&line.metadata["calls"]).iter().flat_map(|calls| {
            items_of(calls.get("rows").unwrap_or(calls)).iter().map(move |row| (calls, row))
        });
        let calls = rows.map(|(calls, row)| call(calls, row).unwrap_or_else(|| unknown(row)));
        Some(Self { turn, steps: steps.chain(calls).collect() })
    }

    /// The steps of a line that may bind later turns. Most lines have none, which shows without parsing them.
    pub fn terms_in(line: &[u8]) -> Vec<Step> {
        const KIND: &[u8] = br#""kind":""#;
        const TERMS: [&str; 7] =
            ["plan", "approved", "rejected", "question", "answer", "objection", "rewound"];
        let is_named =
            |at: usize| TERMS.iter().any(|kind| line[at + KIND.len()..].starts_with(kind.as_bytes()));
        if !memchr::memmem::find_iter(line, KIND).any(is_named) {
            return Vec::new();
        }
        let is_term = |step: &Step| {
            matches!(step.act, Act::Plan { .. } | Act::Approved | Act::Rejected | Act::Rewound)
                || matches!(step.act, Act::Question { .. } | Act::Answer { .. } | Act::Objection { .. })
        };
        let steps = Event::parse(line).and_then(|line| Self::of(&line)).unwrap_or_default().steps;
        steps.into_iter().filter(is_term).collect()
    }

    /// The id of the turn whose steps a line holds.
    pub fn turn_of(line: &Event) -> Option<&str> {
        if line.kind() != Kind::AgentSteps {
            return None;
        }
        line.metadata.get("turn")?.as_str()
    }
}

impl WrittenSteps {
    fn add(&mut self, step: Step, turn: &Event) {
        let at = WrittenTime::MillisAfterTurn(step.millis() - turn.millis());
        let Step { by, hook, act, .. } = step;
        let ModelCall { id, model, input, output, cache_read, cache_write, cache_write_1h } = match act {
            Act::Call(call) => call,
            Act::Unknown { written } => return self.steps.push(WrittenStep::Unknown(written)),
            act => return self.steps.push(WrittenStep::Known(Step { at, by, hook, act })),
        };
        let row = (at, id, input, output, cache_read, cache_write, cache_write_1h);
        match self.calls.iter_mut().find(|calls| calls.model == model && calls.by == by) {
            Some(calls) => calls.rows.push(row),
            None => self.calls.push(CallsOfModel { model, by, rows: vec![row] }),
        }
    }
}

impl Event {
    /// The lines that add these steps to the turn.
    pub fn lines_for(&self, steps: Vec<Step>) -> Vec<Self> {
        let mut batches = Vec::new();
        let mut bytes = LINE_BYTES;
        for step in steps {
            if bytes >= LINE_BYTES {
                batches.push(WrittenSteps { turn: self.id.clone(), ..WrittenSteps::default() });
                bytes = 0;
            }
            bytes += step.to_json().len();
            batches.last_mut().expect("the first step begins a batch").add(step, self);
        }
        let line = |batch| Self {
            timestamp: self.timestamp.clone(),
            machine: self.machine.clone(),
            metadata: json!(batch),
            ..Self::new(Kind::AgentSteps)
        };
        batches.into_iter().map(line).collect()
    }
}

/// The latest line of each turn among a day's lines, with the steps that were stored for it.
pub fn turns_with_steps(lines: impl IntoIterator<Item = Event>) -> Vec<(Event, Vec<Step>)> {
    let mut turns = std::collections::BTreeMap::<(Timestamp, String), (Option<Event>, Vec<Step>)>::new();
    for line in lines {
        if let Some(held) = StepsLine::of(&line) {
            turns.entry((line.time(), held.turn)).or_default().1.extend(held.steps);
        } else if line.kind() == Kind::AgentTurn {
            let known = turns.entry((line.time(), line.id.clone())).or_default();
            known.0 = Some(line);
        }
    }
    turns.into_values().filter_map(|(turn, steps)| Some((turn?, steps))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_gives_back_each_step_and_call_with_its_time() {
        let at = |millis: i64| Timestamp::from_millisecond(1_790_000_000_000 + millis).unwrap();
        let call = |millis, model: &str, by: Option<&str>| {
            let (id, model) = (format!("call{millis}"), model.to_owned());
            let call = ModelCall {
                id,
                model,
                input: 1,
                output: 2,
                cache_read: 3,
                cache_write: 5,
                cache_write_1h: 4,
            };
            Step { by: by.map(String::from), ..Step::new(at(millis), Act::Call(call)) }
        };
        let steps = vec![
            Step { hook: true, ..Step::new(at(-20), Act::Said { text: "Looking.".to_owned() }) },
            call(5, "large", None),
            call(6, "large", Some("helper")),
            call(7, "small", None),
            call(90_000_000, "large", None),
        ];
        let [line] = &Event::new(Kind::AgentTurn).at(at(0)).lines_for(steps.clone())[..] else { panic!() };
        assert_eq!(line.metadata["calls"][0]["rows"][0], json!([5, "call5", 1, 2, 3, 5, 4]));
        let mut read = StepsLine::of(line).unwrap().steps;
        read.sort_by_key(Step::time);
        assert_eq!(read, steps);
    }
}
