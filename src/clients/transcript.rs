//! Where a client keeps its transcripts, and the reader that goes from a position in one to facts and a new position.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use jiff::Timestamp;
use rusqlite::{Connection, OpenFlags};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};
use serde::{Deserialize, Serialize};
use sonic_rs::Value;

use super::{Fact, Run, Scene, json};
use crate::paths::KnownPath;
use crate::{fs, lines};

/// A line holds a whole tool result or pasted image. It is in memory three times while it is parsed.
pub(super) const MAX_LINE_BYTES: usize = 16 << 20;
/// A session that is one object is read whole, and takes a few times its size in memory.
const MAX_DOCUMENT_MEGABYTES: u64 = 256;
/// The extension that is added to the name of a transcript when it is compressed.
pub(super) const COMPRESSED: &str = "zst";
const BUFFER_BYTES: usize = 64 << 10;
/// How long to wait for a client that is writing to its database. An agent may be waiting for us.
const DATABASE_PATIENCE: Duration = Duration::from_millis(200);

pub struct Transcripts {
    /// The client's own folder, what holds transcripts in it, and their files' extensions.
    pub home: KnownPath,
    pub folders: &'static [&'static str],
    pub extensions: &'static [&'static str],
    /// What `import` can be given, for its help.
    pub examples: &'static str,
    /// The sessions in a file, with what is known of each before it is read.
    pub sessions: fn(&Path) -> Result<Vec<Scene>>,
    pub open: Open,
    /// Set where one file holds every session: a number that changes whenever it is written to. A file of one
    /// session only grows, so its length says as much.
    pub version: Option<fn(&Path) -> u64>,
    /// Where a transcript has gone that is no longer where its hook said.
    pub moved: fn(&Path) -> Option<PathBuf>,
    /// Parts of paths, in lower case, that mark the files in which the agent keeps its own plans and notes.
    pub scratch: &'static [&'static str],
}

/// Takes a file, a session in it, and a [`Reader::position`] or 0.
type Open = fn(&Path, &str, u64) -> Result<Box<dyn Reader>>;

/// A subagent with a transcript of its own, which the client's `open` reads.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Subagent {
    /// A short id. It is kept in the session's bookmark, so it must be nothing that was said.
    pub name: String,
    pub file: PathBuf,
    pub session: String,
}

impl Transcripts {
    /// A number that changes when a file is written to. `None` unless it is a regular file: opening a named pipe
    /// would wait forever.
    pub fn version_of(&self, file: &Path) -> Option<u64> {
        let length = file.metadata().ok().filter(std::fs::Metadata::is_file)?.len();
        Some(self.version.map_or(length, |version| version(file)))
    }

    /// A file of JSON lines for each session.
    pub(super) const fn of_lines(
        home: KnownPath,
        folders: &'static [&'static str],
        examples: &'static str,
        open: Open,
    ) -> Self {
        let sessions = |_: &Path| Ok(vec![Scene::default()]);
        Self {
            home,
            folders,
            extensions: &["jsonl"],
            examples,
            sessions,
            open,
            version: None,
            moved: |_| None,
            scratch: &[],
        }
    }
}

/// Reads one session in order, be it from lines, a database or a file that is rewritten.
pub trait Reader {
    /// `None` at the end of what has been written so far.
    fn next(&mut self, scene: &mut Scene) -> Result<Option<Record>>;

    /// Where a later reading can go on after the latest record. `None` if what follows needs an earlier record, as a
    /// tool's result needs its call.
    fn position(&self) -> Option<u64>;

    /// The subagents with transcripts of their own that have come to light.
    fn subagents(&self) -> Vec<Subagent> {
        Vec::new()
    }
}

pub enum Record {
    Known(Vec<Fact>),
    /// This client does not write such a thing, as far as we know.
    Foreign,
    /// It is not even JSON, or is too long.
    Unreadable,
}

/// What the lines of a transcript mean.
pub(super) trait RecordFormat {
    /// `None` for a line that this client does not write.
    fn read(&mut self, line: &Value, scene: &mut Scene) -> Option<Vec<Fact>>;

