//! The `agent_steps` lines that hold a turn's steps in a day file.
//!
//! Most steps are short, so what they have in common is not repeated: a time is counted from the line's own, and
//! the calls of one model are rows of numbers.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use super::{Act, Event, Kind, ModelCall, Step, Time};

/// A line takes steps until it is this long. With one more step it is still far from the longest line allowed.
const LINE_BYTES: usize = 256 << 10;
/// The most that a call takes beside its texts.
const CALL_BYTES: usize = 180;

/// A line of a day file. Steps are most of a history's bytes, and as an [`Event`] each would be a tree of JSON first.
#[derive(Clone)]
#[expect(clippy::large_enum_variant, reason = "most lines are events")]
pub enum Line {
    Event(Event),
    Steps(StepsLine),
}

/// What an `agent_steps` line says.
#[derive(Clone, Default)]
pub struct StepsLine {
    /// These two are the turn's.
    pub time: Time,
    pub machine: String,
    pub turn: String,
    pub steps: Vec<Step>,
}

/// A line as we write it.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenLine<S> {
    id: String,
    timestamp: Time,
    machine: String,
    #[serde(rename = "type")]
    type_name: String,
    source: String,
    metadata: WrittenSteps<S>,
}

#[derive(Serialize, Deserialize)]
struct WrittenSteps<S> {
    turn: String,
    steps: Vec<S>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    calls: Vec<CallsOfModel>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum WrittenTime {
    MillisAfterTurn(i64),
    Whole(Time),
}

#[derive(Serialize, Deserialize)]
struct CallsOfModel {
    model: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    by: Option<String>,
    rows: Vec<CallRow>,
}

/// The time, the id, and the counts in the order of [`ModelCall`]'s fields.
type CallRow = (WrittenTime, String, u64, u64, u64, u64, u64);

impl WrittenTime {
    fn in_line(self, line: &Time) -> Option<Time> {
        match self {
            Self::Whole(time) => Some(time),
            Self::MillisAfterTurn(millis) => {
                Some(Timestamp::from_millisecond(line.millis().checked_add(millis)?).ok()?.into())
            }
        }
    }
}

fn step_of(written: Step<WrittenTime>, line: &Time) -> Option<Step> {
    let Step { at, by, hook, act } = written;
    Some(Step { at: at.in_line(line)?, by, hook, act })
}

fn call_of(row: CallRow, model: &str, by: Option<&str>, line: &Time) -> Option<Step> {
    let (at, id, input, output, cache_read, cache_write, cache_write_1h) = row;
    let call =
        ModelCall { id, model: model.to_owned(), input, output, cache_read, cache_write, cache_write_1h };
    Some(Step { at: at.in_line(line)?, by: by.map(String::from), hook: false, act: Act::Call(call) })
}

/// The items of a list. Anything else that stands in a list's place is one item.
fn items_of(list: &Value) -> &[Value] {
    match list {
        Value::Array(items) => items,
        Value::Null => &[],
        other => std::slice::from_ref(other),
    }
}

impl Line {
    /// `None` means that it is damaged.
    pub fn parse(line: &[u8]) -> Option<Self> {
        if let Some(steps) = StepsLine::as_we_write_it(line) {
            return Some(Self::Steps(steps));
        }
        let event = Event::parse(line)?;
        if event.kind() != Kind::AgentSteps {
            return Some(Self::Event(event));
        }
        let nameless = || StepsLine { time: event.timestamp.clone(), ..StepsLine::default() };
        Some(Self::Steps(StepsLine::of(&event).unwrap_or_else(nameless)))
    }

    pub fn time(&self) -> Timestamp {
        match self {
            Self::Event(event) => event.time(),
            Self::Steps(line) => line.time.instant(),
        }
    }

    pub fn event(&self) -> Option<&Event> {
        if let Self::Event(event) = self { Some(event) } else { None }
    }

    pub fn into_steps(self) -> Vec<Step> {
        if let Self::Steps(line) = self { line.steps } else { Vec::new() }
    }

    pub fn into_json(self) -> Vec<u8> {
        let mut json = Vec::new();
        self.write(&mut json);
        json
    }

    /// Adds its JSON and a line ending. Many steps make several lines.
    pub fn write(self, content: &mut Vec<u8>) {
        match self {
            Self::Event(event) => write_line(&event, content),
            Self::Steps(line) => line.write(content),
        }
    }
}

fn write_line(line: &impl Serialize, content: &mut Vec<u8>) {
    serde_json::to_writer(&mut *content, line).expect("a line has only string keys");
    content.push(b'\n');
}

impl StepsLine {
    /// Each step and call is read by itself, so that one which cannot be read costs no other.
    pub fn of(line: &Event) -> Option<Self> {
        let (turn, time) = (Self::turn_of(line)?.to_owned(), &line.timestamp);
        let unknown = |written: &Value| {
            let at = WrittenTime::deserialize(&written["at"]).ok().and_then(|at| at.in_line(time));
            Step::new(at.map_or(line.time(), |at| at.instant()), Act::Unknown { written: written.clone() })
        };
        let step = |written| step_of(Step::deserialize(written).ok()?, time);
        let call = |calls: &Value, row| {
            call_of(CallRow::deserialize(row).ok()?, calls["model"].as_str()?, calls["by"].as_str(), time)
        };
        let steps =
            items_of(&line.metadata["steps"]).iter().map(|it| step(it).unwrap_or_else(|| unknown(it)));
        let rows = items_of(&line.metadata["calls"]).iter().flat_map(|calls| {
            items_of(calls.get("rows").unwrap_or(calls)).iter().map(move |row| (calls, row))
        });
        let calls = rows.map(|(calls, row)| call(calls, row).unwrap_or_else(|| unknown(row)));
        Some(Self {
            time: time.clone(),
            machine: line.machine.clone(),
            turn,
            steps: steps.chain(calls).collect(),
        })
    }

