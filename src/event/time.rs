//! The time of an event, as a day file spells it.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub const MINUTE_MS: i64 = 60_000;

/// An event's time. It keeps its spelling, so an event from another writer reads back unchanged.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Time {
    instant: Timestamp,
    /// `None` where it is spelt as we write it, as nearly all are.
    other_spelling: Option<Box<str>>,
}

impl Time {
    pub fn instant(&self) -> Timestamp {
        self.instant
    }

    pub fn millis(&self) -> i64 {
        self.instant.as_millisecond()
    }
}

impl fmt::Display for Time {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.other_spelling {
            Some(spelling) => formatter.write_str(spelling),
            None => write!(formatter, "{:.3}", self.instant),
        }
    }
}

impl From<Timestamp> for Time {
    fn from(time: Timestamp) -> Self {
        let instant = Timestamp::from_millisecond(time.as_millisecond()).unwrap_or(time);
        Self { instant, other_spelling: None }
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let spelling = String::deserialize(deserializer)?;
        let instant = spelling.parse().map_err(serde::de::Error::custom)?;
        let marks = spelling.bytes().map(|byte| if byte.is_ascii_digit() { b'0' } else { byte });
        // A leap second is read as the second before it.
        let is_ours = marks.eq(*b"0000-00-00T00:00:00.000Z") && &spelling[17..19] != "60";
        Ok(Self { instant, other_spelling: (!is_ours).then(|| spelling.into()) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_written_as_it_was_read() {
        for spelling in [
            "2026-09-08T10:00:00.000Z",
            "2026-09-08t10:00:00.120z",
            "2026-09-08T10:00:00,120Z",
            "2026-09-08T12:00:00+02:00",
            "2016-12-31T23:59:60.000Z",
        ] {
            let time: Time = serde_json::from_value(spelling.into()).unwrap();
            assert_eq!(serde_json::to_value(time).unwrap(), spelling);
        }
    }
}