    /// Takes out of the next line, before it is parsed, bulk that `read` would not look at.
    fn trim(&self, _line: &mut Vec<u8>) {}

    /// Whether a later line will make sense only with an earlier one.
    fn is_waiting(&self) -> bool;

    /// The subagents with transcripts of their own that have come to light.
    fn subagents(&self) -> Vec<Subagent> {
        Vec::new()
    }
}

/// The calls of tools whose results are still to come, by their ids. Those that were cut off must be cleared, or they
/// are waited for forever.
pub(super) type OpenCalls = foldhash::HashMap<String, ToolCall>;

#[derive(Default)]
pub(super) struct ToolCall {
    pub name: String,
    pub arguments: Value,
    /// As in the scene in which it was made.
    pub subagent: String,
    pub folder: String,
    pub time: Option<Timestamp>,
}

impl ToolCall {
    pub fn new(name: &Value, arguments: &Value, scene: &Scene) -> Self {
        let (name, arguments) = (json::text(name).to_owned(), arguments.clone());
        Self {
            name,
            arguments,
            subagent: scene.subagent.clone(),
            folder: scene.folder.clone(),
            time: scene.time,
        }
    }

    /// A command that this call ran.
    pub fn run(&self, command: &str, exit: i64, output: &str) -> Run {
        let (command, output) = (command.to_owned(), output.to_owned());
        Run { command, exit: Some(exit), output, started: self.time, ..Run::default() }
    }
}

struct Lines<F> {
    format: F,
    input: Box<dyn BufRead>,
    line: Vec<u8>,
    offset: u64,
    is_half_written: bool,
}

/// A transcript's bytes from an offset on. In a compressed one, that counts the bytes as they were before.
fn open_at(file: &Path, offset: u64) -> Result<Box<dyn Read>> {
    let mut input = File::open(file)?;
    if file.extension().is_none_or(|extension| !extension.eq_ignore_ascii_case(COMPRESSED)) {
        input.seek(SeekFrom::Start(offset))?;
        return Ok(Box::new(input));
    }
    let mut input = Decompressed { source: BufReader::new(input), frame: None };
    io::copy(&mut input.by_ref().take(offset), &mut io::sink())?;
    Ok(Box::new(input))
}

/// A Zstandard file may have several frames, and the library's reader ends with the first.
struct Decompressed {
    source: BufReader<File>,
    frame: Option<FrameDecoder>,
}

impl Read for Decompressed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let damaged = |_| io::Error::other("it is cut short, or not valid Zstandard");
        loop {
            match &mut self.frame {
                Some(frame) if frame.can_collect() > 0 => return frame.read(buffer),
                Some(frame) if !frame.is_finished() => {
                    frame
                        .decode_blocks(&mut self.source, BlockDecodingStrategy::UptoBlocks(1))
                        .map_err(damaged)?;
                }
                _ if self.source.fill_buf()?.is_empty() => return Ok(0),
                frame => frame.insert(FrameDecoder::new()).init(&mut self.source).map_err(damaged)?,
            }
        }
    }
}

pub(super) fn read_lines(
    format: impl RecordFormat + 'static,
    file: &Path,
    offset: u64,
) -> Result<Box<dyn Reader>> {
    let input = open_at(file, offset)?;
    // A byte order mark stays, since it counts in every offset.
    let input = fs::decoder().strip_bom(false).build(input);
    let input = Box::new(BufReader::with_capacity(BUFFER_BYTES, input));
    Ok(Box::new(Lines { format, input, line: Vec::new(), offset, is_half_written: false }))
}

impl<F: RecordFormat> Reader for Lines<F> {
    fn next(&mut self, scene: &mut Scene) -> Result<Option<Record>> {
        let Some(found) = lines::read(&mut self.input, MAX_LINE_BYTES, &mut self.line)? else {
            return Ok(None);
        };
        self.offset += found.length;
        self.format.trim(&mut self.line);
        let parsed = if found.is_too_long { None } else { json::parse(&self.line) };
        self.is_half_written = parsed.is_none() && !found.is_too_long && !self.line.ends_with(b"\n");
        Ok(Some(match parsed {
            Some(line) => self.format.read(&line, scene).map_or(Record::Foreign, Record::Known),
            None if self.line.trim_ascii().is_empty() => Record::Foreign,
            None => Record::Unreadable,
        }))
    }

