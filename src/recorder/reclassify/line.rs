//! A stored event as far as its project depends on it, read without copying, and its line with another project.
//!
//! After its id and time, most lines repeat an earlier one of the day: the same file is saved, or the same window
//! comes to the front. That rest is parsed once, which halves the time of a pass.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::rc::Rc;

use foldhash::HashMap;
use jiff::Timestamp;
use jiff::fmt::temporal::DateTimeParser;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::event::details::{Switch, Window};
use crate::event::{Event, Kind, Text};

pub struct Line<'a> {
    pub bytes: &'a [u8],
    pub kind: Kind,
    pub time: Timestamp,
    rest: Rc<Rest<'a>>,
}

/// What lines that differ only in id and time have in common.
struct Rest<'a> {
    /// The first such line, which `fields` points into.
    first_line: &'a [u8],
    fields: Fields<'a>,
    kind: Kind,
    window: OnceCell<Window>,
    project_at_path: OnceCell<Option<String>>,
}

/// Reads the lines of one day.
pub struct Reader<'a>(HashMap<&'a [u8], Rc<Rest<'a>>>);

#[derive(Deserialize)]
struct Fields<'a> {
    timestamp: Timestamp,
    #[serde(borrow, rename = "type")]
    type_name: Text<'a>,
    source: Option<Text<'a>>,
    machine: Option<Text<'a>>,
    project: Option<Text<'a>>,
    worktree: Option<Text<'a>>,
    path: Option<Text<'a>>,
    text: Option<Text<'a>>,
    metadata: Option<&'a RawValue>,
}

/// Where an event is to be filed.
pub struct Filing {
    pub project: Option<String>,
    pub also: Also,
}

/// What changes along with the project.
pub enum Also {
    Nothing,
    /// Of a window or a sign of presence in it.
    Window {
        is_inferred: bool,
        loses_checkout: bool,
    },
    Switch(Switch),
}

impl<'a> Reader<'a> {
    /// Growing the table would hash every long line again.
    pub fn for_lines(count: usize) -> Self {
        Self(HashMap::with_capacity_and_hasher(count, Default::default()))
    }

    /// `None` means that the line is damaged.
    pub fn read(&mut self, bytes: &'a [u8]) -> Option<Line<'a>> {
        let split = split_after_time(bytes);
        if let Some((time, tail)) = split
            && let Some(rest) = self.0.get(tail)
        {
            let time = DateTimeParser::new().parse_timestamp(time).ok()?;
            return Some(Line { bytes, kind: rest.kind, time, rest: rest.clone() });
        }
        let fields: Fields =
            serde_json::from_str(std::str::from_utf8(bytes).ok()?.trim_start_matches('\u{feff}')).ok()?;
        let kind = Kind::of(text_of(&fields.source).unwrap_or_default(), &fields.type_name.0);
        let time = fields.timestamp;
        let rest = Rc::new(Rest {
            first_line: bytes,
            fields,
            kind,
            window: OnceCell::new(),
            project_at_path: OnceCell::new(),
        });
        self.0.extend(split.map(|(_, tail)| (tail, rest.clone())));
        Some(Line { bytes, kind, time, rest })
    }
}

/// The time in a line that starts as ours do, and all that follows it.
fn split_after_time(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let string_end = |bytes| memchr::memchr2(b'"', b'\\', bytes);
    let id = line.strip_prefix(br#"{"id":""#)?;
    let time = id[string_end(id)?..].strip_prefix(br#"","timestamp":""#)?;
    let (time, tail) = time.split_at(string_end(time)?);
    tail.starts_with(b"\"").then_some((time, tail))
}

impl Line<'_> {
    pub fn machine(&self) -> &str {
        text_of(&self.rest.fields.machine).unwrap_or_default()
    }

    pub fn project(&self) -> Option<&str> {
        text_of(&self.rest.fields.project)
    }

    pub fn worktree(&self) -> Option<&str> {
        text_of(&self.rest.fields.worktree)
    }

    pub fn path(&self) -> Option<&str> {
        text_of(&self.rest.fields.path)
    }

    pub fn text(&self) -> Option<&str> {
        text_of(&self.rest.fields.text)
    }

    pub fn window(&self) -> &Window {
        self.rest.window.get_or_init(|| {
            let metadata = self.rest.fields.metadata.map_or("{}", RawValue::get);
            // An entry of the wrong type must cost only itself.
            let leniently = |_| Event::parse(self.bytes).map(|event| event.details()).unwrap_or_default();
            serde_json::from_str(metadata).unwrap_or_else(leniently)
        })
    }

    /// The project of the event's path, as `find` gave it for the first line like this one.
    pub fn project_at_path(&self, find: impl FnOnce(&str) -> Option<String>) -> Option<&str> {
        self.rest.project_at_path.get_or_init(|| self.path().and_then(find)).as_deref()
    }

    /// Appends the line as it is to be filed.
    pub fn write_refiled(&self, filing: &Filing, out: &mut Vec<u8>) {
        // Most often only the name changes, and splicing that in is ten times as fast as writing the event anew.
        if let (Also::Nothing, Some(Text(Cow::Borrowed(old))), Some(new)) =
            (&filing.also, &self.rest.fields.project, &filing.project)
        {
            let from_end = self.rest.first_line.as_ptr_range().end.addr() - old.as_ptr().addr();
            let start = self.bytes.len() - from_end;
            out.extend_from_slice(&self.bytes[..start - 1]);
            out.extend_from_slice(serde_json::Value::from(&**new).to_string().as_bytes());
            out.extend_from_slice(&self.bytes[start + old.len() + 1..]);
            return;
        }
        let Some(mut event) = Event::parse(self.bytes) else { return out.extend_from_slice(self.bytes) };
        event.project.clone_from(&filing.project);
        match &filing.also {
            Also::Nothing => {}
            Also::Switch(switch) => event.set_details(switch),
            Also::Window { is_inferred, loses_checkout } => {
                event.edit_details(|window: &mut Window| window.inferred = is_inferred.then_some(true));
                if *loses_checkout {
                    event.branch = None;
                    event.worktree = None;
                }
            }
        }
        out.extend_from_slice((event.to_json() + "\n").as_bytes());
    }
}

fn text_of<'a>(field: &'a Option<Text>) -> Option<&'a str> {
    field.as_ref().map(|text| &*text.0)
}
