//! The fields that say what an event is, and whose. Reading only these is several times as fast as reading a line whole.

use std::borrow::Cow;

use jiff::Timestamp;
use memchr::memchr;
use serde::Deserialize;

use super::Kind;

#[derive(Deserialize)]
pub struct Outline<'a> {
    #[serde(borrow)]
    pub id: Cow<'a, str>,
    pub timestamp: Timestamp,
    #[serde(borrow, default)]
    pub machine: Cow<'a, str>,
    #[serde(borrow, rename = "type")]
    type_name: Cow<'a, str>,
    #[serde(borrow, default)]
    source: Cow<'a, str>,
    pub project: Option<Text<'a>>,
}

/// Serde borrows a `Cow` only where it is a field of its own, and not inside an `Option`.
#[derive(Deserialize, PartialEq, Eq, Hash)]
pub struct Text<'a>(#[serde(borrow)] pub Cow<'a, str>);

impl<'a> Outline<'a> {
    /// `None` means that the line is damaged.
    pub fn parse(line: &'a [u8]) -> Option<Self> {
        serde_json::from_str(super::text_of(line)?).ok()
    }

    /// Only a line's time. Our own lines have it right after their id, and other writers' are parsed.
    pub fn time_of(line: &'a [u8]) -> Option<Timestamp> {
        let own = || {
            let rest = line.strip_prefix(br#"{"id":""#)?;
            let rest = rest[memchr(b'"', rest)?..].strip_prefix(br#"","timestamp":""#)?;
            str::from_utf8(&rest[..memchr(b'"', rest)?]).ok()?.parse().ok()
        };
        own().or_else(|| Some(Self::parse(line)?.timestamp))
    }

    pub fn kind(&self) -> Kind {
        Kind::of(&self.source, &self.type_name)
    }

    pub fn millis(&self) -> i64 {
        self.timestamp.as_millisecond()
    }
}
