//! Builds a digest from the lines of a day file. The same bytes always give the same sections.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, Hasher};
use std::io::{self, Read};

use foldhash::HashMap;
use jiff::civil::Date;
use twox_hash::XxHash3_64;

use super::searchable;
use super::{Among, EffortSlot, Efforts, Grams, Head, LabelSet, Lasting, SECTIONS, pack};
use crate::event::details::Turn;
use crate::event::{Act, Event, Kind, Line, SessionMeter, Step, StepsLine};
use crate::paths;
use crate::store::Labels;
use crate::store::cache::Sections;
use crate::store::day::{each_line, times_of};
use crate::text::{fold, fold_into, hash, single_spaced};

pub struct PlacedLine {
    /// Where it starts in its day file.
    pub offset: u32,
    pub line: Line,
}

/// The head and the sections for `lines`, which start at `offset` in the file of `day`, and for some `earlier` lines.
pub fn build(
    earlier: &[PlacedLine],
    lines: impl Read,
    offset: u64,
    day: Date,
) -> io::Result<(Head, Sections)> {
    let mut builder = DigestBuilder::default();
    // The first string stands for none.
    builder.strings.intern("");
    earlier.iter().for_each(|placed| builder.add(placed.line.clone(), placed.offset));
    // The digest that has those lines counts their damage.
    builder.head.damaged_lines = 0;
    let mut lines = Hashed { inner: lines, hash: XxHash3_64::new() };
    let times = times_of(day);
    let length = each_line(&mut lines, |start, line| {
        builder.head.ends_cleanly = line.ends_with(b"\n");
        match (Line::parse(line), u32::try_from(offset + start)) {
            (Some(line), Ok(offset)) if times.contains(&line.time().as_millisecond()) => {
                builder.add(line, offset)
            }
            _ if line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii().is_empty() => {}
            _ => builder.head.damaged_lines += 1,
        }
    })?;
    builder.head.covered = offset..offset + length;
    builder.head.content_hash = lines.hash.finish();
    Ok(builder.finish())
}

struct Hashed<R> {
    inner: R,
    hash: XxHash3_64,
}

impl<R: Read> Read for Hashed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.inner.read(buffer).inspect(|&length| self.hash.write(&buffer[..length]))
    }
}

struct NewRow {
    time: i64,
    id: u64,
    id_key: u32,
    offset: u32,
    labels: u32,
    path: u32,
    text: u32,
    details: u32,
    keys: u32,
    steps: u32,
    /// For a turn, a place among the names of the [`Efforts`].
    agent: u32,
    is_scripted: bool,
    lasts_until: Option<i64>,
    /// The files that a turn's own line lists. Its steps may have more.
    edited: Vec<String>,
}

#[derive(Default)]
struct DigestBuilder {
    head: Head,
    rows: Vec<NewRow>,
    /// By a turn's time and id: its lines of steps.
    steps: HashMap<(i64, u64), StepLines>,
    efforts: Efforts,
    label_sets: HashMap<u64, u32>,
    labels: HashMap<String, u32>,
    strings: StringPool,
    /// The folded text of [`Among::NotesAndCommits`].
    notes_and_commits: String,
}

#[derive(Default)]
struct StepLines {
    offsets: Vec<u32>,
    steps: Vec<Step>,
    /// Each text of the steps, folded.
    texts: BTreeSet<String>,
    /// When the agent last did anything. The turn's own line may not have caught up with that.
    until: Option<i64>,
}

#[derive(Default)]
struct StringPool {
    index: HashMap<u64, u32>,
    keys: Vec<u64>,
    ends: Vec<u32>,
    folded: String,
}

impl StringPool {
    fn get(&self, string: u32) -> &str {
        let start = string.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.folded[start as usize..self.ends[string as usize] as usize]
    }

    fn intern(&mut self, text: &str) -> u32 {
        self.intern_by(text, |folded| fold_into(folded, &single_spaced(text)))
    }

    /// `push` adds the text as it is searched.
    fn intern_by(&mut self, text: &str, push: impl FnOnce(&mut String)) -> u32 {
        let key = searchable::string_key(text);
        *self.index.entry(key).or_insert_with(|| {
            push(&mut self.folded);
            self.folded.push('\n');
            self.ends.push(self.folded.len() as u32);
            self.keys.push(key);
            self.keys.len() as u32 - 1
        })
    }
}

