//! The time of an event, as a day file spells it.

use jiff::Timestamp;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub const MINUTE_MS: i64 = 60_000;

/// An event's time. It keeps its spelling, so an event from another writer reads back unchanged.
#[derive(Clone, Debug, PartialEq)]
pub struct Time {
    instant: Timestamp,
    spelling: String,
}

impl Time {
    pub fn instant(&self) -> Timestamp {
        self.instant
    }

    pub fn millis(&self) -> i64 {
        self.instant.as_millisecond()
    }

    pub fn as_str(&self) -> &str {
        &self.spelling
    }
}

impl From<Timestamp> for Time {
    fn from(time: Timestamp) -> Self {
        let instant = Timestamp::from_millisecond(time.as_millisecond()).unwrap_or(time);
        Self { instant, spelling: format!("{instant:.3}") }
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.spelling)
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let spelling = String::deserialize(deserializer)?;
        Ok(Self { instant: spelling.parse().map_err(serde::de::Error::custom)?, spelling })
    }
}