    fn position(&self) -> Option<u64> {
        (!self.is_half_written && !self.format.is_waiting()).then_some(self.offset)
    }

    fn subagents(&self) -> Vec<Subagent> {
        self.format.subagents()
    }
}

/// What a transcript says of its session, for a reading that begins further on. Null if that is no JSON.
pub(super) fn first_line(file: &Path) -> Result<Value> {
    let mut line = Vec::new();
    lines::read(&mut BufReader::new(fs::decoder().build(open_at(file, 0)?)), MAX_LINE_BYTES, &mut line)?;
    Ok(json::parse(&line).unwrap_or_default())
}

/// The first bytes of a regular file, as text. It is empty if they cannot be read.
pub(super) fn head_of(file: &Path, bytes: usize) -> String {
    let head = || fs::read_at(&File::open(file).ok()?, 0, bytes).ok();
    String::from_utf8_lossy(&file.is_file().then(head).flatten().unwrap_or_default()).into_owned()
}

/// The lines of a file between two offsets, for a reader that must look back or aside. They end where it cannot be read.
pub(super) struct LinesBetween {
    input: Option<Box<dyn BufRead>>,
    line: Vec<u8>,
}

impl LinesBetween {
    pub fn new(file: &Path, range: Range<u64>) -> Self {
        let input = if file.is_file() { open_at(file, range.start).ok() } else { None };
        let input = input.map(|input| fs::decoder().build(input.take(range.end - range.start)));
        let input = input.map(|input| Box::new(BufReader::with_capacity(BUFFER_BYTES, input)) as _);
        Self { input, line: Vec::new() }
    }

    pub fn next_line(&mut self) -> Option<&[u8]> {
        lines::read(self.input.as_mut()?, MAX_LINE_BYTES, &mut self.line).ok()??;
        Some(&self.line)
    }
}

/// The JSON in such lines. A line that has none is passed over.
pub(super) fn values_in(file: &Path, range: Range<u64>) -> impl Iterator<Item = Value> {
    let mut lines = LinesBetween::new(file, range);
    std::iter::from_fn(move || lines.next_line().map(json::parse)).flatten()
}

struct RewrittenFile<F> {
    format: F,
    /// `None` stands for a file that is no JSON.
    records: std::vec::IntoIter<Option<Value>>,
}

/// `None` for a file that is no JSON.
pub(super) fn document(file: &Path) -> Result<Option<Value>> {
    ensure!(file.is_file(), "it is not a regular file");
    let is_small = file.metadata()?.len() <= MAX_DOCUMENT_MEGABYTES << 20;
    ensure!(is_small, "it is larger than {MAX_DOCUMENT_MEGABYTES} MB");
    let mut bytes = Vec::new();
    fs::decoder().build(File::open(file)?).read_to_end(&mut bytes)?;
    Ok(json::parse(&bytes))
}

/// Reads the records of a file that is one object, which is rewritten as it grows.
pub(super) fn read_records(
    format: impl RecordFormat + 'static,
    records: Vec<Option<Value>>,
) -> Box<dyn Reader> {
    Box::new(RewrittenFile { format, records: records.into_iter() })
}

impl<F: RecordFormat> Reader for RewrittenFile<F> {
    fn next(&mut self, scene: &mut Scene) -> Result<Option<Record>> {
        Ok(self.records.next().map(|record| match record {
            Some(record) => self.format.read(&record, scene).map_or(Record::Foreign, Record::Known),
            None => Record::Unreadable,
        }))
    }

    fn position(&self) -> Option<u64> {
        None
    }

    fn subagents(&self) -> Vec<Subagent> {
        self.format.subagents()
    }
}

/// Opens a client's database for reading only. Opening a named pipe would wait forever.
pub(super) fn open_database(file: &Path) -> Result<Connection> {
    ensure!(file.is_file(), "it is not a regular file");
    let database = Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    database.busy_timeout(DATABASE_PATIENCE)?;
    Ok(database)
}