impl DigestBuilder {
    fn add(&mut self, line: Line, offset: u32) {
        let time = line.time().as_millisecond();
        if !matches!(&line, Line::Event(event) if event.kind() != Kind::AgentTurn) {
            self.head.first_turn = Some(time.min(self.head.first_turn.unwrap_or(i64::MAX)));
        }
        match line {
            Line::Event(event) => self.add_event(&event, offset),
            Line::Steps(line) => self.add_steps(line, offset),
        }
    }

    fn add_steps(&mut self, line: StepsLine, offset: u32) {
        let is_damaged = line.turn.is_empty() || line.steps.iter().any(|step| step.act.unknown().is_some());
        self.head.damaged_lines += usize::from(is_damaged);
        let lines = self.steps.entry((line.time.millis(), hash(&line.turn))).or_default();
        lines.offsets.push(offset);
        let times = line.steps.iter().filter(|step| step.act.is_activity()).map(Step::time);
        lines.until = lines.until.max(times.max().map(|time| time.as_millisecond()));
        let words = line.steps.iter().flat_map(Step::words);
        lines.texts.extend(words.map(|text| fold(&single_spaced(text))));
        lines.steps.extend(line.steps);
    }

    fn add_event(&mut self, event: &Event, offset: u32) {
        let labels = self.intern_labels(event);
        if Among::of(event.kind()) == Among::NotesAndCommits {
            self.notes_and_commits += &searchable::text_of(event);
        }
        let [details, keys] = searchable::values_and_keys_of(event).map(|text| self.strings.intern(&text));
        let [path, text] = [&event.path, &event.text]
            .map(|value| value.as_deref().map_or(0, |value| self.strings.intern(value)));
        let turn: Turn = event.details();
        let agent = match event.kind() {
            Kind::AgentTurn => self.efforts.place_of(&turn.agent.unwrap_or_default()),
            _ => 0,
        };
        self.rows.push(NewRow {
            time: event.millis(),
            id: hash(&event.id),
            id_key: searchable::id_key(&fold(&event.id)),
            offset,
            labels,
            path,
            text,
            details,
            keys,
            steps: 0,
            agent,
            is_scripted: turn.scripted == Some(true),
            lasts_until: event.lasts_until().map(|end| end.as_millisecond()),
            edited: turn.edited.unwrap_or_default(),
        });
    }

    fn intern_labels(&mut self, event: &Event) -> u32 {
        let labels = Labels::of(event);
        let entry = match self.label_sets.entry(foldhash::quality::FixedState::default().hash_one(labels)) {
            Entry::Occupied(known) => return *known.get(),
            Entry::Vacant(entry) => entry,
        };
        let fields = labels
            .fields()
            .map(|label| *self.labels.entry(label.to_owned()).or_insert_with(|| self.head.add_label(label)));
        self.head.label_sets.push(LabelSet {
            fields,
            kind: labels.kind,
            counting: labels.counting,
            string: self.strings.intern(&searchable::labels_of(event)),
            last: 0,
            edits: None,
        });
        *entry.insert(self.head.label_sets.len() as u32 - 1)
    }