    /// The same from the line's bytes, if all of it is sound.
    fn as_we_write_it(line: &[u8]) -> Option<Self> {
        /// Our lines name their type within this many bytes.
        const START_BYTES: usize = 400;
        memchr::memmem::find(&line[..line.len().min(START_BYTES)], b"agent_steps")?;
        let WrittenLine { timestamp: time, machine, type_name, source, metadata, .. } =
            serde_json::from_str(super::text_of(line)?).ok()?;
        let mut steps: Vec<_> =
            metadata.steps.into_iter().map(|it| step_of(it, &time)).collect::<Option<_>>()?;
        for CallsOfModel { model, by, rows } in metadata.calls {
            for row in rows {
                steps.push(call_of(row, &model, by.as_deref(), &time)?);
            }
        }
        let is_steps = Kind::of(&source, &type_name) == Kind::AgentSteps;
        is_steps.then_some(Self { time, machine, turn: metadata.turn, steps })
    }

    fn write(self, content: &mut Vec<u8>) {
        let mut steps = self.steps.into_iter().peekable();
        while steps.peek().is_some() {
            let mut metadata = WrittenSteps { turn: self.turn.clone(), steps: Vec::new(), calls: Vec::new() };
            let mut bytes = 0;
            while let Some(step) = steps.next_if(|_| bytes < LINE_BYTES) {
                bytes += metadata.add(step, &self.time);
            }
            let Event { id, type_name, source, .. } = Event::new(Kind::AgentSteps);
            let (timestamp, machine) = (self.time.clone(), self.machine.clone());
            write_line(&WrittenLine { id, timestamp, machine, type_name, source, metadata }, content);
        }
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
        Line::parse(line).into_iter().flat_map(Line::into_steps).filter(is_term).collect()
    }

    /// The id of the turn whose steps a line holds.
    pub fn turn_of(line: &Event) -> Option<&str> {
        if line.kind() != Kind::AgentSteps {
            return None;
        }
        line.metadata.get("turn")?.as_str()
    }
}

impl WrittenSteps<Box<RawValue>> {
    /// Returns about how many bytes that adds.
    fn add(&mut self, step: Step, line: &Time) -> usize {
        let at = WrittenTime::MillisAfterTurn(step.millis() - line.millis());
        let Step { by, hook, act, .. } = step;
        let ModelCall { id, model, input, output, cache_read, cache_write, cache_write_1h } = match act {
            Act::Call(call) => call,
            Act::Unknown { written } => return self.add_step(&written),
            act => return self.add_step(&Step { at, by, hook, act }),
        };
        let bytes = CALL_BYTES + id.len() + model.len() + by.as_ref().map_or(0, String::len);
        let row = (at, id, input, output, cache_read, cache_write, cache_write_1h);
        match self.calls.iter_mut().find(|calls| calls.model == model && calls.by == by) {
            Some(calls) => calls.rows.push(row),
            None => self.calls.push(CallsOfModel { model, by, rows: vec![row] }),
        }
        bytes
    }

    fn add_step(&mut self, step: &impl Serialize) -> usize {
        self.steps.push_mut(to_raw_value(step).expect("a step has only string keys")).get().len()
    }
}

impl Event {
    /// The line that adds these steps to the turn, if there are any.
    pub fn line_for(&self, steps: Vec<Step>) -> Option<Line> {
        let (time, machine, turn) = (self.timestamp.clone(), self.machine.clone(), self.id.clone());
        (!steps.is_empty()).then_some(Line::Steps(StepsLine { time, machine, turn, steps }))
    }
}

/// The latest line of each turn among a day's lines, with the steps that were stored for it.
pub fn turns_with_steps(lines: impl IntoIterator<Item = Line>) -> Vec<(Event, Vec<Step>)> {
    let mut turns = std::collections::BTreeMap::<(Timestamp, String), (Option<Event>, Vec<Step>)>::new();
    for line in lines {
        let time = line.time();
        match line {
            Line::Steps(held) => turns.entry((time, held.turn)).or_default().1.extend(held.steps),
            Line::Event(turn) if turn.kind() == Kind::AgentTurn => {
                let known = turns.entry((time, turn.id.clone())).or_default();
                known.0 = Some(turn);
            }
            Line::Event(_) => {}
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
        let mut written = Vec::new();
        Event::new(Kind::AgentTurn).at(at(0)).line_for(steps.clone()).unwrap().write(&mut written);
        let line = Event::parse(&written).unwrap();
        assert_eq!(line.metadata["calls"][0]["rows"][0], serde_json::json!([5, "call5", 1, 2, 3, 5, 4]));
        for read in [StepsLine::of(&line), StepsLine::as_we_write_it(&written)] {
            let mut read = read.unwrap().steps;
            read.sort_by_key(Step::time);
            assert_eq!(read, steps);
        }
    }
}
