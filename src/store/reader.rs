//! Reading a segment: rows from its digest, and whole events from its day file.

use std::fs::File;
use std::io;
use std::ops::RangeInclusive;
use std::sync::Arc;

use anyhow::{Result, ensure};
use foldhash::HashSet;

use super::cache::Sections;
use super::digest::{self, DigestSection, Efforts, Grams, PlacedLine, SECTIONS};
use super::segment::{DayFile, Row, Segment};
use crate::event::details::Turn;
use crate::event::{Event, Kind, Line, MAX_LINE_BYTES, Step, StepsLine};
use crate::fs::{Stamp, read_at};

/// Most lines are shorter, and the next event that is wanted is seldom the next line.
const LINE_READ_BYTES: usize = 2048;

/// The rows of a segment, in time order.
pub struct Rows {
    segment: Arc<Segment>,
    times: Arc<Vec<u32>>,
    labels: Arc<Vec<u32>>,
}

/// A field of events by which rows can be grouped.
#[derive(Clone, Copy)]
pub enum Field {
    Path,
    Text,
}

/// Tells which rows have the same string in a field, without reading the strings.
pub struct FieldKeys {
    /// By row number: the string's place in `keys`, where 0 means that the row has none.
    pub places: Arc<Vec<u32>>,
    /// A string has the same key on every day.
    pub keys: Arc<Vec<u64>>,
}

/// Holds a segment's files open for the length of one query.
pub struct SegmentReader {
    pub segment: Arc<Segment>,
    digest: Option<File>,
    /// Stands in for a digest file that turned out to be damaged.
    rebuilt: Option<Sections>,
    day_file: Option<File>,
    columns: [Option<Arc<Vec<u32>>>; SECTIONS],
    string_keys: Option<Arc<Vec<u64>>>,
}

impl Rows {
    pub fn get(&self, number: u32) -> Row {
        let time = self.segment.head.first + i64::from(self.times[number as usize]);
        Row { time, number, labels: self.labels[number as usize] }
    }

    /// The rows of these times whose labels are `wanted`, which has an entry for each of [`Segment::labels`].
    pub fn select(&self, times: RangeInclusive<i64>, wanted: &[bool]) -> Vec<Row> {
        let first = self.segment.head.first;
        let start = self.times.partition_point(|&offset| first + i64::from(offset) < *times.start());
        let end = self.times.partition_point(|&offset| first + i64::from(offset) <= *times.end()).max(start);
        self.select_among(start as u32..end as u32, times, wanted)
    }

    /// The same among some rows only.
    pub fn select_among(
        &self,
        numbers: impl ExactSizeIterator<Item = u32>,
        times: RangeInclusive<i64>,
        wanted: &[bool],
    ) -> Vec<Row> {
        let mut rows = Vec::with_capacity(numbers.len());
        for number in numbers {
            if wanted[self.labels[number as usize] as usize]
                && let row = self.get(number)
                && times.contains(&row.time)
                && self.segment.revised.binary_search(&number).is_err()
            {
                rows.push(row);
            }
        }
        rows.shrink_to_fit();
        rows
    }
}

impl Segment {
    pub fn reader(self: &Arc<Self>) -> SegmentReader {
        SegmentReader {
            segment: self.clone(),
            digest: None,
            rebuilt: None,
            day_file: None,
            columns: Default::default(),
            string_keys: None,
        }
    }

    /// This segment, and one for the lines that `file` has after it. A row that those revise is only in the second.
    /// It fails where only a digest of the whole file will do.
    pub(super) fn with_tail(self, file: &DayFile, opened: &File) -> Result<Vec<Arc<Self>>> {
        let earlier = Arc::new(self);
        let mut ours = earlier.reader();
        let end = earlier.head.covered.end;
        let mut tail = Self::digest(file, opened, end, &[])?;
        let lines = ours.lines_needed_by(&tail)?;
        if !lines.is_empty() {
            tail = Self::digest(file, opened, end, &lines)?;
        }
        let tail = Arc::new(tail);
        let overlap = tail.head.first..=earlier.head.last;
        let mut theirs = tail.reader();
        let rows = ours.rows()?.select(overlap.clone(), &vec![true; earlier.labels().len()]);
        let later = theirs.rows()?.select(overlap, &vec![true; tail.labels().len()]);
        let revised = ours.shared(&rows, &mut theirs, &later)?;
        // Projects and sessions are listed from labels alone, so none may be left behind by its last row.
        let mut moved = rows.iter().filter(|row| revised.binary_search(&row.number).is_ok());
        let labels = HashSet::from_iter(tail.labels());
        ensure!(moved.all(|&row| labels.contains(&earlier.labels_of(row))), "an event has new labels");
        drop((ours, labels));
        let earlier = Arc::into_inner(earlier).expect("its reader is gone");
        Ok(vec![Arc::new(Self { revised, ..earlier }), tail])
    }
}

