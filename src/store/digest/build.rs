//! Builds a digest from the lines of a day file. The same bytes always give the same sections.

use std::collections::hash_map::Entry;
use std::hash::{BuildHasher, Hasher};
use std::io::{self, Read};

use foldhash::HashMap;
use jiff::civil::Date;
use twox_hash::XxHash3_64;

use super::searchable::{self, Alphabet};
use super::{Among, Extent, Grams, Head, LabelSet, Lasting, SECTIONS, pack};
use crate::event::Event;
use crate::store::Labels;
use crate::store::day::{each_line, times_of};
use crate::text::{fold, fold_into, single_spaced};

/// The head and the sections for `lines`, which start at `offset` in the file of `day`.
pub fn build(lines: impl Read, offset: u64, day: Date) -> io::Result<(Head, Vec<u8>)> {
    let mut builder = Builder::new();
    let mut lines = Hashed { inner: lines, hash: XxHash3_64::new() };
    let times = times_of(day);
    let length = each_line(&mut lines, |start, line| {
        builder.head.ends_cleanly = line.ends_with(b"\n");
        match (Event::parse(line), u32::try_from(offset + start)) {
            (Some(event), Ok(offset)) if times.contains(&event.millis()) => builder.add(&event, offset),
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

struct Row {
    time: i64,
    id: u64,
    id_key: u32,
    offset: u32,
    labels: u32,
    path: u32,
    text: u32,
    details: u32,
    lasts_until: Option<i64>,
}

struct Builder {
    head: Head,
    rows: Vec<Row>,
    label_sets: HashMap<u64, u32>,
    labels: HashMap<String, u32>,
    strings: Strings,
    alphabet: [bool; 256],
    /// The folded text of those events.
    notes_and_commits: String,
    scratch: String,
}

#[derive(Default)]
struct Strings {
    index: HashMap<u64, u32>,
    keys: Vec<u64>,
    ends: Vec<u32>,
    folded: String,
}

impl Strings {
    fn intern(&mut self, text: &str) -> u32 {
        let key = searchable::string_key(text);
        *self.index.entry(key).or_insert_with(|| {
            fold_into(&mut self.folded, &single_spaced(text));
            self.folded.push('\n');
            self.ends.push(self.folded.len() as u32);
            self.keys.push(key);
            self.keys.len() as u32 - 1
        })
    }

    /// The same in the order of their keys, but for the empty one, and where each has gone.
    fn sorted(&self) -> (Self, Vec<u32>) {
        let mut order = Vec::from_iter(0..self.keys.len());
        order[1..].sort_unstable_by_key(|&old| self.keys[old]);
        let mut sorted = Self::default();
        let mut places = vec![0; order.len()];
        for (old, new) in order.into_iter().zip(0..) {
            let start = old.checked_sub(1).map_or(0, |before| self.ends[before]);
            sorted.folded.push_str(&self.folded[start as usize..self.ends[old] as usize]);
            sorted.ends.push(sorted.folded.len() as u32);
            sorted.keys.push(self.keys[old]);
            places[old] = new;
        }
        (sorted, places)
    }
}

impl Builder {
    fn new() -> Self {
        let mut strings = Strings::default();
        strings.intern("");
        Self {
            head: Head { label_bounds: vec![0], ..Head::default() },
            rows: Vec::new(),
            label_sets: HashMap::default(),
            labels: HashMap::default(),
            strings,
            alphabet: [false; 256],
            notes_and_commits: String::new(),
            scratch: String::new(),
        }
    }

    fn add(&mut self, event: &Event, offset: u32) {
        let labels = self.intern_labels(event);
        if Among::of(event.kind()) == Among::NotesAndCommits {
            self.notes_and_commits += &searchable::text_of(event);
        }
        self.scratch.clear();
        searchable::push_details(&mut self.scratch, event);
        let details = self.strings.intern(&self.scratch);
        let [path, text] = [&event.path, &event.text]
            .map(|value| value.as_deref().map_or(0, |value| self.strings.intern(value)));

        self.scratch.clear();
        fold_into(&mut self.scratch, &event.id);
        let id_key = searchable::id_key(&self.scratch);
        let id_end = self.scratch.len();
        fold_into(&mut self.scratch, event.timestamp.as_str());
        let spelling = &self.scratch[id_end..];
        let (least, greatest) = &mut self.head.spellings;
        if least.is_empty() || spelling < least.as_str() {
            spelling.clone_into(least);
        }
        if spelling > greatest.as_str() {
            spelling.clone_into(greatest);
        }
        event.unknown.keys().for_each(|name| self.scratch.push_str(&fold(name)));
        self.scratch.bytes().for_each(|byte| self.alphabet[usize::from(byte)] = true);

        self.rows.push(Row {
            time: event.millis(),
            id: XxHash3_64::oneshot(event.id.as_bytes()),
            id_key,
            offset,
            labels,
            path,
            text,
            details,
            lasts_until: event.lasts_until().map(|end| end.as_millisecond()),
        });
    }

    fn intern_labels(&mut self, event: &Event) -> u32 {
        let labels = Labels::of(event);
        let entry = match self.label_sets.entry(foldhash::quality::FixedState::default().hash_one(labels)) {
            Entry::Occupied(known) => return *known.get(),
            Entry::Vacant(entry) => entry,
        };
        let fields = labels.fields().map(|label| {
            *self.labels.entry(label.to_owned()).or_insert_with(|| {
                self.head.labels.push_str(label);
                self.head.label_bounds.push(self.head.labels.len() as u32);
                self.head.label_bounds.len() as u32 - 2
            })
        });
        self.scratch.clear();
        searchable::push_labels(&mut self.scratch, event);
        self.head.label_sets.push(LabelSet {
            fields,
            kind: labels.kind,
            counting: labels.counting,
            string: self.strings.intern(&self.scratch),
            last: 0,
        });
        *entry.insert(self.head.label_sets.len() as u32 - 1)
    }

    fn finish(self) -> (Head, Vec<u8>) {
        let Self { mut head, mut rows, strings, alphabet, notes_and_commits, .. } = self;
        // Lines with one time and id are one event, and the last of them stands.
        rows.sort_unstable_by_key(|row| (row.time, row.id, std::cmp::Reverse(row.offset)));
        rows.dedup_by_key(|row| (row.time, row.id));
        rows.sort_unstable_by_key(|row| (row.time, row.offset));

        drop_unused_label_sets(&mut head, &mut rows);

        let (strings, places) = strings.sorted();
        let in_rows = rows.iter_mut().flat_map(|row| [&mut row.path, &mut row.text, &mut row.details]);
        in_rows
            .chain(head.label_sets.iter_mut().map(|set| &mut set.string))
            .for_each(|string| *string = places[*string as usize]);

        head.rows = rows.len();
        head.alphabet = Alphabet::of(&alphabet);
        (head.first, head.last) =
            rows.first().zip(rows.last()).map_or((0, 0), |(first, last)| (first.time, last.time));
        let first = head.first;
        for (row, number) in rows.iter().zip(0..) {
            head.label_sets[row.labels as usize].last = (row.time - first) as u32;
            if let Some(until) = row.lasts_until {
                head.lasting.push(Lasting { number, labels: row.labels, from: row.time, until });
            }
        }
        let column = |field: fn(&Row) -> u32| pack(rows.iter().map(field));
        let grams = Grams::of(&strings.folded, &notes_and_commits);
        let sections: [Vec<u8>; SECTIONS] = [
            pack(rows.iter().map(|row| (row.time - first) as u32)),
            column(|row| row.labels),
            column(|row| row.path),
            column(|row| row.text),
            column(|row| row.details),
            column(|row| row.offset),
            column(|row| row.id_key),
            pack(strings.ends.iter().copied()),
            pack(only_rows(&head, &rows, strings.keys.len()).into_iter()),
            strings.keys.iter().flat_map(|key| key.to_le_bytes()).collect(),
            strings.folded.into_bytes(),
            grams.0,
        ];
        let mut body = Vec::with_capacity(sections.iter().map(Vec::len).sum());
        for (extent, bytes) in head.sections.iter_mut().zip(&sections) {
            *extent =
                Extent { offset: body.len() as u64, len: bytes.len(), checksum: XxHash3_64::oneshot(bytes) };
            body.extend_from_slice(bytes);
        }
        (head, body)
    }
}

/// The column [`super::Section::OnlyRows`].
fn only_rows(head: &Head, rows: &[Row], strings: usize) -> Vec<u32> {
    let mut only = vec![None; strings];
    for (row, number) in rows.iter().zip(1..) {
        for string in [row.path, row.text, row.details] {
            only[string as usize] = Some(if only[string as usize].is_none() { number } else { 0 });
        }
    }
    head.label_sets.iter().for_each(|set| only[set.string as usize] = Some(0));
    only.into_iter().map(Option::unwrap_or_default).collect()
}

/// Labels that only an earlier version of an event had would list a project that has no events.
fn drop_unused_label_sets(head: &mut Head, rows: &mut [Row]) {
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