    fn finish(self) -> (Head, Sections) {
        let Self { mut head, mut rows, mut strings, mut efforts, steps, notes_and_commits, .. } = self;
        // Lines with one time and id are one event, and the last of them is its present version.
        rows.sort_unstable_by_key(|row| (row.time, row.id, std::cmp::Reverse(row.offset)));
        rows.dedup_by_key(|row| (row.time, row.id));
        rows.sort_unstable_by_key(|row| (row.time, row.offset));

        drop_unused_label_sets(&mut head, &mut rows);
        note_edits(&mut head, &rows, &steps);

        let steps_start = strings.folded.len();
        let mut step_lines = Vec::new();
        for (row, number) in rows.iter_mut().zip(0..) {
            if let Some(lines) = steps.get(&(row.time, row.id)) {
                // The turn's own line repeats some, such as the edited paths and a plan that was its request.
                let own = [row.text, row.details].map(|string| strings.get(string));
                // A short text is looked for much faster, so the start of a long one is tried first.
                let has = |own: &str, text: &str| {
                    own.contains(&text[..text.floor_char_boundary(32)]) && own.contains(text)
                };
                let is_new = |text: &&str| !own.iter().any(|own| has(own, text));
                let texts = Vec::from_iter(lines.texts.iter().map(String::as_str).filter(is_new)).join(" ");
                row.steps = strings.intern_by(&texts, |folded| folded.push_str(&texts));
                row.lasts_until = row.lasts_until.max(lines.until);
                head.visits.extend(lines.steps.iter().filter_map(|it| Some((row.labels, it.act.visit()?))));
                step_lines.extend(lines.offsets.iter().map(|&offset| (number, offset)));
            }
        }

        let mut meters = HashMap::<_, SessionMeter>::default();
        for (number, row) in rows.iter().enumerate().rev() {
            let Some(lines) = steps.get(&(row.time, row.id)) else { continue };
            let meter = meters.entry(head.labels(row.labels as usize).session).or_default();
            for (time, model, effort) in meter.of_turn(row.time, &lines.steps, row.is_scripted) {
                let model = efforts.place_of(model);
                efforts.slots.push(EffortSlot { row: number as u32, time, agent: row.agent, model, effort });
            }
        }

        head.rows = rows.len();
        head.last_effort = efforts.slots.iter().map(|slot| slot.time).max();
        (head.first, head.last) =
            rows.first().zip(rows.last()).map_or((0, 0), |(first, last)| (first.time, last.time));
        let first = head.first;
        for (row, number) in rows.iter().zip(0..) {
            head.label_sets[row.labels as usize].last = (row.time - first) as u32;
            if let Some(until) = row.lasts_until {
                let (from, length) =
                    ((row.time - first) as u32, (until - row.time).clamp(0, u32::MAX.into()) as u32);
                head.lasting.push(Lasting { number, labels: row.labels, from, length });
            }
        }
        let column = |field: fn(&NewRow) -> u32| pack(rows.iter().map(field));
        let grams = Grams::of(&strings.folded, &notes_and_commits, rows.iter().map(|row| row.id_key));
        let folded_steps = strings.folded.split_off(steps_start);
        let sections: [Vec<u8>; SECTIONS] = [
            pack(rows.iter().map(|row| (row.time - first) as u32)),
            column(|row| row.labels),
            column(|row| row.path),
            column(|row| row.text),
            column(|row| row.details),
            column(|row| row.keys),
            column(|row| row.steps),
            pack(step_lines.iter().map(|&(row, _)| row)),
            pack(step_lines.iter().map(|&(_, offset)| offset)),
            postcard::to_stdvec(&efforts).expect("numbers and names can be written"),
            column(|row| row.offset),
            column(|row| row.id_key),
            pack(strings.ends.iter().copied()),
            strings.keys.iter().flat_map(|key| key.to_le_bytes()).collect(),
            strings.folded.into_bytes(),
            lz4_flex::block::compress(folded_steps.as_bytes()),
            grams.0,
        ];
        (head, Sections::new(sections))
    }
}

/// Fills in [`LabelSet::edits`].
fn note_edits(head: &mut Head, rows: &[NewRow], steps: &HashMap<(i64, u64), StepLines>) {
    let mut beginnings = BTreeMap::<u32, String>::new();
    for row in rows {
        let steps = steps.get(&(row.time, row.id)).into_iter().flat_map(|lines| &lines.steps);
        let in_steps = steps.filter_map(|step| match &step.act {
            Act::Edited { path, .. } => Some(path),
            _ => None,
        });
        for path in row.edited.iter().chain(in_steps) {
            let key = paths::key(path.as_ref());
            let beginning = beginnings.entry(row.labels).or_insert_with(|| key.to_string());
            while !key.starts_with(beginning.as_str()) {
                beginning.pop();
            }
        }
    }
    for (place, beginning) in beginnings {
        head.label_sets[place as usize].edits = Some(head.add_label(&beginning));
    }
}

/// Labels that only an earlier version of an event had would list a project that has no events.
fn drop_unused_label_sets(head: &mut Head, rows: &mut [NewRow]) {
    let mut unused: Vec<_> = std::mem::take(&mut head.label_sets).into_iter().map(Some).collect();
    let mut places = vec![0; unused.len()];
    for row in rows {
        if let Some(set) = unused[row.labels as usize].take() {
            places[row.labels as usize] = head.label_sets.len() as u32;
            head.label_sets.push(set);
        }
        row.labels = places[row.labels as usize];
    }
}