impl SegmentReader {
    pub fn rows(&mut self) -> Result<Rows> {
        let times = self.column(DigestSection::Times)?;
        let labels = self.column(DigestSection::Labels)?;
        Ok(Rows { segment: self.segment.clone(), times, labels })
    }

    pub fn keys_of(&mut self, field: Field) -> Result<FieldKeys> {
        let places = self.column(match field {
            Field::Path => DigestSection::Paths,
            Field::Text => DigestSection::Texts,
        })?;
        let keys = match self.string_keys.take() {
            Some(keys) => keys,
            None => {
                let bytes = self.bytes(DigestSection::StringKeys)?;
                Arc::new(bytes.as_chunks().0.iter().map(|&key| u64::from_le_bytes(key)).collect())
            }
        };
        self.string_keys = Some(keys.clone());
        Ok(FieldKeys { places, keys })
    }

    pub fn efforts(&mut self) -> Result<Efforts> {
        Ok(postcard::from_bytes(&self.bytes(DigestSection::Efforts)?)?)
    }

    /// The event of the row with this number.
    pub fn event(&mut self, number: u32) -> Result<Event> {
        self.event_with(number, |_| true, Self::steps_at)
    }

    /// The same, but a turn that has ended comes without its steps. Its own line sums them up, except for work that
    /// went on in the background after its end.
    pub fn event_in_brief(&mut self, number: u32) -> Result<Event> {
        self.event_with(number, |turn| turn.details::<Turn>().is_open(), Self::steps_at)
    }

    /// A turn with only the steps that may bind later ones, which is much faster to read.
    pub fn turn_with_terms(&mut self, number: u32) -> Result<Event> {
        self.event_with(number, |_| true, Self::terms_at)
    }

    fn event_with(
        &mut self,
        number: u32,
        needs_steps: fn(&Event) -> bool,
        steps_at: fn(&mut Self, u32) -> Result<Vec<Step>>,
    ) -> Result<Event> {
        let mut event = self.own_line(number)?;
        if event.kind() == Kind::AgentTurn && needs_steps(&event) {
            let mut steps = Vec::new();
            for offset in self.step_offsets(number)? {
                steps.extend(steps_at(self, offset)?);
            }
            event.add_steps(steps);
        }
        if let Some(local) = &self.segment.file.local_projects {
            local.relabel(&mut event);
        }
        Ok(event)
    }

    fn own_line(&mut self, number: u32) -> Result<Event> {
        let offset = self.column(DigestSection::Offsets)?[number as usize];
        self.parsed_at(offset, Event::parse)
    }

    fn step_offsets(&mut self, number: u32) -> Result<Vec<u32>> {
        let rows = self.column(DigestSection::StepRows)?;
        let lines = rows.partition_point(|&row| row < number)..rows.partition_point(|&row| row <= number);
        Ok(self.column(DigestSection::StepOffsets)?[lines].to_vec())
    }

    /// The lines of our turns that must be in one digest with `tail`: those that it goes on with, and those that may share
    /// an effort with them. A session's turns share time where they overlap, and a call where one interrupts the other.
    fn lines_needed_by(&mut self, tail: &Segment) -> Result<Vec<PlacedLine>> {
        let Some(time) = tail.head.first_turn else { return Ok(Vec::new()) };
        let segment = self.segment.clone();
        let is_turn = Vec::from_iter(segment.labels().map(|labels| labels.kind == Kind::AgentTurn));
        let at_work = segment.lasting().filter(|(row, until)| is_turn[row.labels as usize] && *until >= time);
        let start = at_work.map(|(row, _)| row.time).fold(time, i64::min);
        let turns = self.rows()?.select(i64::MIN..=i64::MAX, &is_turn);
        let (past, going_on) = turns.split_at(turns.partition_point(|row| row.time < start));

        let session_of = |row: &Row| segment.labels_of(*row).session;
        let mut sessions = HashSet::from_iter(going_on.iter().map(session_of));
        sessions.extend(tail.labels_of_kind(Kind::AgentTurn).map(|(_, labels)| labels.session));
        let last_of_each = past.iter().rev().filter(|row| sessions.remove(session_of(row)));
        let mut lines = Vec::new();
        for row in last_of_each.chain(going_on) {
            let own = self.column(DigestSection::Offsets)?[row.number as usize];
            for offset in [own].into_iter().chain(self.step_offsets(row.number)?) {
                lines.push(PlacedLine { offset, line: self.parsed_at(offset, Line::parse)? });
            }
        }
        Ok(lines)
    }

    /// The numbers of those of our `rows` that are the same event as one of `others`, which `other` reads.
    pub fn shared(&mut self, rows: &[Row], other: &mut Self, others: &[Row]) -> Result<Vec<u32>> {
        let mut shared = Vec::new();
        for twin in others {
            let from = rows.partition_point(|row| row.time < twin.time);
            for row in rows[from..].iter().take_while(|row| row.time == twin.time) {
                if self.id_key(row)? == other.id_key(twin)?
                    && self.own_line(row.number)?.id == other.own_line(twin.number)?.id
                {
                    shared.push(row.number);
                }
            }
        }
        shared.sort_unstable();
        Ok(shared)
    }

    fn id_key(&mut self, row: &Row) -> Result<u32> {
        Ok(self.column(DigestSection::IdKeys)?[row.number as usize])
    }

    pub(super) fn column(&mut self, section: DigestSection) -> Result<Arc<Vec<u32>>> {
        if let Some(column) = &self.columns[section as usize] {
            return Ok(column.clone());
        }
        let column = Arc::new(digest::unpack(&self.bytes(section)?));
        self.columns[section as usize] = Some(column.clone());
        Ok(column)
    }

    /// They stay with the segment, so that a server's later searches open no file for a day without the word.
    pub(super) fn grams(&mut self) -> Result<Arc<Grams>> {
        if let Some(kept) = self.segment.grams.get() {
            return Ok(kept.clone());
        }
        let grams = Arc::new(Grams(self.bytes(DigestSection::Grams)?));
        Ok(self.segment.grams.get_or_init(|| grams).clone())
    }

    pub(super) fn bytes(&mut self, section: DigestSection) -> Result<Vec<u8>> {
        let sections = self.rebuilt.as_ref().unwrap_or(&self.segment.sections);
        if let Ok(bytes) = sections.read(section as usize, &mut self.digest) {
            return Ok(bytes);
        }
        Ok(self.rebuilt.insert(self.segment.rebuild()?).read(section as usize, &mut None)?)
    }

    fn steps_at(&mut self, offset: u32) -> Result<Vec<Step>> {
        Ok(self.parsed_at(offset, Line::parse)?.into_steps())
    }

    fn terms_at(&mut self, offset: u32) -> Result<Vec<Step>> {
        Ok(StepsLine::terms_in(&self.read_line(offset).map_err(|_| self.segment.sections.spoil())?))
    }

    fn parsed_at<T>(&mut self, offset: u32, parse: fn(&[u8]) -> Option<T>) -> Result<T> {
        let parsed = self.read_line(offset).ok().and_then(|line| parse(&line));
        Ok(parsed.ok_or_else(|| self.segment.sections.spoil())?)
    }

    fn read_line(&mut self, offset: u32) -> io::Result<Vec<u8>> {
        let file = match &mut self.day_file {
            Some(file) => file,
            closed => {
                let file = File::open(self.segment.file.path())?;
                if Stamp::from(&file.metadata()?) != self.segment.file.stamp {
                    // Later readers get the day anew, and so need not hash the file as well.
                    let stale = self.segment.sections.spoil();
                    if !self.segment.describes(&file)? {
                        return Err(io::Error::other(stale));
                    }
                }
                closed.insert(file)
            }
        };
        let mut length = LINE_READ_BYTES;
        loop {
            let mut line = read_at(file, offset.into(), length)?;
            let ending = memchr::memchr(b'\n', &line);
            if ending.is_some() || line.len() < length || length > MAX_LINE_BYTES {
                line.truncate(ending.unwrap_or(length));
                return Ok(line);
            }
            length *= 4;
        }
    }
}
